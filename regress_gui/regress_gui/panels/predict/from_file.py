"""Predictions for every row of another table."""

from PySide6.QtCore import Signal

from regress_core.reading.table_file import TableFile
from regress_core.sheet.table import Table
from regress_core.worker.questions import PredictedSheet, predictions_for
from regress_gui.panels.asking_panel import AskingPanel
from regress_gui.panels.predict.readout import DIGITS
from regress_gui.panels.table.table_view import TableView
from regress_gui.session.answer import Answer, Question
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.dimmer import fading
from regress_gui.widgets.inputs import Choice, link
from regress_gui.widgets.labels import ElidedLabel, tooltip
from regress_gui.widgets.layouts import column, row
from regress_gui.widgets.theme import GAP


class FilePage(AskingPanel):
    """The page that predicts a file's rows, and saves them."""

    file_wanted = Signal()
    export_wanted = Signal()

    def __init__(self, live: LiveFit, level: Choice) -> None:
        super().__init__()
        self._live, self._level = live, level
        self._rows: TableFile | None = None
        self.choose = link("Choose a file…", "Pick the rows to predict.", self.file_wanted.emit)
        self.export = link("Save as CSV…", "Write these predictions.", self.export_wanted.emit)
        self.caption = ElidedLabel(role="muted")
        self.table = TableView("Predictions", digits=DIGITS)
        top = row(self.choose, self.export, self.caption)
        top.setStretch(2, 1)
        top.setContentsMargins(GAP, 0, GAP, 0)
        layout = column(top, self.banner, self.table)
        layout.setSpacing(0)
        self.setLayout(layout)

        self._dimmer = fading(self.table)
        self.answer: Answer[PredictedSheet] = Answer(
            live, "Predicting the file", predictions_for, self._pose
        )
        self._watch(self.answer)
        self.answer.changed.connect(self._show)
        level.chosen.connect(self.answer.refresh)
        live.document.opened.connect(lambda: self.predict(None))

    @property
    def sheet(self) -> Table | None:
        """The predictions of the current fit, if they are ready."""
        return self.answer.value.sheet if self.answer.value and self.answer.is_current else None

    def predict(self, rows: TableFile | None) -> None:
        self._rows = rows
        self.answer.forget()
        self.answer.refresh()

    def _pose(self) -> Question | None:
        return Question((self._rows, self._level.value)) if self._rows else None

    def _show(self) -> None:
        found = self.answer.value
        self.table.show_table(found.shown if found else None)
        self._dimmer.follow(found, self.answer.is_current)
        self.export.setEnabled(self.sheet is not None)
        caption = found.caption if found else "Its columns are matched to the predictors by name."
        self.caption.setText(caption)
        self.caption.setToolTip(tooltip(caption))
