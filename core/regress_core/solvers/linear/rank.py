"""Finding the terms that add nothing to those before them."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from regress_core.base import Array
from regress_core.errors import InputError
from regress_core.formatting import count, quoted
from regress_core.plugin.task import Task
from regress_core.solvers.linear.blocks import Powers, Product
from regress_core.solvers.linear.design import INTERCEPT, Design
from regress_core.solvers.linear.factor import Factor

ROUNDING = 3e-14  # relative error in a value saved with 15 digits, with a margin
LARGEST_ROUNDING = 1e-7
FAINTEST_BUMP = 1e-10  # of its peak: a weight that made up for less would ruin the predictions
NAMED_DROPS = 3


@dataclass(frozen=True, eq=False)
class Reduction:
    """A factor without its collinear columns: `r`, `z` and `residual` are as in `Factor`.

    `lift` takes coefficients of the `kept` columns to coefficients of all, such that the user's
    dropped terms have none. `inverse` is r⁻¹.
    """

    kept: list[int]
    r: Array
    z: Array
    residual: float
    inverse: Array
    lift: Array
    warnings: tuple[str, ...]


def drop_collinear(factor: Factor, task: Task) -> Reduction:
    """Drop each column that earlier ones reproduce to within the rounding of the data."""
    design, noise = factor.design, column_noise(factor)
    identity, warnings = np.eye(design.width), constant_warnings(design)
    inverse, singular = lapack.dtrtri(factor.r)
    # Column j of r⁻¹ combines the columns into a unit vector. Could their noise alone make one?
    with np.errstate(all="ignore"):
        if not singular and (noise @ np.abs(inverse) < 1).all():
            kept = list(range(design.width))
            return Reduction(kept, factor.r, factor.z, factor.residual, inverse, identity, warnings)

    kept, relations = _sweep(factor.r, noise, task)
    if len(kept) <= design.intercept:
        raise InputError(
            f"No predictor is left: {quoted(design.terms[len(kept) :])} hardly varies."
        )
    triangle = factor.triangle_of(kept)
    r, z, residual = triangle[:-1, :-1], triangle[:-1, -1], float(abs(triangle[-1, -1]))
    lift = identity[:, kept]
    if relations:
        # A kept power or product can contain a dropped term. The relations cancel it out.
        null = np.column_stack(list(relations.values()))
        dropped_terms = design.to_terms()[list(relations)]
        if (contained := dropped_terms @ lift).any():
            lift = lift - null @ np.linalg.solve(dropped_terms @ null, contained)
    warnings += _collinear_warnings(factor, relations)
    return Reduction(kept, r, z, residual, lapack.dtrtri(r)[0], lift, warnings)


def constant_warnings(design: Design) -> tuple[str, ...]:
    return tuple(f"Dropped “{name}”: it is the same in every row." for name in design.constant)


def column_noise(factor: Factor) -> Array:
    """How far rounding in the data could have moved each column, as a length."""

    def rounding(block: Powers) -> float:
        # A large offset leaves fewer digits for the part of x that varies.
        node = block.nodes[0]
        reach = max(block.high - node, node - block.low)
        return min(ROUNDING * (1 + abs(node) / reach), LARGEST_ROUNDING)

    lengths = np.linalg.norm(factor.r, axis=0)
    noise: Array = ROUNDING * lengths
    for block, place in factor.design.placed_blocks():
        if isinstance(block, Powers):
            noise[place] = rounding(block) * lengths[place]
        elif isinstance(block, Product):
            noise[place] = (rounding(block.first) + rounding(block.second)) * lengths[place]
        else:
            noise[place] = FAINTEST_BUMP * np.sqrt(factor.total_weight)
    return noise


def _sweep(r: Array, noise: Array, task: Task) -> tuple[list[int], dict[int, Array]]:
    """Gram-Schmidt from left to right: the columns kept, and a null vector for each other one."""
    width = len(r)
    directions, recipes = np.zeros((width, width)), np.zeros((width, width))
    kept: list[int] = []
    relations = {}
    for column in range(width):
        task.progress(column / width)
        known, used = len(kept), slice(column + 1)
        earlier = directions[:known, used]
        rest, shares = r[used, column].copy(), np.zeros(known)
        for _ in range(2):  # twice is enough to be orthogonal to working precision
            overlap = earlier @ rest
            rest -= overlap @ earlier
            shares += overlap
        recipe = -shares @ recipes[:known]
        recipe[column] = 1
        length = np.linalg.norm(rest)
        if length > noise @ np.abs(recipe):
            directions[known, used], recipes[known] = rest / length, recipe / length
            kept.append(column)
        else:
            relations[column] = recipe
    return kept, relations


def _collinear_warnings(factor: Factor, relations: dict[int, Array]) -> tuple[str, ...]:
    terms, lengths = factor.design.terms, np.linalg.norm(factor.r, axis=0)
    if len(relations) > NAMED_DROPS:
        names = quoted([terms[column] for column in relations], limit=20)
        return (
            f"Dropped {count(len(relations), 'term')} that are collinear with the others "
            f"on these rows: {names}.",
        )
    warnings = []
    for column, recipe in relations.items():
        involved = np.flatnonzero(np.abs(recipe * lengths)[:column] > 1e-6 * lengths[column])
        partners = [terms[index] for index in involved if terms[index] != INTERCEPT]
        others = quoted(partners) if partners else "the other terms"
        warnings.append(f"Dropped “{terms[column]}”: on these rows it is collinear with {others}.")
    return tuple(warnings)
