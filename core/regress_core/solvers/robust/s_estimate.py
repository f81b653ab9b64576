"""The S-estimate, from which an MM-estimate starts.

Almost half of the rows can be wrong, in y or in x, without carrying it away.
"""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers import linear
from regress_core.solvers.robust.reweighting import (
    rounding_of,
    weighted_residuals,
)
from regress_core.solvers.robust.s_search import KEPT, SSearch, m_scales

SAMPLE_ROWS = 2_000
ROWS_PER_TERM = 15
FAR = 100.0  # median deviations


@dataclass(frozen=True, eq=False)
class SEstimate:
    """An S-estimate. √weights · Z · `root` is about orthonormal over the rows that it keeps."""

    coefficients: Array
    scale: float
    root: Array


def find_s_estimate(
    data: Data, factor: linear.Factor, plain: linear.LeastSquaresModel, task: Task
) -> SEstimate:
    """Sought on a bounded sample, though the scale is that of every row."""
    design, rng = plain.design, np.random.default_rng(task.seed)
    sample, chances = _sample(data, plain, rng, task.part(0, 0.3))
    roots = np.sqrt(sample.weights)
    columns = design.matrix(sample.x) * roots[:, None]
    lift = linear.drop_collinear(factor, task.quiet()).lift
    # A wild x must not set the axes, or the other rows would lose their digits to it.
    triangle = np.linalg.qr(columns @ lift * _nearness(sample.x)[:, None], mode="r")
    axes = lift @ np.linalg.inv(triangle)
    offset = float(np.median(sample.y)) * design.intercept
    search = SSearch(columns @ axes, roots * (sample.y - offset), data.cached(rounding_of))
    best, scale = search.run(rng, task.part(0.3, 0.9))

    coefficients = axes @ best
    coefficients[0] += offset
    kept = KEPT.weights((search.y - search.columns @ best) / scale) / chances
    spreads, turn = np.linalg.eigh((search.columns.T * kept) @ search.columns)
    if sample is not data:
        residuals = weighted_residuals(data, design, coefficients)
        scale = float(m_scales(residuals[None], len(best), search.rounding, scale)[0])
    root = axes @ turn / np.sqrt(np.maximum(spreads, 1e-14 * spreads[-1]))
    return SEstimate(coefficients, scale, root)


def _sample(
    data: Data, plain: linear.LeastSquaresModel, rng: np.random.Generator, task: Task
) -> tuple[Data, Array]:
    """Some rows, and each one's chance of being drawn.

    The chance grows with leverage, so that even a rare level has enough rows to outvote an outlier.
    """
    n_rows = len(data.y)
    size = max(SAMPLE_ROWS, ROWS_PER_TERM * plain.root.shape[1])
    if n_rows <= 2 * size:
        return data, np.ones(n_rows)
    leverage = data.weights * plain.squared_lengths(data.x, plain.root, task)
    chances = np.clip(ROWS_PER_TERM * leverage, size / n_rows, 1)
    rows = np.flatnonzero(rng.random(n_rows) < chances)
    return data.take(rows), chances[rows]


def _nearness(x: Array) -> Array:
    """1 for most rows, and inversely as its distance for one that is far out in some column."""
    distances = np.full(len(x), FAR)
    for deviations in np.abs(x - np.median(x, axis=0)).T:
        if deviations.any():
            distances = np.maximum(distances, deviations / np.median(deviations[deviations > 0]))
    return np.asarray(FAR / distances)
