"""The two ways from a pool of kernels to an ensemble."""

from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.plugin.data import Data
from regress_core.plugin.task import Task
from regress_core.solvers.kernels import members
from regress_core.solvers.kernels.intervals import HeldOutErrors
from regress_core.solvers.kernels.joint import mix_of
from regress_core.solvers.kernels.kernel import Kernel, Mix, alone
from regress_core.solvers.kernels.members import TUNING_ROWS, Problem, Solver, in_turn
from regress_core.solvers.kernels.model import KernelEnsemble
from regress_core.solvers.kernels.pool import Cut, Pool, paper_kernels, stacked_kernels
from regress_core.solvers.kernels.records import Member, Run, Screening
from regress_core.solvers.kernels.ridge import Ridge
from regress_core.solvers.kernels.simplex import Weighting, weigh

REFIT_ALL_ROWS = 1_500
SHORTLIST = 8
JOINT_MEMBER_SOLVER = Solver(tolerance=1e-2, max_iterations=20)


def fit_stacked(
    data: Data,
    pool: Pool,
    cut: Cut,
    penalty: float | None,
    weighting: Weighting,
    evenness: float,
    task: Task,
) -> KernelEnsemble:
    """Fit each kernel by itself, and weigh the fits by their leave-one-out residuals."""
    problem = members.problem_of(data, task.part(0, 0.02))
    tuned = 0.8 if len(problem.sample) <= TUNING_ROWS else 0.05 if problem.low_rank else 0.3
    kernels = list(stacked_kernels(pool, problem.centres(TUNING_ROWS), list(problem.spaces)))
    penalties, errors = _tune_each(data, kernels, penalty, task.part(0.02, tuned))
    listed = list(range(len(kernels)))
    if len(problem.sample) > REFIT_ALL_ROWS:
        listed = sorted(np.argsort(errors)[:SHORTLIST].tolist())
    fits = {
        index: members.refit(data, alone(kernels[index]), penalties[index], part)
        for index, part in in_turn(listed, task.part(tuned, 0.88))
    }
    tuning_baseline, baseline = members.baseline_errors(data, task.part(0.88, 0.89))
    refitted = np.array([problem.error(ridge) for ridge in fits.values()])
    kept = [listed[place] for place in cut.apply(refitted, baseline, task.seed)]
    if len(listed) == len(kernels):
        screening = _screening(kernels, refitted, baseline, kept, len(problem.sample))
    else:
        screening = _screening(kernels, errors, tuning_baseline, kept, len(problem.tuning))

    candidates = [(kernels[index].name, alone(kernels[index]), fits[index]) for index in kept]
    runs = []
    if len(kept) > 1:
        chosen, part = [kernels[index] for index in kept], task.part(0.89, 0.89)
        shared = _shared_penalty(data, chosen, penalty, part)
        solution = members.optimise_jointly(data, chosen, shared, JOINT_MEMBER_SOLVER, part)
        runs.append(Run(solver="direct", rows=len(problem.tuning), solution=solution))
        if len(mix := mix_of(chosen, solution.weights)) > 1:
            own, _ = members.tune(data, mix, penalty, part)
            candidates.append(
                ("Joint model", mix, members.refit(data, mix, own, task.part(0.89, 1)))
            )

    root = np.sqrt(problem.sample.judges.weights)
    residuals = np.array([root * problem.held_out(ridge) for _, _, ridge in candidates])
    weights = weigh(residuals, weighting, evenness)
    team = [
        _member(*candidate, weight)
        for candidate, weight in zip(candidates, weights, strict=True)
        if weight
    ]
    return _assemble(problem, "stacked", team, weights @ residuals, screening, runs)


def fit_joint(
    data: Data, pool: Pool, cut: Cut, penalty: float | None, solver: Solver, task: Task
) -> KernelEnsemble:
    """Screen the pool, then optimise the regressors and their weights together."""
    problem = members.problem_of(data, task.part(0, 0.02))
    kernels = list(paper_kernels(pool, problem.tuning.x))
    _, errors = _tune_each(data, kernels, penalty, task.part(0.02, 0.3))
    baseline, _ = members.baseline_errors(data, task.part(0.3, 0.31))
    kept = cut.apply(errors, baseline, task.seed)
    screening = _screening(kernels, errors, baseline, kept, len(problem.tuning))

    chosen = [kernels[index] for index in kept]
    shared = _shared_penalty(data, chosen, penalty, task.part(0.31, 0.32))
    solution = members.optimise_jointly(data, chosen, shared, solver, task.part(0.32, 0.5))
    runs = [Run(solver=solver.name, rows=len(problem.tuning), solution=solution)]
    if len(problem.sample) > len(problem.tuning) and len(chosen) > 1:
        solution = members.continue_jointly(data, chosen, shared, solver, task.part(0.5, 0.9))
        rows = min(len(problem.sample), members.EXACT_ROWS)
        runs.append(Run(solver="direct", rows=rows, solution=solution))

    # At the optimum every base regressor has the same α: that of the combined kernel.
    mix = mix_of(chosen, solution.weights)
    ridge = members.refit(data, mix, shared, task.part(0.9, 1))
    team = [_member(kernel.name, alone(kernel), ridge, weight) for kernel, weight in mix]
    residuals = np.sqrt(problem.sample.judges.weights) * problem.held_out(ridge)
    return _assemble(problem, "joint", team, residuals, screening, runs)


def _tune_each(
    data: Data, kernels: Sequence[Kernel], penalty: float | None, task: Task
) -> tuple[Array, Array]:
    tuned = [members.tune(data, alone(k), penalty, part) for k, part in in_turn(kernels, task)]
    penalties, errors = np.transpose(tuned)
    return penalties, errors


def _shared_penalty(data: Data, kernels: list[Kernel], fixed: float | None, task: Task) -> float:
    """One λ for a joint model: the best for the plain average of its kernels."""
    average = mix_of(kernels, np.full(len(kernels), 1 / len(kernels)))
    return fixed or members.tune(data, average, None, task)[0]


def _screening(
    kernels: Sequence[Kernel], errors: Array, baseline: float, kept: Sequence[int], rows: int
) -> Screening:
    names = tuple(kernel.name for kernel in kernels)
    return Screening(names=names, errors=errors, baseline=baseline, kept=tuple(kept), rows=rows)


def _member(name: str, mix: Mix, ridge: Ridge, weight: float) -> Member:
    return Member(
        name=name,
        mix=mix,
        weight=weight,
        penalty=ridge.penalty,
        coefficients=ridge.coefficients,
        intercept=ridge.intercept,
    )


def _assemble(
    problem: Problem,
    strategy: str,
    team: Sequence[Member],
    residuals: Array,
    screening: Screening,
    runs: Sequence[Run],
) -> KernelEnsemble:
    prepared = problem.prepared
    return KernelEnsemble(
        strategy=strategy,
        scaler=prepared.scaler,
        spaces=problem.spaces,
        centres=problem.sample.x[: problem.rank].copy(),
        members=tuple(team),
        y_centre=prepared.y_centre,
        y_spread=prepared.y_spread,
        errors=HeldOutErrors.learn(prepared.y_spread * residuals, prepared.mean_weight),
        n_points=len(problem.sample),
        screening=screening,
        runs=tuple(runs),
    )
