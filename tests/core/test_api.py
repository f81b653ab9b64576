import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regress_core as rg


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 5, (40, 3)), columns=["a", "b", "w"])
    return table.assign(y=3 + 2 * table.a + table.b + rng.normal(0, 0.3, 40))


def test_importing_the_package_and_the_cli_is_light():
    code = (
        "import sys, regress_core as rg, regress_core.cli; rg.fit, rg.load\n"
        "print({'pandas', 'scipy', 'PySide6', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_path_a_frame_and_a_mapping_give_the_same_numbers(frame, tmp_path):
    frame.to_csv(tmp_path / "t.csv", index=False)
    first, *others = (
        rg.fit(d).to_dict() for d in (tmp_path / "t.csv", frame, frame.to_dict("list"))
    )
    assert others == [first, first]
    assert (first["method"], first["target"], first["cv"]) == ("multivariate", "y", None)
    assert json.loads(json.dumps(first, allow_nan=False)) == first


def test_weights_transforms_exclusions_and_intervals_match_statsmodels(frame):
    fit = rg.fit(frame, "Y", ["A", "b"], weights="W", transforms={"A": "log"}, exclude=[0, 5])
    kept = frame.drop([0, 5])
    oracle = smf.wls("y ~ np.log(a) + b", kept, weights=kept.w).fit()
    assert list(fit.coefficients.values()) == pytest.approx(list(oracle.params), rel=1e-10)
    expected = oracle.get_prediction(frame, weights=frame.w).conf_int(obs=True, alpha=0.1)
    found = fit.predict_intervals(frame[["w", "b", "a"]], level=0.9).intervals.prediction
    assert np.transpose(found) == pytest.approx(expected, rel=1e-9)


def test_a_mask_excludes_the_rows_where_it_is_true(frame):
    by_mask = rg.fit(frame, exclude=frame.a > 4)
    assert by_mask.coefficients == rg.fit(frame[frame.a <= 4]).coefficients


def test_columns_passed_over_are_in_the_warnings_also_after_saving(frame, tmp_path):
    fit = rg.fit(frame.assign(id=range(1, 41)), cv=5)
    assert any("Passed over “id”" in warning for warning in fit.warnings)
    fit.save(tmp_path / "m.regress")
    assert rg.load(tmp_path / "m.regress").to_dict() == fit.to_dict()


@pytest.mark.parametrize("through", ["pandas", "numpy"])
@pytest.mark.parametrize("options", [{}, {"exclude": [1], "transforms": {"a": "log"}}])
def test_changing_the_frame_afterwards_changes_nothing(frame, tmp_path, through, options):
    array = frame.to_numpy(copy=True)
    shared = pd.DataFrame(array, columns=frame.columns, copy=False)
    fit = rg.fit(shared, weights="w", **options)
    if through == "numpy":
        array[:20] = 7
    else:
        shared.iloc[:20] = 7.0
    fit.save(tmp_path / "m.regress")
    expected = rg.fit(frame, weights="w", **options).to_dict()
    assert fit.to_dict() == rg.load(tmp_path / "m.regress").to_dict() == expected


def test_a_test_table_is_scored_by_the_fit_to_all_training_rows(frame):
    fit = rg.fit(frame[:30], test=frame[30:])
    misses = frame.y[30:] - fit.predict(frame[30:])
    assert fit.to_dict()["cv"]["mse"] == pytest.approx(np.mean(misses**2))


def test_compare_uses_the_same_folds_as_fit(frame):
    comparison = rg.compare(frame, methods=["multivariate", ("ridge", {"alpha": 1e3})], cv=5)
    assert comparison.ranked[0].analysis.method == "multivariate"
    assert comparison.ranked[0].scores.metrics.mse == pytest.approx(
        rg.fit(frame, cv=5).validate().scores.metrics.mse
    )


def test_parameters_are_laid_over_a_preset(frame):
    fit = rg.fit(frame, "y", "a", method="ridge", preset="textbook", params={"standardize": True})
    assert (
        fit.report.analysis.params["standardize"]
        and fit.report.analysis.params["penalize_intercept"]
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"target": "z"}, "“z”"),
        ({"features": []}, "features"),
        ({"method": "magic"}, "magic"),
        ({"params": {"degree": -1}}, "degree"),
        ({"preset": "best"}, "best"),
        ({"weights": np.ones(40)}, "weights"),
        ({"weight_rule": "1/z"}, "1/z"),
        ({"transforms": {"a": "cube"}}, "cube"),
        ({"features": ["a"], "transforms": {"b": "log"}}, "“b”"),
        ({"exclude": [40]}, "40 rows"),
        ({"exclude": [-1]}, "before the first"),
        ({"exclude": [True, False]}, "masks 2 rows"),
        ({"exclude": [1.5]}, "exclude"),
        ({"cv": 1}, "folds"),
        ({"cv": "bootstrap"}, "bootstrap"),
        ({"cv": 5, "test": {"a": [1]}}, "not by both"),
        ({"degree": 3}, "degree"),
    ],
)
def test_bad_arguments_are_named(frame, arguments, named):
    with pytest.raises(rg.InputError, match=named):
        rg.fit(frame, **arguments)


def test_columns_may_be_named_by_an_index_or_an_array():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)), columns=[*"abcy"])
    expected = rg.fit(frame, "y", ["a", "b"]).coefficients
    assert rg.fit(frame, "y", frame.columns[:2]).coefficients == expected
    assert rg.fit(frame, "y", np.array(["a", "b"])).coefficients == expected
    assert rg.fit(frame, features="a", stack=frame.columns[2:]).report.counts.total == 24


def test_the_choice_of_repeats_is_kept_for_a_later_validation(tmp_path):
    x = np.repeat(np.arange(8.0), 3)
    rg.fit({"x": x, "y": x + np.sin(np.arange(24))}, repeats="apart").save(tmp_path / "a.regress")
    loaded = rg.load(tmp_path / "a.regress")
    assert loaded.result.analysis.validation.repeats == "apart" and loaded.validate() is None
