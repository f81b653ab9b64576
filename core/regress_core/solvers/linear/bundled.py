"""Judging a penalty on whole clusters or replicates that the fit has not seen.

Taken as independent rows, they would vouch for each other, and so for too small a penalty.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.role import CLUSTER
from regress_core.solvers.linear.factor import Factor, factorize, pool

MOST_FOLDS = 10
FEWEST_CLUSTERS = 3
MOST_REPLICATED_ROWS = 50_000  # in more, a pass over the rows would hold up the sliders


@dataclass(frozen=True, eq=False)
class FoldFactors:
    """The factors of some bundles that are `held_out`, and of the other rows."""

    training: Factor
    held_out: Factor

    def squared_errors(self, coefficients: Array) -> Array:
        """Σ weight · residual² of the rows held out, for each column of `coefficients`."""
        held = self.held_out
        misses = held.r @ coefficients - (held.z + held.offset * held.r[:, 0])[:, None]
        return np.asarray(np.sum(misses**2, axis=0) + held.residual**2)


@dataclass(frozen=True, eq=False)
class BundledRows:
    """Rows that leave together: clusters or replicates, as `noun` says."""

    noun: Literal["clusters", "replicates"]
    fold_of_row: Array

    @property
    def criterion(self) -> str:
        return f"error on held-out {self.noun}"

    def folds(self, data: Data, whole: Factor, task: Task) -> list[FoldFactors]:
        """In the design of `whole`, the factor of all the rows."""

        def factor_of_rows(rows: Array) -> Factor:
            part = data.take(np.flatnonzero(rows))
            return factorize(whole.design, part, whole.offset, task.quiet(), whole.wide)

        folds = [self.fold_of_row == fold for fold in range(self.fold_of_row.max() + 1)]
        held = [factor_of_rows(rows) for rows in folds]
        if whole.n_rows < len(folds) * whole.design.width:  # fewer than pooling would stack
            training = [factor_of_rows(~rows) for rows in folds]
        else:
            training = [pool([other for other in held if other is not own]) for own in held]
        return list(map(FoldFactors, training, held))


def bundles_of(data: Data) -> BundledRows | None:
    """The clusters or, failing those, the replicates."""
    return data.cached(_deal_bundles)


def pool_replicates(data: Data) -> tuple[Data | None, float]:
    """A row for each setting, with its mean and its whole weight, and Σ weight · (y − mean)²."""
    if (setting := data.replicates) is None:
        return None, 0.0
    weights = np.bincount(setting, data.weights)
    means = np.bincount(setting, data.weights * data.y) / weights
    first = np.unique(setting, return_index=True)[1]
    pooled = data.with_values(data.x[first], means, weights, {})
    return pooled, float(data.weights @ (data.y - means[setting]) ** 2)


def _deal_bundles(data: Data) -> BundledRows | None:
    """In turn, by label or by setting, so that the order of the rows makes no difference."""
    if CLUSTER.name in data.roles:
        labels, cluster = np.unique(data.roles[CLUSTER.name], return_inverse=True)
        if len(labels) >= FEWEST_CLUSTERS:
            return BundledRows("clusters", cluster % MOST_FOLDS)
    if len(data.y) > MOST_REPLICATED_ROWS or (setting := data.replicates) is None:
        return None
    first = np.unique(setting, return_index=True)[1]
    rank = np.argsort(np.lexsort(data.x[first].T))
    return BundledRows("replicates", rank[setting] % MOST_FOLDS)
