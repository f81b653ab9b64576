"""Renaming, retyping and deleting a column, for its menu in the list and in the table."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from regress_core.base.errors import InputError
from regress_core.sheet.options import Kind
from regress_core.sheet.table import Column
from regress_gui.session import sheet_edits
from regress_gui.session.document import Document
from regress_gui.widgets import layouts
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import explain, notice
from regress_gui.widgets.theme import MARGIN

KIND_TITLES: dict[Kind, str] = {"number": "Number", "category": "Category", "date": "Date"}
AS_WRITTEN = "007 becomes the label 7. To keep it as written, use File → Import settings."


def add_column_changes(menu: QMenu, document: Document, column: Column, parent: QWidget) -> None:
    name = column.name

    def attempt(edit: Callable[[], None]) -> None:
        try:
            edit()
        except InputError as error:
            document.refused.emit(str(error))

    if not column.expression:
        kinds = menu.addMenu("Type")
        for kind, title in KIND_TITLES.items():
            action = kinds.addAction(title)
            action.setCheckable(True)
            action.setChecked(kind == column.kind)
            if (column.kind, kind) == ("number", "category") and document.project.source.origin:
                action.setToolTip(AS_WRITTEN)
                kinds.setToolTipsVisible(True)
            if kind != column.kind:
                retype = partial(sheet_edits.retype_column, document, name, kind)
                action.triggered.connect(lambda _=False, edit=retype: attempt(edit))
    menu.addAction("Rename…", lambda: RenameDialog(document, name, parent).open())
    delete = partial(sheet_edits.delete_column, document, name)
    menu.addAction("Delete column", lambda: attempt(delete))


class RenameDialog(Dialog):
    """A box for a column's new name."""

    def __init__(self, document: Document, name: str, parent: QWidget) -> None:
        super().__init__(parent, "Rename column")
        self._document, self._old = document, name
        self.name, self.error = QLineEdit(name), notice("error")
        self.name.selectAll()
        explain(self.name, "Name")
        buttons = self.cancel_or("Rename", self._rename)
        form = layouts.labelled(self.name)
        self.setLayout(layouts.column(form, self.error, buttons, margin=MARGIN))
        self.setMinimumWidth(22 * self.fontMetrics().height())

    def _rename(self) -> None:
        try:
            sheet_edits.rename_column(self._document, self._old, self.name.text())
        except InputError as error:
            self.error.say(str(error))
            self.adjustSize()
        else:
            self.accept()
