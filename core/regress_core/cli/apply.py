"""regress apply"""

from pathlib import Path
from typing import Annotated

import regress_core as rg
from regress_core.base.errors import InputError
from regress_core.cli.console import complain, say_data, say_json, working
from regress_core.cli.options import (
    AsJson,
    ProjectFile,
    ReadingOptions,
    check_outputs,
    option,
    path_argument,
)


def run(
    *,
    project: ProjectFile,
    files: Annotated[list[Path], path_argument("FILE...", "Tables with the project's columns.")],
    output: Annotated[
        Path | None, option("--output", "OUT.csv", "Write the CSV to a file, ready for Excel.")
    ] = None,
    jobs: Annotated[
        int | None, option("--jobs", "N", "The most processes to use. Default: one for each core.")
    ] = None,
    as_json: AsJson = False,
    reading: ReadingOptions,
) -> None:
    """Fit a saved analysis afresh to each file, as CSV.

    There is a row for each file and group. A file that cannot be fitted gets a row with the reason.

    For example: regress apply assay.regress plates/*.csv --output fits.csv
    """
    from regress_core.export.csv_text import csv_chunks

    check_outputs([output], [project, *files])
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs takes a number from 1, not {jobs}.")
    with working() as task:
        batch = rg.apply(project, files, jobs=jobs, task=task, **reading.arguments())
        if output:
            batch.export(output)
    if as_json:
        say_json(batch.to_dict(), indent=None)
    elif not output:
        say_data(csv_chunks(batch.table, newline="\n"))
    for outcome in batch.files:
        if outcome.error:
            complain(f"{outcome.file}: {outcome.error}")
    if all(outcome.error for outcome in batch.files):
        raise InputError("No file could be fitted.")
