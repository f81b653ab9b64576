"""The loosely typed arguments of the Python interface, checked and made definite."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from regress_core.base import reason_for
from regress_core.base.errors import InputError
from regress_core.base.formatting import listing
from regress_core.base.task import Task
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.target import weigh_by_size
from regress_core.fitting.weights import weights_of
from regress_core.prediction.rows import ReadLabels, with_labels
from regress_core.prediction.unknowns import as_measurements
from regress_core.project.validation import Validation
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.table import Table
from regress_core.storage.files import SUFFIX

if TYPE_CHECKING:
    from pandas import DataFrame

FilePath: TypeAlias = str | os.PathLike[str]
TableLike: TypeAlias = "FilePath | DataFrame | Mapping[Any, Any] | Table"
Scheme: TypeAlias = int | str | Mapping[str, Any] | Validation | None

RecordT = TypeVar("RecordT", bound=BaseModel)


@dataclass(frozen=True, eq=False)
class OpenedTable:
    """A table, and where it came from.

    `frame` is a shallow copy of the caller's frame, whose memory `table` shares.
    While it lives, pandas copies a column before it lets the caller change it.
    """

    table: Table
    source: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    frame: object = None


def open_table(data: TableLike, read_options: Mapping[str, Any], task: Task) -> OpenedTable:
    options = validated(ReadOptions, read_options)
    if isinstance(data, Table):
        return OpenedTable(data)
    if isinstance(data, str | os.PathLike):
        from regress_core.opening import read_table

        path = _table_path(data)
        return OpenedTable(read_table(path, options, task), path.absolute(), options)

    import pandas as pd

    from regress_core.reading.frames import table_from_frame

    frame = data.copy(deep=False) if isinstance(data, pd.DataFrame) else data
    return OpenedTable(table_from_frame(frame, options), None, options, frame)


def read(data: TableLike, *, task: Task | None = None, **read_options: Any) -> Table:
    """Read a table once, to fit it many times. `read_options` are the fields of `ReadOptions`."""
    opened = open_table(data, read_options, task or Task())
    return opened.table if opened.frame is None else copied(opened.table)


def copied(table: Table) -> Table:
    return replace(table, columns=tuple(replace(c, values=c.values.copy()) for c in table.columns))


def open_new_rows(
    dataset: Dataset, data: TableLike, read_options: Mapping[str, Any], task: Task
) -> tuple[Table, ReadLabels]:
    """The rows to predict, with the fit's categories as labels. A file is read only once."""
    table, read_labels = _open_once(data, read_options, task)
    return with_labels(table, dataset, read_labels), read_labels


def open_unknowns(
    dataset: Dataset, data: TableLike, read_options: Mapping[str, Any], task: Task
) -> tuple[Table, ReadLabels]:
    """Like `open_new_rows`, for measurements whose x is wanted."""
    table, read_labels = _open_once(data, read_options, task)
    return as_measurements(table, dataset, read_labels), read_labels


def _open_once(
    data: TableLike, read_options: Mapping[str, Any], task: Task
) -> tuple[Table, ReadLabels]:
    options = validated(ReadOptions, read_options)
    read_labels: ReadLabels
    if isinstance(data, str | os.PathLike):
        from regress_core.opening import read_as_labels, read_once

        file = read_once(_table_path(data), options, task)
        table, read_labels = file.table, partial(read_as_labels, file, task=task.quiet())
    else:
        table = open_table(data, read_options, task).table

        def read_labels(names: Sequence[str]) -> Table:
            return open_table(data, dict(options.as_labels(names)), task.quiet()).table

    return table, read_labels


def _table_path(data: FilePath) -> Path:
    path = Path(data)
    if path.suffix.lower() == SUFFIX:
        raise InputError(
            f"{path.name} is a project, not a table. Open it with “regress show” or rg.load."
        )
    return path


def detached(dataset: Dataset) -> Dataset:
    """`dataset` with its used columns out of the caller's reach, even through a numpy array.

    `Data.x` is already a copy of most predictors, and serves as their column.
    """
    table, roles, data = dataset.table, dataset.roles, dataset.data
    own, position = {}, 0
    for coder in dataset.coding.features:
        as_it_is = coder.kind == "number" and not (coder.transform or coder.has_gaps)
        if as_it_is and len(data.y) == table.n_rows:
            own[coder.name] = data.x[:, position]
        position += coder.width
    for name in roles.columns - own.keys():
        own[name] = table.column(name).values.copy()
    columns = tuple(c.held_in(own[c.name]) if c.name in own else c for c in table.columns)
    table = replace(table, columns=columns)
    target, rows = dataset.coding.target, dataset.selection
    observed = target.read_numbers(table, rows)
    weights = weigh_by_size(weights_of(table, roles, rows), target, table, rows)
    data = data.with_values(data.x, data.y if target.transform else observed, weights)
    return replace(dataset, table=table, data=data, observed=observed)


def parse_validation(cv: Scheme, repeats: str | None, *, has_test: bool) -> Validation | None:
    """None if no validation is wanted."""
    fields: Mapping[str, Any]
    match cv:
        case None | False:
            fields = {"scheme": "test-table" if has_test else "none"}
        case True:
            fields = {}
        case Validation():
            fields = dict(cv)
        case str():
            fields = {"scheme": cv}
        case Mapping():
            fields = cv
        case _:
            fields = {"scheme": "k-fold", "folds": cv}
    validation = validated(Validation, {**fields, "repeats": repeats} if repeats else fields)
    if has_test and validation.scheme not in ("automatic", "test-table"):
        raise InputError(f"Validate by a test file or by {validation.scheme}, not by both.")
    if has_test:
        return Validation(scheme="test-table")
    return None if validation.scheme == "none" else validation


def validated(kind: type[RecordT], values: Mapping[str, Any]) -> RecordT:
    """`values` as a `kind`, or an `InputError` that names the option at fault."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            known = listing(list(kind.model_fields), limit=30)
            raise InputError(f"There is no option “{name}”. {kind.__name__} has {known}.") from None
        reason = reason_for(fault)
        raise InputError(f"Option “{name}” cannot be {fault['input']!r}: {reason}.") from None
