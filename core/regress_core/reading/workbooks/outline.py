"""What calamine cannot say of a sheet: its reach before loading, ODS's merges, and times' signs.

calamine sets aside memory for every cell up to the last, however few are filled.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeAlias
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from regress_core.base.errors import InputError
from regress_core.reading.limits import MAX_SPARSE_CELLS

Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0

DAY_ZERO, MAC_DAY_ZERO = datetime(1899, 12, 30), datetime(1904, 1, 1)

_PIECE_BYTES = 1 << 20
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>(?!</)')
_NEGATIVE_CELL = re.compile(
    rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>\s*'
    rb"(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</(?:\w+:)?f>)?\s*)?<(?:\w+:)?v>(-\d[\d.eE+-]*)<"
)
_COUNTS_FROM_1904 = re.compile(rb'date1904="(1|true)"')
_LONG_RUN_OR_MERGE = re.compile(rb'-repeated="\d{3}|rows-spanned="(?!1")')


@dataclass
class Outline:
    """The last row and column that a sheet fills, counted from 1, and how many cells it fills."""

    height: int = 0
    width: int = 0
    n_filled: int = 0
    merges: list[Merge] = field(default_factory=list)

    def add(self, row: int, column: int, n_filled: int) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)
        self.n_filled += n_filled

    def check(self, sheet: str, name: str) -> None:
        if self.height * self.width > max(MAX_SPARSE_CELLS, 10 * self.n_filled):
            raise InputError(
                f"Sheet “{sheet}” of {name} spans too many cells, nearly all empty: it reaches "
                f"row {self.height:,} and column {self.width:,}. Delete any stray cell out there."
            )


def xlsx_outline(archive: ZipFile, sheet: str) -> Outline:
    """Empty if the sheet's own statement of its size shows that it is small."""
    outline = Outline()
    for position, piece in enumerate(_pieces(archive, _xlsx_member(archive, sheet))):
        stated = None if position else _DIMENSION.search(piece)
        if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SPARSE_CELLS:
            break
        if cells := _FILLED_CELL.findall(piece):
            width = max(map(_column_number, {letters for letters, _ in cells}))
            outline.add(int(cells[-1][1]), width, len(cells))
    return outline


def xlsx_negatives(
    archive: ZipFile, sheet: str, columns: Collection[int]
) -> dict[int, dict[int, float]]:
    """The stored values below zero in these columns, which count from 0, by their row's number."""
    found: dict[int, dict[int, float]] = defaultdict(dict)
    for piece in _pieces(archive, _xlsx_member(archive, sheet)):
        for letters, row, value in _NEGATIVE_CELL.findall(piece) if b">-" in piece else ():
            if (column := _column_number(letters) - 1) in columns:
                found[column][int(row)] = float(value)
    return found


def xlsx_day_zero(archive: ZipFile) -> datetime:
    """The day from which the workbook counts back to earlier dates."""
    is_mac = any(map(_COUNTS_FROM_1904.search, _pieces(archive, "xl/workbook.xml")))
    return MAC_DAY_ZERO if is_mac else DAY_ZERO


def ods_outlines(archive: ZipFile) -> dict[str, Outline]:
    """By sheet. Empty if the workbook has neither merges nor long runs of like cells."""
    outlines: dict[str, Outline] = defaultdict(Outline)
    if not any(map(_LONG_RUN_OR_MERGE.search, _pieces(archive, "content.xml"))):
        return outlines
    sheet, row, n_rows, column = "", 0, 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, n_rows, column
        if tag in ("table:table-cell", "table:covered-table-cell"):
            n_columns = int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                outlines[sheet].add(row + n_rows, column + n_columns, n_columns)
            if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                outlines[sheet].merges.append(((row, column), (row + span - 1, column)))
            column += n_columns
        elif tag == "table:table-row":
            row, column = row + n_rows, 0
            n_rows = int(attributes.get("table:number-rows-repeated", 1))
        elif tag == "table:table":
            sheet, row, n_rows = attributes.get("table:name", ""), 0, 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return outlines


def _xlsx_member(archive: ZipFile, sheet: str) -> str:
    def elements(member: str) -> Iterator[ElementTree.Element]:
        return ElementTree.fromstring(b"".join(_pieces(archive, member)) or b"<none/>").iter()

    targets = {e.get("Id"): e.get("Target", "") for e in elements("xl/_rels/workbook.xml.rels")}
    for element in elements("xl/workbook.xml"):
        for key, value in element.items():
            if key.endswith("}id") and element.get("name") == sheet:
                return "xl/" + targets.get(value, "").lstrip("/").removeprefix("xl/")
    return ""


def _pieces(archive: ZipFile, member: str) -> Iterator[bytes]:
    """The member's XML, cut between cells or else tags. Nothing if there is no such member."""
    if member not in archive.namelist():
        return
    with archive.open(member) as file:
        rest = b""
        while read := file.read(_PIECE_BYTES):
            whole, end, after = read.rpartition(b"c>" if b"c>" in read else b">")
            yield rest + whole + end
            rest = after
        yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
