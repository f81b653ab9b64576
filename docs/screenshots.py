"""Walks the guide's steps in the real window, and draws the manual's pictures on the way.

Run `python -m docs.screenshots`, or name the walks that you want after it. A walk stops if the
window no longer shows a figure that its page quotes.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import scratch_home
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QTableView, QWidget
from tests.driver import Driver, pause, wait_for

from regress_core import cli
from regress_gui.panels.library.browser import LibraryDialog
from regress_gui.shell.application import create_application
from regress_gui.shell.dialogs.figure import FigureDialog
from regress_gui.widgets.result_table import ResultGrid

IMAGES = Path(__file__).resolve().parent / "images"
SIZE = (1366, 800)


def save(widget: QWidget, name: str, scale: int = 1) -> None:
    picture = QPixmap(widget.size() * scale)
    picture.setDevicePixelRatio(scale)
    widget.render(picture)
    picture.save(str(IMAGES / f"{name}.png"))


def take(app: Driver, name: str, scale: int = 1) -> None:
    app.window.status.clearMessage()
    app.tabs.current.setFocus()
    pause(1200)  # the axes tighten a moment after the last change
    save(app.window, name, scale)


def expect(app: Driver, *texts: str) -> None:
    """Each text is somewhere in the window's labels or tables."""
    pause(200)  # Result follows the plot
    shown = [label.text() for label in app.window.findChildren(QLabel) if label.isVisible()]
    for model in (view.model() for view in app.window.findChildren(QTableView) if view.isVisible()):
        places = ((r, c) for r in range(model.rowCount()) for c in range(model.columnCount()))
        shown += [str(model.index(*place).data()) for place in places]
    missing = [text for text in texts if not any(text in each for each in shown)]
    assert not missing, missing


def copied(grid: ResultGrid, style: str) -> str:
    next(each for each in grid.copy_menu.actions() if each.text() == style).trigger()
    return QApplication.clipboard().text()


def start_over(app: Driver, example: str) -> None:
    if app.document.is_open:
        app.document.history.setClean()
        app.show("Table")
    app.menu(example)


def calibration(app: Driver) -> None:
    start_over(app, "Calibration")
    expect(app, "0.9976", "would cut the scatter by 83%")
    take(app, "calibration-bend")

    app.click(app.panels.columns.more.button)
    app.type(app.panels.columns.filter, "concentration <= 40")
    expect(app, "No findings", "0.01868")

    app.show("Predict")
    app.press("x from a measured y")
    expect(app, "LOD 0.615 and LOQ 1.86")
    app.type(app.panels.predict.calibrate.measured, "0.152 0.009 0.95")
    expect(app, "7.94", "Out of range")
    take(app, "calibration-unknowns")

    app.press("Save…")
    app.give_file(Path("samples.csv").resolve())
    wait_for(Path("samples.csv").exists)


def dose_response(app: Driver) -> None:
    start_over(app, "Dose response")
    expect(app, "24.83", "125.6", "533.3", "<0.0001")
    tables = app.panels.docks.by_id["tables"]
    tables.hide()
    take(app, "dose-response", scale=2)
    tables.show()

    app.click(app.panels.columns.more.button)
    app.type(app.panels.columns.filter, "compound != 'C'")
    expect(app, "60 of 90 rows used", "<0.0001")
    app.type(app.panels.columns.filter, "")
    app.click(app.panels.columns.more.button)

    for row in (0, 1, 3):  # final, initial and hill
        app.click(app.control("parameters").cells[row]["shared"])
    expect(app, "586.5", "518.3", "664.1")
    take(app, "dose-response-shared")

    app.menu("Figure…")
    dialog = app.dialog(FigureDialog)
    save(dialog, "figure")
    app.click(dialog.export)
    app.give_file(Path("curves.pdf").resolve())
    wait_for(Path("curves.pdf").exists)
    assert "ec50" in copied(app.panels.result.groups.estimates.grid, "For a word processor")

    cli.run(["example", "dose-response"])  # and then as "With your own data" says
    start_over(app, "Line")
    app.drop(Path("dose-response.csv").resolve())
    app.choose_for_column("compound", "Group")
    app.choose_method("curve")
    app.press("Library…")
    app.type(app.dialog(LibraryDialog).search, "4PL")
    expect(app, "24.83", "125.6", "533.3")


def wages(app: Driver) -> None:
    start_over(app, "Wages")
    expect(app, "1.381", "a freer curve in “experience”", "The scatter grows")
    take(app, "wages-findings")

    app.press("Fit log(y)")
    app.press("Pin")
    app.press("Add experience²")
    expect(app, "No findings", "0.08508")
    app.pick(app.tabs.fit.views, "Effect of experience")
    for quantity in (
        "percent = 100 * (exp(school) - 1)",
        'peak = -experience / (2 * "experience^2")',
    ):
        app.press("Derive…")
        app.type(app.panels.result.derived.box, quantity)
    expect(app, "8.88", "27.06")

    app.show("Compare")
    app.press("Side by side")
    expect(app, "54.8", "2,267.4")
    take(app, "wages-side-by-side")

    assert "0.0851" in copied(app.panels.result.coefficients.grid, "LaTeX")
    assert "0.0845" in copied(app.panels.compare.side_by_side.estimates, "For a word processor")


def houses(app: Driver) -> None:
    start_over(app, "Houses")
    expect(app, "181 of 200 rows used", "41.56")
    app.press("Fill them")
    app.menu("Try all methods")
    expect(app, "15.81 ± 0.94", "28.3 ± 1.9", "41.4 ± 2.4")
    take(app, "houses-ranking")

    app.click_row(app.panels.compare.grid, 0)
    app.press("Use")
    expect(app, "12.37", "15.81", "No findings")

    app.pick(app.tabs.fit.views, "Effect of age")
    app.show("Predict")
    app.press("Typed values")
    boxes = app.panels.predict.typed.inputs
    for name, value in {"area": "120", "age": "30", "distance": "5", "garden": "200"}.items():
        app.type(boxes[name], value)
    app.pick(boxes["detached"], "yes")
    expect(app, "price = 397", "367 to 427")
    take(app, "houses-prediction")

    Path("for-sale.csv").write_text("area,age,distance,garden,detached\n80,90,2,,no\n", "utf-8")
    app.press("A file")
    app.press("Choose a file…")
    app.give_file(Path("for-sale.csv").resolve())
    expect(app, "327.4", "counts as 190")


def tour(app: Driver) -> None:
    start_over(app, "Wave")
    take(app, "window")

    app.set("degree", 12)
    app.show("Tune")
    take(app, "tune")

    start_over(app, "Box office")
    app.menu("Dark")
    app.show("Diagnostics")
    take(app, "diagnostics")

    app.menu("Light")
    start_over(app, "Surface")
    app.show("Fit")
    app.click(app.tabs.fit.solid)
    take(app, "surface")


WALKS = {walk.__name__: walk for walk in (calibration, dose_response, wages, houses, tour)}

if __name__ == "__main__":
    application = create_application()
    with scratch_home(), tempfile.TemporaryDirectory() as folder, chdir(folder):
        driver = Driver(SIZE)
        try:
            for name in sys.argv[1:] or WALKS:
                WALKS[name](driver)
        finally:
            driver.close()
