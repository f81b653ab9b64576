"""How well a fit predicts rows that it has not seen."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.views import NEUTRAL, Axis, Line, Plot, Points, View
from regress_core.diagnostics.checks import check_fit
from regress_core.diagnostics.scatter import VALIDATE_IN_TIME
from regress_core.fitting.fit import Fit
from regress_core.fitting.loss import declared_loss, training_loss
from regress_core.fitting.metrics import Metrics
from regress_core.project.findings import AutomaticChoice, Checks
from regress_core.project.validation import Scheme, Validation
from regress_core.sheet.table import Table
from regress_core.validation.folds import Splits
from regress_core.validation.held_out import (
    HeldOut,
    hold_out,
    note_failed_groups,
    plan,
    shortcut,
    without_failed_groups,
)
from regress_core.validation.overfit import find_overfit, simpler_settings
from regress_core.validation.scores import Scores, score
from regress_core.validation.shared_folds import SharedFolds
from regress_core.validation.so_far import OnFolds
from regress_core.validation.verdict import Kind, Verdict

JOINED_ROWS = 2_000  # more than this, and a line through the predictions is a smear


@dataclass(frozen=True, eq=False)
class Validated:
    """The outcome of validating one fit.

    `label` is short, such as "10-fold". A holdout or a test table has a `view` of its rows.
    `training_loss` goes with `scores.declared`, for a model that declares a loss.
    The scores leave out the `failed_groups`.
    """

    label: str
    scores: Scores
    n_rows: int
    n_skipped: int
    notes: tuple[str, ...]
    scheme: Scheme
    view: View | None
    training_loss: float | None = None
    choices: tuple[AutomaticChoice, ...] = ()
    failed_groups: tuple[str, ...] = ()
    checks: Checks = field(default_factory=Checks)
    held_out: HeldOut | None = None

    @property
    def verdict(self) -> Verdict:
        """The findings, as one text."""
        checks, kinds = self.checks, {finding.kind for finding in self.checks.findings}
        kind: Kind = "good" if checks.all_clear and checks.checked else "fair"
        if "overfit" in kinds or "underfit" in kinds:
            kind = "overfit" if "overfit" in kinds else "underfit"
        elif self.scores.loss.weak or not self.scores.loss.baseline:
            kind = "weak"
        return Verdict(kind, " ".join(checks.sentences))

    @property
    def metrics(self) -> Metrics:
        """Pooled over all held-out rows, in the target's own units."""
        return self.scores.metrics


def validate(
    fit: Fit,
    validation: Validation,
    task: Task | None = None,
    test_table: Table | None = None,
    *,
    executor: Executor | None = None,
) -> Validated | None:
    """None if the scheme is "none". Raises an `InputError` that says why, if a fold fails."""
    if validation.scheme == "none":
        return None
    task = task or Task()
    validated = cross_validate(fit, validation, task.part(0, 0.7), test_table, executor=executor)
    return with_checks(fit, validated, validation, test_table, task.part(0.7, 1))


def cross_validate(
    fit: Fit,
    validation: Validation,
    task: Task,
    test_table: Table | None = None,
    *,
    executor: Executor | None = None,
    shared: SharedFolds | None = None,
    earlier: Sequence[HeldOut] = (),
    on_folds: OnFolds | None = None,
) -> Validated:
    """The errors alone, without the `checks`. The folds are those `shared`, if they suit."""
    if shared and (splits := shared.splits_for(fit.dataset, validation)):
        known = shortcut(fit, splits, task.part(0, 0.1))
    else:
        splits, known = plan(fit, validation, test_table, task.part(0, 0.1))
    alone = fit.dataset.coding.group is None
    predicted, held_out = hold_out(
        fit,
        splits,
        known,
        earlier,
        task.part(0.1, 0.95),
        executor,
        every_case=alone,
        on_folds=on_folds,
    )
    splits, predicted, failed_groups = without_failed_groups(fit, splits, predicted)
    loss = declared_loss(fit)
    scores = score(splits.cases, predicted, loss)
    task.progress(0.95)
    notes = splits.notes
    if fit.summary.through_origin:
        notes += ("The validation R² is centred, like that of every other model.",)
    return Validated(
        splits.label,
        scores,
        len(predicted),
        splits.cases.skipped,
        notes,
        splits.scheme,
        _view(fit, splits, predicted) if splits.scheme in ("holdout", "test-table") else None,
        training_loss(fit, fit.predict_used(task.quiet()), loss) if loss else None,
        splits.choices,
        failed_groups,
        held_out=held_out,
    )


def with_checks(
    fit: Fit, validated: Validated, validation: Validation, test_table: Table | None, task: Task
) -> Validated:
    """With every finding, those that need the validation included."""
    checks, held_out = check_fit(fit, task.part(0, 0.2)), validated.scores.loss
    checks = replace(
        checks, caveats=(*checks.caveats, *note_failed_groups(validated.failed_groups))
    )
    if not fit.summary.converged:
        return replace(validated, checks=checks)
    findings, checked, caveats = list(checks.findings), checks.checked, checks.caveats
    if simpler_settings(fit) and not validated.failed_groups:  # rivals need the same rows
        checked += ("overfit",)
        if overfit := find_overfit(fit, held_out, validation, test_table, task.part(0.2, 1)):
            findings.insert(0, overfit)
    if validated.scheme == "time-ordered":
        findings = [
            replace(each, remedies=tuple(r for r in each.remedies if r != VALIDATE_IN_TIME))
            for each in findings
        ]
    explained = any(each.kind in ("overfit", "underfit") for each in findings)
    if held_out.weak and held_out.baseline > 0 and not explained:
        margin = "worse" if held_out.mean > held_out.baseline else "little better"
        caveats += (f"Predicts held-out rows {margin} than {held_out.baseline_name} does.",)
    return replace(validated, checks=Checks(tuple(findings), checked, caveats))


def _view(fit: Fit, splits: Splits, predicted: Array) -> View:
    cases, target = splits.cases, fit.dataset.coding.target.axis
    rows = None if cases.positions is None else cases.rows
    numbers = cases.rows + 1.0
    kind = Line if len(numbers) <= JOINED_ROWS else Points
    in_turn = Plot(
        Axis("Row", whole=True),
        target,
        [
            Points(numbers, cases.observed, "True", rows=rows),
            kind(numbers, predicted, "Predicted", color=1),
        ],
        "Row after row",
    )
    ends = np.array([cases.observed.min(), cases.observed.max()])
    against = Plot(
        Axis(f"True {target.label}"),
        Axis(f"Predicted {target.label}"),
        [
            Line(ends, ends, color=NEUTRAL, style="dashed"),
            Points(cases.observed, predicted, rows=rows),
        ],
        "Predicted against true",
    )
    source = "the held-out rows" if rows is not None else f"the rows of {cases.table.name}"
    return View("Test", [in_turn, against], f"Predictions for {source}, from a fit without them.")
