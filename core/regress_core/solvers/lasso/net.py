"""The rows' part of an elastic-net problem, and what can be said of a solution to it."""

from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.solvers import linear
from regress_core.solvers.linear.blocks import Splines
from regress_core.solvers.linear.gaps import across_ranges, is_held

JITTER = 1e-12  # keeps the equations solvable while collinear columns are active together
LEAST_SHARE_LEFT = 1 / 3  # of the rows' degrees of freedom: with less, GCV is mostly noise


@dataclass(frozen=True, eq=False)
class Net:
    """A least-squares problem with y and the columns at variance 1, whose penalty is α / `unit`.

    The mean squared residual is ‖`r` w − `z`‖² + `unexplained`. `columns` takes w to the
    coefficients of the design. `twins` marks the columns that repeat an earlier one. `gram` is rᵀr,
    which a wide problem does without.

    Where a method takes `alphas` and `ws`, there is a row of `ws` for each α.
    """

    factor: linear.Factor
    unit: float
    columns: Array
    r: Array
    z: Array
    unexplained: float
    gram: Array | None
    correlations: Array
    twins: Array

    @classmethod
    def of(cls, factor: linear.Factor) -> "Net":
        unit, root_weight = factor.spread or 1.0, np.sqrt(factor.total_weight)
        columns = _step_splines(factor, linear.standardized_columns(factor))[:, 1:]
        r, z = factor.r[1:] @ columns / root_weight, factor.z[1:] / (unit * root_weight)
        gram = None if factor.wide else r.T @ r
        unexplained = (factor.residual / (unit * root_weight)) ** 2
        return cls(factor, unit, unit * columns, r, z, unexplained, gram, r.T @ z, _find_twins(r))

    def barred(self, mix: float) -> Array:
        """The lasso cannot choose between twins, whereas any ridge shares the weight evenly."""
        return np.asarray(self.twins & (mix == 1))

    def thresholds(self, alphas: Array, mix: float) -> Array:
        return alphas / self.unit * mix

    def ridges(self, alphas: Array, mix: float) -> Array:
        return alphas / self.unit * (1 - mix) + JITTER

    def coefficients(self, w: Array) -> Array:
        """Those of the design, with the intercept."""
        coefficients: Array = self.columns @ w
        coefficients[0] += self.factor.offset + self.factor.z[0] / self.factor.r[0, 0]
        return coefficients

    def effective_df(self, alphas: Array, mix: float, ws: Array) -> Array:
        """For the lasso, the intercept and the terms kept; a ridge makes each count for less."""
        kept = ws != 0
        if mix == 1:
            return np.asarray(1.0 + kept.sum(axis=1))
        df, ridges = np.ones(len(ws)), self.ridges(alphas, mix)[:, None]
        changes = np.flatnonzero((kept[1:] != kept[:-1]).any(axis=1)) + 1
        for run in np.split(np.arange(len(ws)), changes):
            active = np.flatnonzero(kept[run[0]])
            spectrum = np.maximum(np.linalg.eigvalsh(self._gram_of(active)), 0)
            df[run] += np.sum(spectrum / (spectrum + ridges[run]), axis=1)
        return df

    def aicc(self, ws: Array, df: Array) -> Array:
        """n log(mean squared residual) + 2n·df / (n − df − 1), up to a constant."""
        n = self.factor.n_rows
        charges = np.divide(2 * n * df, n - df - 1, out=np.full(len(df), np.inf), where=df < n - 1)
        return np.asarray(n * np.log(np.maximum(self._errors(ws), 1e-300)) + charges)

    def gcv(self, ws: Array, df: Array) -> Array:
        """Generalised cross-validation: the mean squared residual of y over (1 − df/n)²."""
        left = np.maximum(1 - df / self.factor.n_rows, LEAST_SHARE_LEFT)
        return np.where(left > LEAST_SHARE_LEFT, self._errors(ws) * (self.unit / left) ** 2, np.inf)

    def holds_gaps(self, alphas: Array, mix: float, ws: Array, df: Array) -> Array:
        """Whether the rows determine the terms kept well enough to trust the curve between them."""
        curves = across_ranges(self.factor) @ self.columns
        lengths = np.empty((len(curves), len(ws)))
        for index, ridge in enumerate(self.ridges(alphas, mix)):
            active = np.flatnonzero(ws[index])
            system = self._gram_of(active) + ridge * np.eye(len(active))
            across = curves[:, active]
            lengths[:, index] = np.einsum("ij,ji->i", across, np.linalg.solve(system, across.T))
        noise = self._errors(ws) / np.maximum(self.factor.n_rows - df, 1)
        return is_held(self.factor, lengths * noise)

    def _gram_of(self, active: Array) -> Array:
        if self.gram is None:
            return np.asarray(self.r[:, active].T @ self.r[:, active])
        return self.gram[active[:, None], active]

    def _errors(self, ws: Array) -> Array:
        return np.asarray(np.sum((ws @ self.r.T - self.z) ** 2, axis=1) + self.unexplained)


def _find_twins(r: Array) -> Array:
    """Without comparing every pair: sorted along any direction, twins are neighbours."""
    order = np.abs(np.random.default_rng(0).normal(size=len(r)) @ r).argsort()
    ordered = r[:, order]
    squares, products = np.sum(ordered**2, axis=0), np.sum(ordered[:, 1:] * ordered[:, :-1], axis=0)
    alike = np.abs(products) > (1 - JITTER) * np.maximum(squares[1:], squares[:-1]) + JITTER**2
    starts = np.flatnonzero(np.append(True, ~alike))
    twins = np.ones(len(order), dtype=bool)
    twins[np.minimum.reduceat(order, starts)] = False
    return twins


def _step_splines(factor: linear.Factor, columns: Array) -> Array:
    """`columns`, summed so that the penalty on a spline is on the steps wₖ − wₖ₋₁.

    With the penalty on w itself, the curve would sink to the height of its left end in every gap.
    """
    for block, place in factor.design.placed_runs():
        if isinstance(block, Splines):
            steps = np.cumsum(columns[:, place][:, ::-1], axis=1)[:, ::-1]
            longest = np.linalg.norm(factor.r[1:] @ steps, axis=0).max()
            columns[:, place] = steps * (abs(factor.r[0, 0]) / longest if longest else 0)
    return columns
