"""How the size of uneven scatter changes, so that prediction bands can follow it."""

import numpy as np

from regress_core.base import Array, Frozen
from regress_core.contract.data import Data
from regress_core.contract.model import Model
from regress_core.solvers.errors.checks import Direction, UnevenScatter

POWERS = np.linspace(0, 2, 17)
OFFSETS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)  # of the range
KNOTS = 33
FAR = 1e3  # ranges beyond the rows, up to which the scatter goes on growing
NORMAL_MAD = 0.6745
CAP, CAPPING_ROUNDS = 3, 3  # a robust fit's residual counts as at most this many of its own SDs


class Scatter(Frozen):
    """The standard deviation of a row of weight 1: `sizes` at `places` `along` a direction."""

    model_config = Model.model_config

    along: Direction
    places: Array
    sizes: Array

    def variance(self, x: Array, fitted: Array) -> Array:
        return np.asarray(np.interp(self.along.place(x, fitted), self.places, self.sizes) ** 2)


def fit_scatter(
    data: Data, uneven: UnevenScatter, places: Array, residuals: Array, *, robust: bool
) -> Scatter | None:
    """From the `residuals` of some rows, and their `places` along the direction that was found."""
    if uneven.along.category(data):
        return _by_level(uneven.along, places, residuals, robust)
    if np.ptp(places) > 0:
        return _by_power(uneven.along, uneven.grows, places, residuals, robust)
    return None


def _by_level(along: Direction, levels: Array, residuals: Array, robust: bool) -> Scatter:
    """Each level's own size, with the pooled one counted as two more rows."""
    places, pooled = np.arange(len(along.columns) + 1.0), _size(residuals, robust)
    sizes = [_size(np.append(residuals[levels == at], [pooled] * 2), robust) for at in places]
    return Scatter(along=along, places=places, sizes=np.array(sizes))


def _by_power(
    along: Direction, grows: bool, places: Array, residuals: Array, robust: bool
) -> Scatter:
    """size = a · (d + offset)^power, where d is the distance from the quiet end of the range.

    The offset and the power are those under which the residuals are likeliest, were they Laplace's,
    which one wild row sways less than it would a normal likelihood.
    """
    quiet, loud = (places.min(), places.max())[:: 1 if grows else -1]
    distances, sizes = (places - quiet) / (loud - quiet), np.abs(residuals)
    caps = np.quantile(sizes, 0.9) if robust else np.inf
    for _ in range(CAPPING_ROUNDS if robust else 1):
        offset, power = _likeliest_law(distances, np.minimum(sizes, caps))
        shape = (distances + offset) ** power
        size = _size(residuals / shape, robust)
        caps = CAP * size * shape if size else caps  # one cap for all would flatten the loud end
    knots = np.geomspace(offset, 1 + offset, KNOTS)
    law = size * knots**power
    law = np.append(law, law[-1] * (1 + FAR * power / knots[-1]))
    ends = quiet + (loud - quiet) * np.append(knots - offset, 1 + FAR)
    order = np.argsort(ends)
    return Scatter(along=along, places=ends[order], sizes=law[order])


def _likeliest_law(distances: Array, sizes: Array) -> tuple[float, float]:
    """The offset and the power."""
    logs = np.log(distances + np.array(OFFSETS)[:, None])
    step, scaled = np.exp(-POWERS[1] * logs), np.tile(sizes, (len(OFFSETS), 1))
    sums = np.empty((len(OFFSETS), len(POWERS)))
    for place in range(len(POWERS)):  # they are evenly spaced, and products are quicker than powers
        sums[:, place] = scaled.sum(axis=1)
        scaled *= step
    misfits = np.log(sums) + np.outer(logs.mean(axis=1), POWERS)
    row, column = np.unravel_index(np.argmin(misfits), misfits.shape)
    return OFFSETS[row], float(POWERS[column])


def _size(residuals: Array, robust: bool) -> float:
    if robust:
        return float(np.median(np.abs(residuals))) / NORMAL_MAD
    return float(np.sqrt(np.mean(residuals**2)))
