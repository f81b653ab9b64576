"""Rows with a missing predictor: passed over, left out or filled."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import regress_core as rg
from regress_core.base.errors import InputError
from regress_core.prediction.predict import predict_values
from regress_core.validation.held_out import plan, predict_held_out

N = 60
RNG = np.random.default_rng(0)
A, B, SOIL = RNG.normal(size=N), RNG.lognormal(size=N), RNG.choice(["clay", "loam"], N)
ROWS = pd.DataFrame(
    {
        "a": np.where(np.arange(N) % 20 == 0, np.nan, A),
        "b": np.where(np.arange(N) % 4 == 1, np.nan, B),
        "soil": pd.Series(SOIL).mask(np.arange(N) % 7 == 2),
        "y": A + B + (SOIL == "loam") + RNG.normal(0, 0.1, N),
    }
)
ALL = ["a", "b", "soil"]
RIDGE = {"method": "ridge", "params": {"alpha": 0.5, "degree": 1, "standardize": False}}


def test_default_predictors_pass_over_the_costliest_and_warnings_name_it_first():
    fit = rg.fit(ROWS)
    assert fit.report.roles.features == ("a",) and "over “b” and “soil”" in fit.warnings[0]
    assert "no value in “b”, “soil” and “a”" in rg.fit(ROWS, features=ALL).warnings[0]
    twins = ROWS.assign(a=A, soil=ROWS.b * 2, c=ROWS.a * 3)  # neither twin costs a row alone
    assert rg.fit(twins, target="y").report.roles.features == ("a", "c")


@pytest.mark.parametrize("cv", [5, "leave-one-out"])
def test_filling_is_learned_in_each_fold(cv):
    fit = rg.fit(ROWS, features=["a", "b"], **RIDGE, cv=cv)
    x, y = ROWS[["a", "b"]].to_numpy(), ROWS.y.to_numpy()

    def peer(rows):
        imputer = SimpleImputer(strategy="median", add_indicator=True)
        return make_pipeline(imputer, Ridge(0.5)).fit(x[rows], y[rows])

    assert fit.predict(ROWS) == pytest.approx(peer(slice(None)).predict(x))
    splits, known = plan(fit.fit, fit.result.analysis.validation, None, rg.Task())
    held_out = predict_held_out(fit.fit, splits, known, rg.Task())
    for fold in splits.folds[:5]:
        own = splits.fold_of_row == fold
        assert held_out[own] == pytest.approx(peer(~own).predict(x[own]))


def test_a_shortcut_fills_a_level_that_its_fold_lacks_as_a_refit_does():
    rows = ROWS.assign(a=A, soil=["peat", *["loam"] * 40, *["clay"] * 19])
    fit = rg.fit(rows, features=["a", "soil"], **RIDGE, cv=5)
    splits, known = plan(fit.fit, fit.result.analysis.validation, None, rg.Task())
    quick, slow = (predict_held_out(fit.fit, splits, each, rg.Task()) for each in (known, None))
    assert len(quick) == N and quick == pytest.approx(slow)


def test_new_rows_with_gaps_or_unseen_labels_are_predicted_and_flagged():
    new = {"a": ["0", "", "0", "0", ""], "b": [1] * 5, "soil": ["clay", "clay", "peat", "", ""]}
    fit = rg.fit(ROWS, features=ALL, method="lasso")
    found = fit.predict_intervals(new)
    assert np.isfinite(found.predicted).all()
    assert np.isnan(predict_values(fit.fit, {"a": "abc", "b": "1", "soil": "clay"}).predicted[0])
    assert found.warning(0) is None and "“a” is missing, so it counts as" in found.warning(1)
    assert "never seen" in found.warning(2) and found.predicted[2] == found.predicted[3]
    dropped = rg.fit(ROWS, features=ALL, method="lasso", gaps="drop").predict(new)
    assert np.isfinite(dropped).tolist() == [True] + [False] * 4


def test_the_choice_is_named_and_reaches_projects_and_scripts(tmp_path):
    def choice(fit):
        return next(each for each in fit.report.choices if each.id == "gaps").to_dict()

    complete = rg.fit(ROWS, features=ALL)
    assert choice(complete)["alternatives"] == ["--gaps fill"]
    filled = rg.fit(ROWS, features=ALL, gaps="fill", params={"terms": "a + log(b) + soil"})
    assert (complete.report.counts.used, filled.report.counts.used) == (len(ROWS.dropna()), N)
    assert {"b=(missing)", "soil=(missing)"} <= filled.coefficients.keys()
    assert choice(filled)["alternatives"] == ["--gaps auto", "--gaps drop"]
    filled.save(tmp_path / "filled.regress")
    assert (
        rg.load(tmp_path / "filled.regress").predict(ROWS).tolist() == filled.predict(ROWS).tolist()
    )
    filled.export_script(tmp_path / "again.py")
    assert "gaps='fill'" in (tmp_path / "again.py").read_text("utf-8")
    with pytest.raises(InputError, match="gaps"):
        rg.fit(ROWS, gaps="guess")


def test_a_small_table_loses_a_few_rows_before_it_loses_a_predictor():
    def kept(n_rows, n_gaps):
        rows = {"a": np.where(np.arange(N) < n_gaps, np.nan, A), "b": B, "y": A + B}
        return rg.fit(pd.DataFrame(rows)[:n_rows]).report.roles.features

    assert kept(8, 1) == kept(20, 5) == kept(60, 6) == ("a", "b")
    assert kept(8, 3) == kept(20, 6) == kept(60, 7) == ("b",)


def test_terms_need_no_word_on_the_columns_that_they_do_not_name():
    assert not rg.fit(ROWS.assign(a=A), target="y", params={"terms": "a + a^2"}).warnings
