"""The fits that a model chose among, from which Regress tells whether two models are nested."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task

SKETCH_ROWS = 1_024
SKETCH_COPIES = 4  # of each row, so that two rare levels are not added up into one
CHUNK_ROWS = 8_192
MOST_DIRECTIONS = 500
LEAST_SQUARES = "least squares"  # the family whose coordinates are the sketched fitted values


@dataclass(frozen=True, eq=False)
class Span:
    """A flat set of fits: the one at `point`, moved by any sum of the columns of `directions`.

    - `family`: names the coordinates and the loss. Only spans of one family can be compared.
    - `root`: L, where LLᵀ is the covariance of `point`, on `df` degrees of freedom.
    - `misfit`: the sum of squares or −2 log L that the fit minimised, if it was either. With a
      finite `df` it is a sum of squares of unknown scale.
    """

    family: str
    point: Array
    directions: Array
    root: Array
    df: float
    misfit: float | None


def sketch(columns: Callable[[Array], Array], x: Array, task: Task) -> Array:
    """`columns(x)`, in so few rows that it can be kept.

    Each is a random sum of rows, the same for every model, which keeps every linear relation
    among the columns and, almost surely, makes no new one.
    """
    if len(x) <= SKETCH_ROWS:
        return columns(x)
    from scipy import sparse

    rng, total = np.random.default_rng(0), np.zeros((SKETCH_ROWS, 1))
    for rows in chunks_of(len(x), task, CHUNK_ROWS):
        block = columns(x[rows])
        size = SKETCH_COPIES * len(block)
        places = rng.integers(SKETCH_ROWS, size=size), np.arange(size) // SKETCH_COPIES
        total = (
            total
            + sparse.coo_array((rng.normal(size=size), places), (SKETCH_ROWS, len(block))) @ block
        )
    return total
