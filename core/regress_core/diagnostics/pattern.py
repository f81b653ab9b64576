"""Testing whether a more flexible rival explains what a model has left in its residuals."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import SAMPLE_ROWS, sample_positions
from regress_core.base.task import Task
from regress_core.contract.role import CLUSTER
from regress_core.diagnostics.added_columns import (
    FEWEST_FREEDOM,
    AddedColumns,
    HeldColumns,
    powers_of,
    to_unit_range,
)
from regress_core.diagnostics.residuals import is_rounding, residuals_from
from regress_core.expressions.terms import PERIOD_DAYS
from regress_core.fitting.coding import SECONDS_IN
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.held_out import held_out_values
from regress_core.fitting.members import own_fits
from regress_core.sheet.moments import DAY

Shape: TypeAlias = Literal["line", "curve", "product", "season", "means"]

FALSE_ALARM_RATE = 0.01
BETTER_RMSE_RATIO, BETTER_FOR_YES_OR_NO = 0.95, 0.99
FEWEST_ROWS = 6
CONFIRMED_FROM_ROWS = 16  # in fewer, a bend and uneven scatter cannot be told apart
RATE_IF_UNEVEN = 0.002
RATE_WITHOUT_A_ROW = 0.05
MOST_PREDICTORS = 30
MOST_MULTIPLIED = 10
MOST_POWERS = 16
MOST_MEANS = 100
CLIPPED_AT_MEDIANS = 5


class Rival(NamedTuple):
    """A more flexible model: columns `added` to the fit, beside those `held` that it has already.

    It is one of `tries` like it, which share the false alarm rate.
    """

    shape: Shape
    along: tuple[int, ...]
    added: Array
    held: HeldColumns
    tries: int = 1
    period: str | float = ""


@dataclass(frozen=True)
class Pattern:
    """A shape in the residuals `along` columns of x. Its rival leaves `rmse_ratio` of them."""

    shape: Shape
    along: tuple[int, ...]
    period: str | float
    rmse_ratio: float
    p_value: float


@dataclass(frozen=True, eq=False)
class _Sample:
    """Rows of a fit, in time order if `timed`. `linear` has the constant, fitted values and x.

    `known_scatter` is that of the residuals, if the model dictates it, as a binomial does.
    """

    x: Array
    fitted: Array
    residuals: Array
    root_weights: Array
    linear: Array
    clusters: Array | None
    timed: bool
    n_parameters: int
    known_scatter: float | None
    better_ratio: float

    def holding(self, *more: Array) -> HeldColumns:
        """`linear` and these, weighted."""
        return HeldColumns(np.hstack([self.linear, *more]) * self.root_weights[:, None])


def can_seek_pattern(fit: Fit) -> bool:
    n_rows = len(fit.dataset.data.y)
    return n_rows >= FEWEST_ROWS and n_rows > _count_terms(fit) + FEWEST_FREEDOM


def better_ratio(fit: Fit) -> float:
    """The share of the RMSE that a rival may leave. No model removes much of a yes or no's."""
    y = fit.dataset.data.y
    is_yes_or_no = fit.summary.z_tests and np.isin(y[sample_positions(len(y))], (0, 1)).all()
    return BETTER_FOR_YES_OR_NO if is_yes_or_no else BETTER_RMSE_RATIO


def find_pattern(fit: Fit, task: Task) -> Pattern | None:
    """The rival with the lowest BIC, among those that are better at 1% and by `better_ratio`."""
    fitted = fit.predict_used_transformed(task.quiet())
    residuals = residuals_from(fit, fitted, task.quiet())
    if not can_seek_pattern(fit) or is_rounding(residuals.values, fitted):
        return None
    data, rows = fit.dataset.data, _rows_to_test(fit)
    x, values = data.x[rows], residuals.values[rows]
    if not (largest := np.abs(values).max()) > 0:
        return None
    root_weights = np.sqrt(data.weights[rows] / data.weights[rows].max())
    plain = [fitted[rows], *(x.T if x.shape[1] <= min(MOST_PREDICTORS, len(x) // 2) else ())]
    sample = _Sample(
        x,
        fitted[rows],
        values / largest,
        root_weights,
        np.array([np.ones(len(x)), *map(to_unit_range, plain)]).T,
        data.roles[CLUSTER.name][rows] if CLUSTER.name in data.roles else None,
        data.calendar is not None,
        _count_terms(fit),
        1 / largest if fit.summary.z_tests and not residuals.normal else None,
        better_ratio(fit),
    )
    # One wild row must not pass for a bend. But to clip a skewed kind would move its mean.
    limit = CLIPPED_AT_MEDIANS * np.median(np.abs(sample.residuals)) if residuals.normal else 1
    clipped = np.clip(sample.residuals, -limit, limit)
    found = []
    for rival in _rivals(fit.dataset, rows, sample):
        task.quiet().progress(0)
        # Clipping would leave behind the tilt that a wild row gave to the line.
        if rival.shape == "line" and not _test(rival, sample, sample.residuals):
            continue
        if outcome := _test(rival, sample, clipped):
            found.append(outcome)
    if not found:
        return None
    pattern = min(found, key=lambda outcome: outcome[0])[1]
    if (held_out := held_out_values(fit, task.quiet())) is None:
        return pattern
    # A model that hugs its rows leaves so little that any trace in it would look large.
    misses = residuals_from(fit, held_out, task.quiet()).values[rows]
    gain = (1 - pattern.rmse_ratio**2) * min((values @ values) / (misses @ misses), 1)
    pattern = replace(pattern, rmse_ratio=math.sqrt(1 - gain))
    return pattern if pattern.rmse_ratio <= sample.better_ratio else None


def leaves_pattern(fit: Fit, task: Task) -> bool:
    """In any of its groups, if it has them."""
    return any(find_pattern(each, task) for each in own_fits(fit))


def _count_terms(fit: Fit) -> int:
    return max(sum(bool(row.estimate) for row in fit.summary.coefficients), 1)


def _rows_to_test(fit: Fit) -> Array:
    """A bounded sample, less the few rows that the model sets apart, as a robust fit does."""
    data = fit.dataset.data
    rows = sample_positions(len(data.y))
    for flagged in fit.flag_rows().values():
        if flagged[rows].mean() < 0.5:
            rows = rows[~flagged[rows]]
    return rows if data.times is None else rows[np.argsort(data.times[rows], kind="stable")]


def _rivals(dataset: Dataset, rows: Array, sample: _Sample) -> Iterator[Rival]:
    data, x = dataset.data, sample.x
    yield Rival("line", (), sample.linear, HeldColumns(sample.linear[:, :0]))
    linear = sample.holding()
    numeric = [column for column, category in enumerate(data.categories) if category is None]
    numeric = numeric[:MOST_PREDICTORS]
    for column in numeric:
        yield from _curves(x[:, column], (column,), len(numeric), sample)
    if numeric and x.shape[1] > 1:
        yield Rival("curve", (), powers_of(sample.fitted, 3)[:, 1:], linear, tries=2)
    pairs = [
        (a, b)
        for a, b in combinations(range(min(x.shape[1], MOST_MULTIPLIED)), 2)
        if data.categories[a] is None or data.categories[a] != data.categories[b]
    ]
    sides = [to_unit_range(column) for column in x.T[:MOST_MULTIPLIED]] if pairs else []
    held = linear
    if pairs and sample.known_scatter:  # a link bends the fitted values, so they hold products too
        held = HeldColumns(np.delete(sample.linear, 1, axis=1) * sample.root_weights[:, None])
    for a, b in pairs:
        yield Rival("product", (a, b), (sides[a] * sides[b])[:, None], held, len(pairs))
    if data.calendar:
        times = x[:, data.calendar.column]
        for period, length in _seasons(dataset, times).items():
            angles = np.outer(2 * np.pi * (times - times[0]) / length, [1, 2])
            waves, trend = np.hstack([np.sin(angles), np.cos(angles)]), _held_powers(times, sample)
            yield Rival("season", (data.calendar.column,), waves, sample.holding(trend), 2, period)
    settings = data.replicates if len(data.y) <= SAMPLE_ROWS else None
    if settings is not None and settings.max() < MOST_MEANS:
        yield Rival("means", (), np.eye(settings.max() + 1)[settings[rows]], linear)


def _curves(values: Array, along: tuple[int], tries: int, sample: _Sample) -> Iterator[Rival]:
    """The next power, the next two, and splines whose knots are at quantiles."""
    own = _held_powers(values, sample)
    held, degree = sample.holding(own), max(own.shape[1], 1)
    powers = powers_of(values, degree + 2)
    for end in (degree + 1, degree + 2):
        yield Rival("curve", along, powers[:, :end], held, tries)
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks = to_unit_range((np.cumsum(sizes) - sizes / 2)[group]) / 2 + 0.5
    fine = [min(len(values) // 4, 40)] if tries <= 3 else []
    for pieces in {min(max(len(values) // 8, 1), 6), *fine}:
        if pieces + 3 >= len(sizes):
            continue  # it would be the replicates' means
        distances = np.abs(ranks[:, None] * pieces - np.arange(-1, pieces + 2))
        far, near = np.maximum(2 - distances, 0), np.maximum(1 - distances, 0)
        splines = far * far * far - 4 * near * near * near  # a power takes ten times as long
        yield Rival("curve", along, splines, held, tries)


def _held_powers(values: Array, sample: _Sample) -> Array:
    """The powers that a least-squares model has, which are those orthogonal to its residuals."""
    powers = powers_of(values, MOST_POWERS)
    weighted = powers * sample.root_weights[:, None]
    sizes = np.linalg.norm(weighted, axis=0) * np.linalg.norm(sample.residuals)
    held = np.abs(sample.residuals @ weighted) <= 1e-8 * sizes
    return powers[:, : int(np.argmin(np.append(held, False)))]


def _seasons(dataset: Dataset, times: Array) -> dict[str | float, float]:
    """Those of the calendar's periods that the rows span twice and resolve, in units of `times`."""
    assert dataset.data.calendar
    name = dataset.data.names[dataset.data.calendar.column]
    coder = next((each for each in dataset.coding.features if each.name == name), None)
    lengths: dict[str | float, float] = {}
    if coder and coder.kind == "date":
        lengths = {key: n * DAY / SECONDS_IN[coder.time_unit] for key, n in PERIOD_DAYS.items()}
    elif coder and coder.high < 1e4:
        lengths = {1.0: 1.0}
    elif coder:
        day = DAY * (1000 if coder.high > 1e11 else 1)
        lengths = {n * day: n * day for n in PERIOD_DAYS.values()}
    steps = np.diff(np.unique(times))
    shortest = 2.5 * np.quantile(steps, 0.1) if len(steps) else math.inf
    return {key: n for key, n in lengths.items() if shortest <= n <= np.ptp(times) / 1.5}


def _test(rival: Rival, sample: _Sample, residuals: Array) -> tuple[float, Pattern] | None:
    """The rival's change in BIC, and its pattern, if it passes."""
    added = rival.added * sample.root_weights[:, None]
    n_parameters = sample.n_parameters if rival.held.columns.size else 0
    test = AddedColumns(rival.held, added, residuals, n_parameters)
    if sample.timed:
        # Noise that wanders looks like a curve. A supple one soaks the wandering up, and hides it.
        test = test.whitened(with_added=rival.shape == "season" or test.n_added == 1)
    p_value = test.p_value * rival.tries
    if not (test.rmse_ratio <= sample.better_ratio and p_value < FALSE_ALARM_RATE):
        return None
    if sample.known_scatter:
        # A few rows that happen to scatter less than they must would make any trace look large.
        p_value = max(p_value, test.p_if_scatter(sample.known_scatter) * rival.tries)
    if sample.clusters is not None:
        p_value = max(p_value, test.p_by_cluster(sample.clusters[-test.n_rows :]) * rival.tries)
    confirmed = test.n_rows < CONFIRMED_FROM_ROWS or (
        test.p_if_uneven() < RATE_IF_UNEVEN
        and test.without_worst_row().p_value < RATE_WITHOUT_A_ROW
    )
    if not (confirmed and p_value < FALSE_ALARM_RATE):
        return None
    return test.bic, Pattern(rival.shape, rival.along, rival.period, test.rmse_ratio, p_value)
