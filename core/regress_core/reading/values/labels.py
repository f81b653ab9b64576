"""A column of cells as a category."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from regress_core.base.formatting import count, listing, quoted
from regress_core.reading.limits import MAX_LEVELS
from regress_core.reading.values.cells import Cells
from regress_core.sheet.levels import recoded
from regress_core.sheet.names import clean_label
from regress_core.sheet.spellings.labels import without_case
from regress_core.sheet.spellings.numbers import MISSING_LABELS, number_label
from regress_core.sheet.table import Column

_CODE = re.compile(r"[A-Z]{2,5}")


def category_column(name: str, cells: Cells, *, chosen: bool, limited: bool = True) -> Column:
    """If the user has `chosen` this kind, case is kept, and so is NA among codes such as EU."""
    n_rows = len(cells.numbers)
    codes = np.full(n_rows, -1, dtype=np.int32) if cells.codes is None else cells.codes
    is_number = ~np.isnan(cells.numbers)
    numbers, number_codes = np.unique(cells.numbers[is_number], return_inverse=True)
    if limited and len(cells.counts) + len(numbers) > MAX_LEVELS:
        refusal = (
            f"“{name}” has more than {MAX_LEVELS:,} different labels, which is the limit for a "
            "category, so its text was not kept."
        )
        present = ((codes >= 0) | is_number).astype(np.int32)
        return Column(name, "category", present - 1, ("(text)",), refusal=refusal)

    texts = [] if cells.texts is None else cells.texts.tolist()
    labels = [clean_label(text) if n else "" for text, n in zip(texts, cells.counts, strict=True)]
    if len(numbers):
        codes = codes.copy()
        codes[is_number] = len(labels) + number_codes
        labels += map(number_label, numbers)
    joined = {} if chosen else _usual_spellings(labels, cells.counts.tolist())
    if joined:
        labels = [joined.get(label, label) for label in labels]
    levels = tuple(sorted(set(labels) - MISSING_LABELS))
    warnings = _joined_warnings(name, joined) + _case_warnings(name, levels)
    if "NA" in labels and all(map(_CODE.fullmatch, levels)):
        if chosen:
            levels = tuple(sorted([*levels, "NA"]))
        elif levels:
            warnings += (
                f"In “{name}”, “NA” counts as missing. If it is a label like “{levels[0]}”, choose "
                f'the type category in the import settings (--type "{name}=category").',
            )
    return Column(name, "category", recoded(codes, labels, levels), levels, warnings=warnings)


def _usual_spellings(labels: Sequence[str], counts: Sequence[int]) -> dict[str, str]:
    """For each label that is more often written in another case, that spelling."""
    distinct = set(labels) - MISSING_LABELS
    if len({label.casefold() for label in distinct}) == len(distinct):
        return {}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, n_cells in zip(labels, counts, strict=False):  # numbers come last, and have no case
        if label in distinct:
            spellings[without_case(label)][label] += n_cells
    joined: dict[str, str] = {}
    for group in spellings.values():
        usual, *others = sorted(group, key=lambda label: (-group[label], label.isupper(), label))
        joined |= dict.fromkeys(others, usual)
    return joined


def _joined_warnings(name: str, joined: dict[str, str]) -> tuple[str, ...]:
    if not joined:
        return ()
    pairs = listing([f"“{label}” as “{usual}”" for label, usual in joined.items()], limit=3)
    return (
        f"In “{name}”, labels that differ only in case count as one: {pairs}. To keep them apart, "
        f'choose the type category in the import settings (--type "{name}=category").',
    )


def _case_warnings(name: str, levels: Sequence[str]) -> tuple[str, ...]:
    spellings = defaultdict(list)
    for level in levels:
        spellings[" ".join(level.casefold().rstrip(".,;").split())].append(level)
    clashes = [group for group in spellings.values() if len(group) > 1]
    if not clashes:
        return ()
    more = f" So do {count(len(clashes) - 1, 'more set')} of labels." if len(clashes) > 1 else ""
    how = "case" if len({label.casefold() for label in clashes[0]}) == 1 else "punctuation or case"
    return (
        f"In “{name}”, {quoted(clashes[0])} differ only in {how}, and count as different "
        f"labels.{more}",
    )
