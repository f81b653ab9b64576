"""Thousands of random actions, then closing the window in mid-fit, again and again."""

import argparse
import gc
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakSet

import numpy as np
import psutil
from PySide6.QtWidgets import QApplication
from tests.driver import Driver, pause, wait_for

from benchmarks.harness import print_table, scratch_home, verdict
from regress_core.base.errors import InputError
from regress_core.fitting.run import run as run_analysis
from regress_core.sheet.table import Table
from regress_core.teaching.examples import examples
from regress_core.validation.validate import validate
from regress_gui.forms.number import NumberControl
from regress_gui.session import sheet_edits
from regress_gui.shell.application import create_application

CASES = Path(__file__).parent.parent / "tests" / "data" / "cases"
TABS = ("fit", "fit", "fit", "diagnostics", "tune", "table", "table", "compare", "predict")
# How often each action of `Monkey` is taken.
ODDS = {
    "slide": 600,
    "method": 100,
    "undo": 80,
    "redo": 40,
    "tab": 50,
    "file": 40,
    "stop": 30,
    "exclude": 30,
    "edit": 80,
    "reshape": 30,
    "pin": 10,
    "reload": 10,
    "kill": 8,
}
ACTIONS_BETWEEN_CHECKS = 50
PATIENCE_SECONDS = 3
ENDING_SECONDS = 10  # a cancelled job needs its table until its worker has noticed or been killed
FLAT_GROWTH = 1.1
NOISE_MB = 5  # the folder is empty or not, by which file happens to be open


@dataclass
class Outcome:
    """`sizes` has the bytes of each of `measure_sizes` at each check."""

    checked: int = 0
    stale: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)
    sizes: list[dict[str, int]] = field(default_factory=list)


class Monkey:
    def __init__(self, app: Driver, files: Sequence[Path], seed: int) -> None:
        self.app, self.files, self.random = app, files, random.Random(seed)

    def act(self) -> None:
        getattr(self, self.random.choices(list(ODDS), list(ODDS.values()))[0])()
        pause(self.random.choice([0, 0, 2, 10, 30]))

    def slide(self) -> None:
        form = self.app.panels.method.form
        controls = [each for each in form.findChildren(NumberControl) if each.slider.isVisible()]
        if controls:
            slider = self.random.choice(controls).slider
            slider.setSliderDown(self.random.random() < 0.7)
            slider.setValue(self.random.randint(0, slider.maximum()))

    def method(self) -> None:
        self.app.choose_method(self.random.choice(list(self.app.document.methods)), wait=False)

    def undo(self) -> None:
        self.app.document.history.undo()

    def redo(self) -> None:
        self.app.document.history.redo()

    def tab(self) -> None:
        self.app.panels.show_tab(self.random.choice([*TABS, *self.app.tabs.extra]))

    def file(self) -> None:
        choice = self.random.choice([*self.files, *examples().values()])
        if isinstance(choice, Path):
            self.app.drop(choice, wait=False)
        else:
            self.app.window.opener.open_example(choice)

    def stop(self) -> None:
        self.app.session.stop()

    def exclude(self) -> None:
        n_rows = self.app.document.project.table.n_rows
        self.app.document.select(np.array([self.random.randrange(min(n_rows, 3))]))
        self.app.window.commands.exclude.trigger()

    def edit(self) -> None:
        """In any column, and now and then in a new row. Text that does not suit is refused."""
        table = self.app.document.project.table
        row = self.random.choice([0, 1, self.random.randrange(table.n_rows), table.n_rows])
        text = self.random.choice(["", "wet", *(f"{self.random.random():.2f}" for _ in range(6))])
        cells = {self.random.randrange(len(table.columns)): (np.array([row]), [text])}
        with suppress(InputError):
            sheet_edits.enter(self.app.document, "Edit", cells)

    def reshape(self) -> None:
        document = self.app.document
        table, choose = document.project.table, self.random.choice
        name, row = choose(table.names), self.random.randrange(table.n_rows)
        edit, *arguments = choose(
            [
                (sheet_edits.delete_rows, np.array([row])),
                (sheet_edits.rename_column, name, f"column {self.random.randrange(9)}"),
                (sheet_edits.retype_column, name, choose(["number", "category"])),
                (sheet_edits.delete_column, name),
                (sheet_edits.add_column,),
            ]
        )
        with suppress(InputError):
            edit(document, *arguments)

    def pin(self) -> None:
        self.app.window.commands.pin.trigger()

    def reload(self) -> None:
        self.app.window.opener.reload()

    def kill(self) -> None:
        if pid := self.app.session.worker.pid:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(pid).kill()


def mismatch(app: Driver) -> str | None:
    """What the window shows as current, against the same work done afresh in this process."""
    live, project, analysis = app.live, app.document.project, app.document.analysis
    if not live.is_final:
        return None if live.failure and not live.report else "idle, with no result and no message"
    result = run_analysis(analysis, project.sheet)
    fit = result.fit
    if result.report().to_dict() != live.report.to_dict():
        return f"another fit than that of {analysis}"
    if app.panels.result.name.text() != fit.name:
        return f"another name than {fit.name}"
    validation = app.session.validation
    if validation.is_current and validation.value:
        expected = validate(fit, analysis.validation, None, project.test_table)
        if expected.metrics != validation.value.metrics:
            return f"another validation than that of {analysis}"
    return None


@contextmanager
def watched(outcome: Outcome) -> Iterator[Driver]:
    """A window that discards changes without asking. Its errors and leftovers are recorded."""
    others = set(psutil.Process().children())
    app, hook = Driver(), sys.excepthook
    sys.excepthook = lambda _, error, __: outcome.errors.append(repr(error)) or hook(_, error, __)
    app.window.saver.confirm_discard = lambda then: then()
    app.document.consent_wanted.disconnect()
    app.document.consent_wanted.connect(lambda _, __, agree: agree())
    app.live.changed.connect(lambda: note_fault(app, outcome))
    folder = app.session.folder
    try:
        yield app
    finally:
        app.close()
        sys.excepthook = hook
    for child in set(psutil.Process().children()) - others:
        # Python's resource tracker serves this whole process, and ends with it.
        if "resource_tracker" not in " ".join(child.cmdline()):
            outcome.left_behind.append(str(child))
    outcome.left_behind += [str(folder)] * folder.exists()


def note_fault(app: Driver, outcome: Outcome) -> None:
    """Called at every change, so that a result cannot pass as current even for a moment."""
    live, failure = app.live, app.live.failure
    if live.is_current:
        wanted, shown = app.document.analysis.setup, live.report.analysis.setup
        if shown != wanted:
            outcome.stale.append(f"{shown} in place of {wanted}")
    if failure and failure.details and failure.details not in outcome.errors:
        outcome.errors.append(failure.details)


def run(n_actions: int, n_closes: int, folder: Path, seed: int = 0) -> Outcome:
    x = np.random.default_rng(seed).uniform(size=50_000)
    large = folder / "large.csv"
    np.savetxt(large, np.c_[x, np.sin(6 * x) + x % 0.01], "%.6f", ",", header="x,y", comments="")
    outcome = Outcome()
    with watched(outcome) as app:
        monkey = Monkey(app, [large, *sorted(CASES.glob("*.csv"))], seed)
        shown: WeakSet[Table] = WeakSet()
        app.document.changed.connect(lambda: shown.add(app.document.project.table))
        app.drop(CASES / "calibration.csv")
        for number in range(1, n_actions + 1):
            monkey.act()
            if number % ACTIONS_BETWEEN_CHECKS == 0:
                check(app, outcome)
        outcome.left_behind += tables_outliving(app, shown)
    for _ in range(n_closes):
        with watched(outcome) as app:
            app.drop(large, wait=False)
            wait_for(lambda app=app: app.document.is_open)
            app.choose_method(monkey.random.choice(["kernel-ensemble", "robust"]), wait=False)
            pause(monkey.random.choice([0, 20, 100]))
    return outcome


def check(app: Driver, outcome: Outcome) -> None:
    app.panels.show_tab("fit")
    app.panels.show_tab("table")
    app.document.set_dragging(False)
    if app.live.failure and app.live.failure.passing:
        app.live.refit()
    deadline = time.monotonic() + PATIENCE_SECONDS
    wait_for(lambda: app.is_idle() or time.monotonic() > deadline)
    app.session.stop()
    app.settle()
    outcome.checked += app.live.is_final
    outcome.stale += filter(None, [mismatch(app)])
    outcome.sizes.append(measure_sizes(app))


def tables_outliving(app: Driver, shown: WeakSet[Table]) -> list[str]:
    """Those of earlier files that stay in memory, once another file is open."""

    def outliving() -> list[str]:
        gc.collect()
        return [f"the table {t.name}" for t in shown if t is not app.document.project.table]

    app.drop(CASES / "calibration.csv")
    deadline = time.monotonic() + ENDING_SECONDS
    wait_for(lambda: not outliving() or time.monotonic() > deadline)
    return outliving()


def measure_sizes(app: Driver) -> dict[str, int]:
    workers = folder = 0
    for pid in filter(None, (app.session.worker.pid, app.session.background.pid)):
        with suppress(psutil.NoSuchProcess):
            workers += psutil.Process(pid).memory_info().rss
    for file in app.session.folder.iterdir():
        with suppress(FileNotFoundError):
            folder += file.stat().st_size
    return {
        "The window's memory": psutil.Process().memory_info().rss,
        "The workers' memory": workers,
        "The temporary folder": folder,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--closes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if QApplication.instance() is None:
        create_application()
    with scratch_home(), tempfile.TemporaryDirectory() as folder:
        outcome = run(options.actions, options.closes, Path(folder), options.seed)
    counts = {
        "Crashes and unexpected errors": outcome.errors,
        f"Stale results, among {outcome.checked} fits checked": outcome.stale,
        "Processes, folders and tables left behind": outcome.left_behind,
    }
    rows = [(title, str(len(found)), verdict(not found)) for title, found in counts.items()]
    for name in outcome.sizes[0]:
        quarters = np.array_split([sizes[name] / 1e6 for sizes in outcome.sizes], 4)
        early, late = np.median(quarters[1]), np.median(quarters[3])
        flat = verdict(late <= max(FLAT_GROWTH * early, early + NOISE_MB))
        found = f"{early:.0f} MB, then {late:.0f} MB"
        rows.append((f"{name}, in the second and the last quarter", found, flat))
    title = f"{options.actions:,} actions and {options.closes} closes"
    print_table((title, "Found", "Result"), rows)
    print(*outcome.errors, *outcome.stale, *outcome.left_behind, sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
