import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet, Ridge, RidgeCV
from sklearn.preprocessing import StandardScaler

import regress_core as rg
from regress_core.contract.stored import restore_model
from regress_core.diagnostics.rivals import other_settings
from regress_core.project.validation import Validation
from regress_core.solvers.lasso import fit_lasso
from regress_core.solvers.lasso.path import path_of
from regress_core.solvers.linear import (
    Basis,
    Penalty,
    RidgeModel,
    fit_least_squares,
    fit_ridge,
    ridge_folds,
)
from regress_core.solvers.linear.ridge import spectrum_of
from regress_core.validation.folds import split
from regress_core.validation.held_out import predict_held_out, shortcut


def spectra(n_rows, width, noise=0.2):
    rng = np.random.default_rng(0)
    channels, amounts = np.linspace(0, 1, width), rng.uniform(size=(n_rows, 4))
    x = 1 + amounts @ np.exp(-(((channels - rng.uniform(size=(4, 1))) / 0.1) ** 2))
    x = (x + 0.05 * rng.normal(size=x.shape)) * np.geomspace(0.1, 10, width)
    return x, 10 + amounts @ [3, -2, 0, 1] + noise * rng.normal(size=n_rows)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_fit_and_its_band_are_those_of_the_normal_equations(standardize, intercept):
    (x, y), weights, alpha = spectra(35, 150), np.linspace(0.5, 2, 30), 20.0
    x[1], x[:, 7] = x[0], x[:, 6]
    data = rg.Data(x[:30], y[:30], weights)
    model = fit_ridge(data, Basis(), Penalty(standardize, intercept), alpha, rg.Task())
    assert model.root.shape[1] <= 31
    scaler = StandardScaler(with_mean=standardize, with_std=standardize)
    z = np.column_stack([np.ones(35), scaler.fit(x[:30], sample_weight=weights).transform(x)])
    weighted = z[:30].T * weights
    inverse = np.linalg.inv(weighted @ z[:30] + alpha * np.diag([intercept, *[1] * 150]))
    expected = z @ inverse @ weighted @ y[:30]
    np.testing.assert_allclose(model.predict(x), expected, rtol=1e-9)
    estimates = model.term_coefficients
    np.testing.assert_allclose(estimates[0] + x @ estimates[1:], expected, rtol=1e-9)
    df = 30 - np.trace(inverse @ weighted @ z[:30])
    noise = weights @ (y - expected)[:30] ** 2 / df
    np.testing.assert_allclose(
        model.curve_variance(x, model.valid_covariance),
        noise * np.einsum("ij,jk,ik->i", z, inverse, z),
        rtol=1e-7,
    )


def test_alpha_has_the_least_leave_one_out_error():
    x, y = spectra(30, 400, noise=1)
    peer = RidgeCV(10 ** (np.arange(-10, 30) / 5)).fit(StandardScaler().fit_transform(x), y)
    model = fit_ridge(rg.Data(x, y), Basis(), Penalty(), None, rg.Task())
    assert model.alpha == pytest.approx(peer.alpha_)


@pytest.mark.parametrize("width", [80, 400])
def test_the_automatic_alpha_leaves_bands_that_cover_and_are_not_far_too_wide(width):
    x, y = spectra(600, width, noise=0.01)
    covered, ratios = [], []
    for rows in np.arange(300).reshape(10, 30):
        model = fit_ridge(rg.Data(x[rows], y[rows]), Basis(), Penalty(), None, rg.Task())
        low, high = model.predict_intervals(x[300:], 0.95, None).prediction
        covered.append(np.mean((low < y[300:]) & (y[300:] < high)))
        ratios.append(np.mean(high - low) / (2 * 1.96 * np.std(model.predict(x[300:]) - y[300:])))
    assert np.mean(covered) > 0.93
    assert np.median(ratios) < 2.5


@pytest.mark.parametrize("width", [8, 40, 150])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_noise_has_satterthwaites_degrees_of_freedom(width, intercept):
    x, y = spectra(20, width)
    z = np.column_stack([np.ones(20), StandardScaler().fit_transform(x)])
    rest = np.eye(20) - z @ np.linalg.solve(z.T @ z + 9 * np.diag([intercept, *[1] * width]), z.T)
    found = spectrum_of(rg.Data(x, y), Basis(), Penalty(True, intercept), rg.Task()).noise_df(9)
    assert found == pytest.approx(np.trace(rest) ** 2 / np.trace(rest @ rest))


@pytest.mark.parametrize("roles", [{}, {"cluster": np.arange(24) // 3}])
def test_folds_match_refits(roles):
    (x, y), folds = spectra(24, 120), np.arange(24) % 4
    x[:, 3] = folds == 0  # constant in one training set
    data = rg.Data(x, y, roles=roles)
    for alpha in (None, 5.0):
        predicted = ridge_folds(data, Basis(), Penalty(), alpha, folds, rg.Task())
        for held in (folds == 0, folds == 3):
            model = fit_ridge(data.take(~held), Basis(), Penalty(), alpha, rg.Task())
            np.testing.assert_allclose(predicted[held], model.predict(x[held]), rtol=1e-9)


@pytest.mark.parametrize("mix", [1, 0.5])
def test_the_lasso_matches_coordinate_descent(mix):
    x, y = spectra(25, 150)
    z, y = StandardScaler().fit_transform(x), y / y.std()
    clusters = {"cluster": np.arange(25) // 2}
    model = fit_lasso(rg.Data(x, y, roles=clusters), Basis(), None, mix, rg.Task())
    peer = ElasticNet(model.alpha, l1_ratio=mix, tol=1e-12, max_iter=10**6).fit(z, y)
    np.testing.assert_allclose(model.term_coefficients[1:] * x.std(axis=0), peer.coef_, atol=1e-7)


def test_the_lasso_averages_over_enough_channels_of_a_spectrum():
    x, y = spectra(400, 600, noise=0.05)
    x = x + np.random.default_rng(1).normal(size=x.shape) * x.std(axis=0)
    ratios = []
    for rows in np.arange(200).reshape(5, 40):
        data = rg.Data(x[rows], y[rows])
        model = fit_lasso(data, Basis(), None, 1, rg.Task())
        path = path_of(data, Basis(), 1, rg.Task(), hold_out=True)
        by_aicc = fit_lasso(data, Basis(), path.alphas[path.aicc().argmin()], 1, rg.Task())
        ours, theirs = (np.std(each.predict(x[200:]) - y[200:]) for each in (model, by_aicc))
        ratios.append(ours / theirs)
    assert np.mean(ratios) < 0.95
    assert "generalised cross-validation" in model.name_estimator(data)
    assert model.build_views(data, rg.Task())[1].plots[0].y.label == "RMSE of y"


def test_the_lasso_keeps_the_first_of_twins():
    x, y = spectra(25, 150)
    x[:, 140], x[:, 20] = y, -2 * y
    model = fit_lasso(rg.Data(x, y), Basis(), 0.1, 1, rg.Task())
    assert np.flatnonzero(model.term_coefficients[1:]).tolist() == [20]
    assert "“x141” at zero" in model.warnings[0]


def test_a_spectrum_past_the_limit_on_terms_is_fitted_by_default_and_stored():
    x, y = spectra(23, 2_100)
    frame = pd.DataFrame(x, columns=[f"{400 + channel} nm" for channel in range(2_100)])
    frame.insert(0, "protein", y)
    fitted = rg.fit(frame[:20], params={"alpha": 300})
    assert (fitted.report.analysis.method, fitted.report.roles.target) == ("ridge", "protein")
    z = StandardScaler().fit(x[:20]).transform(x)
    model = restore_model(RidgeModel, fitted.result.pin().model)
    peer = Ridge(300).fit(z[:20], y[:20])
    np.testing.assert_allclose(model.predict(x[20:]), peer.predict(z[20:]))
    bands = (each.predict_intervals(x, 0.9, None).confidence for each in (model, fitted.fit.model))
    np.testing.assert_array_equal(*bands)
    with pytest.raises(rg.InputError, match="Ridge can fit more terms than rows"):
        fit_least_squares(fitted.fit.dataset.data, Basis(), rg.Task())


def test_labels_beside_a_spectrum_keep_their_spelling(tmp_path):
    labels = ["01", "None", "", "a", "01", "None", "a", "a"]
    frame = pd.DataFrame(spectra(8, 250)[0]).add_prefix("c").assign(kind=labels).astype(object)
    frame.iloc[3, 1] = "None"
    text = frame.to_csv(index=False, lineterminator="\n")
    (tmp_path / "spectra.csv").write_text(text.replace(",\n", "\n") + "\n")
    table = rg.read(tmp_path / "spectra.csv")
    kind = table.column("kind")
    assert [(*kind.levels, "")[code] for code in kind.values] == labels
    assert np.flatnonzero(np.isnan(table.column("c1").values)).tolist() == [3]


@pytest.mark.parametrize("params", [{}, {"standardize": False, "penalize_intercept": True}])
def test_the_shortcut_matches_refits_with_awkward_columns_weights_and_groups(params):
    x, y = spectra(36, 110)
    x[:, 7], x[:, 9], x[:, 10] = 1, x[:, 8], 2 + (np.arange(36) == 3)
    frame = pd.DataFrame(x).add_prefix("c").assign(kind=list("pqr") * 12)
    features, table = list(frame), frame.assign(y=y, w=np.linspace(0.2, 5, 36))
    table["site"] = ["a"] * 20 + ["b"] * 16
    options = {"method": "ridge", "params": params, "weights": "w", "group": "site"}
    fit = rg.fit(table, "y", features, **options).fit
    splits = split([fit.dataset], Validation(scheme="k-fold", folds=3))
    quick = predict_held_out(fit, splits, shortcut(fit, splits, rg.Task()), rg.Task())
    np.testing.assert_allclose(quick, predict_held_out(fit, splits, None, rg.Task()), rtol=1e-8)


@pytest.mark.parametrize("folds", [[0, 0], [0, 1]])
def test_a_group_too_small_for_its_folds_is_left_to_refits(folds):
    data = rg.Data(*spectra(2, 110))
    assert ridge_folds(data, Basis(), Penalty(), None, np.array(folds), rg.Task()) is None


def test_a_spectrum_that_underfits_is_offered_a_weaker_penalty_but_no_higher_degree():
    x, y = spectra(20, 110)
    table = pd.DataFrame(x).add_prefix("c").assign(y=y)
    fit = rg.fit(table, "y", method="lasso", params={"alpha": 0.5}).fit
    remedies = other_settings(fit, flexible=True)
    assert {name for each in remedies for name in each.change["params"]} == {"alpha"}
