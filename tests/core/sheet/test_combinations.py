"""Edits of every kind in random order: each way of repeating the analysis must agree."""

import random
import runpy
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import regress_core as rg
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.export.script import export_script
from regress_core.expressions.tokens import write_name
from regress_core.fitting.run import run
from regress_core.host.registry import default_registry
from regress_core.project import sheet_edits
from regress_core.project.analysis import Analysis
from regress_core.project.computed import with_computed
from regress_core.project.reloading import carry_over
from regress_core.project.reuse import ROW_STEPS, Recipe
from regress_core.project.starting import lost_in_restacking, restacked
from regress_core.sheet import editing
from regress_core.sheet.column_steps import Retype
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.rows import RowSet
from regress_core.sheet.stacking import Stack
from regress_core.storage.files import load_project, save_project
from regress_core.storage.migrations import has_version_1_defaults, with_present_defaults
from regress_core.worker.files import open_table
from regress_core.worker.workbench import Workbench

NAMES = ["x", "z", "site", "batch", "y1", "y2"]
ACTS = ["edit", "add_row", "delete_row", "add_column", "delete_column", "rename", "retype", "stack"]
ACTS += ["compute", "filter", "exclude", "predictors", "group", "pin", "reload", "lose_column"]


class User:
    """What may be done to a project and to its file."""

    def __init__(self, seed, folder):
        self.random, self.path, self.names = random.Random(seed), folder / "data.csv", NAMES[:]
        self.methods = {
            m: default_registry().method(m).describe() for m in ("linear", "multivariate")
        }
        noise, apart = self.random.gauss, self.random.choice([0, 30])
        self.rows = [
            dict(zip(NAMES, cells, strict=True))
            for i in range(24)
            for x in [round(1 + i + noise(0, 0.2), 3)]
            for y in [[round(2 * x + noise(0, 1), 3) + more for more in (0, apart)]]
            for cells in [(x, round(noise(9, 1), 3), "abc"[i % 3] * 3, 1 + i % 2, *y)]
        ]
        self.project = self.read()

    def read(self):
        lines = [self.names, *([str(row[name]) for name in self.names] for row in self.rows)]
        self.path.write_text("\n".join(map(",".join, lines)))
        return next(open_table(None, Task(), self.path, ReadOptions()))

    def column(self, kind=None):
        names = [c.name for c in self.project.table.columns if kind in (None, c.kind)]
        if not names:
            raise InputError("There is none.")
        return self.random.choice(names)

    def row(self, beyond=0):
        return np.array([self.random.randrange(self.project.table.n_rows + beyond)])

    def edit(self, beyond=0):
        text = self.random.choice(["7.5", "2", "", "aaa"])
        sheet = editing.enter(
            self.project.sheet, self.column(), self.row(beyond), [text], fixed=False
        )
        return self.project.with_sheet(sheet)

    def add_row(self):
        return self.edit(beyond=50)

    def delete_row(self):
        return sheet_edits.delete_rows(self.project, self.row())

    def add_column(self):
        return self.project.with_sheet(editing.add_column(self.project.sheet)[0])

    def delete_column(self):
        return sheet_edits.delete_column(self.project, self.methods, self.column()).project

    def rename(self):
        old, new = self.column(), self.random.choice([*NAMES, "dose (mg)", "t", "X", "y", "sd"])
        return sheet_edits.rename_column(self.project, self.methods, old, new)

    def retype(self):
        kind = self.random.choice(["number", "category"])
        return sheet_edits.retype_column(self.project, self.methods, self.column(), kind).project

    def compute(self):
        source, name = write_name(self.column("number")), self.random.choice(["u", "v"])
        return with_computed(self.project, name, f"({source} - mean({source}))^2")

    def stack(self):
        if self.project.sheet.stack:
            return restacked(self.project, None)
        last = [c.name for c in self.project.sheet.uncomputed.table.columns if c.kind == "number"]
        return restacked(self.project, Stack.of(self.project.table, last[-2:]))

    def filter(self):
        return self.project.with_choices(where=f"{write_name(self.column('number'))} > 1.5")

    def exclude(self):
        ids = np.append(self.project.analysis.excluded.ids, self.project.table.ids_of(self.row()))
        return self.project.with_choices(excluded=RowSet.of(ids))

    def predictors(self):
        names = {self.column(), self.column()} - {self.project.analysis.roles.target}
        return self.project.with_roles(features=sorted(names)).with_method("multivariate")

    def group(self):
        roles = self.project.analysis.roles.assign("group", self.column("category"))
        return self.project.with_choices(roles=roles)

    def pin(self):
        pin = run(self.project.analysis, self.project.sheet).pin()
        return replace(self.project, pinned=(*self.project.pinned, pin))

    def reload(self):
        """Sorted anew, which must change no fit."""
        self.random.shuffle(self.rows)
        with never_refused():
            new, loss = carry_over(self.project, self.read())
        if not loss and self.has_every_column():
            assert cells(new) == pytest.approx(cells(self.project))
        return new

    def lose_column(self):
        if len(self.names) > 4:
            self.names.pop(self.random.randrange(len(self.names)))
        return carry_over(self.project, self.read()).project

    def has_every_column(self):
        return tuple(self.names) == self.project.sheet.original.names


@contextmanager
def never_refused():
    try:
        yield
    except InputError as error:
        raise AssertionError(error) from error


def cells(project, bench=None):
    """The numbers that the method is given, in no order; none if it cannot be given any."""
    (bench := bench or Workbench()).adopt(project)
    try:
        dataset = bench.dataset(project.analysis)
    except InputError:
        return []
    return sorted([*dataset.observed, *dataset.data.x.ravel()])


def fitted(analysis, sheet, saved=None):
    with suppress(InputError):
        return figures(run(analysis, sheet, saved=saved))


def figures(result):
    report = result.report().to_dict()
    return {key: value for key, value in report.items() if key not in ("choices", "warnings")}


@pytest.mark.parametrize("seed", range(5))
def test_a_project_its_script_and_its_recipe_agree(seed, tmp_path):
    user, bench = User(seed, tmp_path), Workbench()
    for act in user.random.choices(ACTS, k=20):
        with suppress(InputError):
            project = getattr(user, act)()
            assert {*project.analysis.roles.columns} <= {*project.table.names}
            given = cells(project)
            assert given == cells(project, bench)
            user.project = project if given else user.project
    project = user.project
    expected = fitted(project.analysis, project.sheet)
    save_project(project, tmp_path / "saved.regress")
    opened = load_project(tmp_path / "saved.regress")
    assert fitted(opened.analysis, opened.sheet) == expected
    for pin in opened.pinned:
        assert fitted(pin.analysis, opened.sheet, pin) == fitted(pin.analysis, opened.sheet)
    if expected is None:
        return
    export_script(project, run(project.analysis, project.sheet), tmp_path / "script.py")
    repeated = runpy.run_path(str(tmp_path / "script.py"))["fit"]
    assert figures(repeated.result) == expected
    by_hand = any(isinstance(step, ROW_STEPS) for step in project.sheet.steps)
    if not (by_hand or project.analysis.excluded):
        kept = Recipe.of(project).follow(project.sheet.original)
        assert fitted(kept.analysis, kept.sheet) == expected


@pytest.fixture
def user(tmp_path):
    """With y2 as the target, unstacked."""
    user = User(0, tmp_path)
    user.project = restacked(user.project, None).with_roles(target="y2", features=["x"])
    return user


def stacked(project):
    return restacked(project, Stack.of(project.table, ["y1", "y2"]))


def typed(project, name, row, text):
    sheet = editing.enter(project.sheet, name, np.array([row]), [text], fixed=False)
    return project.with_sheet(sheet)


def test_stacking_keeps_exclusions_and_says_what_it_cannot_keep(user):
    user.project = user.project.with_choices(excluded=RowSet.of([3]))
    old = with_computed(user.pin(), "gap", "y2 - y1").with_choices(where="gap < 99")
    new = stacked(old)
    assert new.analysis.excluded == new.pinned[0].analysis.excluded == RowSet.of([6, 7])
    assert "the computed “gap” and the filter gap < 99" in lost_in_restacking(old, new)
    new = new.with_choices(excluded=RowSet.of([6, 7, 9]))
    back = restacked(new, None)
    assert back.analysis.excluded == back.pinned[0].analysis.excluded == RowSet.of([3])
    assert "the exclusion of 1 single value" in lost_in_restacking(new, back)


def test_a_reload_says_when_a_name_comes_to_mean_another_column(user):
    old = sheet_edits.rename_column(user.project, user.methods, "y2", "signal")
    user.names.insert(1, "signal")
    user.rows = [row | {"signal": place} for place, row in enumerate(user.rows)]
    assert "“signal” of their own" in carry_over(old, user.read()).loss


def test_a_stack_that_a_reload_breaks_leaves_the_earlier_edits(user):
    old = typed(sheet_edits.rename_column(user.project, user.methods, "z", "w"), "w", 2, "55")
    old = sheet_edits.rename_column(stacked(old), user.methods, "x", "dose")
    old = typed(old, "dose", 48, "1").with_choices(excluded=RowSet.of([48]))
    user.names.remove("y1")
    new, loss = carry_over(old, user.read())
    assert "no longer be stacked" in loss and new.table.column("w").values[2] == 55


def test_a_recipe_takes_a_file_that_needs_fewer_changes():
    x, y = [1, 2, 3, 4], [2.0, 4.5, 6.0, 8.5]
    old = rg.fit({"x": x, "z": x, "y": ["2 mg", "a", "b", "c"]}, "z", "x").project
    sheet, name = editing.add_column(old.sheet.then(Retype(column="y", to="number", unit="mg")))
    recipe = Recipe.of(old.with_sheet(sheet).with_roles(target="y"))
    kept = recipe.follow(rg.read({"x": x, "y": y, name: x}))
    assert kept.table.column("y").values.tolist() == y
    with pytest.raises(InputError, match="is in g, but the sheet has it in mg"):
        recipe.follow(rg.read({"x": x, "y": [f"{each} g" for each in y]}))


def test_a_model_whose_terms_name_a_changed_column_is_dropped(user):
    fit = rg.fit(user.path, "y2", "x", compute={"u": "z^2"}, params={"terms": "x + u"})
    project = fit.project.with_model(fit.result.pin())
    assert with_computed(project, "u", "z^3").saved.model is None


def test_a_script_runs_after_the_reference_level_was_mended_away(user, tmp_path):
    project = typed(user.project, "site", 0, "typo").with_method("multivariate")
    project = project.with_roles(features=["x", "site"], references={"site": "typo"})
    project = typed(project, "site", 0, "aaa")
    export_script(project, result := run(project.analysis, project.sheet), tmp_path / "s.py")
    repeated = runpy.run_path(str(tmp_path / "s.py"))["fit"]
    assert repeated.report.summary.coefficients == result.report().summary.coefficients


def test_unknowns_and_test_rows_may_have_the_names_of_the_source(user, tmp_path):
    project = user.project.with_method("linear")
    project = sheet_edits.rename_column(project, user.methods, "y2", "signal")
    save_project(project, tmp_path / "p.regress")
    fit = rg.load(tmp_path / "p.regress")
    assert fit.calibrate_rows({"y2": [40.0]}).x == fit.calibrate_rows({"signal": [40.0]}).x
    sheet = project.sheet.then(Stack.of(project.table, ["y1", "signal"]))
    assert sheet.stack_alike(rg.read(user.path)).n_rows == 48


def test_a_project_of_format_1_can_take_the_present_defaults():
    old = load_project(Path(__file__).parents[2] / "data/projects/version-1/defaults.regress")
    new = with_present_defaults(old)
    assert has_version_1_defaults(old.analysis) and new.pinned == old.pinned
    assert new.analysis == Analysis(roles=old.analysis.roles, method=old.analysis.method)


def test_a_pin_is_not_left_with_other_terms(user):
    pin = rg.fit(user.path, "y2", "x", params={"terms": "x + z"}).result.pin()
    project, loss = sheet_edits.delete_column(
        replace(user.project, pinned=(pin,)), user.methods, "z"
    )
    assert not project.pinned and "the pin" in loss


def test_test_rows_follow_a_second_renaming(user):
    project = sheet_edits.rename_column(user.project, user.methods, "x", "dose")
    project = replace(project, test_table=rg.read(user.path))
    project = sheet_edits.rename_column(project, user.methods, "y2", "signal")
    assert {"dose", "signal"} <= {*project.test_table.names}
