import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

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


@pytest.fixture(autouse=True)
def regress_home(tmp_path, monkeypatch):
    """Keep every test away from the user's own settings, plugins and recovery files."""
    home = tmp_path / "regress-home"
    monkeypatch.setenv("REGRESS_HOME", str(home))
    return home
