"""One answer from the worker about the current fit, kept up to date while it is wanted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from regress_core.sheet.table import Table
from regress_core.worker.interim import Interim
from regress_core.worker.messages import Failure
from regress_gui.session.live_fit import LiveFit
from regress_gui.session.worker import Job, Urgency, Worker

T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    """The arguments that a job takes after the analysis.

    It is asked again when they or the setup change or, given a `key`, when that does.
    """

    arguments: tuple[Any, ...] = ()
    key: object = None


class Answer(QObject, Generic[T]):
    """The worker's answer to one question.

    `pose` gives the question as the document now stands, or None if there is none to ask.
    `value` is the latest answer, which may be to an earlier question: see `is_current`.
    Any row numbers in it are those of `table`. It is not asked until the one `after` is answered.
    `interim` is whatever the job has shown of its work since, and `advanced` tells of each.
    """

    changed = Signal()
    advanced = Signal()

    def __init__(
        self,
        live: LiveFit,
        activity: str,
        function: Callable[..., Iterator[T]],
        pose: Callable[[], Question | None],
        *,
        urgency: Urgency = Urgency.ASKING,
        worker: Worker | None = None,
        after: "Answer[Any] | None" = None,
    ) -> None:
        super().__init__(live)
        self.value: T | None = None
        self.interim: Any = None
        self.table: Table | None = None
        self.failure: Failure | None = None
        self._live, self._activity, self._function, self._pose = live, activity, function, pose
        self._urgency, self._wanted, self._worker = urgency, True, worker or live.worker
        self._posed: object = None
        self._asked: object = None
        self._answered: object = None
        live.document.opened.connect(self.forget)
        live.document.changed.connect(self.refresh)
        live.changed.connect(self.refresh)
        live.restarted.connect(self.retry)
        self._after = after
        if after:
            after.changed.connect(self.refresh)

    @property
    def is_current(self) -> bool:
        return self._answered is not None and self._answered == self._posed

    @property
    def is_hopeless(self) -> bool:
        """Whether no answer will come, as it has failed or the fit has."""
        return bool(self.failure or self._live.failure)

    def set_wanted(self, wanted: bool) -> None:
        """Work that has begun goes on when its panel is hidden; no new work starts."""
        self._wanted = wanted
        self.refresh()

    def forget(self) -> None:
        self.value = self.table = self._posed = None
        self._withdraw()
        self.changed.emit()

    def retry(self) -> None:
        self._withdraw()
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        if not self._live.document.is_open:
            return
        project, question = self._live.document.project, self._pose()
        key = question and (question.key or (project.analysis.setup, question.arguments))
        posed = question and (project.table, project.test_table, key)
        if posed != self._posed:
            self._posed = posed
            if self._asked is not None and not self.is_current:
                self._withdraw()
            self.changed.emit()
        # A question for the fit's own worker waits for the fit, and is pointless if that failed.
        ready = (
            self._live.is_final if self._worker is self._live.worker else not self._live.is_pending
        )
        if self._after and not (self._after.is_current or self._after.is_hopeless):
            ready = False
        if question and self._wanted and ready and self._asked is None:
            self._asked = posed
            job = Job(
                self._activity,
                self._activity,
                self._urgency,
                self._function,
                (project.analysis, *question.arguments),
                project,
                on_result=partial(self._receive, project.table),
                on_failure=self._fail,
            )
            self._worker.submit(job)

    def _withdraw(self) -> None:
        self._worker.cancel(self._activity)
        self._asked = self._answered = self.failure = self.interim = None

    def _receive(self, table: Table, value: T | Interim) -> None:
        if isinstance(value, Interim):
            self.interim = value.value
            self.advanced.emit()
            return
        self.interim = None
        self.value, self.table, self._answered = value, table, self._asked
        self.changed.emit()

    def _fail(self, failure: Failure) -> None:
        self.failure, self.interim = failure, None
        if not self.is_current:
            self.value = None
        self.changed.emit()
