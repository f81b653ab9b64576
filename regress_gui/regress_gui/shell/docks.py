"""Where the panels sit around the plot."""

from typing import NamedTuple

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from regress_gui.widgets.text_size import follow_text_size

Area, Corner, Feature = Qt.DockWidgetArea, Qt.Corner, QDockWidget.DockWidgetFeature

BOTTOM_LINES, BOTTOM_SHARE = 11, 0.25


class Width(NamedTuple):
    """A dock's usual and least width in digits. Large text gets at most a `share` of the screen."""

    usual: int
    least: int
    share: float


WIDTHS = {
    Area.LeftDockWidgetArea: Width(37, 35, 0.25),
    Area.RightDockWidgetArea: Width(51, 46, 0.365),
    Area.BottomDockWidgetArea: Width(58, 58, 0.35),
}


class Docks:
    """The docks that hold the panels, and their sizes."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.by_id: dict[str, QDockWidget] = {}
        self._height_before: int | None = None
        self._areas: dict[str, Qt.DockWidgetArea] = {}
        window.setCorner(Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Corner.BottomRightCorner, Area.RightDockWidgetArea)
        follow_text_size(window, self._take_sizes)

    def add(self, dock_id: str, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = self.by_id[dock_id] = QDockWidget(title, self._window)
        dock.setObjectName(dock_id.capitalize())  # as saved layouts name it
        dock.setFeatures(Feature.DockWidgetMovable | Feature.DockWidgetClosable)
        dock.setWidget(panel)
        self._areas[dock_id] = area
        self._window.addDockWidget(area, dock)
        dock.hide()  # until there is a document
        dock.ensurePolished()  # now, rather than while the first file opens
        return dock

    def restore(self, layout: QByteArray) -> None:
        self.reset()
        self._window.restoreState(layout)
        self.by_id["lesson"].hide()

    def show_lesson(self) -> None:
        lesson, result = self.by_id["lesson"], self.by_id["result"]
        if lesson.isHidden():
            lesson.show()
            self._window.resizeDocks([lesson, result], [41, 59], Qt.Orientation.Vertical)

    def make_room_below(self, share: float) -> None:
        """Lend the bottom dock this `share` of the window's height or, with 0, take that back."""
        tables, wanted = self.by_id["tables"], round(share * self._window.height())
        if self._height_before is not None or tables.height() < wanted:
            before = self._height_before or tables.height()
            self._window.resizeDocks([tables], [max(before, wanted)], Qt.Orientation.Vertical)
            self._height_before = before if share else None

    def reset(self) -> None:
        window, docks = self._window, self.by_id
        for dock_id, dock in docks.items():
            dock.setFloating(False)
            window.addDockWidget(self._areas[dock_id], dock)
            dock.setVisible(dock_id != "lesson")
        self._take_sizes()

    def _take_sizes(self) -> None:
        window, docks = self._window, self.by_id
        digit, line = window.fontMetrics().horizontalAdvance("0"), window.fontMetrics().height()
        room = max(window.screen().availableGeometry().width(), window.width())
        for dock_id, dock in docks.items():
            area = self._areas[dock_id]
            usual, least, share = WIDTHS[area]
            if panel := dock.widget():
                panel.setMinimumWidth(min(least * digit, int(share * room)))
            if area != Area.BottomDockWidgetArea:
                width = min(usual * digit, int(share * room))
                window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)
        height = min(BOTTOM_LINES * line, int(BOTTOM_SHARE * window.height()))
        window.resizeDocks([docks["tables"]], [height], Qt.Orientation.Vertical)
