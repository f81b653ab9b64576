"""The jobs that follow every change: a quick sketch while a slider moves, then the final fit."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias

from regress_core.base.errors import RegressError
from regress_core.base.task import Task
from regress_core.contract.views import Plot
from regress_core.figures import (
    ModelLayers,
    RowLayers,
    build_data_plot,
    build_model_layers,
    build_row_layers,
    choose_view,
    draw_replicates_as,
)
from regress_core.fitting.coding import Coding
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.held_out import may_hold_out
from regress_core.fitting.report import Report
from regress_core.fitting.run import Result
from regress_core.fitting.used_rows import RowCounts
from regress_core.project.analysis import Analysis
from regress_core.project.project import Pin
from regress_core.project.style import FigureStyle, Replicates
from regress_core.worker.workbench import PREVIEW_ROWS, Workbench

# Up to this many rows, the final fit itself keeps up with a slider.
SKETCH_ABOVE_ROWS = 2 * PREVIEW_ROWS
INSTANT_SECONDS = 0.02

Stage: TypeAlias = Literal["preview", "draft", "fitted", "final"]


@dataclass(frozen=True, eq=False)
class DataPlot:
    """The data as plotted, which stay the same while the parameters change.

    `replicates` is how those are drawn, if there are any.
    """

    plot: Plot
    coding: Coding
    counts: RowCounts
    replicates: Replicates | None


@dataclass(frozen=True, eq=False)
class FitUpdate:
    """What the window shows of the current fit, at one `stage`.

    A preview is fitted to a sample, and a draft to all rows but without the final polish.
    At "fitted" the curve and the report are final, and only the held-out residuals are to come.
    """

    stage: Stage
    report: Report
    layers: ModelLayers
    rows: RowLayers | None = None
    pin: Pin | None = None


def sketch(
    bench: Workbench, task: Task, analysis: Analysis, view: str | None, with_data_plot: bool
) -> Iterator[DataPlot | FitUpdate]:
    """A preview, unless the last draft was instant, and then a draft if the method makes them."""
    # Preparing the rows is not cancelled here, since the slider's next step would start it again.
    dataset, method = bench.dataset(analysis), bench.registry.method(analysis.method)
    if with_data_plot:
        yield _data_plot(dataset, view, analysis.style)

    def update(stage: Stage, result: Result) -> FitUpdate:
        layers = build_model_layers(result.fit, view, bench.pinned(), analysis.style, shown=dataset)
        return FitUpdate(stage, result.report(quick=True), layers)

    last, bench.last_draft = bench.last_draft, None
    instant = last and last[0] == method.id and last[1] < INSTANT_SECONDS
    if not instant and dataset.counts.used > SKETCH_ABOVE_ROWS:
        with suppress(RegressError):  # all the rows may succeed where a sample fails
            yield update("preview", bench.preview(analysis, task))
    if not method.drafts:
        return
    start = time.perf_counter()
    draft = update("draft", bench.draft(analysis, task))
    bench.last_draft = method.id, time.perf_counter() - start
    yield draft


def settle(
    bench: Workbench,
    task: Task,
    analysis: Analysis,
    view: str | None,
    with_data_plot: bool,
    hurried: bool = False,
) -> Iterator[DataPlot | FitUpdate]:
    """The final fit. If `hurried`, as while a slider moves, no refits hold up the next step."""
    dataset = bench.dataset(analysis, task.quiet())
    if with_data_plot:
        yield _data_plot(dataset, view, analysis.style)
    result = bench.result(analysis, task.part(0, 0.9))
    fit, report = result.fit, result.report(task.quiet())
    bench.restore_pins(task.part(0.9, 1))
    task.progress(1)
    layers = build_model_layers(fit, view, bench.pinned(), analysis.style, shown=dataset)
    if may_hold_out(fit):  # which can take longer than the fit did
        yield FitUpdate("fitted", report, layers)
        if hurried:
            return
    rows = build_row_layers(fit, view, analysis.style, shown=dataset, task=task.quiet())
    yield FitUpdate("final", report, layers, rows, result.pin())


def _data_plot(dataset: Dataset, view: str | None, style: FigureStyle) -> DataPlot:
    replicates = draw_replicates_as(dataset, choose_view(dataset.coding, view), style)
    plot = build_data_plot(dataset, view, style)
    return DataPlot(plot, dataset.coding, dataset.counts, replicates)
