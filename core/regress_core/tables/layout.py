"""Where a table's names, units and data are among its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from regress_core.errors import InputError
from regress_core.tables.limits import MAX_COLUMNS, check_limit
from regress_core.tables.names import clean_name, unique_names
from regress_core.tables.options import NO_HEADER, SPACES, WIDE_GAPS
from regress_core.tables.rows import Row

_UNIT = re.compile(
    r"""[(\[].*[)\]] | \S{0,8}[/%‰°µμΩ^²³·$€£¥℃]\S{0,10} | - | a\.?u\.?
    | [pnumcdhkMG]?(m[23]?|g|s|[lL]|V|A|W|Wh|J|N|Nm|Pa|Hz|K|mol|M|bar|eV|[oO]hms?|S|T|F|C|t|B|cal)
    | (?i: sec|seconds?|min|minutes?|h|hrs?|hours|d|days|weeks|months|yrs?|years|deg\ ?[cf]?
      | degrees?|rad|rpm|pp[mbt]|psi|atm|torr|mmhg|db|lbs?|oz|ft|in|mi|mph|kph|ha|hp|au|counts|cps
      | pcs|units?|percent|pct|usd|eur|gbp|chf|cny|jpy|met(er|re)s?|grams?|volts?|amps?|celsius
      | kelvin|lux|ntu|yyyy\S*|dd\S+yy|hh:mm\S*|元|万元|米|秒|年 )""",
    re.VERBOSE,
)
_COMMENT_MARK = re.compile(r"^\s*(#+|//|%(?= ))\s*(?!\s|of )")


@dataclass(frozen=True)
class Layout:
    """`headings` and `units` have an entry for each column, empty where the source has none.

    `body` holds the first rows of data, and `valued` the places of numbers and dates in them.
    """

    header_line: int
    headings: tuple[str, ...]
    units: tuple[str, ...]
    body: Sequence[Row]
    valued: frozenset[int]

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
    rows = [row for row in rows if not row.is_rule]
    if not rows:
        raise InputError(f"{name} is empty.")
    if header_row:
        header = next((row for row in rows if row.line == header_row), None)
        if header is None:
            raise InputError(f"{name} has no names in row {header_row:,}, the chosen header row.")
        header = _uncommented(header, separator)
        rows = [row for row in rows if row.line > header_row]
    else:
        header = _guess_header(rows, separator) if header_row is None else None
        if header:
            rows = [row for row in rows if row.line > header.line]
        else:
            rows = _without_titles(rows, keep_words=header_row == NO_HEADER)
    body = [row for row in rows if not row.is_comment]
    units = body.pop(0) if header and body and _holds_units(body[0], body[1:]) else None
    if not body:
        raise InputError(f"{name} has no rows of data.")

    width = _usual([len(row.cells) for row in body if row.values] or [len(body[0].cells)])
    if header and len(header.cells) < width and not header_row:
        header = _widened(name, header, body, separator)
    places = range(max(width, len(header.cells) if header else 0))
    return Layout(
        header.line if header else NO_HEADER,
        tuple(header.cell(place) if header else "" for place in places),
        tuple(_bare_unit(units.cell(place)) if units else "" for place in places),
        body,
        _valued_places(body),
    )


def _guess_header(rows: Sequence[Row], separator: str | None) -> Row | None:
    start = _first_typical(rows)
    if start is None:  # no numbers or dates at all
        widest = max(len(row.filled) for row in rows)
        return next(row for row in rows if 2 * len(row.filled) > widest)
    typical = rows[start]
    valued, filled = typical.values, typical.filled
    for position in range(max(0, start - 1), start + 1):
        if _counts_columns(rows[position], rows[position + 1 :]):
            return rows[position]

    def names_columns(row: Row) -> bool:
        if separator in (SPACES, WIDE_GAPS):
            fits = len(typical.cells) - len(row.cells) in ((0,) if row.is_comment else (0, 1))
        else:
            fits = not (row.prose and not typical.prose and len(row.cells) != len(typical.cells))
        is_title = len(filled) > 1 and row.filled == {min(filled)}
        covers = 2 * len(row.filled & filled) >= len(filled)
        return fits and covers and not is_title and bool(row.words & valued)

    # Any prose splits at spaces, so a header is not sought above a line of prose with figures.
    foreign = [
        position + 1
        for position, row in enumerate(rows[:start])
        if row.values and row.words & valued and len(row.cells) != len(typical.cells)
        if separator in (SPACES, WIDE_GAPS) and not row.is_comment
    ]
    nearby = rows[max(foreign, default=0) : start]
    above = [_uncommented(row, separator) for row in nearby if not row.is_comment]
    comments = [_uncommented(row, separator) for row in nearby if row.is_comment]
    # A row that is partly numbers is data with a stray word, if there is a better header.
    wordy = [row for row in above if len(row.words & valued) > len(row.values & valued)]
    exact = [row for row in comments if row.extent == typical.extent]
    for group in (wordy, exact, above):
        if candidates := [row for row in group if names_columns(row)]:
            break
    else:
        return None
    header = candidates[-1]
    upper = next((row for row in (*candidates, *exact) if row.line == header.line - 1), None)
    if upper is None or (upper.prose and not header.prose):
        return header
    names = [upper.cell(place) for place in upper.filled]
    is_complete = upper.filled >= header.filled and not upper.values
    is_stray = len(set(names)) == len(names) and upper in above and _is_like(header, rows[start:])
    if is_complete and (is_stray or _holds_units(header, rows[start:])):
        return upper
    # A heading merged over two rows is in the upper one.
    merged = [header.cell(place) or upper.cell(place) for place in range(len(header.cells))]
    return replace(header, cells=merged)


def _is_like(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row of words could be labels like the others, and one stray word for a number."""
    if len(body[0].values) != 1 or not body[0].words:
        return False
    place = min(body[0].words)
    labels = [other.cell(place) for other in body]
    return row.cell(place) in labels or len(set(labels)) == len(labels)


def _first_typical(rows: Sequence[Row]) -> int | None:
    """The position of the first row that has its values where most rows have them."""
    weights: Counter[tuple[frozenset[int], int]] = Counter()
    for row in rows:
        if row.values and not row.is_comment:
            weights[row.values, len(row.cells)] += len(row.values)
    if not weights:
        return None
    (valued, width), _ = weights.most_common(1)[0]
    matches = [
        position
        for position, row in enumerate(rows)
        if row.values == valued and len(row.cells) == width and not row.is_comment
    ]
    # Settings such as "Gain,5" can look like data. The table then starts again under a header.
    for n_before, (last, position) in enumerate(pairwise(matches), 1):
        for before, row in pairwise(rows[last:position]):
            is_header = row.words >= valued and len(row.words) > 1 and not row.is_comment
            is_apart = row.line > before.line + 1 or matches[0] == 0
            is_repeat = any(row.cells == other.cells for other in rows[: matches[0]])
            if is_header and is_apart and not is_repeat and _are_settings(rows, matches[:n_before]):
                return position
    return matches[0]


def _are_settings(rows: Sequence[Row], positions: Sequence[int]) -> bool:
    keys = [rows[position].cell(0) for position in positions if 0 in rows[position].words]
    return len(set(keys)) == len(positions) < len(rows) - positions[-1]


def _counts_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's numbers are names: years in order, or 0, 1, 2… after an empty corner."""
    cells = [row.cell(place) for place in sorted(row.values)]
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    if numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    if numbers[0] == 0:
        return row.values == row.filled == set(range(1, len(numbers) + 1)) and bool(
            below and 0 in below[0].filled
        )
    following = below[0].cell(min(row.values)) if below else ""
    return 1900 <= numbers[0] <= 2100 and not re.fullmatch(r"(19|20)\d\d", following)


def _without_titles(rows: Sequence[Row], keep_words: bool) -> Sequence[Row]:
    """From the first row of data of a table that has no header."""
    start = _first_typical(rows)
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


def _holds_units(row: Row, below: Sequence[Row]) -> bool:
    valued = _valued_places(below)
    cells = [row.cell(place) for place in row.filled & valued]
    named = [cell for cell in cells if _UNIT.fullmatch(cell)]
    if cells and all(row.cell(place) == "-" for place in row.filled):
        return True
    if not row.words & valued or any(row.cell(place) != "1" for place in row.values & valued):
        return False
    return 2 * len(named) >= len(cells)


def _bare_unit(cell: str) -> str:
    unit = clean_name(cell[1:-1] if cell[:1] + cell[-1:] in ("()", "[]") else cell)
    return "" if unit in ("-", "1") else unit


def _valued_places(body: Sequence[Row]) -> frozenset[int]:
    values = Counter(place for row in body for place in row.values)
    words = Counter(place for row in body if row.values for place in row.words)
    return frozenset(place for place, count in values.items() if count > words[place])


def _widened(name: str, header: Row, body: Sequence[Row], separator: str | None) -> Row:
    """A header with fewer cells than the rows under it."""
    extent = _usual([row.extent for row in body])
    first = next(row for row in body if row.extent == extent)
    unnamed = set(range(len(header.cells), extent))
    if not unnamed or (not unnamed & first.values and 0 in first.values):
        return header  # trailing separators, or notes
    labels = [row.cell(0) for row in body]
    if len(unnamed) == 1 and len(set(labels)) == len(labels):
        counts_rows = labels[0] == "1" and separator != ","
        if 0 in first.words or counts_rows:
            return replace(header, cells=["", *header.cells])  # R gives row names no heading
    if separator != ",":
        return header
    raise InputError(
        f"Line {header.line:,} of {name} names {len(header.cells)} columns, but line "
        f"{first.line:,} has {extent} cells. If its numbers hold commas too, save it with "
        f"semicolons or tabs. Otherwise choose the header row under “Change…”, or with "
        f"--header-row {header.line} (0 for none)."
    )


def _uncommented(row: Row, separator: str | None) -> Row:
    """A header that is written as "# x y" or "Data: x y", without what leads it."""
    if separator in (SPACES, WIDE_GAPS) and row.cells[0].endswith(":") and len(row.cells) > 1:
        return replace(row, cells=row.cells[1:])
    if not row.is_comment:
        return row
    first = _COMMENT_MARK.sub("", row.cells[0])
    if first or separator not in (SPACES, WIDE_GAPS):
        return replace(row, cells=[first or row.cells[0], *row.cells[1:]])
    return replace(row, cells=row.cells[1:] or row.cells)


def _usual(numbers: Sequence[int]) -> int:
    return Counter(numbers).most_common(1)[0][0]
