"""Choosing a column for each role that the method declares."""

from functools import partial

from PySide6.QtWidgets import QWidget

from regress_core.contract.role import Role
from regress_gui.session import role_edits
from regress_gui.session.document import Document
from regress_gui.widgets.inputs import Choice
from regress_gui.widgets.layouts import boxed, clear, column, labelled


class RolePickers(QWidget):
    """A list of the suitable columns for each role. It is hidden for a method that has none."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._roles: tuple[Role, ...] = ()
        self.pickers: dict[str, Choice] = {}
        self._holder = column()
        self.setLayout(self._holder)
        self.hide()
        document.changed.connect(self._show)

    def _show(self) -> None:
        method, project = self._document.method, self._document.project
        roles = project.analysis.roles
        target = project.table.find_column(roles.target)
        labels = target is not None and target.kind == "category"  # which no size can divide
        declared = tuple(
            role
            for role in (method.roles if method else ())
            if not (labels and role.is_size) or role.name in roles.others
        )
        if declared != self._roles:
            self._build(declared)
        for role in declared:
            names = [
                each.name
                for each in project.table.columns
                if each.name != roles.target and role.kind in ("label", each.kind)
            ]
            picker = self.pickers[role.name]
            nothing = (None, "Choose a column…" if role.required else "None")
            picker.offer([nothing, *((name, name) for name in names)])
            picker.select(roles.others.get(role.name))

    def _build(self, roles: tuple[Role, ...]) -> None:
        self._roles = roles
        self.pickers = {role.name: Choice(role.label, role.description) for role in roles}
        for role in roles:
            self.pickers[role.name].chosen.connect(
                partial(role_edits.assign_role, self._document, role)
            )
        clear(self._holder)
        self._holder.addWidget(boxed(labelled(*self.pickers.values())))
        self.setVisible(bool(roles))
