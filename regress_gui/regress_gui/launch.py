"""The `regress-gui` command.

A spawned worker imports this module again, so nothing of Qt's is imported until `main` runs.
"""

import argparse
import gc
import signal
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regress_gui.shell.application import Application
    from regress_gui.shell.window import Window

# Once loaded, PySide reads the source of every module that is imported, so these go before it.
IMPORTED_FIRST = ("checks", "files", "fitting", "process")


def start(file: Path | None = None) -> "tuple[Application, Window]":
    gc.disable()  # imports leave next to no garbage, and the application collects it from then on
    for name in IMPORTED_FIRST:
        import_module(f"regress_core.worker.{name}")
    from regress_gui.shell.application import create_application, open_window

    return create_application(), open_window(file)


def main() -> int:
    parser = argparse.ArgumentParser(prog="regress-gui", description="The Regress window.")
    parser.add_argument("file", nargs="?", type=Path, help="a table or a .regress project")
    parser.add_argument("--version", action="version", version=f"Regress {version('regress-gui')}")
    application, window = start(parser.parse_args().file)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
