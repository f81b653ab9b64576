"""Where the panels sit around the plot."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

Area, Corner = Qt.DockWidgetArea, Qt.Corner

LEFT_CHARACTERS, RIGHT_CHARACTERS, BOTTOM_LINES = 39, 52, 11


class Docks:
    """The docks stay hidden until there is a document to show in them."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.by_title: dict[str, QDockWidget] = {}
        self._areas: dict[str, Qt.DockWidgetArea] = {}
        window.setCorner(Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Corner.BottomRightCorner, Area.RightDockWidgetArea)

    def add(self, title: str, panel: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = self.by_title[title] = QDockWidget(title, self._window)
        dock.setObjectName(title)
        dock.setWidget(panel)
        self._areas[title] = area
        self._window.addDockWidget(area, dock)
        return dock

    def restore(self, layout: QByteArray) -> None:
        self.reset()
        self._window.restoreState(layout)
        self.by_title["Lesson"].hide()

    def show_lesson(self) -> None:
        lesson, result = self.by_title["Lesson"], self.by_title["Result"]
        if lesson.isHidden():
            lesson.show()
            self._window.resizeDocks([lesson, result], [45, 55], Qt.Orientation.Vertical)

    def reset(self) -> None:
        window, docks = self._window, self.by_title
        for title, dock in docks.items():
            dock.setFloating(False)
            window.addDockWidget(self._areas[title], dock)
            dock.setVisible(title != "Lesson")
        digit, line = window.fontMetrics().horizontalAdvance("0"), window.fontMetrics().height()
        widths = [LEFT_CHARACTERS * digit, RIGHT_CHARACTERS * digit]
        window.resizeDocks([docks["Data"], docks["Result"]], widths, Qt.Orientation.Horizontal)
        window.resizeDocks([docks["Tables"]], [BOTTOM_LINES * line], Qt.Orientation.Vertical)
