"""A small read-only table of figures."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem, QToolTip

from regress_core.export.sheets import as_cell_text
from regress_gui.widgets.labels import explain, tooltip

CELL_PADDING = 10
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Cell:
    """`exact` is what a copy gives, in place of the rounded `text`.

    A `wide` cell runs on to the end of its row. The column of a `minor` heading gives way to the
    first column when there is no room for both.
    """

    text: str = ""
    description: str = ""
    exact: float | None = None
    bold: bool = False
    wide: bool = False
    minor: bool = False


def style_table(view: QTableView) -> None:
    """The row height and manners that all tables share."""
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.horizontalHeader().setHighlightSections(False)
    rows = view.verticalHeader()
    rows.setHighlightSections(False)
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setMinimumSectionSize(1)
    rows.setDefaultSectionSize(view.fontMetrics().height() + 4)


def sort_mark(header: QHeaderView, column: int) -> str:
    """For a sorted column's title. Qt's own arrow is drawn over titles that are aligned right."""
    if header.sortIndicatorSection() != column:
        return ""
    return " ▴" if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else " ▾"


def copy_cells(rows: Iterable[Iterable[str | float]]) -> None:
    """Put cells on the clipboard for a spreadsheet, in which text must stay text."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [as_cell_text(cell) if isinstance(cell, str) else cell for cell in cells] for cells in rows
    )
    QGuiApplication.clipboard().setText(text.getvalue())


class Grid(QTableWidget):
    """The first column takes the spare width. With `max_rows`, it is as tall as its contents."""

    def __init__(self, name: str, *, max_rows: int | None = None) -> None:
        super().__init__()
        self.cells: list[Sequence[Cell]] = []
        self._headings: Sequence[Cell] = ()
        self.is_stale = False
        self._max_rows = max_rows
        self._width_wanted = 0
        explain(self, name)
        style_table(self)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # terms often differ only at the end
        self.verticalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(30)
        if max_rows:
            self.setProperty("role", "card")
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fill(self, headings: Sequence[Cell], rows: Sequence[Sequence[Cell]]) -> None:
        if headings == self._headings and list(rows) == self.cells:
            return
        before = self.cells
        if headings != self._headings:
            self._set_headings(headings)
            before = []
        self.cells = list(rows)
        self.setRowCount(len(rows))
        self.clearSpans()
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell.wide:
                    self.setSpan(row, column, 1, len(cells) - column)
                if row >= len(before) or before[row][column] != cell:
                    self.setItem(row, column, self._item(cell, column))
        self._fit_contents()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            return super().keyPressEvent(event)
        chosen = sorted(index.row() for index in self.selectionModel().selectedRows())
        self.copy(chosen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room_for_names()

    def copy(self, chosen: Sequence[int] = ()) -> None:
        """These rows, or else all of them, at full precision."""
        if self.is_stale:
            QToolTip.showText(self.mapToGlobal(self.rect().center()), "These are not final yet.")
            return
        rows = [self._headings, *([self.cells[row] for row in chosen] or self.cells)]
        copy_cells([c.text if c.exact is None else c.exact for c in cells] for cells in rows)

    def _set_headings(self, headings: Sequence[Cell]) -> None:
        self._headings = headings
        self.setColumnCount(len(headings))
        for column, heading in enumerate(headings):
            self.setHorizontalHeaderItem(column, self._item(heading, column))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _item(self, cell: Cell, column: int) -> QTableWidgetItem:
        item = QTableWidgetItem(cell.text)
        item.setToolTip(tooltip(cell.description))
        item.setTextAlignment(RIGHT if column and not cell.wide else LEFT)
        if cell.bold:
            font = self.font()
            font.setBold(True)
            item.setFont(font)
        return item

    def _fit_contents(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        padding = CELL_PADDING * (1 if self._max_rows else 2)  # a card is short of width
        self._width_wanted = max((measure(row[0].text) for row in self.cells), default=0) + padding
        for column, heading in list(enumerate(self._headings))[1:]:
            texts = [
                heading.text,
                *(row[column].text for row in self.cells if not row[column].wide),
            ]
            width = max(map(measure, texts)) + padding
            self.setColumnWidth(column, width)
            self._width_wanted += width
        self._make_room_for_names()
        if self._max_rows:
            self.ensurePolished()
            header = self.horizontalHeader()
            self.setFixedHeight(
                min(len(self.cells), self._max_rows) * self.verticalHeader().defaultSectionSize()
                + (0 if header.isHidden() else header.sizeHint().height())
                + 2 * self.frameWidth()
            )

    def _make_room_for_names(self) -> None:
        tight = self._width_wanted > self.viewport().width()
        for column, heading in enumerate(self._headings):
            self.setColumnHidden(column, tight and heading.minor)
