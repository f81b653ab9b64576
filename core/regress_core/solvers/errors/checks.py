"""Tests of the residuals for uneven scatter and for serial correlation, on a bounded sample."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from regress_core.base import Array, Frozen
from regress_core.base.chunks import SAMPLE_ROWS, sample_positions
from regress_core.contract.data import Data

FALSE_ALARM_RATE = 0.01
CONFIRMING_RATE = 0.05
FEWEST_ROWS = 8
FEWEST_MOMENTS = 12
MOST_COLUMNS = 50
ROUNDING = 1e-12  # of the fitted values: residuals below this are not scatter
SAME_ORDER = 0.99  # two rank orders that correlate more than this make one test
RUNS = 20


class Direction(Frozen):
    """Something along which scatter can change.

    It is the fitted value, or its distance from `centre`, unless there are `columns` of x:
    one number, or all that code one category.
    """

    columns: tuple[int, ...] = ()
    centre: float | None = None

    def place(self, x: Array, fitted: Array) -> Array:
        if self.columns:
            return np.asarray(x[:, self.columns] @ np.arange(1.0, len(self.columns) + 1))
        return fitted if self.centre is None else np.abs(fitted - self.centre)

    def category(self, data: Data) -> str | None:
        return data.categories[self.columns[0]] if self.columns else None


@dataclass(frozen=True)
class UnevenScatter:
    """Scatter that changes `along` a direction. `text` says how: "grows with “size”"."""

    along: Direction
    grows: bool
    p_value: float
    text: str


@dataclass(frozen=True)
class SerialCorrelation:
    """The `correlation` of each moment's residual with the next one's."""

    correlation: float
    p_value: float


def scatter_sample(data: Data) -> Data:
    """The rows `sample_positions(len(data.y))`, gathered once for all the steps of a slider."""
    return data if len(data.y) <= SAMPLE_ROWS else data.cached(_scatter_sample)


def check_scatter(
    data: Data, fitted: Array, residuals: Array, confirming: Array | None = None
) -> UnevenScatter | None:
    """By the rank correlation of the residuals' size with the fitted value and each predictor.

    `fitted` and the standardised `residuals` are those of the rows `scatter_sample(data)`.
    The tests share `FALSE_ALARM_RATE` between them, as Bonferroni's do. Rows marked as
    `confirming` must show the same trend by themselves, at `CONFIRMING_RATE`.
    """
    n_rows = len(residuals)
    if n_rows < FEWEST_ROWS or not np.isfinite(residuals).any():
        return None
    sizes = np.abs(residuals)
    if not (known := np.isfinite(sizes)).all():
        sizes = np.where(known, sizes, np.nanmedian(sizes))
    if np.abs(scatter_sample(data).y - fitted).max() <= ROUNDING * abs(fitted).max():
        return None
    columns, orders = data.cached(_predictor_orders)
    directions = [_direction_of(data, column) for column in columns]
    for direction in (Direction(), Direction(centre=float(np.median(fitted)))):
        order = _order_of(direction.place(data.x, fitted))
        if np.abs(orders @ order).max(initial=0) < SAME_ORDER:
            directions.append(direction)
            orders = np.vstack([orders, order])
    correlations = orders @ _order_of(sizes)
    best = int(np.argmax(np.abs(correlations)))
    correlation, along = float(correlations[best]), directions[best]
    p_value = _chance_of(correlation, n_rows) * len(directions)
    if p_value >= FALSE_ALARM_RATE:
        return None
    if confirming is not None:
        again = float(_order_of(orders[best][confirming]) @ _order_of(sizes[confirming]))
        if not (again * correlation > 0 and _chance_of(again, confirming.sum()) < CONFIRMING_RATE):
            return None
    return UnevenScatter(along, correlation > 0, p_value, _describe(data, along, correlation > 0))


def check_robust_scatter(
    data: Data, fitted: Array, residuals: Array, kept: Array
) -> UnevenScatter | None:
    """`check_scatter` for a fit that has rejected the rows that are not `kept`.

    Those may be outliers, which say nothing of the scatter, or its loud end, which says most. So
    the test is made without them, and then with them if the kept rows lean the same way.
    """
    found = check_scatter(data, fitted, np.where(kept, residuals, np.nan))
    return found if found or kept.all() else check_scatter(data, fitted, residuals, kept)


def serial_sample(data: Data) -> Array:
    """The rows for `check_serial`: all, or some from runs of consecutive moments.

    There are none without a calendar predictor.
    """
    return data.cached(_serial_sample) if data.calendar else np.arange(0)


def check_serial(data: Data, residuals: Array) -> SerialCorrelation | None:
    """By the lag-1 autocorrelation of the weighted `residuals` of the rows `serial_sample(data)`.

    Rows of one moment are pooled. Only positive correlation counts, as it makes errors too small.
    """
    if not data.calendar:
        return None
    rows = serial_sample(data)
    moments, index = np.unique(data.cached(number_moments)[rows], return_inverse=True)
    pooled = np.bincount(index, np.nan_to_num(residuals)) / np.sqrt(np.bincount(index))
    adjacent = np.diff(moments) == 1
    n_pairs, largest = int(np.count_nonzero(adjacent)), np.abs(pooled).max()
    if n_pairs < FEWEST_MOMENTS - 1 or largest == 0:
        return None
    pooled /= largest
    correlation = float((pooled[1:] * pooled[:-1])[adjacent].sum() / (pooled @ pooled))
    # Fitting a level and a trend lowers the correlation of independent noise by about 2/T.
    z = (correlation + 2 / len(moments)) * len(moments) / math.sqrt(n_pairs)
    p_value = float(special.ndtr(-z))
    return SerialCorrelation(correlation, p_value) if p_value < FALSE_ALARM_RATE else None


def number_moments(data: Data) -> Array:
    """For each row, how many distinct times come before its own."""
    assert data.times is not None
    return np.unique(data.times, return_inverse=True)[1]


def _chance_of(correlation: float, n_rows: int) -> float:
    """Two-sided, by Student's t."""
    t = abs(correlation) * math.sqrt((n_rows - 2) / max(1 - correlation**2, 1e-12))
    return 2 * float(special.stdtr(n_rows - 2, -t))


def _scatter_sample(data: Data) -> Data:
    return data.take(sample_positions(len(data.y)))


def _serial_sample(data: Data) -> Array:
    moments = data.cached(number_moments)
    n_moments, rows = int(moments.max()) + 1, np.arange(len(moments))
    if n_moments > SAMPLE_ROWS:
        rows = np.flatnonzero(moments % (n_moments // RUNS) < SAMPLE_ROWS // RUNS)
    return rows[sample_positions(len(rows), 2 * SAMPLE_ROWS)]


def _predictor_orders(data: Data) -> tuple[list[int], Array]:
    """Columns of x, numbers first, with the `_order_of` each in the sample."""
    x = scatter_sample(data).x
    columns = sorted(range(data.x.shape[1]), key=lambda column: bool(data.categories[column]))
    columns = columns[:MOST_COLUMNS]
    return columns, np.array([_order_of(x[:, column]) for column in columns])


def _order_of(values: Array) -> Array:
    """Ranks, which ties share, centred and scaled so that a dot product is a correlation."""
    order, ranks = values.argsort(), np.empty(len(values))
    ordered = values[order]
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    middles = (edges[:-1] + edges[1:] - len(values)) / 2
    ranks[order] = middles if len(middles) == len(values) else middles.repeat(np.diff(edges))
    return np.asarray(ranks / (np.linalg.norm(ranks) or 1))


def _direction_of(data: Data, column: int) -> Direction:
    if (category := data.categories[column]) is None:
        return Direction(columns=(column,))
    return Direction(columns=tuple(i for i, c in enumerate(data.categories) if c == category))


def _describe(data: Data, along: Direction, grows: bool) -> str:
    change = "grows" if grows else "shrinks"
    if category := along.category(data):
        return f"differs between the levels of “{category}”"
    if along.columns:
        return f"{change} with “{data.names[along.columns[0]]}”"
    if along.centre is None:
        return f"{change} with the fitted value"
    return f"{change} towards both ends of the fitted values"
