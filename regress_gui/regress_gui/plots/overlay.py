"""What floats over a chart on screen: the hover label, the lasso, and the veil of staleness."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from regress_gui.plots.chart import Chart
from regress_gui.plots.item import Hit
from regress_gui.plots.marks import Mark
from regress_gui.plots.text import draw_text
from regress_gui.plots.theme import SELECTED, translucent

VEIL_OPACITY = 0.55
PADDING = 7.0
OFFSET = 12.0
EVERYWHERE = QRectF(0, 0, 1e5, 1e5)


class Overlay(QGraphicsItem):
    """The item that is drawn over a whole chart."""

    def __init__(self, chart: Chart) -> None:
        super().__init__(chart)
        self.setZValue(1e9)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._chart = chart
        self.hit: Hit | None = None
        self.lasso = QPolygonF()
        self.dimmed = False
        self.focused = False

    def boundingRect(self) -> QRectF:
        return EVERYWHERE

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme, bounds = self._chart.theme, self._chart.rect()
        if self.dimmed:
            painter.fillRect(bounds, translucent(theme.background, VEIL_OPACITY))
        if self.focused:
            painter.setPen(QPen(self._chart.palette().highlight(), 2))
            painter.drawRect(bounds.adjusted(1, 1, -1, -1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.lasso.isEmpty():
            painter.setPen(QPen(theme.ink(0.8), 1, Qt.PenStyle.DashLine))
            painter.setBrush(translucent(SELECTED, 0.18))
            painter.drawPolygon(self.lasso, Qt.FillRule.WindingFill)
        elif self.hit:
            if self.hit.snapped:
                ring = Mark(5.5 * theme.scale, edge=theme.text, edge_width=1.4)
                ring.draw(painter, [self.hit.place])
            self._draw_label(painter, self.hit, bounds)

    def _draw_label(self, painter: QPainter, hit: Hit, bounds: QRectF) -> None:
        theme, at = self._chart.theme, hit.place
        metrics, lines = theme.metrics, [line for line in hit.lines if line]
        width = min(
            max(map(metrics.horizontalAdvance, lines)) + 2 * PADDING + 2, bounds.width() - 4
        )
        height = len(lines) * metrics.height() + 1.5 * PADDING
        left, top = at.x() + OFFSET, at.y() - OFFSET - height
        if left + width > bounds.right():
            left = max(2.0, at.x() - OFFSET - width)
        if top < 2:
            top = max(2.0, min(at.y() + OFFSET, bounds.bottom() - height - 2))
        box = QRectF(round(left) + 0.5, round(top) + 0.5, round(width), round(height))
        painter.setPen(theme.ink(0.3))
        painter.setBrush(translucent(theme.ink(0.03), 0.96))
        painter.drawRoundedRect(box, 5, 5)
        painter.setFont(theme.font)
        painter.setPen(theme.text)
        row = QRectF(0, 0, width - 2 * PADDING, metrics.height())
        for number, line in enumerate(lines):
            corner = box.topLeft() + QPointF(PADDING, 0.75 * PADDING + number * metrics.height())
            draw_text(painter, row.translated(corner), line, Qt.AlignmentFlag.AlignLeft)
