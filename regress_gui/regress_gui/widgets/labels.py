"""All text on screen, as Qt by itself would take a column called <b>x</b> for markup."""

import html
from collections.abc import Sequence
from typing import Literal, TypeAlias

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QVBoxLayout, QWidget

from regress_gui.widgets.theme import GAP, restyle

TextStyle: TypeAlias = Literal[
    "", "muted", "heading", "title", "answer", "equation", "note", "warning", "error"
]


def tooltip(text: str) -> str:
    """`text` as a tooltip that wraps, and shows every character as it is."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def without_mnemonics(text: str) -> str:
    """For a menu, tab or button, where & would underline the next letter."""
    return text.replace("&", "&&")


def shortened(widget: QWidget, text: str, characters: int) -> str:
    """Cut in the middle to about this width, since long names tend to differ at their ends."""
    measure = widget.fontMetrics()
    room = measure.averageCharWidth() * characters
    return measure.elidedText(text, Qt.TextElideMode.ElideMiddle, room)


def explain(widget: QWidget, name: str, description: str = "") -> None:
    """Give a control its name for screen readers, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(description)
    widget.setToolTip(tooltip(description))


class Label(QLabel):
    """A label of plain text. `role` picks a style from the style sheet."""

    def __init__(self, text: str = "", role: TextStyle = "", *, wrap: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setText(text)
        self.setProperty("role", role)
        if wrap:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.setMinimumWidth(40)  # or one long word would widen the panel

    def say(self, text: str, role: TextStyle | None = None) -> None:
        """Show `text`, or hide if there is none."""
        self.setText(text)
        if role is not None:
            restyle(self, "role", role)
        self.setVisible(bool(text))


def notice(role: TextStyle) -> Label:
    """A wrapped message that is hidden until it has something to `say`."""
    label = Label(role=role, wrap=True)
    label.hide()
    return label


class ElidedLabel(Label):
    """One line that shortens itself rather than widen the window."""

    def __init__(self, text: str = "", role: TextStyle = "", *, keep_end: bool = False) -> None:
        super().__init__(text, role)
        self._cut = Qt.TextElideMode.ElideMiddle if keep_end else Qt.TextElideMode.ElideRight
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), self._cut, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), text)


class Notices(QWidget):
    """A stack of messages, each in the style of its role."""

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[Label] = []
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(GAP)
        self.hide()

    def say(self, messages: Sequence[tuple[str, TextStyle]]) -> None:
        while len(self._labels) < len(messages):
            self._labels.append(notice("note"))
            self._layout.addWidget(self._labels[-1])
        for index, label in enumerate(self._labels):
            label.say(*messages[index] if index < len(messages) else ("", None))
        self.setVisible(bool(messages))

    def texts(self) -> list[str]:
        return [label.text() for label in self._labels if label.text()]
