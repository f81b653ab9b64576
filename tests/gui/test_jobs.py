"""Whole jobs, from the file to the answer."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from tests.driver import wait_for

import regress_core as rg
from regress_core.validation.curves import CurvesSoFar


def test_calibrate_and_read_back_an_unknown(cubic, cases):
    frame = pd.read_csv(cases / "calibration.csv")
    oracle = sm.OLS(frame.response, np.vander((frame.wavelength - 550) / 150, 4)).fit()

    def band(x):
        return oracle.get_prediction(np.vander([(x - 550) / 150], 4)).summary_frame().iloc[0]

    cubic.show("Predict")
    typed = cubic.panels.predict.typed
    cubic.type(typed.inputs["wavelength"], "560")
    assert typed.readout.headline.text() == f"response = {band(560)['mean']:.3f}"
    assert f"{band(560).obs_ci_lower:.2f} to" in typed.readout.details.text()
    cubic.type(typed.inputs["wavelength"], "900")
    assert "wavelength" in typed.readout.warning.text()

    cubic.press("x from a measured y")
    page = cubic.panels.predict.calibrate
    cubic.type(page.measured, "0.8")
    roots = [cells[0].value for cells in page.roots.cells]
    assert page.readout.headline.text() == "wavelength = {:.0f} or {:.0f}".format(*roots)
    assert [band(x)["mean"] for x in roots] == pytest.approx([0.8, 0.8])
    assert band(page.answer.value.calibration.roots[0].lower).obs_ci_lower == pytest.approx(0.8)
    cubic.type(page.measured, "soup")
    assert "soup" in page.banner.text and not page.readout.headline.isVisible()
    cubic.type(page.measured, "500 300 200")
    assert page.sheet.column("response").values.tolist() == [500, 300, 200]
    QGuiApplication.clipboard().setText("first\t0.2\nsecond\t0.8\n")
    cubic.press("Paste")
    assert page.sheet.columns[0].levels == ("first", "second") and not page.measured.text()
    cubic.type(page.measured, " ")
    assert page.sheet is None and not page.banner.isVisible()


def test_find_the_best_degree_for_the_wave(app):
    app.click(app.window.welcome.cards["wave"])
    app.set("degree", 1)
    assert "nderfit" in app.panels.result.findings.text()
    app.show("Tune")
    tune = app.tabs.tune
    sweep = tune.answer.value
    app.click_plot(tune.plots.canvases()[0], 12, sweep.validation.error[11])
    assert app.report.analysis.params["degree"] == 12
    assert "verfit" in app.panels.result.findings.text()
    assert tune.answer.value is sweep  # adopting a value does not repeat the sweep
    app.click(tune.use_best)
    assert 5 <= app.report.analysis.params["degree"] <= 8
    app.pick(tune.vary, "Number of rows (learning curve)")
    assert tune.plots.view.plots[0].x.label.lower().endswith("rows")

    tune.answer.interim = CurvesSoFar(sweep.plot, 3, 10)
    tune.answer.advanced.emit()
    assert tune.plots.view.plots == [sweep.plot] and not tune.dimmer.is_dimmed
    assert tune.plots.view.caption == "3 of 10 folds so far…"


def test_find_the_best_model_for_abalone_save_reopen_and_predict(launch, reference_data, tmp_path):
    frame = pd.read_csv(reference_data / "uci" / "abalone.csv")
    frame.tail(20).iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    app = launch()
    app.drop(reference_data / "uci" / "abalone.csv")
    validation = app.panels.result.validation_form
    app.click(validation.button)
    app.pick(validation.form.controls["scheme"].choice, "Holdout")
    app.show("Compare")
    app.press("Try all methods")
    compare = app.panels.compare
    assert compare.entries[0].analysis.method == "kernel-ensemble"
    assert app.texts(compare.grid)[0][1] == "best"
    app.click_row(compare.grid, 0)
    app.press("Use")
    app.save_as(tmp_path / "abalone.regress")
    expected = rg.load(tmp_path / "abalone.regress").predict(tmp_path / "new.csv")

    again = launch()
    again.drop(tmp_path / "abalone.regress")
    assert again.report.to_dict() == app.report.to_dict()
    again.show("Predict")
    again.press("A file")
    again.press("Choose a file…")
    again.give_file(tmp_path / "new.csv")
    again.press("Save as CSV…")
    again.give_file(tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert written.prediction.tolist() == expected.tolist()
    assert (written.lower < written.prediction).all()


def test_pins_are_drawn_compared_and_sorted(cubic):
    cubic.press("Pin")
    cubic.set("degree", 2)
    labels = [layer.label for layer in cubic.tabs.fit.canvas.plot.layers]
    assert "Polynomial, degree 3" in labels
    cubic.show("Compare")
    compare = cubic.panels.compare
    names = ["Polynomial, degree 3 (pinned)", "Polynomial, degree 2 (current)"]
    assert [row[0] for row in cubic.texts(compare.grid)] == names
    compare.grid.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
    assert [row[0] for row in cubic.texts(compare.grid)] == names[::-1]
    cubic.click_row(compare.grid, 1)
    cubic.press("Unpin")
    assert len(compare.entries) == 1


def test_an_unseen_category_blanks_its_row_alone(app, cases):
    case = next(
        c for c in json.loads((cases / "cases.json").read_text("utf-8")) if "predict_file" in c
    )
    app.drop(cases / case["file"])
    app.show("Diagnostics")
    app.pick(app.tabs.diagnostics.against, "soil")
    assert app.tabs.diagnostics.plots.view.plots[0].x.ticks == ("clay", "loam", "sand")
    app.show("Predict")
    app.press("A file")
    app.press("Choose a file…")
    app.give_file(cases / case["predict_file"])
    page = app.panels.predict.file
    wait_for(lambda: page.sheet)
    expected = [np.nan if value is None else value for value in case["expect_predictions"]]
    assert page.sheet.column("prediction").values == pytest.approx(expected, nan_ok=True)
    assert "2 of 3 rows predicted" in page.caption.text()
