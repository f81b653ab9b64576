"""Sharing the files out: among this process and its helpers, or to the caller's executor."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeAlias

from regress_core.base.cores import count_cores
from regress_core.base.task import Task
from regress_core.batch.helper import GONE, Helper
from regress_core.batch.outcome import Input, Outcome, failed, fit_file
from regress_core.project.reuse import Recipe

START_SECONDS = 1.5  # about what a helper takes to import its libraries
POLL_SECONDS = 0.05

Named: TypeAlias = Sequence[tuple[str, Input]]
# An outcome and its place among the files. They come as they are finished.
Placed: TypeAlias = tuple[int, Outcome]


def fit_here(recipe: Recipe, files: Named, jobs: int | None, task: Task) -> Iterator[Placed]:
    """In up to `jobs` processes, of which this is one."""
    crew = _Crew(recipe, files, min(jobs or count_cores(), len(files)) - 1)
    n_done = 0

    def report(_: float = 0.0) -> None:
        task.progress(n_done / len(files))

    try:
        while n_done < len(files):
            report()
            if crew.finished.empty() and (place := crew.take()) is not None:
                crew.finished.put((place, fit_file(recipe, *files[place], Task(report))))
                crew.warm_since = crew.warm_since or time.monotonic()
            with suppress(Empty):
                yield crew.finished.get(timeout=POLL_SECONDS)
                n_done += 1
    finally:
        crew.dismiss()


def fit_on(executor: Executor, recipe: Recipe, files: Named, task: Task) -> Iterator[Placed]:
    """Paths are made absolute, since the executor's workers may stand in another folder."""
    places = {}
    try:
        for place, (name, data) in enumerate(files):
            found = Path(data).absolute() if isinstance(data, str | os.PathLike) else data
            places[executor.submit(fit_file, recipe, name, found)] = place
        while places:
            task.progress(1 - len(places) / len(files))
            for future in wait(places, POLL_SECONDS, FIRST_COMPLETED).done:
                place = places.pop(future)
                try:
                    outcome = future.result()
                except Exception as error:
                    outcome = failed(files[place][0], error)
                yield place, outcome
    finally:
        for future in places:
            future.cancel()


class _Crew:
    """The files that wait, and a thread for each helper, which starts it only if that will pay.

    `warm_since` is when the first file, whose time went mostly on imports, was done.
    """

    def __init__(self, recipe: Recipe, files: Named, n_helpers: int) -> None:
        self.finished: SimpleQueue[Placed] = SimpleQueue()
        self.warm_since: float | None = None
        self._recipe, self._files, self._waiting = recipe, files, deque(range(len(files)))
        self._began, self._dismissed = time.monotonic(), threading.Event()
        self._helpers: list[Helper] = []
        self._threads = [
            threading.Thread(target=self._help, args=(rank,), daemon=True)
            for rank in range(1, n_helpers + 1)
        ]
        for thread in self._threads:
            thread.start()

    def take(self) -> int | None:
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def dismiss(self) -> None:
        self._dismissed.set()
        self._waiting.clear()
        for helper in self._helpers:
            helper.kill()
        for thread in self._threads:
            thread.join()

    def _seconds_left(self) -> float:
        """For one process, at the pace so far; 0 until that can be told."""
        now, left = time.monotonic(), len(self._waiting)
        if self.warm_since is None:
            return (now - self._began - 2 * START_SECONDS) * left
        taken, seconds = len(self._files) - left - 1, now - self.warm_since
        return seconds / max(taken, 1) * left if seconds > 4 * POLL_SECONDS else 0.0

    def _help(self, rank: int) -> None:
        while self._seconds_left() < (rank + 1) * START_SECONDS:
            if self._dismissed.wait(POLL_SECONDS):
                return
        with suppress(*GONE):  # one that cannot start leaves its share to the others
            while self._waiting:
                self._helpers.append(helper := Helper())
                try:
                    if self._waiting:
                        helper.prepare(self._recipe)
                        self._feed(helper)
                finally:
                    helper.close()

    def _feed(self, helper: Helper) -> None:
        """Until no file is left, or one has cost the helper its life."""
        while (place := self.take()) is not None:
            name, data = self._files[place]
            try:
                self.finished.put((place, helper.fit(name, data)))
            except GONE:
                self.finished.put((place, Outcome(name, error="It crashed its process.")))
                return
            except Exception as error:  # it cannot be sent
                self.finished.put((place, failed(name, error)))
