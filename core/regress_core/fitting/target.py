"""The target as a method sees it: a number, a yes or no, or an amount for each unit of a size."""

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, format_number, quoted
from regress_core.contract.role import SIGMA_X
from regress_core.fitting.coding import Coder
from regress_core.fitting.learned_coding import learn_coder
from regress_core.project.analysis import Scope
from regress_core.sheet.table import Column, Table


def learn_target(
    table: Table, scope: Scope, rows: Array | slice, levels: tuple[str, ...] = ()
) -> tuple[Coder, Array]:
    """Its coder, and its values in these rows. A fold is given the `levels` of the whole."""
    column, roles = table.column(scope.roles.target), scope.roles
    if len(scope.sizes) > 1:
        raise InputError(f"Only one of {quoted(scope.sizes)} can say how large each row is.")
    if scope.sizes and (roles.weight_rule or SIGMA_X.name in roles.others):
        raise InputError(
            f"“{scope.sizes[0]}” weighs the rows already. It goes with neither a rule for weights "
            "nor a σ of x."
        )
    if column.kind == "category":
        if scope.sizes or column.name in roles.transforms:
            use = f"be counted per “{scope.sizes[0]}”" if scope.sizes else "be transformed"
            raise InputError(f"“{column.name}” holds text, so it cannot {use}.")
        levels = levels or _two_levels(column, rows, roles.references.get(column.name))
        coder = Coder(name=column.name, kind="category", levels=levels, high=1.0)
        return coder, coder.read_numbers(table, rows)
    values, per = column.values[rows], next(iter(scope.sizes), "")
    if per:
        sizes = table.column(per).values[rows]
        if (bad := sizes <= 0).any():
            row = int(np.arange(table.n_rows)[rows][np.argmax(bad)])
            raise InputError(
                f"“{per}” must be above 0, but is {format_number(sizes[np.argmax(bad)], 6)} in "
                f"{table.locate(row)}."
            )
        values = values / sizes
    return learn_coder(column, values, roles.transforms.get(column.name)).changed(per=per), values


def weigh_by_size(
    weights: Array | None, target: Coder, table: Table, rows: Array | slice
) -> Array | None:
    """`weights` times each row's size, if the target has one."""
    if not target.per:
        return weights
    sizes: Array = table.column(target.per).values[rows]
    return sizes if weights is None else weights * sizes


def empty_rows(table: Table, scope: Scope) -> Array:
    """A mask of the rows that count nothing in a size of 0, and so say nothing."""
    names = [scope.roles.target, *scope.sizes]
    return np.asarray(np.logical_and.reduce([table.column(name).values == 0 for name in names]))


def _two_levels(column: Column, rows: Array | slice, reference: str | None) -> tuple[str, ...]:
    levels = learn_coder(column, column.values[rows], None, reference).levels
    if len(levels) != 2:
        raise InputError(
            f"“{column.name}” holds text, so it cannot be the target unless it has two labels, "
            f"such as yes and no. These rows have {count(len(levels), 'label')}: {quoted(levels)}."
        )
    return levels
