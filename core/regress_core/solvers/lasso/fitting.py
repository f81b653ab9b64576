"""A fit by the lasso or the elastic net, and its views."""

from collections.abc import Sequence

import numpy as np

from regress_core.base.formatting import format_number, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Statistic
from regress_core.contract.views import Axis, Line, Plot, View
from regress_core.solvers import linear
from regress_core.solvers.lasso.path import criterion_of, path_of
from regress_core.solvers.linear.gaps import proviso
from regress_core.solvers.linear.views import alpha_marker, path_view


class LassoModel(linear.LinearModel):
    """A linear model fitted by the lasso or, with `mix` below 1, the elastic net."""

    basis: linear.Basis
    alpha: float
    mix: float

    def name_estimator(self, data: Data) -> str:
        name = "the lasso" if self.mix == 1 else f"the elastic net (lasso share {self.mix:g})"
        picked = f", chosen by {criterion_of(data, self.design)}" * ("alpha" in self.chosen)
        return f"{name} on standardised terms, with α = {format_number(self.alpha)}{picked}"

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        path = path_of(data, self.basis, self.mix, task.part(0, 0.5), hold_out=False)
        shown = path.alphas >= min(self.alpha / 10, path.alphas[0] / 1_000)
        alphas, paths = path.alphas[shown], path.net.unit * path.solutions[shown].T
        judged = path_of(data, self.basis, self.mix, task.part(0.5, 1), hold_out=True)
        if (errors := judged.errors) is None:
            aicc = path.aicc()
            scores, label = 1 + aicc - aicc.min(), "1 + AICc above its least"
            why = "AICc estimates the error on new rows: misfit, plus a charge for each term kept."
        else:
            scores, label = np.sqrt(errors), f"RMSE of {data.target}"
            why = f"The {criterion_of(data, self.design)}, which estimates the error on new rows."
        tried = np.flatnonzero((np.isfinite(scores) & (scores > 0))[: len(alphas)])
        layers = Line(alphas[tried], scores[tried]), alpha_marker(self.alpha)
        terms = self.design.terms[1:]
        caption = "As α grows, each coefficient shrinks, and one by one they become exactly zero."
        return [
            path_view(alphas, paths, terms, self.alpha, "Standardised coefficient", caption),
            View(
                "Choice of α",
                [Plot(Axis("α", "log"), Axis(label, "log"), layers)],
                why,
                id="choice-of-alpha",
            ),
            *super().build_views(data, task),
        ]


def fit_lasso(
    data: Data, basis: linear.Basis, alpha: float | None, mix: float, task: Task
) -> LassoModel:
    """With no `alpha`, the one that `criterion_of` expects to predict new rows best.

    `basis` needs an intercept.
    """
    path = path_of(data, basis, mix, task.part(0, 0.9), hold_out=alpha is None)
    net, factor, chosen, notes = path.net, path.net.factor, {}, []
    if alpha is None:
        alpha = chosen["alpha"] = path.best_alpha()
        criterion = criterion_of(data, factor.design)
        notes.append(
            f"α was chosen for the least {criterion}, an estimate of the error on new rows"
            f"{proviso(factor)}."
        )
    w = path.solve(alpha, task.part(0.9, 1))
    coefficients = net.coefficients(w)

    terms = np.array(factor.design.terms[1:])
    warnings = list(linear.constant_warnings(factor.design))
    if left := terms[net.barred(mix) & (coefficients[1:] == 0)].tolist():
        warnings.append(f"Left {quoted(left)} at zero: collinear with an earlier term.")
    if not w.any():
        warnings.append("At this α no term is kept, so the fit is only the mean of the target.")
    notes.append("The penalty biases the coefficients, so there are no standard errors or bands.")
    extras = [] if basis.linear else [basis.inner_label]
    title = "Lasso" if mix == 1 else f"Elastic net, mix {format_number(mix, 2)}"
    return LassoModel.of(
        factor,
        coefficients,
        basis=basis,
        alpha=alpha,
        mix=mix,
        name=", ".join([title, *extras, f"α = {format_number(alpha, 3)}"]),
        statistics=(
            Statistic("alpha", "α", alpha, "The strength of the penalty, in the target's units."),
            Statistic(
                "terms_kept",
                "Terms kept",
                int(np.count_nonzero(w)),
                "How many terms the penalty has not set to zero, apart from the intercept.",
            ),
        ),
        warnings=tuple(warnings),
        notes=tuple(notes),
        chosen=chosen,
    )
