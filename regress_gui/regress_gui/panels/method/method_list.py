"""The methods, under the heading of each one's purpose."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from regress_core.contract.method import MethodInfo, by_purpose
from regress_core.project.project import Project
from regress_core.project.suitability import why_unsuited
from regress_gui.widgets.labels import explain, tooltip
from regress_gui.widgets.text_size import follow_text_size

METHOD_ID = Qt.ItemDataRole.UserRole


class MethodList(QListWidget):
    """Every method at a glance, in two columns, so that the form beneath has room.

    `entries` are its items by method id, and `chosen` gives the id that the user picks.
    """

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, QListWidgetItem] = {}
        self._groups: dict[str, list[MethodInfo]] = {}
        explain(self, "Method")
        self.setObjectName("methods")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentItemChanged.connect(self._announce)
        follow_text_size(self, self._arrange)

    def show_methods(self, methods: Iterable[MethodInfo]) -> None:
        self._groups, self.entries = by_purpose(methods), {}
        with QSignalBlocker(self):
            self.clear()
            for purpose, group in self._groups.items():
                QListWidgetItem(purpose, self).setFlags(Qt.ItemFlag.NoItemFlags)
                for method in group:
                    item = self.entries[method.id] = QListWidgetItem(method.title, self)
                    item.setData(METHOD_ID, method.id)
                    item.setToolTip(tooltip(f"{method.title}\n{method.description}".strip()))
        self._arrange()

    def show_project(self, project: Project) -> None:
        """Methods that do not suit are muted. They can be chosen, and then say what they need."""
        current = self.entries.get(project.analysis.method)
        with QSignalBlocker(self):
            self.setCurrentRow(self.row(current) if current else -1)
        muted = self.palette().brush(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text)
        for group in self._groups.values():
            for method in group:
                suits = not why_unsuited(method, project.analysis.roles, project.table)
                ink = None if suits else muted
                self.entries[method.id].setData(Qt.ItemDataRole.ForegroundRole, ink)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _announce(self, item: QListWidgetItem | None) -> None:
        if item and item.data(METHOD_ID):
            self.chosen.emit(item.data(METHOD_ID))

    def _widest(self, items: list[QListWidgetItem]) -> int:
        return max((self.fontMetrics().horizontalAdvance(item.text()) for item in items), default=0)

    def _arrange(self) -> None:
        self.ensurePolished()
        width, line = self.viewport().width() - 2, self.fontMetrics().height()
        heading, tall = QSize(width, line + 2), line + 5
        small = self.font()
        small.setPointSizeF(0.85 * self.fontInfo().pointSizeF())
        small.setBold(True)
        for item in map(self.item, range(self.count())):
            if not item.data(METHOD_ID):
                item.setSizeHint(heading)
                item.setFont(small)
        left, right = (
            [self.entries[each.id] for group in self._groups.values() for each in group[side::2]]
            for side in (0, 1)
        )
        lean = self._widest(left) - self._widest(right)
        split = (width + min(max(lean, -width // 3), width // 3)) // 2
        for items, wide in ((left, split), (right, width - split)):
            for item in items:
                item.setSizeHint(QSize(wide, tall))
        lines = sum(math.ceil(len(group) / 2) for group in self._groups.values())
        height = max(lines, 1) * tall + len(self._groups) * heading.height()
        self.setFixedHeight(height + 2 * self.frameWidth())
