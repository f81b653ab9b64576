"""Splitting a chunk of lines into columns: by pandas at once, or after tidying its odd lines."""

import csv
import io
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from regress_core.base import Array
from regress_core.base.formatting import count, listing
from regress_core.reading.layout.rows import (
    UNIT_SEPARATOR,
    OpenQuote,
    Row,
    content,
    split_lines,
    split_spaced,
)
from regress_core.reading.layout.table_start import Layout
from regress_core.sheet.options import NO_SEPARATOR, SPACES, WIDE_GAPS
from regress_core.sheet.spellings.numbers import MISSING_NUMBERS

NO_MARK = "\x1e"  # with this as the decimal mark, only whole numbers are read as numbers
_TITLE_LINES = 2
# pandas is slow to take a list of missing values for each column, and slow to call a converter.
_COLUMNS_PER_CONVERTER = 200


@dataclass(frozen=True)
class Chunk:
    """A run of rows, split into columns of numbers, or of objects that are text or NaN.

    `lines` says where each row came from, and `n_lines` how many lines were consumed.
    """

    columns: list[Array]
    lines: Array
    n_lines: int


@dataclass
class Splitter:
    """The splitter of one text's lines into chunks.

    `as_text` are the places of the columns that are wanted exactly as they are written.
    """

    layout: Layout
    separator: str
    mark: str
    as_text: Collection[int]
    misfits: list[int] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    blank_lines: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._width = len(self.layout.headings)
        named = Row(0, self.layout.headings).extent
        self._used = max(named, min(self._width, self.layout.body[0].extent))
        self._is_spaced = self.separator in (SPACES, WIDE_GAPS)

    def warnings(self) -> list[str]:
        if not self.misfits:
            return self.remarks[:3]
        places = listing([str(line) for line in self.misfits[:5]] + [""] * len(self.misfits[5:]), 5)
        left_out = (
            f"Left out {'line' if len(self.misfits) == 1 else 'lines'} {places}, where the cells "
            f"do not match the table's {count(self._used, 'column')}."
        )
        return [left_out, *self.remarks[:3]]

    def parse_regular(self, text: str) -> list[Array] | None:
        """The columns, if each line may be one row. It changes nothing, so threads can share it."""
        if self.separator == WIDE_GAPS or not self.separator.isascii():
            return None
        separator = {SPACES: r"\s+", NO_SEPARATOR: UNIT_SEPARATOR}.get(
            self.separator, self.separator
        )
        try:
            # pandas refuses any line that is too wide except the first, which it would trim.
            _, first = next(split_lines([text[: text.find("\n") + 1] or text], self.separator))
            if len(first) > self._width:
                return None
            columns = self._parse(text, separator)
        except (OpenQuote, pd.errors.ParserError, pd.errors.EmptyDataError):
            return None
        n_rows = len(columns[0])
        if '"' in text and n_rows != text.count("\n") + (not text.endswith("\n")):
            return None
        return None if _may_hold_comments(columns[0], text) else columns

    def split_regular(self, text: str, columns: list[Array], first_line: int) -> Chunk | None:
        """From what `parse_regular` gave. None unless each line is one row of data, or blank."""
        n_rows = len(columns[0])
        lines = np.arange(first_line, first_line + n_rows)
        doubtful = pd.isna(columns[-1])
        if doubtful.any() and self._is_cut_short(text):
            return None
        for column in () if self._is_spaced else columns[:-1]:
            if doubtful.any():
                doubtful &= pd.isna(column)
        if not doubtful.any():
            return Chunk(columns, lines, n_rows)
        blanks = self._blanks_among(np.flatnonzero(doubtful).tolist(), text, n_rows)
        if blanks is None:
            return None
        self.blank_lines += lines[blanks].tolist()
        return Chunk([np.delete(c, blanks) for c in columns], np.delete(lines, blanks), n_rows)

    def _blanks_among(self, rows: list[int], text: str, n_rows: int) -> list[int] | None:
        """The `rows` that are blank lines, or None unless the others are whole rows of data."""
        lines = text.removesuffix("\n").split("\n")
        if len(lines) != n_rows:
            return None
        blanks = []
        records = split_lines([lines[row] + "\n" for row in rows], self.separator)
        for row, (_, cells) in zip(rows, records, strict=True):
            if not "".join(cells).strip():
                blanks.append(row)
            elif (self._is_spaced and len(cells) != self._width) or _is_comment_or_rule(cells):
                return None
        return blanks

    def split_irregular(self, text: str, first_line: int) -> Chunk:
        """Raises `OpenQuote` if `text` stops inside a quoted cell."""
        lines = io.StringIO(text, newline="\n").readlines()
        records = list(split_lines(lines, self.separator, first_line))
        if self._is_cut_short(text):
            line = records[-1][0]
            records[-1] = (line, ["NaN"])
            self.remarks.append(f"Left out line {line}: the file stops in the middle of it.")
        tidy = io.StringIO()
        writer = csv.writer(tidy, delimiter=UNIT_SEPARATOR, lineterminator="\n")
        kept = []
        for line, cells in records:
            if self.separator == WIDE_GAPS and len(cells) < self._width:
                cells = split_spaced(lines[line - first_line], SPACES)  # a wide value closed a gap
            if fitted := self._fitted(line, cells):
                writer.writerow(fitted)
                kept.append(line)
        columns = self._parse(tidy.getvalue(), UNIT_SEPARATOR) if kept else []
        return Chunk(columns, np.array(kept, dtype=int), len(lines))

    def _fitted(self, line: int, cells: list[str]) -> list[str] | None:
        """The cells to read, or None if the line is no row of the table."""
        joined = "".join(cells)
        if not joined.strip():
            self.blank_lines.append(line)
            return None
        if _is_comment_or_rule(cells):
            return None
        if "\n" in joined:
            self._check_quotation(line, cells)
        if len(cells) == self._width or (len(cells) < self._width and not self._is_spaced):
            return cells
        row = Row(line, cells)
        after_gap = bool(self.blank_lines) and line - self.blank_lines[-1] <= _TITLE_LINES + 1
        if after_gap and not row.values and not self._is_spaced:
            return cells[: self._width]  # it may head a wider table
        if not row.values or (0 in self.layout.valued and _is_sentence(row)):
            return None if self.layout.valued else cells[: self._width]
        # Only a number can show that nothing before it has slipped into the wrong column.
        in_place = self._used - 1 in row.values & self.layout.valued
        has_note = in_place and (self._used in row.words or max(row.values) < self._used)
        if len(cells) > self._width and (row.extent <= self._used or has_note):
            return cells[: self._used]
        self.misfits.append(line)
        return ["NaN"]

    def _check_quotation(self, line: int, cells: list[str]) -> None:
        for cell in cells:
            swallowed = cell.replace("\n", self.separator).split(self.separator)
            has_rows = "\n" in cell and len(swallowed) > self._width * cell.count("\n")
            if has_rows and any(content(piece) == "value" for piece in swallowed):
                last = line + cell.count("\n")
                self.remarks.append(
                    f"Quotation marks join lines {line} to {last} into one row. "
                    "If they are separate rows, remove the marks."
                )

    def _is_cut_short(self, text: str) -> bool:
        """Whether the file ends with a part of a row, where the first rows were all whole."""
        last = text[text.rfind("\n") + 1 :]
        if not last or '"' in last or self._is_spaced or self.separator == NO_SEPARATOR:
            return False
        row = Row(0, last.split(self.separator))
        others = self.layout.body[:-1]
        were_whole = bool(others) and all(len(other.cells) >= self._used for other in others)
        return were_whole and len(row.cells) < self._used and bool(row.values & self.layout.valued)

    def _parse(self, text: str, separator: str, also_text: Collection[int] = ()) -> list[Array]:
        as_text = {*self.as_text, *also_text}
        places = range(self._width)
        missing: Any = MISSING_NUMBERS
        texts: dict[str, Any] = {"dtype": dict.fromkeys(as_text, object) or None}
        if marked := len(as_text) * _COLUMNS_PER_CONVERTER < self._width:
            # Behind a mark, a label such as None is not taken for a missing number.
            texts = {"converters": dict.fromkeys(as_text, lambda cell: f"'{cell}")}
        else:
            missing = {place: [""] if place in as_text else MISSING_NUMBERS for place in places}
        frame = pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=separator,
            decimal=self.mark,
            header=None,
            names=places,
            index_col=False,
            keep_default_na=False,
            na_values=missing,
            skip_blank_lines=False,
            skipinitialspace=" " in text,  # it slows the parser by a third
            low_memory=False,
            **texts,
        )
        # pandas makes its own objects of True and of huge integers, and forgets their spelling.
        respelled = [
            place
            for place, dtype in enumerate(frame.dtypes)
            if dtype in (bool, object) and place not in as_text
        ]
        if respelled:
            return self._parse(text, separator, respelled)
        columns = [np.asarray(column) for _, column in frame.items()]
        for place in as_text if marked else ():
            columns[place] = np.array([cell[1:] or np.nan for cell in columns[place]], dtype=object)
        return columns


def _may_hold_comments(first_column: Array, text: str) -> bool:
    if first_column.dtype != object:
        return False
    starts = ("#", "//", "% ", "---", "===", "```")
    if not any(start in text for start in starts):
        return False
    return any(isinstance(cell, str) and cell.startswith(starts) for cell in first_column.tolist())


def _is_comment_or_rule(cells: list[str]) -> bool:
    if "".join(cells).lstrip()[0] not in "#/%-=`":
        return False
    row = Row(0, cells)
    return row.is_comment or (row.is_rule and bool(row.words))


def _is_sentence(row: Row) -> bool:
    return 0 in row.words and len(row.words) > len(row.values)
