"""Runs the manual's `regress` commands and Python code, each page from top to bottom."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from regress_core import cli

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", *(f"docs/{name}.md" for name in ("guide", "cli", "python", "project-format"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests" / "data", tmp_path / "tests" / "data")
    monkeypatch.chdir(tmp_path)
    namespace, n_run = {}, 0
    for language, text in BLOCK.findall((ROOT / page).read_text("utf-8")):
        if language == "python":
            exec(compile(text, page, "exec"), namespace)
            n_run += 1
            continue
        # Other commands install things or open the window.
        for line in re.findall(r"^(?:\$ )?regress (.*)", text.replace("\\\n", ""), re.MULTILINE):
            assert cli.run(shlex.split(line, comments=True)) == 0, line
            n_run += 1
    assert n_run
