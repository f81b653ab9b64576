"""The colours and type of plots on screen."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPalette
from PySide6.QtWidgets import QWidget

from regress_core.base import Array
from regress_core.contract.views import NEUTRAL
from regress_core.figures.figure import PALETTE
from regress_gui.widgets.text_size import text_scale

# The palette, lightened for a dark ground.
ON_DARK = ("#56b4e9", "#ff8a3d", "#2fc79a", "#e495c1", "#f0c850", "#4a7fe0", "#b49af0", "#b5b561")
SELECTED = QColor("#ffc400")


@dataclass(frozen=True)
class Theme:
    """The colours and the font of a plot. Lines and marks are `scale` times their usual size."""

    background: QColor
    text: QColor
    font: QFont
    scale: float

    @classmethod
    def of(cls, widget: QWidget) -> "Theme":
        palette, active = widget.palette(), QPalette.ColorGroup.Active
        font = widget.font()
        font.setPixelSize(max(11, round(widget.fontInfo().pixelSize() * 0.92)))
        base, text = QPalette.ColorRole.Base, QPalette.ColorRole.Text
        return cls(palette.color(active, base), palette.color(active, text), font, text_scale())

    @property
    def dark(self) -> bool:
        return self.background.lightnessF() < 0.5

    @cached_property
    def metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.font)

    @cached_property
    def title_font(self) -> QFont:
        font = QFont(self.font)
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def ink(self, strength: float) -> QColor:
        """A grey between the background, at 0, and the text, at 1."""
        ends = (cast(Iterable[float], color.getRgbF()) for color in (self.background, self.text))
        channels = zip(*ends, strict=True)
        return QColor.fromRgbF(*(ground + strength * (text - ground) for ground, text in channels))

    def color(self, position: int, opacity: float = 1.0) -> QColor:
        colors = ON_DARK if self.dark else PALETTE
        color = self.ink(0.55) if position == NEUTRAL else QColor(colors[position % len(colors)])
        return translucent(color, opacity)


def translucent(color: QColor, opacity: float) -> QColor:
    thinned = QColor(color)
    thinned.setAlphaF(opacity)
    return thinned


def heat_colors(shares: Array) -> Array:
    """RGBA bytes on the viridis scale, from 0 to 1. NaN is transparent."""
    steps = (np.nan_to_num(shares).clip(0, 1) * 255).astype(np.intp)
    colors: Array = _viridis()[steps]
    colors[np.isnan(shares), 3] = 0
    return colors


@cache
def _viridis() -> Array:
    table: Array = pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=True)
    return table
