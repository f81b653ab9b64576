"""What every drawn layer has in common."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsObject, QStyleOptionGraphicsItem, QWidget

from regress_core.contract.views import Axis, Layer
from regress_core.figures.extents import Span, measure_layer
from regress_core.figures.ticks import describe_value
from regress_gui.plots.scales import Viewport
from regress_gui.plots.theme import Theme

L = TypeVar("L", bound=Layer)

REACH_PIXELS = 9.0


@dataclass(frozen=True)
class Hit:
    """What lies under the pointer. Of several, the one at the least `distance` is shown.

    An area, such as a band, has no `place` of its own: it is not `snapped` to, nor ringed.
    `twins` are the other rows that the same mark stands for.
    """

    distance: float
    place: QPointF
    lines: list[str]
    row: int | None = None
    snapped: bool = True
    twins: tuple[int, ...] = ()


class LayerItem(QGraphicsObject, Generic[L]):
    """One layer on one pair of axes. `measured` says that its `spans`, of x and y, came late.

    One that `is_costly` is repainted from a picture while the others change.
    """

    measured = Signal()
    is_costly: ClassVar[bool] = False

    def __init__(self, layer: L, x: Axis, y: Axis) -> None:
        super().__init__()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        if self.is_costly:
            self.setCacheMode(QGraphicsObject.CacheMode.DeviceCoordinateCache)
        self.layer = layer
        self.viewport: Viewport | None = None
        self.step = -1
        self.spans = self.measure(x, y)

    def measure(self, x: Axis, y: Axis) -> tuple[Span | None, Span | None]:
        return measure_layer(self.layer, x, y, self.step)

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        raise NotImplementedError

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: L, theme: Theme, box: QRectF) -> None:
        """The layer's sample in the legend."""

    def read(self, place: QPointF, viewport: Viewport) -> Hit | None:
        return None

    def place(self, viewport: Viewport) -> None:
        self.prepareGeometryChange()
        self.viewport = viewport
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewport.area if self.viewport else QRectF()

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self.viewport:
            painter.setClipRect(self.viewport.area, Qt.ClipOperation.IntersectClip)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter, self.viewport)


def describe_place(viewport: Viewport, x: float, y: float) -> list[str]:
    return [
        f"{scale.axis.label or name}: {describe_value(scale.axis, float(value), scale.span)}"
        for scale, name, value in ((viewport.x, "x", x), (viewport.y, "y", y))
    ]
