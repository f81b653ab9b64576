"""Writing a range of one column, as dragged on a plot, into a filter."""

import math

from regress_core.expressions.rows import (
    Operation,
    parse_rows,
    references,
    split_conditions,
)
from regress_core.expressions.tokens import write_name
from regress_core.sheet.moments import DAY, label_for
from regress_core.sheet.table import Column, Table

ORDERINGS = ("<", "<=", ">", ">=")
STEPS = 200  # the ends are rounded to about a pixel of a short drag


def with_range(where: str, table: Table, name: str, low: float, high: float) -> str:
    """`where`, with this range in the place of any other that it has for the column `name`."""

    def bounds_it(condition: str) -> bool:
        tree = parse_rows(condition, table.names, "the filter")
        chained = isinstance(tree, Operation) and tree.function == "and"
        links = tree.arguments if isinstance(tree, Operation) and chained else (tree,)
        ordered = all(isinstance(n, Operation) and n.function in ORDERINGS for n in links)
        return ordered and {each.name for each in references(tree)} == {name}

    kept = [condition for condition in split_conditions(where) if not bounds_it(condition)]
    first, last = (_write(table.column(name), end, high - low) for end in (low, high))
    return " and ".join([*kept, f"{first} <= {write_name(name)} <= {last}"])


def _write(column: Column, end: float, width: float) -> str:
    if column.kind == "date":
        step = next((size for size in (DAY, 3600.0, 60.0) if 20 * size <= width), 1.0)
        return f"'{label_for(column.values)(round(end / step) * step)}'"
    # The lower end of a range over decades needs finer steps than its width suggests.
    step = min(width, 2 * abs(end) or width) / STEPS
    return f"{round(end, -math.floor(math.log10(step))):.15g}"
