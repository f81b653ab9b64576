"""The line above the plot: what was read, and how many rows are used."""

from PySide6.QtWidgets import QWidget

from regress_core.base.formatting import count
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import ElidedLabel, tooltip
from regress_gui.widgets.layouts import STRETCH, row
from regress_gui.widgets.theme import GAP


class SourceBar(QWidget):
    """The file's name, how it was read and its count of rows, with a link to read it otherwise."""

    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self._live = live
        self.label = ElidedLabel(role="muted", keep_end=True)
        self.change = link("Change…", "See how the file was read, and correct any guess.")
        layout = row(self.label, self.change, STRETCH)
        layout.setContentsMargins(GAP, 3, GAP, 0)
        self.setLayout(layout)
        live.document.changed.connect(self._show)
        live.changed.connect(self._show)

    def _show(self) -> None:
        project, data_plot = self._live.document.project, self._live.data_plot
        rows = str(data_plot.counts) if data_plot else count(project.table.n_rows, "row")
        if self._live.is_final and (report := self._live.report):  # less any group that failed
            rows = str(report.counts)
        text = " · ".join(filter(None, (project.table.name, project.table.reading.summary, rows)))
        self.label.setText(text)
        self.label.setToolTip(tooltip(text))
        self.change.setVisible(project.source.origin is not None)
