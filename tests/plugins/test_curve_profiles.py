"""Profile intervals, against R's `confint` and against profiles found by brute force."""

import math

import numpy as np
import pandas as pd
import pytest
from benchmarks.curves import fit
from scipy.optimize import brentq, least_squares
from scipy.special import stdtrit
from tests.test_answers import FOLDER

import regress_core as rg
from regress_core.solvers.curve import LAWS, fitting, profile

DOSES = np.repeat(np.append(0, np.geomspace(1e-9, 1e-5, 9)), 2)
NOISE = np.random.default_rng(0).normal(size=len(DOSES))


def ends_of(data, formula, **params):
    rows = fit(data, reported=True, formula=formula, **params).summarize(data).coefficients
    return {row.term: (row.lower, row.upper) for row in rows}


def test_a_dose_response_curve_agrees_with_r():
    rows = pd.read_csv(FOLDER / "dose_long.csv").query("compound == 'B'")
    found = ends_of(rg.Data(rows[["dose"]], rows.viability), LAWS["Logistic (4PL)"].formula)
    assert found["ec50"] == pytest.approx((0.91004438e-7, 1.2322818e-7), rel=1e-3, abs=0)
    assert found["hill"] == pytest.approx((0.97236205, 1.3086049), rel=1e-3)
    assert found["initial"] == pytest.approx((97.31610357, 102.4547095), rel=1e-3)


def test_weighted_lopsided_ends_agree_with_brute_force():
    x, y = np.loadtxt(FOLDER / "few_points.csv", delimiter=",", skiprows=1).T
    roots = np.sqrt(weights := np.linspace(1, 2, 6))

    def least(k):
        return 2 * least_squares(lambda top: roots * (y - top * (1 - np.exp(-k * x))), 18).cost

    data = rg.Data(x[:, None], y, weights)
    model = fit(data, formula="top*(1-exp(-k*x))")
    limit = model.rss * (1 + stdtrit(4, 0.975) ** 2 / 4)
    wanted = [brentq(lambda k: least(k) - limit, model.values[1], far) for far in (0.01, 20)]
    assert ends_of(data, "top*(1-exp(-k*x))")["k"] == pytest.approx(wanted, rel=1e-3)


def test_an_ec50_beyond_the_doses_is_open_above_and_never_negative():
    data = rg.Data(DOSES[:, None], 100 / (1 + DOSES / 5e-5) + 4 * (-1) ** np.arange(len(DOSES)))
    lower, upper = ends_of(data, LAWS["Logistic (3PL)"].formula)["ec50"]
    assert 0 < lower < 5e-5 and upper == math.inf
    assert ends_of(data, LAWS["Logistic (3PL)"].formula, intervals="linearised")["ec50"][0] < 0
    bounded = [{"name": "ec50", "upper": 1e-3}]
    assert ends_of(data, LAWS["Logistic (3PL)"].formula, parameters=bounded)["ec50"][1] == 1e-3


def test_a_long_table_is_profiled_on_a_sample_with_much_the_same_ends(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 6_000)
    data = rg.Data(x[:, None], x / (2 + x) + rng.normal(0, 0.2, len(x)))
    sampled = ends_of(data, LAWS["Michaelis-Menten"].formula)["km"]
    monkeypatch.setattr(profile, "PROFILE_ROWS", len(x))
    assert sampled == pytest.approx(ends_of(data, LAWS["Michaelis-Menten"].formula)["km"], rel=0.02)
    assert sampled != pytest.approx(
        ends_of(data, LAWS["Michaelis-Menten"].formula, intervals="linearised")["km"], rel=0.05
    )


def test_only_the_reported_fit_is_profiled(monkeypatch):
    calls, real = [], fitting.CurveModel.with_profiles
    monkeypatch.setattr(fitting.CurveModel, "with_profiles", lambda *a: calls.append(1) or real(*a))
    frame = pd.DataFrame({"dose": DOSES, "y": 100 / (1 + DOSES / 1e-7) + NOISE})
    found = rg.fit(frame, "y", "dose", method="curve", preset="3PL", cv=3).to_dict()
    assert found["cv"] and calls == [1]


@pytest.mark.parametrize("bend", [-0.003, 0.002])
def test_a_rate_passes_through_zero_if_a_straight_line_fits(bend):
    x = np.linspace(1, 10, len(NOISE))
    noise = NOISE - np.polyval(np.polyfit(x, NOISE, 2), x)
    y = 2 * x + bend * x**2 + 0.3 * noise

    def least(k):
        return np.linalg.lstsq(np.column_stack([np.expm1(k * x), x**0]), y)[1][0]

    data, formula = rg.Data(x[:, None], y), "a*exp(k*x) + c"
    limit = fit(data, formula=formula).rss * (1 + stdtrit(17, 0.975) ** 2 / 17)
    wanted = [brentq(lambda k: least(k) - limit, side * 1e-6, side) for side in (-1, 1)]
    assert ends_of(data, formula)["k"] == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize("layout", ["alone", "shared", "own"])
@pytest.mark.parametrize("formula", ["a*exp(k*x) + c", "a*(exp(k*x) - 1) + c"])
@pytest.mark.parametrize(("scatter", "bend"), [(0.3, 0), (0.3, 1e-7), (3e-3, 0), (3e-3, 4e-5)])
def test_a_line_that_is_straight_to_rounding_never_shows_a_rate(layout, formula, scatter, bend):
    """Its terms cancel so far that k may have no interval, but never one that leaves out 0."""
    x = np.repeat(np.arange(1.0, 7), 2)
    y = 2 * x + 1 + np.resize([scatter, -scatter], 12) + bend * x**2
    columns, settings, n_copies = {"x": x, "y": y}, [], 1
    if layout != "alone":
        columns = {"x": np.tile(x, 2), "y": np.tile(y, 2), "g": np.repeat(["a", "b"], 12)}
        settings = [{"name": "k" if layout == "shared" else "c", "shared": True}]
        n_copies = 2 if layout == "shared" else 1
    params = {"formula": formula, "parameters": settings}
    group = "g" if settings else None
    report = rg.fit(columns, "y", "x", method="curve", params=params, group=group).report
    summary = next(iter(report.own_reports.values())).summary
    rate = next(row for row in summary.coefficients if row.term == "k")
    if rate.std_error is None:
        assert bend < 1e-6 and any("“k”" in text for text in summary.warnings)
    elif layout == "own":
        assert rate.lower < 0 < rate.upper
    else:  # to second order it is a parabola, whose x² has k times half the slope
        design, df = np.vander(x, 3), 12 * n_copies - 2 * n_copies - 1
        error = math.sqrt(12 * scatter**2 / df * np.linalg.inv(design.T @ design)[0, 0])
        wanted = bend + stdtrit(df, 0.975) * error * np.array([-1, 1])
        assert (rate.lower, rate.upper) == pytest.approx(wanted, rel=0.01)
