"""Having the worker read a file, and asking how where it cannot."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from regress_core.reading.table_file import TableFile
from regress_core.sheet.options import ReadOptions
from regress_core.worker import files
from regress_core.worker.messages import Failure
from regress_gui.session.session import Session
from regress_gui.session.worker import Job, Urgency
from regress_gui.shell.dialogs.import_dialog import ImportDialog
from regress_gui.shell.files.pickers import ask_to_open
from regress_gui.widgets.banner import Banner

GUESS = ReadOptions()
LANE = "open"


class FileReader:
    """It reads one file at a time: a new one takes the place of any that is on its way."""

    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        self._window, self._session, self._banner = window, session, banner

    def cancel(self) -> None:
        self._session.worker.cancel(LANE)

    def choose_table(self, title: str, then: Callable[[TableFile], None]) -> None:
        """Ask for a second table, such as the rows to predict."""

        def read_file(path: Path, options: ReadOptions = GUESS) -> None:
            def receive(file: TableFile, used: ReadOptions) -> None:
                table, roles = file.table, self._session.document.analysis.roles
                if any(
                    c.refusal for c in table.columns if c.name in (roles.target, *roles.features)
                ):
                    self.ask_options(path, used, partial(read_file, path))
                else:
                    self._session.document.inputs.add(path)
                    then(file)

            self.read(files.read_second_table, path, options, receive)

        ask_to_open(
            self._window, title, self._session.settings.folder, self._session.plugins, read_file
        )

    def read(
        self,
        function: Callable[..., Iterator[Any]],
        origin: Path | str,
        options: ReadOptions,
        receive: Callable[[Any, ReadOptions], None],
    ) -> None:
        """`receive` also gets the options, which the user may change after a failure."""

        def fail(failure: Failure) -> None:
            again = partial(self.read, function, origin, receive=receive)
            remedy = {"Import settings…": lambda: self.ask_options(origin, options, again)}
            readable = isinstance(origin, str) or origin.is_file()
            self._banner.show_failure(failure, remedy if readable else None)

        name = origin.name if isinstance(origin, Path) else "the pasted cells"
        self.submit(
            f"Reading {name}", function, (origin, options), lambda r: receive(r, options), fail
        )

    def submit(
        self,
        activity: str,
        function: Callable[..., Iterator[Any]],
        arguments: tuple[Any, ...],
        receive: Callable[[Any], None],
        fail: Callable[[Failure], None] | None = None,
    ) -> None:
        job = Job(LANE, activity, Urgency.OPENING, function, arguments)
        job.on_result, job.on_failure = receive, fail or self._banner.show_failure
        self._session.worker.submit(job)

    def ask_options(
        self, origin: Path | str, options: ReadOptions, then: Callable[[ReadOptions], None]
    ) -> None:
        worker, dialog = self._session.worker, ImportDialog(options, self._window)

        def preview(wanted: ReadOptions) -> None:
            job = Job(
                "preview", "Previewing", Urgency.OPENING, files.preview_table, (origin, wanted)
            )
            job.on_result = dialog.show_preview
            job.on_failure = lambda failure: dialog.show_error(failure.message)
            worker.submit(job)

        dialog.preview_wanted.connect(preview)
        dialog.finished.connect(lambda: worker.cancel("preview"))
        dialog.accepted.connect(lambda: then(dialog.options()))
        preview(options)
        dialog.open()
