"""Profile intervals for groups that share parameters."""

import math
from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.solvers.curve.joint import JointProblem
from regress_core.solvers.curve.profile import seek_end

ROUGHLY = 1e-5  # of the rise that marks an end
MOST_INFLATION = 1e4  # of a standard error by collinearity, in the group that has least
MOST_GROUPS, MOST_ROWS = 12, 5_000  # each trial solves the whole problem again


def joint_profiles(problem: JointProblem, values: Array, reaches: Array, margin: float) -> Array:
    """Each group's ends for each parameter: infinite if open, and NaN where it has no `reaches`.

    An end is where the least sum of squares over everything else has risen by `margin`², and
    `reaches` say how far off the linearised model puts it.
    """
    ends = np.full((*values.shape, 2), np.nan)
    if len(values) > MOST_GROUPS or len(problem.y) > MOST_ROWS:
        return ends
    least = problem.sums_of_squares(values).sum()
    if margin**2 <= 1e-20 * (problem.weights @ problem.y**2):
        return ends
    inflation = reaches[:, problem.free] / margin * problem.scales(problem.factors(values))
    if inflation.max(axis=1).min() > MOST_INFLATION:
        return ends  # the search would crawl along so narrow a valley, and stall short of its ends

    def find(groups: slice, parameter: int, side: int) -> float:
        lower, upper = (np.tile(end, (len(values), 1)) for end in (problem.lower, problem.upper))
        held, place = replace(problem, lower=lower, upper=upper), (groups.start, parameter)
        bound = (lower if side < 0 else upper)[place]
        search = seek_end(float(values[place]), side * float(reaches[place]), float(bound), True)
        inner, trial = values, next(search)
        while True:
            start = inner.copy()
            start[groups, parameter] = lower[groups, parameter] = upper[groups, parameter] = trial
            level = math.inf
            if np.isfinite(held.sums_of_squares(start)).all():
                best = held.solve(start, ROUGHLY * margin**2 / least)[0]
                level = math.sqrt(max(held.sums_of_squares(best).sum() - least, 0)) / margin
                inner = best if level < 1 else inner
            try:
                trial = search.send(level)
            except StopIteration as stop:
                return float(stop.value)

    sought = [(slice(0, None), parameter) for parameter in problem.shared]
    sought += [(slice(g, g + 1), each) for g in range(len(values)) for each in problem.own]
    for groups, parameter in sought:
        if reaches[groups.start, parameter] > 0:
            ends[groups, parameter] = [find(groups, parameter, side) for side in (-1, 1)]
    return ends
