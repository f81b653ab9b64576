"""A layer of points: marks where they can be told apart, and a density image where they cannot."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.contract.views import Axis, Points
from regress_core.figures.extents import MOST_MARKS, Span, shares_of, span_of
from regress_gui.plots import clouds
from regress_gui.plots.chunked import ChunkedJob
from regress_gui.plots.clouds import CELL_PIXELS, Cloud, pixels_of
from regress_gui.plots.item import REACH_PIXELS, Hit, LayerItem, describe_place
from regress_gui.plots.marks import FAINT, Mark, mark_for
from regress_gui.plots.scales import Viewport
from regress_gui.plots.theme import SELECTED, Theme, heat_colors, translucent

HEAT_STEPS = 32
HEAT_COVER = 0.12  # the share of a surface that its points may hide
DISC_RADII = (3.2, 5.5)
LONE_CROWD_LOOK = 2_500  # outliers look like the dots of a scatter this large


class PointsItem(LayerItem[Points]):
    """The item that draws `Points`.

    While a pass over a large layer is under way, the last image is stretched to fit.
    """

    is_costly = True

    def __init__(self, layer: Points, x: Axis, y: Axis) -> None:
        super().__init__(layer, x, y)
        self.z_span: Span | None = None
        self.cloud: Cloud | None = None
        self.highlight: Cloud | None = None
        self._selected: Array | None = None
        self.jobs = self._measuring, self._surveying, self._highlighting = [
            ChunkedJob(self) for _ in range(3)
        ]
        self._measuring.start(clouds.measure(layer, x, y), self._take_spans)

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: Points, theme: Theme, box: QRectF) -> None:
        mark_for(layer, theme, 100).draw(painter, [box.center()])

    def measure(self, x: Axis, y: Axis) -> tuple[Span | None, Span | None]:
        """A first guess from a sample, until the pass over all the rows is done."""
        stride = len(self.layer.x) // 1_000 + 1
        return span_of(x, self.layer.x[::stride]), span_of(y, self.layer.y[::stride])

    def place(self, viewport: Viewport) -> None:
        super().place(viewport)
        if not self._surveying.busy:  # starting afresh at every move, a drag would never see one
            self._surveying.start(clouds.survey(self.layer, viewport), self._take_cloud)
        self.select(self._selected)

    def select(self, mask: Array | None) -> None:
        self._selected = mask
        if mask is None or self.layer.rows is None or self.viewport is None:
            self._highlighting.cancel()
            self._take_highlight(None)
        else:
            steps = clouds.survey(self.layer, self.viewport, mask)
            self._highlighting.start(steps, self._take_highlight)

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        if (cloud := self.cloud) is None:
            return
        theme = viewport.theme
        crowd = len(cloud.marks) if cloud.counts is None else LONE_CROWD_LOOK
        mark = mark_for(self.layer, theme, min(crowd, MOST_MARKS))
        if self.layer.z is not None and viewport.heat:
            self._draw_heated(painter, viewport, cloud, self.layer.z, viewport.heat)
        else:
            strength, color = FAINT if self.layer.faint else 1, theme.color(self.layer.color)
            _draw_density(painter, viewport, cloud, color, 0.2 * strength, 0.95 * strength)
            self._draw_marks(painter, viewport, cloud.marks, mark)
        if self.highlight and self.layer.marker != "ring":
            _draw_density(painter, viewport, self.highlight, SELECTED, least=0.75)
            few = len(self.highlight.marks) <= 2_000
            radius = max(mark.radius + 1, 3.5) if few else mark.radius
            chosen = Mark(radius, SELECTED, theme.ink(0.9) if few else None, 1.1)
            self._draw_marks(painter, viewport, self.highlight.marks, chosen)

    def read(self, place: QPointF, viewport: Viewport) -> Hit | None:
        points = self.layer
        if self.cloud is None or not len(near := self.cloud.find_near(place, REACH_PIXELS)):
            return None
        x, y = pixels_of(points, viewport, near)
        distances = np.hypot(x - place.x(), y - place.y())
        best = int(distances.argmin())
        if distances[best] > REACH_PIXELS:
            return None
        index = near[best]
        row = None if points.rows is None else int(points.rows[index])
        lines = [points.label, *describe_place(viewport, points.x[index], points.y[index])]
        if points.z is not None:
            lines.append(f"Observed: {format_number(float(points.z[index]), 5)}")
        twins: tuple[int, ...] = ()
        if points.merged and points.rows is not None:
            twins = tuple(r for r in points.rows[points.x == points.x[index]].tolist() if r != row)
        # A point wins over the curve that passes through it.
        at = QPointF(x[best], y[best])
        return Hit(distances[best] - REACH_PIXELS, at, lines, row, twins=twins)

    def _draw_marks(self, painter: QPainter, viewport: Viewport, which: Array, mark: Mark) -> None:
        mark.scatter(painter, *pixels_of(self.layer, viewport, which))

    def _draw_heated(
        self, painter: QPainter, viewport: Viewport, cloud: Cloud, z: Array, heat: Span
    ) -> None:
        """Outlined discs on the surface's colour scale or, if those would hide it, specks."""
        white, black = QColor("white"), QColor("black")
        _draw_density(painter, viewport, cloud, white, least=0.08, most=0.45)
        shares = np.nan_to_num(shares_of(heat, z[cloud.marks])).clip(0, 1)
        room = HEAT_COVER * viewport.x.length * viewport.y.length / max(len(shares), 1)
        radius = min(math.sqrt(room / math.pi), DISC_RADII[1])
        if radius < DISC_RADII[0] or cloud.counts is not None:
            opacity = min(0.7, radius / 2)
            for color, on_it in ((white, shares <= 0.6), (black, shares > 0.6)):
                speck = Mark(1.1, translucent(color, opacity))
                self._draw_marks(painter, viewport, cloud.marks[on_it], speck)
            return
        self._draw_marks(painter, viewport, cloud.marks, Mark(radius + 1, translucent(black, 0.85)))
        steps = np.round(shares * HEAT_STEPS)
        for step in np.unique(steps):
            fill = QColor(*heat_colors(np.array([step / HEAT_STEPS]))[0].tolist())
            disc = Mark(radius - 0.7, fill, white, 1.4)
            self._draw_marks(painter, viewport, cloud.marks[steps == step], disc)

    def _take_spans(self, spans: list[Span | None]) -> None:
        self.spans, self.z_span = (spans[0], spans[1]), spans[2]
        self.measured.emit()

    def _take_cloud(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.update()
        if self.viewport and self.viewport != cloud.viewport:
            self._surveying.start(clouds.survey(self.layer, self.viewport), self._take_cloud)

    def _take_highlight(self, cloud: Cloud | None) -> None:
        if cloud is not self.highlight:
            self.highlight = cloud
            self.update()


def _draw_density(
    painter: QPainter,
    viewport: Viewport,
    cloud: Cloud,
    color: QColor,
    least: float,
    most: float = 0.95,
) -> None:
    """`color`, from the `least` opacity for one point in a cell to the `most` in the fullest."""
    if cloud.counts is None:
        return
    levels = np.sqrt(cloud.counts * np.float32(1 / cloud.counts.max()), dtype=np.float32)
    image = pg.functions.ndarray_to_qimage(
        np.ceil(levels * 255).clip(0, 255).astype(np.uint8), QImage.Format.Format_Indexed8
    )
    opacities = np.append(0, np.linspace(least, most, 255) * 255).astype(np.uint32)
    image.setColorTable((opacities << 24 | color.rgb() & 0xFFFFFF).tolist())

    then = cloud.viewport
    corner = then.area.topLeft()
    far = corner + QPointF(image.width(), image.height()) * CELL_PIXELS
    now = [viewport.locate(*then.values_at(place)) for place in (corner, far)]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(QRectF(*now), image.convertedTo(QImage.Format.Format_ARGB32_Premultiplied))
    painter.restore()
