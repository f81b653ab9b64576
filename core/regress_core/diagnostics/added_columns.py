"""Tests of whether further columns explain a model's residuals."""

import math

import numpy as np

from regress_core.base import Array
from regress_core.contract.estimates import f_p_value

FEWEST_FREEDOM = 3


class HeldColumns:
    """`columns` with an orthonormal `basis` of them, which many tests can share."""

    def __init__(self, columns: Array) -> None:
        self.columns, self.basis = columns, _orthonormal(columns, columns)


class AddedColumns:
    """The regression of `residuals` on the `held` columns, and then on the `added` ones too.

    The model has spent `n_parameters`, or as many as are held if that is more. `p_value` is the
    F test's, and `rmse_ratio` compares the two residual standard deviations.
    """

    def __init__(
        self, held: HeldColumns, added: Array, residuals: Array, n_parameters: int
    ) -> None:
        self._given, self._n_parameters = (held.columns, added, residuals), n_parameters
        old = self._old = held.basis
        new = self._new = _orthonormal(added - old @ (old.T @ added), added)
        before = self._before = residuals - old @ (old.T @ residuals)
        after = self._after = before - new @ (new.T @ before)
        self.n_rows, self.n_added = new.shape
        self.rmse_ratio, self.p_value, self.bic = 1.0, 1.0, 0.0
        freedom = self.n_rows - self.n_added - max(n_parameters, old.shape[1])
        if self.n_added and freedom >= FEWEST_FREEDOM and before @ before > 1e-20:
            left = min(max(float(after @ after / (before @ before)), 1e-30), 1)
            f_ratio = (1 / left - 1) * freedom / self.n_added
            self.rmse_ratio = math.sqrt(left * (freedom + self.n_added) / freedom)
            self.p_value = f_p_value(f_ratio, self.n_added, freedom)
            self.bic = self.n_rows * math.log(left) + self.n_added * math.log(self.n_rows)

    def whitened(self, *, with_added: bool) -> "AddedColumns":
        """With ρ times each row taken from the next, as by Cochrane and Orcutt.

        ρ is the lag-1 correlation of what is left, raised by what fitting smooth columns takes off.
        """
        left = self._after if with_added else self._before
        rho = float(left[1:] @ left[:-1] / max(left @ left, 1e-300))
        rho += (self._old.shape[1] + with_added * self.n_added) * (1 + rho) / self.n_rows
        if rho <= 0:
            return self
        held, added, residuals = (each[1:] - min(rho, 1) * each[:-1] for each in self._given)
        return AddedColumns(HeldColumns(held), added, residuals, self._n_parameters)

    def without_worst_row(self) -> "AddedColumns":
        """The worst has the largest Cook's distance or, with nothing held, the largest residual."""
        leverage = np.clip(np.square(self._old).sum(axis=1), 1e-9, 1 - 1e-6)
        worst = np.argmax(leverage * np.square(self._before / (1 - leverage)))
        held, added, residuals = (np.delete(each, worst, axis=0) for each in self._given)
        return AddedColumns(HeldColumns(held), added, residuals, self._n_parameters)

    def p_if_uneven(self) -> float:
        """For noise that is as large in each row as its held-out miss, as in HC3.

        What the columns explain of it is a sum of χ² terms, matched to one χ² as by Satterthwaite.
        """
        from scipy.special import chdtrc

        new = self._new
        slack = np.maximum(1 - np.square(np.hstack([self._old, new])).sum(axis=1), 1e-6)
        covariance = new.T @ (new * np.maximum(np.square(self._after / slack), 1e-60)[:, None])
        mean, spread = np.trace(covariance), np.square(covariance).sum()
        explained = np.square(new.T @ self._before).sum()
        return float(chdtrc(mean**2 / spread, explained * mean / spread))

    def p_if_scatter(self, scatter: float) -> float:
        """For noise whose standard deviation is known to be `scatter`."""
        from scipy.special import chdtrc

        return float(chdtrc(self.n_added, np.square(self._new.T @ self._before / scatter).sum()))

    def p_by_cluster(self, clusters: Array) -> float:
        """By the score test in which each cluster counts as one observation."""
        from scipy.special import chdtrc

        index = np.unique(clusters, return_inverse=True)[1]
        scores = np.column_stack([np.bincount(index, each * self._before) for each in self._new.T])
        return float(
            chdtrc(self.n_added, np.square(_orthonormal(scores, scores).sum(axis=0)).sum())
        )


def _orthonormal(columns: Array, originals: Array) -> Array:
    """Without the directions that are rounding error beside the `originals`."""
    columns = columns / np.maximum(np.sqrt(np.einsum("ij,ij->j", originals, originals)), 1e-300)
    variances, directions = np.linalg.eigh(columns.T @ columns)
    kept = variances > 1e-10
    return np.asarray(columns @ (directions[:, kept] / np.sqrt(variances[kept])))


def powers_of(values: Array, degree: int) -> Array:
    """Columns that span the first to this power of `values`, and are well conditioned."""
    return np.polynomial.legendre.legvander(to_unit_range(values), degree)[:, 1:]


def to_unit_range(values: Array) -> Array:
    return np.asarray(2 * ((values - values.min()) / (np.ptp(values) or 1)) - 1)
