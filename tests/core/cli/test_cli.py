import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pytest

import regress_core as rg
from regress_core import cli
from regress_core.cli import console
from regress_core.cli.options import ReadingOptions
from regress_core.sheet.options import ReadOptions

COMMAND = [sys.executable, "-m", "regress_core.cli"]
CHATTY_PLUGIN = """
import atexit, os
import numpy as np
import regress_core as rg

print("importing")
atexit.register(print, "leaving")

class Mean(rg.Model):
    mean: float

    def predict(self, x):
        os.write(1, b"predicting")
        return np.full(len(x), self.mean)

@rg.hookimpl
def regress_methods():
    return [rg.Method("mean", "Mean", rg.Params, Mean, lambda data, *_: Mean(mean=data.y.mean()))]
"""


@pytest.fixture
def regress(capsys, cases, tmp_path, monkeypatch):
    """Runs a command in a folder with the case files, and gives what it printed."""
    monkeypatch.chdir(shutil.copytree(cases, tmp_path / "cases"))

    def run(line, *more, status=0):
        found = cli.run([*line.split(), *more])
        printed = capsys.readouterr()
        assert found == status, printed.err
        assert not (status and printed.out)
        return printed.err if status else printed.out

    return run


def test_json_is_that_of_the_python_interface(regress):
    line = "fit calibration.csv --method basis --set degree=3 --cv 5 --exclude 1,3-4 --json"
    fit = rg.fit("calibration.csv", method="basis", params={"degree": 3}, cv=5, exclude=[0, 2, 3])
    assert json.loads(regress(line, "--save", "m.regress")) == fit.to_dict()
    assert json.loads(regress("show m.regress --json")) == fit.to_dict()
    assert fit.to_dict()["excluded_rows"] == [1, 3, 4]


def test_every_case_gives_its_known_answer(regress, cases):
    for case in json.loads((cases / "cases.json").read_text("utf-8")):
        options = ["--target", case["target"], "--method", case["method"]]
        options += [f"--feature={name}" for name in case["features"]]
        options += [f"--set={name}={json.dumps(value)}" for name, value in case["params"].items()]
        line, expected = f"fit {case['file']} --json", case["expect"]
        if "refusal_must_name" in expected:
            assert expected["refusal_must_name"] in regress(line, *options, status=2)
        else:
            found = json.loads(regress(line, *options))
            assert found["metrics"]["r_squared"] == pytest.approx(expected["r_squared"], rel=1e-10)


def test_predict_blanks_only_the_row_with_an_unseen_category(regress):
    regress("fit unseen_category.csv --save m.regress")
    rows = json.loads(regress("predict m.regress unseen_category_new.csv --json"))["rows"]
    expected = [pytest.approx(3.622771293701355), None, pytest.approx(6.792736450070993)]
    assert [row["prediction"] for row in rows] == expected
    assert "peat" in rows[1]["warning"]
    table = list(csv.DictReader(io.StringIO(regress("predict m.regress unseen_category_new.csv"))))
    assert [(row["soil"], row["lower"]) for row in table[:2]] == [
        ("sand", repr(rows[0]["lower"])),
        ("peat", ""),
    ]


def test_predict_passes_on_other_columns_as_they_were_written(regress, tmp_path):
    lines = [
        "id,serial,share,when,wavelength",
        "007,12345678901234567890,5.5%,03/04/2025,450",
        "008,12345678901234567891,6%,04/05/2025,500",
    ]
    (tmp_path / "new.csv").write_text("\n".join(lines))
    regress("fit calibration.csv --save m.regress")
    printed = regress("predict m.regress ../new.csv").splitlines()
    assert [",".join(line.split(",")[:5]) for line in printed] == lines


@pytest.mark.parametrize(
    "moments",
    [
        ["08:00:00", "09:30:00", "11:00:00", "00:00:00"],
        ["1970-01-02", "1970-02-01", "1970-03-01", "1970-01-01"],
    ],
)
def test_predict_writes_times_without_a_date_and_dates_without_a_time(regress, tmp_path, moments):
    lines = ["when,y", *(f"{moment},{y}" for moment, y in zip(moments, [1, 3, 4, 0], strict=True))]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    regress("fit ../t.csv --exclude 4 --save m.regress")
    rows = list(csv.DictReader(io.StringIO(regress("predict m.regress ../t.csv"))))
    assert [row["when"] for row in rows] == moments
    assert rows[3]["warning"].endswith(f"range, {moments[0]} to {moments[2]}.")


def test_compare_takes_methods_with_their_own_and_shared_parameters(regress):
    line = "compare calibration.csv --method linear basis:degree=3 --method basis --set degree=2"
    models = json.loads(regress(line, "--json"))["models"]
    assert [model["params"].get("degree") for model in models] == [3, None, 2]


def test_compare_tries_all_methods_that_suit_the_data(regress):
    installed = {method["id"] for method in json.loads(regress("methods --json"))["methods"]}
    tried = json.loads(regress("compare gbk.csv --holdout 0.25 --json"))["models"]
    assert {model["method"] for model in tried} == installed - {"linear", "curve", "basis", "glm"}


def test_calibration_reads_back_a_known_x(regress):
    y = float(rg.fit("utf16.csv").predict({"T (°C)": [37.0]})[0])
    (found,) = json.loads(regress(f"fit utf16.csv --calibrate {y!r} --json"))["calibration"]
    (root,) = found["roots"]
    assert root["lower"] < root["x"] == pytest.approx(37)


def test_every_read_option_has_a_flag_on_every_command_that_reads(regress):
    assert ReadingOptions().arguments().keys() == ReadOptions.model_fields.keys()
    for command in ("fit", "predict", "compare"):
        text = regress(f"{command} --help")
        flags = ["type" if name == "types" else name for name in ReadOptions.model_fields]
        assert all(f"--{flag.replace('_', '-')} " in text for flag in flags)


def test_read_options_settle_an_ambiguous_file(regress, tmp_path):
    (tmp_path / "t.csv").write_text("day;y\n01/02/2024;1,000\n02/02/2024;2,000\n03/02/2024;3,000\n")
    line = "fit ../t.csv --date-order dmy --decimal comma --type day=date --json"
    assert json.loads(regress(line))["coefficients"][1]["estimate"] == pytest.approx(1)


def test_names_are_printed_as_they_are_but_for_control_characters(regress, tmp_path):
    (tmp_path / "t.csv").write_text("[bold]x[/],\x1b[31my\n1,2\n2,3\n3,5\n4,5\n")
    printed = regress("fit ../t.csv")
    assert "[bold]x[/]" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit gbk.csv --target height", "height"),
        ("fit gbk.csv --set degree=x", "degree"),
        ("fit gbk.csv --set degree", "NAME=VALUE"),
        ("fit gbk.csv --encoding klingon", "klingon"),
        ("fit gbk.csv --header-row -1", "header_row"),
        ("fit gbk.csv --type 面积=colour", "colour"),
        ("fit gbk.csv --exclude 0", "--exclude"),
        ("fit gbk.csv --exclude 1-99999999999", "12 rows"),
        ("fit gbk.csv --cv 1", "folds"),
        ("fit gbk.csv --cv 5 --holdout 0.2", "--holdout"),
        ("fit gbk.csv --calibrate 3", "one predictor"),
        ("fit gbk.csv --residuals ./gbk.csv", "is an input"),
        ("fit gbk.csv --save nowhere/m.regress", "nowhere"),
        ("fit gbk.csv --method kernel-ensemble --equation excel", "no equation"),
        ("fit m.regress", "regress show"),
        ("predict gbk.csv gbk.csv", "not a Regress project"),
        ("compare gbk.csv --method magic", "magic"),
        ("compare gbk.csv --method ridge --set depth=3", "depth"),
        ("compare gbk.csv --method linear", "1 predictor"),
        ("methods magic", "magic"),
        ("new-plugin a/b", "a/b"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(regress, line, named):
    assert named in regress(line, status=2)


def test_new_plugin_writes_a_package(regress, tmp_path):
    assert "pytest" in regress("new-plugin my-method --folder ..")
    assert (tmp_path / "regress-my-method" / "pyproject.toml").is_file()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with console.working() as task:
        task.progress(0.5)
    assert ("50%" in capsys.readouterr().err) == terminal


def test_json_stands_alone_when_a_plugin_prints(cases, regress_home):
    (regress_home / "plugins").mkdir(parents=True)
    (regress_home / "plugins" / "chatty.py").write_text(CHATTY_PLUGIN)
    line = ["fit", cases / "gbk.csv", "--method", "mean", "--json"]
    done = subprocess.run([*COMMAND, *line], capture_output=True, check=True)
    assert json.loads(done.stdout)["method"] == "mean"
    assert all(word in done.stderr for word in (b"importing", b"predicting", b"leaving"))


def test_an_ascii_console_gets_plain_signs(cases):
    line = ["fit", cases / "gbk.csv", "--set", "degree=2"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert rb"*\u9762\u79ef^2" in subprocess.check_output([*COMMAND, *line], env=environment)


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "methods", "linear"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_name_with_brackets_is_not_a_pattern(cases, tmp_path, monkeypatch, capsys):
    shutil.copy(cases / "calibration.csv", tmp_path / "data[1].csv")
    shutil.copy(cases / "gbk.csv", tmp_path / "data1.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["regress", "fit", "data[1].csv"])  # which Typer would expand
    assert cli.run() == 0
    assert "wavelength" in capsys.readouterr().out
