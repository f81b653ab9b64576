"""What the mouse and the keys do, where no menu says it."""

from PySide6.QtWidgets import QFormLayout, QWidget

from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import Label
from regress_gui.widgets.layouts import column
from regress_gui.widgets.theme import MARGIN

GESTURES = {
    "Drag, or arrow keys": "Pan a plot, or turn the 3-D surface",
    "Wheel, or + and −": "Zoom a plot",
    "Double-click, or Home": "Show the whole plot again",
    "Right-click a plot": "Log axes, reset the zoom, copy or export",
    "Click a point": "Select its row, in every plot and in the table",
    "Shift-drag": "Select the points inside a lasso",
    "Ctrl, while selecting": "Add to the selection",
    "Ctrl-drag across the fit": "Fit only that range of x",
    "Delete, in a plot": "Exclude the selected rows, or restore them",
    "Type, or F2, in the table": "Replace or edit a cell. Enter and Tab go on, and Esc cancels",
    "Delete, in the table": "Clear the selected cells",
    "Right-click in the table": "Add or delete rows and columns",
    "Click in Tune": "Use that value of the parameter",
    "Click a heading": "Sort a table",
    "Ctrl+C in a table": "Copy the selection at full precision",
    "Ctrl+V in the table": "Paste over cells. Elsewhere, it opens the cells as a new table",
}


class GesturesDialog(Dialog):
    """The list of gestures."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Mouse and keyboard")
        form = QFormLayout(horizontalSpacing=2 * MARGIN)
        for gesture, effect in GESTURES.items():
            form.addRow(Label(gesture, "heading"), Label(effect))
        buttons = self.close_button()
        self.setLayout(column(form, buttons, margin=2 * MARGIN))
