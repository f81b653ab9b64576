"""The training rows as the solvers see them: standardised, merged and shuffled."""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.errors import InputError
from regress_core.formatting import quoted
from regress_core.plugin.data import Data
from regress_core.plugin.task import Task
from regress_core.solvers.kernels.spaces import Scaler, centre_and_spread

MAX_ROWS = 1_000_000
MAX_CELLS = 25_000_000
MAX_JUDGED_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Judges:
    """The table rows on which held-out error is measured, ordered by the `point` they merged into.

    A row's `deviation` is its target minus its point's, and `share` is its part of the point's
    weight. It is `copied` if every row of the point has the same target. Such rows are held out
    together, since a row that is predicted from its own copy tests nothing.
    """

    point: Array
    weights: Array
    deviation: Array
    share: Array
    copied: Array

    def take(self, rows: Array | slice) -> "Judges":
        return Judges(*(column[rows] for column in vars(self).values()))

    def held_out(self, residuals: Array, slack: Array, *, with_copies: bool = True) -> Array:
        """Each row's residual in a fit without it, from its point's residual and 1 − leverage.

        The points run along the last axis.
        """
        removed = np.where(self.copied & with_copies, 1.0, self.share)
        remaining = 1 - removed + removed * slack[..., self.point]
        held_out: Array = (self.deviation + residuals[..., self.point]) / remaining
        return held_out

    def mean_square(self, residuals: Array) -> Array:
        mean: Array = np.average(residuals**2, axis=-1, weights=self.weights)
        return mean


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct points in random order, so that the first few are a fair sample of them all.

    Rows with the same predictors are one point, with their total weight and their mean target.
    That leaves every fit as it was. The table rows' weights average 1.
    """

    x: Array
    y: Array
    weights: Array
    judges: Judges

    def __len__(self) -> int:
        return len(self.y)

    def head(self, count: int) -> "Sample":
        judges = self.judges.take(self.judges.point < count)
        return Sample(self.x[:count], self.y[:count], self.weights[:count], judges)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A `sample`, and what leads from the user's units to its own."""

    sample: Sample
    scaler: Scaler
    y_centre: float
    y_spread: float
    mean_weight: float


def prepare(data: Data, seed: int, *, task: Task) -> Prepared:
    n_rows, width = data.x.shape
    if n_rows > MAX_ROWS or data.x.size > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} rows × {width:,} columns is past the kernel ensemble's limit of "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Use fewer, or another method."
        )
    scaler = Scaler.learn(data)
    if not len(scaler.columns):
        raise InputError(f"No predictor is left: every row has the same {quoted(data.names)}.")
    y_centre, y_spread = float(data.y[0]), 0.0
    if data.y.min() < data.y.max():
        y_centre, y_spread = centre_and_spread(data.y, data.weights)
    mean_weight = centre_and_spread(data.weights, np.ones(n_rows))[0]
    y, weights = (data.y - y_centre) / (y_spread or 1), data.weights / mean_weight

    rng = np.random.default_rng(seed)
    ranks = _rank_rows(data.x, task)
    point = rng.permutation(ranks.max() + 1)[ranks]
    first_row = np.unique(point, return_index=True)[1]
    totals = np.bincount(point, weights)
    share = weights / totals[point]
    excess = y - y[first_row][point]  # exactly zero for copies, as a mean's rounding would not be
    mean_excess = np.bincount(point, share * excess)
    copied = np.bincount(point, excess != 0) == 0
    judges = Judges(point, weights, excess - mean_excess[point], share, copied[point])

    judged = np.flatnonzero(point < MAX_JUDGED_ROWS)
    if len(judged) > MAX_JUDGED_ROWS:
        judged = rng.choice(judged, MAX_JUDGED_ROWS, replace=False)
    judges = judges.take(judged[np.argsort(point[judged], kind="stable")])
    sample = Sample(scaler.apply(data.x[first_row]), y[first_row] + mean_excess, totals, judges)
    return Prepared(sample, scaler, y_centre, y_spread, mean_weight)


def _rank_rows(x: Array, task: Task) -> Array:
    """Each row's place among the distinct rows, sorted.

    Column by column, which can be cancelled and mostly ends after the first few.
    """
    ranks: Array = np.zeros(len(x), dtype=np.int64)
    for index, column in enumerate(x.T):
        task.progress(index / x.shape[1])
        values, codes = np.unique(column, return_inverse=True)
        distinct, ranks = np.unique(ranks * len(values) + codes, return_inverse=True)
        if len(distinct) == len(x):
            break
    return ranks
