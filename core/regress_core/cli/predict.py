"""regress predict"""

from pathlib import Path
from typing import Annotated

import regress_core as rg
from regress_core.base.errors import InputError
from regress_core.cli.console import complain, say_data, say_json, working
from regress_core.cli.options import (
    AsJson,
    ProjectFile,
    ReadingOptions,
    TableFile,
    check_outputs,
    option,
)


def run(
    *,
    project: ProjectFile,
    file: TableFile,
    inverse: Annotated[
        bool, option("--inverse", None, "Read x back from each row's measured y.")
    ] = False,
    replicates: Annotated[
        int, option("--replicates", "N", "With --inverse, the readings that each y is the mean of.")
    ] = 1,
    level: Annotated[
        float, option("--level", "SHARE", "The coverage of the intervals. Default: 0.95.")
    ] = 0.95,
    output: Annotated[
        Path | None, option("--output", "OUT.csv", "Write the CSV to a file, ready for Excel.")
    ] = None,
    as_json: AsJson = False,
    reading: ReadingOptions,
) -> None:
    """Predict each row of a table with a saved fit, as CSV.

    Columns are matched by name. “lower” and “upper” bound a new observation. A row that cannot be
    predicted is left blank, with the reason. With --inverse, they bound the row's x.
    """
    from regress_core.api.arguments import open_new_rows, open_unknowns
    from regress_core.export.csv_text import csv_chunks, write_csv
    from regress_core.export.sheets import as_written, prediction_sheet, unknowns_sheet
    from regress_core.prediction.unknowns import inverted

    check_outputs([output], [project, file])
    if replicates != 1 and not inverse:
        raise InputError("--replicates goes with --inverse.")
    with working() as task:
        regression = rg.load(project, task=task.part(0, 0.2))
        dataset, open_rows = regression.fit.dataset, open_unknowns if inverse else open_new_rows
        table, read_labels = open_rows(dataset, file, reading.arguments(), task.part(0.2, 0.4))
        given = table
        if output or not as_json:
            given = as_written(
                table, (inverted(dataset) if inverse else dataset).coding, read_labels
            )
        if inverse:
            unknowns = regression.calibrate_rows(table, level, replicates, task.part(0.4, 0.6))
            sheet, document = unknowns_sheet(unknowns, given), unknowns.to_dict
            notes = (
                *unknowns.notes,
                *(line for each in unknowns.limits for line in each.sentences),
            )
        else:
            predictions = regression.predict_intervals(table, level, task.part(0.4, 0.6))
            sheet, document = prediction_sheet(predictions, given), predictions.to_dict
            notes = predictions.notes
        if output:
            write_csv(sheet, output, task.part(0.6, 1))
    for note in filter(None, (regression.result.refit_note, *notes)):
        complain(note)
    if as_json:
        say_json(document(), indent=None)
    elif not output:
        say_data(csv_chunks(sheet, newline="\n"))
