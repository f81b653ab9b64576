"""A table for Qt's views, which formats only the cells on screen."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QHeaderView

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.sheet.entering import cell_value
from regress_core.sheet.table import Column, Table
from regress_gui.session.document import NO_ROWS
from regress_gui.widgets.labels import tooltip
from regress_gui.widgets.tables import LEFT, RIGHT, ROOT, Index, sort_mark

Role = Qt.ItemDataRole
SAMPLED_ROWS = 30
ROUNDED_DIGITS = 6
FEWEST_DIGITS, MOST_DIGITS = 4, 15
MOST_DECIMALS = 9
SMALLEST_PLAIN = 1e-4
HUGE_RATIO = 100
# Labels stand at the left of their cells, and numbers at the right of the cells before them.
INDENT = "\N{EM SPACE}"
# Looking up one of Qt's enums is slow, and `data` is called thousands of times a frame.
DISPLAY, ALIGNMENT, FONT = int(Role.DisplayRole), int(Role.TextAlignmentRole), int(Role.FontRole)
INK, PAPER, TOOLTIP = int(Role.ForegroundRole), int(Role.BackgroundRole), int(Role.ToolTipRole)
ANSWERED = frozenset({DISPLAY, ALIGNMENT, FONT, INK, PAPER, TOOLTIP})


class TableModel(QAbstractTableModel):
    """`order` lists the table's rows from the top down; None leaves them as they are."""

    spare_rows = 0

    def __init__(self, header: QHeaderView, digits: int) -> None:
        super().__init__(header.parent())
        self._header = header
        self.table: Table | None = None
        self.order: Array | None = None
        self._digits = digits
        self._shape = (0, 0)
        self._decimals: dict[int, tuple[int, bool]] = {}
        self._selected = self._excluded = self._filtered = NO_ROWS
        self._struck = QFont()
        self._struck.setStrikeOut(True)

    def show_table(self, table: Table | None) -> None:
        self.beginResetModel()
        self.table, self.order = table, None
        self._shape = (table.n_rows + self.spare_rows, len(table.columns)) if table else (0, 0)
        self._decimals = {}
        self.endResetModel()

    def mark(self, selected: Array, excluded: Array, filtered: Array) -> None:
        """All are sorted rows of the table. The view must then be repainted."""
        self._selected, self._excluded, self._filtered = selected, excluded, filtered

    def row_at(self, position: int) -> int:
        return position if self.order is None else int(self.order[position])

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._shape[1]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in ANSWERED or self.table is None:
            return None
        column, row = self.table.columns[index.column()], self.row_at(index.row())
        if role in (DISPLAY, TOOLTIP):
            value = cell_value(column, row)
            if role == TOOLTIP:
                return tooltip(str(value))
            if isinstance(value, str):
                return value and self._indent(index.column()) + value
            return self._write(value, index.column())
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        greyed = role == INK and _holds(self._filtered, row)
        if not (greyed or _holds(self._selected if role == PAPER else self._excluded, row)):
            return None
        if role == FONT:
            return self._struck
        palette = QGuiApplication.palette()
        if role == INK:
            return palette.color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
        tint = palette.color(QPalette.ColorRole.Highlight)
        tint.setAlpha(50)
        return tint

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if self.table is None or role not in (DISPLAY, ALIGNMENT, TOOLTIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            row = self.row_at(section)
            if role == TOOLTIP:
                return self.table.locate(row).capitalize()
            return str(self.table.line(row)) if role == DISPLAY else RIGHT
        column = self.table.columns[section]
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        title = f"{column.name} ({column.unit})" if column.unit else column.name
        if role == TOOLTIP:
            return tooltip(title)
        return self._indent(section) + title + sort_mark(self._header, section)

    def _indent(self, place: int) -> str:
        assert self.table
        columns = self.table.columns
        follows_number = place == 0 or columns[place - 1].kind == "number"  # the first, its row's
        return INDENT if follows_number and columns[place].kind != "number" else ""

    def _write(self, value: float, place: int) -> str:
        """With as many decimals as the top of the column has, so that the points line up."""
        if place not in self._decimals and self.table:
            self._decimals[place] = _decimals_of(self.table.columns[place].values, self._digits)
        decimals, rounded = self._decimals[place]
        if value == 0 or SMALLEST_PLAIN <= abs(value) < 10.0 ** (MOST_DIGITS - decimals):
            lined_up = f"{value + 0.0:.{decimals}f}"
            keeps_enough = rounded and abs(value) >= 10.0 ** (FEWEST_DIGITS - 1 - decimals)
            if keeps_enough or float(lined_up) == value:
                return lined_up.replace("-", "−")
        return format_number(value, ROUNDED_DIGITS if rounded else self._digits)


def _decimals_of(values: Array, digits: int) -> tuple[int, bool]:
    """The decimals that show these values whole or, if that takes over `digits`, rounded.

    A few huge or tiny values have no say.
    """
    sizes = np.abs(values[:SAMPLED_ROWS])
    sizes = np.sort(sizes[np.isfinite(sizes) & (sizes >= SMALLEST_PLAIN)])
    if not len(sizes):
        return 0, True
    top = sizes[sizes / HUGE_RATIO <= sizes[(len(sizes) - 1) // 2]]
    whole_digits = math.floor(math.log10(top[-1])) + 1
    for decimals in range(min(max(digits - whole_digits, 1), MOST_DECIMALS + 1)):
        if all(round(value, decimals) == value for value in top.tolist()):
            return decimals, False
    return min(max(ROUNDED_DIGITS - whole_digits, 0), MOST_DECIMALS), True


def sorted_rows(column: Column, descending: bool) -> Array:
    """Missing values come last either way."""
    keys = np.where(column.present(), column.values, np.nan)
    return np.argsort(-keys if descending else keys, kind="stable")


def _holds(rows: Array, row: int) -> bool:
    return len(rows) > 0 and row <= rows[-1] and bool(rows[rows.searchsorted(row)] == row)
