"""The Formula method with no starts. `benchmarks/curves.py` has the long form of these."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.curves import fit, reaches_the_optimum, solves_unaided
from tests.test_answers import FOLDER

import regress_core as rg
from regress_core.expressions.calculus import evaluate
from regress_core.solvers.curve import LAWS

RNG = np.random.default_rng


def values_of(model):
    return dict(zip(model.formula.parameters, model.values, strict=True))


@pytest.mark.parametrize(
    "law", [law for law in LAWS.values() if len(law.parameters) <= 8], ids=lambda law: law.name
)
def test_a_random_curve_of_each_law_is_found(law):
    assert reaches_the_optimum(law, seed=0)


@pytest.mark.parametrize(
    "problem", ["ENSO", "Gauss3", "Hahn1", "MGH09", "MGH10", "MGH17", "Thurber"]
)
def test_hard_nist_problems_need_no_starts(reference_data, problem):
    assert solves_unaided(reference_data / "nist" / "nonlinear" / f"{problem}.dat")


def test_a_dip_a_few_rows_wide_in_a_long_scan():
    x = RNG(0).uniform(0, 1000, 50_000)
    y = 5 - 2 / (1 + ((x - 712.3) / 0.1) ** 2) + RNG(1).normal(0, 0.1, len(x))
    found = values_of(fit(rg.Data(x[:, None], y), formula="b + a / (1 + ((x - m) / w)^2)"))
    assert found["m"] == pytest.approx(712.3, abs=0.03)
    assert found["w"] == pytest.approx(0.1, rel=0.2)


def test_a_slow_wave_in_a_few_uneven_rows_is_not_taken_for_a_fast_one():
    for seed in range(5):
        x = RNG(seed).uniform(0, 10, 12)
        y = np.sin(x) + RNG(seed).normal(0, 0.25, len(x))
        found = values_of(fit(rg.Data(x[:, None], y), formula=LAWS["Sine"].formula))
        assert found["frequency"] * np.ptp(x) < len(x) / 2


def test_like_terms_come_in_order():
    x = np.linspace(0, 10, 80)
    data = rg.Data(x[:, None], np.exp(-0.2 * x) + 3 * np.exp(-2 * x))
    found = values_of(fit(data, formula="a*exp(-x/s) + b*exp(-x/t)"))
    assert found == pytest.approx({"a": 3, "s": 0.5, "b": 1, "t": 5})
    found = values_of(fit(data, formula=LAWS["Two-phase decay"].formula))
    assert (found["k_fast"], found["k_slow"]) == pytest.approx((2, 0.2))


def test_a_law_in_unix_time_shows_its_origin_unless_told_not_to():
    x = 1.7e9 + np.linspace(0, 3600, 40)
    data = rg.Data(x[:, None], 1 + 4 * np.exp(-(x - 1.7e9) / 900))
    model = fit(data, formula=LAWS["Exponential decay"].formula)
    summary = model.summarize(data)
    assert values_of(model) == pytest.approx({"a": 4, "k": 1 / 900, "plateau": 1})
    assert evaluate(summary.equation, [x]) == pytest.approx(data.y)
    assert "from 1700000000" in summary.notes[0]
    assert fit(data, formula=LAWS["Exponential decay"].formula, origin="zero").origin == 0


def test_groups_that_share_a_parameter_measure_x_alike():
    years = np.append(np.arange(1990, 2010), np.arange(2000, 2020))
    frame = pd.DataFrame({"year": years, "site": np.repeat(["a", "b"], 20)})
    frame["n"] = 7 * np.exp(0.1 * (years - 1990)) + RNG(0).normal(0, 0.01, 40)
    shared = {"parameters": [{"name": "a", "shared": True}]}
    found = rg.fit(
        frame, "n", "year", group="site", method="curve", preset="Exponential growth", params=shared
    )
    for group in found.to_dict()["groups"]:
        assert [row["estimate"] for row in group["coefficients"]] == pytest.approx(
            [7, 0.1], rel=0.01
        )
        assert group["metrics"]["rmse"] < 0.02


def test_a_fold_with_no_minimum_does_not_predict_an_explosion():
    table = np.loadtxt(FOLDER / "few_points.csv", delimiter=",", skiprows=1)
    data = rg.Data(table[:, :1], table[:, 1])
    for row in range(len(table)):
        model = fit(data.take(np.arange(len(table)) != row))
        assert abs(model.predict(data.x[[row]])[0] - data.y[row]) < 3 * np.ptp(data.y)
