"""Every way in which a column's texts can be read as numbers or dates, and the choice of one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.dtypes import StringDType

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.reading.values.cells import Cells
from regress_core.reading.values.common_spellings import iso_dates, plain_numbers
from regress_core.reading.values.suffixes import settle_unit
from regress_core.sheet.spellings.dates import WrittenDate, read_date, split_year_starts
from regress_core.sheet.spellings.durations import SECONDS, read_duration
from regress_core.sheet.spellings.numbers import is_missing, read_number
from regress_core.sheet.table import WrittenAs

_CHUNK_TEXTS = 4_096
_SAMPLE = 100
_FEWEST_IN_STEP = 6
_EVEN, _UNEVEN = 4, 20  # the longest step over the usual one; a long weekend is still even


@dataclass(frozen=True, eq=False)
class Interpretations:
    """The values that a column's distinct texts could stand for.

    `ways` holds each text's value under each decimal mark or date order; NaN if it has none.
    `missing` marks the texts that stand for no value, and `counts` says how often each occurs.
    `doubt` words an assumption that the user should know of.
    """

    kind: Literal["number", "date"]
    texts: Array
    counts: Array
    ways: dict[str, Array]
    missing: Array
    unit: str = ""
    doubt: str = ""
    written_as: WrittenAs = "plain"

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


def read_numbers(cells: Cells, task: Task) -> Interpretations:
    texts = _texts(cells)
    values, missing = np.empty((len(texts), 2)), np.zeros(len(texts), dtype=bool)
    unit_codes, units = np.zeros(len(texts), dtype=np.int32), {"": 0}
    for where in chunks_of(len(texts), task, _CHUNK_TEXTS):
        values[where] = plain_numbers(texts[where])
        for position, text in _unread(texts, values, where):
            if number := read_number(text):
                values[position] = number[:2]
                unit_codes[position] = units.setdefault(number.unit, len(units))
            else:
                missing[position] = is_missing(text)
    n_plain = int(np.count_nonzero(~np.isnan(cells.numbers)))
    unit = settle_unit(values, unit_codes, list(units), cells.counts, n_plain)
    ways = {".": values[:, 0], ",": values[:, 1]}
    written_as: WrittenAs = "percentage" if unit == "%" else "plain"
    return Interpretations(
        "number", texts, cells.counts, ways, missing, unit, written_as=written_as
    )


def read_dates(cells: Cells, task: Task) -> Interpretations:
    texts = _texts(cells)
    values, missing = np.empty((len(texts), 3)), np.zeros(len(texts), dtype=bool)
    for where in chunks_of(len(texts), task, _CHUNK_TEXTS):
        values[where] = iso_dates(texts[where])[:, None]
        for position, text in _unread(texts, values, where):
            if moment := read_date(text):
                values[position] = moment
            else:
                missing[position] = is_missing(text)
    if len(texts) <= _CHUNK_TEXTS:
        for position, start in split_year_starts(texts.tolist()).items():
            values[position] = start
    ways = dict(zip(WrittenDate._fields, values.T, strict=True))
    return Interpretations("date", texts, cells.counts, ways, missing)


def read_durations(cells: Cells, task: Task, *, even_clocks: bool) -> Interpretations | None:
    """The texts in seconds, unless they are not durations or could all be times of day."""
    if not mostly(cells, read_duration):
        return None
    texts = _texts(cells)
    values, missing = np.full((len(texts), 2), np.nan), np.zeros(len(texts), dtype=bool)
    are_clocks = True
    for where in chunks_of(len(texts), task, _CHUNK_TEXTS):
        for position, text in _unread(texts, values, where):
            if duration := read_duration(text):
                values[position] = duration[:2]
                are_clocks &= duration.could_be_clock or not cells.counts[position]
            else:
                missing[position] = is_missing(text)
    if are_clocks and not even_clocks:
        return None
    in_hours, in_minutes = values.T
    is_stopwatch = (np.isnan(in_hours) & ~np.isnan(in_minutes)).any()
    seconds = in_minutes if is_stopwatch else in_hours
    ways = {".": seconds, ",": seconds}
    found = Interpretations(
        "number", texts, cells.counts, ways, missing, SECONDS, written_as="duration"
    )
    if (either := abs(seconds) > abs(in_minutes)).any():
        doubt = (
            f"“{found.example(either).strip()}” is read as hours and minutes. If it is minutes "
            "and seconds, the values are 60 times too large: write them as 0:mm:ss."
        )
        return replace(found, doubt=doubt)
    return found


def mostly(cells: Cells, test: Callable[[str], object]) -> bool:
    """Whether most cells that are not missing pass `test`, going by a spread of the texts."""
    step = len(cells.counts) // _SAMPLE + 1
    sample = zip(_texts(cells)[::step].tolist(), cells.counts[::step].tolist(), strict=True)
    votes = sum(n if test(text) else -n for text, n in sample if not is_missing(text))
    return bool(votes * step > np.count_nonzero(~np.isnan(cells.numbers)))


def worth_reading(cells: Cells, read: Callable[[str], object]) -> bool:
    """False for a great many texts of which a spread shows that most are something else."""
    texts = _texts(cells)
    if len(texts) <= _CHUNK_TEXTS or cells.counts.sum() < len(cells.numbers) / 2:
        return True
    sample = texts[:: len(texts) // 500].tolist()
    return Counter(read(text) is None for text in sample)[False] > len(sample) / 5


def mark_shown(numbers: Interpretations) -> str | None:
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


def has_hundreds(numbers: Interpretations) -> bool:
    """Whether the column has plain whole numbers like 950, as one with 1,234 in thousands would."""
    point, comma = numbers.ways["."], numbers.ways[","]
    whole = abs(point[point == comma])
    return bool(len(whole) and 100 <= whole.max() < 1000)


def _commas_group_thousands(numbers: Interpretations, either: Array) -> bool:
    """Whoever writes 950 without decimals does not pad 1,2 to 1,200."""
    padded = re.compile(r",\d\d0")
    examples = numbers.texts[np.flatnonzero(either)[:_CHUNK_TEXTS]].tolist()
    return any(map(padded.search, examples)) and has_hundreds(numbers)


def orders_possible(dates: Interpretations) -> list[str]:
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
    return _in_step(dates, orders) or orders


def _in_step(dates: Interpretations, orders: list[str]) -> list[str]:
    """The order in which the dates step evenly one way, if in every other they leap or turn back.

    The 1st of each month is as even as the first days of January, so that stays open.
    """
    if len(orders) < 2 or np.count_nonzero(dates.readable) < _FEWEST_IN_STEP:
        return []
    longest = {}
    for order in orders:
        steps = np.diff(dates.ways[order][dates.readable])  # texts are in order of first appearance
        is_one_way = (steps > 0).all() or (steps < 0).all()
        longest[order] = abs(steps).max() / abs(np.median(steps)) if is_one_way else np.inf
    best, second, *_ = sorted(orders, key=longest.__getitem__)
    return [best] if longest[best] <= _EVEN and longest[second] > _UNEVEN else []


def _short_years(dates: Interpretations) -> bool:
    return not dates.only("dmy", "ymd").any() and not dates.only("mdy", "ymd").any()


def _texts(cells: Cells) -> Array:
    return np.array([], dtype=StringDType()) if cells.texts is None else cells.texts


def _unread(texts: Array, values: Array, where: slice) -> Iterator[tuple[int, str]]:
    positions = where.start + np.flatnonzero(np.isnan(values[where]).all(axis=1))
    return zip(positions.tolist(), texts[positions].tolist(), strict=True)
