"""Separators, encodings, headers and odd lines."""

from datetime import UTC, datetime, timedelta

import pytest

from regress_core.base.errors import InputError
from regress_core.opening import preview, read_pasted
from regress_core.reading.text import chunked

PLAIN = {"x": [1, 2, 3], "y": [2.5, 4.25, 6]}
SAME_TABLE = {
    "semicolons": "x;y\n1;2,5\n2;4,25\n3;6\n",
    "tabs": "x\ty\n1\t2.5\n2\t4.25\n3\t6",
    "bars": "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | 4.25 |\n| 3 | 6 |\n",
    "aligned": "   x      y\n   1    2.5\n   2   4.25\n   3      6\n",
    "aligned, decimal commas": "x y\n1 2,5\n2 4,25\n3 6\n",
    "quoted decimal commas": 'x,y\n1,"2,5"\n2,"4,25"\n3,6\n',
    "sep line": "sep=:\nx:y\n1:2.5\n2:4.25\n3:6\n",
    "mixed line ends": "x,y\r1,2.5\r\n2,4.25\n3,6\r",
    "doubled line ends": "x,y\r\r\n1,2.5\r\r\n2,4.25\r\r\n3,6\r\r\n",
    "padded": ' x , "y"\n1 , 2.5\n2, "4.25"\n3, 6 \n',
    "title": "Rig 4, morning run\nx,y\n1,2.5\n2,4.25\n3,6\n",
    "padded title": "Rig 4,\n,\nx,y\n1,2.5\n2,4.25\n3,6\n,\n,\n",
    "title with other separators": "Rig 4, run 2, 3.5 bar\nx;y\n1;2,5\n2;4,25\n3;6\n",
    "settings": "Gain,5\nDate,2024-01-05\nBy,me\nRate,3\n\nx,y\n1,2.5\n2,4.25\n3,6\n",
    "comments": "# made today\nx,y\n# first\n1,2.5\n# 2,9\n2,4.25\n3,6\n# end\n",
    "commented header": "# saved by a script\n# x y\n1 2.5\n2 4.25\n3 6\n",
    "commented header with commas": "# x,y\n1,2.5\n2,4.25\n3,6\n",
    "group names": "Input,Output\nx,y\n1,2.5\n2,4.25\n3,6\n",
    "aligned by tabs": "x\ty\n1\t\t2.5\n2\t4.25\n3\t\t6\n",
    "no units": "x,y\n-,-\n1,2.5\n2,4.25\n3,6\n",
    "section label": "x,y\nMorning,\n1,2.5\n2,4.25\n3,6\n",
    "blank rows and columns": ",x,,y\n,1,,2.5\n\n  \n,,,\n,2,,4.25\n,3,,6\n",
    "trailing separators": "x,y\n1,2.5,\n2,4.25,,,\n3,6,\n",
    "note beside a row": "x,y\n1,2.5\n2,4.25,check this\n3,6\n",
    "notes below": "x,y\n1,2.5\n2,4.25\n3,6\nSource: the lab, room 4, by hand\n\nn,3\n",
    "notes below aligned text": "x y\n1 2.5\n2 4.25\n3 6\nMeasured on day 4 by hand\n",
    "total": "x,y\n1,2.5\n2,4.25\n3,6\nTotal,12.75\n",
    "code fence": "```csv\nx,y\n1,2.5\n2,4.25\n3,6\n```\n",
    "underlined": "x    y\n---  ----\n1    2.5\n2    4.25\n3    6\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_in_another_shape(read, contents, text):
    table = read(text)
    found = contents(table)
    if "Morning" in text:  # it might have been a row, so it is reported rather than dropped
        assert "“Morning” in line 2" in table.column("x").warnings[0]
        found = {name: values[1:] for name, values in found.items()}
    assert found == PLAIN
    assert contents(read_pasted(text)) == contents(table)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ("Длина", "قيمة")),
        ("utf-8-sig", ("Größe", "µ")),
        ("utf-16", ("温度", "Ω")),
        ("utf-16-le", ("x", "T (°C)")),
        ("utf-16-be", ("x", "T (°C)")),
        ("cp1252", ("Größe", "Preis €")),
        ("cp1252", ("t", "T (°C)")),
        ("gbk", ("温度", "产量")),
    ],
)
def test_encodings_are_found_from_a_short_header(read, encoding, names):
    text = '"{}",{}\r\n'.format(*names) + "".join(f"{n},{n}.5\r\n" for n in range(300))
    assert read(text.encode(encoding)).names == names


def test_encoding_is_found_from_one_late_label(read):
    text = "site,y\n" + "Bern,1.5\n" * 150_000 + "Zürich,2\n"
    assert read(text.encode("cp1252")).column("site").levels == ("Bern", "Zürich")


def test_any_other_encoding_by_choice(read):
    table = read("Длина,Масса\n1,2\n3,5\n".encode("koi8-r"), encoding="koi8-r")
    assert table.names == ("Длина", "Масса")


@pytest.mark.parametrize("units", ["s,°C", "(s),(°C)", "[s],[°C]"])
def test_units_row(read, units):
    table = read(f"Run 4\ntime,temp\n{units}\n1,2.5\n2,4\n")
    assert [(c.name, c.unit) for c in table.columns] == [("time", "s"), ("temp", "°C")]
    assert table.locate(0) == "line 4"


@pytest.mark.parametrize(
    "text", ["1,2.5\n2,4.25\n3,6\n", "\ufeffMy pump data\n\n1 2.5\n2 4.25\n3 6\n"]
)
def test_no_header(read, contents, text):
    table = read(text)
    assert contents(table) == {"Column 1": PLAIN["x"], "Column 2": PLAIN["y"]}
    assert "no header" in table.reading.summary


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,a,a (2),,b  c\n1,2,3,4,5\n", ("a", "a (3)", "a (2)", "Unnamed 4", "b c")),
        ('"Flow\nrate",y\n1,2\n', ("Flow rate", "y")),
        ("site,2019,2020\nA,1.5,2.5\nB,2,3\n", ("site", "2019", "2020")),
        (",0,1\n0,1.5,2.5\n1,2,3\n", ("Unnamed 1", "0", "1")),
        ("site,450nm,2024-01\nA,2,3\nB,3,4\n", ("site", "450nm", "2024-01")),
        ("x,y,z\n0,n.d.,n.d.\n1,2,3\n2,3,4\n", ("x", "y", "z")),
        ("site,y,z\nblank,n.d.,n.d.\nA,2,3\nA,3,4\n", ("site", "y", "z")),
        ("site,y\nA,<LOD\nB,<LOD\nC,1\nD,2\nE,3\n", ("site", "y")),
        ("Plate 4,Reader,Rig\nx,y,450nm\n1,2,3\n2,3,4\n", ("x", "y", "450nm")),
        ("nm,10,20\n400,1.5,2.5\n410,2,3\n", ("nm", "10", "20")),
        ('"x" "y"\n"1" 5 2.5\n"2" 7 3\n', ("Unnamed 1", "x", "y")),
        ("Time (s) Temp (C)\n1 2\n2 4\n", ("Time (s)", "Temp (C)")),
        ("Car name   Top speed\nFiat Uno   140\nVW Polo    160\n", ("Car name", "Top speed")),
        ("#,# of rooms\n1,2\n2,4\n", ("#", "# of rooms")),
        ("site,y\nA,oops\nB,2\nC,3\n", ("site", "y")),
        ("Gain,5\nRate,7\n\nsite,y\nA,1\nB,2\nC,3\n", ("site", "y")),
        ("Details,Values\nsite,y\nA,1\nB,2\nA,3\n", ("site", "y")),
        ("Details,Values\nyear,sales\n2019,1\n2020,2\n", ("year", "sales")),
        ("x,y\n1,oops\n2,2\n3,3\n", ("x", "y")),
        ("x,y\n1,2\n2,3\nx,y\n3,4\n4,4\n5,6\n6,6\n", ("x", "y")),
        ("home town\nNew York\nSan Jose\n", ("home town",)),
        ("soil,crop\nclay,oats\nsand,rye\n", ("soil", "crop")),
        ("x y\n1 234\n2 345\n", ("x", "y")),
        ("t,V\n1,2\n2,3\n", ("t", "V")),
        ("x,tags\n1,a;b\n2,c;d\n", ("x", "tags")),
        ("name;mass, kg\nfoo;1,5\nbar;2,5\n", ("name", "mass, kg")),
    ],
)
def test_names(read, text, names):
    assert read(text).names == names


def test_one_column_of_decimal_commas(read, contents):
    assert contents(read("dose\n1,5\n2,25\n")) == {"dose": [1.5, 2.25]}


def test_every_guess_can_be_overridden(read, contents):
    text = "a~b\n10~20\n1~2,500\n3~4,000\n"
    table = read(text, separator="~", header_row=2, decimal="point", types={"10": "category"})
    assert contents(table) == {"10": ["1", "3"], "20": [2500, 4000]}
    assert contents(read("a,b\n1,2\n", header_row=0))["Column 1"] == [None, 1]


def test_the_options_found_read_the_file_again_in_the_same_way(read, contents):
    text = "Title\n\nday;y\n-;kg\n13/01/2024;1,5\n02/03/2024;2\n".encode("utf-16")
    table = read(text)
    again = read(text, **table.reading.options.model_dump())
    assert contents(again) == contents(table)
    assert again.reading == table.reading
    assert table.reading.summary == (
        "UTF-16 · semicolons · decimal comma · dates day first · header in line 3 · units row"
    )


@pytest.mark.parametrize("chunk_size", [7, 40, 10_000])
def test_rows_keep_their_lines_across_blocks(read, monkeypatch, chunk_size):
    monkeypatch.setattr(chunked, "_CHUNK_CHARACTERS", chunk_size)
    monkeypatch.setattr(chunked, "_CHUNK_CHARACTERS_PER_COLUMN", 1)
    table = read('Title\nx,note\n1,a\n\n2,"b\nc\nd"\n# aside\n3,5" pipe\nNA,NA\n4,a\n')
    assert [table.line(row) for row in range(table.n_rows)] == [3, 5, 9, 10, 11]
    assert table.column("note").levels == ('5" pipe', "a", "b\nc\nd")


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2.5\n2,4,25\n3,6\n4,7\n",
        "x,y,\n1,2.5,\n2,4,25,\n3,6,\n4,7,\n",
        "x   y\n1   2.5\n    4.25\n3   6\n4   7\n",
    ],
)
def test_a_row_whose_cells_may_have_slipped_is_left_out(read, contents, text):
    table = read(text)
    assert contents(table) == {"x": [1, None, 3, 4], "y": [2.5, None, 6, 7]}
    assert "line 3" in table.warnings[0]


@pytest.mark.parametrize(
    "text", ["name y\nJo Smith 5\nAl 6\nBo 7\n", "name,y\nSmith, Jo,5\nAl,6\nBo,7\n"]
)
def test_a_label_that_holds_the_separator_is_reported(read, contents, text):
    table = read(text)
    assert contents(table)["y"] == [None, 6, 7]
    assert "line 2" in table.warnings[0]


def test_values_that_hold_spaces_do_not_shift_the_names(read):
    with pytest.raises(InputError, match="names 2 columns, but line 2 has 3 cells"):
        read("time y\n2024-01-01 10:00 1\n2024-01-01 11:00 2\n")


def test_commas_as_both_separator_and_decimal_mark_are_refused(read):
    with pytest.raises(InputError, match="names 2 columns, but line 2 has 4 cells"):
        read("x,y\n1,5,2,5\n2,5,3,75\n")


def test_a_last_row_that_is_cut_short_is_left_out(read, contents):
    table = read("x,y,z\n1,22.5,3\n2,24.5,3\n3,2")
    assert contents(table)["y"] == [22.5, 24.5, None]
    assert "line 4" in table.warnings[0]


def test_ditto_marks_that_join_rows_are_reported(read):
    table = read('x,site,y\n1,A,2\n2,",3\n3,",4\n4,B,5\n')
    assert "lines 3 to 4" in table.warnings[0]


def test_a_total_under_labelled_rows_is_not_data(read, contents):
    table = read("site,x,y\nA,1,2\nB,2,4\nC,,\nTotal,3,6\nSource: a survey of ours\n")
    assert contents(table)["site"] == ["A", "B", "C"]
    assert "line 5 (“Total”)" in table.warnings[0]


@pytest.mark.parametrize("text", ["x\n1\n2\noops\n", "x,soil\n1,clay\n2,sand\noops,clay\n"])
def test_a_stray_in_the_last_row_is_not_a_note(read, contents, text):
    assert contents(read(text))["x"] == [1, 2, None]


def test_a_label_that_is_also_a_word_for_totals_is_data(read):
    assert read("grade,y\ngood,1\naverage,2\ngood,3\naverage,4\n").n_rows == 4


def test_preview_shows_the_values_as_understood():
    shown = preview("Title\nday;y\n31.01.2024;1.234,5\n01.02.2024;oops\n02.02.2024;2\n")
    assert [column.cells for column in shown.columns] == [
        ("2024-01-31", "2024-02-01", "2024-02-02"),
        ("1234.5", "", "2"),
    ]
    assert shown.lines == (3, 4, 5)
    assert "“oops” in line 4" in shown.messages[0]


@pytest.mark.parametrize(
    "below",
    [
        "slope,intercept\n2,0\n",
        "Fit\nslope,intercept\n2,0\n3,1\n",
        "slope,intercept,quality\n2,0,good\n",
        "slope,intercept,r2\n2,0,1\n",
        "Fit\nslope,intercept,r2\n2,0,1\n",
        "slope\n2\n",
        "y,x\n2,0\n",
    ],
)
def test_another_table_under_the_first_is_left_out(read, contents, below):
    table = read("x,y\n1,2.5\n2,4.25\n3,6\n\n" + below)
    assert contents(table) == PLAIN
    assert "from line 6, where another table starts" in table.warnings[0]


@pytest.mark.parametrize(
    "below", ["statistic,value\nskew,2\n", "a,b,c\n1,2,3\n", "slope,2\nintercept,0\n"]
)
def test_summary_figures_under_labelled_rows_are_left_out(read, contents, below):
    table = read("site,y\nA,1\nB,2\nA,3\n\n" + below)
    assert contents(table) == {"site": ["A", "B", "A"], "y": [1, 2, 3]}
    assert "line 6" in table.warnings[0]


@pytest.mark.parametrize(
    "between", ["\n", "\nx,y\n", "x,y\ns,kg\n", "\nRun 2\nx,y\n", "\nbad,bad\n"]
)
def test_data_carry_on_after_a_gap_or_a_repeated_header(read, contents, between):
    table = read(f"x,y\ns,kg\n1,2.5\n2,4.25\n{between}3,6\n")
    assert [y for y in contents(table)["y"] if y] == PLAIN["y"]
    assert not table.warnings


def test_a_repeated_header_is_not_a_label(read):
    assert read("site,y\nA,1\nB,2\nsite,y\nA,3\n").column("site").levels == ("A", "B")


@pytest.mark.parametrize("separator", [" ", "   ", "\t", ";", "; "])
@pytest.mark.parametrize("y", [2.25, 200.25])
def test_decimal_commas_without_a_header(read, contents, separator, y):
    text = f"1.5{separator}{y}\n2.5{separator}{y + 1}\n".replace(".", ",")
    assert contents(read(text)) == {"Column 1": [1.5, 2.5], "Column 2": [y, y + 1]}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("x\n5\n\n7", {"x": [5, None, 7]}),
        ("x\n\n5\n6\n# aside\n7\n\n\n", {"x": [None, 5, 6, 7]}),
        ("x\r\r\n5\r\r\n7\r\r\n", {"x": [5, 7]}),
        ("x\nfive\n5\n6", {"x": [None, 5, 6]}),
        ("New doses\nx\n5\n6", {"x": [5, 6]}),
        ("x,y\n5\n6", {"x": [5, 6], "y": [None, None]}),
        ("x;y\n5,5\n6,5", {"x": [5.5, 6.5], "y": [None, None]}),
        ("mass, kg\n5\n6", {"mass, kg": [5, 6]}),
    ],
)
def test_rows_of_one_cell(read, contents, text, found):
    assert contents(read(text)) == found


@pytest.mark.parametrize(
    ("text", "names", "unit"),
    [
        (
            "TOA5,CR1000,1234,Hourly\nTIMESTAMP,RECORD,Batt,Air\nTS,RN,Volts,Deg C\n,,Min,Avg\n"
            "2024-01-01 00:00,0,12.5,3.1\n2024-01-01 01:00,1,12.4,3.2\n",
            ("TIMESTAMP", "RECORD", "Batt", "Air"),
            "Deg C",
        ),
        ("Plot Title: 12\n#,Temp,Coupler\n1,21.5,\n2,21.7,\n", ("#", "Temp", "Coupler"), ""),
        (
            "TITLE,s1\nPOINTS,2\nFIRSTX,400\nXYDATA\n400,0.1\n401,0.2\n402,\n",
            ("Column 1", "Column 2"),
            "",
        ),
    ],
)
def test_instrument_exports(read, text, names, unit):
    table = read(text)
    assert (table.names, table.columns[-1].unit) == (names, unit)
    assert not any(column.warnings for column in table.columns)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ("Stężenie", "Gęstość")),
        ("cp1251", ("Время", "Выход")),
        ("cp1253", ("ύψος", "βάρος")),
        ("cp932", ("濃度", "吸光度")),
        ("cp949", ("시간", "온도")),
        ("cp950", ("時間", "溫度")),
    ],
)
def test_names_in_the_code_pages_of_windows(read, encoding, names):
    assert read(f"{','.join(names)}\r\n1,2\r\n3,5\r\n".encode(encoding)).names == names


@pytest.mark.parametrize(
    ("comments", "first_name"),
    [
        ("# Please cite us", "Column 1"),
        ("# Measured by Ann", "Column 1"),
        ("# Monthly station record\n# version 2 (draft), June", "Column 1"),
        ("# Handle data carefully.", "Column 1"),
        ("# Please cite us\n# year days level", "year"),
        ("# year days level\n# Please cite us", "year"),
        ("# Year days level\n# yr d m", "Year"),
        ("# from to weight", "from"),
        ("# Global mean temperature", "Column 1"),
        ("# global mean temperature", "Column 1"),
        ("% Hawaii CO2 data", "Column 1"),
        ("// Sea Level Measurements", "Column 1"),
        ("# Lake Erie levels", "Column 1"),
        ("# level versus time", "Column 1"),
        ("# Time series 2", "Column 1"),
        ("# Global mean temperature\n# year days level", "year"),
        ("# Time voltage current", "Time"),
        ("# Load Strain Stress", "Load"),
        ("# Load strain stress\n# kN % MPa", "Load"),
        ("# x model data", "x"),
    ],
)
def test_a_remark_with_a_word_for_each_column_is_no_header(read, comments, first_name):
    table = read(f"{comments}\n2001 30 50.8\n2002 20 53.1\n2003 22 54.9\n")
    assert (table.names[0], table.n_rows) == (first_name, 3)


@pytest.mark.parametrize("years", ["2010,2011,2012,2013", "1990,2000,2010,2020"])
def test_years_are_names_above_rows_with_gaps(read, years):
    full = "".join(f"{name},1.5,2.5,3.5,\n" for name in "CDEF")
    table = read(f"Region,{years}\nA,1.5,,,\nB,,,,\n{full}")
    assert (table.names, table.n_rows) == (("Region", *years.split(",")), 6)


def test_row_names_beside_text_alone(read):
    table = read('"","arm","outcome"\n"1","low","worse"\n"2","high","same"\n')
    assert (table.names, table.n_rows) == (("Unnamed 1", "arm", "outcome"), 2)


@pytest.mark.parametrize("heading", ["dose,effect", "x,z", "Second run\ndose,effect"])
def test_a_second_table_with_no_gap_above_it_is_left_out(read, contents, heading):
    table = read(f"x,y\n1,2\n2,4\n3,7\n4,8\n{heading}\n10,500\n20,900\n")
    assert contents(table) == {"x": [1, 2, 3, 4], "y": [2, 4, 7, 8]}
    assert "from line 6, where another table starts" in table.warnings[0]


@pytest.mark.parametrize(
    "row", ["n.d.,<LOD", "lost,broken", "oops,oops", "five,10", "Error,timeout"]
)
def test_a_row_of_words_among_the_data_starts_no_table(read, contents, row):
    assert contents(read(f"x,y\n1,2\n2,4\n3,7\n{row}\n6,12\n7,15\n"))["y"][-2:] == [12, 15]


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(("pattern", "order"), [("%y-%m-%d", "ymd"), ("%m/%d/%Y", "mdy")])
def test_only_one_date_order_gives_even_steps(read, pattern, order, newest_first):
    moments = [datetime(2023, 6, 10, tzinfo=UTC) + timedelta(hours=6 * n) for n in range(10)]
    moments.sort(reverse=newest_first)
    table = read("when,y\n" + "".join(f"{moment:{pattern} %H:%M},1\n" for moment in moments))
    assert table.column("when").values.tolist() == [moment.timestamp() for moment in moments]
    assert (table.reading.options.date_order, table.column("when").refusal) == (order, "")


def test_days_of_january_or_firsts_of_months_stay_open(read):
    table = read("when,y\n" + "".join(f"01/{n:02}/2024,1\n" for n in range(1, 11)))
    assert "Choose the date order" in table.column("when").refusal


def test_a_sample_with_remarks_for_values_starts_no_table(read):
    table = read("id,a,b\nS1,1,2\nS2,2,3\nS3,3,5\nS4,haemolysed,clotted\nS5,10,20\n")
    assert table.n_rows == 5
