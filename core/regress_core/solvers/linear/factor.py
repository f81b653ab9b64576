"""All that least squares needs of the rows, in one small triangular matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.linear.basis import SLIDER_DEGREE, Basis
from regress_core.solvers.linear.chunks import (
    MANY_ROWS,
    SAMPLE_ROWS,
    in_parts,
    row_chunks,
    threads_for,
)
from regress_core.solvers.linear.design import Design
from regress_core.solvers.linear.learning import count_terms, is_wide, learn_design, max_terms
from regress_core.solvers.linear.placing import typical_values

GRAM_CONDITION = 100.0  # the Gram matrix squares it, which leaves 12 digits
GRAM_RESIDUAL_SHARE = 1e-3  # a smaller share of yᵀy loses too many digits to the subtraction
SLIDER_TERMS = 64


@dataclass(frozen=True, eq=False)
class Factor:
    """The R of the QR factorisation of √weights · [Z, y − offset], for Z of `design`.

    For any coefficients c of Z, Σ weight · (y − offset − Zc)² = ‖r c − z‖² + `residual`².
    `offset` is a typical y, or 0 without an intercept. `r` is singular if terms are collinear.
    In a `wide` factor, `r` has only as many rows as the data, and so fewer than it has columns.
    """

    design: Design
    triangle: Array
    offset: float
    n_rows: int
    total_weight: float
    total_log_weight: float

    @property
    def r(self) -> Array:
        return self.triangle[:-1, :-1]

    @property
    def z(self) -> Array:
        return self.triangle[:-1, -1]

    @property
    def residual(self) -> float:
        return float(abs(self.triangle[-1, -1]))

    @property
    def wide(self) -> bool:
        return len(self.triangle) <= self.design.width

    @cached_property
    def condition(self) -> float:
        return _condition(self.r)

    @property
    def spread(self) -> float:
        """The root mean square of y about its mean or, without an intercept, about zero."""
        varying = self.triangle[int(self.design.intercept) :, -1]
        return float(np.linalg.norm(varying) / np.sqrt(self.total_weight))

    @property
    def typical_weight(self) -> float:
        """The geometric mean, which a few very precise rows do not dominate."""
        return float(np.exp(self.total_log_weight / self.n_rows))

    def rss(self, coefficients: Array) -> float:
        """Σ weight · (y − Z · coefficients)²."""
        centred = coefficients.copy()
        centred[0] -= self.offset
        return float(np.sum((self.r @ centred - self.z) ** 2) + self.residual**2)

    def triangle_of(self, columns: Sequence[int]) -> Array:
        """What `triangle` would be with these columns of Z alone."""
        return _triangulate(self.triangle[:, [*columns, -1]])


def factor_of(data: Data, basis: Basis, task: Task) -> Factor:
    """The cached factor of `basis` on `data`.

    While a slider moves, all degrees are cut from one factor of a higher degree. That rounds
    differently, so a final fit never uses it.
    """
    if task.draft and basis.kind == "polynomial" and basis.degree > 1 and len(data.y) > MANY_ROWS:
        numeric = max(data.categories.count(None), 1)
        stride = min(max(SLIDER_TERMS // numeric, 1), SLIDER_DEGREE)
        higher = replace(basis, degree=-(-basis.degree // stride) * stride)
        if count_terms(data, higher) <= min(4 * SLIDER_TERMS, max_terms(len(data.y))):
            full = data.cached(_learn_factor, higher, task=task)
            design, kept = full.design.up_to_degree(basis.degree)
            return replace(full, design=design, triangle=full.triangle_of(kept))
    return data.cached(_learn_factor, basis, task=task)


def penalised_factor(data: Data, basis: Basis, task: Task) -> Factor:
    """`factor_of` for a method with a penalty, which must also take a factor that is `wide`."""
    if is_wide(data, basis):
        return data.cached(_learn_factor, basis, True, task=task)
    return factor_of(data, basis, task)


def factorize(design: Design, data: Data, offset: float, task: Task, wide: bool = False) -> Factor:
    """By Cholesky of the Gram matrix where that is accurate and worth it, else by chunked QR."""
    with threads_for(design.width), np.errstate(over="ignore", invalid="ignore"):
        triangle = None
        if wide and len(data.y) < design.width:
            rows = np.vstack(
                [chunk.copy() for chunk in weighted_chunks(design, data, offset, task)]
            )
            triangle = np.vstack([_triangulate(rows), np.zeros(design.width + 1)])
        elif len(data.y) > MANY_ROWS and _looks_well_conditioned(design, data):
            triangle = gram_triangle(design, data, offset, task)
        if triangle is None:
            triangle = householder_triangle(design, data, offset, task)
        too_large = ~np.isfinite(np.square(triangle).sum(axis=0))
    if too_large.any():
        name = (*design.terms, data.target)[too_large.argmax()]
        raise InputError(f"{quoted([name])} is too large to square. Express it in larger units.")
    if not data.weighted:
        return Factor(design, triangle, offset, len(data.y), len(data.y), 0.0)
    total, total_log = float(data.weights.sum()), float(np.log(data.weights).sum())
    return Factor(design, triangle, offset, len(data.y), total, total_log)


def pool(factors: Sequence[Factor]) -> Factor:
    """The factor of all the rows behind `factors`, which share a design and an offset."""
    return replace(
        factors[0],
        triangle=_triangulate(np.vstack([factor.triangle for factor in factors])),
        n_rows=sum(factor.n_rows for factor in factors),
        total_weight=sum(factor.total_weight for factor in factors),
        total_log_weight=sum(factor.total_log_weight for factor in factors),
    )


def target_offset(data: Data, design: Design) -> float:
    return float(typical_values(data.y)) if design.intercept else 0.0


def weighted_chunks(design: Design, data: Data, offset: float, task: Task) -> Iterator[Array]:
    """√weights · [Z, y − offset], a few thousand rows at a time, in a buffer that is reused."""
    width = design.width + 1
    buffer = np.empty((width, 0))
    for rows in row_chunks(len(data.y), width, task):
        if buffer.shape[1] != rows.stop - rows.start:
            buffer = np.empty((width, rows.stop - rows.start))
        design.fill(data.x[rows], buffer)
        np.subtract(data.y[rows], offset, out=buffer[-1])
        if data.weighted:
            buffer *= np.sqrt(data.weights[rows])
        yield buffer.T


def householder_triangle(design: Design, data: Data, offset: float, task: Task) -> Array:
    width = design.width + 1
    panel = min(width, 4 if width < 100 else 32)

    def triangle_of(part: Data, task: Task) -> Array:
        triangle = np.zeros((width, width), order="F")
        for chunk in weighted_chunks(design, part, offset, task):
            triangle = lapack.dtpqrt(0, panel, triangle, chunk, overwrite_a=1, overwrite_b=1)[0]
        return triangle

    first, *others = in_parts(data, triangle_of, task)
    return _triangulate(np.vstack([first, *others])) if others else first


def gram_triangle(design: Design, data: Data, offset: float, task: Task) -> Array | None:
    """None if the columns are too close to collinear for this route."""

    def gram_of(part: Data, task: Task) -> Array:
        # Not by `@`, which holds Python's lock whenever the product has few entries.
        chunks = weighted_chunks(design, part, offset, task)
        return np.asarray(sum(np.dot(chunk.T, chunk) for chunk in chunks))

    gram = np.sum(in_parts(data, gram_of, task), axis=0)
    if (r := gram_root(gram)) is None:
        return None
    z = solve_triangular(r, gram[:-1, -1], trans="T")
    rss = gram[-1, -1] - z @ z
    if rss < GRAM_RESIDUAL_SHARE * gram[-1, -1]:
        # A close fit: measure the residuals themselves, and correct z by what they still hold.
        combination = np.append(-solve_triangular(r, z), 1.0)
        gradient, rss = np.zeros(len(gram)), 0.0
        for chunk in weighted_chunks(design, data, offset, task.quiet()):
            residuals = chunk @ combination
            gradient += residuals @ chunk
            rss += residuals @ residuals
        correction = solve_triangular(r, gradient[:-1], trans="T")
        z, rss = z + correction, max(rss - correction @ correction, 0.0)
    return np.block([[r, z[:, None]], [np.zeros(len(r)), np.sqrt(rss)]])


def gram_root(gram: Array) -> Array | None:
    """R for all but the last column, or None if they are too close to collinear."""
    r, failed = lapack.dpotrf(gram[:-1, :-1])
    if failed or not np.isfinite(gram).all() or _condition(r) > GRAM_CONDITION:
        return None
    return np.asarray(r)


def _learn_factor(data: Data, basis: Basis, wide: bool = False, *, task: Task) -> Factor:
    design = learn_design(data, basis, task.part(0, 0.2), wide)
    return factorize(design, data, target_offset(data, design), task.part(0.2, 1), wide)


def _looks_well_conditioned(design: Design, data: Data) -> bool:
    """A guess from a sample, which spares a wasted pass. Rare levels may be missing from it."""
    sample = design.matrix(data.x[:: max(len(data.y) // max(SAMPLE_ROWS, 4 * design.width), 1)])
    sample = sample[:, sample.any(axis=0)]
    r, failed = lapack.dpotrf(sample.T @ sample)
    return not failed and _condition(r) <= GRAM_CONDITION


def _triangulate(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _condition(r: Array) -> float:
    """‖r⁻¹‖ once the columns have length 1: the most by which solving magnifies their errors."""
    if not r.size:
        return np.inf
    inverse, singular = lapack.dtrtri(r)
    with np.errstate(all="ignore"):
        condition = float(np.linalg.norm(np.linalg.norm(r, axis=0)[:, None] * inverse))
    return np.inf if singular or np.isnan(condition) else condition
