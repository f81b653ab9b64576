import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regress_core as rg
from regress_core.contract.views import Points, Surface
from regress_core.figures import (
    build_data_plot,
    build_model_layers,
    build_row_layers,
    choose_view,
    compose,
    draw_fit,
    list_views,
)
from regress_core.fitting.fit import fit_dataset


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    x, w = rng.uniform(1, 9, (2, 60))
    soil = np.array(["clay", "loam", "loam", "sand"] * 15)
    day = pd.Timestamp("2021-02-17") + pd.to_timedelta(np.arange(60), "D")
    y = 20 + 2 * x - w + 3 * (soil == "loam") + rng.normal(size=60)
    return pd.DataFrame({"x": x, "w": w, "soil": soil, "day": day, "y": y})


def fit(frame, *features, **options):
    return rg.fit(frame, "y", features, **options).fit


def labelled(plot):
    return {layer.label: layer for layer in plot.layers}


@pytest.mark.parametrize(
    ("features", "default"),
    [
        (["x"], "curve"),
        (["soil"], "curve"),
        (["x", "day"], "surface"),
        (["soil", "x"], "levels"),
        (["x", "w", "soil"], "agreement"),
    ],
)
def test_every_view_shows_each_row_once_over_a_strip_on_the_same_axis(frame, features, default):
    result = rg.fit(frame, "y", features, exclude=[3, 8])
    fitted, residuals = result.fit, frame.y - result.predict(frame)
    coding = fitted.dataset.coding
    assert list_views(coding)[0].key == choose_view(coding, "effect:gone").key == default
    for view in list_views(coding):
        main, strip = draw_fit(fitted, view.key)
        rows = np.concatenate([p.rows for p in main.layers if isinstance(p, Points)])
        assert sorted(rows) == list(range(60))
        crosses = labelled(main)["Excluded"]
        assert crosses.rows.tolist() == [3, 8]
        assert np.isfinite([crosses.x, crosses.y]).all()
        assert strip.x == main.x
        for points in strip.layers[:-1]:
            np.testing.assert_allclose(points.y, residuals[points.rows])


def test_the_curve_and_bands_are_in_the_columns_own_units(frame):
    fitted = fit(frame, "x", transforms={"x": "log", "y": "log"})
    layers = labelled(draw_fit(fitted)[0])
    curve = layers[fitted.name]
    peer = (
        smf.ols("np.log(y) ~ np.log(x)", frame).fit().get_prediction(pd.DataFrame({"x": curve.x}))
    )
    np.testing.assert_allclose(curve.y, np.exp(peer.predicted_mean))
    for label, observation in (("95% confidence", False), ("95% prediction", True)):
        bounds = np.column_stack([layers[label].lower, layers[label].upper])
        np.testing.assert_allclose(bounds, np.exp(peer.conf_int(obs=observation)))


def test_a_weight_rule_fans_out_the_prediction_band(frame):
    weighted = fit(frame, "x", weight_rule="1/x^2", params={"errors": "classical"})
    band = labelled(draw_fit(weighted)[0])["95% prediction"]
    peer = smf.wls("y ~ x", frame, weights=1 / frame.x**2).fit()
    expected = peer.get_prediction(pd.DataFrame({"x": band.x}), weights=1 / band.x**2).conf_int(
        obs=True
    )
    np.testing.assert_allclose(band.upper, expected[:, 1])


def test_a_category_shows_each_levels_mean(frame):
    fitted = fit(frame, "soil")
    main, _ = draw_fit(fitted)
    assert main.x.ticks == ("clay", "loam", "sand")
    np.testing.assert_allclose(labelled(main)[fitted.name].y[::3], frame.groupby("soil").y.mean())


def test_each_level_has_its_own_curve_in_the_colour_of_its_points(frame):
    main, _ = draw_fit(fit(frame, "soil", "x"))
    curve = labelled(main)["soil = sand"]
    peer = smf.ols("y ~ x + soil", frame).fit()
    np.testing.assert_allclose(curve.y, peer.predict(pd.DataFrame({"x": curve.x, "soil": "sand"})))
    [points] = [p for p in main.layers if isinstance(p, Points) and p.color == curve.color]
    assert set(frame.soil[points.rows]) == {"sand"}


def test_a_surface_has_its_first_predictor_along_x(frame):
    [surface] = [s for s in draw_fit(fit(frame, "x", "w"))[0].layers if isinstance(s, Surface)]
    peer = (
        smf.ols("y ~ x + w", frame)
        .fit()
        .predict(pd.DataFrame({"x": [surface.x[5]], "w": surface.y[30]}))
    )
    assert surface.z[5, 30] == pytest.approx(peer[0])


def test_an_effect_holds_the_others_at_their_mean_or_commonest_level(frame):
    fitted = fit(frame, "soil", "w", "x")
    main, _ = draw_fit(fitted, "effect:x")
    curve = labelled(main)[fitted.name]
    held = pd.DataFrame({"x": curve.x, "w": frame.w.mean(), "soil": "loam"})
    np.testing.assert_allclose(curve.y, smf.ols("y ~ x + w + soil", frame).fit().predict(held))
    assert "typical values" in main.title


@pytest.mark.parametrize("size", [60, 3_000])
def test_an_effect_shows_partial_residuals_on_the_fitted_scale(frame, size):
    frame = frame.sample(size, replace=True, random_state=0, ignore_index=True)
    frame["x"] += np.linspace(0, 1, size)
    fitted = fit(frame, "soil", "w", "x", transforms={"x": "log", "y": "log"}, exclude=[3])
    used = frame.drop(3)
    peer = smf.ols("np.log(y) ~ np.log(x) + w + soil", used).fit()
    curve = peer.predict(frame.assign(w=used.w.mean(), soil="loam"))
    expected = np.exp(curve + np.log(frame.y) - peer.predict(frame))
    layers = labelled(draw_fit(fitted, "effect:x")[0])
    [stand_in] = build_model_layers(fitted, "effect:x").stand_in
    assert len(stand_in.x) == min(size - 1, 1_000)
    for points in (layers["Partial residuals"], layers["Excluded"], stand_in):
        np.testing.assert_allclose(points.x, frame.x[points.rows])
        np.testing.assert_allclose(points.y, expected[points.rows])


@pytest.mark.parametrize("key", ["agreement", "effect:x", "effect:soil"])
def test_an_excluded_row_that_cannot_be_predicted_has_no_place(frame, key):
    odd = frame.assign(soil=frame.soil.where(frame.index != 3, "peat"))
    crosses = labelled(draw_fit(fit(odd, "soil", "w", "x", exclude=[3, 8]), key)[0])["Excluded"]
    assert np.isfinite(crosses.x + crosses.y).tolist() == [False, True]


@pytest.mark.parametrize("key", ["agreement", "effect:x"])
def test_a_view_that_needs_a_fit_says_so_without_one(frame, key):
    main, _ = compose(build_data_plot(fit(frame, "soil", "w", "x").dataset, key))
    assert not main.layers
    assert "needs a fit" in main.title


def test_a_preview_lies_on_the_whole_datasets_axes_though_its_sample_lacks_a_level(frame):
    whole = fit(frame, "day", "soil")
    kept = np.flatnonzero((frame.soil != "clay") & (frame.index > 20))
    preview = fit_dataset(whole.dataset.subset(kept), whole.method, {})
    clay, _, sand = build_model_layers(preview, shown=whole.dataset).over
    assert np.isnan(clay.y).all()
    assert sand.x[0] == frame.day[0].timestamp()
    peer = smf.ols("y ~ t + soil", frame.assign(t=frame.index).iloc[kept]).fit()
    assert sand.y[0] == pytest.approx(peer.predict(pd.DataFrame({"t": [0], "soil": "sand"}))[0])


def test_pinned_fits_are_drawn_faintly_where_their_predictors_allow(frame):
    pinned = [
        ("Logged", fit(frame, "x", transforms={"y": "log"})),
        ("Other predictor", fit(frame, "w")),
        ("Other target", rg.fit(frame, "w", "x").fit),
    ]
    faint, _ = build_model_layers(fit(frame, "x"), None, pinned).over
    assert (faint.label, faint.style) == ("Logged", "faint")
    peer = smf.ols("np.log(y) ~ x", frame).fit().predict(pd.DataFrame({"x": faint.x}))
    np.testing.assert_allclose(faint.y, np.exp(peer))


def test_flagged_rows_are_ringed_and_guides_are_dashed(frame):
    spoiled = frame.assign(y=frame.y.where(frame.index != 17, 500))
    main, _ = draw_fit(fit(spoiled, "x", method="robust", exclude=[2]))
    [rings] = [p for p in main.layers if getattr(p, "marker", "") == "ring"]
    assert rings.y[rings.rows == 17].tolist() == [500]
    assert any(getattr(line, "style", "") == "dashed" for line in main.layers)


def test_a_slider_step_reuses_the_tables_own_arrays(frame):
    fitted = fit(frame, "x")
    data_plot = build_data_plot(fitted.dataset)
    [points] = data_plot.layers
    assert np.shares_memory(points.x, fitted.dataset.table.column("x").values)
    main, strip = compose(data_plot, build_model_layers(fitted))
    assert points in main.layers
    assert strip is None


def test_stale_rows_never_pose_as_the_new_fits_predictions(frame):
    old, new = (fit(frame, "x", "w", "soil", params={"degree": degree}) for degree in (1, 3))
    parts = build_data_plot(new.dataset), build_model_layers(new), build_row_layers(old)
    main, _ = compose(*parts, rows_are_stale=True)
    [points] = [layer for layer in main.layers if isinstance(layer, Points)]
    np.testing.assert_allclose(points.x, new.fitted)


@pytest.mark.parametrize("outcomes", [(0, 1), ("no", "yes")])
def test_a_yes_or_no_is_drawn_as_observed_shares_against_the_predictions(outcomes):
    events = {"aaa": 4, "aab": 10, "abb": 30, "bbb": 36}  # of 40 each, which the model fits exactly
    columns = {name: [key[i] for key in events for _ in range(40)] for i, name in enumerate("uvw")}
    columns["y"] = [outcomes[row < number] for number in events.values() for row in range(40)]
    *_, shares = build_row_layers(rg.fit(columns, "y").fit).layers
    assert shares.y == pytest.approx([0.1, 0.25, 0.75, 0.9])
    assert shares.x == pytest.approx(shares.y)
