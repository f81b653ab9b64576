"""The costly steps that both strategies share. Each is remembered on the `Data`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.jobs import run_jobs
from regress_core.solvers.kernels.joint import (
    JointSolution,
    StoredGrams,
    StreamedGrams,
    solve_direct,
    solve_lagrangian,
)
from regress_core.solvers.kernels.kernel import Kernel, Mix, Rows, alone
from regress_core.solvers.kernels.lapack import add_up, unpack
from regress_core.solvers.kernels.low_rank import fit_features, fit_low_rank
from regress_core.solvers.kernels.pool import stacked_polynomial
from regress_core.solvers.kernels.relevance import refine, scale_by_slopes
from regress_core.solvers.kernels.ridge import Ridge, fit_exact
from regress_core.solvers.kernels.sample import HeldOutResiduals, Prepared, Sample, prepare
from regress_core.solvers.kernels.shifts import Eigensystem
from regress_core.solvers.kernels.spaces import Space
from regress_core.solvers.kernels.tuning import fit_best, fit_tuned, weighted

T = TypeVar("T")
R = TypeVar("R")
SolverName = Literal["direct", "lagrangian"]

TUNING_POINTS = 400
REFINING_POINTS = 500
POINTS_PER_REFINED_COORDINATE = 12  # with fewer, the stretches would follow the noise
RANKING_POINTS = 2_000
EXACT_POINTS = 4_000
LOW_RANK = 1_000
JUDGED_EXACT_POINTS = 1_200
JUDGED_LOW_RANK_POINTS = 5_000
THREADED_POINTS = 150
MEMBERS_AT_ONCE = 4
RECYCLED_BYTES = 30 * 2**20


@dataclass(frozen=True)
class Solver:
    """The choice of a solver for kernel systems, and when it stops."""

    name: SolverName = "direct"
    tolerance: float = 1e-4
    max_iterations: int = 2_000


@dataclass(frozen=True, eq=False)
class EnsembleProblem:
    """The data on which an ensemble's members are tried and fitted.

    `sample` has every point, and `tuning` the few on which kernels and penalties are tried.

    Kernels are centred on the first `rank` points. `freedom` counts, for a space, the stretches
    that were optimised on the target.
    """

    prepared: Prepared
    sample: Sample
    tuning: Sample
    rank: int
    spaces: dict[str, Space]
    freedom: dict[str, int]
    _centres: dict[int, Rows] = field(default_factory=dict)

    @property
    def low_rank(self) -> bool:
        return self.rank < len(self.sample)

    @property
    def tunes_on_all(self) -> bool:
        return len(self.tuning) == len(self.sample)

    def centres(self, count: int) -> Rows:
        count = min(count, len(self.sample))
        return self._centres.setdefault(count, Rows(self.sample.x[:count], self.spaces))

    def discount(self, mix: Mix, held_out: HeldOutResiduals, sample: Sample) -> HeldOutResiduals:
        """Akaike's allowance, 1 + 2k/n on the MSE, for k stretches that saw the held-out rows."""
        freedom = sum(weight * self.freedom.get(kernel.space, 0) for kernel, weight in mix)
        factor = np.sqrt(1 + 2 * freedom / (len(np.unique(sample.units)) if freedom else 1))
        return HeldOutResiduals(factor * held_out.fair, factor * held_out.opposite)


def problem_of(data: Data, task: Task) -> EnsembleProblem:
    return data.cached(_pose, task.seed, task=task)


def tune(data: Data, mix: Mix, fixed: float | None, task: Task) -> Ridge:
    """A kernel on the tuning points, at its best penalty unless that is `fixed`."""
    return data.cached(_tune, task.seed, mix, fixed, task=task)


def refit(data: Data, mix: Mix, fixed: float | None, task: Task) -> Ridge:
    """The base regressor on every point, at the penalty that `tune` gives it."""
    if problem_of(data, task).tunes_on_all:
        return tune(data, mix, fixed, task)
    penalty = fixed or tune(data, mix, None, task.quiet()).penalty
    return data.cached(_refit, task.seed, mix, penalty, task=task)


def tune_baseline(data: Data, task: Task) -> Ridge:
    """Linear ridge on the tuning points."""
    linear = stacked_polynomial(problem_of(data, task).tuning.x, 1)
    return tune(data, alone(linear), None, task)


def refit_baseline(data: Data, task: Task) -> Ridge:
    """Linear ridge on every point."""
    return data.cached(_refit_baseline, task.seed, task=task)


def optimise_jointly(
    data: Data, kernels: Sequence[Kernel], penalty: float, solver: Solver, task: Task
) -> JointSolution:
    """On the tuning points."""
    return data.cached(_optimise, task.seed, tuple(kernels), penalty, solver, task=task)


def continue_jointly(
    data: Data, kernels: Sequence[Kernel], penalty: float, solver: Solver, task: Task
) -> JointSolution:
    """Carry `optimise_jointly` on, with the direct solver, to as many points as fit exactly."""
    return data.cached(_continue, task.seed, tuple(kernels), penalty, solver, task=task)


def side_by_side(
    work: Callable[[T, Task], R], items: Sequence[T], n_points: int, task: Task
) -> list[R]:
    """`work` on each item, in threads if so many points make that worthwhile."""
    at_once = MEMBERS_AT_ONCE if n_points >= THREADED_POINTS else 1
    return run_jobs([partial(work, item) for item in items], task, at_once=at_once)


def _pose(data: Data, seed: int, *, task: Task) -> EnsembleProblem:
    # glibc hands freed memory back to the system until it has seen one block this large go.
    # Having each small matrix mapped afresh would take a fifth of the time.
    np.empty(RECYCLED_BYTES, dtype=np.uint8)
    prepared = prepare(data, seed, task=task.part(0, 0.1))
    x, tuning = prepared.whole.x, prepared.sample(TUNING_POINTS)
    spaces, freedom = {"plain": Space.plain(x), "bounded": Space.bounded(x)}, {}
    if x.shape[1] > 1:
        ranked = Space.ranked(x[:RANKING_POINTS])
        spaces["ranked"] = scale_by_slopes(tuning, ranked, task.part(0.1, 0.2))
        spaces["scaled"] = scale_by_slopes(tuning, spaces["plain"], task.part(0.2, 0.3))
        refining = prepared.sample(REFINING_POINTS)
        if len(refining) >= POINTS_PER_REFINED_COORDINATE * x.shape[1]:
            spaces["scaled"] = refine(refining, spaces["scaled"], task.part(0.3, 1))
            freedom["scaled"] = x.shape[1]
    exact = len(x) <= EXACT_POINTS
    sample = prepared.sample(len(x), JUDGED_EXACT_POINTS if exact else JUDGED_LOW_RANK_POINTS)
    return EnsembleProblem(prepared, sample, tuning, len(x) if exact else LOW_RANK, spaces, freedom)


def _pack(data: Data, seed: int, kernel: Kernel, *, task: Task) -> Array:
    task.progress(0)
    return problem_of(data, task).centres(TUNING_POINTS).packed(kernel)


def _tuning_gram(data: Data, mix: Mix, task: Task) -> Array:
    return unpack(add_up((data.cached(_pack, task.seed, k, task=task), w) for k, w in mix))


def _decompose(data: Data, seed: int, mix: Mix, *, task: Task) -> Eigensystem:
    return Eigensystem.of(weighted(_tuning_gram(data, mix, task), problem_of(data, task).tuning))


def _tune(data: Data, seed: int, mix: Mix, fixed: float | None, *, task: Task) -> Ridge:
    problem = problem_of(data, task)
    if fixed is None:
        ridge = fit_tuned(_tuning_gram(data, mix, task), problem.tuning)
    else:  # a slider or a sweep will soon ask for another
        reduced = data.cached(_decompose, seed, mix, task=task)
        ridge = fit_best(reduced, problem.tuning, np.array([fixed]))
    return replace(ridge, held_out=problem.discount(mix, ridge.held_out, problem.tuning))


def _refit(data: Data, seed: int, mix: Mix, penalty: float, *, task: Task) -> Ridge:
    problem = problem_of(data, task)
    centres, sample = problem.centres(problem.rank), problem.sample
    if problem.low_rank:
        ridge = fit_low_rank(centres, mix, sample, penalty, task)
    else:
        gram = centres.upper(mix, task.part(0, 0.2))
        ridge = fit_exact(gram, sample, penalty, task.part(0.2, 1))
    return replace(ridge, held_out=problem.discount(mix, ridge.held_out, sample))


def _refit_baseline(data: Data, seed: int, *, task: Task) -> Ridge:
    """On the columns themselves, where they are far fewer than the centres."""
    problem, penalty = problem_of(data, task), tune_baseline(data, task).penalty
    linear, width = stacked_polynomial(problem.tuning.x, 1), problem.sample.x.shape[1]
    if 2 * width > problem.rank:
        return refit(data, alone(linear), None, task)
    norm = np.eye(width) / linear.rate
    return fit_features(lambda x, _: x.copy(), norm, problem.sample, penalty, task)


def _optimise(
    data: Data, seed: int, kernels: Sequence[Kernel], penalty: float, solver: Solver, *, task: Task
) -> JointSolution:
    problem = problem_of(data, task)
    grams = StoredGrams([data.cached(_pack, seed, kernel, task=task.quiet()) for kernel in kernels])
    limits = (solver.tolerance, solver.max_iterations, task)
    if solver.name == "lagrangian":
        return solve_lagrangian(grams, problem.tuning, penalty, *limits)
    even = np.full(len(kernels), 1 / len(kernels))
    return solve_direct(grams, problem.tuning, penalty, even, *limits)


def _continue(
    data: Data, seed: int, kernels: Sequence[Kernel], penalty: float, solver: Solver, *, task: Task
) -> JointSolution:
    problem = problem_of(data, task)
    start = optimise_jointly(data, kernels, penalty, solver, task.quiet()).weights
    grams = StreamedGrams(problem.centres(EXACT_POINTS), kernels)
    sample = problem.prepared.sample(EXACT_POINTS)
    return solve_direct(
        grams, sample, penalty, start, solver.tolerance, solver.max_iterations, task
    )
