"""Where a design's blocks stand, with its straight lines gathered to be handled in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.solvers.linear.blocks import Bumps, Powers, Product, Splines
from regress_core.solvers.linear.monomials import Monomial

Block: TypeAlias = Powers | Product | Bumps | Splines | Monomial


@dataclass(frozen=True, eq=False)
class Lines:
    """`Powers` of degree 1 in neighbouring `columns` of x, of which a spectrum has thousands."""

    columns: slice
    nodes: Array
    scales: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, blocks: Sequence[Powers]) -> "Lines":
        figures = np.array([(b.nodes[0], b.scales[0], b.low, b.high) for b in blocks]).T
        return cls(slice(blocks[0].column, blocks[-1].column + 1), *figures)

    def fill(self, x: Array, out: Array) -> None:
        np.subtract(x[:, self.columns].T, self.nodes[:, None], out=out)
        if (self.scales != 1).any():
            out *= self.scales[:, None]


@dataclass(frozen=True, eq=False)
class Layout:
    """Each of `blocks` with the place of its columns, and the same with `Lines` as `runs`."""

    width: int
    blocks: list[tuple[Block, slice]]
    runs: list[tuple[Block | Lines, slice]]

    @classmethod
    def of(cls, blocks: Sequence[Block], start: int) -> "Layout":
        placed = []
        for block in blocks:
            placed.append((block, slice(start, start := start + block.size)))
        runs: list[tuple[Block | Lines, slice]] = []
        for shift, members in groupby(placed, _shift_of_line):
            run = list(members)
            if shift is None or len(run) == 1:
                runs += run
            else:
                lines = Lines.of([block for block, _ in run if isinstance(block, Powers)])
                runs.append((lines, slice(run[0][1].start, run[-1][1].stop)))
        return cls(start, placed, runs)


def _shift_of_line(placed: tuple[Block, slice]) -> int | None:
    """How far a line stands from its column of x, which is the same throughout a run."""
    block, place = placed
    return place.start - block.column if type(block) is Powers and block.size == 1 else None
