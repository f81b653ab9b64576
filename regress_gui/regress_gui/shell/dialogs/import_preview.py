"""The first rows of a table as they were read, under a choice of type for each column."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from regress_core.base.formatting import NOT_APPLICABLE
from regress_core.reading.preview import Preview, PreviewColumn
from regress_core.sheet.options import Kind
from regress_gui.shell.dialogs.import_setting import Setting
from regress_gui.widgets.labels import explain, tooltip
from regress_gui.widgets.tables import LEFT, RIGHT, Index, style_table

KINDS = {"number": "number", "date": "date", "category": "category"}
COLUMNS_SHOWN = 200
WIDEST = 280
PADDING = 8


class _PaddedCells(QStyledItemDelegate):
    """Keeps a number, which is set to the right, clear of the text in the next column."""

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: Index,
    ) -> None:
        padded = QStyleOptionViewItem(option)
        padded.rect = option.rect.adjusted(PADDING // 2, 0, -PADDING, 0)
        super().paint(painter, padded, index)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return super().sizeHint(option, index) + QSize(2 * PADDING, 0)


class PreviewTable(QTableWidget):
    """`kind_chosen` gives a column's name and its kind, or None for automatic."""

    kind_chosen = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, Setting] = {}
        explain(self, "Preview")
        style_table(self)
        self.setProperty("role", "card")
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setMaximumSectionSize(WIDEST)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setItemDelegate(_PaddedCells(self))

    def show_preview(self, preview: Preview, chosen: Mapping[str, Kind]) -> None:
        columns = preview.columns[:COLUMNS_SHOWN]
        if list(self.kinds) != [column.name for column in columns]:
            self._replace_columns(columns)
        self.setRowCount(1 + len(preview.lines))
        self.setVerticalHeaderLabels(["Type", *map(str, preview.lines)])
        for position, column in enumerate(columns):
            setting = self.kinds[column.name]
            setting.given = chosen.get(column.name)
            setting.show_guess(column.kind)
            self._fill(position, column)
            self.setRowHeight(0, setting.sizeHint().height() + 2)
        self.resizeColumnsToContents()

    def _replace_columns(self, columns: tuple[PreviewColumn, ...]) -> None:
        self.setRowCount(0)
        self.setRowCount(1)
        self.setColumnCount(len(columns))
        self.kinds = {}
        for position, column in enumerate(columns):
            description = f"What “{column.name}” holds. A cell that is something else is left out."
            setting = Setting(f"Type of {column.name}", description, KINDS)
            setting.setSizeAdjustPolicy(setting.SizeAdjustPolicy.AdjustToContents)
            setting.chosen.connect(partial(self.kind_chosen.emit, column.name))
            self.kinds[column.name] = setting
            self.setCellWidget(0, position, setting)

    def _fill(self, position: int, column: PreviewColumn) -> None:
        alignment = RIGHT if column.kind == "number" else LEFT
        title = f"{column.name} ({column.unit})" if column.unit else column.name
        heading = QTableWidgetItem(f"⚠ {title}" if column.refusal else title)
        heading.setToolTip(tooltip(column.refusal or title))
        heading.setTextAlignment(alignment)
        self.setHorizontalHeaderItem(position, heading)
        for row, text in enumerate(column.cells, 1):
            item = QTableWidgetItem(text or NOT_APPLICABLE)
            item.setTextAlignment(alignment)
            if not text or column.refusal:
                item.setForeground(self.palette().placeholderText())
            self.setItem(row, position, item)
