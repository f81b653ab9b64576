"""A fit's equation as display text, full-precision text, LaTeX, Python or an Excel formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from regress_core.base.errors import InputError
from regress_core.base.formatting import listing
from regress_core.export.csv_text import as_cell_text
from regress_core.export.equations.display import Display
from regress_core.export.equations.excel import Excel
from regress_core.export.equations.latex import Latex
from regress_core.export.equations.notation import Notation, transformed, usual_input
from regress_core.export.equations.python import join_functions, write_function
from regress_core.export.equations.rounding import round_equation
from regress_core.export.equations.tidying import note_shifts, without_dust
from regress_core.expressions.tree import Expression, call
from regress_core.fitting.coding import Coding
from regress_core.fitting.report import Report

EquationStyle: TypeAlias = Literal["display", "text", "latex", "python", "excel"]

# Those that keep full precision, by their titles.
EQUATION_STYLES: dict[EquationStyle, str] = {
    "text": "Text",
    "latex": "LaTeX",
    "python": "Python",
    "excel": "Excel formula",
}
EXCEL_FORMULA_LIMIT = 8_192
MOST_DISPLAYED = 3  # groups


@dataclass(frozen=True)
class Equation:
    """An equation's `text` to copy, with the `notes` needed to use it, such as a date's origin."""

    text: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.text, *self.notes])


def write_equation(report: Report, style: EquationStyle = "display") -> Equation:
    """Only "display" is rounded, to within 5% of the residual scatter.

    It leaves out rounding dust, and the end of a very long sum.

    Raises an `InputError` if `report.summary.equation` is None, or is too long for Excel.
    """
    if style not in (styles := ["display", *_WRITERS]):
        raise InputError(f"There is no style “{style}”. There are {listing(styles)}.")
    if report.groups and report.has_equation:
        return _for_each_group(report, style)
    if report.summary.equation is None:
        raise InputError(f"“{report.name}” has no equation that can be written out.")
    if style == "display":
        return _display(report.summary.equation, report)
    return _WRITERS[style](report.summary.equation, report.coding)


def _for_each_group(report: Report, style: EquationStyle) -> Equation:
    """A line for each group or, in Python, a function for each and a dict of them."""
    fitted = report.own_reports
    labels = list(fitted)[: MOST_DISPLAYED if style == "display" else None]
    written = [write_equation(fitted[label], style) for label in labels]
    notes = tuple(dict.fromkeys(note for each in written for note in each.notes))
    if style == "python":
        sources = {label: each.text for label, each in zip(labels, written, strict=True)}
        return Equation(join_functions(sources), notes)
    lines = [
        _LABELLED[style](label, each.text) for label, each in zip(labels, written, strict=True)
    ]
    if len(fitted) > len(labels):
        lines.append(f"… and {len(fitted) - len(labels):,} more")
    return Equation("\n".join(lines), notes)


_LABELLED: dict[str, Callable[[str, str], str]] = {
    "display": "{}:  {}".format,
    "text": "{}:  {}".format,
    "latex": lambda label, text: f"{text} % {' '.join(label.split())}",
    "excel": lambda label, text: f"{as_cell_text(' '.join(label.split()))}\t{text}",
}


def _display(equation: Expression, report: Report) -> Equation:
    shown, notation = without_dust(equation, report), Display(report.coding)
    if report.yardstick:
        rounded = round_equation(shown, report.yardstick)
        shown, notation = rounded.equation, Display(report.coding, rounded.digits)
    coding = report.coding
    notes = (*coding.date_notes, *_gap_notes(coding, 6), *note_shifts(shown, report, notation))
    return Equation(_equate(notation, shown), notes)


def _text(equation: Expression, coding: Coding) -> Equation:
    return Equation(_equate(Notation(coding), equation), _reading_notes(coding))


def _latex(equation: Expression, coding: Coding) -> Equation:
    latex = Latex(coding)
    text = _equate(latex, equation)
    return Equation(text, (*latex.notes, *_reading_notes(coding)))


def _python(equation: Expression, coding: Coding) -> Equation:
    return Equation(write_function(_in_own_units(equation, coding), coding))


def _excel(equation: Expression, coding: Coding) -> Equation:
    for brief in (False, True):
        excel = Excel(coding, brief=brief)
        formula = excel.formula(_in_own_units(equation, coding))
        if len(formula) <= EXCEL_FORMULA_LIMIT:
            break
    else:
        raise InputError(
            f"This equation takes {len(formula):,} characters, and an Excel formula holds "
            f"{EXCEL_FORMULA_LIMIT:,}. Use the Python form, or export the predictions."
        )
    return Equation(formula, (*excel.notes, *coding.date_notes))


_WRITERS: dict[str, Callable[[Expression, Coding], Equation]] = {
    "text": _text,
    "latex": _latex,
    "python": _python,
    "excel": _excel,
}


def _equate(notation: Notation, equation: Expression) -> str:
    target = notation.coding.target
    if target.levels:
        left = f"P{notation.indicator(target, target.levels[1]).text}"
    else:
        left = notation.write(transformed(target)).text
    return f"{left} = {notation.write(equation).text}"


def _in_own_units(equation: Expression, coding: Coding) -> Expression:
    """`equation` with the target's transform undone."""
    match coding.target.transform:
        case "log":
            return call("exp", equation)
        case "log1p":
            return call("exp", equation) - 1
        case "sqrt":
            return call("max", equation, 0) ** 2
        case None:
            return equation


def _gap_notes(coding: Coding, digits: int) -> tuple[str, ...]:
    numbers = [coder for coder in coding.features if coder.has_gaps and not coder.levels]
    fills = [f"“{coder.name}” counts as {usual_input(coder):.{digits}g}" for coder in numbers]
    return (f"Where it is missing, {listing(fills, len(fills))}.",) if fills else ()


def _reading_notes(coding: Coding) -> tuple[str, ...]:
    notes = (*coding.date_notes, *_gap_notes(coding, 15))
    if any(coder.kind == "category" or coder.has_gaps for coder in coding.features):
        notes += ("A term in square brackets is 1 where it is true, and otherwise 0.",)
    if any(c.transform in ("log", "log1p") for c in (coding.target, *coding.features)):
        notes += ("Logarithms are natural.",)
    return notes
