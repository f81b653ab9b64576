"""The Table tab: the document's table, edited with a spreadsheet's keys."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
    QWidget,
)

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.sheet.editing import check_editable, check_size
from regress_gui.panels.columns.changes import RenameDialog, add_column_changes
from regress_gui.panels.table.data_table import DataTable
from regress_gui.session import edits, sheet_edits
from regress_gui.session.document import Document
from regress_gui.widgets.labels import explain, tooltip
from regress_gui.widgets.tables import Index

Key, Keys = Qt.Key, QKeySequence.StandardKey
Hint = QAbstractItemDelegate.EndEditHint
Trigger = QTableView.EditTrigger
ENTER, TAB = (Key.Key_Return, Key.Key_Enter), (Key.Key_Tab, Key.Key_Backtab)
CLEAR = (Key.Key_Delete, Key.Key_Backspace)
_GUARD = re.compile("^'(?=[-+=@])")  # which Copy puts before a label that looks like a formula


class SheetView(DataTable):
    """While it has the focus, Delete and Paste are about its cells, and not the window's."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._was_refused = False
        self._tabbed_from: int | None = None
        self._typist = _Typist(self)
        self.setItemDelegate(self._typist)
        self.setTabKeyNavigation(True)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.setEditTriggers(Trigger.DoubleClicked | Trigger.EditKeyPressed | Trigger.AnyKeyPressed)
        for widget in (self, self.horizontalHeader(), self.verticalHeader()):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        self.verticalHeader().customContextMenuRequested.connect(self._open_row_menu)
        self.horizontalHeader().customContextMenuRequested.connect(self._open_column_menu)

    def add_row(self) -> None:
        sheet_edits.add_row(self._document)
        self.go_to(self.rows.n_rows - 1, 0)

    def add_column(self) -> None:
        name = sheet_edits.add_column(self._document)
        self.go_to(0, self._document.project.table.names.index(name))
        RenameDialog(self._document, name, self).open()

    def delete_rows(self) -> None:
        self._attempt(partial(sheet_edits.delete_rows, self._document, self._document.selection))

    def go_to(self, row: int, place: int) -> None:
        index = self.rows.index(min(max(row, 0), self.rows.n_rows), place)
        choose = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(index, choose)

    def takes_paste(self) -> bool:
        """A file is opened instead, and so is a whole table that is pasted on an empty sheet."""
        mime, sheet = QGuiApplication.clipboard().mimeData(), self._document.project.sheet
        if mime is None or mime.hasUrls() or not self.currentIndex().isValid():
            return False
        return bool(sheet.steps) or not sheet.is_typed or mime.text().strip().count("\n") < 2

    def paste(self) -> None:
        self._attempt(self._paste)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            clears = event.key() in CLEAR and self.selectionModel().hasSelection()
            if clears or (event.matches(Keys.Paste) and self.takes_paste()):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here, key = self.currentIndex(), event.key()
        backwards = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if not here.isValid():
            super().keyPressEvent(event)
        elif event.matches(Keys.Paste):
            self.paste()
        elif event.matches(Keys.Cut):
            if self.copy():
                self._attempt(partial(self._fill, "Cut", ""))
        elif key in CLEAR:
            self._attempt(partial(self._fill, "Clear", ""))
        elif key in ENTER:
            place = here.column() if self._tabbed_from is None else self._tabbed_from
            self.go_to(here.row() + (-1 if backwards else 1), place)
        elif key in TAB:
            self._tab(-1 if backwards or key == Key.Key_Backtab else 1)
        else:
            self._typist.replaces = key != Key.Key_F2
            super().keyPressEvent(event)
            self._typist.replaces = False

    def paintEvent(self, event: QPaintEvent) -> None:
        """The selected rows are tinted whole, so the cells that the keys act on get an outline."""
        super().paintEvent(event)
        selection, painter = self.selectionModel().selection(), QPainter(self.viewport())
        painter.setPen(self.palette().color(QPalette.ColorRole.Link))
        for span in map(selection.at, range(selection.count())):
            block = self.visualRect(span.topLeft()).united(self.visualRect(span.bottomRight()))
            painter.drawRect(block.adjusted(0, 0, -1, -1))
        painter.end()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        self._tabbed_from = None
        super().currentChanged(current, previous)

    def commitData(self, editor: QWidget) -> None:
        """A refusal leaves the text in the box to be mended, if the user is still there."""
        self._was_refused = False
        if isinstance(editor, _Box) and editor.text() != editor.entered:
            cells = {editor.place: (self._rows_at(np.array([editor.position])), [editor.text()])}
            enter = partial(sheet_edits.enter, self._document, "Edit", cells)
            entered, editor.entered = editor.entered, editor.text()
            if not self._attempt(enter):
                editor.entered, self._was_refused = entered, True

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        if isinstance(editor, _Box):
            editor.entered = editor.text()  # so that losing the focus enters nothing
        super().closeEditor(editor, hint)

    def finish(self, editor: QWidget, event: QKeyEvent) -> None:
        """Enter the text, and then move as the key says."""
        self.commitData(editor)
        if not self._was_refused:
            QToolTip.hideText()
            self.closeEditor(editor, Hint.NoHint)
            self.keyPressEvent(event)

    def may_edit(self, index: Index) -> bool:
        column = self._document.project.table.columns[index.column()]
        return self._attempt(partial(check_editable, column))

    def _tab(self, step: int) -> None:
        """Past the last column that can be typed in comes the next row."""
        here, columns = self.currentIndex(), self._document.project.table.columns
        width = max(sum(not column.expression for column in columns), here.column() + 1)
        row, place = divmod(here.row() * width + here.column() + step, width)
        start = here.column() if self._tabbed_from is None else self._tabbed_from
        if not 0 <= row <= self.rows.n_rows:
            QWidget.focusNextPrevChild(self.parentWidget() or self, step > 0)
            return
        self.go_to(row, place)
        self._tabbed_from = start if row == here.row() else None

    def _rows_at(self, positions: Array) -> Array:
        """Those past the end are the rows that would be added."""
        order = self.rows.order
        if order is None:
            return positions
        return np.where(
            positions < len(order), order[np.minimum(positions, len(order) - 1)], positions
        )

    def _fill(self, verb: str, text: str) -> None:
        spans = self.selected_spans()
        check_size(sum(len(rows) * len(places) for rows, places in spans))
        cells: dict[int, tuple[Array, Sequence[str]]] = {}
        for place in {place for _, places in spans for place in places}:
            rows = np.concatenate([rows for rows, places in spans if place in places])
            if len(rows):
                cells[place] = rows, [text] * len(rows)
        sheet_edits.enter(self._document, verb, cells)

    def _paste(self) -> None:
        block = _cells_in(QGuiApplication.clipboard().text())
        spans, here = self.selectionModel().selection(), self.currentIndex()
        corner = spans.at(0).topLeft() if spans.count() == 1 else here
        top, left = corner.row(), corner.column()
        names = self._document.project.table.names[left:]
        if len(block) > 1 and tuple(block[0]) == names[: len(block[0])]:
            del block[0]
        width = max(map(len, block))
        if (len(block), width) == (1, 1) and top < self.rows.n_rows and spans.count():
            return self._fill("Paste", block[0][0])
        check_size(len(block) * width)
        rows = self._rows_at(top + np.arange(len(block)))
        columns = enumerate(zip_longest(*block, fillvalue=""), left)
        sheet_edits.enter(self._document, "Paste", {p: (rows, texts) for p, texts in columns})

    def _attempt(self, edit: Callable[[], object]) -> bool:
        try:
            edit()
        except InputError as error:
            self.refused.emit(str(error))
            corner = self.visualRect(self.currentIndex()).bottomLeft()
            QToolTip.showText(self.viewport().mapToGlobal(corner), tooltip(str(error)), self)
            return False
        return True

    def _open_row_menu(self, point: QPoint) -> None:
        position = self.rowAt(point.y())
        if position >= 0 and self._rows_at(np.array(position)) not in self._document.selection:
            self.selectRow(position)
        self._open_menu(QPoint(0, point.y()))

    def _open_menu(self, point: QPoint) -> None:
        menu = self._menu()
        menu.addAction("Copy", self.copy)
        menu.addAction("Paste", self.paste).setEnabled(self.currentIndex().isValid())
        menu.addSeparator()
        if len(self._document.selection):
            toggle = partial(edits.toggle_exclusion, self._document)
            menu.addAction("Exclude or restore rows", toggle)
            menu.addAction("Delete rows", self.delete_rows)
        menu.addAction("Add a row", self.add_row)
        menu.addAction("Add a column…", self.add_column)
        menu.popup(self.viewport().mapToGlobal(point))

    def _open_column_menu(self, point: QPoint) -> None:
        menu, document = self._menu(), self._document
        if (place := self.columnAt(point.x())) >= 0:
            add_column_changes(menu, document, document.project.table.columns[place], self)
        menu.addAction("Add a column…", self.add_column)
        menu.popup(self.horizontalHeader().mapToGlobal(point))

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu


class _Box(QLineEdit):
    """The box over a cell. `entered` is the text that the cell has."""

    def __init__(self, parent: QWidget, index: Index, entered: str, *, replaces: bool) -> None:
        super().__init__(entered, parent)
        self.position, self.place, self.entered = index.row(), index.column(), entered
        # Sideways arrows end what was begun by typing, and otherwise move within the text.
        sideways = (Key.Key_Left, Key.Key_Right) * replaces
        self.endings = (*ENTER, *TAB, Key.Key_Up, Key.Key_Down, *sideways)
        self.setFrame(False)
        self.setProperty("role", "cell")
        explain(self, "Cell")


class _Typist(QStyledItemDelegate):
    """Opens the box, and hands the keys that end it to the view."""

    def __init__(self, view: SheetView) -> None:
        super().__init__(view)
        self._view, self.replaces = view, False

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if not self._view.may_edit(index):
            return None  # type: ignore[return-value]  # which Qt takes as a refusal
        box = _Box(parent, index, self._view.rows.text_at(index), replaces=self.replaces)
        box.editingFinished.connect(lambda: self._view.commitData(box))  # as Save makes it say
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The box has its text already, and must keep it if the table changes."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        key = event.key() if isinstance(event, QKeyEvent) else None
        ends = isinstance(watched, _Box) and key in watched.endings
        if ends and event.type() == QEvent.Type.KeyPress:
            self._view.finish(cast(_Box, watched), cast(QKeyEvent, event))
            return True
        return super().eventFilter(watched, event)


def _cells_in(text: str) -> list[list[str]]:
    """As spreadsheets copy them: with tabs between, and quotes round any that need them."""
    try:
        block = [row or [""] for row in csv.reader(io.StringIO(text, newline=""), delimiter="\t")]
    except csv.Error as error:
        raise InputError(f"The clipboard holds no cells: {error}.") from None
    if not block:
        raise InputError("The clipboard holds no cells.")
    return [[_GUARD.sub("", text) for text in row] for row in block]
