"""Base regressors and their weights, optimised together.

Both solvers minimise ‖Σ wᵢKᵢαᵢ + b1 − y‖² + λ Σ wᵢαᵢᵀKᵢαᵢ, with w on the simplex and the first
norm weighted by row. With βᵢ = wᵢαᵢ and w eliminated, the penalty is λ(Σ √(βᵢᵀKᵢβᵢ))², an L1 norm
of L2 norms. That is convex, so they reach the same optimum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.solvers.kernels.kernel import Kernel, Mix, Rows
from regress_core.solvers.kernels.lapack import add_up, times_packed, unpack
from regress_core.solvers.kernels.ridge import System
from regress_core.solvers.kernels.sample import Sample
from regress_core.solvers.kernels.shifts import Eigensystem
from regress_core.solvers.kernels.simplex import least_on_simplex
from regress_core.solvers.kernels.spaces import Arrays
from regress_core.solvers.kernels.tuning import weighted

REWEIGHTINGS = 4
STEP_LENGTHS = 0.25 ** np.arange(8)
LAGRANGIAN_PENALTY = 1.0
LEAST_CURVATURE = 1e-7  # of the most. Newton's step is rounded by about 1e-16 over this
TINY = 1e-150


class JointSolution(Arrays):
    """A joint solver's weights, with its objective and gap after each iteration."""

    weights: Array
    objectives: Array
    gaps: Array
    converged: bool


class Grams(Protocol):
    """The matrices Kᵢ."""

    def combine(self, weights: Array, task: Task) -> Array:
        """Σ wᵢKᵢ, or at least its upper triangle, as a new array."""

    def apply(self, vector: Array, task: Task) -> Array:
        """Kᵢ·vector in row i."""


@dataclass(frozen=True, eq=False)
class StoredGrams:
    """The matrices Kᵢ, packed and held in memory."""

    packed: Sequence[Array]

    def combine(self, weights: Array, task: Task) -> Array:
        return unpack(add_up((k, w) for k, w in zip(self.packed, weights, strict=True) if w))

    def apply(self, vector: Array, task: Task) -> Array:
        return np.array([times_packed(each, vector) for each in self.packed])


@dataclass(frozen=True, eq=False)
class StreamedGrams:
    """Matrices that are computed afresh at each use, because together they would fill memory."""

    centres: Rows
    kernels: Sequence[Kernel]

    def combine(self, weights: Array, task: Task) -> Array:
        return self.centres.gram(mix_of(self.kernels, weights), task)

    def apply(self, vector: Array, task: Task) -> Array:
        products = np.zeros((len(self.kernels), len(vector)))
        for rows, chunk in self.centres.lower_chunks(task):
            for product, kernel in zip(products, self.kernels, strict=True):
                values = chunk.evaluate(kernel)
                product[rows] += values @ vector[: rows.stop]
                product[: rows.start] += vector[rows] @ values[:, : rows.start]
        return products


def mix_of(kernels: Sequence[Kernel], weights: Array) -> Mix:
    return tuple((k, float(weight)) for k, weight in zip(kernels, weights, strict=True) if weight)


def solve_direct(
    grams: Grams,
    sample: Sample,
    penalty: float,
    start: Array,
    tolerance: float,
    max_iterations: int,
    task: Task,
) -> JointSolution:
    """Fit the base regressor on Σ wᵢKᵢ, improve w, and repeat.

    The objective is then J(w) = λyᵀα, with the gradient −λq for qᵢ = αᵀKᵢα. It is at most
    λ(max q − wᵀq) above its minimum, and the gap is that bound over J. While every kernel is in
    play, the first steps set wᵢ ∝ wᵢ√qᵢ. That rule crawls near the optimum and never reaches zero,
    so Newton's method on the simplex takes over.
    """
    objectives: list[float] = []
    gaps: list[float] = []

    def stage() -> Task:
        task.progress(1 - 0.8 ** len(objectives))
        return task.quiet()

    def fit(weights: Array) -> tuple[System, Array, float]:
        system = System(grams.combine(weights, stage()), sample.weights, penalty)
        coefficients, _ = system.solve(sample.y)
        return system, coefficients, penalty * float(sample.y @ coefficients)

    weights = start
    system, coefficients, objective = fit(weights)
    while True:
        products = grams.apply(coefficients, stage())
        norms = np.maximum(products @ coefficients, TINY)
        objectives.append(objective)
        gaps.append(penalty * float(norms.max() - weights @ norms) / max(objective, TINY))
        if gaps[-1] <= tolerance or len(gaps) >= max_iterations:
            break
        if len(gaps) <= REWEIGHTINGS and weights.all():
            goal = weights * np.sqrt(norms) / (weights @ np.sqrt(norms))
        else:
            goal = _newton_goal(weights, norms, 2 * products @ system.solve(products.T)[0])
        for length in STEP_LENGTHS:
            trial = (1 - length) * weights + length * goal
            system, coefficients, objective = fit(trial)
            if objective < objectives[-1]:
                weights = trial
                break
        else:
            break  # rounding hides any further descent
    return _solution(weights, objectives, gaps, tolerance)


def _newton_goal(weights: Array, descent: Array, hessian: Array) -> Array:
    """The v on the simplex that minimises ½(v − w)ᵀH(v − w) − descentᵀ(v − w).

    With H = AᵀA that is ‖Av − c‖² for c = Aw + A⁻ᵀ·descent, and c is c·1ᵀv on the simplex.
    """
    values, vectors = np.linalg.eigh(hessian)
    roots = np.sqrt(np.maximum(values, LEAST_CURVATURE * max(values[-1], descent.max())))
    matrix = roots[:, None] * vectors.T
    target = matrix @ weights + (descent - weights @ descent) @ vectors / roots
    return least_on_simplex(matrix - target[:, None])


def solve_lagrangian(
    grams: StoredGrams,
    sample: Sample,
    penalty: float,
    tolerance: float,
    max_iterations: int,
    task: Task,
) -> JointSolution:
    """The augmented Lagrangian, with Hᵢ standing for Kᵢβᵢ and e for the ensemble's error.

    For M kernels, multipliers ξᵢ and a fixed p, each iteration sets

    1. βᵢ = (Kᵢ + 2λ/(p wᵢ) I)⁻¹ (Hᵢ + ξᵢ/p), from one eigendecomposition of each kernel
    2. wᵢ ∝ √(βᵢᵀKᵢβᵢ)
    3. Aᵢ = Kᵢβᵢ − ξᵢ/p, and b = mean(y − ΣAᵢ)
    4. e = (ΣAᵢ + b − y) / (1 + 2M/p)
    5. Hᵢ = Aᵢ − 2e/p, and ξᵢ ← ξᵢ + p(Hᵢ − Kᵢβᵢ)

    Every row is first scaled by the root of its weight. The gap is the larger of how far H is
    from Kβ and how far it moved, over the size of y.
    """
    p, count, root = LAGRANGIAN_PENALTY, len(grams.packed), np.sqrt(sample.weights)
    eigenpairs = []
    for index, packed in enumerate(grams.packed):
        task.progress(0.2 * index / count)
        found = Eigensystem.of(weighted(unpack(packed), sample))
        values, vectors = found.values, found.vectors
        significant = values > 1e-13 * values[-1]
        eigenpairs.append((values[significant], vectors[:, significant]))

    y = root * sample.y
    weights, norms = np.full(count, 1 / count), np.empty(count)
    stand_ins = np.tile(y / count, (count, 1))
    multipliers, fits = np.zeros_like(stand_ins), np.empty_like(stand_ins)
    objectives: list[float] = []
    gaps: list[float] = []
    for iteration in range(max_iterations):
        task.progress(0.2 + 0.8 * iteration / max_iterations)
        for i, (values, vectors) in enumerate(eigenpairs):
            projected = (stand_ins[i] + multipliers[i] / p) @ vectors
            beta = projected * weights[i] / (weights[i] * values + 2 * penalty / p)
            fits[i], norms[i] = vectors @ (values * beta), np.sqrt(values @ beta**2)
        weights = np.maximum(norms, TINY) / np.maximum(norms, TINY).sum()
        shifted = fits - multipliers / p
        error = _without_intercept(shifted.sum(axis=0) - y, root) / (1 + 2 * count / p)
        previous, stand_ins = stand_ins, shifted - 2 * error / p
        multipliers += p * (stand_ins - fits)

        misfit = _without_intercept(fits.sum(axis=0) - y, root)
        objectives.append(float(misfit @ misfit + penalty * norms.sum() ** 2))
        distance = max(np.linalg.norm(stand_ins - fits), np.linalg.norm(stand_ins - previous))
        gaps.append(float(distance) / max(float(np.linalg.norm(y)), TINY))
        if gaps[-1] <= tolerance:
            break
    weights[weights < 1e-9] = 0
    return _solution(weights / weights.sum(), objectives, gaps, tolerance)


def _without_intercept(error: Array, root: Array) -> Array:
    centred: Array = error - root * (root @ error) / (root @ root)
    return centred


def _solution(
    weights: Array, objectives: list[float], gaps: list[float], tolerance: float
) -> JointSolution:
    return JointSolution(
        weights=weights,
        objectives=np.array(objectives),
        gaps=np.array(gaps),
        converged=gaps[-1] <= tolerance,
    )
