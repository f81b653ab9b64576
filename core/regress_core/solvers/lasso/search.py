"""An active-set search, which is exact where coordinate descent would crawl.

With the signs of w known, the problem is linear. Move towards its solution, drop any term that
reaches zero on the way, and then admit those that pull harder than the penalty.

With few terms, the time goes on calls and not on arithmetic. So several problems are searched side
by side, each at its own pace, and each set of signs is tried on a run of penalties at once.
"""

from collections.abc import Iterator, Sequence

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
        each, signs, (n_nets, ahead) = self.each[:, 0], self.signs, places.shape
        thresholds = self.thresholds[self.each, places, None]
        goals, pulls = self._goals(places, thresholds)
        crossing = goals * signs[:, None] < 0
        sizes = np.abs(pulls) * (self.allowed & (signs == 0))[:, None]
        sizes *= sizes > thresholds + SLACK
        wrong = np.ones((n_nets, ahead + 1), dtype=bool)
        wrong[:, :-1] = (crossing | (sizes > 0)).any(axis=2)
        solved = wrong.argmax(axis=1)

        first = each, np.minimum(solved, ahead - 1)
        w = np.where(solved[:, None], goals[each, solved - 1], self.w)
        move, crossing, sizes = goals[first] - w, crossing[first], sizes[first]
        shares = np.divide(w, -move, out=np.ones(w.shape), where=crossing)
        share = shares.min(axis=1, keepdims=True)
        staying = ~crossing | (shares > share)
        weakest = np.sort(sizes)[each, -1 - np.count_nonzero(signs, axis=1) // 8, None]
        entering = (sizes >= weakest) & (sizes > 0) & ~crossing.any(axis=1, keepdims=True)
        self.w = (w + share * move) * staying
        self.signs = signs * staying + np.sign(pulls[first]) * entering
        return goals, solved

    def _goals(self, places: Array, thresholds: Array) -> tuple[Array, Array]:
        """The solutions for the present signs, and the terms' correlations with their residuals."""
        each, idle = self.each, self.signs == 0
        size = idle.shape[1] - idle.sum(axis=1).min()
        active = idle.argsort(axis=1, kind="stable")[:, :size]
        signs, rows = self.signs[each, active], self.rows[each, active]
        # A net with fewer active terms than another is padded with equations that give zero.
        used = np.abs(signs)
        products = rows @ rows.mT if self.wide else rows.mT[each, active]
        systems = products * used[:, None] * used[:, :, None]
        sides = (self.correlations[each, active] * used)[:, None] - thresholds * signs[:, None]
        if self.one_ridge:  # the solution is then linear in the threshold
            np.einsum("nii->ni", systems)[:] += self.ridges[:, :1]
            line = np.linalg.solve(systems, np.stack([sides[:, 0], signs], axis=2))
            found = line[:, None, :, 0] + (thresholds[:, :1] - thresholds) * line[:, None, :, 1]
        else:
            systems = np.repeat(systems[:, None], places.shape[1], axis=1)
            np.einsum("naii->nai", systems)[:] += self.ridges[each, places, None]
            found = np.linalg.solve(systems, sides[..., None])[..., 0]
        goals = np.zeros((*places.shape, idle.shape[1]))
        goals.mT[each, active] = found.mT
        explained = found @ rows @ self.rows.mT if self.wide else found @ rows
        return goals, self.correlations[:, None] - explained
