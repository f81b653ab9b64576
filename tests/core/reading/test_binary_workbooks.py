"""Times below zero in XLS and XLSB. LibreOffice wrote the XLS files."""

import struct
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from regress_core.opening import read_table
from regress_core.reading.workbooks.binary import unformatted_xls

FOLDER = Path(__file__).parents[2] / "data" / "workbooks"
DAYS = [0.25, -0.0625, -1, -3.5, 1.5, 0, 0.9375, -0.013]  # 0.9375 looks just like −0.0625
SERIALS = [400, -1000, -2, -0.75, 500, -20_000, 600, 700]


def record(kind, body=b""):
    """Of XLSB: its type in groups of seven bits, its length and its body."""
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body
    )


def text(words):
    return struct.pack("<I", len(words)) + words.encode("utf-16-le")


def save_xlsb(path, year):
    """The same cells as the XLS files have, in the styles General, h:mm and a date."""
    book = record(131) + record(153, struct.pack("<II", year == 1904, 0) + text("")) + record(143)
    book += record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Sheet")) + record(144)
    book += record(157, bytes(26)) + record(132)
    styles = record(617, struct.pack("<I", 3))
    styles += b"".join(record(47, struct.pack("<HH12x", 0, shown)) for shown in (0, 20, 14))
    cells = record(148, struct.pack("<4I", 1, len(DAYS) + 1, 1, 3)) + record(145)
    for row, values in enumerate(
        [("clock", "plain", "day"), *zip(DAYS, DAYS, SERIALS, strict=True)]
    ):
        cells += record(0, struct.pack("<I13x", row + 1))
        for column, style, value in zip((1, 2, 3), (1, 0, 2), values, strict=True):
            kind, body = (5, struct.pack("<d", value)) if row else (6, text(value))
            cells += record(kind, struct.pack("<II", column, style) + body)
    link = '<Relationship Id="rId1" Target="worksheets/sheet1.bin"/>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.bin", book)
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr("xl/styles.bin", styles)
        archive.writestr("xl/worksheets/sheet1.bin", cells + record(146) + record(130))
    return path


@pytest.mark.parametrize("kind", ["xls", "xlsb"])
@pytest.mark.parametrize("zero", [(1899, 12, 30), (1904, 1, 1)])
def test_times_and_dates_below_zero_keep_their_sign(tmp_path, contents, kind, zero):
    year = max(zero[0], 1900)
    path = FOLDER / f"below_zero_{year}.xls" if kind == "xls" else save_xlsb(tmp_path / "a", year)
    found = contents(read_table(path))
    assert found["clock"] == pytest.approx([86_400 * each for each in DAYS])
    assert found["plain"] == DAYS
    start = datetime(*zero, tzinfo=UTC).timestamp()
    assert found["day"] == [start + 86_400 * serial for serial in SERIALS]


@pytest.mark.parametrize("column", [16, 20])
def test_a_cell_whose_place_looks_like_a_style_keeps_its_value(column):
    cells = b"".join(struct.pack("<5Hd", 0x203, 14, 224, column + i, 21, -0.15) for i in range(3))
    content = (FOLDER / "below_zero_1900.xls").read_bytes()
    plain, _ = unformatted_xls(content + cells)
    assert plain.endswith(cells) and not plain.startswith(content)
