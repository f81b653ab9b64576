"""Columns of new data, made to match the ones that a model was trained on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.dtypes import StringDType

from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.reading.values.cells import Cells, cells_of
from regress_core.reading.values.columns import Judge
from regress_core.reading.values.typed import split_at_gaps
from regress_core.sheet.levels import recoded
from regress_core.sheet.moments import DAY, date_label
from regress_core.sheet.options import Kind, ReadOptions
from regress_core.sheet.spellings.durations import SECONDS
from regress_core.sheet.spellings.labels import without_case
from regress_core.sheet.spellings.numbers import number_label, read_number
from regress_core.sheet.table import Column


def as_kind(column: Column, kind: Kind, levels: Sequence[str] = (), unit: str = "") -> Column:
    """`column` as `kind`, with whatever cannot be read that way missing.

    A label takes its spelling from `levels`, so that 7 finds "007" and NORTH finds "north".
    Times of day are durations if `unit` is seconds.
    Raises `InputError` if the values could be read in two ways.
    """
    column.check_usable()
    if column.kind == kind:
        return _respelled(column, levels) if kind == "category" else column
    if kind == "date" and column.unit == SECONDS:
        return replace(column, kind=kind, unit="")
    if column.kind == "date" and unit == SECONDS and not (abs(column.values) > DAY).any():
        return replace(column, kind=kind, unit=unit)
    if column.kind == "category":
        texts = np.array(column.levels, dtype=StringDType())
        cells = Cells(np.full(len(column.values), np.nan), column.values, texts)
    elif column.kind == "date":
        cells = cells_of(date_label(v) if np.isfinite(v) else "" for v in column.values.tolist())
    elif kind == "category" and levels:
        spellings = {n.point: level for level in levels if (n := read_number(level)) and not n.unit}
        spellings |= {n: level for n in spellings if (level := number_label(n)) in levels}
        cells = cells_of(spellings.get(value, value) for value in column.values.tolist())
    else:
        cells = Cells(column.values)
    converted = _judged(column.name, cells, kind, ReadOptions())
    return replace(converted, unit=converted.unit or column.unit)


def _respelled(column: Column, levels: Sequence[str]) -> Column:
    """With each label that is not in `levels` as the only one there that means the same."""
    unseen = set(column.levels) - set(levels)
    if not (unseen and levels):
        return column
    alike = defaultdict(list)
    for level in levels:
        alike[_meaning(level)].append(level)
    found = {label: same[0] for label in unseen if len(same := alike[_meaning(label)]) == 1}
    if not found:
        return column
    labels = [found.get(label, label) for label in column.levels]
    spelled = tuple(sorted(set(labels)))
    return replace(column, values=recoded(column.values, labels, spelled), levels=spelled)


def _meaning(label: str) -> str:
    whole = re.fullmatch(r"0*([0-9]+)(\.0+)?", label)
    return whole[1] if whole else without_case(label)


def parse_values(
    name: str, values: Sequence[object], kind: Kind, options: ReadOptions | None = None
) -> Column:
    """A few typed values as a column of `kind`, by the rules for files, but for spaces in numbers.

    `options` may give the decimal mark and the date order.
    """
    for value in values if kind == "number" else ():
        if isinstance(value, str) and len(split_at_gaps(value)) > 1:
            raise InputError(f"“{value}” for “{name}” could be one number or several.")
    return _judged(name, cells_of(values), kind, options or ReadOptions())


def _judged(name: str, cells: Cells, kind: Kind, options: ReadOptions) -> Column:
    judge = Judge(options.changed(types={name: kind}))
    (column,) = judge.columns([name], [cells], Task())
    column.check_usable()
    return column
