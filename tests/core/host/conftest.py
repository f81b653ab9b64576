import os
import subprocess
import sys
import textwrap

import pytest

from regress_core.host.sources import plugin_folder

MEAN = """\
import regress_core as rg

class Params(rg.Params):
    shift: float = rg.param(0.0, ge=-9, le=9)

class Mean(rg.Model):
    level: float

    def predict(self, x):
        return 0 * x[:, 0] + self.level

def fit(data, params, task):
    return Mean(level=data.y.mean() + params.shift)

@rg.hookimpl
def regress_methods():
    return [rg.Method({id!r}, "Mean", Params, Mean, fit)]
"""


@pytest.fixture
def mean_source():
    """The source of a working plugin, followed by `extra`, which may redefine any part of it."""
    return lambda method_id, extra="": MEAN.format(id=method_id) + textwrap.dedent(extra)


@pytest.fixture
def add_file(mean_source):
    """Put NAME.py in the plugin folder. Its method's id is acme.NAME."""

    def add(name, extra="", *, method_id=None, source=None):
        plugin_folder().mkdir(parents=True, exist_ok=True)
        path = plugin_folder() / f"{name}.py"
        path.write_text(source or mean_source(method_id or f"acme.{name}", extra), "utf-8")
        return path

    return add


@pytest.fixture
def site(tmp_path):
    """A folder of installed packages, which `python` can import from."""
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


@pytest.fixture
def add_package(site):
    """Install a one-module package as pip would leave it, and return the module's path."""

    def add(name, source, *, entry_point=None, folder=site):
        metadata = site / f"{name}-1.2.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
        (metadata / "entry_points.txt").write_text(f"[regress]\n{entry_point or name} = {name}\n")
        (folder / f"{name}.py").write_text(source, "utf-8")
        return folder / f"{name}.py"

    return add


@pytest.fixture
def python(site):
    def run(*arguments, cwd=None):
        environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONUTF8": "1"}
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            environment.pop(name, None)
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=environment,
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run


@pytest.fixture
def regress(python):
    return lambda *arguments, cwd=None: python(
        "-c", "from regress_core.cli import main; main()", *arguments, cwd=cwd
    )


@pytest.fixture
def line_csv(tmp_path):
    rows = [f"{x / 2},{3 + x + (-1) ** x / 4}" for x in range(20)]
    (tmp_path / "line.csv").write_text("\n".join(["x,y", *rows]))
    return tmp_path / "line.csv"
