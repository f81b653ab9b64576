"""The look of points and lines, shared by the layers and their legend."""

import math
from dataclasses import dataclass

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from regress_core.base import Array
from regress_core.contract.views import Points
from regress_gui.plots.theme import Theme

MOST_SHAPES = 300  # more marks than this are stamped from one picture
# Each as x + yi, in radii, and sized to look as large as a dot.
CORNERS: dict[str, tuple[complex, ...]] = {
    "square": (0.9 + 0.9j, 0.9 - 0.9j, -0.9 - 0.9j, -0.9 + 0.9j),
    "triangle": (-1.45j, 1.3 + 0.85j, -1.3 + 0.85j),
    "diamond": (1.3, 1.3j, -1.3, -1.3j),
    "wedge": (1.45j, 1.3 - 0.85j, -1.3 - 0.85j),
}
FAINT = 0.4  # the share of its usual opacity


@dataclass(frozen=True)
class Mark:
    """The look of one point."""

    radius: float
    fill: QColor | None = None
    edge: QColor | None = None
    edge_width: float = 1.0
    cross: bool = False
    corners: tuple[complex, ...] = ()

    def draw(self, painter: QPainter, places: list[QPointF]) -> None:
        painter.setPen(QPen(self.edge, self.edge_width) if self.edge else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(self.fill or Qt.BrushStyle.NoBrush)
        falling, rising = QPointF(self.radius, self.radius), QPointF(self.radius, -self.radius)
        for place in places:
            if self.cross:
                painter.drawLine(place - falling, place + falling)
                painter.drawLine(place - rising, place + rising)
            elif self.corners:
                painter.drawPolygon(
                    [place + QPointF(c.real, c.imag) * self.radius for c in self.corners]
                )
            else:
                painter.drawEllipse(place, self.radius, self.radius)

    def scatter(self, painter: QPainter, x: Array, y: Array) -> None:
        if len(x) <= MOST_SHAPES:
            self.draw(painter, [QPointF(*at) for at in zip(x.tolist(), y.tolist(), strict=True)])
            return
        ratio = painter.device().devicePixelRatioF()
        size = (
            math.ceil((self.radius * max([1, *map(abs, self.corners)]) + self.edge_width) * ratio)
            * 2
        )
        stamp = QPixmap(size, size)
        stamp.fill(Qt.GlobalColor.transparent)
        with QPainter(stamp) as stamper:
            stamper.setRenderHint(QPainter.RenderHint.Antialiasing)
            stamper.translate(size / 2, size / 2)
            stamper.scale(ratio, ratio)
            self.draw(stamper, [QPointF()])
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(x))
        table = fragments.ndarray()
        # On whole device pixels Qt copies the stamp, which is far quicker than resampling it.
        table[:, :2] = np.round(np.column_stack([x, y]) * ratio) / ratio
        table[:, 2:] = [0, 0, size, size, 1 / ratio, 1 / ratio, 0, 1]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*fragments.drawargs(), stamp)  # type: ignore[call-arg]
        painter.restore()


def mark_for(points: Points, theme: Theme, crowd: int = 1) -> Mark:
    """Dots are smaller and fainter the larger the `crowd` in view."""
    crowding = math.log10(max(crowd, 1))
    radius = theme.scale * float(np.interp(crowding, [1.5, 2.5, 3.3, 4.3], [3.8, 3.0, 2.2, 1.5]))
    if points.marker == "ring":
        radius = theme.scale * float(np.interp(crowding, [1.0, 2.5, 4.0], [6.5, 3.6, 2.2]))
        opacity = float(np.interp(crowding, [2.0, 4.0], [0.95, 0.35]))
        return Mark(radius, edge=theme.color(points.color, opacity), edge_width=0.5 + radius / 7)
    if points.marker == "cross":
        width = 1.5 * theme.scale
        return Mark(radius * 0.9, edge=theme.color(points.color), edge_width=width, cross=True)
    opacity = float(np.interp(crowding, [1.5, 2.5, 4.3], [0.9, 0.68, 0.38]))
    opacity *= FAINT if points.faint else 1
    edge = theme.background if crowd <= 150 else None
    return Mark(
        radius,
        theme.color(points.color, opacity),
        edge,
        0.7,
        corners=CORNERS.get(points.marker, ()),
    )


def pen_for(theme: Theme, color: int, style: str = "solid") -> QPen:
    width, opacity = {"solid": (2.2, 1.0), "dashed": (1.5, 1.0), "faint": (1.4, 0.62)}[style]
    pen = QPen(theme.color(color, opacity), width * theme.scale)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if style == "dashed":
        pen.setDashPattern([4, 3])
    return pen


def band_fill(theme: Theme, color: int, faint: bool) -> QColor:
    return theme.color(color, (0.1 if faint else 0.22) + (0.04 if theme.dark else 0))
