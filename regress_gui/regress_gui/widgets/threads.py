"""Threads, for work that runs no plugin code and frees the GIL, such as sorting or saving."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from shiboken6 import isValid

T = TypeVar("T")

COLLECT_MS = 500

_pool = ThreadPoolExecutor(2)


class _Relay(QObject):
    """The carrier of a thread's signal that it has finished."""

    finished = Signal()


def in_thread(
    owner: QObject,
    work: Callable[[], T],
    on_result: Callable[[T], None],
    on_error: Callable[[BaseException], None] | None = None,
    pool: ThreadPoolExecutor = _pool,
) -> Future[T]:
    """Run `work`, then one of the callbacks on the GUI thread, unless `owner` is gone by then."""
    relay = _Relay(QCoreApplication.instance())

    def finish() -> None:
        relay.deleteLater()
        if not isValid(owner):
            return
        if on_error and (error := future.exception()):
            on_error(error)
        else:
            on_result(future.result())

    relay.finished.connect(finish, Qt.ConnectionType.QueuedConnection)
    future = pool.submit(work)
    future.add_done_callback(lambda _: relay.finished.emit())
    return future


def collect_garbage_on_this_thread(parent: QObject) -> None:
    """Python collects on whichever thread is running, and a widget freed on another crashes Qt."""

    def collect() -> None:
        due = zip(gc.get_count(), gc.get_threshold(), strict=True)
        generations = [index for index, (made, limit) in enumerate(due) if made > limit]
        if generations:
            gc.collect(max(generations))

    gc.disable()
    gc.freeze()
    timer = QTimer(parent, interval=COLLECT_MS)
    timer.timeout.connect(collect)
    timer.start()


@cache
def freeze_modules() -> None:
    """Once the last are imported, spare them the collector: a pass over them stalls the window."""
    gc.freeze()
