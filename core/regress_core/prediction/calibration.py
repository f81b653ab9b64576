"""Calibration: the x that gives a measured y, for any model of one predictor."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number
from regress_core.fitting.coding import Coder, Coding
from regress_core.fitting.fit import Fit
from regress_core.fitting.members import member_called
from regress_core.fitting.weights import new_weights
from regress_core.host.guard import checked_intervals, checked_predict
from regress_core.prediction.predict import check_level
from regress_core.prediction.reasons import describe_range, explain_no_intervals
from regress_core.prediction.roots import Crossing, bisect, find_crossings, with_turning_points
from regress_core.sheet.table import Column, Table

GRID_POINTS = 2_001
OUTSIDE_POINTS = 200
OUTSIDE_SPANS = 100  # how far beyond the fitted range an interval is followed
ROUNDING = 1e-12

NEEDS_ONE_PREDICTOR = (
    "Calibration needs a fit to exactly one predictor, a number or a date. "
    "To read a curve for each label of a category, make that the group."
)
ROOT_NOTES = {
    "crosses": "",
    "touches": "The curve only touches this value, so x is poorly determined.",
    "flat": "The curve is flat at this value; x is the middle of that stretch.",
    "jumps": "The curve jumps past this value here.",
}


@dataclass(frozen=True)
class Root:
    """An x that gives a measured y, in the predictor's units; a date is in seconds since 1970.

    The bounds are None if the model has no prediction band, and infinite if it never closes.
    """

    x: float
    lower: float | None
    upper: float | None
    note: str = ""


@dataclass(frozen=True)
class Calibration:
    """One measurement read back. `roots` are the x in the fitted range that give `y`, ascending.

    `near_misses` are other stretches of the range where the band, but not the curve, reaches `y`.
    """

    predictor: Coder
    y: float
    level: float
    replicates: int
    roots: tuple[Root, ...]
    near_misses: tuple[Root, ...]
    notes: tuple[str, ...]


class Curve:
    """A fit of one predictor, on its coded scales, with the band for a mean of `replicates`.

    A chance or a rate is not measured, so its band is the curve's own: that gives an LD50's.
    Its `grid` is even within the fitted range, sparser beyond it, and holds every turning point.
    """

    def __init__(self, fit: Fit, level: float, replicates: int) -> None:
        data, self.coder = fit.dataset.data, fit.dataset.coding.features[0]
        if self.coder.low == self.coder.high:
            raise InputError(f"“{self.coder.name}” is the same in every row.")
        self.fit, self._level, self._replicates = fit, level, replicates
        self.low, self.high = self.coder.encode(np.array([self.coder.low, self.coder.high]))
        self.least = 0.0 if self.coder.transform == "sqrt" else -math.inf
        self.tolerance = ROUNDING * float(np.abs(data.y).max())
        beyond = np.geomspace(1 / GRID_POINTS, OUTSIDE_SPANS, OUTSIDE_POINTS) * (
            self.high - self.low
        )
        even = np.linspace(self.low, self.high, GRID_POINTS)
        grid = np.concatenate([self.low - beyond, even, self.high + beyond])
        self.grid = with_turning_points(self.at, np.unique(np.maximum(grid, self.least)))
        offered = checked_intervals(fit.method, fit.model, data, data.x[:1], level)
        target = fit.dataset.coding.target
        is_chance = target.per or np.isin(data.y, (0, 1)).all()
        self.of_curve = bool(is_chance and offered.confidence and not offered.prediction)
        self.has_band = self.of_curve or offered.prediction is not None
        if self.has_band and replicates > 1 and offered.confidence is None:
            raise InputError(
                f"{fit.name} has no confidence band, so it can only read single readings."
            )

    def at(self, x: Array) -> Array:
        return checked_predict(self.fit.method, self.fit.model, x[:, None])

    def holds(self, x: Array, goal: Array | float) -> Array:
        """Whether the band at x holds `goal`.

        For the mean of m readings, each side of the band is √(c² + (p² − c²)/m) from the curve,
        with c and p the distances to the confidence and prediction bounds.
        """
        fit, coder, curve = self.fit, self.coder, self.at(x)
        dataset = fit.dataset
        table = Table("", (Column(coder.name, coder.kind, coder.decode(x)),))
        predicted = dataset.coding.target.decode(curve)
        weights = new_weights(table, dataset.roles, np.arange(len(x)), predicted)
        if weights is not None:
            # Where a rule such as 1/x gives out, the scatter that it describes has shrunk to none.
            weights = np.nan_to_num(weights, nan=np.finfo(float).max)
        bands = checked_intervals(
            fit.method, fit.model, dataset.data, x[:, None], self._level, weights
        )
        with np.errstate(all="ignore"):
            sides = np.array(bands.confidence if self.of_curve else bands.prediction) - curve
            if self._replicates > 1:
                of_mean = np.square(np.array(bands.confidence) - curve)
                sides = np.sign(sides) * np.sqrt(of_mean + (sides**2 - of_mean) / self._replicates)
            lower, upper = curve + sides
        held = (lower - self.tolerance <= goal) & (goal <= upper + self.tolerance)
        # Where the band is withheld nothing is ruled out, so an interval that gets there is open.
        return np.asarray(held | (np.isnan(lower) & np.isfinite(curve)))


def can_invert(coding: Coding) -> bool:
    return len(coding.predictors) == 1 and coding.features[0].kind != "category"


def invert(fit: Fit, y: float, level: float = 0.95, replicates: int = 1) -> Calibration:
    """Solve curve(x) = `y`, where `y` is the mean of `replicates` readings.

    A root's interval is the stretch around it in which the prediction band holds `y`.
    """
    coding = member_called(fit, None).dataset.coding  # which refuses a fit of several groups
    check_invertible(coding, level, replicates)
    goal, curve = _coded_measurement(coding, y), Curve(fit, level, replicates)
    coder, grid, low, high = curve.coder, curve.grid, curve.low, curve.high

    def gap(x: Array) -> Array:
        return curve.at(x) - goal

    crossings = find_crossings(gap, grid, curve.tolerance)
    in_range = [crossing for crossing in crossings if low <= crossing.x <= high]
    tried = np.union1d(grid, [crossing.x for crossing in crossings])
    stretches = _stretches(curve, goal, tried) if curve.has_band else []

    def decode(x: float) -> float:
        return float(coder.decode(np.array(x))) if math.isfinite(x) else x

    def root(x: float, note: str) -> Root:
        around = next((ends for ends in stretches if ends[0] <= x <= ends[1]), None)
        if around is None:
            return Root(decode(x), None, None, note)
        shared = sum(around[0] <= other.x <= around[1] for other in in_range) > 1
        remarks = [note, *_remark_on_interval(around, low, high, shared)]
        return Root(decode(x), decode(around[0]), decode(around[1]), " ".join(remarks).strip())

    roots = tuple(root(crossing.x, ROOT_NOTES[crossing.kind]) for crossing in in_range)
    fitted_grid = grid[(grid >= low) & (grid <= high)]
    near_misses = tuple(
        root(*_nearest(gap, fitted_grid, crossings, start, end))
        for start, end in stretches
        if start <= high and end >= low and not any(start <= c.x <= end for c in in_range)
    )
    reach = coding.target.decode(gap(fitted_grid) + goal)
    notes = (*_notes(coder, y, len(roots), reach), *remark_on_band(curve))
    return Calibration(coder, y, level, replicates, roots, near_misses, notes)


def check_invertible(coding: Coding, level: float = 0.95, replicates: int = 1) -> None:
    if not can_invert(coding):
        raise InputError(NEEDS_ONE_PREDICTOR)
    check_level(level)
    if replicates < 1:
        raise InputError(f"A measurement is the mean of at least 1 reading, not {replicates}.")


def _coded_measurement(coding: Coding, y: float) -> float:
    if not np.isfinite(y):
        raise InputError(f"A measurement must be a finite number, not {y}.")
    if not np.isfinite(goal := coding.target.encode(np.array(y, dtype=float))):
        name = coding.target.coded_names[0]
        raise InputError(f"{name} is not defined for a measurement of {format_number(y)}.")
    return float(goal)


def _stretches(curve: Curve, goal: float, grid: Array) -> list[tuple[float, float]]:
    """The intervals of x in which the band holds `goal`; one that runs off the grid is open."""
    holds = partial(curve.holds, goal=goal)
    held = holds(grid)
    changes = np.flatnonzero(held[:-1] != held[1:])
    edges = bisect(holds, grid[changes], grid[changes + 1]).tolist()
    ends = [curve.least] * bool(held[0]) + edges + [math.inf] * bool(held[-1])
    return list(zip(ends[::2], ends[1::2], strict=True))


def _nearest(
    gap: Callable[[Array], Array],
    fitted_grid: Array,
    crossings: list[Crossing],
    start: float,
    end: float,
) -> tuple[float, str]:
    """The best x, and a note on it, for a stretch that has no root within the fitted range."""
    within = fitted_grid[(fitted_grid >= start) & (fitted_grid <= end)]
    candidates = within if len(within) else np.array([(start + end) / 2])
    closest = float(candidates[np.argmin(np.abs(gap(candidates)))])
    outside = [crossing.x for crossing in crossings if start <= crossing.x <= end]
    if outside and closest in (fitted_grid[0], fitted_grid[-1]):
        return min(outside, key=lambda x: abs(x - closest)), "Extrapolation: x is out of range."
    return closest, "The curve comes closest here without reaching this value, but the band does."


def _remark_on_interval(
    ends: tuple[float, float], low: float, high: float, shared: bool
) -> list[str]:
    remarks = ["The data cannot tell it from the next root: they share an interval."] * shared
    if open_ends := [s for s, end in zip(("below", "above"), ends, strict=True) if math.isinf(end)]:
        remarks.append(f"The interval is open-ended {' and '.join(open_ends)}.")
    elif ends[0] < low or ends[1] > high:
        remarks.append("The interval reaches beyond the fitted range.")
    return remarks


def _notes(coder: Coder, y: float, n_roots: int, reach: Array) -> list[str]:
    notes = []
    if n_roots == 0:
        lowest, highest = format_number(np.nanmin(reach)), format_number(np.nanmax(reach))
        notes.append(
            f"No “{coder.name}” from {describe_range(coder)} gives {format_number(y, 6)}: "
            f"there, the curve runs from {lowest} to {highest}."
        )
    if n_roots > 1:
        notes.append(f"{n_roots} values of “{coder.name}” give {format_number(y, 6)}.")
    return notes


def remark_on_band(curve: Curve) -> list[str]:
    if not curve.has_band:
        return [explain_no_intervals(curve.fit)]
    if curve.of_curve:
        return ["The interval is for where the true curve has this value, as for an LD50."]
    weighted = curve.fit.dataset.roles.weight_column
    return ["The intervals are for a reading of typical weight."] if weighted else []
