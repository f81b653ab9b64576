import io
import json
import shutil
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from tests.fits import analysis_of

import regress_core as rg
from regress_core import cli
from regress_core.contract.stored import StoredModel
from regress_core.fitting.run import run
from regress_core.host.registry import Registry
from regress_core.prediction.predict import predict_table
from regress_core.project.project import Pin, Source
from regress_core.sheet.rows import RowSet
from regress_core.sheet.steps import DeleteRows, EditCells
from regress_core.storage import archive
from regress_core.storage.files import load_project, save_project
from regress_core.storage.migrations import VERSION

EDIT = {"kind": "edit-cells", "column": "rain", "rows": [0]}


@pytest.fixture
def saved(cases, tmp_path):
    folder = tmp_path / "secret client"
    folder.mkdir()
    source = shutil.copy(cases / "unseen_category.csv", folder)
    rg.fit(source, exclude=[2], cv=4, encoding="utf-8").save(tmp_path / "m.regress")
    return tmp_path / "m.regress"


def members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def repack(path, changes, compression=zipfile.ZIP_DEFLATED):
    contents = members(path) | changes
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in contents.items():
            if content is not None:
                file.writestr(name, content)


def edit(path, place, value):
    node = document = json.loads(members(path)["project.json"])
    *parents, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    for key in parents:
        node = node[key]
    node[last] = value
    repack(path, {"project.json": json.dumps(document)})


def npy(array):
    file = io.BytesIO()
    np.save(file, array, allow_pickle=True)
    return file.getvalue()


@pytest.mark.parametrize("method", [m.id for m in Registry(()).methods() if m.rank < 100])
def test_every_method_predicts_bit_for_bit_without_the_source(cases, tmp_path, method):
    source = shutil.copy(cases / "decimal_comma.csv", tmp_path / "t.csv")
    fit = rg.fit(source, method=method)
    fit.save(tmp_path / "m.regress")
    source.unlink()
    loaded, new = rg.load(tmp_path / "m.regress"), {"Gehalt (mg/L)": np.linspace(0.1, 7, 50)}
    assert loaded.predict_intervals(new).to_dict() == fit.predict_intervals(new).to_dict()
    assert loaded.to_dict() == fit.to_dict()


def test_the_kept_version_1_project_still_opens(cases):
    path = cases.parent / "projects" / "version-1.regress"
    project = load_project(path)
    assert project.saved.method_version == Registry(()).method("basis").version  # so, no refit
    x, y = np.loadtxt(cases / "calibration.csv", delimiter=",", skiprows=1, unpack=True)
    cubic = np.polynomial.Polynomial.fit(np.delete(x, 4), np.delete(y, 4), 3)
    assert rg.load(path).predict({"wavelength": x}) == pytest.approx(cubic(x), rel=1e-11)
    assert rg.load(path).validate().label == "5-fold"


def test_the_kept_model_of_every_method_is_restored_without_a_refit(cases):
    """If this fails, give the new field a default, or raise the method's version."""
    path, registry = cases.parent / "projects" / "every-method.regress", Registry(())
    project, recorded = load_project(path), json.loads(path.with_suffix(".json").read_bytes())
    built_in = {plugin.name for plugin in registry.plugins() if plugin.origin == "Built in"}
    assert {pin.setup.method for pin in project.pinned} == built_in
    for pin in project.pinned:
        result = run(pin.analysis, project.sheet, saved=pin)
        assert pin.model and not result.refit_note, f"{pin.name} was fitted again"
        fit = result.fit
        found = predict_table(fit, project.test_table, 0.95).to_columns()
        for column, values in recorded[pin.name].items():
            expected = np.array(values, dtype=float)
            np.testing.assert_allclose(found[column], expected, rtol=1e-10, err_msg=pin.name)
        assert result.report().metrics.r_squared > 0
        fit.build_views(rg.Task())


def test_a_missing_plugins_fit_and_all_settings_survive_another_save(saved, tmp_path):
    project = load_project(saved)
    arrays = (np.asfortranarray(np.eye(3, 2)), np.arange(9)[::2], np.array(2.5), np.empty((0, 3)))
    arrays += (np.array(["é", "b"]), np.array([True]))
    model = StoredModel({"w": {"$array": 0}, "tiny": 5e-324, "gap": {"$float": "nan"}}, arrays)
    analysis = project.analysis.changed(method="this", params={"k": [1, None]})
    absent = Pin("Absent \udcff", analysis, "7", model)
    unfitted = Pin("", analysis_of("x", target="crop", features=()), "", None)
    changes = {"test_table": project.table, "params_by_method": {"gone": {"depth": 3}}}
    save_project(replace(project, pinned=(absent, unfitted), **changes), saved)

    rg.load(saved).save(tmp_path / "again.regress")
    before, after = members(saved), members(tmp_path / "again.regress")
    assert json.loads(after.pop("project.json")) == json.loads(before.pop("project.json"))
    assert after == before
    again = load_project(tmp_path / "again.regress")
    assert (again.pinned[0].analysis, again.pinned[0].model.fields) == (analysis, model.fields)
    assert again.pinned[1].model is None
    for found, array in zip(again.pinned[0].model.arrays, arrays, strict=True):
        np.testing.assert_array_equal(found, array, strict=True)
    assert again.pinned[0].model.arrays[0].flags.f_contiguous
    assert (again.source.options.encoding, again.analysis.validation.folds) == ("utf-8", 4)
    assert (again.table.locate(2), again.test_table.n_rows) == ("line 4", 15)
    assert again.params_by_method == {"gone": {"depth": 3}}


def test_every_parameter_is_stored(saved):
    document = json.loads(members(saved)["project.json"])
    defaults = Registry(()).method("multivariate").describe().defaults
    assert document["analysis"]["params"] == document["saved"]["analysis"]["params"] == defaults


def test_a_parameter_that_a_new_version_of_the_method_lacks_is_dropped(saved):
    before = rg.load(saved).coefficients
    for place in ("analysis", "saved.analysis"):
        edit(saved, f"{place}.params.retired", 1)
    with pytest.raises(rg.InputError, match="retired"):
        rg.load(saved)
    edit(saved, "saved.method_version", "0")
    assert rg.load(saved).coefficients == before


def test_the_steps_of_a_sheet_are_saved_beside_the_table_as_it_was_read(saved):
    project = load_project(saved)
    sheet = project.sheet.then(DeleteRows(rows=RowSet.of([1]))).then(
        EditCells(**EDIT, values=[7.0])
    )
    save_project(replace(project, sheet=sheet, saved=None), saved)
    again = load_project(saved)
    assert again.sheet.steps == sheet.steps and again.sheet.original.n_rows == 15
    assert again.table.column("rain").values[0] == 7
    assert "Excluded 1 row by choice: line 4." in rg.load(saved).warnings


def test_a_table_that_has_lost_its_first_and_last_rows_can_be_saved_as_it_is(tmp_path):
    wide = rg.read({"x": [1.5, 2, 3, 4, 5], "a": [2.5, 4, 6, 9, 9], "b": [2.25, 5, 6, 8, 11]})
    stacked = rg.stack(DeleteRows(rows=RowSet.of([0])).apply(wide), ["a", "b"])
    table = DeleteRows(rows=RowSet.of([8, 9])).apply(stacked)
    rg.fit(table, features="x").save(tmp_path / "m.regress")
    assert load_project(tmp_path / "m.regress").table.locate_all([0, 5]) == "rows 2 and 4"


def test_a_method_id_is_never_imported(saved, monkeypatch):
    (saved.parent / "named_by_the_file.py").write_text("")
    monkeypatch.syspath_prepend(saved.parent)
    edit(saved, "analysis.method", "named_by_the_file")
    assert load_project(saved).saved.model
    with pytest.raises(rg.InputError, match="named_by_the_file"):
        rg.load(saved)
    assert "named_by_the_file" not in sys.modules


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("saved.method_version", "0", "from version 0 of Multivariate, and version 1 is"),
        ("saved.model.fields", {}, "Multivariate cannot read the saved model."),
        ("saved.model.fields.retired", 1, "Multivariate cannot read the saved model."),
    ],
)
def test_a_model_that_cannot_be_used_is_refitted_and_says_so(
    saved, cases, capsys, place, value, cause
):
    before = rg.load(saved).to_dict()
    edit(saved, place, value)
    after = rg.load(saved).to_dict()
    note = after["notes"].pop(0)
    assert note.startswith("Fitted afresh") and cause in note
    assert after == before
    for command in (["predict", str(cases / "unseen_category.csv")], ["show", "--equation=text"]):
        assert cli.run([command[0], str(saved), command[1]]) == 0
        assert note in capsys.readouterr().err


def test_folders_stay_out_of_the_file_unless_it_is_private(saved, tmp_path):
    source = tmp_path / "secret client" / "unseen_category.csv"
    assert b"secret" not in saved.read_bytes()
    assert load_project(saved).source.path is None
    assert load_project(shutil.copy(saved, source.parent)).source.path == source

    save_project(replace(load_project(saved), source=Source(source)), saved, private=True)
    assert load_project(saved, private=True).source.path == source
    assert load_project(saved).source.path is None


def test_a_cancelled_save_leaves_the_old_file(saved):
    def stop(fraction):
        if fraction > 0.5:
            raise rg.Cancelled

    before = saved.read_bytes()
    with pytest.raises(rg.Cancelled):
        save_project(
            replace(load_project(saved), source=Source(notes=("new",))), saved, rg.Task(stop)
        )
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("version", VERSION + 1, "newer Regress"),
        ("version", "one", "version"),
        ("version", 1, "not laid out as format 1"),
        ("analysis.excluded", [10**18], "analysis.excluded"),
        ("sheet.steps", [{"kind": "shuffle"}], "sheet.steps"),
        ("sheet.steps", [{"kind": "delete-rows", "rows": list(range(15))}], "no rows"),
        ("sheet.steps", [EDIT | {"values": ["wet"]}], "do not suit the column “rain”"),
        ("sheet.original.columns.0.values", [1.5], "damaged"),
        ("surprise", 1, "surprise"),
        ("format", "other", "not a Regress project"),
        ("analysis.validation.folds", 0, "validation.folds"),
        ("sheet.original.columns", [], "no columns"),
        ("sheet.original.columns.0.kind", "category", "“rain” holds float64"),
        ("sheet.original.columns.0.name", "crop", "same name"),
        ("sheet.original.columns.0.values", 99, "missing"),
        ("sheet.original.columns.1.levels", ["clay"], "label"),
        ("analysis.excluded", [15], "excludes a row"),
        ("saved.analysis.roles.target", "yield", "“yield”"),
        ("saved.model.arrays", [], "array"),
        ("sheet.original.columns.0.values", 2, "used twice"),
        ("saved.model.fields", {"a": float("nan")}, "NaN"),
    ],
)
def test_inconsistent_contents_are_refused_with_the_cause(saved, place, value, cause):
    edit(saved, place, value)
    with pytest.raises(rg.InputError, match=f"m.regress.*{cause}"):
        load_project(saved)


def lying_header():
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("project.json", lambda: None, "not a Regress project"),
        ("project.json", lambda: "{", "damaged"),
        ("project.json", lambda: "[" * 100_000, "damaged"),
        ("column", lambda: npy(np.array([{}] * 15)), "objects"),
        ("column", lambda: npy(np.zeros(14)), "length"),
        ("column", lying_header, "header disagrees"),
        ("column", lambda: bytes(20 * 2**20), "too large"),
    ],
)
def test_bad_members_are_refused_with_the_cause(saved, name, make, cause):
    number = json.loads(members(saved)["project.json"])["sheet"]["original"]["columns"][0]["values"]
    repack(saved, {f"arrays/{number}.npy" if name == "column" else name: make()})
    with pytest.raises(rg.InputError, match=cause):
        load_project(saved)


def test_what_is_past_the_limit_is_neither_opened_nor_saved(saved, monkeypatch):
    project = load_project(saved)
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    for attempt in (lambda: load_project(saved), lambda: save_project(project, saved)):
        with pytest.raises(rg.InputError, match="past the limit of 1,000"):
            attempt()


def test_no_flipped_byte_or_lost_end_gives_a_crash_or_other_contents(saved, tmp_path):
    whole, expected, path = saved.read_bytes(), members(saved), tmp_path / "bad.regress"
    for position in range(0, len(whole), 23):
        path.write_bytes(whole[:position])
        with pytest.raises(rg.InputError):
            load_project(path)
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0x81]) + whole[position + 1 :])
        try:
            project = load_project(path)
        except rg.InputError:
            continue
        save_project(
            replace(
                project, source=replace(project.source, origin=tmp_path / "unseen_category.csv")
            ),
            path,
        )
        assert members(path) == expected
