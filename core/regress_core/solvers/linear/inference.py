"""t and F inference, for any model whose estimates are close to normal."""

import math

import numpy as np

from regress_core.base import Array
from regress_core.contract.estimates import f_p_value, likelihood_criteria, t_quantile
from regress_core.contract.model import Intervals, Statistic


def t_intervals(
    predicted: Array, mean_variance: Array, noise_variance: Array | float, df: float, level: float
) -> Intervals:
    """From the variance of each predicted mean, and that of a new observation about it."""
    quantile = t_quantile(df, level)
    confidence = quantile * np.sqrt(mean_variance)
    prediction = quantile * np.sqrt(mean_variance + noise_variance)
    return Intervals(
        (predicted - confidence, predicted + confidence),
        (predicted - prediction, predicted + prediction),
    )


def residual_statistics(rss: float, df: float) -> list[Statistic]:
    return [
        Statistic(
            "residual_sd",
            "Residual SD",
            math.sqrt(rss / df) if df > 0 else None,
            "The estimated standard deviation of the noise; with weights, for a row of weight 1.",
        ),
        Statistic(
            "df_residual",
            "Residual df",
            df,
            "Degrees of freedom left for estimating the noise: rows less parameters.",
        ),
    ]


def normal_log_likelihood(rss: float, n_rows: float, total_log_weight: float) -> float | None:
    """log L = −½(n(log(2π·rss/n) + 1) − Σ log weight). An exact fit has none."""
    if rss <= 0:
        return None
    return -(n_rows * (math.log(2 * math.pi * rss / n_rows) + 1) - total_log_weight) / 2


def information_criteria(
    rss: float, n_rows: int, n_parameters: float, total_log_weight: float = 0.0
) -> list[Statistic]:
    """AIC, AICc and BIC under normal noise, whose variance is not counted as a parameter."""
    log_likelihood = normal_log_likelihood(rss, n_rows, total_log_weight)
    return likelihood_criteria(log_likelihood, n_rows, n_parameters, with_variance=True)


def variance_analysis(
    explained: float,
    rss: float,
    df_model: int,
    df: int,
    wald: tuple[float | None, float] | None = None,
) -> list[Statistic]:
    """Adjusted R² and the F test, from the explained and residual sums of squares.

    With errors that are not classical, `wald` has F and the degrees of freedom of its denominator.
    """
    adjusted = f_value = p_value = None
    if df > 0 and explained + rss > 0:
        adjusted = 1 - (rss / df) / ((explained + rss) / (df_model + df))
    if df > 0 and rss > 0:
        f_value, denominator_df = wald or ((explained / df_model) / (rss / df), df)
        p_value = None if f_value is None else f_p_value(f_value, df_model, denominator_df)
    return [
        Statistic(
            "adjusted_r_squared",
            "Adjusted R²",
            adjusted,
            "R² with a charge for each term, so that a useless term tends to lower it.",
        ),
        Statistic(
            "f_statistic",
            "F",
            f_value,
            "The variation explained for each term, over the variation that noise would explain.",
        ),
        Statistic(
            "f_p_value",
            "p of F",
            p_value,
            "The chance of an F this large if no predictor had any effect.",
        ),
        Statistic(
            "df_model", "Model df", df_model, "The number of terms, not counting the intercept."
        ),
    ]
