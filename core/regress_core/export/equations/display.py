"""How an expression tree is spelled for people."""

import math
import re
from collections.abc import Mapping, Sequence

from regress_core.base.formatting import SUPERSCRIPTS, count, format_number
from regress_core.export.equations.notation import Binding, Notation, Written, addends_of
from regress_core.expressions.tree import Call, Expression
from regress_core.fitting.coding import Coder, Coding


class Display(Notation):
    """A short notation, for reading on a screen."""

    minus, negative, times = " − ", "−", "·"
    MAX_TERMS = 13

    def __init__(self, coding: Coding, digits: Mapping[float, int] | None = None) -> None:
        """`digits` has the significant digits for a number, by its size, if not four."""
        super().__init__(coding)
        self.digits = digits or {}

    @classmethod
    def shown_addends(cls, addends: Sequence[Expression]) -> Sequence[Expression]:
        return addends if len(addends) <= cls.MAX_TERMS else addends[: cls.MAX_TERMS - 3]

    def terms(self, node: Expression) -> list[Written]:
        addends = addends_of(node)
        if len(shown := self.shown_addends(addends)) == len(addends):
            return super().terms(node)
        rest = count(len(addends) - len(shown), "more term")
        return [*super().terms(Call("+", tuple(shown))), Written(f" + … ({rest})")]

    def number(self, value: float) -> Written:
        text = "π" if value == math.pi else format_number(value, self.digits.get(value, 4))
        return Written(text, Binding.PRODUCT if "e" in text else Binding.ATOM)

    def column(self, coder: Coder) -> Written:
        if coder.name.isidentifier():
            return Written(coder.name)
        if re.fullmatch(r"[-+−]?[\d.,]+", coder.name):  # a wavelength would pass for a factor
            return Written(f"“{coder.name}”")
        looks_like_sum = re.search(r"[-+−=]", coder.name)
        return Written(coder.name, Binding.SUM if looks_like_sum else Binding.PRODUCT)

    def power(self, base: Written, exponent: Written) -> Written:
        if not re.fullmatch(r"−?[0-9]+", exponent.text):
            return super().power(base, exponent)
        superscript = exponent.text.translate(SUPERSCRIPTS)
        return Written(self.held(base, Binding.ATOM) + superscript, Binding.POWER)
