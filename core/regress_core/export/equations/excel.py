"""How an expression tree is spelled as a spreadsheet's formula.

A pasted formula is read in the user's locale, which decides the decimal mark, the sign between
arguments and the names of most functions. So numbers are written as 15E-1, and operators stand in
for functions wherever they can.
"""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from regress_core.base.formatting import listing
from regress_core.export.equations.notation import Binding, Notation, Written, usual_input
from regress_core.expressions.tree import Call, Expression, Number, call
from regress_core.fitting.coding import SECONDS_IN, Coder, Coding
from regress_core.sheet.moments import DAY, are_times_alone

FIRST_SOUND_DATE = datetime(1900, 3, 1)  # Excel counts a 29 February 1900
DAY_ZERO = datetime(1899, 12, 30)
# A cell that shows 12% holds 0.12, and one that shows 6:00:00 holds 0.25.
CELL_FACTORS = {"percentage": 100, "duration": DAY}
UNTRANSLATED = frozenset({"EXP", "LN", "LOG10", "ABS", "SIN", "COS", "TAN"})
LARGEST_EXPONENT = 700.0
ALMOST_ZERO = 1e-300
_NUMBER = re.compile(r"([-+]?[0-9]+(?:\.[0-9]+)?)(%?)")


class Excel(Notation):
    """A spreadsheet's notation, with predictors in A2, B2 and so on. `brief` uses MAX and MIN."""

    plus, minus, comma = "+", "-", ","

    def __init__(self, coding: Coding, *, brief: bool = False) -> None:
        super().__init__(coding)
        self.cells = {c.name: f"{_letters(index)}2" for index, c in enumerate(coding.features)}
        self._english: set[str] = set()
        self._brief = brief

    @property
    def notes(self) -> tuple[str, ...]:
        """How to use what has been written so far."""
        places = [
            f"“{coder.name}”{_form_of(coder)} in {self.cells[coder.name]}"
            for coder in self.coding.features
        ]
        target = self.coding.target
        unit = f", in {target.unit}" if target.unit else ""
        gives = f"The formula gives “{target.predicted_name}”{unit}."
        where = f"Put {listing(places, len(places))}. {gives}"
        where += " Leave a cell empty if its value is missing." * self.coding.has_gaps
        if not self._english:
            return (where,)
        return where, (
            f"In a spreadsheet in another language, translate {listing(sorted(self._english))}, "
            "and write ; for a comma."
        )

    def formula(self, equation: Expression) -> str:
        # Without this check, a mistyped label would silently count as the first level.
        checks = [
            f"/({'+'.join(self.indicator(coder, level).text for level in coder.levels)}=1)"
            for coder in self.coding.features
            if coder.kind == "category" and not self.coding.has_gaps
        ]
        body = self.write(_without_overflow(equation))
        return "=" + self.held(body, Binding.PRODUCT if checks else Binding.SUM) + "".join(checks)

    def number(self, value: float) -> Written:
        if not math.isfinite(value):
            return Written("(1/0)")
        # Excel keeps 15 digits of a typed number, and cuts off the rest instead of rounding.
        text = f"{value:.15G}"
        if "." not in text:
            return Written(text)
        _, digits, exponent = Decimal(text).as_tuple()
        return Written(f"{''.join(map(str, digits))}E{exponent:+}")

    def column(self, coder: Coder) -> Written:
        value, cell = self._value(coder), self.cells[coder.name]
        if not self.coding.has_gaps:
            return value
        usual = self.held(self.write(Number(usual_input(coder))), Binding.PRODUCT)
        return Written(f'({value.text}*({cell}<>"")+{usual}*({cell}=""))')

    def _value(self, coder: Coder) -> Written:
        cell = self.cells[coder.name]
        if factor := CELL_FACTORS.get(coder.written_as):
            return Written(f"({cell}*{factor:.0f})")
        if coder.kind != "date":
            return Written(cell)
        origin = coder.origin
        midnight = datetime(origin.year, origin.month, origin.day)
        if are_times_alone([coder.low, coder.high]):
            days = cell
        elif origin >= FIRST_SOUND_DATE:
            days = f'{cell}-"{origin.date()}"'  # right in a workbook that counts from 1904 too
        else:
            days = f"{cell}{(DAY_ZERO - midnight).days:+}"
        if seconds := (origin - midnight).total_seconds():
            days += f"-{self.number(seconds).text}/86400"
        per_day = DAY / SECONDS_IN[coder.time_unit]
        return Written(f"({days})" if per_day == 1 else f"(({days})*{per_day:.0f})")

    def indicator(self, coder: Coder, level: str) -> Written:
        cell = self.cells[coder.name]
        if not coder.levels:
            return Written(f'(1*({cell}=""))')
        if self.coding.has_gaps and level == coder.levels[int(coder.usual)]:
            others = (self.indicator(coder, each).text for each in coder.levels if each != level)
            return Written(f"(1-{'-'.join(others)})")
        # Excel's strings hold at most 255 characters, and its "=" ignores case.
        pieces = [level[start : start + 120] for start in range(0, len(level) or 1, 120)]
        literal = "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
        if [other.casefold() for other in coder.levels].count(level.casefold()) > 1:
            return Written(f"(1*{self.function('exact', [cell, literal]).text})")
        if value := self._typed_value(level):
            return Written(f"(({cell}={literal})+({cell}={value}))")
        return Written(f"(1*({cell}={literal}))")

    def negation(self, part: Written) -> Written:
        # In Excel −A2^2 is (−A2)^2.
        if re.match(r"[0-9]+(E[-+][0-9]+)?($|[*/])", part.text) and part.binding > Binding.SUM:
            return super().negation(part)
        return Written(f"-{self.held(part, Binding.ATOM)}", Binding.SUM)

    def function(self, name: str, arguments: Sequence[str]) -> Written:
        if name == "sqrt":
            return Written(f"({arguments[0]})^(1/2)", Binding.POWER)
        if name in ("max", "min") and not self._brief:
            a, b = (each if each.isalnum() else self.wrap(each) for each in arguments)
            wins, loses = (">", "<=") if name == "max" else ("<", ">=")
            otherwise = "" if b == "0" else f"+{b}*({a}{loses}{b})"
            return Written(f"({a}*({a}{wins}{b}){otherwise})")
        name = "LN" if name == "log" else name.upper()
        self._english |= {name} - UNTRANSLATED
        return super().function(name, arguments)

    def _typed_value(self, label: str) -> str | None:
        """The value that a spreadsheet makes of a label such as TRUE, 007 or 5%, if any."""
        if match := _NUMBER.fullmatch(label):
            return self.write(Number(float(match[1]) / (100 if match[2] else 1))).text
        return {"true": "(1=1)", "false": "(1=0)"}.get(label.casefold())


def _form_of(coder: Coder) -> str:
    if coder.written_as == "plain":
        return f" (a plain number, in {coder.unit})" if coder.unit else ""
    return " (such as 12%)" if coder.written_as == "percentage" else " (such as 1:30:00)"


def _without_overflow(node: Expression, room: float | None = None) -> Expression:
    """`node` with a cap on each power that only brings a curve closer to its plateau.

    Where numpy gives 1/(1 + ∞) = 0, a spreadsheet gives an error. `room` is the logarithm of the
    largest value that the node may take, or None where its size matters.
    """
    if not isinstance(node, Call):
        return node
    rooms = [room] * len(node.arguments)
    match node:
        case Call("+", (Number(1), Call("tanh", (half,)))):  # a sigmoid, and TANH is translated
            return _without_overflow(2 / (1 + call("exp", -2 * half)))
        # As EXP, since LibreOffice's ^ fails on underflow too.
        case Call("^", (Number(base), exponent)) if room and base > 0:
            return _without_overflow(call("exp", math.log(base) * exponent), room)
        case Call("^", (base, Number(power))) if room and _may_overflow(power):
            logarithm = call("log", _without_overflow(base, LARGEST_EXPONENT) + ALMOST_ZERO)
            return call("exp", call("min", power * logarithm, math.floor(room)))
        case Call("/", (top, _)):
            rooms[1] = None if _grows(top) else LARGEST_EXPONENT
        case Call("*", factors) if room:
            sizes = [math.log(max(abs(f.value), 1)) for f in factors if isinstance(f, Number)]
            rooms = [room - sum(sizes)] * len(factors)
        case Call("^", (_, Number(power))):
            share = LARGEST_EXPONENT if power < 0 else room
            rooms[0] = share and share / max(abs(power), 1)
        case Call("exp" | "tanh" | "atan" | "erf", _):
            rooms = [LARGEST_EXPONENT]
        case Call(function, _) if function not in ("+", "-", "neg"):
            rooms = [None] * len(rooms)
    parts = list(map(_without_overflow, node.arguments, rooms))
    if room and node.function == "exp":
        parts[0] = call("min", parts[0], math.floor(room))
    return Call(node.function, tuple(parts))


def _may_overflow(power: float) -> bool:
    """Whether it is steep, or fails at a dose of 0. A whole one may have a negative base."""
    return power % 1 != 0 and not -0.1 < power < 20


def _grows(node: Expression) -> bool:
    """Whether a numerator might keep up with a huge denominator."""
    return isinstance(node, Call) and (
        node.function in ("exp", "^") or any(map(_grows, node.arguments))
    )


def _letters(index: int) -> str:
    """A spreadsheet's name for the column at `index`: A … Z, AA, AB …"""
    ahead, last = divmod(index, 26)
    return (_letters(ahead - 1) if ahead else "") + chr(ord("A") + last)
