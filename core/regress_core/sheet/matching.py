"""Recognising a table, and its rows, in a new reading of the same source."""

from dataclasses import fields

import numpy as np

from regress_core.base import Array
from regress_core.sheet.levels import recoded
from regress_core.sheet.table import Column, Table

LOST = -1


def match_rows(old: Table, new: Table) -> Array:
    """For each id of `old`, the id of the same row in `new`, or `LOST`: `match_rows(a, b)[ids]`.

    A row is known by all its cells in the columns that both tables have, wherever it has moved.
    Identical rows are paired in order. They are lost if some have gone, or if they may have changed
    places and differed in a column that cannot be compared, since either could be the one meant.
    """
    kinds = {column.name: column.kind for column in new.columns}
    pairs = [(c, new.column(c.name)) for c in old.columns if kinds.get(c.name) == c.kind]
    old_ids = old.ids_of(np.arange(old.n_rows))
    matches = np.full(old_ids.max(initial=LOST) + 1, LOST)
    if not pairs:
        return matches
    if all(np.array_equal(*_cells(*pair, old.n_rows), equal_nan=True) for pair in pairs):
        matches[old_ids] = new.ids_of(np.arange(old.n_rows))
        return matches

    before, after = np.split(_group_identical(pairs), [old.n_rows])
    n_before, n_after = (
        np.bincount(groups, minlength=old.n_rows + new.n_rows) for groups in (before, after)
    )
    sure = n_after >= n_before
    if len(pairs) < len(old.columns):
        sure &= n_after == 1
    # Sorted by group, the k-th row of a group in one table stands for the k-th in the other.
    rows = np.argsort(before, kind="stable")
    groups = before[rows]
    shift = (np.cumsum(n_after) - n_after) - (np.cumsum(n_before) - n_before)
    places = (np.arange(old.n_rows) + shift[groups])[sure[groups]]
    matches[old_ids[rows[sure[groups]]]] = new.ids_of(np.argsort(after, kind="stable")[places])
    return matches


def is_unchanged(old: Table | Column, new: Table | Column) -> bool:
    """Whether the two hold the same values, and say the same about them."""

    def same(first: object, second: object) -> bool:
        if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
            return np.array_equal(first, second, equal_nan=True)
        if isinstance(first, Column) and isinstance(second, Column):
            return is_unchanged(first, second)
        if isinstance(first, tuple) and isinstance(second, tuple):
            return len(first) == len(second) and all(map(same, first, second))
        return type(first) is type(second) and first == second

    return all(same(getattr(old, each.name), getattr(new, each.name)) for each in fields(old))


def _cells(old: Column, new: Column, limit: int | None = None) -> tuple[Array, Array]:
    """The values of both, with a label coded as `new` codes it."""
    values = old.values
    if old.levels != new.levels:
        values = recoded(values, old.levels, [*dict.fromkeys((*new.levels, *old.levels))])
    return values, new.values[:limit]


def _group_identical(pairs: list[tuple[Column, Column]]) -> Array:
    """A number for each old row and then each new one, which only identical rows share."""
    columns = (np.concatenate(_cells(*pair)) for pair in pairs)
    groups: Array = np.unique(next(columns), return_inverse=True)[1]
    for values in columns:
        one_of_each = np.empty(len(groups), values.dtype)
        one_of_each[groups] = values
        # Most columns part no rows that the earlier ones left together, and need no sorting.
        if not np.array_equal(one_of_each[groups], values, equal_nan=True):
            codes = np.unique(values, return_inverse=True)[1]
            groups = np.unique(groups * len(groups) + codes, return_inverse=True)[1]
    return groups
