"""The menus of colours and of the size of text."""

from functools import partial

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from regress_gui.session.settings import Settings
from regress_gui.shell.actions import Actions
from regress_gui.widgets.text_size import USUAL, text_sizes
from regress_gui.widgets.theme import Scheme

SCHEMES: dict[Scheme, str] = {"system": "&System", "light": "&Light", "dark": "&Dark"}


def add_look_menus(menu: QMenu, actions: Actions, settings: Settings) -> None:
    _add_text_sizes(menu.addMenu("&Text size"), actions, settings)
    _add_schemes(menu.addMenu("&Colours"), actions, settings)


def _add_text_sizes(menu: QMenu, actions: Actions, settings: Settings) -> None:
    def use(size: int) -> None:
        settings.text_size = size
        settings.apply_look()

    def step(by: int) -> None:
        sizes = text_sizes()
        use(sizes[min(max(sizes.index(settings.text_size) + by, 0), len(sizes) - 1)])

    add = partial(actions.add, menu)
    larger = add("&Larger", partial(step, 1))
    larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])  # + may need Shift
    add("&Smaller", partial(step, -1), "Ctrl+-")
    add("&Usual", partial(use, USUAL), "Ctrl+0")


def _add_schemes(menu: QMenu, actions: Actions, settings: Settings) -> None:
    def use(scheme: Scheme) -> None:
        settings.scheme = scheme
        settings.apply_look()

    group = QActionGroup(menu)
    for scheme, title in SCHEMES.items():
        action = group.addAction(actions.add(menu, title, partial(use, scheme)))
        action.setCheckable(True)
        action.setChecked(scheme == settings.scheme)
