"""Build the Windows installer, on Debian or Ubuntu. docs/windows.md says what it needs.

It holds a real CPython with ordinary wheels, and not a frozen program, so that a plugin can import
any part of Python, and pip can add packages.
"""

import argparse
import io
import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TOOLS = ("micromamba", "uv", "makensis", "rsvg-convert", "icotool")

PYTHON_VERSION = "3.14"
RUNTIME = "regress-python"  # a name that is free in any folder that the user may choose
SITE = "Lib/site-packages"
ICON_SIZES = (16, 24, 32, 48, 64, 256)
MAX_PATH = 259
LAUNCHERS = {
    "console_scripts": ("t64.exe", "python.exe"),
    "gui_scripts": ("w64.exe", "pythonw.exe"),
}

# Windows 10 has its own C runtime and certificates, and pip and tzdata come as wheels.
UNUSED_CONDA_PACKAGES = ("ucrt", "tk", "pip", "python_abi", "ca-certificates", "tzdata")
UNUSED_IN_PYTHON = (
    *("DLLs/_test*", "DLLs/*_test.pyd", "DLLs/_tkinter.pyd", "DLLs/instrumented"),
    *("Lib/test", "Lib/tkinter", "Lib/idlelib", "Lib/turtle*", "Scripts", "Tools", "**/*.pdb"),
    *("etc", "**/__pycache__"),
)
UNUSED_IN_WHEELS = (
    *("bin", "share", ".lock", "*.whl", "*.dist-info/direct_url.json", "*.dist-info/uv_*.json"),
    *("pandas/tests", "scipy/**/tests", "matplotlib/tests", "mpl_toolkits/*/tests"),
    *("PySide6/*.exe", "PySide6/qml", "PySide6/metatypes", "PySide6/resources"),
    *("PySide6/*Qml*", "PySide6/*Quick*", "PySide6/*Labs*", "PySide6/*Designer*", "PySide6/*qml*"),
    *("PySide6/plugins/qml*", "PySide6/plugins/designer", "PySide6/opengl32sw.dll"),
    *("PySide6/**/*[Ll]ottie*", "PySide6/plugins/platforminputcontexts"),
)
# Qt's wheels name these, but do not hold their text.
LGPL = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]
READABLE = (".txt", ".rtf", ".docx")  # by a double click
PUBLIC_DOMAIN = "blessing"  # SQLite's, which asks for no notice


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def remove(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


class Licences:
    """A folder with each part's licence, and an index of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lines: list[str] = []

    def add(self, name: str, version: str, terms: str, base: Path, files: list[Path]) -> None:
        if not files and terms != PUBLIC_DOMAIN:
            sys.exit(f"{name} {version} comes with no licence, so it cannot be bundled.")
        for file in [*files, *LGPL * ("LGPL-3" in terms)]:
            # Flat, since some are nested too deep for a Windows path.
            parts = file.relative_to(base).parts if file.is_relative_to(base) else [file.name]
            short = "-".join([part for part in parts if part != "licenses"][-3:])
            target = self._folder / name / (short + ".txt" * (file.suffix.lower() not in READABLE))
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as text:  # two may have one name
                text.write(file.read_bytes())
        self._lines.append(f"{name} {version}: {terms or 'see its folder'}")

    def write_index(self) -> None:
        preface = (HERE / "licences.txt").read_text("utf-8")
        text = preface + "\n" + "\n".join(sorted(self._lines, key=str.lower)) + "\n"
        (self._folder / "README.txt").write_text(text, "utf-8", newline="\r\n")


def add_python(runtime: Path, scratch: Path, licences: Licences) -> None:
    """conda-forge's CPython, laid out as python.org's is, so that nothing need be activated."""
    conda = scratch / "conda"
    run(
        *("micromamba", "create", "--quiet", "--yes", "--no-rc", "--no-pyc", "--prefix", conda),
        *("--platform", "win-64", "--channel", "conda-forge", f"python={PYTHON_VERSION}"),
        f"python_abi=*=*_cp{PYTHON_VERSION.replace('.', '')}",  # not the free-threaded build
    )
    for record in (conda / "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] in UNUSED_CONDA_PACKAGES or not package["files"]:
            continue
        for file in map(Path, package["files"]):
            if file.parts[0] != "Library":
                target = runtime / file
            elif file.match("Library/bin/*.dll") and not (conda / file.name).exists():
                target = runtime / "DLLs" / file.name  # beside the modules that load it
            else:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(conda / file, target)
        base = Path(package["extracted_package_dir"], "info", "licenses")
        licences.add(package["name"], package["version"], package["license"], base, files_in(base))
    remove(runtime, UNUSED_IN_PYTHON)


def add_packages(site: Path, scratch: Path, licences: Licences) -> None:
    """uv, unlike pip, can choose the dependencies that another system needs."""
    run("uv", "build", "--quiet", "--wheel", "--out-dir", scratch, ROOT)
    run(
        *("uv", "pip", "install", "--quiet", "--target", site, "--only-binary", ":all:"),
        *("--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION),
        *("--link-mode", "copy", *scratch.glob("*.whl"), "pip"),
    )
    remove(site, UNUSED_IN_WHEELS)
    for package in distributions(path=[str(site)]):
        if package.name != "regress-gui":
            base = site / next(file.parent for file in package.files or () if file.name == "RECORD")
            texts = [file for file in files_in(base) if is_licence(file.relative_to(base))]
            terms = package.metadata.get("License-Expression", "")
            licences.add(package.name, package.version, terms, base, texts)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def is_licence(path: Path) -> bool:
    return str(path).lower().startswith(("licen", "copying", "notice"))


def add_commands(stage: Path) -> None:
    """The commands as pip would make them, but isolated from any other Python's settings."""
    (package,) = distributions(name="regress-gui", path=[str(stage / RUNTIME / SITE)])
    for group, (launcher, python) in LAUNCHERS.items():
        for point in package.entry_points.select(group=group):
            script = io.BytesIO()
            with zipfile.ZipFile(script, "w") as archive:
                code = f"from {point.module} import {point.attr} as main; raise SystemExit(main())"
                archive.writestr("__main__.py", code)
            (stage / f"{point.name}.exe").write_bytes(
                (stage / RUNTIME / SITE / "pip/_vendor/distlib" / launcher).read_bytes()
                + f"#!<launcher_dir>\\{RUNTIME}\\{python} -I\n".encode()
                + script.getvalue()
            )
    prompt = (HERE / "prompt.cmd").read_text("ascii")
    (stage / RUNTIME / "prompt.cmd").write_text(prompt, "ascii", newline="\r\n")


def add_icon(icon: Path, scratch: Path) -> None:
    drawing = ROOT / "resources/regress_resources/icon.svg"
    *small, large = (scratch / f"{size}.png" for size in ICON_SIZES)
    for picture in (*small, large):
        run("rsvg-convert", "--width", picture.stem, "--output", picture, drawing)
    run("icotool", "--create", "--output", icon, *small, "--raw", large)


def removal(stage: Path) -> Iterator[str]:
    """NSIS commands that remove what is in `stage`, and what Python has compiled from it.

    A package's folder goes whole, since pip may have put another version of the package there.
    """

    def named(path: Path) -> str:
        return (
            '"$INSTDIR\\' + str(PureWindowsPath(path.relative_to(stage))).replace("$", "$$") + '"'
        )

    def emptied(folder: Path) -> Iterator[str]:
        for path in sorted(folder.iterdir()):
            if path.is_file():
                yield f"Delete {named(path)}"
            elif folder != stage / RUNTIME / SITE:
                yield from emptied(path)
                yield f"RMDir {named(path)}"
            elif path.suffix == ".dist-info":
                yield f"!insertmacro RemoveRecords {named(folder)} {path.name.split('-')[0]}"
            else:
                yield f"RMDir /r {named(path)}"
        if any(folder.glob("*.py")):
            yield f"Delete {named(folder / '__pycache__/*.pyc')}"
            yield f"RMDir {named(folder / '__pycache__')}"

    return emptied(stage)


def build(output: Path, scratch: Path, *, quick: bool) -> Path:
    stage = scratch / "stage"
    licences = Licences(stage / "Regress licences")
    add_python(stage / RUNTIME, scratch, licences)
    add_packages(stage / RUNTIME / SITE, scratch, licences)
    licences.write_index()
    add_commands(stage)
    add_icon(stage / RUNTIME / "regress.ico", scratch)
    (scratch / "removal.nsh").write_text("\n".join(removal(stage)) + "\n", "utf-8")

    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    files = files_in(stage)
    settings = {
        "VERSION": version,
        "RUNTIME": RUNTIME,
        "STAGE": stage,
        "REMOVAL": scratch / "removal.nsh",
        "OUTPUT": output / f"Regress-{version}-setup.exe",
        "COMPRESSOR": "zlib" if quick else "lzma",
        "KILOBYTES": sum(file.stat().st_size for file in files) // 1024,
        "LONGEST_FOLDER": MAX_PATH - max(len(str(file)) - len(str(stage)) for file in files),
    }
    output.mkdir(parents=True, exist_ok=True)
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, HERE / "regress.nsi")
    return Path(str(settings["OUTPUT"]))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build Regress's installer for Windows.")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="a folder; dist/")
    parser.add_argument("--quick", action="store_true", help="compress less, for a trial")
    arguments = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"Install {', '.join(missing)} first, as docs/windows.md describes.")
    with TemporaryDirectory(prefix="regress-installer-") as scratch:
        print(build(arguments.output.resolve(), Path(scratch), quick=arguments.quick))


if __name__ == "__main__":
    main()
