"""A plugin's own tables and views, in the window."""

import pytest
from PySide6.QtGui import QGuiApplication

from regress_core.contract.tables import ResultColumn, ResultTable
from regress_core.export.equations import Equation
from regress_core.host.sources import plugin_folder
from regress_gui.panels.result.equation_box import EquationBox
from regress_gui.widgets.result_table import ResultGrid

PLUGIN = """
import numpy as np
import regress_core as rg

class Params(rg.Params):
    parts: int = rg.param(2, ge=0, le=500)

class Mean(rg.Model):
    parts: int

    def predict(self, x):
        return np.zeros(len(x))

    def summarize(self, data):
        columns = [rg.ResultColumn("part", "Part", "text")]
        columns += [rg.ResultColumn(f"c{i}", f"Column {i}") for i in range(9)]
        rows = [{"part": f"={i}", "c0": i + 1 / 3} for i in range(self.parts)]
        return rg.Summary(tables=[rg.ResultTable("parts", "Parts", columns, rows)] * bool(rows))

    def build_views(self, data, task):
        plots = [rg.Plot(rg.Axis(), rg.Axis(), [rg.Points(data.x[:, 0], data.y)])]
        titled = [rg.View(title, plots) for title in ("Fit", "Test", "Twin", "Twin")]
        return [*titled, rg.View(f"{self.parts} parts", plots, id="fit")]

@rg.hookimpl
def regress_methods():
    return [rg.Method("parts", "Parts", Params, Mean, lambda d, p, t: Mean(parts=p.parts))]
"""


@pytest.fixture
def parts(cubic):
    plugin_folder().mkdir(parents=True, exist_ok=True)
    (plugin_folder() / "parts.py").write_text(PLUGIN, "utf-8")
    cubic.session.reload_plugins()
    cubic.settle()
    cubic.choose_method("parts")
    return cubic


def test_a_models_table_is_filled_when_unfolded_and_copies_at_full_precision(parts):
    card = parts.panels.result.tables["parts"]
    assert card.isVisible() and not card.grid.cells and not card.copy.isVisible()
    parts.click(card.fold.button)
    parts.set("parts", 300)
    assert parts.texts(card.grid)[299][:3] == ["=299", "299.3", "–"]
    assert card.grid.horizontalScrollBar().isVisible()
    copies = {action.text(): action.trigger for action in card.copy.menu().actions()}
    copies["For a word processor"]()
    assert ">299.3</td>" in QGuiApplication.clipboard().mimeData().html()
    assert "\n'=299\t299.3\t" in QGuiApplication.clipboard().text()
    copies["At full precision"]()
    assert QGuiApplication.clipboard().text().splitlines()[1].startswith(f"'=0\t{1 / 3}\t")
    parts.set("parts", 0)
    assert not parts.panels.result.tables


def test_every_view_has_a_tab_and_one_with_an_id_keeps_it(parts):
    tabs = parts.tabs
    titles = [tabs.tabText(index) for index in range(3, tabs.count())]
    assert titles == ["Fit", "Test", "Twin", "Twin", "2 parts"]
    parts.show("2 parts")
    shown = tabs.current
    parts.set("parts", 3)
    assert tabs.current is shown and tabs.tabText(tabs.currentIndex()) == "3 parts"
    parts.menu("Diagnostics")
    parts.panels.show_tab("fit")
    assert tabs.current is tabs.fit


def test_the_coefficients_switch_between_tests_and_intervals(cubic):
    grid = cubic.panels.result.coefficients.grid

    def headings():
        return [grid.horizontalHeaderItem(i).text() for i in range(2, grid.columnCount())]

    assert headings() == ["95% from", "95% to"]
    cubic.press("Tests")
    assert headings() == ["Std. error", "t", "p"]
    grid.copy_as("markdown")  # with the columns of both pages
    assert "| Std. error | t | p | 95% interval |" in QGuiApplication.clipboard().text()


def test_a_long_name_wraps_and_a_long_equation_folds(qtbot):
    grid, box = ResultGrid("Terms", max_rows=5), EquationBox()
    qtbot.addWidget(grid)
    qtbot.addWidget(box)
    columns = [ResultColumn("term", "Term", "text"), ResultColumn("estimate", "Estimate")]
    rows = [{"term": term, "estimate": 1.0} for term in ("a", "sector=office × member=yes")]
    grid.show_table(ResultTable("terms", "Terms", columns, rows))
    grid.setFixedWidth(200)
    grid.show()
    assert grid.rowHeight(1) > grid.rowHeight(0) and not grid.verticalScrollBar().maximum()

    for terms, on_show in ((3, True), (100, False), (3, True)):
        box.show_equation(Equation("y = 1" + " + 2·x" * terms))
        assert box.label.isVisible() == on_show
