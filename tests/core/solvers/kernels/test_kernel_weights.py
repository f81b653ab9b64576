import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import t as student

from regress_core import Data, Task
from regress_core.solvers.kernels import kernel as kernel_module
from regress_core.solvers.kernels.intervals import HeldOutErrors
from regress_core.solvers.kernels.joint import (
    StoredGrams,
    StreamedGrams,
    solve_direct,
    solve_lagrangian,
)
from regress_core.solvers.kernels.kernel import Rows, alone
from regress_core.solvers.kernels.pool import Cut, Pool, paper_kernels
from regress_core.solvers.kernels.sample import prepare
from regress_core.solvers.kernels.spaces import Space
from regress_core.solvers.kernels.stacking import shortlist, stack, weigh


def on_simplex(objective, size):
    return minimize(
        objective,
        np.full(size, 1 / size),
        method="SLSQP",
        bounds=[(0, 1)] * size,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-13,
    )


def joint_problem(weighted):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2))
    y = np.sin(2 * x[:, 0]) + x[:, 1] + rng.normal(0, 0.2, 40)
    weights = rng.uniform(0.3, 3, 40) if weighted else None
    sample = prepare(Data(x, y, weights), 0, task=Task()).sample(40)
    centres = Rows(sample.x, {"plain": Space.plain(sample.x)})
    kernels = list(paper_kernels(Pool(("rbf", "polynomial"), 0.01, 10, 4, 1), sample.x))[:6]
    return sample, centres, kernels


@pytest.mark.parametrize("weighted", [False, True])
def test_both_joint_solvers_reach_the_optimum_of_the_stated_problem(weighted):
    sample, centres, kernels = joint_problem(weighted)
    grams, penalty = StoredGrams([*map(centres.packed, kernels)]), 0.5
    whole = np.array([centres.gram(alone(kernel), Task()) for kernel in kernels])

    def objective(weights):
        gram, ones = np.tensordot(weights, whole, 1), np.ones((40, 1))
        system = np.block([[gram + np.diag(penalty / sample.weights), ones], [ones.T, 0]])
        *alpha, intercept = np.linalg.solve(system, [*sample.y, 0])
        misfit = sample.weights @ (gram @ alpha + intercept - sample.y) ** 2
        return misfit + penalty * (gram @ alpha) @ alpha

    oracle = on_simplex(objective, 6)
    assert np.count_nonzero(oracle.x > 0.01) > 1
    direct = solve_direct(grams, sample, penalty, np.full(6, 1 / 6), 1e-7, 50, Task())
    lagrangian = solve_lagrangian(grams, sample, penalty, 1e-6, 5000, Task())
    assert np.all(np.diff(direct.objectives) < 0)
    assert lagrangian.weights == pytest.approx(direct.weights, abs=1e-3)
    for solution in (direct, lagrangian):
        assert solution.converged
        assert solution.objectives[-1] == pytest.approx(oracle.fun, rel=1e-5)
        assert objective(solution.weights) == pytest.approx(oracle.fun, rel=1e-5)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_direct_solver_goes_beyond_the_least_tolerance_on_offer(weighted):
    sample, centres, kernels = joint_problem(weighted)
    grams, even = StoredGrams([*map(centres.packed, kernels)]), np.full(6, 1 / 6)
    for penalty in np.linspace(0.1, 2, 20):
        assert solve_direct(grams, sample, penalty, even, 5e-9, 50, Task()).converged


def test_streamed_matrices_act_like_stored_ones(monkeypatch):
    monkeypatch.setattr(kernel_module, "KERNEL_CHUNK_CELLS", 300)
    sample, centres, kernels = joint_problem(weighted=False)
    stored, streamed = StoredGrams([*map(centres.packed, kernels)]), StreamedGrams(centres, kernels)
    weights = np.array([0.5, 0, 0.2, 0, 0.3, 0])
    assert np.triu(streamed.combine(weights, Task())) == pytest.approx(
        stored.combine(weights, Task())
    )
    assert streamed.apply(sample.y, Task()) == pytest.approx(stored.apply(sample.y, Task()))


def test_the_papers_pool_is_larger_than_its_cut_and_its_polynomials_are_normalised():
    x = np.random.default_rng(0).normal(size=(20, 3))
    pool = Pool(("rbf", "matern", "laplacian", "polynomial"), 1e-6, 1e3, 10, 5)
    kernels = list(paper_kernels(pool, x))
    assert len({kernel.name for kernel in kernels}) == 60
    rates = [kernel.rate for kernel in kernels if kernel.family == "rbf"]
    assert rates == pytest.approx(10.0 ** np.arange(-6, 4))
    centres = Rows(x, {"plain": Space.plain(x), "bounded": Space.bounded(x)})
    for gram in (centres.gram(alone(kernel), Task()) for kernel in kernels):
        assert np.diag(gram).mean() == pytest.approx(1)


def test_the_cut_keeps_the_best_or_a_random_few_of_those_that_pass():
    errors = np.array([0.9, 1.2, 0.5, 0.7, 1.1, 0.8])
    assert Cut(2).apply(errors, errors < 1, 0) == [2, 3]
    assert Cut(50).apply(errors, errors < 1, 0) == [0, 2, 3, 5]
    assert Cut(5, screen=False).apply(errors, errors < 1, 0) == [0, 2, 3, 4, 5]
    assert Cut(50).apply(errors, errors < 0.1, 0) == [2]
    draws = [Cut(2, "random").apply(errors, errors < 1, seed) for seed in range(20)]
    assert {len(draw) for draw in draws} == {2}
    assert set(np.ravel(draws)) == {0, 2, 3, 5}


@pytest.mark.parametrize("evenness", [0, 0.02, 1])
def test_stacking_minimises_its_objective(evenness):
    rng = np.random.default_rng(0)
    residuals = 1e-3 * (rng.normal(size=(5, 80)) + np.outer([0, 1, 1, 3, 5], rng.normal(size=80)))
    scaled = residuals / np.sqrt(np.mean(residuals**2, axis=1).min())
    oracle = on_simplex(lambda w: np.mean((w @ scaled) ** 2) + evenness * w @ w, 5)
    assert stack(residuals, evenness) == pytest.approx(oracle.x, abs=1e-5)


def test_a_member_that_memorises_gains_weight_only_while_it_costs_new_rows_little():
    noise, flaw = np.random.default_rng(0).normal(size=(2, 2000))
    opposite = np.array([noise, 0 * noise])
    for size, expected in ((0.1, (0.9, 1)), (1, (0, 0.15))):
        fair = np.array([noise, noise + size * flaw])
        opposite[1] = 0.01 * flaw
        assert expected[0] <= weigh(fair, opposite, "optimal", 0.02)[1] <= expected[1]


def test_the_shortlist_prefers_a_complement_to_a_twin():
    first, second = np.random.default_rng(0).normal(size=(2, 500))
    residuals = np.array([first, 1.01 * first, 1.2 * second, 9 * first])
    assert shortlist(residuals, 2, []) == [0, 2]
    assert shortlist(residuals, 2, [3]) == [0, 3]
    assert shortlist(residuals, 8, [3]) == [0, 1, 2, 3]


def test_interval_widths_are_order_statistics_until_the_rows_run_out():
    many = HeldOutErrors(sizes=np.arange(1.0, 100), units=99)
    assert (many.quantile(0.95), many.quantile(0.5)) == (95, 50)
    assert many.model_copy(update={"units": 33}).quantile(0.95) == 97
    few = HeldOutErrors(sizes=np.full(10, 3.0), units=10)
    assert few.quantile(0.95) == pytest.approx(3 * student.ppf(0.975, 9))
