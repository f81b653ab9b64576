"""A linear model as an equation that still gives its predictions when evaluated in float64."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.expressions.tree import Expression, total
from regress_core.solvers.linear.blocks import Powers, Product, shifted
from regress_core.solvers.linear.design import Design, Expansion
from regress_core.solvers.linear.extended import EPSILON
from regress_core.solvers.linear.layout import Lines
from regress_core.solvers.linear.monomials import Monomial

TOLERANCE = 1e-9  # of the target's spread


@dataclass(frozen=True, eq=False)
class PowerForm:
    """A polynomial model as its equation is written.

    `constant`, and for each column of the design a weight, in powers of x − its centre.
    """

    centres: Mapping[int, float]
    constant: float
    weights: Array


def power_form(
    design: Design, coefficients: Array, estimates: Array, spread: float
) -> PowerForm | None:
    """Raw powers if they keep nine digits, else centred ones. None if neither will do."""
    allowed = max(TOLERANCE * spread, 8 * EPSILON * abs(coefficients[0]) * design.intercept)

    def will_do(centres: Mapping[int, float], powers: Expansion) -> bool:
        with np.errstate(all="ignore"):
            sizes = _largest_values(design, centres)[powers.rows] * np.abs(powers.values)
            return bool(EPSILON * sizes @ np.abs(coefficients[powers.columns]) <= allowed)

    if will_do({}, design.to_powers({})):
        return PowerForm({}, estimates[0] * design.intercept, estimates)
    centres = {b.column: _round_centre(b) for b in design.blocks if isinstance(b, Powers)}
    if will_do(centres, powers := design.to_powers(centres)):
        weights = powers.times(coefficients)
        return PowerForm(centres, weights[0], weights[-design.width :])
    return None


def write_equation(design: Design, coefficients: Array, form: PowerForm | None) -> Expression:
    """In the powers of `form` or, with none, in the nested products that the model itself uses."""
    constant = form.constant if form else coefficients[0] * design.intercept
    summands: list[Expression | float] = [constant] if design.intercept or constant else []
    all_weights = (form.weights if form else coefficients).tolist()
    for block, place in design.placed_blocks():
        if not any(weights := all_weights[place]):
            continue
        if form and isinstance(block, Powers):
            x = shifted(block.column, form.centres.get(block.column, 0.0))
            summands += [
                weight * (x**power if power > 1 else x)
                for power, weight in enumerate(weights, start=1)
                if weight
            ]
        elif form and isinstance(block, Product) and not block.centred:
            a, b = (
                shifted(factor.column, form.centres.get(factor.column, 0.0))
                for factor in (block.first, block.second)
            )
            summands.append(weights[0] * a * b)
        elif form and isinstance(block, Monomial) and not form.centres:
            summands.append(block.times(weights[0], centred=False))
        else:
            summands += block.summands(coefficients[place])
    return total(summands or [0.0])


def _round_centre(block: Powers) -> float:
    """A short number near the middle of the range, or zero if that is no worse."""
    span = block.high - block.low
    if span == 0 or (block.size == 1 and block.low <= 0 <= block.high):
        return 0.0
    return round((block.low + block.high) / 2, -math.floor(math.log10(span / 5)))


def _largest_values(design: Design, centres: Mapping[int, float]) -> Array:
    """The size of the constant and of each power on the data; zero for terms of other kinds."""

    def reach(block: Powers) -> float:
        centre = centres.get(block.column, 0.0)
        return max(abs(block.low - centre), abs(block.high - centre))

    sizes = [1.0]
    for block, _ in design.placed_blocks() if centres else design.placed_runs():
        if isinstance(block, Lines):
            sizes.extend(np.maximum(np.abs(block.low), np.abs(block.high)))
        elif isinstance(block, Powers):
            sizes.extend(reach(block) ** np.arange(1.0, block.size + 1))
        elif isinstance(block, Product) and not block.centred:
            sizes.append(reach(block.first) * reach(block.second))
        elif isinstance(block, Monomial) and not centres:
            sizes.append(np.prod([np.abs([a.low, a.high]).max() ** a.power for a in block.powers]))
        else:
            sizes.extend([0.0] * block.size)
    return np.array(sizes)
