"""The job that reads x back from measurements, whether typed, pasted or in a file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress_core.base.errors import InputError
from regress_core.base.formatting import count
from regress_core.base.task import Task
from regress_core.export.sheets import as_written, unknowns_sheet
from regress_core.fitting.members import member_called
from regress_core.prediction.calibration import Calibration, invert
from regress_core.prediction.limits import Limits, limits_by_group
from regress_core.prediction.rows import ReadLabels
from regress_core.prediction.unknowns import (
    Unknowns,
    as_measurements,
    inverted,
    read_unknowns,
)
from regress_core.project.analysis import Analysis
from regress_core.reading.table_file import TableFile
from regress_core.sheet.options import ExportOptions, ReadOptions
from regress_core.sheet.table import Column, Table
from regress_core.worker.questions import PredictedSheet, in_view
from regress_core.worker.workbench import Workbench


@dataclass(frozen=True, eq=False)
class ReadBack:
    """One typed measurement gives a `calibration`, with every root. More give `rows`."""

    limits: tuple[Limits, ...]
    calibration: Calibration | None = None
    rows: PredictedSheet | None = None


def read_back(
    bench: Workbench,
    task: Task,
    analysis: Analysis,
    measured: str | TableFile,
    level: float,
    replicates: int,
    group: str | None,
) -> Iterator[ReadBack]:
    """Text of several lines is pasted cells. `group` is for measurements that name none."""
    from regress_core.opening import read_as_labels, read_pasted

    fit = bench.fit(analysis, task)
    coding, limits = fit.dataset.coding, limits_by_group(member_called(fit, group), level)
    read_labels: ReadLabels
    if isinstance(measured, TableFile):
        table, read_labels = measured.table, partial(read_as_labels, measured, task=task.quiet())
    elif "\n" in measured.strip():
        table = read_pasted(measured)

        def read_labels(names: Sequence[str]) -> Table:
            return read_pasted(measured, ExportOptions(**dict(ReadOptions().as_labels(names))))

    else:
        table = _typed_table(coding.target.name, measured)
        if table.n_rows <= 1:
            values, member = table.columns[0].values.tolist(), member_called(fit, group)
            yield ReadBack(limits, invert(member, values[0], level, replicates) if values else None)
            return

        def read_labels(names: Sequence[str]) -> Table:
            return table

    table = as_measurements(table, fit.dataset, read_labels)
    found = read_unknowns(fit, table, level, replicates, group, task)
    given = as_written(table, inverted(fit.dataset).coding, read_labels)
    sheet = unknowns_sheet(found, given)
    read = int(np.isfinite(found.x).sum())
    caption = f"{table.name}: {read:,} of {count(table.n_rows, 'row')} read"
    if outside := np.count_nonzero(found.out_of_range):
        caption += f", {outside:,} out of range"
    caption = " ".join([f"{caption}.", *found.notes])
    yield ReadBack(limits, rows=PredictedSheet(sheet, _for_screen(sheet, found), caption))


def _typed_table(name: str, text: str) -> Table:
    from regress_core.reading.values.convert import parse_values
    from regress_core.reading.values.typed import split_numbers

    parts = split_numbers(text)
    if any(len(part) == 3 and part.isdigit() and part[0] == "0" for part in parts[1:]):
        raise InputError(f"Spaces part the values in “{text}”. Write each with no thousands mark.")
    column = parse_values(name, parts, "number") if parts else Column(name, "number", np.empty(0))
    if len(unread := np.flatnonzero(~column.present())):
        raise InputError(f"“{parts[unread[0]]}” is not a number.")
    return Table("Typed values", (column,))


def _for_screen(sheet: Table, found: Unknowns) -> Table:
    """Under plain titles, with x in view however wide the sheet is."""
    level = f"{found.level:.0%}"
    titles = {"x": found.predictor.name, "lower": f"{level} from", "upper": f"{level} to"}
    flags = {"below": found.below.any(), "warning": any(found.reasons)}
    titles |= {name: name.capitalize() for name, raised in flags.items() if raised}
    inputs = [column for column in sheet.columns if column.name not in {*titles, *flags}]
    added = [replace(sheet.column(name), name=title) for name, title in titles.items()]
    return replace(sheet, columns=in_view(added, inputs))
