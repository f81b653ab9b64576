"""The jobs that read and write files, and the one that finds the plugins."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from regress_core.base.task import Task
from regress_core.contract.method import MethodInfo
from regress_core.export.csv_text import write_csv
from regress_core.export.script import export_script
from regress_core.export.sheets import data_sheet, residual_sheet
from regress_core.host.registry import PluginInfo
from regress_core.project.analysis import Analysis
from regress_core.project.project import Project, Source
from regress_core.project.replicates import find_stack
from regress_core.project.starting import start_project
from regress_core.reading.preview import Preview
from regress_core.reading.table_file import TableFile
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Table
from regress_core.storage.files import load_project
from regress_core.worker.workbench import Workbench


def find_plugins(
    bench: Workbench, task: Task
) -> Iterator[tuple[list[MethodInfo], list[PluginInfo]]]:
    yield [method.describe() for method in bench.registry.methods()], bench.registry.plugins()
    import_module("regress_core.opening")  # while the user is still picking a file


def read_rows(
    bench: Workbench, task: Task, origin: Path | str, options: ReadOptions
) -> Iterator[Table]:
    """`origin` is a file's path, or pasted text."""
    from regress_core.opening import read_pasted, read_table

    if isinstance(origin, Path):
        yield read_table(origin, options, task)
    else:
        yield read_pasted(origin, options, task)


def read_second_table(
    bench: Workbench, task: Task, path: Path, options: ReadOptions
) -> Iterator[TableFile]:
    from regress_core.opening import read_once

    yield read_once(path, options, task)


def open_table(
    bench: Workbench, task: Task, origin: Path | str, options: ReadOptions
) -> Iterator[Project]:
    for table in read_rows(bench, task, origin, options):
        stack = find_stack(table)
        yield start_project(Sheet(table, (stack,) if stack else ()), Source(origin, options))


def preview_table(
    bench: Workbench, task: Task, origin: Path | str, options: ReadOptions
) -> Iterator[Preview]:
    from regress_core.opening import preview

    yield preview(origin, options, task)


def open_project(bench: Workbench, task: Task, path: Path, private: bool) -> Iterator[Project]:
    yield load_project(path, task, private=private)


def write_residuals(bench: Workbench, task: Task, analysis: Analysis, path: Path) -> Iterator[Path]:
    write_csv(residual_sheet(bench.fit(analysis, task), task.part(0, 0.1)), path, task.part(0.1, 1))
    yield path


def write_sheet(bench: Workbench, task: Task, sheet: Table, path: Path) -> Iterator[Path]:
    write_csv(sheet, path, task)
    yield path


def write_own_sheet(bench: Workbench, task: Task, path: Path) -> Iterator[Path]:
    write_csv(data_sheet(bench.project.table), path, task)
    yield path


def write_script(
    bench: Workbench, task: Task, analysis: Analysis, path: Path
) -> Iterator[Path | None]:
    """Yields the project that was written beside the script, if one was needed for the data."""
    result = bench.result(analysis, task.quiet())
    yield export_script(bench.project.with_analysis(analysis), result, path, task)
