"""The view of the table that is being fitted."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker

from regress_core.base import Array
from regress_core.sheet.filtering import rows_left_out
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Table
from regress_gui.panels.table.sheet_model import SheetModel
from regress_gui.panels.table.table_view import TableView
from regress_gui.session.document import NO_ROWS, Document
from regress_gui.widgets.threads import in_thread

Selecting = QItemSelectionModel.SelectionFlag


class DataTable(TableView):
    """The document's table, with its selection, its exclusions and its filter."""

    rows: SheetModel

    def __init__(self, document: Document) -> None:
        super().__init__("Data table", digits=10, model=SheetModel)
        self._sheet: Sheet | None = None
        self._document = document
        self._picking = self._is_following = False
        self._excluded: object = None
        self._excluded_rows = self._filtered_rows = NO_ROWS
        self._filter: object = None
        self.rows_picked.connect(self._pick)
        document.changed.connect(self._show)
        document.selection_changed.connect(self._show_selection)

    def _show(self) -> None:
        project = self._document.project
        if project.table is not self.rows.table:
            before, self._sheet, self.rows.tally = self._sheet, project.sheet, project.sheet.tally
            if before and project.sheet.has_rows_of(before):
                self._follow(project.table)
            else:
                self.show_table(project.table)
        if (project.table, project.analysis.excluded) != self._excluded:
            self._excluded = project.table, project.analysis.excluded
            self._excluded_rows = project.table.find_rows(project.analysis.excluded)
            self._mark()
        if (wanted := (project.table, project.analysis.where)) != self._filter:
            self._filter = wanted
            self._grey(wanted, NO_ROWS)
            if project.analysis.where:
                work, then = partial(rows_left_out, *wanted), partial(self._grey, wanted)
                in_thread(self, work, then, lambda _: None)  # the fit says what is wrong with it

    def _follow(self, table: Table) -> None:
        """After an edit the scroll and the order stay, and the current cell stays in its row."""
        old, here, model = self.rows.table, self.currentIndex(), self.rows
        assert old
        position, place, header = here.row(), here.column(), self.horizontalHeader()
        row = model.row_at(position) if 0 <= position < old.n_rows else None
        same_shape = (old.n_rows, len(old.columns)) == (table.n_rows, len(table.columns))
        self._is_following = True
        model.follow(table)
        if len(table.columns) != len(old.columns) and header.sortIndicatorSection() >= 0:
            name = old.names[min(header.sortIndicatorSection(), len(old.columns) - 1)]
            with QSignalBlocker(header):
                section = table.names.index(name) if name in table.names else -1
                header.setSortIndicator(section, header.sortIndicatorOrder())
        if row is not None and not same_shape:
            if (row := int(table.find_ids(old.ids_of(np.array(row))))) >= 0:
                position = row if model.order is None else int(np.argmax(model.order == row))
            index = model.index(min(position, table.n_rows), min(place, len(table.columns) - 1))
            if index != self.currentIndex() or table.n_rows < old.n_rows:
                self.setAutoScroll(False)
                self.selectionModel().setCurrentIndex(index, Selecting.Clear)
                self.setAutoScroll(True)
        self._is_following = False
        self._size_columns(only_wider=True)
        self.verticalHeader().viewport().update()

    def _grey(self, wanted: object, rows: Array) -> None:
        if wanted == self._filter:
            self._filtered_rows = rows
            self._mark()

    def _mark(self) -> None:
        self.rows.mark(self._document.selection, self._excluded_rows, self._filtered_rows)
        self.viewport().update()

    def _pick(self, rows: Array) -> None:
        if self._is_following:
            return
        self._picking = True
        self._document.select(rows)
        self._picking = False

    def _show_selection(self) -> None:
        self._mark()
        if self._picking or self.rows.table is not self._document.project.table:
            return
        self._drop_own_selection()
        if len(selection := self._document.selection):
            order, first = self.rows.order, int(selection[0])
            place = first if order is None else int(np.argmax(order == first))
            self.scrollTo(self.rows.index(place, max(self.columnAt(0), 0)))
