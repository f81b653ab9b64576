"""The item that draws error bars."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from regress_core.contract.views import ErrorBars
from regress_gui.plots.item import LayerItem
from regress_gui.plots.scales import Viewport
from regress_gui.plots.theme import Theme

CAP_PIXELS = 3.5
MOST_CAPS = 150  # among more bars than this, caps are only clutter


class ErrorBarsItem(LayerItem[ErrorBars]):
    """The item that draws `ErrorBars`."""

    is_costly = True

    @classmethod
    def draw_swatch(cls, painter: QPainter, layer: ErrorBars, theme: Theme, box: QRectF) -> None:
        painter.setPen(QPen(theme.ink(0.7), 1.2))
        middle = box.center().x()
        painter.drawLine(QLineF(middle, box.top(), middle, box.bottom()))
        for end in (box.top(), box.bottom()):
            painter.drawLine(QLineF(middle - CAP_PIXELS, end, middle + CAP_PIXELS, end))

    def draw(self, painter: QPainter, viewport: Viewport) -> None:
        bars = self.layer
        upright, few = bars.axis == "y", len(bars.at) <= MOST_CAPS
        along, across = (viewport.y, viewport.x) if upright else (viewport.x, viewport.y)
        lower = bars.lower
        if along.axis.scale == "log":  # an end at zero or less runs off the plot
            lower = np.maximum(lower, np.finfo(float).tiny)
        first, last = sorted((along.start, along.end))
        low, high = (along.to_pixels(end).clip(first - 9, last + 9) for end in (lower, bars.upper))
        at = across.to_pixels(bars.at)
        lines = [(at, low, at, high)]
        if few:
            cap = CAP_PIXELS * viewport.theme.scale
            lines += [(at - cap, end, at + cap, end) for end in (low, high)]
        drawn = np.isfinite(low + high) & (abs(at - across.start) <= 2 * across.length)
        places, heights = (
            np.concatenate([np.column_stack(e)[drawn] for e in lines]).reshape(-1, 2).T
        )
        x, y = (places, heights) if upright else (heights, places)
        width = 1.2 * viewport.theme.scale if few else 0
        pen = QPen(viewport.theme.color(bars.color, 0.85 if few else 0.35), width)
        painter.strokePath(pg.arrayToQPath(x, y, connect="pairs"), pen)
