"""Edits to a project's rows and columns that its analyses have to follow."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.contract.method import MethodInfo
from regress_core.contract.role import OWN_ROLES
from regress_core.expressions.terms import Piece, write_terms
from regress_core.project.analysis import Analysis, default_method
from regress_core.project.computed import filter_if_possible
from regress_core.project.naming import is_preset
from regress_core.project.project import Project
from regress_core.project.reloading import Carried
from regress_core.project.removals import describe_removals
from regress_core.project.renaming import mentions, renamed
from regress_core.project.suggestions import is_yes_or_no
from regress_core.project.term_edits import terms_in
from regress_core.sheet import editing
from regress_core.sheet.column_steps import ChangeColumns, named_like
from regress_core.sheet.computing import sources_of
from regress_core.sheet.options import Kind
from regress_core.sheet.rows import RowSet
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Table

Methods: TypeAlias = Mapping[str, MethodInfo]


def delete_rows(project: Project, rows: Array) -> Project:
    gone = project.table.ids_of(rows)

    def follow(analysis: Analysis) -> Analysis:
        ids = analysis.excluded.ids
        return analysis.changed(excluded=RowSet.of(ids[~np.isin(ids, gone)]))

    return _following(project, editing.delete_rows(project.sheet, rows), follow)


def rename_column(project: Project, methods: Methods, old: str, text: str) -> Project:
    table = project.table
    if (new := editing.checked_name(table, text, old)) == old:
        return project

    def follow(analysis: Analysis) -> Analysis:
        return renamed(analysis, methods.get(analysis.method), table, old, new)

    project = _following(project, editing.rename_column(project.sheet, old, new), follow)
    test = project.test_table and named_like(table, project.test_table)
    if test and (column := test.find_column(old)):
        step = ChangeColumns(deleted=(new,) * (new != column.name), renamed={column.name: new})
        return replace(project, test_table=step.apply(test))
    return project


def delete_column(project: Project, methods: Methods, name: str) -> Carried:
    """Whatever cannot do without it goes too."""
    table = project.table
    column = table.column(name)
    made = [n for n in project.sheet.computed if n != name and column in sources_of(table, [n])]
    sheet = editing.delete_columns(project.sheet, [*made, name])
    return _adapted(project, methods, sheet, [name, *made])


def retype_column(project: Project, methods: Methods, name: str, kind: Kind) -> Carried:
    return _adapted(project, methods, editing.retype_column(project.sheet, name, kind), [name])


def _following(project: Project, sheet: Sheet, follow: Callable[[Analysis], Analysis]) -> Project:
    """On `sheet`, with every analysis changed alike, and so the settings of the other methods."""
    others = {
        method: follow(project.analysis.changed(method=method, params=params)).params
        for method, params in project.params_by_method.items()
    }
    project = project.with_sheet(sheet)
    pinned = tuple(replace(p, analysis=follow(p.analysis), features=()) for p in project.pinned)
    analysis = follow(project.analysis)
    return replace(project, analysis=analysis, pinned=pinned, params_by_method=others)


def _adapted(project: Project, methods: Methods, sheet: Sheet, names: Sequence[str]) -> Carried:
    """The columns `names` have gone from `sheet`, or are of another kind."""
    table, before = sheet.table, project.analysis

    def follow(analysis: Analysis) -> Analysis:
        return _suited(analysis, methods.get(analysis.method), table, names)

    def survives(old: Analysis) -> bool:
        """A pin that lost a column or its formula would be another fit under the same name."""
        new = follow(old) if _can_be_target(table, old.roles.target) else None
        model = attrgetter("roles.columns", "where", "params")
        return new is not None and model(new) == model(old)

    kept = tuple(pin for pin in project.pinned if survives(pin.analysis))
    lost = [f"the pin “{pin.name}”" for pin in project.pinned if pin not in kept]
    changed = _following(replace(project, pinned=kept), sheet, follow)
    after = changed.analysis
    for each in (before.method, *project.params_by_method):
        if (method := methods.get(each)) and method.naming and method.naming.syntax == "formula":
            was, now = (
                p.with_method(each).analysis.params.get(method.naming.parameter)
                for p in (project, changed)
            )
            lost += [f"the formula {was}"] * (was != now)
    old, new = project.table.find_column(before.roles.target), table.column(after.roles.target)
    if old and old.name != new.name and is_yes_or_no(old) != is_yes_or_no(new):
        roles = after.roles
        changed = changed.with_method(default_method(new, len(roles.features), roles.others))
    return Carried(changed, describe_removals(project, changed, lost, meant=names[0]))


def _suited(
    analysis: Analysis, method: MethodInfo | None, table: Table, names: Collection[str]
) -> Analysis:
    roles = analysis.roles
    declared = (*(method.roles if method else ()), *OWN_ROLES)
    need_numbers = {role.name for role in declared if role.kind == "number"}
    target, features = roles.target, [name for name in roles.features if name in table.names]
    if not _can_be_target(table, target):
        numbers = [name for name in (*table.names, *features) if _is_number(table, name)]
        if not numbers:
            raise InputError(f"{quoted([target])} is the target, and no other column could be.")
        target, features = numbers[-1], [*features, *{target} & {*table.names}]
    others = {
        role: name
        for role, name in roles.others.items()
        if name != target and (_is_number(table, name) or role not in need_numbers)
    }
    roles = roles.changed(
        target=target,
        features=[name for name in features if name != target],
        others={role: name for role, name in others.items() if name in table.names},
        transforms={n: how for n, how in roles.transforms.items() if _is_number(table, n)},
        references={n: level for n, level in roles.references.items() if n not in names},
    )
    changed = [name for name in analysis.roles.features if name in names or name == target]
    params, derived = analysis.params, dict(analysis.derived)
    naming = method.naming if method else None
    if method and naming and isinstance(text := params.get(naming.parameter), str):
        if naming.syntax == "terms":
            params = {**params, naming.parameter: _suited_terms(text, table, names, target)}
        elif is_preset(text, method) or not any(mentions(text, name) for name in changed):
            changed = []
        else:  # or the name would pass for a parameter
            params, derived = {**params, naming.parameter: naming.default}, {}
    for name, expression in analysis.derived.items():
        if any(mentions(expression, each) for each in changed):
            derived.pop(name, None)
            changed.append(name)
    where = filter_if_possible(table, analysis.where)
    return analysis.changed(roles=roles, where=where, params=params, derived=derived)


def _suited_terms(text: str, table: Table, names: Collection[str], target: str) -> str:
    """Without the terms of a column that has gone. One of another kind enters plainly."""
    terms = terms_in(text) or []
    if not any(piece.name in (*names, target) for term in terms for piece in term):
        return text
    usable = {*table.names} - {target}
    kept = (term for term in terms if all(piece.name in usable for piece in term))
    return write_terms(tuple(Piece(p.name) if p.name in names else p for p in t) for t in kept)


def _is_number(table: Table, name: str) -> bool:
    return name in table.names and table.column(name).kind == "number"


def _can_be_target(table: Table, name: str) -> bool:
    return _is_number(table, name) or (name in table.names and is_yes_or_no(table.column(name)))
