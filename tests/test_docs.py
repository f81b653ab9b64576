"""Runs the manual's `regress` commands and Python code, each page from top to bottom."""

import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

from regress_core import cli
from regress_core.host.sources import plugin_folder

ROOT = Path(__file__).parent.parent
GUIDES = ["guide", "computing", "glm", "gaps", "reports", "figures", "cli", "python", "plugins"]
REFERENCES = ["methods", "kernel-ensemble", "validation", "files", "project-format"]
PAGES = ["README.md", *(f"docs/{name}.md" for name in GUIDES + REFERENCES)]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PLUGIN_FILE = re.compile(r"Save this there as `(\w+\.py)`.*?```python\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests" / "data", tmp_path / "tests" / "data")
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / page).read_text("utf-8")
    for name, source in PLUGIN_FILE.findall(manual):
        plugin_folder().mkdir(parents=True, exist_ok=True)
        (plugin_folder() / name).write_text(source, "utf-8")
        monkeypatch.syspath_prepend(plugin_folder())
    namespace, n_run = {}, 0
    for language, text in BLOCK.findall(manual):
        if language == "python":
            exec(compile(textwrap.dedent(text), page, "exec"), namespace)
            n_run += 1
            continue
        # Other commands install things or open the window.
        for line in re.findall(r"^(?:\$ )?regress (.*)", text.replace("\\\n", ""), re.MULTILINE):
            assert cli.run(shlex.split(line, comments=True)) == 0, line
            n_run += 1
    assert n_run
