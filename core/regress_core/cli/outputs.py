"""What `fit` and `show` print and write."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from regress_core.base.errors import InputError
from regress_core.base.strict_json import strict_json
from regress_core.base.task import Task
from regress_core.cli.console import complain, say, say_data, say_json, working
from regress_core.cli.options import (
    AsJson,
    OnlyTables,
    TablesAs,
    check_outputs,
    check_tables,
    option,
)
from regress_core.export.equations import EquationStyle, write_equation

if TYPE_CHECKING:
    from regress_core.api.regression import Regression
    from regress_core.prediction.calibration import Calibration


@dataclass(frozen=True)
class Outputs:
    """The options that say what to print and write."""

    save: Annotated[Path | None, option("--save", "OUT.regress", "Save a project.")] = None
    report: Annotated[Path | None, option("--report", "OUT.html", "Write a report.")] = None
    figure: Annotated[
        Path | None, option("--figure", "OUT.png|svg|pdf", "Draw the plot of the fit.")
    ] = None
    figure_size: Annotated[
        str | None, option("--figure-size", "WxH", "The figure's size in millimetres: 85x60.")
    ] = None
    coefficients: Annotated[
        Path | None, option("--coefficients", "OUT.csv", "Write the coefficients.")
    ] = None
    residuals: Annotated[
        Path | None, option("--residuals", "OUT.csv", "Write each row's fitted value and residual.")
    ] = None
    data: Annotated[
        Path | None,
        option("--data", "OUT.csv", "Write the sheet, with edits and computed columns."),
    ] = None
    script: Annotated[
        Path | None, option("--script", "OUT.py", "Write a Python script that repeats the fit.")
    ] = None
    equation: Annotated[
        EquationStyle | None,
        option("--equation", "STYLE", "Print only the equation: text, latex, python or excel."),
    ] = None
    tables: TablesAs = None
    only: OnlyTables = None
    calibrate: Annotated[
        list[float] | None,
        option("--calibrate", "Y", "Find the x that gives this measured y. Repeatable."),
    ] = None
    limits: Annotated[
        bool, option("--limits", None, "Give a line's LOD, LOQ and standard addition.")
    ] = False
    replicates: Annotated[
        int, option("--replicates", "N", "How many readings each Y is the mean of. Default: 1.")
    ] = 1
    level: Annotated[
        float, option("--level", "SHARE", "The coverage of x's interval. Default: 0.95.")
    ] = 0.95
    as_json: AsJson = False

    def deliver(self, make: Callable[[Task], "Regression"], *inputs: Path | None) -> None:
        """Make the fit, write the files that were asked for, and print the result."""
        from regress_core.export.text import render_calibration

        files = (
            self.save,
            self.report,
            self.figure,
            self.coefficients,
            self.residuals,
            self.data,
            self.script,
        )
        check_outputs(files, inputs)
        size = self._check_figure()
        others = any((self.as_json, self.equation, self.calibrate, self.limits))
        check_tables(self.tables, self.only, others=others)
        if self.equation and (self.calibrate or self.limits) and not self.as_json:
            raise InputError(
                "--equation prints nothing else. With --calibrate or --limits, use --json."
            )
        with working() as task:
            regression = make(task.part(0, 0.8 if any(files) else 1))
            check_outputs(files, [regression.source])  # which a project names only once it is read
            document = regression.to_dict()
            found = [
                (group, regression.calibrate(y, self.level, self.replicates, group=group))
                for y in self.calibrate or ()
                for group in regression.groups or [None]
            ]
            limits = regression.limits(self.level) if self.limits or found else ()
            if self.limits and not limits:
                raise InputError(
                    "Limits need a straight line in one untransformed predictor, whose values "
                    "start at or near zero."
                )
            equation = self.equation and write_equation(regression.report, self.equation)
            tables = self.tables and regression.tables(self.tables, self.only or ())
            if self.figure:  # first, since its size may yet be refused
                regression.export_figure(self.figure, None, **size)
            self._write(regression, task.part(0.8, 1))

        if self.as_json:
            if equation:
                document["equation"] = asdict(equation)
            if found:
                document["calibration"] = [_describe(*each) for each in found]
            if limits:
                document["limits"] = [each.to_dict() for each in limits]
            say_json(document)
        elif bare := equation.text if equation else tables:
            say_data([bare.rstrip(), "\n"])
            notes = equation.notes if equation else ()
            warnings = [f"Warning: {line}" for line in regression.warnings]
            for remark in filter(None, (regression.result.refit_note, *notes, *warnings)):
                complain(remark)
        else:
            target = regression.report.coding.target.name
            readings = (
                render_calibration(c, target if group is None else f"{target} of “{group}”")
                for group, c in found
            )
            reach = ("\n".join(each.sentences) for each in limits)
            say("\n\n".join([repr(regression), *readings, *reach]))

    def _check_figure(self) -> dict[str, Any]:
        """Before the work starts. Gives the width and height that were asked for."""
        from regress_core.api.arguments import validated
        from regress_core.export.figures import format_of
        from regress_core.project.paper import PaperStyle

        if self.figure:
            format_of(self.figure)
        if self.figure_size is None:
            return {}
        if not self.figure:
            raise InputError("--figure-size needs --figure.")
        try:
            width, height = map(float, re.split("[xX×]", self.figure_size))
        except ValueError:
            raise InputError(
                f"--figure-size takes millimetres, such as 85x60, not “{self.figure_size}”."
            ) from None
        size = {"width": width, "height": height}
        validated(PaperStyle, size)
        return size

    def _write(self, regression: "Regression", task: Task) -> None:
        if self.save:
            regression.save(self.save, task.part(0, 0.2))
        if self.report:
            regression.export_report(self.report, task.part(0.2, 0.6))
        if self.coefficients:
            regression.export_coefficients(self.coefficients)
        if self.residuals:
            regression.export_residuals(self.residuals, task.part(0.6, 0.8))
        if self.data:
            regression.export_sheet(self.data, task.quiet())
        if self.script and (data := regression.export_script(self.script, task.part(0.8, 1))):
            complain(f"The script reads its data from {data}. Keep the two together.")


def _describe(group: str | None, calibration: "Calibration") -> Any:
    return strict_json(
        {**asdict(calibration), "group": group, "predictor": calibration.predictor.name}
    )
