"""All that can be chosen about one column."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from regress_core.contract.role import CLUSTER, WEIGHTS
from regress_core.project.error_columns import refusal_as_weights
from regress_core.project.roles import Transform
from regress_core.sheet.table import Column
from regress_gui.panels.columns.changes import add_column_changes
from regress_gui.panels.columns.compute_dialog import ComputeDialog
from regress_gui.panels.columns.stack_dialog import StackDialog
from regress_gui.session import role_edits
from regress_gui.session.document import Document
from regress_gui.widgets.labels import tooltip, without_mnemonics

MOST_LEVELS_LISTED = 200
TRANSFORM_TITLES: dict[Transform | None, str] = {
    None: "None",
    "log": "Logarithm",
    "log1p": "Logarithm of 1 + value",
    "sqrt": "Square root",
}


class ColumnMenu(QMenu):
    """The roles that suit a column, and then its transform or reference level."""

    def __init__(self, document: Document, column: Column, parent: QWidget) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self._document, self._column, self._roles = document, column, document.analysis.roles
        self._add_roles()
        self.addSeparator()
        if column.name == self._roles.others.get(CLUSTER.name):
            self._add_fixed_effects()
        in_model = column.name in (self._roles.target, *self._roles.features)
        if in_model and column.kind == "number":
            self._add_transforms()
        if column.name in self._roles.features and 1 < len(column.levels) <= MOST_LEVELS_LISTED:
            self._add_references()
        if column.expression:
            edit = partial(ComputeDialog, document, parent, column.name)
            self.addAction("Expression…", lambda: edit().open())
        self._add_stacking()
        self.addSeparator()
        add_column_changes(self, document, column, parent)

    def _add_fixed_effects(self) -> None:
        name, features = self._column.name, {*self._roles.features}
        action = self.addAction("Also a predictor")
        action.setCheckable(True)
        action.setChecked(name in features)
        action.setToolTip(tooltip("As a category, it gives each cluster its own fixed effect."))
        action.triggered.connect(
            lambda: role_edits.set_predictors(self._document, features ^ {name})
        )

    def _add_stacking(self) -> None:
        document, project = self._document, self._document.project
        if stack := project.sheet.stack:
            if {self._column.name, self._column.former} & {stack.target, stack.group, stack.source}:
                self.addAction("Unstack", partial(role_edits.unstack, document))
        elif self._column.kind == "number" and len(project.table.columns) > 2:
            window = self.parentWidget()
            self.addAction("Stack columns…", lambda: StackDialog(document, window).open())

    def _add_roles(self) -> None:
        document, column, roles = self._document, self._column, self._roles
        name, group = column.name, QActionGroup(self)
        is_target = name == roles.target
        target = (is_target and role_edits.next_target(document)) or roles.target

        def add(
            title: str,
            chosen: bool,
            act: Callable[[], None],
            description: str = "",
            refusal: str | None = None,
        ) -> None:
            action = self._add_choice(self, group, title, chosen, act, refusal or description)
            free = not is_target or role_edits.next_target(document) is not None
            action.setEnabled(chosen or (free and not refusal))

        if role_edits.can_be_target(column):
            make_target = partial(role_edits.set_target, document, name)
            add("y: the target", is_target, make_target, "The column to explain or predict.")
        add(
            "x: a predictor",
            name in roles.features and name not in roles.others.values(),
            partial(role_edits.use_as_predictor, document, name),
        )
        for role in document.declared_roles:
            if role.kind in ("label", column.kind):
                chosen = roles.others.get(role.name) == name
                assign = partial(role_edits.assign_role, document, role, name)
                refusal = refusal_as_weights(name, target) if role == WEIGHTS else None
                add(role.label, chosen, assign, role.description, refusal)
        add("Not used", name not in roles.columns, partial(role_edits.stop_using, document, name))

    def _add_transforms(self) -> None:
        name, menu = self._column.name, self.addMenu("Transform")
        menu.setToolTipsVisible(True)
        group = QActionGroup(menu)
        for transform, title in TRANSFORM_TITLES.items():
            self._add_choice(
                menu,
                group,
                title,
                self._roles.transforms.get(name) == transform,
                partial(role_edits.set_transform, self._document, name, transform),
                "A transform changes the model. To change only the picture, use the plot's axes.",
            )

    def _add_references(self) -> None:
        document, name, levels = self._document, self._column.name, self._column.levels
        menu = self.addMenu("Reference level")
        menu.setToolTipsVisible(True)
        group, references = QActionGroup(menu), self._roles.references
        for level in levels:
            changed = document.project.with_roles(references={**references, name: level})
            self._add_choice(
                menu,
                group,
                level,
                references.get(name, levels[0]) == level,
                partial(document.edit, "Change reference level", changed),
                "The level against which the others are measured.",
            )

    @staticmethod
    def _add_choice(
        menu: QMenu,
        group: QActionGroup,
        title: str,
        chosen: bool,
        act: Callable[[], None],
        description: str = "",
    ) -> QAction:
        action = group.addAction(menu.addAction(without_mnemonics(title)))
        action.setCheckable(True)
        action.setChecked(chosen)
        action.setToolTip(tooltip(description))
        if not chosen:
            action.triggered.connect(lambda: act())
        return action
