"""Choosing ridge's α, by the error on rows that are held out."""

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.linear.bundled import bundles_of, pool_replicates
from regress_core.solvers.linear.chunks import threads_for
from regress_core.solvers.linear.factor import weighted_chunks
from regress_core.solvers.linear.gaps import across_ranges, is_held
from regress_core.solvers.linear.penalty import Spectrum, decompose

EXACT_ROWS = 50_000  # beyond this, each row's leverage is taken to be the mean leverage
SMALLEST_ALPHA, LARGEST_ALPHA = 1e-100, 1e100  # for rows of weight 1
STEPS_PER_DECADE = 5
MAX_CANDIDATES = 150
SMALLEST_SLACK = 1e-10  # 1 − leverage below this is rounding error


def choose_alpha(spectrum: Spectrum, data: Data, task: Task) -> float:
    alphas = candidate_alphas(spectrum)
    errors = held_out_errors(spectrum, alphas, data, task)
    errors[~_holds_gaps(spectrum, alphas)] = np.inf
    if spectrum.can_interpolate:  # which may predict as well as any, but leaves no noise for bands
        errors[spectrum.effective_df(alphas) > spectrum.factor.n_rows - 1] = np.inf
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
    pooled, pure_error = data.cached(pool_replicates)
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


def criterion_of(data: Data) -> str:
    if bundles := bundles_of(data):
        return bundles.criterion
    exact = len(data.y) <= EXACT_ROWS
    return "leave-one-out error" if exact else "generalised cross-validation error"
