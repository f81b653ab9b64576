"""The documented numbers behind verdicts and automatic choices, each from just either side.

They are written out here, so that a test fails when one moves. Those of the findings themselves
are in test_findings.py.
"""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from scipy import optimize, stats
from tests.fits import dataset_of

import regress_core as rg
from regress_core.diagnostics.added_columns import AddedColumns
from regress_core.diagnostics.checks import check_fit
from regress_core.diagnostics.pattern import find_pattern
from regress_core.diagnostics.rivals import other_settings
from regress_core.diagnostics.rows import influence_limit
from regress_core.diagnostics.simpler_terms import simpler_terms
from regress_core.fitting.fit import fit_dataset
from regress_core.fitting.weights import least_size
from regress_core.solvers.errors import check_scatter, check_serial, choice
from regress_core.validation.curves import split_for_curve
from regress_core.validation.folds import split
from regress_core.validation.held_out import plan
from regress_core.validation.learning import learning_curve
from regress_core.validation.scores import HeldOutLoss
from regress_core.validation.sweep import sweep
from regress_core.validation.sweep_values import sweepable
from regress_core.validation.validate import cross_validate

AUTOMATIC, HOLDOUT = rg.Validation(), rg.Validation(scheme="holdout")


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def signs(n_rows):
    return np.resize([1.0, -1.0], n_rows)


def dataset(**columns):
    return dataset_of(rg.read(columns), features=[name for name in columns if name != "y"])


def line(n_rows):
    x = np.arange(float(n_rows))
    return {"x": x, "y": x + noise(n_rows)}


def where(figure, value, low=0.0, high=1.0):
    """The argument at which `figure` has this `value`."""
    return optimize.brentq(lambda t: figure(t) - value, low, high, xtol=1e-4)


class Guess(rg.Model):
    """x itself, missed by one amount on the rows that it has seen and by another elsewhere."""

    seen: rg.Array
    misses: tuple[float, float] = (0, 0)

    def predict(self, x):
        return x[:, 0] + np.where(np.isin(x[:, 0], self.seen), *self.misses)


GUESS = rg.Method("acme.guess", "Guess", rg.Params, Guess, lambda d, *_: Guess(seen=d.x[:, 0]))


# Findings


def test_influence_is_judged_by_the_median_of_f_beyond_ten_spare_rows_a_parameter():
    assert influence_limit(np.repeat([0.5, 0], [4, 18])) == 1
    assert influence_limit(np.repeat([0.5, 0], [4, 19])) == pytest.approx(stats.f.median(2, 21))


def test_a_bend_is_confirmed_from_sixteen_rows_by_hc3_and_without_its_worst_row():
    def found(n_rows, if_uneven, without_a_row):
        x = np.linspace(-1, 1, n_rows)
        fit = rg.fit({"x": x, "y": x**2 + noise(n_rows) / 20}).fit
        rest = SimpleNamespace(p_value=without_a_row)
        with patch.multiple(
            AddedColumns, p_if_uneven=lambda _: if_uneven, without_worst_row=lambda _: rest
        ):
            return find_pattern(fit, rg.Task()) is not None

    assert found(15, 1, 1) and found(16, 0.0019, 0.049)
    assert not found(16, 0.0021, 0.049) and not found(16, 0.0019, 0.051)


def test_residuals_are_clipped_at_five_times_their_median_size():
    x = np.linspace(-1, 1, 201)

    def left(wild):
        residuals = x**2 - 1 / 3 + noise(201) / 10
        residuals[0] = np.inf
        residuals[0] = wild * np.median(np.abs(residuals))
        fit = fit_dataset(dataset(x=x, y=x + residuals), GUESS, {})
        return find_pattern(fit, rg.Task()).rmse_ratio

    assert left(5.1) == pytest.approx(left(8)) != left(4.9)


def test_curves_are_sought_in_thirty_predictors_and_products_in_ten():
    x = noise(150, 32)

    def along(width, a, b):
        columns = {f"p{i}": x[:, i] for i in range(width)} | {"y": x[:, a] * x[:, b] + x[:, -1] / 9}
        pattern = find_pattern(rg.fit(columns, "y").fit, rg.Task())
        return pattern and pattern.along

    assert along(31, 29, 29) == (29,) and along(31, 30, 30) != (30,)
    assert along(11, 0, 9) == (0, 9) and along(11, 0, 10) != (0, 10)


def test_the_first_hundred_groups_are_checked():
    fit = rg.fit({**line(202), "g": np.arange(202) // 2}, "y", group="g")
    assert "Only the first 100 groups were checked." in fit.checks.caveats


def test_a_hundred_thousand_rows_get_leave_one_out_and_a_check_of_influence():
    for n_rows, expected in ((100_000, True), (100_001, False)):
        fit = rg.fit(line(n_rows)).fit
        assert (plan(fit, AUTOMATIC, None, rg.Task())[0].scheme == "leave-one-out") == expected
        assert ("influence" in check_fit(fit).checked) == expected


def test_an_overfit_has_eight_rival_settings_or_three_if_slow_and_twelve_lines_of_terms():
    class Params(rg.Params):
        size: float = rg.param(90.0, ge=0, le=100, flexibility="rises")

    for drafts, number in ((True, 8), (False, 3)):
        fit = fit_dataset(dataset(**line(9)), replace(GUESS, params=Params, drafts=drafts), {})
        assert len(other_settings(fit, flexible=False)) == number
    terms = " + ".join(map("*".join, combinations("abcdef", 2)))
    columns = dict(zip("abcdefy", noise(7, 40), strict=True))
    assert len(simpler_terms(rg.fit(columns, "y", params={"terms": terms}).fit)) == 12


# Verdicts


def test_a_validation_r_squared_under_two_hundredths_is_weak():
    def weak(r_squared):
        fit = fit_dataset(dataset(x=(1 - (1 - r_squared) ** 0.5) * signs(8), y=signs(8)), GUESS, {})
        return cross_validate(fit, AUTOMATIC, rg.Task()).scores.loss.weak

    assert weak(0.0195) and not weak(0.0205)


def test_a_tie_is_within_one_percent_or_else_two_errors_and_a_factor():
    def loss(mean, error=0.0):
        shares = mean / 100 + signs(100) * error / 10 / signs(100).std(ddof=1)
        return HeldOutLoss(np.array([100]), np.array([100]), np.array([mean]), shares, baseline=9)

    def ties(rmse, errors_apart):
        return loss(rmse**2, (rmse**2 - 1) / errors_apart).matches(loss(1))

    assert ties(1.0095, 99) and not ties(1.0105, 99)
    assert ties(1.05, 1.95) and not ties(1.05, 2.05)
    assert ties(1 + 1.45 / 10, 1) and not ties(1 + 1.55 / 10, 1)


def test_a_swept_value_underfits_if_training_shows_a_tenth_of_its_rise_or_the_lowest_error():
    class Params(rg.Params):
        size: int = rg.param(2, ge=1, le=2)

    def kind(training, validation):
        def fit(data, params, task):
            errors = (training, validation) if params.size == 2 else (0, 1)
            return Guess(seen=data.x[:, 0], misses=np.sqrt(errors).tolist())

        x, method = np.arange(20.0), replace(GUESS, params=Params, fit=fit)
        return sweep(fit_dataset(dataset(x=x, y=x), method, {}), "size", HOLDOUT).verdict.kind

    assert kind(0.105, 2) == kind(1.05, 100) == "underfit"
    assert kind(0.095, 2) == kind(0.95, 100) == "overfit"


# Validation


def test_replicates_are_over_a_fifth_of_the_rows_in_six_settings():
    def found(*sizes):
        x = np.repeat(np.arange(float(len(sizes))), sizes)
        return dataset(x=x, y=noise(len(x))).data.replicates is not None

    assert found(3, *[2] * 9, *[1] * 79) and not found(*[2] * 10, *[1] * 80)
    assert found(*[3] * 6) and not found(*[3] * 5)


def test_a_calendar_has_twelve_times_and_series_that_follow_one_another_average_twelve():
    def calendar(*lengths):
        year = np.concatenate([2000.0 + np.arange(length) for length in lengths])
        return dataset(year=year, y=noise(len(year))).data.calendar

    assert calendar(12).is_series and not calendar(11)
    assert calendar(13, 11).is_series and not calendar(13, 10).is_series


def test_there_are_ten_folds_up_to_two_thousand_rows_and_then_five():
    labels = [split([dataset(**line(n_rows))], AUTOMATIC).label for n_rows in (2_000, 2_001)]
    assert labels == ["10-fold", "5-fold"]


def test_a_holdout_is_a_quarter():
    assert len(split([dataset(**line(100))], HOLDOUT).cases.rows) == 25


def test_leave_one_out_is_refused_beyond_two_thousand_refits():
    def refuse(*_):
        raise rg.InputError("It began.")

    for n_rows, began in ((2_000, True), (2_001, False)):
        fit = fit_dataset(dataset(**line(n_rows)), GUESS, {})
        fit = replace(fit, method=replace(GUESS, fit=refuse))
        with pytest.raises(rg.InputError) as raised:
            cross_validate(fit, rg.Validation(scheme="leave-one-out"), rg.Task())
        assert ("It began." in str(raised.value)) == began


def test_exact_leave_one_out_refits_a_row_of_leverage_within_a_hundred_thousandth_of_one():
    def refitted(slack):
        x = np.arange(-4.0, 5)
        far = ((1 / slack - 1 - 1 / 9) * (x @ x)) ** 0.5
        fit = rg.fit({"x": [*x, far], "y": noise(10)}).fit
        return np.isnan(plan(fit, AUTOMATIC, None, rg.Task())[1][-1])

    assert refitted(0.95e-5) and not refitted(1.05e-5)


def test_a_sweep_tries_every_whole_number_in_a_range_of_thirty_and_otherwise_twenty_one():
    def tried(highest):
        class Params(rg.Params):
            size: int = rg.param(1, ge=0, le=highest)

        return len(sweepable(Params.model_json_schema(), {})[0].values)

    assert (tried(30), tried(31)) == (31, 21)


def test_curves_fall_back_to_ten_folds_from_more_than_fifty_and_learn_at_ten_sizes():
    rows = dataset(**line(200))
    schemes = (rg.Validation(scheme="k-fold", folds=folds) for folds in (50, 51))
    assert [split_for_curve(rows, each, None).label for each in schemes] == ["50-fold", "10-fold"]
    assert len(learning_curve(fit_dataset(rows, GUESS, {}), HOLDOUT).sizes) == 10


# Standard errors


def trending(n_rows, p_value):
    """Sizes whose rank correlation with their place has this p-value."""
    x, sizes = np.arange(n_rows) / n_rows, np.random.default_rng(0).uniform(1, 2, n_rows)
    return sizes + x * where(lambda t: stats.spearmanr(x, sizes + t * x).pvalue, p_value, 0.03, 1)


def test_scatter_is_uneven_at_one_percent_shared_among_the_directions():
    data = dataset(**line(300)).data  # x, and its distance from the middle
    assert check_scatter(data, data.x[:, 0], trending(300, 0.0095 / 2))
    assert not check_scatter(data, data.x[:, 0], trending(300, 0.0105 / 2))


def test_the_rows_that_a_robust_fit_keeps_confirm_uneven_scatter_at_five_percent():
    data, kept = dataset(**line(600)).data, signs(600) > 0
    for p_value, confirmed in ((0.048, True), (0.052, False)):
        sizes = np.arange(600) / 100
        sizes[kept] = trending(300, p_value)
        assert bool(check_scatter(data, data.x[:, 0], sizes, kept)) == confirmed


def test_scatter_is_tested_along_fifty_predictors():
    x = noise(80, 52)
    data = rg.Data(x[:, :51], x[:, 51])
    assert check_scatter(data, x[:, 0], np.exp(x[:, 49]))
    assert not check_scatter(data, x[:, 0], np.exp(x[:, 50]))


def wandering(n_rows, persistence):
    values = noise(n_rows)
    for row in range(1, n_rows):
        values[row] += persistence * values[row - 1]
    return values


def test_residuals_are_serial_at_one_percent():
    data = dataset(year=1900.0 + np.arange(100), y=noise(100)).data

    def p_value(persistence):
        e = wandering(100, persistence)
        return stats.norm.sf((e[1:] @ e[:-1] / (e @ e) + 2 / 100) * 100 / 99**0.5)

    assert check_serial(data, wandering(100, where(p_value, 0.0095, -0.5)))
    assert not check_serial(data, wandering(100, where(p_value, 0.0105, -0.5)))


def test_a_series_is_near_a_random_walk_above_four_fifths_and_within_twenty_two():
    def summary_and_rho(n_rows, persistence):
        columns = {"year": 1800.0 + np.arange(n_rows), "y": wandering(n_rows, persistence)}
        found, measure = [], choice.serial_errors
        with patch.object(
            choice, "serial_errors", lambda *a: found.append(measure(*a)) or found[0]
        ):
            summary = rg.fit(columns, params={"errors": "serial"}).fit.summary
        return summary, found[0].correlation

    def withheld(n_rows, rho):
        persistence = where(lambda t: summary_and_rho(n_rows, t)[1], rho, 0.3)
        return summary_and_rho(n_rows, persistence)[0].coefficients[1].p_value is None

    assert withheld(60, 0.805) and not withheld(60, 0.795)
    assert withheld(200, 1 - 21.5 / 200) and not withheld(200, 1 - 22.5 / 200)


def test_uneven_scatter_must_change_some_error_by_a_quarter():
    x = np.exp(np.linspace(0, 3, 1_000))

    def summary(power, errors="auto"):
        columns = {"x": x, "y": x + x**power * noise(1_000)}
        return rg.fit(columns, params={"errors": errors}).fit.summary

    def change(power):
        hc3 = summary(power, "hc3")
        return np.abs([c.std_error for c in hc3.coefficients] / np.array(hc3.classical_errors) - 1)

    below, above = (summary(where(lambda t: change(t).max(), share)) for share in (0.245, 0.255))
    assert (below.errors, above.errors) == ("classical", "hc3")
    assert "by a quarter" in below.reasons["errors"]


def test_chi_squared_rejects_sigma_at_one_percent():
    columns = line(20)
    rss = np.polyfit(columns["x"], columns["y"], 1, full=True)[1][0]
    for p_value, errors in ((0.0105, "known"), (0.0095, "classical")):
        sigma = np.full(20, (rss / stats.chi2.isf(p_value, 18)) ** 0.5)
        assert rg.fit({**columns, "s": sigma}, "y", sigma="s").fit.summary.errors == errors


def test_fewer_than_twenty_clusters_bring_a_warning():
    def warned(n_clusters):
        return bool(
            rg.fit({**line(60), "c": np.arange(60) % n_clusters}, "y", cluster="c").warnings
        )

    assert warned(19) and not warned(20)


def counts(n_rows, dispersion, **params):
    """A fit to counts about a million, whose Pearson's χ² / df is this."""
    y = 1e6 + signs(n_rows) * round((1e6 * dispersion * (n_rows - 2) / n_rows) ** 0.5)
    x = np.resize([0.0, 0, 1, 1], n_rows)
    return rg.fit({"x": x, "y": y + x}, "y", method="glm", params=params).fit.summary


def test_counts_are_overdispersed_at_one_percent():
    for p_value, family in ((0.0095, "negative-binomial"), (0.0105, "poisson")):
        assert counts(40, 1 + stats.norm.isf(p_value) * (2 / 40) ** 0.5).chosen["family"] == family


def test_overdispersion_must_change_the_errors_by_a_quarter():
    kinds = [counts(400, factor**2, family="poisson").errors for factor in (1.245, 1.255)]
    assert kinds == ["classical", "hc3"]


def test_weights_take_a_fitted_y_as_at_least_a_quarter_of_the_smallest_observed():
    assert least_size(np.array([8.0, 50.0])) == 2


# Columns and the equation


def test_default_predictors_keep_nine_rows_in_ten_or_lose_five_or_a_third():
    def kept(n_rows, n_gaps):
        columns = dict(zip("aby", noise(3, n_rows), strict=True))
        columns["b"][:n_gaps] = np.nan
        return "b" in rg.fit(columns).fit.dataset.roles.features

    for n_rows, most in ((100, 10), (30, 5), (9, 3)):
        assert kept(n_rows, most) and not kept(n_rows, most + 1)


def test_replicates_side_by_side_scatter_by_under_35_percent_of_their_spread():
    def stacked(share):
        x = np.arange(20.0)
        apart = signs(20) * share * x.std() / (2 - share**2) ** 0.5
        return rg.fit({"dose": x, "A_1": x + apart, "A_2": x - apart}).project.sheet.stack

    assert stacked(0.345) and not stacked(0.355)


def test_the_equation_gains_a_digit_before_it_is_off_by_a_twentieth_of_the_scatter():
    x, scatter = np.linspace(0, 1, 200), noise(200)
    scatter -= np.polyval(np.polyfit(x, scatter, 1), x)
    scatter /= stats.median_abs_deviation(scatter, scale="normal")

    def shown(intercept):
        return rg.fit({"x": x, "y": intercept + 2 * x + scatter}).equation("display")

    assert "1000." in shown(1000.051) and "1000." not in shown(1000.025)
