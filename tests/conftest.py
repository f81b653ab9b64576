import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests themselves run side by side

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def cases():
    """The folder of small awkward files, whose right answers are in cases.json."""
    return ROOT / "tests" / "data" / "cases"


@pytest.fixture(scope="session")
def reference_data():
    """The folder with nist/ and uci/, which belong to others and are not in this repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        reason = "the NIST and UCI data sets are not in ../shared/data"
        (pytest.fail if os.environ.get("REGRESS_REQUIRE_DATA") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def qapp_cls():
    """For pytest-qt."""
    from regress_gui.shell.application import Application

    return Application


@pytest.fixture(autouse=True)
def regress_home(tmp_path, monkeypatch):
    """Keep every test away from the user's own settings, plugins and recovery files."""
    home = tmp_path / "regress-home"
    monkeypatch.setenv("REGRESS_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def fit_columns():
    """Fit a method, or its id, to columns: y against all others but w, unless `roles` say so."""
    from tests.fits import dataset_of

    from regress_core.fitting.fit import fit_dataset
    from regress_core.host.registry import default_registry
    from regress_core.reading.frames import table_from_frame

    def fit(columns, method="multivariate", params=None, **roles):
        features = tuple(name for name in columns if name not in ("y", "w"))
        if isinstance(method, str):
            method = default_registry().method(method)
        roles = {"features": features, **roles}
        dataset = dataset_of(table_from_frame(columns), declared=method.roles, **roles)
        return fit_dataset(dataset, method, params or {})

    return fit


@pytest.fixture
def surveys(regress_home, tmp_path):
    """A table of means with their sample sizes, and the plugin acme.pooled to pool them."""
    (regress_home / "plugins").mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "tests" / "data" / "pooled_plugin.py", regress_home / "plugins")
    rows = ["1,a,10.5,4.1", "2,b,40,5.3", "3,a,,4.4", "4,c,25,6.2", "5,b,5,3.9", "6,c,60,5.8"]
    path = tmp_path / "surveys.csv"
    path.write_text("\n".join(["wave,place,n,mean", *rows]), encoding="utf-8")
    return path
