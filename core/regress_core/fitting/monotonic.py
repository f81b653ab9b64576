"""Carrying an interval through a function that only rises or only falls."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from regress_core.base import Array

Differentiable: TypeAlias = Callable[[Array], tuple[Array, Array]]  # gives values and slopes
Ends: TypeAlias = tuple[float | None, float | None]  # None is an open end

POINTS = 257
ZOOMS = 8  # each narrows a break by a factor of 256
ROUNDING = 1e-12


def map_interval(function: Differentiable, centre: float, scale: float, ends: Ends) -> Ends | None:
    """The image of the interval `ends` about `centre`, or None if `function` turns inside it.

    It stops at a pole, where it is open, and at the edge of the function's domain. `scale` is the
    size of the first steps towards an open end.
    """
    slope = float(np.sign(function(np.array([centre]))[1][0]))
    if not slope:
        return None
    reached = []
    for side, end in zip((-1, 1), ends, strict=True):
        if end is None:
            steps = np.append(np.sinh(np.linspace(0, 40, POINTS)), np.inf)
            points = centre + side * scale * steps
        else:
            points = np.linspace(centre, end, POINTS)
        reached.append(_follow(function, points, slope, side * slope))
    if any(map(math.isnan, reached)):
        return None
    lower, upper = (end if math.isfinite(end) else None for end in sorted(reached))
    return lower, upper


def _follow(function: Differentiable, points: Array, slope: float, heading: float) -> float:
    """The value that `function` reaches along `points`: infinite if unbounded, NaN if it turns."""
    centre = points[0]
    for zoom in range(ZOOMS):
        values, slopes = function(points)
        onward = heading * np.diff(values) >= -ROUNDING * np.abs(values[:-1])
        onward &= np.isfinite(values[1:]) & (slope * slopes[1:] >= 0)
        if onward.all():
            if zoom == 0:
                return float(values[-1])
            break
        last = int(onward.argmin())
        edge, value, beyond = points[last], values[last], values[last + 1]
        if np.isinf(points[last + 1]) or np.isinf(beyond):
            return heading * math.inf
        points = np.linspace(edge, points[last + 1], POINTS)
    # Nearing a pole, even a logarithm's, each thousandfold step gains as much as the one before.
    gains = np.abs(np.diff(function(edge + (centre - edge) * np.array([1e-3, 1e-6, 1e-9]))[0]))
    if gains[1] > 0.9 * gains[0]:
        return heading * math.inf
    return float(value) if np.isnan(beyond) else math.nan
