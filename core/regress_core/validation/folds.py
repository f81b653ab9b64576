"""Which rows are held out, and which a model may learn from in their absence."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count
from regress_core.contract.data import Data
from regress_core.fitting.dataset import Dataset
from regress_core.project.findings import AutomaticChoice, Remedy
from regress_core.project.validation import Scheme, Validation
from regress_core.sheet.table import Table
from regress_core.validation.bundles import find_bundles, find_clusters, parting_clusters
from regress_core.validation.cases import NEVER_HELD_OUT, Cases, cases_to_test, own_cases

TEN_FOLD_MAX_ROWS = 2_000  # above it, five folds are as steady at half the cost
DEAL_ROWS_PER_FOLD = 4_999  # a prime, so that a repeated deal keeps step with no cycle in the data


@dataclass(frozen=True, eq=False)
class Splits:
    """The dataset's rows dealt into folds: `fold_of_row` has an entry for each of them."""

    scheme: Scheme
    label: str
    fold_of_row: Array
    cases: Cases
    notes: tuple[str, ...]
    choices: tuple[AutomaticChoice, ...] = ()

    @property
    def remarks(self) -> tuple[str, ...]:
        """The choices and the notes, for where there are no buttons."""
        return (*(choice.text for choice in self.choices), *self.notes)

    @property
    def folds(self) -> list[int]:
        """Those that have a row to score."""
        return [int(fold) for fold in np.flatnonzero(np.bincount(self.cases.fold))]

    @cached_property
    def fingerprint(self) -> bytes:
        """The same, in any process, for splits that deal and score the same rows alike."""
        cases = self.cases
        digest = hashlib.sha256(f"{self.scheme} {cases.table.version}".encode())
        for part in (self.fold_of_row, cases.rows, cases.weights):
            digest.update(b"" if part is None else part.tobytes())
        return digest.digest()

    def training(self, fold: int) -> Array:
        """The positions in the dataset that a model may learn from while `fold` is held out."""
        if self.scheme == "time-ordered":
            return np.flatnonzero(self.fold_of_row < fold)
        return np.flatnonzero(self.fold_of_row != fold)

    def describe(self, fold: int) -> str:
        """For a sentence: "without row 3"."""
        if self.scheme == "leave-one-out":
            first, *others = self.cases.rows[self.cases.fold == fold]
            place = self.cases.table.locate(int(first))
            return f"without {place}" + (f" and {len(others):,} like it" if others else "")
        return f"on the {count(len(self.training(fold)), 'training row')} of fold {fold + 1}"


def split(
    datasets: Sequence[Dataset], validation: Validation, test_table: Table | None = None
) -> Splits:
    """One set of splits for `datasets`, which hold the same rows and target.

    Automatic and none both give time order for a series, and otherwise k-fold. A row is scored only
    if it suits every dataset.
    """
    data = datasets[0].data
    n_rows, scheme = len(data.y), validation.scheme
    if scheme == "test-table":
        if test_table is None:
            raise InputError("Choose a test file, or another kind of validation.")
        cases = cases_to_test(datasets, test_table)
        return Splits(scheme, "Test file", np.full(n_rows, NEVER_HELD_OUT), cases, (*cases.notes,))
    if n_rows < 3:
        raise InputError(f"Validation needs at least 3 rows, and there are {n_rows}.")

    if scheme not in ("automatic", "none"):
        deal = _split_in_time if scheme == "time-ordered" else _split_at_random
        return deal(datasets, validation)
    folds = min(n_rows, 10 if n_rows <= TEN_FOLD_MAX_ROWS else 5)
    if not is_series(datasets):
        return _split_at_random(datasets, validation.changed(folds=folds))
    splits = _split_in_time(datasets, validation.changed(folds=folds))
    reason = (
        f"The rows are a series in {time_order(datasets)[1]}, "
        "so each stretch is predicted from those before it."
    )
    change = {"validation": {"scheme": "k-fold", "folds": folds}}
    at_random = Remedy("Use random folds", change, option=f"--cv {folds}")
    choice = AutomaticChoice("scheme", "Validation", "time-ordered", reason, (at_random,))
    return replace(splits, notes=tuple(splits.cases.notes), choices=(choice, *splits.choices))


def is_series(datasets: Sequence[Dataset]) -> bool:
    """Whether automatic validation goes by time. Clusters come first, as they may overlap."""
    calendars = [dataset.data.calendar for dataset in datasets]
    return any(each and each.is_series for each in calendars) and not find_clusters(datasets)


def time_order(datasets: Sequence[Dataset]) -> tuple[Array, str]:
    """Each row's time, and its source: a calendar predictor, any date, or else the row's place."""
    timed = [(d.data, d.data.calendar) for d in datasets if d.data.calendar]
    if timed:
        data, calendar = max(timed, key=lambda pair: pair[1].is_series)
        return data.x[:, calendar.column], f"“{data.names[calendar.column]}”"
    for dataset in datasets:
        for coder in dataset.coding.features:
            if coder.kind == "date":
                return dataset.values(coder), f"“{coder.name}”"
    return datasets[0].rows, "the rows"


def _split_at_random(datasets: Sequence[Dataset], validation: Validation) -> Splits:
    """Deals out whole bundles, or single rows if there are none."""
    data, scheme, folds, notes = datasets[0].data, validation.scheme, validation.folds, []
    bundles, choices = find_bundles(datasets, validation.repeats)
    number, noun = (bundles.count, bundles.noun) if bundles else (len(data.y), "row")
    bundle = bundles.of_row if bundles else None
    turns = _turns_by_group(datasets, number, bundle, validation.seed)
    if scheme == "holdout":
        label, dealt = f"{validation.holdout:.0%} holdout", _hold_out(number, validation, turns)
    elif scheme == "leave-one-out" or folds >= number:
        if scheme == "k-fold" and folds > number:
            notes.append(f"With only {number:,} {noun}s, each {noun} is a fold of its own.")
        scheme, label, dealt = "leave-one-out", "Leave-one-out", np.arange(number)
    else:
        scheme, label = "k-fold", f"{folds}-fold"
        dealt = (
            data.cached(_deal, number, folds, validation.seed) if turns is None else turns % folds
        )
    if bundles and not choices:
        notes.append(f"Each of the {number:,} {noun}s is held out whole.")
    fold_of_row = dealt if bundle is None else dealt[bundle]
    cases = own_cases(datasets, fold_of_row, bundle, ordered=False)
    return Splits(scheme, label, fold_of_row, cases, (*notes, *cases.notes), choices)


def _split_in_time(datasets: Sequence[Dataset], validation: Validation) -> Splits:
    times, source = time_order(datasets)
    if clusters := find_clusters(datasets):
        ends = np.full(clusters.count, -np.inf)
        np.maximum.at(ends, clusters.of_row, times)
        times, source = ends[clusters.of_row], f"{source} at the end of each cluster"
    fold_of_row = _cut_in_time(times, validation.folds, source)
    cases = own_cases(datasets, fold_of_row, fold_of_row, ordered=True)
    note = f"Each stretch is predicted from those before it, in the order of {source}."
    notes, choices = (note, *cases.notes), parting_clusters(datasets)
    return Splits("time-ordered", "Time-ordered", fold_of_row, cases, notes, choices)


def _deal(data: Data, number: int, folds: int, seed: int) -> Array:
    """Even folds. A long table repeats one deal, since a shuffle costs as much as a fit."""
    rng, period = np.random.default_rng(seed), folds * DEAL_ROWS_PER_FOLD
    repeats, rest = divmod(number, period)
    deals = [rng.permutation(np.arange(rest) % folds)]
    if repeats:
        deals += [rng.permutation(np.arange(period) % folds)] * repeats
    dealt = np.concatenate(deals)
    dealt.flags.writeable = False
    return dealt


def _turns_by_group(
    datasets: Sequence[Dataset], number: int, bundle: Array | None, seed: int
) -> Array | None:
    """A random order of the rows or bundles that runs group by group, if there are groups.

    Dealt out in that order, each group is spread evenly over the folds.
    """
    for dataset in datasets:
        if group := dataset.coding.group:
            codes = np.empty(number, dtype=np.intp)
            codes[slice(None) if bundle is None else bundle] = dataset.values(group)
            order = np.random.default_rng(seed).permutation(number)
            turns = np.empty(number, dtype=np.intp)
            turns[order[np.argsort(codes[order], kind="stable")]] = np.arange(number)
            return turns
    return None


def _hold_out(number: int, validation: Validation, turns: Array | None) -> Array:
    size = min(max(round(number * validation.holdout), 1), number - 2)
    if turns is not None:
        return np.where(turns * size % number < size, 0, NEVER_HELD_OUT)
    dealt = np.full(number, NEVER_HELD_OUT)
    dealt[np.random.default_rng(validation.seed).choice(number, size, replace=False)] = 0
    return dealt


def _cut_in_time(times: Array, folds: int, source: str) -> Array:
    """The later half in `folds` stretches. Rows of the same moment are never parted."""
    ordered = np.sort(times)
    places = np.linspace((len(times) + 1) // 2, len(times), min(folds, len(times)), endpoint=False)
    starts = np.unique(ordered[places.astype(int)])
    starts = starts[starts > ordered[1]]
    if not len(starts):
        raise InputError(f"Time-ordered validation needs more different values in {source}.")
    return np.searchsorted(starts, times, side="right") - 1
