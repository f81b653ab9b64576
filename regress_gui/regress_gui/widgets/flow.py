"""A row of controls that wraps where it is short of width."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

from regress_gui.widgets.theme import GAP


class Flow(QLayout):
    """Widgets from left to right, line under line. The last keeps to the right."""

    def __init__(self, *widgets: QWidget, spacing: int = GAP) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._spacing = spacing
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        bottoms = [box.bottom() + 1 for _, box in self._place(QRect(0, 0, width, 0))]
        return max(bottoms, default=0) + self.contentsMargins().bottom()

    def sizeHint(self) -> QSize:
        size = QSize()
        for item in self._items:
            size = size.expandedTo(item.sizeHint())
        return size.grownBy(self.contentsMargins())

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, box in self._place(rect):
            item.setGeometry(box)

    def _place(self, rect: QRect) -> list[tuple[QLayoutItem, QRect]]:
        room = rect.marginsRemoved(self.contentsMargins())
        shown = [item for item in self._items if not item.isEmpty()]
        line = max((item.sizeHint().height() for item in shown), default=0)
        corner, placed = room.topLeft(), []
        for item in shown:
            box = QRect(corner, QSize(item.sizeHint().width(), line))
            if box.right() > room.right() and box.left() > room.left():
                box.moveTopLeft(QPoint(room.left(), box.top() + line))
            if item is self._items[-1]:
                box.moveRight(room.right())
            placed.append((item, box))
            corner = box.topRight() + QPoint(1 + self._spacing, 0)
        return placed
