"""Building a model's terms in the window."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox

PAY = Path(__file__).parent.parent / "data" / "answers" / "pay.csv"


def choose(app, button, *titles):
    menu = button.menu()
    menu.aboutToShow.emit()
    for title in titles:
        [action] = (each for each in menu.actions() if each.text() == title)
        menu = action.menu()
    action.trigger()
    app.settle()


def test_terms_are_clicked_or_typed_and_follow_the_columns(app):
    app.drop(PAY)
    app.choose_method("multivariate")
    terms = app.control("terms")
    assert app.control("degree").isVisible()
    app.set("terms", "school + tenure + sector + member")
    choose(app, terms.add, "Square", "tenure")
    choose(app, terms.add, "Interaction", "sector", "× member")
    choose(app, terms.remove, "school")
    assert terms.box.text() == "tenure + sector + member + tenure^2 + sector:member"
    assert "sector × member" in [row["term"] for row in app.report.to_dict()["tables"]["anova"]]
    assert not app.control("degree").isVisible() and not app.control("interactions").isVisible()

    app.tick_predictor("member")
    app.tick_predictor("school")
    assert terms.box.text() == "tenure + sector + tenure^2 + school"

    app.set("terms", "tenur")
    assert "Did you mean “tenure”?" in app.panels.method.form.error.text()
    app.set("terms", "tenure")
    choose(app, terms.add, "Spline", "tenure")
    assert terms.box.text() == "spline(tenure, 4)"
    choose(app, terms.remove, "Treat every predictor alike")
    assert not terms.box.isVisible() and not terms.remove.isVisible()

    app.tick_predictor("school")
    app.set("degree", 2)
    app.click(app.control("interactions").findChild(QCheckBox))
    choose(app, terms.add, "Predictor", "member")
    assert terms.box.text() == "school + school^2 + tenure + tenure^2 + school:tenure + member"

    app.set("terms", "tenure + sector")
    app.choose_for_column("sector", "Cluster")  # which must not take its fixed effects away
    assert (terms.box.text(), app.report.summary.errors) == ("tenure + sector", "cluster")
    assert "x, cluster" in app.panels.columns.list.rows.uses
    app.choose_for_column("sector", "Also a predictor")
    assert (terms.box.text(), app.report.roles.others) == ("tenure", {"cluster": "sector"})
    app.choose_for_column("sector", "Also a predictor")
    app.choose_for_column("sector", "x")
    assert (terms.box.text(), app.report.roles.others) == ("tenure + sector", {})

    app.choose_method("curve")
    app.set("formula", "a + b*tenure")
    assert [coder.name for coder in app.live.data_plot.coding.features] == ["tenure"]
