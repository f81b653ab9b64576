import re

from PySide6.QtWidgets import QAbstractButton, QComboBox, QDockWidget, QLabel, QTabBar

from regress_core.teaching.lessons import lessons


def labels_on_show(app):
    """Every label in the window, the lesson's own text apart."""

    def shown(kind):
        return [each for each in app.window.findChildren(kind) if each.isVisible()]

    labels = {label.text() for label in shown(QLabel)}
    labels |= {button.text() or button.accessibleName() for button in shown(QAbstractButton)}
    labels |= {dock.windowTitle() for dock in shown(QDockWidget)}
    labels |= {box.itemText(i) for box in shown(QComboBox) for i in range(box.count())}
    labels |= {bar.tabText(i) for bar in shown(QTabBar) for i in range(bar.count())}
    labels.add(app.panels.method.list.currentItem().text())
    metrics = app.panels.result.metrics
    labels |= {cells[0] for cells in app.texts(metrics)}
    labels |= {
        metrics.model().headerData(i, metrics.horizontalHeader().orientation()) for i in (1, 2)
    }
    return {label.partition(" (")[0] for label in labels}


def test_a_reader_steps_through_a_lesson(app):
    app.menu("4. Underfitting")
    lesson, verdict = app.panels.lesson, app.panels.result.findings
    assert lesson.title.text() == "Too stiff" and verdict.text().startswith("Underfits")

    app.set("degree", 3)
    assert verdict.text().startswith("No findings")
    app.press("Set up again")
    assert verdict.text().startswith("Underfits")

    app.set("degree", 7)
    app.press("Next")  # with no question about saving
    assert app.report.analysis.params["degree"] == 3
    app.press("Next")
    app.press("Use best (3)")
    assert app.report.analysis.params["degree"] == 3

    app.press("Next")
    app.type(app.panels.columns.example.form.controls["size"].box, "2000")
    assert app.report.counts.used == 2000 and verdict.text().startswith("No findings")
    app.press("Back")
    assert app.report.counts.used == 20 and verdict.text().startswith("Overfits")


def test_every_step_shows_its_tab_and_the_controls_that_it_names(app):
    app.press("Take a lesson")
    panel = app.panels.lesson
    assert not panel.back.isEnabled()
    steps = [step for lesson in lessons() for step in lesson.steps]
    for step in steps:
        if step is not steps[0]:
            app.click(panel.next)
        assert panel.step is step and app.document.analysis.method == step.method
        assert app.live.is_final != (step.title == "Out of the bowl")
        assert {**app.tabs.tabs(), "predict": app.panels.predict}[step.tab].isVisible()
        assert set(re.findall(r"\*\*(.+?)\*\*", step.text)) <= labels_on_show(app), step.title
    assert not panel.next.isEnabled()


def test_the_prediction_step_can_be_set_up_again(app):
    app.press("Take a lesson")
    for _ in lessons()[0].steps[1:]:
        app.press("Next")
    app.press("Set up again")
    assert app.panels.predict.typed.answer.is_current and not app.error
