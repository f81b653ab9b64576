"""The finding that a model underfits, with the simplest rival that mends it."""

from collections.abc import Iterator

from regress_core.base.chunks import SAMPLE_ROWS
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.diagnostics.dose_response import fit_dose_response
from regress_core.diagnostics.pattern import (
    BETTER_RMSE_RATIO,
    FALSE_ALARM_RATE,
    Pattern,
    better_ratio,
    find_pattern,
)
from regress_core.diagnostics.rivals import (
    bounded,
    fit_rival,
    other_settings,
    terms_parameter,
    written_terms,
)
from regress_core.expressions.terms import Piece
from regress_core.expressions.tokens import write_name
from regress_core.fitting.automatic import set_params
from regress_core.fitting.fit import Fit
from regress_core.fitting.held_out import held_out_values
from regress_core.fitting.loss import LossFunction, declared_loss, training_loss
from regress_core.fitting.members import own_fits
from regress_core.project.findings import Finding, Remedy

# For a method that has no terms of its own to add to.
CURVE_METHOD, TERMS_METHOD = "basis", "multivariate"
SPLINE_COUNTS = (5, 8, 14, 30, 60)


def find_underfit(fit: Fit, task: Task, n_groups: int = 1) -> Finding | None:
    """The `n_groups` that are checked alike share the false alarm rate."""
    pattern = find_pattern(fit, task)
    if pattern is None or pattern.p_value * n_groups >= FALSE_ALARM_RATE:
        return None
    remedy = _choose_remedy(fit, pattern, n_groups, task.quiet())
    cut = min(1 - pattern.rmse_ratio, 0.99)
    text = f"Underfits: {_describe(pattern, fit.dataset.data)} would cut the scatter by {cut:.0%}."
    return Finding("underfit", text, remedies=(remedy,) if remedy else ())


def _describe(pattern: Pattern, data: Data) -> str:
    names = quoted([data.categories[column] or data.names[column] for column in pattern.along])
    cycle = {"year": "yearly", "week": "weekly", "day": "daily"}.get(str(pattern.period), "regular")
    return {
        "line": "following the predictors more closely",
        "curve": f"a freer curve in {names or 'the fitted values'}",
        "product": f"an interaction of {names}",
        "season": f"a {cycle} cycle in {names}",
        "means": "the replicates' own means",
    }[pattern.shape]


def _choose_remedy(fit: Fit, pattern: Pattern, n_groups: int, task: Task) -> Remedy | None:
    """The first rival that removes `pattern` or, failing that, the closest if it gains enough."""
    dataset, loss = bounded(fit.dataset, SAMPLE_ROWS), declared_loss(fit)
    enough = better_ratio(fit) ** 2 * _mean_loss(fit, loss, task)
    least, closest = enough, None
    if loss is None and (dose_response := fit_dose_response(fit, task, in_group=n_groups > 1)):
        offer, curves = dose_response
        if _mean_loss(curves, loss, task) <= enough and not _any_pattern(curves, task):
            return offer
    for remedy in _remedies(fit, pattern, other_methods=loss is None):
        rival = fit_rival(fit, remedy, dataset, task)
        if rival is None or (left := _mean_loss(rival, loss, task)) > enough:
            continue
        if _is_removed(pattern, find_pattern(rival, task)):
            return remedy
        if left < least:
            least, closest = left * BETTER_RMSE_RATIO**2, remedy
    return closest


def _any_pattern(fit: Fit, task: Task) -> bool:
    members = own_fits(fit)
    patterns = (find_pattern(each, task) for each in members)
    return any(each and each.p_value * len(members) < FALSE_ALARM_RATE for each in patterns)


def _is_removed(pattern: Pattern, left: Pattern | None) -> bool:
    """What is `left` in other predictors is a later finding, which no bigger spline here mends."""
    return left is None or bool(pattern.along and left.along and left.along != pattern.along)


def _mean_loss(fit: Fit, loss: LossFunction | None, task: Task) -> float:
    """Held out, for a model that could otherwise come closest by remembering its rows."""
    held_out = held_out_values(fit, task)
    predicted = fit.fitted if held_out is None else fit.dataset.coding.target.decode(held_out)
    return training_loss(fit, predicted, loss)


def _remedies(fit: Fit, pattern: Pattern, *, other_methods: bool) -> Iterator[Remedy]:
    """Simplest first. With several predictors, a term in one is simpler than a setting for all."""
    features, parameter = fit.dataset.roles.features, terms_parameter(fit)
    written, by_terms = written_terms(fit), []
    for label, addition in _additions(fit, pattern):
        terms = f"{written or ' + '.join(map(write_name, features))} + {addition}"
        if parameter:
            by_terms.append(set_params(label, {parameter: terms}))
        elif other_methods:
            by_terms.append(set_params(label, {"terms": terms}, TERMS_METHOD))
    if pattern.shape == "season" or written or len(features) > 1:
        settings = other_settings(fit, flexible=True)
        terms_first = parameter or pattern.shape == "season"
        yield from [*by_terms, *settings] if terms_first else [*settings, *by_terms]
        return
    yield from other_settings(fit, flexible=True)
    if other_methods:
        for degree, name in enumerate(("a line", "a quadratic", "a cubic"), 1):
            yield set_params(f"Fit {name}", {"degree": degree}, CURVE_METHOD)
        for size in _spline_counts(fit):
            yield set_params("Fit a spline", {"basis": "spline", "count": size}, CURVE_METHOD)


def _additions(fit: Fit, pattern: Pattern) -> Iterator[tuple[str, str]]:
    """A label and the terms to add, simplest first."""
    owners = [coder.name for coder in fit.dataset.coding.features for _ in coder.coded_names]
    names = [owners[column] for column in pattern.along if column < len(owners)]
    if not names:
        return
    name = names[0]
    if pattern.shape == "product":
        yield f"Add {' × '.join(names)}", ":".join(map(write_name, names))
    elif pattern.shape == "season":
        for also, trend in (("", ""), (" and a cubic", f"{Piece(name, 'poly', 3)} + ")):
            for harmonics in (1, 2, 4):
                season = Piece(name, "season", harmonics, pattern.period)
                yield f"Add a season{also}", f"{trend}{season}"
    else:
        yield f"Add {name}²", str(Piece(name, size=2))
        yield f"Add a cubic in {name}", str(Piece(name, "poly", 3))
        for size in _spline_counts(fit):
            yield f"Add a spline in {name}", str(Piece(name, "spline", size))


def _spline_counts(fit: Fit) -> list[int]:
    return [size for size in SPLINE_COUNTS if size <= len(fit.dataset.data.y) / 2]
