"""The `regress` command. Each subcommand has a module, which imports its machinery when run."""

import atexit
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from regress_core.base.errors import RegressError
from regress_core.cli import apply, compare, example, fit, methods, new_plugin, predict, show
from regress_core.cli.console import complain, tolerate_any_encoding
from regress_core.cli.option_sets import with_option_sets
from regress_core.host.crash_reporter import crash_reporter
from regress_core.host.diversion import diverted_output

BAD_INPUT, OWN_FAULT = 2, 1

app = typer.Typer(
    help="Fit, validate and compare regression models, and predict with them.",
    epilog="Try “regress fit data.csv”, or “regress-gui” for the window.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (fit, predict, apply, compare, show, methods, example, new_plugin):
    app.command(command.__name__.rpartition(".")[2].replace("_", "-"))(
        with_option_sets(command.run)
    )


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"Regress {version('regress-gui')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        app(arguments, prog_name="regress", windows_expand_args=False)  # data[1].csv is a name
    except SystemExit as request:
        return int(request.code or 0)
    except RegressError as error:
        complain(f"Error: {error}")
        return BAD_INPUT
    except MemoryError:
        complain("Error: There is not enough memory for this. Use fewer rows or terms.")
        return BAD_INPUT
    except Exception as error:
        if os.environ.get("REGRESS_DEBUG"):
            raise
        complain(
            f"Regress failed unexpectedly: {type(error).__name__}: {error}\n"
            "Set REGRESS_DEBUG=1 to see the details."
        )
        return OWN_FAULT
    return 0


def main() -> None:
    tolerate_any_encoding()
    crash_reporter.enable()
    status = run()
    # Exit handlers run last in, first out, so whatever a plugin's handler prints is diverted too.
    atexit.register(diverted_output.__enter__)
    sys.exit(status)
