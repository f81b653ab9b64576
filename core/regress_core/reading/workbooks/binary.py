"""The numbers behind the times of an XLS or XLSB workbook.

calamine gives −0:30 as 23:30, just as it gives a true 23:30. It gives the stored number only for a
cell with no format, so it is handed a copy of the workbook that has none.
"""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from regress_core.reading.workbooks.outline import DAY_ZERO, MAC_DAY_ZERO

XLSB_BOOK, _XLSB_STYLES = "xl/workbook.bin", "xl/styles.bin"
# A record starts with its type and its length. XF then has a font and a number format. A cell's
# row and column can look the same, but only styles come in runs.
_XLS_STYLES = re.compile(rb"(?:\xe0\x00\x10\x00.{16}|\xe0\x00\x14\x00.{20}){2,}", re.DOTALL)
_XLS_STYLE = re.compile(rb"(\xe0\x00[\x10\x14]\x00..)..", re.DOTALL)
_XLS_DATE_MODE = re.compile(rb"\x22\x00\x02\x00([\x00\x01])\x00")
_XLSB_PROPERTIES = re.compile(rb"\x99\x01.(.)", re.DOTALL)  # the lowest bit says 1904


def unformatted_xls(content: bytes) -> tuple[bytes, datetime]:
    """With every style's format set to General, and the day from which it counts."""
    plain = _XLS_STYLES.sub(
        lambda run: _XLS_STYLE.sub(lambda style: style[1] + bytes(2), run[0]), content
    )
    return plain, _day_zero(_XLS_DATE_MODE.search(content))


def unformatted_xlsb(archive: ZipFile) -> tuple[bytes, datetime]:
    """Without its styles, and the day from which it counts."""
    plain = io.BytesIO()
    with ZipFile(plain, "w") as copy:
        for member in archive.namelist():
            if member != _XLSB_STYLES:
                copy.writestr(member, archive.read(member))
    return plain.getvalue(), _day_zero(_XLSB_PROPERTIES.search(archive.read(XLSB_BOOK)))


def stored_negatives(
    unformatted: bytes, sheet: str, columns: Collection[int]
) -> dict[int, dict[int, float]]:
    """As `xlsx_negatives`."""
    found: dict[int, dict[int, float]] = defaultdict(dict)
    with CalamineWorkbook.from_filelike(io.BytesIO(unformatted)) as book:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
        left = cells.start[1] if cells.start else 0
        for line, row in enumerate(cells.iter_rows(), 1):
            for column in columns:
                if isinstance(value := row[column - left], int | float) and value < 0:
                    found[column][line] = value
    return found


def _day_zero(flags: re.Match[bytes] | None) -> datetime:
    return MAC_DAY_ZERO if flags and flags[1][0] & 1 else DAY_ZERO
