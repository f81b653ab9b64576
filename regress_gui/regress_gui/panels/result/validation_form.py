"""Choosing how fits are validated."""

from typing import Any

from PySide6.QtCore import Signal

from regress_core.base.errors import InputError
from regress_core.contract.params import parse_params
from regress_core.contract.schema import ParamField
from regress_core.project.validation import Validation
from regress_gui.forms.form import ParamsForm
from regress_gui.session.document import Document
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import ElidedLabel
from regress_gui.widgets.layouts import STRETCH, Fold, boxed, column, row


class ValidationForm(Fold):
    """The scheme of validation, and its test file."""

    test_file_wanted = Signal()

    def __init__(self, document: Document) -> None:
        self.form = ParamsForm(Validation.model_json_schema())
        self._file = ElidedLabel(role="muted")
        self.choose = link("Choose…", "Pick a table with the same columns, to test the model on.")
        self._file_row = boxed(row(self._file, STRETCH, self.choose))
        super().__init__("Validation settings", column(self.form, self._file_row))
        self._document = document
        self.choose.clicked.connect(self.test_file_wanted)
        self.form.edited.connect(self._edit)
        self.form.dragging.connect(document.set_dragging)
        self._shown: object = None
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        project = self._document.project
        wanted = project.analysis.validation, project.test_table
        if wanted != self._shown or self.form.error.text():
            self._shown = wanted
            self._show()

    def _show(self) -> None:
        project = self._document.project
        self.form.show_values(dict(project.analysis.validation), {})
        self.form.show_error(None, "")
        self._file.setText(project.test_table.name if project.test_table else "No test file")
        self._file_row.setVisible(project.analysis.validation.scheme == "test-table")

    def _edit(self, field: ParamField, value: Any) -> None:
        project = self._document.project
        try:
            validation = parse_params(
                Validation, {**dict(project.analysis.validation), field.name: value}
            )
        except InputError as error:
            self.form.show_error(field.name, str(error))
            return
        if validation.scheme == "test-table" and project.test_table is None:
            self._show()  # the scheme changes once a file has been read
            self.test_file_wanted.emit()
        else:
            self._document.edit("Change validation", project.with_choices(validation=validation))
