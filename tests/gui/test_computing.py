"""Computed columns, filters and reuse, as a user drives them."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from tests.driver import LEFT, wait_for

from regress_gui.panels.columns.compute_dialog import ComputeDialog
from regress_gui.shell.files.applying import ApplyDialog

CTRL = Qt.KeyboardModifier.ControlModifier


def write(path, slope):
    x = np.arange(1.0, 21)
    pd.DataFrame({"x": x, "y": slope / x + 0.01 * np.sin(5 * x)}).to_csv(path, index=False)
    return path


def slope_of(path, low, high):
    rows = pd.read_csv(path).query(f"{low} <= x <= {high}")
    return pytest.approx(np.polyfit(1 / rows.x, rows.y, 1)[0])


def test_compute_filter_reload_keep_and_fit_many(app, tmp_path):
    first, second = write(tmp_path / "a.csv", 3), write(tmp_path / "b.csv", 7)
    app.drop(first)
    box, canvas = app.panels.columns.filter, app.tabs.fit.canvas
    assert not box.isVisible()
    app.press("Filter, weight or compute")
    app.type(box, "z > 2")
    assert "▸z" in box.error.text() and app.report.counts.used == 20
    app.type(box, "x > 2")
    assert app.report.counts.filtered == 2 and not box.error.isVisible()

    start, end = (canvas.chart.viewport.locate(x, 1).toPoint() for x in (15.5, 4.5))
    QTest.mousePress(canvas.viewport(), LEFT, CTRL, start)
    QTest.mouseMove(canvas.viewport(), end)
    QTest.mouseRelease(canvas.viewport(), LEFT, CTRL, end)
    app.settle()
    where = box.text()
    assert where == app.document.analysis.where and app.report.counts.used == 11
    (faint,) = (item.layer for item in canvas.chart.scatters if item.layer.faint)
    assert faint.x.tolist() == [1, 2, 3, 4, 16, 17, 18, 19, 20]
    rows, ink = app.panels.table.rows, Qt.ItemDataRole.ForegroundRole
    wait_for(lambda: rows.data(rows.index(3, 0), ink) is not None)
    assert rows.data(rows.index(4, 0), ink) is None

    app.press("Compute a column…")
    dialog = app.dialog(ComputeDialog)
    QTest.keyClicks(dialog.name, "r")
    app.type(dialog.expression, "1/r")
    assert "r → r" in dialog.error.text()
    app.type(dialog.expression, "2/x")
    app.tick_predictor("r")
    app.tick_predictor("x")
    app.choose_for_column("r", "Expression")
    app.type(app.dialog(ComputeDialog).expression, "1/x")

    def slope():
        return app.report.summary.coefficients[1].estimate

    assert slope() == slope_of(first, 5, 15)
    app.show("Predict")
    typed = app.panels.predict.typed
    assert list(typed.inputs) == ["x"] and np.isfinite(typed.answer.value.predicted[0])

    write(first, 5)
    app.menu("Reload")
    assert slope() == slope_of(first, 5, 15)

    app.document.select(np.array([7]))
    app.menu("Exclude")
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n3,4\n")
    app.drop(first, tmp_path / "bad.csv", second)
    many = app.dialog(ApplyDialog)
    assert many.status.text() == "2 fitted, 1 failed"
    assert many.batch.rows[2]["r"] == slope_of(second, 5, 15)
    app.click(many.export)
    app.give_file(tmp_path / "fits.csv")
    assert pd.read_csv(tmp_path / "fits.csv").file.tolist() == ["a.csv", "bad.csv", "b.csv"]
    many.close()
    app.drop(*[second] * 2_000, wait=False)
    many = app.dialog(ApplyDialog)
    wait_for(lambda: many.batch.files)
    app.click(many.stop)
    assert "not reached" in many.status.text() and many.export.isEnabled()
    many.close()

    app.drop(second)
    app.answer("Discard")
    assert not box.isVisible()
    app.press("Keep the analysis")
    assert slope() == slope_of(second, 5, 15) and box.text() == where
