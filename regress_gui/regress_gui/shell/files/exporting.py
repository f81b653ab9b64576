"""Taking results out of Regress. Only those of the current, finished fit ever leave."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from regress_core.base.atomic import drafts_of, remove_drafts
from regress_core.base.errors import InputError
from regress_core.base.formatting import listing
from regress_core.export.csv_text import write_csv
from regress_core.export.equations import EquationStyle, write_equation
from regress_core.export.figures import FORMATS, format_of
from regress_core.export.sheets import coefficient_sheet
from regress_core.figures.figure import Figure
from regress_core.figures.rescaling import zoom_as_ranges
from regress_core.fitting.report import Report
from regress_core.sheet.table import Table
from regress_core.worker import files
from regress_core.worker.drawing import draw_image, write_figure, write_report
from regress_core.worker.messages import Failure, describe_failure
from regress_gui.panels.compare.panel import ComparePanel
from regress_gui.panels.predict import PredictPanel
from regress_gui.panels.tabs.plot_tabs import PlotTabs
from regress_gui.session.session import Session
from regress_gui.session.worker import Job, Urgency
from regress_gui.shell.files.pickers import ask_to_save, is_same_file
from regress_gui.shell.files.questions import Button, ask
from regress_gui.shell.files.saving import suggested_stem

CSV = {"csv": "CSV table"}
FIGURES = {str(suffix): name for suffix, name in FORMATS.items()}


class Exporter(QObject):
    """The Export menu. `unfinished` has the files that are still on their way."""

    _ended = Signal(bool)

    def __init__(
        self,
        window: QWidget,
        session: Session,
        tabs: PlotTabs,
        compare: ComparePanel,
        predict: PredictPanel,
    ) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._tabs, self._compare, self._predict = tabs, compare, predict
        self.unfinished: set[Path] = set()
        tabs.copy_wanted.connect(self.copy_figure)
        tabs.export_wanted.connect(self.figure)

    def wait(self, close: Callable[[], object]) -> None:
        """Before quitting: call `close` once all is exported. A failure keeps the window open."""

        def quit_now() -> None:
            close()
            for path in self.unfinished:
                remove_drafts(drafts_of(path))

        def follow(succeeded: bool) -> None:
            if not (succeeded and self.unfinished):
                box.reject()
                if succeeded:
                    close()

        names = listing(sorted(path.name for path in self.unfinished))
        text = f"Regress will close when it has finished exporting {names}."
        box = ask(self._window, "Exporting", text, {Button.Discard: ("&Quit now", quit_now)})
        self._ended.connect(follow)
        box.finished.connect(lambda: self._ended.disconnect(follow))

    def copy_equation(self, style: EquationStyle) -> None:
        def copy() -> None:
            equation = write_equation(self._report(), style)
            QGuiApplication.clipboard().setText(equation.text)
            self._session.announced.emit(" ".join(["Copied the equation.", *equation.notes]))

        self._attempt(copy)

    def copy_figure(self) -> None:
        self._attempt(lambda: self._copy_figure(_to_send(self._figure())))

    def figure(self) -> None:
        from regress_gui.shell.dialogs.figure import FigureDialog

        def open_dialog() -> None:
            figure = _to_send(zoom_as_ranges(self._figure()))
            dialog = FigureDialog(self._window, self._session, figure)
            dialog.copy_wanted.connect(self._copy_figure)
            dialog.export_wanted.connect(self._export_figure)
            dialog.open()

        self._attempt(open_dialog)

    def _copy_figure(self, figure: Figure) -> None:
        def copy(png: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(png))
            session.announced.emit("Copied the figure")

        session = self._session
        arguments = (session.document.analysis, figure)
        job = Job("copy figure", "Copying the figure", Urgency.ASKING, draw_image, arguments)
        job.project, job.on_result = session.document.project, copy
        job.on_failure = session.failed.emit
        session.worker.submit(job)

    def _export_figure(self, figure: Figure) -> None:
        def write(path: Path) -> None:
            format_of(path)
            arguments = (self._session.document.analysis, figure, path)
            self._submit(path, write_figure, arguments, self._announce)

        self._ask("figure", FIGURES, write)

    def coefficients(self) -> None:
        def write(path: Path) -> None:
            write_csv(coefficient_sheet(self._report()), path)
            self._announce(path)

        self._ask("coefficients", CSV, write)

    def residuals(self) -> None:
        def write(path: Path) -> None:
            self._submit(
                path, files.write_residuals, (self._report().analysis, path), self._announce
            )

        self._ask("residuals", CSV, write)

    def predictions(self) -> None:
        self._write_sheet("predictions", self._predict.file.sheet, "A file")

    def unknowns(self) -> None:
        self._write_sheet("unknowns", self._predict.calibrate.sheet, "x from a measured y")

    def _write_sheet(self, what: str, sheet: Table | None, page: str) -> None:
        if sheet:
            self._ask(
                what,
                CSV,
                lambda path: self._submit(path, files.write_sheet, (sheet, path), self._announce),
            )
        else:
            message = f"No {what} of this fit are ready. See “{page}”, in the Predict tab."
            self._session.failed.emit(describe_failure(InputError(message)))

    def sheet(self) -> None:
        def write(path: Path) -> None:
            self._submit(path, files.write_own_sheet, (path,), self._announce)

        self._ask("sheet", CSV, write)

    def script(self) -> None:
        def write(path: Path) -> None:
            def done(data: Path | None) -> None:
                self._announce(path, f", with its data in {data.name}" if data else "")

            self._submit(path, files.write_script, (self._session.document.analysis, path), done)

        self._ask("analysis", {"py": "Python script"}, write)

    def report(self) -> None:
        def write(path: Path) -> None:
            project, compared = self._session.document.project, self._compare.answer
            comparison = compared.value if compared.is_current else None
            # The worker compares the pins itself, but trying all methods again could take minutes.
            own = [project.analysis.setup, *(pin.setup for pin in project.pinned)]
            entries = comparison.entries if comparison else ()
            if all(entry.pending or entry.analysis.setup in own for entry in entries):
                comparison = None
            style = project.analysis.style
            style = style.changed(paper=style.paper.changed(view=self._session.live.view))
            arguments = (project.analysis.changed(style=style), comparison, path)
            self._submit(path, write_report, arguments, self._announce)

        self._ask("report", {"html": "Web page"}, write)

    def _report(self) -> Report:
        live = self._session.live
        if not (live.is_final and live.fitted):
            raise InputError("The fit has not finished, so there is nothing to export yet.")
        return live.fitted.report

    def _figure(self) -> Figure:
        if figure := self._tabs.current.figure():
            return figure
        raise InputError("This plot is not up to date, so it cannot be exported yet.")

    def _ask(self, what: str, kinds: Mapping[str, str], write: Callable[[Path], None]) -> None:
        document = self._session.document
        serial = document.serial

        def write_safely(path: Path) -> None:
            if document.serial != serial:
                raise InputError(f"{document.title} opened meanwhile, so nothing was exported.")
            if any(is_same_file(path, each) for each in (document.path, *document.inputs)):
                raise InputError(
                    f"{path.name} is in use here, and would be lost. Choose another name."
                )
            write(path)

        def chosen(path: Path) -> None:
            self._attempt(partial(write_safely, path))

        stem = suggested_stem(self._session)
        stem = stem.with_name(f"{stem.name} {what}")
        ask_to_save(self._window, f"Export {what}", stem, kinds, chosen)

    def _submit(
        self,
        path: Path,
        function: Callable[..., Iterator[Any]],
        arguments: tuple[Any, ...],
        receive: Callable[[Any], None],
    ) -> None:
        session = self._session
        job = Job(str(path), f"Exporting {path.name}", Urgency.ASKING, function, arguments)
        job.project, job.on_failure = session.document.project, partial(self._fail, path)
        job.on_result = lambda result: self._continue(path, partial(receive, result))
        self.unfinished.add(path)
        session.worker.submit(job)

    def _continue(self, path: Path, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:  # of any kind, or quitting would wait for ever
            self._fail(path, describe_failure(error))

    def _fail(self, path: Path, failure: Failure) -> None:
        remove_drafts(drafts_of(path))  # the worker may have been killed as it wrote
        self.unfinished.discard(path)
        self._session.failed.emit(failure)
        self._ended.emit(False)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except InputError as error:
            self._session.failed.emit(describe_failure(error))

    def _announce(self, path: Path, more: str = "") -> None:
        self.unfinished.discard(path)
        self._session.announced.emit(f"Exported {path.name}{more}")
        self._ended.emit(True)


def _to_send(figure: Figure) -> Figure:
    """The worker makes the fit's own plots, so their points need not travel."""
    return replace(figure, plots=()) if figure.stacked else figure
