"""The ways to a working plugin, followed as its author would, through the command line."""

import json
import re
from pathlib import Path

import pytest

import regress_core as rg
from regress_core.host.loading import load
from regress_core.host.registry import Registry
from regress_core.host.scaffold import create_plugin
from regress_core.host.sources import find_sources, plugin_folder
from regress_core.testing import check_method

MANUAL = (Path(__file__).parents[3] / "docs" / "plugins.md").read_text("utf-8")
SMOOTHER, EXPLANATIONS, CHECK, *_ = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

NEIGHBOURS = """\
from scipy.spatial import KDTree

import regress_core as rg


class Params(rg.Params):
    k: int = rg.param(5, ge=1, le=500, log=True, title="Neighbours")


class Neighbours(rg.Model):
    x: rg.Array
    y: rg.Array
    k: int

    def predict(self, x: rg.Array) -> rg.Array:
        _, rows = KDTree(self.x).query(x, k=range(1, self.k + 1))
        return self.y[rows].mean(axis=1)


def fit(data: rg.Data, params: Params, task: rg.Task) -> Neighbours:
    return Neighbours(x=data.x, y=data.y, k=min(params.k, len(data.y)))


@rg.hookimpl
def regress_methods():
    return [rg.Method("acme.knn", "Nearest neighbours", Params, Neighbours, fit)]
"""


def output(finished):
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def test_the_tutorial(add_file, regress, python, line_csv):
    assert len(SMOOTHER.splitlines()) <= 25
    add_file("smoother", source=SMOOTHER)
    check_method(*load(find_sources()[-1]).methods)

    add_file("smoother", source=SMOOTHER.replace("def fit(", f"{EXPLANATIONS}\ndef fit("))
    output(python(add_file("_check", source=CHECK)))
    command = re.search(r"^\$ regress (fit .*)", MANUAL, re.MULTILINE)[1].split()
    command[1] = line_csv
    report = json.loads(output(regress(*command, "--json")))
    assert report["cv"]["r_squared"] > 0.9
    assert 10 < report["statistics"]["df"] < 20
    assert "follows single rows" in report["warnings"][0]


def test_the_manual_names_the_whole_plugin_api():
    for name in rg.__all__:
        if getattr(getattr(rg, name), "__module__", "").startswith("regress_core.contract."):
            assert re.search(rf"[`.]{name}\b", MANUAL), name
    for name in vars(rg.Model).keys() - vars(rg.Frozen).keys():
        assert name.startswith("_") or f"`{name}(" in MANUAL


def test_one_file_keeps_the_contract(add_file):
    add_file("knn", source=NEIGHBOURS)
    check_method(Registry().method("acme.knn"))


def test_an_installed_plugin_fits_saves_and_predicts(add_package, regress, line_csv):
    add_package("acme_knn", NEIGHBOURS)
    project = line_csv.with_suffix(".regress")
    output(regress("fit", line_csv, "--method", "acme.knn", "--set", "k=2", "--save", project))
    rows = json.loads(output(regress("predict", project, line_csv, "--json")))["rows"]
    assert rows[0]["prediction"] == (3.25 + 3.75) / 2


def test_a_new_plugin_installs_is_listed_and_passes_its_own_test(tmp_path, site, python, regress):
    output(regress("new-plugin", "My Method", cwd=tmp_path))
    package = tmp_path / "regress-my-method"
    offline = ("--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check")
    output(python("-m", "pip", "install", *offline, "--target", site, package))
    listed = json.loads(output(regress("methods", "--json")))
    assert "my-method" in [method["id"] for method in listed["methods"]]
    alone = ("--disable-plugin-autoload", "-p", "no:cacheprovider")
    assert "2 passed" in output(python("-m", "pytest", *alone, cwd=package))


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("class", "regress_class"),
        ("3-D  fit!", "regress_3_d_fit"),
        ("Régression_Straße", "regress_regression_strasse"),
        ("regress-knn", "regress_knn"),
        ('a"$b', "regress_a_b"),
    ],
)
def test_an_odd_name_gives_a_sound_package(tmp_path, name, module):
    source = create_plugin(name, tmp_path) / "src" / module / "__init__.py"
    plugin_folder().mkdir(parents=True)
    source.rename(plugin_folder() / "new.py")
    (method,) = load(find_sources()[-1]).methods
    assert method.id == module.removeprefix("regress_").replace("_", "-")


@pytest.mark.parametrize("name", ["", "…", "回归", "../up", "x" * 51, "linear", "Core", "gui"])
def test_an_unusable_name_is_refused(tmp_path, name):
    with pytest.raises(rg.InputError):
        create_plugin(name, tmp_path)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    readme = create_plugin("mine", tmp_path) / "README.md"
    readme.write_text("edited")
    with pytest.raises(rg.InputError, match="already exists"):
        create_plugin("Mine", tmp_path)
    assert readme.read_text() == "edited"


def test_no_kind_of_print_reaches_the_json(add_file, regress, line_csv):
    add_file(
        "loud",
        """
        import ctypes, os, sys

        def shout():
            print("python")
            sys.__stdout__.write("buffered")
            os.write(1, b"descriptor")
            ctypes.CDLL("ucrtbase" if os.name == "nt" else None).puts(b"compiled")

        def fit(data, params, task, quietly=fit):
            shout()
            return quietly(data, params, task)

        shout()
        """,
    )
    finished = regress("fit", line_csv, "--method", "acme.loud", "--cv", "2", "--json")
    assert json.loads(output(finished))["method"] == "acme.loud"
    for word in ("python", "buffered", "descriptor", "compiled"):
        assert finished.stderr.count(word) == 9  # the import, the fit, 2 folds, 5 for the checks
    assert "crashed" not in finished.stderr


def test_a_crash_in_a_fit_is_named(add_file, regress, line_csv):
    add_file("crash", "def fit(*_): import faulthandler; faulthandler._sigsegv()")
    finished = regress("fit", line_csv, "--method", "acme.crash", "--json")
    assert finished.returncode != 0 and not finished.stdout
    assert "Mean (acme.crash) crashed" in finished.stderr


def test_a_broken_plugin_is_listed_beside_the_methods_that_work(add_file, regress):
    add_file("crash", "import faulthandler; faulthandler._sigsegv()")
    listed = json.loads(output(regress("methods", "--json")))
    assert "linear" in [method["id"] for method in listed["methods"]]
    assert "crash.py" in json.dumps(listed["failures"])
