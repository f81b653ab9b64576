"""Input widgets that leave the mouse wheel to the panel they are in."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QPushButton,
    QSlider,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStyleOptionSlider,
    QStylePainter,
    QToolButton,
)

from regress_gui.widgets.labels import explain


class Choice(QComboBox):
    """A list of (value, text). `chosen` fires for the user's choices alone."""

    chosen = Signal(object)

    def __init__(self, name: str, description: str = "", *, characters: int = 8) -> None:
        super().__init__()
        self._options: list[tuple[Any, str]] = []
        explain(self, name, description)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # A long column name must not widen the window.
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.activated.connect(lambda index: self.chosen.emit(self._options[index][0]))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        """Keeps the current value if it is still on offer, and otherwise takes the first."""
        if (options := list(options)) != self._options:
            before = self.value
            self._options = options
            self.clear()
            self.addItems([text for _, text in options])
            self.select(before)
            self.setCurrentIndex(max(self.currentIndex(), 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt's, but a text that is too long ends in an ellipsis."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box = QStyle.ComplexControl.CC_ComboBox
        field = self.style().subControlRect(
            box, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, field.width() - 2
        )
        painter = QStylePainter(self)
        painter.drawComplexControl(box, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def select(self, value: Any) -> None:
        values = [each for each, _ in self._options]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """A horizontal slider that jumps to where it is pressed."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press on the groove takes the handle there, rather than one page towards it."""
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        part = (QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle)
        handle, place = self.style().subControlRect(*part, self), event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and not handle.contains(place):
            along, length = place.x() - handle.width() // 2, self.width() - handle.width()
            self.setSliderDown(True)
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, length))
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)  # in case the handle landed beside the pointer

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SpinBox(QSpinBox):
    """A box for a whole number."""

    def __init__(self, name: str, description: str, low: int, high: int) -> None:
        super().__init__(minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        explain(self, name, description)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def link(text: str, description: str, on_click: Callable[[], object] | None = None) -> QToolButton:
    """A quiet button that looks like a link."""
    quiet = QToolButton()
    quiet.setText(text)
    quiet.setProperty("role", "link")
    quiet.setCursor(Qt.CursorShape.PointingHandCursor)
    quiet.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    explain(quiet, text.rstrip("…▾ "), description)
    if on_click:
        quiet.clicked.connect(lambda: on_click())
    return quiet


def button(text: str, description: str, on_click: Callable[[], object]) -> QPushButton:
    """A push button that Enter in a box beside it does not press."""
    pushed = QPushButton(text, autoDefault=False)
    explain(pushed, text.replace("&", "").rstrip("…"), description)
    pushed.clicked.connect(lambda: on_click())
    return pushed
