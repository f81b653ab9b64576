"""Reading a sheet of an Excel or ODS workbook."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.reading.file_bytes import FileBytes
from regress_core.reading.layout.rows import Row, content
from regress_core.reading.layout.table_start import find_layout
from regress_core.reading.limits import MAX_COLUMNS, MAX_WORKBOOK_BYTES, check_limit
from regress_core.reading.raw_table import RawTable, judge_table
from regress_core.reading.values.cells import Cells, cells_of, plain_cell
from regress_core.reading.values.codes import with_codes_read
from regress_core.reading.workbooks.binary import (
    XLSB_BOOK,
    stored_negatives,
    unformatted_xls,
    unformatted_xlsb,
)
from regress_core.reading.workbooks.elapsed import with_elapsed_times, with_negatives
from regress_core.reading.workbooks.outline import (
    Merge,
    ods_outlines,
    xlsx_day_zero,
    xlsx_negatives,
    xlsx_outline,
)
from regress_core.sheet.names import find_name
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.spellings.numbers import number_label
from regress_core.sheet.table import Table

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, ParseError, ValueError)
_HEAD_ROWS = 200
_PREVIEW_ROWS = 1_000


def is_workbook(source: FileBytes) -> bool:
    """By its first bytes: exports named .xls are often plain text."""
    with source.open() as file:
        return file.read(4) in (_ZIP, _COMPOUND_FILE)


def read_workbook(
    source: FileBytes, options: ReadOptions, task: Task, *, start_only: bool = False
) -> Table:
    try:
        sheets, sheet, merges = _load(source, options.sheet, task)
    except PasswordError:
        raise InputError(
            f"{source.name} is protected by a password. Save a copy without."
        ) from None
    except InputError:
        raise
    except _DAMAGE as error:
        problem = "is not a workbook, or is damaged or cut short"
        if "limit exceeded" in str(error):
            problem = "has a sheet that spans too many cells, perhaps out to a stray one"
        raise InputError(f"{source.name} {problem}: {error}.") from None

    place = f"Sheet “{sheet.name}” of {source.name}"
    check_limit(sheet.width, MAX_COLUMNS, place, "columns")
    head = _head(sheet, (options.header_row or 0) + _HEAD_ROWS, merges)
    layout = find_layout(place, head, options.header_row, None)
    lines, rows, filled_lines = [], [], []
    for line, row in islice(_rows(sheet, merges), _PREVIEW_ROWS if start_only else None):
        if line % 1024 == 0:
            task.progress(0.5 + 0.2 * min(1, line / sheet.height))
        filled_lines.append(line)
        is_comment = (
            isinstance(row[0], str) and row[0][:1] == "#" and _as_text(line, row).is_comment
        )
        if line >= layout.body[0].line and not is_comment:
            lines.append(line)
            rows.append(row)
    columns: list[Cells] = []
    for cells in _columns(source, sheet, rows, lines, len(layout.headings)):
        task.progress(0.7 + 0.2 * len(columns) / len(layout.headings))
        columns.append(cells_of(with_elapsed_times(cells)))
    blanks = np.setdiff1d(np.arange(layout.body[0].line, filled_lines[-1]), filled_lines).tolist()
    found = ReadOptions(sheet=sheet.name)
    raw = RawTable(source.name, layout, columns, np.array(lines), found, sheets, blank_lines=blanks)
    table = with_codes_read(judge_table(raw, options, task.part(0.9, 1)), options)
    if not lines or not any(
        lines[0] <= top + 1 < min(bottom + 1, lines[-1]) for (top, _), (bottom, _) in merges
    ):
        return table
    summary = f"{table.reading.summary} · merged cells filled down"
    return replace(table, reading=table.reading.changed(summary=summary))


def _columns(
    source: FileBytes,
    sheet: CalamineSheet,
    rows: Sequence[Sequence[object]],
    lines: Sequence[int],
    width: int,
) -> list[Sequence[object]]:
    """The cells of each column. Those that calamine took for times get their sign back."""
    columns: list[Sequence[object]] = [[row[place] for row in rows] for place in range(width)]
    left = sheet.start[1] if sheet.start else 0
    timed = {left + place for place, cells in enumerate(columns) if time in set(map(type, cells))}
    if not timed:
        return columns
    negatives, day_zero = _negatives(source, sheet.name, timed)
    for column, by_line in negatives.items():
        days = {at: by_line[line] for at, line in enumerate(lines) if line in by_line}
        columns[column - left] = with_negatives(columns[column - left], days, day_zero)
    return columns


def _negatives(
    source: FileBytes, sheet: str, columns: Collection[int]
) -> tuple[dict[int, dict[int, float]], datetime]:
    """As `xlsx_negatives`, in any format, and the day from which the workbook counts."""
    with source.open() as file:
        if (start := file.read(4)) != _ZIP:
            unformatted, day_zero = unformatted_xls(start + file.read())
        else:
            with zipfile.ZipFile(file) as archive:
                if XLSB_BOOK not in archive.namelist():
                    return xlsx_negatives(archive, sheet, columns), xlsx_day_zero(archive)
                unformatted, day_zero = unformatted_xlsb(archive)
    return stored_negatives(unformatted, sheet, columns), day_zero


def _load(
    source: FileBytes, wanted: str | None, task: Task
) -> tuple[tuple[str, ...], CalamineSheet, list[Merge]]:
    """The names of the sheets, the one to read, and its merged cells."""
    with ExitStack() as stack:
        file = stack.enter_context(source.open())
        archive = stack.enter_context(zipfile.ZipFile(file)) if file.read(4) == _ZIP else None
        size = sum(member.file_size for member in archive.infolist()) if archive else source.size
        check_limit(size, MAX_WORKBOOK_BYTES, source.name, "bytes when unpacked")
        is_ods = archive is not None and "content.xml" in archive.namelist()
        outlines = ods_outlines(archive) if archive and is_ods else {}
        for title, outline in outlines.items():  # calamine loads all of ODS's sheets at once
            outline.check(title, source.name)
        file.seek(0)
        book = stack.enter_context(CalamineWorkbook.from_filelike(file))

        def load(title: str) -> CalamineSheet:
            if archive:
                xlsx_outline(archive, title).check(title, source.name)
            return book.get_sheet_by_name(title, load_merged_cells=not is_ods)

        sheets = _sheet_names(book)
        sheet = _choose_sheet(source.name, load, sheets, wanted, task)
        return sheets, sheet, outlines[sheet.name].merges if is_ods else sheet.merged_cell_ranges


def _sheet_names(book: CalamineWorkbook) -> tuple[str, ...]:
    """The worksheets, with the hidden ones last."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return tuple(sheet.name for sheet in sheets)


def _choose_sheet(
    name: str,
    load: Callable[[str], CalamineSheet],
    sheets: Sequence[str],
    wanted: str | None,
    task: Task,
) -> CalamineSheet:
    """The sheet that is asked for, or the first with a table of numbers."""
    if wanted is not None:
        position = find_name(wanted, sheets)
        if position is None and wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
            position = int(wanted) - 1
        if position is None:
            raise InputError(f"{name} has no sheet “{wanted}”. It has {quoted(sheets, limit=20)}.")
        return load(sheets[position])
    best, best_score = None, (0, 0)
    for position, title in enumerate(sheets):
        task.progress(0.5 * position / len(sheets))
        sheet = load(title)
        head = _head(sheet, _HEAD_ROWS)
        if sum(len(row.values) > 1 for row in head) > 2:
            return sheet
        score = (sum(len(row.values) for row in head), len(head))
        if score > best_score:
            best, best_score = sheet, score
    if best is None:
        raise InputError(f"{name} is empty.")
    return best


def _rows(sheet: CalamineSheet, merges: Sequence[Merge]) -> Iterator[tuple[int, Sequence[object]]]:
    """The rows that are not blank, with their numbers.

    A cell that is merged down is repeated in each row that has a value of its own, and so not in
    a second row of headings.
    """
    if sheet.start is None:
        return
    starting = defaultdict(list)
    for (top, left), (bottom, _) in merges:
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            starting[top + 1].append((left - sheet.start[1], bottom + 1))
    merged: dict[int, tuple[int, object]] = {}
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if cells.count("") == len(cells):
            continue
        row: list[object] = list(cells)
        if merged and any(not isinstance(cell, str) or content(cell) == "value" for cell in row):
            merged = {place: held for place, held in merged.items() if held[0] >= line}
            for place, (_, value) in merged.items():
                row[place] = value
        for place, last_line in starting.get(line, ()):
            merged[place] = last_line, row[place]
        if any(cell.strip() if isinstance(cell, str) else True for cell in row):
            yield line, row


def _head(sheet: CalamineSheet, n_rows: int, merges: Sequence[Merge] = ()) -> list[Row]:
    n_rows = min(n_rows, max(20, 100_000 // max(1, sheet.width)))
    rows = (_as_text(line, row) for line, row in islice(_rows(sheet, merges), n_rows))
    return [row for row in rows if row.filled]


def _as_text(line: int, row: Sequence[object]) -> Row:
    cells = map(plain_cell, row)
    return Row(line, [cell if isinstance(cell, str) else number_label(cell) for cell in cells])
