"""How little the training rows say about a place: the posterior variance of the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.solvers.kernels.clusters import blocks_of
from regress_core.solvers.kernels.kernel import CHUNK_CELLS, Kernel, Mix, Rows
from regress_core.solvers.kernels.lapack import invert_factor, times_factor
from regress_core.solvers.kernels.records import Member
from regress_core.solvers.kernels.ridge import System
from regress_core.solvers.kernels.sample import Sample
from regress_core.solvers.threads import blas_threads

REFERENCE_POINTS = 500


def prior_of(members: Sequence[Member], sample: Sample, noise: float) -> Mix:
    """Σ weight · amplitude · K, in units of the variance `noise`.

    Kernel ridge is the mean of a Gaussian process, whose likeliest amplitude is yᵀα/n. A low-rank
    fit has no such α, but with so many rows its λ is a good guide: the amplitude is `noise`/λ.
    """
    shares: dict[Kernel, float] = {}
    for member in members:
        amplitude = 1 / member.penalty
        if len(member.coefficients) == len(sample) and noise:
            likeliest = abs(float(sample.y @ member.coefficients)) / len(sample)
            amplitude = min(amplitude, likeliest / noise)
        for kernel, share in member.mix:
            shares[kernel] = shares.get(kernel, 0) + member.weight * share * amplitude
    return tuple(shares.items())


@dataclass(frozen=True, eq=False)
class Doubt:
    """The variance of a Gaussian process with a free mean, given its values at `centres`.

    It is in units of the variance of a row of weight 1.
    """

    centres: Rows
    prior: Mix
    system: System
    inverse: Array

    @classmethod
    @blas_threads(1)
    def given(cls, centres: Rows, weights: Array, prior: Mix) -> "Doubt":
        system = System(centres.upper(prior, Task()), weights, 1.0)
        inverse = invert_factor(system.factor.copy(order="F"))
        return cls(centres, prior, system, inverse)

    @blas_threads(1)
    def at(self, x: Array) -> Array:
        doubt, ones = np.empty(len(x)), self.system.ones
        for rows in chunks_of(len(x), length=CHUNK_CELLS // len(ones)):
            links = self.centres.against(x[rows], self.prior, Task())
            own = Rows(x[rows], self.centres.spaces).diagonal(self.prior)
            own += (1 - links @ ones) ** 2 / ones.sum()
            known = times_factor(self.inverse, links)
            doubt[rows] = own - np.einsum("ij,ij->i", known, known)
        return np.maximum(doubt, 0)

    def left_out(self, clusters: Array) -> Array:
        """At each centre, were the centres of its cluster not known."""
        ones, variances = self.system.ones, np.empty(len(clusters))
        for block in blocks_of(clusters):
            columns, own = self.inverse.T[block], ones[block]
            precision = columns @ columns.mT - own[:, :, None] * own[:, None] / ones.sum()
            variances[block] = np.linalg.pinv(precision, hermitian=True).diagonal(0, 1, 2)
        return np.asarray(np.maximum(variances - self.system.noise, 0))
