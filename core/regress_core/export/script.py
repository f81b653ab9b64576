"""A Python script that repeats an analysis. Everything of the user's is in it as a literal."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

from regress_core.base.atomic import write_file
from regress_core.base.errors import RegressError
from regress_core.base.task import Task
from regress_core.fitting.reporting import derive_from
from regress_core.fitting.run import Result
from regress_core.project.project import Project
from regress_core.sheet.filtering import names_unseen_labels
from regress_core.sheet.stacking import Stack
from regress_core.sheet.table import Table
from regress_core.storage.files import SUFFIX, save_project
from regress_core.validation.folds import split

OPENING = '''"""Repeats an analysis made with Regress. It needs the package regress-gui."""

import sys
from pathlib import Path

import regress_core as rg

here = Path(__file__).parent
'''
CLOSING = """
)

if __name__ == "__main__":
    if not sys.stdout.isatty() and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would pick one that lacks “−”
    print(fit)
"""


def export_script(
    project: Project, result: Result, path: str | os.PathLike[str], task: Task | None = None
) -> Path | None:
    """Write a script that repeats `result`, reading the source file if that still can be.

    Pins, and data that no file holds, go into a new project beside it, whose path is returned.
    This reads the source again, so the window calls it in the worker.
    """
    path, task = Path(path), task or Task()
    source = project.source.path if _source_is_unchanged(project, task.part(0, 0.7)) else None
    tested = result.analysis.validation.scheme == "test-table" and project.test_table is not None
    lines, data_path = [], None
    pins = project.pinned if result.analysis.style.paper.pinned else ()
    if source is None or tested or pins:
        data_path = _unused_name(path, "data", SUFFIX)
        data = replace(project, saved=None, pinned=pins)
        save_project(data, data_path, task.part(0.7, 1))
        lines.append(f"saved = rg.load_project(here / {data_path.name!r})")

    if source is None:
        lines.append("table = saved.table")
    else:
        options = project.source.options.model_dump(exclude_defaults=True)
        given = "".join(f", {name}={value!r}" for name, value in options.items())
        lines.append(f"table = rg.read(here / {_relative(source, path)!r}{given})")
        if stack := project.sheet.stack:
            lines.append(f"table = rg.stack(table, {list(stack.columns)!r})")
    lines += ["", "fit = rg.fit(", "    table,"]
    for name, value in _arguments(result, project.sheet.computed).items():
        literal = pformat(value, width=90 - len(name), compact=True, sort_dicts=False)
        remark = "  # rows, counted from 0" if name == "exclude" else ""
        lines.append(f"    {name}={literal},{remark}".replace("\n", "\n" + " " * (len(name) + 5)))
    if tested:
        lines.append("    test=saved.test_table,")
    figure = _unused_name(path, "figure", ".pdf").name
    drawing = f"    fit.export_figure(here / {figure!r}{', saved.pinned' * bool(pins)})\n"
    write_file(path, OPENING + "\n".join(lines) + CLOSING + drawing)
    return data_path


def _arguments(result: Result, computed: dict[str, str]) -> dict[str, Any]:
    analysis, dataset = result.analysis, result.fit.dataset
    roles, validation = dataset.roles, analysis.validation
    used = (roles.target, *roles.features)
    cv = {"scheme": validation.scheme, **validation.model_dump(exclude_defaults=True)}
    arguments = {
        "compute": computed,
        "where": analysis.where,
        "target": roles.target,
        "features": list(roles.features),
        "method": analysis.method,
        "params": analysis.params,
        "roles": roles.others,
        "weight_rule": roles.weight_rule,
        "transforms": {name: how for name, how in roles.transforms.items() if name in used},
        "reference": {
            name: level
            for name, level in roles.references.items()
            if name in used and level in dataset.table.column(name).levels
        },
        "exclude": dataset.excluded.tolist(),
        "gaps": analysis.gaps != "auto" and analysis.gaps,
        "derive": {
            q.name: q.expression
            for q in derive_from(result.fit, analysis.derived)
            if not q.error and q.name in analysis.derived
        },
        "style": analysis.style.model_dump(mode="json", exclude_defaults=True),
        "cv": cv if _can_be_split(result) else None,
    }
    given = {name: value for name, value in arguments.items() if value}
    if names_unseen_labels(dataset.table, analysis.where):  # it was written for another file
        given["check_labels"] = False
    return given


def _can_be_split(result: Result) -> bool:
    """The window shows a fit that cannot be validated, whereas `fit` would refuse it."""
    validation = result.analysis.validation
    if validation.scheme in ("none", "test-table"):
        return False
    try:
        split([result.fit.dataset], validation)
    except RegressError:
        return False
    return True


def _source_is_unchanged(project: Project, task: Task) -> bool:
    if project.source.path is None:
        return False
    from regress_core.opening import read_table

    try:
        table = read_table(project.source.path, project.source.options, task)
        if stack := project.sheet.stack:
            table = Stack.of(table, stack.columns).apply(table)
        return _same_values(table, project.sheet.uncomputed.table)
    except RegressError:
        return False


def _same_values(first: Table, second: Table) -> bool:
    return first.names == second.names and all(
        (a.kind, a.levels) == (b.kind, b.levels) and np.array_equal(a.values, b.values, True)
        for a, b in zip(first.columns, second.columns, strict=True)
    )


def _unused_name(script: Path, what: str, suffix: str) -> Path:
    """The user agreed to replace the script, but no other file."""
    names = (f"{script.stem}-{what}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
    return next(script.parent / name for name in names if not os.path.lexists(script.parent / name))


def _relative(source: Path, script: Path) -> str:
    try:
        return Path(os.path.relpath(source.resolve(), script.parent.resolve())).as_posix()
    except ValueError:  # another drive
        return source.as_posix()
