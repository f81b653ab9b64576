"""Writes the kept projects of format 2 in version-2/, with what they hold and predict.

The data are synthetic. Between them the projects give every key a value other than its default.
Once a release has saved format 2, those files never change, and this is the model for the next.
Run it from the repository's root: python -m tests.data.projects.make_version_2
"""

import dataclasses
import json
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
from pydantic import BaseModel
from tests.kept_projects import VERSION_2, describe_layout, record_fit, record_tables

import regress_core as rg
from regress_core.fitting.run import run
from regress_core.project.analysis import Analysis
from regress_core.project.project import Project, Source
from regress_core.project.roles import Roles
from regress_core.sheet.column_steps import ChangeColumns, Retype
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.rows import RowSet
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack
from regress_core.sheet.steps import AddRows, DeleteRows, EditCells
from regress_core.storage.files import save_project
from regress_core.storage.migrations import VERSION

PAPER = {
    **{"width": 120, "height": 80, "font": "DejaVu Serif", "font_size": 9, "title": "Potency"},
    "axes": {"dose": {"title": "Dose (nM)", "low": 0.1, "high": 2000}},
    "series": {"group = A": {"text": "Drug A", "color": "#112233", "marker": "square"}},
    **dict.fromkeys(["bands", "error_bars", "pinned"], False),
    **dict.fromkeys(["residuals", "grid", "equation"], True),
    **{"legend": "lower left", "view": "levels"},
    "camera": {"azimuth": 10, "elevation": 40, "zoom": 2},
}
NOT_SAVED = {"Column.expression", "Source.example", "Source.example_settings"}


def analysis(method, target, features, params=None, roles=None, **choices):
    roles = Roles(target=target, features=features, **(roles or {}))
    return Analysis(roles=roles, method=method, params=params or {}, **choices)


def fitted(sheet, source, test_table, analyses, **others):
    """The first of the `analyses` is in hand, and the rest are pinned under their names."""
    saved, *pinned = (replace(run(a, sheet).pin(), name=name) for name, a in analyses.items())
    return Project(sheet, saved.analysis, source, test_table, saved, tuple(pinned), **others)


def plate(folder, rng):
    """Replicates in a workbook, with every kind of step before the stack and after it."""
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    page = book.create_sheet("Plate")
    page.append(["Viability"])
    page.append(["conc", "shelf", "made", "A_1", "A_2", "B_1", "B_2"])
    for row, dose in enumerate(np.geomspace(0.3, 1000, 12).round(2).tolist()):
        means = [5 + 95 / (1 + dose / ec50) for ec50 in (10, 10, 60, 60)]
        readings = [f"{mean + rng.normal(0, 2):.1f}%" for mean in means]
        page.append([dose, row % 2, "03/04/2025", *readings])
    book.save(path := folder / "plate.xlsx")
    table = rg.read(path, sheet="Plate")

    sheet = Sheet(table)
    for step in (
        ChangeColumns(deleted=["made"], renamed={"conc": "dose"}, added=["remark"]),
        Retype(column="shelf", to="category"),
        Retype(column="remark", to="number", unit="mm"),
        AddRows(count=1),
        EditCells(column="dose", rows=[12], values=[3000.0]),
        EditCells(column="shelf", rows=[1, 12], values=[None, "top"]),
        EditCells(column="A_1", rows=[12], values=[5.5]),
        DeleteRows(rows=[0]),
    ):
        sheet = sheet.then(step)
    sheet = sheet.then(Stack.of(sheet.table, ["A_1", "A_2", "B_1", "B_2"], automatic=True))
    sheet = sheet.then(EditCells(column="response", rows=[9], values=[90.0]))
    sheet = sheet.then(DeleteRows(rows=[14]))
    sheet = sheet.computing({"log dose": "log10(dose)", "high": '"log dose" > 1'})

    law = {"formula": "bottom + (top - bottom) / (1 + x / ec50)"}
    shared = {**law, "parameters": [{"name": "top", "shared": True}, {"name": "ec50", "lower": 0}]}
    by_group = {"others": {"group": "group"}}
    style = {"x_axis": "log", "y_axis": "log", "replicates": "sem", "groups": ["A"], "paper": PAPER}
    choices = {"excluded": RowSet.of([20]), "derived": {"span": "top - bottom"}, "style": style}
    analyses = {
        "shared": analysis("curve", "response", ["dose"], shared, by_group, **choices),
        "apart": analysis("curve", "response", ["dose"], law, by_group, where="dose < 2000"),
        "lines": analysis("linear", "response", ["log dose"], roles=by_group),
        "one group fails": analysis(
            "basis", "response", ["log dose"], roles=by_group, where="group == 'A' or dose < 0.7"
        ),
    }
    source = Source(path, ReadOptions(sheet="Plate"))
    return fitted(sheet, source, sheet.stack_alike(table), analyses)


def survey(folder, rng):
    """A text file with each kind of column, and a pin for each method and role."""
    lines = ["Field survey", "id;day;farm;soil;rain;sd;sx;years;wait;crop;pests;sown;up;ok"]
    for row in range(48):
        rain, years, soil = rng.uniform(10, 60), rng.integers(1, 5), row % 3
        cells = [
            row + 1,
            f"{date(2024, 1, 1) + timedelta(days=9 * row):%d/%m/%Y}",
            row // 4,
            "" if row == 7 else ["clay", "loam", "sand"][soil],
            -999 if row == 5 else round(rain, 1),
            *rng.uniform(0.4, 1.2, 2).round(2),
            years,
            f"{row + 20}:30:00",
            round(3 + 0.1 * rain + soil + rng.normal(0, 0.6), 2),
            rng.poisson(years * np.exp(0.03 * rain)),
            20,
            rng.binomial(20, rain / 80),
            "yes" if rng.random() < rain / 70 else "no",
        ]
        lines.append(";".join(str(cell).replace(".", ",") for cell in cells))
    (path := folder / "survey.csv").write_text("\n".join([*lines, "Total;;;;;1", ""]), "utf-16")
    options = ReadOptions(
        encoding="utf-16", separator=";", decimal=",", header_row=2, types={"farm": "category"}
    )
    table = rg.read(path, **dict(options))
    sheet = Sheet(table).computing({"wet": "if(rain > mean(rain), 'wet', 'dry')"})

    def crop(method, features=("rain", "soil"), params=None, roles=None, **choices):
        return analysis(method, "crop", features, params, roles, **choices)

    def counted(target, **others):
        return analysis("glm", target, ["rain"], roles={"others": others})

    validation = {"scheme": "k-fold", "folds": 4, "holdout": 0.3, "repeats": "together", "seed": 7}
    analyses = {
        "terms": crop(
            "multivariate",
            ["rain", "soil", "day", "years"],
            {"terms": "spline(rain, 3) + soil*years + season(day)"},
            {"references": {"soil": "loam"}, "others": {"cluster": "farm"}},
            where="day >= '2024-01-15' and soil in ('clay', 'loam', 'sand')",
            validation=validation,
        ),
        "known errors": crop("linear", ["rain"], roles={"others": {"sigma": "sd"}}),
        "errors in x": crop("linear", ["rain"], roles={"others": {"sigma": "sd", "sigma_x": "sx"}}),
        "weights": crop("basis", ["rain"], {"errors": "hc3"}, {"others": {"weights": "years"}}),
        "weight rule": crop("linear", ["rain"], roles={"weight_rule": "1/y^2"}),
        "series": crop("linear", ["day"], {"errors": "serial"}),
        "transforms": crop("multivariate", roles={"transforms": {"crop": "log", "rain": "sqrt"}}),
        "computed": crop("multivariate", ["wet", "wait"]),
        "filled": crop("multivariate", gaps="fill"),
        "logistic": counted("ok"),
        "exposure": counted("pests", exposure="years"),
        "trials": counted("up", trials="sown"),
        "ridge": crop("ridge"),
        "lasso": crop("lasso"),
        "robust": crop("robust"),
        "descent": crop("gradient-descent"),
        "ensemble": crop("kernel-ensemble", params={"max_kernels": 3}),
    }
    source = Source(path, options, notes=("Passed over “id”, which numbers the rows.",))
    test_rows = DeleteRows(rows=list(range(9, 48))).apply(table)
    project = fitted(sheet, source, test_rows, analyses, params_by_method={"ridge": {"alpha": 0.5}})
    return replace(project, pinned=(*project.pinned, replace(project.saved, name="", model=None)))


def unused_keys(projects):
    """The fields that are at their defaults wherever they occur."""
    is_used = {}

    def visit(value):
        if isinstance(value, BaseModel):
            fields = type(value).model_fields
            defaults = {n: f.get_default(call_default_factory=True) for n, f in fields.items()}
        elif dataclasses.is_dataclass(value):
            defaults = {
                f.name: f.default_factory() if callable(f.default_factory) else f.default
                for f in dataclasses.fields(value)
            }
        else:
            for part in value.values() if isinstance(value, dict) else value:
                if isinstance(part, tuple | dict) or hasattr(part, "__dict__"):
                    visit(part)
            return
        for name, default in defaults.items():
            part, key = getattr(value, name), f"{type(value).__name__}.{name}"
            differs = isinstance(part, np.ndarray) or part != default
            is_used[key] = is_used.get(key, name == "kind") or differs
            visit((part,))

    visit(tuple(projects))
    return {key for key, used in is_used.items() if not used} - NOT_SAVED


def main():
    assert VERSION == 2, "This Regress no longer writes format 2."
    with TemporaryDirectory() as folder:
        rng = np.random.default_rng(0)
        projects = {make.__name__: make(Path(folder), rng) for make in (plate, survey)}
    assert not unused_keys(projects.values()), unused_keys(projects.values())
    expected = {}
    for name, project in projects.items():
        save_project(project, VERSION_2 / f"{name}.regress")
        fits = {pin.name: record_fit(project, pin)[0] for pin in (project.saved, *project.pinned)}
        expected[name] = {"tables": record_tables(project), "fits": fits}
    (VERSION_2 / "expected.json").write_bytes(json.dumps(expected).encode() + b"\n")
    (VERSION_2 / "layout.txt").write_bytes("\n".join([*describe_layout(), ""]).encode())


if __name__ == "__main__":
    main()
