"""The two ways from a pool of kernels to an ensemble."""

from collections.abc import Mapping, Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.kernels import members
from regress_core.solvers.kernels.doubt import REFERENCE_POINTS, Doubt, prior_of
from regress_core.solvers.kernels.intervals import Reach
from regress_core.solvers.kernels.joint import JointSolution, mix_of
from regress_core.solvers.kernels.kernel import Kernel, Mix, alone
from regress_core.solvers.kernels.members import EnsembleProblem, Solver, side_by_side
from regress_core.solvers.kernels.model import KernelEnsemble
from regress_core.solvers.kernels.pool import Cut, Pool, paper_kernels, stacked_kernels
from regress_core.solvers.kernels.records import Member, Run, Screening
from regress_core.solvers.kernels.ridge import Ridge
from regress_core.solvers.kernels.sample import HeldOutResiduals
from regress_core.solvers.kernels.stacking import Weighting, shortlist, weigh
from regress_core.solvers.threads import blas_threads

REFIT_ALL_POINTS = 1_000
SHORTLIST = 8
JOINT_PENALTIES = (1e-4, 1e-2, 0.1, 1.0, 10.0)
ROUGH_SOLVER = Solver(tolerance=1e-2, max_iterations=20)


@blas_threads(1)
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
    # Tuning stops growing with the rows, so it takes ever less of the progress bar.
    tuned = float(np.interp(len(data.y), [400, 2_000, 20_000], [0.7, 0.35, 0.05]))
    problem = members.problem_of(data, task.part(0, tuned / 4))
    kernels = list(stacked_kernels(pool, problem.centres(len(problem.tuning))))
    trials = _try_each(data, kernels, penalty, task.part(tuned / 4, tuned))
    listed = list(range(len(kernels)))
    if len(problem.sample) > REFIT_ALL_POINTS:
        residuals = np.array([trial.held_out.fair for trial in trials])
        listed = shortlist(residuals, SHORTLIST, _sharpest(kernels, trials))

    def refit(index: int, part: Task) -> Ridge:
        return members.refit(data, alone(kernels[index]), penalty, part)

    n_points = 0 if problem.tunes_on_all else len(problem.sample)
    ridges = side_by_side(refit, listed, n_points, task.part(tuned, 0.85))
    fits = dict(zip(listed, ridges, strict=True))
    baseline = members.refit_baseline(data, task.part(0.85, 0.86)).held_out
    refitted = {index: ridge.held_out for index, ridge in fits.items()}
    screening = _screen(data, kernels, trials, refitted, baseline, cut, task.quiet())

    chosen = [kernels[index] for index in screening.kept]
    candidates = [(kernels[i].name, alone(kernels[i]), fits[i]) for i in screening.kept]
    runs = []
    if len(chosen) > 1:
        solution = _optimise_roughly(data, chosen, penalty, task.part(0.86, 0.87))
        runs.append(Run(solver="direct", rows=len(problem.tuning), solution=solution))
        if len(mix := mix_of(chosen, solution.weights)) > 1:
            ridge = members.refit(data, mix, penalty, task.part(0.87, 1))
            candidates.append(("Joint model", mix, ridge))

    fair = np.array([ridge.held_out.fair for _, _, ridge in candidates])
    opposite = np.array([ridge.held_out.opposite for _, _, ridge in candidates])
    weights = weigh(fair, opposite, weighting, evenness)
    team = [_member(*candidates[index], weights[index]) for index in np.flatnonzero(weights)]
    return _assemble(problem, "stacked", team, weights @ fair, screening, runs, task)


@blas_threads(1)
def fit_joint(
    data: Data, pool: Pool, cut: Cut, penalty: float | None, solver: Solver, task: Task
) -> KernelEnsemble:
    """Screen the pool, then optimise the regressors and their weights together."""
    problem = members.problem_of(data, task.part(0, 0.05))
    kernels = list(paper_kernels(pool, problem.tuning.x))
    trials = _try_each(data, kernels, penalty, task.part(0.05, 0.25))
    baseline = members.tune_baseline(data, task.quiet()).held_out
    tried = {index: trial.held_out for index, trial in enumerate(trials)}
    screening = _screen(data, kernels, trials, tried, baseline, cut, task.quiet())
    chosen = [kernels[index] for index in screening.kept]
    if len(chosen) == 1:
        penalty = trials[screening.kept[0]].penalty
    penalty = penalty or _joint_penalty(data, chosen, task.part(0.25, 0.35))

    solution = members.optimise_jointly(data, chosen, penalty, solver, task.part(0.35, 0.5))
    runs = [Run(solver=solver.name, rows=len(problem.tuning), solution=solution)]
    if not problem.tunes_on_all and len(chosen) > 1:
        solution = members.continue_jointly(data, chosen, penalty, solver, task.part(0.5, 0.9))
        rows = min(len(problem.sample), members.EXACT_POINTS)
        runs.append(Run(solver="direct", rows=rows, solution=solution))

    # At the optimum every base regressor has the same α: that of the combined kernel.
    mix = mix_of(chosen, solution.weights)
    ridge = members.refit(data, mix, penalty, task.part(0.9, 1))
    team = [_member(kernel.name, alone(kernel), ridge, weight) for kernel, weight in mix]
    return _assemble(problem, "joint", team, ridge.held_out.fair, screening, runs, task)


def _try_each(
    data: Data, kernels: Sequence[Kernel], penalty: float | None, task: Task
) -> list[Ridge]:
    def tune(kernel: Kernel, part: Task) -> Ridge:
        return members.tune(data, alone(kernel), penalty, part)

    return side_by_side(tune, kernels, len(members.problem_of(data, task).tuning), task)


def _screen(
    data: Data,
    kernels: Sequence[Kernel],
    trials: Sequence[Ridge],
    contenders: Mapping[int, HeldOutResiduals],
    baseline: HeldOutResiduals,
    cut: Cut,
    task: Task,
) -> Screening:
    """Keep some of the `contenders`, which were judged on the same rows as `baseline`."""
    tuned_baseline = members.tune_baseline(data, task).held_out
    ratios = np.array([trial.held_out.ratio_to(tuned_baseline)[0] for trial in trials])
    listed = list(contenders)
    fair, opposite = np.transpose([found.ratio_to(baseline) for found in contenders.values()])
    ratios[listed] = fair
    kept = cut.apply(fair, np.minimum(fair, opposite) <= 1, task.seed)
    return Screening(
        names=tuple(kernel.name for kernel in kernels),
        ratios=ratios,
        contenders=tuple(listed),
        kept=tuple(listed[place] for place in kept),
    )


def _sharpest(kernels: Sequence[Kernel], trials: Sequence[Ridge]) -> list[int]:
    """The narrowest Laplacian in that family's best space, if the pool has one.

    The tuning points are too sparse to show the fine detail that it may find among all of them.
    """
    family = [index for index, kernel in enumerate(kernels) if kernel.family == "laplacian"]
    if not family:
        return []
    space = kernels[min(family, key=lambda index: trials[index].held_out.error)].space
    return [max((i for i in family if kernels[i].space == space), key=lambda i: kernels[i].rate)]


def _optimise_roughly(
    data: Data, kernels: Sequence[Kernel], fixed: float | None, task: Task
) -> JointSolution:
    """Joint weights for a member of a stack, at the λ that suits the kernels' plain average."""
    average = mix_of(kernels, np.full(len(kernels), 1 / len(kernels)))
    penalty = members.tune(data, average, fixed, task.quiet()).penalty
    return members.optimise_jointly(data, kernels, penalty, ROUGH_SOLVER, task)


def _joint_penalty(data: Data, kernels: Sequence[Kernel], task: Task) -> float:
    """The λ whose joint model has the least held-out error on the tuning points."""

    def error(penalty: float, part: Task) -> float:
        weights = members.optimise_jointly(data, kernels, penalty, ROUGH_SOLVER, part).weights
        return members.tune(data, mix_of(kernels, weights), penalty, part.quiet()).held_out.error

    n_points = len(members.problem_of(data, task).tuning)
    return JOINT_PENALTIES[np.argmin(side_by_side(error, JOINT_PENALTIES, n_points, task))]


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
    problem: EnsembleProblem,
    strategy: str,
    team: Sequence[Member],
    residuals: Array,
    screening: Screening,
    runs: Sequence[Run],
    task: Task,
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
        reach=_reach(problem, team, residuals) if task.reported or task.draft else None,
        n_points=len(problem.sample),
        screening=screening,
        runs=tuple(runs),
    )


def _reach(problem: EnsembleProblem, team: Sequence[Member], residuals: Array) -> Reach:
    prepared, sample = problem.prepared, problem.sample
    weights = sample.weights[: min(REFERENCE_POINTS, problem.rank)]
    # These points stand for them all, so they take the whole weight.
    weights = weights * (sample.weights.sum() / weights.sum())
    prior = prior_of(team, sample, sample.judges.pure_error() or float(np.mean(residuals**2)))
    doubt = Doubt.given(problem.centres(len(weights)), weights, prior)
    return Reach.learn(residuals, sample, prepared, doubt, weights)
