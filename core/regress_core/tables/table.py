"""A table in memory: typed columns of plain arrays."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias
from uuid import uuid4

import numpy as np

from regress_core.base import Array
from regress_core.errors import InputError
from regress_core.formatting import quoted

Kind: TypeAlias = Literal["number", "date", "category"]


@dataclass(frozen=True, eq=False)
class Column:
    """A number is a float64, and a date a float64 of seconds since 1970; NaN is missing.

    A category is an int32 position in `levels`, which are sorted; −1 is missing.
    `warnings` are sentences about how it was read, shown whenever the column is used.
    """

    name: str
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    unit: str = ""
    warnings: tuple[str, ...] = ()

    def present(self) -> Array:
        """A mask of the rows that have a value."""
        return self.values >= 0 if self.kind == "category" else np.isfinite(self.values)


@dataclass(frozen=True, eq=False)
class Table:
    """`name` is a file's name without its folder. `token` identifies it across processes."""

    name: str
    columns: tuple[Column, ...]
    warnings: tuple[str, ...] = ()
    token: str = field(default_factory=lambda: uuid4().hex)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def column(self, name: str) -> Column:
        """The column called `name`, in any case where that is unambiguous."""
        matches = [column for column in self.columns if column.name == name] or [
            column for column in self.columns if column.name.casefold() == name.strip().casefold()
        ]
        if len(matches) != 1:
            raise InputError(
                f"{self.name} has no column “{name}”. It has {quoted(self.names, limit=20)}."
            )
        return matches[0]

    def locate(self, row: int) -> str:
        """Where the user finds this row, counted from zero here: "row 3" or "line 7"."""
        return f"row {row + 1:,}"
