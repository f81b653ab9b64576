"""The search for the fit whose residuals r have the least scale s.

That solves Σ ρ(rᵢ/s) = (n − p)/2, for Tukey's ρ rising from 0 to 1. The search fits many sets of p
rows exactly, improves each fit once, and follows the best to the end.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.solvers.robust.reweighting import (
    NORMAL_MAD,
    RobustLoss,
)

BREAKDOWN_TUNING = 1.54764  # at which s is the standard deviation of normal noise
KEPT = RobustLoss(name="tukey", tuning=4.685)
SUBSETS, FINALISTS = 500, 25
SEARCH_CELLS, SEARCH_WORK = 400_000, 30_000_000  # subsets × rows, and subsets × terms³
FINAL_CELLS = 10_000  # finalists × rows
CACHED_CELLS = 30_000  # subsets × rows that stay in the processor's cache
FEW_TERMS = 24  # up to which one product gives the normal equations of all candidates
MAX_CYCLES, CYCLES_PER_FACTOR = 100, 4
STEPS_PER_CUT = 10  # after which the worse half of the finalists go
REGROUPINGS = 3
TOLERANCE, SAME_FIT = 1e-7, 1e-2  # of the scale
INDEPENDENT = 1e-7


def m_scales(
    residuals: Array, n_terms: int, floor: float, start: Array | float, steps: int = 100
) -> Array:
    """The s of each row of `residuals`, by Newton's method on log s. An exact fit has `floor`."""
    goal = max(residuals.shape[1] - n_terms, 1) / 2
    scales = np.maximum(start, np.full(len(residuals), floor))
    for _ in range(steps):
        roots = _root_weights(residuals, scales)
        weights = roots * roots
        cubes = np.vecdot(weights, roots)
        excess, slope = residuals.shape[1] - cubes - goal, 6 * (np.vecdot(roots, roots) - cubes)
        change = excess / (np.abs(slope) + np.abs(excess) + 1e-300)
        scales, before = np.maximum(scales * np.exp(change), floor), scales
        if steps == 1 or np.abs(scales / before - 1).max() < 1e-9:
            break
    return np.asarray(scales)


def _root_weights(residuals: Array, scales: Array) -> Array:
    """1 − (r/cs)², and 0 beyond: its square is Tukey's weight, and its cube is 1 − ρ."""
    with np.errstate(over="ignore"):
        roots: Array = residuals / (BREAKDOWN_TUNING * scales[:, None])
        np.square(roots, out=roots)
    np.subtract(1, roots, out=roots)
    return np.maximum(roots, 0, out=roots)


def _losses(residuals: Array, scales: Array) -> Array:
    """Σρ of each row, up to a constant."""
    roots = _root_weights(residuals, scales)
    return np.asarray(-np.vecdot(roots * roots, roots))


def _steadied(grams: Array) -> Array:
    """With a trace of ridge, in place, so that a level whose rows have no weight stays put."""
    diagonals = np.einsum("...ii->...i", grams)
    diagonals += 1e-13 * diagonals.sum(axis=-1, keepdims=True) + 1e-300
    return grams


@dataclass(frozen=True, eq=False)
class SSearch:
    """The rows on which the S-estimate is sought. Each row of a `fits` is a candidate."""

    columns: Array
    y: Array
    rounding: float

    def run(self, rng: np.random.Generator, task: Task) -> tuple[Array, float]:
        n_rows, n_terms = self.columns.shape
        subsets = min(SUBSETS, SEARCH_CELLS // n_rows, SEARCH_WORK // n_terms**3)
        fits = np.vstack([self._median_fits(task.quiet()), self._exact_fits(subsets, rng)])
        at_a_time = max(CACHED_CELLS // n_rows, 1)
        scales = np.concatenate(
            [self._improve(fits[some]) for some in chunks_of(len(fits), task.quiet(), at_a_time)]
        )
        finalists = int(np.clip(FINAL_CELLS // n_rows, 5, FINALISTS))
        best = np.argsort(scales, kind="stable")[:finalists]
        fit, scale = self._refine(fits[best], scales[best], task.part(0, 0.7))
        for _ in range(REGROUPINGS):
            if (moved := self._regroup(fit, scale)) is None:
                break
            fit, scale = self._refine(moved[None], np.array([scale]), task.quiet())
        return fit, scale

    def _improve(self, fits: Array) -> Array:
        """Take one step from each of `fits`, in place, and give roughly its scale there."""
        (n_rows, n_terms), residuals = self.columns.shape, self._residuals(fits)
        middle = min((n_rows + n_terms) // 2, n_rows - 1)
        medians = np.partition(np.abs(residuals), middle)[:, middle]
        scales = np.maximum(medians / NORMAL_MAD, self.rounding)
        fits += self._steps(_root_weights(residuals, scales), residuals)
        return self._scales(self._residuals(fits), scales, steps=4)

    def _regroup(self, fit: Array, scale: float) -> Array | None:
        """`fit`, pulled onto any rejected row that brings more rows with it than it loses.

        Each small level has its own minima, and no random subset gets them all right at once.
        """
        losses = partial(_losses, scales=np.array([scale]))
        residuals = self._residuals(fit)
        leverage = np.einsum("ij,ij->i", self.columns, self.columns)
        rows = np.flatnonzero((np.abs(residuals) > KEPT.tuning * scale) & (leverage > 0))
        rows = rows[np.argsort(-leverage[rows], kind="stable")[: SEARCH_CELLS // len(self.y)]]
        # Each move is the one that least disturbs the rows now kept, and so spares other levels.
        kept = KEPT.weights(residuals / scale) + 1e-9
        moves = np.linalg.solve((self.columns.T * kept) @ self.columns, self.columns[rows].T).T
        moves /= np.einsum("ij,ij->i", moves, self.columns[rows])[:, None]
        shifts, least = moves @ self.columns.T, losses(residuals[None])[0]
        tried, moved = losses(residuals - residuals[rows, None] * shifts), None
        for index in np.argsort(tried, kind="stable")[: np.count_nonzero(tried < least)]:
            miss = residuals[rows[index]]
            after = residuals - miss * shifts[index]
            if (loss := losses(after[None])[0]) < least:
                residuals, least = after, loss
                moved = fit = fit + miss * moves[index]
        return moved

    def _refine(self, fits: Array, scales: Array, task: Task) -> tuple[Array, float]:
        """The best of `fits` once they have converged, and its scale."""
        while len(fits) > 2:
            for _ in range(STEPS_PER_CUT):
                task.progress(0)
                residuals = self._residuals(fits)
                scales = self._scales(residuals, scales, steps=1)
                fits += self._steps(_root_weights(residuals, scales), residuals)
            best = np.argsort(scales, kind="stable")[: max(len(fits) // 2, 2)]
            fits, scales = fits[best], scales[best]
        if np.ptp(self._residuals(fits), axis=0).max() < SAME_FIT * scales[0]:
            fits, scales = fits[:1], scales[:1]
        fits = np.array([self._converge(*each, task) for each in zip(fits, scales, strict=True)])
        scales = self._scales(self._residuals(fits), scales)
        return fits[scales.argmin()], float(scales.min())

    def _converge(self, fit: Array, scale: float, task: Task) -> Array:
        """Reweighting crawls, so each two steps are extrapolated, where that fits better (SQUAREM).

        The weights change slowly by now, and one factorisation serves for several steps. Each
        then goes as far along its direction as lowers the weighted sum of squares most.
        """
        columns, scales, reach = self.columns, np.array([scale]), 4.0

        def step(residuals: Array) -> tuple[Array, Array]:
            weights = _root_weights(residuals, scales)[0] ** 2
            pull = (weights * residuals) @ columns
            direction = lapack.dpotrs(triangle, pull)[0]
            shift = columns @ direction
            length = (pull @ direction) / max(weights @ shift**2, 1e-300)
            return length * direction, residuals - length * shift

        due = 0
        for cycle in range(MAX_CYCLES):
            task.progress(cycle / MAX_CYCLES)
            residuals = self._residuals(fit)
            scales = self._scales(residuals[None], scales, steps=1)
            if fresh := cycle >= due:
                triangle = self._triangle(_root_weights(residuals, scales)[0])
                due = cycle + CYCLES_PER_FACTOR
            first, residuals = step(residuals)
            second, residuals = step(residuals)
            length, bend = math.sqrt(first @ first), second - first
            if length <= math.sqrt(len(self.y)) * (TOLERANCE * scales[0] + self.rounding):
                if fresh:
                    return np.asarray(fit + first + second)
                due = 0
            stretch = min(max(length / max(math.sqrt(bend @ bend), 1e-300), 1), reach)
            leap = fit + 2 * stretch * first + stretch**2 * bend
            third, landed = step(self._residuals(leap))
            after_steps, after_leap = _losses(np.array([residuals, landed]), scales)
            if after_leap <= after_steps:
                fit, reach = leap + third, max(reach, 2 * stretch)
            else:
                fit, reach = fit + first + second, max(stretch / 2, 2)
        return fit

    def _residuals(self, fits: Array) -> Array:
        return np.asarray(self.y - fits @ self.columns.T)

    def _scales(self, residuals: Array, start: Array, steps: int = 100) -> Array:
        return m_scales(residuals, self.columns.shape[1], self.rounding, start, steps)

    def _steps(self, roots: Array, residuals: Array) -> Array:
        """From each fit to that of least squares, with the squares of its `roots` as weights."""
        columns, size, weights = self.columns, self.columns.shape[1], roots * roots
        pulls = (weights * residuals) @ columns
        if size > FEW_TERMS:
            each = zip(map(self._triangle, roots), pulls, strict=True)
            return np.array([lapack.dpotrs(triangle, pull)[0] for triangle, pull in each])
        grams = _steadied((weights @ self._products).reshape(-1, size, size))
        return np.asarray(np.linalg.solve(grams, pulls[..., None])[..., 0])

    @cached_property
    def _products(self) -> Array:
        return (self.columns[:, :, None] * self.columns[:, None]).reshape(len(self.y), -1)

    def _triangle(self, roots: Array) -> Array:
        """The Cholesky factor of the normal equations, with the squares of `roots` as weights."""
        weighted = self.columns * roots[:, None]
        return np.asarray(lapack.dpotrf(_steadied(weighted.T @ weighted).T, overwrite_a=True)[0])

    def _median_fits(self, task: Task) -> Array:
        """Roughly the least absolute residuals, with and without the rows of high leverage.

        Among many terms, a random subset is seldom free of outliers, and these take its place.
        """
        leverage = np.einsum("ij,ij->i", self.columns, self.columns)
        shares = np.minimum(np.median(leverage) / np.maximum(leverage, 1e-300), 1) ** [[0], [3]]
        fits = np.zeros((2, self.columns.shape[1]))
        for _ in range(10):
            task.progress(0)
            sizes = np.abs(residuals := self._residuals(fits))
            typical = np.maximum(np.median(sizes, axis=1, keepdims=True) / 2, self.rounding)
            fits += self._steps(np.sqrt(shares * typical / np.maximum(sizes, typical)), residuals)
        return fits

    def _exact_fits(self, count: int, rng: np.random.Generator) -> Array:
        """Fits through random rows, each drawn from those that the earlier ones do not determine.

        Rows drawn blindly would nearly always miss a level of some category. This is Gaussian
        elimination with random pivots: `free` holds the directions that leave those rows fitted.
        """
        columns, (n_rows, size) = self.columns, self.columns.shape
        lengths = np.linalg.norm(columns, axis=1)
        # Direction k is 1 at k and 0 beyond, so only the places already passed need any work.
        fits, free = np.zeros((count, size)), np.repeat(np.eye(size)[..., None], count, axis=2)
        for k in range(size):
            passed, known, later = columns[:, : k + 1], free[k, : k + 1].T, free[k + 1 :, : k + 1]
            direction = known / np.linalg.norm(known, axis=1, keepdims=True)
            rows = rng.integers(n_rows, size=count)
            pivots = np.einsum("ij,ij->i", passed[rows], direction)
            if (blind := np.abs(pivots) <= INDEPENDENT * lengths[rows]).any():
                usable = np.abs(direction[blind] @ passed.T) > INDEPENDENT * lengths
                rows[blind] = (usable * rng.random(usable.shape, np.float32)).argmax(axis=1)
                pivots = np.einsum("ij,ij->i", passed[rows], direction)
            direction /= np.where(pivots == 0, np.inf, pivots)[:, None]
            drawn = columns[rows]
            misses = self.y[rows] - np.einsum("ij,ij->i", drawn, fits)
            fits[:, : k + 1] += misses[:, None] * direction
            drawn, direction = np.ascontiguousarray(drawn.T), np.ascontiguousarray(direction.T)
            shifts = np.einsum("djc,jc->dc", later, drawn[: k + 1]) + drawn[k + 1 :]
            later -= shifts[:, None] * direction
        return fits
