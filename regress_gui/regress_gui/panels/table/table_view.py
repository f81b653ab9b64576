"""Rows of data that can be scrolled, sorted, picked and copied, however many there are."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from regress_core.base import Array
from regress_core.sheet.entering import cell_text
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.table import Table
from regress_gui.panels.table.table_model import TableModel, sorted_rows
from regress_gui.session.document import NO_ROWS
from regress_gui.widgets.labels import explain
from regress_gui.widgets.tables import CELL_PADDING, copy_cells, style_table
from regress_gui.widgets.text_size import follow_text_size
from regress_gui.widgets.threads import in_thread

MEASURED_ROWS = 20
MEASURED_COLUMNS = 100
NARROWEST_COLUMN, WIDEST_COLUMN = 60, 420
MOST_CELLS_COPIED = 200_000


class RowNumbers(QHeaderView):
    """A header that is sized from its last number, where Qt's would measure two hundred."""

    def __init__(self, rows: TableModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._rows = rows
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        table = self._rows.table
        last = table.line(table.n_rows - 1) if table and table.n_rows else 0
        digits = "0" * len(str(last))
        return QSize(self.fontMetrics().horizontalAdvance(digits) + 2 * CELL_PADDING, 0)


class TableView(QTableView):
    """A read-only view of a `Table`. `refused` says why something could not be done."""

    rows_picked = Signal(object)
    refused = Signal(str)

    def __init__(self, name: str, *, digits: int, model: type[TableModel] = TableModel) -> None:
        super().__init__()
        explain(self, name)
        self.rows = model(self.horizontalHeader(), digits)
        self.setVerticalHeader(RowNumbers(self.rows))
        self.setModel(self.rows)
        style_table(self)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # Sharing the view's selection, a header would visit every selected row to paint itself.
            header.setSelectionModel(QItemSelectionModel(self.rows, self))
        header = self.horizontalHeader()
        header.setSortIndicatorClearable(True)
        header.sectionPressed.disconnect()
        follow_text_size(self, self._size_columns)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(lambda: self.rows_picked.emit(self.picked()))

    def show_table(self, table: Table | None) -> None:
        if table is self.rows.table:
            return
        self.rows.show_table(table)
        self.scrollToTop()
        self.horizontalScrollBar().setValue(0)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._size_columns()

    def _size_columns(self, *, only_wider: bool = False) -> None:
        measure, model = self.fontMetrics().horizontalAdvance, self.rows
        for place in range(min(model.columnCount(), MEASURED_COLUMNS)):
            top = range(min(model.rowCount(), MEASURED_ROWS))
            widths = [measure(model.data(model.index(row, place)) or "") for row in top]
            title = measure(model.headerData(place, Qt.Orientation.Horizontal)) + CELL_PADDING
            width = min(max(title, *widths, NARROWEST_COLUMN) + CELL_PADDING, WIDEST_COLUMN)
            self.setColumnWidth(place, max(width, only_wider * self.columnWidth(place)))

    def selected_spans(self) -> list[tuple[Array, range]]:
        """The table's rows and the columns' positions, for each block that is selected."""
        selection, order = self.selectionModel().selection(), self.rows.order
        n_rows = self.rows.table.n_rows if self.rows.table else 0
        spans = []
        for span in map(selection.at, range(selection.count())):
            places = np.arange(span.top(), min(span.bottom() + 1, n_rows))
            rows = places if order is None else order[places]
            spans.append((rows, range(span.left(), span.right() + 1)))
        return spans

    def picked(self) -> Array:
        """The table's rows that are selected in this view."""
        return np.concatenate([NO_ROWS, *(rows for rows, _ in self.selected_spans())])

    def copy(self) -> bool:
        """Rows of a table that is picked by rows, or the whole of any, come with the names."""
        table, spans, rows = self.rows.table, self.selected_spans(), self.picked()
        if table is None or not spans:
            return False
        columns = [table.columns[p] for p in sorted({p for _, places in spans for p in places})]
        if len(rows) * len(columns) > MOST_CELLS_COPIED:
            self.refused.emit(f"At most {MOST_CELLS_COPIED:,} cells can be copied. Export a CSV.")
            return False
        is_whole = (len(rows), len(columns)) == (table.n_rows, len(table.columns))
        by_rows = self.selectionBehavior() == QTableView.SelectionBehavior.SelectRows
        options = ReadOptions() if by_rows else table.reading.options
        cells = ([cell_text(c, row, options) for c in columns] for row in dict.fromkeys(rows))
        copy_cells([*[table.names] * (by_rows or is_whole), *cells])
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def _sort(self, place: int, order: Qt.SortOrder) -> None:
        table = self.rows.table
        if table is None or place < 0:
            self._reorder(None)
            return

        def finish(rows: Array) -> None:
            header = self.horizontalHeader()
            wanted = (self.rows.table, header.sortIndicatorSection(), header.sortIndicatorOrder())
            if wanted == (table, place, order):
                self._reorder(rows)

        descending = order == Qt.SortOrder.DescendingOrder
        in_thread(self, partial(sorted_rows, table.columns[place], descending), finish)

    def _reorder(self, order: Array | None) -> None:
        self.rows.order = order
        self._drop_own_selection()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.viewport().update()

    def _drop_own_selection(self) -> None:
        with QSignalBlocker(self.selectionModel()):
            self.selectionModel().clearSelection()
        self.viewport().update()
