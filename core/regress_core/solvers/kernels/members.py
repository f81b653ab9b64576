"""The costly steps that both strategies share. Each is remembered on the `Data`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from regress_core.base import Array
from regress_core.plugin.data import Data
from regress_core.plugin.task import Task
from regress_core.solvers.kernels.joint import (
    JointSolution,
    StoredGrams,
    StreamedGrams,
    solve_direct,
    solve_lagrangian,
)
from regress_core.solvers.kernels.kernel import Centres, Kernel, Mix
from regress_core.solvers.kernels.low_rank import fit_features, fit_low_rank
from regress_core.solvers.kernels.relevance import learn_spaces
from regress_core.solvers.kernels.ridge import Ridge, fit_exact, tune_penalty
from regress_core.solvers.kernels.sample import Prepared, Sample, prepare
from regress_core.solvers.kernels.spaces import Space

T = TypeVar("T")
SolverName = Literal["direct", "lagrangian"]

TUNING_ROWS = 500
EXACT_ROWS = 4_000
LOW_RANK = 1_200


@dataclass(frozen=True)
class Solver:
    name: SolverName = "direct"
    tolerance: float = 1e-4
    max_iterations: int = 2_000


@dataclass(frozen=True, eq=False)
class Problem:
    """`sample` has every point, and `tuning` the few on which kernels and penalties are tried."""

    prepared: Prepared
    tuning: Sample
    spaces: dict[str, Space]

    @property
    def sample(self) -> Sample:
        return self.prepared.sample

    @property
    def low_rank(self) -> bool:
        return len(self.sample) > EXACT_ROWS

    @property
    def rank(self) -> int:
        return LOW_RANK if self.low_rank else len(self.sample)

    def centres(self, count: int) -> Centres:
        return Centres(self.sample.x[:count], self.spaces)

    def held_out(self, ridge: Ridge) -> Array:
        return self.sample.judges.held_out(ridge.residuals, ridge.slack)

    def error(self, ridge: Ridge) -> float:
        return float(self.sample.judges.mean_square(self.held_out(ridge)))


def problem_of(data: Data, task: Task) -> Problem:
    return data.cached(_pose, task.seed, task=task)


def tune(data: Data, mix: Mix, fixed: float | None, task: Task) -> tuple[float, float]:
    """A kernel's penalty, unless it is `fixed`, and its held-out MSE, on the tuning points."""
    return data.cached(_tune, task.seed, mix, fixed, task=task)


def refit(data: Data, mix: Mix, penalty: float, task: Task) -> Ridge:
    """The base regressor on every point."""
    return data.cached(_refit, task.seed, mix, penalty, task=task)


def baseline_errors(data: Data, task: Task) -> tuple[float, float]:
    """The held-out MSE of linear ridge on the tuning points, and on all."""
    return data.cached(_baseline_errors, task.seed, task=task)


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


def in_turn(items: Sequence[T], task: Task) -> Iterator[tuple[T, Task]]:
    """Each item with an equal part of `task`."""
    for index, item in enumerate(items):
        task.progress(index / len(items))
        yield item, task.part(index / len(items), (index + 1) / len(items))


def _pose(data: Data, seed: int, *, task: Task) -> Problem:
    prepared = prepare(data, seed, task=task.part(0, 0.5))
    tuning = prepared.sample.head(TUNING_ROWS)
    return Problem(prepared, tuning, learn_spaces(tuning, task.part(0.5, 1)))


def _tune(
    data: Data, seed: int, mix: Mix, fixed: float | None, *, task: Task
) -> tuple[float, float]:
    problem = problem_of(data, task)
    return tune_penalty(problem.centres(TUNING_ROWS).gram(mix, task), problem.tuning, fixed)


def _refit(data: Data, seed: int, mix: Mix, penalty: float, *, task: Task) -> Ridge:
    problem = problem_of(data, task)
    centres = problem.centres(problem.rank)
    if problem.low_rank:
        return fit_low_rank(centres, mix, problem.sample, penalty, task)
    gram = centres.gram(mix, task.part(0, 0.2))
    return fit_exact(gram, problem.sample, penalty, task.part(0.2, 1))


def _baseline_errors(data: Data, seed: int, *, task: Task) -> tuple[float, float]:
    problem = problem_of(data, task)
    x, width = problem.tuning.x, problem.tuning.x.shape[1]
    penalty, error = tune_penalty(x @ x.T / width, problem.tuning)
    if len(problem.tuning) == len(problem.sample):
        return error, error
    norm = width * np.eye(width)
    ridge = fit_features(lambda x, _: x.copy(), norm, problem.sample, penalty, task)
    return error, problem.error(ridge)


def _optimise(
    data: Data, seed: int, kernels: Sequence[Kernel], penalty: float, solver: Solver, *, task: Task
) -> JointSolution:
    problem = problem_of(data, task)
    grams = StoredGrams.build(problem.centres(TUNING_ROWS), kernels, task.part(0, 0.1))
    limits = (solver.tolerance, solver.max_iterations, task.part(0.1, 1))
    if solver.name == "lagrangian":
        return solve_lagrangian(grams, problem.tuning, penalty, *limits)
    even = np.full(len(kernels), 1 / len(kernels))
    return solve_direct(grams, problem.tuning, penalty, even, *limits)


def _continue(
    data: Data, seed: int, kernels: Sequence[Kernel], penalty: float, solver: Solver, *, task: Task
) -> JointSolution:
    problem = problem_of(data, task)
    start = optimise_jointly(data, kernels, penalty, solver, task.part(0, 0)).weights
    grams = StreamedGrams(problem.centres(EXACT_ROWS), kernels)
    sample = problem.sample.head(EXACT_ROWS)
    return solve_direct(
        grams, sample, penalty, start, solver.tolerance, solver.max_iterations, task
    )
