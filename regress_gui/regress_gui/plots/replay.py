"""Play, pause and scrub through a view's steps."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QToolButton, QWidget

REPLAY_MILLISECONDS = 6_000
FRAME_MILLISECONDS = (33, 450)
ICON_PIXELS = 64


class ReplayBar(QWidget):
    """The controls of a replay.

    Hidden while there are no steps. New steps start at their end, which is the result.
    """

    step_changed = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._steps: Sequence[str] = ()
        self._stride = 1
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.button = QToolButton(autoRaise=True)
        self.button.clicked.connect(self._toggle)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step of the replay")
        self.slider.valueChanged.connect(self._announce)
        self.slider.actionTriggered.connect(self.pause)
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 2, 12, 2)
        layout.addWidget(self.button)
        layout.addWidget(self.slider, stretch=1)
        layout.addWidget(self.label)
        self._show_state()

    @property
    def step(self) -> int:
        return self.slider.value() if self._steps else -1

    def set_steps(self, steps: Sequence[str]) -> None:
        self.pause()
        self._steps = steps
        self.setVisible(bool(steps))
        if steps:
            shortest, longest = FRAME_MILLISECONDS
            self._timer.setInterval(min(max(REPLAY_MILLISECONDS // len(steps), shortest), longest))
            self._stride = max(1, len(steps) * shortest // REPLAY_MILLISECONDS)
            self._size_label()
            self.slider.setRange(0, len(steps) - 1)
            self.slider.setValue(len(steps) - 1)
            self.label.setText(steps[-1])

    def play(self) -> None:
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start()
        self._show_state()

    def pause(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._show_state()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._show_state()
        elif event.type() == QEvent.Type.FontChange:
            self._size_label()

    def _size_label(self) -> None:
        longest = max(self._steps, key=len, default="")
        self.label.setMinimumWidth(self.fontMetrics().horizontalAdvance(longest) + 4)

    def _toggle(self) -> None:
        (self.pause if self._timer.isActive() else self.play)()

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + self._stride)
        if self.slider.value() == self.slider.maximum():
            self.pause()

    def _announce(self, step: int) -> None:
        self.label.setText(self._steps[step])
        self.step_changed.emit(step)

    def _show_state(self) -> None:
        playing = self._timer.isActive()
        name = "Pause" if playing else "Play"
        self.button.setAccessibleName(name)
        self.button.setToolTip(name)
        # Drawn here because the style's own media icons stay black on a dark palette.
        icon = QPixmap(ICON_PIXELS, ICON_PIXELS)
        icon.fill(Qt.GlobalColor.transparent)
        with QPainter(icon) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().text())
            if playing:
                painter.drawRects([QRectF(12, 8, 14, 48), QRectF(38, 8, 14, 48)])
            else:
                painter.drawPolygon([QPointF(14, 6), QPointF(56, 32), QPointF(14, 58)])
        self.button.setIcon(QIcon(icon))
