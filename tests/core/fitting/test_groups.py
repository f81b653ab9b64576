"""Fits by group, against statsmodels and scipy."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import regress_core as rg
from regress_core.export.group_tables import group_table
from regress_core.fitting.fit import fit_dataset
from regress_core.project.validation import Validation
from regress_core.validation.folds import split

DECAY = "a * exp(-k * x) + c"


def decays(labels=("a", "b", "c"), seed=0):
    rng = np.random.default_rng(seed)
    x = np.tile(np.repeat(np.linspace(0, 6, 8), 2), len(labels))
    code = np.repeat(np.arange(len(labels)), 16)
    y = (5 + code) * np.exp(-0.7 * x) + 1 + rng.normal(0, 0.1, len(x))
    frame = pd.DataFrame({"g": np.array(labels)[code], "x": x, "y": y})
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def by_term(fit):
    return {row["term"]: row for row in fit.to_dict()["tables"]["group_tests"]}


def shared(*names):
    return {"formula": DECAY, "parameters": [{"name": name, "shared": True} for name in names]}


@pytest.mark.parametrize("method", ["linear", "ridge", "robust", "curve"])
def test_each_group_is_fitted_as_if_alone(method, tmp_path):
    frame = decays([0.5, 10, 2])
    rg.fit(frame, group="g", method=method).save(tmp_path / "p.regress")
    fit = rg.load(tmp_path / "p.regress")
    assert list(fit.groups) == ["0.5", "2", "10"] and not fit.result.refit_note
    own = frame[frame.g == 2][["x", "y"]]
    alone = rg.fit(own, method=method)
    assert {k: c.estimate for k, c in fit.groups["2"].items()} == pytest.approx(alone.coefficients)
    found = fit.predict_intervals({"x": [1.0, 1.0], "g": [2, 3]})
    assert found.predicted[0] == pytest.approx(alone.predict({"x": [1.0]})[0])
    assert "never seen" in found.warning(1)
    assert fit.calibrate(3, group="2").roots[0].x == pytest.approx(alone.calibrate(3).roots[0].x)


def test_the_tests_of_lines_match_statsmodels():
    import statsmodels.formula.api as smf

    frame = decays()
    fit = rg.fit(frame, group="g", params={"errors": "classical"})
    full = smf.ols("y ~ g * x", frame).fit()
    for term, simpler in {"x": "g + x", "intercept": "g:x", "all": "x"}.items():
        f, p, _ = full.compare_f_test(smf.ols(f"y ~ {simpler}", frame).fit())
        assert (by_term(fit)[term]["f"], by_term(fit)[term]["p_value"]) == pytest.approx((f, p))
    means = smf.ols("y ~ g:C(x)", frame).fit()
    p = fit.to_dict()["statistics"]["lack_of_fit_p"]
    assert p == pytest.approx(means.compare_f_test(full)[1], rel=1e-6, abs=0)

    robust = smf.ols("y ~ g * x", frame).fit(cov_type="HC3")
    wald = robust.f_test("g[T.b]:x = 0, g[T.c]:x = 0").fvalue
    assert by_term(rg.fit(frame, group="g", params={"errors": "hc3"}))["x"]["f"] == pytest.approx(
        wald
    )


def test_shared_parameters_match_one_large_problem():
    frame = pd.concat([decays(), pd.DataFrame({"g": ["d"], "x": [1.0], "y": [4.0]})])
    code = pd.factorize(frame.g, sort=True)[0]

    def curve(x, k, c, *a):
        return np.array(a)[code] * np.exp(-k * x) + c

    values, covariance = optimize.curve_fit(curve, frame.x, frame.y, [1, 1, 5, 5, 5, 5])
    fit = rg.fit(frame, group="g", method="curve", params=shared("k", "c", "typo"))
    found = [fit.groups["b"]["k"], fit.groups["d"]["c"], *(own["a"] for own in fit.groups.values())]
    assert [c.estimate for c in found] == pytest.approx(values, rel=1e-6)
    assert [c.std_error for c in found] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)
    assert list(by_term(fit)) == ["a", "all"] and "“typo”" in fit.warnings[0]

    def rss(k):
        design = np.column_stack(
            [np.eye(4)[code] * np.exp(-k * frame.x.values)[:, None], code >= 0]
        )
        return np.linalg.lstsq(design, frame.y)[1][0]

    for end in (found[0].lower, found[0].upper):
        assert rss(end) / rss(values[0]) - 1 == pytest.approx(
            stats.f.ppf(0.95, 1, 43) / 43, rel=5e-3
        )


def test_a_group_that_fails_is_named_and_the_rest_stands(tmp_path):
    frame = pd.concat([decays(), pd.DataFrame({"g": ["few"] * 2, "x": [1.0, 2], "y": [4.0, 3]})])
    fit = rg.fit(frame, group="g", method="curve", params={"formula": DECAY}, cv=2)
    assert list(fit.groups) == ["a", "b", "c"] and "“few”: Not fitted" in fit.warnings[0]
    assert "only 2 rows" in fit.to_dict()["groups"][3]["error"]
    assert fit.validate().n_rows == 48 and by_term(fit)["a"]["p_value"] < 1e-6
    fit.export_residuals(tmp_path / "r.csv")
    fit.export_coefficients(tmp_path / "c.csv")
    fit.export_report(tmp_path / "r.html")
    residuals, estimates = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("r.csv", "c.csv")
    )
    assert residuals[-1]["status"] == "group not fitted"
    assert [row["group"] for row in estimates] == [*"aaabbbccc"]
    assert "Estimates for each g" in (tmp_path / "r.html").read_text("utf-8")
    assert fit.predict_intervals({"g": ["few"], "x": [1.0]}).warning(0) == "Its group has no fit."
    names = {}
    exec(fit.equation("python"), names)
    assert names["predict"]["b"](2.0) == pytest.approx(fit.predict({"g": ["b"], "x": [2.0]})[0])


@pytest.mark.parametrize("scheme", ["k-fold", "holdout"])
def test_folds_are_spread_within_groups(scheme):
    frame = decays()
    folds = split(
        [rg.fit(frame, group="g").fit.dataset], Validation(scheme=scheme, folds=4, holdout=0.25)
    )
    assert frame.g[folds.fold_of_row == 0].value_counts().tolist() == [4, 4, 4]


def test_inactive_wells_do_not_cost_a_plate_its_errors():
    rng = np.random.default_rng(0)
    well, dose = np.repeat(np.arange(16), 10), np.tile([0, *np.geomspace(1, 1e4, 9)], 16)
    fall = np.where(well % 4, 95, 0) / (1 + (dose / 10 ** rng.uniform(1, 3, 16)[well]) ** 1.1)
    y = np.where(well % 4, 5, 100) + fall + rng.normal(0, 3, len(well))
    ticks = {"parameters": [{"name": name, "shared": True} for name in ("hill", "initial")]}
    ticks["intervals"] = "linearised"
    plate = pd.DataFrame({"well": well, "dose": dose, "y": y})
    fit, without = (
        rg.fit(rows, group="well", method="curve", preset="Logistic (4PL)", params=ticks)
        for rows in (plate, plate[well % 4 > 0])
    )
    for label, own in without.groups.items():
        for name in ("ec50", "hill"):
            found, error = fit.groups[label][name], own[name].std_error
            assert found.estimate == pytest.approx(own[name].estimate, abs=error / 2)
            assert found.std_error == pytest.approx(error, rel=0.2)


def test_an_outlier_does_not_hide_a_difference_between_robust_fits():
    frame = decays()
    frame.loc[0, "y"] = 1e4
    fit = rg.fit(frame, group="g", method="robust", params={"degree": 3})
    assert by_term(fit)["intercept"]["p_value"] < 1e-3
    assert "lack_of_fit_p" not in fit.to_dict()["statistics"]


def test_groups_are_in_counting_order_and_each_has_its_own_range():
    frame = decays(["A10", "A2", "A1"])
    frame = frame[(frame.g != "A2") | (frame.x < 3)]
    fit = rg.fit(frame, group="g")
    assert list(fit.groups) == ["A1", "A2", "A10"]
    found = fit.predict_intervals({"g": ["A1", "A2"], "x": [5.0, 5.0]})
    assert found.extrapolated.tolist() == [False, True] and "group's range" in found.warning(1)
    slope, intercept = np.polyfit(*frame[frame.g == "A2"][["x", "y"]].values.T, 1)
    assert found.predicted[1] == pytest.approx(5 * slope + intercept)


@pytest.mark.parametrize(("sigma", "kind"), [(0.12, "known"), (0.03, "classical")])
def test_shared_parameters_take_absolute_errors_unless_chi_squared_rejects_them(sigma, kind):
    frame = decays().assign(sigma=sigma)
    code = pd.factorize(frame.g, sort=True)[0]

    def curve(x, k, c, *a):
        return np.array(a)[code] * np.exp(-k * x) + c

    values, covariance = optimize.curve_fit(
        curve, frame.x, frame.y, [1, 1, 5, 5, 5], frame.sigma, absolute_sigma=kind == "known"
    )
    fit = rg.fit(frame, group="g", method="curve", params=shared("k", "c"))
    k, figures = fit.groups["a"]["k"], fit.to_dict()
    assert figures["errors"] == kind
    assert k.std_error == pytest.approx(covariance[0, 0] ** 0.5, rel=1e-4)
    quantile = stats.norm.ppf(0.975) if kind == "known" else stats.t.ppf(0.975, 43)
    assert k.upper - k.lower == pytest.approx(2 * quantile * k.std_error, rel=0.01)
    chi_squared = (((frame.y - curve(frame.x, *values)) / sigma) ** 2).sum()
    assert figures["statistics"]["chi_squared"] == pytest.approx(chi_squared)
    pure = ((frame.y - frame.groupby(["g", "x"]).y.transform("mean")) ** 2).sum() / sigma**2
    p = stats.f.sf((chi_squared - pure) / 19 / (pure / 24), 19, 24)
    assert figures["statistics"]["lack_of_fit_p"] == pytest.approx(p)


def test_groups_measure_years_from_one_origin():
    year = np.r_[1990:2005, 2000:2015]
    y = 5 * np.exp(0.1 * (year - 1990)) + np.random.default_rng(0).normal(0, 0.05, 30)
    table = {"g": np.repeat(["a", "b"], 15), "year": year, "y": y}
    fit = rg.fit(table, group="g", method="curve", preset="Exponential growth")
    assert [own["a"].estimate for own in fit.groups.values()] == pytest.approx([5, 5], rel=0.01)


def test_runs_on_different_days_each_start_their_own_clock():
    frame = decays()
    days = frame.assign(x=frame.x + 1.7e9 + 86400 * pd.factorize(frame.g, sort=True)[0])
    ticks = {"parameters": [{"name": "k", "shared": True}]}
    near, far = (
        rg.fit(each, group="g", method="curve", preset="Exponential decay", params=ticks)
        for each in (frame, days)
    )
    for name in ("a", "k"):
        assert far.groups["c"][name].estimate == pytest.approx(
            near.groups["c"][name].estimate, 1e-5
        )
    assert by_term(far)["a"]["f"] == pytest.approx(by_term(near)["a"]["f"], rel=1e-3)


@pytest.mark.parametrize(
    ("method", "params", "n_rows", "cv"),
    [("curve", {"formula": DECAY}, 3, 3), ("linear", {}, 2, 3), ("linear", {}, 2, "leave-one-out")],
)
def test_a_group_that_cannot_spare_a_row_leaves_the_others_validated(method, params, n_rows, cv):
    few = pd.DataFrame({"g": "few", "x": [0.0, 1, 3], "y": [6.0, 3.5, 1.6]})[:n_rows]
    fit = rg.fit(pd.concat([decays(), few]), group="g", method=method, params=params, cv=cv)
    found = fit.validate()
    assert "few" in fit.groups and (found.n_rows, found.failed_groups) == (48, ("few",))
    assert "“few”" in found.verdict.text
    if cv == "leave-one-out":
        rest = rg.fit(decays(), group="g", method=method, cv=cv).validate()
        assert found.metrics.mse == pytest.approx(rest.metrics.mse)


def test_the_tables_of_a_method_are_shown_for_each_group():
    frame = decays().assign(kind=[*"uvw"] * 16)
    how = {"target": "y", "features": ["x", "kind"], "method": "multivariate"}
    (anova,) = (t for t in rg.fit(frame, group="g", **how).report.tables if t.id == "anova")
    alone = rg.fit(frame[frame.g == "b"], **how).to_dict()["tables"]["anova"]
    rows = [row for row in anova.to_rows() if row["group"] == "b"]
    assert [row["f"] for row in rows] == pytest.approx([row["f"] for row in alone])


def test_a_law_of_doses_refuses_their_logarithms():
    frame = decays().assign(x=lambda each: each.x - 9)
    with pytest.raises(rg.InputError, match="Response to log dose"):
        rg.fit(frame, group="g", method="curve", preset="4PL")


def test_a_flat_well_has_no_negative_ec50():
    dose, well = np.tile(1e4 / 3.0 ** np.arange(10), 6), np.repeat(np.arange(6), 10)
    table = {"well": well, "dose": dose, "y": np.random.default_rng(0).normal(100, 3, 60)}
    fit = rg.fit(table, group="well", method="curve", preset="4PL")
    assert min(own["ec50"].estimate for own in fit.groups.values()) >= 0


def test_each_group_shows_its_own_chi_squared():
    frame = decays().assign(sigma=0.5)
    own = frame[frame.g == "b"]
    chi_squared = np.polyfit(own.x, own.y, 1, full=True)[1][0] / 0.25
    rows = group_table(rg.fit(frame, group="g").report).to_rows()
    found = {row["term"]: row["group 1"] for row in rows}
    assert (found["χ²"], found["p of χ²"]) == pytest.approx(
        (chi_squared, stats.chi2.sf(chi_squared, 14))
    )


@pytest.mark.parametrize("kind", ["hc3", "cluster"])
def test_groups_that_share_a_parameter_take_other_kinds_of_error(kind, tmp_path):
    import statsmodels.formula.api as smf

    rng, code = np.random.default_rng(0), np.arange(90) % 3
    x = rng.uniform(1, 10, 90)
    y = code + 2 * x + rng.normal(size=90) * np.array([0.1, 0.1, 2])[code]
    frame = pd.DataFrame({"g": np.array(list("abc"))[code], "x": x, "y": y})
    params = {"formula": "a + b * x", "parameters": [{"name": "b", "shared": True}]}
    if kind == "hc3":
        unasked = rg.fit(frame, group="g", method="curve", params=params).result.fit.summary
        assert unasked.errors == "classical" and "Choose HC3" in unasked.reasons["errors"]
        options, oracle = {"params": {**params, "errors": "hc3"}}, {"cov_type": "HC3"}
    else:
        frame["day"] = np.arange(90) // 4
        options = {"params": params, "cluster": "day"}
        oracle = {"cov_type": "cluster", "cov_kwds": {"groups": frame.day}}
    rg.fit(frame, target="y", group="g", method="curve", **options).save(tmp_path / "p.regress")
    fit, expected = rg.load(tmp_path / "p.regress"), smf.ols("y ~ 0 + g + x", frame).fit(**oracle)
    assert fit.result.fit.summary.errors == kind
    for label, own in fit.groups.items():
        errors = own["a"].std_error, own["b"].std_error
        assert errors == pytest.approx((expected.bse[f"g[{label}]"], expected.bse["x"]))
    band = fit.predict_intervals({"x": [5.0, 5.0], "g": ["a", "c"]}).intervals.prediction
    quiet, loud = band[1] - band[0]
    assert loud > 2 * quiet


def test_wells_searched_side_by_side_reach_what_each_does_alone():
    rng, dose = np.random.default_rng(3), np.repeat(np.append(0, np.geomspace(1e-3, 10, 7)), 2)
    shapes = {  # span, EC50, Hill slope, noise
        "plain": (90, 0.1, 1, 3),
        "flat": (0, 0.1, 1, 3),
        "reversed": (-90, 1, 2, 3),
        "noisy": (90, 0.02, 1, 30),
        "steep": (90, 0.3, 8, 3),
        "short": (90, 0.1, 1, 3),
    }
    wells = {}
    for name, (span, ec50, hill, noise) in shapes.items():
        y = span / (1 + (dose / ec50) ** hill) + rng.normal(0, noise, len(dose))
        columns = {"dose": dose, "y": y, "w": rng.uniform(1, 2, len(dose))}
        wells[name] = pd.DataFrame(columns)[3 * (name == "short") :]
    plate = pd.concat([well.assign(well=name) for name, well in wells.items()])
    options = {"method": "curve", "preset": "Logistic (4PL)", "weights": "w"}
    options["params"] = {"intervals": "linearised"}
    model = rg.fit(plate, "y", "dose", group="well", **options).fit.model
    for name, member in zip(model.labels, model.members, strict=True):
        alone = rg.fit(wells[name], "y", "dose", **options).fit.model
        assert member.rss == pytest.approx(alone.rss, rel=1e-10)
        assert (member.converged, member.settings) == (alone.converged, alone.settings)
        if alone.converged:
            assert member.values == pytest.approx(alone.values, rel=1e-8)


@pytest.mark.parametrize("broken", [False, True])
def test_groups_that_a_shortcut_leaves_are_fitted_one_by_one(broken):
    fit, sizes = rg.fit(decays()[:-1], group="g", method="linear").fit, []
    line = fit.model.method

    def fit_one(data, params, task):
        sizes.append(len(data.y))
        return line.fit(data, params, task)

    def fit_each(groups, params, task):
        models = [line.fit(data, params, task) if len(data.y) == 16 else None for data in groups]
        return models[broken:]

    found = fit_dataset(fit.dataset, replace(line, fit=fit_one, fit_each=fit_each), {})
    assert sorted(sizes) == ([15, 16, 16] if broken else [15])
    assert found.fitted == pytest.approx(fit.fitted)


def test_a_formula_that_pools_a_category_offers_it_as_the_group():
    x = np.tile(np.arange(1.0, 7), 2)
    table = {"x": x, "state": np.repeat(["off", "on"], 6), "y": np.repeat([1, 2], 6) * x / (2 + x)}
    choices = {"method": "curve", "preset": "Michaelis-Menten"}
    pooled, grouped = rg.fit(table, **choices), rg.fit(table, group="state", **choices)
    (remedy,) = next(each for each in pooled.report.choices if each.id == "group").alternatives
    assert remedy.apply(pooled.report.analysis).roles == grouped.report.analysis.roles
    assert all(each.id != "group" for each in grouped.report.choices)


def test_a_two_phase_decay_has_no_growing_phase():
    x = np.linspace(0, 8, 15)
    y = 3 * np.exp(-2 * x) + 2 - 0.5 * np.exp(0.1 * x) + 0.01 * np.cos(7 * x)
    fit = rg.fit({"x": x, "y": y}, method="curve", preset="Two-phase decay").to_dict()
    assert all(row["estimate"] >= 0 for row in fit["coefficients"] if row["term"][0] == "k")


def test_x_is_the_first_predictor_that_varies_within_the_groups():
    subject, time = np.repeat([1, 2, 3], 5), np.tile(np.arange(5.0), 3)
    level = subject * np.exp(-time / 2) + 0.01 * np.cos(3 * time)
    table = {"subject": subject, "weight": 60 + subject, "time": time, "level": level}
    fit = rg.fit(table, group="subject", method="curve", preset="Decay to zero")
    assert fit.groups["2"]["k"].estimate == pytest.approx(0.5, abs=0.01)
    assert not any("taken for labels" in line for line in fit.warnings)


@pytest.mark.parametrize("scatter", [[1, -1] * 4, [0.22, -0.08, 0.1, -0.2, 0.2, -0.1, -0.2, 0.1]])
def test_a_group_whose_fit_has_no_minimum_is_not_tested(scatter):
    x = np.repeat([1.0, 2, 3, 4], 2)
    scatter = np.array(scatter) - np.repeat(np.reshape(scatter, (4, 2)).mean(axis=1), 2)
    frame = pd.concat([decays(), pd.DataFrame({"g": "line", "x": x, "y": 3 * x + scatter})])
    fit = rg.fit(frame, "y", "x", group="g", method="curve", params={"formula": DECAY})
    assert [row["p_value"] for row in by_term(fit).values()] == [None]
    assert "No test: the estimates for “line” are not settled." in str(fit)
