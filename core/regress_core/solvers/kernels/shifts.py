"""G = (A + λI)⁻¹ at many λ, from one reduction of the symmetric matrix A."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpttrf, dpttrs, dtbtrs

from regress_core.base import Array
from regress_core.solvers.kernels.lapack import tridiagonalise

BLOCK = 8


@dataclass(frozen=True, eq=False)
class Eigensystem:
    """A's eigenvalues and eigenvectors. They are slow to find, and then any λ is quick."""

    values: Array
    vectors: Array

    @classmethod
    def of(cls, symmetric: Array) -> "Eigensystem":
        values, vectors = np.linalg.eigh(symmetric.T)
        return cls(np.maximum(values, 0), vectors)

    def invert(self, shifts: Array, sides: Array) -> tuple[Array, Array]:
        """G times each of `sides`, and G's diagonal. Each has a row for each λ."""
        inverse = 1 / (self.values + shifts[:, None])
        solved = inverse * (sides @ self.vectors)[:, None] @ self.vectors.T
        return solved, inverse @ (self.vectors**2).T


@dataclass(frozen=True, eq=False)
class Tridiagonal:
    """A = QTQᵀ, the first half of the work of an `Eigensystem`. `beside` ends in a zero."""

    diagonal: Array
    beside: Array
    basis: Array  # Qᵀ

    @classmethod
    def of(cls, symmetric: Array) -> "Tridiagonal":
        """Overwrites `symmetric`."""
        return cls(*tridiagonalise(symmetric))

    def invert(self, shifts: Array, sides: Array) -> tuple[Array, Array]:
        """As `Eigensystem.invert`. Each T + λI is LDLᵀ, and end to end they are one such matrix."""
        count, size = len(shifts), len(self.diagonal)
        diagonal = (self.diagonal + shifts[:, None]).ravel()
        pivots, links, failure = dpttrf(diagonal, np.tile(self.beside, count)[:-1])
        if failure:
            raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
        solved, _ = dpttrs(pivots, links, np.tile(sides @ self.basis.T, count).T)
        solved = solved.T.reshape(-1, size) @ self.basis

        # The inverse of T + λI has the diagonal gₖ = 1/dₖ + lₖ²gₖ₊₁.
        band = np.array([np.append(0, -(links**2)), np.ones(len(pivots))])
        own, _ = dtbtrs(band, 1 / pivots[:, None], diag="U")
        steps = np.append(-links, 0).reshape(count, size)
        forms = _quadratic_forms(own.reshape(count, size), steps, self.basis)
        return solved.reshape(len(sides), count, size), forms


def _quadratic_forms(own: Array, steps: Array, basis: Array) -> Array:
    """qᵀHq for each column q of `basis`, and the H of each row of `own` and `steps`.

    H is symmetric, with Hₖₗ = stepsₖ ⋯ stepsₗ₋₁ · ownₗ for k ≤ l. Pairs (k, l) within a block are
    summed directly, and all earlier k reach a block through one running sum. So the work is n² for
    each H, and nearly all of it is in matrix products.
    """
    count, size = own.shape
    spare = -size % BLOCK
    own, steps = (np.pad(a, ((0, 0), (0, spare))).reshape(count, -1, BLOCK) for a in (own, steps))
    blocks = np.concatenate([basis, np.zeros((spare, size))]).reshape(-1, BLOCK, size)

    forms, between = np.zeros((count, size)), np.ones_like(steps)
    for gap in range(BLOCK):
        pairs = blocks[:, gap:] * blocks[:, : BLOCK - gap]
        entries = (2 if gap else 1) * between * own[..., gap:]
        forms += entries.reshape(count, -1) @ pairs.reshape(-1, size)
        between = between[..., :-1] * steps[..., gap:-1]

    to_end = np.cumprod(steps[..., ::-1], axis=2)[..., ::-1]
    from_start = 2 * own
    from_start[..., 1:] *= np.cumprod(steps[..., :-1], axis=2)
    ways, running = np.concatenate([from_start, to_end]), np.zeros((count, size))
    for index, block in enumerate(blocks):
        arriving, leaving = (ways[:, index] @ block).reshape(2, count, size)
        arriving *= running
        forms += arriving
        running *= to_end[:, index, :1]
        running += leaving
    return forms
