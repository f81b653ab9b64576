"""One answer in large type, with its intervals and caveats beneath."""

from PySide6.QtWidgets import QWidget

from regress_gui.widgets.dimmer import fading
from regress_gui.widgets.labels import notice
from regress_gui.widgets.layouts import Scrolling, boxed, column

DIGITS = 6


class Readout(Scrolling):
    """A headline, any `figures`, a warning and details, dimmed while they are out of date."""

    def __init__(self, banner: QWidget, *figures: QWidget) -> None:
        super().__init__()
        self.headline, self.details = notice("answer"), notice("muted")
        self.warning = notice("warning")
        lines = boxed(column(self.headline, *figures, self.warning, self.details))
        self._dimmer = fading(lines)
        self.fill(banner, lines)

    def show_lines(
        self, answer: object, current: bool, headline: str, details: str, warning: str | None = None
    ) -> None:
        self._dimmer.follow(answer, current)
        self.headline.say(headline)
        self.details.say(details)
        self.warning.say(warning or "")
