"""The technical details of an unexpected error, to copy into a report."""

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from regress_core.worker.messages import Failure
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.faults import log_file
from regress_gui.widgets.labels import Label, explain
from regress_gui.widgets.layouts import column
from regress_gui.widgets.theme import MARGIN


class DetailsDialog(Dialog):
    """A dialog of text to read and copy."""

    def __init__(self, parent: QWidget, failure: Failure) -> None:
        super().__init__(parent, "Error details")
        details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        details.setPlainText(failure.details)
        details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        explain(details, "Details")
        buttons = self.close_button()
        copy = buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(failure.details))
        message = Label(failure.message, wrap=True)
        logged = Label(f"This is also in {log_file()}", "muted", wrap=True)
        self.setLayout(column(message, details, logged, buttons, margin=MARGIN))
        self.start_at(720, 420)
