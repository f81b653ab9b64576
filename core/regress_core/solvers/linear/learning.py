"""The design that a basis makes on the training rows, and the limits on its size."""

import math
from collections import Counter
from itertools import combinations

from regress_core.base.chunks import with_progress
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.blocks import Bumps, Powers, Product, Splines
from regress_core.solvers.linear.design import Design
from regress_core.solvers.linear.effects import name_empty_cells
from regress_core.solvers.linear.layout import Block
from regress_core.solvers.linear.monomials import Monomial, ReferenceLevel
from regress_core.solvers.linear.placing import (
    column_range,
    learn_powers,
    level_block,
    scale_for,
    varying_columns,
)
from regress_core.solvers.linear.terms import design_of_terms, plan_terms

MAX_TERMS = 2_000
MAX_WORK = 10**12  # rows × terms², about a minute
FEWEST_WIDE_TERMS = 100  # with fewer, the rows' dimension saves nothing


def learn_design(data: Data, basis: Basis, task: Task, wide: bool = False) -> Design:
    """The design for `basis` on these rows, without the predictors that never vary.

    One that will be solved as `wide` has no limit on its terms.
    """
    if not wide:
        check_size(data, basis)
    if basis.terms:
        design = design_of_terms(data, basis.terms, basis.intercept, task)
    else:
        design = _design_of_basis(data, basis, task)
    if basis.terms or basis.interactions:
        return design.model_copy(update={"warnings": tuple(name_empty_cells(design, data))})
    return design


def _design_of_basis(data: Data, basis: Basis, task: Task) -> Design:
    if basis.kind == "spline" and basis.count < 3:
        raise InputError("A cubic spline needs a count of at least 3.", parameter="count")
    varying = data.cached(varying_columns, basis.needs_spread)
    constant = tuple(data.names[c] for c in sorted({*range(len(data.names))} - {*varying}))
    if not varying:
        raise InputError(f"No predictor is left: every row has the same {quoted(constant)}.")

    blocks: dict[int, Block] = {}
    for column in with_progress(varying, task):
        blocks[column] = _learn_block(data, column, basis, task if basis.linear else task.quiet())
    centred = basis.kind != "polynomial"
    products = [
        Product(first=_factor(blocks[a]), second=_factor(blocks[b]), centred=centred)
        for a, b in (combinations(varying, 2) if basis.interactions else ())
        if data.categories[a] is None or data.categories[a] != data.categories[b]
    ]
    main = list(blocks.values())
    category = next((p for p in data.predictors if p.levels and {*p.columns} & {*varying}), None)
    if category and not basis.intercept:  # or its first level would be forced through zero
        level = ReferenceLevel(columns=category.columns)
        place = sum(column < category.columns[0] for column in varying)
        main.insert(place, Monomial(name=f"{category.name}={category.levels[0]}", atoms=(level,)))
    return Design(
        names=data.names,
        intercept=basis.intercept,
        blocks=(*main, *products),
        constant=constant,
    )


def count_terms(data: Data, basis: Basis, columns: tuple[int, ...] | None = None) -> int:
    """How many terms `basis` makes of these columns, or of all."""
    if basis.terms:
        return basis.intercept + data.cached(plan_terms, basis.terms, basis.intercept).size
    categories = data.categories if columns is None else [data.categories[c] for c in columns]
    levels = Counter(categories)
    numeric = levels.pop(None, 0)
    terms = (basis.intercept or bool(levels)) + numeric * basis.size + levels.total()
    if basis.interactions:
        terms += math.comb(len(categories), 2) - sum(math.comb(n, 2) for n in levels.values())
    return terms


def is_wide(data: Data, basis: Basis) -> bool:
    """Whether a penalised fit is solved in the rows' dimension, as for spectra."""
    n_rows = len(data.y)
    if not basis.linear or n_rows > MAX_TERMS:
        return False
    return count_terms(data, basis) > max(n_rows, FEWEST_WIDE_TERMS)


def max_terms(n_rows: int) -> int:
    return min(MAX_TERMS, math.isqrt(MAX_WORK // n_rows))


def check_size(data: Data, basis: Basis) -> None:
    terms, n_rows = count_terms(data, basis), len(data.y)
    limit = max_terms(n_rows)
    if terms > limit:
        raise InputError(
            f"This model has {terms:,} terms, past the limit of {limit:,} for "
            f"{count(n_rows, 'row')}. {ways_to_shrink(basis)}",
            parameter=None if basis.linear else basis.size_parameter,
        )


def ways_to_shrink(basis: Basis) -> str:
    if basis.terms:
        return "Use fewer terms."
    lower = [] if basis.linear else [f"lower the {basis.size_parameter}"]
    ways = [*lower, *["switch off interactions"] * basis.interactions, "use fewer predictors"]
    return f"{', or '.join(ways).capitalize()}."


def _learn_block(data: Data, column: int, basis: Basis, task: Task) -> Block:
    if data.categories[column] is not None:
        return level_block(column)
    if basis.kind == "polynomial":
        return learn_powers(data, column, basis.degree, basis.intercept, task)
    low, high = data.cached(column_range, column)
    if basis.kind == "spline":
        return Splines(column=column, size=basis.count, low=low, high=high)
    return Bumps(
        kind=basis.kind, column=column, size=basis.count, width=basis.width, low=low, high=high
    )


def _factor(block: Block) -> Powers:
    """The predictor itself, as one side of an interaction."""
    if isinstance(block, Powers):
        return block.truncated(1)
    assert not isinstance(block, Product | Monomial)
    low, high = block.low, block.high
    middle, scale = (low + high) / 2, scale_for(high - low)
    return Powers(column=block.column, nodes=(middle,), scales=(scale,), low=low, high=high)
