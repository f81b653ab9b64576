"""Descending from starting values to the nearest least-squares solution."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.solvers.curve.problem import CurveProblem, column_norms, solve_scaled, triangulate

EPSILON = float(np.finfo(float).eps)
SAMPLE_ROWS = 10_000
FULL_TABLE_EVALUATIONS = 40
LEAST_PATIENCE, HOPELESS_PATIENCE = 50, 8
POLISHING_STEPS = 60
CRAWL = 0.01  # of one row's share of the sum of squares: no test could tell such a gain from none
CONVERGED_OFFSET, POLISHED_OFFSET = 1e-6, 1e-12
IDENTIFIABLE = 1e-12  # the least singular value of the scaled Jacobian that counts
SHARE_IN_NULL_SPACE = 1e-6
ROUNDING = 2e-14  # of the scaled Jacobian, at most


@dataclass(frozen=True, eq=False)
class CurveSolution:
    """Where a search for a curve's parameters ended.

    `factor` is `CurveProblem.factor` for the parameters that are `free` and off a bound.
    """

    values: Array
    free: list[int]
    factor: Array
    converged: bool

    @property
    def residual_norm(self) -> float:
        return float(np.hypot.reduce(self.factor[:, -1], initial=0.0))

    @cached_property
    def covariance_root(self) -> Array:
        """L with LLᵀ = (JᵀWJ)⁺, which has as many columns as J has rank."""
        norms, singular, directions = self._spectrum
        kept = singular > IDENTIFIABLE
        root = np.zeros((len(self.values), np.count_nonzero(kept)))
        with np.errstate(over="ignore"):
            root[self.free] = directions[kept].T / singular[kept] / norms[:, None]
        return root

    @cached_property
    def determined(self) -> Array:
        """Which of all the parameters the data determine."""
        _, singular, directions = self._spectrum
        kept = singular > IDENTIFIABLE
        loose = np.linalg.norm(directions[~kept], axis=0)
        # Rounding gives each a slight share. More, and the lost directions would swamp its error.
        blur = ROUNDING + singular[~kept].sum()
        slight = blur * np.linalg.norm(directions[kept] / singular[kept, None], axis=0)
        determined = np.zeros(len(self.values), dtype=bool)
        determined[self.free] = loose < np.minimum(slight, SHARE_IN_NULL_SPACE)
        return determined

    @cached_property
    def _spectrum(self) -> tuple[Array, Array, Array]:
        """The lengths of J's columns and, without them, its singular values and directions."""
        norms = column_norms(jacobian := self.factor[:-1, :-1])
        _, singular, directions = np.linalg.svd(jacobian / norms)
        return norms, singular, directions


def solve(
    problem: CurveProblem, start: Array, free: Sequence[int], evaluations: int, *, automatic: bool
) -> CurveSolution:
    """The solution that `start` leads to.

    Projection can jump to another minimum, so a start that the user chose gets it only if the
    plain search fails. A long table is solved on a sample first, which leaves a few steps for all.
    """
    sample = problem.sample(SAMPLE_ROWS)
    attempts, patience = [], max(evaluations // 10, LEAST_PATIENCE)
    if automatic:  # which is most often all but the solution
        attempts.append(polish(sample, start, free))
    for project in (automatic, not automatic):
        if attempts and attempts[-1].converged:
            break
        values = descend(sample, start, free, evaluations, project=project, patience=patience)
        attempts.append(polish(sample, values, free))
    best = min(attempts, key=lambda attempt: attempt.residual_norm * (1 - 1e-9 * attempt.converged))
    if sample is problem:
        return best
    values = best.values if problem.residual_norm(best.values) < np.inf else start
    solution = polish(problem, values, free)
    if solution.converged:
        return solution
    budget = min(evaluations, FULL_TABLE_EVALUATIONS)
    patience = budget if best.converged else HOPELESS_PATIENCE
    values = descend(problem, solution.values, free, budget, project=True, patience=patience)
    return polish(problem, values, free)


def solve_linear(problem: CurveProblem, values: Array, linear: Sequence[int]) -> Array:
    """`values` with the best `linear` parameters for the others, or NaN if there are none."""
    values = values.copy()
    if linear:
        values[linear] = 0.0
        factor = problem.factor(values, linear)
        finite = np.isfinite(factor).all()
        values[linear] = solve_scaled(factor[:-1, :-1], factor[:-1, -1]) if finite else np.nan
    return values


def descend(
    problem: CurveProblem,
    start: Array,
    free: Sequence[int],
    evaluations: int,
    *,
    project: bool,
    patience: int | None = None,
) -> Array:
    """A trust-region search over the `free` parameters.

    With `project`, unbounded linear parameters are solved exactly at each point instead (variable
    projection), which straightens the valley that a·exp(k·x) has when x is far from zero.

    It gives up once `patience` steps in a row have gained next to nothing.

    The optimiser never sees the rows. The R of [r J] has the same JᵀJ and Jᵀr, and its first
    column is (‖r‖, 0, …), so ‖r‖ serves as the residual and the other columns as its Jacobian.
    """
    from scipy.optimize import least_squares  # slow to import, and most fits never come here

    unbounded = [i for i in free if np.isinf(problem.lower[i]) and np.isinf(problem.upper[i])]
    linear = problem.linear_among(unbounded) if project else []
    searched = [parameter for parameter in free if parameter not in linear]
    origin = solve_linear(problem, start, linear)
    size = problem.residual_norm(origin)
    if not 0 < size < np.inf or not searched:
        return origin if size < np.inf else start

    def linearized(values: Array) -> tuple[Array, Array]:
        """The residual and its Jacobian, from one pass over the rows."""
        factor = problem.factor(values, [*linear, *searched])
        length = np.zeros(len(searched) + 1)
        length[0] = np.hypot.reduce(factor[:, -1], initial=0.0) / size
        reduced = triangulate(factor[len(linear) :, [-1, *range(len(linear), len(factor) - 1)]])
        slopes = reduced[:, 1:] / -np.copysign(size, reduced[0, 0])
        return length, np.where(np.isfinite(slopes), slopes, 0.0)

    length, slopes = linearized(origin)
    if not np.isfinite(length[0]):  # the slopes overflow, which leaves nothing to search by
        return origin
    # In these units, the tolerances mean the same whatever the units of the data.
    units, reach = np.abs(origin[searched]), 1 / column_norms(slopes)
    units = np.where(units > 1e-10 * reach, units, reach)

    def values_at(point: Array) -> Array:
        values = origin.copy()
        values[searched] = units * point
        return solve_linear(problem, values, linear)

    @lru_cache(maxsize=1)
    def linearized_at(*point: float) -> tuple[Array, Array]:
        return linearized(values_at(np.array(point)))

    def residual(point: Array) -> Array:
        return linearized_at(*point)[0]

    def jacobian(point: Array) -> Array:
        return np.asarray(linearized_at(*point)[1] * units)

    with np.errstate(all="ignore"):
        found = least_squares(
            residual,
            origin[searched] / units,
            jacobian,
            bounds=(problem.lower[searched] / units, problem.upper[searched] / units),
            ftol=1e-12,
            xtol=1e-15,
            gtol=EPSILON,
            max_nfev=evaluations,
            callback=_stop_crawling(len(problem.data.y), patience or evaluations),
        )
    return np.asarray(np.clip(values_at(found.x), problem.lower, problem.upper))


def _stop_crawling(n_rows: int, patience: int) -> Callable[..., None]:
    """A formula that does not suit the data may have no minimum, and be searched for ever."""
    costs: deque[float] = deque(maxlen=patience + 1)

    def check(intermediate_result: Any) -> None:  # scipy goes by the argument's name
        costs.append(intermediate_result.cost)
        if len(costs) > patience and costs[0] - costs[-1] < CRAWL * costs[-1] / n_rows:
            raise StopIteration

    return check


def polish(problem: CurveProblem, values: Array, free: Sequence[int]) -> CurveSolution:
    """Gauss-Newton steps for as long as they shrink.

    A search by the sum of squares stalls at half the digits, because the sum is flat at its
    minimum. The part of the residual that a step could still remove, ‖Qᵀr‖, is not.
    """
    inside = list(free)
    factor = problem.factor(values, inside)
    if on_bounds := _settle_on_bounds(problem, values, inside, factor):
        values, inside = on_bounds
        factor = problem.factor(values, inside)
    if not np.isfinite(factor).all():
        return CurveSolution(values, inside, np.nan_to_num(factor, posinf=0, neginf=0), False)
    step, removable = _gauss_newton(factor)
    # The parameters' own last digits move the curve too, most of all when x has a large offset.
    sway = np.hypot.reduce(factor[:, :-1], axis=0) @ np.abs(values[inside])
    rounding = _rounding(problem) + 4 * EPSILON * sway
    for _ in range(POLISHING_STEPS):
        if removable <= POLISHED_OFFSET * abs(factor[-1, -1]):
            break
        trial = values.copy()
        trial[inside] += step
        if np.any((trial < problem.lower) | (trial > problem.upper)) or np.all(trial == values):
            break
        trial_factor = problem.factor(trial, inside)
        ceiling = np.linalg.norm(factor[:, -1]) * (1 + 1e-9) + rounding
        if not (
            np.isfinite(trial_factor).all() and np.hypot.reduce(trial_factor[:, -1]) <= ceiling
        ):
            break
        trial_step, trial_removable = _gauss_newton(trial_factor)
        if trial_removable >= removable:
            break
        values, factor, step, removable = trial, trial_factor, trial_step, trial_removable
    allowed = CONVERGED_OFFSET * abs(factor[-1, -1]) + rounding
    return CurveSolution(values, inside, factor, bool(removable <= allowed))


def _gauss_newton(factor: Array) -> tuple[Array, float]:
    step = solve_scaled(factor[:-1, :-1], factor[:-1, -1])
    with np.errstate(all="ignore"):
        return step, float(np.linalg.norm(factor[:-1, :-1] @ step))


def _rounding(problem: CurveProblem) -> float:
    """The residual norm that rounding alone could leave."""
    return 100 * EPSILON * problem.target_norm


def _settle_on_bounds(
    problem: CurveProblem, values: Array, free: list[int], factor: Array
) -> tuple[Array, list[int]] | None:
    """Put on its bound each parameter that presses against one, if any, and list the others."""
    if np.isinf(problem.lower[free]).all() and np.isinf(problem.upper[free]).all():
        return None
    norms = column_norms(factor[:, :-1])
    downhill = (factor[:, :-1] / norms).T @ factor[:, -1]
    bound = np.where(downhill > 0, problem.upper[free], problem.lower[free])
    pressing = np.abs(bound - values[free]) * norms <= np.abs(downhill)
    if not pressing.any():
        return None
    settled = values.copy()
    settled[free] = np.where(pressing, bound, values[free])
    ceiling = problem.residual_norm(values) * (1 + 1e-9) + _rounding(problem)
    if problem.residual_norm(settled) > ceiling:
        return None
    return settled, [parameter for parameter, held in zip(free, pressing, strict=True) if not held]
