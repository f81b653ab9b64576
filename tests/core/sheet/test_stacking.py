"""Replicates that stand side by side."""

import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import regress_core as rg
from regress_core.project.project import Source
from regress_core.project.reloading import carry_over
from regress_core.project.replicates import find_stack
from regress_core.project.starting import restacked, start_project
from regress_core.sheet.rows import RowSet
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack
from regress_core.storage.files import save_project

WIDE = Path(__file__).parents[2] / "data" / "answers" / "dose_wide.csv"
X = np.linspace(0, 10, 12)


def table_of(names, *, noise=0.2, step=0.0):
    rng = np.random.default_rng(0)
    columns = {name: X + i * step + rng.normal(0, noise, len(X)) for i, name in enumerate(names)}
    return rg.read({"t": X, **columns})


@pytest.mark.parametrize(
    ("names", "target", "labels"),
    [
        (["y1", "y2", "y3"], "y", ""),
        (["Rep 1", "Rep 2"], "response", ""),
        (["OD600_1", "OD600_2"], "OD600", ""),
        (["A", "A (2)", "B", "B (2)"], "response", "AABB"),
        (["B rep1", "B rep2", "A-R1", "A-R2"], "response", "BBAA"),
        (["A_1", "B_1", "A_2", "B_2"], "response", "ABAB"),
        (
            ["Drug 1", "Unnamed 3", "Drug 2", "Unnamed 5"],
            "response",
            ["Drug 1"] * 2 + ["Drug 2"] * 2,
        ),
        (["1", "2", "3"], "response", ""),
        (["n=1", "n=2"], "n", ""),
        (["OD450 A", "OD450 B"], "OD450", ""),
        (["Signal_a (V)", "Signal_b (V)"], "Signal (V)", ""),
        (["P rep A", "P rep B", "Z rep A", "Z rep B"], "response", "PPZZ"),
        (["wt A", "wt B", "ko A", "ko B"], "response", ["wt", "wt", "ko", "ko"]),
    ],
)
def test_numbered_columns_that_agree_are_stacked(names, target, labels):
    stack = find_stack(table_of(names))
    assert (stack.columns, stack.target, stack.labels) == (tuple(names), target, tuple(labels))


@pytest.mark.parametrize(
    ("names", "how"),
    [
        (["2001", "2002"], {}),
        (["sales 2001", "sales 2002"], {}),
        (["x1", "x2"], {}),
        (["Drug A", "Drug B"], {}),
        (["A", "B"], {}),
        (["a_1", "a_2", "y"], {}),
        (["day 7", "day 14"], {}),
        (["q1", "q2", "q3"], {"noise": 5}),
        (["week 1", "week 2", "week 3"], {"step": 0.8}),
    ],
)
def test_other_columns_are_left_apart(names, how):
    assert find_stack(table_of(names, **how)) is None


@pytest.mark.parametrize("names", [["Control", "Treated"], ["Drug A", "Drug B"]])
def test_stacked_columns_that_are_not_named_as_replicates_get_a_curve_each(names):
    table = table_of(names)
    assert list(rg.fit(table, stack=names).groups) == names
    project = restacked(start_project(Sheet(table), Source()), Stack.of(table, names))
    assert project.analysis.roles.others == {"group": "column"}


def test_a_mean_beside_its_replicates_is_not_fitted_to_them():
    fit = rg.fit(table_of(["rep1", "rep2", "Mean", "SD"])).to_dict()
    assert (fit["target"], fit["features"], fit["n_rows_used"]) == ("response", ["t"], 24)


def test_one_heading_over_each_set_of_triplicates(tmp_path):
    rows = WIDE.read_text().splitlines()[1:]
    (tmp_path / "merged.csv").write_text("\n".join(["dose,A,,,B,,,C,,", *rows]))
    assert rg.fit(tmp_path / "merged.csv").groups == rg.fit(WIDE).groups


def test_the_keywords():
    fit = rg.fit(WIDE, exclude=[1])
    assert fit.report.counts.used == 81 and "by choice: line 3." in fit.warnings[0]
    assert fit.report.choices[0].id == "stack"
    assert rg.fit(WIDE, features="dose", stack=False).report.roles.target == "C_3"
    assert rg.fit(WIDE, "A_1", "dose").report.counts.used == 10
    by_hand = rg.fit(WIDE, features="dose", stack=["A_1", "B_1"], group="column")
    assert list(by_hand.groups) == ["A_1", "B_1"]
    assert rg.fit(WIDE, test=WIDE).validate().n_rows == 90
    with pytest.raises(rg.InputError, match="two or more"):
        rg.fit(WIDE, stack=["A_1"])


def test_a_stack_is_saved_scripted_and_reloaded(tmp_path):
    path = Path(shutil.copy(WIDE, tmp_path))
    rg.fit(path).save(tmp_path / "p.regress")
    project = rg.load_project(tmp_path / "p.regress").with_choices(excluded=RowSet.of([85]))
    save_project(replace(project, saved=None), tmp_path / "p.regress")
    fit = rg.load(tmp_path / "p.regress")
    assert fit.export_script(tmp_path / "s.py") is None
    assert runpy.run_path(str(tmp_path / "s.py"))["fit"].groups == fit.groups

    header, *lines = path.read_text().splitlines()
    path.write_text("\n".join([header, *lines[::-1]]))
    table = rg.read(path)
    fresh = start_project(Sheet(table, (find_stack(table),)), Source(path))
    assert carry_over(project, fresh).project.analysis.excluded == RowSet.of([4])
    assert carry_over(restacked(project, None), fresh).project.sheet.stack is None


def test_a_stack_keeps_the_unit_and_the_percent_signs_that_a_spreadsheet_must_allow_for():
    rows = {"dose": [1, 2, 3], "A_1": [0, 0, 0], "A_2": ["10%", "20%", "35%"]}
    stacked = rg.stack(rows, ["A_1", "A_2"]).column("A")
    assert (stacked.unit, stacked.written_as) == ("%", "percentage")
