"""Adding a computed column, or changing one."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from regress_core.base.errors import InputError
from regress_core.project.computed import with_computed, without_computed
from regress_core.project.project import Project
from regress_core.sheet.entering import cell_value
from regress_core.sheet.names import clean_name, unique_names
from regress_core.sheet.table import Column
from regress_gui.session.document import Document
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import Label, explain, notice
from regress_gui.widgets.layouts import STRETCH, column, labelled
from regress_gui.widgets.theme import MARGIN

PAUSE_MS = 300
VALUES_SHOWN = 5
EXAMPLES = """For example:
    1 / kelvin
    "mass (g)" / max("mass (g)")
    if(age >= 65 and site == 'north', 'at risk', 'other')
    month(date), or date - min(date) in days
Double quotes hold a column's name, and single quotes a label or a date."""


class ComputeDialog(Dialog):
    """The name and the expression, with the first values or the mistake shown as one types."""

    def __init__(self, document: Document, parent: QWidget | None, name: str | None = None) -> None:
        super().__init__(parent, "Computed column")
        self._document, self._is_new = document, name is None
        project = document.project
        self.name = QLineEdit(name or unique_names([*project.table.names, "computed"])[-1])
        self.name.setEnabled(self._is_new)
        self.name.selectAll()
        self.expression = QLineEdit(project.sheet.computed.get(name or "", ""))
        explain(self.name, "Name")
        explain(self.expression, "Expression")
        self.preview, self.error = Label(wrap=True), notice("error")
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._try)
        for box in (self.name, self.expression):
            box.textEdited.connect(lambda: self._pause.start())
        buttons = self.cancel_or("Add" if self._is_new else "Change", self._compute)
        if not self._is_new:
            delete = buttons.addButton("Delete", QDialogButtonBox.ButtonRole.DestructiveRole)
            delete.clicked.connect(self._delete)
        form, examples = labelled(self.name, self.expression), Label(EXAMPLES, "muted")
        self.setLayout(
            column(form, self.preview, self.error, STRETCH, examples, buttons, margin=MARGIN)
        )
        line = self.fontMetrics().height()
        self.resize(34 * line, self.sizeHint().height() + 4 * line)  # with room for a mistake
        self._try()

    def _changed(self) -> Project | None:
        project, name = self._document.project, clean_name(self.name.text())
        self.preview.clear()
        try:
            if self._is_new and name in project.sheet.computed:
                raise InputError(f"There is already a column “{name}”. Choose another name.")
            project = with_computed(project, name, self.expression.text())
        except InputError as error:
            self.error.say(str(error))
            return None
        self.error.say("")
        self.preview.setText(_describe(project.table.column(name)))
        return project

    def _try(self) -> None:
        if self.expression.text().strip():
            self._changed()

    def _compute(self) -> None:
        if project := self._changed():
            self._document.edit(f"Compute {self.name.text()}", project)
            self.accept()

    def _delete(self) -> None:
        try:
            project = without_computed(self._document.project, self.name.text())
        except InputError as error:
            self.error.say(str(error))
            return
        self._document.edit(f"Delete {self.name.text()}", project)
        self.accept()


def _describe(computed: Column) -> str:
    n_rows = len(computed.values)
    values = [cell_value(computed, row) for row in range(min(n_rows, VALUES_SHOWN))]
    texts = [(value or "–") if isinstance(value, str) else f"{value:.6g}" for value in values]
    first = ",  ".join([*texts, *["…"] * (n_rows > VALUES_SHOWN)])
    return "\n".join([f"= {first}", *computed.warnings[-1:]])
