"""The base regressor for many rows: kernels are centred on some of them, and fitted to all.

With Φ the kernel between the rows and the centres, less its column means, and K that among the
centres, α = (ΦᵀSΦ + λK)⁻¹ΦᵀSy. This is Nyström's approximation. Time is linear in the rows,
and memory does not depend on them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy import linalg

from regress_core.base import Array
from regress_core.base.chunks import chunks_of
from regress_core.base.task import Task
from regress_core.solvers.kernels.clusters import leave_out_of_features
from regress_core.solvers.kernels.kernel import CHUNK_CELLS, Mix, Rows
from regress_core.solvers.kernels.lapack import cholesky, invert_factor, times_factor
from regress_core.solvers.kernels.ridge import Ridge, rounding_error
from regress_core.solvers.kernels.sample import Sample


def fit_low_rank(centres: Rows, mix: Mix, sample: Sample, penalty: float, task: Task) -> Ridge:
    """`centres` are the first points of `sample`."""
    gram = centres.gram(mix, task.quiet())
    # Taking out nearly all of the column means first leaves little to cancel afterwards.
    shift = np.average(gram, axis=0, weights=sample.weights[: len(gram)])

    def features(x: Array, part: Task) -> Array:
        values = centres.against(x, mix, part)
        values -= shift
        return values

    ridge = fit_features(features, gram, sample, penalty, task)
    return replace(ridge, intercept=float(ridge.intercept - shift @ ridge.coefficients))


def fit_features(
    features: Callable[[Array, Task], Array],
    norm: Array,
    sample: Sample,
    penalty: float,
    task: Task,
) -> Ridge:
    """Ridge on Φ = `features(x)`, a new array for each chunk of rows, with K = `norm`."""
    rank, first = len(norm), sample.judges.first_point
    n_judged = len(sample) - first

    def chunks(start: int, done: int) -> Iterator[tuple[slice, Array]]:
        work = len(sample) + n_judged
        for rows in chunks_of(len(sample), length=CHUNK_CELLS // rank, first=start):
            part = task.part((done + rows.start) / work, (done + rows.stop) / work)
            part.progress(0)
            yield rows, features(sample.x[rows], part)

    total = sample.weights.sum()
    y_mean = sample.weights @ sample.y / total
    normal, sums, moments = np.zeros((rank, rank)), np.zeros(rank), np.zeros(rank)
    for rows, values in chunks(0, done=0):
        root = np.sqrt(sample.weights[rows])
        values *= root[:, None]
        normal += values.T @ values
        sums += root @ values
        moments += root * (sample.y[rows] - y_mean) @ values

    means = sums / total
    normal += penalty * norm
    normal[np.diag_indices(rank)] += rounding_error(normal)
    normal -= np.outer(sums, means)
    factor = cholesky(normal)
    coefficients = linalg.cho_solve((factor, True), moments, check_finite=False)

    inverse = invert_factor(factor)
    intercept = float(y_mean - means @ coefficients)
    residuals, slack = np.empty((2, len(sample)))
    if (clusters := sample.clusters) is not None:
        judged = np.flatnonzero(np.isin(clusters, clusters[sample.judges.point]))

        def measure(positions: Array) -> tuple[Array, Array]:
            points = judged[positions]
            values = features(sample.x[points], task.quiet()) - means
            root = np.sqrt(sample.weights[points])
            rows = np.column_stack([values @ inverse.T, np.full(len(points), total**-0.5)])
            return root[:, None] * rows, root * (sample.y[points] - y_mean - values @ coefficients)

        left_out = leave_out_of_features(clusters[judged], measure, task.quiet())
        residuals[judged] = left_out / np.sqrt(sample.weights[judged])
        return Ridge(penalty, coefficients, intercept, sample.judges.hold_out_clusters(residuals))
    for rows, values in chunks(first, done=n_judged):
        values -= means
        residuals[rows] = sample.y[rows] - y_mean - np.einsum("ij,j->i", values, coefficients)
        whitened = times_factor(inverse, values)
        spread = np.einsum("ij,ij->i", whitened, whitened)
        slack[rows] = 1 - sample.weights[rows] * (1 / total + spread)
    held_out = sample.judges.hold_out(residuals[first:], slack[first:])
    return Ridge(penalty, coefficients, intercept, held_out)
