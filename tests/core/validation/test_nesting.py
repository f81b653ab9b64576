"""Models side by side: their tests against statsmodels, their names, and their scores."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats

import regress_core as rg
from regress_core.base.task import Task
from regress_core.export.side_by_side import side_by_side_tables
from regress_core.host.registry import default_registry
from regress_core.project.model_names import distinct_name
from regress_core.validation import held_out
from regress_core.validation.compare import analyses_for_all, compare
from regress_core.validation.validate import cross_validate

PAY = pd.read_csv(Path(__file__).parents[2] / "data" / "answers" / "pay.csv")
SMALL, LARGE = "school + sector", "school + tenure + sector*member"


def terms(text, method="multivariate", **params):
    return method, {"terms": text, "errors": "classical", **params}


def last_test(frame, *methods, target="y", **choices):
    found = rg.compare(frame, target, methods=methods, cv=2, **choices)
    return found.to_dict()["nested_tests"][-1]


def figures(test):
    return test["statistic"], test["df"], test["p_value"]


def table(n=60):
    rng = np.random.default_rng(1)
    x, z = rng.uniform(1, 5, (2, n))
    mean = 0.5 + 5 * np.exp(-0.6 * x)
    columns = {"x": x, "z": z, "y": mean + rng.normal(0, 0.2, n), "k": rng.poisson(mean)}
    return pd.DataFrame(columns)


def test_terms_get_the_f_test_or_walds():
    small, large = (smf.ols(f"np.log(pay) ~ {each}", PAY) for each in (SMALL, LARGE))
    choices = {"target": "pay", "transforms": {"pay": "log"}}
    found = last_test(PAY, terms(SMALL), terms(LARGE), **choices)
    f, p, df = large.fit().compare_f_test(small.fit())
    assert found["test"] == "F" and figures(found) == pytest.approx((f, df, p), rel=1e-8)

    added = [name not in small.exog_names for name in large.exog_names]
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": PAY.firm.factorize()[0]}}
    for errors, options in (("hc3", {"cov_type": "HC3"}), ("cluster", clustered)):
        roles = {"cluster": "firm"} if errors == "cluster" else {}
        found = last_test(PAY, terms(SMALL), terms(LARGE, errors=errors), **choices, **roles)
        wald = large.fit(**options, use_t=True).f_test(np.eye(len(added))[added])
        assert found["test"] == f"Wald, {errors}"
        assert figures(found) == pytest.approx((wald.fvalue, sum(added), wald.pvalue), rel=1e-8)


def test_nesting_goes_by_what_the_models_can_fit_not_by_their_names():
    frame = table(3_000)  # enough to be sketched
    line, cubic = (sm.OLS(frame.z, np.vander(frame.x, width)).fit() for width in (2, 4))
    f, p, df = cubic.compare_f_test(line)
    for small in (terms("x"), ("curve", {"formula": "a + b*(x - 3)"})):
        found = last_test(frame, small, terms("poly(x, 3)"), target="z", features="x")
        assert figures(found) == pytest.approx((f, df, p), rel=1e-6)
    for small, large, reason in [
        (terms("log(x)"), terms("poly(x, 3)"), "neither is a special case"),
        (("curve", {"formula": "a*x + 3"}), terms("x + x^2", intercept=False), "neither"),
        (terms("x + x^2"), terms("poly(x, 2)"), "the same model"),
        (terms("x"), ("ridge", {"terms": "x + z"}), "lacks the standard errors"),
        (terms("x"), terms("x + z", "robust"), "differ in their loss"),
    ]:
        found = last_test(table(), small, large)
        assert reason in found["reason"] and found["p_value"] is None


def test_counts_get_the_likelihood_ratio():
    frame = table()
    small, large = (smf.poisson(f"k ~ {each}", frame).fit(disp=0) for each in ("x", "x*z"))
    gain = 2 * (large.llf - small.llf)
    models = (terms(each, "glm", family="poisson") for each in ("x", "x*z"))
    found = last_test(frame, *models, target="k")
    assert figures(found) == pytest.approx((gain, 2, stats.chi2.sf(gain, 2)), rel=1e-7)


def test_a_formula_nests_those_with_more_of_it_fixed():
    frame = table()

    def fixed(**values):
        rows = [{"name": name, "start": v, "fixed": True} for name, v in values.items()]
        return "curve", {"formula": "a*exp(-b*x) + c", "parameters": rows}

    def rss(curve, start):
        return 2 * optimize.least_squares(lambda p: curve(*p) - frame.y, start).cost

    free = rss(lambda a, b, c: a * np.exp(-b * frame.x) + c, [5, 0.6, 0.5])
    f = (rss(lambda a, b: a * np.exp(-b * frame.x), [5, 0.6]) / free - 1) * 57
    found = last_test(frame, fixed(c=0), fixed(), features="x")
    assert figures(found) == pytest.approx((f, 1, stats.f.sf(f, 1, 57)), rel=1e-5)
    assert "neither" in last_test(frame, fixed(c=0, b=1), fixed(c=0.5), features="x")["reason"]


def test_models_on_different_footings_are_not_tested():
    fit = rg.fit(table(), "y", "x")
    small = fit.result.analysis
    for changes, reason in (
        ({"transforms": {"y": "log"}}, "transforms"),
        ({"weight_rule": "1/x"}, "weights"),
    ):
        large = small.changed(method="basis", params={}, roles=small.roles.changed(**changes))
        models = [("", small), ("", large)]
        *_, found = compare(fit.fit.dataset.table, models, small.validation, beside=[0, 1])
        assert reason in found.side_by_side[1].test.reason


@pytest.mark.parametrize(
    ("terms", "heading"),
    [
        ("school + tenure + sector + member + tenure^2", "(2) = (1) + tenure^2"),
        ("school + sector + member + school^2 + school^3", "(2) school + sector + member"),
    ],
)
def test_a_long_name_gives_way_to_the_added_terms_only_if_the_models_are_nested(terms, heading):
    methods = ["multivariate", ("multivariate", {"terms": terms})]
    features = ["school", "tenure", "sector", "member"]
    estimates, _ = side_by_side_tables(rg.compare(PAY, "pay", features, methods=methods))
    assert estimates.columns[2].title.startswith(heading)


def test_default_names_say_how_the_models_differ():
    found = rg.compare(PAY, "pay", methods=["multivariate", ("multivariate", {"errors": "hc3"})])
    first, second = found.entries
    taken = {first.name: first.analysis.changed(params={"errors": "auto"})}
    assert second.name == f"{first.name}, errors hc3"
    fewer = first.analysis.changed(roles=first.analysis.roles.changed(features=["school"]))
    name = distinct_name(first.name, fewer, taken)
    assert name.startswith(f"{first.name}, without ") and "tenure" in name and "school" not in name


def test_a_model_has_one_score_which_is_found_once(monkeypatch):
    alone = rg.fit(table(), "y", "x", cv="automatic").validate()
    beside = rg.compare(table(), "y", "x", methods=["linear", "basis"])
    assert (beside.label, beside.entries[0].scores.metrics) == (alone.label, alone.metrics)

    fit = rg.fit(table(), "y", "x", method="robust")
    analysis, rows = fit.result.analysis, fit.fit.dataset.table
    first = cross_validate(fit.fit, analysis.validation, Task())
    monkeypatch.delattr(held_out, "_predict_fold")  # any refit now fails
    *_, again = compare(rows, [("", analysis)], analysis.validation, earlier=[first.held_out])
    assert again.entries[0].scores.metrics == first.metrics


def test_try_all_passes_over_what_makes_no_sense():
    def tried(frame, target, features=None, **choices):
        fit = rg.fit(frame, target, features, **choices)
        every = default_registry().methods()
        found = analyses_for_all(fit.fit.dataset.table, fit.result.analysis, every)
        return {analysis.method for _, analysis in found}

    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(700, 76))).add_prefix("c")
    assert not tried(wide, "c75") & {"basis", "curve", "glm", "linear"}
    assert tried(table(), "k", "x") >= {"basis", "curve", "glm", "linear"}
    assert "glm" not in tried(table(), "k", "x", transforms={"k": "log1p"})
