"""Which separator makes a table of a text's first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from regress_core.tables.options import NO_SEPARATOR, SPACES, WIDE_GAPS
from regress_core.tables.rows import OpenQuote, Row, split_lines

_FIRST_LINES, _LAST_LINES = 80, 30  # the last are data even under a long preamble
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# Tabs, semicolons and bars are seldom part of a value. Commas and spaces often are.
_HEAD_START = {
    "\t": 0.35,
    ";": 0.3,
    "|": 0.25,
    ",": 0.15,
    NO_SEPARATOR: 0.0,
    SPACES: -0.05,
    WIDE_GAPS: -0.06,
}


def declared_separator(line: str) -> str | None:
    """The separator that a first line such as `sep=;` names."""
    match = _DECLARATION.fullmatch(line)
    return match[1] if match else None


def guess_separator(lines: Sequence[str]) -> str:
    lines = [*lines[:_FIRST_LINES], *lines[_FIRST_LINES:][-_LAST_LINES:]]
    text = "".join(lines)
    spaced = text.replace("\t\t", SPACES)  # runs of tabs align columns too
    candidates = [m for m in _HEAD_START if m in text or m in spaced or m == NO_SEPARATOR]
    return max(candidates, key=lambda mark: _HEAD_START[mark] + _fit(lines, mark))


def head_rows(lines: Sequence[str], separator: str) -> list[Row]:
    """The rows that are not blank. The last lines may stop in the middle of a quoted cell."""
    rows = []
    with suppress(OpenQuote):
        for number, cells in split_lines(lines, separator):
            line = lines[number - 1]
            prose = separator in ",;" and 0 < line.count(separator) == line.count(f"{separator} ")
            rows.append(Row(number, cells, prose))
    return [row for row in rows if row.filled]


def _fit_as_one_column(rows: Sequence[Row]) -> float:
    """High enough to beat commas only if every 1,5 is a number, under a single name."""
    start = next((position for position, row in enumerate(rows) if row.values), None)
    if start is None:
        return 0
    has_name = start > 0 and not re.search(r"[,;\t|]|^[-+]?\d", rows[start - 1].cell(0))
    others = [*rows[: start - has_name], *rows[start:]]
    figures = [row for row in others if re.search(r"\d", row.cells[0]) and not row.is_comment]
    share = sum(bool(row.values) for row in figures) / max(1, len(figures))
    return share + 0.3 * (has_name and share > 0.5)


def _fit(lines: Sequence[str], separator: str) -> float:
    """High if rows of one width hold whole values, under a header of that width."""
    rows = head_rows(lines, separator)
    if separator == NO_SEPARATOR:
        return _fit_as_one_column(rows)
    widths: Counter[int] = Counter()
    for row in rows:
        widths[len(row.cells)] += 1 + 4 * len(row.values)
    width = next((width for width, _ in widths.most_common() if width > 1), None)
    if width is None:
        return -1
    regular = [row for row in rows if len(row.cells) == width]
    body = [row for row in regular if row.values] or regular
    below = [row for row in rows if row.line >= body[0].line and not row.is_comment]
    regularity = sum(len(row.cells) >= width for row in below) / max(1, len(below))
    share = sum(len(row.values) for row in body) / max(1, sum(len(row.filled) for row in body))
    above = [row for row in rows if row.line < body[0].line][-2:] or body[:1]
    has_header = any(row.words and len(row.cells) == width for row in above)
    if separator.isspace() and separator != "\t" and not share:
        return -1  # words alone are as likely to be one column
    if len(body) == 1 and len(rows) > 2 and body[0] is not rows[-1] and not has_header:
        return -1  # one title or note, in a file that something else separates
    return regularity * (share + 0.5 * has_header) - 0.5 * (regularity < 0.5)
