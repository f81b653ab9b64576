"""A surface from above: colours and contours."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.contract.views import Axis, Surface
from regress_core.figures.extents import LARGEST, REACH, shares_of, span_of, widen
from regress_core.figures.ticks import number_ticks
from regress_gui.plots.item import REACH_PIXELS, Hit, LayerItem, describe_place
from regress_gui.plots.scales import Viewport
from regress_gui.plots.theme import heat_colors

CONTOUR_COUNT = 14


class HeatMapItem(LayerItem[Surface]):
    """The item that draws a `Surface`."""

    is_costly = True

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        surface, theme = self.layer, viewport.theme
        heat = viewport.heat or widen(span_of(Axis(), surface.z))
        if surface.filled:
            colors = np.ascontiguousarray(heat_colors(shares_of(heat, surface.z.T[::-1])))
            image = pg.functions.ndarray_to_qimage(colors, QImage.Format.Format_RGBA8888)
            # The grid's values are at the centres of the image's pixels.
            centres = QRectF(0.5, 0.5, image.width() - 1, image.height() - 1)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self._bounds(viewport), image, centres)
        low, high = np.clip(span_of(Axis(), surface.z) or heat, *widen(heat, REACH))
        rounds = number_ticks(widen((low, high)), CONTOUR_COUNT)
        levels = list(surface.levels) or [level for level, _ in rounds]
        x, y = trace_contours(surface, levels)
        color = QColor(255, 255, 255, 170) if surface.filled else theme.ink(0.22)
        path = pg.arrayToQPath(viewport.x.to_pixels(x), viewport.y.to_pixels(y), connect="pairs")
        painter.strokePath(path, QPen(color, 0.9, c=Qt.PenCapStyle.FlatCap))

    def read(self, place: QPointF, viewport: Viewport) -> Hit | None:
        if not self._bounds(viewport).contains(place):
            return None
        surface = self.layer
        x, y = viewport.values_at(place)
        column = [np.interp(y, surface.y, heights) for heights in surface.z]
        z = format_number(float(np.interp(x, surface.x, column)))
        lines = [f"{surface.label or 'z'}: {z}", *describe_place(viewport, x, y)]
        return Hit(2 * REACH_PIXELS, place, lines, snapped=False)

    def _bounds(self, viewport: Viewport) -> QRectF:
        x, y = self.layer.x, self.layer.y
        return QRectF(viewport.locate(x[0], y[-1]), viewport.locate(x[-1], y[0]))


def trace_contours(surface: Surface, levels: Sequence[float]) -> tuple[Array, Array]:
    """The ends of the contours' segments, in pairs, by marching over the grid's triangles.

    pyqtgraph's `isocurve` loops over the cells in Python, too slowly to follow a slider.
    """
    z = np.clip(surface.z, -LARGEST, LARGEST)
    grid = np.stack([*np.meshgrid(surface.x, surface.y, indexing="ij"), z], axis=-1)
    a, b, c, d = (part.reshape(-1, 3) for part in cell_corners(grid))
    triangles = np.concatenate([np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)])
    triangles = triangles[np.isfinite(triangles).all(axis=(1, 2))]
    lowest, highest = triangles[..., 2].min(axis=1), triangles[..., 2].max(axis=1)
    ends = [np.empty((0, 3))]
    for level in levels:
        starts = triangles[(lowest <= level) & (level < highest)]
        stops = np.roll(starts, 1, axis=1)
        crossed = (starts[..., 2] > level) != (stops[..., 2] > level)  # two edges of each
        start, stop = starts[crossed], stops[crossed]
        ends.append(start + (stop - start) * ((level - start[:, 2:]) / (stop - start)[:, 2:]))
    x, y, _ = np.concatenate(ends).T
    return x, y


def cell_corners(grid: Array) -> list[Array]:
    """The four corners of every cell, in order round it."""
    return [grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]]
