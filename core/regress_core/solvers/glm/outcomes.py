"""What kind of target the rows have, and whether it suits a family."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number
from regress_core.contract.data import Data
from regress_core.contract.role import TRIALS, Role
from regress_core.solvers.glm.families import FamilyName

FamilyChoice: TypeAlias = Literal["auto", "binomial", "poisson", "negative-binomial", "gamma"]

EXPOSURE = Role(
    "exposure",
    description="The time, area or population over which each count was made. "
    "The model is then of the rate.",
    is_size=True,
)
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The target as a family sees it: `y` for one unit of `size`, and the user's own `weights`."""

    y: Array
    size: Array
    weights: Array

    @classmethod
    def of(cls, data: Data, ends: tuple[float, float] = (0.0, 1.0)) -> "Outcomes":
        """`ends` are the values of the target that count as 0 and 1."""
        y = data.y if ends == (0, 1) else (data.y - ends[0]) / (ends[1] - ends[0])
        if (size := size_of(data)) is None:
            return cls(y, np.broadcast_to(1.0, len(y)), data.weights)
        return cls(y, size, data.weights / size)

    def take(self, rows: Array | slice) -> "Outcomes":
        return Outcomes(self.y[rows], self.size[rows], self.weights[rows])


def size_of(data: Data) -> Array | None:
    return data.roles.get(EXPOSURE.name, data.roles.get(TRIALS.name))


def two_values(data: Data) -> tuple[float, float] | None:
    """The target's only values, if it has two and no size."""
    low, high = float(data.y.min()), float(data.y.max())
    if size_of(data) is None and low < high and ((data.y == low) | (data.y == high)).all():
        return low, high
    return None


def suitable_families(data: Data) -> list[FamilyName]:
    names: list[FamilyName] = ["binomial", "poisson", "negative-binomial", "gamma"]
    return [name for name in names if not why_not(data, name)]


def guess_family(data: Data) -> tuple[FamilyName, str]:
    """The family that the target's values suggest, and why."""
    if TRIALS.name in data.roles:
        return "binomial", "The target counts events out of a number of trials."
    if data.cached(two_values):
        return "binomial", "The target has two values."
    counts = _counts(data)
    if not _fractional(counts).any():
        return "poisson", "The target holds counts."
    if (counts > 0).all():
        return "gamma", "The target is positive, and not a count."
    worst = format_number(counts.min(), 6)
    raise InputError(
        f"No family suits “{data.target}”: it is not yes or no, it has fractions, so it is not a "
        f"count, and it goes down to {worst}, so it is not a positive amount. For a proportion, "
        "make the count of events the target, and give the role “trials”. Otherwise use least "
        "squares.",
        parameter="family",
    )


def why_not(data: Data, name: FamilyName) -> str | None:
    """A sentence on why this family cannot take the target, or None if it can."""
    counts, target = _counts(data), f"“{data.target}”"
    if size_of(data) is not None:
        target = "the target"
    if name != "binomial" and TRIALS.name in data.roles:
        return "Trials go with the binomial family. For a rate, give the role “exposure” instead."
    if name == "gamma":
        return _first(counts, counts <= 0, f"A Gamma model needs amounts above 0, but {target} has")
    if name == "binomial":
        if EXPOSURE.name in data.roles:
            return "An exposure goes with a rate. For a proportion, give the role “trials” instead."
        if TRIALS.name not in data.roles:
            if data.cached(two_values):
                return None
            if data.y.min() == data.y.max():
                return f"Every row has the same {target}. A binomial model needs both outcomes."
            return (
                f"A binomial model needs two outcomes, but {target} has more values. If it counts "
                "events, give the column that they are out of the role “trials”."
            )
        trials = data.roles[TRIALS.name]
        if problem := _first(
            trials, _fractional(trials), "Trials are whole numbers, but a row has"
        ) or _first(counts, data.y > 1, "A count cannot exceed its trials, but it does at"):
            return problem
        if counts.max() <= 1 and _fractional(counts).any():
            return (
                "The target holds proportions, but with trials it must count the events. Compute "
                "a column round(proportion * trials), and make that the target."
            )
        if (data.y == 1).all():
            return "Every trial is an event. A binomial model needs both outcomes."
    return (
        _first(counts, counts < 0, f"A count cannot be negative, but {target} has")
        or _first(counts, _fractional(counts), f"A count is a whole number, but {target} has")
        or (None if counts.any() else "Every count is 0, so there is nothing to fit.")
    )


def _counts(data: Data) -> Array:
    return data.y if (size := size_of(data)) is None else data.y * size


def _fractional(values: Array) -> Array:
    return np.asarray(np.abs(values - np.round(values)) > ROUNDING * np.abs(values))


def _first(values: Array, bad: Array, rule: str) -> str | None:
    if not (n_bad := int(np.count_nonzero(bad))):
        return None
    more = f", and {n_bad - 1:,} more like it" * (n_bad > 1)
    return f"{rule} {format_number(values[np.argmax(bad)], 6)}{more}."
