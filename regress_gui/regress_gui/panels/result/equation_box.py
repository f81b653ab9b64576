"""The fit's equation, with its notes."""

import re

from PySide6.QtWidgets import QWidget

from regress_core.export.equations import Equation
from regress_gui.widgets.labels import notice
from regress_gui.widgets.layouts import Fold, column

GLUE = "\N{NO-BREAK SPACE}"
LONGEST_ON_SHOW = 360  # characters, with the notes


class EquationBox(QWidget):
    """One so long that it would push the coefficients out of sight is folded."""

    def __init__(self) -> None:
        super().__init__()
        self.label, self.notes = notice("equation"), notice("muted")
        self.fold = Fold("Equation", column(self.label, self.notes))
        self.setLayout(column(self.fold))

    def show_equation(self, equation: Equation) -> None:
        notes = " ".join(equation.notes)
        self.label.say(_break_between_terms(equation.text))
        self.notes.say(notes)
        self.fold.allow_folding(len(equation.text + notes) > LONGEST_ON_SHOW)
        self.setVisible(bool(equation.text or notes))


def _break_between_terms(equation: str) -> str:
    """With unbreakable spaces after each sign, and within short brackets."""
    glued = re.sub(r"[(\[][^()\[\]]{,24}[)\]]", lambda m: m[0].replace(" ", GLUE), equation)
    return re.sub(r"(?<= [+−]) ", GLUE, glued)
