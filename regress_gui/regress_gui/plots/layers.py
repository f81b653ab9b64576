"""The item that draws each kind of layer. Points and surfaces have files of their own."""

import math
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from regress_core.base import Array
from regress_core.contract.views import (
    NEUTRAL,
    Band,
    Bars,
    ErrorBars,
    Line,
    MovingLine,
    Points,
    Rule,
    Surface,
    Trail,
)
from regress_core.figures.ticks import describe_value
from regress_gui.plots.error_bars import ErrorBarsItem
from regress_gui.plots.heat_map import HeatMapItem
from regress_gui.plots.item import REACH_PIXELS, Hit, LayerItem, describe_place
from regress_gui.plots.marks import Mark, band_fill, pen_for
from regress_gui.plots.scales import Viewport
from regress_gui.plots.scatter import PointsItem
from regress_gui.plots.theme import Theme

C = TypeVar("C", bound=Line | Trail | MovingLine)

FAR_PIXELS = 1e5  # Qt's rasteriser drops or garbles shapes that reach much further
JAGGED_PIXELS = 5_000
SAG_PIXELS = 0.1  # about how far a chord may stray from the curve that it stands for
BAR_SHARE = 0.72
THICKEST_BAR_PIXELS = 30


class CurveItem(LayerItem[C]):
    """The item that draws a `Line`, and the base of other curves."""

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: C, theme: Theme, box: QRectF) -> None:
        _draw_dash(painter, box, pen_for(theme, layer.color, getattr(layer, "style", "solid")))

    def curve(self) -> tuple[Array, Array]:
        return np.asarray(self.layer.x), np.asarray(self.layer.y)

    def name(self) -> str:
        return getattr(self.layer, "label", "")

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        pen = pen_for(viewport.theme, self.layer.color, getattr(self.layer, "style", "solid"))
        stroke(painter, viewport, *self.curve(), pen)

    def read(self, place: QPointF, viewport: Viewport) -> Hit | None:
        """The curve's value where it crosses the pointer's x."""
        x, y = self.curve()
        across, down = viewport.x.to_pixels(x) - place.x(), viewport.y.to_pixels(y)
        crossing = np.flatnonzero(across[:-1] * across[1:] <= 0)
        run, rise = np.diff(across)[crossing], np.diff(down)[crossing]
        heights = down[crossing] - across[crossing] / run * rise
        distances = np.abs(heights - place.y()) * np.abs(run) / np.hypot(run, rise)
        if not (distances <= REACH_PIXELS).any():
            return None
        best = np.nanargmin(distances)
        on_curve = QPointF(place.x(), heights[best])
        lines = [self.name(), *describe_place(viewport, *viewport.values_at(on_curve))]
        return Hit(distances[best], on_curve, lines)


class MovingLineItem(CurveItem[MovingLine]):
    """The item that draws a `MovingLine`, at the step that the replay has reached."""

    def curve(self) -> tuple[Array, Array]:
        return self.layer.x, self.layer.y[min(self.step, len(self.layer.y) - 1)]

    def name(self) -> str:
        labels = self.layer.labels
        return labels[min(self.step, len(labels) - 1)] if labels else ""


class TrailItem(CurveItem[Trail]):
    """The item that draws a `Trail`. The way still to come is faint."""

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        theme, (x, y) = viewport.theme, self.curve()
        reached = len(x) if self.step < 0 else min(self.step + 1, len(x))
        if not reached:
            return
        ahead = QPen(theme.color(self.layer.color, 0.3), 1)
        stroke(painter, viewport, x[reached - 1 :], y[reached - 1 :], ahead)
        stroke(painter, viewport, x[:reached], y[:reached], pen_for(theme, self.layer.color))
        head = viewport.locate(x[reached - 1], y[reached - 1])
        if math.isfinite(head.x() + head.y()) and viewport.area.contains(head):
            mark = Mark(4.5 * theme.scale, theme.color(self.layer.color), theme.background, 1.5)
            mark.draw(painter, [head])


class BandItem(LayerItem[Band]):
    """The item that draws a `Band`."""

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: Band, theme: Theme, box: QRectF) -> None:
        painter.fillRect(box, band_fill(theme, layer.color, layer.faint))

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        band = self.layer
        lower = band.lower
        if viewport.y.axis.scale == "log":  # a bound of zero or less runs off the bottom
            lower = np.maximum(lower, np.finfo(float).tiny)
        x, lower = _near_pixels(viewport, band.x, lower)
        _, upper = _near_pixels(viewport, band.x, band.upper)
        known = np.flatnonzero(np.isfinite(x + lower + upper))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not _is_jagged(viewport, x, upper))
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            # Each column of pixels needs only the band's extremes in it.
            columns = np.flatnonzero(np.diff(np.floor(x[run]), prepend=np.nan))
            across = x[run][columns]
            bottom = np.maximum.reduceat(lower[run], columns)
            top = np.minimum.reduceat(upper[run], columns)
            outline = pg.arrayToQPath(np.append(across, across[::-1]), np.append(bottom, top[::-1]))
            painter.fillPath(outline, band_fill(viewport.theme, band.color, band.faint))

    def read(self, place: QPointF, viewport: Viewport) -> Hit | None:
        band, x = self.layer, viewport.x.to_value(place.x())
        after = np.flatnonzero((band.x[:-1] <= x) & (x <= band.x[1:]))
        if not (band.label and len(after)):
            return None
        pair = slice(after[0], after[0] + 2)
        bounds = [float(np.interp(x, band.x[pair], y[pair])) for y in (band.lower, band.upper)]
        if not bounds[0] <= viewport.y.to_value(place.y()) <= bounds[1]:
            return None
        low, high = (describe_value(viewport.y.axis, y, viewport.y.span) for y in bounds)
        lines = [f"{band.label}: {low} to {high}", describe_place(viewport, x, bounds[0])[0]]
        return Hit(2 * REACH_PIXELS, place, lines, snapped=False)


class BarsItem(LayerItem[Bars]):
    """The item that draws `Bars`."""

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: Bars, theme: Theme, box: QRectF) -> None:
        painter.fillRect(box, theme.color(layer.color, 0.88))

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        ends, middles = _near_pixels(viewport, self.layer.values, self.layer.at)
        zero = float(np.nan_to_num(viewport.x.to_pixels(0), nan=viewport.x.start))
        low, high = viewport.y.span
        thickness = min(BAR_SHARE * viewport.y.length / (high - low), THICKEST_BAR_PIXELS)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(viewport.theme.color(self.layer.color, 0.88))
        for i in np.flatnonzero(np.isfinite(ends + middles)):
            bar = QRectF(zero, middles[i] - thickness / 2, ends[i] - zero, thickness)
            painter.drawRect(bar.normalized())

    def read(self, place: QPointF, viewport: Viewport) -> Hit | None:
        bars = self.layer
        gaps = np.abs(np.asarray(bars.at) - viewport.y.to_value(place.y()))
        if not (gaps <= 0.5).any():
            return None
        i = int(np.nanargmin(gaps))
        name = describe_value(viewport.y.axis, float(bars.at[i]))
        lines = [name, bars.label, describe_place(viewport, bars.values[i], bars.at[i])[0]]
        return Hit(REACH_PIXELS + gaps[i], viewport.locate(bars.values[i], bars.at[i]), lines)


class RuleItem(LayerItem[Rule]):
    """The item that draws a `Rule`."""

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: Rule, theme: Theme, box: QRectF) -> None:
        _draw_dash(painter, box, pen_for(theme, layer.color, "dashed"))

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        rule, area = self.layer, viewport.area
        at = float((viewport.x if rule.axis == "x" else viewport.y).to_pixels(rule.value))
        if not abs(at) < FAR_PIXELS:
            return
        plain = rule.color == NEUTRAL and not rule.label
        theme = viewport.theme
        painter.setPen(QPen(theme.ink(0.6), 1) if plain else pen_for(theme, rule.color, "dashed"))
        at = math.floor(at) + 0.5
        if rule.axis == "x":
            painter.drawLine(QLineF(at, area.top(), at, area.bottom()))
        else:
            painter.drawLine(QLineF(area.left(), at, area.right(), at))


def stroke(painter: QPainter, viewport: Viewport, x: Array, y: Array, pen: QPen) -> None:
    """Draw a line through these values, in a time that its length and shape hardly change."""
    across, down = _near_pixels(viewport, x, y)
    if len(across) > JAGGED_PIXELS:
        moved = (np.diff(np.round(across)) != 0) | (np.diff(np.round(down)) != 0)
        keep = np.append(True, moved)
        across, down = across[keep], down[keep]
    if _is_jagged(viewport, across, down):
        pen = QPen(pen.color(), 0)
    else:
        needed = find_bends(across, down)
        across, down = across[needed], down[needed]
    painter.strokePath(pg.arrayToQPath(across, down, connect="finite"), pen)


def find_bends(across: Array, down: Array) -> Array:
    """A mask of the vertices that a line needs on screen, where each one is costly to draw.

    A chord of length s that spans a turn of θ sags by sθ/8, so √(sθ) is summed along the line.
    """
    steps = np.diff(across + 1j * down)
    lengths, turns = np.abs(steps), np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    shares = np.sqrt((lengths[1:] + lengths[:-1]) / 2 * turns / (8 * SAG_PIXELS))
    # A slight kink between long straight runs adds too little to the sum.
    kinks = turns > 4 * np.minimum(np.roll(turns, 1), np.roll(turns, -1)) + 1e-6
    shares[kinks] = 1
    shares[~(lengths[1:] * lengths[:-1] > 0)] = 1  # beside a gap or a repeat, no turn is known
    needed = np.ones(len(across), dtype=bool)
    needed[1:-1] = np.diff(np.floor(shares.cumsum()), prepend=0) > 0
    return needed


def _draw_dash(painter: QPainter, box: QRectF, pen: QPen) -> None:
    painter.setPen(pen)
    painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))


def _is_jagged(viewport: Viewport, across: Array, down: Array) -> bool:
    """Whether to draw plainly: wide or smoothed, such a line takes a hundred times as long."""
    area = viewport.area
    steps = np.diff(across.clip(area.left(), area.right()))
    rises = np.diff(down.clip(area.top(), area.bottom()))
    return bool(np.nansum(np.hypot(steps, rises)) > JAGGED_PIXELS)


def _near_pixels(viewport: Viewport, x: Array, y: Array) -> tuple[Array, Array]:
    across, down = viewport.x.to_pixels(x), viewport.y.to_pixels(y)
    return across.clip(-FAR_PIXELS, FAR_PIXELS), down.clip(-FAR_PIXELS, FAR_PIXELS)


ITEM_TYPES: dict[type, type[LayerItem[Any]]] = {
    Points: PointsItem,
    ErrorBars: ErrorBarsItem,
    Line: CurveItem,
    Band: BandItem,
    Bars: BarsItem,
    Rule: RuleItem,
    Surface: HeatMapItem,
    Trail: TrailItem,
    MovingLine: MovingLineItem,
}
