"""Getting a table into the document. Until that has succeeded, the old one stays as it is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from regress_core.base.errors import InputError
from regress_core.project.project import Project
from regress_core.project.reloading import carry_over
from regress_core.project.reuse import Recipe
from regress_core.project.starting import blank_project
from regress_core.reading.table_file import TableFile
from regress_core.sheet.matching import is_unchanged
from regress_core.sheet.options import ReadOptions
from regress_core.storage.files import SUFFIX
from regress_core.storage.migrations import has_version_1_defaults, with_present_defaults
from regress_core.teaching.examples import Example, examples
from regress_core.teaching.lessons import LessonStep
from regress_core.worker import files
from regress_gui.session.session import Session
from regress_gui.shell.files.pickers import ask_to_open, is_same_file
from regress_gui.shell.files.questions import Button, ask
from regress_gui.shell.files.reading import GUESS, FileReader
from regress_gui.shell.files.saving import Saver, stamp_of
from regress_gui.widgets.banner import Banner

OLD_DEFAULTS = "This project keeps the defaults of Regress 0.1, such as classical standard errors."


class Opener(QObject):
    """Opens files, pasted cells, examples and lessons, by way of the worker."""

    def __init__(self, window: QWidget, session: Session, saver: Saver, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._session, self._saver, self._banner = window, session, saver, banner
        self._document, self.reader = session.document, FileReader(window, session, banner)

    def browse(self) -> None:
        folder, plugins = self._session.settings.folder, self._session.plugins
        ask_to_open(self._window, "Open", folder, plugins, self.open, projects=True)

    def open(self, origin: Path | str, options: ReadOptions = GUESS) -> None:
        """A project, a table's file or pasted text."""
        if isinstance(origin, Path):
            origin = origin.absolute()
            if origin.suffix.lower() == SUFFIX:
                self._open_project(origin)
                return

        def receive(project: Project, _: ReadOptions) -> None:
            document, offer = self._document, None
            if document.is_open:
                offer = partial(self._offer_reuse, Recipe.of(document.project), document.title)
            self.replace_document(project, project.source.path, then=offer)

        self.reader.read(files.open_table, origin, options, receive)

    def open_many(self, paths: Sequence[Path]) -> None:
        """Fit the analysis in hand to each. With none, the first is opened to set one up."""
        if self._document.is_open:
            from regress_gui.shell.files.applying import ApplyDialog  # with the panels

            ApplyDialog(self._session, paths, self._window).open()
        else:
            self.open(paths[0])
            self._session.announced.emit("Set up the fit, then drop the files again to fit each")

    def _offer_reuse(self, recipe: Recipe, title: str) -> None:
        document = self._document
        project, serial = document.project, document.serial
        if not recipe.has_columns_of(project.sheet.original) or recipe.is_like(Recipe.of(project)):
            return

        def keep(fresh: Project, _: ReadOptions | None = None) -> None:
            try:
                kept = recipe.follow(fresh.sheet.original, fresh.source)
            except InputError as error:
                self._banner.say(f"The analysis of {title} does not suit this file. {error}")
            else:
                if document.serial == serial:
                    has_work = document.history.index() > 0
                    loss = f"This replaces your work on {project.table.name}." * has_work
                    document.propose("Keep the analysis", kept, loss)

        def accept() -> None:
            source = document.project.source
            if source.origin is None or recipe.options == source.options:
                keep(document.project)
            else:
                self.reader.read(files.open_table, source.origin, recipe.options, keep)

        text = f"{project.table.name} has the same columns as {title}."
        self._banner.say(text, "note", {"Keep the analysis": accept})

    def open_blank(self, then: Callable[[], None]) -> None:
        self.reader.cancel()
        self.replace_document(blank_project(), then=then)

    def open_example(self, example: Example) -> None:
        self.reader.cancel()
        self.replace_document(example.open())

    def open_step(self, step: LessonStep, then: Callable[[LessonStep], None]) -> None:
        """Playing with a lesson's example is not work to be saved, so moving on does not ask."""
        self.reader.cancel()
        project = examples()[step.example].open(step.settings)
        analysis = project.analysis.changed(method=step.method, params=step.params)
        document = self._document
        if document.in_lesson and document.path is None:
            self._saver.finish_typing()
            document.history.setClean()

        def begin() -> None:
            document.in_lesson = True
            then(step)

        self.replace_document(replace(project, analysis=analysis), then=begin)

    def recover(self, path: Path, then: Callable[[], None]) -> None:
        def receive(project: Project) -> None:
            self.replace_document(project, unsaved=True, then=then)

        self.reader.submit("Recovering", files.open_project, (path, True), receive)

    def reload(self, options: ReadOptions | None = None) -> None:
        """Read the source again, perhaps with other options, and keep the settings."""
        origin, before = self._document.project.source.origin, self._document.project.source
        if origin is None:
            return

        def receive(fresh: Project, _: ReadOptions) -> None:
            old, name = self._document.project, fresh.table.name
            if old.source.origin != origin:
                return
            self._banner.hide()
            same_options = old.source.options == fresh.source.options
            if same_options and is_unchanged(old.sheet.original, fresh.sheet.original):
                self._session.announced.emit(f"{name} has not changed")
                return
            try:
                new, loss = carry_over(old, fresh)
            except InputError as error:
                self._banner.say(f"With your edits, {name} can no longer be fitted. {error}")
                return

            def adopt() -> None:
                if self._document.project is old:
                    self._document.edit("Reload", new)
                    self._session.announced.emit(f"Read {name} again")
                else:  # edited while the question stood
                    receive(fresh, _)

            if loss:
                ask(
                    self._window, "Reload", loss, {Button.Ok: ("&Reload", adopt)}, Button.Ok, "open"
                )
            else:
                adopt()

        self.reader.read(files.open_table, origin, options or before.options, receive)

    def change_reading(self) -> None:
        source = self._document.project.source
        if source.origin is not None:
            self.reader.ask_options(source.origin, source.options, self.reload)

    def choose_test_table(self) -> None:
        def receive(file: TableFile) -> None:
            validation = self._document.analysis.validation.changed(scheme="test-table")
            project = self._document.project.with_choices(validation=validation)
            rows = project.sheet.stack_alike(file.table)
            self._document.edit("Choose test file", replace(project, test_table=rows))

        self.reader.choose_table("Choose a test file", receive)

    def replace_document(
        self,
        project: Project,
        file: Path | None = None,
        *,
        unsaved: bool = False,
        then: Callable[[], None] | None = None,
    ) -> None:
        def proceed() -> None:
            self._show(project, file, unsaved=unsaved)
            if then:
                then()

        self._saver.confirm_discard(proceed)

    def _show(self, project: Project, file: Path | None, *, unsaved: bool = False) -> None:
        if file:
            self._session.settings.remember(file)
        self._banner.hide()
        path = file if file and file.suffix.lower() == SUFFIX else None
        pasted = isinstance(project.source.origin, str)
        self._document.open(project, path, unsaved=unsaved or pasted)

    def _open_project(self, path: Path) -> None:
        document = self._document
        was_unsaved = self._saver.has_unsaved_work()
        stamp = stamp_of(path)  # before the reading, so that a write during it counts as a change

        def proceed(project: Project) -> None:
            # If the work has since been saved to this very file, what was read is out of date.
            just_saved = was_unsaved and document.history.isClean()
            if not (just_saved and is_same_file(path, document.path)):
                self._saver.note_read(path, stamp)
                self._show(project, path)
                if has_version_1_defaults(project.analysis):
                    self._banner.say(OLD_DEFAULTS, "note", {"Use the present defaults": update})

        def update() -> None:
            document.edit("Use the present defaults", with_present_defaults(document.project))

        def receive(project: Project) -> None:
            self._saver.confirm_discard(partial(proceed, project))

        self.reader.submit(f"Opening {path.name}", files.open_project, (path, False), receive)
