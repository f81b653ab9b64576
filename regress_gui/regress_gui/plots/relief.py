"""A surface and its points in three dimensions, painted from back to front with no OpenGL."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from regress_core.base import Array
from regress_core.contract.views import Axis, Plot, Points, Surface
from regress_core.figures.extents import (
    Span,
    height_span,
    shares_of,
    span_of,
    straighten,
    widen,
)
from regress_core.figures.ticks import choose_ticks
from regress_core.project.paper import Camera
from regress_gui.plots.heat_map import cell_corners
from regress_gui.plots.text import draw_text, draw_turned_text
from regress_gui.plots.theme import Theme, heat_colors, translucent

MOST_CELLS = 32  # along each side
MOST_POINTS, FEW_POINTS = 1_600, 300
BOX = np.array([1.0, 1.0, 0.68])  # half its size along x, y and z
EYE_DISTANCE = 9.0
LIGHT = np.array([-0.35, -0.45, 0.82])
TICK_COUNT = 5
LABEL_ROOM = 52
SURFACE_OPACITY = 165  # of 255, so that the points behind it show through


def _rotation_of(camera: Camera) -> Array:
    """Rows: the directions right, up, and towards the viewer."""
    turn, tilt = math.radians(camera.azimuth), math.radians(camera.elevation)
    right = np.array([math.cos(turn), math.sin(turn), 0])
    level = np.array([math.sin(turn), -math.cos(turn), 0])
    towards = level * math.cos(tilt) + [0, 0, math.sin(tilt)]
    return np.array([right, np.cross(towards, right), towards])


class Relief:
    """The geometry of a plot in a box about the origin."""

    def __init__(self, plot: Plot, surface: Surface) -> None:
        self._axes = (plot.x, plot.y, Axis(surface.label))
        raised = [p for p in plot.layers if isinstance(p, Points) and p.z is not None]
        sample = np.concatenate([np.empty((0, 3)), *map(_sample, raised)])
        self._spans: list[Span] = [
            widen(span_of(plot.x, surface.x)),
            widen(span_of(plot.y, surface.y)),
            height_span(sample[:, 2], surface.z),
        ]
        self._dots = self._to_box(sample[np.isfinite(sample).all(axis=1)])

        across, along = (_spread(len(values), MOST_CELLS + 1) for values in (surface.x, surface.y))
        floor = np.meshgrid(surface.x[across], surface.y[along], indexing="ij")
        grid = np.stack([*floor, surface.z[np.ix_(across, along)]], axis=-1)
        quads = np.stack(cell_corners(grid), axis=2).reshape(-1, 4, 3)
        quads = quads[np.isfinite(quads).all(axis=(1, 2))]
        boxed = self._to_box(quads)
        inside = (np.abs(boxed[..., 2]) <= BOX[2] * 1.001).any(axis=1)
        self._quads = boxed[inside].clip(-BOX, BOX)
        shares = shares_of(self._spans[2], quads[inside, :, 2].mean(axis=1))
        self._colors = _shade(self._quads, heat_colors(shares)[:, :3])

    def draw(self, painter: QPainter, bounds: QRectF, camera: Camera, theme: Theme) -> None:
        projection = _Projection(bounds, camera, LABEL_ROOM * theme.scale)
        painter.setFont(theme.font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        far = np.where(_rotation_of(camera)[2] > 0, -BOX, BOX)  # the corner where the walls meet
        self._draw_walls(painter, projection, far, theme)
        self._draw_bodies(painter, projection, theme)
        taken: list[QRectF] = []
        for dimension in range(3):
            self._draw_axis(painter, projection, far, dimension, theme, taken)

    def _to_box(self, values: Array) -> Array:
        shares = [
            shares_of(span, straighten(axis, values[..., i]))
            for i, (axis, span) in enumerate(zip(self._axes, self._spans, strict=True))
        ]
        boxed: Array = (2 * np.stack(shares, axis=-1) - 1) * BOX
        return boxed

    def _ticks(self, dimension: int) -> list[tuple[float, str]]:
        span, axis = self._spans[dimension], self._axes[dimension]
        ticks = choose_ticks(axis, span, 3 if axis.scale == "date" else TICK_COUNT)
        return [(float(2 * shares_of(span, at) - 1) * BOX[dimension], text) for at, text in ticks]

    def _draw_walls(
        self, painter: QPainter, projection: "_Projection", far: Array, theme: Theme
    ) -> None:
        for facing in range(3):
            first, second = (i for i in range(3) if i != facing)
            corners = np.tile(far, (4, 1))
            corners[[1, 2], first] *= -1
            corners[[2, 3], second] *= -1
            painter.setPen(QPen(theme.ink(0.25), 0.8))
            painter.setBrush(theme.ink(0.03))
            painter.drawPolygon([projection.point(corner) for corner in corners])
            painter.setPen(QPen(theme.ink(0.12), 0.8))
            for marked, running in ((first, second), (second, first)):
                for at, _ in self._ticks(marked):
                    ends = np.tile(far, (2, 1))
                    ends[:, marked] = at
                    ends[1, running] *= -1
                    painter.drawLine(QLineF(*map(projection.point, ends)))

    def _draw_bodies(self, painter: QPainter, projection: "_Projection", theme: Theme) -> None:
        quads, dots = projection.project(self._quads), projection.project(self._dots)
        # A point that lies on the surface is drawn in front of it.
        depths = np.append(quads[..., 2].mean(axis=1), dots[:, 2] + 1.5 / MOST_CELLS)
        outline = pg.functions.create_qpolygonf(4)
        corners = pg.functions.ndarray_from_qpolygonf(outline)
        places = dots[:, :2].tolist()
        radius = float(np.interp(len(dots), [30, FEW_POINTS, MOST_POINTS], [4.0, 2.6, 1.5]))
        radius *= theme.scale
        mesh = QPen(theme.text, 0)
        # In ink, as the data's own colour is also on the surface's scale.
        dot_fill, dot_edge = theme.text, QPen(theme.background, radius / 5)
        for index in np.argsort(depths).tolist():
            if index < len(quads):
                corners[:] = quads[index, :, :2]
                fill, edge = self._colors[index]
                mesh.setColor(edge)
                painter.setPen(mesh)
                painter.setBrush(fill)
                painter.drawConvexPolygon(outline)
            else:
                painter.setPen(dot_edge)
                painter.setBrush(dot_fill)
                painter.drawEllipse(QPointF(*places[index - len(quads)]), radius, radius)

    def _draw_axis(
        self,
        painter: QPainter,
        projection: "_Projection",
        far: Array,
        dimension: int,
        theme: Theme,
        taken: list[QRectF],
    ) -> None:
        """Along the floor's near edges and, for heights, the wall's left edge.

        `taken` gathers the boxes of tick labels, so that none overlaps another.
        """
        if dimension == 2:
            sides = [far * [-1, 1, 1], far * [1, -1, 1]]
            start = min(sides, key=lambda corner: projection.point(corner).x())
        else:
            start = far * ([1, -1, 1] if dimension == 0 else [-1, 1, 1])

        def along(at: float) -> QPointF:
            return projection.point(np.where(np.arange(3) == dimension, at, start))

        edge = QLineF(along(-BOX[dimension]), along(BOX[dimension]))
        metrics, ticks = theme.metrics, self._ticks(dimension)
        if edge.length() < 3 * metrics.height():  # seen end on
            return
        outward = QPointF(edge.dy(), -edge.dx()) / edge.length()
        if QPointF.dotProduct(outward, edge.center() - projection.point(np.zeros(3))) < 0:
            outward = -outward
        width = max((metrics.horizontalAdvance(text) for _, text in ticks), default=0) + 2
        depth = abs(outward.x()) * width + abs(outward.y()) * metrics.height()
        painter.setPen(QPen(theme.ink(0.5), 1))
        painter.drawLine(edge)
        for at, text in ticks:
            painter.setPen(QPen(theme.ink(0.5), 1))
            painter.drawLine(QLineF(along(at), along(at) + outward * 4))
            box = QRectF(0, 0, width, metrics.height())
            box.moveCenter(along(at) + outward * (7 + depth / 2))
            if not any(map(box.intersects, taken)):
                taken.append(box)
                painter.setPen(theme.ink(0.75))
                draw_text(painter, box, text)
        painter.setPen(theme.text)
        degrees = -90 if dimension == 2 else (90 - edge.angle()) % 180 - 90
        pivot = edge.center() + outward * (12 + depth + metrics.height() / 2)
        draw_turned_text(painter, pivot, degrees, self._axes[dimension].label, edge.length() + 60)


class _Projection:
    """The map from a relief's box to pixels, as a camera sees it."""

    def __init__(self, bounds: QRectF, camera: Camera, label_room: float) -> None:
        self._rotation = _rotation_of(camera)
        tilt, diagonal = math.radians(abs(camera.elevation)), math.hypot(*BOX[:2])
        tall = BOX[2] * math.cos(tilt) + diagonal * math.sin(tilt)
        self._scale = camera.zoom * max(
            10.0,
            min(
                (bounds.width() / 2 - 1.5 * label_room) / diagonal / 1.05,
                (bounds.height() - label_room) / 2 / tall / 1.05,
            ),
        )
        self._centre = bounds.center().x(), bounds.center().y() - label_room * 0.45

    def project(self, places: Array) -> Array:
        """Pixels across and down, and the nearness to the viewer."""
        seen: Array = places @ self._rotation.T
        scale = self._scale * EYE_DISTANCE / (EYE_DISTANCE - seen[..., 2:])
        seen[..., :2] = seen[..., :2] * scale * [1, -1] + self._centre
        return seen

    def point(self, place: Array) -> QPointF:
        return QPointF(*self.project(place)[:2])


def _spread(size: int, most: int) -> Array:
    """At most `most` evenly spaced positions, from the first to the last."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)


def _sample(points: Points) -> Array:
    """At random, since an even stride through a grid of rows would draw stripes."""
    size = len(points.x)
    chosen = np.sort(np.random.default_rng(0).choice(size, min(size, MOST_POINTS), replace=False))
    return np.column_stack([np.asarray(v)[chosen] for v in (points.x, points.y, points.z)])


def _shade(quads: Array, colors: Array) -> list[tuple[QColor, QColor]]:
    """Each quad's fill, darker as it turns from the light, and its edge."""
    normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
    facing = np.abs(normals @ LIGHT) / np.linalg.norm(normals, axis=1)
    lit = (colors * (0.72 + 0.28 * facing[:, None]) + 14).clip(0, 255).astype(int)
    fills = [QColor(red, green, blue, SURFACE_OPACITY) for red, green, blue in lit.tolist()]
    return [(fill, translucent(fill.darker(130), 0.35)) for fill in fills]


def relief_of(plot: Plot | None) -> Relief | None:
    """None if the plot has no surface."""
    surfaces = [layer for layer in plot.layers if isinstance(layer, Surface)] if plot else []
    return Relief(plot, surfaces[0]) if plot and surfaces else None
