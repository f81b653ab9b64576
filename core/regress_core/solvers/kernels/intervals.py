"""Prediction intervals from held-out residuals."""

import math

import numpy as np
from scipy.special import stdtrit

from regress_core.base import Array
from regress_core.solvers.kernels.sample import Prepared
from regress_core.solvers.kernels.spaces import Arrays

CHOICES = 3  # the kernels, their penalties and their weights


class HeldOutErrors(Arrays):
    """The sorted `sizes` of held-out residuals, as they would be for rows of `typical_weight`."""

    sizes: Array
    typical_weight: float

    @classmethod
    def learn(cls, residuals: Array, prepared: Prepared) -> "HeldOutErrors":
        """With Akaike's allowance, because the same residuals guided the fit's choices.

        A typical row has the geometric mean of the weights.
        """
        allowance = math.sqrt(1 + 2 * CHOICES / len(residuals))
        typical = math.exp(np.log(prepared.whole.judges.weights).mean())
        scale = allowance * prepared.y_spread / math.sqrt(typical)
        return cls(
            sizes=scale * np.sort(np.abs(residuals)), typical_weight=typical * prepared.mean_weight
        )

    def half_width(self, level: float, weights: Array | None) -> Array | float:
        """Of n sizes, the ⌈(n + 1)·level⌉th smallest, over the root of the relative weight.

        Too few rows have no such size. Student's t then extends them, assuming normal errors.
        """
        count, largest = len(self.sizes), float(self.sizes[-1])
        rank = math.ceil((count + 1) * level - 1e-9)
        if rank <= count:
            width = float(self.sizes[max(rank, 1) - 1])
        else:
            spread = math.hypot(*self.sizes) / math.sqrt(count)
            width = max(largest, float(stdtrit(count - 1, (1 + level) / 2)) * spread)
        return width if weights is None else width / np.sqrt(weights / self.typical_weight)
