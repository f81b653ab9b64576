"""Any table as CSV that a spreadsheet opens safely."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.atomic import atomic_write
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.sheet.moments import DAY, are_times_alone
from regress_core.sheet.table import Column, Table

CHUNK_CELLS = 20_000
# A spreadsheet that expects semicolons starts a new cell after each one.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[-+=@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"[-+]([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def write_csv(table: Table, path: str | os.PathLike[str], task: Task | None = None) -> None:
    """Write atomically, with the byte order mark by which Excel knows UTF-8."""
    with atomic_write(path) as file:
        file.write("\ufeff".encode())
        for text in csv_chunks(table, task):
            file.write(text.encode(errors="replace"))


def csv_chunks(table: Table, task: Task | None = None, newline: str = "\r\n") -> Iterator[str]:
    """Numbers at full precision, dates in ISO form, and a blank for whatever is missing."""

    def lines(rows: Any) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator=newline).writerows(rows)
        return text.getvalue()

    yield lines([map(as_cell_text, table.names)])
    writers = [(_cell_writer(column), column.values) for column in table.columns]
    for rows in chunks_of(table.n_rows, task, CHUNK_CELLS // len(writers) + 1):
        cells = (write(values[rows]) for write, values in writers)
        yield lines(zip(*cells, strict=True))


def as_cell_text(text: str) -> str:
    """`text`, with an apostrophe wherever a spreadsheet would otherwise start a formula."""
    if _SIGNED_NUMBER.fullmatch(text):
        return text
    return _FORMULA_START.sub("'", re.sub(r"\r\n?", "\n", text))


def _cell_writer(column: Column) -> Callable[[Array], list[str]]:
    """What writes any stretch of `column`, in a form that is settled once for all of it."""
    if column.kind == "category":
        return partial(_label_cells, column.levels)
    if column.kind == "number":
        return _number_cells
    present = column.values[column.present()]
    times_alone = are_times_alone(present)
    # The coarsest of numpy's units that loses nothing.
    unit = "us" if (present % 1).any() else "s" if times_alone or (present % DAY).any() else "D"
    return partial(_date_cells, unit, times_alone)


def _label_cells(levels: Sequence[str], values: Array) -> list[str]:
    codes = values.tolist()
    labels = {code: as_cell_text(levels[code]) if code >= 0 else "" for code in set(codes)}
    return [labels[code] for code in codes]


def _number_cells(values: Array) -> list[str]:
    return _blank_missing([repr(value).removesuffix(".0") for value in values.tolist()], values)


def _date_cells(unit: Any, times_alone: bool, seconds: Array) -> list[str]:
    moments = np.round(np.where(np.isfinite(seconds), seconds, 0) * 1e6).astype("datetime64[us]")
    texts = [
        text.partition("T")[2] if times_alone else text.replace("T", " ")
        for text in np.datetime_as_string(moments, unit)
    ]
    return _blank_missing(texts, seconds)


def _blank_missing(texts: list[str], values: Array) -> list[str]:
    for row in np.flatnonzero(~np.isfinite(values)):
        texts[row] = ""
    return texts
