"""Whether the parts of a project agree with each other. Each check raises `Damaged`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.project.project import Pin, Project
from regress_core.sheet.moments import seconds_of
from regress_core.sheet.table import Column, Table
from regress_core.storage.archive import Damaged

DATE_RANGE = seconds_of(datetime.min), seconds_of(datetime.max)


def check_project(project: Project) -> None:
    original = project.sheet.original
    for table in filter(None, (original, project.test_table)):
        _check_table(table)
    try:
        table = project.table
    except InputError as error:
        raise Damaged(f"a step of the sheet fails. {error}") from None
    if not table.n_rows:
        raise Damaged("the sheet has no rows")
    pins = list(filter(None, (project.saved, *project.pinned)))
    for analysis in (project.analysis, *(pin.analysis for pin in pins)):
        if len(table.find_rows(analysis.excluded)) < len(analysis.excluded):
            raise Damaged("an analysis excludes a row that the table does not have")
    for pin in pins:
        _check_model(pin, table)


def _check_table(table: Table) -> None:
    if not table.columns or len(set(table.names)) < len(table.columns):
        raise Damaged("a table has no columns, or two of the same name")
    for column in table.columns:
        _check_column(column, table.columns[0].values.size)
    ids, lines = table.ids, table.lines
    if ids is not None and not (ids.shape == (table.n_rows,) and _count_up(ids)):
        raise Damaged("a table's ids are not one whole number for each row, in order")
    if lines is not None and not (
        lines.shape[1:] == (2,)
        and _count_up(lines[:, 0])
        and lines[0, 0] <= table.ids_of(np.array(0))
    ):
        raise Damaged("a table's line numbers are not pairs of a row and its line, in order")


def _count_up(ids: Array) -> bool:
    return ids.dtype.kind == "i" and len(ids) > 0 and bool((np.diff(ids, prepend=-1) > 0).all())


def _check_column(column: Column, n_rows: int) -> None:
    values, name = column.values, f"the column “{column.name}”"
    if values.shape != (n_rows,) or not n_rows:
        raise Damaged(f"{name} is empty, or differs in length from the others")
    if values.dtype != (np.int32 if column.kind == "category" else np.float64):
        raise Damaged(f"{name} holds {values.dtype}, which does not suit a {column.kind}")
    if column.kind == "category":
        if values.min() < -1 or values.max() >= len(column.levels):
            raise Damaged(f"{name} refers to a label that it does not have")
        if len(set(column.levels)) < len(column.levels):
            raise Damaged(f"{name} repeats a label")
    if column.kind == "date" and ((values < DATE_RANGE[0]) | (values > DATE_RANGE[1])).any():
        raise Damaged(f"{name} holds a date outside the years 1 to 9999")


def _check_model(pin: Pin, table: Table) -> None:
    if pin.model is None:
        return  # its roles may be half chosen, and are checked when it is fitted
    name = f"the fit “{pin.name or pin.analysis.method}”"
    if absent := [each for each in pin.analysis.roles.columns if not table.find_column(each)]:
        raise Damaged(f"{name} uses {quoted(absent)}, which the table does not have")
    held = range(len(pin.model.arrays))
    if not all(index in held for index in _array_references(pin.model.fields)):
        raise Damaged(f"{name} refers to an array that it does not have")


def _array_references(value: Any) -> Iterator[Any]:
    match value:
        case {"$array": index}:
            yield index
        case Mapping() | list():
            for item in value.values() if isinstance(value, Mapping) else value:
                yield from _array_references(item)
