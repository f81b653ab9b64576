"""The condition that picks the rows to fit."""

from PySide6.QtWidgets import QLineEdit

from regress_core.base.errors import InputError
from regress_core.sheet.filtering import checked_filter
from regress_gui.session.document import Document
from regress_gui.widgets.labels import explain, notice

ABOUT = (
    "Fit only the rows that meet a condition, such as dose > 0 and site == 'north'. "
    "Ctrl-drag across the plot to write a range of x here."
)


class FilterBox(QLineEdit):
    """The box of the filter. `error` shows its mistake."""

    def __init__(self, document: Document) -> None:
        super().__init__(placeholderText="x > 0, or Ctrl-drag the plot", clearButtonEnabled=True)
        self._document = document
        self._where: str | None = None
        explain(self, "Rows", ABOUT)
        self.error = notice("error")
        self.editingFinished.connect(self._apply)
        self.textEdited.connect(self._apply_if_cleared)
        document.opened.connect(self._forget)
        document.changed.connect(self._follow)

    def _forget(self) -> None:
        self._where = None

    def _follow(self) -> None:
        if (where := self._document.analysis.where) != self._where:
            self._where = where
            self.setText(where)
            self.setCursorPosition(0)
            self.error.say("")

    def _apply_if_cleared(self, text: str) -> None:
        if not text:
            self._apply()

    def _apply(self) -> None:
        project, where = self._document.project, self.text().strip()
        if where != project.analysis.where:
            try:
                checked_filter(project.table, where)
            except InputError as error:
                self.error.say(str(error))
                return
            self._where = where  # so that the box stays as it is
            self._document.edit("Filter rows", project.with_choices(where=where))
        self.error.say("")
