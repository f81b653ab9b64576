from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QTabBar
from tests.driver import pause

from regress_gui.plots.marks import pen_for
from regress_gui.session.settings import Settings


def test_large_text_reaches_everything_fits_and_is_remembered(cubic):
    app, grid = cubic, cubic.panels.result.coefficients.grid

    def sizes():
        pause(20)
        theme = app.tabs.fit.canvas.chart.theme
        kinds = (QAbstractButton, QLabel, QTabBar)
        widgets = [each for kind in kinds for each in app.window.findChildren(kind)]
        return {
            "text": min(each.font().pointSizeF() for each in widgets if each.isVisible()),
            "plot's text": theme.font.pixelSize(),
            "line": pen_for(theme, 0).widthF(),
            "row": app.panels.table.rowHeight(0),
            "column": grid.columnWidth(1),
            "box": app.control("degree").box.width(),
            "methods": app.panels.method.list.height(),
        }

    usual, window = sizes(), app.window.size()
    for _ in range(3):  # once more than there are sizes
        app.menu("Larger")
    assert [name for name, size in sizes().items() if size < 1.15 * usual[name]] == []
    assert app.window.size() == window and Settings().text_size == 135
    QTest.keyClick(app.window, Qt.Key.Key_0, Qt.KeyboardModifier.ControlModifier)
    assert sizes() == usual
