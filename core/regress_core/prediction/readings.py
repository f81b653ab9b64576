"""A sample's readings that stand side by side, as the standards' replicates may."""

from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.fitting.dataset import Dataset
from regress_core.prediction.computed import with_column
from regress_core.prediction.rows import match_columns
from regress_core.sheet.column_steps import named_like
from regress_core.sheet.stacking import split_names
from regress_core.sheet.table import Table


def replicate_names(table: Table, dataset: Dataset) -> list[str]:
    """Such as "OD A" and "OD B", or "Rep 1" and "Rep 2". None if the target has a column."""
    target = dataset.table.column(dataset.coding.target.name)
    named = named_like(dataset.table, table)
    # Where a heading is repeated, the target's own column is only the first of the readings.
    if named.find_column(target.name) and not table.find_column(f"{target.name} (2)"):
        return []
    stems = {name.casefold() for name in (target.name, target.former, "")}
    parts = zip(table.names, split_names(table.names), strict=True)
    names = [name for name, (stem, _) in parts if stem.casefold() in stems]
    return names if len(names) > 1 else []


def averaged(table: Table, dataset: Dataset) -> tuple[Table, Array]:
    """With the mean of any replicates as the target, and the number of them in each row."""
    if not (names := replicate_names(table, dataset)):
        return table, np.ones(table.n_rows, dtype=int)
    target = dataset.coding.target
    columns = match_columns(table, [target.changed(name=name) for name in names]).columns
    values = np.array([column.values for column in columns])
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    mean = replace(
        columns[0],
        name=target.name,
        values=np.nansum(values, axis=0) / np.where(counts, counts, np.nan),
        warnings=tuple(line for column in columns for line in column.warnings),
        refusal=next((column.refusal for column in columns if column.refusal), ""),
    )
    return with_column(table, mean), counts
