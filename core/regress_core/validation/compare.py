"""Comparing models on identical rows and folds."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from regress_core.base.errors import InputError, RegressError
from regress_core.base.formatting import count, listing
from regress_core.base.strict_json import strict_json
from regress_core.base.task import Task
from regress_core.contract.method import Method, MethodInfo
from regress_core.fitting.dataset import Dataset, prepare
from regress_core.host.registry import Registry, default_registry
from regress_core.project.analysis import Analysis, Scope
from regress_core.project.model_names import distinct_name
from regress_core.project.naming import scope_of
from regress_core.project.suitability import is_worth_trying, why_unsuited
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.validation.contest import Contestant, Scored
from regress_core.validation.folds import Splits, split
from regress_core.validation.held_out import HeldOut, note_failed_groups, split_one_by_one
from regress_core.validation.nesting import Contender, NestedTest, nested_tests
from regress_core.validation.particulars import Particulars
from regress_core.validation.scores import (
    Scores,
    choose_ranking,
    share_a_loss,
)
from regress_core.validation.shared_folds import SharedFolds
from regress_core.validation.so_far import FoldsSoFar

NOT_SHARED = "that some of the models exclude or have no values for."


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's result: `scores`, or an `error`, or neither while it waits its turn.

    `seconds` is the time of one fit to all the rows. `tied` marks a model that is not the `best`,
    but differs from it by too little to matter. To be the best, it must beat a rival and the mean.
    """

    name: str
    analysis: Analysis
    scores: Scores | None = None
    seconds: float | None = None
    error: str | None = None
    best: bool = False
    tied: bool = False
    standard_errors: Mapping[str, float] = field(default_factory=dict)
    held_out: HeldOut | None = None
    so_far: FoldsSoFar | None = None

    @property
    def pending(self) -> bool:
        return self.scores is None and self.error is None


@dataclass(frozen=True, eq=False)
class Beside:
    """One of the models that are side by side, with its test against another of them."""

    name: str
    particulars: Particulars
    test: NestedTest | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several models, in the order given, scored on the same `n_rows` rows.

    `folds` are for the first model, if it has rivals and loses no rows to them.
    """

    label: str
    n_rows: int
    entries: tuple[Entry, ...]
    notes: tuple[str, ...]
    side_by_side: tuple[Beside, ...] = ()
    folds: SharedFolds | None = None

    @property
    def ranked(self) -> list[Entry]:
        """Lowest loss first, and those without a result last."""
        loss_of = choose_ranking(_finished(self.entries))
        return sorted(self.entries, key=lambda e: loss_of(e.scores).mean if e.scores else np.inf)

    def advanced(self, index: int, folds: FoldsSoFar) -> "Comparison":
        """With the `folds` so far of the entry at `index`."""
        entries = list(self.entries)
        entries[index] = replace(entries[index], so_far=folds)
        return replace(self, entries=tuple(entries))

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON without the times, so that the same data give the same text."""
        models = [
            {
                "name": entry.name,
                "method": entry.analysis.method,
                "params": entry.analysis.params,
                "cv": entry.scores and entry.scores.to_dict(),
                "cv_sd": entry.scores and asdict(entry.scores.sd),
                "cv_se": entry.scores
                and dict.fromkeys(asdict(entry.scores.sd)) | dict(entry.standard_errors),
                "best": entry.best,
                "tied": entry.tied,
                "error": entry.error,
            }
            for entry in self.ranked
        ]
        heading = {"validation": self.label, "n_rows_scored": self.n_rows}
        beside = self.side_by_side
        details = {
            "models": models,
            "side_by_side": [{"name": each.name, **each.particulars.to_dict()} for each in beside],
            "nested_tests": [
                {"model": each.name, **vars(each.test), "against": beside[each.test.against].name}
                for each in beside
                if each.test
            ],
        }
        return {**heading, **strict_json(details), "notes": list(self.notes)}


def compare(
    table: Table,
    analyses: Sequence[tuple[str, Analysis]],
    validation: Validation,
    task: Task | None = None,
    test_table: Table | None = None,
    *,
    registry: Registry | None = None,
    executor: Executor | None = None,
    memo: dict[Hashable, Any] | None = None,
    beside: Sequence[int] = (),
    earlier: Sequence[HeldOut] = (),
    show: Callable[[Callable[[], Comparison]], None] = lambda _: None,
) -> Iterator[Comparison]:
    """Yield the whole comparison at the start, and again as each model finishes.

    `analyses` are (name, analysis); an empty name is replaced by the fit's own. The first analysis
    decides the target. Only the rows that every model can use are fitted and scored, less any
    group that the first fails on. As each fold finishes, `show` is offered the comparison so far.
    A `memo` that is passed again spares refitting a model on the same rows and folds, as
    do the predictions made `earlier`. The models at the positions `beside` go side by side.
    """
    task, registry = task or Task(), registry or default_registry()
    entries = [Entry(name, analysis) for name, analysis in analyses]
    datasets: dict[int, Dataset] = {}
    scopes: dict[int, Scope] = {}
    uses, n_rows_of_first = np.zeros(table.n_rows, dtype=np.int32), 0
    for index, entry in enumerate(entries):
        task.progress(0)
        try:
            dataset = _admit(
                table, entry.analysis, entries[0].analysis, registry, datasets.values()
            )
            _check_alike(dataset, next(iter(datasets.values()), dataset))
            # What cannot be validated must not stop the rest.
            split([dataset], validation, test_table)
            uses[dataset.selection] += 1
            n_rows_of_first = n_rows_of_first if index else len(dataset.rows)
            # On the shared rows, analyses that differ only in their rows have the same data.
            alike = (d for d in datasets.values() if _same_but_for_rows(d.scope, dataset.scope))
            datasets[index], scopes[index] = next(alike, dataset), dataset.scope
        except RegressError as error:
            entries[index] = _failed(entry, error, registry)
    if not datasets:
        yield Comparison("", 0, tuple(entries), ())
        return

    shared = uses == len(datasets)
    notes = _note_rows_lost(int(np.count_nonzero(shared)), int(np.count_nonzero(uses)))
    memo, grouped = {} if memo is None else memo, 0 in datasets and datasets[0].coding.group
    unfitted: tuple[str, ...] = ()
    if grouped:
        alone = Contestant(entries[0].analysis, datasets[0], registry, b"", memo)
        fitted, unfitted = alone.fitted_groups(task.quiet())
        shared, n_rows_of_first = shared & fitted, int(np.count_nonzero(fitted))
        alone.release()

    @cache
    def on_shared_rows(dataset: Dataset) -> Dataset:
        kept = shared[dataset.selection]
        return dataset if kept.all() else dataset.subset(np.flatnonzero(kept))

    for index, dataset in list(datasets.items()):
        try:
            datasets[index] = replace(on_shared_rows(dataset), scope=scopes[index])
        except RegressError as error:
            entries[index] = _failed(entries[index], error, registry)
            del datasets[index]
    on_shared_rows.cache_clear()
    if not datasets:
        yield Comparison("", 0, tuple(entries), notes)
        return
    rows = hashlib.sha256(shared.tobytes()).digest()
    models = {
        index: Contestant(entries[index].analysis, dataset, registry, rows, memo)
        for index, dataset in datasets.items()
    }
    splits = split_one_by_one(list(datasets.values()), validation)
    if not (splits and all(each.is_cheap_on(splits, task.quiet()) for each in models.values())):
        splits = split(list(datasets.values()), validation, test_table)
    lends = len(models) > 1 and 0 in models and len(datasets[0].rows) == n_rows_of_first
    folds = (
        SharedFolds.of(datasets[0], validation, splits)
        if lends and splits.scheme != "test-table"
        else None
    )
    if grouped and 0 in models:
        splits, failed = models[0].score_some_groups(splits, earlier, task.quiet(), executor)
        notes += note_failed_groups((*unfitted, *failed))
    described: dict[int, tuple[Particulars, Contender] | None] = {}

    def so_far() -> Comparison:
        named = _with_results(entries, models, splits)
        shown = [(named[i].name, found) for i in beside if (found := described.get(i))]
        tests = nested_tests([contender for _, (_, contender) in shown])
        columns = (Beside(name, found[0], t) for (name, found), t in zip(shown, tests, strict=True))
        remarks = (*_note_ranking(named), *_note_all_weak(named), *notes, *splits.remarks)
        n_rows = len(splits.cases.rows)
        return Comparison(splits.label, n_rows, _mark(named), remarks, tuple(columns), folds)

    def show_folds(index: int, measure: Callable[[], FoldsSoFar]) -> None:
        show(lambda: so_far().advanced(index, measure()))

    chosen = set(beside) & set(models) if len(beside) > 1 else set()
    waiting = [index for index, model in models.items() if not model.scored_on(splits)]
    # After the first, those that are known to be quick, so that a slow one holds none of them up.
    waiting.sort(key=lambda i: i > 0 and not registry.method(entries[i].analysis.method).drafts)
    described |= {index: models[index].describe(task.quiet()) for index in chosen - {*waiting}}
    yield so_far()
    for turn, index in enumerate(waiting):
        part = task.part(turn / len(waiting), (turn + 1) / len(waiting))
        models[index].score(splits, earlier, part, executor, partial(show_folds, index))
        if index in chosen:
            described[index] = models[index].describe(task.quiet())
        models[index].release()
        yield so_far()


def analyses_for_all(
    table: Table, like: Analysis, methods: Iterable[Method | MethodInfo]
) -> list[tuple[str, Analysis]]:
    """For "Try all methods": each method that suits the roles of `like`, at its defaults.

    A model of a rate or a proportion can be ranked only beside others of the same.
    """
    by_id = {method.id: method for method in methods}
    sizes = like.scope(by_id[like.method].roles).sizes if like.method in by_id else []
    return [
        (method.title, like.changed(method=method.id, params={}))
        for method in by_id.values()
        if is_worth_trying(method, like.roles, table)
        and (not sizes or like.scope(method.roles).sizes == sizes)
    ]


def _admit(
    table: Table, analysis: Analysis, first: Analysis, registry: Registry, held: Iterable[Dataset]
) -> Dataset:
    """The analysis's dataset, which is one of those `held` if that has the same scope."""
    if table.column(analysis.roles.target) is not table.column(first.roles.target):
        raise InputError(
            f"It predicts “{analysis.roles.target}”, "
            f"so it cannot be compared with models of “{first.roles.target}”."
        )
    method = registry.method(analysis.method)
    scope = scope_of(analysis, method, table)
    if reason := why_unsuited(method, scope.roles, table):
        raise InputError(reason)
    return next(filter(None, (each.in_scope(scope) for each in held)), None) or prepare(
        table, scope
    )


def _check_alike(dataset: Dataset, first: Dataset) -> None:
    own, theirs = dataset.coding.target, first.coding.target
    if not own.is_like(theirs):
        raise InputError(
            f"It predicts “{own.predicted_name}”, "
            f"so it cannot be compared with models of “{theirs.predicted_name}”."
        )


def _same_but_for_rows(first: Scope, second: Scope) -> bool:
    return first._replace(excluded=second.excluded, where=second.where) == second


def _failed(entry: Entry, error: RegressError, registry: Registry) -> Entry:
    try:
        title = registry.method(entry.analysis.method).title
    except RegressError:
        title = entry.analysis.method
    return replace(
        entry, name=entry.name or entry.analysis.scope().qualify(title), error=str(error)
    )


def _with_results(
    entries: Sequence[Entry], models: Mapping[int, Contestant], splits: Splits
) -> list[Entry]:
    """With the scores so far. One that has no name gets its fit's, and how it differs."""
    taken, found = {entry.name: entry.analysis for entry in entries if entry.name}, list(entries)
    for index, model in models.items():
        entry = found[index]
        name = entry.name or distinct_name(model.name, entry.analysis, taken)
        taken[name] = entry.analysis
        scored = model.scored_on(splits) or Scored()
        found[index] = replace(entry, name=name, seconds=model.seconds, **vars(scored))
    return found


def _note_rows_lost(shared: int, used_by_any: int) -> tuple[str, ...]:
    if shared == used_by_any:
        return ()
    if shared < 2:
        raise InputError(f"These models have {count(shared, 'row')} in common: too few to compare.")
    lost = count(used_by_any - shared, "row")
    return (f"Left out {lost} {NOT_SHARED}",)


def _finished(entries: Sequence[Entry]) -> list[Scores]:
    return [entry.scores for entry in entries if entry.scores]


def _note_ranking(entries: Sequence[Entry]) -> tuple[str, ...]:
    if share_a_loss(finished := _finished(entries)):
        return (f"Ranked by the loss that these models declare: {finished[0].loss.title}.",)
    names = [f"“{entry.name}”" for entry in entries if entry.scores and entry.scores.declared]
    if not names:
        return ()
    verb = "minimises" if len(names) == 1 else "minimise"
    return (f"Ranked by squared error, though {listing(names)} {verb} something else.",)


def _note_all_weak(entries: Sequence[Entry]) -> tuple[str, ...]:
    finished = _finished(entries)
    losses = list(map(choose_ranking(finished), finished))
    if losses and all(loss.weak for loss in losses) and not any(e.pending for e in entries):
        return (f"No model predicts held-out rows much better than {losses[0].baseline_name}.",)
    return ()


def _mark(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    finished = _finished(entries)
    loss_of = choose_ranking(finished)
    if len(finished) < 2 or all(loss_of(scores).weak for scores in finished):
        return tuple(entries)
    best = min(finished, key=lambda scores: loss_of(scores).mean)
    return tuple(
        replace(entry, best=True)
        if entry.scores is best
        else replace(
            entry, tied=bool(entry.scores and loss_of(entry.scores).matches(loss_of(best)))
        )
        for entry in entries
    )
