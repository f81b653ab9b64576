"""What all the window's tables share: their look, their mark of sorting, and copying."""

from collections.abc import Iterable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QTableView

from regress_core.export.table_styles import tab_separated
from regress_gui.widgets.text_size import follow_text_size

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
CELL_PADDING = 10
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def style_table(view: QTableView, row_padding: int = 4) -> None:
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

    def size_rows() -> None:
        rows.setDefaultSectionSize(view.fontMetrics().height() + row_padding)

    size_rows()
    follow_text_size(view, size_rows)


def sort_mark(header: QHeaderView, column: int) -> str:
    """For a sorted column's title. Qt's own arrow is drawn over titles that are aligned right."""
    if header.sortIndicatorSection() != column:
        return ""
    return " ▴" if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else " ▾"


def copy_cells(rows: Iterable[Iterable[str | float]]) -> None:
    QGuiApplication.clipboard().setText(tab_separated(rows))


def copy_text(plain: str, html: str = "") -> None:
    # Qt must make the QMimeData: one made in Python can crash at exit if it is on the clipboard.
    maker = QStringListModel([""])
    copied = maker.mimeData([maker.index(0)])
    copied.clear()
    copied.setText(plain)
    if html:  # in ASCII, as programs disagree about its encoding
        copied.setHtml(html.encode("ascii", "xmlcharrefreplace").decode())
    QGuiApplication.clipboard().setMimeData(copied)
