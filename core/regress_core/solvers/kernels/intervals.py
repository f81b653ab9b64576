"""Prediction intervals from held-out residuals."""

import math

import numpy as np
from scipy.special import stdtrit

from regress_core.base import Array
from regress_core.solvers.kernels.spaces import Arrays

CHOICES = 3  # the kernels, their penalties and their weights


class HeldOutErrors(Arrays):
    """The sorted `sizes` of held-out residuals, each as it would be for a row of `mean_weight`."""

    sizes: Array
    mean_weight: float

    @classmethod
    def learn(cls, residuals: Array, mean_weight: float) -> "HeldOutErrors":
        """With Akaike's allowance, because the same residuals guided the fit's choices."""
        allowance = math.sqrt(1 + 2 * CHOICES / len(residuals))
        return cls(sizes=allowance * np.sort(np.abs(residuals)), mean_weight=mean_weight)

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
        return width if weights is None else width / np.sqrt(weights / self.mean_weight)
