"""Choosing the columns to stack."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from regress_core.base.errors import InputError
from regress_core.sheet.stacking import Stack
from regress_gui.session.document import Document
from regress_gui.session.role_edits import restack
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import Label, explain, notice
from regress_gui.widgets.layouts import column
from regress_gui.widgets.theme import MARGIN


class StackDialog(Dialog):
    """The columns of numbers, with all but the first ticked."""

    def __init__(self, document: Document, parent: QWidget | None) -> None:
        super().__init__(parent, "Stack columns")
        self._document = document
        self.list, self.error = QListWidget(), notice("error")
        explain(self.list, "Columns to stack")
        table = document.project.table
        for each in table.columns:
            if each.kind == "number" and not each.expression:
                item = QListWidgetItem(each.name, self.list)
                is_x = self.list.count() == 1 and each is table.columns[0]
                item.setCheckState(Qt.CheckState.Unchecked if is_x else Qt.CheckState.Checked)
        buttons = self.cancel_or("Stack", self._stack)
        about = Label(
            "Tick the columns that hold the same measurement. They become one y. Replicates "
            "such as A_1 and A_2 share a curve, and other names each get their own.",
            wrap=True,
        )
        self.setLayout(column(about, self.list, self.error, buttons, margin=MARGIN))

    def _stack(self) -> None:
        items, project = map(self.list.item, range(self.list.count())), self._document.project
        names = [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
        try:
            restack(self._document, Stack.of(project.table, names))
        except InputError as error:
            self.error.say(str(error))
        else:
            self.accept()
