"""Where a table's names, units and data are among its first rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from regress_core.base.errors import InputError
from regress_core.reading.layout.comments import uncommented
from regress_core.reading.layout.header import first_typical, guess_header
from regress_core.reading.layout.rows import Row, valued_places
from regress_core.reading.layout.units import holds_units, names_statistics
from regress_core.reading.limits import MAX_COLUMNS, check_limit
from regress_core.sheet.names import clean_name, unique_names
from regress_core.sheet.options import NO_HEADER, SEPARATORS, SPACES


@dataclass(frozen=True)
class Layout:
    """The arrangement of a table's first rows.

    `headings` and `units` have an entry for each column, empty where the source has none.
    `body` holds the first rows of data, and `valued` the places of numbers and dates in them.
    `blank_lines` are those between the header and the body.
    """

    header_line: int
    headings: tuple[str, ...]
    units: tuple[str, ...]
    body: Sequence[Row]
    valued: frozenset[int]
    blank_lines: tuple[int, ...]

    @property
    def names(self) -> list[str]:
        if self.header_line == NO_HEADER:
            return [f"Column {place + 1}" for place in range(len(self.headings))]
        return unique_names(self.headings)


def find_layout(
    name: str, rows: Sequence[Row], header_row: int | None, separator: str | None
) -> Layout:
    """From the first rows that are not blank. `separator` is None for a sheet."""
    check_limit(max((len(row.cells) for row in rows), default=0), MAX_COLUMNS, name, "columns")
    filled_lines = {row.line for row in rows}
    rows = [row for row in rows if not row.is_rule]
    if not rows:
        raise InputError(f"{name} is empty.")
    rows = _without_statistics(rows)
    if header_row:
        header = next((row for row in rows if row.line == header_row), None)
        if header is None:
            raise InputError(f"{name} has no names in row {header_row:,}, the chosen header row.")
        header = uncommented(header, separator)
        rows = [row for row in rows if row.line > header_row]
    else:
        header = guess_header(rows, separator) if header_row is None else None
        if header:
            rows = [row for row in rows if row.line > header.line]
        else:
            rows = _without_titles(rows, keep_words=header_row == NO_HEADER)
    body = [row for row in rows if not row.is_comment]
    units = body.pop(0) if header and body and holds_units(body[0], body[1:]) else None
    if not body:
        raise InputError(f"{name} has no rows of data.")

    width = _usual([len(row.cells) for row in body if row.values] or [len(body[0].cells)])
    if header and len(header.cells) < width and not header_row:
        header = _widened(name, header, body, separator)
    places = range(max(width, len(header.cells) if header else 0))
    under_header = range(header.line + 1, body[0].line) if header else ()
    return Layout(
        header.line if header else NO_HEADER,
        tuple(header.cell(place) if header else "" for place in places),
        tuple(_bare_unit(units.cell(place)) if units else "" for place in places),
        body,
        valued_places(body),
        tuple(line for line in under_header if line not in filled_lines),
    )


def _without_statistics(rows: Sequence[Row]) -> Sequence[Row]:
    for position, row in enumerate(rows[2:], 2):
        if names_statistics(row) and holds_units(rows[position - 1], rows[position + 1 :]):
            return [*rows[:position], *rows[position + 1 :]]
    return rows


def _without_titles(rows: Sequence[Row], keep_words: bool) -> Sequence[Row]:
    """From the first row of data of a table that has no header."""
    start = first_typical(rows)
    if start is None:
        return rows
    typical = rows[start]
    while start:
        row = rows[start - 1]
        is_data = len(row.cells) == len(typical.cells) and len(row.filled) > 1
        if not (is_data and keep_words) and not row.values & typical.values:
            break
        if row.words & typical.values and not is_data:
            break
        start -= 1
    return rows[start:]


def _bare_unit(cell: str) -> str:
    unit = clean_name(cell[1:-1] if cell[:1] + cell[-1:] in ("()", "[]") else cell)
    return "" if unit in ("-", "1") else unit


def _widened(name: str, header: Row, body: Sequence[Row], separator: str | None) -> Row:
    """A header with fewer cells than the rows under it."""
    extent = _usual([row.extent for row in body])
    first = next(row for row in body if row.extent == extent)
    unnamed = set(range(len(header.cells), extent))
    if not unnamed or (not unnamed & first.values and 0 in first.values):
        return header  # trailing separators, or notes
    labels = [row.cell(0) for row in body]
    if len(unnamed) == 1 and len(set(labels)) == len(labels):
        counts_rows = separator != "," and labels == [str(n + 1) for n in range(len(labels))]
        if 0 in first.words or counts_rows:
            return replace(header, cells=["", *header.cells])  # R gives row names no heading
    if separator not in (",", SPACES):
        return header
    raise InputError(
        f"Line {header.line} of {name} names {len(header.cells)} columns, but line "
        f"{first.line} has {extent} cells. If its values hold {SEPARATORS[separator]}s too, save "
        "it with semicolons or tabs. Otherwise choose the header row in the import settings "
        f"(--header-row {header.line}, or 0 for none)."
    )


def _usual(numbers: Sequence[int]) -> int:
    return Counter(numbers).most_common(1)[0][0]
