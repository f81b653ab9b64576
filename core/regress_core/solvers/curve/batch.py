"""Many sets of values for one curve, improved side by side.

On a few hundred rows, the time goes on walking the formula and not on arithmetic. So `points` has
one set of values in each row, and one walk serves them all. It serves several `problems` too,
if they differ only in the values of their rows. Each then has an equal run of the points.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.expressions.calculus import differentiate
from regress_core.solvers.curve.problem import CurveProblem
from regress_core.solvers.curve.search import CONVERGED_OFFSET, POLISHED_OFFSET

CELLS_AT_A_TIME = 40_000  # points × rows: more would fall out of the processor's cache
LEAST_DAMPING, SLIGHT_DAMPING, HOPELESS_DAMPING = 1e-14, 1e-4, 1e4
SETTLING_STEPS = 40


@dataclass(frozen=True, eq=False)
class _Rows:
    """The columns `x`, the `y` and the `roots` of the weights to which each point is fitted.

    They have a row for each problem, and `owners` names each point's, unless there is only one.
    """

    first: CurveProblem
    x: Array
    y: Array
    roots: Array | None
    owners: Array | None

    @classmethod
    def of(cls, problems: Sequence[CurveProblem], n_points: int) -> "_Rows":
        tables, first = [each.data for each in problems], problems[0]
        x, y = np.array([each.x.T for each in tables]), np.array([each.y for each in tables])
        roots = np.sqrt([each.weights for each in tables]) if first.data.weighted else None
        owners = np.arange(n_points) * len(tables) // n_points if len(tables) > 1 else None
        return cls(first, x.swapaxes(0, 1), y, roots, owners)

    def take(self, points: Array | slice) -> "_Rows":
        if self.owners is None:
            return self
        return _Rows(self.first, self.x, self.y, self.roots, self.owners[points])

    def linearize(self, points: Array, wanted: Sequence[int]) -> Array:
        """For each point, the weighted derivatives by `wanted` and the residual, a row each."""
        self.first.heartbeat()
        formula, own = self.first.formula, 0 if self.owners is None else self.owners
        curves, derivatives = differentiate(
            formula.tree,
            [*self.x[:, own], *points.T[:, :, None]],
            [formula.n_columns + parameter for parameter in wanted],
        )
        system = np.empty((len(points), len(wanted) + 1, self.y.shape[1]))
        for position, row in enumerate([*derivatives, self.y[own] - curves]):
            system[:, position] = row
        if self.roots is not None:
            system *= self.roots[own, None]
        return system


def complete(
    problems: Sequence[CurveProblem], points: Array, linear: Sequence[int]
) -> tuple[Array, Array]:
    """`points` with the best `linear` parameters for the others, and each one's sum of squares."""
    rows = _Rows.of(problems, len(points))
    size = max(CELLS_AT_A_TIME // rows.y.shape[1], 1)
    with np.errstate(all="ignore"):
        parts = [
            _project(rows.take(some), points[some], list(linear), np.True_)
            for some in chunks_of(len(points), None, size)
        ]
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def refine(
    problems: Sequence[CurveProblem],
    points: Array,
    free: Sequence[int],
    steps: int,
    tolerance: float,
    *,
    held: Array | None = None,
    damping: float = 1e-3,
    race: bool = False,
) -> tuple[Array, Array]:
    """`points` after Levenberg–Marquardt steps in the `free` parameters, and their sums of squares.

    Unbounded linear parameters are solved exactly at each trial. A point rests once a step changes
    its sum by less than `tolerance` of it. `held` names one more parameter for each to leave alone.
    In a `race`, all of a problem's points stop when its best one rests.
    """
    problem, rows, free = problems[0], _Rows.of(problems, len(points)), list(free)
    lower, upper = problem.lower[free], problem.upper[free]
    bounded = np.isfinite(lower) | np.isfinite(upper)
    linear = problem.linear_among([i for i, bound in zip(free, bounded, strict=True) if not bound])
    damped = np.array([parameter not in linear for parameter in free])
    movable = np.ones(points.shape, dtype=bool)
    if held is not None:
        movable[np.arange(len(points)), held] = False
    share = len(points) // len(problems)
    rounding = np.repeat([(1e-14 * each.target_norm) ** 2 for each in problems], share)

    with np.errstate(all="ignore"):
        points, sums = _project(rows, points, linear, movable[:, linear])
        dampings = np.full(len(points), damping)
        active = np.flatnonzero(np.isfinite(sums) & damped.any())
        for _ in range(steps):
            if race:
                leaders = sums.reshape(-1, share).argmin(axis=1)[active // share]
                running = np.zeros(len(points), dtype=bool)
                running[active] = True
                active = active[running[active - active % share + leaders]]
            if not len(active):
                break
            trials, moving, now = points[active], movable[active], dampings[active]
            own = rows.take(active)
            system, allowed = own.linearize(trials, free), moving[:, free]
            if bounded.any():
                downhill = (system[:, :-1] @ system[:, -1, :, None])[:, :, 0]
                allowed &= trials[:, free] != np.where(downhill > 0, upper, lower)
            step = _solve(system, allowed, now[:, None] * damped)
            trials[:, free] = np.clip(trials[:, free] + step, lower, upper)
            trials, trial_sums = _project(own, trials, linear, moving[:, linear])
            gains = sums[active] - trial_sums
            better = gains > 0
            points[active[better]], sums[active[better]] = trials[better], trial_sums[better]
            dampings[active] = np.where(better, now / 10, np.maximum(now * 10, 1e-7))
            slight = np.abs(gains) <= tolerance * sums[active] + rounding[active]
            active = active[~((slight & (now <= SLIGHT_DAMPING)) | (now > HOPELESS_DAMPING))]
    return points, sums


def settle(problems: Sequence[CurveProblem], points: Array, free: Sequence[int]) -> Array:
    """Each of `points` at the solution, if `polish` would go straight there, and else as it is."""
    problem, rows = problems[0], _Rows.of(problems, len(points))
    settled, trials, active = points.copy(), points.copy(), np.arange(len(points))
    last_removable = last_length = np.full(len(points), np.inf)
    with np.errstate(all="ignore"):
        for _ in range(SETTLING_STEPS):
            system = rows.take(active).linearize(trials, free)
            step = _solve(system, np.True_, 0.0)
            removable = np.linalg.norm(step[:, None] @ system[:, :-1], axis=(1, 2))
            length = np.linalg.norm(system[:, -1], axis=1)
            going = (removable < last_removable) & (length <= last_length * (1 + 1e-9))
            going &= ((problem.lower <= trials) & (trials <= problem.upper)).all(axis=1)
            near = going & (removable <= CONVERGED_OFFSET * length)
            settled[active[near]] = trials[near]
            going &= removable > POLISHED_OFFSET * length
            if not going.any():
                break
            trials[:, free] += step
            trials, active = trials[going], active[going]
            last_removable, last_length = removable[going], length[going]
    return settled


def _solve(system: Array, allowed: Array | np.bool_, damping: Array | float) -> Array:
    """Each point's step δ from (JᵀJ + damping × diag JᵀJ) δ = Jᵀr, in the `allowed` parameters."""
    scales = allowed / np.maximum(np.abs(system[:, :-1]).max(axis=2), 1e-300)
    slopes = system[:, :-1] * scales[:, :, None]
    gram = slopes @ slopes.mT
    diagonal = np.einsum("kii->ki", gram)
    diagonal += np.maximum(diagonal, 1) * (damping + LEAST_DAMPING)
    step: Array = np.linalg.solve(gram, slopes @ system[:, -1, :, None])[:, :, 0] * scales
    return step


def _project(
    rows: _Rows, points: Array, linear: list[int], allowed: Array | np.bool_
) -> tuple[Array, Array]:
    problem, points = rows.first, points.copy()
    kept = points[:, linear] = np.where(allowed, 0.0, points[:, linear])
    system = rows.linearize(points, linear)
    residuals = system[:, -1]
    if linear:
        solved = kept + _solve(system, allowed, 0.0)
        points[:, linear] = solved = np.clip(solved, problem.lower[linear], problem.upper[linear])
        residuals = residuals - ((solved - kept)[:, None, :] @ system[:, :-1])[:, 0]
    sums = np.einsum("kn,kn->k", residuals, residuals)
    return points, np.where(np.isfinite(sums), sums, np.inf)
