import numpy as np
import pytest
from sklearn.linear_model import ElasticNet

import regress_core as rg
from regress_core.solvers import linear
from regress_core.solvers.lasso.net import Net
from regress_core.solvers.lasso.search import follow
from regress_core.testing import check_method
from regress_plugins import lasso

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(120, 12)) + RNG.normal(size=(120, 1))) * np.logspace(-3, 3, 12) + 5
TRUTH = np.array([3, 0, 0, -2, 0, 0, 0, 0, 1, 0, 0, 0]) / np.logspace(-3, 3, 12)
Y = X @ TRUTH + RNG.normal(size=120)
MIXES = pytest.mark.parametrize("mix", [1, 0.4])


def fit(data, **params):
    return lasso.fit(data, lasso.Params(**params), rg.Task())


def standardize(values, weights):
    centred = values - np.average(values, axis=0, weights=weights)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=weights))
    return centred / spread, spread


@MIXES
@pytest.mark.parametrize("alpha", [0.02, 0.5])
@pytest.mark.parametrize(("n_rows", "weighted"), [(120, False), (120, True), (9, False)])
def test_matches_scikit_learn(mix, alpha, n_rows, weighted):
    x, y = X[:n_rows], Y[:n_rows]
    weights = np.linspace(0.2, 5, n_rows) if weighted else None
    (columns, scales), (target, unit) = standardize(x, weights), standardize(y, weights)
    oracle = ElasticNet(alpha / unit, l1_ratio=mix, tol=1e-13, max_iter=10**6)
    oracle.fit(columns, target, sample_weight=weights)
    model = fit(rg.Data(x, y, weights), alpha=alpha, l1_ratio=mix)
    assert model.term_coefficients[1:] * scales / unit == pytest.approx(oracle.coef_, abs=1e-8)
    assert ((model.term_coefficients[1:] == 0) == (oracle.coef_ == 0)).all()
    assert np.average(y - model.predict(x), weights=weights) == pytest.approx(0, abs=1e-9)


def test_the_automatic_penalty_finds_few_terms_among_more_than_there_are_rows():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(1_060, 150))
    signal = x[:, :3] @ [3, -2, 2]
    model = fit(rg.Data(x[:60], signal[:60] + rng.normal(size=60)))
    assert model.term_coefficients[1:4].all()
    assert np.count_nonzero(model.term_coefficients) < 30
    assert np.std(model.predict(x[60:]) - signal[60:]) < 1


@MIXES
def test_the_automatic_fit_does_not_depend_on_units_or_row_order(mix):
    expected = fit(rg.Data(X, Y), l1_ratio=mix)
    model = fit(rg.Data(1e6 * X[::-1] + 7, 1e-9 * Y[::-1]), l1_ratio=mix)
    assert 1e9 * model.predict(1e6 * X + 7) == pytest.approx(expected.predict(X), abs=1e-6)
    again = fit(rg.Data(X, Y), l1_ratio=mix, **expected.chosen)
    assert (again.term_coefficients == expected.term_coefficients).all()


@MIXES
@pytest.mark.parametrize("y", [X @ TRUTH, np.full(120, 4.0)])
def test_exact_fits_with_redundant_columns(mix, y):
    x = np.column_stack([X, np.ones(120), -2 * X[:, 0], X[:, 0] * 1e3 - X[:, 3] * 20])
    model = fit(rg.Data(x, y), l1_ratio=mix)
    assert model.predict(x) == pytest.approx(y, abs=1e-5)
    assert "Dropped “x13”" in model.warnings[0]
    assert ("“x14” at zero" in " ".join(model.warnings)) == (mix == 1)


def test_a_penalty_that_keeps_nothing_says_so():
    model = fit(rg.Data(X, Y), alpha=1e3)
    assert model.predict(X) == pytest.approx(np.full(120, Y.mean()))
    assert "no term is kept" in model.warnings[0]


def test_the_paths_start_at_zero_and_pass_through_the_fit():
    data = rg.Data(X, Y)
    model = fit(data)
    *lines, marker = model.build_views(data, rg.Task())[0].plots[0].layers
    assert not any(line.y[0] for line in lines)
    at_fit = [line.y[line.x == marker.value].item() for line in lines]
    assert sorted(at_fit) == pytest.approx(sorted(model.term_coefficients[1:] * X.std(axis=0)))
    assert [line.label for line in lines[:3]] == ["x1", "x9", "x4"]  # as they leave zero


@pytest.mark.parametrize("params", [{}, {"l1_ratio": 0.5, "degree": 4}])
def test_contract(params):
    check_method(lasso.regress_methods()[0], params)


@pytest.mark.parametrize("mix", [1.0, 0.4])
def test_problems_searched_side_by_side_are_each_at_their_minimum(mix):
    rng, nets = np.random.default_rng(0), []
    for n_rows in (8, 30, 200):  # fewer rows than terms, and more
        x = rng.normal(size=(n_rows, 2)) + 1
        data = rg.Data(x, np.sin(x.sum(axis=1)) + rng.normal(0, 0.1, n_rows))
        nets.append(Net.of(linear.factor_of(data, linear.Basis(degree=5), rg.Task())))
    alphas = np.geomspace(1, 1e-4, 50)
    solutions = np.concatenate(list(follow(nets, alphas, mix, rg.Task())), axis=1)
    for net, ws in zip(nets, solutions, strict=True):
        penalties = alphas[:, None] / net.unit
        pulls = (net.z - ws @ net.r.T) @ net.r - penalties * (1 - mix) * ws
        assert np.abs(pulls - penalties * mix * np.sign(ws))[ws != 0].max() < 1e-9
        assert (np.abs(pulls) < penalties * mix + 1e-9).all()
