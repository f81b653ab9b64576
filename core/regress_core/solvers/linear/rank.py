"""Finding the terms that add nothing to those before them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack, solve_triangular

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import count, quoted
from regress_core.base.task import Task
from regress_core.solvers.linear.blocks import Bumps, Powers, Product
from regress_core.solvers.linear.chunks import threads_for
from regress_core.solvers.linear.design import INTERCEPT, Design
from regress_core.solvers.linear.extended import EPSILON
from regress_core.solvers.linear.factor import Factor
from regress_core.solvers.linear.layout import Lines
from regress_core.solvers.linear.monomials import Monomial, OneSpline, Wave

ROUNDING = 3e-14  # relative error in a value saved with 15 digits, with a margin
LARGEST_ROUNDING = 1e-7
FAINTEST_BUMP = 1e-10  # of its peak: a weight that made up for less would ruin the predictions
NAMED_DROPS = 3
LIFT_TOLERANCE = 1e-5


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
    design = factor.design
    kept, relations = find_collinear(factor, task)
    if len(kept) <= design.intercept:
        names = quoted(design.terms[len(kept) :])
        raise InputError(f"No predictor is left: {names} hardly varies on these rows.")
    triangle = factor.triangle_of(kept) if relations else factor.triangle
    r, z, residual = triangle[:-1, :-1], triangle[:-1, -1], float(abs(triangle[-1, -1]))
    # Column by column, r · inverse is close to I. LAPACK's own inverse only promises inverse · r.
    with threads_for(len(r)):
        inverse = solve_triangular(r, np.eye(len(r)), check_finite=False)
    lift = _lift(factor, kept, relations, inverse) if relations else np.eye(design.width)
    warnings = constant_warnings(design) + _collinear_warnings(factor, relations)
    return Reduction(kept, r, z, residual, inverse, lift, warnings)


def find_collinear(factor: Factor, task: Task) -> tuple[list[int], dict[int, Array]]:
    """The independent columns, and for each other one a combination with it that vanishes."""
    noise = column_noise(factor)
    inverse, singular = lapack.dtrtri(factor.r)
    # Column j of r⁻¹ combines the columns into a unit vector. Could their noise alone make one?
    with np.errstate(all="ignore"):
        if not singular and (noise @ np.abs(inverse) < 1).all():
            return list(range(len(noise))), {}
    return _sweep(factor.r, noise, _precedence(factor.design), task)


def with_exact_rank(factor: Factor, task: Task) -> Factor:
    """With zeros for the rounding error that sets collinear columns apart.

    If there are any, `r` is no longer triangular beyond its first column.
    """
    kept, relations = find_collinear(factor, task)
    if not relations:
        return factor
    order = [*kept, *relations]
    triangle = factor.triangle_of(order)
    triangle[len(kept) :, :-1] = 0
    return replace(factor, triangle=triangle[:, [*np.argsort(order), -1]])


def constant_warnings(design: Design) -> tuple[str, ...]:
    """With the design's own, such as those on empty cells."""
    dropped = (f"Dropped “{name}”: it is the same in every row." for name in design.constant)
    return (*dropped, *design.warnings)


def column_noise(factor: Factor) -> Array:
    """How far rounding in the data could have moved each column, as a length."""

    def rounding(block: Powers | Lines) -> Array:
        # A large offset leaves fewer digits for the part of x that varies.
        node = block.nodes if isinstance(block, Lines) else block.nodes[0]
        reach = np.maximum(block.high - node, node - block.low)
        return np.asarray(np.minimum(ROUNDING * (1 + abs(node) / reach), LARGEST_ROUNDING))

    lengths = np.linalg.norm(factor.r, axis=0)
    noise: Array = ROUNDING * lengths
    for block, place in factor.design.placed_runs():
        if isinstance(block, Powers | Lines):
            noise[place] = rounding(block) * lengths[place]
        elif isinstance(block, Product):
            noise[place] = (rounding(block.first) + rounding(block.second)) * lengths[place]
        elif isinstance(block, Monomial):
            noise[place] = _monomial_noise(block, lengths[place.start], factor.total_weight)
        else:
            noise[place] = FAINTEST_BUMP * np.sqrt(factor.total_weight)
    return noise


def _monomial_noise(block: Monomial, length: float, total_weight: float) -> float:
    shares = [atom.power * (1 + abs(atom.centre) / atom.reach) for atom in block.powers]
    noise = min(ROUNDING * max(sum(shares), 1), LARGEST_ROUNDING) * length
    if not any(isinstance(atom, Wave | OneSpline) for atom in block.atoms):
        return noise
    # A wave that is sampled only at its zeros holds nothing but rounding.
    peak = np.prod([(atom.reach * atom.scale) ** atom.power for atom in block.powers])
    return max(noise, float(FAINTEST_BUMP * peak * np.sqrt(total_weight)))


def _sweep(
    r: Array, noise: Array, order: list[int], task: Task
) -> tuple[list[int], dict[int, Array]]:
    """Gram-Schmidt in this `order`, so that the earlier of two collinear columns stays."""
    width = len(r)
    directions, recipes = np.zeros((width, width)), np.zeros((width, width))
    kept: list[int] = []
    relations = {}
    used = 0  # r is triangular, so all beyond this is still zero
    for step, column in enumerate(order):
        task.progress(step / width)
        known, used = len(kept), max(used, column + 1)
        earlier = directions[:known, :used]
        rest, shares = r[:used, column].copy(), np.zeros(known)
        for _ in range(2):  # twice is enough to be orthogonal to working precision
            overlap = earlier @ rest
            rest -= overlap @ earlier
            shares += overlap
        recipe = -shares @ recipes[:known]
        recipe[column] = 1
        length = np.linalg.norm(rest)
        if length > noise @ np.abs(recipe):
            directions[known, :used], recipes[known] = rest / length, recipe / length
            kept.append(column)
        else:
            relations[column] = recipe
    return sorted(kept), relations


def _precedence(design: Design) -> list[int]:
    """Left to right, but bumps from coarse to fine, so that those which stay cover the range."""
    order = list(range(design.width))
    for block, place in design.placed_blocks():
        if isinstance(block, Bumps):
            positions, gaps = np.arange(block.size), np.full(block.size, np.inf)
            for slot in range(place.start, place.stop):
                farthest = int(gaps.argmax())
                order[slot] = place.start + farthest
                gaps = np.minimum(gaps, np.abs(positions - farthest))
    return order


def _lift(factor: Factor, kept: list[int], relations: dict[int, Array], inverse: Array) -> Array:
    """A kept power or product can contain a dropped term. The relations cancel it out."""
    lift: Array = np.eye(factor.design.width)[:, kept]
    dropped_terms = factor.design.to_terms()[list(relations)]
    if not dropped_terms[:, kept].any():
        return lift
    null = np.column_stack(list(relations.values()))
    with np.errstate(all="ignore"):
        shares = solve_triangular(dropped_terms @ null, dropped_terms[:, kept], check_finite=False)
        slack = np.linalg.norm(factor.r @ null, axis=0)
        slack += EPSILON * np.linalg.norm(factor.r, axis=0) @ np.abs(null)
        harmless = (slack @ np.abs(shares @ inverse) < LIFT_TOLERANCE).all()
    if not harmless:
        names = quoted([factor.design.terms[column] for column in relations])
        raise InputError(
            f"On these rows, {names} cannot be told apart from the other terms. Lower the degree"
            + (", or use ridge." if factor.design.intercept else ", or fit an intercept.")
        )
    lift -= null @ shares
    return lift


def _collinear_warnings(factor: Factor, relations: dict[int, Array]) -> tuple[str, ...]:
    if not relations:
        return ()
    terms, lengths = factor.design.terms, np.linalg.norm(factor.r, axis=0)
    if len(relations) > NAMED_DROPS:
        names = quoted([terms[column] for column in sorted(relations)], limit=20)
        return (
            f"Dropped {count(len(relations), 'term')} that are collinear with the others "
            f"on these rows: {names}.",
        )
    warnings = []
    for column, recipe in relations.items():
        involved = np.flatnonzero(np.abs(recipe * lengths) > 1e-6 * lengths[column])
        partners = [terms[i] for i in involved if terms[i] not in (INTERCEPT, terms[column])]
        others = quoted(partners) if partners else "the other terms"
        warnings.append(f"Dropped “{terms[column]}”: on these rows it is collinear with {others}.")
    return tuple(warnings)
