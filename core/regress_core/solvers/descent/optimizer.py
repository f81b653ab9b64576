"""Gradient descent on any objective.

From w⁰, repeat v = −∇E(w); stop if ‖v‖ ≤ ε; else w ← w + λv, with λ given by a step rule.
"""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from pydantic import ConfigDict

from regress_core.base import Array, Frozen
from regress_core.base.task import Task

Objective: TypeAlias = Callable[[Array], float]
Gradient: TypeAlias = Callable[[Array], Array]
# From the iteration, counted from 1, the objective along v and ‖v‖², to the step λ.
StepRule: TypeAlias = Callable[[int, Callable[[float], float], float], float]
# From the iterations done, how many more to do and v, to the sum of all their moves.
Leap: TypeAlias = Callable[[int, int, Array], Array]
Ending: TypeAlias = Literal["converged", "out of iterations", "stalled", "diverged"]

GOLDEN = (math.sqrt(5) - 1) / 2
SECTION_TOLERANCE = 1e-3
MAX_RESCALINGS = 200
EVERY_ITERATION_UP_TO = 200
RECORDING_GROWTH = 1.04
LONGEST_LEAP = 4_096


class DescentPath(Frozen):
    """The record of a descent.

    The `points` reached at some `iterations`: all at first, then ever fewer, and the last.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True)

    iterations: Array
    points: Array
    values: Array
    gradient_norms: Array
    outcome: Ending


def forward_difference(objective: Objective, delta: float = 1e-6) -> Gradient:
    """∂E/∂wᵢ ≈ (E(w + δeᵢ) − E(w))/δ."""

    def gradient(point: Array) -> Array:
        nudged: Array = np.array([objective(row) for row in point + delta * np.eye(len(point))])
        return (nudged - objective(point)) / delta

    return gradient


def fixed_step(step: float) -> StepRule:
    return lambda iteration, along, steepness: step


def decaying_step(step: float) -> StepRule:
    return lambda iteration, along, steepness: step / iteration


def leap_on_quadratic(root: Array, steps: Callable[[Array], Array]) -> Leap:
    """For an E with the Hessian rootᵀ · root, and `steps` λ that depend on the iteration alone.

    Along an axis of curvature h, an iteration moves by λv and multiplies v by 1 − λh.
    """
    _, singular, axes = np.linalg.svd(root)
    curvatures = np.pad(singular**2, (0, len(axes) - len(singular)))

    def leap(done: int, length: int, downhill: Array) -> Array:
        taken = steps(np.arange(done + 1.0, done + 1 + length))
        shrinking = np.cumprod(1 - curvatures[:, None] * taken[:-1], axis=1)
        move: Array = ((taken[0] + shrinking @ taken[1:]) * (axes @ downhill)) @ axes
        return move

    return leap


def golden_section(trial: float) -> StepRule:
    """Bracket the minimum along v, starting from `trial`, and narrow it by the golden ratio."""

    def rule(iteration: int, along: Callable[[float], float], steepness: float) -> float:
        here, middle = along(0.0), trial
        for _ in range(MAX_RESCALINGS):
            if (at_middle := along(middle)) < here:
                break
            middle *= 1 - GOLDEN
        else:
            return 0.0
        low, high = 0.0, middle / (1 - GOLDEN)
        while (at_high := along(high)) < at_middle:
            low, middle, at_middle, high = middle, high, at_high, high + (high - middle) / GOLDEN
        while high - low > SECTION_TOLERANCE * middle:
            farther_end = high if high - middle > middle - low else low
            probe = middle + (1 - GOLDEN) * (farther_end - middle)
            if (at_probe := along(probe)) < at_middle:
                probe, middle, at_middle = middle, probe, at_probe
            low, high = (low, probe) if probe > middle else (probe, high)
        return middle

    return rule


def quadratic_interpolation(trial: float) -> StepRule:
    """The vertex of the parabola with E's value and slope at w, and its value a trial step on."""

    def rule(iteration: int, along: Callable[[float], float], steepness: float) -> float:
        here, step = along(0.0), trial
        bend = along(step) - here + steepness * step
        for _ in range(MAX_RESCALINGS):
            # Over a step that is much too short, the bend would be lost in rounding.
            if not (bend < 0.01 * steepness * step or steepness * step < 1e-13 * abs(here)):
                break
            step *= 10
            bend = along(step) - here + steepness * step
        for _ in range(MAX_RESCALINGS):
            # Over one that is much too long, E may be nothing like a parabola.
            if bend < 10 * steepness * step:
                vertex = step * (steepness * step / (2 * bend)) if bend > 0 else step
                if along(vertex) < here:
                    return vertex
            step /= 4
            bend = along(step) - here + steepness * step
        return 0.0

    return rule


def shortened_search(trial: float) -> StepRule:
    """Nine tenths of the way to the minimum along v.

    Going all the way zigzags between the same two directions for ever. Stopping short breaks the
    pattern, and crosses a narrow valley in far fewer iterations.
    """
    search = quadratic_interpolation(trial)
    return lambda iteration, along, steepness: 0.9 * search(iteration, along, steepness)


def descend(
    objective: Objective,
    gradient: Gradient,
    start: Array,
    rule: StepRule,
    *,
    tolerance: float,
    max_iterations: int,
    task: Task,
    leap: Leap | None = None,
    record: bool = True,
) -> DescentPath:
    """A `leap` must agree with `rule`. It takes at once the iterations that are not recorded.

    Without `record`, the path has only its two ends.
    """
    records = []
    point, iteration, next_record, longest = start, 0, 0, LONGEST_LEAP
    outcome: Ending | None = None
    with np.errstate(all="ignore"):
        while outcome is None:
            downhill = -gradient(point)
            steepness = float(downhill @ downhill)
            if not math.isfinite(steepness):
                outcome = "diverged"
            elif math.sqrt(steepness) <= tolerance:
                outcome = "converged"
            elif iteration == max_iterations:
                outcome = "out of iterations"
            elif not (step := rule(iteration + 1, _along(objective, point, downhill), steepness)):
                outcome = "stalled"
            if outcome or iteration == next_record:
                records.append((iteration, point, objective(point), math.sqrt(steepness)))
                early = iteration < EVERY_ITERATION_UP_TO
                next_record = iteration + 1 if early else int(iteration * RECORDING_GROWTH)
                next_record = next_record if record else max_iterations
            if outcome is None:
                if leap or iteration % 16 == 0:
                    task.progress(iteration / max_iterations)
                length = min(next_record - iteration, max_iterations - iteration, longest)
                while leap and length > 1:
                    landing = point + leap(iteration, length, downhill)
                    if tolerance < np.linalg.norm(gradient(landing)) < math.inf:
                        point, iteration = landing, iteration + length
                        break
                    longest = length = length // 2  # the descent ends on the way, just there
                else:
                    point, iteration = point + step * downhill, iteration + 1
    iterations, points, values, norms = map(np.array, zip(*records, strict=True))
    return DescentPath(
        iterations=iterations, points=points, values=values, gradient_norms=norms, outcome=outcome
    )


def _along(objective: Objective, point: Array, direction: Array) -> Callable[[float], float]:
    return lambda step: objective(point + step * direction if step else point)
