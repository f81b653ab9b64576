"""The library of laws: what they derive, how they are found, and the user's own."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from benchmarks.curves import fit
from scipy.integrate import quad
from scipy.optimize import brentq

import regress_core as rg
from regress_core import cli
from regress_core.api.method_choice import preset_values
from regress_core.fitting.derived import derive
from regress_core.project.own_presets import forget_preset, keep_preset
from regress_core.solvers.curve import LAWS
from regress_plugins import curve

METHOD = curve.regress_methods()[0]
DOSES = np.repeat(np.append(0, np.geomspace(1e-3, 1e3, 13)), 2)
NOISE = np.random.default_rng(0).normal(size=len(DOSES))
PLATE = pd.DataFrame({"dose": DOSES, "response": 10 + 90 / (1 + DOSES / 2) + NOISE})
RELEASED = [
    *("Exponential with offset", "Exponential growth", "Exponential decay", "Power", "Sine"),
    *("Logistic (4PL)", "Logistic in time or log dose", "Michaelis-Menten", "Gaussian peak"),
]


def example(name, **changes):
    """A law's example curve, and its parameters and derived quantities there."""
    law = LAWS[name]
    values = {key: each.example for key, each in law.parameters.items()} | changes
    estimates = rg.Estimates(list(values), np.array(list(values.values())))
    found = derive(estimates, {"molar": "1", **law.as_preset().derived}, name)[1:]
    known = values | {each.name: each.figures.estimate for each in found}
    return (lambda x: float(law.curve(np.array(x, dtype=float), values))), known


def test_every_law_explains_its_parameters_and_can_derive_its_quantities():
    for name, law in LAWS.items():
        assert np.isfinite(law.as_preset().sketch).all()
        assert np.isfinite(list(example(name)[1].values())).all()


@pytest.mark.parametrize("name", ["Gaussian peak", "Lorentzian peak", "Pseudo-Voigt peak"])
def test_areas_and_widths_are_those_of_the_curves(name):
    f, known = example(name, baseline=0, centre=0)
    assert known["area"] == pytest.approx(quad(f, -np.inf, np.inf)[0])
    assert f(known["fwhm"] / 2) == pytest.approx(known["height"] / 2)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("Logistic (3PL)", {}),
        ("Logistic (4PL)", {}),
        ("Logistic (5PL)", {}),
        ("Logistic (5PL)", {"hill": -2}),
    ],
)
def test_ec50_and_ec90_give_their_shares_of_the_effect(name, changes):
    f, known = example(name, **changes)
    shares = [(f(known[dose]) - f(0)) / (f(1e60) - f(0)) for dose in ("ec50", "ec90")]
    assert shares == pytest.approx([0.5, 0.9])


def test_the_peak_and_area_of_absorption_are_those_of_the_curve():
    f, known = example("Absorption and elimination")
    assert known["area"] == pytest.approx(quad(f, 0, np.inf)[0])
    assert known["t_max"] == pytest.approx(brentq(lambda t: f(t + 1e-6) - f(t - 1e-6), 0.1, 9))


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if law.log_x])
def test_a_zero_dose_is_fitted_like_any_other(name):
    f = np.vectorize(example(name)[0])
    data = rg.Data(DOSES[:, None], f(DOSES) + 0.01 * NOISE)
    model = fit(data, reported=True, formula=LAWS[name].formula)
    assert not model.warnings and np.isfinite(model.profile_ends).all()
    assert model.predict(np.zeros((1, 1)))[0] == pytest.approx(f(0), abs=0.05)


def test_a_laws_quantities_come_unasked_and_can_be_used_or_replaced():
    asked = {"span": "initial - final", "tenth": "ec90 / 10"}
    plate = PLATE.rename(columns={"dose": "dose (M)"})
    found = rg.fit(plate, method="curve", preset="4PL", derive=asked).to_dict()
    rows = {row["term"]: row for row in (*found["coefficients"], *found["derived"])}
    assert list(rows)[4:] == ["pec50", "ec90", "span", "tenth"]
    assert rows["pec50"]["lower"] == pytest.approx(-math.log10(rows["ec50"]["upper"]))
    assert rows["span"]["estimate"] == pytest.approx(90, abs=2)


def test_a_pec50_goes_by_the_unit_of_the_doses_and_is_left_out_without_one(tmp_path):
    doses, responses = PLATE.to_numpy().T

    def power_of_unit(table):
        fit = rg.fit(table, method="curve", preset="3PL")
        found = fit.derived.get("pec50")
        return found and round(-found.estimate - math.log10(fit.coefficients["ec50"]), 9)

    known = {"dose (nM)": -9, "Conc [µM]": -6, "drug2_uM": -6, "c / mmol/L": -3, "dose_nm": -9}
    unknown = ["dose", "dose (mg/L)", "dose (1e-6 M)", "dose x10 nM", "size (nm)", "dose_ppm"]
    for name, power in (known | dict.fromkeys(unknown)).items():
        assert power_of_unit({name: doses, "y": responses}) == power, name
    rows = "".join(f"{x},{y}\n" for x, y in zip(doses, responses, strict=True))
    (tmp_path / "units.csv").write_text(f"dose,y\npM,%\n{rows}")
    assert power_of_unit(tmp_path / "units.csv") == -12


def test_an_open_end_is_null_in_json_and_open_in_the_terminal(tmp_path, capsys):
    x = np.arange(1.0, 9)
    pd.DataFrame({"s": x, "v": x / (40 + x) + 0.008 * (-1) ** x}).to_csv(
        tmp_path / "a.csv", index=False
    )
    command = ["fit", str(tmp_path / "a.csv"), "--method", "curve", "--preset", "Michaelis"]
    assert cli.run([*command, "--json"]) == 0
    km = json.loads(capsys.readouterr().out)["coefficients"][1]
    assert km["lower"] > 0 and km["upper"] is None
    assert cli.run(command) == 0
    [line] = [line for line in capsys.readouterr().out.splitlines() if line.startswith("km")]
    assert line.endswith("open")


def test_every_part_that_found_a_released_preset_still_does():
    for name in RELEASED:
        for part in {name[i:j] for i in range(len(name)) for j in range(i + 3, len(name) + 1, 2)}:
            if sum(part.casefold() in other.casefold() for other in RELEASED) == 1:
                assert preset_values(METHOD, part)["formula"] == LAWS[name].formula, part
    with pytest.raises(rg.InputError, match="part of several presets"):
        preset_values(METHOD, "Exponential")


def test_a_transformed_dose_is_refused_in_favour_of_the_axis():
    with pytest.raises(rg.InputError, match="x axis to log"):
        rg.fit(PLATE[2:], method="curve", preset="4PL", transforms={"dose": "log"})


def test_the_users_own_formula_is_kept_found_and_forgotten(regress_home):
    info = METHOD.describe()
    keep_preset(info, "Our assay", {**info.defaults, "formula": "b + t / (1 + x / c)"})
    found = rg.fit(PLATE, method="curve", preset="our assay").to_dict()
    assert [row["term"] for row in found["coefficients"]] == ["b", "t", "c"]
    for taken in ("our ASSAY", "sine"):
        with pytest.raises(rg.InputError, match="already"):
            keep_preset(info, taken, {})
    forget_preset("curve", "Our assay")
    with pytest.raises(rg.InputError, match="no preset"):
        preset_values(METHOD, "our assay")

    (regress_home / "presets.json").write_text("{ half")
    with pytest.raises(rg.InputError, match="Mend or remove"):
        keep_preset(info, "Another", {})
    assert (regress_home / "presets.json").read_text() == "{ half"
    assert preset_values(METHOD, "4PL")["formula"] == LAWS["Logistic (4PL)"].formula


def test_peaks_are_drawn_singly_on_their_baseline():
    f, _ = example("Two Lorentzian peaks")
    x = np.linspace(0, 10, 50)
    model = fit(
        rg.Data(x[:, None], np.vectorize(f)(x)), formula=LAWS["Two Lorentzian peaks"].formula
    )
    first = np.vectorize(example("Two Lorentzian peaks", height2=0)[0])
    assert model.predict_guides(x[:, None])["Component 1"] == pytest.approx(first(x))
