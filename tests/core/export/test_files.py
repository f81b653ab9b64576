"""The CSV files, the HTML report and the Python script."""

import csv
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest

import regress_core as rg
from regress_core.export.csv_text import as_cell_text, write_csv
from regress_core.export.sheets import prediction_sheet
from regress_core.project.validation import Validation
from regress_core.teaching.examples import examples

AWKWARD = ["<b>x</b>", '"); import os', "=1+1"]
LABELS = ["@SUM(A1)", "<script>'''</script>", "-5"]


@pytest.fixture
def awkward():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(21, 3)), columns=AWKWARD)
    frame.insert(0, "+价格", LABELS * 7)
    return frame.astype({"+价格": "category"})


def read_rows(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("text", ["=1+1", "+a", "-2+3", "@x", " =1", "\t=1", "＝1"])
def test_text_that_would_start_a_formula_is_marked_as_text(text):
    assert as_cell_text(text).startswith("'")
    assert as_cell_text(f"a;{text}").startswith("a;'")


@pytest.mark.parametrize("text", ["-5", "-1.5e-3", "a-b", "soil=loam", ""])
def test_other_text_is_left_alone(text):
    assert as_cell_text(text) == text


def test_csv_files_keep_every_digit_and_start_no_formula(awkward, tmp_path):
    fit = rg.fit(awkward)
    fit.export_coefficients(tmp_path / "c.csv")
    fit.export_residuals(tmp_path / "r.csv")
    write_csv(
        prediction_sheet(fit.predict_intervals(awkward), rg.read(awkward)), tmp_path / "p.csv"
    )
    coefficients, residuals, predictions = (read_rows(tmp_path / f"{n}.csv") for n in "crp")
    assert [float(row["estimate"]) for row in coefficients] == list(fit.coefficients.values())
    assert [float(row["prediction"]) for row in predictions] == list(fit.predict(awkward))
    assert [float(row["'=1+1"]) for row in residuals] == list(awkward["=1+1"])
    assert [row["'+价格"] for row in predictions[:3]] == ["'@SUM(A1)", LABELS[1], "-5"]
    assert coefficients[1]["term"].startswith("'+价格")


def test_residuals_show_every_row_and_why_it_was_left_out(tmp_path):
    (tmp_path / "t.csv").write_text(
        "A title\n\nday,fitted,y\n2024-01-01,1,1\n2024-01-02,1,3\n2024-01-03,0,2\n\n"
        "2024-01-04,1,\n2024-01-05,1,90\n2024-01-06,1,6\n"
    )
    fit = rg.fit(tmp_path / "t.csv", weights="fitted", exclude=[4])
    fit.export_residuals(tmp_path / "r.csv")
    rows = read_rows(tmp_path / "r.csv")
    assert [row["status"] for row in rows] == [
        "used",
        "used",
        "weight 0",
        "missing",
        "excluded",
        "used",
    ]
    assert [row["line"] for row in rows] == ["4", "5", "6", "8", "9", "10"]
    assert (rows[0]["day"], rows[0]["fitted (input)"], rows[3]["residual"]) == (
        "2024-01-01",
        "1",
        "",
    )
    line = np.polyfit([0, 1, 5], [1, 3, 6], 1)
    assert float(rows[4]["residual"]) == pytest.approx(90 - np.polyval(line, 4))


def rerun(fit, script):
    data = fit.export_script(script)
    return data, runpy.run_path(str(script), run_name="__main__")["fit"].to_dict()


def test_the_script_rereads_the_source_with_the_same_choices(cases, tmp_path, capsys):
    source = shutil.copy(cases / "decimal_comma.csv", tmp_path / "it's.csv")
    fit = rg.fit(
        source,
        method="basis",
        params={"degree": 2},
        transforms={"extinktion": "sqrt"},
        weight_rule="1/y^2",
        exclude=[0, 3],
        cv={"scheme": "k-fold", "folds": 4, "seed": 7},
        separator="semicolon",
    )
    assert rerun(fit, tmp_path / "again.py") == (None, fit.to_dict())
    assert "separator=';'" in (tmp_path / "again.py").read_text("utf-8")
    assert fit.equation("display") in capsys.readouterr().out


@pytest.mark.parametrize("fate", ["gone", "edited"])
def test_the_script_brings_its_data_if_the_source_no_longer_has_them(cases, tmp_path, fate):
    source = shutil.copy(cases / "date_x.csv", tmp_path / "t.csv")
    fit = rg.fit(source)
    source.unlink() if fate == "gone" else source.write_text("date,level\n1,2\n2,3\n")
    (tmp_path / "again-data.regress").write_text("someone's work")
    assert rerun(fit, tmp_path / "again.py") == (tmp_path / "again-data-2.regress", fit.to_dict())
    assert (tmp_path / "again-data.regress").read_text() == "someone's work"


def test_the_script_keeps_awkward_names_as_text(awkward, tmp_path):
    fit = rg.fit(awkward.rename(columns={"+价格": "'''" + " long name" * 20}))
    assert rerun(fit, tmp_path / "again.py")[1] == fit.to_dict()


def test_the_script_of_an_example_keeps_its_test_table(tmp_path):
    surface = examples()["surface"]
    table, grid = surface.generate(surface.settings())
    fit = rg.fit(table, params=surface.params, cv=Validation(scheme="test-table"), test=grid)
    assert rerun(fit, tmp_path / "again.py")[1] == fit.to_dict()
