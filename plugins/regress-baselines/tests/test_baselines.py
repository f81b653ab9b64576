import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

import regress_core as rg
from regress_baselines import regress_methods
from regress_core.testing import check_method

METHODS = {method.id.removeprefix("baselines."): method for method in regress_methods()}
QUICK = {"random-forest": {"trees": 12}, "adaboost": {"trees": 8}, "xgboost": {"trees": 15}}
each_method = pytest.mark.parametrize("name", METHODS)


def fit(name, data, task=None, **params):
    method = METHODS[name]
    return method.fit(data, method.params(**params), task or rg.Task())


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=(2, 90))
    soil = rng.integers(3, size=90)
    y = 500 + 40 * (np.sin(2 * a) + b + (soil == 1) + rng.normal(0, 0.2, 90))
    x = np.column_stack([1e3 * a, b + 7, soil == 1, soil == 2])
    return rg.Data(x, y, categories=[None, None, "soil", "soil"])


@each_method
def test_keeps_the_contract(name):
    check_method(METHODS[name], QUICK.get(name))


@each_method
def test_defaults_are_the_protocol_as_scikit_learn_runs_it(name, data):
    folds = PredefinedSplit(np.random.default_rng(0).permutation(90) % 3)

    def search(estimator, **grid):
        return GridSearchCV(estimator, grid, cv=folds, scoring="neg_mean_squared_error")

    gamma = [0.25 / 5, 1 / 5, 4 / 5]
    boosted = XGBRegressor(learning_rate=0.05, subsample=0.8, random_state=0, n_jobs=1)
    reference = {
        "svr": search(SVR(), C=[1, 4, 16], gamma=gamma),
        "kernel-ridge": search(KernelRidge(kernel="rbf"), alpha=[0.01, 0.1, 1, 10], gamma=gamma),
        "random-forest": RandomForestRegressor(200, max_features=1 / 3, random_state=0),
        "adaboost": AdaBoostRegressor(random_state=0),
        "xgboost": search(boosted, max_depth=[3, 6], n_estimators=[100, 300]),
    }[name]
    x = StandardScaler().fit_transform(np.column_stack([data.x, 1 - data.x[:, 2:].sum(axis=1)]))
    reference.fit(x, (data.y - data.y.mean()) / data.y.std())
    expected = data.y.mean() + data.y.std() * reference.predict(x).astype(float)
    np.testing.assert_allclose(fit(name, data).predict(data.x), expected, rtol=1e-6)


def test_only_parameters_on_auto_are_searched(data):
    assert set(fit("svr", data).summarize(data).chosen) == {"cost", "gamma"}
    assert set(fit("svr", data, cost=2).summarize(data).chosen) == {"gamma"}
    assert not fit("svr", data, cost=2, gamma=1).summarize(data).notes


@pytest.mark.parametrize("name", ["svr", "kernel-ridge", "xgboost"])
def test_the_unit_of_the_weights_does_not_matter(name, data):
    weights = 1.0 + np.arange(90) % 4
    small, large = (
        fit(name, rg.Data(data.x, data.y, weights * unit), **QUICK.get(name, {})).predict(data.x)
        for unit in (2.0**-20, 2.0**20)
    )
    np.testing.assert_allclose(small, large)


@each_method
def test_progress_rises_and_can_cancel(name, data):
    shares = []
    fit(name, data, rg.Task(shares.append), **QUICK.get(name, {}))
    assert shares == sorted(shares) and 0.8 < shares[-1] <= 1

    def cancel(share):
        if share > 0.3:
            raise rg.Cancelled

    with pytest.raises(rg.Cancelled):
        fit(name, data, rg.Task(cancel))


@each_method
def test_two_rows_a_constant_target_and_rows_that_cannot_be_predicted(name):
    model = fit(name, rg.Data([[1, 0.1], [2, 0.1]], [7, 7]), **QUICK.get(name, {}))
    predicted = model.predict(np.array([[1.5, 0.1], [np.nan, 0.1], [1e100, 0.1]]))
    np.testing.assert_allclose(predicted, [7, np.nan, 7])


@pytest.mark.parametrize("name", ["svr", "kernel-ridge"])
def test_too_many_rows_are_refused(name):
    with pytest.raises(rg.InputError, match="takes at most"):
        fit(name, rg.Data(np.zeros((50_001, 1)), np.zeros(50_001)))


def test_listing_the_methods_imports_neither_library():
    program = "import sys, regress_baselines as b; b.regress_methods(); print(*sys.modules)"
    folder = Path(__file__).parent.parent
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    assert not {"sklearn", "xgboost"} & set(modules.split())


@pytest.mark.parametrize(
    ("name", "params"), [("svr", {"cost": 1, "gamma": 1}), ("xgboost", {"trees": 15, "depth": 3})]
)
def test_those_that_ask_for_threads_fit_alike_in_them(name, params, data):
    def predict(_):
        return fit(name, data, **params).predict(data.x)

    assert METHODS[name].threads_from
    alone = predict(None)
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(each, alone) for each in pool.map(predict, range(6)))
