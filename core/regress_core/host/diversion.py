"""Keeping what plugins print out of standard output, which carries JSON and CSV."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TextIO

STDOUT, STDERR = 1, 2

_c_library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


class _Diversion:
    """A context in which standard output goes to standard error, for compiled code too.

    The streams belong to the whole process, so the first thread to enter diverts them and the
    last to leave puts them back.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._depth = 0
        self._streams = sys.stdout, sys.stderr
        self._descriptor: int | None = None

    def __enter__(self) -> None:
        with self._lock:
            self._depth += 1
            if self._depth > 1:
                return
            _flush()
            self._streams = sys.stdout, sys.stderr
            sys.stdout = sys.stderr = sys.stderr or nowhere()
            with suppress(OSError):  # a windowed process may have neither descriptor
                self._descriptor = os.dup(STDOUT)
                os.dup2(STDERR, STDOUT)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            if self._depth:
                return
            _flush()
            sys.stdout, sys.stderr = self._streams
            if self._descriptor is not None:
                os.dup2(self._descriptor, STDOUT)
                os.close(self._descriptor)
                self._descriptor = None


@cache
def nowhere() -> TextIO:
    """A stream for a plugin to write to under pythonw, where there is none."""
    return Path(os.devnull).open("w", encoding="utf-8", errors="replace")


def _flush() -> None:
    """Empty Python's buffer and C's, whose text would otherwise come out after the switch."""
    if sys.__stdout__:
        with suppress(OSError, ValueError):  # closed, at either end
            sys.__stdout__.flush()
    _c_library.fflush(None)


diverted_output = _Diversion()
