"""Passes over the rows that can be cancelled, and whose temporaries stay in the cache."""

from collections.abc import Iterator

from regress_core.plugin.task import Task

STRETCH_ROWS = 32_768


def stretches(n_rows: int, task: Task | None = None, length: int = STRETCH_ROWS) -> Iterator[slice]:
    """Slices that cover the rows, with progress before each."""
    for start in range(0, n_rows, length):
        if task:
            task.progress(start / n_rows)
        yield slice(start, min(start + length, n_rows))
