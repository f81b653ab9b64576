"""The rows that a fit uses, as the numbers that a method sees."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import with_progress
from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.role import GROUP, Role
from regress_core.fitting.calendar import find_calendar
from regress_core.fitting.coding import TRANSFORMS, Coder, Coding
from regress_core.fitting.learned_coding import learn_features, learn_groups
from regress_core.fitting.target import learn_target, weigh_by_size
from regress_core.fitting.used_rows import carried_roles
from regress_core.fitting.weights import (
    known_errors,
    weight_source,
    weights_of,
)
from regress_core.project.analysis import Scope
from regress_core.sheet.table import Column, Table
from regress_core.solvers.jobs import run_jobs

MAX_DESIGN_CELLS = 600_000_000
MAX_DESIGN_COLUMNS = 5_000
MAX_WIDE_COLUMNS, WIDE_ROWS = 10_000, 2_000  # spectra have more columns, and few rows
MAX_GROUPS = 5_000
THREADED_ROWS, COLUMNS_AT_ONCE = 200_000, 4


class CodedRows(NamedTuple):
    """The fields of a `Dataset` that coding gives."""

    coding: Coding
    data: Data
    observed: Array
    warnings: tuple[str, ...]


def code_rows(
    table: Table, scope: Scope, selection: Array | slice, task: Task, outcomes: tuple[str, ...] = ()
) -> CodedRows:
    """With a coding learned from these rows alone, but for any `outcomes` of the target."""

    def refuse(column: Column, bad: Array, rule: str) -> InputError:
        row = int(np.arange(table.n_rows)[selection][np.argmax(bad)])
        value = format_number(column.values[row], 6)
        return InputError(f"{rule}, but “{column.name}” is {value} in {table.locate(row)}.")

    roles = scope.roles
    target, *features = map(table.column, (roles.target, *roles.features))
    coder, observed = learn_target(table, scope, selection, outcomes)
    coders = [coder, *learn_features(features, scope, selection, len(observed), task.part(0, 0.4))]
    for coder, column in zip(coders, [target, *features], strict=True):
        if coder.transform and not np.isfinite(coder.encode(np.array(coder.low))):
            rule = f"{coder.coded_names[0]} needs values {TRANSFORMS[coder.transform].needs}"
            values = coder.read(table, selection)
            raise refuse(column, np.isfinite(values) & ~np.isfinite(coder.encode(values)), rule)
    if GROUP.name in roles.others:
        features.append(group := table.column(roles.others[GROUP.name]))
        coders.append(learn_groups(group, group.values[selection]))
    coding = Coding(target=coders[0], features=tuple(coders[1:]))
    _check_size(coding, len(observed))

    weights = weights_of(table, roles, selection)
    if weights is not None and (bad := ~(np.isfinite(weights) & (weights > 0))).any():
        raise refuse(
            weight_source(table, roles) or target, bad, "Weights must be positive and finite"
        )
    x = _encode(coding, features, selection, len(observed), task.part(0.4, 1))
    data = Data(
        x,
        coding.target.encode(observed),
        weigh_by_size(weights, coding.target, table, selection),
        names=coding.names,
        predictors=coding.layout,
        target=coding.target.coded_names[0],
        categories=[
            coder.name if coder.kind == "category" or place else None
            for coder in coding.features
            for place in range(coder.width)
        ],
        roles={
            role.name: _role_values(role, column.values[selection])
            for role, column in carried_roles(table, scope)
        }
        | known_errors(table, roles, selection),
        calendar=find_calendar(coding, lambda name: table.column(name).values[selection], x),
    )
    constant = [coder.name for coder in coding.features if not coder.width]
    if len(constant) == len(coding.predictors):
        raise InputError(f"No predictor is left: every row has the same {quoted(constant)}.")
    flat = [f"Dropped “{name}”: it is the same in every row." for name in constant]
    flat += [
        f"No row that is used has “{wanted}”, so “{coder.name}” is measured against "
        f"“{coder.levels[0]}”."
        for coder in coding.features
        if coder.levels
        and (wanted := roles.references.get(coder.name)) not in (None, coder.levels[0])
    ]
    if coding.target.low == coding.target.high:
        flat.append(f"The target “{coding.target.name}” never varies: there is nothing to explain.")
    return CodedRows(coding, data, observed, tuple(flat))


def _encode(
    coding: Coding, columns: Sequence[Column], selection: Array | slice, n_rows: int, task: Task
) -> Array:
    """Each column is selected afresh, since keeping them all would double the memory."""

    def write(coder: Coder, column: Column, block: Array, task: Task) -> None:
        coder.write(coder.recode(column, column.values[selection]), block)

    x, blocks = coding.empty_rows(n_rows)
    jobs = [partial(write, *each) for each in zip(coding.features, columns, blocks, strict=True)]
    if n_rows >= THREADED_ROWS:
        run_jobs(jobs, task, at_once=COLUMNS_AT_ONCE)
    else:
        for job in with_progress(jobs, task):
            job(task)
    return x


def _check_size(coding: Coding, n_rows: int) -> None:
    if (group := coding.group) and len(group.levels) > MAX_GROUPS:
        raise InputError(
            f"“{group.name}” makes {len(group.levels):,} groups, past the limit of {MAX_GROUPS:,}."
        )
    width = sum(len(c.levels) - 1 if c.kind == "category" else 1 for c in coding.predictors)
    most = MAX_WIDE_COLUMNS if n_rows <= WIDE_ROWS else MAX_DESIGN_COLUMNS
    if width > most or width * n_rows > MAX_DESIGN_CELLS:
        widest = max(coding.predictors, key=lambda coder: len(coder.levels))
        cause = f" “{widest.name}” has {len(widest.levels):,} levels." if widest.levels else ""
        raise InputError(
            f"These predictors make {n_rows:,} rows × {width:,} columns, past the limit of "
            f"{most:,} columns and {MAX_DESIGN_CELLS:,} cells.{cause}"
        )


def _role_values(role: Role, values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1] if role.kind == "label" else np.array(values)
