"""Rows, mostly made up, at which to ask a model for its curve."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.contract.data import Data
from regress_core.fitting.coding import Coder, Coding
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.sheet.table import Column

CURVE_POINTS = 400
LEVEL_HALF_WIDTH = 0.36


@dataclass(frozen=True, eq=False)
class PredictorValues:
    """Values for each predictor of `coding`, as the table would hold them."""

    coding: Coding
    values: Mapping[str, Array]

    @classmethod
    def through(cls, dataset: Dataset, varied: Mapping[str, Array]) -> "PredictorValues":
        """Rows with the `varied` values, and every other predictor at its typical value."""
        size = len(next(iter(varied.values())))
        held = typical_values(dataset) if len(varied) < len(dataset.coding.features) else {}
        constant = {name: np.full(size, value) for name, value in held.items()}
        return cls(dataset.coding, {**constant, **varied})

    @classmethod
    def at_rows(cls, dataset: Dataset, rows: Array) -> "PredictorValues":
        """These rows of the table."""
        coding = dataset.coding
        return cls(coding, {c.name: c.read_numbers(dataset.table, rows) for c in coding.features})

    def suits(self, fit: Fit) -> bool:
        """Whether `fit` predicts the same target from these predictors, or some of them."""
        theirs, kinds = fit.dataset.coding, {c.name: c.kind for c in self.coding.features}
        return theirs.target.is_like(self.coding.target) and all(
            kinds.get(coder.name) == coder.kind for coder in theirs.features
        )

    def code_for(self, fit: Fit) -> tuple[Array, Array]:
        """The rows that `fit` can predict, in its own coding, and their mask.

        A fit to other rows may know fewer levels, or count dates from another day.
        """
        levels = {coder.name: coder.levels for coder in self.coding.features}
        columns = []
        for coder in fit.dataset.coding.features:
            values = self.values[coder.name]
            if coder.kind == "category":
                values = np.nan_to_num(values, nan=-1).astype(np.intp)
            column = Column(coder.name, coder.kind, values, levels[coder.name])
            columns.append(coder.recode(column, values))
        x = fit.dataset.coding.encode(columns)
        known = np.asarray(np.isfinite(x).all(axis=1))
        return x[known], known

    def predict(self, fit: Fit) -> Array:
        return fit.dataset.coding.target.decode(self.predict_transformed(fit))

    def predict_transformed(self, fit: Fit) -> Array:
        x, known = self.code_for(fit)
        return with_blanks(fit.predict_transformed(x, None), known)


def values_at(dataset: Dataset, coder: Coder, rows: Array) -> Array:
    """Like `Dataset.values`, for any rows of the table. An unknown level is NaN."""
    return coder.filled(coder.read_numbers(dataset.table, rows))


def with_blanks(values: Array, known: Array) -> Array:
    """`values` where `known`, and NaN elsewhere."""
    filled = np.full(len(known), np.nan)
    filled[known] = values
    return filled


def trace_of(coder: Coder) -> tuple[Array, Array]:
    """Values across a predictor's range, and their places on its axis.

    A level is a short line about its tick, followed by a gap.
    """
    if coder.kind == "category":
        levels = np.arange(len(coder.levels))
        places = levels[:, None] + [-LEVEL_HALF_WIDTH, LEVEL_HALF_WIDTH, np.nan]
        return np.repeat(levels, 3), places.ravel()
    values = np.linspace(coder.low, coder.high, CURVE_POINTS)
    if coder.transform:  # the curve bends fastest where the transform does
        low, high = coder.encode(np.array([coder.low, coder.high]))
        values = np.union1d(values, coder.decode(np.linspace(low, high, CURVE_POINTS)[1:-1]))
    return values, values


def typical_values(dataset: Dataset) -> dict[str, float | int]:
    """Each number's mean, on the scale that is fitted, and each category's commonest level."""
    means = dataset.data.cached(_column_means)
    typical: dict[str, float | int] = {}
    for coder in dataset.coding.features:
        own, means = np.split(means, [len(coder.coded_names)])
        if coder.is_group:
            typical[coder.name] = 0
        elif coder.kind == "category":
            typical[coder.name] = int(np.argmax([1 - own.sum(), *own]))
        else:
            typical[coder.name] = float(coder.decode(own)[0])
    return typical


def _column_means(data: Data) -> Array:
    means: Array = data.x.mean(axis=0)
    return means
