"""The base regressor: kernel ridge with a free intercept, and its exact leave-one-out residuals.

It minimises Σ sⱼ((Kα + b)ⱼ − yⱼ)² + λαᵀKα, for row weights s. With C = (K + λS⁻¹)⁻¹ and u = C1,
b = uᵀy / 1ᵀu and α = C(y − b1). Row j has the residual λαⱼ/sⱼ, and 1 − leverage, its slack, is
λ(Cⱼⱼ − uⱼ²/1ᵀu)/sⱼ. Their ratio is the residual of a fit without the row.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.solvers.kernels.clusters import solve_blocks
from regress_core.solvers.kernels.lapack import cholesky, divide_by_factor, invert_factor
from regress_core.solvers.kernels.sample import HeldOutResiduals, Sample

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Ridge:
    """A solved kernel ridge regression, Kα + b, with its held-out residuals."""

    penalty: float
    coefficients: Array
    intercept: float
    held_out: HeldOutResiduals


class System:
    """The linear system of kernel ridge, K + λS⁻¹, factorised in the memory of `gram`.

    Only its upper triangle is read.
    """

    def __init__(self, gram: Array, weights: Array, penalty: float) -> None:
        self.noise = penalty / weights + rounding_error(gram)
        gram[np.diag_indices_from(gram)] += self.noise
        self.factor = cholesky(gram)
        self.ones = self.divide(np.ones(len(gram)))

    def solve(self, targets: Array) -> tuple[Array, Array]:
        """α and b for one target, or for each column of several."""
        intercept = self.ones @ targets / self.ones.sum()
        return self.divide(targets - intercept), intercept

    def divide(self, values: Array) -> Array:
        if values.ndim == 1:  # LAPACK's routine for many is several times slower on one
            return divide_by_factor(self.factor, values)
        return linalg.cho_solve((self.factor, True), values, check_finite=False)


def fit_exact(gram: Array, sample: Sample, penalty: float, task: Task) -> Ridge:
    """Overwrites `gram`."""
    system = System(gram, sample.weights, penalty)
    coefficients, intercept = system.solve(sample.y)
    task.progress(0.5)
    # The judged points come last, so their Cⱼⱼ need only the last corner of the factor.
    judged = slice(sample.judges.first_point, None)
    inverse = invert_factor(system.factor[judged, judged])
    if sample.blocks:
        left_out = np.empty(len(sample))
        for block in sample.blocks:
            columns, ones = inverse.T[block], system.ones[block]
            slack = columns @ columns.mT - ones[:, :, None] * ones[:, None] / system.ones.sum()
            left_out[block] = solve_blocks(slack, coefficients[block])
        held_out = sample.judges.hold_out_clusters(left_out)
        return Ridge(penalty, coefficients, float(intercept), held_out)
    diagonal = np.einsum("ij,ij->j", inverse, inverse)
    diagonal -= system.ones[judged] ** 2 / system.ones.sum()
    noise = system.noise[judged]
    held_out = sample.judges.hold_out(noise * coefficients[judged], noise * diagonal)
    return Ridge(penalty, coefficients, float(intercept), held_out)


def rounding_error(gram: Array) -> float:
    """Enough, on the diagonal, to keep `gram` positive definite despite rounding."""
    return 8 * EPSILON * float(np.trace(gram))
