"""Learning how much each coordinate matters."""

import numpy as np
from scipy import optimize

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.solvers.kernels.kernel import PackedPairs, Rows, matern_steps
from regress_core.solvers.kernels.lapack import invert_from_factor, unpack
from regress_core.solvers.kernels.pool import median_distance, radial_kernel
from regress_core.solvers.kernels.ridge import System
from regress_core.solvers.kernels.sample import Sample
from regress_core.solvers.kernels.spaces import Space
from regress_core.solvers.kernels.tuning import fit_tuned

RELEVANCE_FLOOR = 0.01
LOG_STRETCH_DEVIATION = 1.5
REFINING_STEPS = 15


def scale_by_slopes(sample: Sample, space: Space, task: Task) -> Space:
    """`space` with coordinate k multiplied by √gₖ.

    gₖ = Σ(∂f/∂xₖ)² over the points, brought to a mean of 1 and raised by 0.01. The pilot f is a
    Matérn fit as wide as the median distance.
    """
    centres = Rows(sample.x, {"pilot": space})
    x = centres.placed("pilot")
    kernel = radial_kernel("matern", 1.0, median_distance(x, "matern"), "pilot")
    coefficients = fit_tuned(unpack(centres.packed(kernel)), sample).coefficients
    # The kernel's gradient in x is proportional to exp(−t)·(x′ − x).
    decay = unpack(np.exp(-matern_steps(PackedPairs(x), kernel.rate)))
    sides = coefficients[:, None] * np.column_stack([x, np.ones(len(x))])
    pulls = decay @ sides + decay.T @ sides  # the diagonal counts twice, and cancels
    slopes = pulls[:, :-1] - pulls[:, -1:] * x
    relevance = np.average(slopes**2, axis=0, weights=sample.weights)
    return space.stretched(np.sqrt(relevance / (relevance.mean() or 1) + RELEVANCE_FLOOR))


def refine(sample: Sample, space: Space, task: Task) -> Space:
    """`space` with its stretches moved to where `surprise` is lower.

    Slopes mistake a steep straight effect for a fine-grained one. This tells them apart.
    """
    start = np.log(space.stretch / median_distance(space.place(sample.x), "matern"))
    evaluations = 0

    def objective(logs: Array) -> tuple[float, Array]:
        nonlocal evaluations
        task.progress(min(evaluations / REFINING_STEPS, 1))
        evaluations += 1
        return surprise(logs, sample)

    found = optimize.minimize(
        objective,
        np.append(start, -2.0),
        jac=True,
        method="L-BFGS-B",
        bounds=[*((log - 6, log + 6) for log in start), (-12, 4)],
        options={"maxiter": REFINING_STEPS, "maxfun": 2 * REFINING_STEPS},
    )
    return space.stretched(np.exp(found.x[:-1]))


def surprise(logs: Array, sample: Sample) -> tuple[float, Array]:
    """Minus the log marginal likelihood of a Gaussian process with a Matérn kernel, with gradient.

    `logs` are the logarithms of the stretches and, last, of λ. With A = K + λS⁻¹ and the amplitude
    at its best, that is (n/2) log yᵀA⁻¹y + ½ log|A|. A normal prior holds the stretches together.
    """
    x = sample.x * np.exp(logs[:-1])
    y = sample.y - np.average(sample.y, weights=sample.weights)
    steps = matern_steps(PackedPairs(x), 1.0)
    decay = np.exp(-steps)
    system = System(unpack((1 + steps) * decay), sample.weights, np.exp(logs[-1]))
    half_log_determinant = np.log(np.diag(system.factor)).sum()
    coefficients = system.divide(y)
    misfit = max(y @ coefficients, 1e-100)
    apart = (logs[:-1] - logs[:-1].mean()) / LOG_STRETCH_DEVIATION
    value = len(y) / 2 * np.log(misfit) + half_log_determinant + apart @ apart / 2

    # Each derivative is ½ Σ W ∘ ∂A, and ∂K/∂(log stretchₖ) = −3 exp(−t)(xₖ − x′ₖ)².
    sensitivity = invert_from_factor(system.factor)
    sensitivity -= np.outer(len(y) / misfit * coefficients, coefficients)
    by_penalty = np.diag(sensitivity) @ system.noise / 2
    sensitivity *= unpack(decay)  # which leaves only the upper triangle
    totals = sensitivity.sum(axis=0) + sensitivity.sum(axis=1)
    by_stretch = 3 * (2 * np.sum(x * (sensitivity @ x), axis=0) - totals @ x**2)
    return float(value), np.append(by_stretch + apart / LOG_STRETCH_DEVIATION, by_penalty)
