"""The window's handle on one worker process."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from regress_core.project.project import Project
from regress_core.worker.messages import CANCEL, NEW_PROJECT, NO_PROJECT, Request
from regress_core.worker.serve import serve
from regress_core.worker.spool import Spool

PIPE_BYTES = 4096  # fits in the buffer of any system's pipe


@dataclass(frozen=True)
class Ended:
    """The last message from any worker."""


class WorkerProcess:
    """A worker, as the window sees it.

    No method blocks: a thread sends, and another passes what arrives to `deliver`.
    """

    def __init__(self, spool: Spool, deliver: Callable[["WorkerProcess", object], None]) -> None:
        # Spawned on every system, as a fork would copy Qt. Not a daemon, which could not start
        # the processes that plugins use.
        spawn = multiprocessing.get_context("spawn")
        self._connection, far_end = spawn.Pipe()
        self._process = spawn.Process(target=serve, args=(far_end, spool.folder), name="regress")
        self._process.start()
        far_end.close()
        self.pid = self._process.pid
        self._spool = spool
        self._deliver = deliver
        self._project: Project | None = None  # held, so that its files outlive the worker's use
        self._sender = ThreadPoolExecutor(1)
        self._sending = self._sender.submit(lambda: None)
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._receiver.start()

    def run(self, request: Request, project: Project | None) -> None:
        if project and not (self._project and project.has_data_of(self._project)):
            self._project = project
            self._send(NEW_PROJECT)
            self._send(project)
        self._send(self._spool.dumps(request))

    def drop_project(self) -> None:
        """Between requests only, as the project's files may go with it."""
        self._project = None
        self._send(NO_PROJECT)

    def cancel(self) -> None:
        self._send(CANCEL)

    def kill(self) -> None:
        self._process.kill()

    def wait(self) -> None:
        """After `kill`: block until the process and both threads are gone."""
        self._receiver.join()

    def _send(self, message: object) -> None:
        def send() -> None:
            try:
                payload = message if isinstance(message, bytes) else self._spool.dumps(message)
                self._connection.send_bytes(payload)
            except Exception:
                self.kill()  # or the window would wait for ever on a request that never left

        if isinstance(message, bytes) and len(message) < PIPE_BYTES and self._sending.done():
            send()  # it cannot block, and a thread would first wait milliseconds for the GIL
            return
        with suppress(RuntimeError):  # the worker has just ended, and `Ended` is on its way
            self._sending = self._sender.submit(send)

    def _receive(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while self._has_message():
                    self._deliver(self, self._spool.loads(self._connection.recv_bytes()))
        finally:
            self.kill()
            self._process.join()
            self._sender.shutdown()
            self._connection.close()
            self._project = None
            self._deliver(self, Ended())

    def _has_message(self) -> bool:
        """False once the worker is dead, even if a child of its own keeps the pipe open."""
        while not self._connection.poll(0.25):
            if not self._process.is_alive():
                return False
        return True
