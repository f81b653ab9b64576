"""The jobs that ask something of a fit. Each yields its answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress_core.base.formatting import count
from regress_core.base.task import Task
from regress_core.contract.views import View
from regress_core.diagnostics.plots import diagnose, residuals_against
from regress_core.export.sheets import as_written, prediction_sheet
from regress_core.prediction.predict import Predictions, predict_table, predict_values
from regress_core.prediction.rows import with_labels
from regress_core.project.analysis import Analysis
from regress_core.reading.table_file import TableFile
from regress_core.sheet.table import Column, Table
from regress_core.validation.compare import compare
from regress_core.validation.comparison import Comparison
from regress_core.validation.held_out import HeldOut
from regress_core.validation.learning import LearningCurve, learning_curve
from regress_core.validation.sweep import Sweep, sweep
from regress_core.worker.workbench import Workbench

REMEMBERED_COMPARISONS = 200
INPUTS_IN_VIEW = 3


@dataclass(frozen=True, eq=False)
class PredictedSheet:
    """The predictions for a file: `sheet` is for export, and `shown` for the screen."""

    sheet: Table
    shown: Table
    caption: str


def own_views(bench: Workbench, task: Task, analysis: Analysis) -> Iterator[tuple[View, ...]]:
    yield bench.fit(analysis, task).build_views(task)


def diagnostics_of(
    bench: Workbench, task: Task, analysis: Analysis, predictor: str | None
) -> Iterator[View]:
    """With a `predictor`, the first plot has the residuals against it."""
    fit = bench.fit(analysis, task)
    found = diagnose(fit, task)
    if predictor:
        found = replace(found, against_fitted=residuals_against(fit, predictor, task))
    yield found.view


def tuning_of(
    bench: Workbench, task: Task, analysis: Analysis, parameter: str | None
) -> Iterator[Sweep | LearningCurve]:
    """The sweep of `parameter` or, with none, the learning curve."""
    fit, test_table = bench.fit(analysis, task), bench.project.test_table
    if parameter:
        yield sweep(fit, parameter, analysis.validation, task, test_table, show=bench.show)
    else:
        yield learning_curve(fit, analysis.validation, task, test_table, show=bench.show)


def comparison_of(
    bench: Workbench,
    task: Task,
    analysis: Analysis,
    analyses: Sequence[tuple[str, Analysis]],
    beside: Sequence[int] = (),
    earlier: Sequence[HeldOut] = (),
) -> Iterator[Comparison]:
    """`analyses` are validated in the way that the current `analysis` is."""
    table, test_table = bench.project.table, bench.project.test_table
    for key in list(bench.compared)[:-REMEMBERED_COMPARISONS]:
        del bench.compared[key]
    yield from compare(
        table,
        analyses,
        analysis.validation,
        task,
        test_table,
        registry=bench.registry,
        memo=bench.compared,
        beside=beside,
        earlier=earlier,
        show=bench.show,
    )


def prediction_at(
    bench: Workbench, task: Task, analysis: Analysis, typed: Mapping[str, str], level: float
) -> Iterator[Predictions]:
    yield predict_values(bench.fit(analysis, task), typed, level)


def predictions_for(
    bench: Workbench, task: Task, analysis: Analysis, rows: TableFile, level: float
) -> Iterator[PredictedSheet]:
    from regress_core.opening import read_as_labels

    read_labels = partial(read_as_labels, rows, task=task)
    fit = bench.fit(analysis, task)
    table = with_labels(rows.table, fit.dataset, read_labels)
    found = predict_table(fit, table, level, task)
    given = as_written(table, fit.dataset.coding, read_labels)
    sheet = prediction_sheet(found, given)
    blank = int(np.isnan(found.predicted).sum())
    caption = f"{table.name}: {table.n_rows - blank:,} of {count(table.n_rows, 'row')} predicted"
    if outside := np.count_nonzero(found.extrapolated):
        caption += f", {outside:,} of them beyond the data"
    yield PredictedSheet(
        sheet,
        replace(table, columns=_for_screen(sheet, found)),
        " ".join([f"{caption}.", *found.notes]),
    )


def _for_screen(sheet: Table, found: Predictions) -> tuple[Column, ...]:
    """The sheet's columns under plain titles, with the predictions in view however wide it is."""
    level = f"{found.level:.0%}"
    titles = {
        "prediction": f"Predicted {found.target}",
        "lower": f"{level} from",
        "upper": f"{level} to",
        "warning": "Warning",
        "confidence_lower": f"Mean, {level} from",
        "confidence_upper": f"Mean, {level} to",
    }
    inputs = [column for column in sheet.columns if column.name not in titles]
    filled = {name for name, values in found.to_columns().items() if not np.isnan(values).all()}
    filled |= {"prediction", "warning"} if found.reason_of_row.any() else {"prediction"}
    added = [replace(sheet.column(name), name=titles[name]) for name in titles if name in filled]
    return in_view(added, inputs)


def in_view(added: Sequence[Column], inputs: Sequence[Column]) -> tuple[Column, ...]:
    """The `added` columns go after the inputs, unless they would be out of sight there.

    A first column of labels stays first, since it says which row is which.
    """
    names_rows = len(inputs) > INPUTS_IN_VIEW and inputs[0].kind == "category"
    n_before = len(inputs) if len(inputs) <= INPUTS_IN_VIEW else int(names_rows)
    return (*inputs[:n_before], *added, *inputs[n_before:])
