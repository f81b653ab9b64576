"""Running Python on this code or on release 0.1.0, which is unpacked from the git history."""

import atexit
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

RELEASE = "d1db6e8"
ROOT = Path(__file__).resolve().parents[1]
SOURCES = ("core", "plugins", "regress_gui", "resources")


def run_python(*arguments: str | Path, released: bool = False) -> str:
    """What a new Python prints when it is given `arguments`."""
    environment = dict(os.environ)
    if released:
        folder = _unpack()
        paths = (folder, *(folder / source for source in SOURCES))
        environment["PYTHONPATH"] = os.pathsep.join(map(str, paths))
        environment["REGRESS_HOME"] = str(folder / "home")
    return subprocess.check_output([sys.executable, *arguments], env=environment, encoding="utf-8")


@cache
def _unpack() -> Path:
    """With its own entry points, which hide those of the installed Regress."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    archive = folder / "release.zip"
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    for source in (root / name for root in (folder, ROOT) for name in SOURCES):
        compileall.compile_dir(source, quiet=2)  # as installing does, so that it is not timed
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    record = folder / f"{project['name'].replace('-', '_')}-0.1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1.0\n", "utf-8")
    points = (f"{name} = {module}" for name, module in project["entry-points"]["regress"].items())
    (record / "entry_points.txt").write_text("\n".join(["[regress]", *points]), "utf-8")
    return folder
