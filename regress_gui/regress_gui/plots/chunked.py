"""Long passes over rows, run a chunk at a time so that the window keeps answering.

Not a thread: Python's collector may run in any thread, and freeing a Qt object there crashes.
"""

import time
from collections.abc import Callable, Generator
from typing import Any, ClassVar, TypeAlias, TypeVar

from PySide6.QtCore import QObject, QTimer

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]
"""Work that yields whenever it may be paused, and returns its result."""

CHUNK_ROWS = 32_768  # small enough for the processor's cache
TURN_SECONDS = 0.012


def in_chunks(size: int, work: Callable[[slice], None]) -> Steps[None]:
    """Call `work` on each chunk of `size` rows, pausing only between chunks."""
    for start in range(0, size, CHUNK_ROWS):
        if start:
            yield
        work(slice(start, min(start + CHUNK_ROWS, size)))


class ChunkedJob(QObject):
    """A runner of one piece of work at a time: the newest replaces the one under way.

    All jobs share `TURN_SECONDS` of each turn of the event loop, however many there are.
    """

    _turn_ends: ClassVar[float | None] = None

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._work: tuple[Steps[Any], Callable[[Any], None]] | None = None
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._advance)

    @property
    def busy(self) -> bool:
        return self._work is not None

    def start(self, steps: Steps[T], on_done: Callable[[T], None]) -> None:
        """The first step runs at once, so work that never yields is done on return."""
        self._work = (steps, on_done)
        self._timer.start()
        self._advance()

    def cancel(self) -> None:
        self._work = None
        self._timer.stop()

    def _advance(self) -> None:
        if self._work is None:
            return
        steps, on_done = self._work
        if (deadline := ChunkedJob._turn_ends) is None:
            deadline = ChunkedJob._turn_ends = time.perf_counter() + TURN_SECONDS
            QTimer.singleShot(0, _end_turn)
        try:
            next(steps)
            while time.perf_counter() < deadline:
                next(steps)
        except StopIteration as end:
            self.cancel()
            on_done(end.value)
        except Exception:
            self.cancel()
            raise


def _end_turn() -> None:
    ChunkedJob._turn_ends = None
