def test_a_yes_or_no_a_rate_and_gaps_go_from_file_to_answer(app, cases, tmp_path):
    assay = tmp_path / "assay.csv"
    rows = ["shaken,dose,total,dead", "0,1,20,1", "1,2,22,4", "1,4,19,9", "0,8,21,13", "1,16,20,18"]
    assay.write_text("\n".join(rows), encoding="utf-8")

    def open_file(name):
        app.document.history.setClean()
        app.drop(cases.parent / "answers" / name)

    open_file("passed.csv")
    assert app.report.name == "Logistic" and app.report.roles.features == ("hours",)
    assert app.panels.result.equation.label.text().split()[:3] == ["P[passed", "=", "yes]"]
    app.choose_for_column("hours", "y")
    assert app.document.analysis.method == "linear"

    open_file("faults.csv")
    app.choose_method("glm")
    app.choose_for_column("years", "Exposure")
    app.show("Predict")
    typed = app.panels.predict.typed
    rate = typed.answer.value.predicted[0]
    app.type(typed.inputs["years"], "4")
    assert (typed.answer.value.target, typed.answer.value.predicted[0]) == ("faults", 4 * rate)

    open_file(assay)
    app.choose_for_column("shaken", "y")
    app.choose_for_column("dead", "y")
    assert app.document.analysis.method == "glm" and app.report.roles.others == {"trials": "total"}

    open_file("gaps.csv")
    app.choose_method("ridge")
    assert app.report.counts.used == 120
    app.press("Leave out their rows")
    assert app.report.counts.used == 116
