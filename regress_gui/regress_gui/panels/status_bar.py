"""What the workers are doing, with a way to stop them."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from regress_core.base.formatting import count
from regress_gui.session.session import Session
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import Label, explain
from regress_gui.widgets.layouts import STRETCH, boxed, row

PATIENCE_MS = 250
MESSAGE_MS = 8000
STEPS = 1000


class StatusBar(QStatusBar):
    """Work that ends within a moment is never shown, so that nothing flickers."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.selection = Label(role="muted")
        self.activity = Label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        explain(self._bar, "Progress")
        self.stop = link("Stop", "Stop the work in progress.", session.stop)
        self._busy = boxed(row(STRETCH, self.activity, self._bar, self.stop))
        self.addWidget(self.selection)
        self.addPermanentWidget(self._busy)
        self.setMinimumHeight(self.sizeHint().height())
        self._busy.hide()

        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._busy.show)
        session.worker.activity_changed.connect(self._show_activity)
        session.background.activity_changed.connect(self._show_activity)
        session.announced.connect(lambda text: self.showMessage(text, MESSAGE_MS))
        session.document.selection_changed.connect(self._show_selection)

    def _show_activity(self) -> None:
        session = self._session
        worker = session.worker if session.worker.activity else session.background
        if worker.activity is None:
            self._patience.stop()
            self._busy.hide()
            return
        self.activity.setText(f"{worker.activity}…")
        self._bar.setUpdatesEnabled(False)  # or it would paint the whole window here and now
        self._bar.setMaximum(0 if worker.fraction is None else STEPS)
        self._bar.setValue(round(STEPS * (worker.fraction or 0)))
        self._bar.setUpdatesEnabled(True)
        if self._busy.isHidden() and not self._patience.isActive():
            self._patience.start()

    def _show_selection(self) -> None:
        selected = len(self._session.document.selection)
        hint = f" {count(selected, 'row')} selected. Exclude leaves rows out, or restores them."
        self.selection.setText(hint if selected else "")
        if selected:
            self.clearMessage()
