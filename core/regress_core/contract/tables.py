"""Tables of results as plain data, which the terminal, the report, JSON and the window all draw."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeAlias

from regress_core.base.formatting import (
    NOT_APPLICABLE,
    format_interval_end,
    format_number,
    format_p_value,
    format_r_squared,
)

ResultKind: TypeAlias = Literal[
    "text", "number", "estimate", "test_statistic", "p_value", "r_squared", "count", "interval_end"
]

_FORMATS: dict[ResultKind, Callable[[Any], str]] = {
    "text": str,
    "number": format_number,
    "estimate": partial(format_number, digits=6),
    # So small a statistic is the rounding error of a difference that is exactly zero.
    "test_statistic": lambda value: format_number(0 if abs(value) < 1e-10 else value, digits=3),
    "p_value": format_p_value,
    "r_squared": format_r_squared,
    "count": "{:,.0f}".format,
    "interval_end": format_interval_end,
}


@dataclass(frozen=True)
class ResultCell:
    """A value and the way it is shown. `value` is what is copied, sorted and given in JSON.

    `description` is its tooltip. A `wide` cell is text that runs on to the end of its row.
    """

    value: float | str | None
    text: str
    description: str = ""
    bold: bool = False
    wide: bool = False


@dataclass(frozen=True)
class ResultColumn:
    """One column of a result table: `key` names it in the rows and in JSON.

    Its format follows from `kind`, and `description` is its tooltip. The window is short of width,
    so it shows the columns of one `page` at a time, beside those that have none, and hides a
    `minor` column rather than cut the rows' names short.
    """

    key: str
    title: str
    kind: ResultKind = "number"
    description: str = ""
    page: str = field(default="", kw_only=True)
    minor: bool = field(default=False, kw_only=True)

    def write(self, value: Any, *, brief: bool = False) -> ResultCell:
        """The cell for `value`. If `brief`, an estimate has no more digits than any number."""
        if isinstance(value, ResultCell):
            return value
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ResultCell(None, "" if self.kind == "text" else NOT_APPLICABLE)
        kind = "number" if brief and self.kind == "estimate" else self.kind
        return ResultCell(value, _FORMATS[kind](value), str(value))


@dataclass(frozen=True)
class ResultTable:
    """A table of results: `id` names it in JSON, and its first column names its rows.

    A row maps the columns' keys to values. One that is None, NaN or left out does not apply. In
    Regress's own tables, a value that its column cannot write is a finished `ResultCell`.
    """

    id: str
    title: str
    columns: Sequence[ResultColumn]
    rows: Sequence[Mapping[str, Any]]
    caption: str = ""

    def write(self, *, brief: bool = False) -> list[list[ResultCell]]:
        """Each row's cells, in the order of the columns."""
        return [[c.write(row.get(c.key), brief=brief) for c in self.columns] for row in self.rows]

    def to_rows(self) -> list[dict[str, Any]]:
        """For JSON: every row has every key, at full precision."""
        keys = [column.key for column in self.columns]
        return [{k: c.value for k, c in zip(keys, cells, strict=True)} for cells in self.write()]
