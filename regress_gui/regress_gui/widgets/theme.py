"""One look for the whole window: colours, spacing and icons, in light and dark."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal, TypeAlias, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from regress_gui.widgets.text_size import font_at, measure_again

Scheme: TypeAlias = Literal["system", "light", "dark"]

ICONS = Path(str(files("regress_resources").joinpath("icons")))
MARGIN = 10
GAP = 6
FONT_SIZES = {"usual_size": 1, "answer_size": 1.45, "title_size": 1.9}  # times that of the text


@dataclass(frozen=True)
class Colors:
    """The colours of one scheme, light or dark."""

    window: str
    base: str
    stripe: str
    button: str
    border: str
    outline: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    accent_tint: str
    warning: str
    warning_tint: str
    error: str
    error_tint: str


LIGHT = Colors(
    window="#f4f5f7",
    base="#ffffff",
    stripe="#f7f8fa",
    button="#fcfcfd",
    border="#d5d9df",
    outline="#aab1bb",
    text="#1c2128",
    muted="#5b6470",
    disabled="#a3aab4",
    accent="#0b6bb5",
    on_accent="#ffffff",
    accent_tint="#e2eef9",
    warning="#b87400",
    warning_tint="#fdf3dc",
    error="#c0392b",
    error_tint="#fce9e6",
)
DARK = Colors(
    window="#24272c",
    base="#1a1c20",
    stripe="#202328",
    button="#33373e",
    border="#41464e",
    outline="#69717c",
    text="#e4e7eb",
    muted="#a0a8b3",
    disabled="#666d77",
    accent="#5aaeea",
    on_accent="#0d1a24",
    accent_tint="#233a4d",
    warning="#e6ad3c",
    warning_tint="#3a3120",
    error="#f08070",
    error_tint="#432826",
)


def apply_theme(scheme: Scheme, text_size: int) -> None:
    application = cast(QApplication, QApplication.instance())
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colors = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
    sheet = files("regress_resources").joinpath("style.qss").read_text(encoding="utf-8")
    font = font_at(text_size)
    sizes = {name: f"{font.pointSizeF() * times:g}pt" for name, times in FONT_SIZES.items()}
    sheet = Template(sheet).substitute(asdict(colors) | sizes, icons=ICONS.as_posix())
    if application.styleSheet() != sheet:
        application.setStyleSheet("")  # a style sheet pins the palettes of existing widgets
        application.setStyle("Fusion")
        application.setPalette(_palette(colors))
        resized = application.font() != font
        application.setFont(font)
        application.setStyleSheet(sheet)
        if resized:
            measure_again()


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def icon(name: str) -> QIcon:
    """The icons are in a grey that reads on both light and dark."""
    return QIcon(str(ICONS / f"{name}.svg"))


def application_icon() -> QIcon:
    picture = QPixmap()
    picture.loadFromData(files("regress_resources").joinpath("icon.svg").read_bytes())
    return QIcon(picture)


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.button), QColor(colors.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, color in (
        ((role.Base, role.ToolTipBase), colors.base),
        ((role.AlternateBase,), colors.stripe),
        (inks, colors.text),
        ((role.PlaceholderText,), colors.muted),
        ((role.Highlight, role.Accent, role.Link), colors.accent),
        ((role.HighlightedText,), colors.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (*inks, role.Highlight, role.Accent):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors.disabled))
    return palette
