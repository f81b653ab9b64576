"""An analysis without its data, to be done again on another table."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from regress_core.project.analysis import Analysis
from regress_core.project.computed import filter_if_possible
from regress_core.project.project import Project, Source
from regress_core.project.replicates import find_stack
from regress_core.project.validation import Validation
from regress_core.sheet.column_steps import PLURALS, ChangeColumns, Retype
from regress_core.sheet.computing import sources_of
from regress_core.sheet.filtering import filter_columns
from regress_core.sheet.options import Kind, ReadOptions
from regress_core.sheet.rows import RowSet
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack
from regress_core.sheet.steps import AddRows, DeleteRows, EditCells, Step
from regress_core.sheet.table import Column, Table

# These belong to their rows, and never move to others.
ROW_STEPS = (AddRows, EditCells, DeleteRows)


class Heading(NamedTuple):
    """A column of a file. One whose type a step changes may come as any `kind`."""

    name: str
    kind: Kind | None
    unit: str


@dataclass(frozen=True)
class Recipe:
    """All of a project that does not depend on its rows. `headings` are those of its file.

    `sources` are those of them that the computed columns and the filter are made from.
    """

    headings: tuple[Heading, ...]
    options: ReadOptions
    steps: tuple[Step, ...]
    analysis: Analysis
    sources: tuple[str, ...]

    @classmethod
    def of(cls, project: Project) -> "Recipe":
        analysis = project.analysis.changed(excluded=RowSet())
        if analysis.validation.scheme == "test-table":  # whose rows went with the old ones
            analysis = analysis.changed(validation=Validation())
        table, original = project.table, project.sheet.original
        filtering = filter_columns(table, filter_if_possible(table, analysis.where))
        used = sources_of(table, [*project.sheet.computed, *(c.name for c in filtering)])
        names = {step.column for step in project.sheet.steps if isinstance(step, Retype)}
        retyped = {c.former or c.name for c in table.columns if c.name in names}
        return cls(
            tuple(
                Heading(c.name, None if c.name in retyped else c.kind, c.unit)
                for c in original.columns
            ),
            project.source.options,
            tuple(step for step in project.sheet.steps if not isinstance(step, ROW_STEPS)),
            analysis,
            tuple(column.name for column in used if column.name in original.names),
        )

    def has_columns_of(self, table: Table) -> bool:
        """In any order, and in any case."""
        found = {table.find_column(heading.name) for heading in self.headings}
        return found == set(table.columns)

    def is_like(self, other: "Recipe") -> bool:
        return (self.steps, self.analysis) == (other.steps, other.analysis)

    def follow(self, table: Table, source: Source | None = None) -> Project:
        """The same steps and analysis on `table`, or an `InputError` that says what it lacks."""
        headings = {table.find_column(heading.name): heading for heading in self.headings}
        headings |= {table.column(h.name): h for h in self.headings if h.name in table.names}
        columns = (_like(column, headings.get(column)) for column in table.columns)
        table = replace(table, columns=tuple(columns))
        for name in self.sources:
            table.column(name)  # which names an absent one more plainly than a parser would
        sheet = Sheet(table, tuple(_for_table(step, table) for step in self.steps))
        for name in self.analysis.roles.columns:
            sheet.table.column(name).check_usable()
        return Project(sheet, self.analysis, source or Source())


def _like(column: Column, heading: Heading | None) -> Column:
    """Under its old name. It refuses to be used if it would change what the estimates mean."""
    if heading is None:
        return column
    refusal = ""
    if column.unit and heading.unit and column.unit != heading.unit:
        refusal = f"“{column.name}” is in {column.unit}, but the analysis is for {heading.unit}."
    elif heading.kind and column.kind != heading.kind:
        refusal = (
            f"“{column.name}” holds {PLURALS[column.kind]}, "
            f"but the analysis is for {PLURALS[heading.kind]}."
        )
    return replace(column, name=heading.name, refusal=column.refusal or refusal)


def _for_table(step: Step, table: Table) -> Step:
    """Another table may bring a column that was added by hand, and more or fewer replicates."""
    if isinstance(step, ChangeColumns):
        return step.changed(added=step.suited_to(table).added)
    if not (isinstance(step, Stack) and step.automatic):
        return step
    found = find_stack(table)
    return found if found and (found.target, found.group) == (step.target, step.group) else step
