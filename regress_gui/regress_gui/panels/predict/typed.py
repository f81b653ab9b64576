"""A prediction for values that the user types."""

import math

from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QWidget

from regress_core.base.formatting import format_interval, format_number
from regress_core.fitting.coding import Coder, Coding
from regress_core.prediction.computed import given_coders
from regress_core.prediction.predict import Predictions
from regress_core.sheet.entering import cell_value
from regress_core.sheet.moments import label_for
from regress_core.sheet.table import Table
from regress_core.worker.questions import prediction_at
from regress_gui.panels.asking_panel import AskingPanel
from regress_gui.panels.predict.readout import DIGITS, Readout
from regress_gui.session.answer import Answer, Question
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.inputs import Choice
from regress_gui.widgets.labels import ElidedLabel, explain, shortened, tooltip
from regress_gui.widgets.layouts import Scrolling, row
from regress_gui.widgets.theme import GAP

BOX_DIGITS, LONG_NAME = 14, 16
MOST_BOXES = 200  # nobody would type in more, and thousands take minutes to lay out


class TypedPage(AskingPanel):
    """A box for each predictor, beside the answer."""

    def __init__(self, live: LiveFit, level: Choice) -> None:
        super().__init__()
        self._live, self._level = live, level
        self._coding: Coding | None = None
        self._table: Table | None = None
        self._typed: dict[str, str] = {}
        self.inputs: dict[str, QLineEdit | Choice] = {}
        self._form, self.readout = Scrolling(), Readout(self.banner)
        self._halves = row(self._form, self.readout)
        self._halves.setStretch(1, 2)
        self.setLayout(self._halves)

        self.answer: Answer[Predictions] = Answer(live, "Predicting", prediction_at, self._pose)
        self._watch(self.answer)
        self.answer.changed.connect(self._show)
        level.chosen.connect(self.answer.refresh)
        live.changed.connect(self._show)
        live.document.about_to_open.connect(self._forget)

    def _forget(self) -> None:
        self._coding, self._table, self.inputs, self._typed = None, None, {}, {}
        self._form.fill()

    def _pose(self) -> Question | None:
        """Builds the form first, if the predictors have changed while it was hidden."""
        data_plot = self._live.data_plot
        if data_plot is None or not self.isVisible():
            return None
        if len(data_plot.coding.features) > MOST_BOXES:
            self._forget()
            return None
        table = self._live.data_plot_table
        if table and (data_plot.coding, table) != (self._coding, self._table):
            self._build(data_plot.coding, table)
        typed = {name: self._typed[name] for name in self.inputs}
        return Question((typed, self._level.value))

    def _build(self, coding: Coding, table: Table) -> None:
        self._coding, self._table = coding, table
        coders = given_coders(table, coding.features)
        self.inputs = {coder.name: self._input(coder) for coder in coders}
        if (size := coding.target.per) and size not in self.inputs:
            box = self.inputs[size] = QLineEdit(self._typed.setdefault(size, ""))
            box.setPlaceholderText("1")
            explain(box, size, "Leave it empty for the rate or the probability.")
            box.textEdited.connect(lambda text: self._type(size, text))
        self._lay_out()
        previous: QWidget = self._level
        for each in self.inputs.values():
            QWidget.setTabOrder(previous, each)
            previous = each

    def _lay_out(self) -> None:
        """Long names get more of the width, and then are cut short. The boxes never are."""
        grid = QGridLayout()
        grid.setSpacing(GAP)
        grid.setColumnStretch(1, 1)
        for place, (name, box) in enumerate(self.inputs.items()):
            label = ElidedLabel(name, keep_end=True)
            label.setToolTip(tooltip(name))
            box.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * BOX_DIGITS))
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(label, place, 0)
            grid.addWidget(box, place, 1)
        self._form.fill(grid)
        self._halves.setStretch(0, 3 if any(len(name) > LONG_NAME for name in self.inputs) else 2)

    def _input(self, coder: Coder) -> QLineEdit | Choice:
        name = coder.name
        if coder.kind == "category":
            choice = Choice(name, characters=4)
            choice.offer((level, level) for level in coder.levels)
            if self._typed.get(name) in coder.levels:
                choice.select(self._typed[name])
            self._typed[name] = choice.value
            choice.chosen.connect(lambda level: self._type(name, level))
            return choice
        ends = [coder.low, coder.high]
        write = label_for(ends) if coder.kind == "date" else lambda value: f"{value:.{DIGITS}g}"
        box = QLineEdit(self._typed.setdefault(name, self._example(coder)))
        box.setCursorPosition(0)  # or a long value would show only its end
        explain(box, name, f"The data run from {write(coder.low)} to {write(coder.high)}.")
        box.textEdited.connect(lambda text: self._type(name, text))
        return box

    def _example(self, coder: Coder) -> str:
        """The middle row's value, so that the form starts with a case that could be real."""
        table = self._live.document.project.table
        known = coder.name in table.names
        value = cell_value(table.column(coder.name), table.n_rows // 2) if known else ""
        return value if isinstance(value, str) else f"{value:.12g}"

    def _type(self, name: str, text: str) -> None:
        self._typed[name] = text
        self.answer.refresh()

    def _show(self) -> None:
        found, data_plot = self.answer.value, self._live.data_plot
        if data_plot and (n_boxes := len(data_plot.coding.features)) > MOST_BOXES:
            advice = f"{n_boxes:,} predictors are too many to type. Choose “A file”."
            self.readout.show_lines(None, True, "", advice)
            return
        if found is None or self._live.failure:
            self.readout.show_lines(
                None, True, "", "There is no fit." if self._live.failure else ""
            )
            return
        value = float(found.predicted[0])
        lines: list[str] = []
        shown = format_number(value, DIGITS)
        for kind, meaning, bounds in (
            ("confidence", "for the mean", found.intervals.confidence),
            ("prediction", "for one new value", found.intervals.prediction),
        ):
            if bounds and not math.isnan(bounds[0][0]):
                rounded, low, high = format_interval(
                    value, float(bounds[0][0]), float(bounds[1][0])
                )
                shown = shown if lines else rounded
                lines.insert(0, f"{found.level:.0%} {kind} interval, {meaning}: {low} to {high}")
        target = shortened(self, found.target, 2 * LONG_NAME)
        headline = "" if math.isnan(value) else f"{target} = {shown}"
        details = "\n".join([*lines, *found.notes])
        self.readout.show_lines(found, self.answer.is_current, headline, details, found.warning(0))
