"""Typed or pasted text as the values of a column, by the rules for files."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from regress_core.base.errors import InputError
from regress_core.sheet.moments import date_label, label_for
from regress_core.sheet.names import clean_label
from regress_core.sheet.options import Kind, ReadOptions
from regress_core.sheet.spellings.dates import number_as_date, read_date
from regress_core.sheet.spellings.durations import SECONDS, read_duration
from regress_core.sheet.spellings.labels import without_case
from regress_core.sheet.spellings.numbers import (
    MISSING_LABELS,
    is_missing,
    number_label,
    read_number,
)
from regress_core.sheet.table import Column

Value: TypeAlias = float | str | None

SAMPLED_ROWS = 30


class Ambiguous(InputError):
    """A text that could be read in two ways."""


@dataclass(frozen=True)
class TypedValues:
    """The reading of `texts` typed into `column`, in a table that was read with `options`.

    As in a file, what one text shows of the decimal mark or the date order settles the others.
    """

    column: Column
    options: ReadOptions
    texts: Sequence[str]

    def values(self) -> list[Value]:
        known = {text: self.read(text) for text in dict.fromkeys(self.texts)}
        return [known[text] for text in self.texts]

    def read(self, text: str) -> Value:
        """None is a gap. A text that does not suit the column is an `InputError`."""
        text = clean_label(text)
        if self.column.kind == "category":
            return self._label(text)
        if is_missing(text):
            return None
        return self._number(text) if self.column.kind == "number" else self._date(text)

    def _label(self, text: str) -> str | None:
        if text in self._levels:
            return text
        if text in MISSING_LABELS:
            return None
        return self._spellings.get(without_case(text), text)

    def _number(self, text: str) -> float:
        name, unit = self.column.name, self.column.unit
        if unit == SECONDS and (duration := read_duration(text)):
            if duration.in_hours != duration.in_minutes and not math.isnan(duration.in_hours):
                raise Ambiguous(f"“{text}” could be hours or minutes. Write it as h:mm:ss.")
            return duration.in_minutes
        if (number := read_number(text)) is None or math.inf in map(abs, number[:2]):
            raise InputError(f"“{text}” is not a number, and “{name}” holds numbers.")
        if number.unit not in ("", unit):
            has = f"is in {unit}" if unit else "has no unit"
            raise InputError(f"“{text}” is in {number.unit}, but “{name}” {has}.")
        ways = _possible({".": number.point, ",": number.comma})
        if len(set(ways.values())) == 1:
            return next(iter(ways.values()))
        # The window shows points whatever the file has, so a lone 1.234 is never a thousand.
        as_decimal = "." if "." in text else None
        mark = self._mark_shown or self.options.decimal or as_decimal
        if mark and (self._mark_shown or as_decimal in (None, mark)):
            return ways[mark]
        small, large = map(number_label, sorted(ways.values(), key=abs))
        raise Ambiguous(f"“{text}” could be {small} or {large}. Write {small}0 or {large}.")

    def _date(self, text: str) -> float:
        if written := read_date(text):
            ways = _possible(written._asdict())
        else:
            plain = text.replace(".", "", 1).isdecimal()
            ways = _possible({"ymd": number_as_date(float(text)) if plain else math.nan})
        if not ways:
            raise InputError(f"“{text}” is not a date, and “{self.column.name}” holds dates.")
        if (order := self._order_shown or self.options.date_order) in ways:
            return ways[order]
        if len(ways) > 1:
            ways.pop("ymd", None)
        if "." in text[:3] and "dmy" in ways:  # no country writes the month first with points
            return ways["dmy"]
        if len(set(ways.values())) > 1:
            first, second = map(date_label, ways.values())
            raise Ambiguous(f"“{text}” could be {first} or {second}. Write it as one of those.")
        return next(iter(ways.values()))

    @cached_property
    def _levels(self) -> frozenset[str]:
        return frozenset(self.column.levels)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {without_case(level): level for level in self.column.levels}

    @cached_property
    def _mark_shown(self) -> str | None:
        numbers = filter(None, map(read_number, set(self.texts)))
        return _only_way([_possible({".": n.point, ",": n.comma}) for n in numbers])

    @cached_property
    def _order_shown(self) -> str | None:
        dates = filter(None, map(read_date, set(self.texts)))
        return _only_way([_possible({"dmy": d.dmy, "mdy": d.mdy}) for d in dates])


def kind_shown(texts: Sequence[str]) -> Kind:
    """What a column that holds just these texts would be read as."""
    present = [text for text in texts if not is_missing(text)]
    if 2 * sum(read_number(text) is not None for text in present) >= len(present):
        return "number"
    is_dated = 2 * sum(read_date(text) is not None for text in present) >= len(present)
    return "date" if is_dated else "category"


def unit_shown(texts: Sequence[str]) -> str:
    units = Counter(number.unit for number in map(read_number, texts) if number)
    return units.most_common(1)[0][0] if units else ""


def cell_value(column: Column, row: int) -> str | float:
    """A number, a label or a date; "" if it is missing."""
    value = column.values[row]
    if column.kind == "category":
        return column.levels[value] if value >= 0 else ""
    if not math.isfinite(value):
        return ""
    if column.kind == "number":
        return float(value)
    sample = column.values[:: len(column.values) // SAMPLED_ROWS + 1]
    return label_for(np.append(sample, value))(float(value))


def cell_text(column: Column, row: int, options: ReadOptions) -> str:
    """The text that, if typed, would give the same value."""
    if isinstance(value := cell_value(column, row), str):
        return value
    return number_label(value).replace(".", options.decimal or ".")


def _possible(ways: dict[str, float]) -> dict[str, float]:
    return {way: value for way, value in ways.items() if not math.isnan(value)}


def _only_way(readings: Sequence[dict[str, float]]) -> str | None:
    shown = {way for ways in readings if len(ways) == 1 for way in ways}
    return shown.pop() if len(shown) == 1 else None
