import numpy as np
import pandas as pd
import pytest
from benchmarks.curves import read_nist
from scipy.optimize import curve_fit
from statsmodels.api import WLS

import regress_core as rg
from regress_core.expressions.calculus import evaluate
from regress_core.solvers.curve import LAWS
from regress_core.testing import check_method
from regress_plugins import curve

NIST = """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1 Kirby2
Lanczos1 Lanczos2 Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42 Rat43
Roszman1 Thurber"""
X = np.linspace(0, 10, 60)
NOISE = np.random.default_rng(0).normal(size=len(X))
DECAY = rg.Data(X[:, None], 5 * np.exp(-0.4 * X) + 1 + 0.05 * NOISE, names=["time"])


def fit(data, task=None, **params):
    model = curve.fit(data, curve.Params(**params), task or rg.Task())
    return model, model.summarize(data)


def estimates(summary):
    return {row.term: row.estimate for row in summary.coefficients}


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("problem", NIST.split())
def test_nist_problems_have_nine_digits(reference_data, problem, start):
    data, formula, rows = read_nist(reference_data / "nist" / "nonlinear" / f"{problem}.dat")
    starts = [{"name": row[0], "start": float(row[2 + start])} for row in rows]
    _, summary = fit(data, formula=formula, parameters=starts)

    assert not summary.warnings
    found = {row.term: row for row in summary.coefficients}
    # Lanczos1's residuals are 1e-13 of its data, so float64 holds only 3 of their digits.
    error_tolerance = 1e-2 if problem == "Lanczos1" else 1e-7
    for name, _, _, _, value, error in rows:
        assert found[name].estimate == pytest.approx(float(value), rel=1e-9, abs=0)
        assert found[name].std_error == pytest.approx(float(error), rel=error_tolerance, abs=0)


def shapes(x, unit):
    """For each preset, a curve over `x` and the true value of its telling parameters."""
    low, span = x.min(), np.ptp(x)
    u, middle = (x - low) / span, low + 0.4 * span
    hill = 4 * middle / span
    return {
        "Exponential with offset": (2 - np.exp(-3 * u), {"k": -3 / span, "c": 2 * unit}),
        "Exponential growth": (np.exp(2 * u), {"k": 2 / span}),
        "Exponential decay": (np.exp(-5 * u) + 3, {"k": 5 / span, "plateau": 3 * unit}),
        "Power": ((x / x.max()) ** 1.7, {"b": 1.7}),
        "Logistic (4PL)": (1 + 1 / (1 + (x / middle) ** hill), {"hill": hill, "final": unit}),
        "Logistic in time or log dose": (1 + 1 / (1 + np.exp(12 * (u - 0.4))), {"k": 12 / span}),
        "Michaelis-Menten": (x / (middle + x), {"km": middle, "vmax": unit}),
        "Gaussian peak": (5 - np.exp(-0.5 * ((u - 0.7) / 0.04) ** 2), {"sigma": 0.04 * span}),
        "Sine": (3 - np.sin(2 * np.pi * 7.3 * u), {"frequency": 7.3 / span, "amplitude": unit}),
    }


@pytest.mark.parametrize(
    ("low", "high", "unit"), [(0, 10, 1), (0, 3e-9, 1e12), (1990, 2025, 1e-8), (1e6, 9e6, 1e3)]
)
@pytest.mark.parametrize("preset", list(shapes(X + 1, 1)))
def test_presets_start_themselves_in_any_units(preset, low, high, unit):
    x = np.linspace(low, high, len(NOISE))
    y, truth = shapes(x, unit)[preset]
    data = rg.Data(x[:, None], unit * (y + 1e-5 * np.ptp(y) * NOISE))
    _, summary = fit(data, formula=LAWS[preset].formula)
    assert (summary.name, summary.warnings) == (preset, ())
    found = estimates(summary)
    assert {name: found[name] for name in truth} == pytest.approx(truth, rel=0.01, abs=0)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("y = A*e^(-time/tau) + B", {"A": 5, "tau": 2.5, "B": 1}),
        ("min + (max - min) * x^n / (K^n + x^n)", {"min": 1, "max": 9, "n": 2.5, "K": 3}),
        ("a*exp(-g*x)*cos(w*x + p)", {"a": 2, "g": 0.2, "w": 4, "p": 0.5}),
        ("a*abs(x - m) + c", {"a": 2, "m": 3.3, "c": 1}),
    ],
)
def test_typed_formulas_start_themselves(formula, truth):
    held = [{"name": name, "start": value, "fixed": True} for name, value in truth.items()]
    y = fit(DECAY, formula=formula, parameters=held)[0].predict(DECAY.x)
    _, summary = fit(rg.Data(DECAY.x, y, names=["time"]), formula=formula)
    assert not summary.warnings
    assert estimates(summary) == pytest.approx(truth, rel=1e-9)


@pytest.mark.parametrize("origin", [2.45e6, 1.7e9])
def test_a_sine_in_julian_days_or_epoch_seconds(origin):
    y = np.sin(4 * X) + 0.1 * NOISE
    near, far = (
        fit(rg.Data(x[:, None], y), formula=LAWS["Sine"].formula)[1] for x in (X, X + origin)
    )
    assert not far.warnings
    assert far.rss == pytest.approx(near.rss, rel=1e-5)


def test_weighted_errors_match_scipy():
    weights = np.linspace(0.2, 5, len(X))
    _, summary = fit(rg.Data(DECAY.x, DECAY.y, weights))
    values, covariance = curve_fit(
        lambda x, a, k, c: a * np.exp(k * x) + c, X, DECAY.y, [5, -0.4, 1], weights**-0.5
    )
    assert [row.estimate for row in summary.coefficients] == pytest.approx(values, rel=1e-6)
    errors = [row.std_error for row in summary.coefficients]
    assert errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-5)


def test_bands_leverage_and_aic_of_a_linear_formula_match_statsmodels():
    weights = np.linspace(0.2, 5, len(X))
    data = rg.Data(DECAY.x, DECAY.y, weights)
    model, summary = fit(data, formula="a + b*x + c*x²")
    oracle = WLS(DECAY.y, np.vander(X, 3), weights).fit()
    bands, expected = model.predict_intervals(DECAY.x, 0.9, weights), oracle.get_prediction()
    assert np.transpose(bands.confidence) == pytest.approx(expected.conf_int(alpha=0.1))
    assert np.transpose(bands.prediction) == pytest.approx(expected.conf_int(obs=True, alpha=0.1))
    leverage = np.sum(np.linalg.qr(oracle.model.wexog)[0] ** 2, axis=1)
    assert model.measure_influence(data, rg.Task()).leverage == pytest.approx(leverage)
    assert {s.key: s.value for s in summary.statistics}["aic"] == pytest.approx(oracle.aic)


def test_equation_gives_the_predictions_and_the_guide_the_start():
    starts = [{"name": n, "start": v} for n, v in {"a": 2, "k": -1, "c": 0}.items()]
    model, summary = fit(DECAY, parameters=starts)
    assert evaluate(summary.equation, [X]) == pytest.approx(model.predict(DECAY.x))
    assert model.predict_guides(DECAY.x)["Starting values"] == pytest.approx(2 * np.exp(-X))


def test_the_chosen_rows_give_the_same_fit_when_sent_back():
    _, first = fit(DECAY)
    _, second = fit(DECAY, **first.chosen)
    assert [row["name"] for row in first.chosen["parameters"]] == ["a", "k", "c"]
    assert second.chosen["parameters"] == first.chosen["parameters"]
    assert estimates(second) == pytest.approx(estimates(first), rel=1e-10)


@pytest.mark.parametrize("start", [None, -7.0, 0.0, 0.3])
def test_a_bound_that_binds_equals_fixing_there(start):
    _, fixed = fit(DECAY, parameters=[{"name": "c", "start": 0.5, "fixed": True}])
    _, bounded = fit(DECAY, parameters=[{"name": "c", "start": start, "lower": 0, "upper": 0.5}])
    assert estimates(bounded) == pytest.approx(estimates(fixed), rel=1e-9)
    assert bounded.coefficients[2] == fixed.coefficients[2] == rg.Coefficient("c", 0.5)
    assert not fixed.warnings
    assert "bound for “c”" in bounded.warnings[0]


def test_a_bound_that_does_not_bind_changes_nothing():
    _, bounded = fit(DECAY, parameters=[{"name": "c", "start": 0, "lower": 0}])
    assert estimates(bounded) == pytest.approx(estimates(fit(DECAY)[1]), rel=1e-9)


def test_unidentifiable_parameters_are_named_and_the_rest_keep_their_errors():
    _, summary = fit(DECAY, formula="a*b*exp(k*x) + c")
    assert "cannot determine “a” and “b”" in summary.warnings[0]
    expected = [None, None, *(row.std_error for row in fit(DECAY)[1].coefficients[1:])]
    assert [row.std_error for row in summary.coefficients] == pytest.approx(expected)


def test_non_convergence_is_a_warning_with_no_errors_or_bands():
    model, summary = fit(DECAY, parameters=[{"name": "k", "start": -5}], max_evaluations=1)
    assert "did not converge" in summary.warnings[0]
    assert [row.std_error for row in summary.coefficients] == [None] * 3
    assert model.predict_intervals(DECAY.x, 0.95, None).confidence is None


def test_parameters_that_run_off_to_infinity_get_no_errors():
    bending_up = rg.Data(X[:, None], X + 0.01 * X**2)
    rows = [{"name": "km", "lower": 0}]
    _, summary = fit(bending_up, formula=LAWS["Michaelis-Menten"].formula, parameters=rows)
    assert summary.warnings
    assert [row.std_error for row in summary.coefficients] == [None, None]


@pytest.mark.parametrize("y", [2 * X + 0.3 * NOISE, NOISE])
def test_a_hopeless_search_ends_before_its_budget(y):
    passes = []
    settings = {"formula": LAWS["Gaussian peak"].formula, "max_evaluations": 1_000}
    fit(rg.Data(X[:, None], y), rg.Task(passes.append), **settings)
    assert len(passes) < 1_000


def test_stray_rows_never_block_a_fit():
    rows = fit(DECAY)[1].chosen["parameters"]
    left_over = fit(DECAY, formula="a*exp(k*x)", parameters=rows)[1]
    assert not left_over.warnings
    mistyped = fit(DECAY, parameters=[{"name": "K", "start": 1, "lower": 2, "upper": 1}])[1]
    assert "Ignored the settings for “K”" in mistyped.warnings[0]


def test_a_start_where_the_formula_is_undefined_is_replaced():
    _, summary = fit(DECAY, parameters=[{"name": "k", "start": 500}])
    assert "Automatic starting values were used" in summary.warnings[0]
    assert estimates(summary) == pytest.approx(estimates(fit(DECAY)[1]))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"formula": "a*log(x)"}, "undefined or too large at time = 0"),
        ({"parameters": [{"name": "a", "lower": 2, "upper": 1}]}, "above its upper"),
        ({"parameters": [{"name": "a", "fixed": True}]}, "needs a start"),
        ({"parameters": [{"name": "a", "start": 0, "lower": 1, "fixed": True}]}, "outside"),
    ],
)
def test_a_failure_still_fills_the_form(params, message):
    with pytest.raises(rg.InputError, match=message) as caught:
        fit(DECAY, **params)
    assert caught.value.chosen["parameters"][0]["name"] == "a"


def test_more_parameters_than_rows_are_refused():
    with pytest.raises(rg.InputError, match="3 free parameters, but there are only 2 rows"):
        fit(DECAY.take(slice(2)))


def test_a_column_cannot_take_the_place_of_a_presets_parameter():
    renamed = rg.Data(DECAY.x, DECAY.y, names=["k"])
    assert estimates(fit(renamed)[1]) == estimates(fit(DECAY)[1])


def test_quoted_names_categories_and_unused_predictors():
    soil = np.where(np.arange(len(X)) % 2, "loam", "clay")
    y = 3 * X**0.5 + 2 * (soil == "loam")
    frame = pd.DataFrame({"soil": soil, "rain, mm": X, "other": NOISE, "crop": y})
    formula = 'crop = a*"rain, mm"^b + c*`soil=loam`'
    result = rg.fit(frame, target="crop", method="curve", params={"formula": formula}).to_dict()
    assert [row["estimate"] for row in result["coefficients"]] == pytest.approx([3, 0.5, 2])
    assert result["warnings"] == ["The formula uses “soil” and “rain, mm”, but not “other”."]


def test_a_category_is_named_by_its_levels_and_the_first_is_one_of_them():
    soil = np.resize(["clay", "loam", "sand"], len(X))
    frame = pd.DataFrame({"soil": soil, "rain": X + 1, "crop": 3 * (X + 1) + 2 * (soil == "clay")})

    def run(formula, **options):
        return rg.fit(frame, "crop", method="curve", params={"formula": formula}, **options)

    found = run('a*rain + c*"soil=clay"').to_dict()["coefficients"]
    assert [row["estimate"] for row in found] == pytest.approx([3, 2])
    for wrong in ("soil", '"soil"', '"soil=Clay"', "(soil=clay)"):
        with pytest.raises(rg.InputError, match=r'category.*"soil=clay", "soil=loam"'):
            run(f"a*rain + c*{wrong}")
    with pytest.raises(rg.InputError, match=r'Write "log\(rain\)"'):
        run('a*rain + c*"soil=clay"', transforms={"rain": "log"})


def test_a_long_table_reaches_its_own_optimum_and_can_be_cancelled():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 40_000)
    data = rg.Data(x[:, None], 5 * np.exp(-0.4 * x) + rng.normal(size=len(x)))
    model, summary = fit(data)
    residuals = data.y - model.predict(data.x)
    slope = x * np.exp(estimates(summary)["k"] * x)
    assert [residuals.mean(), (residuals * slope).mean()] == pytest.approx([0, 0], abs=1e-9)

    def cancel(fraction):
        raise rg.Cancelled

    with pytest.raises(rg.Cancelled):
        fit(data, rg.Task(cancel), **summary.chosen)


def test_contract():
    check_method(curve.regress_methods()[0])
