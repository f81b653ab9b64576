"""A plugin's file format, wherever a table is opened."""

import json
import runpy
import sys

import numpy as np
import pytest

import regress_core as rg
from regress_core import cli
from regress_core.host.registry import Registry, default_registry
from regress_core.host.sources import set_enabled

PLUGIN = """\
import json
import numpy as np
import pandas as pd
import regress_core as rg

class Odd(str):
    pass

def read(path, task):
    print("chatter")
    if path.stem == "code":
        return eval(path.read_text())
    return json.loads(path.read_text())

def refuse():
    raise rg.InputError("It has no header.")

@rg.hookimpl
def regress_readers():
    return [rg.Reader("Columns", [".cols", ".Cols.V2"], read)]
"""
LIGHT = PLUGIN.replace("import pandas as pd\n", "")
X = list(range(12))
Y = [1 + 2 * x + (-1) ** x / 4 for x in X]


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.cols").write_text(json.dumps({"x": X, "y": [f"{y} mg" for y in Y]}))
    rows = [f"{x},{y} mg" for x, y in zip(X, Y, strict=True)]
    (tmp_path / "a.csv").write_text("\n".join(["x,y", *rows]))
    return tmp_path / "a.cols"


def test_the_format_works_wherever_a_csv_does(add_file, data, capsys):
    add_file("columns", source=LIGHT)

    def output(command, file):
        assert cli.run(command.format(file).split()) == 0
        return capsys.readouterr()

    for command in ("fit {0} --test {0} --save a.regress", "predict a.regress {0}"):
        ours, theirs = output(command, "a.csv"), output(command, "a.cols")
        assert ours.out.splitlines()[2:] == theirs.out.splitlines()[2:] != []
        assert "chatter" in theirs.err and "chatter" not in theirs.out
    assert "Straight line" in output("compare {} linear ridge", "a.cols").out
    assert "Columns (.cols, .cols.v2)" in output("methods", "").out

    output("fit {} --script again.py", "a.cols")
    assert "rg.read(here / 'a.cols')" in (data.parent / "again.py").read_text("utf-8")
    again = runpy.run_path(str(data.parent / "again.py"))["fit"]
    assert again.coefficients == rg.fit("a.csv").coefficients

    table = rg.read(data.rename("B.1.COLS.v2"), types={"x": "category"})
    assert (table.name, table.reading.summary) == ("B.1.COLS.v2", "Columns")
    assert (table.column("x").kind, table.column("y").unit) == ("category", "mg")


def test_a_failing_reader_is_named(add_file, data, capsys):
    add_file("columns", source=PLUGIN)
    for code, message in {
        "1 / 0": "ZeroDivisionError: division by zero (columns.py, line 12)",
        "__import__('sys').exit(0)": "sys.exit(0)",
        "refuse()": "cannot read code.cols: It has no header.",
        "None": "must be a pandas frame or a dict of columns, but is None",
        "{'x': 'abc'}": "column “x” must be one list",
        "{'x': np.ones((2, 2))}": "column “x” must be one list",
        "{'x': [1, 2], 'y': [1]}": "“x” has 2 values and “y” has 1",
        "{'x': (1 / n for n in (1, 0))}": "ZeroDivisionError",
        "{}": "has no columns",
        "{'x': []}": "has no rows",
    }.items():
        (data.parent / "code.cols").write_text(code)
        assert cli.run(["fit", "code.cols"]) == 2
        said = capsys.readouterr()
        assert "The reader “Columns”" in said.err and message in said.err and not said.out

    (data.parent / "code.cols").write_text(
        "{'x': pd.Series([1.0, 2], index=[1, 0]), 'y': pd.Series([Odd('a'), Odd('b')]),"
        " 'z': [Odd('c'), 1]}"
    )
    x, y, z = rg.read("code.cols").columns
    assert np.array_equal(x.values, [1, 2]) and y.levels == ("a", "b")
    assert {type(level) for level in y.levels + z.levels} == {str}


def test_only_the_plugin_that_is_needed_is_imported(add_file, data, regress_home):
    add_file("columns", source=LIGHT)
    add_file("bystander")
    rg.read("a.csv")
    assert not (regress_home / "plugin-trials").exists()
    assert rg.read(data).n_rows == 12
    assert "regress_user_plugin_bystander" not in sys.modules


def test_suffixes_are_never_taken_over_silently(add_file, data):
    add_file("first", source=LIGHT)
    offers = """
        @rg.hookimpl
        def regress_readers():
            return [
                rg.Reader("Greedy", [".CSV"], print),
                rg.Reader("Late", [".cols", ".late"], print),
                rg.Reader("Dotless", ["json"], print),
            ]
    """
    add_file("second", offers)
    second = default_registry().plugins()[-1]
    assert second.methods == ("acme.second",) and list(map(str, second.readers)) == ["Late (.late)"]
    assert "“Greedy”: suffixes cannot include .csv" in second.error
    assert "suffix .cols, which belongs to “first.py”" in second.error
    assert "“Dotless”: suffixes must be ends of file names" in second.error
    assert rg.read("a.csv").n_rows == rg.read(data).n_rows == 12


def test_a_reader_that_has_broken_is_named_until_it_is_disabled(add_file, data):
    add_file("columns", source=LIGHT)
    assert Registry().reader(data).title == "Columns"
    add_file("columns", source="import absent_library")
    with pytest.raises(rg.InputError, match=r"\.cols files is not available.*absent_library"):
        rg.read(data)
    set_enabled("columns.py", False)
    assert default_registry().reader(data) is None


def test_an_unreadable_file_mentions_a_plugin_that_never_loaded(add_file, data):
    add_file("columns", source="import absent_library")
    data.write_bytes(bytes(range(256)))
    with pytest.raises(rg.InputError, match=r"may need a plugin that failed:\n.*absent_library"):
        rg.read(data)
