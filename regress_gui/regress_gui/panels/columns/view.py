"""The list of columns itself."""

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPalette
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from regress_gui.panels.columns.menu import ColumnMenu
from regress_gui.panels.columns.model import NAME, ROLE, TYPE, ColumnsModel
from regress_gui.session.document import Document
from regress_gui.widgets.labels import explain
from regress_gui.widgets.tables import CELL_PADDING, RIGHT, Index, style_table
from regress_gui.widgets.text_size import follow_text_size

TICK_WIDTH = 22


class NameAndGaps(QStyledItemDelegate):
    """Draws a column's name, and its gaps in whatever room the name leaves."""

    def __init__(self, rows: ColumnsModel) -> None:
        super().__init__(rows)
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        room = option.rect.width() - self.sizeHint(option, index).width()
        for text in self._rows.gap_texts(index.row()):
            if option.fontMetrics.horizontalAdvance(text) <= room:
                painter.save()
                painter.setPen(option.palette.color(QPalette.ColorRole.PlaceholderText))
                painter.drawText(option.rect, RIGHT, text)
                painter.restore()
                return


class ColumnList(QTableView):
    """A tick puts a column to use. A click on its role, a right click or Enter opens its menu."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rows = ColumnsModel(document, self)
        self.setModel(self.rows)
        explain(self, "Columns")
        style_table(self, row_padding=7)
        self.setProperty("role", "card")
        self.setAlternatingRowColors(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.hide()
        header.setMinimumSectionSize(1)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.setItemDelegateForColumn(NAME, NameAndGaps(self.rows))
        self.clicked.connect(self._click)
        self.customContextMenuRequested.connect(lambda place: self._open_menu(self.indexAt(place)))
        self.rows.dataChanged.connect(self._size_columns)
        self.rows.modelReset.connect(self._size_columns)
        follow_text_size(self, self._size_columns)

    def height_for(self, n_rows: float) -> int:
        self.ensurePolished()
        return round(n_rows * self.verticalHeader().defaultSectionSize()) + 2 * self.frameWidth()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if index.isValid() and event.key() == Qt.Key.Key_Space:
            self.rows.toggle(index.row())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_menu(index)
        else:
            super().keyPressEvent(event)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == ROLE:
            self._open_menu(index)

    def _open_menu(self, index: QModelIndex) -> None:
        if index.isValid():
            menu = ColumnMenu(self._document, self.rows.columns[index.row()], self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            corner = self.visualRect(index.siblingAtColumn(ROLE)).bottomLeft() + QPoint(0, 1)
            menu.popup(self.viewport().mapToGlobal(corner))

    def _size_columns(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        roles = max(map(measure, self.rows.uses), default=0)
        self.setColumnWidth(TYPE, TICK_WIDTH + measure("M") + CELL_PADDING // 2)
        self.setColumnWidth(ROLE, roles + measure(" ▾") + 2 * CELL_PADDING)
