"""The window's one way to draw a result table."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QToolTip,
)

from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.export.table_styles import TABLE_STYLES, TableStyle, write_table
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import explain, tooltip
from regress_gui.widgets.tables import CELL_PADDING, LEFT, RIGHT, copy_cells, copy_text, style_table
from regress_gui.widgets.text_size import follow_text_size

SHORTEST_NAME_CHARACTERS = 10
NAME_LINES = 3


class ResultGrid(QTableWidget):
    """The cells of a result table, read-only.

    The first column takes the spare width, and wraps. With `max_rows`, it is as tall as its rows.
    A right click opens its `copy_menu`. While it `is_stale`, it refuses to be copied.
    """

    def __init__(self, name: str, *, max_rows: int | None = None) -> None:
        super().__init__()
        self.cells: list[list[ResultCell]] = []
        self.is_stale = False
        self._whole = ResultTable("", "", (), ())
        self._columns: Sequence[ResultColumn] = ()
        self._widths: list[int] = []
        self._max_rows = max_rows
        explain(self, name)
        style_table(self)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # terms often differ only at the end
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        if max_rows:
            self.setProperty("role", "card")
        follow_text_size(self, self._measure_columns)
        self.copy_menu = QMenu(self)
        for style, title in TABLE_STYLES.items():
            self.copy_menu.addAction(title, partial(self.copy_as, style))
        self.copy_menu.addSeparator()
        self.copy_menu.addAction("At full precision", lambda: self.copy())

    def copy_button(self) -> QToolButton:
        button = link("Copy ▾", "Copy the table, rounded to its uncertainty or at full precision.")
        button.setMenu(self.copy_menu)
        return button

    def show_table(self, table: ResultTable, whole: ResultTable | None = None) -> None:
        """`whole` is what is copied, if that differs. Only cells that changed are made again."""
        self._whole = whole or table
        rows, before = table.write(brief=True), self.cells
        if table.columns != self._columns:
            self._set_columns(table.columns)
            before = []
        elif rows == before:
            return
        self.cells = rows
        self.setRowCount(len(rows))
        self.clearSpans()
        for index, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                if cell.wide:
                    self.setSpan(index, place, 1, len(cells) - place)
                if index >= len(before) or before[index][place] != cell:
                    self.setItem(index, place, self._item(cell, place))
        self._measure_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            return super().keyPressEvent(event)
        chosen = sorted(index.row() for index in self.selectionModel().selectedRows())
        self.copy(chosen)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.copy_menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_contents()

    def copy(self, chosen: Sequence[int] = ()) -> None:
        """These rows, or else all of them, at full precision."""
        if self._can_copy():
            rows = self._whole.write()
            rows = [rows[index] for index in chosen] or rows
            values = ([c.text if c.value is None else c.value for c in cells] for cells in rows)
            copy_cells([[each.title for each in self._whole.columns], *values])

    def copy_as(self, style: TableStyle) -> None:
        """A program that takes no rich text gets that as tab-separated text."""
        if self._can_copy():
            text = write_table(self._whole, "tsv" if style == "html" else style)
            copy_text(text, write_table(self._whole, style) if style == "html" else "")

    def _can_copy(self) -> bool:
        if self.is_stale:
            QToolTip.showText(self.mapToGlobal(self.rect().center()), "These are not final yet.")
        return not self.is_stale

    def _set_columns(self, columns: Sequence[ResultColumn]) -> None:
        self._columns = columns
        self.setColumnCount(len(columns))
        for place, each in enumerate(columns):
            heading = ResultCell(None, each.title, each.description)
            self.setHorizontalHeaderItem(place, self._item(heading, place))

    def _item(self, cell: ResultCell, place: int) -> QTableWidgetItem:
        item = QTableWidgetItem(cell.text)
        item.setToolTip(tooltip(cell.description))
        item.setTextAlignment(LEFT if cell.wide or self._columns[place].kind == "text" else RIGHT)
        if cell.bold:
            item.setFont(self._font_of(cell))
        return item

    def _measure_columns(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        padding = CELL_PADDING * (1 if self._max_rows else 2)  # a card is short of width
        self._widths = []
        for place, each in enumerate(self._columns):
            texts = each.title.split("\n")
            texts += [row[place].text for row in self.cells if not row[place].wide]
            self._widths.append(max(*map(measure, texts), 2 * CELL_PADDING) + padding)
        self._fit_contents()

    def _fit_contents(self) -> None:
        """Short of width, hide the minor columns, then wrap the names, and then scroll."""
        if not self._widths:
            return
        spare = self.viewport().width()
        tight = sum(self._widths) > spare
        for place, each in enumerate(self._columns[1:], 1):
            self.setColumnHidden(place, tight and each.minor)
            if not self.isColumnHidden(place):
                self.setColumnWidth(place, self._widths[place])
                spare -= self._widths[place]
        shortest = SHORTEST_NAME_CHARACTERS * self.fontMetrics().averageCharWidth()
        scrolls = spare < min(self._widths[0], shortest)
        self.setColumnWidth(0, min(self._widths[0], 2 * shortest) if scrolls else spare)
        policy = Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff
        )
        heights = self._size_rows()
        if self._max_rows:
            self.ensurePolished()
            most = self._max_rows * self.verticalHeader().defaultSectionSize()
            self.setFixedHeight(
                (heights if len(self.cells) <= self._max_rows else most)
                + self.horizontalHeader().sizeHint().height()
                + scrolls * self.horizontalScrollBar().sizeHint().height()
                + 2 * self.frameWidth()
            )

    def _size_rows(self) -> int:
        """Give each the lines that its name needs, and return the height of them all."""
        rows, room = self.verticalHeader(), self.columnWidth(0) - CELL_PADDING
        usual, line = rows.defaultSectionSize(), self.fontMetrics().lineSpacing()
        for index, (name, *_) in enumerate(self.cells):
            lines = 1
            if not name.wide and (name.bold or self._widths[0] > self.columnWidth(0)):
                measure = QFontMetrics(self._font_of(name).resolve(self.font()))
                box = measure.boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, name.text)
                lines = min(max(round(box.height() / line), 1), NAME_LINES)
            rows.resizeSection(index, usual + (lines - 1) * line)
        return rows.length()

    @staticmethod
    def _font_of(cell: ResultCell) -> QFont:
        font = QFont()  # which takes all else from the table's
        font.setBold(cell.bold)
        return font
