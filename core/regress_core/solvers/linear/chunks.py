"""Passes over the rows, in chunks that stay in the processor's cache."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import pairwise

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.jobs import run_jobs
from regress_core.solvers.threads import blas_threads

CHUNK_CELLS = 2**18
SAMPLE_ROWS = 2_048
MANY_ROWS = 20_000  # below this, no shortcut is worth taking
THREADED_WIDTH = 200
PART_ROWS, MOST_PARTS = 100_000, 8


def row_chunks(
    n_rows: int, width: int, task: Task | None = None, cells: int = CHUNK_CELLS
) -> Iterator[slice]:
    """Slices that cover the rows, each of about `cells` cells, with progress before each."""
    # Many columns are filled one at a time, which is only efficient on long chunks.
    step = max(cells // width, min(2_048, 4 * cells // width), 1)
    return chunks_of(n_rows, task, step)


def in_parts(data: Data, measure: Callable[[Data, Task], Array], task: Task) -> list[Array]:
    """`measure` of each run of rows, on all cores. The runs are the same on any machine."""
    n_rows = len(data.y)
    if (n_parts := min(n_rows // PART_ROWS, MOST_PARTS)) < 2:
        return [measure(data, task)]
    edges = np.arange(n_parts + 1) * n_rows // n_parts
    jobs = [partial(measure, data.take(slice(*ends))) for ends in pairwise(edges)]
    return run_jobs(jobs, task, at_once=n_parts)


def sample_of(values: Array) -> Array:
    """Evenly spaced rows: all of them, or a few thousand."""
    return values[:: max(len(values) // SAMPLE_ROWS, 1)]


def threads_for(width: int) -> AbstractContextManager[object]:
    """On narrow chunks, BLAS threads spend longer waiting for each other than working."""
    return blas_threads(1 if width < THREADED_WIDTH else None)
