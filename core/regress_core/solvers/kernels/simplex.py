"""Weights that are not negative and add up to 1."""

from typing import Literal

import numpy as np
from scipy.optimize import nnls

from regress_core.base import Array

Weighting = Literal["optimal", "equal", "best"]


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


def weigh(residuals: Array, weighting: Weighting, evenness: float) -> Array:
    """A weight for each member, from its row of held-out `residuals`, R.

    "optimal" scales R so that its best row has a mean square of 1, and minimises
    ‖Rᵀw‖²/n + evenness·‖w‖².
    """
    errors = np.mean(residuals**2, axis=1)
    identity = np.eye(len(errors))
    if weighting == "equal":
        return np.full(len(errors), 1 / len(errors))
    if weighting == "best" or errors.min() == 0:
        best: Array = identity[errors.argmin()]
        return best
    scaled = residuals.T / np.sqrt(errors.min() * residuals.shape[1])
    return least_on_simplex(np.vstack([np.linalg.qr(scaled, "r"), np.sqrt(evenness) * identity]))
