"""Taking the rows a part at a time: in passes that can be cancelled, or as a sample."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task

CHUNK_ROWS = 32_768  # so that temporaries stay in the cache
SAMPLE_ROWS = 2_000


def chunks_of(
    n_rows: int, task: Task | None = None, length: int = CHUNK_ROWS, first: int = 0
) -> Iterator[slice]:
    """Slices that cover the rows from `first` on, with progress before each."""
    for start in range(first, n_rows, length):
        if task:
            task.progress(start / n_rows)
        yield slice(start, min(start + length, n_rows))


def sample_positions(n_rows: int, most: int = SAMPLE_ROWS) -> Array:
    """Up to `most` random positions, in order, and always the same ones."""
    if n_rows <= most:
        return np.arange(n_rows)
    return _draw(n_rows, most).copy()


@lru_cache(maxsize=16)  # each slider step asks several times
def _draw(n_rows: int, size: int) -> Array:
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
