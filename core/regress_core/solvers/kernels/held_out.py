"""Each training row's prediction by an ensemble whose members were fitted without it."""

from collections.abc import Mapping, Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.kernels.kernel import Mix, Rows
from regress_core.solvers.kernels.low_rank import fit_low_rank
from regress_core.solvers.kernels.members import side_by_side
from regress_core.solvers.kernels.ridge import fit_exact
from regress_core.solvers.kernels.sample import prepare
from regress_core.solvers.kernels.spaces import Space

MAX_POINTS = 20_000  # beyond this, a low-rank fit's mean leverage is under a twentieth


def predict_held_out(
    data: Data,
    parts: Sequence[tuple[Mix, float, float]],
    spaces: Mapping[str, Space],
    centres: Array | None,
    task: Task,
) -> Array | None:
    """`parts` has each regressor's kernel, λ and weight. `centres` are those of a low-rank fit.

    The fit itself judges only some of the rows of a long table, so the regressors are solved again.
    """
    prepared = prepare(data, task.seed, task=task.quiet())
    sample = prepared.whole
    if len(sample) > MAX_POINTS:
        return None
    rows = Rows(sample.x if centres is None else centres, spaces)

    def hold_out(regressor: tuple[Mix, float, float], part: Task) -> Array:
        mix, penalty, weight = regressor
        if centres is None:
            ridge = fit_exact(rows.upper(mix, part.quiet()), sample, penalty, part)
        else:
            ridge = fit_low_rank(rows, mix, sample, penalty, part)
        return weight * ridge.held_out.fair

    residuals = np.zeros(len(data.y))
    total = sum(side_by_side(hold_out, parts, len(sample), task))
    residuals[sample.judges.row] = total / np.sqrt(sample.judges.weights)
    return np.asarray(data.y - prepared.y_spread * residuals)
