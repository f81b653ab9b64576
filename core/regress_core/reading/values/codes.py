"""Numbers that are not quantities: codes for a missing value, and codes for a label."""

import re
from dataclasses import replace

import numpy as np

from regress_core.reading.limits import MAX_LEVELS
from regress_core.reading.values.cells import Cells
from regress_core.reading.values.columns import kinds_by_position
from regress_core.reading.values.labels import category_column
from regress_core.reading.values.missing_codes import find_missing_codes, without_codes
from regress_core.sheet.names import name_words
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.spellings.labels import taken_for_labels
from regress_core.sheet.table import Column, Table

# Not school, strain or centre, which are as often years, a stretch and a peak's position.
_THINGS = (
    "subject|subj|participant|patient|site|batch|operator|lab|laboratory|clinic|hospital|machine"
    "|region|species"
)
_GROUPINGS = (
    "group|grp|gruppe|groupe|grupo|treatment|trt|condition|arm|block|category|type|variety|lot"
    "|plate|station"
)
# Only as a whole name: home runs and fruit trees are counted.
_UNITS_OF_STUDY = (
    "run|experiment|assay|rep|replicate|sample|specimen|donor|individual|animal|mouse|rat|rabbit"
    "|dog|pig|cow|chick|bird|plant|tree|cage|tank|plot|diet"
)
_NUMBER = "( (no|nr|num|number))?"
_NEVER_A_QUANTITY = re.compile(rf"({_THINGS}){_NUMBER}|(.+ )?code|(zip|post)code")
_PERHAPS_A_QUANTITY = re.compile(rf"((.+ )?({_THINGS}|{_GROUPINGS})|{_UNITS_OF_STUDY}){_NUMBER}")
_MEASURE = re.compile(r"\b(of|per|to|on|in|at|from|since|n|total|mean)\b")  # lines of code


def with_codes_read(table: Table, options: ReadOptions) -> Table:
    """`table` with its missing-value codes missing, and its numbered groups as categories."""
    chosen = kinds_by_position(options, table.names)
    columns, has_missing_codes = [], False
    for position, column in enumerate(table.columns):
        if column.kind == "number" and not column.refusal:
            if options.missing_codes != "keep" and (codes := find_missing_codes(column)):
                column, has_missing_codes = without_codes(table, column, codes), True
            if position not in chosen and _holds_labels(column):
                column = _as_labels(column)
        columns.append(column)
    reading = table.reading
    if has_missing_codes:
        applied = reading.options.changed(missing_codes="missing")
        reading = reading.changed(options=applied)
    return replace(table, columns=tuple(columns), reading=reading)


def _holds_labels(column: Column) -> bool:
    name = name_words(column.name)
    is_certain = _NEVER_A_QUANTITY.fullmatch(name)
    if column.unit or _MEASURE.search(name):
        return False
    if not (is_certain or _PERHAPS_A_QUANTITY.fullmatch(name)):
        return False
    values = column.values[column.present()]
    codes = np.unique(values)
    recur = 2 <= len(codes) <= min(len(values) / 2, MAX_LEVELS)
    # 0 and 1 give the same fit either way, and as numbers they can be a target.
    if not recur or (codes % 1).any() or codes[0] < 0 or codes[-1] == 1:
        return False
    return bool(is_certain or (np.diff(codes) == 1).all())  # groups of 0, 10 and 50 are doses


def _as_labels(column: Column) -> Column:
    numbers = np.where(column.present(), column.values, np.nan)
    labels = category_column(column.name, Cells(numbers), chosen=False)
    return replace(labels, warnings=(*column.warnings, taken_for_labels(column.name)))
