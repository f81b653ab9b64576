import json
import subprocess
import sys
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
    QWidget,
)
from tests.driver import wait_for

import regress_core as rg
from regress_core.worker.fitting import SKETCH_ABOVE_ROWS


def test_a_dropped_file_is_a_cubic_in_two_steps_with_the_numbers_of_python(cubic, cases):
    expected = json.loads((cases / "cases.json").read_text("utf-8"))[0]["expect"]
    estimates = [c.estimate for c in cubic.report.summary.coefficients]
    assert estimates == pytest.approx(expected["coefficients"], rel=1e-10)
    assert cubic.figures == rg.fit(cases / "calibration.csv", method="basis").to_dict()
    result = cubic.panels.result
    assert cubic.texts(result.metrics)[1][:2] == ["RMSE", "0.09334"]
    assert result.equation.label.text().startswith("response = −72.216")
    assert "all 30 rows used" in cubic.panels.plots.source.label.text()


def test_one_drag_is_one_undo_and_each_method_keeps_its_settings(cubic):
    steps = []
    cubic.document.changed.connect(lambda: steps.append(weakref.ref(cubic.document.project)))
    cubic.drag(cubic.control("degree").slider, [3, 4, 5])
    assert cubic.report.name == "Polynomial, degree 6"
    assert [step() is not None for step in steps] == [False, False, True]
    cubic.choose_method("ridge")
    assert cubic.control("alpha").automatic.isChecked()
    assert float(cubic.control("alpha").box.placeholderText()) > 0
    cubic.choose_method("basis")
    assert cubic.report.analysis.params["degree"] == 6
    for _ in range(3):
        cubic.menu("Undo")
    assert cubic.report.name == "Polynomial, degree 3"
    assert cubic.control("degree").box.text() == "3"
    cubic.menu("Redo")
    assert cubic.report.name == "Polynomial, degree 6"


def test_bad_parameters_are_named_and_leave_no_result_on_show(cubic):
    for text in ("0", "lots", "nan"):
        cubic.set("degree", text)
        assert "degree" in cubic.panels.method.form.error.text()
        assert cubic.error and not cubic.panels.result.metrics.isVisible()
        assert not cubic.action("Report").isEnabled()
    cubic.set("degree", 30)
    assert "more terms (31) than rows (30)" in cubic.panels.method.form.error.text()
    cubic.set("degree", 2)
    QGuiApplication.clipboard().setText("untouched")
    cubic.set("degree", 4, wait=False)
    cubic.panels.result.coefficients.grid.copy()  # which still shows degree 2
    assert QGuiApplication.clipboard().text() == "untouched"
    cubic.set("degree", 2)
    assert not cubic.error and cubic.report.name == "Polynomial, degree 2"

    cubic.choose_method("gradient-descent")
    cubic.set("step", 5)
    assert "diverge" in cubic.panels.method.form.error.text()
    cubic.show("Descent")
    loss = cubic.tabs.current.figure().plots[1].layers[-1].y
    assert loss[-1] > 30 * loss[0]
    cubic.set("step", 0.01)
    assert cubic.tabs.current.view.caption.startswith("The line at each iteration")


def test_roles_transforms_and_weights_reach_the_fit(app, cases):
    file = cases / "unseen_category.csv"
    app.drop(file)
    assert app.report.analysis.method == "multivariate"
    app.tick_predictor("soil")
    app.choose_method("linear")
    app.tick_predictor("soil")
    assert app.report.analysis.method == "multivariate"  # a line cannot take two predictors
    app.choose_for_column("crop", "Logarithm")
    app.choose_for_column("rain", "Square root")
    app.press("Filter, weight or compute")
    app.pick(app.panels.columns.weights, "1/x")
    same = rg.fit(file, transforms={"crop": "log", "rain": "sqrt"}, weight_rule="1/x")
    assert app.figures == same.to_dict()
    app.choose_for_column("rain", "Not used")
    app.tick_predictor("soil")
    assert "at least one predictor" in app.error


def test_points_are_picked_excluded_and_restored(cubic, cases):
    cubic.click_plot(cubic.tabs.fit.canvas, 410.3, 1.4245)
    assert cubic.document.selection.tolist() == [1]
    cubic.press("Exclude")
    same = rg.fit(cases / "calibration.csv", method="basis", exclude=[1])
    assert cubic.figures == same.to_dict()
    assert "1 excluded" in cubic.panels.plots.source.label.text()
    assert any("line 3" in text for text in cubic.panels.result.warnings.texts())

    table = cubic.panels.table
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    wait_for(lambda: table.rows.order is not None)
    cubic.click_row(table, 28)
    assert cubic.document.selection.tolist() == [1]
    cubic.press("Exclude")
    assert cubic.report.counts.used == 30


def test_the_examples_open_and_can_be_regenerated(app):
    app.click(app.window.welcome.cards["surface"])
    assert app.session.validation.value.n_rows == 400
    app.click(app.tabs.fit.solid)
    assert app.tabs.fit.surface.isVisible()
    app.menu("Wave")
    example = app.panels.columns.example
    app.click(example.button)
    app.type(example.form.controls["size"].box, "200")
    assert app.report.counts.used == 200
    app.type(example.form.controls["size"].box, "1")
    assert "size" in example.form.error.text() and app.report.counts.used == 200


def test_a_formula_gets_a_row_for_each_parameter(app, cases):
    app.drop(cases / "no_intercept.csv")
    app.choose_method("curve")
    app.set("formula", "a * x^n +")
    assert app.panels.method.form.error.isVisible()
    app.set("formula", "a * x^n")
    rows = app.control("parameters")
    assert [cells["name"].text() for cells in rows.cells] == ["a", "n"]
    app.type(rows.cells[1]["start"], "1")
    app.click(rows.cells[1]["fixed"])
    slope = rg.fit(cases / "no_intercept.csv", params={"intercept": False}).to_dict()
    assert app.report.summary.coefficients[0].estimate == pytest.approx(
        slope["coefficients"][0]["estimate"]
    )


def test_many_rows_get_a_marked_preview_and_then_the_exact_fit(app, tmp_path):
    x = np.random.default_rng(0).uniform(size=2 * SKETCH_ABOVE_ROWS)
    np.savetxt(
        file := tmp_path / "many.csv",
        np.c_[x, np.sin(6 * x)],
        "%.6f",
        ",",
        header="x,y",
        comments="",
    )
    seen = []
    app.live.changed.connect(lambda: app.live.fitted and seen.append(app.live.fitted.stage))
    app.drop(file)
    assert seen[0] == "preview" and seen[-1] == "final"
    app.choose_method("basis")
    app.drag(app.control("degree").slider, [3, 4, 5, 6])
    assert app.figures == rg.fit(file, method="basis", params={"degree": 7}).to_dict()
    assert "preview" not in app.panels.result.name.text()


def test_controls_have_names_tooltips_and_keys_and_ignore_the_wheel(cubic):
    kinds = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider)
    for method in cubic.document.methods:
        cubic.choose_method(method)
        for control in cubic.panels.method.form.controls.values():
            assert control.toolTip(), (method, control.field.name)
        before = cubic.document.project
        for widget in cubic.window.findChildren(QWidget):
            own = not widget.objectName().startswith("qt_") and not isinstance(widget, QHeaderView)
            if not (own and widget.isVisible() and isinstance(widget, kinds)):
                continue
            if widget.inherits("QTableCornerButton") or widget.parent().inherits("QTabBar"):
                continue
            assert widget.accessibleName(), (method, widget)
            if not widget.parent().inherits("QToolBar"):  # whose commands are all in the menus
                assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget.accessibleName()
            at, turn = QPointF(5, 5), QPoint(0, -120)
            held = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
            wheel = QWheelEvent(at, at, turn, turn, *held, Qt.ScrollPhase.NoScrollPhase, False)
            QApplication.sendEvent(widget, wheel)
        assert cubic.document.project is before


def test_names_stay_text(app):
    names = ["<b>x</b>", "=1+1"]
    rows = "".join(f"{i}\t{i * i % 7}\t{i + i % 3}\n" for i in range(2, 14))
    QGuiApplication.clipboard().setText("\t".join([*names, "y"]) + "\n" + rows)
    app.menu("Paste table")
    result = app.panels.result
    assert "<b>x</b>" in result.equation.label.text()
    assert result.equation.label.textFormat() == Qt.TextFormat.PlainText
    assert "&lt;b&gt;" in result.coefficients.grid.item(1, 0).toolTip()
    result.coefficients.grid.copy()
    assert "\n'=1+1\t" in QGuiApplication.clipboard().text()
    assert app.window.isWindowModified()  # pasted cells exist nowhere else


def test_the_window_imports_neither_pandas_nor_scipy_nor_a_plugin():
    check = (
        "import sys, regress_gui.shell.application, regress_gui.shell.workspace;"
        "print(sorted({'pandas', 'scipy', 'matplotlib', 'regress_plugins'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"
