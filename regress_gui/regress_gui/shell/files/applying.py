"""The analysis in hand, fitted to each of many files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QProgressBar, QWidget

from regress_core.base.errors import RegressError
from regress_core.batch.outcome import Outcome
from regress_core.batch.results import Batch
from regress_core.project.reuse import Recipe
from regress_core.worker.applying import fit_files
from regress_gui.panels.table.table_view import TableView
from regress_gui.session.session import Session
from regress_gui.session.worker import Job, Urgency
from regress_gui.shell.files.pickers import ask_to_save, is_same_file
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import Label, notice
from regress_gui.widgets.layouts import column, row
from regress_gui.widgets.theme import MARGIN

ACTION = QDialogButtonBox.ButtonRole.ActionRole


class ApplyDialog(Dialog):
    """A table that fills as the files are fitted. Stop keeps the rows that are done."""

    def __init__(self, session: Session, paths: Sequence[Path], parent: QWidget) -> None:
        document = session.document
        super().__init__(parent, f"The analysis of {document.title} on {len(paths):,} files")
        self._session, self._paths, self._lane = session, paths, f"apply {id(self)}"
        self._outcomes: dict[int, Outcome] = {}
        self.batch = Batch([])
        self._inputs = [*paths, *document.inputs]
        self.status, self.error = Label("Starting…"), notice("error")
        self.progress = QProgressBar(maximum=len(paths), textVisible=False)
        self.table = TableView("Fits", digits=5)
        self.table.refused.connect(self.error.say)
        buttons = self.close_button()
        self.stop = buttons.addButton("Stop", ACTION)
        self.export = buttons.addButton("Export…", ACTION)
        self.export.setEnabled(False)
        self.stop.clicked.connect(self._stop)
        self.export.clicked.connect(self._ask_where)
        self.finished.connect(self._stop)
        heading = row(self.status, self.progress)
        self.setLayout(column(heading, self.error, self.table, buttons, margin=MARGIN))
        self.resize(parent.width() * 4 // 5, parent.height() * 3 // 5)

        arguments = (Recipe.of(document.project), paths)
        job = Job(self._lane, "Fitting the files", Urgency.OPENING, fit_files, arguments)
        job.on_result, job.on_done = self._receive, self._end
        job.on_failure = lambda failure: self._end(failure.message)
        session.background.submit(job)

    def _receive(self, news: dict[int, Outcome]) -> None:
        self._outcomes |= news
        self.batch = Batch([self._outcomes[place] for place in sorted(self._outcomes)])
        self.progress.setValue(len(self._outcomes))
        self.export.setEnabled(True)
        table = self.batch.table
        columns = [each for each in table.columns if each.present().any()]
        columns.sort(key=lambda each: each.name not in ("file", "group", "error"))
        self.table.show_table(replace(table, columns=tuple(columns)))
        for place, each in enumerate(columns):
            if each.name == "error":  # or it would push the figures out of sight
                self.table.setColumnWidth(place, self.width() // 4)
        self._show_status("to go")

    def _show_status(self, rest: str) -> None:
        failed = sum(outcome.fit is None for outcome in self.batch.files)
        done = len(self._outcomes)
        parts = {"fitted": done - failed, "failed": failed, rest: len(self._paths) - done}
        self.status.setText(", ".join(f"{n:,} {what}" for what, n in parts.items() if n))

    def _stop(self) -> None:
        self._session.background.cancel(self._lane)
        self._end()

    def _end(self, problem: str = "") -> None:
        self.stop.hide()
        self.progress.hide()
        self.error.say(problem)
        self._show_status("not reached")

    def _ask_where(self) -> None:
        stem = self._paths[0].with_name("fits")
        ask_to_save(self, "Export the fits", stem, {"csv": "CSV"}, self._write)

    def _write(self, path: Path) -> None:
        if any(is_same_file(path, each) for each in self._inputs):
            self.error.say(f"{path.name} is an input. Writing to it would destroy it.")
            return
        try:
            self.batch.export(path)
        except RegressError as error:
            self.error.say(str(error))
        else:
            self.error.say("")
            self._session.announced.emit(f"Exported {path.name}")
