"""Tables from pandas frames and mappings of columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from regress_core.base.chunks import chunks_of
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.reading.limits import MAX_COLUMNS, check_limit
from regress_core.reading.values.cells import Cells, CellsBuilder, cells_of
from regress_core.reading.values.codes import with_codes_read
from regress_core.reading.values.columns import Judge, kinds_by_position
from regress_core.reading.values.convert import as_kind
from regress_core.sheet.names import unique_names
from regress_core.sheet.options import Kind, Reading, ReadOptions
from regress_core.sheet.table import Column, Table

_CHUNK_ROWS = 200_000
_SECOND = np.timedelta64(1, "s")


def table_from_frame(
    frame: pd.DataFrame | Mapping[Any, Any],
    options: ReadOptions | None = None,
    name: str = "The table",
    task: Task | None = None,
) -> Table:
    """Columns of float64 are shared with `frame`, not copied. Text is read as in a file."""
    options = options or ReadOptions()
    headings, series = _columns_of(frame)
    check_limit(len(series), MAX_COLUMNS, name, "columns")
    if not series or not len(series[0]):
        raise InputError(f"{name} has no {'rows' if series else 'columns'}.")
    names = unique_names(headings)
    kinds = kinds_by_position(options, names)

    columns: dict[str, Column] = {}
    to_judge: dict[str, Cells] = {}
    types: dict[str, Kind] = {}
    for position, (heading, values) in enumerate(zip(names, series, strict=True)):
        kind = kinds.get(position)
        if column := _typed_column(heading, values, kind):
            columns[heading] = as_kind(column, kind) if kind else column
            continue
        to_judge[heading] = _cells(values)
        if kind or isinstance(values.dtype, pd.CategoricalDtype):
            types[heading] = kind or "category"
    judge = Judge(options.changed(types=types))
    if to_judge:
        judged = judge.columns(list(to_judge), list(to_judge.values()), task or Task())
        columns |= {column.name: column for column in judged}
    reading = Reading(unsettled=tuple(judge.unsettled))
    table = Table(name, tuple(columns[heading] for heading in names), reading=reading)
    return with_codes_read(table, options)


def _columns_of(frame: object) -> tuple[list[str], list["pd.Series[Any]"]]:
    if not isinstance(frame, pd.DataFrame | Mapping):
        kind = type(frame).__name__
        raise InputError(f"A table is a pandas frame or a mapping of columns, not a {kind}.")
    headings, series = [], []
    for key, values in frame.items():
        heading = " ".join(map(str, key)) if isinstance(key, tuple) else str(key)
        if not isinstance(values, pd.Series):
            try:
                values = pd.Series(values, copy=False)
            except (TypeError, ValueError) as error:
                raise InputError(f"“{heading}” is not one column of values: {error}.") from None
        headings.append(heading)
        series.append(values)
        if len(values) != len(series[0]):
            raise InputError(
                f"Columns differ in length: “{headings[0]}” has {len(series[0]):,} values and "
                f"“{heading}” has {len(values):,}."
            )
    return headings, series


def _typed_column(name: str, values: "pd.Series[Any]", kind: Kind | None) -> Column | None:
    """The column, if its type leaves nothing to judge."""
    match values.dtype.kind:
        case "f" if values.dtype == np.float64:
            return Column(name, "number", np.asarray(values.values))
        case "f":
            return Column(name, "number", values.to_numpy(dtype=float, na_value=np.nan))
        case "b" if kind == "number":
            return Column(name, "number", values.to_numpy(dtype=float, na_value=np.nan))
        case "M":
            moments = values.dt.tz_convert(None) if values.dt.tz else values
            return Column(name, "date", (moments.to_numpy() - np.datetime64(0, "s")) / _SECOND)
        case "m":
            return Column(
                name, "number", values.to_numpy() / _SECOND, unit="s", written_as="duration"
            )
        case "c":
            refusal = f"“{name}” holds complex numbers, which cannot be used."
            return Column(name, "number", abs(values.to_numpy()).astype(float), refusal=refusal)
    return None


def _cells(values: "pd.Series[Any]") -> Cells:
    if values.dtype.kind in "iu":
        return Cells(values.to_numpy(dtype=float, na_value=np.nan))
    if not isinstance(values.dtype, pd.CategoricalDtype) and (
        pd.api.types.infer_dtype(values) == "string"
    ):
        builder = CellsBuilder(len(values))
        for rows in chunks_of(len(values), length=_CHUNK_ROWS):
            codes, texts = pd.factorize(values.iloc[rows])
            builder.add_texts(codes, list(map(str.__str__, texts.tolist())))  # never a subclass
        return builder.finish()
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # lists and the like, which cannot be compared
        return _cells(values.map(str, na_action="ignore"))
    cells = cells_of([*distinct.tolist(), None])
    return Cells(
        cells.numbers[codes], None if cells.codes is None else cells.codes[codes], cells.texts
    )
