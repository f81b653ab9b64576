"""Ordinary and weighted least squares: minimise ½ Σ weight · (Φw − y)²."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.estimates import Estimates
from regress_core.contract.model import Influence
from regress_core.contract.role import SIGMA_X
from regress_core.contract.span import LEAST_SQUARES, Span
from regress_core.solvers.errors import ErrorChoice, chi_squared_statistics
from regress_core.solvers.errors.known import effective_weights, minimize_effective_variance
from regress_core.solvers.errors.linearized import FULL_LEVERAGE
from regress_core.solvers.errors.wording import name_least_squares
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.chunks import sample_of
from regress_core.solvers.linear.design import Design
from regress_core.solvers.linear.factor import Factor, factor_of, factorize
from regress_core.solvers.linear.inference import (
    information_criteria,
    normal_log_likelihood,
    residual_statistics,
    variance_analysis,
)
from regress_core.solvers.linear.learning import (
    check_size,
    count_terms,
    is_wide,
    ways_to_shrink,
)
from regress_core.solvers.linear.model import LinearModel, Uncertainty, check_representable
from regress_core.solvers.linear.placing import varying_columns
from regress_core.solvers.linear.rank import Reduction, drop_collinear
from regress_core.solvers.linear.refinement import refine
from regress_core.solvers.linear.span import linear_spans

CHEAP_CELLS = 500_000  # refining a design of this size takes a few hundredths of a second
REFINED_CONDITION = 1e3


class LeastSquaresModel(LinearModel):
    """A linear model fitted by least squares.

    `root` · `root`ᵀ is (ZᵀWZ)⁻¹, which gives leverage even where the noise is unknown.
    """

    root: Array

    def name_estimator(self, data: Data) -> str:
        return name_least_squares(data)

    def estimates(self) -> Estimates:
        found = super().estimates()
        if (known := self.uncertainty) is None or self.rss is None:
            return found
        n_rows = known.df + len(found.names)
        log_weights = n_rows * math.log(known.typical_weight)
        return replace(found, log_likelihood=normal_log_likelihood(self.rss, n_rows, log_weights))

    def measure_spans(self, data: Data, task: Task) -> Sequence[Span]:
        return linear_spans(self, data, task, LEAST_SQUARES, self.rss)

    def measure_influence(self, data: Data, task: Task) -> Influence:
        leverage = self.squared_lengths(data.x, self.root, task.part(0, 0.7))
        leverage *= data.weights
        np.minimum(leverage, 1, out=leverage)
        # Centres and knots move with the rows, and a row of leverage 1 takes a term away with it.
        exact = self.design.polynomial and SIGMA_X.name not in data.roles
        exact = exact and bool(leverage.max() < FULL_LEVERAGE)
        return Influence(leverage, exact, variance_inflation(data, task.part(0.7, 1)))


def fit_least_squares(
    data: Data, basis: Basis, task: Task, name: str = "", errors: ErrorChoice = "classical"
) -> LeastSquaresModel:
    """The fit with its inference. Unless `task.draft`, it is refined where that can matter."""
    check_determined(data, basis)
    factor = factor_of(data, basis, task.part(0, 0.4))
    design, n_rows = factor.design, factor.n_rows
    check_representable(design)
    reduction = drop_collinear(factor, task.part(0.4, 0.45))
    kept, lift = reduction.kept, reduction.lift
    root = lift @ reduction.inverse
    if SIGMA_X.name in data.roles:
        start = solve(factor, reduction)
        coefficients, root, rss = _allow_for_x_errors(data, design, start, root, task.quiet())
        estimates = design.in_terms(coefficients)
        weights = effective_weights(data, partial(design.predict, coefficients=coefficients))
        data = data.with_values(data.x, data.y, weights)
        factor = factorize(design, data, factor.offset, task.quiet())
    elif not task.draft and _worth_refining(factor):
        (value, lost), rss = refine(data, factor, reduction, task.part(0.45, 0.9))
        coefficients = lift @ value
        estimates = design.exact_estimates((coefficients, lift @ lost))
    else:
        coefficients, rss = solve(factor, reduction), reduction.residual**2
        estimates = design.in_terms(coefficients)
    dropped = sorted(set(range(design.width)) - set(kept))
    estimates[dropped] = 0

    df = n_rows - len(kept)
    uncertainty, warnings = None, reduction.warnings
    if df > 0:
        uncertainty = Uncertainty(
            root=root, variance=rss / df, df=df, typical_weight=factor.typical_weight
        )
    else:
        warnings += (
            "There are as many terms as rows, so the fit passes through every point "
            "and its uncertainty cannot be estimated.",
        )
    model = LeastSquaresModel.of(
        factor,
        coefficients,
        estimates=estimates,
        root=root,
        uncertainty=uncertainty,
        dropped=tuple(dropped),
        rss=rss,
        name=name or _name(basis),
        warnings=warnings,
    ).with_errors(data, errors, task.part(0.9, 1))

    tested, wald = kept[int(design.intercept) :], None
    if (found := model.covariance) and found.kind != "classical":
        wald = found.wald(coefficients, tested), found.df
    explained = float(np.sum(reduction.z[int(design.intercept) :] ** 2))
    if SIGMA_X.name in data.roles:
        explained = max(factor.spread**2 * factor.total_weight - rss, 0)
    statistics = (
        *variance_analysis(explained, rss, len(tested), df, wald),
        *chi_squared_statistics(data, rss, df),
        *residual_statistics(rss, df),
        *information_criteria(rss, n_rows, len(kept), factor.total_log_weight),
    )
    return model.model_copy(update={"statistics": statistics})


def _allow_for_x_errors(
    data: Data, design: Design, start: Array, root: Array, task: Task
) -> tuple[Array, Array, float]:
    """The coefficients of least effective variance, their `root` and χ².

    The search moves along the columns of the first `root`, so that dropped terms stay out.
    """

    def linearize(x: Array, steps: Array) -> Array:
        return np.asarray(design.matrix(x) @ np.column_stack([root, start + root @ steps]))

    steps, triangle, converged = minimize_effective_variance(
        data, linearize, np.zeros(root.shape[1]), task
    )
    if not converged:
        raise InputError("The errors in x are too large for these rows to settle the fit.")
    residual = float(triangle[:, -1] @ triangle[:, -1])
    return start + root @ steps, root @ np.linalg.inv(triangle[:-1, :-1]), residual


def solve(factor: Factor, reduction: Reduction) -> Array:
    """The least-squares coefficients of the working columns, unrefined."""
    coefficients: Array = reduction.lift @ (reduction.inverse @ reduction.z)
    coefficients[0] += factor.offset
    return coefficients


def check_determined(data: Data, basis: Basis) -> None:
    """Refuse more terms than there are rows, or than a lone predictor has values."""
    if not is_wide(data, basis):  # which is refused below, with better advice
        check_size(data, basis)
    varying = data.cached(varying_columns, basis.needs_spread)
    terms, n_rows = count_terms(data, basis, varying), len(data.y)
    parameter = None if basis.linear else basis.size_parameter
    if terms > n_rows:
        raise InputError(
            f"This model has more terms ({terms:,}) than rows ({n_rows:,}). "
            f"{ways_to_shrink(basis)} Ridge can fit more terms than rows.",
            parameter=parameter,
        )
    if len(varying) != 1 or basis.linear or data.categories[varying[0]] is not None:
        return
    if data.cached(_count_distinct, varying[0], True) < terms:
        distinct = data.cached(_count_distinct, varying[0], False)
        if distinct < terms:
            advice = ways_to_shrink(basis) if basis.terms else f"Lower the {parameter}."
            raise InputError(
                f"This model has {terms:,} terms, but “{data.names[varying[0]]}” has only "
                f"{count(distinct, 'distinct value')}. {advice}",
                parameter=parameter,
            )


def variance_inflation(data: Data, task: Task) -> dict[str, float]:
    """1 / (1 − R²) of each column of x on the others, leaving out those that are redundant."""
    if len(data.cached(varying_columns, True)) < 2:
        return {}
    factor = factor_of(data, Basis(), task.part(0, 0.9))
    reduction = drop_collinear(factor, task.part(0.9, 1))
    squares = np.sum(reduction.r[1:, 1:] ** 2, axis=0)
    inflation = squares * np.sum(reduction.inverse[1:, 1:] ** 2, axis=1)
    terms = factor.design.terms
    return dict(
        zip((terms[index] for index in reduction.kept[1:]), inflation.tolist(), strict=True)
    )


def _count_distinct(data: Data, column: int, sampled: bool) -> int:
    values = data.x[:, column]
    return len(np.unique(sample_of(values) if sampled else values))


def _worth_refining(factor: Factor) -> bool:
    if factor.n_rows * factor.design.width <= CHEAP_CELLS:
        return True
    if not factor.design.polynomial:
        return False  # its columns are themselves only good to float64
    # Multiplying out a polynomial magnifies the last digits, and a single line is quickly done.
    return (
        factor.design.degree > 1
        or len(factor.design.blocks) == 1
        or factor.condition > REFINED_CONDITION
    )


def _name(basis: Basis) -> str:
    extras = ["interactions"] * basis.interactions + ["no intercept"] * (not basis.intercept)
    return ", ".join([basis.label, *extras])
