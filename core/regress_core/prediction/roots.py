"""Every zero of a function on a grid. All brackets are narrowed together, in one call a step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from regress_core.base import Array

Function: TypeAlias = Callable[[Array], Array]

BISECTIONS = 52
TRISECTIONS = 40


@dataclass(frozen=True)
class Crossing:
    """A zero of a function, and how the function meets it."""

    x: float
    kind: Literal["crosses", "touches", "flat", "jumps"]


def bisect(test: Function, left: Array, right: Array) -> Array:
    """Where `test` changes between each `left` and `right`, from the side on which it is true."""
    if not len(left):
        return left
    at_left = test(left)
    true, false = np.where(at_left, left, right), np.where(at_left, right, left)
    for _ in range(BISECTIONS):
        middle = (true + false) / 2
        passed = test(middle)
        true, false = np.where(passed, middle, true), np.where(passed, false, middle)
    return np.where(np.sign(true) == np.sign(false), true, 0.0)  # never 4e-19 for an edge at 0


def with_turning_points(function: Function, grid: Array) -> Array:
    """`grid` and the peaks and troughs between its points, where a pair of zeros could hide."""
    with np.errstate(invalid="ignore"):
        slopes = np.sign(np.diff(function(grid)))
    moving = np.flatnonzero(slopes)
    before, after = moving[:-1], moving[1:]
    # Two neighbours at the same height may straddle a peak; more are a plateau.
    turns = (slopes[before] * slopes[after] < 0) & (after - before <= 2)
    if not turns.any():
        return grid
    left, right, rising = grid[before[turns]], grid[after[turns] + 1], slopes[before[turns]]
    for _ in range(TRISECTIONS):
        first, second = left + (right - left) / 3, right - (right - left) / 3
        onwards = rising * function(first) < rising * function(second)
        left, right = np.where(onwards, first, left), np.where(onwards, right, second)
    return np.union1d(grid, (left + right) / 2)


def find_crossings(function: Function, grid: Array, tolerance: float) -> list[Crossing]:
    """In ascending order. A value within `tolerance` of zero counts as zero."""
    values = function(grid)
    signs = np.where(np.abs(values) <= tolerance, 0, np.sign(values))
    crossings = _zeros_on_grid(grid, signs)

    changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    if len(changes):
        found = bisect(lambda x: function(x) >= 0, grid[changes], grid[changes + 1])
        brackets = np.maximum(np.abs(values[changes]), np.abs(values[changes + 1]))
        real, jumps = judge_crossings(np.abs(function(found)), brackets, tolerance)
        for x, jumped in zip(found[real].tolist(), jumps[real], strict=True):
            crossings.append(Crossing(x, "jumps" if jumped else "crosses"))
    return sorted(crossings, key=lambda crossing: crossing.x)


def judge_crossings(missed: Array, steps: Array, tolerance: float) -> tuple[Array, Array]:
    """Masks of the changes of sign that are no poles, and of those at which the function jumps.

    `missed` is what bisection left over, and `steps` the size of the function across each bracket.
    """
    jumps = ~(missed <= np.maximum(1e-3 * steps, 1e3 * tolerance))
    return ~jumps | (missed <= 2 * steps), jumps


def _zeros_on_grid(grid: Array, signs: Array) -> list[Crossing]:
    """One for each run of zeros."""
    padded = np.concatenate([[np.nan], signs, [np.nan]])
    runs = np.flatnonzero(np.diff(padded == 0)).reshape(-1, 2)
    crossings = []
    for start, stop in runs:
        x = float(grid[(start + stop - 1) // 2])
        if stop - start > 2:
            crossings.append(Crossing(x, "flat"))
        else:
            same_side = padded[start] == padded[stop + 1]
            crossings.append(Crossing(x, "touches" if same_side else "crosses"))
    return crossings
