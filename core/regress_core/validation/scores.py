"""Errors on held-out rows, fold by fold, and whether two models differ enough to matter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.fitting.loss import LossFunction
from regress_core.fitting.metrics import Metrics, mean_square_about
from regress_core.validation.cases import Cases

NEGLIGIBLE_RMSE_RATIO = 1.01
CHANCE_RMSE_EXCESS = 1.5  # over √rows: about twice the standard error of an RMSE
ROUNDING_SHARE = 1e-20  # of the baseline: a loss below it is rounding error
WEAK_R_SQUARED = 0.02


@dataclass(frozen=True, eq=False)
class HeldOutLoss:
    """One loss, squared error or a declared one, averaged over the held-out rows of each fold.

    `baseline` is the loss of the best constant: for squared error, the targets' variance.
    `shares` splits the mean among sets of rows, so that two models can be paired.
    """

    fold_rows: Array
    fold_weights: Array
    fold_means: Array
    shares: Array
    baseline: float
    title: str = "MSE"
    signature: bytes = b""

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.fold_means, weights=self.fold_weights))

    @property
    def sd(self) -> float | None:
        """The standard deviation between folds."""
        return _spread(self.fold_means)

    @property
    def weak(self) -> bool:
        """Whether a constant would predict the held-out targets about as well, or better."""
        return self.mean > (1 - WEAK_R_SQUARED) * self.baseline

    @property
    def baseline_name(self) -> str:
        """For a sentence about held-out rows."""
        return "a constant" if self.signature else "their mean"

    def matches(self, best: "HeldOutLoss") -> bool:
        """Whether this is worse than `best`, on the same rows, by too little to matter."""
        excess = self.mean - best.mean
        if self.mean <= best.mean * NEGLIGIBLE_RMSE_RATIO**2 + ROUNDING_SHARE * self.baseline:
            return True
        # One wild miss inflates the standard error as much as the mean, and would pass as chance.
        largest_ratio = 1 + CHANCE_RMSE_EXCESS / math.sqrt(self.fold_rows.sum())
        if self.mean > best.mean * largest_ratio**2 or len(self.shares) < 2:
            return False
        differences = self.shares - best.shares
        return bool(excess <= 2 * differences.std(ddof=1) * math.sqrt(len(differences)))


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's errors on held-out rows, with the `declared` loss if it has one.

    Every R², a fold's included, is 1 − MSE / the variance of all held-out targets.
    """

    squared: HeldOutLoss
    fold_mae: Array
    declared: HeldOutLoss | None = None

    @property
    def loss(self) -> HeldOutLoss:
        """The one by which the model is judged."""
        return self.declared or self.squared

    @cached_property
    def metrics(self) -> Metrics:
        """Pooled over all held-out rows."""
        mae = float(np.average(self.fold_mae, weights=self.squared.fold_weights))
        return Metrics.from_errors(self.squared.mean, mae, self.squared.baseline)

    @cached_property
    def sd(self) -> Metrics:
        """The standard deviation of `metrics` between folds."""
        mse, variance = self.squared.sd, self.squared.baseline
        r_squared = mse / variance if mse is not None and variance > 0 else None
        return Metrics(
            r_squared, mse, _spread(self.squared.fold_means**0.5), _spread(self.fold_mae)
        )

    def to_dict(self) -> dict[str, Any]:
        """`metrics`, and any declared loss, as `cv` has them in JSON."""
        own = self.declared
        return asdict(self.metrics) | ({"loss": own.mean, "loss_title": own.title} if own else {})


def score(
    cases: Cases, predicted: Array, loss: LossFunction | None = None, *, part: bool = False
) -> Scores:
    """A `part` is to be pooled with other folds, and has no baseline for `loss` until then."""
    fold, weights = cases.fold, cases.weights
    fold_rows = np.bincount(fold)
    used = fold_rows > 0
    fold_weights = (fold_rows if weights is None else np.bincount(fold, weights))[used]

    def average(weighted: Array, baseline: float) -> HeldOutLoss:
        sums = cases.partial_sums(weighted)
        means = np.bincount(fold, weighted)[used] / fold_weights
        return HeldOutLoss(
            fold_rows[used], fold_weights, means, sums / fold_weights.sum(), baseline
        )

    miss = cases.observed - predicted
    np.abs(miss, out=miss)
    weighted = miss if weights is None else miss * weights
    fold_mae = np.bincount(fold, weighted)[used] / fold_weights
    variance = mean_square_about(cases.observed, weights)
    squared = average(np.multiply(weighted, miss, out=miss), variance)
    if loss is None:
        return Scores(squared, fold_mae)
    values = _measure(loss, cases, predicted)
    baseline = math.nan if part else loss.baseline(cases.observed, weights)
    declared = average(values if weights is None else values * weights, baseline)
    return Scores(squared, fold_mae, replace(declared, title=loss.title, signature=loss.signature))


def standard_errors(cases: Cases, predicted: Array, loss: LossFunction | None) -> dict[str, float]:
    """Those of the pooled metrics and of any declared "loss", by key, where there are any.

    Each figure is a ratio of sums Σa / Σb over G sets of cases. By the delta method, its
    variance is G / (G − 1) × Σ(a − ratio × b)² / (Σb)².
    """
    weights = np.ones(len(predicted)) if cases.weights is None else cases.weights

    def of_ratio(above: Array, below: Array | float = 1.0) -> float:
        a, b = cases.partial_sums(above * weights), cases.partial_sums(below * weights)
        if len(a) < 2:
            return math.nan
        return float(np.std((a - b * (a.sum() / b.sum())) / b.sum(), ddof=1) * math.sqrt(len(a)))

    miss = cases.observed - predicted
    deviation = cases.observed - np.average(cases.observed, weights=weights)
    with np.errstate(all="ignore"):
        found = {
            "r_squared": of_ratio(miss**2, deviation**2),
            "mse": (mse := of_ratio(miss**2)),
            "rmse": float(mse / (2 * np.sqrt(np.average(miss**2, weights=weights)))),
            "mae": of_ratio(np.abs(miss)),
            "loss": of_ratio(_measure(loss, cases, predicted)) if loss else math.nan,
        }
    return {key: error for key, error in found.items() if math.isfinite(error)}


def pool(parts: Sequence[Scores], variance: float, baseline: float) -> Scores:
    """The scores of separate folds as one, given those two figures for all their targets."""
    declared = [part.declared for part in parts if part.declared]
    return Scores(
        _join([part.squared for part in parts], variance),
        np.concatenate([part.fold_mae for part in parts]),
        _join(declared, baseline) if declared else None,
    )


def share_a_loss(scores: Sequence[Scores]) -> bool:
    """Whether all these models declare the same loss."""
    kinds = {s.declared and (s.declared.title, s.declared.signature) for s in scores}
    return len(kinds) == 1 and None not in kinds


def choose_ranking(scores: Sequence[Scores]) -> Callable[[Scores], HeldOutLoss]:
    """What ranks these models: the loss that they all declare, or else squared error."""
    shared = share_a_loss(scores)
    return lambda each: each.loss if shared else each.squared


def _measure(loss: LossFunction, cases: Cases, predicted: Array) -> Array:
    """Each case's loss. To skip one that has none would flatter the model."""
    values = loss.measure(cases.observed, predicted)
    if (failed := ~np.isfinite(values)).any():
        place = cases.table.locate(int(cases.rows[np.argmax(failed)]))
        raise InputError(f"“{loss.title}” is not finite for the prediction of {place}.")
    return values


def _join(parts: Sequence[HeldOutLoss], baseline: float) -> HeldOutLoss:
    weights = np.concatenate([part.fold_weights for part in parts])
    sums = np.concatenate([part.shares * part.fold_weights.sum() for part in parts])
    return replace(
        parts[0],
        fold_rows=np.concatenate([part.fold_rows for part in parts]),
        fold_weights=weights,
        fold_means=np.concatenate([part.fold_means for part in parts]),
        shares=sums / weights.sum(),
        baseline=baseline,
    )


def _spread(by_fold: Array) -> float | None:
    with np.errstate(over="ignore"):
        return float(by_fold.std(ddof=1)) if len(by_fold) > 1 else None
