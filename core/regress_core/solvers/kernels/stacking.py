"""Choosing and weighing members by their held-out residuals."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from regress_core.base import Array
from regress_core.solvers.kernels.simplex import least_on_simplex

Weighting = Literal["optimal", "equal", "best"]

OPPOSITE_SHARES = (1, 0.75, 0.5, 0.25, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
ALLOWED_LOSS = 0.02


def shortlist(residuals: Array, count: int, reserved: Sequence[int]) -> list[int]:
    """At most `count` rows of `residuals`: those `reserved`, and a team picked one at a time.

    Each pick is the row that most improves the team's plain average. The best few by themselves
    would be nearly alike, and gain nothing from being averaged.
    """
    team: list[int] = []
    while len({*team, *reserved}) < min(count, len(residuals)):
        errors = np.mean((residuals + residuals[team].sum(axis=0)) ** 2, axis=1)
        errors[team] = np.inf
        team.append(int(errors.argmin()))
    return sorted({*team, *reserved})


def weigh(fair: Array, opposite: Array, weighting: Weighting, evenness: float) -> Array:
    """A weight for each member, from its row of held-out residuals.

    Where rows share their predictors, the `opposite` residuals ask a second question: how well is
    a new copy predicted, or the gap between two replicated levels? It gets as much say as raises
    the `fair` error by no more than 2%.
    """
    errors = np.mean(fair**2, axis=1)
    if weighting == "equal":
        return np.full(len(errors), 1 / len(errors))
    if weighting == "best" or errors.min() == 0:
        best: Array = np.eye(len(errors))[errors.argmin()]
        return best
    plain = stack(fair, evenness)
    if not np.allclose(fair, opposite, rtol=1e-9, atol=0):
        limit = (1 + ALLOWED_LOSS) * np.sum((plain @ fair) ** 2)
        for share in OPPOSITE_SHARES:
            both = np.hstack([np.sqrt(1 - share) * fair, np.sqrt(share) * opposite])
            weights = stack(both, evenness)
            if np.sum((weights @ fair) ** 2) <= limit:
                return weights
    return plain


def stack(residuals: Array, evenness: float) -> Array:
    """Minimise ‖Rᵀw‖²/n + evenness·‖w‖² on the simplex, with R's best row at a mean square of 1."""
    ridge = np.sqrt(evenness * np.sum(residuals**2, axis=1).min()) * np.eye(len(residuals))
    return least_on_simplex(np.vstack([np.linalg.qr(residuals.T, "r"), ridge]))
