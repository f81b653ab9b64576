"""The quantities that the user derives from the coefficients."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from regress_core.export.tables import derived_table
from regress_core.fitting.report import Report
from regress_gui.session.document import Document
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Notices, explain, notice
from regress_gui.widgets.layouts import column
from regress_gui.widgets.result_card import ResultCard

EXAMPLE = "half_life = ln(2) / k"


class DerivedList(QWidget):
    """Their table, and a box in which to write one. Its owner finds a place for the link `add`."""

    begun = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._editing: str | None = None
        self.errors, self.mistake = Notices(), notice("error")
        self.box = QLineEdit(placeholderText=EXAMPLE)
        explain(
            self.box,
            "Derived quantity",
            'A name, "=", and a formula in the coefficients. Put "quotes" round a term that has '
            "spaces or signs. Enter adds it, and Esc cancels.",
        )
        self.add = link(
            "Derive…",
            "Compute a quantity from the coefficients, with its error and interval.",
            lambda: self._begin(None),
        )
        self.edit = link("Edit", "Change the selected quantity.", self._edit)
        self.remove = link("Remove", "Remove the selected quantity.", self._remove)
        self.card = ResultCard(self.edit, self.remove)
        self.setLayout(column(self.card, self.errors, self.box, self.mistake))
        self.box.editingFinished.connect(self._enter)
        self.card.grid.activated.connect(self._edit)
        self.card.grid.itemSelectionChanged.connect(self._show_links)
        document.opened.connect(self._end)
        self._end()

    def show_report(self, report: Report) -> None:
        self.add.setVisible(report.has_estimates)
        self.card.show_table(derived_table(report.derived))
        self.errors.say([(each.error, "error") for each in report.derived if each.error])
        self._show_links()
        self._show_if_used()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            return super().keyPressEvent(event)
        self._end()

    def _chosen(self) -> str | None:
        """The selected quantity, or the only one."""
        grid = self.card.grid
        if self.card.isHidden():
            return None
        rows = (
            [0] if len(grid.cells) == 1 else [i.row() for i in grid.selectionModel().selectedRows()]
        )
        name = grid.cells[rows[0]][0].text if len(rows) == 1 else None
        return name if name in self._document.analysis.derived else None

    def _show_links(self) -> None:
        for each in (self.edit, self.remove):
            each.setEnabled(self._chosen() is not None)

    def _edit(self) -> None:
        if name := self._chosen():
            self._begin(name)

    def _remove(self) -> None:
        if name := self._chosen():
            others = {k: v for k, v in self._document.analysis.derived.items() if k != name}
            self._document.edit(
                f"Remove {name}", self._document.project.with_choices(derived=others)
            )

    def _begin(self, name: str | None) -> None:
        self._editing = name
        self.box.setText(f"{name} = {self._document.analysis.derived[name]}" if name else "")
        self.box.show()
        self.show()
        self.begun.emit()
        self.box.setFocus()

    def _end(self) -> None:
        self._editing = None
        self.box.clear()
        self.box.hide()
        self.mistake.say("")
        self._show_if_used()

    def _show_if_used(self) -> None:
        self.setHidden(all(each.isHidden() for each in (self.card, self.errors, self.box)))

    def _enter(self) -> None:
        name, _, expression = (part.strip() for part in self.box.text().partition("="))
        derived, replaced = self._document.analysis.derived, self._editing
        if not self.box.text().strip():
            self._end()
        elif not (name and expression):
            self.mistake.say(f"Write a name, “=” and a formula, such as {EXAMPLE}.")
        elif name in derived and name != replaced:
            self.mistake.say(f"There is a quantity “{name}” already. Choose another name.")
        else:
            self._end()
            # An edited one keeps its place, since later ones may use it.
            changed = {name if k == replaced else k: v for k, v in derived.items()}
            project = self._document.project.with_choices(derived=changed | {name: expression})
            self._document.edit(f"Derive {name}", project)
