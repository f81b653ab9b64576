"""A queue of jobs for one worker process, in which the newest of each kind wins."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from regress_core.project.project import Project
from regress_core.worker.messages import (
    Failure,
    Finished,
    Partial,
    Progress,
    Request,
    Started,
)
from regress_core.worker.process import Ended, WorkerProcess
from regress_core.worker.spool import Spool
from regress_gui.widgets.faults import log

# How long a cancelled job may take to notice. A kill loses the worker's caches.
GRACE_MS = 2000
STOP_GRACE_MS = 300


class Urgency(IntEnum):
    """A job's priority. A more urgent job interrupts another, which starts again afterwards."""

    OPENING = 0
    FITTING = 1
    ASKING = 2
    CHECKING = 3


def _nothing(*_: object) -> None:
    pass


@dataclass(eq=False)
class Job:
    """Work for a worker. `activity` names it in the status bar and in messages: "Fitting Ridge".

    A job replaces any earlier one in its `lane`. One that was replaced reports nothing more,
    unless it `streams`, when results that were already on their way are still passed on.
    """

    lane: str
    activity: str
    urgency: Urgency
    function: Callable[..., Iterator[Any]]
    arguments: tuple[Any, ...] = ()
    project: Project | None = None
    on_result: Callable[[Any], None] = _nothing
    on_failure: Callable[[Failure], None] = _nothing
    on_done: Callable[[], None] = _nothing
    streams: bool = False
    stoppable: bool = True
    wanted: bool = True


class Worker(QObject):
    """One worker process, and the jobs that wait for it."""

    activity_changed = Signal()
    _arrived = Signal(object, object)

    def __init__(self, spool: Spool, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.fraction: float | None = None
        self._spool = spool
        self._process: WorkerProcess | None = None
        self._dying: set[WorkerProcess] = set()
        self._waiting: dict[str, Job] = {}
        self._running: Job | None = None
        self._closed = False
        self._started = False
        self._interrupted = False
        self._project_is_closed = False
        self._grace = QTimer(self, singleShot=True)
        self._grace.timeout.connect(self.restart)
        self._inbox: deque[tuple[WorkerProcess, object]] = deque()
        self._reading = QTimer(self, interval=0)
        self._reading.timeout.connect(self._read_next)
        self._arrived.connect(self._enqueue, Qt.ConnectionType.QueuedConnection)

    @property
    def activity(self) -> str | None:
        return next((job.activity for job in self._jobs()), None)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def submit(self, job: Job) -> None:
        if self._closed:
            return
        self._withdraw(job.lane)
        self._waiting[job.lane] = job
        if self._running and job.urgency < self._running.urgency:
            self._interrupt()
        self._advance()

    def cancel(self, *lanes: str) -> None:
        for lane in lanes:
            self._withdraw(lane)
        self.activity_changed.emit()

    def stop(self) -> None:
        """The user's Stop: end everything now, and tell each job's owner."""
        jobs = [job for job in self._jobs() if job.stoppable]
        for job in jobs:
            job.streams = False
        self.cancel(*(job.lane for job in jobs))
        if self._running and not self._running.wanted:
            self._grace.start(STOP_GRACE_MS)
        for job in jobs:
            job.on_failure(Failure(f"{job.activity} was stopped.", passing=True))

    def drop_project(self) -> None:
        """Free the tables that the process holds, once its running job has ended."""
        self._project_is_closed = True
        self._advance()

    def restart(self) -> None:
        """Replace the process. A job that it was running, and that is still wanted, runs again."""
        self._kill()
        self._finish(Finished(cancelled=True))

    def close(self) -> None:
        self._closed = True
        self._waiting.clear()
        self._running = None
        self._grace.stop()
        self._kill()
        for process in self._dying:
            process.wait()

    def _jobs(self) -> list[Job]:
        return [job for job in (self._running, *self._waiting.values()) if job and job.wanted]

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._dying.add(self._process)
            self._process = None

    def _withdraw(self, lane: str) -> None:
        self._waiting.pop(lane, None)
        if self._running and self._running.lane == lane:
            self._running.wanted = False
            self._interrupt()

    def _interrupt(self) -> None:
        if self._process and not self._interrupted:
            self._interrupted = True
            self._process.cancel()
            if self._started:  # otherwise the process is still starting up, not stuck
                self._grace.start(GRACE_MS)

    def _advance(self) -> None:
        if self._running is None and self._project_is_closed:
            self._project_is_closed = False
            if self._process:
                self._process.drop_project()
        if self._running is None and self._waiting:
            self._start(min(self._waiting.values(), key=lambda waiting: waiting.urgency))
        self.activity_changed.emit()

    def _start(self, job: Job) -> None:
        self._running = self._waiting.pop(job.lane)
        self._started = self._interrupted = False
        try:
            self._process = self._process or WorkerProcess(self._spool, self._arrived.emit)
        except OSError as error:
            refusal = f"The worker process could not be started: {error}."
            self._finish(Finished(Failure(refusal, passing=True)))
        else:
            self._process.run(Request(job.function, job.arguments, job.streams), job.project)

    def _enqueue(self, process: WorkerProcess, message: object) -> None:
        self._inbox.append((process, message))
        self._reading.start()

    def _read_next(self) -> None:
        """One message in each turn of the event loop, so that a run of them is no long stall."""
        process, message = self._inbox.popleft()
        if not self._inbox:
            self._reading.stop()
        self._receive(process, message)

    def _receive(self, process: WorkerProcess, message: object) -> None:
        if isinstance(message, Ended):
            self._dying.discard(process)
        if process is not self._process:
            return
        job = self._running
        match message:
            case Started():
                self._started = True
                if self._interrupted and not self._grace.isActive():
                    self._grace.start(GRACE_MS)
            case Progress(fraction):
                self.fraction = fraction
                self.activity_changed.emit()
            case Partial(value) if job and (job.wanted or job.streams):
                job.on_result(value)
            case Finished():
                self._finish(message)
            case Ended():
                self._process = None
                crash = f"{job and job.activity} crashed the worker process. Your work is unharmed."
                self._finish(Finished(Failure(crash, passing=True)))

    def _finish(self, outcome: Finished) -> None:
        job, self._running, self.fraction = self._running, None, None
        self._grace.stop()
        if outcome.failure and outcome.failure.details:
            log.error("%s\n%s", outcome.failure.message, outcome.failure.details)
        try:
            if job is None or not job.wanted:
                pass
            elif outcome.cancelled:
                self._waiting[job.lane] = job
            elif outcome.failure:
                job.on_failure(outcome.failure)
            else:
                job.on_done()
        finally:
            self._advance()
