"""Calibration of many measurements at once: one x, with its interval, for each row of a table."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.errors import InputError
from regress_core.base.formatting import listing
from regress_core.base.strict_json import strict_json
from regress_core.base.task import Task
from regress_core.fitting.coding import Coder, Coding
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.members import member_called, members_of
from regress_core.prediction.calibration import ROOT_NOTES, Curve, check_invertible, remark_on_band
from regress_core.prediction.limits import Limits, limits_by_group
from regress_core.prediction.readings import averaged, replicate_names
from regress_core.prediction.reasons import (
    Reasons,
    describe_range,
    explain_unusable,
    write_value,
)
from regress_core.prediction.roots import bisect, judge_crossings
from regress_core.prediction.rows import (
    ReadLabels,
    conform,
    with_labels,
)
from regress_core.sheet.column_steps import named_like
from regress_core.sheet.options import NO_HEADER
from regress_core.sheet.table import Table

CHUNK_ROWS = 2_048
BELOW = ("", "LOQ", "LOD")


@dataclass(frozen=True, eq=False)
class Unknowns:
    """Measurements read back: the x at which the curve has each y, in the predictor's units.

    NaN is a blank, and an open end is infinite. `below` has a position in `BELOW`: the lowest of
    the `limits` that x falls short of. Row i's warning is `reasons[reason_of_row[i]]`.
    """

    predictor: Coder
    level: float
    x: Array
    lower: Array
    upper: Array
    out_of_range: Array
    below: Array
    reason_of_row: Array
    reasons: tuple[str, ...]
    limits: tuple[Limits, ...]
    notes: tuple[str, ...]

    def warning(self, row: int) -> str | None:
        return self.reasons[self.reason_of_row[row]] or None

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `regress predict --inverse --json`."""
        columns = {
            **{name: strict_json(getattr(self, name)) for name in ("x", "lower", "upper")},
            "warning": [self.warning(row) for row in range(len(self.x))],
            "out_of_range": self.out_of_range.tolist(),
            "below": [BELOW[place] or None for place in self.below.tolist()],
        }
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return {"rows": rows, "limits": [each.to_dict() for each in self.limits]}


def inverted(dataset: Dataset) -> Dataset:
    """With the columns that unknowns bring, the measured y and any group, as its features."""
    coding, target = dataset.coding, dataset.coding.target
    check_invertible(coding)
    if target.levels or target.per:
        raise InputError(
            f"Unknowns need a measured amount, which “{target.predicted_name}” is not."
        )
    features = (target, *filter(None, [coding.group]))
    return replace(dataset, coding=Coding(target=coding.predictors[0], features=features))


def as_measurements(table: Table, dataset: Dataset, read_labels: ReadLabels) -> Table:
    """`table` as `with_labels` gives it. With no header, its only numbers are the measured y."""
    coding = inverted(dataset).coding
    numbers = [column for column in table.columns if column.kind == "number"]
    if table.reading.options.header_row == NO_HEADER and len(numbers) == 1:
        named = replace(numbers[0], name=coding.features[0].name)
        return replace(table, columns=tuple(named if c is numbers[0] else c for c in table.columns))
    if coding.group and not named_like(dataset.table, table).find_column(coding.group.name):
        coding = coding.changed(features=coding.predictors)
    if names := replicate_names(table, dataset):
        readings = [coding.features[0].changed(name=name) for name in names]
        coding = coding.changed(features=(*readings, *coding.features[1:]))
    return with_labels(table, replace(dataset, coding=coding), read_labels)


def read_unknowns(
    fit: Fit,
    table: Table,
    level: float = 0.95,
    replicates: int = 1,
    group: str | None = None,
    task: Task | None = None,
) -> Unknowns:
    """Solve curve(x) = y for each row of `table`, whose y is the mean of `replicates` readings.

    Readings that stand side by side are averaged, and the row's interval allows for their number.
    A fit by group reads each row's own curve or, if `table` has no such column, that of `group`.
    """
    coding, task, n_rows = fit.dataset.coding, task or Task(), table.n_rows
    check_invertible(coding, level, replicates)
    named = named_like(fit.dataset.table, table)
    members, wanted = members_of(fit), inverted(fit.dataset).coding.features
    if not coding.group or (group is not None and not named.find_column(coding.group.name)):
        members, wanted = {group or "": member_called(fit, group)}, wanted[:1]
    table, counts = averaged(table, fit.dataset)
    table, matched = conform(table, fit.dataset.table, wanted)
    reasons, usable = Reasons(n_rows), np.ones(n_rows, dtype=bool)
    for coder in wanted:
        usable &= ~explain_unusable(
            coder, matched.column(coder.name), table.column(coder.name), reasons
        )
    rows_of = dict.fromkeys(members, usable)
    for coder in wanted[1:]:
        codes = coder.recode(column := matched.column(coder.name), column.values)
        rows_of = {label: usable & (codes == i) for i, label in enumerate(coder.levels)}

    goals = coding.target.encode(matched.column(coding.target.name).values)
    figures, outside = np.full((3, n_rows), np.nan), np.zeros(n_rows, dtype=bool)
    below, notes = np.zeros(n_rows, dtype=np.int32), [*table.warnings]
    limits = {each.group: each for each in limits_by_group(fit, level)}
    lots = list(product(rows_of, np.unique(counts[usable]).tolist()))
    for turn, (label, count) in enumerate(lots):
        mask = rows_of[label] & (counts == count)
        if label not in members:
            reasons.add(mask, f"There is no fit for the group “{label}”.")
        elif len(rows := np.flatnonzero(mask)):
            curve, remarks = Curve(members[label], level, replicates * count), list[str]()
            part = task.part(turn / len(lots), (turn + 1) / len(lots))
            for chunk in chunks_of(len(rows), part, CHUNK_ROWS):
                some = rows[chunk]
                figures[:, some], outside[some], said = _read(curve, goals[some])
                remarks += said
            texts, choices = np.unique(remarks, return_inverse=True)
            reasons.add_each(mask, choices, texts.tolist())
            notes += remark_on_band(curve)
            if own := limits.get(label or None):
                below[rows] = sum(figures[0, rows] < each for each in (own.loq, own.lod))
    notes += ["Each x is from the mean of its row's readings."] * bool((counts > 1).any())
    notes += [line for column in matched.columns for line in column.warnings]
    x, lower, upper = figures
    return Unknowns(
        coding.predictors[0],
        level,
        x,
        lower,
        upper,
        outside,
        below,
        reasons.of_row,
        tuple(reasons.texts),
        tuple(limits.values()),
        tuple(dict.fromkeys(notes)),
    )


def _read(curve: Curve, goals: Array) -> tuple[Array, Array, list[str]]:
    """x and the ends of its interval, whether the goal is out of range, and a remark on each."""
    coder, n_goals = curve.coder, len(goals)
    owners, roots, jumps = _find_roots(curve, goals)
    slack = (curve.high - curve.low) * 1e-9
    within = (curve.low - slack <= roots) & (roots <= curve.high + slack)
    outside = np.bincount(owners[within], minlength=n_goals) == 0
    kept = within | outside[owners]  # a root beyond the range counts only if there is no other
    owners, roots, jumps = owners[kept], roots[kept], jumps[kept]
    n_roots = np.bincount(owners, minlength=n_goals)
    alone = n_roots[owners] == 1
    coded = np.full((3, n_goals), np.nan)
    coded[0, owners[alone]] = roots[alone]
    if curve.has_band and alone.any():
        coded[1:, owners[alone]] = _find_ends(curve, goals[owners[alone]], roots[alone])

    span = f"“{coder.name}” from {describe_range(coder)}"
    remarks = [f"Out of range: the fit has {span}." * flag for flag in outside.tolist()]
    for row in np.flatnonzero(n_roots == 0):
        remarks[row] = f"Out of range: no {span} gives this value."
    for row in np.flatnonzero(n_roots > 1):
        values = [write_value(coder, x) for x in coder.decode(roots[owners == row])]
        remarks[row] += f" More than one “{coder.name}” gives this value: {listing(values)}."
    for row in owners[alone & jumps]:
        remarks[row] += f" {ROOT_NOTES['jumps']}"
    for row in np.flatnonzero(np.isinf(coded).any(axis=0)):
        remarks[row] += " The interval is open-ended."
    return (
        np.where(np.isinf(coded), coded, coder.decode(coded)),
        outside,
        [*map(str.strip, remarks)],
    )


def _find_roots(curve: Curve, goals: Array) -> tuple[Array, Array, Array]:
    """For every root: the position of its goal, its coded x, and whether the curve jumps there.

    Beyond the fitted range, the curve is followed only until it turns back.
    """
    grid, values = curve.grid, curve.at(curve.grid)
    first, last = np.searchsorted(grid, [curve.low, curve.high])
    with np.errstate(invalid="ignore"):
        slopes = np.sign(np.diff(values))
    start = np.flatnonzero(slopes[:first] != slopes[first]).max(initial=-1) + 1
    stop = last + np.flatnonzero(slopes[last:] != slopes[last - 1]).min(initial=len(slopes) - last)
    grid, values = grid[start : stop + 1], values[start : stop + 1]
    above, finite = values >= goals[:, None], np.isfinite(values)
    owners, cells = np.nonzero((above[:, :-1] != above[:, 1:]) & finite[:-1] & finite[1:])
    if not len(owners):
        return owners, np.empty(0), np.empty(0, dtype=bool)
    roots = bisect(lambda x: curve.at(x) >= goals[owners], grid[cells], grid[cells + 1])
    missed, step = np.abs(curve.at(roots) - goals[owners]), np.abs(np.diff(values))[cells]
    real, jumps = judge_crossings(missed, step, curve.tolerance)
    return owners[real], roots[real], jumps[real]


def _find_ends(curve: Curve, goals: Array, roots: Array) -> Array:
    """The ends of the stretch around each root in which the band holds its goal."""
    grid = curve.grid
    lost = ~curve.holds(grid, goals[:, None])
    before, after = lost & (grid < roots[:, None]), lost & (grid > roots[:, None])
    left, right = len(grid) - 1 - before[:, ::-1].argmax(axis=1), after.argmax(axis=1)
    inner = [
        np.minimum(grid.take(left + 1, mode="clip"), roots),
        np.maximum(grid.take(right - 1, mode="clip"), roots),
    ]
    both = np.tile(goals, 2)
    ends = bisect(lambda x: curve.holds(x, both), np.concatenate(inner), grid[np.r_[left, right]])
    closed = [before.any(axis=1), after.any(axis=1)]
    return np.where(closed, ends.reshape(2, -1), [[curve.least], [np.inf]])
