"""Whether one model is a special case of another, and the test of what the larger adds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.estimates import f_p_value
from regress_core.contract.role import CLUSTER, SIGMA_X
from regress_core.contract.span import Span
from regress_core.fitting.fit import Fit
from regress_core.fitting.group_tests import UNEVEN_ERRORS
from regress_core.host.guard import guarded

TOLERANCE = 1e-8  # the share of a direction that may lie outside a span that holds it


@dataclass(frozen=True, eq=False)
class Contender:
    """All that a test needs of a fit. Fits are tested only if they agree in every `footing`.

    `obstacle` says why this one cannot be. With `by_wald`, its misfit does not measure evidence.
    """

    spans: Sequence[Span]
    footing: dict[str, object]
    errors: str | None
    by_wald: bool
    obstacle: str = ""

    @property
    def size(self) -> int:
        return self.spans[0].directions.shape[1] if self.spans else 0


@dataclass(frozen=True)
class NestedTest:
    """The test of a model `against` the smaller at that position, or the `reason` for none."""

    against: int
    test: str | None = None
    statistic: float | None = None
    df: int | None = None
    residual_df: float | None = None
    p_value: float | None = None
    reason: str | None = None


def contender_of(fit: Fit, task: Task) -> Contender:
    roles, summary = fit.dataset.roles, fit.summary
    others = {role: name for role, name in roles.others.items() if role != CLUSTER.name}
    follows_fit = roles.weight_rule == "1/y^2" or SIGMA_X.name in others
    # A rule such as 1/x goes by the first predictor, which may differ.
    weights = None if follows_fit else hash(fit.dataset.data.weights.tobytes())
    footing: dict[str, object] = {
        "transforms of the target": fit.dataset.coding.target.transform,
        "weights": (roles.weighting, weights),
        "roles": others,
    }
    spans: Sequence[Span] = ()
    if fit.dataset.coding.group:
        obstacle = "a fit by group has its own tests, of which parameters differ"
    elif not summary.converged:
        obstacle = f"“{fit.name}” did not converge"
    else:
        with guarded(fit.method):
            spans = fit.model.measure_spans(fit.dataset.data, task)
        obstacle = "" if spans else f"“{fit.name}” lacks the standard errors that one needs"
    return Contender(
        spans, footing, summary.errors, follows_fit or summary.errors in UNEVEN_ERRORS, obstacle
    )


def nested_tests(models: Sequence[Contender]) -> list[NestedTest | None]:
    """Each model against the largest that is nested in it.

    One that is in no test at all gets the reason why not, against its neighbour.
    """
    found: list[NestedTest | None] = []
    for index, large in enumerate(models):
        smaller = [place for place, each in enumerate(models) if each.size < large.size]
        smaller.sort(key=lambda place: (-models[place].size, abs(index - place)))
        tried = (_test(place, models[place], large) for place in smaller)
        found.append(next((each for each in tried if each.test), None))
    for index, model in enumerate(models[1:], 1):
        if not found[index] and not any(each and each.against == index for each in found):
            pair = sorted([models[index - 1], model], key=lambda each: each.size)
            found[index] = _test(index - 1, *pair)
            if (reverse := found[index]) and reverse.test:  # the neighbour has a closer rival
                found[index] = None
    return found


def _test(place: int, small: Contender, large: Contender) -> NestedTest:
    def refuse(reason: str) -> NestedTest:
        return NestedTest(place, reason=f"No test: {reason}.")

    if obstacle := large.obstacle or small.obstacle:
        return refuse(obstacle)
    for name, value in large.footing.items():
        if small.footing[name] != value:
            return refuse(f"they have different {name}")
    pairs = [(a, b) for a in small.spans for b in large.spans if a.family == b.family]
    if not pairs:
        return refuse(
            "they differ in their loss or their formula, not only in terms or fixed values"
        )
    for inner, outer in pairs:
        if (extra := _extra_directions(inner, outer)) is None:
            continue
        if not len(extra):
            return refuse("they are the same model")
        if large.by_wald or inner.misfit is None or outer.misfit is None:
            name = "Wald" + f", {large.errors}" * (large.errors in UNEVEN_ERRORS)
            gain = _wald(extra @ (outer.point - inner.point), extra @ outer.root)
        elif inner.misfit < outer.misfit - 1e-6 * abs(outer.misfit):
            return refuse("the larger fits worse, so its search has missed the optimum")
        elif math.isinf(outer.df):
            name, gain = "Likelihood ratio", inner.misfit - outer.misfit
        else:
            name = "F"
            gain = (inner.misfit / outer.misfit - 1) * outer.df if outer.misfit else math.nan
        if math.isnan(gain):
            return refuse("the errors cannot judge so many terms at once")
        return _judge(place, name, max(gain, 0), len(extra), outer.df)
    return refuse("neither is a special case of the other")


def _extra_directions(inner: Span, outer: Span) -> Array | None:
    """As rows, the directions that only `outer` has; None unless it holds all of `inner`."""
    small, large = (np.linalg.qr(span.directions)[0] for span in (inner, outer))
    shared, step = large.T @ small, outer.point - inner.point
    astray = step - large @ (large.T @ step)
    size = np.linalg.norm((np.abs(inner.point) + np.abs(outer.point))[astray != 0])
    if (
        np.linalg.norm(small - large @ shared) > TOLERANCE
        or np.linalg.norm(astray) > TOLERANCE * size
    ):
        return None
    return np.asarray((large @ np.linalg.qr(shared, mode="complete")[0][:, small.shape[1] :]).T)


def _wald(values: Array, root: Array) -> float:
    """vᵀ(LLᵀ)⁻¹v, or NaN if LLᵀ is singular, as it is when the values outnumber the clusters."""
    errors = np.linalg.norm(root, axis=1)
    if not (errors > 0).all():
        return math.nan
    scores, _, rank, _ = np.linalg.lstsq(root / errors[:, None], values / errors, rcond=TOLERANCE)
    return float(scores @ scores) if rank == len(values) else math.nan


def _judge(place: int, name: str, chi_squared: float, df: int, residual_df: float) -> NestedTest:
    """The statistic is χ² where the scale is known, and otherwise F = χ² / df."""
    p_value = f_p_value(chi_squared / df, df, residual_df)
    if math.isinf(residual_df):
        return NestedTest(place, name, chi_squared, df, None, p_value)
    return NestedTest(place, name, chi_squared / df, df, residual_df, p_value)
