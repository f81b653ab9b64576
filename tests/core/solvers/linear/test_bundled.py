"""Automatic penalties, where rows come as replicates or clusters."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regress_core as rg
from regress_core.solvers import linear
from regress_core.solvers.lasso.path import path_of
from regress_core.solvers.linear.ridge import spectrum_of
from regress_core.solvers.linear.ridge_alpha import held_out_errors


def sites(n_sites, jitter):
    """Pure noise, which the six rows of a site have in common."""
    rng, site = np.random.default_rng(1), np.repeat(np.arange(n_sites), 6)
    x = rng.normal(size=(n_sites, 8))[site] + jitter * rng.normal(size=(len(site), 8))
    return x, 5 + rng.normal(size=n_sites)[site] + 0.1 * rng.normal(size=len(site)), site


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@pytest.mark.parametrize("clustered", [False, True])
def test_the_rows_of_a_site_do_not_vouch_for_each_other(method, clustered):
    x, y, site = sites(14, 0.05 * clustered)
    table = {f"x{i}": column for i, column in enumerate(x.T)} | {"y": y}
    roles = {"cluster": "site"} if clustered else {}
    fit = rg.fit(table | ({"site": site} if clustered else {}), target="y", method=method, **roles)
    assert np.std(fit.predict(table)) < 0.4 * np.std(y)


def test_the_errors_on_held_out_clusters_match_scikit_learn():
    x, y, site = sites(5, 1.0)
    data, basis = rg.Data(x, y, roles={"cluster": site}), linear.Basis(degree=1)

    def expected(model):
        model = make_pipeline(StandardScaler(), model)
        predicted = cross_val_predict(model, x, y, groups=site, cv=LeaveOneGroupOut())
        return pytest.approx(np.mean((y - predicted) ** 2), rel=1e-6)

    spectrum = spectrum_of(data, basis, linear.Penalty(), rg.Task())
    assert held_out_errors(spectrum, np.array([3.0]), data, rg.Task())[0] == expected(Ridge(3.0))
    path = path_of(data, basis, 1.0, rg.Task(), hold_out=True)
    assert path.held_out[12] == expected(Lasso(path.alphas[12], tol=1e-12))
