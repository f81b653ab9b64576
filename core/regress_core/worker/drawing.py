"""The jobs that draw figures for paper, so that the window never imports matplotlib."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from regress_core.base.atomic import write_file
from regress_core.base.task import Task
from regress_core.contract.views import Axis, Band, ErrorBars
from regress_core.export.figures import draw_page, figure_of_fit, format_of, render_figure
from regress_core.export.report.page import render_report
from regress_core.figures import can_be_log, choose_view
from regress_core.figures.figure import Figure
from regress_core.figures.looks import LegendEntry, list_series
from regress_core.project.analysis import Analysis
from regress_core.validation.comparison import Comparison
from regress_core.worker.workbench import Workbench


@dataclass(frozen=True, eq=False)
class Contents:
    """What a figure has that can be restyled, as it is by default. A grid has no `axes`.

    `switches` are the fields of `PaperStyle` that would show or hide something in it.
    """

    title: str
    axes: tuple[Axis, ...]
    series: list[LegendEntry]
    fonts: list[str]
    switches: list[str]
    may_be_log: list[str]


@dataclass(frozen=True, eq=False)
class Proof:
    """A figure as a PNG for the screen, with its size on paper in millimetres."""

    png: bytes
    width: float
    height: float


def write_figure(
    bench: Workbench, task: Task, analysis: Analysis, shown: Figure, path: Path
) -> Iterator[Path]:
    content = render_figure(_complete(bench, task, analysis, shown), format_of(path))
    task.progress(1)
    write_file(path, content)
    yield path


def write_report(
    bench: Workbench, task: Task, analysis: Analysis, comparison: Comparison | None, path: Path
) -> Iterator[Path]:
    result = bench.result(analysis, task.quiet())
    bench.restore_pins(task.quiet())
    page = render_report(
        bench.project, result, bench.pinned(), task, registry=bench.registry, comparison=comparison
    )
    write_file(path, page)
    yield path


def draw_image(bench: Workbench, task: Task, analysis: Analysis, shown: Figure) -> Iterator[bytes]:
    yield render_figure(_complete(bench, task, analysis, shown), "png")


def draw_proof(
    bench: Workbench, task: Task, analysis: Analysis, shown: Figure, pixels: tuple[int, int]
) -> Iterator[Contents | Proof]:
    """The contents come first, so that a style which cannot be drawn can still be mended."""
    from regress_core.export.paper.lettering import list_fonts

    figure = _complete(bench, task, analysis, shown)
    plot, single = figure.plots[0], figure.stacked or len(figure.plots) == 1
    series = [replace(each, layers=()) for each in list_series(plot, figure.step) if single]
    kinds = {type(layer) for each in figure.plots for layer in each.layers}
    flat, logs = not figure.style.camera, {}
    switches = {"bands": Band in kinds, "error_bars": ErrorBars in kinds, "grid": flat}
    if figure.stacked:
        report = bench.result(analysis, task.quiet()).report(quick=True)
        view = choose_view(report.coding, figure.style.view)
        logs = {"x": can_be_log(view, view.along), "y": can_be_log(view, report.coding.target)}
        pinned = bool(bench.pinned()) and view.kind not in ("surface", "agreement")
        switches |= {"residuals": flat, "equation": report.has_equation, "pinned": pinned}
    offered = ([name for name, on in each.items() if on] for each in (switches, logs))
    yield Contents(plot.title, (plot.x, plot.y) if single else (), series, list_fonts(), *offered)
    page = draw_page(figure)
    inches = page.get_size_inches()
    yield Proof(page.render("png", min(pixels / inches)), *(inches * 25.4).tolist())


def _complete(bench: Workbench, task: Task, analysis: Analysis, shown: Figure) -> Figure:
    """The fit's own figure comes without its plots, which are made here in the analysis's style."""
    if shown.plots:
        return shown
    result = bench.result(analysis, task.quiet())
    bench.restore_pins(task.quiet())
    style = analysis.style.changed(paper=shown.style)
    return replace(figure_of_fit(result, bench.pinned(), style), zooms=shown.zooms)
