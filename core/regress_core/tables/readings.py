"""Every way in which a column's texts can be read as numbers or dates, and the choice of one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regress_core.base import Array
from regress_core.plugin.task import Task
from regress_core.tables.cells import Cells
from regress_core.tables.dates import Moment, read_date
from regress_core.tables.numbers import Number, is_currency, is_missing, read_number

_BATCH = 4_096
_NO_NUMBER = Number(np.nan, np.nan)
_NO_DATE = Moment(np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class Readings:
    """`ways` holds each text's value under each decimal mark or date order; NaN if it has none.

    `missing` marks the texts that stand for no value, and `counts` says how often each occurs.
    """

    kind: Literal["number", "date"]
    texts: Array
    counts: Array
    ways: dict[str, Array]
    missing: Array
    unit: str = ""

    @property
    def readable(self) -> Array:
        readable: Array = np.logical_or.reduce([~np.isnan(way) for way in self.ways.values()])
        return readable & (self.counts > 0)

    def only(self, way: str, other: str) -> Array:
        """A mask of the texts that can be read in `way` and not in `other`."""
        return np.isnan(self.ways[other]) & ~np.isnan(self.ways[way]) & (self.counts > 0)

    def differing(self, way: str, other: str) -> Array:
        """A mask of the texts that can be read in both ways, with different values."""
        first, second = self.ways[way], self.ways[other]
        return ((first < second) | (first > second)) & (self.counts > 0)

    def cells_in(self, mask: Array) -> int:
        return int(self.counts[mask].sum())

    def example(self, mask: Array) -> str:
        return str(self.texts[np.argmax(mask)])


def read_numbers(cells: Cells, task: Task) -> Readings:
    texts = _texts(cells)
    values, missing = np.empty((len(texts), 2)), np.zeros(len(texts), dtype=bool)
    unit_codes, units = np.empty(len(texts), dtype=np.int32), {"": 0}
    for where, batch in _batches(texts, task):
        numbers = [read_number(text) or _NO_NUMBER for text in batch]
        values[where] = [number[:2] for number in numbers]
        unit_codes[where] = [units.setdefault(number.unit, len(units)) for number in numbers]
        missing[where] = [
            n is _NO_NUMBER and is_missing(text) for n, text in zip(numbers, batch, strict=True)
        ]

    # A column has one unit. A cell in another is not comparable, and so is not read.
    readable = ~np.isnan(values).all(axis=1)
    uses = np.bincount(unit_codes, cells.counts * readable, minlength=len(units))
    bare = uses[0] + np.count_nonzero(~np.isnan(cells.numbers))
    uses[0] = 0
    code = int(np.argmax(uses))
    unit = list(units)[code]
    if uses[code] < bare and not is_currency(unit):
        code, unit = 0, ""
    values[(unit_codes != code) & (unit_codes != 0)] = np.nan
    if unit == "%":  # beside 12%, a bare 0.15 could be either 15% or 0.15%
        values[(unit_codes == 0) & (abs(values) < 1).any(axis=1) & (values[:, 0] != 0)] = np.nan
    ways = {".": values[:, 0], ",": values[:, 1]}
    return Readings("number", texts, cells.counts, ways, missing, unit)


def read_dates(cells: Cells, task: Task) -> Readings:
    texts = _texts(cells)
    values, missing = np.empty((len(texts), 3)), np.zeros(len(texts), dtype=bool)
    for where, batch in _batches(texts, task):
        moments = [read_date(text) or _NO_DATE for text in batch]
        values[where] = np.transpose(list(zip(*moments, strict=True)))
        missing[where] = [
            m is _NO_DATE and is_missing(text) for m, text in zip(moments, batch, strict=True)
        ]
    ways = dict(zip(Moment._fields, values.T, strict=True))
    return Readings("date", texts, cells.counts, ways, missing)


def worth_reading(cells: Cells, read: Callable[[str], object]) -> bool:
    """False for a great many texts of which a spread shows that most are something else."""
    texts = _texts(cells)
    if len(texts) <= _BATCH or cells.counts.sum() < len(cells.numbers) / 2:
        return True
    sample = texts[:: len(texts) // 500].tolist()
    return Counter(read(text) is None for text in sample)[False] > len(sample) / 5


def mark_shown(numbers: Readings) -> str | None:
    """The decimal mark that the column's own values show, if they do."""
    votes = {".": numbers.only(".", ","), ",": numbers.only(",", ".")}
    mark, other = sorted(votes, key=lambda mark: -numbers.cells_in(votes[mark]))
    either = numbers.differing(".", ",")
    if not votes[mark].any():
        return "." if _commas_group_thousands(numbers, either) else None
    # One slip, 1,5 among 1.234 and 2.345, must not make all the others a thousand times larger.
    is_lone = numbers.cells_in(votes[mark]) == 1 and numbers.cells_in(either) > 3
    if is_lone and other in numbers.example(either) and other not in numbers.example(votes[mark]):
        return None
    return mark


def has_hundreds(numbers: Readings) -> bool:
    """Whether the column has plain whole numbers like 950, as one with 1,234 in thousands would."""
    point, comma = numbers.ways["."], numbers.ways[","]
    whole = abs(point[point == comma])
    return bool(len(whole) and 100 <= whole.max() < 1000)


def _commas_group_thousands(numbers: Readings, either: Array) -> bool:
    """Whoever writes 950 without decimals does not pad 1,2 to 1,200."""
    padded = re.compile(r",\d\d0")
    examples = numbers.texts[np.flatnonzero(either)[:_BATCH]].tolist()
    return any(map(padded.search, examples)) and has_hundreds(numbers)


def orders_possible(dates: Readings) -> list[str]:
    """The date orders that the column's own values leave open, the likeliest first."""
    fits = {order: dates.cells_in(~np.isnan(values)) for order, values in dates.ways.items()}
    if (
        dates.only("dmy", "mdy").any()
        and dates.only("mdy", "dmy").any()
        and not _short_years(dates)
    ):
        return ["dmy", "mdy"]
    orders = [order for order, count in fits.items() if count == max(fits.values())]
    if not dates.readable.any():
        return orders
    if "ymd" in orders and len(orders) > 1:
        # 24/03/15 is rarely year first, unless that brings the dates closer together.
        spans = {
            order: np.ptp(np.nan_to_num(dates.ways[order][dates.readable])) for order in orders
        }
        if spans["ymd"] >= spans[orders[0]]:
            orders.remove("ymd")
    if orders[:2] == ["dmy", "mdy"] and "." in dates.example(dates.differing("dmy", "mdy"))[:3]:
        orders.remove("mdy")  # no country writes the month first with points
    return orders


def _short_years(dates: Readings) -> bool:
    return not dates.only("dmy", "ymd").any() and not dates.only("mdy", "ymd").any()


def _texts(cells: Cells) -> Array:
    return np.array([], dtype=str) if cells.texts is None else cells.texts


def _batches(texts: Array, task: Task) -> Iterator[tuple[slice, list[str]]]:
    for start in range(0, len(texts), _BATCH):
        task.progress(start / len(texts))
        where = slice(start, start + _BATCH)
        yield where, texts[where].tolist()
