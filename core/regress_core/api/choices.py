"""From the keywords of `fit` and `compare` to a `Project`."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from regress_core.api.arguments import (
    Scheme,
    TableLike,
    open_table,
    parse_validation,
    read,
    validated,
)
from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.role import GROUP
from regress_core.expressions.rows import words_in
from regress_core.project.analysis import Analysis, default_method
from regress_core.project.error_columns import choose_with_errors, refusal_as_weights
from regress_core.project.gaps import GapRule
from regress_core.project.project import Project, Source
from regress_core.project.replicates import find_stack, suggest_for
from regress_core.project.roles import Roles, Transform, WeightRule
from regress_core.project.trials_column import choose_with_trials
from regress_core.project.validation import Repeats, Validation
from regress_core.sheet.filtering import checked_filter
from regress_core.sheet.names import find_name
from regress_core.sheet.rows import RowSet
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack
from regress_core.sheet.table import Table

Names: TypeAlias = str | Iterable[str]
Stacking: TypeAlias = Iterable[str] | bool | None


class Started(NamedTuple):
    """A `project` with the default method, and the `validation` if any was asked for.

    `frame` is as in `OpenedTable`.
    """

    project: Project
    validation: Validation | None
    frame: object


def start_project(
    data: TableLike,
    target: str | None,
    features: Names | None,
    task: Task,
    seeks_trials: bool = False,
    /,
    *,
    weights: str | None = None,
    weight_rule: WeightRule | None = None,
    sigma: str | None = None,
    sigma_x: str | None = None,
    cluster: str | None = None,
    group: str | None = None,
    roles: Mapping[str, str] | None = None,
    transforms: Mapping[str, Transform] | None = None,
    stack: Stacking = None,
    compute: Mapping[str, str] | None = None,
    where: str | None = None,
    check_labels: bool = True,
    reference: Mapping[str, str] | None = None,
    exclude: Iterable[int] = (),
    gaps: GapRule = "auto",
    cv: Scheme = None,
    repeats: Repeats | None = None,
    test: "TableLike | None" = None,
    **read_options: Any,
) -> Started:
    """These are the keywords that `fit` and `compare` share. `fit` says what they mean.

    If it `seeks_trials`, a column may take that role by its name.
    """
    validation = parse_validation(cv, repeats, has_test=test is not None)
    opened = open_table(data, read_options, task)
    test_table = None if test is None else read(test, task=task.quiet(), **read_options)
    others = _merge_roles(
        roles, group=group, weights=weights, sigma=sigma, sigma_x=sigma_x, cluster=cluster
    )
    # str(), since a frame's columns may be labelled with numbers.
    target, names = None if target is None else str(target), _names(features)
    named = [str(name) for name in (*(names or ()), *others.values())]

    before, notes = Sheet.of(opened.table), tuple[str, ...]()
    table, computed = before.original, before.computed | _expressions(compute)
    if stack is None or stack is True:
        step = _find_stack(table, target, [*named, *map(str, transforms or ())], computed, where)
    else:
        step = _given_stack(table, stack)
    sheet = Sheet(table, (*filter(None, [step]), *before.steps))
    sheet = sheet.computing(computed, check_labels=check_labels)
    rows = _positions(exclude, table)
    if step:
        target, width = step.target if target is None else target, len(step.columns)
        if names is None:
            _, names, notes = suggest_for(table, step, named)
        if step.grouping and step.grouping not in named:
            others.setdefault(GROUP.name, step.grouping)
        rows = (width * rows[:, None] + np.arange(width)).ravel()

    table = sheet.table
    chosen, more = _choose_roles(
        table, target, names, others, weight_rule, transforms, reference, seeks_trials
    )
    choices = {
        "roles": chosen,
        "excluded": RowSet.of(table.ids_of(rows)),
        "where": checked_filter(table, where or "", check_labels=check_labels),
        "method": default_method(table.column(chosen.target), len(chosen.features), chosen.others),
        "gaps": gaps,
        "validation": validation or Validation(repeats=repeats or "auto"),
    }
    source = Source(opened.source, opened.options, notes=(*notes, *more))
    test_table = test_table and sheet.stack_alike(test_table)
    project = Project(sheet, validated(Analysis, choices), source, test_table)
    return Started(project, validation, opened.frame)


def _names(given: Names | None) -> Sequence[str] | None:
    if given is None:
        return None
    if not (names := [given] if isinstance(given, str) else [str(name) for name in given]):
        raise InputError("“features” is empty. Name a predictor, or leave the choice to Regress.")
    return names


def _merge_roles(roles: Mapping[str, str] | None, **own: str | None) -> dict[str, str]:
    """`roles`, with those of Regress's `own` that came by their keywords."""
    if not isinstance(roles, Mapping | None):
        raise InputError('“roles” gives each role its column, as in {"exposure": "years"}.')
    own = {role: column for role, column in own.items() if column is not None}
    if twice := sorted(own.keys() & (roles or {}).keys()):
        raise InputError(f"The role {quoted(twice)} is given twice.")
    return {role: name for role, name in {**(roles or {}), **own}.items() if name is not None}


def _expressions(compute: Mapping[str, str] | None) -> dict[str, str]:
    given = compute or {}
    if not isinstance(given, Mapping) or not all(isinstance(t, str) for t in chain(*given.items())):
        raise InputError('“compute” gives each new column its expression, as in {"r": "1/x"}.')
    return dict(given)


def _find_stack(
    table: Table,
    target: str | None,
    named: Sequence[str],
    computed: Mapping[str, str],
    where: str | None,
) -> Stack | None:
    """Replicates side by side, unless the caller has named another target or one of them."""
    if (target is not None and table.find_column(target)) or not (step := find_stack(table)):
        return None
    spoken_for = set[str]().union(*map(words_in, [*computed.values(), str(where or "")]))
    if target in computed and step.target not in spoken_for:
        return None
    spoken_for |= {column.name for column in map(table.find_column, named) if column}
    return step if spoken_for.isdisjoint(step.columns) else None


def _given_stack(table: Table, stack: Iterable[str] | Literal[False]) -> Stack | None:
    if isinstance(stack, str):
        raise InputError("“stack” takes a list of two or more columns.")
    columns = [] if stack is False else [str(name) for name in stack]
    return Stack.of(table, columns) if columns else None


def _choose_roles(
    table: Table,
    target: str | None,
    features: Sequence[str] | None,
    others: Mapping[str, str],
    weight_rule: WeightRule | None,
    transforms: Mapping[str, Transform] | None,
    reference: Mapping[str, str] | None,
    seeks_trials: bool,
) -> tuple[Roles, tuple[str, ...]]:
    """With sentences on the columns that were passed over."""
    found = {role: _role_column(table, role, name) for role, name in others.items()}
    by_column = {table.column(str(name)).name: how for name, how in (transforms or {}).items()}
    quantal = (
        seeks_trials and not weight_rule and choose_with_trials(table, target, features, found)
    )
    if quantal and by_column.keys() <= {*quantal[0].features}:
        choice, found = quantal
    else:
        choice, found = choose_with_errors(
            table, target, features, found, weighted=bool(weight_rule)
        )
    if "weights" in found and (refusal := refusal_as_weights(found["weights"], choice.target)):
        raise InputError(refusal)
    if unused := [name for name in by_column if name not in (choice.target, *choice.features)]:
        raise InputError(f"Cannot transform {quoted(unused)}: not the target or a predictor.")
    fields = {
        "target": choice.target,
        "features": choice.features,
        "others": found,
        "weight_rule": weight_rule,
        "transforms": by_column,
        "references": _references(table, reference),
    }
    return validated(Roles, fields), choice.notes


def _role_column(table: Table, role: str, name: object) -> str:
    if not isinstance(name, str | int) or isinstance(name, bool):
        raise InputError(f"“{role}” is the name of a column. Add the {role} to the table.")
    return table.column(str(name)).name


def _positions(exclude: Iterable[int], table: Table) -> Array:
    rows, n_rows = set(), table.n_rows
    try:
        if hasattr(exclude, "__len__") and (mask := np.asarray(exclude)).dtype == bool:
            if mask.shape != (n_rows,):
                raise InputError(f"“exclude” masks {mask.size:,} rows, but there are {n_rows:,}.")
            return np.flatnonzero(mask)
        for row in map(operator.index, exclude):
            if not 0 <= row < n_rows:
                side = "before the first" if row < 0 else "after the last"
                raise InputError(f"Cannot exclude a row {side}: {table.name} has {n_rows:,} rows.")
            rows.add(row)
    except TypeError:
        raise InputError("“exclude” takes a list of row positions, or a mask.") from None
    return np.array(sorted(rows), dtype=np.intp)


def _references(table: Table, reference: Mapping[str, str] | None) -> dict[str, str]:
    if not isinstance(reference, Mapping | None):
        raise InputError('“reference” gives a category its level, as in {"soil": "loam"}.')
    levels = {}
    for name, level in (reference or {}).items():
        column = table.column(str(name))
        if column.kind != "category":
            raise InputError(
                f"“{column.name}” is not a category, so it has no reference level. "
                f"To read it as one, give --type {column.name}=category."
            )
        if (position := find_name(str(level), column.levels)) is None:
            known = quoted(column.levels, limit=30)
            raise InputError(f"“{column.name}” has no level “{level}”. It has {known}.")
        levels[column.name] = column.levels[position]
    return levels
