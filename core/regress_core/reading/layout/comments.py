"""Comments above a table, which may give its names or be only remarks."""

import re
from collections.abc import Sequence
from dataclasses import replace

from regress_core.reading.layout.rows import Row
from regress_core.reading.layout.units import holds_units
from regress_core.sheet.options import SPACES, WIDE_GAPS

_COMMENT_MARK = re.compile(r"^\s*(#+|//|%(?= ))\s*(?!\s|of )")
_SENTENCE_END = re.compile(r"[^\W\d]{6}\.$|[!?]$")  # a short word with a stop is an abbreviation
_GRAMMAR = re.compile(
    r"(^| )(the|this|these|are|was|were|by|of|with|not|and|please|our|und|von|der|les|des|avec) "
    r"| (versus|vs\.?|against|for|at|over|per|near|during|since) ",
    re.IGNORECASE,
)
# A title starts with what kind of thing the file holds, or ends with the thing itself.
_TITLE = re.compile(
    r"""(global|annual|yearly|monthly|weekly|daily|hourly|raw|measured|simulated|synthetic|example
      |experimental|historical|preliminary|my)\ .*
    | .*\ (data|dataset|results|measurements|observations|readings|records|series|table|file
      |curve|spectrum|experiment|survey|study|report|daten|messwerte)""",
    re.IGNORECASE | re.VERBOSE,
)
_FIRST_NAME = re.compile(
    r"time|date|year|month|week|day|hour|index|id|no|step|age|dose|depth|position|wavelength"
    r"|zeit|datum|jahr",
    re.IGNORECASE,
)


def is_remark(
    row: Row, comments: Sequence[Row], body: Sequence[Row], separator: str | None
) -> bool:
    """Whether a comment with as many words as there are columns is a remark, and not names."""
    is_spaced = separator in (SPACES, WIDE_GAPS)
    if not (is_spaced or row.prose):
        return False
    text = " ".join(row.cell(place) for place in sorted(row.filled))
    if _SENTENCE_END.search(text) or (is_spaced and _GRAMMAR.search(text)):
        return True
    below = [c for c in comments if c.line > row.line and any(map(str.isalpha, "".join(c.cells)))]
    n_remarks_below = sum(not holds_units(other, body) for other in below)
    has_units = any(other.line == row.line + 1 and holds_units(other, body) for other in below)
    if separator == SPACES and len(row.filled) > 1 and not has_units and _is_title(text):
        return True
    is_words = all(map(_is_word, text.split()))
    return is_words and n_remarks_below >= (1 if text == text.capitalize() else 2)


def _is_title(text: str) -> bool:
    """Names are written alike, and often start with a time or a count. A title does neither."""
    first, *rest = words = text.split()
    if sum(map(str.isdecimal, words)) == 1:  # as in "Run 7"
        return True
    if _FIRST_NAME.fullmatch(first) and "series" not in text.lower():
        return False
    if len(first) == 1 or re.search(r"[_(\[]", text):
        return False
    is_sentence = all(map(_is_word, words)) and first.istitle() and any(map(str.islower, rest))
    return is_sentence or bool(_TITLE.fullmatch(text))


def _is_word(text: str) -> bool:
    return len(text) > 1 and text.isalpha()


def uncommented(row: Row, separator: str | None) -> Row:
    """A header that is written as "# x y" or "Data: x y", without what leads it."""
    if separator in (SPACES, WIDE_GAPS) and row.cells[0].endswith(":") and len(row.cells) > 1:
        return replace(row, cells=row.cells[1:])
    if not row.is_comment:
        return row
    first = _COMMENT_MARK.sub("", row.cells[0])
    if first or separator not in (SPACES, WIDE_GAPS):
        return replace(row, cells=[first or row.cells[0], *row.cells[1:]])
    return replace(row, cells=row.cells[1:] or row.cells)
