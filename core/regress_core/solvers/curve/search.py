"""Descending from starting values to the nearest least-squares solution."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import qr
from scipy.optimize import least_squares

from regress_core.base import Array
from regress_core.solvers.curve.problem import Problem, column_norms, solve_scaled

EPSILON = float(np.finfo(float).eps)
SAMPLE_ROWS = 10_000
FULL_TABLE_EVALUATIONS = 40
POLISHING_STEPS = 60
CONVERGED_OFFSET = 1e-6


@dataclass(frozen=True, eq=False)
class Solution:
    """`factor` is that of `Problem.factor`, for the parameters that are `free` and off a bound."""

    values: Array
    free: list[int]
    factor: Array
    converged: bool

    @property
    def residual_norm(self) -> float:
        return float(np.hypot.reduce(self.factor[:, -1], initial=0.0))


def solve(
    problem: Problem, start: Array, free: Sequence[int], evaluations: int, *, automatic: bool
) -> Solution:
    """The solution that `start` leads to.

    Projection can jump to another minimum, so a start that the user chose gets it only if the
    plain search fails. A long table is solved on a sample first, which leaves a few steps for all.
    """
    sample = problem.sample(SAMPLE_ROWS)
    attempts = []
    for project in (automatic, not automatic):
        values = descend(sample, start, free, evaluations, project=project)
        attempts.append(polish(sample, values, free))
        if attempts[-1].converged:
            break
    best = min(attempts, key=lambda attempt: attempt.residual_norm * (1 - 1e-9 * attempt.converged))
    if sample is problem:
        return best
    values = best.values if problem.residual_norm(best.values) < np.inf else start
    solution = polish(problem, values, free)
    if solution.converged:
        return solution
    budget = min(evaluations, FULL_TABLE_EVALUATIONS)
    return polish(problem, descend(problem, solution.values, free, budget, project=True), free)


def solve_linear(problem: Problem, values: Array, linear: Sequence[int]) -> Array:
    """`values` with the best `linear` parameters for the others, or NaN if there are none."""
    values = values.copy()
    if linear:
        values[linear] = 0.0
        factor = problem.factor(values, linear)
        finite = np.isfinite(factor).all()
        values[linear] = solve_scaled(factor[:-1, :-1], factor[:-1, -1]) if finite else np.nan
    return values


def descend(
    problem: Problem,
    start: Array,
    free: Sequence[int],
    evaluations: int,
    *,
    project: bool,
    tolerance: float = 1e-12,
) -> Array:
    """A trust-region search over the `free` parameters.

    With `project`, unbounded linear parameters are solved exactly at each point instead (variable
    projection), which straightens the valley that a·exp(k·x) has when x is far from zero.

    The optimiser never sees the rows. The R of [r J] has the same JᵀJ and Jᵀr, and its first
    column is (‖r‖, 0, …), so ‖r‖ serves as the residual and the other columns as its Jacobian.
    """
    unbounded = [i for i in free if np.isinf(problem.lower[i]) and np.isinf(problem.upper[i])]
    linear = problem.linear_among(unbounded) if project else []
    searched = [parameter for parameter in free if parameter not in linear]
    origin = solve_linear(problem, start, linear)
    size = problem.residual_norm(origin)
    if not 0 < size < np.inf or not searched:
        return origin if size < np.inf else start

    def reduced_jacobian(values: Array) -> Array:
        factor = problem.factor(values, [*linear, *searched])[len(linear) :, len(linear) :]
        reduced: Array = qr(np.roll(factor, 1, axis=1), mode="r", check_finite=False)[0]
        slopes: Array = reduced[:, 1:] / -np.copysign(size, reduced[0, 0])
        return np.nan_to_num(slopes, posinf=0, neginf=0)

    # In these units, the tolerances mean the same whatever the units of the data.
    units, reach = np.abs(origin[searched]), 1 / column_norms(reduced_jacobian(origin))
    units = np.where(units > 1e-10 * reach, units, reach)

    @lru_cache(maxsize=1)
    def values_at(*point: float) -> Array:
        values = origin.copy()
        values[searched] = units * point
        return solve_linear(problem, values, linear)

    def residual(point: Array) -> Array:
        return np.pad([problem.residual_norm(values_at(*point)) / size], (0, len(searched)))

    def jacobian(point: Array) -> Array:
        return np.asarray(reduced_jacobian(values_at(*point)) * units)

    with np.errstate(all="ignore"):
        found = least_squares(
            residual,
            origin[searched] / units,
            jacobian,
            bounds=(problem.lower[searched] / units, problem.upper[searched] / units),
            ftol=tolerance,
            xtol=1e-15,
            gtol=None,
            max_nfev=evaluations,
        )
    return np.asarray(np.clip(values_at(*found.x), problem.lower, problem.upper))


def polish(problem: Problem, values: Array, free: Sequence[int]) -> Solution:
    """Gauss-Newton steps for as long as they shrink.

    A search by the sum of squares stalls at half the digits, because the sum is flat at its
    minimum. The part of the residual that a step could still remove, ‖Qᵀr‖, is not.
    """
    values, inside = _settle_on_bounds(problem, values, list(free))
    factor = problem.factor(values, inside)
    if not np.isfinite(factor).all():
        return Solution(values, inside, np.nan_to_num(factor, posinf=0, neginf=0), False)
    step, removable = _gauss_newton(factor)
    # The parameters' own last digits move the curve too, most of all when x has a large offset.
    sway = np.hypot.reduce(factor[:, :-1], axis=0) @ np.abs(values[inside])
    rounding = _rounding(problem) + 4 * EPSILON * sway
    for _ in range(POLISHING_STEPS):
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
    return Solution(values, inside, factor, bool(removable <= allowed))


def _gauss_newton(factor: Array) -> tuple[Array, float]:
    step = solve_scaled(factor[:-1, :-1], factor[:-1, -1])
    with np.errstate(all="ignore"):
        return step, float(np.linalg.norm(factor[:-1, :-1] @ step))


def _rounding(problem: Problem) -> float:
    """The residual norm that rounding alone could leave."""
    return 100 * EPSILON * problem.target_norm


def _settle_on_bounds(problem: Problem, values: Array, free: list[int]) -> tuple[Array, list[int]]:
    """Put on its bound each parameter that presses against one, and list the others."""
    if np.isinf(problem.lower[free]).all() and np.isinf(problem.upper[free]).all():
        return values, free
    factor = problem.factor(values, free)
    norms = column_norms(factor[:, :-1])
    downhill = (factor[:, :-1] / norms).T @ factor[:, -1]
    bound = np.where(downhill > 0, problem.upper[free], problem.lower[free])
    pressing = np.abs(bound - values[free]) * norms <= np.abs(downhill)
    settled = values.copy()
    settled[free] = np.where(pressing, bound, values[free])
    ceiling = problem.residual_norm(values) * (1 + 1e-9) + _rounding(problem)
    if problem.residual_norm(settled) > ceiling:
        return values, free
    return settled, [parameter for parameter, held in zip(free, pressing, strict=True) if not held]
