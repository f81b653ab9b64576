"""Fitting a formula to groups that share some of its parameters, and so pool their scatter."""

import math
from collections.abc import Sequence

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.estimates import row_lengths, t_quantile
from regress_core.contract.role import SIGMA, SIGMA_X
from regress_core.solvers.curve.joint import JointProblem
from regress_core.solvers.curve.joint_errors import MOST_GROUPS, joint_covariances
from regress_core.solvers.curve.joint_profile import joint_profiles
from regress_core.solvers.curve.model import CurveModel, statistics_of
from regress_core.solvers.curve.posing import limits_of
from regress_core.solvers.curve.remarks import remark_on_measure
from regress_core.solvers.curve.search import IDENTIFIABLE, ROUNDING, SHARE_IN_NULL_SPACE
from regress_core.solvers.errors import Covariance, ErrorChoice
from regress_core.solvers.errors.known import judge_sigma

NOT_CONVERGED = (
    "The fit with shared parameters did not converge, so these are only the best values reached, "
    "with no standard errors."
)
ONLY_CLASSICAL = (
    f"These standard errors assume even, independent scatter. With shared parameters, other kinds "
    f"are limited to {MOST_GROUPS} groups, and to fewer if they are very large."
)
POOLED_TESTS = "The tests of whether the groups differ still assume even, independent scatter."


def fit_shared(
    groups: Sequence[Data],
    ticked: Sequence[str],
    starts: Sequence[CurveModel | None],
    task: Task,
    *,
    profile: bool = False,
    errors: ErrorChoice = "classical",
) -> list[CurveModel | None] | None:
    """A model for each group, with the `ticked` parameters equal in all; None if there are none.

    `starts` are the groups' own fits, of which there is at least one. A group needs no such fit
    to take part, but only as many rows as it has parameters of its own.
    """
    first = next(filter(None, starts))
    names = first.formula.parameters
    lower, upper, free = limits_of(first.settings)
    shared = [i for i in free if names[i] in ticked]
    if not shared:
        return None
    if SIGMA_X.name in groups[0].roles:
        raise InputError(
            "Parameters cannot be shared while x has errors. Untick them, or drop the σ of x.",
            parameter="parameters",
        )
    own = [i for i in free if i not in shared]

    xs = [
        _measured_like(first, start or first, data.x)
        for start, data in zip(starts, groups, strict=True)
    ]

    def pose(members: Sequence[int]) -> JointProblem:
        x = np.concatenate([xs[i] for i in members])
        y, weights = (
            np.concatenate([getattr(groups[i], name) for i in members]) for name in ("y", "weights")
        )
        sizes = np.array([len(groups[i].y) for i in members])
        return JointProblem(
            first.formula, x, y, weights, sizes, own, shared, lower, upper, lambda: task.progress(0)
        )

    typical = _most_typical(np.array([model.values for model in starts if model]))
    apart = np.array([model.values if model else typical for model in starts])
    apart[:, shared] = typical[shared]
    alike = np.tile(typical, (len(groups), 1))
    everyone = pose(range(len(groups)))
    usable_apart, usable_alike = (np.isfinite(everyone.sums_of_squares(v)) for v in (apart, alike))
    apart[~usable_apart], alike[~usable_alike] = alike[~usable_apart], apart[~usable_alike]
    members = np.flatnonzero((usable_apart | usable_alike) & (everyone.sizes >= len(own))).tolist()

    # Groups' own fits may be mirror images, or run wild, so their common shape is tried as well.
    problem = pose(members)
    values, converged = min(
        (problem.solve(start[members]) for start in (apart, alike)),
        key=lambda found: problem.sums_of_squares(found[0]).sum(),
    )
    sums = problem.sums_of_squares(values)
    roots, determined, rank = _covariance_roots(problem, values)
    rss, n_rows = float(sums.sum()), len(problem.y)
    total_log_weight = float(np.log(problem.weights).sum())
    df = n_rows - rank
    known, reason = _trust_sigma(groups[0], errors, rss, df)
    statistics = statistics_of(groups[0], rss, n_rows, df, total_log_weight)
    remarks = []
    if strays := [name for name in ticked if name not in names]:
        remarks.append(f"Cannot share {quoted(strays)}: the formula has {quoted(names)}.")
    note = f"All groups share {quoted([names[i] for i in shared])}, and their scatter is pooled."

    fitted = []
    for place, group in enumerate(members):
        at_bound = (values[place] <= lower) | (values[place] >= upper)
        loose = [names[i] for i in free if not (determined[place, i] or at_bound[i])]
        held = [names[i] for i in free if at_bound[i]]
        warnings = [
            *remarks,
            *[NOT_CONVERGED] * (not converged[place]),
            *[f"The data cannot determine {quoted(loose)}."] * bool(loose),
            *[f"The fit stopped at a bound for {quoted(held)}."] * bool(held),
        ]
        start, covariance = starts[group] or first, None
        if known:
            covariance = Covariance(
                kind="known", root=roots[place], df=math.inf, noise=1.0, reason=reason
            )
        elif reason:
            covariance = Covariance.classical(roots[place], rss / df, df).changed(reason=reason)
        solution = {
            "values": values[place],
            "covariance_root": roots[place],
            "determined": determined[place],
            "converged": bool(converged[place]),
            "rss": float(sums[place]),
            "pooled_rss": rss,
            "covariance": covariance,
            "profile_ends": None,
            "residual_df": df,
            "typical_weight": float(np.exp(np.log(groups[group].weights).mean())),
            "statistics": statistics,
            "warnings": tuple(warnings),
            "notes": (note, *remark_on_measure("x", start.origin, start.unit)),
        }
        fitted.append(start.model_copy(update=solution))

    if not (known or errors == "classical" or task.predictions_only):
        fitted = _with_errors(fitted, [groups[i] for i in members], len(shared), errors, task)
    ends = np.full((*values.shape, 2), np.nan)
    if profile and converged.all() and df > 0 and _assumes_even_scatter(fitted[0].covariance):
        margin = t_quantile(math.inf) if known else t_quantile(df) * math.sqrt(rss / df)
        ends = joint_profiles(problem, values, margin * row_lengths(roots) * determined, margin)
    models: list[CurveModel | None] = [None] * len(groups)
    for group, model, own_ends in zip(members, fitted, ends, strict=True):
        models[group] = model.model_copy(update={"profile_ends": own_ends})
    return models


def _with_errors(
    models: list[CurveModel], groups: Sequence[Data], n_shared: int, errors: ErrorChoice, task: Task
) -> list[CurveModel]:
    if models[0].residual_df <= 0:
        return models
    if (found := joint_covariances(groups, models, n_shared, errors, task.quiet())) is None:
        return [m.model_copy(update={"warnings": (*m.warnings, ONLY_CLASSICAL)}) for m in models]
    notes = () if _assumes_even_scatter(found[0]) else (POOLED_TESTS,)
    return [
        model.model_copy(update={"covariance": own, "notes": (*model.notes, *notes)})
        for model, own in zip(models, found, strict=True)
    ]


def _assumes_even_scatter(covariance: Covariance | None) -> bool:
    return covariance is None or covariance.kind in ("classical", "known")


def _measured_like(first: CurveModel, own: CurveModel, x: Array) -> Array:
    """`x` moved so that the formula of `first` measures it as that of `own` does."""
    if (own.origin, own.unit) == (first.origin, first.unit):
        return x
    moved, column = x.copy(), own.columns["x"]
    moved[:, column] = first.origin + (x[:, column] - own.origin) * (first.unit / own.unit)
    return moved


def _trust_sigma(data: Data, errors: ErrorChoice, rss: float, df: int) -> tuple[bool, str]:
    """Whether the errors are those of the known σ and, if χ² of all groups decided that, why."""
    if errors == "auto" and SIGMA.name in data.roles and df > 0:
        return judge_sigma(rss, df)
    return errors == "known", ""


def _most_typical(values: Array) -> Array:
    """The row whose entries are nearest to the middle of their columns, by rank."""
    ranks = values.argsort(axis=0).argsort(axis=0)
    row: Array = values[np.square(ranks - (len(values) - 1) / 2).sum(axis=1).argmin()]
    return row


def _covariance_roots(problem: JointProblem, values: Array) -> tuple[Array, Array, int]:
    """Each group's L, whose LLᵀ is its block of (JᵀWJ)⁺; what is determined; and the rank.

    With A and B a group's factors for its own and the shared parameters, and C that of what all
    groups leave to the shared ones, L = [[A⁺, −A⁺BC⁺], [0, C⁺]].
    """
    factors, n_own = problem.factors(values), len(problem.own)
    scales = problem.scales(factors)
    jacobians = factors[:, :-1, :-1] / scales[:, None, :]
    own, shared = jacobians[:, :, :n_own], jacobians[:, :, n_own:]
    inverses = np.linalg.pinv(own, IDENTIFIABLE)
    left = np.linalg.qr(np.vstack([*(shared - own @ (inverses @ shared))]), mode="r")
    left_inverse = np.linalg.pinv(left, IDENTIFIABLE / max(np.abs(left).max(), IDENTIFIABLE))

    width = len(problem.free)
    roots = np.zeros((len(values), width, width + len(problem.shared)))
    roots[:, :n_own, :width] = inverses
    roots[:, :n_own, width:] = -inverses @ shared @ left_inverse
    roots[:, n_own:, width:] = left_inverse
    own_seen = np.einsum("gij,gji->gi", inverses, own)
    shared_seen = np.diag(left_inverse @ left)
    # As in a lone fit, directions that are all but lost may swamp a parameter's error.
    drag = np.linalg.pinv(own, ROUNDING) @ shared
    unmatched = np.linalg.norm(shared - own @ drag, axis=(0, 1))
    swamped = unmatched < IDENTIFIABLE * row_lengths(drag.mT).min(axis=0)
    loose_shared = swamped | (1 - shared_seen >= SHARE_IN_NULL_SPACE)
    # An own parameter that trades off against an undetermined shared one is undetermined too.
    entangled = np.abs(inverses @ shared) @ loose_shared
    lost = row_lengths(np.eye(n_own) - inverses @ own) + entangled
    loose_own = lost >= ROUNDING * row_lengths(inverses)

    full = np.zeros((*values.shape, roots.shape[2]))
    full[:, problem.free] = roots / scales[:, :, None]
    determined = np.zeros(values.shape, dtype=bool)
    determined[:, problem.own], determined[:, problem.shared] = ~loose_own, ~loose_shared
    return full, determined, round(float(own_seen.sum() + shared_seen.sum()))
