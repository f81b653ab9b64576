"""How a table's columns become the numbers that a method sees, and how predictions come back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, pairwise

import numpy as np

from regress_core.base import Array, Frozen
from regress_core.contract.predictor import Predictor
from regress_core.contract.views import Axis
from regress_core.project.roles import TRANSFORM_LABELS, Transform
from regress_core.sheet.moments import DAY, label_for, moment_at
from regress_core.sheet.table import Column, Kind, Table, WrittenAs

SECONDS_IN = {"days": DAY, "hours": 3_600.0, "minutes": 60.0, "seconds": 1.0}
MISSING = "(missing)"


@dataclass(frozen=True)
class TransformRule:
    """A transform, its inverse and its slope. `label` writes it, and `needs` gives its domain."""

    label: str
    needs: str
    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]


TRANSFORMS: dict[Transform, TransformRule] = {
    "log": TransformRule(TRANSFORM_LABELS["log"], "above 0", np.log, np.exp, lambda y: 1 / y),
    "log1p": TransformRule(
        TRANSFORM_LABELS["log1p"], "above −1", np.log1p, np.expm1, lambda y: 1 / (1 + y)
    ),
    # Squaring a negative root would fold it back, and turn an interval inside out.
    "sqrt": TransformRule(
        TRANSFORM_LABELS["sqrt"],
        "of 0 or more",
        np.sqrt,
        lambda y: np.maximum(y, 0) ** 2,
        lambda y: 0.5 / np.sqrt(y),
    ),
}


class Coder(Frozen):
    """What was learned about one column from the training rows.

    `low` and `high` are its range as the table holds it. A date is counted in `time_unit`
    from `low`. A category is coded against the first of its `levels`.

    The column that `is_group` is a category whatever it holds, and is coded as one column of
    positions in `levels`. If it holds numbers or dates, `numbers` has the value of each level.

    A target is a number, or a category of two `levels`, which count as 0 and 1. One that is `per`
    a column of sizes is divided by it, and so is its range.

    A predictor that `fills` puts its `usual` value in a gap: the median, or the place of a level,
    which stands for unseen ones too. If the training rows had any, it `has_gaps`. A number then has
    a second column that marks them, and a category a level for them, which is its `usual` one.
    """

    name: str
    kind: Kind
    unit: str = ""
    written_as: WrittenAs = "plain"
    transform: Transform | None = None
    levels: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0
    is_group: bool = False
    numbers: tuple[float, ...] = ()
    per: str = ""
    fills: bool = False
    has_gaps: bool = False
    usual: float = 0.0

    @property
    def time_unit(self) -> str:
        """The longest unit of which the dates span at least two."""
        span = self.high - self.low
        return next((unit for unit, size in SECONDS_IN.items() if span >= 2 * size), "seconds")

    @property
    def origin(self) -> datetime:
        return moment_at(self.low)

    @property
    def time_scale(self) -> str:
        """For a date: "days since 2021-02-17". For times alone: "hours since 08:00:00"."""
        label = label_for([self.low, self.high])
        return f"{self.time_unit} since {label(self.low)}"

    @property
    def width(self) -> int:
        """How many columns of `Data.x` it makes."""
        if self.kind == "category" and not self.is_group:
            return len(self.levels) - 1
        return 1 + self.has_gaps

    @property
    def coded_names(self) -> tuple[str, ...]:
        if self.kind == "category" and not self.is_group:
            return tuple(f"{self.name}={level}" for level in self.levels[1:])
        name = f"{self.name} / {self.per}" if self.per else self.name
        coded = TRANSFORMS[self.transform].label.format(name) if self.transform else name
        return (coded, f"{name}={MISSING}") if self.has_gaps else (coded,)

    @property
    def axis(self) -> Axis:
        """The axis for this column as the table holds it."""
        if self.is_outcome:
            return Axis(self.predicted_name)
        label = f"{self.name} ({self.unit})" if self.unit else self.name
        label = f"{label} / {self.per}" if self.per else label
        return Axis(label, "date" if self.kind == "date" else "linear", self.levels)

    @property
    def predicted_name(self) -> str:
        """For a target: what a model of it gives, as in "P(passed = yes)" or "faults / years"."""
        if self.levels:
            return f"P({self.name} = {self.levels[1]})"
        return f"{self.name} / {self.per}" if self.per else self.name

    @property
    def is_outcome(self) -> bool:
        """Whether it is a target of two labels: the only category that has a range."""
        return self.kind == "category" and self.high > self.low

    def is_like(self, target: "Coder") -> bool:
        """Whether predictions of this target and of that one are of the same thing."""
        return (self.name, self.per, self.levels) == (target.name, target.per, target.levels)

    def read(self, table: Table, rows: Array | slice) -> Array:
        """These rows of its column in `table`, recoded, and for one unit of any size."""
        column = table.column(self.name)
        values = self.recode(column, column.values[rows])
        if not self.per:
            return values
        sizes = table.column(self.per).values[rows]
        return np.asarray(values / np.where(sizes > 0, sizes, np.nan))

    def read_numbers(self, table: Table, rows: Array | slice) -> Array:
        """Like `read`, but an unknown level is NaN."""
        values = self.read(table, rows)
        return np.where(values < 0, np.nan, values) if self.kind == "category" else values

    def recode(self, column: Column, values: Array) -> Array:
        """`values` of `column` as this coder's: a category's codes become positions in `levels`.

        A level that is missing or was never seen becomes −1, unless it is filled.
        """
        found = self.locate(column, values)
        return np.where(found < 0, int(self.usual), found) if self.fills and self.levels else found

    def filled(self, values: Array) -> Array:
        """Recoded `values`, with the usual number in any gap that is filled."""
        if not self.fills or self.levels or (present := np.isfinite(values)).all():
            return values
        return np.where(present, values, self.usual)

    def locate(self, column: Column, values: Array) -> Array:
        """Like `recode`, but never filled."""
        if self.numbers and column.kind != "category":
            numbers = np.array(self.numbers)
            places = np.searchsorted(numbers, values).clip(max=len(numbers) - 1)
            return np.where(numbers[places] == values, places, -1)
        if self.kind != "category" or column.levels == self.levels:
            return values
        position = {level: index for index, level in enumerate(self.levels)}
        lookup: Array = np.array([*(position.get(level, -1) for level in column.levels), -1])
        return lookup[values]

    def encode(self, values: Array) -> Array:
        """A number or date as a method sees it. Not finite outside the transform's domain."""
        if self.kind == "date":
            values = (values - self.low) / SECONDS_IN[self.time_unit]
        if self.transform is None:
            return values
        with np.errstate(all="ignore"):
            return TRANSFORMS[self.transform].forward(values)

    def write(self, values: Array, block: Array) -> None:
        """Recoded `values`, into its columns of `Data.x`."""
        if self.is_group:
            block[:, 0] = np.where(values < 0, np.nan, values)
        elif self.kind == "category":
            np.equal(np.arange(1, len(self.levels))[:, None], values, out=block.T)
            block[values < 0] = np.nan
        else:
            block[:, 0] = self.encode(self.filled(values))
            if self.has_gaps:
                block[:, 1] = ~np.isfinite(values)

    def decode(self, values: Array) -> Array:
        """The inverse of `encode`."""
        if self.transform:
            with np.errstate(over="ignore"):
                values = TRANSFORMS[self.transform].inverse(values)
        return values * SECONDS_IN[self.time_unit] + self.low if self.kind == "date" else values


class Coding(Frozen):
    """The coders of a fit's target and `features`: its predictors and then any group."""

    target: Coder
    features: tuple[Coder, ...]

    @property
    def group(self) -> Coder | None:
        return self.features[-1] if self.features[-1].is_group else None

    @property
    def predictors(self) -> tuple[Coder, ...]:
        return self.features[:-1] if self.group else self.features

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns of `Data.x`."""
        return tuple(name for coder in self.features for name in coder.coded_names)

    @property
    def layout(self) -> list[Predictor]:
        """`Data.predictors`."""
        predictors, start = [], 0
        for coder in self.features:
            columns = tuple(range(start, start + coder.width))
            clock = (coder.low, SECONDS_IN[coder.time_unit]) if coder.kind == "date" else None
            predictors.append(Predictor(coder.name, columns, coder.levels, clock))
            start += len(columns)
        return predictors

    @property
    def has_gaps(self) -> bool:
        return any(coder.has_gaps for coder in self.features)

    def filling(self, fills: bool) -> "Coding":
        """With predictors that fill gaps, or that do not."""
        if fills == self.features[0].fills:
            return self
        features = [c if c.is_group else c.changed(fills=fills) for c in self.features]
        return self.changed(features=features)

    @property
    def date_notes(self) -> tuple[str, ...]:
        """A sentence on the unit and origin of each date."""
        dates = (coder for coder in self.features if coder.kind == "date")
        return tuple(f"“{coder.name}” is counted in {coder.time_scale}." for coder in dates)

    def encode(self, columns: Sequence[Array]) -> Array:
        """`Data.x` from one recoded array for each feature. An unknown level gives NaN."""
        x, blocks = self.empty_rows(len(columns[0]))
        for coder, values, block in zip(self.features, columns, blocks, strict=True):
            coder.write(values, block)
        return x

    def empty_rows(self, n_rows: int) -> tuple[Array, list[Array]]:
        """Room for `Data.x`, and the block of it that each feature is to `write`."""
        edges = [0, *accumulate(coder.width for coder in self.features)]
        x = np.empty((n_rows, edges[-1]), order="F")
        return x, [x[:, start:stop] for start, stop in pairwise(edges)]
