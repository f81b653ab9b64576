import numpy as np
import pytest

import regress_core as rg
from regress_core.contract.views import Line
from regress_core.figures import draw_fit
from regress_core.project.style import FigureStyle

DOSES = {"A": [0, 1, 2, 4, 8], "B": [4, 8, 16, 32, 64]}


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_each_curve_spans_its_own_rows_and_each_pin_has_its_own_colour(scale):
    dose = np.concatenate(list(DOSES.values())).astype(float)
    table = {"dose": dose, "drug": np.repeat(list(DOSES), 5), "y": dose + np.cos(dose)}
    fit = rg.fit(table, target="y", group="drug").fit
    plot, _ = draw_fit(fit, None, [("one", fit), ("two", fit)], FigureStyle(x_axis=scale))
    lines = {layer.label: layer for layer in plot.layers if isinstance(layer, Line)}
    first, second = lines["drug = A"].x, lines["drug = B"].x
    assert (np.nanmin(second), np.nanmax(second), np.nanmax(first)) == pytest.approx((4, 64, 8))
    assert np.nanmin(first) < 1
    assert len({line.color for line in lines.values()}) == 4


@pytest.mark.parametrize(("n_groups", "n_drawn"), [(12, 12), (17, 8)])
def test_a_dozen_groups_are_all_drawn(n_groups, n_drawn):
    x = np.tile([1.0, 2, 3], n_groups)
    table = {"x": x, "g": np.repeat(np.arange(n_groups), 3), "y": x**2}
    plot, _ = draw_fit(rg.fit(table, target="y", group="g").fit, None, [], FigureStyle())
    assert sum(isinstance(layer, Line) for layer in plot.layers) == n_drawn
