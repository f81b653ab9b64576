"""The controls of the picture: its axes, and how replicates are drawn. None changes the fit."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from regress_core.figures import FitView, can_be_log
from regress_core.worker.fitting import DataPlot
from regress_gui.session.document import Document
from regress_gui.widgets.inputs import Choice
from regress_gui.widgets.labels import Label, explain
from regress_gui.widgets.layouts import row

REPLICATES = {"each": "Every row", "sd": "Mean ± SD", "sem": "Mean ± SEM"}
WIDE_RATIO = 30  # over a narrower range, a log axis looks much like a plain one


class FigureControls(QWidget):
    """Each shows only where the data give it something to do.

    `switches` are those of the axes that can be logarithmic, whether or not they are on show.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.replicates = Choice(
            "Replicates", "How rows of the same x are drawn. The fit uses every row.", characters=10
        )
        self.replicates.offer(REPLICATES.items())
        self.replicates.chosen.connect(lambda how: self._restyle("replicates", replicates=how))
        self.switches: dict[str, QCheckBox] = {}
        self._heading = Label("Log axis", "muted")
        self.log_x, self.log_y = self._log_switch("x"), self._log_switch("y")
        self.setLayout(row(self.replicates, self._heading, self.log_x, self.log_y))

    def show_for(self, data_plot: DataPlot, view: FitView) -> None:
        plot = data_plot.plot
        self.replicates.setVisible(data_plot.replicates is not None)
        self.replicates.select(data_plot.replicates)
        style, self.switches = self._document.analysis.style, {}
        for switch, axis, coder, was_chosen in (
            (self.log_x, plot.x, view.along, style.x_axis != "auto"),
            (self.log_y, plot.y, data_plot.coding.target, False),
        ):
            switch.setChecked(axis.scale == "log")
            if usable := can_be_log(view, coder):
                self.switches[switch.text()] = switch
            wide = coder is not None and 0 < coder.low * WIDE_RATIO <= coder.high
            switch.setVisible(usable and (wide or switch.isChecked() or was_chosen))
        offered = not (self.log_x.isHidden() and self.log_y.isHidden())
        self._heading.setVisible(offered)
        self.setVisible(offered or data_plot.replicates is not None)

    def _log_switch(self, axis: str) -> QCheckBox:
        switch = QCheckBox(axis)
        explain(
            switch,
            f"Logarithmic {axis} axis",
            "This changes only the picture. To change the model, transform the column.",
        )
        switch.clicked.connect(
            lambda on: self._restyle(f"{axis} axis", **{f"{axis}_axis": "log" if on else "linear"})
        )
        return switch

    def _restyle(self, what: str, **changes: Any) -> None:
        document = self._document
        style = document.analysis.style.changed(**changes)
        document.edit(f"Change {what}", document.project.with_choices(style=style))
