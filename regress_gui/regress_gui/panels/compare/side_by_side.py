"""The pinned fits and the current one in columns, with the tests between them."""

from dataclasses import replace
from textwrap import fill

from PySide6.QtWidgets import QWidget

from regress_core.export.side_by_side import side_by_side_tables
from regress_core.validation.comparison import Comparison
from regress_gui.widgets.labels import Label, notice
from regress_gui.widgets.layouts import STRETCH, boxed, column
from regress_gui.widgets.result_table import ResultGrid
from regress_gui.widgets.theme import GAP

HEADING_CHARACTERS, HEADING_LINES = 20, 3


class SideBySide(QWidget):
    """The table of the models' estimates, above that of their tests."""

    def __init__(self) -> None:
        super().__init__()
        self.estimates = ResultGrid("Models side by side")
        self.tests = ResultGrid("Tests of nested models", max_rows=3)
        self.reasons = notice("muted")
        self.reasons.setContentsMargins(GAP, 0, GAP, 0)
        advice = "Pin this fit and change the model, to see the two side by side."
        hint = Label(advice, "muted", wrap=True)
        self._empty = boxed(column(hint, STRETCH, margin=GAP))
        self.setLayout(column(self._empty, self.estimates, self.tests, self.reasons))

    def show_comparison(self, comparison: Comparison | None) -> None:
        tables = side_by_side_tables(comparison) if comparison else []
        self._empty.setVisible(not tables)
        self.estimates.setVisible(bool(tables))
        rows = tables[1].rows if tables else ()
        made = [row for row in rows if not row["reason"]]  # a reason is too long for a cell
        self.tests.setVisible(bool(made))
        self.reasons.say("\n".join(f"{r['model']}. {r['reason']}" for r in rows if r["reason"]))
        if tables:
            estimates, tests = tables
            columns = [replace(each, title=_wrapped(each.title)) for each in estimates.columns]
            self.estimates.show_table(replace(estimates, columns=columns))
            self.tests.show_table(replace(tests, rows=made))


def _wrapped(title: str) -> str:
    return fill(title, HEADING_CHARACTERS, max_lines=HEADING_LINES, placeholder="…")
