import mpmath
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import laplacian_kernel, polynomial_kernel, rbf_kernel

from regress_core import Data, Task
from regress_core.solvers.kernels import clusters, low_rank, shifts
from regress_core.solvers.kernels import kernel as kernel_module
from regress_core.solvers.kernels.doubt import Doubt
from regress_core.solvers.kernels.kernel import Kernel, Rows, alone
from regress_core.solvers.kernels.low_rank import fit_features, fit_low_rank
from regress_core.solvers.kernels.relevance import refine, scale_by_slopes, surprise
from regress_core.solvers.kernels.ridge import (
    fit_exact,
)
from regress_core.solvers.kernels.sample import prepare
from regress_core.solvers.kernels.shifts import Dissection, Eigensystem
from regress_core.solvers.kernels.spaces import Scaler, Space
from regress_core.solvers.kernels.tuning import PENALTIES, fit_best, fit_tuned, weighted

RBF = alone(Kernel(name="", family="rbf", rate=0.4))


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(kernel_module, "KERNEL_CHUNK_CELLS", 700)
    monkeypatch.setattr(low_rank, "CHUNK_CELLS", 100)


def centred_on(x):
    return Rows(x, {"plain": Space.plain(x)})


def prepared(n=30, width=2):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, width))
    y = np.sin(2 * x[:, 0]) + rng.normal(0, 0.1, n)
    return prepare(Data(x, y, rng.uniform(0.2, 3, n)), 0, task=Task())


def bordered(x, y, weights, penalty):
    """The predictor whose α and b solve the stationarity conditions as one linear system."""
    ones = np.ones((len(y), 1))
    system = np.block([[rbf_kernel(x, gamma=0.4) + np.diag(penalty / weights), ones], [ones.T, 0]])
    *alpha, intercept = np.linalg.solve(system, [*y, 0])
    return lambda new: rbf_kernel(new, x, gamma=0.4) @ alpha + intercept


def residuals_of_refits(x, y, weights, penalty, groups):
    residuals = np.empty(len(y))
    for row, group in enumerate(groups):
        rest = groups != group
        residuals[row] = y[row] - bordered(x[rest], y[rest], weights[rest], penalty)(x[[row]])[0]
    return np.sqrt(weights) * residuals


@pytest.mark.parametrize(
    ("settings", "oracle"),
    [
        ({"family": "rbf"}, lambda a, b: rbf_kernel(a, b, gamma=0.3)),
        ({"family": "laplacian"}, lambda a, b: laplacian_kernel(a, b, gamma=0.3)),
        ({"family": "matern"}, Matern(1 / 0.3, nu=1.5)),
        (
            {"family": "polynomial", "degree": 3, "offset": 2},
            lambda a, b: polynomial_kernel(a, b, degree=3, gamma=0.3, coef0=2),
        ),
    ],
)
def test_kernels_match_scikit_learn(settings, oracle):
    x, new = np.random.default_rng(0).normal(size=(2, 40, 3))
    mix = alone(Kernel(name="", rate=0.3, **settings))
    assert centred_on(x).gram(mix, Task()) == pytest.approx(oracle(x, x))
    assert centred_on(x).upper(mix, Task()) == pytest.approx(np.triu(oracle(x, x)))
    assert centred_on(x).against(new, mix, Task()) == pytest.approx(oracle(new, x))


@pytest.mark.parametrize("judged", [None, 7])
def test_the_base_regressor_and_its_leave_one_out_residuals_are_exact(judged):
    sample = prepared().sample(30, judged)
    gram = centred_on(sample.x).gram(RBF, Task())
    ridge = fit_exact(gram.copy(), sample, 0.05, Task())
    rows = (sample.x, sample.y, sample.weights, 0.05)
    assert gram @ ridge.coefficients + ridge.intercept == pytest.approx(bordered(*rows)(sample.x))
    points = sample.judges.first_point + sample.judges.point
    assert len(points) == (judged or 30)
    assert ridge.held_out.fair == pytest.approx(residuals_of_refits(*rows, np.arange(30))[points])


def test_tuning_finds_the_penalty_that_refitting_would():
    sample = prepared().sample(30)
    gram = centred_on(sample.x).gram(RBF, Task())
    fits = [fit_exact(gram.copy(), sample, penalty, Task()) for penalty in PENALTIES]
    best = min(fits, key=lambda ridge: ridge.held_out.error)
    by_spectrum = fit_best(Eigensystem.of(weighted(gram.copy(), sample)), sample, PENALTIES)
    for tuned in (fit_tuned(np.triu(gram), sample), by_spectrum):
        assert PENALTIES[0] < tuned.penalty == best.penalty < PENALTIES[-1]
        assert tuned.held_out.fair == pytest.approx(best.held_out.fair)
        assert [tuned.intercept, *tuned.coefficients] == pytest.approx(
            [best.intercept, *best.coefficients]
        )


@pytest.mark.parametrize("size", [2, 5, 10, 19])
@pytest.mark.parametrize("gamma", [1e-3, 0.5, 1e4], ids=["flat", "ordinary", "spikes"])
def test_a_dissection_keeps_as_many_digits_as_the_condition_allows(size, gamma, monkeypatch):
    monkeypatch.setattr(shifts, "BLOCK", 5)  # several blocks, at a size that mpmath can invert
    rng = np.random.default_rng(size)
    gram, sides = rbf_kernel(rng.normal(size=(size, 2)), gamma=gamma), rng.normal(size=(2, size))
    solved, diagonals = Dissection.of(np.triu(gram)).invert(PENALTIES, sides)
    for index in (0, 12, 24):
        with mpmath.workdps(30):
            exact = (mpmath.matrix(gram) + mpmath.eye(size) * PENALTIES[index]) ** -1
        inverse = np.array(exact.tolist(), dtype=float)
        error = 4e-15 * np.linalg.cond(inverse)
        assert diagonals[index] == pytest.approx(np.diag(inverse), rel=error, abs=0)
        expected = sides @ inverse
        assert np.linalg.norm(solved[:, index] - expected) < error * np.linalg.norm(expected)


def test_copies_and_replicates_are_held_out_together():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(16, 1)), rng.normal(size=16)
    x[1:3], y[1:3] = x[0], y[0]
    x[4:6] = x[3]
    weights = rng.uniform(0.5, 2, 16)
    found = prepare(Data(x, y, weights), 0, task=Task())
    sample = found.sample(16)
    assert len(sample) == 12
    held_out = fit_exact(centred_on(sample.x).gram(RBF, Task()), sample, 0.1, Task()).held_out

    scaled = (found.scaler.apply(x), (y - found.y_centre) / found.y_spread)
    rows = (*scaled, weights / weights.mean(), 0.1)
    together = residuals_of_refits(*rows, np.r_[0, 0, 0, 3, 3, 3, 6:16])
    assert held_out.fair == pytest.approx(together[sample.judges.row])
    singly = residuals_of_refits(*rows, np.arange(16))
    assert held_out.opposite == pytest.approx(singly[sample.judges.row])


@pytest.mark.parametrize("form", ["exact", "tuned", "low-rank", "low-rank, in runs"])
def test_a_cluster_is_held_out_whole(form, monkeypatch):
    monkeypatch.setattr(clusters, "RUN_POINTS", 4 if form.endswith("runs") else 100)
    rng = np.random.default_rng(2)
    x, y, weights = rng.normal(size=(24, 3)), rng.normal(size=24), rng.uniform(0.5, 2, 24)
    subject = np.repeat([7, 3, 5, 9, 4], [1, 3, 3, 7, 10])
    x[2] = x[1]
    found = prepare(Data(x, y, weights, roles={"cluster": subject}), 0, task=Task())
    sample = found.sample(24, 5)
    gram = centred_on(sample.x).gram(RBF, Task())
    if form == "exact":
        fitted = fit_exact(gram, sample, 0.1, Task())
    elif form == "tuned":
        fitted = fit_best(Eigensystem.of(weighted(gram, sample)), sample, np.array([0.1]))
    else:
        fitted = fit_low_rank(centred_on(sample.x), RBF, sample, 0.1, Task())
    scaled = (found.scaler.apply(x), (y - found.y_centre) / found.y_spread)
    expected = residuals_of_refits(*scaled, weights / weights.mean(), 0.1, subject)
    assert fitted.held_out.fair == pytest.approx(expected[sample.judges.row], abs=1e-6)


def test_the_doubt_is_the_variance_of_a_gaussian_process_with_a_free_mean():
    x, new = np.random.default_rng(3).normal(size=(2, 12, 2))

    def variance(known, at):
        links = rbf_kernel(at, known, gamma=0.4) + 1e6
        gram = rbf_kernel(known, gamma=0.4) + 1e6 + np.eye(len(known)) / 4
        return 1 + 1e6 - np.sum(links * np.linalg.solve(gram, links.T).T, axis=1)

    doubt = Doubt.given(centred_on(x), np.full(12, 4.0), RBF)
    assert doubt.at(new) == pytest.approx(variance(x, new), abs=1e-5)
    assert doubt.left_out(np.arange(12) // 3)[:3] == pytest.approx(variance(x[3:], x[:3]), abs=1e-5)


def test_the_low_rank_form_is_exact_when_every_point_is_a_centre():
    sample = prepared().sample(30, 12)
    mix, centres = alone(Kernel(name="", family="laplacian", rate=0.5)), centred_on(sample.x)
    gram = centres.gram(mix, Task())
    exact = fit_exact(gram.copy(), sample, 0.1, Task())
    low = fit_low_rank(centres, mix, sample, 0.1, Task())
    assert low.coefficients == pytest.approx(exact.coefficients, abs=1e-7)
    assert low.intercept == pytest.approx(exact.intercept)
    assert low.held_out.fair == pytest.approx(exact.held_out.fair)


def test_ridge_on_features_matches_scikit_learn():
    sample = prepared(width=4).sample(30)
    ridge = fit_features(lambda x, _: x + 5, np.eye(4), sample, 2.0, Task())
    oracle = Ridge(2.0).fit(sample.x + 5, sample.y, sample.weights)
    assert ridge.coefficients == pytest.approx(oracle.coef_)
    assert ridge.intercept == pytest.approx(oracle.intercept_)


def test_the_likelihood_has_the_gradient_that_it_reports():
    sample, logs = prepared(width=3).sample(30), np.array([-0.3, -1.0, 0.2, -2.0])
    differences = approx_fprime(logs, lambda at: surprise(at, sample)[0], 1e-7)
    assert surprise(logs, sample)[1] == pytest.approx(differences, abs=1e-4)


def test_relevance_finds_the_one_coordinate_that_matters():
    sample = prepared(n=100, width=4).sample(100)
    sloped = scale_by_slopes(sample, Space.plain(sample.x), Task())
    assert np.mean(sloped.stretch**2) == pytest.approx(1.01)
    assert sloped.stretch[0] > 2 * sloped.stretch[1:].max()
    refined = refine(sample, sloped, Task())
    assert refined.stretch[0] > 10 * refined.stretch[1:].max()


def test_all_levels_of_a_category_are_equally_far_apart():
    levels = np.array([0, 1, 2] + [1] * 20)
    data = Data(levels[:, None] == [1, 2], levels, categories=["soil", "soil"])
    first, common, rare = Scaler.learn(data).apply(data.x[:3])
    distances = np.linalg.norm([first - common, common - rare, rare - first], axis=1)
    assert distances == pytest.approx(np.sqrt(2))
