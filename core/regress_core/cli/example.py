"""regress example"""

from pathlib import Path
from typing import Annotated

import typer

from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.cli.console import say


def run(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="Such as calibration.", show_default=False)
    ],
) -> None:
    """Write the table of a built-in example to NAME.csv.

    For example: regress example dose-response
    """
    from regress_core.export.csv_text import write_csv
    from regress_core.export.sheets import data_sheet
    from regress_core.teaching.examples import listed_examples

    known = {example.id: example for example in listed_examples()}
    if name not in known:
        raise InputError(
            f"There is no example “{name}”. There are {quoted(list(known), len(known))}."
        )
    path = Path(f"{name}.csv")
    if path.exists():
        raise InputError(f"{path} exists already. Move it, or run this in another folder.")
    table, _ = known[name].generate(known[name].settings())
    write_csv(data_sheet(table), path)
    say(f"Wrote {path}: {table.n_rows} rows of synthetic data.")
