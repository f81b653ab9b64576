"""Calling plugin code, and holding it to its contract.

Each `checked_` function calls one part of a plugin. It returns plain data of the promised shape,
or raises a `PluginError` that names the method and says what is wrong.
"""

import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import Cancelled, InputError, PluginError, RegressError
from regress_core.base.task import Task
from regress_core.contract.data import Data, read_only
from regress_core.contract.estimates import Estimates
from regress_core.contract.loss import Loss, Residuals
from regress_core.contract.method import Method
from regress_core.contract.model import Influence, Intervals, Model, Summary
from regress_core.contract.params import Params
from regress_core.contract.stored import StoredModel, store_model
from regress_core.contract.views import View
from regress_core.host.consistency import (
    check_estimates,
    check_summary,
    check_views,
    require_finite,
    require_shape,
)
from regress_core.host.conversion import Malformed, plain
from regress_core.host.crash_reporter import crash_reporter
from regress_core.host.diversion import diverted_output

LOSS_ROUNDING = 1e-9  # of the target: a deviance can round to just below zero

_PACKAGE_FOLDER = Path(__file__).parent.parent


def named(method: Method) -> str:
    return f"{method.title} ({method.id})"


def describe_error(error: BaseException) -> str:
    """The error, and the last line of the plugin's own file that led to it."""
    if isinstance(error, SystemExit):
        text = f"it called sys.exit({error.code!r})"
    elif isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error}"  # which has its own file and line
    else:
        text = "".join(traceback.format_exception_only(error)).strip()
    outside = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).is_relative_to(_PACKAGE_FOLDER)
        and not frame.filename.startswith("<")
        and Path(frame.filename).parent.name not in ("importlib", "metadata", "pluggy")
        and Path(frame.filename).name != "contextlib.py"
    ]
    own = [frame for frame in outside if frame.filename == outside[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else text


@contextmanager
def guarded(method: Method) -> Iterator[None]:
    """Send what `method`'s code prints to standard error, and name it in whatever it raises."""
    try:
        with diverted_output, crash_reporter.watching(named(method)):
            yield
    except (Cancelled, KeyboardInterrupt, GeneratorExit):
        raise
    except RegressError as error:
        raise _plain_error(error) from error.__cause__
    except BaseException as error:
        raise PluginError(f"{named(method)} failed: {describe_error(error)}") from error


def _plain_error(error: RegressError) -> RegressError:
    """`error` without the class or the values of a plugin, which the window could not unpickle."""
    ours = type(error).__module__.startswith("regress_core.")
    if not isinstance(error, InputError):
        return error if ours else PluginError(str(error))
    try:
        parameter, chosen = plain(error.parameter, str | None), plain(error.chosen, Any)
        views = plain(error.views, Sequence[View])
        check_views(views)
    except Malformed:
        parameter, chosen, views = None, {}, ()
    if not ours:
        return InputError(str(error), parameter=parameter, chosen=chosen, views=views)
    error.args, error.parameter, error.chosen, error.views = (str(error),), parameter, chosen, views
    return error


@contextmanager
def _checking(method: Method, call: str) -> Iterator[None]:
    with guarded(method), np.errstate(all="ignore"):
        try:
            yield
        except Malformed as error:
            raise PluginError(
                f"{named(method)} returned an unusable result from {call}: {error}."
            ) from None


def checked_fit(method: Method, data: Data, params: Params, task: Task) -> Model:
    with guarded(method):
        model = method.fit(data, params, task)
    return _declared(method, model)


def checked_each(
    method: Method, groups: Sequence[Data], params: Params, task: Task
) -> list[Model | None]:
    """The models that the method's shortcut gives, with None for each group that it leaves."""
    if method.fit_each is None:
        return [None] * len(groups)
    with _checking(method, "fit_each"):
        return _one_for_each(method, method.fit_each(groups, params, task), groups)


def checked_shared(
    method: Method,
    groups: Sequence[Data],
    params: Params,
    starts: Sequence[Model | None],
    also: Sequence[str],
    task: Task,
) -> list[Model | None] | None:
    """The groups' models with parameters in common, or None if the method shares none."""
    if method.fit_shared is None:
        return None
    with _checking(method, "fit_shared"):
        found = method.fit_shared(groups, params, starts, also, task)
        return None if found is None else _one_for_each(method, found, groups)


def _one_for_each(
    method: Method, found: Sequence[object], groups: Sequence[Data]
) -> list[Model | None]:
    if len(found) != len(groups):
        raise Malformed("must have a model, or None, for each group")
    return [None if model is None else _declared(method, model) for model in found]


def _declared(method: Method, model: object) -> Model:
    if not isinstance(model, method.model):
        raise PluginError(
            f"{named(method)} returned a {type(model).__name__}, "
            f"not the {method.model.__name__} that it declares."
        )
    return model


def checked_predict(method: Method, model: Model, x: Array, *, finite: bool = False) -> Array:
    """`model.predict(x)`, as one float for each row; with `finite`, never NaN or infinite."""
    with _checking(method, "predict"):
        predicted = _per_row(model.predict(read_only(x)), len(x))
    if finite and not np.isfinite(predicted).all():
        raise PluginError(f"{named(method)} predicted NaN or an infinite value.")
    return predicted


def checked_intervals(
    method: Method, model: Model, data: Data, x: Array, level: float, weights: Array | None = None
) -> Intervals:
    """Bounds may be NaN where a model is undefined, but not at the `data` that it was fitted to."""

    def ask(x: Array, weights: Array | None) -> tuple[Intervals, bool]:
        found = plain(model.predict_intervals(read_only(x), level, weights), Intervals)
        has_nan = False
        for name, pair in vars(found).items():
            if pair is not None:
                lower, upper = (_per_row(bound, len(x), name) for bound in pair)
                if (lower > upper).any():
                    raise Malformed("has a lower bound above its upper bound", name)
                has_nan |= bool(np.isnan(lower).any() or np.isnan(upper).any())
        return found, has_nan

    with _checking(method, "predict_intervals"):
        intervals, has_nan = ask(x, weights)
        if has_nan and ask(data.x[:100], None)[1]:
            raise Malformed("is NaN. Give None for an interval that does not apply", "a bound")
    return intervals


def checked_guides(method: Method, model: Model, x: Array) -> dict[str, Array]:
    with _checking(method, "predict_guides"):
        guides = plain(model.predict_guides(read_only(x)), Mapping[str, Array])
        return {name: _per_row(curve, len(x), f"“{name}”") for name, curve in guides.items()}


def checked_estimates(method: Method, model: Model) -> Estimates | None:
    """The model's estimates, or None if it gives none."""
    ask = getattr(type(model), "estimates", None)  # on the model itself, it might be a field
    if not callable(ask):
        return None
    with _checking(method, "estimates"):
        estimates: Estimates | None = plain(ask(model), Estimates | None)
        if estimates is not None:
            check_estimates(estimates)
    return estimates


def checked_summary(method: Method, model: Model, data: Data) -> Summary:
    """A summary with no coefficients takes them from the model's estimates, with AIC and BIC."""
    with _checking(method, "summarize"):
        summary: Summary = plain(model.summarize(data), Summary)
        check_summary(summary, data.x.shape[1])
    if summary.coefficients or (estimates := checked_estimates(method, model)) is None:
        return summary
    given = {statistic.key for statistic in summary.statistics}
    criteria = [
        criterion
        for criterion in estimates.information_criteria(len(data.y))
        if criterion.value is not None and criterion.key not in given
    ]
    return replace(
        summary,
        coefficients=tuple(estimates.coefficients()),
        statistics=(*summary.statistics, *criteria),
    )


def checked_flags(method: Method, model: Model, data: Data) -> dict[str, Array]:
    with _checking(method, "flag_rows"):
        flags: dict[str, Array] = plain(model.flag_rows(data), Mapping[str, Array])
        for name, mask in flags.items():
            require_shape(mask, data.y.shape, f"“{name}”")
            if mask.dtype != bool:
                raise Malformed("must be True or False for each row", f"“{name}”")
    return flags


def checked_influence(method: Method, model: Model, data: Data, task: Task) -> Influence | None:
    with _checking(method, "measure_influence"):
        influence: Influence | None = plain(model.measure_influence(data, task), Influence | None)
        if influence is not None:
            require_finite(influence.leverage, data.y.shape, "leverage")
    return influence


def checked_held_out(method: Method, model: Model, data: Data, task: Task) -> Array | None:
    with _checking(method, "predict_held_out"):
        values: Array | None = plain(model.predict_held_out(data, task), Array | None)
        if values is not None:
            require_finite(values, data.y.shape, "the result")
    return values


def checked_loss(method: Method, model: Model, y: Array, predicted: Array) -> Loss | None:
    """A value may be NaN or infinite, for a prediction that the loss rules out."""
    with _checking(method, "measure_loss"):
        loss = plain(model.measure_loss(read_only(y), read_only(predicted)), Loss | None)
        if loss is None:
            return None
        values = _per_row(loss.values, len(y), "values")
        if (values < -LOSS_ROUNDING * (1 + np.abs(y))).any():
            raise Malformed("must not be negative: make 0 a perfect prediction", "values")
        return Loss(loss.title, np.maximum(values, 0))


def checked_residuals(
    method: Method, model: Model, data: Data, predicted: Array
) -> Residuals | None:
    with _checking(method, "measure_residuals"):
        found = plain(model.measure_residuals(data, read_only(predicted)), Residuals | None)
        if found is None:
            return None
        values = _per_row(found.values, len(data.y), "values")
        require_finite(values, data.y.shape, "values")
    return Residuals(found.title, values, found.normal)


def checked_views(method: Method, model: Model, data: Data, task: Task) -> tuple[View, ...]:
    with _checking(method, "build_views"):
        views: tuple[View, ...] = plain(model.build_views(data, task), Sequence[View])
        check_views(views)
    return views


def checked_folds(
    method: Method, data: Data, params: Params, fold_of_row: Array, task: Task
) -> Array | None:
    """The method's own out-of-fold predictions, or None if the folds must be refitted."""
    if method.predict_folds is None:
        return None
    with _checking(method, "predict_folds"):
        found = method.predict_folds(data, params, read_only(fold_of_row, None), task)
        if found is None:
            return None
        predicted = _per_row(found, len(data.y))
        if not np.isfinite(predicted).all():
            raise Malformed("holds NaN or an infinite value. Return None to have folds refitted")
    return predicted


def checked_store(method: Method, model: Model) -> StoredModel | None:
    """The model as it is saved, or None if the method refits on load."""
    if method.refit_on_load:
        return None
    with _checking(method, "fit"):
        stored = store_model(model)
        return StoredModel(plain(stored.fields, Any), tuple(map(np.asarray, stored.arrays)))


def _per_row(values: object, n_rows: int, path: str = "") -> Array:
    array = plain(values, Array)
    require_shape(array, (n_rows,), path)
    return np.asarray(array, dtype=np.float64)
