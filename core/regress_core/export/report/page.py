"""The report's page, which needs no other file."""

from collections import deque
from dataclasses import replace

from regress_core.base.errors import InputError, PluginError
from regress_core.base.task import Task
from regress_core.diagnostics.checks import check_fit
from regress_core.export.equations import write_equation
from regress_core.export.figures import draw_for_report
from regress_core.export.html import choices_made, fill_template, notes_made
from regress_core.export.report import models, provenance
from regress_core.export.report.methods import describe_fit, regress_version, write_methods
from regress_core.export.tables import estimate_table, tables_of, tables_of_comparison
from regress_core.figures.curves import Pinned
from regress_core.fitting.run import Result, run
from regress_core.host.registry import Registry
from regress_core.project.project import Pin, Project
from regress_core.validation.compare import compare
from regress_core.validation.comparison import Comparison
from regress_core.validation.validate import Validated, cross_validate, validate


def render_report(
    project: Project,
    result: Result,
    pinned: Pinned,
    task: Task,
    *,
    registry: Registry | None = None,
    validated: Validated | None = None,
    comparison: Comparison | None = None,
) -> str:
    """The page for a `result` of the project, whichever way it was reached.

    Unless they are given, the fit is `validated` as its analysis says, and its `comparison` is with
    the project's pins.
    """
    fit, analysis, sheet = result.fit, result.analysis, project.sheet
    report, method = result.report(task.part(0, 0.05)), fit.method.describe()
    warnings = [each for each in report.warnings if each not in project.source.notes]
    try:
        held_out = task.part(0.05, 0.4)
        validated = validated or validate(fit, analysis.validation, held_out, project.test_table)
    except InputError as error:
        warnings.append(f"Not validated: {error}")
    pins = [pin for pin in project.pinned if pin.setup != analysis.setup]
    if pins and validated and not comparison:
        named = [("", analysis), *((pin.name, pin.analysis) for pin in pins)]
        stages = compare(
            sheet.table,
            named,
            analysis.validation,
            task.part(0.4, 0.7),
            project.test_table,
            registry=registry,
            beside=[*range(1, len(named)), 0],
            earlier=[*filter(None, [validated.held_out])],
        )
        comparison = deque(stages, maxlen=1).pop()
    if validated and comparison and comparison.folds:  # one page, one score for the fit
        earlier = [entry.held_out for entry in comparison.entries if entry.held_out]
        on_folds = cross_validate(
            fit, analysis.validation, task.quiet(), shared=comparison.folds, earlier=earlier
        )
        validated = replace(on_folds, checks=validated.checks)
    equation = report.has_equation
    return fill_template(
        "report.html.jinja",
        report=report,
        source=sheet.table.name,
        equation=equation and write_equation(report),
        exact_equation=equation and write_equation(report, "text"),
        warnings=warnings,
        tables=tables_of(report, validated),
        choices=choices_made(report, validated),
        remarks=notes_made(report, validated),
        checks=validated.checks if validated else check_fit(fit, task.quiet()),
        methods=write_methods(report, method, validated),
        data=provenance.describe_source(project) | models.describe_rows(report, sheet),
        steps=provenance.describe_steps(sheet),
        edits=provenance.edit_table(sheet),
        model=models.describe_model(report, method),
        settings=models.describe_settings(report, method),
        pins=[_describe_pin(pin, project, registry, task.quiet()) for pin in pins],
        comparison=tables_of_comparison(comparison) if comparison else (),
        figures=draw_for_report(result, pinned, validated, task.part(0.7, 1)),
        version=regress_version(),
    )


def _describe_pin(
    pin: Pin, project: Project, registry: Registry | None, task: Task
) -> models.PinnedModel:
    try:
        result = run(pin.analysis, project.sheet, task, saved=pin, registry=registry)
        report, method = result.report(task, quick=True), result.fit.method.describe()
    except (InputError, PluginError) as error:
        facts = models.describe_unfitted(pin.analysis)
        return models.PinnedModel(pin.name, f"It cannot be fitted here. {error}", facts)
    facts = models.describe_model(report, method) | models.describe_rows(report, project.sheet)
    return models.PinnedModel(
        pin.name,
        describe_fit(report, method),
        facts,
        models.describe_settings(report, method),
        write_equation(report) if report.has_equation else None,
        estimate_table(report),
        tuple(each for each in report.warnings if each not in project.table.warnings),
    )
