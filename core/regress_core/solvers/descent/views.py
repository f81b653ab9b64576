"""The plots that replay a descent."""

from typing import Any, Literal

import numpy as np
from scipy.optimize import minimize

from regress_core.base import Array
from regress_core.base.formatting import count, format_number
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.views import (
    NEUTRAL,
    Axis,
    Layer,
    Line,
    MovingLine,
    Plot,
    Points,
    Rule,
    Surface,
    Trail,
    View,
)
from regress_core.solvers.descent.bowl import Bowl
from regress_core.solvers.descent.optimizer import DescentPath
from regress_core.solvers.linear import Design
from regress_core.solvers.linear.chunks import sample_of

GRID_SIDE = 161
CONTOURS = 10
RIVAL_ITERATIONS = 200
# So small a c2 asks for the near-exact line searches that textbooks assume.
RIVAL_OPTIONS: Any = {"maxiter": RIVAL_ITERATIONS, "gtol": 1e-7, "c2": 0.001}
LOG_AXIS_FROM = 1_000  # iterations
HIGHEST_CLIMB = 30  # times the first loss: beyond that, the bottom of the bowl would be a speck
FEWEST_LEAPS = 2
HIGHEST_LOSS = 1e100


def replay_descent(
    design: Design, bowl: Bowl, path: DescentPath, data: Data, task: Task
) -> list[View]:
    caption = "The line at each iteration, and the same journey on the contours of the loss."
    if len(bowl.terms) > 2:
        caption += (
            " The line is that of the strongest predictor, with the others at their means."
            " The contours are for the two largest coefficients, with the others at their best."
        )
    if bowl.standardized:
        caption += " Standardising makes the contours rounder, and the way down shorter."
    journey = [line_plot(design, bowl, path, data), contour_plot(bowl, path, task)]
    progress = "The loss levels off at the closed form's, as the gradient falls towards zero."
    return _replays(bowl, path, journey, caption, progress)


def replay_divergence(bowl: Bowl, path: DescentPath) -> list[View]:
    """The first leaps out of the bowl, or nothing if even one goes too far to draw."""
    climbed = np.flatnonzero(~(path.values <= HIGHEST_CLIMB * path.values[0]))
    end = max(climbed[0], FEWEST_LEAPS) + 1 if len(climbed) else len(path.values)
    drawn = np.flatnonzero(path.values[:end] < HIGHEST_LOSS)
    path = path.changed(**{name: each[drawn] for name, each in path if name != "outcome"})
    if len(path.values) < 2:
        return []
    return _replays(
        bowl,
        path,
        [section_plot(bowl, path), progress_plots(bowl, path)[0]],
        "The bowl, cut across its steepest way. Each leap lands higher; the first few are drawn.",
        "The loss rises, and the ground is ever steeper, so each leap is longer than the last.",
    )


def _replays(
    bowl: Bowl, path: DescentPath, journey: list[Plot], caption: str, progress: str
) -> list[View]:
    steps = [f"iteration {iteration:,}" for iteration in path.iterations]
    return [
        View("Descent", journey, caption, steps, id="descent"),
        View("Convergence", progress_plots(bowl, path), progress, steps, id="convergence"),
    ]


def line_plot(design: Design, bowl: Bowl, path: DescentPath, data: Data) -> Plot:
    """The points are adjusted to where they would lie with the other predictors at their means."""
    closed = bowl.coefficients(bowl.bottom())
    x, y = sample_of(data.x), sample_of(data.y)
    effects = np.abs(closed[1:]) * design.matrix(x)[:, 1:].std(axis=0)
    name = design.terms[1 + effects.argmax()]
    column = data.names.index(name)

    def at(values: Array) -> Array:
        rows = np.tile(x.mean(axis=0), (len(values), 1))
        rows[:, column] = values
        return design.matrix(rows)

    ends = np.array([x[:, column].min(), x[:, column].max()])

    def equation(heights: Array) -> str:
        slope = (heights[1] - heights[0]) / (np.ptp(ends) or 1.0)
        intercept, sign = heights[0] - slope * ends[0], "−" if slope < 0 else "+"
        return (
            f"{data.target} = {format_number(intercept)} {sign} {format_number(abs(slope))}·{name}"
        )

    adjusted = y + (at(x[:, column]) - design.matrix(x)) @ closed
    goal, lines = at(ends) @ closed, bowl.coefficients(path.points) @ at(ends).T
    layers: list[Layer] = [
        Points(x[:, column], adjusted),
        Line(ends, goal, f"Closed form: {equation(goal)}", color=2, style="dashed"),
        MovingLine(ends, lines, [f"Descent: {equation(heights)}" for heights in lines]),
    ]
    return Plot(Axis(name), Axis(data.target), layers)


def contour_plot(bowl: Bowl, path: DescentPath, task: Task) -> Plot:
    bottom = bowl.bottom()
    pair = np.sort(np.argsort(np.abs(bottom))[-2:])
    rivals = _rival_routes(bowl, task)
    visited = np.vstack([path.points, *rivals.values()])[:, pair]
    low, high = visited.min(axis=0), visited.max(axis=0)
    # A coefficient that hardly moves still needs an axis long enough to show the contours.
    lengths = np.linalg.norm(bowl.r[:, pair], axis=0)
    reach = np.max((high - low) * lengths) / lengths
    margin = np.maximum(0.25 * (high - low), 0.5 * (reach - (high - low)) * bowl.standardized)
    margin = np.where(margin > 0, margin, 1.0)
    first, second = np.linspace(low - margin, high + margin, GRID_SIDE).T

    (aa, ab), (_, bb) = bowl.r[:, pair].T @ bowl.r[:, pair]
    a, b = first[:, None] - bottom[pair[0]], second - bottom[pair[1]]
    excess = 0.5 * (aa * a**2 + 2 * ab * a * b + bb * b**2)
    levels = bowl.floor + excess.max() * np.geomspace(2e-4, 0.7, CONTOURS)
    layers: list[Layer] = [
        Surface(first, second, bowl.floor + excess, "E", levels.tolist(), filled=False),
        *(
            Line(
                route[:, pair[0]],
                route[:, pair[1]],
                f"{name}, {count(len(route) - 1, 'step')}",
                color,
                "dashed",
            )
            for color, (name, route) in enumerate(rivals.items(), start=3)
        ),
        Points(bottom[pair[:1]], bottom[pair[1:]], "Closed form", color=2, marker="cross"),
        Trail(path.points[:, pair[0]], path.points[:, pair[1]], "Gradient descent"),
    ]
    kind = "standardised coefficient" if bowl.standardized else "coefficient"
    horizontal, vertical = (Axis(f"{bowl.terms[index]} ({kind})") for index in pair)
    return Plot(horizontal, vertical, layers)


def section_plot(bowl: Bowl, path: DescentPath) -> Plot:
    """The loss along the axis of greatest curvature, on which a long step overshoots most."""
    _, singular, axes = np.linalg.svd(bowl.r)
    across = (path.points - bowl.bottom()) @ axes[0]
    wall = np.linspace(-1.1, 1.1, GRID_SIDE) * np.abs(across).max()
    layers: list[Layer] = [
        Line(wall, bowl.floor + 0.5 * (singular[0] * wall) ** 2, "The bowl", color=0),
        Trail(across, bowl.floor + path.values, "Descent"),
    ]
    return Plot(Axis("Across the valley"), Axis(_name_loss(bowl)), layers)


def _name_loss(bowl: Bowl) -> str:
    return "Loss E, standardised" if bowl.standardized else "Loss E"


def progress_plots(bowl: Bowl, path: DescentPath) -> list[Plot]:
    long = path.iterations[-1] > LOG_AXIS_FROM
    across = Axis("Iteration + 1", "log") if long else Axis("Iteration", whole=True)
    iterations = path.iterations + float(long)

    def plot(label: str, values: Array, *rules: Rule) -> Plot:
        up = Axis(label, "log" if values.min() > 0 else "linear")
        return Plot(across, up, [*rules, Trail(iterations, values)])

    loss = path.values + bowl.floor
    floor = [Rule("y", bowl.floor, "Closed form", NEUTRAL)] if bowl.floor > 0 else []
    return [
        plot(_name_loss(bowl), loss, *floor),
        plot("Gradient norm ‖∇E‖", path.gradient_norms),
    ]


def _rival_routes(bowl: Bowl, task: Task) -> dict[str, Array]:
    """The points that other optimisers visit. On a quadratic, Newton's first step is the last."""
    bottom = bowl.bottom()
    start = np.zeros(len(bottom))
    # Scaling both the loss and the distance to 1 keeps the shape, and suits scipy's tolerances.
    distance, height = float(np.linalg.norm(bottom)) or 1.0, bowl.excess(start) or 1.0

    def loss(point: Array) -> float:
        return bowl.excess(distance * point) / height

    def gradient(point: Array) -> Array:
        return bowl.gradient(distance * point) * (distance / height)

    def route(method: Literal["CG", "BFGS"], part: Task) -> Array:
        points = [start]

        def record(intermediate_result: Any) -> None:
            part.progress(len(points) / RIVAL_ITERATIONS)
            points.append(distance * intermediate_result.x)

        with np.errstate(all="ignore"):
            minimize(
                loss,
                start,
                jac=gradient,
                method=method,
                callback=record,
                options=RIVAL_OPTIONS,
            )
        return np.array(points)

    return {
        "Conjugate gradient": route("CG", task.part(0, 0.5)),
        "BFGS": route("BFGS", task.part(0.5, 1)),
        "Newton": np.array([start, bottom]),
    }
