"""regress fit"""

from typing import Annotated

import regress_core as rg
from regress_core.cli.options import (
    Columns,
    ReadingOptions,
    Settings,
    TableFile,
    Validating,
    by_name,
    option,
    parse_settings,
)
from regress_core.cli.outputs import Outputs


def run(
    *,
    file: TableFile,
    columns: Columns,
    method: Annotated[
        str | None,
        option("--method", "ID", "See “regress methods”. Default: one that suits the columns."),
    ] = None,
    settings: Settings = None,
    preset: Annotated[
        str | None, option("--preset", "NAME", "Start from one of the method's presets.")
    ] = None,
    derive: Annotated[
        list[str] | None,
        option("--derive", "NAME=EXPR", "A quantity computed from the coefficients. Repeatable."),
    ] = None,
    validating: Validating,
    outputs: Outputs,
    reading: ReadingOptions,
) -> None:
    """Fit a table, and print the equation, coefficients and errors.

    For example: regress fit data.csv --method basis --set degree=3 --cv 10
    """
    arguments = columns.arguments() | validating.arguments() | reading.arguments()
    arguments |= {"method": method, "params": parse_settings(settings), "preset": preset}
    arguments["derive"] = by_name("--derive", "EXPR", derive)
    outputs.deliver(lambda task: rg.fit(file, task=task, **arguments), file, validating.test)
