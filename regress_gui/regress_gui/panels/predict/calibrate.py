"""Reading x back from a measured y."""

from PySide6.QtWidgets import QLineEdit

from regress_core.analysis.coding import Coder
from regress_core.formatting import format_number
from regress_core.prediction.calibration import Calibration, Root, can_invert
from regress_core.prediction.reasons import describe_value
from regress_core.worker.questions import calibration_at
from regress_gui.answer import Answer, Question
from regress_gui.live_fit import LiveFit
from regress_gui.panels.asking_panel import AskingPanel
from regress_gui.panels.predict.readout import DIGITS, Readout
from regress_gui.widgets.inputs import Choice, SpinBox
from regress_gui.widgets.labels import explain
from regress_gui.widgets.layouts import Scrolling, labelled, row


class CalibratePage(AskingPanel):
    def __init__(self, live: LiveFit, level: Choice) -> None:
        super().__init__()
        self._live, self._level = live, level
        self.measured = QLineEdit()
        explain(self.measured, "Measured y", "The target's value, as measured on the unknown.")
        self.readings = SpinBox("Readings", "How many readings that value is the mean of.", 1, 1000)
        form, self.readout = Scrolling(), Readout(self.banner)
        form.fill(labelled(self.measured, self.readings))
        layout = row(form, self.readout)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.setLayout(layout)

        self.answer: Answer[Calibration] = Answer(live, "Calibrating", calibration_at, self._pose)
        self._watch(self.answer)
        for signal in (self.measured.textEdited, self.readings.valueChanged, level.chosen):
            signal.connect(self.answer.refresh)
        self.answer.changed.connect(self._show)
        live.changed.connect(self._show)
        live.document.opened.connect(self.measured.clear)

    def _obstacle(self) -> str:
        backdrop = self._live.backdrop
        if backdrop is None or self._live.failure:
            return "There is no fit."
        if not can_invert(backdrop.coding):
            return "Reading x back needs exactly one predictor, of numbers or dates."
        if not self.measured.text().strip():
            coding = backdrop.coding
            return f"Type a measured {coding.target.name}, to find its {coding.features[0].name}."
        return ""

    def _pose(self) -> Question | None:
        if self._obstacle():
            return None
        setup = self._live.document.state.setup
        return Question((setup, self.measured.text(), self._level.value, self.readings.value()))

    def _show(self) -> None:
        found, obstacle = self.answer.value, self._obstacle()
        if found is None or obstacle:
            self.readout.show_lines(None, True, "", obstacle)
            return
        x = found.predictor
        headline = " or ".join(_write(x, root.x) for root in found.roots)
        lines = [_describe(found, root) for root in (*found.roots, *found.near_misses)]
        self.readout.show_lines(
            found,
            self.answer.is_current,
            headline and f"{x.name} = {headline}",
            "\n".join(filter(None, lines)),
            " ".join(found.notes),
        )


def _write(coder: Coder, value: float) -> str:
    return describe_value(coder, value) if coder.kind == "date" else format_number(value, DIGITS)


def _describe(found: Calibration, root: Root) -> str:
    if root.lower is None or root.upper is None:
        return root.note
    low, high, x = (_write(found.predictor, value) for value in (root.lower, root.upper, root.x))
    return f"{found.level:.0%} interval about {x}: {low} to {high}. {root.note}".strip()
