"""Naming the plugin that took a command down with it.

A process that has crashed can say nothing. So a tiny second one is told which plugin is running,
and speaks if the line goes dead meanwhile.
"""

import atexit
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock

_PROGRAM = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions to keep Ctrl+C away
running = ""
for line in sys.stdin.buffer:
    running = line.decode().strip()
    if running == "goodbye":
        sys.exit()
if running:
    print(f"Error: {running} crashed or was stopped, and Regress ended with it.", file=sys.stderr)
"""


class _CrashReporter:
    """This process's line to the second one."""

    def __init__(self) -> None:
        self._wanted = False
        self._process: subprocess.Popen[bytes] | None = None
        self._running: list[str] = []
        self._lock = Lock()  # folds run side by side

    def enable(self) -> None:
        """For a program that runs plugins in its own process. Costs nothing until `start`."""
        self._wanted = True

    def start(self) -> None:
        """Call before loading code from outside Regress."""
        if self._wanted and self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,  # out of reach of the signal that ends the command
            )
            atexit.register(self._process.communicate, b"goodbye\n")

    @contextmanager
    def watching(self, name: str) -> Iterator[None]:
        with self._lock:
            self._running.append(name)
            self._tell()
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(name)
                self._tell()

    def _tell(self) -> None:
        if self._process and self._process.stdin:
            line = " ".join("".join(self._running[-1:]).split()) + "\n"
            with suppress(OSError):  # the work matters more than the report
                self._process.stdin.write(line.encode(errors="replace"))


crash_reporter = _CrashReporter()
