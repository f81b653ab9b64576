"""Comparing models on identical rows and folds."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from regress_core.base.task import Task
from regress_core.contract.method import Method, MethodInfo
from regress_core.host.registry import Registry, default_registry
from regress_core.project.analysis import Analysis
from regress_core.project.model_names import distinct_name
from regress_core.project.suitability import is_worth_trying
from regress_core.project.validation import Validation
from regress_core.sheet.table import Table
from regress_core.validation.comparison import (
    Beside,
    Comparison,
    Entry,
    mark_best,
    note_all_weak,
    note_ranking,
)
from regress_core.validation.contest import Contestant, Scored
from regress_core.validation.entrants import Entrants
from regress_core.validation.folds import Splits, split
from regress_core.validation.held_out import HeldOut, note_failed_groups, split_one_by_one
from regress_core.validation.nesting import Contender, nested_tests
from regress_core.validation.particulars import Particulars
from regress_core.validation.shared_folds import SharedFolds
from regress_core.validation.so_far import FoldsSoFar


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
    entrants = Entrants(table, analyses, validation, test_table, registry, task)
    entries, datasets, notes = entrants.entries, entrants.datasets, entrants.notes
    memo, grouped = {} if memo is None else memo, 0 in datasets and datasets[0].coding.group
    unfitted: tuple[str, ...] = ()
    if grouped:
        fitted, unfitted = Contestant(
            entries[0].analysis, datasets[0], registry, b"", memo
        ).fitted_groups(task.quiet())
        entrants.keep_only(fitted)
    entrants.take_shared_rows()
    if not datasets:
        yield Comparison("", 0, tuple(entries), notes)
        return
    rows = hashlib.sha256(entrants.shared.tobytes()).digest()
    models = {
        index: Contestant(entries[index].analysis, dataset, registry, rows, memo)
        for index, dataset in datasets.items()
    }
    splits = split_one_by_one(list(datasets.values()), validation)
    if not (splits and all(each.is_cheap_on(splits, task.quiet()) for each in models.values())):
        splits = split(list(datasets.values()), validation, test_table)
    lends = len(models) > 1 and 0 in models and len(datasets[0].rows) == entrants.n_rows_of_first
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
        remarks = (*note_ranking(named), *note_all_weak(named), *notes, *splits.remarks)
        n_rows = len(splits.cases.rows)
        return Comparison(splits.label, n_rows, mark_best(named), remarks, tuple(columns), folds)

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
