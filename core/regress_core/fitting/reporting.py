"""Making the `Report` of a fit."""

from collections.abc import Mapping
from dataclasses import replace

from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.preset import preset_in_use
from regress_core.fitting.automatic import automatic_choices
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.derived import Derived, derive
from regress_core.fitting.fit import Fit
from regress_core.fitting.group_tests import compare_groups
from regress_core.fitting.groups import GroupedModel
from regress_core.fitting.lack_of_fit import lack_of_fit
from regress_core.fitting.members import members_of, own_fits
from regress_core.fitting.metrics import (
    Metrics,
    mean_absolute_error,
    mean_square_about,
    mean_square_error,
)
from regress_core.fitting.molarity import in_molar
from regress_core.fitting.report import GroupReport, Report
from regress_core.fitting.transformed import with_transformed_r_squared
from regress_core.fitting.yardstick import yardstick_of
from regress_core.host.guard import checked_estimates
from regress_core.project.analysis import Analysis
from regress_core.project.naming import remark_on_unnamed
from regress_core.sheet.computing import sources_of
from regress_core.sheet.filtering import filter_columns


def report_on(
    fit: Fit, analysis: Analysis, task: Task, *, quick: bool = False, pooled: bool = False
) -> Report:
    """With `quick`, the figures that would take a pass over the rows are left out.

    A `pooled` fit is that of a group which shares parameters, and so has no lack of fit of its own.
    """
    dataset, summary = fit.dataset, fit.summary
    data, target = dataset.data, dataset.coding.target
    uncentred = summary.through_origin and target.transform is None
    if not quick:
        metrics = _measure(fit, task, centred=not uncentred)
    elif summary.rss is not None and target.transform is None:
        total_weight, spread = data.cached(_target_totals, not uncentred)
        metrics = Metrics.from_errors(summary.rss / total_weight, None, spread)
    else:
        metrics = Metrics()

    warnings = [*dataset.warnings, *summary.warnings]
    warnings += remark_on_unnamed(analysis, fit.method, dataset.roles)
    if uncentred:
        warnings.append(
            "With no intercept, R² is uncentred: it is measured about zero, "
            "and cannot be compared with the R² of a model that has one."
        )
    computed = _computed_in(dataset)
    notes = [f"“{name}” is computed as {text}." for name, text in computed.items()]
    if dataset.scope.where:
        notes.append(f"Only the rows where {dataset.scope.where} are used.")
    if not summary.equation:
        notes += dataset.coding.date_notes
    if target.transform:
        mse = _transformed_mse(fit, task.quiet(), quick=quick)
        summary = with_transformed_r_squared(summary, data, mse)
        notes.append(
            f"The coefficients and tests are for {data.target}. "
            f"Predictions, R², errors and AIC are for “{target.name}” itself."
        )
    if not (quick or pooled):
        summary = replace(summary, statistics=(*summary.statistics, *lack_of_fit(fit)))
    groups = _report_on_groups(fit, analysis, task.quiet(), quick=quick)
    return Report(
        fit.name,
        analysis,
        dataset.roles,
        dataset.coding,
        dataset.counts,
        summary,
        metrics,
        uncentred,
        tuple(warnings),
        (*notes, *summary.notes),
        hasattr(type(own_fits(fit)[0].model), "estimates"),
        derive_from(fit, analysis.derived),
        automatic_choices(fit),
        yardstick_of(fit) if summary.equation else None,
        groups=groups,
        computed=computed,
        group_tests=compare_groups(fit, task.quiet()) if groups and not quick else None,
    )


def _computed_in(dataset: Dataset) -> dict[str, str]:
    """The expression of each computed column that the fit rests on."""
    filtering = (column.name for column in filter_columns(dataset.table, dataset.scope.where))
    used = sources_of(dataset.table, (*dataset.roles.columns, *filtering))
    return {column.name: column.expression for column in used if column.expression}


def _report_on_groups(
    fit: Fit, analysis: Analysis, task: Task, *, quick: bool
) -> tuple[GroupReport, ...]:
    if not isinstance(fit.model, GroupedModel):
        return ()
    reports = {
        label: report_on(member, analysis, task, quick=quick, pooled=fit.model.pooled)
        for label, member in members_of(fit).items()
    }
    return tuple(
        GroupReport(label, reports.get(label), error)
        for label, error in zip(fit.model.labels, fit.model.errors, strict=True)
    )


def derive_from(fit: Fit, asked: Mapping[str, str]) -> tuple[Derived, ...]:
    """The preset's own quantities, where they have a value, and then those `asked` for.

    With groups the figures are theirs, and a quantity has an error only if none has any.
    """
    members = list(members_of(fit).values())
    in_use = preset_in_use(fit.method.presets, fit.param_values)
    own = in_molar(in_use[1].derived, fit.dataset.coding) if in_use else {}
    quantities = {name: text for name, text in own.items() if name not in asked} | dict(asked)
    if not quantities:
        return ()

    def of(one: Fit) -> tuple[Derived, ...]:
        estimates = checked_estimates(one.method, one.model)
        return derive(estimates, quantities, one.method.title, one.summary.coefficients)

    if not members:
        return tuple(each for each in of(fit) if each.figures or each.name in asked)
    # One group in which a quantity has a value is enough to tell.
    best = of(members[0])
    for member in members[1:]:
        if not all(each.figures for each in best):
            best = tuple(a if a.figures else b for a, b in zip(best, of(member), strict=True))
    return tuple(replace(each, figures=None) for each in best if each.figures or each.name in asked)


def _measure(fit: Fit, task: Task, *, centred: bool) -> Metrics:
    observed, weights = fit.dataset.observed, fit.dataset.data.given_weights
    fitted = fit.predict_used(task.part(0, 0.8))
    task.progress(0.8)
    mse = mean_square_error(observed, fitted, weights)
    mae = mean_absolute_error(observed, fitted, weights)
    task.progress(0.9)
    return Metrics.from_errors(mse, mae, mean_square_about(observed, weights, centred=centred))


def _transformed_mse(fit: Fit, task: Task, *, quick: bool) -> float | None:
    data = fit.dataset.data
    if fit.summary.rss is not None:
        return fit.summary.rss / data.cached(_target_totals, True)[0]
    return (
        None
        if quick
        else mean_square_error(data.y, fit.predict_used_transformed(task), data.given_weights)
    )


def _target_totals(data: Data, centred: bool) -> tuple[float, float]:
    return float(data.weights.sum()), mean_square_about(data.y, data.given_weights, centred=centred)
