"""A number: a slider to explore with, and a box for the exact value."""

import math
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox

from regress_core.contract.schema import ParamField
from regress_gui.forms.control import Control, ValueBox, parse_value, value_text
from regress_gui.widgets.inputs import Slider
from regress_gui.widgets.labels import explain
from regress_gui.widgets.layouts import STRETCH, column, row
from regress_gui.widgets.text_size import follow_text_size

FINE_STEPS = 200


@dataclass(frozen=True)
class SliderScale:
    """The map between a slider's positions and the values that they stand for."""

    low: float
    high: float
    log: bool
    whole: bool

    @property
    def steps(self) -> int:
        if self.whole and not self.log:
            return min(round(self.high - self.low), FINE_STEPS)
        return FINE_STEPS

    def value_at(self, position: int) -> float:
        share = position / self.steps
        if self.log:
            value = self.low * math.pow(self.high / self.low, share)
            value = float(f"{value:.3g}")
        else:
            decimals = 3 - math.floor(math.log10(self.high - self.low))
            value = round(self.low + share * (self.high - self.low), decimals)
        value = min(max(value, self.low), self.high)
        return round(value) if self.whole else float(value)

    def position_of(self, value: float) -> int:
        value = min(max(value, self.low), self.high)
        if self.log:
            return round(self.steps * math.log(value / self.low, self.high / self.low))
        return round(self.steps * (value - self.low) / (self.high - self.low))


class NumberControl(Control):
    """The control for a number, with an Auto switch if it may be left open."""

    def __init__(self, field: ParamField) -> None:
        super().__init__(field)
        self._shown: Any = None
        low, high = field.span or (0, 1)
        self._scale = SliderScale(low, high, field.log, field.kind == "integer")

        self.box = ValueBox(field.title, field.description)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._size_box()
        follow_text_size(self, self._size_box)
        self.box.entered.connect(lambda text: self.edited.emit(parse_value(text)))

        self.automatic = QCheckBox("Auto")
        explain(self.automatic, f"Automatic {field.title}", "Let the method choose this value.")
        self.automatic.clicked.connect(self._switch_automatic)

        self.slider = Slider()
        explain(self.slider, f"{field.title} slider", field.description)
        self.slider.setRange(0, self._scale.steps)
        self.slider.setPageStep(max(self._scale.steps // 10, 1))
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderPressed.connect(lambda: self.dragging.emit(True))
        self.slider.sliderReleased.connect(lambda: self.dragging.emit(False))

        layout = column(row(self._title(), STRETCH, self.automatic, self.box), self.slider)
        layout.setSpacing(1)
        self.setLayout(layout)
        self.automatic.setVisible(field.optional)
        self.slider.setVisible(field.span is not None)

    def show_value(self, value: Any, chosen: Any) -> None:
        self._shown = chosen if value is None else value
        self.automatic.setChecked(value is None)
        self.box.show_text(value_text(value))
        self.box.setPlaceholderText(value_text(chosen, digits=3))
        # Several positions can mean one whole number, and the keys must get past them.
        elsewhere = self._scale.value_at(self.slider.value()) != self._shown
        if isinstance(self._shown, int | float) and elsewhere and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(self._scale.position_of(self._shown))

    def _size_box(self) -> None:
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 10))

    def _slide(self, position: int) -> None:
        self.edited.emit(self._scale.value_at(position))

    def _switch_automatic(self, automatic: bool) -> None:
        if automatic:
            self.edited.emit(None)
        elif self._shown is None:
            self._slide(self.slider.value())
        else:
            self.edited.emit(self._shown)
