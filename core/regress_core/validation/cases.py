"""The held-out rows that can be scored, from the fit's own table or from a test table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, quoted
from regress_core.fitting.coding import Coder
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.target import weigh_by_size
from regress_core.fitting.weights import weights_of
from regress_core.prediction.rows import conform, unusable
from regress_core.sheet.table import Table

NEVER_HELD_OUT = -1
MOST_SUMS = 1_000


@dataclass(frozen=True, eq=False)
class Cases:
    """The held-out rows of `table` that are scored, and the fold in which each is held out.

    `positions` finds them among the dataset's rows, and is None for a test table or a part.
    `bundle` is equal for rows whose errors go together: replicates, a cluster, a stretch of time.
    """

    table: Table
    rows: Array
    observed: Array
    weights: Array | None
    fold: Array
    positions: Array | slice | None = None
    skipped: int = 0
    notes: Sequence[str] = ()
    bundle: Array | None = None

    def take(self, among: Array) -> "Cases":
        weights = None if self.weights is None else self.weights[among]
        bundle = None if self.bundle is None else self.bundle[among]
        rows, observed, fold = self.rows[among], self.observed[among], self.fold[among]
        return Cases(self.table, rows, observed, weights, fold, bundle=bundle)

    def partial_sums(self, values: Array) -> Array:
        """Sums of `values` over up to 1,000 sets of cases, which part no bundle."""
        if self.bundle is None:
            number = min(len(values), MOST_SUMS)
            return np.add.reduceat(values, np.arange(number) * len(values) // number)
        place = self.bundle % MOST_SUMS
        return np.bincount(place, values)[np.bincount(place) > 0]

    def in_fold(self, fold: int) -> "Cases":
        return self.take(np.flatnonzero(self.fold == fold))


def own_cases(
    datasets: Sequence[Dataset], fold_of_row: Array, bundle: Array | None, *, ordered: bool
) -> Cases:
    first = datasets[0]
    held_out = fold_of_row != NEVER_HELD_OUT
    scored, causes = held_out, []
    categories = {
        c.name: (d, c) for d in datasets for c in d.coding.features if c.levels and not c.fills
    }
    for name, (dataset, coder) in categories.items():
        unseen = held_out & _unseen_in_training(dataset.values(coder), fold_of_row, ordered)
        if unseen.any():
            scored = scored & ~unseen
            causes.append(name)
    n_scored = int(np.count_nonzero(scored))
    skipped = int(np.count_nonzero(held_out)) - n_scored
    cause = f"a level of {quoted(causes)} that its training rows lack"
    if not n_scored:
        raise InputError(f"Nothing can be validated: every held-out row has {cause}.")
    notes = [f"Skipped {count(skipped, 'held-out row')}, each with {cause}."] if skipped else []

    positions = slice(None) if n_scored == len(scored) else np.flatnonzero(scored)
    weights = [d.data.weights[positions] if d.data.weighted else None for d in datasets]
    return Cases(
        first.table,
        first.rows[positions],
        first.observed[positions],
        _shared_weights(weights, notes),
        fold_of_row[positions],
        positions,
        skipped,
        notes,
        None if bundle is None else bundle[positions],
    )


def _unseen_in_training(levels: Array, fold_of_row: Array, ordered: bool) -> Array:
    """A mask of the rows whose level occurs in no fold that trains theirs."""
    earliest = np.full(levels.max() + 1, fold_of_row.max())
    np.minimum.at(earliest, levels, fold_of_row)
    if ordered:
        return np.asarray(fold_of_row == earliest[levels])
    latest = earliest.copy()
    np.maximum.at(latest, levels, fold_of_row)
    return np.asarray(earliest == latest)[levels]


def cases_to_test(datasets: Sequence[Dataset], test_table: Table) -> Cases:
    target = datasets[0].coding.target
    features = [coder for dataset in datasets for coder in dataset.coding.features]
    weight_names = [dataset.roles.weight_column for dataset in datasets]
    sizes = [Coder(name=target.per, kind="number")] * bool(target.per)
    _, table = conform(test_table, datasets[0].table, [target, *sizes, *features], weight_names)
    observed = target.read_numbers(table, slice(None))
    faults = [(target.name, ~np.isfinite(observed))]
    faults += [(coder.name, unusable(coder, table.column(coder.name))) for coder in features]
    rows = np.flatnonzero(~np.logical_or.reduce([mask for _, mask in faults]))
    causes = quoted(list(dict.fromkeys(name for name, mask in faults if mask.any())))
    cause = f"a missing, unseen or impossible value in {causes}"
    if not len(rows):
        raise InputError(f"{table.name} has no row to test on" + (f": {cause}." if causes else "."))
    skipped = table.n_rows - len(rows)
    notes = [f"Skipped {count(skipped, 'row')} of {table.name} with {cause}."] if skipped else []
    if any(dataset.scope.where for dataset in datasets):
        notes.append(f"The filter picks only the rows to fit: it is not applied to {table.name}.")

    weights = _shared_weights([_test_weights(d, table, rows) for d in datasets], notes)
    if weights is None and all(dataset.data.weighted and not target.per for dataset in datasets):
        notes.append(f"The errors on {table.name} are not weighted, whereas those in training are.")
    weights, fold = weigh_by_size(weights, target, table, rows), np.zeros(len(rows), dtype=np.intp)
    return Cases(table, rows, observed[rows], weights, fold, None, skipped, notes)


def _test_weights(dataset: Dataset, table: Table, rows: Array) -> Array | None:
    if (name := dataset.roles.weight_column) and name not in table.names:
        return None
    weights = weights_of(table, dataset.roles, rows)
    usable = weights is not None and (np.isfinite(weights) & (weights > 0)).all()
    return weights if usable else None


def _shared_weights(weights: Sequence[Array | None], notes: list[str]) -> Array | None:
    first, *others = weights
    if all(first is w or np.array_equal(np.asarray(first), np.asarray(w)) for w in others):
        return first
    notes.append("The models differ in their weights, so every row counts the same in the errors.")
    return None
