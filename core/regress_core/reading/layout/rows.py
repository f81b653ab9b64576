"""Rows of text, and what can be told about one by looking at it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from regress_core.sheet.names import clean_label
from regress_core.sheet.options import NO_SEPARATOR, SPACES, WIDE_GAPS
from regress_core.sheet.spellings.dates import read_date
from regress_core.sheet.spellings.durations import read_duration
from regress_core.sheet.spellings.numbers import is_missing, read_number

UNIT_SEPARATOR = "\x1f"  # a character that no table uses

# A bracketed unit stays with its name: "Time (s)".
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"|([^ \t\n]+(?: [(\[][^\d)\]][^)\]]*[)\]])?)')
_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_COMMENT = re.compile(r"\s*(#(?!\d)|//|%\s)")
_RULE = re.compile(r"[-=_:+*~ ]{3,}")


@dataclass(frozen=True)
class Row:
    """One line of a file, split into cells.

    `prose` is true if a space follows each separator, as it follows the commas of a title.
    """

    line: int
    cells: Sequence[str]
    prose: bool = False

    @cached_property
    def filled(self) -> frozenset[int]:
        return frozenset(place for place, cell in enumerate(self.cells) if clean_label(cell))

    @cached_property
    def values(self) -> frozenset[int]:
        """Where the numbers and dates are."""
        return frozenset(place for place in self.filled if content(self.cells[place]) == "value")

    @cached_property
    def words(self) -> frozenset[int]:
        others = self.filled - self.values
        return frozenset(place for place in others if content(self.cells[place]) == "word")

    @property
    def extent(self) -> int:
        return max(self.filled, default=-1) + 1

    @property
    def is_comment(self) -> bool:
        first = self.cells[0]
        if not _COMMENT.match(first) or is_missing(first):
            return False
        return not self.values or first.split()[0] in ("#", "//", "%") or len(self.filled) == 1

    @property
    def is_rule(self) -> bool:
        cells = [self.cells[place] for place in self.filled]
        return all(map(_RULE.fullmatch, cells)) or cells[0].startswith("```")

    def cell(self, place: int) -> str:
        return clean_label(self.cells[place]) if place < len(self.cells) else ""


class OpenQuote(Exception):
    """The text ends inside the quoted cell that starts in `line`."""

    def __init__(self, line: int) -> None:
        self.line = line


@lru_cache(maxsize=4096)
def content(cell: str) -> Literal["value", "missing", "word"]:
    if _PLAIN_NUMBER.fullmatch(cell) or read_number(cell) or read_date(cell) or read_duration(cell):
        return "value"
    return "missing" if is_missing(cell) else "word"


def valued_places(body: Sequence[Row]) -> frozenset[int]:
    """Where the rows have more numbers and dates than words."""
    values = Counter(place for row in body for place in row.values)
    words = Counter(place for row in body if row.values for place in row.words)
    return frozenset(place for place, count in values.items() if count > words[place])


def split_lines(
    lines: Sequence[str], separator: str, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each record's line number and cells."""
    if separator in (SPACES, WIDE_GAPS):
        for number, line in enumerate(lines, first_line):
            yield number, split_spaced(line, separator)
        return
    delimiter = UNIT_SEPARATOR if separator == NO_SEPARATOR else separator
    # An open quotation swallows the extra line, and so gives itself away.
    reader = csv.reader([*lines, "\n"], delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if done == len(lines):
                return
            if reader.line_num > len(lines):
                raise OpenQuote(first_line + done)
            yield first_line + done, cells
            done = reader.line_num
    except csv.Error:  # a cell of more than 131,072 characters
        raise OpenQuote(first_line + done) from None


def split_spaced(line: str, separator: str) -> list[str]:
    if separator == WIDE_GAPS:
        return [cell.strip('"') for cell in _WIDE_GAP.split(line.strip())]
    return [plain or quoted.replace('""', '"') for quoted, plain in _SPACED_CELL.findall(line)]
