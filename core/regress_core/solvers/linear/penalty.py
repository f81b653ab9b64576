"""The columns whose coefficients a penalty acts on, and their singular value decomposition."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.linalg import lapack

from regress_core.base import Array, Frozen
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.model import Model
from regress_core.solvers.linear.blocks import Bumps, Powers, Splines
from regress_core.solvers.linear.extended import EPSILON
from regress_core.solvers.linear.factor import Factor
from regress_core.solvers.linear.monomials import Monomial
from regress_core.solvers.linear.rank import column_noise, with_exact_rank

WELL_DETERMINED = 1e-6  # of the largest singular value


@dataclass(frozen=True)
class Penalty:
    """What ridge penalises: standardised or raw columns, and whether the intercept is one."""

    standardize: bool = True
    intercept: bool = False


@dataclass(frozen=True, eq=False)
class RidgeSolution:
    """Ridge solved at one α: the coefficients of the working columns and of the user's terms.

    `root` · `root`ᵀ is the inverse of ZᵀWZ plus the penalty.
    """

    coefficients: Array
    term_coefficients: Array
    root: Array
    effective_df: float


class Unseen(Frozen):
    """The directions in which the rows of a wide problem do not vary, so that only the prior holds.

    They are all but the columns of `rotation`, among the penalised columns Z · `scales` + `shifts`.
    """

    model_config = Model.model_config

    scales: Array
    shifts: Array
    rotation: Array

    @classmethod
    def of(cls, factor: Factor, penalty: Penalty, columns: Array, rotation: Array) -> "Unseen":
        scales = columns.diagonal()
        if penalty.intercept:
            shifts = np.append(0, (np.eye(1, len(scales)) @ columns)[0, 1:])
            return cls(scales=scales, shifts=shifts, rotation=rotation)
        shifts = -scales * factor.r[0] / factor.r[0, 0]
        return cls(scales=scales[1:], shifts=shifts[1:], rotation=rotation)

    def squared_lengths(self, z: Array) -> Array:
        """Of the part of each row of Z that lies in them."""
        rest = z[:, -len(self.scales) :] * self.scales + self.shifts
        rest -= (rest @ self.rotation) @ self.rotation.T
        return np.asarray(np.einsum("ij,ij->i", rest, rest))


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The singular value decomposition of the penalised columns: U·diag(`singular`)·`rotation`ᵀ.

    `shares` is Uᵀy, and `unexplained` the sum of squares outside U. Column k of `directions`
    holds the working coefficients of the function whose penalised ones are column k of
    `rotation`. `base` holds those of the part that is not penalised: the mean of y, or nothing.
    A singular value that is only rounding error is zero, and its size is kept in `rounding`.
    With a wide factor there is one for each row, and the other directions are `unseen`.
    """

    factor: Factor
    penalty: Penalty
    singular: Array
    rounding: Array
    rotation: Array
    directions: Array
    shares: Array
    unexplained: float
    base: Array
    unseen: Unseen | None

    @property
    def can_interpolate(self) -> bool:
        """Whether a straight fit has more terms than rows, as one to spectra does."""
        design = self.factor.design
        return design.polynomial and design.degree == 1 and design.width > self.factor.n_rows

    def gains(self, alphas: Array) -> Array:
        """The coefficient of each direction (rows) at each α (columns)."""
        return ridge_gains(self.singular, self.shares, alphas)

    def solve(self, alpha: float) -> RidgeSolution:
        factor = self.factor
        gains = self.gains(np.array([alpha]))[:, 0]
        df = float(self.effective_df(np.array([alpha]))[0])
        coefficients = self.base + self.directions @ gains
        # However small α is, rounding error must not count towards leverage.
        root = self.directions / np.hypot(self.singular + 1e5 * self.rounding, np.sqrt(alpha))
        if not self.penalty.intercept:
            root = np.column_stack([np.eye(len(root), 1) / factor.r[0, 0], root])
        if self.penalty.standardize:
            return RidgeSolution(coefficients, factor.design.in_terms(coefficients), root, df)
        # The penalised coefficients are the user's own, and free of that product's cancellation.
        estimates = self.rotation @ gains
        if not self.penalty.intercept:
            means = (factor.r[0] @ _power_columns(factor, centred=False))[1:] / factor.r[0, 0]
            estimates = np.append(self.base[0] - means @ estimates, estimates)
        return RidgeSolution(coefficients, estimates, root, df)

    def effective_df(self, alphas: Array) -> Array:
        """The trace of the hat matrix."""
        squares = self.singular[:, None] ** 2
        df: Array = np.sum(squares / (squares + alphas), axis=0) + (not self.penalty.intercept)
        return df

    def noise_df(self, alpha: float) -> float:
        """Satterthwaite's (Σf)² / Σf², for the share f of each direction that the residuals keep.

        Σf is n less the effective df. A sliver of each of many directions is worth far more.
        """
        kept = alpha / (self.singular**2 + alpha)
        whole = self.factor.n_rows - (not self.penalty.intercept) - len(kept)
        if whole < 0:  # those are zeros, of directions beyond the rows'
            kept, whole = np.sort(kept)[:whole], 0
        return float((kept.sum() + whole) ** 2 / (kept @ kept + whole))

    def rss(self, alphas: Array) -> Array:
        missed = self.shares[:, None] * (alphas / (self.singular[:, None] ** 2 + alphas))
        rss: Array = np.sum(missed**2, axis=0) + self.unexplained
        return rss


def ridge_gains(singular: Array, shares: Array, alphas: Array) -> Array:
    return np.asarray((singular * shares)[:, None] / (singular[:, None] ** 2 + alphas))


def standardized_columns(factor: Factor) -> Array:
    """S, such that Z · S is the intercept and then columns of weighted mean 0 and variance 1.

    Powers are those of x less its mean, so that the columns do not depend on the offset of x.
    A column that does not vary becomes zero. The design must have an intercept.

    Scaling up a function that hardly varies on the rows would throw the curve far out between them.
    So a two-valued x loses its higher powers, and a predictor's bumps or splines all take the scale
    of the one that varies most.

    For a wide factor, S is a sparse array.
    """
    r = factor.r
    if factor.wide:
        lengths = np.linalg.norm(r[1:], axis=0)
        varies = lengths > column_noise(factor)
        scales = np.divide(abs(r[0, 0]), lengths, out=np.zeros_like(lengths), where=varies)
        return _line_columns(scales[1:], -(r[0] * scales)[1:] / r[0, 0])
    columns = _power_columns(factor, centred=True)
    columns[0, 1:] = -(r[0, 1:] @ columns[1:, 1:]) / r[0, 0]
    lengths = np.linalg.norm(r[1:] @ columns[:, 1:], axis=0)
    noise = column_noise(factor)
    varies = lengths > noise[1:] @ np.abs(columns[1:, 1:])
    for block, place in factor.design.placed_blocks():
        shifted = slice(place.start - 1, place.stop - 1)
        if isinstance(block, Bumps | Splines):
            lengths[shifted], varies[shifted] = lengths[shifted].max(), varies[shifted].any()
        elif isinstance(block, Powers) and block.size > 1:
            line, square = place.start, place.start + 1
            beyond_line = np.asarray(np.linalg.qr(r[:, [0, line, square]], mode="r"))[2, 2]
            if abs(beyond_line) <= noise[square]:
                varies[shifted][1:] = False
    columns[:, 1:] *= np.divide(abs(r[0, 0]), lengths, out=np.zeros_like(lengths), where=varies)
    return columns


def decompose(factor: Factor, penalty: Penalty, task: Task) -> Spectrum:
    graded = factor.design.polynomial and not penalty.standardize
    if graded and not factor.wide:
        factor = with_exact_rank(factor, task)  # huge raw powers would fit the rounding error
    r, z, base = factor.r, factor.z.copy(), np.zeros(factor.design.width)
    if penalty.standardize:
        columns = _level_splines(factor, standardized_columns(factor))
    else:
        columns = _power_columns(factor, centred=False)
    if penalty.intercept:
        z[0] += r[0, 0] * factor.offset
    else:
        base[0] = factor.offset + z[0] / r[0, 0]
    whole = columns
    # With the first row and column left out, R is that of the centred columns.
    penalised = slice(0 if penalty.intercept else 1, None)
    inner, z, columns = r[penalised, penalised], z[penalised], columns[penalised, penalised]

    if not graded:
        left, singular, transposed = np.linalg.svd(inner @ columns, full_matrices=False)
        noise = np.full_like(singular, len(singular) * EPSILON * singular[0])
        rotation, directions = transposed.T, columns @ transposed.T
    else:
        left, singular, rotation, directions = _graded_svd(inner, columns)
        noise = np.zeros_like(singular)
    noise += column_noise(factor)[penalised] @ np.abs(directions)
    null = singular <= noise
    rounding = np.where(null, singular + 1e-3 * noise, 0)
    singular[null] = 0
    if not penalty.intercept:
        directions = np.vstack([-(r[0, 1:] @ directions) / r[0, 0], directions])
    shares = left.T @ z
    unexplained = factor.residual**2 + float(np.sum((z - left @ shares) ** 2))
    unseen = Unseen.of(factor, penalty, whole, rotation) if factor.wide else None
    return Spectrum(
        factor, penalty, singular, rounding, rotation, directions, shares, unexplained, base, unseen
    )


def _line_columns(scales: Array, shifts: Array) -> Array:
    """The sparse S that keeps the intercept, and takes each other column z to z · scale + shift."""
    from scipy import sparse

    own = np.arange(len(scales) + 1)
    places = np.append(own, 0 * own[1:]), np.append(own, own[1:])
    return cast(Array, sparse.csr_array((np.concatenate([[1], scales, shifts]), places)))


def _level_splines(factor: Factor, columns: Array) -> Array:
    """`columns`, mixed so that the penalty on a spline is Σ(w − mean w)², its first w = 0 included.

    With Σw², the curve would sink to the height of its left end in every gap.
    """
    for block, place in factor.design.placed_runs():
        if isinstance(block, Splines):
            extra = (np.sqrt(block.size + 1) - 1) / block.size
            columns[:, place] += extra * columns[:, place].sum(axis=1, keepdims=True)
    return columns


def _graded_svd(r: Array, columns: Array) -> tuple[Array, Array, Array, Array]:
    """The SVD of r · columns, whose raw powers may differ by dozens of orders of magnitude.

    One-sided Jacobi finds even the smallest singular values to full relative accuracy.
    """
    with np.errstate(all="ignore"):
        graded = r @ columns
        if not np.isfinite(np.square(graded).sum()):
            raise InputError(
                "These raw powers are too large to square. Standardise, or lower the degree.",
                parameter="standardize",
            )
    wide = len(r) < r.shape[1]
    tall = graded.T if wide else graded
    values, left, rotation, work, _, failed = lapack.dgejsv(tall, joba=2, jobr=0, jobp=1)
    if failed:
        raise np.linalg.LinAlgError("the singular value decomposition did not converge")
    singular = values * (work[0] / work[1])
    if wide:
        return rotation, singular, left, columns @ left
    # columns · rotation cancels badly, so wherever r allows, solve r · directions = U · S instead.
    lengths = np.linalg.norm(r, axis=0)
    lengths[lengths == 0] = 1
    u, s, vt = np.linalg.svd(r / lengths)
    firm = s > WELL_DETERMINED * s[0]
    solved = vt[firm].T @ (u[:, firm].T @ (left * singular) / s[firm, None])
    remainder = vt[~firm].T @ ((vt[~firm] * lengths) @ columns @ rotation)
    return left, singular, rotation, (solved + remainder) / lengths[:, None]


def _power_columns(factor: Factor, *, centred: bool) -> Array:
    """The working coefficients of each raw term or, if `centred`, of each ((x − mean) / span)ᵏ."""
    if factor.wide:
        lines = [block for block in factor.design.blocks if isinstance(block, Powers)]
        scales, nodes = np.array([(line.scales[0], line.nodes[0]) for line in lines]).T
        return _line_columns(1 / scales, nodes)
    r, columns = factor.r, np.eye(factor.design.width)
    for block, place in factor.design.placed_blocks():
        if not isinstance(block, Powers):
            continue
        nodes, scales = np.array(block.nodes), np.array(block.scales)
        if centred:
            mean_beyond_node = r[0, place.start] / r[0, 0] / scales[0]
            gaps, unit = (nodes - nodes[0]) - mean_beyond_node, block.high - block.low
        else:
            gaps, unit = nodes, 1.0
        # (x − centre) · φₖ = φₖ₊₁ / scaleₖ₊₁ + (nodeₖ₊₁ − centre) · φₖ
        powers = np.zeros((block.size + 1, block.size + 1))
        powers[0, 0] = 1
        with np.errstate(over="ignore", invalid="ignore"):
            for power in range(block.size):
                lower = powers[:-1, power] / unit
                powers[:-1, power + 1] = lower * gaps
                powers[1:, power + 1] += lower / scales
        columns[0, place], columns[place, place] = powers[0, 1:], powers[1:, 1:]
    if not centred and factor.design.effects:
        to_terms = factor.design.to_terms()
        for block, place in factor.design.placed_blocks():
            if isinstance(block, Monomial):
                own = place.start
                columns[:, own] -= columns[:, :own] @ to_terms[:own, own]
                columns[:, own] /= to_terms[own, own]
    return columns
