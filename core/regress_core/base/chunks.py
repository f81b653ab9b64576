"""Taking the rows a part at a time: in passes that can be cancelled, or as a sample."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task

CHUNK_ROWS = 32_768  # so that temporaries stay in the cache
SAMPLE_ROWS = 2_000
SEARCHED_ROWS = 8_192
MOST_REPORTS = 100

T = TypeVar("T")


def chunks_of(
    n_rows: int, task: Task | None = None, length: int = CHUNK_ROWS, first: int = 0
) -> Iterator[slice]:
    """Slices that cover the rows from `first` on, with progress before each."""
    for start in range(first, n_rows, length):
        if task:
            task.progress(start / n_rows)
        yield slice(start, min(start + length, n_rows))


def with_progress(columns: Sequence[T], task: Task) -> Iterator[T]:
    """With progress before each or, of thousands, now and then."""
    for some in chunks_of(len(columns), task, 1 + len(columns) // MOST_REPORTS):
        yield from columns[some]


def extreme_rows(values: Array) -> tuple[int, int]:
    """The positions of the least and the greatest value, or else of a NaN."""
    if len(values) <= SEARCHED_ROWS:
        return int(values.argmin()), int(values.argmax())
    starts = np.arange(0, len(values), SEARCHED_ROWS)  # `argmin` would copy a read-only array whole
    low = starts[np.minimum.reduceat(values, starts).argmin()]
    high = starts[np.maximum.reduceat(values, starts).argmax()]
    return (
        int(low + values[low : low + SEARCHED_ROWS].argmin()),
        int(high + values[high : high + SEARCHED_ROWS].argmax()),
    )


def sample_positions(n_rows: int, most: int = SAMPLE_ROWS) -> Array:
    """Up to `most` random positions, in order, and always the same ones."""
    if n_rows <= most:
        return np.arange(n_rows)
    return _draw(n_rows, most).copy()


@lru_cache(maxsize=16)  # each slider step asks several times
def _draw(n_rows: int, size: int) -> Array:
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
