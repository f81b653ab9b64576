"""Choosing a method, and setting its parameters."""

from typing import Any

from regress_core.contract.method import MethodInfo
from regress_core.contract.role import GROUP
from regress_core.contract.schema import ParamField
from regress_core.project.term_edits import in_step
from regress_gui.forms.form import ParamsForm
from regress_gui.panels.library.picker import PresetPicker
from regress_gui.panels.method.method_list import MethodList
from regress_gui.panels.method.role_pickers import RolePickers
from regress_gui.session.session import Session
from regress_gui.widgets.inputs import link
from regress_gui.widgets.layouts import STRETCH, Scrolling, clear, column, row


class MethodPanel(Scrolling):
    """The list of methods, and the form of the chosen one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        live = session.live
        self._live, self._document = live, live.document
        self._method: MethodInfo | None = None
        self._chosen: dict[str, Any] = {}
        self._failure: object = None
        self.form: ParamsForm | None = None

        self.list = MethodList()
        self.list.chosen.connect(self._choose)
        self.presets = PresetPicker(session)
        self.defaults = link(
            "Reset to defaults",
            "Put every parameter of this method back to its default.",
            lambda: self._document.edit(
                "Reset parameters", self._document.project.with_choices(params={})
            ),
        )
        self.roles = RolePickers(self._document)
        self._holder = column()
        self.fill(self.list, self.roles, self.presets, self._holder, row(STRETCH, self.defaults))
        self._document.methods_changed.connect(self._list_methods)
        self._document.opened.connect(self._chosen.clear)
        self._document.changed.connect(self._show)
        live.changed.connect(self._show_outcome)
        self._list_methods()

    def _list_methods(self) -> None:
        self.list.show_methods(self._document.methods.values())
        self._show()

    def _show(self) -> None:
        if not self._document.is_open:
            return
        analysis, methods = self._document.analysis, self._document.methods
        method = methods.get(analysis.method)
        self.list.show_project(self._document.project)
        if method is not self._method:
            self._build_form(method)
        self.defaults.setVisible(bool(method and analysis.params != method.defaults))
        self.presets.show_method(method)
        if self.form:
            self._show_values(self.form)

    def _show_outcome(self) -> None:
        """What the fit chose or refused, which is seldom news while a slider moves."""
        live = self._live
        chosen = live.report.summary.chosen if live.report and live.is_current else self._chosen
        news = live.failure is not self._failure or chosen != self._chosen
        if news and self.form and self._method is self._document.method:
            self._show_values(self.form)

    def _show_values(self, form: ParamsForm) -> None:
        live, failure = self._live, self._live.failure
        if failure and failure.chosen:
            self._chosen.update(failure.chosen)
        elif live.fitted and live.is_current:
            self._chosen.clear()
            self._chosen.update(live.fitted.report.summary.chosen)
        form.set_grouped(GROUP.name in self._document.analysis.roles.others)
        form.offer_columns(self._document.project.table, self._document.analysis.roles)
        form.show_values(self._document.analysis.params, self._chosen)
        form.show_error(*(failure.parameter, failure.message) if failure else (None, ""))
        if failure is not self._failure and not self._document.is_dragging:
            self._failure = failure
            if not form.error.isHidden():
                self.reveal(form.error)

    def _build_form(self, method: MethodInfo | None) -> None:
        self._method, self.form = method, None
        self._chosen.clear()
        clear(self._holder)
        if self._document.is_dragging:  # a slider that has gone will never be released
            self._document.set_dragging(False)
        if method:
            self.form = ParamsForm(method.schema)
            self.form.edited.connect(self._set_param)
            self.form.dragging.connect(self._document.set_dragging)
            self._holder.addWidget(self.form)
            self.form.follow_in_tab_order(self.presets.suggest)

    def _choose(self, method: str) -> None:
        self._document.edit("Change method", self._document.project.with_method(method))

    def _set_param(self, field: ParamField, value: Any) -> None:
        project = self._document.project
        if value:  # the user's own, from now on
            self._chosen.pop(field.name, None)
        if project.analysis.params.get(field.name, field.default) != value:
            params = {**project.analysis.params, field.name: value}
            changed = project.analysis.changed(params=params)
            changed = in_step(project.analysis, changed, self._method, project.table)
            self._document.edit(f"Change {field.title}", project.with_analysis(changed))
