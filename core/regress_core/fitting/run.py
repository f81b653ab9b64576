"""`run`: the one way from an analysis to a result, for the window, the CLI and Python alike."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from pydantic import ValidationError

from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.method import Method
from regress_core.contract.model import Model
from regress_core.contract.params import parse_params
from regress_core.contract.preset import as_presets
from regress_core.contract.stored import restore_model
from regress_core.fitting.dataset import Dataset, prepare
from regress_core.fitting.fit import Fit, fit_dataset
from regress_core.fitting.gap_choice import gap_choices
from regress_core.fitting.groups import by_group, restore_groups
from regress_core.fitting.report import Report
from regress_core.fitting.reporting import report_on
from regress_core.host.guard import checked_store, guarded
from regress_core.host.registry import Registry, default_registry
from regress_core.project.analysis import Analysis, Scope
from regress_core.project.findings import AutomaticChoice
from regress_core.project.naming import pooling_choices, scope_of
from regress_core.project.project import Pin
from regress_core.project.replicates import stack_choices
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Table

Prepare: TypeAlias = Callable[[Table, Scope, Task], Dataset]


@dataclass(frozen=True, eq=False)
class Result:
    """An analysis, with every parameter filled in, and the fit that it gave.

    `refit_note` says why this is not the model that was saved, if it stands in for one.
    """

    analysis: Analysis
    fit: Fit
    refit_note: str = ""
    sheet_choices: tuple[AutomaticChoice, ...] = ()

    def report(self, task: Task | None = None, *, quick: bool = False) -> Report:
        """With `quick`, the metrics that would take a pass over the rows are None."""
        report = report_on(self.fit, self.analysis, task or Task(), quick=quick)
        fit, analysis = self.fit, self.analysis
        choices = (
            *self.sheet_choices,
            *pooling_choices(analysis, fit.method, fit.dataset.roles, fit.dataset.table),
            *gap_choices(fit, analysis.gaps),
            *report.choices,
        )
        notes = (*filter(None, [self.refit_note]), *report.notes)
        return replace(report, choices=choices, notes=notes)

    def pin(self) -> Pin:
        fit = self.fit
        stored = checked_store(fit.method, fit.model)
        return Pin(fit.name, self.analysis, fit.method.version, stored, fit.dataset.roles.features)


def run(
    analysis: Analysis,
    sheet: Sheet,
    task: Task | None = None,
    *,
    saved: Pin | None = None,
    registry: Registry | None = None,
    prepare: Prepare = prepare,
) -> Result:
    """Fit the analysis, or restore the `saved` model if that has the same setup.

    A caller that keeps its datasets, and with them their factorisations, gives its own `prepare`.
    """
    task, method = task or Task(), (registry or default_registry()).method(analysis.method)
    dataset = prepare(sheet.table, scope_of(analysis, method, sheet.table), task.quiet())
    fit, note = None, ""
    if saved and saved.setup == analysis.setup:
        fit, note = _restore(dataset, method, saved)
    if fit is None:
        _check_presets(method, analysis, dataset)
        fit = fit_dataset(dataset, method, analysis.params, task.for_report())
    return Result(analysis.changed(params=fit.param_values), fit, note, stack_choices(sheet))


def _check_presets(method: Method, analysis: Analysis, dataset: Dataset) -> None:
    """Fitted to log x, a law would report the logarithm of an EC50 as if it were a dose."""
    x = next((coder for coder in dataset.coding.predictors if coder.kind != "category"), None)
    if x is None or x.transform is None:
        return
    for name, preset in as_presets(method.presets).items():
        if preset.raw_x and preset.holds_in(analysis.params):
            raise InputError(
                f"{name} takes “{x.name}” as it is, and would give wrong values for "
                f"{x.coded_names[0]}. Remove the transform. To spread the points out, "
                "switch the plot's x axis to log, which leaves the fit alone."
            )


def _restore(dataset: Dataset, method: Method, saved: Pin) -> tuple[Fit | None, str]:
    """The saved fit or, if the installed method cannot use it, a note that says why."""
    if saved.model is None:
        return None, ""
    if saved.method_version != method.version:
        cause = (
            f"the saved model is from version {saved.method_version} of {method.title}, "
            f"and version {method.version} is installed"
        )
    elif (saved.features or saved.analysis.roles.features) != dataset.roles.features:
        cause = "the saved model took account of predictors that its formula does not name"
    else:
        with guarded(method), suppress(ValidationError):
            params = parse_params(method.params, saved.analysis.params)
            if group := dataset.coding.group:
                model: Model = restore_groups(method, saved.model)
            else:
                model = restore_model(method.model, saved.model)
            return Fit.of(dataset, by_group(method, group), params, model), ""
        cause = f"the installed version of {method.title} cannot read the saved model"
    return None, f"Fitted afresh from the saved data and settings: {cause}."
