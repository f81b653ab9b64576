"""The Predict tab, which switches between the three ways to use a fit."""

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QStackedWidget, QWidget

from regress_gui.panels.predict.calibrate import CalibratePage
from regress_gui.panels.predict.from_file import FilePage
from regress_gui.panels.predict.typed import TypedPage
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.flow import Flow
from regress_gui.widgets.inputs import Choice
from regress_gui.widgets.labels import explain
from regress_gui.widgets.layouts import boxed, column, labelled
from regress_gui.widgets.theme import MARGIN

LEVELS = (0.8, 0.9, 0.95, 0.99)


class PredictPanel(QWidget):
    """The three pages, and the level of intervals that they share."""

    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self.level = Choice(
            "Intervals", "How often the intervals should hold the truth.", characters=3
        )
        self.level.offer((level, f"{level:.0%}") for level in LEVELS)
        self.level.select(0.95)
        self.typed = TypedPage(live, self.level)
        self.file = FilePage(live, self.level)
        self.calibrate = CalibratePage(live, self.level)

        pages, self.modes = QStackedWidget(), QButtonGroup(self)
        for page, title, description in (
            (self.typed, "Typed values", "Predict one row."),
            (self.file, "A file", "Predict every row of a table. Columns are matched by name."),
            (
                self.calibrate,
                "x from a measured y",
                "Read unknowns back from a calibration curve.",
            ),
        ):
            button = QRadioButton(title)
            button.setChecked(page is self.typed)
            explain(button, title, description)
            self.modes.addButton(button, pages.addWidget(page))
        self.modes.idToggled.connect(lambda: pages.setCurrentIndex(self.modes.checkedId()))
        top = Flow(*self.modes.buttons(), boxed(labelled(self.level)))
        top.setContentsMargins(MARGIN, 4, MARGIN, 0)
        layout = column(top, pages)
        layout.setSpacing(0)
        self.setLayout(layout)
