"""G = (A + λI)⁻¹ at many λ, from one reduction of the symmetric matrix A."""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.solvers.kernels.lapack import tridiagonalise

BLOCK = 24  # longer blocks take longer to diagonalise, and shorter ones leave more joints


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
        turned = inverse * (sides @ self.vectors)[:, None]
        return np.tensordot(turned, self.vectors.T, 1), inverse @ np.square(self.vectors).T


@dataclass(frozen=True, eq=False)
class Dissection:
    """A in a basis where it is nearly diagonal, and quicker to find than an `Eigensystem`.

    A is made tridiagonal and cut into blocks. The last row of each is its *joint*, and the others
    are diagonalised. Those touch only the joint `before` and the joint `after` them. Each array
    has a row for each block, and `vectors` and `joint_vectors` together are the basis.
    """

    values: Array
    vectors: Array
    before: Array
    after: Array
    joint_values: Array
    joint_vectors: Array

    @classmethod
    def of(cls, symmetric: Array) -> "Dissection":
        """Overwrites `symmetric`."""
        diagonal, beside, basis = map(_in_blocks, tridiagonalise(symmetric))
        inner, places = np.zeros((len(basis), BLOCK - 1, BLOCK - 1)), np.arange(BLOCK - 1)
        inner[:, places, places] = diagonal[:, :-1]
        inner[:, places[1:], places[:-1]] = beside[:, :-2]
        values, turns = np.linalg.eigh(inner)
        before = np.append(0, beside[:-1, -1])[:, None] * turns[:, 0]
        after = beside[:, -2, None] * turns[:, -1]
        return cls(values, turns.mT @ basis[:, :-1], before, after, diagonal[:, -1], basis[:, -1])

    def invert(self, shifts: Array, sides: Array) -> tuple[Array, Array]:
        """As `Eigensystem.invert`. G is the inverse without the joints, plus ZᵀZ for them."""
        size = sides.shape[1]
        apart = Eigensystem(self.values.ravel(), self.vectors.reshape(-1, size).T)
        solved, diagonals = apart.invert(shifts, sides)
        roots = self._joint_roots(shifts)
        solved += (sides @ roots.mT @ roots).swapaxes(0, 1)
        return solved, diagonals + np.einsum("sjn,sjn->sn", roots, roots)

    def _joint_roots(self, shifts: Array) -> Array:
        """Z = L⁻¹U for each λ. Eliminating all else leaves the joints LLᵀ, and their vectors U."""
        inverse = 1 / (self.values[:, None] + shifts[:, None])
        back, forward = inverse * self.before[:, None], inverse * self.after[:, None]
        vectors = self.joint_vectors[:, None] - forward @ self.vectors
        vectors[:-1] -= back[1:] @ self.vectors[1:]

        own = self.joint_values[:, None] + shifts - np.vecdot(forward, self.after[:, None])
        own[:-1] -= np.vecdot(back, self.before[:, None])[1:]
        joints, places = np.zeros((len(shifts), len(own), len(own))), np.arange(len(own))
        joints[:, places, places] = own.T
        joints[:, places[1:], places[:-1]] = -np.vecdot(back, self.after[:, None])[1:].T
        return np.asarray(np.linalg.inv(np.linalg.cholesky(joints)) @ vectors.swapaxes(0, 1))


def _in_blocks(rows: Array) -> Array:
    """The last block is filled with zeros."""
    filling = np.zeros((-len(rows) % BLOCK, *rows.shape[1:]))
    return np.concatenate([rows, filling]).reshape(-1, BLOCK, *rows.shape[1:])
