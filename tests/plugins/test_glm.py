"""Generalised linear models, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special

import regress_core as rg
from regress_core.base.errors import InputError
from regress_core.export.sheets import residual_sheet
from regress_core.host.registry import default_registry
from regress_core.solvers.glm import newton
from regress_core.testing import check_method

N = 300
RNG = np.random.default_rng(1)
ROWS = pd.DataFrame({"a": RNG.normal(size=N), "b": RNG.uniform(0, 3, N)})
ETA, SIZE = 0.3 + 0.6 * ROWS.a - 0.3 * ROWS.b, RNG.integers(1, 12, N)
ROWS = ROWS.assign(
    size=SIZE,
    w=RNG.integers(1, 4, N),
    firm=np.arange(N) % 30,
    yes=RNG.binomial(1, special.expit(ETA)),
    events=RNG.binomial(SIZE, special.expit(ETA)),
    calm=RNG.poisson(SIZE * np.exp(ETA)),
    wild=RNG.poisson(SIZE * np.exp(ETA) * RNG.gamma(2, 1 / 2, N)),
    amount=RNG.gamma(3, np.exp(ETA) / 3),
)
X = sm.add_constant(ROWS[["a", "b"]]).to_numpy()
EXPOSURE, TRIALS = {"exposure": "size"}, {"trials": "size"}
FAMILIES = sm.families


def fit(target, rows=ROWS, features=("a", "b"), **choices):
    return rg.fit(rows, target=target, features=list(features), method="glm", **choices)


def peer(target, statistics, **more):
    y = ROWS[target].to_numpy()
    if target == "events":
        return sm.GLM(np.column_stack([y, SIZE - y]), X, FAMILIES.Binomial(), **more)
    if target == "yes":
        return sm.GLM(y, X, FAMILIES.Binomial(), **more)
    if target == "amount":
        return sm.GLM(y, X, FAMILIES.Gamma(FAMILIES.links.Log()), **more)
    theta = statistics.get("theta")
    family = FAMILIES.NegativeBinomial(alpha=1 / theta) if theta else FAMILIES.Poisson()
    return sm.GLM(y, X, family, exposure=SIZE, **more)


def column(document, key):
    return [row[key] for row in document["coefficients"]]


@pytest.mark.parametrize(
    ("target", "roles", "family"),
    [
        ("yes", {}, "binomial"),
        ("events", TRIALS, "binomial"),
        ("calm", EXPOSURE, "poisson"),
        ("wild", EXPOSURE, "negative-binomial"),
        ("amount", {}, "gamma"),
    ],
)
def test_each_family_is_chosen_and_matches_statsmodels(target, roles, family):
    ours = fit(target, roles=roles)
    found = ours.to_dict()
    theirs = peer(target, found["statistics"]).fit(tol=1e-14, atol=0, use_t=family == "gamma")
    assert found["chosen"]["family"] == family and ours.report.choices[0].reason
    assert column(found, "estimate") == pytest.approx(theirs.params, rel=1e-8)
    assert column(found, "std_error") == pytest.approx(theirs.bse, rel=1e-8)
    assert column(found, "p_value") == pytest.approx(theirs.pvalues, rel=1e-5)
    assert found["statistics"]["deviance"] == pytest.approx(theirs.deviance, rel=1e-10)
    assert found["statistics"]["aic"] == pytest.approx(theirs.aic + 2 * (target == "wild"))
    ratios = [[row["lower"], row["upper"]] for row in found["tables"]["ratios"]]
    assert np.array(ratios) == pytest.approx(np.exp(theirs.conf_int()[1:]), rel=1e-7)
    expected = theirs.fittedvalues * (SIZE if target == "events" else 1)
    assert ours.predict(ROWS) == pytest.approx(expected, rel=1e-7)
    residuals = residual_sheet(ours.fit).column("residual").values
    assert residuals == pytest.approx(ROWS[target] - expected, abs=1e-6)
    pearson = ours.fit.model.measure_residuals(ours.fit.dataset.data, ours.fit.fitted)
    assert pearson.values == pytest.approx(theirs.resid_pearson, abs=1e-6)
    leverage = ours.fit.measure_influence(rg.Task()).leverage
    assert leverage == pytest.approx(theirs.get_hat_matrix_diag(observed=False), rel=1e-6)

    weighted = fit(target, roles=roles, weights="w", params={"errors": "classical"}).to_dict()
    theirs = peer(target, weighted["statistics"], var_weights=ROWS.w.to_numpy())
    theirs = theirs.fit(tol=1e-14, atol=0)
    assert column(weighted, "estimate") == pytest.approx(theirs.params, rel=1e-8)
    assert column(weighted, "std_error") == pytest.approx(theirs.bse, rel=1e-8)


def test_theta_is_the_most_likely_and_clustered_errors_match():
    theirs = sm.NegativeBinomial(ROWS.wild.to_numpy(), X, exposure=SIZE)
    alpha = theirs.fit(method="newton", tol=1e-13, start_params=[0.3, 0.6, -0.3, 0.5], disp=0)
    theta = fit("wild", roles=EXPOSURE).to_dict()["statistics"]["theta"]
    assert 1 / theta == pytest.approx(alpha.params[-1], rel=1e-8)
    theirs = peer("yes", {}).fit(tol=1e-14, cov_type="cluster", cov_kwds={"groups": ROWS.firm})
    assert column(fit("yes", cluster="firm").to_dict(), "std_error") == pytest.approx(theirs.bse)


@pytest.mark.parametrize("quick_steps", [0, 8])
@pytest.mark.parametrize(("target", "roles"), [("events", TRIALS), ("wild", EXPOSURE)])
def test_a_warm_start_changes_nothing(monkeypatch, quick_steps, target, roles):
    def figures():
        rows = fit(target, roles=roles, weights="w").fit.summary.coefficients
        return [figure for row in rows for figure in (row.estimate, row.std_error)]

    cold = figures()
    monkeypatch.setattr(newton, "WARM_UP_ROWS", 60)
    monkeypatch.setattr(newton, "QUICK_STEPS", quick_steps)
    assert figures() == pytest.approx(cold, rel=1e-9)


def test_overdispersed_counts_never_get_poissons_errors_unasked():
    assert fit("wild", roles=EXPOSURE, params={"family": "poisson"}).to_dict()["errors"] == "hc3"
    forced = fit("wild", roles=EXPOSURE, params={"family": "poisson", "errors": "classical"})
    assert any("too small" in warning for warning in forced.warnings)


def test_held_out_rows_and_new_rows_use_their_own_exposure():
    ours = fit("calm", ROWS[:200], roles=EXPOSURE, test=ROWS[200:])
    new = ROWS[200:]
    expected = ours.predict(new)
    deviance = FAMILIES.Poisson().deviance(new.calm, expected)
    assert ours.validate().scores.loss.mean == pytest.approx(deviance / new["size"].sum())
    rates = ours.predict_intervals(new[["a", "b"]])
    assert rates.predicted * new["size"].to_numpy() == pytest.approx(expected)
    assert rates.target == "calm / size" and "one unit" in rates.notes[0]
    lower, upper = ours.predict_intervals(new).intervals.prediction
    assert np.mean((lower - 1e-9 <= new.calm) & (new.calm <= upper + 1e-9)) >= 0.93
    assert "size" in ours.predict_intervals(new.assign(size=-1)).warning(0)


def test_two_labels_are_a_target_whose_later_label_is_the_event():
    rows = ROWS.assign(ill=np.where(ROWS.yes, "sick", "fine"), code=ROWS.yes + 1)
    ours = rg.fit(rows, target="ill", features=["a", "b"], cv=5)
    assert ours.to_dict()["method"] == "glm" and "ill=sick" in " ".join(ours.report.notes)
    assert ours.coefficients == fit("yes").coefficients == fit("code", rows).coefficients
    assert ours.validate().scores.loss.title == "Binomial deviance"
    assert str(ours).count("P[ill = sick] = 1/(1 + exp(") == 1
    assert rg.fit(rows, target="yes", features=["a"]).to_dict()["method"] == "glm"
    labels = pd.DataFrame({"arm": np.where(ROWS.a > 0, "drug", "none"), "ill": rows.ill})
    assert list(rg.fit(labels).coefficients) == ["intercept", "arm=none"]


def test_separation_is_named_and_spares_the_other_terms():
    rare = np.where((np.arange(N) < 20) & (ROWS.yes == 1), "rare", "common")
    rows = ROWS.assign(kind=rare, split=ROWS.a > 0, zeros=ROWS.calm * (rare == "common"))
    for target in ("yes", "zeros"):
        found = fit(target, rows, ("a", "kind")).to_dict()
        assert any("Separation" in w and "“kind=rare”" in w for w in found["warnings"])
        without = fit(target, rows[rare == "common"], ("a",)).to_dict()
        assert column(found, "std_error")[:2] == pytest.approx(column(without, "std_error"))
        assert column(found, "std_error")[2] is found["tables"]["anova"][1]["f"] is None
        sides = rows.assign(kind=np.where(rare == "rare", "a", np.where(ROWS.a > 0, "b", "c")))
        assert "by “kind=a”." in fit(target, sides, ("a", "kind")).warnings[0]  # the reference
    complete = fit("split", rows, cv=3).to_dict()
    assert "perfectly by “a”." in complete["warnings"][0]
    assert column(complete, "p_value") == [None] * 3


def test_proportions_with_trials_are_shown_the_way_to_counts():
    rows = {"x": [1, 2, 3, 4], "tries": [7, 9, 7, 9], "share": [0.143, 0.333, 0.429, 0.778]}
    how = {"features": ["x"], "method": "glm", "roles": {"trials": "tries"}}
    with pytest.raises(rg.InputError, match="holds proportions"):
        rg.fit(rows, "share", **how)
    computed = rg.fit(rows, "k", compute={"k": "round(share * tries)"}, **how)
    assert computed.coefficients == rg.fit({**rows, "k": [1, 3, 3, 7]}, "k", **how).coefficients


def test_a_fit_that_stops_short_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 1)
    found = fit("yes").to_dict()
    assert "did not converge" in found["warnings"][0] and column(found, "p_value") == [None] * 3


@pytest.mark.parametrize(
    ("values", "family", "roles", "words"),
    [
        (ROWS.calm - 1, "poisson", {}, "cannot be negative"),
        (ROWS.calm - 1, "auto", {}, "cannot be negative"),
        (ROWS.calm + 0.5, "poisson", EXPOSURE, "whole number"),
        (ROWS.calm, "gamma", {}, "above 0"),
        (ROWS.calm, "binomial", {}, "two outcomes"),
        (ROWS.events + 1, "auto", TRIALS, "exceed its trials"),
        (ROWS.a * 2, "auto", {}, "No family suits"),
        (ROWS.calm, "auto", {"exposure": "firm"}, "“firm” must be above 0"),
    ],
)
def test_a_target_that_does_not_suit_is_refused(values, family, roles, words):
    with pytest.raises(InputError, match=words):
        fit("y", ROWS.assign(y=values), roles=roles, params={"family": family})


@pytest.mark.parametrize("target", [None, "yes", "calm"])
def test_the_contract_holds(target):
    data = target and rg.Data(X[:80, 1:], ROWS[target][:80])
    check_method(default_registry().method("glm"), data=data)


def bioassay(dead):
    """Two strains at six doses, with 20 animals at each."""
    strain, dose = np.repeat(["a", "b"], 6), np.tile(np.arange(6.0), 2)
    rows = pd.DataFrame({"strain": strain, "dose": dose, "dead": dead, "n": 20})
    return rows, {"target": "dead", "method": "glm", "roles": {"trials": "n"}}


def binomial_oracle(rows, *columns):
    outcomes = np.column_stack([rows.dead, rows.n - rows.dead])
    design = np.column_stack([np.ones(len(rows)), *columns]).astype(float)
    return sm.GLM(outcomes, design, sm.families.Binomial()).fit(tol=1e-12)


def test_groups_of_counts_are_compared_by_chi_squared():
    rows, choices = bioassay([1, 3, 8, 13, 17, 19, 1, 1, 4, 9, 12, 17])
    overall = rg.fit(rows, group="strain", **choices).to_dict()["tables"]["group_tests"][-1]
    other = rows.strain == "b"
    oracle = binomial_oracle(rows, rows.dose, other, other * rows.dose)
    expected = oracle.wald_test(np.eye(4)[2:], scalar=True).pvalue
    assert (overall["p_value"], overall["residual_df"]) == (pytest.approx(expected), None)


@pytest.mark.parametrize(("animals", "is_found"), [(1, False), (50, True)])
def test_a_pattern_must_exceed_the_scatter_that_counts_have_by_chance(animals, is_found):
    rows, choices = bioassay([2, 4, 8, 12, 16, 18, 3, 5, 7, 10, 13, 15])
    rows[["dead", "n"]] *= animals
    findings = rg.fit(rows, **choices).to_dict()["findings"]
    assert any(each["kind"] == "underfit" for each in findings) == is_found


@pytest.mark.parametrize("one_row_each", [False, True])
def test_an_ld50_has_fiellers_interval(one_row_each):
    rows, choices = bioassay([1, 3, 8, 13, 17, 19, 1, 2, 7, 12, 16, 19])
    oracle = binomial_oracle(rows, rows.dose)
    form = np.outer(oracle.params, oracle.params) - special.ndtri(0.975) ** 2 * oracle.cov_params()
    ends = np.sort(np.roots([form[1, 1], 2 * form[0, 1], form[0, 0]]))
    if one_row_each:
        dead = (np.arange(20) < rows.dead.to_numpy()[:, None]).ravel().astype(int)
        rows, choices = {"dose": np.repeat(rows.dose, 20).to_numpy(), "dead": dead}, {}
    (root,) = rg.fit(rows, features=["dose"], **choices).calibrate(0.5).roots
    assert (root.lower, root.upper) == pytest.approx(ends)
