"""An active-set search, which is exact where coordinate descent would crawl.

With the signs of w known, the problem is linear. Move towards its solution, drop any term that
reaches zero on the way, and then admit those that pull harder than the penalty.

With few terms, the time goes on calls and not on arithmetic. So several problems are searched side
by side, each at its own pace, and each set of signs is tried on a run of penalties at once.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.solvers.lasso.net import Net

SLACK = 1e-11  # a correlation this near the threshold is on it
LOOKAHEAD_CELLS = 2_048  # problems × penalties × terms²
LASSO_LOOKAHEAD = 12  # at least, since with no ridge one factorisation serves every penalty


def follow(
    nets: Sequence[Net], alphas: Array, mix: float, task: Task, start: Array | None = None
) -> Iterator[Array]:
    """The solutions at `alphas`, each sought from the last, in runs of nets × alphas × terms.

    They end early if some net's terms are too collinear for the search to settle.
    """
    n_nets, n_terms, end = len(nets), len(nets[0].twins), len(alphas)
    ahead = min(max(LOOKAHEAD_CELLS // (n_nets * n_terms**2), LASSO_LOOKAHEAD * (mix == 1), 1), end)
    search = _Search(nets, np.append(alphas, [alphas[-1]] * ahead), mix, start)
    solutions = np.empty((n_nets, end + ahead, n_terms))
    done, given, steps = np.zeros(n_nets, dtype=np.intp), 0, np.arange(ahead)
    idle = np.zeros_like(done)
    while given < end:
        task.progress(given / len(alphas))
        places = done[:, None] + steps
        solutions[search.each, places], solved = search.step(places)
        done, idle = np.minimum(done + solved, end), np.where(solved, 0, idle + 1)
        if (stuck := idle >= 100 + 20 * n_terms).any():
            end = min(end, int(done[stuck].min()))
        if (reached := int(done.min())) > given:
            yield solutions[:, given:reached]
            given = reached


def stack_padded(matrices: Sequence[Array]) -> Array:
    """With columns of zeros after those that have fewer, as the folds of a wide problem may."""
    if len(matrices) == 1:
        return matrices[0][None]
    stacked = np.zeros((len(matrices), len(matrices[0]), max(m.shape[1] for m in matrices)))
    for layer, matrix in zip(stacked, matrices, strict=True):
        layer[:, : matrix.shape[1]] = matrix
    return stacked


class _Search:
    """The point `w` that each net has reached, and the `signs` of its active terms."""

    def __init__(self, nets: Sequence[Net], alphas: Array, mix: float, start: Array | None) -> None:
        self.wide = any(net.gram is None for net in nets)
        # A row for each term: its products with the others or, where those are too many, itself.
        self.rows = stack_padded([n.r.T if self.wide or n.gram is None else n.gram for n in nets])
        self.correlations = np.array([net.correlations for net in nets])
        self.allowed = ~np.array([net.barred(mix) for net in nets])
        self.thresholds = np.array([net.thresholds(alphas, mix) for net in nets])
        self.ridges = np.array([net.ridges(alphas, mix) for net in nets])
        self.one_ridge = mix == 1
        self.w = np.zeros(self.correlations.shape) + (0 if start is None else start)
        self.signs = np.sign(self.w)
        self.each = np.arange(len(nets))[:, None]

    def step(self, places: Array) -> tuple[Array, Array]:
        """The goals for the penalties at `places`, and how many in a row are solutions.

        At the first that is not, the signs change.
        """
        each, (n_nets, ahead) = self.each[:, 0], places.shape
        thresholds = self.thresholds[self.each, places, None]
        goals, find_pulls = self._goals(places, thresholds)
        crossing = goals * self.signs[:, None] < 0
        wrong = np.ones((n_nets, ahead + 1), dtype=bool)
        wrong[:, :-1] = crossing.any(axis=2)
        if wrong[:, 0].all():  # as is common among collinear terms
            self._move(goals[:, 0], crossing[:, 0])
            return goals, np.zeros(n_nets, dtype=np.intp)

        pulls = find_pulls()
        pulls *= (np.abs(pulls) > thresholds + SLACK) & (self.allowed & (self.signs == 0))[:, None]
        pulls[wrong[:, :-1]] = 0
        wrong[:, :-1] |= pulls.any(axis=2)
        solved = wrong.argmax(axis=1)
        first = each, np.minimum(solved, ahead - 1)
        self.w = np.where(solved[:, None], goals[each, solved - 1], self.w)
        self._move(goals[first], crossing[first])
        self._admit(pulls[first])
        return goals, solved

    def _move(self, goal: Array, crossing: Array) -> None:
        """Towards `goal`, until one of the terms that are `crossing` reaches zero and leaves."""
        if not crossing.any():
            self.w = goal
            return
        back = self.w - goal
        shares = np.divide(self.w, back, out=np.ones(goal.shape), where=crossing)
        share = shares.min(axis=1, keepdims=True)
        self.w = self.w - share * back
        leaving = crossing & (shares == share)
        self.w[leaving] = self.signs[leaving] = 0

    def _admit(self, pulls: Array) -> None:
        """The strongest of these, and one more for every eight terms that are active."""
        sizes, more = np.abs(pulls), (self.signs != 0).sum(axis=1, keepdims=True) // 8
        self.signs += np.sign(pulls) * (sizes >= np.sort(sizes)[self.each, -1 - more])

    def _goals(self, places: Array, thresholds: Array) -> tuple[Array, Callable[[], Array]]:
        """The solutions for the present signs, and a way to the terms' pulls on their residuals."""
        each, idle = self.each, self.signs == 0
        size = idle.shape[1] - idle.sum(axis=1).min()
        active = idle.argsort(axis=1, kind="stable")[:, :size]
        signs, rows = self.signs[each, active], self.rows[each, active]
        systems = rows @ rows.mT if self.wide else rows.mT[each, active]
        sides = self.correlations[each, active][:, None] - thresholds * signs[:, None]
        if len(each) > 1:  # one with fewer active terms is padded with equations that give zero
            used = np.abs(signs)[:, None]
            systems, sides = systems * used * used.mT, sides * used
        if self.one_ridge:  # the solution is then linear in the threshold
            np.einsum("nii->ni", systems)[:] += self.ridges[:, :1]
            line = np.linalg.solve(systems, np.array([sides[:, 0], signs]).transpose(1, 2, 0))
            found = line[:, None, :, 0] + (thresholds[:, :1] - thresholds) * line[:, None, :, 1]
        else:
            systems = np.repeat(systems[:, None], places.shape[1], axis=1)
            np.einsum("naii->nai", systems)[:] += self.ridges[each, places, None]
            found = np.linalg.solve(systems, sides[..., None])[..., 0]
        goals = np.zeros((*places.shape, idle.shape[1]))
        goals.mT[each, active] = found.mT

        def find_pulls() -> Array:
            explained = found @ rows @ self.rows.mT if self.wide else found @ rows
            return np.asarray(self.correlations[:, None] - explained)

        return goals, find_pulls
