"""The options that several commands share, and their way into the Python interface."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from regress_core.base.errors import InputError
from regress_core.export.table_styles import TableStyle


def option(flag: str, metavar: str | None, description: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=description, show_default=False)


def path_argument(metavar: str, description: str) -> Any:
    return typer.Argument(metavar=metavar, help=description, show_default=False, readable=False)


TableFile = Annotated[Path, path_argument("FILE", "A table: CSV, text or a workbook.")]
ProjectFile = Annotated[Path, path_argument("PROJECT", "A .regress project.")]
TablesAs = Annotated[
    TableStyle | None,
    option("--tables", "STYLE", "Print only the tables: html, tsv, markdown or latex."),
]
OnlyTables = Annotated[
    list[str] | None, option("--only", "ID", "A table for --tables, such as anova. Repeatable.")
]
AsJson = Annotated[bool, option("--json", None, "Print JSON at full precision.")]
Settings = Annotated[
    list[str] | None,
    option("--set", "NAME=VALUE", "Set a parameter. VALUE is JSON, or else text. Repeatable."),
]


@dataclass(frozen=True)
class ReadingOptions:
    """The options that override the guesses about a file."""

    encoding: Annotated[
        str | None, option("--encoding", "NAME", "The file's text encoding, such as utf-8 or gbk.")
    ] = None
    separator: Annotated[
        str | None,
        option("--separator", "CHAR", "A character, or comma, semicolon, tab, space or aligned."),
    ] = None
    decimal: Annotated[
        str | None, option("--decimal", "MARK", "The decimal mark: point or comma.")
    ] = None
    header_row: Annotated[
        int | None, option("--header-row", "N", "The line that holds the names; 0 for none.")
    ] = None
    sheet: Annotated[str | None, option("--sheet", "NAME", "The workbook's sheet.")] = None
    types: Annotated[
        list[str] | None,
        option("--type", "COL=KIND", "Read a column as number, date or category. Repeatable."),
    ] = None
    date_order: Annotated[
        str | None, option("--date-order", "ORDER", "How to read 03/04/25: dmy, mdy or ymd.")
    ] = None
    missing_codes: Annotated[
        str | None,
        option(
            "--missing-codes", "HOW", "What a far-off -999 is: missing, or keep it as a number."
        ),
    ] = None

    def arguments(self) -> dict[str, Any]:
        return {**vars(self), "types": _by_column("--type", self.types)}


@dataclass(frozen=True)
class Columns:
    """The options that choose the columns and rows."""

    target: Annotated[
        str | None,
        option("--target", "COL", "The column to predict. Default: the last numeric one."),
    ] = None
    features: Annotated[
        list[str] | None,
        option("--feature", "COL", "A predictor. Repeatable. Default: the other usable columns."),
    ] = None
    weights: Annotated[
        str | None, option("--weights", "COL", "A column of weights, as inverse variances.")
    ] = None
    weight_rule: Annotated[
        str | None, option("--weight-rule", "RULE", "Weights of 1/x, 1/x^2, 1/y^2 or 1/observed^2.")
    ] = None
    sigma: Annotated[
        str | None, option("--sigma", "COL", "A column of the known standard errors of y.")
    ] = None
    sigma_x: Annotated[
        str | None, option("--sigma-x", "COL", "A column of the known standard errors of x.")
    ] = None
    cluster: Annotated[
        str | None,
        option("--cluster", "COL", "Rows that belong together, for standard errors and folds."),
    ] = None
    group: Annotated[
        str | None, option("--group", "COL", "One fit for each value of this column.")
    ] = None
    roles: Annotated[
        list[str] | None,
        option("--role", "NAME=COL", "The column for a role that the method has. Repeatable."),
    ] = None
    transforms: Annotated[
        list[str] | None,
        option("--transform", "COL=HOW", "Take the log, log1p or sqrt of a column. Repeatable."),
    ] = None
    stack: Annotated[
        list[str] | None,
        option("--stack", "COL", "A column to stack with others into one target. Repeatable."),
    ] = None
    no_stack: Annotated[
        bool, option("--no-stack", None, "Keep apart the columns that look like replicates.")
    ] = False
    reference: Annotated[
        list[str] | None,
        option("--reference", "COL=LEVEL", "Measure a category against this level. Repeatable."),
    ] = None
    compute: Annotated[
        list[str] | None,
        option("--compute", "NAME=EXPR", "A computed column, such as r=1/kelvin. Repeatable."),
    ] = None
    where: Annotated[
        str | None, option("--where", "EXPR", "The rows to use: \"dose > 0 and site == 'north'\".")
    ] = None
    exclude: Annotated[
        list[str] | None,
        option("--exclude", "ROWS", "Leave out rows, such as 3,7-9. The first row of data is 1."),
    ] = None
    gaps: Annotated[
        str, option("--gaps", "HOW", "Rows with a missing predictor: auto, drop or fill.")
    ] = "auto"

    def arguments(self) -> dict[str, Any]:
        if self.stack and self.no_stack:
            raise InputError("--stack does not go with --no-stack.")
        return {
            **{name: value for name, value in vars(self).items() if name != "no_stack"},
            "features": self.features or None,
            "stack": False if self.no_stack else self.stack or None,
            "compute": by_name("--compute", "EXPR", self.compute),
            "roles": by_name("--role", "COL", self.roles),
            "transforms": _by_column("--transform", self.transforms),
            "reference": by_name("--reference", "LEVEL", self.reference),
            "exclude": chain(*_row_ranges(",".join(self.exclude or ()))),
        }


@dataclass(frozen=True)
class Validating:
    """The options that choose the validation."""

    cv: Annotated[
        str | None,
        option(
            "--cv",
            "K",
            "Validate on K folds, or by automatic, leave-one-out, holdout or time-ordered.",
        ),
    ] = None
    folds: Annotated[
        int | None, option("--folds", "K", "The number of folds, for --cv time-ordered.")
    ] = None
    holdout: Annotated[
        float | None, option("--holdout", "SHARE", "Validate on this share of rows, such as 0.25.")
    ] = None
    repeats: Annotated[
        str | None,
        option(
            "--repeats", "HOW", "Hold out rows with the same predictors: auto, together or apart."
        ),
    ] = None
    seed: Annotated[
        int | None, option("--seed", "N", "The seed that deals out the rows. Default: 0.")
    ] = None
    test: Annotated[
        Path | None, option("--test", "FILE", "Validate on this table, which is read like FILE.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Without "cv" if none of these options was given."""
        given = {"folds": self.folds, "holdout": self.holdout, "seed": self.seed}
        scheme = self.cv
        if scheme is not None and re.fullmatch(r"[-+.\d]+", scheme):
            scheme, given["folds"] = "k-fold", parse_value(scheme)
        elif scheme is None and (self.holdout is not None or self.folds is not None):
            scheme = "k-fold" if self.holdout is None else "holdout"
        if self.holdout is not None and scheme != "holdout":
            raise InputError(f"--holdout does not go with --cv {self.cv}.")
        if self.folds is not None and (self.cv not in (None, "k-fold", "time-ordered")):
            raise InputError(f"--folds does not go with --cv {self.cv}.")
        cv = {key: value for key, value in {"scheme": scheme, **given}.items() if value is not None}
        return {"test": self.test, "repeats": self.repeats, **({"cv": cv} if cv else {})}


def by_name(flag: str, wanted: str, pairs: Iterable[str] | None) -> dict[str, str]:
    values = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not (name.strip() and equals):
            raise InputError(f"{flag} takes NAME={wanted}, not “{pair}”.")
        values[name.strip()] = text
    return values


def parse_settings(settings: Iterable[str] | None) -> dict[str, Any]:
    return {name: parse_value(text) for name, text in by_name("--set", "VALUE", settings).items()}


def parse_value(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


def check_tables(style: str | None, only: list[str] | None, *, others: bool) -> None:
    """`others` says whether anything else is to be printed."""
    if only and not style:
        raise InputError("--only needs --tables.")
    if style and others:
        raise InputError("--tables prints nothing else. Ask for the rest in a run of its own.")


def check_outputs(outputs: Iterable[Path | None], inputs: Sequence[Path | None]) -> None:
    """Before the work starts, so that a slip costs neither the data nor a long fit."""
    written = set()
    for path in filter(None, outputs):
        for source in filter(None, inputs):
            with suppress(OSError):  # one of the two does not exist
                if path.samefile(source):
                    raise InputError(f"{path} is an input. Writing to it would destroy it.")
        if (real := os.path.normcase(os.path.realpath(path))) in written:
            raise InputError(f"{path} is given for two outputs.")
        written.add(real)
        with suppress(OSError):  # writing will give the cause
            if not path.parent.is_dir():
                raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def _by_column(flag: str, pairs: Iterable[str] | None) -> dict[str, str]:
    values = {}
    for pair in pairs or ():
        column, _, value = pair.rpartition("=")  # the last one, as a name may hold others
        if not column:
            raise InputError(f"{flag} takes a column, an equals sign and a value, not “{pair}”.")
        values[column] = value.strip()
    return values


def _row_ranges(text: str) -> Iterator[range]:
    """Rows counted from 1, as positions counted from 0."""
    for part in filter(str.strip, text.split(",")):
        ends = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)
        first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
        if not 1 <= first <= last:
            raise InputError(f"--exclude takes rows counted from 1, such as 3,7-9, not “{part}”.")
        yield range(first - 1, last)
