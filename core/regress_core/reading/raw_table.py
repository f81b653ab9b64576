"""From the cells of a file or sheet to a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, listing
from regress_core.base.task import Task
from regress_core.reading.layout.footer import find_footer
from regress_core.reading.layout.sections import Sections
from regress_core.reading.layout.table_start import Layout
from regress_core.reading.values.cells import Cells
from regress_core.reading.values.columns import Judge
from regress_core.sheet.options import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    ENCODINGS,
    NO_HEADER,
    NO_SEPARATOR,
    SEPARATORS,
    SPACES,
    WIDE_GAPS,
    Reading,
    ReadOptions,
)
from regress_core.sheet.table import Table


@dataclass
class RawTable:
    """A table not yet judged: the cells under the header, and the line that each row came from.

    `found` is what the source has settled so far, and `sheets` is empty for text.
    """

    name: str
    layout: Layout
    columns: list[Cells]
    lines: Array
    found: ReadOptions
    sheets: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    blank_lines: Sequence[int] = ()

    @property
    def counted_in(self) -> Literal["line", "row"]:
        return "row" if self.sheets else "line"

    def take(self, rows: slice | Array) -> "RawTable":
        return replace(self, columns=[c.take(rows) for c in self.columns], lines=self.lines[rows])


def judge_table(raw: RawTable, options: ReadOptions, task: Task) -> Table:
    layout = raw.layout
    raw = _first_table(raw)
    footer = find_footer(raw.columns, raw.lines, layout.valued)
    raw = raw.take(slice(len(raw.lines) - len(footer)))
    kept = [p for p, c in enumerate(raw.columns) if layout.headings[p] or not _is_blank(c)]
    if not len(raw.lines) or not kept:
        raise InputError(f"{raw.name} has no rows of data.")
    if len(layout.headings) == 1:
        raw = _with_empty_cells(raw)

    cells, lines = raw.columns, raw.lines
    starts = np.append(0, np.flatnonzero(np.diff(lines) != 1) + 1)
    reading = Reading(sheets=raw.sheets, counted_in=raw.counted_in)
    table = Table(raw.name, (), reading=reading, lines=np.column_stack([starts, lines[starts]]))
    judge = Judge(options, table.locate, raw.found.separator, raw.found.decimal)
    names = layout.names
    judged = judge.columns([names[place] for place in kept], [cells[p] for p in kept], task)
    columns = [
        replace(column, unit=layout.units[place] or column.unit)
        if column.kind == "number"
        else column
        for place, column in zip(kept, judged, strict=True)
    ]

    warnings = list(raw.warnings)
    is_spaced = raw.found.separator in (SPACES, WIDE_GAPS)
    if figures := [row for row in footer if row.values or (len(row.filled) > 1 and not is_spaced)]:
        places = [f"{reading.counted_in} {r.line} (“{r.cell(min(r.filled))}”)" for r in figures]
        warnings.append(f"Left out {listing(places, limit=3)} as totals or notes under the data.")
    found = raw.found.model_dump(exclude_none=True)
    chosen = {"header_row": layout.header_line, **options.model_dump(exclude_none=True)}
    applied = ReadOptions.model_validate(judge.applied | found | chosen)
    if raw.sheets:
        applied = applied.changed(sheet=raw.found.sheet)
    reading = reading.changed(options=applied, unsettled=tuple(judge.unsettled))
    summary = _summary(reading, any(layout.units), len(footer))
    return replace(
        table,
        columns=tuple(columns),
        warnings=tuple(warnings),
        reading=reading.changed(summary=summary),
    )


def _first_table(raw: RawTable) -> RawTable:
    """Without the repeats of its header, or any other table under it."""
    sections = Sections(raw.layout, raw.columns, raw.lines)
    repeats = sections.repeated_headers()
    if other := sections.other_table():
        start, header = other
        warning = (
            f"Left out everything from {raw.counted_in} {raw.lines[start]}, where another table "
            f"starts (“{header.cell(min(header.words))}”). To read that one, choose its header "
            f"row in the import settings (--header-row {header.line})."
        )
        raw = replace(raw.take(slice(start)), warnings=[warning, *raw.warnings])
    if repeats:
        return raw.take(~np.isin(np.arange(len(raw.lines)), repeats))
    return raw


def _with_empty_cells(raw: RawTable) -> RawTable:
    """In a single column a blank line is an empty cell, unless one follows every line."""
    header_line = raw.layout.header_line
    steps = np.diff(np.append(header_line, raw.lines) if header_line else raw.lines)
    blanks = np.array([*raw.layout.blank_lines, *raw.blank_lines], dtype=int)
    blanks = blanks[blanks < raw.lines[-1]]
    if not len(blanks) or (steps > 1).all():
        return raw
    before = np.searchsorted(raw.lines, blanks)
    columns = [column.with_empty(before) for column in raw.columns]
    return replace(raw, columns=columns, lines=np.insert(raw.lines, before, blanks))


def _is_blank(cells: Cells) -> bool:
    has_text = cells.texts is not None and any(t.strip() for t in cells.texts[cells.counts > 0])
    return not has_text and bool(np.isnan(cells.numbers).all())


def _summary(reading: Reading, has_units: bool, n_footer: int) -> str:
    """Such as "UTF-8 · semicolons · decimal comma"."""
    options, parts = reading.options, []
    if reading.sheets:
        of_several = f" of {len(reading.sheets)}" if len(reading.sheets) > 1 else ""
        parts.append(f"sheet “{options.sheet}”{of_several}")
    else:
        if options.encoding:
            parts.append(ENCODINGS.get(options.encoding, options.encoding))
        if options.separator == WIDE_GAPS:
            parts.append("aligned columns")
        elif options.separator in SEPARATORS and options.separator != NO_SEPARATOR:
            parts.append(f"{SEPARATORS[options.separator]}s")
        elif options.separator != NO_SEPARATOR:
            parts.append(f"separated by “{options.separator}”")
    if options.decimal == ",":
        parts.append(f"decimal {DECIMAL_MARKS[options.decimal]}")
    if options.date_order:
        parts.append(f"dates {DATE_ORDERS[options.date_order]}")
    if options.header_row == NO_HEADER:
        parts.append("no header")
    elif options.header_row != 1:
        parts.append(f"header in {reading.counted_in} {options.header_row}")
    if has_units:
        parts.append("units row")
    if n_footer:
        parts.append(f"{count(n_footer, reading.counted_in)} of notes")
    unknown = {"decimal": "decimal mark unknown", "date_order": "date order unknown"}
    return " · ".join([*parts, *(unknown[option] for option in reading.unsettled)])
