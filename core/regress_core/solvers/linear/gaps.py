"""How far a sum of bumps or splines may stray between the rows.

Error on held-out rows says nothing about a gap in x, and so often favours a penalty under which
huge coefficients, whose functions the rows barely reach, mend a trifle of misfit.
"""

import numpy as np

from regress_core.base import Array
from regress_core.solvers.linear.blocks import Bumps, Splines
from regress_core.solvers.linear.factor import Factor

LARGEST_DOUBT = 1.0  # the standard error of the curve, in standard deviations of the target
POINTS_PER_FUNCTION = 3


def across_ranges(factor: Factor) -> Array:
    """Rows of Z less its mean, which take each predictor with bumps or splines across its range."""
    design, r = factor.design, factor.r
    parts = [np.empty((0, design.width))]
    for block, place in design.placed_runs():
        if isinstance(block, Bumps | Splines):
            grid = np.linspace(block.low, block.high, POINTS_PER_FUNCTION * block.size + 1)
            part = np.zeros((design.width, len(grid)))
            block.fill(np.broadcast_to(grid[:, None], (len(grid), block.column + 1)), part[place])
            part[place] -= r[0, place, None] / r[0, 0]
            parts.append(part.T)
    return np.vstack(parts)


def is_held(factor: Factor, variances: Array) -> Array:
    """Whether the curve's `variances`, along the first axis, all leave it on the target's scale."""
    return np.asarray(variances.max(axis=0, initial=0) <= (LARGEST_DOUBT * factor.spread) ** 2)


def proviso(factor: Factor) -> str:
    """The end of a sentence on how a penalty was chosen."""
    if factor.design.polynomial:
        return ""
    return ", among the values that keep the curve steady between the rows"
