"""Reading x back from a measured y."""

import math

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit

from regress_core.base.formatting import format_interval
from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.fitting.coding import Coder
from regress_core.prediction.calibration import NEEDS_ONE_PREDICTOR, Calibration, Root, can_invert
from regress_core.prediction.reasons import write_value
from regress_core.reading.table_file import TableFile
from regress_core.sheet.table import Table
from regress_core.worker.unknowns import ReadBack, read_back
from regress_gui.panels.asking_panel import AskingPanel
from regress_gui.panels.predict.readout import Readout
from regress_gui.panels.table.table_view import TableView
from regress_gui.session.answer import Answer, Question
from regress_gui.session.live_fit import LiveFit
from regress_gui.widgets.dimmer import fading
from regress_gui.widgets.flow import Flow
from regress_gui.widgets.inputs import Choice, SpinBox, link
from regress_gui.widgets.labels import explain, notice
from regress_gui.widgets.layouts import boxed, column, labelled, row
from regress_gui.widgets.result_table import ResultGrid
from regress_gui.widgets.theme import MARGIN


class CalibratePage(AskingPanel):
    """One typed value gives every root. Several, pasted cells or a file give a table."""

    file_wanted = Signal()
    export_wanted = Signal()

    def __init__(self, live: LiveFit, level: Choice) -> None:
        super().__init__()
        self._live, self._level = live, level
        self._source: str | TableFile = ""
        self.measured = QLineEdit()
        explain(self.measured, "Measured y", "One value, or several with spaces between them.")
        self.readings = SpinBox("Readings", "How many readings each value is the mean of.", 1, 1000)
        self.group = Choice("Group", "The curve for the values that name no group.", characters=4)
        self.choose = link("File…", "Read a table of unknowns.", self.file_wanted.emit)
        self.paste = link("Paste", "Read the cells that were copied.", self._paste)
        self.export = link("Save…", "Write these unknowns as CSV.", self.export_wanted.emit)
        self.roots = ResultGrid("Values of x, with their intervals", max_rows=8)
        self.table = TableView("Unknowns", digits=4)
        self.readout, self.remarks = Readout(self.banner, self.roots), notice("muted")
        self.remarks.setContentsMargins(MARGIN, 4, MARGIN, 4)
        links = boxed(row(self.choose, self.paste, self.export))
        top = Flow(self.group, self.measured, boxed(labelled(self.readings)), links)
        top.setContentsMargins(MARGIN, 4, MARGIN, 4)
        layout = column(top, self.readout, self.table, self.remarks)
        layout.setSpacing(0)
        self.setLayout(layout)

        self._dimmer = fading(self.table)
        self.answer: Answer[ReadBack] = Answer(live, "Calibrating", read_back, self._pose)
        self._watch(self.answer)
        self.measured.textEdited.connect(self.read)
        for signal in (self.readings.valueChanged, level.chosen, self.group.chosen):
            signal.connect(self.answer.refresh)
        self.answer.changed.connect(self._show)
        live.changed.connect(self._show)
        live.document.opened.connect(lambda: self.read(""))

    @property
    def sheet(self) -> Table | None:
        """The table of unknowns for the current fit, if it is ready."""
        found = self.answer.value
        return found.rows.sheet if found and found.rows and self.answer.is_current else None

    def read(self, source: str | TableFile) -> None:
        """A line of values, cells or a file. Only the first stays in the box."""
        self._source = source
        line = source if isinstance(source, str) and "\n" not in source.strip() else ""
        if line != self.measured.text():
            self.measured.setText(line)
        self.answer.refresh()

    def _paste(self) -> None:
        self.read(QGuiApplication.clipboard().text())

    def _obstacle(self) -> str:
        data_plot = self._live.data_plot
        if data_plot is None or self._live.failure:
            return "There is no fit."
        if not can_invert(data_plot.coding):
            return NEEDS_ONE_PREDICTOR
        return ""

    def _pose(self) -> Question | None:
        if self._obstacle():
            return None
        self._offer_groups()
        return Question((self._source, self._level.value, self.readings.value(), self.group.value))

    def _offer_groups(self) -> None:
        group = self._live.data_plot.coding.group if self._live.data_plot else None
        self.group.offer((label, label) for label in (group.levels if group else ()))
        self.group.setVisible(group is not None)

    def _show(self) -> None:
        self._offer_groups()
        obstacle, hint = self._obstacle(), ""
        found = None if obstacle else self.answer.value
        if self._live.data_plot and not obstacle:
            y, x = self._live.data_plot.coding.target, self._live.data_plot.coding.features[0]
            self.measured.setPlaceholderText(
                y.predicted_name if y.per or y.levels else f"Measured {y.name}"
            )
            hint = f"Type one measured {y.name} or several, to find the {x.name} of each."
            if y.per or y.levels:
                hint = f"Type a value of {y.predicted_name}, such as 0.5, to find its {x.name}."
        rows, single = found.rows if found else None, found.calibration if found else None
        self.table.show_table(rows.shown if rows else None)
        self._dimmer.follow(rows, self.answer.is_current)
        self.table.setVisible(rows is not None)
        self.readout.setVisible(rows is None)
        self.export.setEnabled(self.sheet is not None)
        limits = [line for each in (found.limits if found else ()) for line in each.sentences]
        self.remarks.say(" ".join([rows.caption, *limits] if rows else limits))
        self.roots.setVisible(bool(single and (single.roots or single.near_misses)))
        if single:
            self._show_roots(single)
        else:
            self.readout.show_lines(None, True, "", obstacle or hint)

    def _show_roots(self, found: Calibration) -> None:
        x, level = found.predictor, f"{found.level:.0%}"
        rows = [_cells(x, root) for root in (*found.roots, *found.near_misses)]
        columns = [
            ResultColumn("x", x.name, "text"),
            ResultColumn("lower", f"{level} from"),
            ResultColumn("upper", f"{level} to"),
        ]
        self.roots.show_table(ResultTable("roots", "Values of x", columns, rows))
        headline = " or ".join(cells["x"].text for cells in rows[: len(found.roots)])
        remarks = [
            f"At {cells['x'].text}: {root.note}"
            for cells, root in zip(rows, (*found.roots, *found.near_misses), strict=True)
            if root.note
        ]
        self.readout.show_lines(
            found,
            self.answer.is_current,
            headline and f"{x.name} = {headline}",
            "\n".join(remarks),
            " ".join(found.notes),
        )


def _cells(coder: Coder, root: Root) -> dict[str, ResultCell]:
    """The root and the ends of its interval."""
    values = [math.nan if each is None else each for each in (root.x, root.lower, root.upper)]
    if coder.kind == "date":
        cells = [ResultCell(None, write_value(coder, value)) for value in values]
    else:
        texts = format_interval(*values)
        cells = [ResultCell(v, text, repr(v)) for v, text in zip(values, texts, strict=True)]
    return dict(zip(("x", "lower", "upper"), cells, strict=True))
