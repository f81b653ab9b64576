"""Headers further down a file: the table's own again, or that of another table."""

import re
from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.reading.layout.rows import Row
from regress_core.reading.layout.table_start import Layout
from regress_core.reading.layout.units import holds_units
from regress_core.reading.values.cells import Cells

_CELLS_SEARCHED = 100
_HEADING_ROWS = 6  # titles, names and units
_GAPS_SEARCHED = 2_000
_NO_RESULT = re.compile(
    r"""^[<>] | ^(err(or)?|over|under|low|high|off|bad|trace)$
    | \b(n\.?[dq]|b\.?d\.?l|b?lo[dq]|blq|tntc|not?|lost|broken|fail\w*|fault|invalid|timeout
      |overflow|ovrflw|saturated|dead|died|skipped|spilled|absent|unknown|pending|refused)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Sections:
    """The rows under a header, which are looked at only where a column of values has text."""

    def __init__(self, layout: Layout, columns: Sequence[Cells], lines: Array) -> None:
        self._layout, self._columns, self._lines = layout, columns[:_CELLS_SEARCHED], lines
        self._valued = frozenset(place for place in layout.valued if place < len(self._columns))
        self._header = Row(layout.header_line, layout.headings[:_CELLS_SEARCHED])

    def repeated_headers(self) -> list[int]:
        """The rows that give the names or units again, as where files were joined."""
        place = min(self._valued & self._header.words, default=None)
        if place is None or (column := self._columns[place]).texts is None:
            return []
        codes = np.flatnonzero(np.strings.strip(column.texts) == self._header.cell(place))
        repeats = []
        for at in np.flatnonzero(np.isin(np.asarray(column.codes), codes)).tolist():
            if self._is_repeat(self._row(at)):
                repeats.append(at)
                has_next = any(self._layout.units) and at + 1 < len(self._lines)
                if has_next and holds_units(self._row(at + 1), self._layout.body[:10]):
                    repeats.append(at + 1)
        return repeats

    def other_table(self) -> tuple[int, Row] | None:
        """The row at which another table starts, and that table's header."""
        if all(self._columns[place].codes is None for place in self._valued):
            return None
        found = filter(None, (self._table_after_gap(), self._table_without_gap()))
        return min(found, key=lambda table: table[0], default=None)

    def _table_without_gap(self) -> tuple[int, Row] | None:
        probes = [self._columns[place] for place in sorted(self._valued)[:2]]
        if any(column.codes is None for column in probes):
            return None
        rows = np.arange(len(self._lines))
        for column in probes:
            assert column.codes is not None and column.texts is not None
            may_be_name = np.strings.lstrip(column.texts) >= "A"  # figures and signs sort lower
            rows = rows[np.append(may_be_name, False)[column.codes[rows]]]
        for at in rows[rows > 1][:_GAPS_SEARCHED].tolist():
            if self._heading(at) and self._can_only_be_names(at, row := self._row(at)):
                is_titled = not self._row(at - 1).values and self._row(at - 1).filled == {0}
                return at - is_titled, row
        return None

    def _can_only_be_names(self, at: int, row: Row) -> bool:
        """With no gap to go by, a row of data that says why it has no values must not pass."""
        names = [row.cell(place) for place in row.words]
        if self._is_repeat(row) or not 1 < len(set(names)) == len(row.filled):
            return False
        if any(map(_NO_RESULT.search, names)) or holds_units(row, self._layout.body[:10]):
            return False
        if not self._row(at + 1).filled <= row.words:
            return False
        if any(row.cell(place) == self._header.cell(place) for place in row.words):
            return True
        columns = [self._columns[place] for place in row.words]
        are_new = all(c.codes is not None and c.counts[c.codes[at]] == 1 for c in columns)
        # Among labels that all differ, a new one is only the next sample's.
        labels = [self._columns[place] for place in row.words - self._valued]
        recur = all(c.codes is not None and c.counts[c.codes[at - 1]] > 1 for c in labels)
        return are_new and recur and len(row.words & self._valued) > 1

    def _table_after_gap(self) -> tuple[int, Row] | None:
        steps = np.diff(self._lines)
        usual = steps.min(initial=2) if len(steps) > 2 else 1  # some files skip every other line
        starts = np.flatnonzero(steps > usual) + 1
        for place in self._valued:
            starts = starts[np.isnan(self._columns[place].numbers[starts])]
        for start in starts[:_GAPS_SEARCHED].tolist():
            heading = self._heading(start)
            if not any(map(self._is_repeat, heading)):
                for at, row in enumerate(heading, start):
                    if self._names_columns(at, row):
                        return start, row
        return None

    def _row(self, at: int) -> Row:
        return Row(int(self._lines[at]), [column.text(at) for column in self._columns])

    def _heading(self, start: int) -> list[Row]:
        """The rows from `start` that come before any figures; none if no figures follow."""
        rows: list[Row] = []
        for row in map(self._row, range(start, min(start + _HEADING_ROWS, len(self._lines)))):
            was_too_wide = not row.values and not row.words  # such a row is emptied
            if row.values & self._valued or was_too_wide:
                return rows
            rows.append(row)
        return []

    def _is_repeat(self, row: Row) -> bool:
        header = self._header
        return bool(header.words) and all(
            row.cell(place).casefold() == header.cell(place).casefold() for place in header.words
        )

    def _names_columns(self, at: int, row: Row) -> bool:
        """Whether the row is names, rather than a title or data with a word such as "n.d."."""
        over_values = {row.cell(place) for place in row.words & self._valued}
        if len(over_values) != 1:
            return bool(over_values)
        labels = [self._columns[place] for place in row.words - self._valued]
        if not labels:  # a lone word is a title, unless the rows under it are as narrow
            below = self._row(at + 1)
            return (
                len(self._valued) > 1
                and len(row.words) == 1
                and below.values == below.filled == row.words
            )
        others = [self._columns[place] for place in row.words]
        return all(c.codes is not None and c.counts[c.codes[at]] == 1 for c in others)
