"""The document's table for Qt's views: with edited cells marked, and an empty row to type in."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from regress_core.sheet.entering import cell_text, cell_value
from regress_core.sheet.table import Table
from regress_core.sheet.tally import Tally
from regress_gui.panels.table.table_model import (
    ALIGNMENT,
    DISPLAY,
    PAPER,
    TOOLTIP,
    TableModel,
)
from regress_gui.widgets.labels import tooltip
from regress_gui.widgets.tables import RIGHT, ROOT, Index

EDITED = QColor(240, 170, 0, 80)  # sheer, to suit light and dark alike
EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
LAST_HEADING = {DISPLAY: "+", ALIGNMENT: RIGHT, TOOLTIP: "Type here to add a row."}


class SheetModel(TableModel):
    """A table's model that follows edits. `tally` says what each edited cell was."""

    spare_rows = 1
    tally = Tally()

    @property
    def n_rows(self) -> int:
        return self.rowCount() - self.spare_rows

    def follow(self, table: Table) -> None:
        """Show an edited table with no reset, and with its rows in the order that they had."""
        assert self.table
        if self.order is not None and not _has_same_rows(self.table, table):
            kept = table.find_ids(self.table.ids_of(self.order))
            is_new = np.ones(table.n_rows, dtype=bool)
            is_new[kept[kept >= 0]] = False
            self.order = np.append(kept[kept >= 0], np.flatnonzero(is_new))
        (rows, columns), n_rows, n_columns = self._shape, table.n_rows + 1, len(table.columns)
        self.table, self._decimals = table, {}
        if n_rows != rows:
            begin = self.beginInsertRows if n_rows > rows else self.beginRemoveRows
            begin(ROOT, min(rows, n_rows), max(rows, n_rows) - 1)
            self._shape = n_rows, columns
            (self.endInsertRows if n_rows > rows else self.endRemoveRows)()
        if n_columns != columns:
            begin = self.beginInsertColumns if n_columns > columns else self.beginRemoveColumns
            begin(ROOT, min(columns, n_columns), max(columns, n_columns) - 1)
            self._shape = n_rows, n_columns
            (self.endInsertColumns if n_columns > columns else self.endRemoveColumns)()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, n_columns - 1)

    def text_at(self, index: Index) -> str:
        """As it would be typed."""
        if self.table is None or index.row() >= self.n_rows:
            return ""
        column, options = self.table.columns[index.column()], self.table.reading.options
        return cell_text(column, self.row_at(index.row()), options)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        table = self.table
        if table is None or index.row() >= table.n_rows or index.column() >= len(table.columns):
            return None
        if self.tally.cells and role in (PAPER, TOOLTIP):
            column, row = table.columns[index.column()], self.row_at(index.row())
            if was := self.tally.before(column.name, int(table.ids_of(np.array(row)))):
                change = f"{cell_value(column, row)}\nEdited. It was {was}.".lstrip()
                return EDITED if role == PAPER else tooltip(change)
        return super().data(index, role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        table, is_row = self.table, orientation == Qt.Orientation.Vertical
        if table and section >= (table.n_rows if is_row else len(table.columns)):
            return LAST_HEADING.get(role) if is_row else None
        return super().headerData(section, orientation, role)


def _has_same_rows(first: Table, second: Table) -> bool:
    if first.ids is None or second.ids is None:
        return first.ids is second.ids and first.n_rows == second.n_rows
    return np.array_equal(first.ids, second.ids)
