"""Kernel ridge at its best penalty, with the residuals of `ridge.py` for every penalty at once.

A matrix is reduced as √S·K·√S, and all points of a sample must be judged.
"""

from itertools import product

import numpy as np

from regress_core.base import Array
from regress_core.solvers.kernels.clusters import solve_blocks
from regress_core.solvers.kernels.ridge import Ridge
from regress_core.solvers.kernels.sample import HeldOutResiduals, Sample
from regress_core.solvers.kernels.shifts import Dissection, Eigensystem

PENALTIES = np.logspace(-6, 2, 25)


def weighted(gram: Array, sample: Sample) -> Array:
    """√S·K·√S, in place."""
    root = np.sqrt(sample.weights)
    gram *= root
    gram *= root[:, None]
    return gram


def fit_tuned(gram: Array, sample: Sample) -> Ridge:
    """At the penalty with the least held-out error. Overwrites `gram`."""
    reduce = Eigensystem.of if sample.blocks else Dissection.of
    return fit_best(reduce(weighted(gram, sample)), sample, PENALTIES)


def fit_best(reduced: Eigensystem | Dissection, sample: Sample, penalties: Array) -> Ridge:
    """At the best of `penalties`. Clusters need an `Eigensystem`."""
    root = np.sqrt(sample.weights)
    (ones, targets), diagonals = reduced.invert(penalties, np.array([root, root * sample.y]))
    total = ones @ root
    intercepts = targets @ root / total
    solved = targets - intercepts[:, None] * ones
    if sample.blocks:
        assert isinstance(reduced, Eigensystem)
        left_out = np.empty_like(solved)
        for block, index in product(sample.blocks, range(len(penalties))):
            rows, own = reduced.vectors[block], ones[index, block]
            slack = rows / (reduced.values + penalties[index]) @ rows.mT
            slack -= own[:, :, None] * own[:, None] / total[index]
            left_out[index, block] = solve_blocks(slack, solved[index, block])
        paths = sample.judges.hold_out_clusters(left_out / root)
    else:
        slack = penalties[:, None] * (diagonals - ones**2 / total[:, None])
        paths = sample.judges.hold_out(penalties[:, None] * solved / root, slack)
    errors = np.mean(paths.fair**2, axis=1)
    best = np.argmax(errors <= errors.min() * (1 + 1e-6))  # rounding must not settle a tie
    held_out = HeldOutResiduals(paths.fair[best].copy(), paths.opposite[best].copy())
    return Ridge(float(penalties[best]), root * solved[best], float(intercepts[best]), held_out)
