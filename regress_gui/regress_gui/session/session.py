"""The parts of a window that are not widgets, and that its panels and commands share."""

import atexit
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from regress_core.contract.method import MethodInfo
from regress_core.host.registry import PluginInfo
from regress_core.project.findings import Checks
from regress_core.validation.validate import Validated
from regress_core.worker.checks import checks_of, validation_of
from regress_core.worker.files import find_plugins
from regress_core.worker.messages import Failure
from regress_core.worker.spool import Spool
from regress_gui.session.answer import Answer, Question
from regress_gui.session.document import Document
from regress_gui.session.live_fit import LiveFit
from regress_gui.session.scoring import Scoring
from regress_gui.session.settings import Settings
from regress_gui.session.spool_folder import SpoolFolder
from regress_gui.session.worker import Job, Urgency, Worker


class Session(QObject):
    """A window's document, settings and workers.

    `worker` serves the sliders. `background` starts when first needed, for long jobs.
    `announced` carries a passing message for the status bar, and `failed` a `Failure`.
    """

    announced = Signal(str)
    failed = Signal(object)
    plugins_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._folder = SpoolFolder()
        spool = Spool(self._folder.path, owner=True)
        self.worker, self.background = Worker(spool, self), Worker(spool, self)
        self.plugins: list[PluginInfo] = []
        self._find_plugins()  # first, so that the worker starts up while the window is built
        atexit.register(self.close)  # or an exit without a close would wait for the worker
        self.settings = Settings()
        self.document = Document(self)
        self.document.opened.connect(self._retry_plugins)
        self.document.opened.connect(self.background.drop_project)  # it may get no other job
        self.document.changed.connect(self._folder.restore)
        self.live = LiveFit(self.document, self.worker, self)
        self.scoring = Scoring(self)
        self.validation: Answer[Validated | None] = Answer(
            self.live,
            "Validating",
            validation_of,
            self._pose_validation,
            urgency=Urgency.CHECKING,
        )
        self.checks: Answer[Checks] = Answer(
            self.live, "Checking", checks_of, self._pose_checks, urgency=Urgency.CHECKING
        )
        self.validation.changed.connect(self._keep_held_out)
        self.scoring.changed.connect(self.validation.refresh)
        self.document.opened.connect(self.scoring.forget)
        self.document.drag_started.connect(lambda: self.checks.set_wanted(False))
        self.document.drag_ended.connect(lambda: self.checks.set_wanted(True))
        self.document.opened.connect(lambda: self.checks.set_wanted(True))

    @property
    def folder(self) -> Path:
        """Holds the arrays that are shared with the workers, until `close`."""
        return self._folder.path

    def reload_plugins(self) -> None:
        self.scoring.forget()
        self.worker.restart()
        self.background.restart()
        self._find_plugins()
        self.live.refit()

    def stop(self) -> None:
        self.worker.stop()
        self.background.stop()

    def close(self) -> None:
        atexit.unregister(self.close)
        self.document.history.blockSignals(True)  # it would emit some more as Qt destroys it
        self.worker.close()
        self.background.close()
        self._folder.remove()

    def _pose_validation(self) -> Question:
        checks, folds = self._pose_checks(), self.scoring.folds
        return Question((folds, *checks.arguments), (checks.key, folds))

    def _pose_checks(self) -> Question:
        analysis = self.document.analysis
        return Question((self.scoring.recall([analysis]),), (analysis.setup, analysis.validation))

    def _keep_held_out(self) -> None:
        if self.validation.is_current and self.validation.value:
            self.scoring.keep(self.document.analysis, self.validation.value.held_out)

    def _find_plugins(self) -> None:
        def receive(found: tuple[list[MethodInfo], list[PluginInfo]]) -> None:
            methods, self.plugins = found
            self.document.set_methods({method.id: method for method in methods})
            self.plugins_changed.emit()

        def fail(failure: Failure) -> None:
            self._plugins_failed = True
            self.failed.emit(failure)

        self._plugins_failed = False
        job = Job("plugins", "Loading methods", Urgency.OPENING, find_plugins, stoppable=False)
        job.on_result, job.on_failure = receive, fail
        self.worker.submit(job)

    def _retry_plugins(self) -> None:
        """Or a worker that died at launch would leave the window with no methods for good."""
        if self._plugins_failed:
            self._find_plugins()
