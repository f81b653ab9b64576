"""A slow validation is seen to advance."""

import re

from tests.driver import wait_for

# Of ten folds of 30 rows, only three ever finish.
PATIENT = """
import itertools, time
import regress_core as rg

fits = itertools.count()

class Mean(rg.Model):
    mean: float

    def predict(self, x):
        return 0 * x[:, 0] + self.mean

def fit(data, params, task):
    if len(data.y) == 27 and next(fits) >= 3:
        while True:
            task.progress(0)
            time.sleep(0.005)
    return Mean(mean=data.y.mean())

@rg.hookimpl
def regress_methods():
    return [rg.Method("acme.patient", "Patient", rg.Params, Mean, fit)]
"""
SO_FAR = r"3 of 10 folds: RMSE [\d.]+ so far"


def test_result_and_compare_show_the_folds_that_are_done(launch, add_plugin, tmp_path):
    add_plugin("patient", PATIENT)
    path = tmp_path / "line.csv"
    path.write_text("x,y\n" + "".join(f"{x},{x + x * x % 7}\n" for x in range(30)))
    app = launch()
    app.drop(path)
    result, compare = app.panels.result, app.panels.compare
    app.show("Compare")
    compare.try_all.click()
    wait_for(lambda: any(re.fullmatch(SO_FAR, row[1]) for row in app.texts(compare.grid)))

    app.choose_method("acme.patient", wait=False)
    wait_for(lambda: re.fullmatch(SO_FAR, result.folds_so_far.text()))
    assert result.folds_so_far.isVisible()
    app.click(app.window.status.stop)
    wait_for(result.not_validated.isVisible, 10)
    assert app.session.worker.activity is None
    assert not result.folds_so_far.isVisible()
    assert not any("so far" in row[1] for row in app.texts(compare.grid))
