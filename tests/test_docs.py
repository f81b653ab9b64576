"""Runs the manual's examples, each page from top to bottom, and checks what they print.

- In a `console` block, each line that starts with "$ regress" is run. The lines below it are its
  output, with "..." for what is left out. Spacing and the rules under headings do not count.
- A `pycon` block is a doctest. A `python` block is only run, so it may print nothing.
- A block after "Save this as `NAME`" becomes that file. Python goes in the plugin folder.
- Other blocks are not run. They are for commands that install things or open the window.
"""

import doctest
import re
import shlex
import sys
import textwrap
from contextlib import redirect_stderr
from pathlib import Path

import pytest

from regress_core import cli
from regress_core.host.sources import plugin_folder

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?:Save\sthis\s[^`]*?as\s`([\w.-]+)`[^`]*)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
# `new-plugin` is the first of several commands that install a package.
UNCHECKED_COMMAND = re.compile(r"^(\$ )?regress (?!new-plugin).*", re.MULTILINE)
RULE = re.compile(r"^[ ─]+$", re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks_of(page):
    return BLOCK.findall(page.read_text("utf-8"))


def has_examples(page):
    return any(language in ("console", "pycon", "python") for _, language, _ in blocks_of(page))


def links_of(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    return LINK.findall(re.sub(r"`[^`]*`", "", prose))


def matches(shown, printed):
    shown, printed = (RULE.sub("", text) for text in (shown, printed))
    says_nothing = "..." in shown and not shown.replace("...", "").strip()
    return not says_nothing and doctest.OutputChecker().check_output(shown, printed, LOOSELY)


def run_commands(text, capsys):
    assert text.startswith("$ "), f"no command: {text}"
    for command, shown in COMMAND.findall(text.replace("\\\n", "")):
        program, *words = shlex.split(command, comments=True)
        assert program == "regress", command
        with redirect_stderr(sys.stdout):  # as a terminal shows them, in order
            status = cli.run(words)
        printed = capsys.readouterr().out
        assert status == (2 if shown.startswith("Error") else 0), f"{command}\n{printed}"
        assert matches(shown, printed), f"{command}\n{printed}"


def run_session(text, namespace, name):
    session = doctest.DocTestParser().get_doctest(text, namespace, name, None, 0)
    assert session.examples, f"no statement: {text}"
    assert all(example.want.strip() != "..." for example in session.examples), text
    faults = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
    runner.run(session, out=faults.append, clear_globs=False)
    assert not faults, "".join(faults)
    namespace.update(session.globs)


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)], ids=name_of)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plugin_folder().mkdir(parents=True, exist_ok=True)
    monkeypatch.syspath_prepend(plugin_folder())
    namespace = {}
    for name, language, text in blocks_of(page):
        if name and language == "python":  # a process looks for plugins only once
            (plugin_folder() / name).write_text(text, "utf-8")
    for name, language, text in blocks_of(page):
        if name and language != "python":
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(textwrap.dedent(text), name_of(page), "exec"), namespace)
            assert not capsys.readouterr().out, f"show its output in a pycon block: {text}"
        elif language == "pycon":
            run_session(text, namespace, name_of(page))
        elif language == "console":
            run_commands(text, capsys)


def test_no_command_is_shown_without_its_output():
    unchecked = [
        (name_of(page), found.group())
        for page in PAGES
        for _, language, text in blocks_of(page)
        if language != "console" and (found := UNCHECKED_COMMAND.search(text))
    ]
    assert not unchecked


@pytest.mark.parametrize(
    ("shown", "passes"),
    [
        ("slope 1.25\nn 8\n", True),
        ("slope   1.2...\n...\n", True),
        ("slope 1.26\n...\n", False),
        ("slope 1.25\n", False),
        ("...\n", False),
        ("", False),
    ],
)
def test_an_output_must_be_shown_and_be_right(shown, passes):
    assert matches(shown, "slope 1.25\n─────\nn 8\n") == passes


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in links_of(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{name_of(page)}: {path}#{anchor}")
    assert not broken


def test_every_picture_is_on_a_page():
    linked = {(page.parent / path).resolve() for page in PAGES for path, _ in links_of(page)}
    assert set((ROOT / "docs" / "images").resolve().iterdir()) <= linked
