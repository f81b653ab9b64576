"""The current fit, the pinned ones and, on request, every method, on the same rows and folds."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QInputDialog

from regress_core.contract.tables import ResultCell
from regress_core.export.side_by_side import CAPTION
from regress_core.export.tables import comparison_notes, comparison_table
from regress_core.project.project import Pin
from regress_core.validation.compare import analyses_for_all
from regress_core.validation.comparison import Comparison, Entry
from regress_core.worker.questions import comparison_of
from regress_gui.panels.asking_panel import AskingPanel
from regress_gui.panels.compare.side_by_side import SideBySide
from regress_gui.session import edits
from regress_gui.session.answer import Answer, Question
from regress_gui.session.session import Session
from regress_gui.widgets.dimmer import fading
from regress_gui.widgets.flow import Flow
from regress_gui.widgets.inputs import link
from regress_gui.widgets.labels import ElidedLabel, notice, tooltip
from regress_gui.widgets.layouts import column
from regress_gui.widgets.result_table import ResultGrid
from regress_gui.widgets.tables import sort_mark
from regress_gui.widgets.theme import GAP

SIDE_BY_SIDE, RANKING = "Side by side", "Ranking"


class ComparePanel(AskingPanel):
    """The ranking of the models, which can be sorted by any column, or the pins side by side."""

    room_wanted = Signal()

    def __init__(self, session: Session, pin: QAction) -> None:
        super().__init__()
        self._document, self._live, self._scoring = session.document, session.live, session.scoring
        self._everything = False
        self.entries: list[Entry] = []
        self.answer: Answer[Comparison] = Answer(
            session.live,
            "Comparing",
            comparison_of,
            self._pose,
            worker=session.background,
            after=session.validation,
        )

        self.grid = ResultGrid("Comparison")
        self.grid.setSelectionMode(ResultGrid.SelectionMode.SingleSelection)
        header = self.grid.horizontalHeader()
        self.grid.show_table(comparison_table([]))
        header.setSortIndicator(1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._show)
        self.grid.itemSelectionChanged.connect(self._show_choice)
        self.grid.activated.connect(self._use)

        self.caption = ElidedLabel(role="muted")
        self.pin = link("Pin current fit", pin.toolTip(), pin.trigger)
        pin.enabledChanged.connect(self.pin.setEnabled)
        self.try_all = link("Try all methods", "Add every method, at its defaults.", self._try_all)
        self.use = link("Use", "Make the selected model the current one.", self._use)
        self.unpin = link("Unpin", "Remove the selected pinned fit.", self._unpin)
        self.copy = self.grid.copy_button()
        self.rename = link("Rename…", "Name the selected model, and so pin it.", self._ask_name)
        self.switch = link(SIDE_BY_SIDE, "Switch between scores and coefficients.", self._switch)
        self.side_by_side = SideBySide()
        self.side_by_side.hide()
        links = (self.pin, self.try_all, self.use, self.rename, self.unpin, self.switch)
        top = Flow(*links, spacing=0)
        top.setContentsMargins(GAP, 2, GAP, 0)
        self.caption.setContentsMargins(GAP, 2, GAP, 2)
        self.notes = notice("note")
        layout = column(top, self.banner, self.grid, self.side_by_side, self.caption, self.notes)
        layout.setSpacing(0)
        self.setLayout(layout)

        self._dimmers = fading(self.grid), fading(self.side_by_side)
        self._watch(self.answer)
        self.answer.changed.connect(self._show)
        self.answer.advanced.connect(self._show)
        self._document.opened.connect(self._start_afresh)

    @property
    def is_side_by_side(self) -> bool:
        return self.switch.text() == RANKING

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._share()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._scoring.follow(None)

    def _share(self) -> None:
        """Give Result these scores, and have it use the same folds."""
        comparison = self.answer.value
        for entry in comparison.entries if comparison and self.answer.is_current else ():
            self._scoring.keep(entry.analysis, entry.held_out)
        if self.isVisible() and not self.answer.failure:  # or Stop would start Result again
            self._scoring.follow(comparison.folds if comparison else None)

    def _start_afresh(self) -> None:
        self.include_everything(False)
        if self.is_side_by_side:
            self._switch()

    def _switch(self) -> None:
        beside = not self.is_side_by_side
        self.switch.setText(RANKING if beside else SIDE_BY_SIDE)
        for each in (self.grid, self.try_all, self.use, self.rename, self.unpin):
            each.setVisible(not beside)
        self.side_by_side.setVisible(beside)
        self._show()
        self.room_wanted.emit()

    def _pose(self) -> Question:
        project, methods = self._document.project, self._document.methods
        current = project.analysis
        wanted = [(pin.name, pin.analysis) for pin in project.pinned]
        if self._everything:
            for _, each in analyses_for_all(project.table, current, methods.values()):
                wanted.append(("", each.changed(params=methods[each.method].defaults)))
        # The first decides the target, so it must be the current fit.
        name = next((name for name, each in wanted if each.setup == current.setup), "")
        distinct = [(name, current)]
        for name, analysis in wanted:
            if all(analysis.setup != each.setup for _, each in distinct):
                distinct.append((name, analysis))
        key = [(name, each.setup) for name, each in distinct], current.validation
        setups = [each.setup for _, each in distinct]
        beside = list(dict.fromkeys([*(setups.index(pin.setup) for pin in project.pinned), 0]))
        earlier = self._scoring.recall(each for _, each in distinct)
        return Question((distinct, beside, earlier), (key, beside))

    def _try_all(self) -> None:
        self.include_everything(not self._everything)

    def include_everything(self, everything: bool) -> None:
        self._everything = everything
        if everything and self.is_side_by_side:
            self._switch()
        self.try_all.setText("Hide other methods" if everything else "Try all methods")
        self.answer.refresh()

    def _show(self) -> None:
        comparison, chosen = self.answer.interim or self.answer.value, self._chosen()
        for dimmer in self._dimmers:
            dimmer.follow(comparison, self.answer.is_current)
        self.side_by_side.show_comparison(comparison if self.is_side_by_side else None)
        self._show_sorted(comparison.ranked if comparison else [])
        self.grid.is_stale = not self.answer.is_current
        self.grid.clearSelection()
        for index, entry in enumerate(self.entries):
            if chosen and entry.analysis.setup == chosen.analysis.setup:
                self.grid.selectRow(index)
        caption, notes = "", comparison.notes if comparison else ()
        if comparison and self.is_side_by_side:
            caption = CAPTION * (len(comparison.side_by_side) > 1)
            notes = tuple(f"{e.name}: {e.error}" for e in comparison.entries if e.error)
        elif comparison and comparison.n_rows:
            scored = f"{comparison.label}, on the same {comparison.n_rows:,} rows."
            caption = scored[0].upper() + scored[1:]
        self.notes.say(" ".join(notes))
        self.caption.setText(caption)
        self.caption.setToolTip(tooltip(caption))
        self._show_choice()
        self._share()

    def _show_sorted(self, ranked: list[Entry]) -> None:
        """Those without scores come last, whichever way the rest are sorted."""
        table, header = comparison_table(ranked), self.grid.horizontalHeader()
        rows = [
            (entry, {**cells, "name": self._name(entry)})
            for entry, cells in zip(ranked, table.rows, strict=True)
        ]
        # The column of a declared loss comes and goes.
        by = table.columns[min(header.sortIndicatorSection(), len(table.columns) - 1)]
        rows.sort(
            key=lambda pair: by.write(pair[1].get(by.key)).value or 0,
            reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        rows.sort(key=lambda pair: pair[0].scores is None)
        self.entries = [entry for entry, _ in rows]
        columns = [
            replace(c, title=c.title + sort_mark(header, i)) for i, c in enumerate(table.columns)
        ]
        columns[0] = replace(columns[0], description="Double-click a model to use it.")
        notes = comparison_notes(self.answer.value) if self.answer.value else []
        table = replace(table, rows=[cells for _, cells in rows], caption=" ".join(notes))
        self.grid.show_table(replace(table, columns=columns), table)

    def _name(self, entry: Entry) -> ResultCell:
        project, methods = self._document.project, self._document.methods
        method = methods.get(entry.analysis.method)
        name = entry.name or (method.title if method else entry.analysis.method)
        current = entry.analysis.setup == project.analysis.setup
        name += " (current)" if current else " (pinned)" if self._pin_of(entry) else ""
        predictors = ", ".join(entry.analysis.roles.features)
        return ResultCell(name, name, f"{name}\nPredictors: {predictors}", bold=current)

    def _chosen(self) -> Entry | None:
        rows = self.grid.selectionModel().selectedRows()
        return self.entries[rows[0].row()] if rows and rows[0].row() < len(self.entries) else None

    def _pin_of(self, entry: Entry | None) -> Pin | None:
        if entry is None:
            return None
        return next(
            (pin for pin in self._document.project.pinned if pin.setup == entry.analysis.setup),
            None,
        )

    def _show_choice(self) -> None:
        self.use.setEnabled(self._usable() is not None)
        self.rename.setEnabled(self._chosen() is not None and self.answer.is_current)
        self.unpin.setEnabled(self._pin_of(self._chosen()) is not None)

    def _usable(self) -> Entry | None:
        """Not a model of an earlier table, whose exclusions would point to other rows."""
        chosen = self._chosen()
        if chosen is None or self.answer.table is not self._document.project.table:
            return None
        return chosen if chosen.analysis.setup != self._document.analysis.setup else None

    def _use(self) -> None:
        if entry := self._usable():
            project = self._document.project
            pin = self._pin_of(entry)
            derived = (pin.analysis if pin else project.analysis).derived
            used = entry.analysis.changed(validation=project.analysis.validation, derived=derived)
            self._document.edit("Use model", project.with_analysis(used))

    def _ask_name(self) -> None:
        if entry := self._chosen():
            dialog = QInputDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle("Rename model")
            dialog.setLabelText("Name")
            dialog.setTextValue(entry.name)
            dialog.textValueSelected.connect(
                lambda text: self._rename(entry, " ".join(text.split()))
            )
            self._document.about_to_open.connect(dialog.reject)
            dialog.open()

    def _rename(self, entry: Entry, name: str) -> None:
        analysis, pin = entry.analysis, self._pin_of(entry)
        if not name or (pin and pin.name == name):
            return
        pin = pin or (self._live.pin if analysis.setup == self._document.analysis.setup else None)
        method = self._document.methods.get(analysis.method)
        pin = pin or Pin(name, analysis, method.version if method else "", None)
        edits.rename_pin(self._document, pin, name)

    def _unpin(self) -> None:
        if pin := self._pin_of(self._chosen()):
            edits.remove_pin(self._document, pin)
