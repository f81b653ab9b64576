"""The list of columns."""

import numpy as np
import pandas as pd
from PySide6.QtTest import QTest
from tests.driver import wait_for

from regress_gui.panels.columns.model import NAME, ROLE


def shown(app, place):
    rows = app.panels.columns.list.rows
    return {c.name: rows.data(rows.index(i, place)) for i, c in enumerate(rows.columns)}


def test_a_wide_table_is_searched_and_its_columns_show_gaps_and_take_roles(app, tmp_path, cases):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (200, 40))).add_prefix("v")
    frame.loc[:4, "v1"] = frame.loc[3:5, "v2"] = frame.loc[9:10, "v3"] = np.nan
    frame.to_csv(tmp_path / "wide.csv", index=False)
    app.drop(tmp_path / "wide.csv")
    columns = app.panels.columns
    assert columns.list.height() > columns.list.height_for(7)
    wait_for(lambda: columns.list.rows.gap_texts(2))
    gaps = [columns.list.rows.gap_texts(row) for row in range(1, 5)]
    assert gaps == [(), ("5 gaps (−3)", "−3"), ("3 gaps (−1)", "−1"), ("2 gaps", "−2")]

    app.click(columns.none)
    QTest.keyClicks(columns.search, "V1")
    app.click(columns.all)
    assert app.report.roles.features == ("v1", *(f"v1{digit}" for digit in range(10)))

    columns.search.clear()
    app.choose_for_column("v39", "Weights")  # which hands the target to the last predictor
    app.choose_for_column("v19", "Logarithm")
    assert (app.report.roles.target, app.report.roles.weights) == ("v19", "v39")
    assert (shown(app, ROLE)["v39"], shown(app, NAME)["v19"]) == ("weights ▾", "log(v19)")
    app.choose_for_column("v19", "x")
    assert (app.report.roles.target, app.report.roles.features[-1]) == ("v18", "v19")
    app.click(columns.more.button)
    app.pick(columns.weights, "Equal")
    assert app.report.roles.weighting is None

    app.drop(cases / "unseen_category.csv")
    app.answer("Discard")
    app.choose_for_column("soil", "sand")
    assert "soil=clay" in [row.term for row in app.report.summary.coefficients]


def test_spectra_open_on_ridge_and_are_predicted_from_a_file(app, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 210))).add_prefix("nm")
    frame.insert(0, "protein", frame.sum(axis=1))
    frame.to_csv(tmp_path / "spectra.csv", index=False)
    app.drop(tmp_path / "spectra.csv")
    assert (app.report.analysis.method, app.report.roles.target) == ("ridge", "protein")
    app.show("Predict")
    typed = app.panels.predict.typed
    assert not typed.inputs and "210 predictors are too many" in typed.readout.details.text()
