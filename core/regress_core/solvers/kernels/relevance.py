"""Learning which coordinates matter, from the slopes of a pilot fit."""

import numpy as np

from regress_core.base import Array
from regress_core.plugin.task import Task
from regress_core.solvers.kernels.kernel import Centres, Pairs, alone
from regress_core.solvers.kernels.pool import median_distance, radial_kernel
from regress_core.solvers.kernels.ridge import System, tune_penalty
from regress_core.solvers.kernels.sample import Sample
from regress_core.solvers.kernels.spaces import Space

FLOOR = 0.01


def learn_spaces(sample: Sample, task: Task) -> dict[str, Space]:
    """The plain space, and one in which coordinate k is multiplied by √gₖ.

    gₖ = Σ(∂f/∂xₖ)² over the points, for a pilot fit f, brought to a mean of 1 and raised by 0.01.
    """
    plain = Space(stretch=np.ones(sample.x.shape[1]))
    relevance = np.average(pilot_slopes(sample, plain, task) ** 2, axis=0, weights=sample.weights)
    scaled = Space(stretch=np.sqrt(relevance / (relevance.mean() or 1) + FLOOR))
    return {"plain": plain, "scaled": scaled}


def pilot_slopes(sample: Sample, space: Space, task: Task) -> Array:
    """∂f/∂x at each point, for a Matérn fit f as wide as the median distance in `space`."""
    centres = Centres(sample.x, {"pilot": space})
    x = centres.placed("pilot")
    kernel = radial_kernel("matern", 1.0, median_distance(x, "matern"), "pilot")
    gram = centres.gram(alone(kernel), task)
    penalty, _ = tune_penalty(gram, sample)
    coefficients, _ = System(gram, sample.weights, penalty).solve(sample.y)
    # The kernel's gradient in x is 3·rate²·exp(−t)·(x′ − x).
    pulls = np.exp(-np.sqrt(3) * kernel.rate * Pairs(x, x).euclidean) * coefficients
    slopes: Array = 3 * kernel.rate**2 * (pulls @ x - pulls.sum(axis=1)[:, None] * x)
    return slopes
