"""How a validation stands while its folds are still being fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.validation.folds import Splits


@dataclass(frozen=True)
class FoldsSoFar:
    """The error over the folds that are `done`."""

    done: int
    total: int
    rmse: float | None

    @classmethod
    def of(cls, splits: Splits, left: int, predicted: Array) -> "FoldsSoFar":
        """With so many folds `left`, whose cases are `predicted` as NaN."""
        found, total = np.flatnonzero(np.isfinite(predicted)), len(splits.folds)
        if not len(found):
            return cls(total - left, total, None)
        some = splits.cases.take(found)
        mse = np.average((some.observed - predicted[found]) ** 2, weights=some.weights)
        return cls(total - left, total, float(np.sqrt(mse)))

    def __str__(self) -> str:
        error = "" if self.rmse is None else f": RMSE {format_number(self.rmse, 2)} so far"
        return f"{self.done:,} of {self.total:,} folds{error}"


OnFolds: TypeAlias = Callable[[Callable[[], FoldsSoFar]], None]
"""Called as each fold finishes, with a way to measure them that it need not use."""
