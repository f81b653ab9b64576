"""Unknowns in bulk, against one-at-a-time calibration and statsmodels."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regress_core as rg
from regress_core import cli
from regress_core.prediction.predict import predict_values
from regress_core.reading.values.typed import split_numbers

X = np.repeat(np.arange(0.0, 12, 2), 3)
NOISE = np.random.default_rng(0).normal(size=len(X))
LINE = {"x": X, "y": 3 + 2 * X + 0.3 * NOISE}


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"transforms": {"x": "sqrt", "y": "log"}},
        {"weight_rule": "1/y^2"},
        {"method": "basis", "params": {"degree": 2}},
    ],
)
def test_each_row_is_what_it_would_be_alone(choices):
    fit, measured = rg.fit(LINE, "y", **choices), [4.0, 9.5, 21.0]
    found = fit.calibrate_rows({"y": measured}, 0.9, 2)
    for row, y in enumerate(measured):
        (root,) = fit.calibrate(y, 0.9, 2).roots
        figures = found.x[row], found.lower[row], found.upper[row]
        assert figures == pytest.approx((root.x, root.lower, root.upper), rel=1e-9)
    assert not found.out_of_range.any() and not any(found.reasons)


def test_rows_without_one_plain_answer_say_why():
    line = rg.fit(LINE, "y")
    found = line.calibrate_rows({"y": [40, None, line.fit.fitted[-1]]})
    assert found.x[0] == pytest.approx(
        (40 - line.coefficients["intercept"]) / line.coefficients["x"]
    )
    assert found.out_of_range.tolist() == [True, False, False] and "missing" in found.warning(1)
    hill = rg.fit(
        {"x": X, "y": NOISE / 9 - (X - 4) ** 2}, "y", method="basis", params={"degree": 2}
    )
    found = hill.calibrate_rows({"y": [-4, 5, -25]})
    assert np.isnan(found.x[:2]).all() and found.x[2] == pytest.approx(9, abs=0.05)
    assert "More than one" in found.warning(0) and "Out of range" in found.warning(1)
    flat = rg.fit({"x": X, "y": np.tile([-1, 0, 1], 6) + X / 100}, "y")
    assert flat.calibrate_rows({"y": [0.05]}).upper[0] == np.inf


def test_a_file_is_read_by_group_and_keeps_its_identifiers(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    both = pd.concat(
        [pd.DataFrame({"run": g, "x": X, "y": k * LINE["y"]}) for g, k in [("a", 1), ("b", 2)]]
    )
    rg.fit(both, "y", group="run").save("m.regress")
    (tmp_path / "u.csv").write_text("id,run,y\n007,a,10\n008,b,20\n009,c,10\n010,a,3.2\n")
    assert cli.run(["predict", "m.regress", "u.csv", "--inverse"]) == 0
    a, b, c, low = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert a["id"] == "007" and float(a["x"]) == pytest.approx(float(b["x"]))
    assert not c["x"] and "never seen" in c["warning"] and (a["below"], low["below"]) == ("", "LOD")
    assert cli.run(["show", "m.regress", "--limits", "--json"]) == 0
    assert [each["group"] for each in json.loads(capsys.readouterr().out)["limits"]] == ["a", "b"]


def test_limits_and_standard_addition():
    oracle = sm.OLS(LINE["y"], sm.add_constant(X)).fit()
    (limits,) = rg.fit(LINE, "y").limits()
    unit = np.sqrt(oracle.scale) / oracle.params[1]
    assert (limits.lod, limits.loq) == pytest.approx((3.3 * unit, 10 * unit))
    root = limits.standard_addition
    assert root.x == pytest.approx(-oracle.params[0] / oracle.params[1])
    band = oracle.get_prediction([[1, root.lower], [1, root.upper]]).conf_int()
    assert (band[0, 1], band[1, 0]) == pytest.approx((0, 0), abs=1e-9)
    (weighted,) = rg.fit(LINE, "y", weight_rule="1/y^2").limits()
    assert weighted.s == pytest.approx(LINE["y"][:3].std(ddof=1)) and "blanks" in weighted.s_name
    assert not rg.fit(LINE, "y", method="basis").limits()
    assert not rg.fit({**LINE, "x": X + 2000}, "y").limits()


def test_spaces_part_typed_numbers():
    for text in ("500 300 200", "500,300,200", "500, 300; 200", "500\t300\u00a0200"):
        assert split_numbers(text) == ["500", "300", "200"]
    assert split_numbers("1,5 -2 mg 3 × 10^3 0.3,0.4") == ["1,5", "-2 mg", "3 × 10^3", "0.3", "0.4"]
    with pytest.raises(rg.InputError, match="two ways"):
        predict_values(rg.fit(LINE, "y").fit, {"x": "500 300 200"})


@pytest.mark.parametrize("headings", ["OD A,OD B", "Rep 1,Rep 2", "OD,OD"])
def test_readings_side_by_side_are_averaged_and_counted(headings, tmp_path):
    fit = rg.fit({"x": X, "OD A": LINE["y"], "OD B": LINE["y"] - 0.3 * NOISE[::-1]})
    (path := tmp_path / "samples.csv").write_text(f"name,{headings}\np,9,10\nq,,14\nr,,\n")
    found = fit.calibrate_rows(path)
    for row, (mean, readings) in enumerate([(9.5, 2), (14, 1)]):
        (root,) = fit.calibrate(mean, replicates=readings).roots
        figures = (found.x[row], found.lower[row], found.upper[row])
        assert figures == pytest.approx((root.x, root.lower, root.upper))
    assert np.isnan(found.x[2]) and "missing" in found.warning(2)


def test_an_interval_that_reaches_the_least_dose_ends_at_zero():
    table = {"x": X, "y": 5 * X**1.5 / (8 + X**1.5) + 0.1 * NOISE}
    fit = rg.fit(table, method="curve", preset="Hill")
    assert fit.calibrate_rows({"y": [0.05]}).lower[0] == 0
