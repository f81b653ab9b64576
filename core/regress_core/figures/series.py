"""The rows of the fit plot: in a colour and marker for each level, with their error bars."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from regress_core.base import Array
from regress_core.contract.role import SIGMA_X
from regress_core.contract.views import SERIES_MARKERS, ErrorBars, Layer, Marker, Points
from regress_core.figures.predictor_values import values_at
from regress_core.figures.views import MAX_LEVEL_CURVES, FitView
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.project.style import FigureStyle, Replicates

MOST_CHOSEN_GROUPS = 32
MOST_DRAWN_WHOLE = 2 * MAX_LEVEL_CURVES  # a colour comes round again with another marker
MOST_BARS = 5_000
MOST_REPLICATES = 12  # more rows than this at each x are a population, and are drawn singly


def shown_levels(category: Coder, style: FigureStyle) -> list[int]:
    """The positions of the levels that are drawn: the chosen groups, or all, or the first few."""
    wanted = set(style.groups) if category.is_group else set()
    chosen = [place for place, level in enumerate(category.levels) if level in wanted]
    n_levels = len(category.levels)
    n_shown = n_levels if n_levels <= MOST_DRAWN_WHOLE else MAX_LEVEL_CURVES
    return chosen[:MOST_CHOSEN_GROUPS] or list(range(n_shown))


def among_shown(dataset: Dataset, view: FitView, style: FigureStyle, rows: Array) -> Array:
    """A mask of those table `rows` that do not belong to a level which is left off the plot."""
    if view.kind != "levels" or view.across is None:
        return np.ones(len(rows), dtype=bool)
    codes = values_at(dataset, view.across, rows)
    return np.asarray(np.isnan(codes) | np.isin(codes, shown_levels(view.across, style)))


def level_label(category: Coder, level: int) -> str:
    return f"{category.name} = {category.levels[level]}"


def series_of(
    dataset: Dataset, view: FitView, style: FigureStyle
) -> Iterator[tuple[Array | slice, int, str]]:
    """The positions, the colour and the label of each set of rows that are drawn alike."""
    if view.kind != "levels" or view.across is None:
        yield slice(None), 0, ""
        return
    codes = dataset.values(view.across)
    for color, level in enumerate(shown_levels(view.across, style)):
        yield np.flatnonzero(codes == level), color, level_label(view.across, level)


def split_by_level(
    dataset: Dataset, view: FitView, style: FigureStyle, points: Points
) -> list[Points]:
    """`points`, one for each used row, in the colours of their curves if there are several."""
    if view.kind != "levels":
        return [points]
    return [
        Points(points.x[own], points.y[own], "", color, _marker(color), dataset.rows[own])
        for own, color, _ in series_of(dataset, view, style)
    ]


def draw_rows(dataset: Dataset, view: FitView, style: FigureStyle) -> list[Layer]:
    """The used rows of a view of curves, as they were measured."""
    assert view.along
    x, y = dataset.values(view.along), dataset.observed
    spread = draw_replicates_as(dataset, view, style)
    bars: list[Layer] = []
    marks: list[Layer] = []
    for own, color, label in series_of(dataset, view, style):
        points = Points(x[own], y[own], label, color, _marker(color), dataset.rows[own])
        if spread in ("sd", "sem"):
            points, bar = _means(points, spread)
            bars.append(bar if marks else replace(bar, label=f"Mean ± {spread.upper()}"))
        elif len(points.x) <= MOST_BARS:
            bars += _known_errors(dataset, points)
        marks.append(points)
    return [*bars, *marks]


def draw_replicates_as(dataset: Dataset, view: FitView, style: FigureStyle) -> Replicates | None:
    """None if the view has no replicates. Those of a balanced design default to mean ± SD."""
    if view.kind not in ("curve", "levels") or view.along is None:
        return None
    x = dataset.values(view.along)
    shown = [x[own] for own, _, _ in series_of(dataset, view, style)]
    if sum(map(len, shown)) > MOST_BARS * MOST_REPLICATES:
        return None
    sizes = np.concatenate([np.unique(each, return_counts=True)[1] for each in shown])
    if len(sizes) > MOST_BARS or 5 * sizes[sizes > 1].sum() <= sizes.sum():
        return None
    if style.replicates != "auto":
        return style.replicates
    usual = np.bincount(sizes).argmax()
    balanced = 1 < usual <= MOST_REPLICATES and np.mean(sizes == usual) >= 0.6
    balanced = balanced and not dataset.coding.target.levels
    return "sd" if balanced and not dataset.roles.sigma else "each"


def _marker(color: int) -> Marker:
    return SERIES_MARKERS[color % len(SERIES_MARKERS)]


def _means(points: Points, spread: Replicates) -> tuple[Points, ErrorBars]:
    """Each row is drawn at the mean of its replicates, so that selecting a mean selects them."""
    x, setting, sizes = np.unique(points.x, return_inverse=True, return_counts=True)
    means = np.bincount(setting, points.y) / sizes
    squares = np.bincount(setting, (points.y - means[setting]) ** 2)
    sds = np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.nan))
    arms = sds if spread == "sd" else sds / np.sqrt(sizes)
    bars = ErrorBars("y", x, means - arms, means + arms, color=points.color)
    return replace(points, y=means[setting], merged=True), bars


def _known_errors(dataset: Dataset, points: Points) -> Iterator[ErrorBars]:
    def bars(axis: Literal["x", "y"], column: str, at: Array, middle: Array) -> ErrorBars:
        arms = dataset.table.column(column).values[points.rows]
        return ErrorBars(axis, at, middle - arms, middle + arms, color=points.color)

    if column := dataset.roles.sigma:
        yield bars("y", column, points.x, points.y)
    if column := dataset.roles.others.get(SIGMA_X.name):
        yield bars("x", column, points.y, points.x)
