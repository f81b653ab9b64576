"""Choosing and weighing members by their held-out residuals."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from regress_core.base import Array
from regress_core.solvers.kernels.simplex import least_on_simplex

Weighting = Literal["optimal", "equal", "best"]

CREDITS_FOR_COPIES = (1.0, 0.75, 0.5, 0.25, 0.1)
PRICE_FOR_COPIES = 0.02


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


def weigh(unseen: Array, recurring: Array, weighting: Weighting, evenness: float) -> Array:
    """A weight for each member, from its row of held-out residuals.

    Where rows have copies, new rows may well be copies too, and members that stay close to the
    training rows serve those best. They get as much credit for it as costs unseen rows under 2%.
    """
    errors = np.mean(unseen**2, axis=1)
    if weighting == "equal":
        return np.full(len(errors), 1 / len(errors))
    if weighting == "best" or errors.min() == 0:
        best: Array = np.eye(len(errors))[errors.argmin()]
        return best
    for_unseen = stack(unseen, evenness)
    if not np.array_equal(unseen, recurring):
        limit = (1 + PRICE_FOR_COPIES) * np.sum((for_unseen @ unseen) ** 2)
        for credit in CREDITS_FOR_COPIES:
            both = np.hstack([np.sqrt(1 - credit) * unseen, np.sqrt(credit) * recurring])
            weights = stack(both, evenness)
            if np.sum((weights @ unseen) ** 2) <= limit:
                return weights
    return for_unseen


def stack(residuals: Array, evenness: float) -> Array:
    """Minimise ‖Rᵀw‖²/n + evenness·‖w‖² on the simplex, with R's best row at a mean square of 1."""
    ridge = np.sqrt(evenness * np.sum(residuals**2, axis=1).min()) * np.eye(len(residuals))
    return least_on_simplex(np.vstack([np.linalg.qr(residuals.T, "r"), ridge]))
