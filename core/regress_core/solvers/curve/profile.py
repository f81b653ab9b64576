"""Profile intervals: the values of a parameter that fit nearly as well once the others adjust."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.contract.estimates import row_lengths
from regress_core.solvers.curve.batch import refine
from regress_core.solvers.curve.problem import CurveProblem, column_norms, linearize
from regress_core.solvers.curve.search import solve_linear

PROFILE_ROWS = 2_000
TOLERANCE = 1e-4  # of the margin
STRIDES, NARROWINGS, STEPS = 24, 40, 25
TOWARDS_ZERO = (0.3, 0.05, 1e-3, 1e-7)  # shares of the estimate
ILL_CONDITIONED = 1e5  # beyond which normal equations keep too few digits
ASTRIDE, STRAIGHT = (0.9, 1.1), 0.05  # levels on either side of an end, and how near they must be
FARTHEST = 1e12  # times the linearised margin

# It yields a value to try, is sent the level of the profile there, and returns the end.
Search: TypeAlias = Generator[float, float, float]


@dataclass
class _End:
    """The search for one end. `inner` is its last point inside, and `heading` its path there."""

    parameter: int
    search: Search
    trial: float
    inner: Array
    heading: Array
    found: float = math.nan


def profile_intervals(
    problem: CurveProblem, values: Array, root: Array, wanted: Sequence[int], margin: float
) -> Array:
    """The lower and upper end of each `wanted` parameter: infinite if open, and NaN for the rest.

    An end is where the least sum of squares over the other parameters has risen by `margin`²,
    which is t·s. `root` is L with LLᵀ = (JᵀWJ)⁻¹. A formula that is linear gets none, since its
    linearised intervals are exact.
    """
    ends = np.full((len(values), 2), np.nan)
    free = np.flatnonzero(row_lengths(root)).tolist()
    linear = problem.linear_among(free)
    if len(linear) == len(free) or margin <= 1e-10 * problem.target_norm:
        return ends
    stretch = np.ones(len(values))
    if len(problem.data.y) > PROFILE_ROWS:
        problem, sample_root = _stand_in(problem, values, free)
        stretch[free] = row_lengths(root[free]) / row_lengths(sample_root[free])
        root = sample_root

    sought = []
    for parameter in wanted:
        length, centre = float(row_lengths(root[parameter])), float(values[parameter])
        heading = root @ (root[parameter] / length) / length
        for side, bound in ((-1, problem.lower[parameter]), (1, problem.upper[parameter])):
            search = seek_end(centre, side * margin * length, float(bound), parameter not in linear)
            sought.append(_End(parameter, search, next(search), values, heading))
    least, pending = problem.residual_norm(values) ** 2, sought
    collinear = _is_collinear(root[free])
    while pending:
        _advance(problem, pending, free, least, margin, collinear)
        pending = [end for end in pending if math.isnan(end.found)]
    ends[list(wanted)] = np.reshape([end.found for end in sought], (-1, 2))
    stretched = values[:, None] + (ends - values[:, None]) * stretch[:, None]
    inside = np.clip(stretched, problem.lower[:, None], problem.upper[:, None])
    return np.where(np.isinf(ends) | (stretch == 1)[:, None], ends, inside)


def _stand_in(problem: CurveProblem, values: Array, free: list[int]) -> tuple[CurveProblem, Array]:
    """For a long table: the fitted curve on a sample that weighs as much, and its own root."""
    data = problem.sample(PROFILE_ROWS).data
    weights = data.weights * (problem.data.weights.sum() / data.weights.sum())
    curve = linearize(problem.formula, data.x, values, ())[:, 0]
    sample = replace(problem, data=data.with_values(data.x, curve, weights))
    jacobian = sample.factor(values, free)[:-1, :-1]
    norms = column_norms(jacobian)
    root = np.zeros((len(values), len(free)))
    root[free] = np.linalg.pinv(jacobian / norms) / norms[:, None]
    return sample, root


def _advance(
    problem: CurveProblem,
    ends: Sequence[_End],
    free: list[int],
    least: float,
    margin: float,
    collinear: bool,
) -> None:
    """Find the profile at each end's trial, both from its path so far and from its last point."""
    held, trials = np.array([[end.parameter, end.trial] for end in ends] * 2).T
    with np.errstate(all="ignore"):
        ahead = [e.inner + e.heading * (e.trial - e.inner[e.parameter]) for e in ends]
    points = np.clip([*ahead, *(end.inner for end in ends)], problem.lower, problem.upper)
    points[np.arange(len(points)), held.astype(int)] = trials
    tolerance = TOLERANCE * margin**2 / (least + margin**2)
    points, sums = refine(
        [problem], points, free, STEPS, tolerance, held=held.astype(int), damping=1e-7
    )
    for index, end in enumerate(ends):
        best = min(index, index + len(ends), key=sums.__getitem__)
        if sums[best] > least + margin**2 and (collinear or _closes_on_zero(end)):
            points[best], sums[best] = min(
                (points[best], sums[best]), _by_qr(problem, end, free), key=lambda pair: pair[1]
            )
        level = math.sqrt(max(sums[best] - least, 0)) / margin
        if level < 1 and (moved := end.trial - end.inner[end.parameter]):
            with np.errstate(all="ignore"):
                end.inner, end.heading = points[best], (points[best] - end.inner) / moved
        try:
            end.trial = end.search.send(level)
        except StopIteration as stop:
            end.found = stop.value


def _is_collinear(root: Array) -> bool:
    directions = np.nan_to_num(root / row_lengths(root)[:, None])
    return bool(np.linalg.cond(directions) > ILL_CONDITIONED)


def _closes_on_zero(end: _End) -> bool:
    return bool(abs(end.trial) < TOWARDS_ZERO[0] * abs(end.inner[end.parameter]))


def _by_qr(problem: CurveProblem, end: _End, free: list[int]) -> tuple[Array, float]:
    """The last point inside, moved to the trial, with its best linear parameters and its sum.

    As k nears 0, a·exp(k·x) + c becomes a line whose two columns are all but equal. The normal
    equations of `refine` then fail, which would pass for an end just short of zero.
    """
    point = end.inner.copy()
    point[end.parameter] = end.trial
    linear = problem.linear_among([each for each in free if each != end.parameter])
    with np.errstate(all="ignore"):
        point = np.clip(solve_linear(problem, point, linear), problem.lower, problem.upper)
        return point, float(np.square(problem.residual_norm(point)))


def seek_end(centre: float, reach: float, bound: float, wary_of_zero: bool) -> Search:
    """The place beyond `centre` where the level is 1, which by linearising is at `reach`.

    Near zero, the terms of a formula may cancel until rounding passes for an end. That shows
    when the level goes on past zero in a straight line.
    """
    end = yield from _stride(centre, reach, bound, wary_of_zero)
    inner, outer = (centre + level * reach for level in ASTRIDE)
    is_allowed = (bound - outer) * reach > 0
    if not (wary_of_zero and is_allowed and inner * centre < 0 and abs(end) <= abs(centre)):
        return end
    if abs((inner_level := (yield inner)) - ASTRIDE[0]) > STRAIGHT:
        return end
    if abs((outer_level := (yield outer)) - ASTRIDE[1]) > STRAIGHT:
        return end
    return (yield from _narrow(inner, inner_level, outer, outer_level))


def _stride(centre: float, reach: float, bound: float, wary_of_zero: bool) -> Search:
    """Stride out from `centre`, first by `reach`, to where the level is 1.

    A width or an exponent may fit as well again with its sign changed, so a parameter that is
    `wary_of_zero` does not stride over it.
    """
    side = math.copysign(1, reach)
    stops = [centre * share for share in TOWARDS_ZERO if wary_of_zero and side * centre < 0]
    inner, inner_level, stride, growth = centre, 0.0, abs(reach), 2.0
    for _ in range(STRIDES):
        trial = inner + side * stride
        if stopped := bool(stops and side * (trial - stops[0]) > 0):
            trial = stops.pop(0)
        if side * (trial - bound) > 0:
            trial = bound
        level = yield trial
        if abs(level - 1) < TOLERANCE or (level < 1 and trial == bound):
            return trial
        if level > 1:
            if level == math.inf and wary_of_zero and trial * centre < 0:
                break  # it fits all the way down to zero, past which it means nothing
            return (yield from _narrow(inner, inner_level, trial, level))
        rise, gone = level - inner_level, abs(trial - centre)
        if gone > FARTHEST * abs(reach) or (gone > 100 * abs(reach) and abs(rise) < TOLERANCE):
            break
        stride = abs(trial - inner) * (1 - level) / rise if rise > 0 else math.inf
        if stride > growth * gone:
            stride, growth = growth * gone, growth if stopped else growth * 2
        inner, inner_level = trial, level
    return side * math.inf


def _narrow(inner: float, inner_level: float, outer: float, outer_level: float) -> Search:
    """Close in on a level of 1 by secants, and by halving where they are slow."""
    last, last_level, trial, level = inner, inner_level, outer, outer_level
    shrink = 0.1
    for turn in range(NARROWINGS):
        secant = math.nan
        if last_level != level and outer_level < 4 and (turn < 4 or turn % 2):
            secant = trial + (trial - last) * (1 - level) / (level - last_level)
        last, last_level = trial, level
        if min(inner, outer) < secant < max(inner, outer):
            trial = secant
        elif (inner < 0) == (outer < 0) and inner and outer:
            trial = math.copysign(math.sqrt(abs(inner)) * math.sqrt(abs(outer)), inner)
        elif outer_level >= 4 and shrink > 1e-60:  # the end may be many decades towards zero
            trial, shrink = inner * shrink, shrink**2
        else:
            trial = (inner + outer) / 2
        level = yield trial
        if abs(level - 1) < TOLERANCE or trial in (inner, outer):
            return trial
        if level < 1:
            inner = trial
        else:
            outer, outer_level = trial, level
    return inner
