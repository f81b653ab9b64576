"""The coordinates in which kernels measure distance."""

import numpy as np

from regress_core.base import Array, Frozen
from regress_core.plugin.data import Data


class Arrays(Frozen, arbitrary_types_allowed=True):
    """A record that may hold arrays."""


class Scaler(Arrays):
    """Turns the columns of `Data.x` into coordinates that have no units.

    A number is standardised. A category keeps its 0/1 columns and regains that of its first level,
    so any two levels are as far apart as two typical values of a number, however rare they are.
    `columns` are those that vary, and `categories` holds each category's positions among them.
    """

    columns: Array
    centre: Array
    spread: Array
    categories: tuple[Array, ...]

    @classmethod
    def learn(cls, data: Data) -> "Scaler":
        columns = np.flatnonzero(data.x.min(axis=0) < data.x.max(axis=0))
        moments = [centre_and_spread(data.x[:, column], data.weights) for column in columns]
        centre, spread = np.reshape(moments, (-1, 2)).T
        levels: dict[str, list[int]] = {}
        for position, column in enumerate(columns):
            if (category := data.categories[column]) is not None:
                levels.setdefault(category, []).append(position)
                spread[position] = 1
        categories = tuple(np.array(positions) for positions in levels.values())
        return cls(columns=columns, centre=centre, spread=spread, categories=categories)

    @property
    def sources(self) -> Array:
        """For each coordinate, a column of `Data.x` that belongs to the same predictor."""
        return self.columns[[*range(len(self.columns)), *(own[0] for own in self.categories)]]

    def apply(self, x: Array) -> Array:
        width = len(self.columns)
        scaled = np.zeros((len(x), width + len(self.categories)))
        np.subtract(x[:, self.columns], self.centre, out=scaled[:, :width])
        scaled[:, :width] /= self.spread
        for first_level, positions in enumerate(self.categories, start=width):
            for position in positions:
                scaled[:, first_level] -= scaled[:, position]
        return scaled


class Space(Arrays):
    """Standardised coordinates, each multiplied by its `stretch`."""

    stretch: Array

    def place(self, x: Array) -> Array:
        placed: Array = x * self.stretch
        return placed


def centre_and_spread(values: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean and standard deviation, even of values whose squares would overflow."""
    reach = np.abs(values).max() or 1.0
    shares, scaled = weights / weights.max(), values / reach
    centre = np.average(scaled, weights=shares)
    return reach * centre, reach * np.sqrt(np.average((scaled - centre) ** 2, weights=shares))
