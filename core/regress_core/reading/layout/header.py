"""Telling a table's header from the titles above it and the units and data below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from regress_core.reading.layout.comments import is_remark, uncommented
from regress_core.reading.layout.rows import Row
from regress_core.reading.layout.units import holds_units
from regress_core.sheet.options import SPACES, WIDE_GAPS
from regress_core.sheet.spellings.numbers import read_number

_SHORT_NAME = re.compile(r"[^\s:]+( ?[(\[].*[)\]])?")


def guess_header(rows: Sequence[Row], separator: str | None) -> Row | None:
    start = first_typical(rows)
    if start is None:  # no numbers or dates at all
        widest = max(len(row.filled) for row in rows)
        return next(row for row in rows if 2 * len(row.filled) > widest)
    typical = rows[start]
    valued, filled = typical.values, typical.filled
    for position in range(_before_sparse_rows(rows, start), start + 1):
        if _counts_columns(rows[position], rows[position + 1 :]):
            return rows[position]

    def names_columns(row: Row) -> bool:
        if separator in (SPACES, WIDE_GAPS):
            fits = len(typical.cells) - len(row.cells) in ((0,) if row.is_comment else (0, 1))
        else:
            fits = not (row.prose and not typical.prose and len(row.cells) != len(typical.cells))
        is_title = len(filled) > 1 and row.filled == {min(filled)}
        covers = 2 * len(row.filled & filled) >= len(filled) or _spans_columns(row, max(filled))
        return fits and covers and not is_title and bool(row.words & valued)

    # Any prose splits at spaces, so a header is not sought above a paragraph with figures.
    foreign = [
        position + 1
        for position, row in enumerate(rows[:start])
        if row.values and row.words & valued and len(row.cells) != len(typical.cells)
        if separator in (SPACES, WIDE_GAPS) and not row.is_comment
        if rows[position + 1].line > row.line + 1
    ]
    nearby = rows[max(foreign, default=0) : start]
    above = [uncommented(row, separator) for row in nearby if not row.is_comment]
    comments = [uncommented(row, separator) for row in nearby if row.is_comment]
    # A row that is partly numbers is data with a stray word, if there is a better header.
    wordy = [
        row
        for row in above
        if not _has_figures(row, min(valued)) and len(row.words) > len(row.values)
    ]
    exact = [row for row in comments if typical.extent <= row.extent <= len(typical.cells)]
    exact = [row for row in exact if not is_remark(row, comments, rows[start:], separator)]
    for group in (wordy, exact, above):
        if candidates := [row for row in group if names_columns(row)]:
            header = _top_of_header(candidates, exact, rows[start:])
            between = [row for row in rows[:start] if row.line > header.line]
            return None if _end_settings(between, typical) else header
    if valued == {0} and above and above[-1].words == above[-1].filled >= filled - valued:
        return above[-1] if filled - valued else None  # R's row numbers have an empty name
    return typical if _names_look_like_values(typical, rows[start + 1 :]) else None


def _spans_columns(row: Row, last: int) -> bool:
    """Whether the row is like "dose,A,,,B,,", with each name over as many replicates."""
    places = sorted(row.filled - {0})
    spans = {after - place for place, after in pairwise([*places, last + 1])}
    return len(places) > 1 and places[0] == 1 and len(spans) == 1 and row.words == row.filled


def _before_sparse_rows(rows: Sequence[Row], start: int) -> int:
    """The position of the row above the one at `start`, and above any like it that have gaps."""
    typical = rows[start]
    while start > 1 and rows[start - 1].words <= typical.words:
        row = rows[start - 1]
        if _counts_columns(row, rows[start:]) and row.values >= typical.values - {0}:
            break
        start -= 1
    return max(0, start - 1)


def _top_of_header(candidates: Sequence[Row], comments: Sequence[Row], body: Sequence[Row]) -> Row:
    """The last candidate, unless that holds units or is data whose numbers are all words."""
    by_line = {row.line: row for row in (*comments, *candidates)}
    header = candidates[-1]
    while (upper := by_line.get(header.line - 1)) and not (upper.prose and not header.prose):
        is_complete = upper.filled >= header.filled and upper.values <= header.values
        if is_complete and holds_units(header, body):
            return upper
        if not (is_complete and upper not in comments and _could_be_data(header, upper, body)):
            # A heading merged over two rows is in the upper one.
            merged = [header.cell(place) or upper.cell(place) for place in range(len(header.cells))]
            return replace(header, cells=merged)
        header = upper
    return header


def _could_be_data(row: Row, upper: Row, body: Sequence[Row]) -> bool:
    """Whether a row could be labels like the others, with one word such as "n.d." for numbers."""
    valued = body[0].values
    if _has_figures(row, min(valued)):
        return True
    if len(upper.cells) == len(body[0].cells) == 1:  # only its wording tells a name from a title
        return bool(_SHORT_NAME.fullmatch(upper.cell(0)))
    if len({row.cell(place) for place in row.words & valued}) != 1 or not body[0].words:
        return False
    place = min(body[0].words)
    labels = [other.cell(place) for other in body]
    return len(valued) > 1 or row.cell(place) in labels or len(set(labels)) == len(labels)


def first_typical(rows: Sequence[Row]) -> int | None:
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


def _end_settings(rows: Sequence[Row], typical: Row) -> bool:
    """Whether the rows are such as "Points,3" and then a word like "DATA", over bare figures."""
    are_keyed = not typical.words and all(0 in row.words for row in rows)
    return are_keyed and len(rows) > 2 and rows[-1].filled == {0} and bool(rows[-2].values)


def _counts_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's numbers are names: years in order, or 0, 1, 2… after an empty corner."""
    cells = [row.cell(place) for place in sorted(row.values)]
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    is_series = len(numbers) > 3 and numbers[0] > 0 and steps in ({-1}, {5}, {10})
    if steps != {1} and not is_series:
        return False
    if numbers[0] == 0:
        return row.values == row.filled == set(range(1, len(numbers) + 1)) and bool(
            below and 0 in below[0].filled
        )
    following = below[0].cell(min(row.values)) if below else ""
    return 1900 <= numbers[0] <= 2100 and not re.fullmatch(r"(19|20)\d\d", following)


def _names_look_like_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has such as 450nm or 2024-01 wherever the next one has a bare number."""
    places = [place for place in row.values if below and _is_bare_number(below[0].cell(place))]
    return bool(places) and not any(_is_bare_number(row.cell(place)) for place in places)


def _has_figures(row: Row, first_place: int) -> bool:
    return any(_is_bare_number(row.cell(place)) for place in row.values if place >= first_place)


def _is_bare_number(cell: str) -> bool:
    return (number := read_number(cell)) is not None and not number.unit
