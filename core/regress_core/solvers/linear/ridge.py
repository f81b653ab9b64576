"""Ridge regression: minimise ½ Σ weight · (Φw − y)² + (α/2)‖w‖²."""

from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.model import Influence, Statistic
from regress_core.contract.views import Axis, Line, Plot, View
from regress_core.solvers.errors import Covariance, ErrorChoice
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.chunks import MANY_ROWS, row_chunks
from regress_core.solvers.linear.extended import EPSILON
from regress_core.solvers.linear.factor import penalised_factor
from regress_core.solvers.linear.gaps import proviso
from regress_core.solvers.linear.inference import residual_statistics
from regress_core.solvers.linear.model import LinearModel, Uncertainty, check_representable
from regress_core.solvers.linear.penalty import Penalty, RidgeSolution, Spectrum, Unseen, decompose
from regress_core.solvers.linear.rank import constant_warnings
from regress_core.solvers.linear.raw_ridge import MAX_WIDTH, solve_in_decimal
from regress_core.solvers.linear.ridge_alpha import (
    MAX_CANDIDATES,
    SMALLEST_SLACK,
    candidate_alphas,
    choose_alpha,
    criterion_of,
    held_out_errors,
)
from regress_core.solvers.linear.views import alpha_marker, path_view

LARGEST_ROUNDING = 1e-5  # of the predictions
QUICK_WIDTH = 20


class RidgeModel(LinearModel):
    """A linear model fitted by ridge regression.

    `root` · `root`ᵀ is the inverse of ZᵀWZ plus the penalty, less any `unseen` directions.
    """

    basis: Basis
    penalty: Penalty
    alpha: float
    root: Array
    unseen: Unseen | None = None

    def curve_variance(self, x: Array, known: Covariance) -> Array:
        """The prior gives each unseen direction a variance of the noise's over α."""
        variance = super().curve_variance(x, known)
        if self.unseen and self.uncertainty:
            prior = (1 if known.kind == "known" else self.uncertainty.variance) / self.alpha
            for rows in row_chunks(len(x), self.design.width):
                variance[rows] += prior * self.unseen.squared_lengths(self.design.matrix(x[rows]))
        return variance

    def name_estimator(self, data: Data) -> str:
        on = "standardised" if self.penalty.standardize else "raw"
        picked = f", chosen by {criterion_of(data)}" * ("alpha" in self.chosen)
        return f"ridge regression on {on} terms, with α = {format_number(self.alpha)}{picked}"

    def measure_influence(self, data: Data, task: Task) -> Influence:
        leverage = np.minimum(data.weights * self.squared_lengths(data.x, self.root, task), 1)
        learned = self.penalty.standardize or "alpha" in self.chosen or not self.design.polynomial
        return Influence(leverage, not learned and bool(leverage.max() < 1 - SMALLEST_SLACK))

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        spectrum = spectrum_of(data, self.basis, self.penalty, task.part(0, 0.5))
        alphas = candidate_alphas(spectrum)
        if not alphas[0] <= self.alpha <= alphas[-1]:
            ends = min(alphas[0], self.alpha), max(alphas[-1], self.alpha)
            alphas = np.geomspace(*ends, MAX_CANDIDATES)
        errors = held_out_errors(spectrum, alphas, data, task.part(0.5, 1))
        return [
            self._error_view(spectrum, alphas, errors, data),
            self._path_view(spectrum, alphas),
            *super().build_views(data, task),
        ]

    def _error_view(self, spectrum: Spectrum, alphas: Array, errors: Array, data: Data) -> View:
        factor = spectrum.factor
        held_out = np.where(np.isfinite(errors), np.sqrt(errors), np.nan)
        layers = [
            Line(alphas, np.sqrt(spectrum.rss(alphas) / factor.total_weight), "Training", color=0),
            Line(alphas, held_out, criterion_of(data).removesuffix(" error").capitalize()),
        ]
        positive = not any((line.y == 0).any() for line in layers)
        vertical = Axis(f"RMSE of {data.target}", "log" if positive else "linear")
        return View(
            "Error against α",
            [Plot(Axis("α", "log"), vertical, [*layers, alpha_marker(self.alpha)])],
            "Training error only rises with α. The error on rows left out is lowest where the "
            "penalty holds back the noise but not the signal.",
            id="error-against-alpha",
        )

    def _path_view(self, spectrum: Spectrum, alphas: Array) -> View:
        paths = spectrum.rotation @ spectrum.gains(alphas)
        terms = self.design.terms[-len(paths) :]
        kind = "standardised coefficient" if self.penalty.standardize else "coefficient"
        caption = f"Each {kind} as the penalty grows and pulls it towards zero."
        return path_view(alphas, paths, terms, self.alpha, kind.capitalize(), caption)


def fit_ridge(
    data: Data,
    basis: Basis,
    penalty: Penalty,
    alpha: float | None,
    task: Task,
    errors: ErrorChoice = "classical",
) -> RidgeModel:
    """With no `alpha`, the one of least held-out error that holds the curve in gaps.

    `basis` needs an intercept.
    """
    spectrum = spectrum_of(data, basis, penalty, task.part(0, 0.6))
    factor, chosen, notes = spectrum.factor, {}, []
    if alpha is None:
        alpha = chosen["alpha"] = choose_alpha(spectrum, data, task.part(0.6, 1))
        notes.append(f"α was chosen for the least {criterion_of(data)}{proviso(factor)}.")
    # A small problem's draft is the same as its final fit, at a cost that nobody would notice.
    rough = task.draft and (factor.n_rows > MANY_ROWS or factor.design.width > QUICK_WIDTH)
    solution = spectrum.solve(alpha) if rough else solve_ridge(spectrum, alpha, task.quiet())
    _check_resolved(spectrum, solution)
    rss, root = factor.rss(solution.coefficients), solution.root
    used_df = solution.effective_df
    df = max(factor.n_rows - used_df, 0.0)
    uncertainty, warnings = None, constant_warnings(factor.design)
    if df >= 1:
        uncertainty = Uncertainty(
            root=root, variance=rss / df, df=df, typical_weight=factor.typical_weight
        )
        notes.append(
            "The penalty biases the coefficients, so they have no standard errors or p-values. "
            "The bands are Bayesian: they take the penalty as a prior."
        )
    else:
        warnings += ("The fit all but passes through every point, so it has no bands. Raise α.",)

    model = RidgeModel.of(
        factor,
        solution.coefficients,
        estimates=solution.term_coefficients,
        errors=None,
        uncertainty=uncertainty,
        rss=rss,
        basis=basis,
        penalty=penalty,
        alpha=alpha,
        root=root,
        unseen=spectrum.unseen if uncertainty else None,
        name=f"Ridge, {basis.inner_label}, α = {format_number(alpha, 3)}",
        statistics=(
            Statistic("alpha", "α", alpha, "The strength of the penalty on the coefficients."),
            Statistic(
                "effective_df",
                "Effective df",
                used_df,
                "How many free parameters the fit is worth, once the penalty has shrunk them.",
            ),
            *residual_statistics(rss, df),
        ),
        warnings=warnings,
        notes=tuple(notes),
        chosen=chosen,
    ).with_errors(data, errors, task.quiet(), penalized=True)
    if spectrum.can_interpolate and (known := model.covariance) and known.df == df:
        covariance = known.changed(df=spectrum.noise_df(alpha))
        return model.model_copy(update={"covariance": covariance})
    return model


def solve_ridge(spectrum: Spectrum, alpha: float, task: Task) -> RidgeSolution:
    design = spectrum.factor.design
    if design.degree > 1 and not spectrum.penalty.standardize and design.width <= MAX_WIDTH:
        return solve_in_decimal(spectrum, alpha, task)
    return spectrum.solve(alpha)


def spectrum_of(data: Data, basis: Basis, penalty: Penalty, task: Task) -> Spectrum:
    """Cached, so that a new α costs no factorisation. A draft's is kept apart from the final."""
    return data.cached(_learn_spectrum, basis, penalty, task.draft, task=task)


def _learn_spectrum(
    data: Data, basis: Basis, penalty: Penalty, draft: bool, task: Task
) -> Spectrum:
    factor = penalised_factor(data, basis, task.part(0, 1, draft=draft))
    check_representable(factor.design)
    return decompose(factor, penalty, task.quiet())


def _check_resolved(spectrum: Spectrum, solution: RidgeSolution) -> None:
    """Refuse coefficients so large and opposed that their sum is mostly rounding error."""
    factor, coefficients = spectrum.factor, solution.coefficients
    rounding = EPSILON * np.linalg.norm(factor.r, axis=0)
    size = np.linalg.norm(factor.r @ coefficients)
    resolved = rounding @ np.abs(coefficients) <= LARGEST_ROUNDING * size
    if solution.effective_df <= factor.n_rows - 1:  # there will be bands
        resolved &= np.max(rounding @ np.abs(solution.root)) ** 2 <= LARGEST_ROUNDING
    if not resolved:
        advice = "Raise α" if spectrum.penalty.standardize else "Standardise, raise α"
        raise InputError(
            f"The penalty is too weak to tell these terms apart. {advice} or use fewer terms.",
            parameter="alpha",
        )
