"""What `rg.fit` and `rg.load` return."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regress_core.api.arguments import FilePath, TableLike, open_new_rows, open_unknowns, validated
from regress_core.base import Array
from regress_core.base.atomic import write_file
from regress_core.base.errors import InputError, RegressError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.model import Coefficient
from regress_core.diagnostics.checks import check_fit
from regress_core.export.csv_text import write_csv
from regress_core.export.equations import EquationStyle, write_equation
from regress_core.export.figures import (
    PNG_DPI,
    draw_page,
    figure_of_fit,
    format_of,
)
from regress_core.export.html import fit_in_notebook
from regress_core.export.report.methods import write_methods
from regress_core.export.report.page import render_report
from regress_core.export.script import export_script
from regress_core.export.sheets import coefficient_sheet, data_sheet, residual_sheet
from regress_core.export.table_styles import TableStyle, write_tables
from regress_core.export.tables import tables_of
from regress_core.export.text import render_fit
from regress_core.figures import list_views
from regress_core.figures.curves import Pinned
from regress_core.fitting.members import member_called
from regress_core.fitting.metrics import Metrics
from regress_core.fitting.report import GroupReport, Report, by_term
from regress_core.fitting.run import Result, run
from regress_core.prediction.calibration import Calibration, invert
from regress_core.prediction.limits import Limits, limits_by_group
from regress_core.prediction.predict import Predictions, check_level, predict_table
from regress_core.prediction.unknowns import Unknowns, read_unknowns
from regress_core.project.findings import Checks, Finding
from regress_core.project.paper import PaperStyle
from regress_core.project.project import Pin, Project
from regress_core.project.validation import Validation
from regress_core.storage.files import save_project
from regress_core.validation.validate import Validated, validate

if TYPE_CHECKING:
    from regress_core.export.paper.page import Page


class Regression:
    """A fitted model with its data. Print it for the equation, the coefficients and the errors."""

    def __init__(
        self, result: Result, project: Project, validation: Validation | None, frame: object = None
    ) -> None:
        self.result, self.fit = result, result.fit
        self._project = project
        self._validation = validation
        self._frame = frame  # kept alive for the reason that `OpenedTable` gives
        self._validated: Validated | None = None

    @property
    def project(self) -> Project:
        """Its sheet and its analysis, as `save` would write them."""
        return self._project

    @cached_property
    def report(self) -> Report:
        return self.result.report()

    @property
    def coefficients(self) -> dict[str, float]:
        """The estimate for each term. `report.summary.coefficients` has the errors and tests."""
        return {term: row.estimate for term, row in by_term(self.fit.summary.coefficients).items()}

    @property
    def derived(self) -> dict[str, Coefficient]:
        """Each derived quantity's estimate, standard error and interval."""
        return {each.name: each.figures for each in self.report.derived if each.figures}

    @property
    def groups(self) -> dict[str, dict[str, Coefficient]]:
        """For each group that has a fit, its coefficients and derived quantities by name."""
        return {group.label: group.figures for group in self._group_reports if group.report}

    @cached_property
    def _group_reports(self) -> tuple[GroupReport, ...]:
        """Without the tests of whether they differ, which fit every group several times more."""
        return self.result.report(quick=True).groups

    @property
    def metrics(self) -> Metrics:
        """On the training rows, in the target's own units."""
        return self.report.metrics

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.report.warnings

    @property
    def checks(self) -> Checks:
        """The findings, with what was checked. Overfitting is checked only with `cv` or `test`."""
        validated = self.validate()
        return validated.checks if validated else check_fit(self.fit)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.checks.findings

    def validate(self, task: Task | None = None) -> Validated | None:
        """The errors on held-out rows by the fit's `cv` or `test`, or None if it had neither."""
        if self._validation and not self._validated:
            self._validated = validate(self.fit, self._validation, task, self._project.test_table)
        return self._validated

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `regress fit --json`."""
        held_out = self.validate()
        about = held_out and {
            "scheme": held_out.label,
            "n_rows_scored": held_out.n_rows,
            "verdict": held_out.verdict.text,
            "choices": [choice.to_dict() for choice in held_out.choices],
            "notes": list(held_out.notes),
        }
        cv = held_out.scores.to_dict() if held_out else None
        return {**self.report.to_dict(cv), "validation": about, **self.checks.to_dict()}

    def predict(self, data: TableLike, **read_options: Any) -> Array:
        """One prediction for each row, or NaN where there is none. Columns are matched by name."""
        return self.predict_intervals(data, level=None, **read_options).predicted

    def predict_intervals(
        self,
        data: TableLike,
        level: float | None = 0.95,
        task: Task | None = None,
        **read_options: Any,
    ) -> Predictions:
        """Predictions with their intervals, and a warning for each row that needs one."""
        task = task or Task()
        table, _ = open_new_rows(self.fit.dataset, data, read_options, task.part(0, 0.5))
        return predict_table(self.fit, table, level, task.part(0.5, 1))

    def calibrate(
        self, y: float, level: float = 0.95, replicates: int = 1, *, group: str | None = None
    ) -> Calibration:
        """Every x in the fitted range that gives `y`, the mean of `replicates` readings."""
        return invert(member_called(self.fit, group), y, level, replicates)

    def calibrate_rows(
        self,
        data: TableLike,
        level: float = 0.95,
        replicates: int = 1,
        task: Task | None = None,
        **read_options: Any,
    ) -> Unknowns:
        """The x for each row's y, with its interval. The target and any group go by name."""
        task = task or Task()
        table, _ = open_unknowns(self.fit.dataset, data, read_options, task.part(0, 0.5))
        return read_unknowns(self.fit, table, level, replicates, task=task.part(0.5, 1))

    def limits(self, level: float = 0.95) -> tuple[Limits, ...]:
        """LOD, LOQ and standard addition: one record for each straight line through standards."""
        check_level(level)
        return limits_by_group(self.fit, level)

    def equation(self, style: EquationStyle = "text") -> str:
        """With its notes, such as Excel's cells or a date's origin, on the lines below it."""
        return str(write_equation(self.result.report(quick=True), style))

    def tables(self, style: TableStyle = "markdown", only: str | Sequence[str] = ()) -> str:
        """For a paper, rounded to their uncertainty: all its tables, or `only` those ids."""
        return write_tables(tables_of(self.report, self.validate()), style, only)

    def methods(self) -> str:
        """A paragraph for a paper, on how this fit was made and validated."""
        return write_methods(self.report, self.fit.method.describe(), self.validate())

    @property
    def source(self) -> Path | None:
        """The file that the table was read from, if it can be found."""
        return self._project.source.path

    def save(self, path: FilePath, task: Task | None = None) -> None:
        """Write a `.regress` project, which the window opens too."""
        save_project(self._project.with_model(self.result.pin()), path, task)

    def plot(self, pins: Sequence[Pin] | None = None, **paper: Any) -> "Page":
        """The plot of the fit as a matplotlib figure, in the analysis's style.

        `paper` changes fields of `PaperStyle`, such as `width` in millimetres, or `residuals`.
        `pins` are drawn beside the fit. By default they are those of its project.
        """
        style = self.result.analysis.style
        chosen = validated(PaperStyle, dict(style.paper) | paper)
        if chosen.view not in (None, style.paper.view):
            keys = [view.key for view in list_views(self.fit.dataset.coding)]
            if chosen.view not in keys:
                raise InputError(f"There is no view “{chosen.view}”. There are {quoted(keys)}.")
        pinned = self._restore(pins if chosen.pinned else ())
        return draw_page(figure_of_fit(self.result, pinned, style.changed(paper=chosen)))

    def export_figure(
        self, path: FilePath, pins: Sequence[Pin] | None = None, **paper: Any
    ) -> None:
        """Write `plot` as a PNG at 300 dpi, an SVG or a PDF, whichever the name ends in."""
        format = format_of(path)
        write_file(path, self.plot(pins, **paper).render(format, PNG_DPI))

    def export_coefficients(self, path: FilePath) -> None:
        write_csv(coefficient_sheet(self.report), path)

    def export_residuals(self, path: FilePath, task: Task | None = None) -> None:
        write_csv(residual_sheet(self.fit), path, task)

    def export_sheet(self, path: FilePath, task: Task | None = None) -> None:
        """The table as it was fitted, with its edits and computed columns, as CSV."""
        write_csv(data_sheet(self._project.table), path, task)

    def export_report(self, path: FilePath, task: Task | None = None) -> None:
        """The window's self-contained HTML page. Without a `cv`, it is validated automatically."""
        pinned, task = self._restore(None), task or Task()
        page = render_report(self._project, self.result, pinned, task, validated=self.validate())
        write_file(path, page)

    def export_script(self, path: FilePath, task: Task | None = None) -> Path | None:
        """A script that repeats this analysis. Returns the data file beside it, if it needs one."""
        validation = self._validation or Validation(scheme="none")
        result = replace(self.result, analysis=self.result.analysis.changed(validation=validation))
        return export_script(self._project, result, path, task)

    def _restore(self, pins: Sequence[Pin] | None) -> Pinned:
        restored = []
        for pin in self._project.pinned if pins is None else pins:
            with suppress(RegressError):  # as in the window, such a pin is not drawn
                restored.append((pin.name, run(pin.analysis, self._project.sheet, saved=pin).fit))
        return restored

    def __repr__(self) -> str:
        return render_fit(self.report, self._project.table, self.validate(), self.checks)

    def _repr_html_(self) -> str:
        return fit_in_notebook(self.report, self._project.table.name, self.validate(), self.checks)
