"""The base regressor: kernel ridge with a free intercept, and its exact leave-one-out residuals.

It minimises Σ sⱼ((Kα + b)ⱼ − yⱼ)² + λαᵀKα, for row weights s. With C = (K + λS⁻¹)⁻¹ and u = C1,
b = uᵀy / 1ᵀu and α = C(y − b1). Row j has the residual λαⱼ/sⱼ, and 1 − leverage, its slack, is
λ(Cⱼⱼ − uⱼ²/1ᵀu)/sⱼ. Their ratio is the residual of a fit without the row.
"""

from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np
from scipy import linalg

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.solvers.kernels.clusters import solve_blocks
from regress_core.solvers.kernels.sample import HeldOutResiduals, Sample

PENALTIES = np.logspace(-6, 2, 25)
EPSILON = float(np.finfo(float).eps)

Eigenpairs: TypeAlias = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Ridge:
    """A solved kernel ridge regression, Kα + b, with its held-out residuals."""

    penalty: float
    coefficients: Array
    intercept: float
    held_out: HeldOutResiduals


@dataclass(frozen=True, eq=False)
class KernelTrial:
    """The record of how well a kernel does at its `penalty`."""

    penalty: float
    held_out: HeldOutResiduals


class System:
    """The linear system of kernel ridge, K + λS⁻¹, factorised in the memory of `gram`."""

    def __init__(self, gram: Array, weights: Array, penalty: float) -> None:
        self.noise = penalty / weights + rounding_error(gram)
        gram[np.diag_indices_from(gram)] += self.noise
        self.factor = cholesky(gram)
        self.ones = self._divide(np.ones(len(gram)))

    def solve(self, targets: Array) -> tuple[Array, Array]:
        """α and b for one target, or for each column of several."""
        intercept = self.ones @ targets / self.ones.sum()
        return self._divide(targets - intercept), intercept

    def _divide(self, values: Array) -> Array:
        return linalg.cho_solve((self.factor, True), values, check_finite=False)


def fit_exact(gram: Array, sample: Sample, penalty: float, task: Task) -> Ridge:
    """Overwrites `gram`."""
    system = System(gram, sample.weights, penalty)
    coefficients, intercept = system.solve(sample.y)
    task.progress(0.5)
    # The judged points come last, so their Cⱼⱼ need only the last corner of the factor.
    judged = slice(sample.judges.first_point, None)
    inverse, _ = linalg.lapack.dtrtri(system.factor[judged, judged], lower=True, overwrite_c=True)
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


def tune_penalty(spectrum: Eigenpairs, sample: Sample, fixed: float | None = None) -> KernelTrial:
    """The penalty with the least held-out error, unless it is `fixed`.

    One eigendecomposition serves every penalty. All points of `sample` must be judged.
    """
    penalties = PENALTIES if fixed is None else np.array([fixed])
    root = np.sqrt(sample.weights)
    values, vectors = spectrum
    kept = penalties[:, None] / (values + penalties[:, None])  # of each direction, in the residual
    ones = kept * (root @ vectors) @ vectors.T
    total = ones @ root
    intercepts = ones @ (root * sample.y) / total
    residuals = kept * ((root * sample.y) @ vectors) @ vectors.T - intercepts[:, None] * ones
    if sample.blocks:
        for block, index in product(sample.blocks, range(len(penalties))):
            rows, own = vectors[block], ones[index, block]
            slack = (rows * kept[index]) @ rows.mT - own[:, :, None] * own[:, None] / total[index]
            residuals[index, block] = solve_blocks(slack, residuals[index, block])
        paths = sample.judges.hold_out_clusters(residuals / root)
    else:
        slack = kept @ (vectors**2).T - ones**2 / total[:, None]
        paths = sample.judges.hold_out(residuals / root, slack)
    errors = np.mean(paths.fair**2, axis=1)
    best = np.argmax(errors <= errors.min() * (1 + 1e-6))  # rounding must not settle a tie
    held_out = HeldOutResiduals(paths.fair[best].copy(), paths.opposite[best].copy())
    return KernelTrial(float(penalties[best]), held_out)


def fit_from_spectrum(spectrum: Eigenpairs, sample: Sample, penalty: float) -> Ridge:
    """What `fit_exact` gives, for a small part of its work. All points must be judged."""
    root, (values, vectors) = np.sqrt(sample.weights), spectrum
    sides = np.array([root, root * sample.y])
    ones, targets = root * ((sides @ vectors / (values + penalty)) @ vectors.T)
    intercept = float(targets.sum() / ones.sum())
    held_out = tune_penalty(spectrum, sample, penalty).held_out
    return Ridge(penalty, targets - intercept * ones, intercept, held_out)


def decompose(gram: Array, sample: Sample) -> Eigenpairs:
    """The eigenvalues and eigenvectors of √S·K·√S."""
    root = np.sqrt(sample.weights)
    scaled = gram * root * root[:, None]
    values, vectors = np.linalg.eigh(scaled.T)
    return np.maximum(values, 0), vectors


def cholesky(symmetric: Array) -> Array:
    """The lower factor, in place: the transpose is the same matrix in LAPACK's own order.

    `scipy.linalg.cholesky` takes nearly half as long again.
    """
    factor, failure = linalg.lapack.dpotrf(symmetric.T, lower=True, overwrite_a=True)
    if failure:
        raise linalg.LinAlgError("The kernel matrix is not positive definite.")
    return np.asarray(factor)


def rounding_error(gram: Array) -> float:
    """Enough, on the diagonal, to keep `gram` positive definite despite rounding."""
    return 8 * EPSILON * float(np.trace(gram))
