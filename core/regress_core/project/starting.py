"""The analysis with which a sheet is first shown."""

from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count
from regress_core.contract.role import GROUP
from regress_core.project.analysis import Analysis, default_method
from regress_core.project.computed import computed_like, filter_if_possible
from regress_core.project.error_columns import choose_with_errors
from regress_core.project.project import Project, Source
from regress_core.project.removals import describe_removals
from regress_core.project.replicates import suggest_for
from regress_core.project.roles import Roles
from regress_core.project.trials_column import choose_with_trials
from regress_core.sheet.column_steps import ChangeColumns, Retype
from regress_core.sheet.editing import blank_sheet
from regress_core.sheet.rows import RowSet
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack


def start_project(sheet: Sheet, source: Source) -> Project:
    """With the suggested columns and the default method."""
    stack, table = sheet.stack, sheet.table
    if stack and not any(isinstance(step, ChangeColumns | Retype) for step in sheet.open_steps):
        found = suggest_for(sheet.unstacked.table, stack)
        others = {GROUP.name: stack.grouping} if stack.grouping else {}
    else:
        found, others = choose_with_trials(table) or choose_with_errors(table)
    roles = Roles(target=found.target, features=found.features, others=others)
    method = default_method(table.column(found.target), len(found.features), others)
    analysis = Analysis(roles=roles, method=method)
    return Project(sheet, analysis, replace(source, notes=found.notes))


def blank_project() -> Project:
    """An empty x and y, to type in."""
    sheet, roles = blank_sheet(), Roles(target="y", features=("x",))
    return Project(sheet, Analysis(roles=roles, method=default_method(sheet.table.column("y"), 1)))


def restacked(project: Project, stack: Stack | None) -> Project:
    """With this stack, or none. Its columns and rows are new, so the fit is set up afresh.

    The method stays if there are as many predictors as before. Exclusions follow their rows.
    """
    sheet = project.sheet.unstacked
    sheet = computed_like(project.sheet, sheet.then(stack) if stack else sheet)
    fresh, old = start_project(sheet, project.source), project.analysis
    where = filter_if_possible(sheet.table, old.where)

    def carried(excluded: RowSet) -> RowSet:
        ids = _unstacked_ids(project.sheet, excluded)
        width = len(stack.columns) if stack else 1
        return RowSet.of((width * ids[:, None] + np.arange(width)).ravel())

    analysis = fresh.analysis.changed(
        excluded=carried(old.excluded), where=where, gaps=old.gaps, validation=old.validation
    )
    if len(analysis.roles.features) == len(old.roles.features):
        analysis = analysis.changed(method=old.method, params=old.params, derived=old.derived)
    pinned = tuple(
        replace(p, analysis=p.analysis.changed(excluded=carried(p.analysis.excluded)), model=None)
        for p in project.pinned
    )
    project = replace(project, sheet=sheet, source=fresh.source, saved=None, pinned=pinned)
    return project.with_analysis(analysis)


def lost_in_restacking(old: Project, new: Project) -> str:
    """A sentence on the work that `restacked` could not keep, if there is any."""
    lost = []
    if stack := old.sheet.stack:
        lost += ["the edits made since stacking"] * bool(old.sheet.uncomputed.open_steps)
        ids: set[int] = set()
        for analysis in (old.analysis, *(pin.analysis for pin in old.pinned)):
            excluded, whole = analysis.excluded.ids, _unstacked_ids(old.sheet, analysis.excluded)
            ids.update(excluded[~np.isin(excluded // len(stack.columns), whole)].tolist())
        lost += [f"the exclusion of {count(len(ids), 'single value')}"] * bool(ids)
    return describe_removals(old, new, lost)


def _unstacked_ids(sheet: Sheet, rows: RowSet) -> Array:
    """The ids, before any stack, of the rows that have all their values among `rows`."""
    if sheet.stack is None:
        return rows.ids
    width = len(sheet.stack.columns)
    ids, counts = np.unique(rows.ids // width, return_counts=True)
    return np.asarray(ids[(counts == width) & (sheet.unstacked.table.find_ids(ids) >= 0)])


def stacked_like(old: Project, fresh: Project) -> Project:
    """`fresh`, a new reading of the source of `old`, with its columns stacked as they were."""
    before, now = old.sheet.stack, fresh.sheet.stack
    if before and before.automatic and now:  # which may have found more replicates
        return fresh
    wanted = before if before and before.suits(fresh.sheet.original) else None
    if wanted == now:
        return fresh
    try:
        return restacked(fresh, wanted)
    except InputError:  # a column no longer holds numbers, or has another unit
        return fresh
