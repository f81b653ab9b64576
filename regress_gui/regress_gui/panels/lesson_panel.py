"""One step of a lesson at a time, beside the live window."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from regress_core.teaching.lessons import LessonStep, lessons
from regress_gui.widgets.inputs import Choice, button, link
from regress_gui.widgets.labels import Label
from regress_gui.widgets.layouts import STRETCH, Scrolling, column, row
from regress_gui.widgets.theme import MARGIN


class LessonPanel(QWidget):
    """Moving to a step sets it up, so each takes one click."""

    step_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._steps = [
            (number, step) for number, lesson in enumerate(lessons()) for step in lesson.steps
        ]
        self._place = 0
        self.lesson = Choice("Lesson", "Go to the start of a lesson.")
        self.lesson.offer((n, f"{n + 1}. {lesson.title}") for n, lesson in enumerate(lessons()))
        self.lesson.chosen.connect(self.start)
        self.title, self.text = Label(role="heading", wrap=True), Label(wrap=True)
        self.text.setTextFormat(Qt.TextFormat.MarkdownText)
        self._page = Scrolling()
        self._page.fill(self.title, self.text)
        self._count = Label(role="muted")
        self.again = link("Set up again", "Undo your changes to this step.", lambda: self._go(0))
        self.back = button("Back", "Set up the step before.", lambda: self._go(-1))
        self.next = button("Next", "Set up the next step.", lambda: self._go(1))
        top, bottom = row(self.lesson), row(self._count, self.again, STRETCH, self.back, self.next)
        for each in (top, bottom):
            each.setContentsMargins(MARGIN, 0, MARGIN, 0)
        layout = column(top, self._page, bottom)
        layout.setSpacing(2)
        self.setLayout(layout)

    @property
    def step(self) -> LessonStep:
        return self._steps[self._place][1]

    def start(self, lesson: int) -> None:
        self._place = [number for number, _ in self._steps].index(lesson)
        self._go(0)

    def _go(self, steps: int) -> None:
        self._place += steps
        number, step = self._steps[self._place]
        own = lessons()[number].steps
        self.lesson.select(number)
        self.title.setText(step.title)
        self.text.setText(step.text)
        self._page.verticalScrollBar().setValue(0)
        self._count.setText(f"{own.index(step) + 1} of {len(own)}")
        self._enable_buttons()
        self.next.setText("Next lesson" if step is own[-1] and self.next.isEnabled() else "Next")
        self.step_wanted.emit(step)

    def _enable_buttons(self) -> None:
        """At either end the focus stays in the panel, where Qt would hand it to the next one."""
        for each, end in ((self.back, 0), (self.next, len(self._steps) - 1)):
            if self._place == end and each.hasFocus():
                self.again.setFocus()
            each.setEnabled(self._place != end)
