"""From the cells of a file or sheet to a table."""

from dataclasses import dataclass, field, replace

import numpy as np

from regress_core.base import Array
from regress_core.errors import InputError
from regress_core.formatting import count, listing
from regress_core.plugin.task import Task
from regress_core.tables.cells import Cells
from regress_core.tables.columns import Judge
from regress_core.tables.footer import find_footer
from regress_core.tables.layout import Layout
from regress_core.tables.options import (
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
from regress_core.tables.table import Table


@dataclass
class Grid:
    """The cells under the header, and the line that each row of them came from.

    `found` is what the source has settled so far, and `sheets` is empty for text.
    """

    name: str
    layout: Layout
    columns: list[Cells]
    lines: Array
    found: ReadOptions
    sheets: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)


def table_from_grid(grid: Grid, options: ReadOptions, task: Task) -> Table:
    layout = grid.layout
    footer = find_footer(grid.columns, grid.lines, layout.valued)
    n_rows = len(grid.lines) - len(footer)
    cells = [column.first(n_rows) for column in grid.columns]
    kept = [place for place, c in enumerate(cells) if layout.headings[place] or not _is_blank(c)]
    if not n_rows or not kept:
        raise InputError(f"{grid.name} has no rows of data.")

    lines = grid.lines[:n_rows]
    starts = np.append(0, np.flatnonzero(np.diff(lines) != 1) + 1)
    reading = Reading(sheets=grid.sheets, counted_in="row" if grid.sheets else "line")
    table = Table(grid.name, (), reading=reading, lines=np.column_stack([starts, lines[starts]]))
    judge = Judge(options, table.locate, grid.found.separator, grid.found.decimal)
    names = layout.names
    judged = judge.columns([names[place] for place in kept], [cells[p] for p in kept], task)
    columns = [
        replace(column, unit=layout.units[place] or column.unit)
        if column.kind == "number"
        else column
        for place, column in zip(kept, judged, strict=True)
    ]

    warnings = list(grid.warnings)
    is_spaced = grid.found.separator in (SPACES, WIDE_GAPS)
    if figures := [row for row in footer if row.values or (len(row.filled) > 1 and not is_spaced)]:
        places = [f"{reading.counted_in} {r.line} (“{r.cell(min(r.filled))}”)" for r in figures]
        warnings.append(f"Left out {listing(places, limit=3)} as totals or notes under the data.")
    found = grid.found.model_dump(exclude_none=True)
    chosen = {"header_row": layout.header_line, **options.model_dump(exclude_none=True)}
    applied = ReadOptions.model_validate(judge.applied | found | chosen)
    if grid.sheets:
        applied = applied.model_copy(update={"sheet": grid.found.sheet})
    reading = reading.model_copy(update={"options": applied, "unsettled": tuple(judge.unsettled)})
    summary = _summary(reading, any(layout.units), len(footer))
    return replace(
        table,
        columns=tuple(columns),
        warnings=tuple(warnings),
        reading=reading.model_copy(update={"summary": summary}),
    )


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
