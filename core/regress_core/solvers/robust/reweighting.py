"""The search for an M-estimate.

Solve Σ ψ(rᵢ/s) φᵢ = 0 for the weighted residuals r, with a scale s that is given or else
median|r| / 0.6745, by iteratively reweighted least squares with the weights ψ(u)/u. Near the
solution, Newton's method takes over, with one Hessian, for as long as its steps shrink.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy.special import ndtri

from regress_core.base import Array, Frozen
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers import linear

NORMAL_MAD = float(ndtri(0.75))
ROUNDING = 1e-13
MAX_ITERATIONS = 5_000
DAMPED_AFTER = 50
NEAR = 0.01  # of the scale
SHORT = 0.1  # of the scale: such a step can be taken from the residuals without losing digits
KEPT_CELLS, CACHED_CELLS = 2**24, 2**16  # the most that stay in memory, and in the processor
LEAST_CURVATURE = 0.1  # of that of least squares, so that Newton's steps stay short
TOLERANCE, DRAFT_TOLERANCE = 1e-10, 1e-4  # of the scale


class RobustLoss(Frozen):
    """Huber's or Tukey's loss ρ(u), with derivative ψ, which turns at u = `tuning`."""

    name: Literal["huber", "tukey"]
    tuning: float

    def weights(self, scaled: Array) -> Array:
        """ψ(u)/u."""
        size = np.abs(scaled) / self.tuning
        if self.name == "huber":
            return np.asarray(1 / np.maximum(size, 1))
        return np.asarray((1 - np.minimum(size, 1) ** 2) ** 2)

    def pulls(self, scaled: Array) -> Array:
        """ψ(u)."""
        return np.asarray(scaled * self.weights(scaled))

    def slopes(self, scaled: Array) -> Array:
        """ψ′(u)."""
        squares = np.square(np.minimum(np.abs(scaled) / self.tuning, 1))
        return np.asarray(
            squares < 1 if self.name == "huber" else (1 - squares) * (1 - 5 * squares)
        )


@dataclass(frozen=True, eq=False)
class RobustSolution:
    """Where reweighting ended.

    `exact`: most rows lie on the fit, so that `scale` is only the size of rounding.
    """

    coefficients: Array
    scaled: Array
    scale: float
    exact: bool
    converged: bool


def weighted_residuals(data: Data, design: linear.Design, coefficients: Array) -> Array:
    residuals: Array = data.y - design.predict(data.x, coefficients)
    return residuals * np.sqrt(data.weights) if data.weighted else residuals


def rounding_of(data: Data) -> float:
    """The size of a residual that is nothing but rounding."""
    values = (data.y * np.sqrt(data.weights))[data.y != 0]
    return ROUNDING * _median_size(values) if values.size else ROUNDING


def _median_size(values: Array) -> float:
    """Five times as fast as `np.median`, which partitions at several places."""
    sizes, half = np.abs(values), len(values) // 2
    sizes.partition(half)
    return float(sizes[half] + sizes[: len(values) - half].max()) / 2


class Reweighting:
    """The rows of `data` in the columns √weights · Z · `root`, which should be about orthonormal.

    In those, the normal equations lose no digits however collinear the predictors are.
    """

    def __init__(self, data: Data, design: linear.Design, root: Array, task: Task) -> None:
        self._data, self._design, self._root = data, design, root
        small = len(data.y) * design.width <= KEPT_CELLS
        self._kept = list(self._make_chunks(task)) if small else None

    def solve(
        self, loss: RobustLoss, coefficients: Array, task: Task, fixed_scale: float | None = None
    ) -> RobustSolution:
        """Onwards from `coefficients`."""
        data, rounding = self._data, self._data.cached(rounding_of)
        tolerance = DRAFT_TOLERANCE if task.draft else TOLERANCE
        scale, converged, stepper = math.inf, False, _Stepper(self, loss, task.quiet())
        residuals = weighted_residuals(data, self._design, coefficients)
        for iteration in range(MAX_ITERATIONS + 1):
            measured = max(fixed_scale or _median_size(residuals) / NORMAL_MAD, rounding)
            # A median jumps from row to row, which can set up a cycle. Damping the scale ends it.
            scale = measured if iteration < DAMPED_AFTER else scale**0.8 * measured**0.2
            if converged or measured == rounding or iteration == MAX_ITERATIONS:
                break
            task.progress(1 - 0.8**iteration)
            step = scale * stepper.step(residuals, scale)
            coefficients = coefficients + self._root @ step
            movement = math.hypot(*step.tolist()) / math.sqrt(len(data.y))
            converged = bool(movement <= tolerance * scale + 0.01 * rounding)
            if self._kept and movement < SHORT * scale:
                for rows, columns in self._kept:
                    residuals[rows] -= step @ columns
            else:
                residuals = weighted_residuals(data, self._design, coefficients)
        exact = measured == rounding
        scale = 1_000 * rounding if exact else scale
        return RobustSolution(coefficients, residuals / scale, scale, exact, converged or exact)

    def kept_root(self, weights: Array, task: Task) -> Array | None:
        """A root of (ZᵀWZ)⁻¹ in which each row counts by its robust weight over their mean.

        None if the rows that have any weight do not determine every term.
        """
        gram = sum((columns * weights[rows]) @ columns.T for rows, columns in self.chunks(task))
        spreads, axes = np.linalg.eigh(gram / weights.mean())
        return self._root @ axes / np.sqrt(spreads) if spreads[0] > ROUNDING * spreads[-1] else None

    def chunks(self, task: Task) -> Iterable[tuple[slice, Array]]:
        """A few thousand rows at a time, and their columns, transposed."""
        return self._kept or self._make_chunks(task)

    def _make_chunks(self, task: Task) -> Iterator[tuple[slice, Array]]:
        data = self._data
        for rows in linear.row_chunks(len(data.y), self._design.width, task, CACHED_CELLS):
            columns = self._root.T @ self._design.matrix(data.x[rows]).T
            yield rows, columns * np.sqrt(data.weights[rows]) if data.weighted else columns


class _Stepper:
    """A source of corrections to the coefficients of those columns, in units of the scale."""

    def __init__(self, problem: Reweighting, loss: RobustLoss, task: Task) -> None:
        self._chunks, self._loss = partial(problem.chunks, task), loss
        self._inverse_hessian: Array | None = None
        self._near = self._newton_failed = False
        self._newton_length = math.inf

    def step(self, residuals: Array, scale: float) -> Array:
        if self._near and not self._newton_failed:
            step = self._newton_step(residuals, scale)
            length = math.hypot(*step.tolist())
            self._newton_failed, self._newton_length = length >= self._newton_length, length
            if not self._newton_failed:
                return step
        gram: Any = 0.0
        pull: Any = 0.0
        for rows, columns in self._chunks():
            scaled = residuals[rows] / scale
            weighted = columns * self._loss.weights(scaled)
            gram, pull = gram + weighted @ columns.T, pull + weighted @ scaled
        step = np.asarray(np.linalg.lstsq(gram, pull)[0])
        self._near = math.hypot(*step.tolist()) < NEAR * math.sqrt(len(residuals))
        return step

    def _newton_step(self, residuals: Array, scale: float) -> Array:
        loss = self._loss
        if self._inverse_hessian is None:
            curvatures, axes = np.linalg.eigh(
                sum(
                    (columns * loss.slopes(residuals[rows] / scale)) @ columns.T
                    for rows, columns in self._chunks()
                )
            )
            self._inverse_hessian = axes / np.maximum(curvatures, LEAST_CURVATURE) @ axes.T
        pulls = (columns @ loss.pulls(residuals[rows] / scale) for rows, columns in self._chunks())
        return np.asarray(self._inverse_hessian @ sum(pulls))
