"""How an expression tree is spelled for LaTeX: in ASCII, and with no package but amsmath."""

import math
import re
from collections.abc import Sequence
from typing import ClassVar

from regress_core.export.equations.notation import Binding, Notation, Written
from regress_core.export.latex import Names
from regress_core.fitting.coding import Coder, Coding


class Latex(Notation):
    """The notation of LaTeX's mathematics mode."""

    times = r" \cdot "
    function_names: ClassVar[dict[str, str]] = {
        **{name: rf"\{name}" for name in ("exp", "max", "min", "sin", "cos", "tan")},
        **{name: rf"\{name}" for name in ("sinh", "cosh", "tanh")},
        **{f"a{name}": rf"\arc{name}" for name in ("sin", "cos", "tan")},
        **{"log": r"\ln", "log10": r"\log_{10}", "erf": r"\operatorname{erf}"},
    }

    def __init__(self, coding: Coding) -> None:
        super().__init__(coding)
        self._names = Names()

    @property
    def notes(self) -> tuple[str, ...]:
        return self._names.notes

    def wrap(self, text: str) -> str:
        return rf"\left({text}\right)"

    def number(self, value: float) -> Written:
        if value == math.pi:
            return Written(r"\pi")
        mantissa, _, exponent = super().number(value).text.partition("e")
        if not exponent:
            return Written(mantissa)
        return Written(rf"{mantissa} \times 10^{{{int(exponent)}}}", Binding.PRODUCT)

    def column(self, coder: Coder) -> Written:
        return Written(
            coder.name if re.fullmatch("[A-Za-z]", coder.name) else self._names.in_maths(coder.name)
        )

    def indicator(self, coder: Coder, level: str) -> Written:
        return Written(rf"\left[{self.column(coder).text} = {self._names.in_maths(level)}\right]")

    def quotient(self, left: Written, right: Written) -> Written:
        return Written(rf"\frac{{{left.text}}}{{{right.text}}}", Binding.POWER)

    def power(self, base: Written, exponent: Written) -> Written:
        return Written(f"{self.held(base, Binding.ATOM)}^{{{exponent.text}}}", Binding.POWER)

    def function(self, name: str, arguments: Sequence[str]) -> Written:
        if name == "sqrt":
            return Written(rf"\sqrt{{{arguments[0]}}}")
        if name == "abs":
            return Written(rf"\left|{arguments[0]}\right|")
        return super().function(name, arguments)
