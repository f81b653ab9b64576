"""Works the window with mouse and keyboard, for the tests, the benchmarks and the screenshots."""

import time

from PySide6.QtCore import QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QStyle,
    QStyleOptionSlider,
)

from regress_gui.panels.columns.menu import ColumnMenu
from regress_gui.panels.columns.model import ROLE, TYPE
from regress_gui.plots import PlotCanvas
from regress_gui.session.session import Session
from regress_gui.shell.window import Window

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pause(milliseconds):
    """Run the event loop. Unlike QTest.qWait, this lets Python's other threads run too."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop, loop.quit)
    loop.exec()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        pause(2)


class Driver:
    def __init__(self, size=(1366, 740)):
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        self.session = Session()
        self.session.settings.apply_look()
        self.document, self.live = self.session.document, self.session.live
        self.window = Window(self.session)
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowExposed(self.window)

    def close(self):
        self.window.close_without_asking()
        self.window.deleteLater()
        self.session.deleteLater()
        pause(1)

    @property
    def panels(self):
        return self.window.workspace

    @property
    def tabs(self):
        return self.panels.plots.tabs

    @property
    def report(self):
        assert self.live.is_final, self.live.failure
        return self.live.report

    @property
    def figures(self):
        """The window's fit as `regress fit --json` would print it, without validation."""
        checks = self.session.checks.value.to_dict()
        checks["checked"] = [kind for kind in checks["checked"] if kind != "overfit"]
        checks["findings"] = [each for each in checks["findings"] if each["kind"] != "overfit"]
        return {**self.report.to_dict(), "validation": None, **checks}

    @property
    def error(self):
        """The message on show, whether about a file or about the fit."""
        about_fit = self.panels.plots.banner.text if self.document.is_open else ""
        return self.window.banner.text or about_fit

    def is_idle(self):
        working = self.session.worker.activity or self.session.background.activity
        drawing = any(canvas.busy for canvas in self.window.findChildren(PlotCanvas))
        return not (working or drawing or self.live.is_pending)

    def settle(self):
        wait_for(self.is_idle)
        pause(1)

    def drop(self, *paths, wait=True):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (Qt.DropAction.CopyAction, mime, LEFT, NO_KEY)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(600, 300), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(600, 300), *how))
        if wait:
            self.settle()

    def click(self, button):
        assert button.isVisible() and button.isEnabled(), button.accessibleName()
        has_box = button.inherits("QCheckBox") or button.inherits("QRadioButton")
        place = QPoint(7, button.height() // 2) if has_box else button.rect().center()
        QTest.mouseClick(button, LEFT, NO_KEY, place)
        self.settle()

    def press(self, title):
        """Click the visible button with this text."""
        buttons = self.window.findChildren(QAbstractButton)
        self.click(next(b for b in buttons if b.isVisible() and b.text() == title))

    def action(self, title):
        actions = self.window.findChildren(QAction)
        return next(a for a in actions if a.text().replace("&", "").startswith(title))

    def menu(self, title, *, wait=True):
        assert self.action(title).isEnabled(), title
        self.action(title).trigger()
        if wait:
            self.settle()

    def pick(self, choice, text):
        assert choice.isVisible() and choice.findText(text) >= 0, text
        choice.setCurrentText(text)
        choice.activated.emit(choice.currentIndex())
        self.settle()

    def type(self, box, text, *, wait=True):
        assert box.isVisible()
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        if wait:
            self.settle()

    def choose_method(self, method, *, wait=True):
        methods = self.panels.method.list
        item = methods.entries[method]
        methods.scrollToItem(item)
        QTest.mouseClick(methods.viewport(), LEFT, NO_KEY, methods.visualItemRect(item).center())
        if wait:
            self.settle()

    def _column_cell(self, name, place):
        names = self.panels.columns.list
        index = names.rows.index([column.name for column in names.rows.columns].index(name), place)
        names.scrollTo(index)
        return names.visualRect(index)

    def tick_predictor(self, name):
        cell = self._column_cell(name, TYPE)
        box = QPoint(cell.left() + 9, cell.center().y())
        QTest.mouseClick(self.panels.columns.list.viewport(), LEFT, NO_KEY, box)
        self.settle()

    def column_menu(self, name):
        names = self.panels.columns.list
        QTest.mouseClick(names.viewport(), LEFT, NO_KEY, self._column_cell(name, ROLE).center())
        return self.dialog(ColumnMenu)

    def choose_for_column(self, name, title):
        """Pick from the column's menu, or from one of its submenus."""
        menu = self.column_menu(name)
        action = next(a for a in menu.findChildren(QAction) if a.text().startswith(title))
        assert action.isEnabled(), title
        menu.close()
        action.trigger()
        self.settle()

    def control(self, name):
        return self.panels.method.form.controls[name]

    def set(self, name, text, *, wait=True):
        self.type(self.control(name).box, str(text), wait=wait)

    def drag(self, slider, positions):
        """Take the handle through these positions, and let go."""

        def handle_at(position):
            option = QStyleOptionSlider()
            slider.initStyleOption(option)
            option.sliderPosition = position
            part = (QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle)
            return slider.style().subControlRect(*part, slider).center()

        QTest.mousePress(slider, LEFT, NO_KEY, handle_at(slider.value()))
        for position in positions:
            QTest.mouseMove(slider, handle_at(position))
            pause(5)
        QTest.mouseRelease(slider, LEFT, NO_KEY, handle_at(positions[-1]))
        self.settle()

    def show(self, title):
        """Click the tab with this title."""
        for bar in (self.tabs.tabBar(), self.panels.tables.tabBar()):
            for index in range(bar.count()):
                if bar.tabText(index) == title:
                    QTest.mouseClick(bar, LEFT, NO_KEY, bar.tabRect(index).center())
                    self.settle()
                    return
        raise LookupError(title)

    def click_plot(self, canvas, x, y):
        place = canvas.chart.viewport.locate(x, y).toPoint()
        QTest.mouseClick(canvas.viewport(), LEFT, NO_KEY, place)
        self.settle()

    def click_row(self, grid, row):
        place = grid.visualRect(grid.model().index(row, 0)).center()
        QTest.mouseClick(grid.viewport(), LEFT, NO_KEY, place)
        self.settle()

    def dialog(self, kind):
        return next((each for each in self.window.findChildren(kind) if each.isVisible()), None)

    def give_file(self, path):
        """Answer the file dialog that is open."""
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def answer(self, button):
        """Answer the question about unsaved changes."""
        self.click(self.dialog(QMessageBox).button(QMessageBox.StandardButton[button]))

    def save_as(self, path):
        self.menu("Save as")
        self.give_file(path)
        wait_for(lambda: (self.document.history.isClean() and self.document.path) or self.error)

    def texts(self, grid):
        return [[cell.text for cell in cells] for cells in grid.cells]
