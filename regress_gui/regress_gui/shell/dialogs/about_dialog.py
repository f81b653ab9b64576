"""What this program is."""

import platform
from importlib.metadata import version

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QLabel, QWidget

from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import Label
from regress_gui.widgets.layouts import STRETCH, column, row
from regress_gui.widgets.theme import MARGIN, application_icon


class AboutDialog(Dialog):
    """The versions of Regress and of what it runs on."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About Regress")
        picture = QLabel(pixmap=application_icon().pixmap(72))
        libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pyqtgraph"))
        text = column(
            Label(f"Regress {version('regress-gui')}", "title"),
            Label("A workbench for regression: drop a table, see a fit, drag a slider.", wrap=True),
            Label(
                f"Python {platform.python_version()}, Qt {qVersion()}, {libraries}.",
                "muted",
                wrap=True,
            ),
        )
        buttons = self.close_button()
        top = row(column(picture, STRETCH), text)
        top.setSpacing(2 * MARGIN)
        top.setStretch(1, 1)
        self.setLayout(column(top, buttons, margin=2 * MARGIN))
        self.start_at(460)
