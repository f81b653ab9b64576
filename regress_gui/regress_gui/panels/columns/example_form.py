"""The size, noise and seed of the open example."""

from typing import Any

from regress_core.base.errors import InputError
from regress_core.contract.schema import ParamField
from regress_core.project.reloading import carry_over
from regress_core.teaching.examples import ExampleSettings, examples
from regress_gui.forms.form import ParamsForm
from regress_gui.session.document import Document
from regress_gui.widgets.layouts import Fold, column


class ExampleForm(Fold):
    """Sliders that generate the example again."""

    def __init__(self, document: Document) -> None:
        self.form = ParamsForm(ExampleSettings.model_json_schema())
        super().__init__("Size, noise and seed", column(self.form))
        self._document = document
        self.form.edited.connect(self._regenerate)
        self.form.dragging.connect(document.set_dragging)
        document.changed.connect(self._show)

    def _show(self) -> None:
        source = self._document.project.source
        self.setVisible(source.example is not None)
        if source.example:
            self.form.show_values(source.example_settings, {})
            self.form.show_error(None, "")

    def _regenerate(self, field: ParamField, value: Any) -> None:
        project = self._document.project
        example, settings = project.source.example, project.source.example_settings
        if example is None or settings[field.name] == value:
            return
        try:
            fresh = examples()[example].open({**settings, field.name: value})
        except InputError as error:
            self.form.show_error(field.name, str(error))
            return
        self._document.edit(f"Change {field.title.lower()}", carry_over(project, fresh).project)
