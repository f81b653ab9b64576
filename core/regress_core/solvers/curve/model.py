"""A fitted formula."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.estimates import Estimates, coefficient_table, row_lengths, t_quantile
from regress_core.contract.model import Coefficient, Influence, Intervals, Model, Statistic, Summary
from regress_core.contract.params import Params, param
from regress_core.contract.role import SIGMA_X
from regress_core.contract.span import LEAST_SQUARES, Span, sketch
from regress_core.contract.views import STARTING_VALUES
from regress_core.expressions.calculus import degree, substitute
from regress_core.solvers.curve.components import alike, centres_in, components_of, sum_of
from regress_core.solvers.curve.formula import Formula, parse_formula
from regress_core.solvers.curve.laws import law_of
from regress_core.solvers.curve.problem import ROOM_FOR_INTERMEDIATES, CurveProblem, linearize
from regress_core.solvers.curve.profile import profile_intervals
from regress_core.solvers.errors import (
    Covariance,
    ErrorChoice,
    Linearized,
    chi_squared_statistics,
    choose_covariance,
)
from regress_core.solvers.errors.wording import name_least_squares, name_wald_intervals
from regress_core.solvers.linear import (
    information_criteria,
    residual_statistics,
    row_chunks,
    t_intervals,
)
from regress_core.solvers.linear.inference import normal_log_likelihood

NAME_LENGTH = 40


class Parameter(Params):
    """The settings of one of a formula's parameters."""

    name: str = param("", title="Name", description="The parameter's name in the formula.")
    start: float | None = param(
        None, title="Start", description="Where the search begins. Leave it empty for automatic."
    )
    lower: float | None = param(None, title="Lower", description="The least value allowed.")
    upper: float | None = param(None, title="Upper", description="The greatest value allowed.")
    fixed: bool = param(False, title="Fixed", description="Hold it at its start.")
    shared: bool = param(
        False, title="Shared", description="Give it one value in all groups.", needs_groups=True
    )

    @property
    def bounds(self) -> tuple[float, float]:
        lower = -math.inf if self.lower is None else self.lower
        return lower, math.inf if self.upper is None else self.upper


class CurveModel(Model):
    """A formula with its fitted parameters.

    The covariance of `values` is s²LLᵀ, with L the `covariance_root` and s² = rss / df.

    `determined` marks the parameters that have a standard error. In a group that shares
    parameters with others, s² comes from `pooled_rss`, and `residual_df` is that of them all.

    x stands for (x − `origin`) / `unit`. `profile_ends` has each parameter's profile interval,
    infinite where it is open and NaN where there is none.
    """

    text: str
    columns: dict[str, int]
    n_columns: int
    target: str
    settings: tuple[Parameter, ...]
    values: Array
    covariance_root: Array
    determined: Array
    converged: bool
    rss: float
    residual_df: int
    typical_weight: float
    statistics: tuple[Statistic, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    pooled_rss: float | None = None
    origin: float = 0.0
    unit: float = 1.0
    first_levels: dict[str, tuple[int, ...]] | None = None
    profile_ends: Array | None = None
    covariance: Covariance | None = None

    @cached_property
    def formula(self) -> Formula:
        return parse_formula(
            self.text,
            self.columns,
            self.n_columns,
            self.target,
            origin=self.origin,
            unit=self.unit,
            first_levels=self.first_levels,
        )

    def with_errors(self, data: Data, choice: ErrorChoice, task: Task) -> "CurveModel":
        """This model with that kind of standard error, which is otherwise classical."""
        if (variance := self._variance) is None or not np.isfinite(self.covariance_root).all():
            return self
        root, df = self.covariance_root, self.residual_df
        fit = Linearized(data, self.predict, self._jacobian, root, variance, df)
        with np.errstate(all="ignore"):
            # An infinite slope, as of a power at zero, leaves the sandwich undefined.
            defined = np.isfinite(self._jacobian(data.x[[data.x[:, 0].argmin()]])).all()
            # NIST certifies classical errors, and seven of its 27 problems would switch to HC3.
            kind = choice if defined else "classical"
            found = choose_covariance(fit, kind, task, automatic_hc3=False)
        return self.model_copy(update={"covariance": found})

    def with_profiles(self, problem: CurveProblem) -> "CurveModel":
        """The model of `problem`, with profile intervals for the parameters that have errors."""
        found = self.estimates()
        wanted = np.flatnonzero(found.std_errors() > 0).tolist()
        known = self._valid_covariance
        # The profile is that of the sum of squares, and assumes even, independent scatter.
        if not (known and wanted) or known.kind not in ("classical", "known"):
            return self
        if SIGMA_X.name in problem.data.roles:
            return self
        margin = t_quantile(found.df) * math.sqrt(known.noise)
        ends = profile_intervals(problem, self.values, self.covariance_root, wanted, margin)
        return self.model_copy(update={"profile_ends": ends})

    def predict(self, x: Array) -> Array:
        return linearize(self.formula, x, self.values, ())[:, 0]

    def predict_guides(self, x: Array) -> Mapping[str, Array]:
        """The curve at the starting values, and each of a sum of peaks on the rest of the sum."""
        start = np.array([row.start for row in self.settings])
        guides = {STARTING_VALUES: linearize(self.formula, x, start, ())[:, 0]}
        components, centres = components_of(self.formula), centres_in(self.formula)
        placed = [each for each in components if centres.keys() & set(each.parameters)]
        peaks = [each for twins in alike(self.formula, placed) for each in twins]
        rest = [each for each in components if each not in peaks]
        for number, peak in enumerate(peaks, start=1):
            alone = sum_of(self.formula, [peak, *rest])
            guides[f"Component {number}"] = linearize(alone, x, self.values, ())[:, 0]
        return {name: np.where(np.isfinite(y), y, np.nan) for name, y in guides.items()}

    def predict_intervals(self, x: Array, level: float, weights: Array | None) -> Intervals:
        """By the delta method: the curve is taken to be linear in its parameters."""
        if (known := self._valid_covariance) is None:
            return Intervals()
        predicted = self.predict(x)
        noise = known.noise_at(x, predicted) / (self.typical_weight if weights is None else weights)
        return t_intervals(predicted, self._squared_lengths(x, known.root), noise, known.df, level)

    def measure_influence(self, data: Data, task: Task) -> Influence | None:
        """The leverage of each row in the linearised model."""
        if self._variance is None:
            return None
        squares = self._squared_lengths(data.x, self.covariance_root, task)
        return Influence(np.minimum(data.weights * squares, 1))

    def measure_spans(self, data: Data, task: Task) -> Sequence[Span]:
        """That of its parameters and, if it is linear in the free ones, that of its values."""
        free = np.array([not row.fixed for row in self.settings])
        if (known := self._valid_covariance) is None or not self.determined[free].all():
            return ()
        bounds = [row.bounds for row in self.settings]
        family = repr((self.formula.tree, data.names, bounds))
        root, directions = self.estimates().root, np.eye(len(free))[:, free]
        assert root is not None
        spans = [Span(family, self.values, directions, root, known.df, self.rss)]
        unbounded = np.isinf(np.array(bounds)[free]).all()
        if (
            unbounded
            and degree(self.formula.tree, (self.n_columns + np.flatnonzero(free)).tolist()) <= 1
        ):
            columns = partial(
                linearize, self.formula, values=self.values, wanted=np.flatnonzero(free).tolist()
            )
            z = sketch(columns, data.x, task)
            slopes = z[:, :-1]
            spans.append(
                Span(LEAST_SQUARES, z[:, -1], slopes, slopes @ root[free], known.df, self.rss)
            )
        return spans

    def estimates(self) -> Estimates:
        """A parameter that is fixed, or that stopped at a bound, has no variance."""
        names = self.formula.parameters
        if (covariance := self._valid_covariance) is None:
            return Estimates(names, self.values)
        n_rows = self.residual_df + self.covariance_root.shape[1]
        log_weights = n_rows * math.log(self.typical_weight)
        root = covariance.root
        known = self.determined & np.isfinite(root).all(axis=1)
        return Estimates(
            names,
            self.values,
            df=covariance.df,
            root=np.where(known[:, None], root, 0.0),
            undetermined=[
                row.name
                for row, value, is_known in zip(self.settings, self.values, known, strict=True)
                if not (is_known or row.fixed or value in row.bounds)
            ],
            log_likelihood=normal_log_likelihood(self.rss, n_rows, log_weights),
        )

    def summarize(self, data: Data) -> Summary:
        found = self.estimates()
        errors = np.where(self.determined, found.std_errors(), np.nan)
        numbers = dict(enumerate(self.values.tolist(), start=self.n_columns))
        law = law_of(self.text)
        summary = Summary(
            name=law.name if law else _abridged(self.text),
            equation=substitute(self.formula.tree, numbers),
            coefficients=self._profiled(
                coefficient_table(found.names, found.values, errors, found.df)
            ),
            statistics=self.statistics,
            warnings=self.warnings,
            notes=self.notes,
            chosen={"parameters": [row.model_dump() for row in self.settings]},
            rss=self.rss,
            converged=self.converged,
            errors=None if self._variance is None else "classical",
            estimator=self._name_estimator(data),
            interval_kind=self._name_intervals(errors, found.df),
        )

        if self.covariance is None or (variance := self._variance) is None:
            return summary
        classical = math.sqrt(variance) * row_lengths(self.covariance_root)
        return self.covariance.named_in(summary, data, np.where(self.determined, classical, np.nan))

    def _name_estimator(self, data: Data) -> str:
        name = name_least_squares(data, nonlinear=True)
        if self.pooled_rss is None:
            return name
        shared = [row.name for row in self.settings if row.shared]
        return f"{name}, for all groups at once, with {quoted(shared, len(shared))} shared"

    def _name_intervals(self, errors: Array, df: float) -> str:
        linearised = f"{name_wald_intervals(df)}, from the model linearised at its estimates"
        if self.profile_ends is None or (lacking := np.isnan(self.profile_ends[:, 0])).all():
            return linearised
        names = [self.formula.parameters[i] for i in np.flatnonzero(lacking & (errors > 0))]
        exceptions = f" or, for {quoted(names, len(names))}, {linearised}" if names else ""
        return f"profile-likelihood intervals{exceptions}"

    def _profiled(self, coefficients: list[Coefficient]) -> list[Coefficient]:
        if self.profile_ends is None:
            return coefficients
        return [
            row if math.isnan(lower) else replace(row, lower=lower, upper=upper)
            for row, (lower, upper) in zip(coefficients, self.profile_ends.tolist(), strict=True)
        ]

    def _jacobian(self, x: Array) -> Array:
        return linearize(self.formula, x, self.values, range(len(self.values)))[:, :-1]

    def _squared_lengths(self, x: Array, root: Array, task: Task | None = None) -> Array:
        """‖j · L‖² for each row j of the Jacobian."""
        squares = np.empty(len(x))
        for rows in row_chunks(len(x), len(self.values) + ROOM_FOR_INTERMEDIATES, task):
            squares[rows] = np.square(self._jacobian(x[rows]) @ root).sum(axis=1)
        return squares

    @property
    def _valid_covariance(self) -> Covariance | None:
        if (variance := self._variance) is None:
            return None
        if self.covariance:
            return self.covariance if self.covariance.df > 0 else None
        return Covariance.classical(self.covariance_root, variance, self.residual_df)

    @property
    def _variance(self) -> float | None:
        rss = self.rss if self.pooled_rss is None else self.pooled_rss
        return rss / self.residual_df if self.converged and self.residual_df > 0 else None


def statistics_of(
    data: Data, rss: float, n_rows: int, df: int, total_log_weight: float
) -> tuple[Statistic, ...]:
    """Of a fit to `n_rows`, of which `data` may be one group."""
    return (
        *chi_squared_statistics(data, rss, df),
        *residual_statistics(rss, df),
        *information_criteria(rss, n_rows, n_rows - df, total_log_weight),
    )


def _abridged(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= NAME_LENGTH else f"{line[: NAME_LENGTH - 1]}…"
