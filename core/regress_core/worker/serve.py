"""The worker's main loop."""

import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from regress_core.base.errors import Cancelled
from regress_core.base.task import Task
from regress_core.host.diversion import nowhere
from regress_core.worker.interim import Interims
from regress_core.worker.messages import (
    CANCEL,
    NEW_PROJECT,
    NO_PROJECT,
    Failure,
    Finished,
    Partial,
    Progress,
    Request,
    Started,
    describe_failure,
)
from regress_core.worker.spool import NoRoom, Spool
from regress_core.worker.workbench import Workbench

PROGRESS_SECONDS = 0.05
# A moving slider cancels each fit with the next. Without this much immunity for a job's first
# result, a fit that is slower than the mouse would never be seen.
IMMUNE_SECONDS = 0.1


def serve(connection: Connection, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is for the window
    sys.stdout, sys.stderr = sys.stdout or nowhere(), sys.stderr or nowhere()
    leaving = threading.Thread(target=_exit_with_parent, args=(folder,), daemon=True)
    leaving.start()
    spool, workbench = Spool(folder, owner=False), Workbench()
    with suppress(EOFError, ConnectionError):
        while True:
            payload = connection.recv_bytes()
            if payload == NEW_PROJECT:
                spool.forget_names()
                workbench.adopt(spool.loads(connection.recv_bytes()))
            elif payload == NO_PROJECT:
                spool.forget_names()
                workbench = Workbench()
            elif payload != CANCEL:  # which came too late to matter
                with spool.borrowing():
                    finished = _Run(connection, spool).perform(spool.loads(payload), workbench)
                connection.send_bytes(spool.dumps(finished))
    leaving.join()  # on Windows, two threads that removed the folder would block each other


class _Run:
    """One request, from start to finish."""

    def __init__(self, connection: Connection, spool: Spool) -> None:
        self._connection = connection
        self._spool = spool
        self._reported_at = time.monotonic()
        self._immune_until = 0.0
        self._interims = Interims(lambda interim: self._send(Partial(interim)))

    def perform(self, request: Request, workbench: Workbench) -> Finished:
        self._send(Started())
        workbench.show = self._interims.offer
        if request.streams:
            self._immune_until = time.monotonic() + IMMUNE_SECONDS
        try:
            for value in request.job(workbench, Task(self._progress), *request.arguments):
                self._interims.withdraw()
                self._send(Partial(value))
                self._immune_until = 0
        except Cancelled:
            return Finished(cancelled=True)
        except NoRoom as error:
            return Finished(Failure(str(error), passing=True))
        except Exception as error:
            return Finished(describe_failure(error))
        finally:
            self._interims.withdraw()  # and with it, the job's arrays
        return Finished()

    def _send(self, message: object) -> None:
        self._connection.send_bytes(self._spool.dumps(message))

    def _progress(self, fraction: float) -> None:
        now = time.monotonic()
        if now > self._immune_until and self._connection.poll():
            raise Cancelled
        self._interims.send_if_due()
        if now - self._reported_at > PROGRESS_SECONDS:
            self._reported_at = now
            self._send(Progress(float(fraction)))


def _exit_with_parent(folder: Path) -> None:
    """Leave no process and no copy of the data behind, even if the window is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
