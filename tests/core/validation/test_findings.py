"""Each finding on both sides of its threshold, and each remedy applied."""

import json
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import regress_core as rg
from regress_core import cli
from regress_core.diagnostics.checks import check_fit
from regress_core.fitting.run import run
from regress_core.project.validation import Validation
from regress_core.sheet.sheet import Sheet
from regress_core.validation.sweep import sweep
from regress_core.validation.validate import validate


def kinds(checks):
    return [finding.kind for finding in checks.findings]


def found_in(columns, **keywords):
    return kinds(rg.fit(columns, "y", **keywords).checks)


def bent(n_rows, f_ratio):
    """A line, plus a square with this F ratio, plus a ripple that no smooth rival can follow."""
    x = np.linspace(0, 1, n_rows)
    columns = np.column_stack([np.vander(x - 0.5, 6, increasing=True), (-1.0) ** np.arange(n_rows)])
    basis = np.linalg.qr(columns)[0]
    return {"x": x, "y": x + basis[:, 6] + basis[:, 2] * (f_ratio / (n_rows - 3)) ** 0.5}


@pytest.mark.parametrize(("p_value", "found"), [(0.009, True), (0.011, False)])
def test_an_underfit_needs_a_rival_that_is_better_at_one_percent(p_value, found):
    assert ("underfit" in found_in(bent(12, stats.f.isf(p_value, 1, 9)))) == found


@pytest.mark.parametrize(("rmse_ratio", "found"), [(0.945, True), (0.955, False)])
def test_an_underfit_needs_a_rival_that_is_five_percent_closer(rmse_ratio, found):
    assert ("underfit" in found_in(bent(500, 498 / rmse_ratio**2 - 497))) == found


@pytest.mark.parametrize("direction", ["rises", "falls"])
@pytest.mark.parametrize(("rmse_ratio", "found"), [(0.945, True), (0.955, False)])
def test_an_overfit_needs_a_declared_setting_that_validates_five_percent_better(
    fit_columns, direction, rmse_ratio, found
):
    class Params(rg.Params):
        size: int = rg.param(2, ge=1, le=3, flexibility=direction)
        alpha: float = rg.param(0.5, ge=0, le=1)

    class Memory(rg.Model):
        seen: rg.Array
        miss: float

        def predict(self, x):
            return x[:, 0] + np.where(np.isin(x[:, 0], self.seen), 0, self.miss * (-1) ** x[:, 0])

    def fit(data, params, task):
        return Memory(
            seen=data.x[:, 0], miss=params.alpha * (1 if params.size == 2 else rmse_ratio)
        )

    method, x = rg.Method("acme.memory", "Memory", Params, Memory, fit), np.arange(20.0)
    checks = validate(fit_columns({"x": x, "y": x}, method), Validation(scheme="holdout")).checks
    remedies = [remedy.change for finding in checks.findings for remedy in finding.remedies]
    assert remedies == [{"params": {"size": 1 if direction == "rises" else 3}}] * found
    assert "overfit" in checks.checked


@pytest.mark.parametrize(
    ("kind", "figure", "limit"),
    [
        ("outliers", lambda fit: -fit.outlier_test()[0, 2], -0.01),
        ("influence", lambda fit: fit.get_influence().cooks_distance[0][0], 1),
    ],
)
def test_a_row_is_singled_out_where_statsmodels_puts_the_limit(kind, figure, limit):
    x = np.arange(14.0)

    def target(shift):
        return x + np.resize([1, -1], 14) + shift * (x == 0)

    def excess(shift):
        return figure(sm.OLS(target(shift), sm.add_constant(x)).fit()) - limit

    edge = optimize.brentq(excess, 0, 20)
    assert [kind in found_in({"x": x, "y": target(edge * k)}) for k in (0.98, 1.02)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("factor", "found"), [(10.2, True), (9.8, False)])
def test_collinearity_begins_at_a_variance_inflation_of_ten(factor, found):
    columns = np.random.default_rng(0).normal(size=(40, 3))
    a, other, noise = np.linalg.qr(columns - columns.mean(axis=0))[0].T
    b = a * (factor - 1) ** 0.5 + other
    assert ("collinearity" in found_in({"a": a, "b": b, "y": a + noise})) == found


def troubled(trouble):
    rng = np.random.default_rng(1)
    x, z, noise = rng.uniform(1, 10, 60), rng.uniform(1, 10, 60), rng.normal(size=60)
    months = np.datetime64("2020-01-01") + 30 * np.arange(60, dtype="m8[D]")
    return {
        "curve": {"x": x, "y": 30 * x / (2 + x) + noise / 4},
        "square": {"x": x, "z z": z, "y": x + z**2 / 3 + noise},
        "product": {"x": x, "z": z, "y": x * z + noise},
        "season": {"date": months, "y": 2 * np.sin(np.arange(60) * 30 * 2 * np.pi / 365) + noise},
        "line": {"x": x, "y": x + noise},
        "fan": {"x": x**2, "y": x**2 * (5 + noise)},
        "twins": {"x": x, "z": x + z / 20, "y": x + noise},
    }[trouble]


@pytest.mark.parametrize(
    ("trouble", "keywords", "kind", "words"),
    [
        ("curve", {}, "underfit", "curve in “x”"),
        ("curve", {"method": "ridge", "params": {"alpha": 1e3}}, "underfit", ""),
        ("square", {}, "underfit", "curve in “z z”"),
        ("product", {}, "underfit", "interaction of “x” and “z”"),
        ("season", {}, "underfit", "yearly cycle in “date”"),
        ("line", {"method": "basis", "params": {"degree": 12}, "cv": True}, "overfit", "RMSE"),
        ("fan", {}, "uneven_scatter", "grows with “x”"),
        ("twins", {}, "collinearity", "VIF"),
    ],
)
def test_a_remedy_mends_its_finding(trouble, keywords, kind, words):
    regression = rg.fit(troubled(trouble), "y", **keywords)
    [finding] = [each for each in regression.findings if each.kind == kind]
    assert words in finding.text
    analysis = finding.remedies[0].apply(regression.result.analysis)
    mended = run(analysis, Sheet(regression.fit.dataset.table)).fit
    assert kind not in kinds(validate(mended, Validation()).checks)


@pytest.mark.parametrize("mean", [lambda x: np.exp(0.35 * x), lambda x: 10 * x])
@pytest.mark.parametrize("transform", ["log", "sqrt"])
def test_the_transform_offered_is_the_one_that_evens_the_scatter(mean, transform):
    for rng in map(np.random.default_rng, range(3)):
        x = rng.uniform(1, 10, 300)
        y = mean(x) * rng.lognormal(0, 0.3, 300) if transform == "log" else rng.poisson(mean(x))
        [uneven] = [f for f in rg.fit({"x": x, "y": y}).findings if f.kind == "uneven_scatter"]
        assert uneven.remedies[-1].label == f"Fit {transform}(y)"


def test_no_transform_is_offered_for_a_target_of_labels():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 300)
    y = np.where(rng.random(300) < 0.4 * x**2, "yes", "no")
    fit = rg.fit({"x": x, "y": y}, "y", method="linear")
    [uneven] = [each for each in fit.findings if each.kind == "uneven_scatter"]
    assert not uneven.remedies


def test_replicates_show_a_lack_of_fit_that_no_curve_has():
    rng, x = np.random.default_rng(0), np.repeat(np.arange(12.0), 3)
    [finding] = rg.fit({"x": x, "y": x + (-1) ** x + rng.normal(0, 0.2, 36)}).findings
    assert "replicates' own means" in finding.text


def test_a_robust_fit_is_offered_for_outliers_and_is_not_called_underfit():
    columns = troubled("line")
    columns["y"][np.argsort(columns["x"])[-3:]] += 25
    regression = rg.fit(columns, method="basis", params={"degree": 1})
    outliers = next(each for each in regression.findings if each.kind == "outliers")
    select, robust = outliers.remedies
    assert select.rows == outliers.rows and robust.option == "--method robust"
    assert "underfit" not in found_in(columns, method="robust")


def test_each_group_is_checked_by_itself():
    line, curve = troubled("line"), troubled("curve")
    columns = {name: np.append(line[name], curve[name]) for name in line}
    [finding] = [
        each
        for each in rg.fit({**columns, "g": ["A"] * 60 + ["B"] * 60}, "y", group="g").findings
        if each.kind == "underfit"
    ]
    assert finding.text.startswith("“B”: Underfits") and "“A”" not in finding.text


def test_a_remedy_for_one_group_suits_the_others():
    fan, line = troubled("fan"), troubled("line")
    columns = {name: np.append(fan[name], line[name] - 5) for name in fan}
    fit = rg.fit({**columns, "g": ["A"] * 60 + ["B"] * 60}, "y", group="g")
    [uneven] = [each for each in fit.findings if each.kind == "uneven_scatter"]
    assert not uneven.remedies  # each takes positive values, which B lacks


def test_findings_are_alike_in_every_output(tmp_path, capsys):
    path, report = tmp_path / "curve.csv", tmp_path / "report.html"
    np.savetxt(path, np.column_stack([*troubled("curve").values()]), header="x y", comments="")

    def output(*words):
        assert cli.run(["fit", str(path), *words]) == 0
        return capsys.readouterr().out

    document = json.loads(output("--json", "--cv", "5"))
    first, *_ = document["findings"]
    assert document["findings"] == json.loads(output("--json"))["findings"]
    assert document["validation"]["verdict"] == " ".join(f["text"] for f in document["findings"])
    assert first["text"] in output("--report", str(report))
    assert first["text"] in report.read_text("utf-8")
    mended = json.loads(output("--json", *first["remedies"][0]["option"].split()))
    assert "underfit" in mended["checked"]
    assert "underfit" not in [each["kind"] for each in mended["findings"]]


def test_with_no_finding_it_says_only_what_was_checked():
    x = np.arange(20.0)
    plain = rg.fit({"x": x, "y": 0.1 * x + 3}, cv=5).validate().verdict
    assert plain.kind == "good" and "underfitting" in plain.text and "overfit" not in plain.text
    assert "overfitting" in repr(
        rg.fit(troubled("curve"), method="basis", params={"degree": 5}, cv=5)
    )
    assert "underfit" not in rg.fit({"x": [1, 2, 3, 4], "y": [1, 3, 2, 4]}).checks.checked


def test_a_long_table_is_checked_without_its_leverage(fit_columns, noisy, monkeypatch):
    monkeypatch.setattr("regress_core.diagnostics.checks.LEVERAGE_ROWS", 2_500)
    columns = noisy(3_000)
    columns["y"] += columns["a"] ** 2
    columns["y"][7] += 50
    checks = check_fit(fit_columns({**columns, "c": columns["a"] + columns["w"] / 9}))
    assert {"underfit", "outliers", "collinearity"} <= {*kinds(checks)}
    assert "influence" not in checks.checked


def test_memorising_overfits(fit_columns, noisy, neighbours):
    class Declared(rg.Params):
        k: int = rg.param(1, ge=1, le=25, flexibility="falls")

    fit = fit_columns(noisy(200), replace(neighbours, params=Declared))
    assert validate(fit, Validation()).verdict.kind == "overfit"


def test_a_model_that_loses_to_the_mean_is_told_so(fit_columns, noisy):
    verdict = validate(fit_columns(noisy(500), features=("w",)), Validation()).verdict
    assert verdict.kind == "weak" and "than their mean" in verdict.text


def test_no_value_is_recommended_if_none_beats_the_mean(reference_data):
    degrees = sweep(rg.fit(reference_data / "uci" / "triazines.csv").fit, "degree", Validation())
    assert degrees.verdict.kind == "weak" and "is best" not in degrees.verdict.text


def test_a_model_is_not_blamed_before_it_has_converged(fit_columns, noisy):
    short = fit_columns(noisy(200), "gradient-descent", {"step": 1e-4, "max_iterations": 20})
    validated = validate(short, Validation())
    assert not validated.checks.findings and "has not been checked" in validated.verdict.text


def test_with_two_bends_the_remedy_for_the_first_is_no_larger_than_it_needs():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-1, 1, (2, 200))
    fit = rg.fit({"a": a, "b": b, "y": 2 * a**2 + b**2 + 0.1 * rng.normal(size=200)})
    assert [remedy.label for remedy in fit.findings[0].remedies] == ["Add a²"]


@pytest.mark.parametrize("interaction", [0, 3])
def test_an_interaction_is_sought_between_two_categories(interaction):
    drug, diet = np.arange(60) % 2, np.arange(60) % 3
    y = drug + diet + interaction * drug * (diet == 2) + np.random.default_rng(0).normal(size=60)
    columns = {"drug": [f"d{each}" for each in drug], "diet": [f"f{each}" for each in diet], "y": y}
    remedies = [r.label for f in rg.fit(columns).findings for r in f.remedies]
    assert remedies == ["Add drug × diet"] * bool(interaction)
    assert not rg.fit(columns, params={"terms": "drug*diet"}).findings


@pytest.mark.parametrize("interaction", [0, 1.8])
def test_a_logistic_model_is_told_of_an_interaction_that_removes_little_scatter(interaction):
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 1500))
    chance = 1 / (1 + np.exp(1 - a - b + interaction * a * b))
    fit = rg.fit({"a": a, "b": b, "y": (rng.random(1500) < chance) * 1})
    assert [r.label for f in fit.findings for r in f.remedies] == ["Add a × b"] * bool(interaction)
