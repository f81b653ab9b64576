"""An elastic net solved at many penalties, and the choice among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers import linear
from regress_core.solvers.lasso.net import Net
from regress_core.solvers.lasso.search import SLACK, follow, stack_padded
from regress_core.solvers.linear.bundled import bundles_of

PATH_DECADES, STEPS_PER_DECADE = 8, 15
SHARES = np.logspace(0, -PATH_DECADES, PATH_DECADES * STEPS_PER_DECADE + 1)  # of the largest α
NEGLIGIBLE_AICC = 0.1
NEGLIGIBLE_SHARE = 1e-3  # of the held-out error
IDLE_STEPS = 2 * STEPS_PER_DECADE  # with no gain in held-out error, after which the search ends
CROWDED_TERMS_PER_ROW = 10  # with more, AICc's charge for each term keeps too few


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    """A row of `solutions` for each of `alphas`, falling from the least that keeps no term.

    `held_out` is the weighted mean squared error on held-out bundles, where that was asked for.
    """

    net: Net
    mix: float
    alphas: Array
    solutions: Array
    held_out: Array | None

    def aicc(self) -> Array:
        return self.net.aicc(self.solutions, self._df)

    @property
    def errors(self) -> Array | None:
        """The mean squared error expected on new rows, unless AICc is the judge."""
        factor = self.net.factor
        if self.held_out is None and _is_crowded(factor.design, factor.n_rows):
            return self.net.gcv(self.solutions, self._df)
        return self.held_out

    def best_alpha(self) -> float:
        """The largest α that is as good as any, of those whose curve is steady between the rows."""
        scores = self.aicc() if (errors := self.errors) is None else errors
        if not self.net.factor.design.polynomial:
            held = self.net.holds_gaps(self.alphas, self.mix, self.solutions, self._df)
            scores = np.where(held, scores, np.inf)
        # GCV is rough, so a gain of under half its standard error does not count.
        share = (2 * self.net.factor.n_rows) ** -0.5 if self.held_out is None else NEGLIGIBLE_SHARE
        slack = NEGLIGIBLE_AICC if errors is None else share * scores.min()
        return float(self.alphas[np.argmax(scores <= scores.min() + slack)])

    def solve(self, alpha: float, task: Task) -> Array:
        """From the nearest solution on the path, which takes a step or two."""
        nearest = np.abs(np.log(self.alphas) - np.log(alpha)).argmin()
        if self.alphas[nearest] == alpha:
            return np.asarray(self.solutions[nearest])
        for run in follow([self.net], np.array([alpha]), self.mix, task, self.solutions[nearest]):
            return np.asarray(run[0, 0])
        raise InputError(
            "These terms are too collinear for so small a penalty. Raise α.", parameter="alpha"
        )

    @cached_property
    def _df(self) -> Array:
        return self.net.effective_df(self.alphas, self.mix, self.solutions)


def path_of(
    data: Data, basis: linear.Basis, mix: float, task: Task, *, hold_out: bool
) -> PenaltyPath:
    """With `hold_out`, any clusters or replicates judge it, and it ends soon after its best.

    It is cached. A draft's factor may round differently.
    """
    draft, hold_out = task.draft and not basis.linear, hold_out and bundles_of(data) is not None
    net = data.cached(_net_of, basis, draft, task=task.part(0, 0.5))
    traced = data.cached(_trace, basis, mix, draft, hold_out, task=task.part(0.5, 1))
    return PenaltyPath(net, mix, *traced)


def criterion_of(data: Data, design: linear.Design) -> str:
    """What `best_alpha` goes by."""
    if bundles := bundles_of(data):
        return bundles.criterion
    return "generalised cross-validation error" if _is_crowded(design, len(data.y)) else "AICc"


def _is_crowded(design: linear.Design, n_rows: int) -> bool:
    return design.width > CROWDED_TERMS_PER_ROW * n_rows


@dataclass(frozen=True, eq=False)
class _Folds:
    """The `nets` that each leave out a fold of the bundles.

    A fold's share of the held-out error is ‖w · its `slopes` + its `offsets`‖².
    """

    nets: list[Net]
    slopes: Array
    offsets: Array

    def errors(self, solutions: Array) -> Array:
        return np.asarray(np.square(solutions @ self.slopes + self.offsets).sum(axis=(0, 2)))


def _net_of(data: Data, basis: linear.Basis, draft: bool, task: Task) -> Net:
    return Net.of(linear.penalised_factor(data, basis, task.part(0, 1, draft=draft)))


def _folds_of(data: Data, basis: linear.Basis, draft: bool, task: Task) -> _Folds:
    bundles, whole = bundles_of(data), data.cached(_net_of, basis, draft, task=task).factor
    assert bundles
    nets, slopes, offsets = [], [], []
    for fold in bundles.folds(data, whole, task):
        nets.append(net := Net.of(fold.training))
        rows = fold.held_out.triangle / np.sqrt(whole.total_weight)
        level = net.factor.z[0] / net.factor.r[0, 0]
        slopes.append((rows[:, :-1] @ net.columns).T)
        offsets.append((level * rows[:, 0] - rows[:, -1])[None])
    return _Folds(nets, stack_padded(slopes), stack_padded(offsets))


def _trace(
    data: Data, basis: linear.Basis, mix: float, draft: bool, hold_out: bool, task: Task
) -> tuple[Array, Array, Array | None]:
    """The `alphas`, `solutions` and `held_out` of a path."""
    net = data.cached(_net_of, basis, draft, task=task.quiet())
    folds = data.cached(_folds_of, basis, draft, task=task.quiet()) if hold_out else None
    alphas = net.unit * max(np.abs(net.correlations).max(), SLACK) / mix * SHARES
    solutions, errors, reached, end = [], np.empty(len(alphas)), 0, None
    with linear.threads_for(len(net.twins)):
        for run in follow([net, *(folds.nets if folds else ())], alphas, mix, task):
            solutions.append(run[0])
            begun, reached = reached, reached + run.shape[1]
            end = _end_at_interpolation(net, alphas[begun:reached], mix, run[0], begun)
            if folds:
                errors[begun:reached] = folds.errors(run[1:])
                end = _end_when_idle(errors[: end or reached]) or end
            if end:
                break
    kept = slice(end or reached)
    return alphas[kept], np.vstack(solutions)[kept], errors[kept] if folds else None


def _end_at_interpolation(net: Net, alphas: Array, mix: float, ws: Array, begun: int) -> int | None:
    """Once there are as many terms as rows, a smaller α only interpolates."""
    most = net.factor.n_rows - 1
    if len(net.twins) + 1 < most or not (full := net.effective_df(alphas, mix, ws) >= most).any():
        return None
    return begun + int(full.argmax()) + 1


def _end_when_idle(errors: Array) -> int | None:
    """Where the least error so far is no gain on that of `IDLE_STEPS` before."""
    least = np.minimum.accumulate(errors)
    idle = least[:-IDLE_STEPS] <= (1 + NEGLIGIBLE_SHARE) * least[IDLE_STEPS:]
    return int(idle.argmax()) + IDLE_STEPS + 1 if idle.any() else None
