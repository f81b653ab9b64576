import re
import zipfile
from datetime import UTC, date, datetime

import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from regress_core.base.errors import InputError
from regress_core.opening import preview, read_table
from regress_core.reading.workbooks import workbook
from regress_core.sheet.options import ReadOptions


@pytest.fixture
def save(tmp_path):
    """Save sheets, each given as rows or as cells by address, in an Excel workbook."""

    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, content in sheets.items():
            sheet = book.create_sheet(title)
            if isinstance(content, dict):
                for address, value in content.items():
                    sheet[address] = value
            else:
                for row in content:
                    sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_sheet_as_people_lay_it_out(save, contents):
    path = save(
        Data=[
            [],
            [None, "Field trial"],
            [],
            [None, "day", "plot", "wet", None, "crop"],
            [None, None, None, None, None, "kg"],
            [None, date(2024, 3, 4), "A", True, None, 1.234],
            [None, datetime(2024, 3, 5, 12), 7, False, None, "2,5"],
            [],
            [None, date(2024, 3, 6), "A", True, None, "#DIV/0!"],
            [None, date(2024, 3, 7), "B", True, None, "lost"],
            [None, date(2024, 3, 8), "B", True, None, 1 / 3],
            [None, "Total", None, None, None, 4.1],
        ]
    )
    table = read_table(path)
    found = contents(table)
    assert table.names == ("day", "plot", "wet", "crop")
    assert found["day"][1] == datetime(2024, 3, 5, 12, tzinfo=UTC).timestamp()
    assert found["plot"] == ["A", "7", "A", "B", "B"]
    assert found["crop"] == [1.234, 2.5, None, None, 1 / 3]
    assert table.column("crop").unit == "kg"
    assert "“lost” in row 10" in table.column("crop").warnings[0]
    assert table.reading.summary.startswith("sheet “Data”")


def test_the_first_sheet_with_a_table_is_taken_unless_one_is_chosen(save):
    rows = [[1, 2], [2, 4], [3, 7]]
    path = save(Blank=[], Notes=[["Read me"]], First=[["a", "b"], *rows], Last=[["c", "d"], *rows])
    assert read_table(path).names == ("a", "b")
    assert preview(path).reading.sheets == ("Blank", "Notes", "First", "Last")
    for sheet in ("last", "4"):
        assert read_table(path, ReadOptions(sheet=sheet)).names == ("c", "d")
    with pytest.raises(InputError, match=r"no sheet “Other”. It has “Blank”"):
        read_table(path, ReadOptions(sheet="Other"))
    with pytest.raises(InputError, match=r"“Blank” of book.xlsx is empty"):
        read_table(path, ReadOptions(sheet="Blank"))


def test_ods(tmp_path, contents):
    frame = pd.DataFrame({"site": ["A", "B", "A"], "y": [1.5, None, 0.1]})
    frame.to_excel(tmp_path / "book.ods", index=False, startrow=2, startcol=1)
    table = read_table(tmp_path / "book.ods")
    assert contents(table) == {"site": ["A", "B", "A"], "y": [1.5, None, 0.1]}
    assert table.locate(0) == "row 4"


def test_the_content_decides_the_format_whatever_the_name(save, tmp_path):
    assert read_table(save(A=[["x", "y"], [1, 2]]).rename(tmp_path / "a.csv")).names == ("x", "y")
    (tmp_path / "a.xls").write_text("x\ty\n1\t2\n")
    assert read_table(tmp_path / "a.xls").names == ("x", "y")


def test_damaged_workbooks_and_other_archives_are_refused(save):
    path = save(A=[["x", "y"], [1, 2]])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="cut short"):
        read_table(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.csv", "x,y\n1,2\n")
    with pytest.raises(InputError, match="not a workbook"):
        read_table(path)


def test_unpacked_size_is_limited(save, monkeypatch):
    path = save(A=[["x", "y"], *[[1, 2]] * 1000])
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="bytes when unpacked"):
        read_table(path)


def test_a_sheet_that_spans_billions_of_cells_is_refused(save):
    with pytest.raises(InputError, match="spans too many cells"):
        read_table(save(A={"A1": "x", "A2": 1, "XFD1048576": 1}))


def save_ods(path, *rows):
    """Each row is the XML of its cells, or a number of empty rows."""
    pd.DataFrame({"a": [1]}).to_excel(path, index=False, engine="odf")
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    gap = '<table:table-row table:number-rows-repeated="{}"><table:table-cell/></table:table-row>'
    xml = "".join(
        gap.format(row) if isinstance(row, int) else f"<table:table-row>{row}</table:table-row>"
        for row in rows
    )
    members["content.xml"] = re.sub(
        rb"(?s)<table:table-row.*</table:table-row>", xml.encode(), members["content.xml"]
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def ods_number(value, more=""):
    return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path, contents):
    book = openpyxl.Workbook()
    for row in (
        [],
        ["conc", "signal"],
        [None, "mV"],
        [0, 1],
        [None, 2],
        [5, 3],
        [None, 4],
        [None, 5],
    ):
        book.active.append([None, *row])
    for cells in ("B2:B3", "B4:B5", "B6:B7"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert contents(table) == {"conc": [0, 0, 5, 5, None], "signal": [1, 2, 3, 4, 5]}
    assert "merged cells filled down" in table.reading.summary

    top = ods_number(7, 'table:number-rows-spanned="2"')
    rows = (left + ods_number(0.5) for left in (top, "<table:covered-table-cell/>", ods_number(8)))
    assert contents(read_table(save_ods(tmp_path / "a.ods", 2, *rows)))["Column 1"] == [7, 7, 8]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_elapsed_times_pass_a_day(tmp_path, contents, epoch):
    book, days = openpyxl.Workbook(), [0, 0.5, 1, 1.75, 70.25]
    book.epoch = epoch
    book.active.append(["elapsed", "day"])
    for row, elapsed in enumerate(days, 2):
        book.active.append([elapsed, date(1904, 5, row)])
        book.active.cell(row, 1).number_format = "h:mm"
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx")
    assert contents(table)["elapsed"] == [86_400 * elapsed for elapsed in days]
    assert table.column("day").kind == "date"


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_values_below_zero_keep_their_sign_in_any_format_of_time(tmp_path, contents, epoch):
    book, days = openpyxl.Workbook(), [0.25, -0.0625, -1, -3.5, 1.5, 0]
    book.epoch, serials = epoch, [400, -1000, -2, -0.75, 500, -20_000]
    book.active.append([None, "clock", "watch", "sum", "plain", "day"])
    for row, (value, serial) in enumerate(zip(days, serials, strict=True), 2):
        book.active.append([None, *[value] * 4, serial])
        for column, shown in enumerate(["h:mm", "mm:ss", "[h]:mm", "0.0", "yyyy-mm-dd"], 2):
            book.active.cell(row, column).number_format = shown
    book.save(tmp_path / "book.xlsx")
    found = contents(read_table(tmp_path / "book.xlsx"))
    assert found["clock"] == found["watch"] == found["sum"] == [86_400 * each for each in days]
    assert found["plain"] == days
    zero = epoch.replace(tzinfo=UTC).timestamp()
    assert found["day"] == [zero + 86_400 * serial for serial in serials]


def test_ods_durations_of_any_length_and_sign(tmp_path, contents):
    seconds = {"PT01H30M00S": 5400, "PT25H30M00.5S": 91_800.5, "-PT01H00M00S": -3600}
    cell = '<table:table-cell office:value-type="time" office:time-value="{}"/>'
    path = save_ods(tmp_path / "a.ods", *(cell.format(text) + ods_number(1) for text in seconds))
    assert contents(read_table(path))["Column 1"] == list(seconds.values())


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(save, tmp_path):
    far = '<table:table-cell table:number-columns-repeated="94"/>' + ods_number(1)
    ods = save_ods(tmp_path / "a.ods", ods_number(1), 999_998, far)
    xlsx = save(Good=[["x", "y"], [1, 2], [2, 3], [3, 5]], Far={"A1": 1, "CQ1000000": 1})
    for path, sheet in ((ods, None), (xlsx, "Far")):
        with pytest.raises(InputError, match="row 1,000,000 and column 95"):
            read_table(path, ReadOptions(sheet=sheet))
    assert read_table(xlsx).n_rows == 3


def test_a_far_cell_with_only_a_format_is_no_stray(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, 2]):
        book.active.append(row)
    book.active["CQ1000000"].number_format = "0.00"
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx").n_rows == 1
