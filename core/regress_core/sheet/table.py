"""A table in memory: typed columns of plain arrays."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, TypeAlias
from uuid import uuid4

import numpy as np

from regress_core.base import Array, SavedArray, Unsaved
from regress_core.base.chunks import extreme_rows
from regress_core.base.errors import InputError
from regress_core.base.formatting import listing, quoted
from regress_core.sheet.names import find_name
from regress_core.sheet.options import Kind, Reading
from regress_core.sheet.rows import RowSet

__all__ = ["Column", "Kind", "Table", "WrittenAs"]

WrittenAs: TypeAlias = Literal["plain", "percentage", "duration"]


@dataclass(frozen=True, eq=False)
class Column:
    """The values of one variable. Its `version` is shared only with its copies in other processes.

    A number is a float64, and a date a float64 of seconds since 1970; NaN is missing.
    A category is an int32 position in `levels`, which are sorted; −1 is missing.
    `warnings` are sentences about how it was read, shown whenever the column is used.
    `refusal` says why it must not be used as it stands, such as dates in an unknown order.
    `written_as` tells 12% and 0:00:12 from a plain 12, which a spreadsheet holds differently.
    `expression` is that of a computed column, in the columns that stand before it.
    `former` is the name that a renamed column has in its source.
    """

    name: str
    kind: Kind
    values: SavedArray
    levels: tuple[str, ...] = ()
    unit: str = ""
    warnings: tuple[str, ...] = ()
    refusal: str = ""
    written_as: WrittenAs = "plain"
    expression: Unsaved[str] = ""
    former: str = ""

    def __post_init__(self) -> None:
        vars(self)["_version"] = uuid4().int  # not a field, which `replace` would carry over

    @property
    def version(self) -> Hashable:
        version: int = vars(self)["_version"]
        return version

    def check_usable(self) -> None:
        if self.refusal:
            raise InputError(self.refusal)

    def present(self) -> Array:
        """A mask of the rows that have a value."""
        if self.kind == "category":
            return self.values >= 0
        return np.ones(len(self.values), bool) if self.limits else np.isfinite(self.values)

    @cached_property
    def limits(self) -> tuple[float, float] | None:
        """The least and the greatest value, or None if any is missing. It spares many passes."""
        if not len(self.values):
            return None
        low, high = (float(self.values[row]) for row in self.ends)
        return (low, high) if math.isfinite(low) and math.isfinite(high) else None

    @cached_property
    def ends(self) -> tuple[int, int]:
        """The rows that hold its `limits`."""
        return extreme_rows(self.values)

    def held_in(self, copy: Array) -> "Column":
        """The same column, with what is known of it, on a `copy` of its values."""
        column = replace(self, values=copy)
        vars(column).update({k: v for k, v in vars(self).items() if k in ("ends", "limits")})
        return column


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, under the name of their file without its folder.

    A row's id is its place in the table as it was read. `ids` has them, ascending, once a step has
    moved any row. `lines` places the rows in their source, as pairs of an id and its line: one pair
    for the first row, and one wherever the next row is not on the next line.
    """

    name: str
    columns: tuple[Column, ...]
    warnings: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    lines: SavedArray | None = None
    ids: SavedArray | None = None

    @property
    def version(self) -> Hashable:
        """The same, in any process, for tables that hold the same columns."""
        return tuple(column.version for column in self.columns)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def find_column(self, name: str) -> Column | None:
        """The column called `name`, in any case where that is unambiguous."""
        if name in self._by_name:
            return self._by_name[name]
        position = find_name(name, self.names)
        return None if position is None else self.columns[position]

    def column(self, name: str) -> Column:
        """Like `find_column`, but one that is absent is an `InputError`."""
        if (column := self.find_column(name)) is None:
            problem = f"{self.name} has no column “{name}”. It has {quoted(self.names, limit=20)}"
            if (header_row := self.reading.options.header_row or 0) > 1:
                problem += f", going by the names in {self.reading.counted_in} {header_row}"
            raise InputError(f"{problem}.")
        return column

    def with_column(self, new: Column) -> "Table":
        """With `new` in place of the column of its name."""
        return replace(self, columns=tuple(new if c.name == new.name else c for c in self.columns))

    @property
    def next_id(self) -> int:
        """That which a row added at the end would have."""
        return self.n_rows if self.ids is None else int(self.ids[-1]) + 1

    def ids_of(self, rows: Array) -> Array:
        return rows if self.ids is None else self.ids[rows]

    def find_rows(self, rows: RowSet) -> Array:
        """The positions, ascending, of those of `rows` that the table has."""
        found = self.find_ids(rows.ids)
        return found[found >= 0]

    def find_ids(self, ids: Array) -> Array:
        """The position of the row with each id, or −1 if there is none."""
        rows = ids if self.ids is None else self.ids.searchsorted(ids)
        rows = np.minimum(rows, self.n_rows - 1)
        return np.where(self.ids_of(rows) == ids, rows, -1)

    def lines_of(self, rows: Array) -> Array:
        """The lines of the file, or the rows of the sheet, that these rows came from."""
        ids = self.ids_of(rows)
        if self.lines is None:
            return ids + 1
        starts, lines = self.lines.T
        return np.asarray(ids + (lines - starts)[np.searchsorted(starts, ids, side="right") - 1])

    def line(self, row: int) -> int:
        return int(self.lines_of(np.array(row)))

    def locate(self, row: int) -> str:
        """Where the user finds this row, counted from zero here: "row 3" or "line 7"."""
        return f"{self.reading.counted_in} {self.line(row)}"

    def locate_all(self, rows: Iterable[int]) -> str:
        """Like `locate`, for one row or more: "lines 3, 4 and 8–11"."""
        lines = sorted({self.line(row) for row in rows})
        spans = []
        for _, pairs in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
            run = [str(line) for _, line in pairs]
            spans += [f"{run[0]}–{run[-1]}"] if len(run) > 2 else run
        return f"{self.reading.counted_in}{'s' * (len(lines) > 1)} {listing(spans, len(spans))}"
