"""The range that a plot shows until the user zooms."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from regress_core.base import Array
from regress_core.contract.views import (
    Axis,
    Band,
    Bars,
    ErrorBars,
    Layer,
    Line,
    MovingLine,
    Points,
    Rule,
    Surface,
)

FEWEST_DATA_POINTS = 8  # fewer, with no rows, mark places on a curve
REACH = 0.5  # how far past the data, as a share of their span, other layers may stretch the view
REACH_STEP = 0.125  # curves stretch it in these steps, so that it seldom moves with a slider
MOST_MARKS = 20_000  # more points than this are a density image, which is costly to move
LARGEST = 1e300

Span: TypeAlias = tuple[float, float]
"""A stretch of an axis, low to high. On a log axis these are powers of ten."""

Measured = Sequence[tuple[Layer, Span | None]]
"""Layers, each with its span along one axis."""


def straighten(axis: Axis, values: ArrayLike) -> Array:
    """`values` in the units of a `Span`; NaN where a log axis has no place for them."""
    numbers = np.asarray(values, dtype=np.float64)
    if axis.scale != "log":
        return numbers
    if axis.zero:
        numbers = np.where(numbers == 0, axis.zero[0], numbers)
    return np.log10(np.where(numbers > 0, numbers, np.nan))


def shares_of(span: Span, values: ArrayLike) -> Array:
    """How far along `span` each value lies, from 0 to 1."""
    shares: Array = (np.asarray(values) - span[0]) / (span[1] - span[0])
    return shares


def span_of(axis: Axis, values: ArrayLike) -> Span | None:
    """The span of the values that can be drawn."""
    straight = straighten(axis, values)
    low, high = straight.min(initial=np.inf), straight.max(initial=-np.inf)
    if not (math.isfinite(low) and math.isfinite(high)):  # only then is a copy needed
        finite = straight[np.isfinite(straight)]
        low, high = finite.min(initial=np.inf), finite.max(initial=-np.inf)
    return (float(low), float(high)) if low <= high else None


def union(spans: Iterable[Span | None]) -> Span | None:
    known = [span for span in spans if span]
    return (min(low for low, _ in known), max(high for _, high in known)) if known else None


def widen(span: Span | None, share: float = 0.0) -> Span:
    """`span`, padded by a `share` of itself at each end, and never too narrow to divide by."""
    low, high = span or (0.0, 1.0)
    low, high = (min(max(end, -LARGEST), LARGEST) for end in (low, high))
    size = max(abs(low), abs(high))
    if high - low <= max(size * 1e-14, 1 / LARGEST):
        margin = size * 0.1 if size > 1 / LARGEST else 1.0
    else:
        margin = (high - low) * share
    return low - margin, high + margin


def measure_layer(layer: Layer, x: Axis, y: Axis, step: int) -> tuple[Span | None, Span | None]:
    """Its spans along x and y, at this step of a replay."""
    across: ArrayLike
    up: ArrayLike
    match layer:
        case ErrorBars():
            ends = np.append(layer.lower, layer.upper)
            across, up = (layer.at, ends) if layer.axis == "y" else (ends, layer.at)
        case Band():
            across, up = layer.x, np.append(layer.lower, layer.upper)
        case Bars():
            across, up = np.append(layer.values, 0), np.add.outer(layer.at, [-0.5, 0.5])
        case Rule():
            across, up = (layer.value, ()) if layer.axis == "x" else ((), layer.value)
        case MovingLine():
            across, up = layer.x, layer.y[min(step, len(layer.y) - 1)]
        case _:
            across, up = layer.x, layer.y
    return span_of(x, across), span_of(y, up)


def height_span(observed: Array, fitted: Array) -> Span:
    """That of a surface in 3-D. A wild one is cut off, rather than flattening the points."""
    points = span_of(Axis(), observed)
    heights = widen(union([points, span_of(Axis(), fitted)]))
    low, high = widen(points, REACH) if points else heights
    return widen((max(low, heights[0]), min(high, heights[1])))


def automatic_span(axis: Axis, layers: Measured, padding: float) -> Span:
    """The table's rows set the range, so that a wild curve neither squashes nor shakes them.

    A rule that the legend names is always in view.
    """
    if axis.ticks:
        return -0.6, len(axis.ticks) - 0.4
    points = [(layer, span) for layer, span in layers if isinstance(layer, Points)]
    named = union(span for layer, span in layers if isinstance(layer, Rule) and layer.label)
    if rows := union(span for layer, span in points if layer.rows is not None):
        errors = (span for layer, span in layers if isinstance(layer, ErrorBars))
        return widen(union([rows, named, *errors]), padding)
    data = union(span for layer, span in points if len(layer.x) >= FEWEST_DATA_POINTS)
    if surface := union(span for layer, span in layers if isinstance(layer, Surface)):
        return widen(union([surface, data]))
    everything = union(span for _, span in layers)
    if data and everything and data[0] < data[1]:
        low, high = widen(data, REACH)
        everything = union([(max(low, everything[0]), min(high, everything[1])), named])
    low, high = widen(everything, padding)
    bars = any(isinstance(layer, Bars) for layer, _ in layers)
    return (0.0 if bars and everything and everything[0] == 0 else low), high


def upright_span(axis: Axis, layers: Measured, padding: float) -> Span:
    """Like `automatic_span`, but residuals are centred on zero and a fit's curves get room."""
    low, high = automatic_span(axis, layers, padding)
    rows = union(span for layer, span in layers if _has_rows(layer))
    if rows is None or axis.ticks:
        return low, high
    if any(isinstance(layer, Rule) and span == (0, 0) for layer, span in layers):
        return -max(-low, high), max(-low, high)
    curves = union(span for layer, span in layers if isinstance(layer, Line | Band))
    if curves is None or not follows_curves([layer for layer, _ in layers]):
        return low, high
    bottom, top = widen(rows)
    step = REACH_STEP * (top - bottom)
    below, above = (
        step * math.ceil(min(max(excess / step, 0), REACH / REACH_STEP))
        for excess in (low - curves[0], curves[1] - high)
    )
    return low - below, high + above


def follows_curves(layers: Sequence[Layer]) -> bool:
    """Whether these are curves through rows few enough to redraw when the range moves."""
    rows = sum(len(p.x) for p in layers if isinstance(p, Points) and p.rows is not None)
    return 0 < rows <= MOST_MARKS and any(isinstance(layer, Line | Band) for layer in layers)


def _has_rows(layer: Layer) -> bool:
    return isinstance(layer, Points) and layer.rows is not None
