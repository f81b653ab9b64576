import numpy as np
import pytest
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.preprocessing import StandardScaler

from regress_core import Task
from regress_core.solvers.linear import ridge_alpha
from regress_core.teaching.examples import examples

TEXTBOOK = {"standardize": False, "penalize_intercept": True}


def wave(size=20, seed=0):
    example = examples()["wave"]
    table, _ = example.generate(example.settings({"size": size, "seed": seed}))
    return {column.name: column.values for column in table.columns}


def wave_error(fitted):
    """The RMS distance from the true mean, over all of [0, 1)."""
    x = np.arange(500) / 500
    truth = x + 0.3 * np.sin(2 * np.pi * x) + 0.005
    return np.sqrt(np.mean((fitted.model.predict(x[:, None]) - truth) ** 2))


def standardised_powers(x, degree, weights=None):
    powers = (x - np.average(x, weights=weights))[:, None] ** np.arange(1, degree + 1)
    return StandardScaler().fit(powers, sample_weight=weights).transform(powers)


def test_the_textbook_formula(fit):
    rows = wave()
    design = rows["x"][:, None] ** np.arange(13)
    inverse = np.linalg.inv(0.1 * np.eye(13) + design.T @ design)
    fitted = fit(rows, "ridge", degree=12, alpha=0.1, **TEXTBOOK)
    np.testing.assert_allclose(
        fitted.model.term_coefficients, inverse @ design.T @ rows["y"], rtol=1e-11
    )
    statistics = {figure.key: figure.value for figure in fitted.summary.statistics}
    assert statistics["effective_df"] == pytest.approx(np.trace(design @ inverse @ design.T))
    assert {(row.std_error, row.p_value) for row in fitted.summary.coefficients} == {(None, None)}


@pytest.mark.parametrize("size", [8, 50])
def test_the_default_penalises_standardised_columns(size, fit):
    rows = wave(size) | {"w": np.linspace(0.5, 3, size)}
    columns = standardised_powers(rows["x"], 10, rows["w"])
    peer = Ridge(0.3).fit(columns, rows["y"], rows["w"])
    fitted = fit(rows, "ridge", degree=10, alpha=0.3)
    np.testing.assert_allclose(fitted.fitted, peer.predict(columns), atol=1e-12)
    reported = np.polynomial.polynomial.polyval(rows["x"], fitted.model.term_coefficients)
    np.testing.assert_allclose(reported, fitted.fitted, atol=1e-10)


@pytest.mark.parametrize("params", [{}, {"penalize_intercept": True}])
def test_raw_predictors_of_unlike_sizes(params, fit):
    rng = np.random.default_rng(0)
    x = rng.normal(3, 1, (30, 3)) * [1e-3, 1, 1e3]
    y = x @ [100, 1, 0.01] + rng.normal(size=30)
    columns = dict(zip("abc", x.T, strict=True))
    fitted = fit({**columns, "y": y}, "ridge", degree=1, alpha=2.0, standardize=False, **params)
    design, penalty = np.column_stack([np.ones(30), x]), np.diag([2.0 * bool(params), 2, 2, 2])
    true = np.linalg.solve(design.T @ design + penalty, design.T @ y)
    np.testing.assert_allclose(fitted.model.term_coefficients, true, rtol=1e-10)


def test_alpha_has_the_least_leave_one_out_error(fit):
    rows = wave() | {"w": np.linspace(0.5, 3, 20)}
    fitted = fit(rows, "ridge", degree=8)
    error_view = fitted.model.build_views(fitted.dataset.data, Task())[0]
    _, held_out, marker = error_view.plots[0].layers
    sensible = held_out.x > 1e-6  # the peer loses digits below
    peer = RidgeCV(held_out.x[sensible], store_cv_results=True, gcv_mode="svd")
    peer.fit(standardised_powers(rows["x"], 8, rows["w"]), rows["y"], rows["w"])
    true = np.sqrt(peer.cv_results_.sum(axis=0) / rows["w"].sum())
    np.testing.assert_allclose(held_out.y[sensible], true, rtol=1e-8)
    assert fitted.summary.chosen["alpha"] == marker.value == held_out.x[np.argmin(held_out.y)]


def test_generalised_cross_validation_matches_leave_one_out_at_many_rows(fit, monkeypatch):
    rows = wave(ridge_alpha.EXACT_ROWS + 1)
    estimated = fit(rows, "ridge", degree=12)
    monkeypatch.setattr(ridge_alpha, "EXACT_ROWS", 10**6)
    exact = fit(rows, "ridge", degree=12)
    assert "generalised" in estimated.summary.notes[0]
    assert "leave-one-out" in exact.summary.notes[0]
    np.testing.assert_allclose(estimated.fitted, exact.fitted, atol=1e-4)


def test_more_terms_than_distinct_values(fit):
    x = np.repeat([1.0, 2, 3], 4)
    y = x**2 + np.tile([-0.1, 0.1], 6)
    fitted = fit({"x": x, "y": y}, "ridge", degree=6, alpha=0.5)
    columns, between = standardised_powers(x, 6), np.array([[1.5], [2.5]])
    scaler = StandardScaler().fit((x[:, None] - 2) ** np.arange(1, 7))
    true = Ridge(0.5).fit(columns, y).predict(scaler.transform((between - 2) ** np.arange(1, 7)))
    np.testing.assert_allclose(fitted.model.predict(between), true, rtol=1e-10)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("alpha", [None, 1e-40])
def test_twin_predictors_share_their_effect(standardize, alpha, fit):
    rows = wave()
    x = 1e6 * rows["x"]
    twins = {"a": x, "b": x, "y": rows["y"]}
    fitted = fit(twins, "ridge", degree=1, alpha=alpha, standardize=standardize)
    _, a, b = fitted.model.term_coefficients
    assert a == pytest.approx(b, rel=1e-9)
    assert 1.9 < fitted.model.measure_influence(fitted.dataset.data, Task()).leverage.sum() < 2.001


def test_the_wave_shows_underfitting_overfitting_and_both_cures(fit):
    def error(size=20, method="basis", **params):
        fits = [fit(wave(size, seed), method, **params) for seed in range(9)]
        return np.median([wave_error(fitted) for fitted in fits])

    good, overfitted = error(degree=5), error(degree=12)
    assert error(degree=1) > 10 * good
    assert overfitted > 5 * good
    assert error(2_000, degree=12) < good
    for form in ({}, TEXTBOOK):
        cured = error(method="ridge", degree=12, **form)
        assert cured < overfitted / 2
        assert error(method="ridge", degree=12, alpha=0.1, **form) > 2 * cured
