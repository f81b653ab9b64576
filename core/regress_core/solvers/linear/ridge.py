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
from regress_core.solvers.errors import ErrorChoice
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.blocks import Powers
from regress_core.solvers.linear.bundled import bundles_of
from regress_core.solvers.linear.chunks import MANY_ROWS, threads_for
from regress_core.solvers.linear.extended import EPSILON
from regress_core.solvers.linear.factor import factor_of, weighted_chunks
from regress_core.solvers.linear.gaps import across_ranges, is_held, proviso
from regress_core.solvers.linear.inference import residual_statistics
from regress_core.solvers.linear.model import LinearModel, Uncertainty, check_representable
from regress_core.solvers.linear.penalty import Penalty, RidgeSolution, Spectrum, decompose
from regress_core.solvers.linear.rank import constant_warnings
from regress_core.solvers.linear.raw_ridge import MAX_WIDTH, solve_in_decimal
from regress_core.solvers.linear.views import alpha_marker, path_view

EXACT_ROWS = 50_000  # beyond this, each row's leverage is taken to be the mean leverage
SMALLEST_ALPHA, LARGEST_ALPHA = 1e-100, 1e100  # for rows of weight 1
STEPS_PER_DECADE = 5
MAX_CANDIDATES = 150
SMALLEST_SLACK = 1e-10  # 1 − leverage below this is rounding error
LARGEST_ROUNDING = 1e-5  # of the predictions
QUICK_WIDTH = 20


class RidgeModel(LinearModel):
    """A linear model fitted by ridge regression.

    `root` · `root`ᵀ is the inverse of ZᵀWZ plus the penalty.
    """

    basis: Basis
    penalty: Penalty
    alpha: float
    root: Array

    def name_estimator(self, data: Data) -> str:
        on = "standardised" if self.penalty.standardize else "raw"
        picked = f", chosen by {_criterion(data)}" * ("alpha" in self.chosen)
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
            Line(alphas, held_out, _criterion(data).removesuffix(" error").capitalize()),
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
        notes.append(f"α was chosen for the least {_criterion(data)}{proviso(factor)}.")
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

    return RidgeModel.of(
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


def solve_ridge(spectrum: Spectrum, alpha: float, task: Task) -> RidgeSolution:
    design = spectrum.factor.design
    has_powers = any(isinstance(block, Powers) and block.size > 1 for block in design.blocks)
    if has_powers and not spectrum.penalty.standardize and design.width <= MAX_WIDTH:
        return solve_in_decimal(spectrum, alpha, task)
    return spectrum.solve(alpha)


def spectrum_of(data: Data, basis: Basis, penalty: Penalty, task: Task) -> Spectrum:
    """Cached, so that a new α costs no factorisation. A draft's is kept apart from the final."""
    return data.cached(_learn_spectrum, basis, penalty, task.draft, task=task)


def choose_alpha(spectrum: Spectrum, data: Data, task: Task) -> float:
    alphas = candidate_alphas(spectrum)
    errors = held_out_errors(spectrum, alphas, data, task)
    errors[~_holds_gaps(spectrum, alphas)] = np.inf
    return float(alphas[errors == errors.min()][-1])  # of equals, the simplest model


def _holds_gaps(spectrum: Spectrum, alphas: Array) -> Array:
    """Whether, at each α, the Bayesian band stays on the target's scale between the rows."""
    factor = spectrum.factor
    noise = spectrum.rss(alphas) / np.maximum(factor.n_rows - spectrum.effective_df(alphas), 1)
    squares = (across_ranges(factor) @ spectrum.directions) ** 2
    return is_held(factor, noise * (squares @ (1 / (spectrum.singular[:, None] ** 2 + alphas))))


def candidate_alphas(spectrum: Spectrum) -> Array:
    """Even steps in log α, from shrinking no direction noticeably to shrinking all to nothing."""
    singular = spectrum.singular[spectrum.singular > 0]
    if not singular.size:
        return np.array([1.0])
    largest, smallest = 2 * np.log10([singular.max(), singular.min()])
    if spectrum.penalty.standardize:
        smallest = max(smallest, largest - 16)
    limits = np.log10([SMALLEST_ALPHA, LARGEST_ALPHA]) + np.log10(spectrum.factor.typical_weight)
    ends = np.clip([smallest - 6, largest + 3], *limits)
    steps = np.arange(round(ends[0] * STEPS_PER_DECADE), round(ends[1] * STEPS_PER_DECADE) + 1)
    alphas: Array = 10.0 ** (steps[:: -(-len(steps) // MAX_CANDIDATES)] / STEPS_PER_DECADE)
    return alphas


def held_out_errors(spectrum: Spectrum, alphas: Array, data: Data, task: Task) -> Array:
    """The weighted mean squared error at each α, on bundles held out or else on single rows."""
    if (bundles := bundles_of(data)) is None or bundles.noun == "replicates":
        return leave_one_out_errors(spectrum, alphas, data, task)
    errors = np.zeros(len(alphas))
    with threads_for(spectrum.factor.design.width):
        for fold in bundles.folds(data, spectrum.factor, task):
            trained = decompose(fold.training, spectrum.penalty, task.quiet())
            paths = trained.base[:, None] + trained.directions @ trained.gains(alphas)
            errors += fold.squared_errors(paths)
    return errors / spectrum.factor.total_weight


def leave_one_out_errors(spectrum: Spectrum, alphas: Array, data: Data, task: Task) -> Array:
    """The weighted mean of (residual / (1 − leverage))² at each α.

    Replicates act as one row at their mean, so each setting can leave by itself, with no folds.
    Past `EXACT_ROWS`, this is generalised cross-validation, which does not read `data`.
    """
    factor = spectrum.factor
    if factor.n_rows > EXACT_ROWS:
        slack = 1 - spectrum.effective_df(alphas) / factor.n_rows
        estimate: Array = spectrum.rss(alphas) / slack**2 / factor.total_weight
        return estimate
    gains, inverses = spectrum.gains(alphas), 1 / (spectrum.singular[:, None] ** 2 + alphas)
    mean_leverage = 0.0 if spectrum.penalty.intercept else 1 / factor.total_weight
    pooled, pure_error = data.cached(_pool_replicates)
    errors: Array = np.full(len(alphas), pure_error)
    with threads_for(factor.design.width):
        for chunk in weighted_chunks(factor.design, pooled or data, spectrum.base[0], task):
            for part in np.array_split(chunk, 1 + len(chunk) // 512):
                rotated = part[:, :-1] @ spectrum.directions
                residuals = part[:, -1:] - rotated @ gains
                slack = (1 - mean_leverage * part[:, :1] ** 2) - rotated**2 @ inverses
                errors[slack.min(axis=0) < SMALLEST_SLACK] = np.inf
                residuals /= np.maximum(slack, SMALLEST_SLACK, out=slack)
                errors += np.einsum("ij,ij->j", residuals, residuals)
    return errors / factor.total_weight


def _pool_replicates(data: Data) -> tuple[Data | None, float]:
    """A row for each setting, with its mean and its whole weight, and Σ weight · (y − mean)²."""
    if (setting := data.replicates) is None:
        return None, 0.0
    weights = np.bincount(setting, data.weights)
    means = np.bincount(setting, data.weights * data.y) / weights
    first = np.unique(setting, return_index=True)[1]
    pooled = data.with_values(data.x[first], means, weights, {})
    return pooled, float(data.weights @ (data.y - means[setting]) ** 2)


def _learn_spectrum(
    data: Data, basis: Basis, penalty: Penalty, draft: bool, task: Task
) -> Spectrum:
    factor = factor_of(data, basis, task.part(0, 1, draft=draft))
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


def _criterion(data: Data) -> str:
    if bundles := bundles_of(data):
        return bundles.criterion
    exact = len(data.y) <= EXACT_ROWS
    return "leave-one-out error" if exact else "generalised cross-validation error"
