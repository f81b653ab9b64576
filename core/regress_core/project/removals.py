"""What an edit would take with it, for the question that comes first."""

from collections.abc import Sequence

from regress_core.base.formatting import listing
from regress_core.project.project import Project


def describe_removals(old: Project, new: Project, others: Sequence[str], meant: str = "") -> str:
    """A sentence, if `new` lacks anything. `meant` is the column that was to go."""
    before, after = old.analysis, new.analysis
    kept = {*new.sheet.computed, meant}
    lost = [f"the computed “{name}”" for name in old.sheet.computed if name not in kept]
    lost += others
    lost += [f"the filter {before.where}"] * (after.where != before.where)
    lost += [f"the quantity “{name}”" for name in before.derived if name not in after.derived]
    return f"This also removes {listing(lost, len(lost))}." if lost else ""
