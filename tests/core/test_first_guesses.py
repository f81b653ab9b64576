"""What Regress offers unasked for quantal tables and dilution series, and what it holds back."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regress_core as rg
from regress_core import cli
from regress_core.base.term_order import in_level_order
from regress_core.export.tables import estimate_table
from regress_core.fitting.run import run
from regress_core.project.project import Source
from regress_core.project.starting import start_project
from regress_core.sheet.sheet import Sheet

DOSE, DEAD = np.array([1, 2, 4, 8, 12, 16]), np.array([1, 4, 9, 13, 18, 19])
TOTAL = np.array([20, 19, 20, 21, 20, 20])
DILUTIONS = np.repeat(np.append(0, np.geomspace(1e-9, 1e-5, 9)), 3)
NOISE = np.random.default_rng(0).normal(size=len(DILUTIONS))


def opened(columns):
    return start_project(Sheet(rg.read(columns)), Source()).analysis


def response(ec50):
    return 100 / (1 + DILUTIONS / ec50)


def remedy_for(fit):
    (finding,) = (each for each in fit.checks.findings if each.kind == "underfit")
    return finding.remedies[0]


@pytest.mark.parametrize(
    "counts",
    [
        {"Dead": DEAD, "Total": TOTAL},
        {"n": TOTAL, "No. killed": DEAD},
        {"tested": TOTAL, "positive": DEAD, "rate": np.round(100 * DEAD / TOTAL)},
        {"dead": DEAD, "alive": TOTAL - DEAD, "n_trials": TOTAL},
    ],
)
def test_a_quantal_table_is_binomial(counts):
    columns = {"dose": DOSE, **counts}
    oracle = sm.GLM(np.c_[DEAD, TOTAL - DEAD], sm.add_constant(DOSE), sm.families.Binomial()).fit()
    for keywords in ({}, {"method": "glm"}, {"params": {"terms": "dose"}}):
        fit = rg.fit(columns, **keywords)
        assert list(fit.coefficients.values()) == pytest.approx(oracle.params)
    assert opened(columns).roles == fit.result.analysis.roles and opened(columns).method == "glm"


@pytest.mark.parametrize(
    "columns",
    [
        {"price": DOSE, "quantity": DEAD, "total": TOTAL},
        {"day": DOSE, "deaths": DEAD * (DOSE % 4 == 0), "total": np.cumsum(DEAD * (DOSE % 4 == 0))},
        {"day": DOSE, "deaths": DEAD, "total": 100 + 7 * np.cumsum(DEAD)},
        {"age": DOSE, "died": DEAD % 2, "n": TOTAL},
        {"dose": DOSE, "dead": DEAD + 2, "total": TOTAL},
        {"dose": DOSE, "dead": DEAD, "total": TOTAL + 0.5},
        {"dose": DOSE, "dead": DEAD, "infected": DEAD // 2, "total": TOTAL},
        {"dose": DOSE, "dead": DEAD, "total": TOTAL, "weight": DOSE**0.5},
        {"dead": DEAD, "total": TOTAL},
    ],
)
def test_other_totals_are_not_trials(columns):
    assert opened(columns).roles.others == {}


@pytest.mark.parametrize(
    ("dead", "total"),
    [
        ([1, 4, 0, 13, 18, 22], [20, 22, 0, 21, 20, 23]),
        ([2, 10, 25, 40], [50, 49, 48, 46]),
        ([1, 4, 9, 14, 19], [20, 19, 19, 19, 19]),
    ],
)
def test_a_lost_batch_or_a_chance_pattern_does_not_hide_the_trials(dead, total):
    dose, dead, total = DOSE[: len(dead)], np.array(dead), np.array(total)
    outcomes, design = np.c_[dead, total - dead][total > 0], sm.add_constant(dose[total > 0])
    oracle = sm.GLM(outcomes, design, sm.families.Binomial()).fit()
    fit = rg.fit({"dose": dose, "dead": dead, "total": total})
    assert list(fit.coefficients.values()) == pytest.approx(oracle.params)


def test_a_constant_total_is_trials_too():
    roles = opened({"dose": DOSE, "dead": DEAD, "n": np.full(6, 20)}).roles
    assert (roles.target, roles.features, roles.others) == ("dead", ("dose",), {"trials": "n"})


def test_trials_are_named_as_a_choice_and_give_way_to_what_is_asked():
    columns = {"dose": DOSE, "dead": DEAD, "total": TOTAL}
    fit = rg.fit(columns)
    (undo,) = next(c for c in fit.report.choices if c.id == "trials").alternatives
    line = rg.fit(columns, "dead", "dose").result.analysis
    undone = undo.apply(fit.result.analysis)
    assert (undone.method, undone.roles) == ("linear", line.roles)
    assert undo.option == "--target dead --feature dose"
    for keywords in (
        {"method": "multivariate"},
        {"method": "glm", "params": {"family": "poisson"}},
        {"method": "glm", "roles": {"exposure": "total"}},
        {"transforms": {"dead": "log"}},
        {"target": "total"},
    ):
        assert "trials" not in rg.fit(columns, **keywords).report.roles.others
    assert rg.fit(columns, "dead", transforms={"dose": "log"}).report.roles.others
    assert [entry.name for entry in rg.compare(columns).entries] == ["Generalised linear"]


@pytest.mark.parametrize("layout", ["one", "pooled", "grouped"])
def test_one_click_gives_the_ec50s_of_a_dilution_series(layout, tmp_path, capsys):
    ec50s = {"A": 1e-7} if layout == "one" else {"A": 1e-7, "B": 5e-7}
    rows = pd.concat(
        pd.DataFrame({"drug": drug, "dose": DILUTIONS, "y": response(ec50) + NOISE})
        for drug, ec50 in ec50s.items()
    )
    rows.iloc[:, int(layout == "one") :].to_csv(path := tmp_path / "a.csv", index=False)
    fit = rg.fit(path, group="drug" if layout == "grouped" else None)
    remedy = remedy_for(fit)
    report = run(remedy.apply(fit.result.analysis), fit.project.sheet).report()
    found = [own.summary.coefficients for own in report.own_reports.values()]
    found = [row.estimate for own in found for row in own if row.term == "ec50"]
    assert found == pytest.approx(list(ec50s.values()), rel=0.1)
    if layout == "pooled":
        cli.run(["fit", str(path), "--json", *shlex.split(remedy.option)])
        assert len(json.loads(capsys.readouterr().out)["groups"]) == 2


@pytest.mark.parametrize(
    "columns",
    [
        {"x": DILUTIONS, "y": 3e4 * DILUTIONS**0.5 + NOISE},
        {"x": (even := np.linspace(0, 9, 30)), "y": 100 / (1 + (even / 3) ** 3) + NOISE},
    ],
)
def test_the_4pl_is_not_offered_without_a_midpoint_or_a_series(columns):
    assert remedy_for(rg.fit(columns)).change["method"] == "basis"


@pytest.mark.parametrize(
    ("formula", "loose"),
    [("a*b*x + c", "“a” and “b”"), ("v*x/(k + x)", "“v” and “k”"), ("a*x", "")],
)
def test_parameters_that_are_not_determined_get_no_all_clear(formula, loose):
    x = np.linspace(1, 10, 30)
    columns = {"x": x, "y": 2 * x - 0.01 * x**2 + NOISE}
    checks = rg.fit(columns, method="curve", params={"formula": formula}).checks
    assert not checks.findings and bool(checks.all_clear) == (not loose)
    assert loose in checks.sentences[0]


def test_numbered_levels_are_shown_in_order_and_held_as_they_were():
    lots = np.resize([f"L{number}" for number in (1, 2, 3, 10, 11)], 30)
    fit = rg.fit({"lot": lots, "y": NOISE})
    assert list(fit.coefficients)[1:] == ["lot=L10", "lot=L11", "lot=L2", "lot=L3"]
    shown = {row["term"]: row["estimate"] for row in estimate_table(fit.report).rows}
    assert list(shown)[1:] == ["lot=L2", "lot=L3", "lot=L10", "lot=L11"]
    assert shown == pytest.approx(fit.coefficients)
    grouped = rg.fit({"lot": lots, "y": NOISE, "g": np.repeat(["a", "b"], 15)}, "y", group="g")
    assert [row["term"] for row in grouped.report.group_tests.rows][:-1] == list(shown)
    terms = ["x2", "x1", "q2=a", "q1=a", "t=-5 C", "t=-20 C", "t=10 C", "t=2.5 C"]
    assert in_level_order(terms, str) == [*terms[:4], "t=-20 C", "t=-5 C", "t=2.5 C", "t=10 C"]


@pytest.mark.parametrize(("blank", "noise", "said"), [(0.4, 0.05, 0), (6, 0.05, 1), (2, 9, 0)])
def test_a_small_blank_is_no_standard_addition(blank, noise, said):
    x = np.linspace(0, 10, 30)
    (limits,) = rg.fit({"x": x, "y": blank + 2 * x + noise * (NOISE - NOISE.mean())[::-1]}).limits()
    assert sum("standard addition" in line for line in limits.sentences) == said
    assert limits.to_dict()["standard_addition"]["x"] < 0 and "highest" not in limits.to_dict()
