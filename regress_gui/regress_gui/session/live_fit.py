"""Keeping the fit in step with the document."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from regress_core.figures import ModelLayers, RowLayers
from regress_core.fitting.report import Report
from regress_core.project.analysis import Scope, Setup
from regress_core.project.naming import scope_of
from regress_core.project.project import Pin
from regress_core.project.style import FigureStyle
from regress_core.sheet.table import Table
from regress_core.worker.fitting import SKETCH_ABOVE_ROWS, DataPlot, FitUpdate, settle, sketch
from regress_core.worker.messages import Failure
from regress_gui.session.document import Document
from regress_gui.session.worker import Job, Urgency, Worker

REST_MS = 120


class Inputs(NamedTuple):
    """All that the plot and the figures of a fit depend on."""

    table: Table
    scope: Scope
    setup: Setup
    derived: tuple[tuple[str, str], ...]
    view: str | None
    pinned: tuple[Pin, ...]
    style: FigureStyle

    @property
    def scene(self) -> object:
        """What the plot of the data depends on."""
        return self.table, self.scope, self.view, self.style

    @property
    def subject(self) -> object:
        """What the report depends on."""
        return self.table, self.setup, self.derived


class LiveFit(QObject):
    """The latest of each part of the fit, and whether it belongs to the current document.

    `changed` fires whenever any of that changes.
    """

    changed = Signal()
    restarted = Signal()

    def __init__(self, document: Document, worker: Worker, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document, self.worker = document, worker
        self.view: str | None = None
        self._rest = QTimer(self, singleShot=True)
        self._since_change = QElapsedTimer()
        self._rest.timeout.connect(self._settle)
        self._forget()
        document.opened.connect(self._forget)
        document.changed.connect(self._follow)
        document.drag_ended.connect(self._end_rest)

    def _forget(self) -> None:
        self.data_plot: DataPlot | None = None
        self.data_plot_table: Table | None = None
        self.fitted: FitUpdate | None = None
        self.rows: RowLayers | None = None
        self.failure: Failure | None = None
        self.view = None
        self._wanted: Inputs | None = None
        self._shown: Inputs | None = None
        self._scene: object = None

    @property
    def report(self) -> Report | None:
        return self.fitted.report if self.fitted else None

    @property
    def is_current(self) -> bool:
        """Whether `fitted` has the document's data, roles and parameters."""
        return bool(self._shown and self._wanted and self._shown.subject == self._wanted.subject)

    @property
    def is_final(self) -> bool:
        return self.is_current and self.fitted is not None and self.fitted.stage == "final"

    @property
    def has_final_report(self) -> bool:
        stage = self.fitted and self.fitted.stage
        return self.is_current and stage in ("fitted", "final")

    @property
    def is_pending(self) -> bool:
        """Whether a better result than the one that is held is on its way."""
        done = self.is_final and self._shown == self._wanted
        return self._wanted is not None and not done and self.failure is None

    @property
    def awaits_data_plot(self) -> bool:
        """Whether `data_plot` shows data or columns that have since been changed."""
        return self._wanted is not None and self._scene != self._wanted.scene

    @property
    def pin(self) -> Pin | None:
        """The current fit, ready to be pinned or saved."""
        if not (self.is_final and self.fitted and self.fitted.pin):
            return None
        return replace(self.fitted.pin, analysis=self.document.analysis)

    def show_view(self, key: str | None) -> None:
        self.view = key
        self._follow()

    def refit(self) -> None:
        """Start again, as after a crash, a Stop or a reload of the plugins."""
        self._wanted = self._shown = None
        if self.document.is_open:
            self._follow()
            self.restarted.emit()

    def _follow(self) -> None:
        project, method = self.document.project, self.document.method
        analysis = project.analysis
        inputs = Inputs(
            project.table,
            scope_of(analysis, method, project.table) if method else analysis.scope(),
            analysis.setup,
            tuple(analysis.derived.items()),
            self.view,
            project.pinned,
            analysis.style.on_screen(),
        )
        if inputs == self._wanted:
            return
        self._wanted, self.failure = inputs, None
        self._since_change.start()
        if project.table.n_rows > SKETCH_ABOVE_ROWS and not self.is_final:
            self._submit(sketch, streams=True, on_done=self._after_sketch)
        elif self.document.is_dragging:
            self._submit(partial(settle, hurried=True), streams=True, on_done=self._after_sketch)
        else:
            self._settle()
        self.changed.emit()

    def _after_sketch(self) -> None:
        if not self.is_pending:
            return
        if self.document.is_dragging:
            self._rest.start(max(0, REST_MS - self._since_change.elapsed()))
        else:
            self._settle()

    def _end_rest(self) -> None:
        if self._rest.isActive():
            self._settle()

    def _settle(self) -> None:
        if self._wanted:
            self._submit(settle, streams=self._wanted.table.n_rows <= SKETCH_ABOVE_ROWS)

    def _submit(self, function: Callable[..., Iterator[Any]], **options: Any) -> None:
        self._rest.stop()
        inputs = self._wanted
        assert inputs
        job = Job(
            "fit",
            f"Fitting {self.document.method_title}",
            Urgency.FITTING,
            function,
            (self.document.analysis, inputs.view, self.awaits_data_plot),
            self.document.project,
            on_result=partial(self._receive, inputs),
            on_failure=self._fail,
            **options,
        )
        self.worker.submit(job)

    def _receive(self, inputs: Inputs, result: DataPlot | FitUpdate) -> None:
        """A result for a slider's previous position is still shown, but is not current."""
        if self._wanted is None or inputs.scene != self._wanted.scene:
            return
        if isinstance(result, DataPlot):
            if self._scene == inputs.scene:
                return
            self.data_plot, self.data_plot_table, self._scene = result, inputs.table, inputs.scene
            if self.fitted and self.is_current:  # the figures stand; only the view is new
                self.fitted = replace(self.fitted, layers=ModelLayers(), rows=None)
            else:
                self.fitted = self._shown = None
            self.rows = None
        elif inputs.setup.method == self._wanted.setup.method:
            self.fitted, self._shown = result, inputs
            self.rows = result.rows or self.rows
        self.changed.emit()

    def _fail(self, failure: Failure) -> None:
        self._rest.stop()
        self.failure = failure
        self.fitted = self.rows = self._shown = None
        if self.awaits_data_plot:
            self.data_plot = self._scene = None
        self.changed.emit()
