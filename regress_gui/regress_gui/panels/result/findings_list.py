"""The findings on the current fit, each with its remedies."""

from regress_core.project.findings import Checks
from regress_gui.panels.result.remarks import Remark, Remarks
from regress_gui.session.answer import Answer
from regress_gui.session.document import Document

CHECKING = "Checking…"


class FindingsList(Remarks):
    """It never shows what was found about an earlier fit."""

    def __init__(self, document: Document, checks: Answer[Checks]) -> None:
        super().__init__(document)
        self._checks = checks
        checks.changed.connect(self._show)
        document.opened.connect(lambda: self.setMinimumHeight(0))

    def text(self) -> str:
        return " ".join(self.texts())

    def _show(self) -> None:
        answer, checks = self._checks, self._checks.value
        waiting = not (answer.is_current or answer.failure)
        # While it waits it keeps its height, or the figures below would jump at each slider step.
        self.setMinimumHeight(self.height() if waiting and self.isVisible() else 0)
        if answer.failure:
            self.say([Remark(f"Not checked: {answer.failure.message}", "warning")])
        elif checks is None or waiting:
            self.say([Remark(CHECKING, "muted")])
        elif checks.all_clear:
            self.say([Remark(checks.all_clear, "note")])
        else:
            caveats = [Remark(text, "warning") for text in checks.caveats]
            self.say([*caveats, *(Remark(f.text, "warning", f.remedies) for f in checks.findings)])
