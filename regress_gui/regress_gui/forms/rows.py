"""A repeatable group of rows, such as the parameters of a formula."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from regress_core.contract.schema import ParamField
from regress_gui.forms.control import Control, ValueBox, parse_value, value_text
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import ElidedLabel, Label, explain, tooltip
from regress_gui.widgets.layouts import STRETCH, clear, column, row

BOX_PADDING = 12


class RowsControl(Control):
    """The control for a list of records, one to a row.

    It shows the rows that the method chose, if it chose any, and sends all back on any edit.
    """

    def __init__(self, field: ParamField) -> None:
        super().__init__(field)
        self._columns = [each for each in field.columns if not each.needs_groups]
        self._rows: list[dict[str, Any]] = []
        self.cells: list[dict[str, ValueBox | QCheckBox]] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        self._add = link("Add", "Add a row.", lambda: self.edited.emit([*self._rows, {}]))
        reset = link("Reset", "Go back to the default rows.", lambda: self.edited.emit([]))
        layout = column(row(self._title(), STRETCH, self._add, reset), self._grid)
        layout.setSpacing(2)
        self.setLayout(layout)

    def set_grouped(self, grouped: bool) -> None:
        columns = [each for each in self.field.columns if grouped or not each.needs_groups]
        if len(columns) != len(self._columns):
            self._grid.setColumnStretch(len(self._columns) - 1, 0)
            self._columns = columns
            self._build()

    def show_value(self, value: Any, chosen: Any) -> None:
        rows = chosen or value
        self._rows = [dict(each) for each in rows or () if isinstance(each, dict)]
        self._add.setVisible(not chosen)
        if len(self._rows) != len(self.cells):
            self._build()
        for values, cells in zip(self._rows, self.cells, strict=True):
            for field in self._columns:
                cell, shown = cells[field.name], values.get(field.name, field.default)
                if isinstance(cell, QCheckBox):
                    cell.setChecked(bool(shown))
                else:
                    cell.show_text(value_text(shown, digits=6))
        self._share_width()

    def _share_width(self) -> None:
        """In proportion to what each column holds, so that empty ones do not clip the others."""
        measure = self.fontMetrics().horizontalAdvance
        for place, field in enumerate(self._columns):
            boxes = (cells[field.name] for cells in self.cells)
            texts = [field.title, *(box.text() for box in boxes)]
            padding = 0 if field.kind == "switch" else BOX_PADDING
            self._grid.setColumnStretch(place, max(map(measure, texts)) + padding)

    def _build(self) -> None:
        clear(self._grid)
        self.cells = [{} for _ in self._rows]
        for place, field in enumerate(self._columns if self._rows else ()):
            heading = (Label if field.kind == "switch" else ElidedLabel)(field.title, "muted")
            heading.setIndent(4 if field.kind == "switch" else 0)
            heading.setToolTip(tooltip(field.description))
            self._grid.addWidget(heading, 0, place)
        previous: QWidget = self._add.nextInFocusChain() or self._add
        for index, cells in enumerate(self.cells):
            for place, field in enumerate(self._columns):
                cell = cells[field.name] = self._cell(index, field)
                self._grid.addWidget(cell, index + 1, place)
                if field.kind == "switch":
                    self._grid.setAlignment(cell, Qt.AlignmentFlag.AlignCenter)
                QWidget.setTabOrder(previous, cell)
                previous = cell

    def _cell(self, index: int, field: ParamField) -> ValueBox | QCheckBox:
        name, change = f"{field.title} of row {index + 1}", partial(self._change, index, field.name)
        if field.kind == "switch":
            box = QCheckBox()
            explain(box, name, field.description)
            box.clicked.connect(lambda: change(box.isChecked()))
            return box
        entry = ValueBox(name, field.description)
        entry.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        entry.entered.connect(
            lambda text: change(text if field.kind == "text" else parse_value(text))
        )
        return entry

    def _change(self, index: int, name: str, value: Any) -> None:
        rows = [dict(each) for each in self._rows]
        rows[index][name] = value
        self.edited.emit(rows)
