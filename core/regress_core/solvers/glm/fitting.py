"""Fitting a generalised linear model: its family, its errors and its figures."""

import math
from functools import partial

import numpy as np
from scipy import special
from scipy.linalg import solve_triangular

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import format_number, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.estimates import likelihood_criteria, row_lengths
from regress_core.contract.model import Statistic
from regress_core.contract.role import CLUSTER, TRIALS
from regress_core.solvers.errors import ErrorChoice, Linearized, choose_covariance
from regress_core.solvers.errors.checks import FALSE_ALARM_RATE
from regress_core.solvers.errors.choice import MATERIAL_CHANGE
from regress_core.solvers.glm.families import (
    LARGEST_THETA,
    Binomial,
    Gamma,
    NegativeBinomial,
    family_called,
)
from regress_core.solvers.glm.model import GlmModel, pearson_residuals
from regress_core.solvers.glm.newton import MAX_STEPS, Problem, Solution
from regress_core.solvers.glm.outcomes import (
    FamilyChoice,
    Outcomes,
    guess_family,
    size_of,
    suitable_families,
    two_values,
    why_not,
)
from regress_core.solvers.linear.basis import Basis
from regress_core.solvers.linear.chunks import threads_for
from regress_core.solvers.linear.factor import factorize
from regress_core.solvers.linear.learning import learn_design
from regress_core.solvers.linear.least_squares import check_determined
from regress_core.solvers.linear.model import LinearModel, Uncertainty

UNBOUNDED_ERROR = 300  # times its first step's: the rows no longer hold such a term


def fit_glm(
    data: Data, basis: Basis, choice: FamilyChoice, errors: ErrorChoice, task: Task
) -> GlmModel:
    """Maximum likelihood, with errors from Fisher's information, as R's `glm` and `glm.nb`."""
    name, reason = guess_family(data) if choice == "auto" else (choice, "")
    if objection := data.cached(why_not, name):
        raise InputError(objection, parameter="family")
    if errors == "known":
        raise InputError("The family sets the scatter here, so σ cannot.", parameter="errors")
    check_determined(data, basis)
    ends = (name == "binomial" and data.cached(two_values)) or (0.0, 1.0)
    design = data.cached(learn_design, basis, task=task.part(0, 0.1))
    problem = Problem(data, Outcomes.of(data, ends), design)
    with threads_for(design.width), np.errstate(all="ignore"):
        first = family_called("poisson" if name == "negative-binomial" else name)
        found = problem.maximize(first, task.part(0.1, 0.6))
        dispersion, overdispersed = _measure_dispersion(problem, found)
        if choice == "auto" and name == "poisson":
            name = "negative-binomial" if overdispersed else name
            reason = (
                f"The target holds counts that vary {format_number(dispersion, 2)} times as much "
                "as Poisson counts would."
                if overdispersed
                else "The target holds counts, and no test finds them overdispersed."
            )
        if name == "negative-binomial":
            found = problem.maximize_with_theta(found, task.part(0.6, 0.8))
            dispersion, overdispersed = _measure_dispersion(problem, found)[0], False
        linear, root = _infer(problem, found, errors, dispersion, overdispersed, task.part(0.8, 1))
        statistics, log_likelihood = _measure_fit(problem, found, dispersion)
    unbounded = _unbounded_terms(problem, found, root)
    warnings = [*found.first.warnings, *_explain_failure(problem, found, unbounded)]
    if overdispersed and linear.covariance and linear.covariance.kind == "classical":
        remedy = "errors for uneven scatter" if name == "binomial" else "the negative binomial"
        warnings.append(f"{_overdispersion(dispersion)} These errors are too small: use {remedy}.")
    plain = basis.linear and not basis.interactions
    extras = [basis.inner_label] * (not plain) + ["interactions"] * basis.interactions
    title = ", ".join([found.family.title, *extras, *["no intercept"] * (not basis.intercept)])
    update = {"name": title, "statistics": statistics, "warnings": tuple(warnings)}
    return GlmModel(
        linear=linear.model_copy(update=update),
        family_name=name,
        theta=found.family.theta if isinstance(found.family, NegativeBinomial) else LARGEST_THETA,
        ends=ends,
        has_size=size_of(data) is not None,
        root=root,
        unbounded=unbounded,
        log_likelihood=log_likelihood,
        reason=reason,
        rivals=tuple(data.cached(suitable_families)) if reason and name != "binomial" else (),
    )


def _residual_df(problem: Problem, found: Solution) -> int:
    return len(found.eta) - len(found.first.kept)


def _is_binary(problem: Problem, found: Solution) -> bool:
    trials = problem.data.roles.get(TRIALS.name)
    return isinstance(found.family, Binomial) and (trials is None or bool((trials == 1).all()))


def _measure_dispersion(problem: Problem, found: Solution) -> tuple[float, bool]:
    """Pearson's χ² / df, and whether it is more than the family allows, at 1%.

    The test is Dean and Lawless's Σ((k − m)² − k) / √(2Σm²) for counts, and χ² for proportions.
    """
    family, rows, df = found.family, problem.outcomes, _residual_df(problem, found)
    if df <= 0 or _is_binary(problem, found):
        return math.nan, False
    mean = family.mean(found.eta)
    dispersion = float(np.sum(pearson_residuals(family, rows, mean) ** 2)) / df
    if isinstance(family, Gamma):
        return dispersion, False
    dispersion /= float(rows.weights.mean())
    if isinstance(family, Binomial):
        p_value = special.chdtrc(df, df * dispersion)
    else:
        counts, expected = rows.size * rows.y, rows.size * mean
        excess = (counts - expected) ** 2 * len(counts) / df - counts
        scale = np.sqrt(2 * np.sum((rows.weights * expected) ** 2))
        p_value = special.ndtr(-np.sum(rows.weights * excess) / scale)
    return dispersion, bool(p_value < FALSE_ALARM_RATE and dispersion > 1)


def _overdispersion(dispersion: float) -> str:
    return f"The rows vary {format_number(dispersion, 2)} times as much as the family allows."


def _infer(
    problem: Problem,
    found: Solution,
    errors: ErrorChoice,
    dispersion: float,
    overdispersed: bool,
    task: Task,
) -> tuple[LinearModel, Array]:
    """The model of η with its errors, and L with LLᵀ = (ZᵀWZ)⁻¹."""
    data, design, family, first = problem.data, problem.design, found.family, found.first
    information = family.information(found.eta, problem.outcomes.size)
    working, factor = problem.working(family, found.eta, information), found.factor
    if information is not None:
        factor = factorize(design, working, 0.0, task.quiet())
    r = factor.triangle_of(first.kept)[:-1, :-1]
    root = first.lift @ solve_triangular(r, np.eye(len(r)), check_finite=False)
    dropped = tuple(sorted(set(range(design.width)) - set(first.kept)))
    to_terms, df = design.to_terms(), _residual_df(problem, found)
    estimates = to_terms @ found.coefficients
    estimates[list(dropped)] = 0
    estimated = isinstance(family, Gamma)
    variance, test_df = (dispersion, df) if estimated else (1.0, math.inf)
    settled = found.converged or found.unbounded
    known = Uncertainty(root=root, variance=variance, df=test_df) if test_df and settled else None
    model = LinearModel.of(
        factor,
        found.coefficients,
        estimates=estimates,
        uncertainty=known,
        dropped=dropped,
        rss=None,
        converged=found.converged,
    ).model_copy(update={"spread": 1.0})  # η has no units
    if known is None or df <= 0:
        return model, root

    roles = {name: values for name, values in data.roles.items() if name == CLUSTER.name}
    working = working.with_values(data.x, found.eta + working.y, working.weights, roles)
    predict = partial(design.predict, coefficients=found.coefficients)
    fit = Linearized(working, predict, design.matrix, root, variance, df)
    unbounded = _unbounded_terms(problem, found, root)
    judged = [index for index in first.kept if design.terms[index] not in unbounded]
    choose = partial(choose_covariance, fit, task=task, to_terms=to_terms[judged].dot)
    # Where the mean fixes the scatter, overdispersion is the test. That for even scatter takes
    # residuals to be normal, and would fire on any small counts.
    fixed = not isinstance(family, Gamma | NegativeBinomial)
    plain = errors == "auto" and fixed and not (roles or data.calendar)
    covariance = choose("classical" if plain else errors)
    material = overdispersed and dispersion > (1 + MATERIAL_CHANGE) ** 2
    if errors == "auto" and covariance.kind == "classical" and material:
        covariance = choose("hc3").changed(reason=_overdispersion(dispersion))
    if covariance.kind in ("classical", "hc3") and covariance.df > 0:  # a draft may have none
        covariance = covariance.changed(df=test_df)
    update = {
        "covariance": covariance.changed(scatter=None),
        "errors": row_lengths(to_terms @ covariance.root),
        "classical_errors": model.errors,
    }
    return model.model_copy(update=update), root


def _measure_fit(
    problem: Problem, found: Solution, dispersion: float
) -> tuple[tuple[Statistic, ...], float | None]:
    """The statistics, and log L."""
    family, rows, df = found.family, problem.outcomes, _residual_df(problem, found)
    deviance = max(problem.deviance(family, found.eta), 0.0)
    scale = dispersion if isinstance(family, Gamma) else 1.0
    log_likelihood = None
    if scale > 0:
        saturated = float(np.sum(rows.weights * family.saturated(rows.y, rows.size, scale)))
        log_likelihood = saturated - deviance / (2 * scale)
    has_theta = isinstance(family, NegativeBinomial)
    figures = [
        ("deviance", "Deviance", deviance, "Twice the log-likelihood that a perfect fit gains."),
        ("df_residual", "Residual df", df, "Degrees of freedom left: rows less coefficients."),
    ]
    if math.isfinite(dispersion):
        meaning = "Pearson's χ² / df. For counts and proportions, near 1 if the family is right."
        figures.append(("dispersion", "Dispersion", dispersion, meaning))
    if isinstance(family, NegativeBinomial):
        meaning = "A count of mean m has variance m + m²/θ. A large θ is close to Poisson."
        figures.append(("theta", "θ", family.theta, meaning))
    criteria = likelihood_criteria(
        log_likelihood,
        len(rows.y),
        len(found.first.kept) + has_theta,
        with_variance=isinstance(family, Gamma),
    )
    return (*(Statistic(*figure) for figure in figures), *criteria), log_likelihood


def _unbounded_terms(problem: Problem, found: Solution, root: Array) -> tuple[str, ...]:
    if not found.unbounded:
        return ()
    design, first = problem.design, found.first
    now, before = (row_lengths(design.to_terms() @ r) for r in (root, first.lift @ first.inverse))
    return tuple(design.terms[i] for i in first.kept if now[i] > UNBOUNDED_ERROR * before[i])


def _explain_failure(problem: Problem, found: Solution, unbounded: tuple[str, ...]) -> list[str]:
    if found.converged:
        return []
    if not unbounded:
        return [
            f"The fit did not converge in {MAX_STEPS} steps, so its coefficients are not the best "
            "ones. Use fewer terms, or look for a wild value."
        ]
    data, y = problem.data, problem.outcomes.y
    causes = [term for term in unbounded if term != "intercept"] or list(unbounded)
    if isinstance(found.family, Binomial):
        alone = [
            name
            for name, category, x in zip(data.names, data.categories, data.x.T, strict=True)
            if name in causes
            and category is None
            and (x[y < 1].max() <= x[y > 0].min() or x[y > 0].max() <= x[y < 1].min())
        ]
        causes = alone or _pure_levels(data, unbounded, y > 0, y < 1) or causes
        cause = f"the outcome of some or all rows is told perfectly by {quoted(causes)}"
    else:
        causes = _pure_levels(data, unbounded, y > 0) or causes
        cause = f"every count is 0 in the rows that are picked out by {quoted(causes)}"
    return [
        f"Separation: {cause}. The best coefficient is then infinite, so the size shown for "
        f"{quoted(unbounded)} means nothing, and has no error or p-value. Merge rare levels, "
        "leave the term out, or add rows."
    ]


def _pure_levels(data: Data, unbounded: tuple[str, ...], *outcomes: Array) -> list[str]:
    """The levels that lack one of the `outcomes`. A reference that does throws all the others."""
    pure = []
    for each in data.predictors:
        if each.levels and any(data.names[column] in unbounded for column in each.columns):
            codes = data.x[:, each.columns] @ np.arange(1.0, len(each.levels))
            present = set(np.unique(codes))
            mixed = present.intersection(*(np.unique(codes[rows]) for rows in outcomes))
            pure += [f"{each.name}={each.levels[int(code)]}" for code in sorted(present - mixed)]
    return pure
