"""Weights that are not negative and add up to 1."""

import numpy as np
from scipy.optimize import nnls

from regress_core.base import Array


def least_on_simplex(matrix: Array) -> Array:
    """The w on the simplex that minimises ‖Aw‖².

    Minimising ‖Av‖² + (1ᵀv − 1)² over v ≥ 0 gives a multiple of it, exactly: the first term is
    homogeneous, so the second sets the length of v and not its direction.
    """
    rows = np.vstack([matrix / (np.abs(matrix).max() or 1), np.ones(matrix.shape[1])])
    target = np.zeros(len(rows))
    target[-1] = 1
    multiple, _ = nnls(rows, target, maxiter=100 * matrix.shape[1])
    weights: Array = multiple / multiple.sum()
    return weights
