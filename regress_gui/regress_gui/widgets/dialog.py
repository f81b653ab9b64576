"""What the window's dialogs share."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from regress_gui.widgets.text_size import text_scale

Button = QDialogButtonBox.StandardButton
FRAME = QSize(4, 30)  # what a desktop draws around a window


class Dialog(QDialog):
    """A dialog that is deleted when it closes, unless it is `kept`."""

    def __init__(self, parent: QWidget | None, title: str, *, kept: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, not kept)

    def start_at(self, width: int, height: int = 0) -> None:
        """Take this size, grown with the text as far as the screen allows, and fit wrapped text."""
        size = QSize(width, height) * text_scale()
        size.setHeight(max(size.height(), self.heightForWidth(size.width())))
        self.resize(on_screen(self, size))

    def close_button(self) -> QDialogButtonBox:
        buttons = QDialogButtonBox(Button.Close)
        buttons.rejected.connect(self.reject)
        return buttons

    def cancel_or(self, title: str, act: Callable[[], object]) -> QDialogButtonBox:
        """Cancel, and a default button whose `act` must itself accept the dialog."""
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.button(Button.Ok).setText(title)
        buttons.accepted.connect(act)
        buttons.rejected.connect(self.reject)
        return buttons


def on_screen(window: QWidget, size: QSize) -> QSize:
    return size.boundedTo(window.screen().availableGeometry().size() - FRAME)
