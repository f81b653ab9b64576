"""Findings on the scatter about a fit: that it is uneven, or that it runs on in time."""

import shlex
from collections.abc import Iterator

import numpy as np

from regress_core.base import Array
from regress_core.base.chunks import sample_positions
from regress_core.diagnostics.added_columns import powers_of
from regress_core.diagnostics.residuals import RowDiagnostics
from regress_core.fitting.coding import TRANSFORMS, Coding
from regress_core.fitting.fit import Fit
from regress_core.project.findings import Finding, Remedy
from regress_core.project.roles import WEIGHT_RULES, Transform, WeightRule

CLEARLY_LIKELIER = 3.84  # in −2 log-likelihood, as at 5% for one parameter
CURVE_DEGREE = 4
VALIDATE_IN_TIME = Remedy(
    "Validate in time order",
    {"validation": {"scheme": "time-ordered"}},
    option="--cv time-ordered",
)


def find_uneven_scatter(fit: Fit, residuals: RowDiagnostics, whole: Coding) -> Finding | None:
    """By the test that also chooses the standard errors. A remedy must suit the `whole` fit."""
    from regress_core.solvers.errors import check_scatter

    data = fit.dataset.data
    rows = sample_positions(len(data.y))
    found = check_scatter(data, residuals.fitted[rows], residuals.standardized[rows])
    if found is None:
        return None
    text = f"The scatter {found.text}, so the noisiest rows have too much say in the fit."
    remedies = _evening_remedies(fit, whole, rows, residuals)
    return Finding("uneven_scatter", text, remedies=remedies)


def local_scatter(fit: Fit, residuals: RowDiagnostics, at: Array) -> Array:
    """The SD of the standardised residuals near the rows `at`: 1, or more if scatter is uneven."""
    from regress_core.solvers.errors import check_scatter, fit_scatter

    data = fit.dataset.data
    rows = sample_positions(len(data.y))
    fitted, standardized = residuals.fitted[rows], residuals.standardized[rows]
    if uneven := check_scatter(data, fitted, standardized):
        known = np.isfinite(standardized)
        places = uneven.along.place(data.x[rows], fitted)[known]
        if scatter := fit_scatter(data, uneven, places, standardized[known], robust=True):
            # A row far beyond the others must not be excused by a scatter that only it shows.
            seen = np.sort(np.interp(places, scatter.places, scatter.sizes))[-2]
            sizes = np.sqrt(scatter.variance(data.x[at], residuals.fitted[at]))
            return np.asarray(np.maximum(np.minimum(sizes, seen), 1))
    return np.ones(len(at))


def find_serial_correlation(fit: Fit, residuals: RowDiagnostics) -> Finding | None:
    """By the test that also chooses the standard errors."""
    from regress_core.solvers.errors import check_serial, serial_sample

    data = fit.dataset.data
    if not data.calendar or np.isnan(residuals.standardized).all():
        return None
    if (found := check_serial(data, residuals.weighted[serial_sample(data)])) is None:
        return None
    text = (
        f"Neighbours along “{data.names[data.calendar.column]}” miss the fit in the same way "
        f"(correlation {found.correlation:.2f}), so the rows are not independent."
    )
    return Finding("serial_correlation", text, remedies=(VALIDATE_IN_TIME,))


def _evening_remedies(
    fit: Fit, whole: Coding, rows: Array, residuals: RowDiagnostics
) -> tuple[Remedy, ...]:
    """The likeliest weights and the likeliest transform, where they are likelier than none."""
    dataset = fit.dataset
    if dataset.data.weighted or dataset.coding.target.transform:
        return ()
    fitted, remedies = residuals.fitted[rows], []
    weightings = _weightings(fit, whole, rows, fitted, residuals.weighted[rows])
    for offers in (weightings, _transforms(fit, whole, rows, fitted)):
        gain, remedy = max(offers, key=lambda pair: pair[0], default=(0.0, None))
        if remedy and gain > CLEARLY_LIKELIER:
            remedies.append(remedy)
    return tuple(remedies)


def _weightings(
    fit: Fit, coding: Coding, rows: Array, fitted: Array, residuals: Array
) -> Iterator[tuple[float, Remedy]]:
    """Each rule that the data allow, with what it gains."""
    sds = dict[WeightRule, Array]()
    if (first := coding.features[0]).kind == "number" and first.low > 0:
        x = fit.dataset.values(first)[rows]
        sds |= {"1/x": np.sqrt(x), "1/x^2": x}
    if coding.target.low > 0:
        sds["1/y^2"] = np.maximum(fitted, coding.target.low)
    for rule, sd in sds.items() if fit.method.accepts.weights else ():
        change, option = {"roles": {"weight_rule": rule}}, f"--weight-rule {rule}"
        shown = WEIGHT_RULES[rule].replace("x", first.name if len(coding.predictors) > 1 else "x")
        remedy = Remedy(f"Weight by {shown}", change, option=option)
        yield _gain(residuals, residuals / sd, 1 / sd), remedy


def _transforms(
    fit: Fit, coding: Coding, rows: Array, fitted: Array
) -> Iterator[tuple[float, Remedy]]:
    """Each that the target allows, with what it gains, as by Box and Cox.

    Each is judged about a free curve in the fitted values. A transform bends the model too, and
    a line through values that grow by factors says nothing of their size at its lower end.
    """
    target, y = coding.target, fit.dataset.observed[rows]
    if target.levels or target.low < 0 or not y.any():
        return
    curves = np.column_stack([np.ones(len(y)), powers_of(fitted, CURVE_DEGREE)])

    def misses(values: Array) -> Array:
        return np.asarray(values - curves @ np.linalg.lstsq(curves, values, rcond=None)[0])

    off_zero = np.maximum(y, y[y > 0].min() / 2)  # where a root is infinitely steep
    allowed: list[Transform] = ["log", "sqrt"] if target.low > 0 else ["sqrt"]
    for how in allowed:
        after, slopes = misses(TRANSFORMS[how].forward(y)), TRANSFORMS[how].slope(off_zero)
        change = {"roles": {"transforms": {**fit.dataset.roles.transforms, target.name: how}}}
        option = shlex.join(["--transform", f"{target.name}={how}"])
        yield _gain(misses(y), after, slopes), Remedy(f"Fit {how}(y)", change, option=option)


def _gain(before: Array, after: Array, slopes: Array) -> float:
    """The fall in −2 log-likelihood of normal residuals, when each is stretched by its slope."""
    with np.errstate(all="ignore"):
        gain = len(before) * np.log((before @ before) / (after @ after)) + 2 * np.log(slopes).sum()
    return float(np.nan_to_num(gain))
