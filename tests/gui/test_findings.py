import numpy as np
from tests.driver import wait_for


def test_remedies_and_choices_are_buttons_and_single_undo_steps(app, tmp_path):
    rng, x = np.random.default_rng(0), np.repeat(np.arange(1.0, 13), 3)
    y = 30 * x / (2 + x) + rng.normal(0, 0.3, 36)
    np.savetxt(tmp_path / "curve.csv", np.column_stack([x, y]), header="x y", comments="")
    app.drop(tmp_path / "curve.csv")
    result, history = app.panels.result, app.document.history
    assert result.findings.text().startswith("Underfits")
    assert result.coefficients.grid.horizontalHeaderItem(2).text() == "95% from"
    assert result.coefficients.y() < result.findings.y() < result.metrics.y()

    app.click(next(iter(result.findings.buttons.values())))
    assert history.count() == 1 and "Underfits" not in result.findings.text()
    app.press("Hold out apart")
    assert history.count() == 2 and app.document.analysis.validation.repeats == "apart"
    assert "held out apart" in result.validation_choices.texts()[0]

    history.setIndex(0)  # nothing said of the last model outlives it
    assert result.findings.text() == "Checking…" and not result.validation_choices.texts()
    assert result.metrics.horizontalHeaderItem(2).text() == "Validation"
    app.settle()
    assert result.findings.text().startswith("Underfits")

    app.document.set_dragging(True)
    app.document.edit("", app.document.project.with_choices(params={"intercept": False}))
    app.settle()
    assert result.findings.text() == "Checking…"
    app.document.set_dragging(False)
    app.settle()
    assert result.findings.text().startswith("Underfits")


SLOW_TO_REFIT = """
import time
import numpy as np
import regress_core as rg

class Params(rg.Params):
    shift: float = rg.param(0.0, ge=0, le=1)

class Level(rg.Model):
    level: float
    def predict(self, x):
        return np.full(len(x), self.level)

def fit(data, params, task):
    while len(data.y) < 12 and params.shift and not task.draft:  # a refit never ends
        task.progress(0)
        time.sleep(0.005)
    return Level(level=data.y.mean() + params.shift)

@rg.hookimpl
def regress_methods():
    return [rg.Method("test.level", "Level", Params, Level, fit, accepts=rg.Accepts(weights=True))]
"""


def test_sigma_cannot_be_the_weights_and_figures_do_not_wait_for_refits(add_plugin, launch, cases):
    add_plugin("level", SLOW_TO_REFIT)
    app = launch()
    app.drop(cases.parent / "answers" / "sigma_column.csv")
    menu = app.column_menu("sigma")
    weights = next(action for action in menu.actions() if action.text() == "Weights")
    assert not weights.isEnabled() and "1/σ²" in weights.toolTip()
    menu.close()

    app.choose_method("test.level")
    app.set("shift", 0.5, wait=False)
    wait_for(lambda: app.live.has_final_report and app.live.report.analysis.params["shift"])
    wait_for(lambda: not app.panels.result.metrics.is_stale)  # a turn after the plot
    assert app.live.is_pending
    app.drag(app.control("shift").slider, [400, 200, 0])
    assert app.report.analysis.params["shift"] == 0 and app.live.fitted.rows
