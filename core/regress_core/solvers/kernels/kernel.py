"""Kernels, and their matrices, built a chunk of rows at a time."""

from collections.abc import Iterator, Mapping
from typing import Literal, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist, pdist

from regress_core.base import Array, Frozen
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.solvers.kernels.lapack import add_up, unpack
from regress_core.solvers.kernels.spaces import Space

Family = Literal["rbf", "matern", "laplacian", "polynomial"]
Measure = Literal["sqeuclidean", "euclidean", "cityblock", "products"]
FAMILY_TITLES: Mapping[str, str] = {
    "rbf": "RBF",
    "matern": "Matérn",
    "laplacian": "Laplacian",
    "polynomial": "Polynomial",
}

KERNEL_CHUNK_CELLS = 2**16  # a few chunks fit in a core's cache
CHUNK_CELLS = 2**21  # enough for matrix products to run at full speed
PACKED_POINTS = 2_000  # the distances among so many take up to 180 MB
LOWEST_EXPONENT = -60.0  # far below it come subnormal numbers, which slow every later product


class Kernel(Frozen):
    """A measure of likeness between two rows x and x′ of `space`, at Euclidean distance r:

    - rbf: exp(−rate·r²)
    - matern: (1 + t) exp(−t), with t = √3·rate·r
    - laplacian: exp(−rate·‖x − x′‖₁)
    - polynomial: (rate·xᵀx′ + offset)^degree
    """

    name: str
    family: Family
    rate: float
    offset: float = 0.0
    degree: int = 1
    space: str = "plain"

    def evaluate(self, pairs: "Pairs") -> Array:
        match self.family:
            case "rbf":
                return _decay(pairs["sqeuclidean"], self.rate)
            case "laplacian":
                return _decay(pairs["cityblock"], self.rate)
            case "matern":
                steps = matern_steps(pairs, self.rate)
                values: Array = np.negative(steps)
                np.exp(values, out=values)
                steps += 1
                values *= steps
                return values
            case "polynomial":
                values = base = self.rate * pairs["products"] + self.offset
                for _ in range(1, self.degree):  # several times faster than np.power
                    values = values * base
                return values


Mix: TypeAlias = tuple[tuple[Kernel, float], ...]
"""A weighted sum of kernels, which is itself a kernel."""


def alone(kernel: Kernel) -> Mix:
    return ((kernel, 1.0),)


class Pairs:
    """Distances from each row of `left` to each of `right`, shared by the kernels that use them.

    `cdist` measures each pair by itself. A matrix product would be faster on wide tables, but its
    rounding depends on a row's neighbours, and so would the row's prediction.
    """

    def __init__(self, left: Array, right: Array) -> None:
        self.left, self.right = left, right
        # Not by `cached_property`, which before Python 3.12 makes all threads take turns.
        self._known: dict[Measure, Array] = {}

    def __getitem__(self, measure: Measure) -> Array:
        if measure not in self._known:
            root = measure == "euclidean"
            self._known[measure] = np.sqrt(self["sqeuclidean"]) if root else self._find(measure)
        return self._known[measure]

    def _find(self, measure: Measure) -> Array:
        if measure == "products":
            return np.asarray(np.einsum("ik,kj->ij", self.left, self.right.T.copy()))
        return cdist(self.left, self.right, measure)


class PackedPairs(Pairs):
    """Each row of `x` with itself and those after it, as a packed matrix."""

    def __init__(self, x: Array) -> None:
        super().__init__(x, x)

    def _find(self, measure: Measure) -> Array:
        size = len(self.left)
        if measure == "products":
            return np.asarray((self.left @ self.left.T)[~np.tri(size, k=-1, dtype=bool)])
        after = np.arange(size)[::-1]
        return np.insert(pdist(self.left, measure), np.cumsum(after) - after, 0)


class KernelChunk:
    """A chunk of rows against some of the centres, in whichever spaces are asked for."""

    def __init__(self, left: "Rows", rows: slice, right: "Rows", columns: slice) -> None:
        self._sides = ((left, rows), (right, columns))
        self._pairs: dict[str, Pairs] = {}

    def evaluate(self, kernel: Kernel) -> Array:
        space = kernel.space
        if space not in self._pairs:
            self._pairs[space] = Pairs(*(side.placed(space)[part] for side, part in self._sides))
        return kernel.evaluate(self._pairs[space])

    def combine(self, mix: Mix) -> Array:
        (kernel, weight), *others = mix
        total = self.evaluate(kernel)
        total *= weight
        for kernel, weight in others:
            total += weight * self.evaluate(kernel)
        return total


class Rows:
    """Standardised rows, placed in each space once. Kernels are centred on them."""

    def __init__(self, x: Array, spaces: Mapping[str, Space]) -> None:
        self.x, self.spaces = x, spaces
        self._placed: dict[str, Array] = {}
        self._among: dict[str, PackedPairs] = {}

    def placed(self, space: str) -> Array:
        if space not in self._placed:
            self._placed[space] = self.spaces[space].place(self.x)
        return self._placed[space]

    def chunks(self, x: Array) -> Iterator[tuple[slice, KernelChunk]]:
        """The rows of `x` against these centres."""
        others = Rows(x, self.spaces)
        for rows in chunks_of(len(x), length=KERNEL_CHUNK_CELLS // len(self.x)):
            yield rows, KernelChunk(others, rows, self, slice(None))

    def against(self, x: Array, mix: Mix, task: Task) -> Array:
        """The kernel between each row of `x` and each centre."""
        matrix = np.empty((len(x), len(self.x)))
        for rows, chunk in self.chunks(x):
            task.progress(rows.start / len(x))
            matrix[rows] = chunk.combine(mix)
        return matrix

    def diagonal(self, mix: Mix) -> Array:
        """The kernel between each row and itself."""
        total = np.zeros(len(self.x))
        for kernel, weight in mix:
            if kernel.family == "polynomial":
                squares = np.sum(self.placed(kernel.space) ** 2, axis=1)
                total += weight * (kernel.rate * squares + kernel.offset) ** kernel.degree
            else:
                total += weight
        return total

    def packed(self, kernel: Kernel) -> Array:
        """The kernel among the centres. Their distances are kept for the next."""
        pairs = self._among.setdefault(kernel.space, PackedPairs(self.placed(kernel.space)))
        return kernel.evaluate(pairs)

    def upper(self, mix: Mix, task: Task) -> Array:
        """At least the upper triangle of `gram`."""
        if len(self.x) > PACKED_POINTS:
            return self.gram(mix, task)

        def parts() -> Iterator[tuple[Array, float]]:
            for index, (kernel, weight) in enumerate(mix):
                task.progress(index / len(mix))
                yield self.packed(kernel), weight

        return unpack(add_up(parts()))

    def lower_chunks(self, task: Task) -> Iterator[tuple[slice, KernelChunk]]:
        """The centres against themselves, as far as the diagonal."""
        size = len(self.x)
        for rows in chunks_of(size, length=KERNEL_CHUNK_CELLS // size):
            task.progress((rows.start / size) ** 2)
            yield rows, KernelChunk(self, rows, self, slice(rows.stop))

    def gram(self, mix: Mix, task: Task) -> Array:
        """The kernel among the centres, for half the work of `against`."""
        matrix = np.empty((len(self.x), len(self.x)))
        for rows, chunk in self.lower_chunks(task):
            values = chunk.combine(mix)
            matrix[rows, : rows.stop] = values
            matrix[: rows.stop, rows] = values.T
        return matrix


def matern_steps(pairs: Pairs, rate: float) -> Array:
    steps: Array = np.sqrt(3) * rate * pairs["euclidean"]
    np.minimum(steps, -LOWEST_EXPONENT, out=steps)
    return steps


def _decay(distances: Array, rate: float) -> Array:
    values: Array = distances * -rate
    np.maximum(values, LOWEST_EXPONENT, out=values)
    np.exp(values, out=values)
    return values
