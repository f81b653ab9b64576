"""Projects in format 2, beside what they held and predicted when saved. Neither may ever change."""

import json
import re
import zipfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from tests.kept_projects import VERSION_2, describe_layout, record_fit, record_tables

from regress_core.storage.files import load_project, save_project

EXPECTED = json.loads((VERSION_2 / "expected.json").read_bytes())
# Pins whose method has since been mended, and so are fitted afresh.
MENDED = set()


def members(path):
    with zipfile.ZipFile(path) as file:
        found = {name: file.read(name) for name in file.namelist()}
    return found | {"project.json": json.loads(found["project.json"])}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_kept_project_opens_whole(name, tmp_path):
    kept, again = VERSION_2 / f"{name}.regress", tmp_path / "again.regress"
    project = load_project(kept)
    expected = deepcopy(EXPECTED[name]["tables"])
    cells = expected["sheet"]["cells"]
    if "log dose" in cells:  # computed afresh, and each system's logarithm has its own last bit
        cells["log dose"] = pytest.approx(cells["log dose"], rel=3e-16, abs=0)
    assert record_tables(project) == expected

    save_project(project, again)
    before = members(kept)
    before["project.json"]["source"]["origin"] = None  # the source does not lie beside it
    assert members(again) == before


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kept_fit_gives_the_same_numbers_without_a_refit(name):
    project, expected = load_project(VERSION_2 / f"{name}.regress"), EXPECTED[name]["fits"]
    pins = (project.saved, *project.pinned)
    assert [pin.name for pin in pins] == list(expected)
    for pin in pins:
        numbers, refit_note = record_fit(project, pin)
        assert bool(refit_note) == (pin.name in MENDED), f"{pin.name}: {refit_note}"
        for key, values in () if refit_note else expected[pin.name].items():
            found, recorded = (np.array(each, dtype=float) for each in (numbers[key], values))
            np.testing.assert_allclose(found, recorded, rtol=1e-9, err_msg=f"{pin.name}: {key}")


def test_the_layout_of_the_json_is_that_of_format_2():
    """A change needs a new version of the format, a migration, and kept projects of its own."""
    assert describe_layout() == (VERSION_2 / "layout.txt").read_text("utf-8").splitlines()


def test_the_manual_names_every_key():
    page = (Path(__file__).parents[3] / "docs" / "project-format.md").read_text("utf-8")
    keys = {line.partition(":")[0].rpartition(".")[2] for line in describe_layout()}
    assert keys - set(re.findall(r"`([\w-]+)`", page)) == set()
