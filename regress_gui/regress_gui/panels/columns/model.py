"""The columns of the document as rows of a list: type, name, gaps and role."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QFont, QGuiApplication, QPalette

from regress_core.base.formatting import count
from regress_core.fitting.coding import TRANSFORMS
from regress_core.project.gaps import Gaps, is_filled
from regress_core.sheet.table import Column
from regress_gui.session import role_edits
from regress_gui.session.document import Document
from regress_gui.widgets.labels import tooltip
from regress_gui.widgets.tables import LEFT, RIGHT, ROOT, Index

ItemRole = Qt.ItemDataRole

TYPE, NAME, ROLE = range(3)
SIGNS = {"number": "#", "category": "A", "date": "◷"}
COMPUTED = "ƒ"
TARGET, PREDICTOR, UNUSED = "y", "x", "–"


class ColumnsModel(QAbstractTableModel):
    """One row for each of `columns`, which are those that the search lets through."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.columns: list[Column] = []
        self._uses: dict[str, str] = {}
        self._gaps: Mapping[str, Gaps] = {}
        self._bold = QFont()
        self._bold.setBold(True)

    def show_columns(self, columns: list[Column]) -> None:
        roles = self._document.analysis.roles
        labels = {role.name: role.label.lower() for role in self._document.declared_roles}
        self._uses = dict.fromkeys(roles.features, PREDICTOR)
        for role, name in roles.others.items():
            self._uses[name] = f"{PREDICTOR}, " * (name in roles.features) + labels.get(role, role)
        self._uses[roles.target] = TARGET
        if len(columns) == len(self.columns):  # which keeps the scroll and the current row
            self.columns = columns
            self._repaint()
        else:
            self.beginResetModel()
            self.columns = columns
            self.endResetModel()

    def show_gaps(self, gaps: Mapping[str, Gaps]) -> None:
        self._gaps = gaps
        self._repaint()

    @property
    def uses(self) -> set[str]:
        """All that the roles show, so that their column can be sized."""
        return set(self._uses.values())

    def gap_texts(self, row: int) -> tuple[str, ...]:
        """What to say of a column's gaps: in full, and where there is little room."""
        if not (gaps := self._gaps_of(self.columns[row].name)):
            return ()
        return _write_gaps(gaps), f"−{gaps.cost:,}" if gaps.cost else "gaps"

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return ROLE + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        plain = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return plain | Qt.ItemFlag.ItemIsUserCheckable if index.column() == TYPE else plain

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        column, place = self.columns[index.row()], index.column()
        use = self._uses.get(column.name)
        match role:
            case ItemRole.DisplayRole:
                return self._write(column, place)
            case ItemRole.CheckStateRole if place == TYPE:
                return Qt.CheckState.Checked if use else Qt.CheckState.Unchecked
            case ItemRole.AccessibleDescriptionRole:
                return self._describe(column)
            case ItemRole.ToolTipRole:
                return tooltip(self._describe(column))
            case ItemRole.TextAlignmentRole:
                return RIGHT if place == ROLE else LEFT
            case ItemRole.FontRole if use == TARGET and place in (NAME, ROLE):
                return self._bold
            case ItemRole.ForegroundRole if place != NAME or not use:
                ink = QPalette.ColorRole
                chosen = ink.Link if place == ROLE else ink.PlaceholderText
                return QGuiApplication.palette().color(chosen)
        return None

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        """A click on the tick."""
        self.toggle(index.row())
        return True

    def toggle(self, row: int) -> None:
        """Make an unused column a predictor, or stop using one. The target stays."""
        name = self.columns[row].name
        if name not in self._uses:
            role_edits.use_as_predictor(self._document, name)
        elif self._uses[name] != TARGET:
            role_edits.stop_using(self._document, name)

    def _repaint(self) -> None:
        if self.columns:
            self.dataChanged.emit(self.index(0, TYPE), self.index(len(self.columns) - 1, ROLE))

    def _gaps_of(self, name: str) -> Gaps | None:
        """Those of a predictor cost nothing while they are filled."""
        analysis, method = self._document.analysis, self._document.method
        gaps = self._gaps.get(name)
        if gaps and method and self._uses.get(name, PREDICTOR) == PREDICTOR:
            filled = is_filled(analysis.gaps, method.accepts, len(analysis.roles.features))
            return gaps._replace(cost=0) if filled else gaps
        return gaps

    def _write(self, column: Column, place: int) -> str:
        if place == TYPE:
            return COMPUTED if column.expression else SIGNS[column.kind]
        if place == NAME:
            transform = self._document.analysis.roles.transforms.get(column.name)
            return TRANSFORMS[transform].label.format(column.name) if transform else column.name
        return f"{self._uses.get(column.name, UNUSED)} ▾"

    def _describe(self, column: Column) -> str:
        holds = {
            "number": f"numbers, in {column.unit}" if column.unit else "numbers",
            "date": "dates",
            "category": count(len(column.levels), "label"),
        }
        lines = [f"{column.name}: {holds[column.kind]}."]
        if column.expression:
            lines.append(f"Computed as {column.expression}.")
        if gaps := self._gaps_of(column.name):
            verb = "cost" if column.name in self._uses else "would cost"
            lines.append(
                f"Its {count(gaps.missing, 'gap')} {verb} {count(gaps.cost, 'row')} "
                "that the other columns in use have whole."
            )
        return "\n".join([*lines, "Click its role to change that, or to transform it."])


def _write_gaps(gaps: Gaps) -> str:
    cost = f" (−{gaps.cost:,})" if gaps.cost != gaps.missing else ""
    return count(gaps.missing, "gap") + cost.replace("−0", "0")
