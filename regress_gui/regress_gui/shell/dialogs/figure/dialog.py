"""A figure's preview beside its controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from regress_core.figures.figure import Figure
from regress_core.project.paper import PaperStyle
from regress_core.project.style import FigureStyle
from regress_core.worker.drawing import Contents, Proof, draw_proof
from regress_core.worker.messages import Failure
from regress_gui.session.session import Session
from regress_gui.session.worker import Job, Urgency
from regress_gui.shell.dialogs.figure.form import FigureForm
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.inputs import button
from regress_gui.widgets.labels import Label, explain, notice
from regress_gui.widgets.layouts import STRETCH, column, row
from regress_gui.widgets.theme import MARGIN

PREVIEW = (620, 520)
FORM_WIDTH = 420
PAUSE_MS = 150


class FigureDialog(Dialog):
    """Nothing changes until it is accepted. The style of the fit's figure is then one edit."""

    export_wanted = Signal(object)
    copy_wanted = Signal(object)

    def __init__(self, parent: QWidget, session: Session, figure: Figure) -> None:
        super().__init__(parent, "Figure", kept=True)
        self._session, self._figure = session, figure
        self._style = session.document.analysis.style.changed(paper=figure.style)
        self.form: FigureForm | None = None
        self._drawing: FigureStyle | None = None
        self._drawn: FigureStyle | None = None
        self._leaving: Callable[[], object] | None = None
        self._closed = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._draw)

        self.preview = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*PREVIEW)
        explain(self.preview, "Preview of the figure")
        self.fault = notice("error")
        self._body = row(column(self.preview, self.fault, STRETCH), STRETCH)
        self.keep = button("&Keep style", "", lambda: self._leave(self.accept))
        self.copy = button("Co&py", "", lambda: self._leave(partial(self._send, copy=True)))
        self.export = button("&Export…", "", lambda: self._leave(partial(self._send, copy=False)))
        self.reset = button("&Reset", "", self._reset)
        hint = "The style is saved with the analysis." if figure.stacked else ""
        cancel = button("Cancel", "", self.reject)
        buttons = row(
            self.reset, Label(hint, "muted"), STRETCH, cancel, self.keep, self.copy, self.export
        )
        self.setLayout(column(self._body, buttons, margin=MARGIN))
        self.keep.setHidden(not figure.stacked)
        self.setMinimumWidth(PREVIEW[0] + FORM_WIDTH + 3 * MARGIN)
        self._draw()

    def done(self, result: int) -> None:
        self._closed = True
        document = self._session.document
        if result and self._figure.stacked:
            document.edit("Change figure", document.project.with_choices(style=self._style))
        super().done(result)
        if self._drawing is None:
            self.deleteLater()

    def _send(self, *, copy: bool) -> None:
        self.accept()
        figure = replace(self._figure, style=self._style.paper)
        (self.copy_wanted if copy else self.export_wanted).emit(figure)

    def _leave(self, leave: Callable[[], object]) -> None:
        """Once the style is known to draw."""
        if self._drawn == self._style:
            leave()
        else:
            self._leaving = leave
            self._draw()

    def _reset(self) -> None:
        paper = self._style.paper
        self._style = self._style.changed(paper=PaperStyle(view=paper.view, camera=paper.camera))
        if self.form:
            self.form.hide()
            self.form.deleteLater()
        self.form = self._drawn = None
        self._draw()

    def _follow_form(self) -> None:
        if self.form:
            self._style, self._leaving = self.form.chosen, None
            self._allow(self.form.is_readable)
            self._pause.start()

    def _allow(self, allowed: bool) -> None:
        for each in (self.keep, self.copy, self.export, self.preview):
            each.setEnabled(allowed)

    def _draw(self) -> None:
        """One at a time: drawing cannot be interrupted, save by killing the worker."""
        if self._drawing is not None or self._closed or self._drawn == self._style:
            return
        self._drawing, project = self._style, self._session.document.project
        analysis = project.analysis.changed(style=self._style)
        pixels = tuple(round(side * self.devicePixelRatioF()) for side in PREVIEW)
        arguments = (analysis, replace(self._figure, style=self._style.paper), pixels)
        job = Job(f"proof {id(self)}", "Drawing the figure", Urgency.ASKING, draw_proof, arguments)
        job.project, job.on_result = project, self._receive
        job.on_done = job.on_failure = self._finish
        self._session.worker.submit(job)

    def _receive(self, part: Contents | Proof) -> None:
        if isinstance(part, Proof):
            picture = QPixmap()
            picture.loadFromData(part.png)
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            self.preview.setPixmap(picture)
            if self.form:
                self.form.show_size(part.width, part.height)
        elif self.form:
            self.form.list_series(part.series)
        else:
            self.form = FigureForm(self._style, part)
            self.form.setMinimumWidth(FORM_WIDTH)
            self.form.changed.connect(self._follow_form)
            self._body.insertWidget(1, self.form, stretch=100)

    def _finish(self, failure: Failure | None = None) -> None:
        asked, self._drawing = self._drawing, None
        self._drawn = None if failure or not self.form else asked
        if self._closed:
            self.deleteLater()
        elif asked != self._style or not (self.form or failure):
            self._draw()
        else:
            self._judge(failure)

    def _judge(self, failure: Failure | None) -> None:
        form, message = self.form, failure.message if failure else ""
        part = failure.parameter if failure else None
        if form:
            form.refuse(part, message)
        self.fault.say("" if form and part in form.faults else message)
        self._allow(not failure and bool(form and form.is_readable))
        leave, self._leaving = self._leaving, None
        if leave and not failure:
            leave()
