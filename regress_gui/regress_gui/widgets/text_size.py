"""The size of all text, which a teacher enlarges for the back of the room."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication, QWidget

USUAL = 100  # per cent
ALWAYS_OFFERED, ON_WIDE_SCREENS = (USUAL, 115, 135), (160, 190)
PIXELS_PER_CENT = 10  # the width that the panels need, side by side


class _Measure(QObject):
    """What its parent does to suit its font."""

    def __init__(self, widget: QWidget, run: Callable[[], object]) -> None:
        super().__init__(widget)
        self.run = run


def text_sizes() -> list[int]:
    """Those at which the window still fits on the widest screen."""
    width = max((screen.size().width() for screen in QApplication.screens()), default=0)
    return [*ALWAYS_OFFERED, *(size for size in ON_WIDE_SCREENS if size * PIXELS_PER_CENT <= width)]


def font_at(size: int) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    font.setPointSizeF(font.pointSizeF() * size / 100)
    return font


def text_scale() -> float:
    """How many times larger than the system's the text is."""
    return QApplication.font().pointSizeF() / font_at(USUAL).pointSizeF()


def follow_text_size(widget: QWidget, measure: Callable[[], object]) -> None:
    """Run `measure`, which sizes something by the font of `widget`, whenever that is changed."""
    _Measure(widget, measure)


def measure_again() -> None:
    for window in QApplication.topLevelWidgets():
        if window.parent() is None:
            for measure in window.findChildren(_Measure):
                measure.run()
