"""The list of plugins: what each provides, or why it does not work."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QPlainTextEdit,
    QStyle,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from regress_core.base.formatting import NOT_APPLICABLE, count
from regress_core.host.registry import PluginInfo
from regress_core.host.sources import plugin_folder, set_enabled
from regress_core.host.trial_records import retry_failures
from regress_gui.widgets.dialog import Dialog
from regress_gui.widgets.inputs import button
from regress_gui.widgets.labels import Label, explain, notice, tooltip
from regress_gui.widgets.layouts import STRETCH, column, row
from regress_gui.widgets.theme import MARGIN

HEADINGS = ("Plugin", "Version", "Origin", "Provides")
NAME, VERSION, ORIGIN, PROVIDES = range(len(HEADINGS))


class PluginsDialog(Dialog):
    """Its owner answers `reload_wanted` by loading the plugins afresh, then `show_plugins`."""

    reload_wanted = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, "Plugins")
        self.start_at(780, 580)
        self._plugins: list[PluginInfo] = []

        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(HEADINGS)
        self.list.setAllColumnsShowFocus(True)
        self.list.setStyleSheet("QTreeView::item { padding: 3px; }")
        self.list.header().setSectionResizeMode(VERSION, QHeaderView.ResizeMode.ResizeToContents)
        for place in (NAME, ORIGIN):
            self.list.setColumnWidth(place, self.fontMetrics().horizontalAdvance("0" * 22))
        explain(self.list, "Plugins", "Untick a plugin to disable it, on the command line too.")
        self.list.currentItemChanged.connect(self._show_details)
        self.list.itemChanged.connect(self._save_tick)

        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setFixedHeight(7 * self.fontMetrics().lineSpacing())
        explain(self.details, "Details of the selected plugin")
        self.error = notice("error")
        self.status = Label("Loading…", "muted")

        self.folder_button = button(
            "Open plugin folder", "Each .py file in it is a plugin.", self._open_folder
        )
        self.reload_button = button(
            "Reload", "Pick up new and edited plugins. Your work is kept.", self._reload
        )
        close = button("Close", "", self.accept)

        caution = "A plugin is a program that runs with your rights. Add only those you trust."
        buttons = row(self.folder_button, self.reload_button, self.status, STRETCH, close)
        parts = (Label(caution, "muted", wrap=True), self.list, self.details, self.error, buttons)
        self.setLayout(column(*parts, margin=MARGIN))

    def show_plugins(self, plugins: Sequence[PluginInfo]) -> None:
        """Selects a plugin with a new error or, if there is none, keeps the selection."""
        newly_failed = [p.name for p in plugins if p.error and p not in self._plugins]
        selected = self._selected()
        wanted = newly_failed[0] if newly_failed else selected and selected.name
        self.list.clear()
        self._plugins = list(plugins)
        items = [_item(plugin) for plugin in plugins]
        self.list.addTopLevelItems(items)
        if items:
            self.list.setCurrentItem(next((i for i in items if i.text(NAME) == wanted), items[0]))
        failed = sum(plugin.error is not None for plugin in plugins)
        trouble = f", {failed} with an error" if failed else ""
        self.status.setText(count(len(plugins), "plugin") + trouble)

    def _selected(self) -> PluginInfo | None:
        index = self.list.currentIndex()
        return self._plugins[index.row()] if index.isValid() else None

    def _show_details(self, item: QTreeWidgetItem | None) -> None:
        plugin = self._plugins[self.list.indexOfTopLevelItem(item)] if item else None
        self.details.setPlainText(_details(plugin) if plugin else "")

    def _save_tick(self, item: QTreeWidgetItem) -> None:
        enabled = item.checkState(NAME) == Qt.CheckState.Checked
        try:
            set_enabled(item.text(NAME), enabled)
        except OSError as error:
            self.error.say(f"The choice could not be saved: {error}.")
            with QSignalBlocker(self.list):
                item.setCheckState(NAME, _tick(not enabled))
        else:
            # Later, as the answer may rebuild the list, and Qt is still using this item.
            QTimer.singleShot(0, self, self._announce_reload)

    def _reload(self) -> None:
        retry_failures()
        self._announce_reload()

    def _announce_reload(self) -> None:
        self.error.say("")
        self.status.setText("Reloading…")
        self.reload_wanted.emit()

    def _open_folder(self) -> None:
        folder = plugin_folder()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self.error.say(f"The plugin folder could not be created: {error}.")
            return
        opened = QDesktopServices.openUrl(QUrl.fromLocalFile(folder.absolute()))
        self.error.say("" if opened else f"No file manager could be opened. The folder is {folder}")


def _tick(enabled: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if enabled else Qt.CheckState.Unchecked


def _item(plugin: PluginInfo) -> QTreeWidgetItem:
    offers = (
        ", ".join([*plugin.methods, *map(str, plugin.readers)]) if plugin.enabled else "Disabled"
    )
    if plugin.error:
        fault = plugin.error.splitlines()[0].removeprefix(f"Plugin “{plugin.name}” ")
        offers = f"{offers}; {fault}" if offers else fault[:1].upper() + fault[1:]
    origin = (
        "Plugin folder" if plugin.origin == str(plugin_folder() / plugin.name) else plugin.origin
    )
    item = QTreeWidgetItem([plugin.name, plugin.version or NOT_APPLICABLE, origin, offers])
    item.setCheckState(NAME, _tick(plugin.enabled))
    item.setToolTip(ORIGIN, tooltip(plugin.origin))
    item.setToolTip(PROVIDES, tooltip(plugin.error or offers))
    if plugin.error:
        item.setIcon(
            PROVIDES, QApplication.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
        )
    return item


def _details(plugin: PluginInfo) -> str:
    lines = [plugin.error or "", f"{plugin.name} {plugin.version}".strip() + f" · {plugin.origin}"]
    if not plugin.enabled:
        lines.append("Disabled, so none of its code runs.")
    if plugin.methods:
        lines.append(f"Methods: {', '.join(plugin.methods)}")
    if plugin.readers:
        lines.append(f"File formats: {', '.join(map(str, plugin.readers))}")
    return "\n".join(filter(None, lines))
