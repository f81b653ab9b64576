import numpy as np
import pandas as pd
import pytest
from statsmodels.api import WLS, add_constant

import regress_core as rg
from regress_core.testing import check_method
from regress_plugins import gradient_descent
from regress_plugins.gradient_descent import TEXTBOOK

X = np.arange(20.0)
LINE = rg.Data(X[:, None], X + 2 * np.random.default_rng(0).random(20), names=["x"])
PHI = add_constant(X)
BEST = np.linalg.lstsq(PHI, LINE.y)[0]
UCI = ["abalone", "forest", "mg", "mpg", "redwine", "space", "triazines", "whitewine"]


def fit(data, **params):
    return gradient_descent.fit(data, gradient_descent.Params(**params), rg.Task())


def layers(plot, kind):
    return [layer for layer in plot.layers if isinstance(layer, kind)]


@pytest.mark.parametrize("name", UCI)
def test_defaults_reach_the_closed_form(reference_data, name):
    frame = pd.read_csv(reference_data / "uci" / f"{name}.csv").dropna()
    found = rg.fit(frame, method="gradient-descent")
    closed = rg.fit(frame, method="multivariate")
    tolerance = 1e-7 * frame.iloc[:, -1].std()
    assert found.predict(frame) == pytest.approx(closed.predict(frame), abs=tolerance)
    assert found.to_dict()["warnings"] == closed.to_dict()["warnings"]


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_weights_and_units_give_the_inference_of_statsmodels(unit):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(80, 3)) @ [[1, 1, 0], [0, 0.1, 0], [0, 0, 1e4]] + [2000, 0, 0]
    y, weights = unit * (x @ [1, 2, 1e-4] + rng.normal(size=80)), rng.uniform(1, 9, 80) / unit**2
    model, oracle = fit(rg.Data(x, y, weights)), WLS(y, add_constant(x), weights).fit()
    assert model.term_coefficients == pytest.approx(oracle.params, rel=1e-7, abs=0)
    assert model.errors == pytest.approx(oracle.bse, rel=1e-7, abs=0)


def test_the_textbook_preset_is_the_textbook_loop_and_says_that_it_stopped_short():
    def loss(w):
        return 0.5 * np.sum((PHI @ w - LINE.y) ** 2)

    w = np.zeros(2)
    for _ in range(200):
        w = w - 0.0007 * np.array([(loss(w + 1e-6 * e) - loss(w)) / 1e-6 for e in np.eye(2)])
    model = fit(LINE, **TEXTBOOK)
    assert model.term_coefficients == pytest.approx(w, rel=1e-8)
    assert "did not converge in 200 iterations" in model.warnings[0]
    assert model.errors is None


@pytest.mark.parametrize("gradient", ["analytic", "numerical"])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("rule", ["auto", "fixed", "golden", "quadratic"])
def test_each_rule_converges(rule, standardize, gradient):
    model = fit(LINE, step_rule=rule, standardize=standardize, gradient=gradient)
    assert not model.warnings
    assert model.term_coefficients == pytest.approx(BEST, abs=1e-4)


def test_a_step_alone_means_a_fixed_step():
    model = fit(LINE, step=0.0007, standardize=False, max_iterations=1)
    assert model.term_coefficients == pytest.approx(0.0007 * PHI.T @ LINE.y)


@pytest.mark.parametrize(("rule", "step"), [("auto", 0.00081), ("fixed", 1e300), ("decaying", 50)])
def test_divergence_names_the_stable_limit(rule, step):
    limit = 2 / np.linalg.eigvalsh(PHI.T @ PHI)[-1]
    with pytest.raises(rg.InputError, match=f"diverges.*{limit:.4g}") as caught:
        fit(LINE, step_rule=rule, step=step, standardize=False)
    assert caught.value.parameter == "step"
    assert bool(caught.value.views) == (step < 1e100)
    for view in caught.value.views:
        assert len(layers(view.plots[0], rg.Trail)[0].x) == len(view.steps) > 2


def test_a_small_gradient_far_from_the_minimum_is_not_called_convergence():
    model = fit(rg.Data(LINE.x + 1e9, LINE.y), standardize=False, max_iterations=500)
    assert "did not converge" in model.warnings[0]


@pytest.mark.parametrize("y", [np.full(20, 3.0), np.zeros(20), 2 * X + 1])
def test_exact_fits_with_redundant_columns(y):
    data = rg.Data(np.column_stack([X, np.ones(20), 3 * X]), y)
    model = fit(data)
    assert model.predict(data.x) == pytest.approx(y, abs=1e-8)
    assert [warning[:12] for warning in model.warnings] == ["Dropped “x2”", "Dropped “x3”"]
    surface = model.build_views(data, rg.Task())[0].plots[1].layers[0]
    assert np.isfinite(surface.z).all()


def test_the_replay_has_a_frame_for_each_step():
    model = fit(LINE, **TEXTBOOK)
    journey, convergence = model.build_views(LINE, rg.Task())
    lines, contours = journey.plots
    (moving,), (closed,) = layers(lines, rg.MovingLine), layers(lines, rg.Line)
    trails = [layers(plot, rg.Trail)[0] for plot in (contours, *convergence.plots)]
    assert {len(journey.steps), len(moving.labels), *(len(trail.x) for trail in trails)} == {201}
    assert moving.y[-1] == pytest.approx(model.predict(moving.x[:, None]))
    assert closed.label == f"Closed form: y = {BEST[0]:.4g} + {BEST[1]:.4g}·x"
    assert trails[1].y[0] == pytest.approx(0.5 * LINE.y @ LINE.y)

    (surface,) = layers(contours, rg.Surface)
    corner = PHI @ [surface.x[0], surface.y[-1]] - LINE.y
    assert surface.z[0, -1] == pytest.approx(0.5 * corner @ corner)
    rivals = layers(contours, rg.Line)
    assert [line.label.split(",")[0] for line in rivals] == ["Conjugate gradient", "BFGS", "Newton"]
    for line in rivals:
        assert [line.x[-1], line.y[-1]] == pytest.approx(BEST, rel=1e-4)


@pytest.mark.parametrize("params", [{}, TEXTBOOK])
def test_contract(params):
    check_method(gradient_descent.regress_methods()[0], params)
