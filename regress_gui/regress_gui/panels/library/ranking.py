"""Suggest a curve: the fits that suit the data, best first."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from regress_core.worker.shortlist import Candidate, Shortlist, shortlist_of
from regress_gui.panels.library.sketch import draw_sketch, untinted
from regress_gui.session.answer import Answer, Question
from regress_gui.session.session import Session
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.labels import Label, explain, notice, tooltip
from regress_gui.widgets.layouts import column
from regress_gui.widgets.theme import MARGIN

THUMBNAIL = QSize(104, 58)


class RankingDialog(Dialog):
    """It stays open beside the plot, so that one curve after another can be tried with a click."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Suggest a curve", kept=True)
        self._document = session.document
        self.candidates: tuple[Candidate, ...] = ()
        self.answer: Answer[Shortlist] = Answer(
            session.live, "Trying curves", shortlist_of, self._pose, worker=session.background
        )
        self.list = QListWidget()
        self.list.setIconSize(THUMBNAIL)
        explain(self.list, "Curves, best first")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.progress, self.error = Label(role="muted", wrap=True), notice("error")
        advice = Label(
            "Ranked by AICc, which charges for each parameter. Within 2 of the best is a tie. "
            "Prefer a law that has a reason to hold. Click one to use it.",
            "muted",
            wrap=True,
        )
        self.setLayout(column(advice, self.error, self.list, self.progress, margin=MARGIN))
        self.start_at(390, 560)

        self.list.itemClicked.connect(self._adopt)
        self.list.itemActivated.connect(self._adopt)
        self.answer.changed.connect(self._show)
        self._document.changed.connect(self._mark_current)
        self._document.opened.connect(self.reject)
        self.finished.connect(self.answer.forget)

    def begin(self) -> None:
        if not self.isVisible():
            window = self.parentWidget().window().geometry()  # type: ignore[union-attr]
            self.move(window.right() - self.width() - MARGIN, window.top() + 4 * MARGIN)
        self.show()
        self.raise_()
        if self.answer.failure:
            self.answer.retry()
        self.answer.refresh()

    def _pose(self) -> Question | None:
        """Adopting a curve changes nothing that the ranking depends on."""
        analysis = self._document.analysis
        return Question(key=(analysis.scope(),)) if self.isVisible() else None

    def _show(self) -> None:
        found = self.answer.value if self.answer.is_current else None
        failure = self.answer.failure
        self.error.say(failure.message if failure else "")
        self.progress.setText("" if failure else found.caption if found else "Starting…")
        self.candidates = found.candidates if found else ()
        scrolled = self.list.verticalScrollBar().value()
        self.list.clear()
        for each in self.candidates:
            behind = each.aicc - self.candidates[0].aicc
            standing = "Best" if each is self.candidates[0] else f"AICc +{behind:,.1f}"
            picture = draw_sketch(self, THUMBNAIL, each.curves, found.points if found else None)
            text = f"{each.name}\n{standing} · {each.preset.size} parameters"
            item = QListWidgetItem(untinted(picture), text, self.list)
            same = f"\nThe same curve as {', '.join(each.aliases)}." if each.aliases else ""
            item.setToolTip(tooltip(f"AICc {each.aicc:,.1f}{same}"))
        self._mark_current()
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)

    def _mark_current(self) -> None:
        analysis = self._document.analysis if self.candidates else None
        rows = (
            row
            for row, each in enumerate(self.candidates)
            if analysis and each.method == analysis.method and each.preset.holds_in(analysis.params)
        )
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(next(rows, -1))

    def _adopt(self, item: QListWidgetItem) -> None:
        chosen = self.candidates[self.list.row(item)]
        project = self._document.project.with_method(chosen.method)
        self._document.edit(f"Use {chosen.name}", project.with_choices(params=dict(chosen.preset)))
