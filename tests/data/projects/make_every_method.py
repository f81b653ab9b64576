"""Pins a model of each built-in method in every-method.regress, and records what it predicts.

Pins that are there already stay as they were saved, unless their method has a new version.
"""

import json
from dataclasses import replace
from pathlib import Path

import regress_core as rg
from regress_core.base.strict_json import strict_json
from regress_core.project.project import Project
from regress_core.sheet.sheet import Sheet
from regress_core.storage.files import save_project

HERE = Path(__file__).parent
PROJECT, RECORDED = HERE / "every-method.regress", HERE / "every-method.json"
NEW_ROWS = {"rain": [25.0, 47.5, 70.0], "soil": ["sand", "clay", "loam"]}
FITS = {
    "linear": {"method": "linear", "features": "rain"},
    "polynomial": {"method": "basis", "transforms": {"crop": "log"}},
    "spline": {"method": "basis", "params": {"basis": "spline", "count": 4}},
    "gaussian": {"method": "basis", "params": {"basis": "gaussian", "count": 3}},
    "multivariate": {"method": "multivariate", "params": {"interactions": True}},
    "ridge": {"method": "ridge", "weight_rule": "1/x"},
    "lasso": {"method": "lasso"},
    "robust": {"method": "robust"},
    "glm": {"method": "glm"},
    "descent": {"method": "gradient-descent"},
    "formula": {"method": "curve", "features": "rain", "preset": "Power"},
    "stacked": {"method": "kernel-ensemble", "params": {"max_kernels": 4}},
    "joint": {"method": "kernel-ensemble", "params": {"strategy": "joint", "max_kernels": 4}},
}


def main():
    table = rg.read(HERE.parent / "cases" / "unseen_category.csv")
    pins, recorded = {}, {}
    if PROJECT.exists():
        pins = {pin.name: pin for pin in rg.load_project(PROJECT).pinned}
        recorded = json.loads(RECORDED.read_bytes())
    for name, arguments in FITS.items():
        result = rg.fit(table, **arguments)
        if name not in pins or pins[name].method_version != result.fit.method.version:
            pins[name] = replace(result.result.pin(), name=name)
            recorded[name] = strict_json(result.predict_intervals(NEW_ROWS).to_columns())
    pinned = tuple(pins.values())
    project = Project(Sheet(table), pinned[0].analysis, test_table=rg.read(NEW_ROWS), pinned=pinned)
    save_project(project, PROJECT)
    RECORDED.write_bytes(json.dumps(recorded, indent=1).encode() + b"\n")


if __name__ == "__main__":
    main()
