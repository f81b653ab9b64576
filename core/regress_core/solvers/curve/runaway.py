"""Reining in a fit that has no minimum, and whose curve explodes just beyond the data."""

from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.expressions.calculus import evaluate
from regress_core.solvers.curve.batch import complete
from regress_core.solvers.curve.problem import CurveProblem
from regress_core.solvers.curve.search import CurveSolution

ROWS = 2_000
BEYOND = 0.2  # of the range of each column
WILD = 100  # times the range of y
RETREATS = np.geomspace(1, 1e-3, 100)


def rein_in(
    problem: CurveProblem, solution: CurveSolution, free: Sequence[int]
) -> CurveSolution | None:
    """The tamest curve within one standard error of `solution`, or None if that is tame enough.

    An exponential can fit the first row alone, ever better as its rate grows. The data then say
    only that the rate is large, and the largest that floats allow would predict 10³⁰ next door.
    """
    sample, values = problem.sample(ROWS), solution.values
    linear = problem.linear_among(free)
    others = [parameter for parameter in free if parameter not in linear]
    if not others or _wildness(sample, values[None])[0] <= WILD * np.ptp(sample.data.y):
        return None
    points = np.tile(values, (len(others), len(RETREATS), 1))
    for position, parameter in enumerate(others):
        points[position, :, parameter] *= RETREATS
    points = np.clip(points.reshape(-1, len(values)), problem.lower, problem.upper)
    points, sums = complete([sample], points, linear)
    allowance = 1 + 1 / max(len(problem.data.y) - len(free), 1)
    close = points[sums <= sample.residual_norm(values) ** 2 * allowance]
    if not len(close):
        return None
    tamest = close[_wildness(sample, close).argmin()]
    factor = np.nan_to_num(problem.factor(tamest, solution.free), posinf=0, neginf=0)
    return CurveSolution(tamest, solution.free, factor, False)


def _wildness(problem: CurveProblem, points: Array) -> Array:
    """How far each curve is from the data, a little way past both ends."""
    x, y = problem.data.x, problem.data.y
    step = BEYOND * np.ptp(x, axis=0)
    outside = np.array([x.min(axis=0) - step, x.max(axis=0) + step])
    heights = evaluate(problem.formula.tree, [*outside.T, *points.T[:, :, None]])
    return np.asarray(np.nan_to_num(np.abs(heights - y.mean())).max(axis=1))
