"""A model's estimates with their covariance, and the inference that follows for any model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regress_core.base import Array
from regress_core.contract.model import Coefficient, Statistic


@dataclass(frozen=True, eq=False)
class Estimates:
    """Named values that are close to normal, with their `covariance`; None if it is not known.

    - `df`: the degrees of freedom of their t tests. If infinite, these are z tests.
    - `root`: a matrix L whose LLᵀ is the covariance, which may then be None. Errors are taken
      from L, which keeps the digits that LLᵀ loses when estimates are highly correlated.
    - `undetermined`: the names that the data cannot determine. Nothing that uses one has an error.
    - `log_likelihood`: its maximum, from which AIC and BIC follow.
    """

    names: Sequence[str]
    values: Array
    covariance: Array | None = None
    df: float = math.inf
    root: Array | None = field(default=None, kw_only=True)
    undetermined: Sequence[str] = field(default=(), kw_only=True)
    log_likelihood: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.covariance is None and self.root is not None:
            with np.errstate(all="ignore"):
                object.__setattr__(self, "covariance", np.inner(self.root, self.root))

    def std_errors(self) -> Array:
        """The standard error of each value: 0 if it is fixed, and NaN if it has none."""
        if self.covariance is None or self.df <= 0:
            return np.full(len(self.names), np.nan)
        errors = np.sqrt(np.diag(self.covariance)) if self.root is None else row_lengths(self.root)
        return np.where([name in self.undetermined for name in self.names], np.nan, errors)

    def std_error_of(self, positions: Sequence[int], slopes: Array) -> float:
        """√(gᵀΣg): the standard error of Σ slope × value over these positions; NaN if none."""
        if self.covariance is None or np.isnan(self.std_errors()[list(positions)]).any():
            return math.nan
        if self.root is not None:
            return float(row_lengths(slopes @ self.root[list(positions)]))
        variance = slopes @ self.covariance[np.ix_(positions, positions)] @ slopes
        return math.sqrt(max(variance, 0))

    def coefficients(self) -> list[Coefficient]:
        return coefficient_table(self.names, self.values, self.std_errors(), self.df)

    def information_criteria(self, n_rows: int) -> list[Statistic]:
        """AIC, AICc and BIC, which charge for each value that is not fixed."""
        n_free = int(np.count_nonzero(self.std_errors() != 0))
        with_variance = math.isfinite(self.df)  # t tests mean that a variance was estimated
        return likelihood_criteria(self.log_likelihood, n_rows, n_free, with_variance=with_variance)


def row_lengths(root: Array) -> Array:
    """√diag(LLᵀ), without squaring anything that might overflow."""
    lengths: Array = np.hypot.reduce(root, axis=-1, initial=0.0)
    return lengths


def t_quantile(df: float, level: float = 0.95) -> float:
    """How many standard errors either side of an estimate cover `level`."""
    from scipy import special  # the window imports this module, and never scipy

    return -float(special.stdtrit(df, (1 - level) / 2))


def f_p_value(f_value: float, df_model: int, df: float) -> float:
    """The upper tail of F. With an infinite `df`, it is that of χ² / `df_model`."""
    from scipy import special

    if math.isinf(df):
        return float(special.chdtrc(df_model, df_model * f_value))
    return float(special.fdtrc(df_model, df, f_value))


def coefficient_table(
    terms: Sequence[str], estimates: Array, errors: Array | None = None, df: float = 0
) -> list[Coefficient]:
    """With standard `errors` on `df` degrees of freedom: t, two-sided p and the 95% interval."""
    from scipy import special

    if errors is None or df <= 0:
        return [Coefficient(*row) for row in zip(terms, estimates.tolist(), strict=True)]
    t = np.divide(estimates, errors, out=np.full(len(errors), np.nan), where=errors > 0)
    margin = t_quantile(df) * errors
    p = 2 * special.stdtr(df, -np.abs(t))
    figures = np.column_stack([errors, t, p, estimates - margin, estimates + margin]).tolist()
    return [
        Coefficient(term, estimate, *(None if math.isnan(value) else value for value in row))
        for term, estimate, row in zip(terms, estimates.tolist(), figures, strict=True)
    ]


def likelihood_criteria(
    log_likelihood: float | None, n_rows: int, n_parameters: float, *, with_variance: bool = False
) -> list[Statistic]:
    """AIC and BIC: −2 log L, plus 2 or log n for each parameter.

    AICc is AIC + 2K(K + 1)/(n − K − 1), where K counts the variance too if it was estimated.
    """
    aic = aicc = bic = None
    if log_likelihood is not None and n_rows > n_parameters:
        aic = -2 * log_likelihood + 2 * n_parameters
        bic = -2 * log_likelihood + math.log(n_rows) * n_parameters
        if (spare := n_rows - (estimated := n_parameters + with_variance) - 1) > 0:
            aicc = aic + 2 * estimated * (estimated + 1) / spare
    return [
        Statistic(
            "aic",
            "AIC",
            aic,
            "Akaike's information criterion: misfit plus a charge for each term. "
            "Among fits to the same rows and target, lower is better.",
        ),
        Statistic(
            "aicc",
            "AICc",
            aicc,
            "AIC with a further charge for each term, which keeps it fair when rows are few.",
        ),
        Statistic(
            "bic",
            "BIC",
            bic,
            "The Bayesian information criterion: like AIC, but it charges more for each term.",
        ),
    ]
