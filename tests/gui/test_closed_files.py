"""A table that has been closed gives back its memory, whatever was done with it."""

import gc
import weakref

import numpy as np
import psutil
import pytest
from tests.driver import wait_for

PATIENCE_SECONDS = 20
ENDLESS = """
import time
from pathlib import Path
import regress_core as rg

class Never(rg.Model):
    def predict(self, x):
        return x[:, 0]

def fit(data, params, task):
    Path({begun!r}).touch()
    while True:
        task.progress(0.5)
        time.sleep(0.05)

@rg.hookimpl
def regress_methods():
    return [rg.Method("acme.endless", "Endless", rg.Params, Never, fit)]
"""


@pytest.fixture
def large(tmp_path):
    """Enough rows that its columns are shared as files."""
    x = np.random.default_rng(0).uniform(size=40_000)
    path = tmp_path / "large.csv"
    np.savetxt(path, np.c_[x, x + x % 0.01], "%.6f", ",", header="x,y", comments="")
    return path


def wait_until_freed(table):
    def is_freed():
        gc.collect()
        return table() is None

    wait_for(is_freed, seconds=PATIENCE_SECONDS)


def test_after_a_comparison(app, large, cases):
    app.drop(large)
    app.show("Compare")
    app.show("Table")
    table, pid = weakref.ref(app.document.project.table), app.session.background.pid
    assert pid and list(app.session.folder.glob("*.npy"))
    app.drop(cases / "calibration.csv")
    wait_until_freed(table)
    wait_for(lambda: not list(app.session.folder.glob("*.npy")), seconds=PATIENCE_SECONDS)
    if psutil.LINUX:
        maps = psutil.Process(pid).memory_maps
        wait_for(lambda: not any(".npy" in each.path for each in maps()), seconds=PATIENCE_SECONDS)
    app.show("Compare")
    assert app.panels.compare.answer.is_current and app.session.background.pid == pid


def test_in_the_middle_of_a_comparison(add_plugin, launch, cases, tmp_path):
    begun = tmp_path / "begun"
    add_plugin("endless", ENDLESS.format(begun=str(begun)))
    app = launch()
    app.drop(cases / "calibration.csv")
    app.show("Compare")
    app.panels.compare.try_all.click()
    wait_for(begun.exists)
    app.panels.show_tab("table")
    table = weakref.ref(app.document.project.table)
    app.drop(cases / "unseen_category.csv")
    wait_until_freed(table)
    assert not app.error


def test_after_an_offer_that_was_not_taken(cubic, cases):
    cubic.drop(cases / "calibration.csv")
    cubic.answer("Discard")
    assert "has the same columns" in cubic.window.banner.text
    table = weakref.ref(cubic.document.project.table)
    cubic.drop(cases / "unseen_category.csv")
    wait_until_freed(table)
    assert cubic.document.title == "unseen_category.csv"
