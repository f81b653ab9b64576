"""The jobs that validate a fit and check it. The second goes on from where the first stopped."""

from collections.abc import Iterator, Sequence

from regress_core.base.errors import RegressError
from regress_core.base.task import Task
from regress_core.diagnostics.checks import check_fit
from regress_core.project.analysis import Analysis
from regress_core.project.findings import Checks
from regress_core.validation.held_out import HeldOut
from regress_core.validation.shared_folds import SharedFolds
from regress_core.validation.validate import Validated, cross_validate, with_checks
from regress_core.worker.workbench import Workbench


def validation_of(
    bench: Workbench,
    task: Task,
    analysis: Analysis,
    shared: SharedFolds | None = None,
    earlier: Sequence[HeldOut] = (),
) -> Iterator[Validated | None]:
    """The errors alone, which are quick enough to follow a slider."""
    yield _validate(bench, task, analysis, shared, earlier)


def checks_of(
    bench: Workbench, task: Task, analysis: Analysis, earlier: Sequence[HeldOut] = ()
) -> Iterator[Checks]:
    """On the fit's own folds, so that opening Compare changes no finding."""
    fit, test_table = bench.fit(analysis, task), bench.project.test_table
    try:
        validated = _validate(bench, task.part(0, 0.3), analysis, None, earlier)
    except RegressError:
        validated = None  # the other job says why
    if validated is None:
        yield check_fit(fit, task)
    else:
        yield with_checks(fit, validated, analysis.validation, test_table, task.part(0.3, 1)).checks


def _validate(
    bench: Workbench,
    task: Task,
    analysis: Analysis,
    shared: SharedFolds | None,
    earlier: Sequence[HeldOut],
) -> Validated | None:
    if (validation := analysis.validation).scheme == "none":
        return None
    fit, test_table = bench.fit(analysis, task), bench.project.test_table
    key = (validation, test_table and test_table.version, shared and shared.key)
    slot = "validated as compared" if shared else "validated"
    if fit.answers.get(slot, [None])[0] != key:
        found = cross_validate(
            fit, validation, task, test_table, shared=shared, earlier=earlier, on_folds=bench.show
        )
        fit.answers[slot] = key, found
    validated: Validated = fit.answers[slot][1]
    return validated
