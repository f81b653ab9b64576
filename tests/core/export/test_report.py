"""The report, its methods paragraph, and a fit in a notebook."""

from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import regress_core as rg
from regress_core.contract.model import Summary
from regress_core.export.report.methods import write_methods
from regress_core.sheet.rows import RowSet
from regress_core.sheet.steps import DeleteRows, EditCells
from regress_core.storage.files import save_project

X = np.linspace(1, 9, 40)
NOISE = np.random.default_rng(1).normal(0, 0.1, 40)
DATA = {"x": X, "y": 2 * np.exp(X / 5) + NOISE, "g": np.tile(["a", "b"], 20), "s": 0.1 + X / 900}
DATA["c"] = np.arange(40) // 4
LONG_TERMS = " + ".join(f"season(x, {period})" for period in range(11, 16))
SHARED = {"formula": "a * exp(b * x)", "parameters": [{"name": "b", "shared": True}]}
AWKWARD = {"<b>x</b>": X, "$y$": DATA["y"], "k": np.tile(["<script>", "a&b"], 20)}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data.replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    ("choices", "said", "unsaid"),
    [
        ({}, ["ordinary least squares", "No weights", "t distribution", "not validated"], []),
        ({"sigma": "s", "method": "curve"}, ["weighted nonlinear", "1/σ²"], ["ordinary"]),
        ({"weight_rule": "1/y^2", "cv": 4}, ["weighted least", "fitted y", "4-fold"], ["ordinary"]),
        ({"params": {"errors": "hc3"}}, ["HC3"], ["classical", "automatically"]),
        ({"cluster": "c", "cv": 2}, ["CR1", "each “c” held out whole"], ["classical"]),
        ({"method": "ridge"}, ["chosen by leave-one-out", "no standard errors"], ["Wald"]),
        ({"method": "lasso", "params": {"l1_ratio": 0.5}}, ["elastic net", "AICc"], ["Wald"]),
        ({"method": "robust"}, ["MM-estimation with Tukey"], ["least squares"]),
        ({"method": "robust", "params": {"loss": "huber"}}, [" M-estimation with Huber"], []),
        ({"method": "glm"}, ["maximum likelihood", "Gamma family, log link"], ["least squares"]),
        ({"method": "ridge", "params": {"terms": LONG_TERMS}}, [LONG_TERMS], ["…"]),
        ({"method": "gradient-descent"}, ["gradient descent"], []),
        ({"method": "curve", "group": "g"}, ["2 levels of “g”", "profile-likelihood"], ["Wald"]),
        ({"method": "curve", "params": {"errors": "hc3"}}, ["linearised"], ["profile"]),
        ({"method": "curve", "group": "g", "params": SHARED}, ["with “b” shared"], []),
        ({"method": "ridge", "group": "g"}, ["α = "], ["the method “Ridge”"]),
    ],
)
def test_the_methods_paragraph_follows_the_fit(choices, said, unsaid):
    text = rg.fit(DATA, "y", "x", **choices).methods()
    assert [each for each in said if each not in text] == []
    assert [each for each in unsaid if each in text] == []


def test_nothing_is_claimed_for_a_model_that_says_nothing():
    fit = rg.fit(DATA, "y", "x")
    method = replace(fit.fit.method, title="Acme").describe()
    for coefficients in ((), fit.report.summary.coefficients):
        report = replace(fit.report, summary=Summary(coefficients=coefficients))
        text = write_methods(report, method, None)
        assert "fitted by the method “Acme”" in text
        assert not any(word in text for word in ("squares", "Wald", "classical"))
        assert text.count("does not state") == 2 * bool(coefficients)


def test_the_report_is_whole_self_contained_and_keeps_text_as_text(tmp_path):
    fit = rg.fit(AWKWARD, "$y$", compute={"z": '"<b>x</b>"^2'}, where="z > 2", exclude=[5, 6, 7])
    pin = rg.fit(AWKWARD, "$y$", "<b>x</b>", method="basis", params={"degree": 2}).result.pin()
    lost = replace(pin, name="Lost", analysis=pin.analysis.changed(method="acme.gone"))
    sheet = fit.project.sheet.then(EditCells(column="$y$", rows=RowSet.of([9]), values=(3.25,)))
    sheet = sheet.then(DeleteRows(rows=RowSet.of([20])))
    save_project(replace(fit.project, sheet=sheet, pinned=(pin, lost)), tmp_path / "p.regress")
    fit = rg.load(tmp_path / "p.regress")
    fit.export_report(tmp_path / "r.html")
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert not page.tags & {"b", "script", "link", "svg"}
    assert {address.partition(";")[0] for address in page.addresses} == {"data:image/png"}
    expected = [
        *AWKWARD,
        "k=a&b",
        "<script>",
        "rows 6–8",
        "z > 2",
        "Deleted row 21",
        "Computed “z”",
    ]
    expected += [fit.equation("display"), *fit.warnings, "cross-validation", "Comparison"]
    expected += ["Edited cells", "row 10", "3.25", repr(float(DATA["y"][9]))[:8]]
    expected += [f"Pinned: {pin.name}", "<b>x</b>^2", "acme.gone", "40 rows and 3 columns"]
    assert [text for text in expected if text not in page.text] == []


def test_a_notebook_gets_a_fragment_whose_styles_stay_in_it():
    fit = rg.fit(AWKWARD, "$y$", cv=3)
    ranking = rg.compare(AWKWARD, "$y$", methods=["multivariate", "ridge"], cv=3)
    for shown, expected in ((fit, [*AWKWARD, "95% interval"]), (ranking, ["Ridge", "3-fold"])):
        page = Page(html := shown._repr_html_())
        assert not page.tags & {"style", "script", "link", "html", "body"}
        assert "mathjax_ignore" in html
        assert [text for text in expected if text not in page.text] == []
    assert fit.tables("latex", "coefficients").count(r"\begin{table}") == 1
    with pytest.raises(rg.InputError, match=r"no table “ratios”.*“anova”"):
        fit.tables(only="ratios")


def test_ridge_says_that_its_kind_of_error_is_for_the_bands():
    said = {m: str(rg.fit(DATA, "y", "x", method=m)) for m in ("ridge", "linear")}
    assert "Only the bands use them." in said["ridge"] and "bands" not in said["linear"]
