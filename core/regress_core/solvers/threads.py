"""Keeping BLAS to one core."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock

from threadpoolctl import ThreadpoolController


class _Limit:
    """BLAS's threads belong to the process, so the first to enter limits and the last restores."""

    def __init__(self) -> None:
        self._lock, self._depth, self._undo = Lock(), 0, ExitStack()

    def enter(self, limit: int) -> None:
        with self._lock:
            if not self._depth:
                self._undo.enter_context(_controller().limit(limits=limit, user_api="blas"))
            self._depth += 1

    def leave(self) -> None:
        with self._lock:
            self._depth -= 1
            if not self._depth:
                self._undo.close()


_limit = _Limit()


@contextmanager
def blas_threads(limit: int | None) -> Iterator[None]:
    """Also a decorator. None leaves the number as it is, and so does a limit within another."""
    with ExitStack() as stack:
        if limit is not None:
            _limit.enter(limit)
            stack.callback(_limit.leave)
        yield


@cache
def _controller() -> ThreadpoolController:
    import_module("scipy.linalg")  # which has a BLAS of its own, found only once it is loaded
    return ThreadpoolController()
