"""Arranging widgets, with the same spacing everywhere."""

from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from regress_gui.widgets.labels import Label, shortened, tooltip, without_mnemonics
from regress_gui.widgets.theme import GAP, MARGIN, icon

BoxT = TypeVar("BoxT", bound=QBoxLayout)

STRETCH = None
LONGEST_LABEL = 17
LAYOUT_MS = 50
DEEPEST_NESTING = 8
RELAYOUT = (QEvent.Type.LayoutRequest, QEvent.Type.Resize)


def row(*parts: QWidget | QLayout | None, margin: int = 0) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, margin)


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, margin)


def boxed(layout: QLayout) -> QWidget:
    """A layout as a widget, so that it can be hidden as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def labelled(*controls: QWidget) -> QFormLayout:
    """Each control beside its accessible name."""
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setSpacing(GAP)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for control in controls:
        name = control.accessibleName()
        label = Label(shortened(control, name, LONGEST_LABEL))
        label.setToolTip(control.toolTip() if label.text() == name else tooltip(name))
        form.addRow(label, control)
    return form


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def finish_layouts() -> None:
    """A change of size climbs one widget at a time, and Qt would paint the window after each."""
    for _ in range(DEEPEST_NESTING):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


class Scrolling(QScrollArea):
    """A panel that scrolls when it is taller than its dock."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def fill(self, *parts: QWidget | QLayout | None) -> None:
        layout = column(*parts, STRETCH)
        layout.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        self.hold(boxed(layout))

    def hold(self, content: QWidget) -> None:
        self.setWidget(content)
        for each in (content, self.viewport()):  # take the colour of whatever holds the panel
            each.setAutoFillBackground(False)

    def reveal(self, part: QWidget) -> None:
        """Scroll to a part that has only just been shown, once it has been given its place."""
        QTimer.singleShot(LAYOUT_MS, part, lambda: self.ensureWidgetVisible(part, 0, GAP))


class Fold(QWidget):
    """Content that is folded away under a title. `tools` show beside that when it is open."""

    def __init__(self, title: str, content: QLayout, *tools: QWidget) -> None:
        super().__init__()
        self._content, self._tools = boxed(content), boxed(row(*tools))
        self.button = QToolButton()
        self.button.setCheckable(True)
        self.set_title(title)
        self.button.setProperty("role", "fold")
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.toggled.connect(self._show_content)
        self._heading = boxed(row(self.button, STRETCH, self._tools))
        self.setLayout(column(self._heading, self._content))
        self._show_content(False)

    def set_title(self, title: str) -> None:
        self.button.setText(without_mnemonics(title))
        self.button.setAccessibleName(title)

    def unfold(self) -> None:
        self.button.setChecked(True)

    def allow_folding(self, allowed: bool) -> None:
        """Content that may not be folded shows by itself, with no title."""
        self._heading.setVisible(allowed)
        self._content.setVisible(self.button.isChecked() or not allowed)

    def _show_content(self, shown: bool) -> None:
        self._content.setVisible(shown)
        self._tools.setVisible(shown)
        self.button.setIcon(icon("unfolded" if shown else "folded"))


def _fill(layout: BoxT, parts: tuple[QWidget | QLayout | None, ...], margin: int) -> BoxT:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(GAP)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout
