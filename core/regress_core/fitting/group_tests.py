"""Tests of which parameters differ between groups, by the extra sum of squares."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import RegressError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.base.term_order import in_level_order
from regress_core.contract.data import Data
from regress_core.contract.estimates import Estimates, f_p_value
from regress_core.contract.method import Method
from regress_core.contract.model import Model
from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.expressions.calculus import walk
from regress_core.expressions.tree import Number
from regress_core.fitting.fit import Fit
from regress_core.fitting.groups import GroupedModel, ungrouped
from regress_core.fitting.members import is_least_squares, members_of
from regress_core.host.guard import checked_estimates, checked_fit, checked_predict, checked_shared

ALL = "all"
COLUMNS = (
    ResultColumn("term", "The same in all", "text", "What the simpler model has in common."),
    ResultColumn(
        "f", "F", "test_statistic", "The extra misfit of that model, against the scatter."
    ),
    ResultColumn("df", "df", "count", "The parameters that it saves.", minor=True),
    ResultColumn("residual_df", "Residual df", "count", minor=True),
    ResultColumn("p_value", "p", "p_value", "The chance of so large an F if they were the same."),
)
UNEVEN_ERRORS = ("hc3", "serial", "cluster")
TITLE = "Do the groups differ?"
CAPTION = "A small p says that the groups differ. “all” tests one curve for every group."


class _Extra(NamedTuple):
    """What the sum of squares gains when `term` is made the same in all groups."""

    term: str
    squares: float
    df: int


def compare_groups(fit: Fit, task: Task) -> ResultTable | None:
    """F = (extra sum of squares / its df) / pooled variance, for each parameter and for all.

    Where that does not apply they are Wald's tests. None unless the groups have the same terms.
    """
    return fit.answer(_compare, task)


def _compare(fit: Fit, task: Task) -> ResultTable | None:
    members = list(members_of(fit).values())
    if len(members) < 2 or not isinstance(model := fit.model, GroupedModel):
        return None
    found = [checked_estimates(model.method, each.model) for each in members]
    estimates = (
        [each for each in found if each and each.names == found[0].names] if found[0] else []
    )
    if len(estimates) < len(members):
        return None
    errors = np.array([each.std_errors() for each in estimates])
    if np.isnan(errors).all():
        return None
    stuck = [
        label
        for (label, member), own in zip(members_of(fit).items(), estimates, strict=True)
        if own.undetermined or not member.summary.converged
    ]
    if stuck:
        reason = f"No test: the estimates for {quoted(stuck)} are not settled."
        row = {"term": ALL, "f": ResultCell(None, reason, reason, wide=True)}
        return ResultTable("group_tests", TITLE, COLUMNS, [row])
    uneven = any(each.summary.errors in UNEVEN_ERRORS for each in members)
    if not model.pooled and (uneven or not is_least_squares(fit)):
        return _by_own_errors(members, estimates)
    values = np.array([each.values for each in estimates])
    free = (errors != 0).any(axis=0)
    shared = free & (values == values[0]).all(axis=0) & model.pooled
    own = np.flatnonzero(free & ~shared)
    rss = sum(each.summary.rss or 0 for each in members)
    df = len(fit.dataset.data.y) - len(own) * len(members) - int(shared.sum())
    if df <= 0 or rss <= 0 or not len(own):
        return None

    terms = [estimates[0].names[index] for index in own.tolist()]
    overall = []
    with suppress(RegressError):
        together = fit.dataset.data.cached(ungrouped)
        one = checked_fit(model.method, together, fit.params, task.quiet())
        extra = _sum_of_squares(model.method, [one], [together]) - rss
        if (alone := checked_estimates(model.method, one)) and alone.names == estimates[0].names:
            overall = [_Extra(ALL, extra, len(own) * (len(members) - 1))]
    if model.method.fit_shared:
        singly = list(_by_refitting(members, terms, rss, task))
    elif not (singly := _by_algebra(members, estimates, overall)):
        return _by_own_errors(members, estimates)
    return _table([*singly, *overall], rss / df, df, CAPTION)


def _by_own_errors(members: Sequence[Fit], estimates: Sequence[Estimates]) -> ResultTable | None:
    """Wald's tests, for groups whose sums of squares cannot be pooled."""
    roots = [root for each in estimates if (root := _root_of(each)) is not None]
    if len(roots) < len(members) or min(each.df for each in estimates) <= 0:
        return None
    if len({_other_numbers(each) for each in members}) > 1:  # a spline's knots, or an origin
        return None
    free = np.flatnonzero(np.all([each.std_errors() > 0 for each in estimates], axis=0)).tolist()
    df = min(map(_freedom, members, estimates)) * (len(members) - 1)
    df = round(df) if math.isfinite(df) else df
    extras = [
        _Extra(term, _spread(estimates, roots, tested), len(tested) * (len(members) - 1))
        for term, tested in [*((estimates[0].names[i], [i]) for i in free), (ALL, free)]
    ]
    caption = f"{CAPTION} These are Wald's tests, from each group's own standard errors."
    return _table(extras, 1, df, caption)


def _table(extras: Sequence[_Extra], variance: float, df: float, caption: str) -> ResultTable:
    rows = [_test(extra, variance, df) for extra in in_level_order(extras, attrgetter("term"))]
    return ResultTable("group_tests", TITLE, COLUMNS, rows, caption)


def _freedom(fit: Fit, estimates: Estimates) -> float:
    """Infinite only if the errors owe nothing to the scatter, as a binomial's or a Poisson's."""
    from_scatter = fit.summary.errors in UNEVEN_ERRORS
    return min(estimates.df, len(fit.dataset.data.y)) if from_scatter else estimates.df


def _root_of(estimates: Estimates) -> Array | None:
    """L with LLᵀ = the covariance, if every value is determined."""
    if estimates.covariance is None or estimates.undetermined:
        return None
    if estimates.root is not None:
        return estimates.root
    variances, directions = np.linalg.eigh(estimates.covariance)
    return np.asarray(directions * np.sqrt(variances.clip(0)))


def _other_numbers(fit: Fit) -> frozenset[float]:
    """Those in its equation that are not its coefficients."""
    nodes = walk(fit.summary.equation) if fit.summary.equation else ()
    numbers = {abs(node.value) for node in nodes if isinstance(node, Number)}
    return frozenset(numbers - {abs(each.estimate) for each in fit.summary.coefficients})


def _spread(estimates: Sequence[Estimates], roots: Sequence[Array], terms: list[int]) -> float:
    """Σ (b − b̄)ᵀV⁻¹(b − b̄) over the groups, for these terms, where V = root · rootᵀ."""
    values = np.array([each.values[terms] for each in estimates])
    try:
        whiteners = np.linalg.inv([np.transpose(np.linalg.qr(r[terms].T, mode="r")) for r in roots])
    except (np.linalg.LinAlgError, ValueError):
        return math.nan
    whitened = np.einsum("gij,gj->gi", whiteners, values - values[0]).ravel()
    basis = np.linalg.qr(np.vstack([*whiteners]))[0]
    return float(np.square(whitened - basis @ (basis.T @ whitened)).sum())


def _by_refitting(
    members: Sequence[Fit], terms: Sequence[str], rss: float, task: Task
) -> Iterator[_Extra]:
    method, params = members[0].method, members[0].params
    groups, starts = [each.dataset.data for each in members], [each.model for each in members]
    scoring = task.quiet().for_predictions()
    for term in terms:
        extra = math.nan
        with suppress(RegressError):
            models = checked_shared(method, groups, params, starts, [term], scoring)
            if models and all(models):
                extra = _sum_of_squares(method, list(filter(None, models)), groups) - rss
        yield _Extra(term, extra, len(members) - 1)


def _by_algebra(
    members: Sequence[Fit], estimates: Sequence[Estimates], overall: Sequence[_Extra]
) -> list[_Extra]:
    """For a model that is linear in its terms, the extra is their `_spread` with V = (XᵀWX)⁻¹.

    That must agree with the `overall` refit. If it does not, the terms mean different things in
    different groups, as a spline's do over different ranges, and cannot be compared singly.
    """
    roots = []
    for member, each in zip(members, estimates, strict=True):
        spare = len(member.dataset.data.y) - len(each.names)
        if (root := _root_of(each)) is None or spare <= 0 or not member.summary.rss:
            return []
        known = math.isinf(each.df)  # errors from a known σ are not scaled by the scatter
        roots.append(root / (1 if known else math.sqrt(member.summary.rss / spare)))
    names = estimates[0].names
    together = _spread(estimates, roots, list(range(len(names))))
    if not (overall and math.isclose(together, overall[0].squares, rel_tol=1e-3)):
        return []
    return [
        _Extra(name, _spread(estimates, roots, [i]), len(members) - 1)
        for i, name in enumerate(names)
    ]


def _sum_of_squares(method: Method, models: Sequence[Model], groups: Sequence[Data]) -> float:
    return sum(
        float(data.weights @ (data.y - checked_predict(method, model, data.x)) ** 2)
        for model, data in zip(models, groups, strict=True)
    )


def _test(extra: _Extra, variance: float, df: float) -> dict[str, Any]:
    f = float(np.maximum(extra.squares, 0)) / extra.df / variance
    figures = {"f": f, "df": extra.df, "residual_df": df if math.isfinite(df) else None}
    return {"term": extra.term, **figures, "p_value": f_p_value(f, extra.df, df)}
