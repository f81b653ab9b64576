"""All that surrounds a plot's layers: title, legend, grid, axes and colour bar."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter, QPen

from regress_core.contract.views import Axis, Bars, Plot, Surface
from regress_core.figures.extents import Span
from regress_core.figures.ticks import Ticks, choose_ticks, number_ticks
from regress_gui.plots.legend import Legend
from regress_gui.plots.scales import Scale, Viewport
from regress_gui.plots.text import draw_text, draw_turned_text
from regress_gui.plots.theme import Theme, heat_colors

EDGE = 8.0
TICK = 4.0
GAP = 4.0
BAR_WIDTH = 11.0
X_TICK_PIXELS = 56
Y_TICK_PIXELS = 27
SHORT_LINES = 11  # a titled plot less tall than this many lines of text is drawn tightly
LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Frame:
    """The title, legend and axes around one plot's area.

    Laid out in three steps, between which linked plots can agree on their margins:
    the constructor fixes the top and bottom, `measure_sides` asks, and `settle` decides.
    """

    def __init__(
        self, plot: Plot, theme: Theme, size: QSizeF, heat: Span | None, *, label_x: bool
    ) -> None:
        self._plot, self._theme, self._size, self._heat = plot, theme, size, heat
        self._metrics = theme.metrics
        self._line = line = math.ceil(self._metrics.height())
        self._x_label = plot.x.label if label_x else ""
        self._tight = bool(plot.title) and size.height() < SHORT_LINES * line
        self._title_top = 2.0 if self._tight else EDGE
        width = size.width() - 2 * EDGE
        most_rows = max(1, int(size.height() / 5 / line))
        self._legend = Legend(plot.layers, theme, width, most_rows)
        self._title_width = QFontMetricsF(theme.title_font).horizontalAdvance(plot.title) + 2
        between = 2 * EDGE if self._tight else width * 0.35
        beside_title = self._title_width + self._legend.width + between < width
        self._legend_top = line + GAP if plot.title and not beside_title else 0.0
        header = max(self._legend_top + self._legend.height, line + 3 if plot.title else 0)
        self.top = round(self._title_top + header + (1 if self._tight else GAP if header else 2))

        widest = self._widest([(0, name) for name in plot.x.ticks[:200]])
        slot = (width - 70) / max(len(plot.x.ticks), 1)
        self._slanted = widest > slot - GAP and slot < 90
        self._slant_width = min(widest + 2, size.height() * 0.3)
        self._x_tick_height = self._slant_width * 0.71 + line * 0.7 if self._slanted else line
        footer = TICK + self._x_tick_height
        if not self._tight:
            footer += EDGE + (line + GAP if self._x_label else 0)
        self.bottom = max(self.top + 10, round(size.height() - footer))
        self._x_ticks: Ticks = []
        self._y_ticks: Ticks = []
        self._heat_ticks = number_ticks(heat, self._most_y_ticks) if heat else []

    @property
    def names_that_fit(self) -> int:
        """How many names a category's y axis can show at once."""
        return max(1, int((self.bottom - self.top) / (self._theme.font.pixelSize() + 2)))

    @property
    def _most_y_ticks(self) -> int:
        height = self.bottom - self.top
        roomy = int(height / Y_TICK_PIXELS / self._theme.scale)
        return max(2, min(6, height // (self._line - 3)), roomy)

    def measure_sides(self, y_span: Span) -> tuple[float, float]:
        """The left and right margins that this frame needs."""
        axis = self._plot.y
        most = self.names_that_fit + 1 if axis.ticks else self._most_y_ticks
        self._y_ticks = choose_ticks(axis, y_span, most)
        # Measured on all names, or in coarse steps, so that the margin holds still while panning.
        names = [(0.0, name) for name in axis.ticks[:200]]
        widest = math.ceil(max(self._widest([*names, *self._y_ticks]), 24) / 8) * 8
        left = EDGE + self._y_label_width + min(widest, self._size.width() * 0.42) + GAP + TICK
        right = 2 * EDGE
        if self._heat:
            right += BAR_WIDTH + self._widest(self._heat_ticks) + self._line + 3 * GAP
        return round(left), round(right)

    def settle(self, x_span: Span, y_span: Span, left: float, right: float) -> Viewport:
        x_axis, y_axis = self._plot.x, self._plot.y
        x = Scale(x_axis, x_span, left, max(left + 10, self._size.width() - right))
        if x_axis.ticks:
            self._x_ticks = choose_ticks(x_axis, x_span, max(1, int(x.length / self._line / 1.3)))
        else:
            for most in range(max(5, int(x.length / X_TICK_PIXELS)), 0, -1):
                self._x_ticks = choose_ticks(x_axis, x_span, most)
                if (self._widest(self._x_ticks) + 3 * GAP) * len(self._x_ticks) <= x.length:
                    break
        return Viewport(x, Scale(y_axis, y_span, self.bottom, self.top), self._theme, self._heat)

    def draw(self, painter: QPainter, viewport: Viewport, step: int) -> None:
        painter.setFont(self._theme.font)
        if not self._plot.layers:  # axes would have no range to show
            painter.setPen(self._theme.ink(0.7))
            draw_text(painter, viewport.area, self._plot.title)
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._draw_lines(painter, viewport)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_x_labels(painter, viewport)
        self._draw_y_labels(painter, viewport)
        if self._heat:
            self._draw_color_bar(painter, viewport.area, self._heat)
        if self._plot.y.ticks:
            self._draw_scroll_thumb(painter, viewport)
        left = self._indent(viewport, self._legend.width)
        if self._plot.title and not self._legend_top:
            left = viewport.x.end - self._legend.width
        self._legend.draw(painter, QPointF(left, self._title_top + self._legend_top), step)
        self._draw_title(painter, viewport)

    @property
    def _y_label_width(self) -> float:
        return self._line + GAP + 2 if self._plot.y.label else 0.0

    def _widest(self, ticks: Ticks) -> float:
        return max((self._metrics.horizontalAdvance(label) for _, label in ticks), default=0.0)

    def _indent(self, viewport: Viewport, width: float) -> float:
        """In line with the y axis, if there is room."""
        return max(EDGE, min(viewport.x.start, self._size.width() - EDGE - width))

    def _draw_title(self, painter: QPainter, viewport: Viewport) -> None:
        left = self._indent(viewport, self._title_width)
        if self._legend.width and not self._legend_top:
            left = min(left, viewport.x.end - self._legend.width - EDGE - self._title_width)
        painter.setFont(self._theme.title_font)
        painter.setPen(self._theme.text)
        box = QRectF(left, self._title_top, self._size.width() - EDGE - left, self._line + 3)
        draw_text(painter, box, self._plot.title, LEFT)

    def _draw_lines(self, painter: QPainter, viewport: Viewport) -> None:
        area, theme = viewport.area, self._theme
        left, bottom = area.left() - 0.5, area.bottom() + 0.5
        across = [x // 1 + 0.5 for x, _ in _in_pixels(self._x_ticks, viewport.x)]
        down = [y // 1 + 0.5 for y, _ in _in_pixels(self._y_ticks, viewport.y)]
        barred = any(isinstance(layer, Bars) for layer in self._plot.layers)
        grid = [QLineF(x, area.top(), x, bottom) for x in across if not self._plot.x.ticks]
        grid += [QLineF(left, y, area.right(), y) for y in down if not barred]
        axes = [QLineF(left, area.top(), left, bottom), QLineF(left, bottom, area.right(), bottom)]
        axes += [QLineF(x, bottom, x, bottom + TICK) for x in across]
        axes += [QLineF(left - TICK, y, left, y) for y in down]
        for lines, strength in ((grid, 0.07), (axes, 0.38)):
            painter.setPen(QPen(theme.ink(strength), 1))
            painter.drawLines(lines)
        if (zero := self._plot.x.zero) and left < (
            gap := viewport.locate(zero[1], 1).x()
        ) < area.right():
            painter.fillRect(QRectF(gap - 2, bottom - 1, 4, 2), theme.background)
            painter.drawLines(
                [QLineF(x - 2, bottom + 4, x + 2, bottom - 4) for x in (gap - 2, gap + 2)]
            )

    def _draw_x_labels(self, painter: QPainter, viewport: Viewport) -> None:
        area = viewport.area
        top = area.bottom() + TICK + (0 if self._tight else 2)
        room = area.width() / max(len(self._x_ticks), 1) - GAP
        painter.setPen(self._theme.ink(0.7))
        for x, label in _in_pixels(self._x_ticks, viewport.x):
            if self._slanted:
                width = min(self._slant_width, x / 0.71 - EDGE)
                draw_turned_text(painter, QPointF(x, top + GAP), -45, label, width, RIGHT)
            else:
                width = self._metrics.horizontalAdvance(label) + 2
                width = min(width, room) if self._plot.x.ticks else width
                left = min(x - width / 2, self._size.width() - width - 1)
                draw_text(painter, QRectF(left, top, width, self._line), label)
        painter.setPen(self._theme.text)
        if self._tight:  # in the corner above the axis, where it takes no height
            corner = QRectF(area.left(), area.bottom() - self._line, area.width(), self._line)
            draw_text(painter, corner, self._x_label, RIGHT)
            return
        top += self._x_tick_height + GAP
        draw_text(painter, QRectF(area.left(), top, area.width(), self._line), self._x_label)

    def _draw_y_labels(self, painter: QPainter, viewport: Viewport) -> None:
        area, left = viewport.area, EDGE + self._y_label_width
        width = area.left() - TICK - GAP - left
        painter.setPen(self._theme.ink(0.9 if self._plot.y.ticks else 0.7))
        for y, label in _in_pixels(self._y_ticks, viewport.y):
            top = y - self._line / 2
            draw_text(painter, QRectF(left, top, width, self._line), label, RIGHT)
        self._draw_upright(painter, area, EDGE + self._line / 2, self._plot.y.label)

    def _draw_upright(self, painter: QPainter, area: QRectF, x: float, label: str) -> None:
        top, bottom = area.top() - GAP, self._size.height()  # clear of the legend
        room = min(self._metrics.horizontalAdvance(label) + 2, bottom - top)
        middle = min(max(area.center().y(), top + room / 2), bottom - room / 2)
        painter.setPen(self._theme.text)
        draw_turned_text(painter, QPointF(x, middle), -90, label, room)

    def _draw_color_bar(self, painter: QPainter, area: QRectF, heat: Span) -> None:
        bar = QRectF(area.right() + EDGE + 2, area.top(), BAR_WIDTH, area.height())
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        stops = np.linspace(0, 1, 17)
        for stop, color in zip(stops, heat_colors(stops).tolist(), strict=True):
            gradient.setColorAt(stop, QColor(*color))
        painter.fillRect(bar, gradient)
        scale = Scale(Axis(), heat, bar.bottom(), bar.top())
        width = self._widest(self._heat_ticks) + 2
        painter.setPen(self._theme.ink(0.7))
        for y, label in _in_pixels(self._heat_ticks, scale):
            top = y - self._line / 2
            draw_text(painter, QRectF(bar.right() + GAP, top, width, self._line), label, LEFT)
        name = next(layer.label for layer in self._plot.layers if isinstance(layer, Surface))
        self._draw_upright(painter, area, bar.right() + 2 * GAP + width + self._line / 2, name)

    def _draw_scroll_thumb(self, painter: QPainter, viewport: Viewport) -> None:
        """Show that a long list of names goes on."""
        area, total = viewport.area, len(self._plot.y.ticks)
        last, first = 1 - ((np.array(viewport.y.span) + 0.5) / total).clip(0, 1)
        if last - first < 1 - 0.5 / total:
            painter.setPen(Qt.PenStyle.NoPen)
            for start, end, strength in ((0, 1, 0.08), (first, last, 0.4)):
                top, height = area.top() + start * area.height(), (end - start) * area.height()
                painter.setBrush(self._theme.ink(strength))
                painter.drawRoundedRect(QRectF(area.right() + 5, top, 5, height), 2.5, 2.5)


def _in_pixels(ticks: Ticks, scale: Scale) -> Ticks:
    pixels = scale.place([at for at, _ in ticks]).tolist()
    return [(pixel, label) for pixel, (_, label) in zip(pixels, ticks, strict=True)]
