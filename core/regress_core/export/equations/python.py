"""An equation as a Python function that needs only numpy."""

import keyword
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import ClassVar

from regress_core.export.equations.notation import (
    Binding,
    Notation,
    Written,
    usual_input,
)
from regress_core.expressions.tree import Expression
from regress_core.fitting.coding import SECONDS_IN, Coder, Coding


class Python(Notation):
    """The notation of numpy, in which `arguments` has an identifier for each column."""

    times, over, raised = " * ", " / ", "**"
    function_names: ClassVar[dict[str, str]] = {
        **{name: f"np.{name}" for name in ("exp", "log", "log10", "sqrt", "abs")},
        **{name: f"np.{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
        **{f"a{name}": f"np.arc{name}" for name in ("sin", "cos", "tan")},
        **{"max": "np.maximum", "min": "np.minimum"},
    }
    RESERVED = frozenset(
        {"np", "erf", "float", "str", "sum", "known", "missing", "prediction", "__debug__"}
    )
    LONGEST_CHAIN = 200  # Python's compiler recurses once for each term of a + b + …

    def __init__(self, coding: Coding) -> None:
        super().__init__(coding)
        self.arguments: dict[str, str] = {}
        taken = {*self.RESERVED, *keyword.kwlist}
        for coder in coding.features:
            # Python itself normalises identifiers, so that "µ" and "μ" would be one name.
            name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", coder.name)).strip("_")
            name = next(filter(str.isidentifier, (name, f"x{name}", "x")))
            while name in taken:
                name += "_"
            taken.add(name)
            self.arguments[coder.name] = name

    def number(self, value: float) -> Written:
        return super().number(value) if math.isfinite(value) else Written(f"np.{value}")

    def column(self, coder: Coder) -> Written:
        return Written(self.arguments[coder.name])

    def indicator(self, coder: Coder, level: str) -> Written:
        if not coder.levels:
            return Written(f"1.0 * missing[{coder.name!r}]", Binding.PRODUCT)
        # Times 1.0, since numpy adds booleans as "or" and refuses to subtract them.
        return Written(f"1.0 * ({self.column(coder).text} == {level!r})", Binding.PRODUCT)

    def sum(self, terms: Sequence[Written]) -> Written:
        if len(terms) <= self.LONGEST_CHAIN:
            return super().sum(terms)
        return Written(f"sum([{','.join(term.text for term in terms)}])")


def write_function(equation: Expression, coding: Coding) -> str:
    """The source of `predict`, with its imports."""
    python = Python(coding)
    body = [f"# Predicts {coding.target.predicted_name!r}, from single values or from arrays."]
    body += ["missing = {}"] * coding.has_gaps
    checks = []
    for coder in coding.features:
        name = python.arguments[coder.name]
        remark = "" if name == coder.name else f"  # {coder.name!r}"
        if coder.kind == "date":
            body.append(f"# Dates are counted in {coder.time_scale}.")
        elif coder.kind == "category" and not coding.has_gaps:
            checks.append(f"known = known & np.isin({name}, {list(coder.levels)!r})")
        body.append(f"{name} = {_read_input(name, coder)}{remark}")
        body += _fill_gaps(name, coder) if coding.has_gaps else []

    terms = python.terms(equation)
    if 2 < len(terms) <= python.LONGEST_CHAIN:
        body += ["prediction = (", *(f"    {term.text.strip()}" for term in terms), ")"]
    else:
        body.append(f"prediction = {python.sum(terms).text}")
    if checks:
        body += ["known = True", *checks, "return np.where(known, prediction, np.nan)"]
    else:
        body.append("return prediction")

    lines = ["import numpy as np"]
    if any("erf(" in term.text for term in terms):
        lines.append("from scipy.special import erf")
    lines += ["", "", f"def predict({', '.join(python.arguments.values())}):"]
    return "\n".join([*lines, *(f"    {line}" for line in body), ""])


def join_functions(sources: Mapping[str, str]) -> str:
    """Several from `write_function` as one module, whose `predict` is a dict of them by label."""
    imports, functions = [], []
    for place, source in enumerate(sources.values(), 1):
        head, _, rest = source.partition("def predict(")
        imports += head.split("\n")
        functions.append(f"def predict_{place}({rest}")
    names = "".join(f"    {label!r}: predict_{i},\n" for i, label in enumerate(sources, 1))
    head = "".join(f"{line}\n" for line in dict.fromkeys(imports) if line)
    return "\n\n".join([head, *functions, f"predict = {{\n{names}}}\n"])


def _read_input(name: str, coder: Coder) -> str:
    if coder.kind != "date":
        return f"np.asarray({name}, dtype={'str' if coder.kind == 'category' else 'float'})"
    since = f"np.asarray({name}, dtype='datetime64[us]') - np.datetime64('{coder.origin}')"
    return f"({since}) / np.timedelta64({SECONDS_IN[coder.time_unit]:.0f}, 's')"


def _fill_gaps(name: str, coder: Coder) -> list[str]:
    if coder.levels:
        known, usual = list(coder.levels), coder.levels[int(coder.usual)]
        return [f"{name} = np.where(np.isin({name}, {known!r}), {name}, {usual!r})"]
    mark = f"missing[{coder.name!r}]"
    return [
        f"{mark} = ~np.isfinite({name})",
        f"{name} = np.where({mark}, {usual_input(coder)!r}, {name})",
    ]
