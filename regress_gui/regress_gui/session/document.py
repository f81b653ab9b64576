"""The one document of a window: its project, its history and the selected rows.

Panels edit it and listen to it, and never talk to each other.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from regress_core.base import Array
from regress_core.contract.method import MethodInfo
from regress_core.contract.role import OWN_ROLES, Role
from regress_core.project.analysis import Analysis
from regress_core.project.project import Project
from regress_gui.widgets.labels import without_mnemonics

UNDO_LIMIT = 200
NO_ROWS = np.empty(0, dtype=np.intp)


class Document(QObject):
    """The project in a window, with its undo history.

    `opened` fires for a different document, just before `changed`, and `serial` counts those.

    `inputs` are the files that it has read: the table, and any test rows or rows to predict.
    `refused` carries the cause for which an edit was not made.
    `consent_wanted` carries an edit's name, what it would lose, and a function that makes it.
    """

    about_to_open = Signal()
    opened = Signal()
    changed = Signal()
    selection_changed = Signal()
    methods_changed = Signal()
    refused = Signal(str)
    consent_wanted = Signal(str, str, object)
    drag_started = Signal()
    drag_ended = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self, undoLimit=UNDO_LIMIT)
        self.serial = 0
        self.path: Path | None = None
        self.in_lesson = False
        self.inputs: set[Path] = set()
        self.selection: Array = NO_ROWS
        self.methods: Mapping[str, MethodInfo] = {}
        self._project: Project | None = None
        self.is_dragging = False
        self._dragged: _Edit | None = None  # the undo step that this drag has made so far

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        assert self._project, "nothing is open"
        return self._project

    @property
    def analysis(self) -> Analysis:
        return self.project.analysis

    @property
    def method(self) -> MethodInfo | None:
        """The chosen one, if it is installed."""
        return self.methods.get(self.analysis.method)

    @property
    def declared_roles(self) -> tuple[Role, ...]:
        """Those that a column can be given now: the method's, and then Regress's own."""
        return (*(self.method.roles if self.method else ()), *OWN_ROLES)

    @property
    def title(self) -> str:
        return self.path.name if self.path else self.project.table.name

    @property
    def method_title(self) -> str:
        return self.method.title if self.method else self.analysis.method

    def open(self, project: Project, path: Path | None = None, *, unsaved: bool = False) -> None:
        """`path` is the project file. `unsaved` is for data that exist nowhere else."""
        self.about_to_open.emit()
        self._project = project.with_every_parameter(self.methods)
        self.path, self.in_lesson = path, False
        self.is_dragging, self._dragged = False, None
        self.serial += 1
        self.inputs = {project.source.path} if project.source.path else set()
        self.history.clear()
        if unsaved:
            self.history.resetClean()
        else:
            self.history.setClean()  # which clearing an empty history does not do
        self.select(NO_ROWS)
        self.opened.emit()
        self.changed.emit()

    def edit(self, description: str, project: Project) -> None:
        project = project.with_every_parameter(self.methods)
        if project == self.project:
            return
        # Not by Qt's `mergeWith`: PySide never frees a merged step, nor the tables that it holds.
        if self._dragged and not (self.history.canRedo() or self.history.isClean()):
            self._dragged.after = project
            self.show(project)
        else:
            self.history.push(step := _Edit(self, description, project))
            self._dragged = step if self.is_dragging else None

    def propose(self, description: str, project: Project, loss: str) -> None:
        """Like `edit`, but if there is a `loss`, only once the user has agreed to it."""
        before = self.project

        def agree() -> None:
            if self.project == before:
                self.edit(description, project)

        if loss:
            self.consent_wanted.emit(description, loss, agree)
        else:
            agree()

    def set_dragging(self, dragging: bool) -> None:
        """All the edits of one drag are undone as one."""
        self.is_dragging, self._dragged = dragging, None
        (self.drag_started if dragging else self.drag_ended).emit()

    def set_methods(self, methods: Mapping[str, MethodInfo]) -> None:
        self.methods = methods
        self.methods_changed.emit()
        if self._project:
            self.show(self._project)

    def select(self, rows: Array, extend: bool = False) -> None:
        mask = np.zeros(self.project.table.n_rows, dtype=bool)
        mask[rows] = True
        if extend:
            mask[self.selection] = True
        self.selection = np.flatnonzero(mask)
        self.selection_changed.emit()

    def show(self, project: Project) -> None:
        """Move to `project` without touching the history."""
        before, self._project = self.project, project.with_every_parameter(self.methods)
        if project.sheet is not before.sheet:
            same_rows = project.sheet.has_rows_of(before.sheet)
            ids = before.table.ids_of(self.selection) if same_rows else NO_ROWS
            rows = project.table.find_ids(ids)
            before.sheet.release()  # or the history would hold a copy of each edited column
            if not np.array_equal(rows, self.selection):
                self.select(rows[rows >= 0])
        self.changed.emit()


class _Edit(QUndoCommand):
    """One undo step: the project before and after it."""

    def __init__(self, document: Document, text: str, after: Project) -> None:
        super().__init__(without_mnemonics(text))
        self._document, self._before, self.after = document, document.project, after

    def redo(self) -> None:
        self._document.show(self.after)

    def undo(self) -> None:
        self._document.show(self._before)
