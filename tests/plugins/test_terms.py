"""Chosen terms, their tests, and the predictors that they leave out."""

import json
import runpy
from pathlib import Path

import mpmath
import numpy as np
import pytest

import regress_core as rg
from regress_core.base.task import Task
from regress_core.expressions.calculus import evaluate
from regress_core.expressions.terms import parse_terms, write_terms
from regress_core.figures import draw_fit

DATA = Path(__file__).parent.parent / "data"
FROM_R = json.loads((DATA / "terms" / "answers.json").read_text())
WAGE = "school + tenure + tenure^2 + sector*member"


@pytest.fixture(scope="module")
def pay():
    return rg.read(DATA / "answers" / "pay.csv")


def fit_terms(data, terms, method="multivariate", params=(), **choices):
    classical = {"errors": "classical"} if method == "multivariate" else {}
    params = {"terms": terms, **classical, **dict(params)}
    return rg.fit(data, method=method, params=params, **choices)


def figures(fit, key="estimate"):
    return {row["term"]: row[key] for row in fit.to_dict()["coefficients"]}


def anova(fit):
    return {row["term"]: row for row in fit.to_dict()["tables"].get("anova", ())}


@pytest.mark.parametrize("line", FROM_R)
def test_coefficients_and_type_two_tests_are_those_of_r(pay, line):
    terms, params = line.removeprefix("no intercept: "), {"intercept": "intercept" not in line}
    fit, expected = fit_terms(pay, terms, params=params), FROM_R[line]
    robust = fit_terms(pay, terms, params={**params, "errors": "hc3"})
    found = {
        "estimates": figures(fit).values(),
        "errors": figures(fit, "std_error").values(),
        "f": [row["f"] for row in anova(fit).values()],
        "f_hc3": [row["f"] for row in anova(robust).values()],
    }
    for key, values in found.items():
        assert sorted(values) == pytest.approx(sorted(expected[key]), rel=1e-8), key


def test_a_fit_without_terms_has_the_same_tests(pay):
    chosen = anova(fit_terms(pay, "sector*school", target="pay"))
    plain = fit_terms(pay, "", params={"interactions": True}, features=["sector", "school"])
    assert list(anova(plain)) == list(chosen) == ["sector", "school", "sector × school"]
    for term, row in anova(plain).items():
        assert row == pytest.approx(chosen[term])
    assert not anova(fit_terms(pay, "poly(tenure, 2)"))
    assert list(anova(fit_terms(pay, "sector"))) == ["sector"]


def test_products_far_from_zero_keep_their_digits():
    rng = np.random.default_rng(0)
    year, z = 2000 + 20 * rng.random(40), 1e6 + rng.random(40)
    y = (year - 2010) ** 2 * (z - 1e6) + rng.normal(size=40)
    fit = fit_terms({"year": year, "z": z, "y": y}, "poly(year, 2)*z")
    with mpmath.workdps(80):
        pairs = zip(map(mpmath.mpf, year), map(mpmath.mpf, z), strict=True)
        rows = [[1, a, a * a, b, a * b, a * a * b] for a, b in pairs]
        exact = mpmath.lu_solve(mpmath.matrix(rows), mpmath.matrix(y.tolist()))
    assert list(figures(fit).values()) == pytest.approx([float(c) for c in exact], rel=1e-13)
    x = fit.fit.dataset.data.x
    assert evaluate(fit.fit.summary.equation, x.T) == pytest.approx(fit.fit.fitted, abs=1e-7)


@pytest.mark.parametrize("method", ["multivariate", "robust", "ridge", "lasso"])
def test_terms_survive_equations_folds_projects_and_scripts(pay, method, tmp_path):
    terms = "spline(tenure, 4)*member + log(school):sector + season(school, 5) + school^2:member"
    fit = fit_terms(pay, terms, method, reference={"member": "yes"}, cv=3)
    x, fitted = fit.fit.dataset.data.x, fit.fit.fitted
    assert evaluate(fit.fit.summary.equation, x.T) == pytest.approx(fitted, rel=1e-8)
    assert 0 < fit.to_dict()["cv"]["r_squared"] < fit.to_dict()["metrics"]["r_squared"]
    assert "relevance" in [view.id for view in fit.fit.build_views(Task())]
    fit.save(tmp_path / "pay.regress")
    assert np.array_equal(rg.load(tmp_path / "pay.regress").fit.fitted, fitted)
    fit.export_script(tmp_path / "again.py")
    assert figures(runpy.run_path(str(tmp_path / "again.py"))["fit"]) == figures(fit)


def test_textbook_ridge_penalises_the_raw_products(pay):
    params = {"alpha": 50, "standardize": False, "penalize_intercept": True}
    fit = fit_terms(pay, "school*tenure", "ridge", params)
    school, tenure, y = (pay.column(name).values for name in ("school", "tenure", "pay"))
    x = np.column_stack([np.ones(len(y)), school, tenure, school * tenure])
    expected = np.linalg.solve(x.T @ x + 50 * np.eye(4), x.T @ y)
    assert list(figures(fit).values()) == pytest.approx(expected, rel=1e-8)


def test_a_season_follows_the_calendar_whichever_day_the_rows_start():
    days = np.arange(18_300, 19_400, 7)
    y = 5 + 2 * np.sin(2 * np.pi * days / 365.2425)
    found = figures(fit_terms({"date": days.astype("datetime64[D]"), "y": y}, "season(date)"))
    expected = {"intercept": 5, "sin(date, year)": 2, "cos(date, year)": 0}
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("method", "params"),
    [("multivariate", {"terms": "dose"}), ("curve", {"formula": "a + b*dose"})],
)
def test_predictors_that_are_not_named_play_no_part(method, params):
    dose = np.arange(1.0, 13)
    wanted = {"dose": dose, "y": 2 * dose + np.sin(dose)}
    gappy = {"other": np.where(dose > 8, np.nan, 13 - dose), **wanted}
    fit, alone = (
        rg.fit(table, "y", list(table)[:-1], method=method, params=params, weight_rule="1/x")
        for table in (gappy, wanted)
    )
    assert (fit.to_dict()["features"], fit.to_dict()["n_rows_used"]) == (["dose"], 12)
    assert figures(fit) == figures(alone)
    compared = rg.compare(gappy, "y", ["other", "dose"], methods=[(method, params)])
    assert compared.n_rows == 12
    assert "Left out" not in " ".join(compared.notes)


def test_terms_may_name_a_column_that_was_not_chosen(pay):
    fit = fit_terms(pay, 'pay ~ "school" + member', features=["tenure"])
    assert fit.to_dict()["features"] == ["school", "member"]
    rows = {"id": np.arange(1, 31), "x": np.sin(np.arange(30)), "y": np.cos(np.arange(30))}
    assert "“id”" in " ".join(fit_terms(rows, "x").warnings)
    assert "“id”" not in " ".join(fit_terms(rows, "x + id").warnings)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("school + tenur", r"character 10 .*▸tenur.*Did you mean “tenure”"),
        ("school + pay", "is the target"),
        ("school +", "but the terms end"),
        ("sector^2", "is a category"),
        ("splin(school)", "Did you mean spline"),
        ("factor(school)", "type Category"),
        ("I(school^2)", "Write a power as"),
        ("log(tenure)", "needs values above 0"),
        ("season(school)", "needs a period"),
        ("school - 1", "has a switch"),
        ("(school + tenure)^2", "only a column has a power"),
        ("tenure ~ school", "the target is “pay”"),
        ("__import__('os')", "is not a function"),
        ("(" * 60 + "school", "nested past"),
        ("*".join("abcdefghijklmnopqrstuvwxyz"), "more than 2,000 terms"),
    ],
)
def test_a_mistake_is_pointed_at(pay, terms, message):
    with pytest.raises(rg.InputError, match=message) as caught:
        fit_terms(pay, terms)
    assert caught.value.parameter == "terms"


def test_written_terms_read_back_the_same():
    terms = parse_terms('"a ""b"""*log(c)² + season(d, week, 2):poly(e, 2) + `2x` + spline(f)')
    assert parse_terms(write_terms(terms)) == terms


def test_an_empty_cell_is_named(pay):
    sector, member = pay.column("sector"), pay.column("member")
    cell = (sector.values == sector.levels.index("office")) & (member.values == 1)
    fit = fit_terms(pay, "sector*member", exclude=cell)
    warnings = " ".join(fit.to_dict()["warnings"])
    assert "No row has sector = office with member = yes." in warnings
    assert anova(fit)["sector × member"]["df"] == len(sector.levels) - 2


def test_a_reference_level_changes_the_coefficients_but_not_the_tests(pay):
    first, other = fit_terms(pay, WAGE), fit_terms(pay, WAGE, reference={"sector": "shop"})
    assert figures(other)["sector=farm"] == pytest.approx(-figures(first)["sector=shop"])
    for term, row in anova(first).items():
        assert anova(other)[term] == pytest.approx(row)
    with pytest.raises(rg.InputError, match="has no level “mine”"):
        fit_terms(pay, WAGE, reference={"sector": "mine"})


def test_an_effect_plot_has_a_line_for_each_level_that_it_interacts_with(pay):
    fit = fit_terms(pay, "school*member + tenure + sector").fit
    layers = draw_fit(fit, "effect:school")[0].layers
    lines = {layer.label: layer for layer in layers if isinstance(layer, rg.Line)}
    slopes = [np.polyfit(line.x, line.y, 1)[0] for line in lines.values()]
    estimates = {row.term: row.estimate for row in fit.summary.coefficients}
    assert list(lines) == ["member = no", "member = yes"]
    assert np.diff(slopes) == pytest.approx([estimates["school × member=yes"]])
    for points in (layer for layer in layers if isinstance(layer, rg.Points)):
        line = list(lines.values())[points.color]
        residuals = (fit.dataset.observed - fit.fitted)[points.rows]
        assert points.y - np.interp(points.x, line.x, line.y) == pytest.approx(residuals)
    layers = draw_fit(fit, "effect:tenure")[0].layers
    assert sum(isinstance(layer, rg.Line) for layer in layers) == 1
