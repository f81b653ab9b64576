"""A weighted sum of basis functions, however its weights were found."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, Field

from regress_core.base import Array, Frozen
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.estimates import Estimates, coefficient_table, row_lengths
from regress_core.contract.model import Influence, Intervals, Model, Statistic, Summary
from regress_core.contract.tables import ResultTable
from regress_core.contract.views import View
from regress_core.expressions.tree import Expression
from regress_core.solvers.errors import Covariance, ErrorChoice, Linearized, choose_covariance
from regress_core.solvers.errors.wording import name_wald_intervals
from regress_core.solvers.linear.anova import anova_tables
from regress_core.solvers.linear.chunks import row_chunks, threads_for
from regress_core.solvers.linear.design import Design, Effect
from regress_core.solvers.linear.effects import effects_of
from regress_core.solvers.linear.equation import PowerForm, power_form, write_equation
from regress_core.solvers.linear.factor import Factor
from regress_core.solvers.linear.inference import t_intervals
from regress_core.solvers.linear.views import basis_views
from regress_core.solvers.relevance import relevance_views

SMALLEST_SCALE = 1e-290
EXACT_MISS = 5e-15  # of the target: the rounding of a value saved with 15 digits


class Uncertainty(Frozen):
    """A linear model's noise, and the classical covariance of its working coefficients.

    That covariance is `variance` · `root` · `root`ᵀ.
    `variance` is that of the noise in a row of weight 1, estimated on `df` degrees of freedom.
    """

    model_config = Model.model_config

    root: Array
    variance: float
    df: float
    typical_weight: float = 1.0


class LinearModel(Model):
    """A weighted sum of the working columns Z of `design`: ŷ = Z · `coefficients`.

    Build one with `of`. Its errors are classical, unless `with_errors` gives it a `covariance`.
    `term_coefficients` and `errors` are for the user's terms, less those at positions `dropped`.
    `spread` is the scale of the target, against which the equation's rounding is judged.
    """

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    design: Design
    coefficients: Array
    term_coefficients: Array = Field(alias="estimates")
    spread: float
    errors: Array | None = None
    uncertainty: Uncertainty | None = None
    covariance: Covariance | None = None
    classical_errors: Array | None = None
    dropped: tuple[int, ...] = ()
    rss: float | None = None
    converged: bool = True
    name: str = ""
    statistics: tuple[Statistic, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    chosen: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)

    @classmethod
    def of(cls, factor: Factor, coefficients: Array, **fields: Any) -> Self:
        """The model with these coefficients of `factor.design`, with `factor.offset` included.

        Unless given, `estimates` (the `term_coefficients`) and `rss` are derived, and `errors` from
        `uncertainty`.
        """
        check_representable(design := factor.design)
        if "estimates" not in fields:
            fields["estimates"] = design.in_terms(coefficients)
        if "rss" not in fields:
            fields["rss"] = factor.rss(coefficients)
        if "errors" not in fields and (known := fields.get("uncertainty")):
            fields["errors"] = np.sqrt(known.variance) * row_lengths(design.in_terms(known.root))
        return cls(design=design, coefficients=coefficients, spread=factor.spread, **fields)

    def with_errors(
        self,
        data: Data,
        choice: ErrorChoice,
        task: Task,
        score: Callable[[Array], tuple[Array, Array]] | None = None,
        *,
        penalized: bool = False,
    ) -> Self:
        """This model with that kind of error. `score` and `penalized` are as in `Linearized`."""
        if (known := self.uncertainty) is None:
            return self
        design = self.design
        fit = Linearized(
            data,
            self.predict,
            design.matrix,
            known.root,
            known.variance,
            known.df,
            score,
            penalized,
        )
        with threads_for(design.width):
            found = choose_covariance(fit, choice, task, self._kept_terms)
        errors = self.errors
        if errors is not None and found.kind != "classical":
            errors = row_lengths(design.in_terms(found.root))
        update = {"covariance": found, "errors": errors, "classical_errors": self.errors}
        return self.model_copy(update=update)

    @property
    def valid_covariance(self) -> Covariance | None:
        """That of the working coefficients, which every test and interval uses."""
        if self.covariance:
            return self.covariance if self.covariance.df > 0 else None
        known = self.uncertainty
        return Covariance.classical(known.root, known.variance, known.df) if known else None

    def predict(self, x: Array) -> Array:
        return self.design.predict(x, self.coefficients)

    def predict_intervals(self, x: Array, level: float, weights: Array | None) -> Intervals:
        if self.uncertainty is None or (known := self.valid_covariance) is None:
            return Intervals()
        predicted, typical = self.predict(x), self.uncertainty.typical_weight
        noise = known.noise_at(x, predicted) / (typical if weights is None else weights)
        return t_intervals(predicted, self.curve_variance(x, known), noise, known.df, level)

    def curve_variance(self, x: Array, known: Covariance) -> Array:
        return self.squared_lengths(x, known.root)

    def estimates(self) -> Estimates:
        terms = self.design.terms
        kept = [index for index in range(len(terms)) if index not in self.dropped]
        names, values = [terms[index] for index in kept], self.term_coefficients[kept]
        if (known := self.valid_covariance) is None or self.errors is None:
            return Estimates(names, values)
        return Estimates(names, values, df=known.df, root=self._kept_terms(known.root))

    def summarize(self, data: Data) -> Summary:
        """Uses the stored `errors`, as a wide model's covariance would slow a slider."""
        terms, needless = self.design.terms, self.errors is None and self.design.additive
        effects = () if needless else effects_of(self.design, data)
        df = known.df if (known := self.covariance or self.uncertainty) else 0
        table = coefficient_table(terms, self.term_coefficients, self.errors, df)
        summary = Summary(
            name=self.name,
            equation=self.equation(),
            coefficients=[row for index, row in enumerate(table) if index not in self.dropped],
            statistics=self.statistics,
            warnings=(*self.warnings, *self._cautions(data)),
            notes=self.notes,
            chosen=self.chosen,
            through_origin=not self.design.intercept,
            rss=self.rss,
            converged=self.converged,
            errors="classical" if df else None,
            tables=self._test_terms(data, effects),
            interactions=[effect.predictors for effect in effects if len(effect.predictors) > 1],
            estimator=self.name_estimator(data),
            interval_kind=name_wald_intervals(df),
        )
        if self.covariance is None:
            return summary
        own = self.classical_errors
        classical = np.empty(0) if own is None else np.delete(own, self.dropped)
        covariance = self.covariance
        if self.errors is None and covariance.reason:
            covariance = covariance.changed(reason=f"Only the bands use them. {covariance.reason}")
        return covariance.named_in(summary, data, classical)

    def name_estimator(self, data: Data) -> str:
        """For `Summary.estimator`."""
        return ""

    def equation(self) -> Expression:
        return write_equation(self.design, self.coefficients, self._power_form())

    def measure_influence(self, data: Data, task: Task) -> Influence | None:
        if self.uncertainty is None:
            return None
        return Influence(data.weights * self.squared_lengths(data.x, self.uncertainty.root, task))

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        views = basis_views(self.design, self.coefficients, self._power_form(), data)
        return [*views, *relevance_views(self.predict, data, task)]

    def squared_lengths(self, x: Array, root: Array, task: Task | None = None) -> Array:
        """‖z · root‖² for each row z of the working columns."""
        squares = np.empty(len(x))
        with threads_for(self.design.width):
            for rows in row_chunks(len(x), self.design.width, task):
                rotated = root.T @ self.design.matrix(x[rows]).T
                np.einsum("ij,ij->j", rotated, rotated, out=squares[rows])
        return squares

    def _kept_terms(self, root: Array) -> Array:
        return np.delete(self.design.in_terms(root), self.dropped, axis=0)

    def _test_terms(self, data: Data, effects: Sequence[Effect]) -> list[ResultTable]:
        if self.errors is None or (known := self.valid_covariance) is None:
            return []
        if len(effects) < 2 and not any(data.categories):
            return []
        return anova_tables(
            self.design, effects, self.coefficients, known.root, known.df, self.dropped
        )

    def _cautions(self, data: Data) -> Iterator[str]:
        if (known := self.uncertainty) and self.errors is not None:
            noise = np.sqrt(known.variance / known.typical_weight)
            if noise <= EXACT_MISS * max(abs(data.y[0]), self.spread):
                yield "The fit is exact but for rounding, so its errors and p-values mean nothing."

    def _power_form(self) -> PowerForm | None:
        return power_form(self.design, self.coefficients, self.term_coefficients, self.spread)


def check_representable(design: Design) -> None:
    """Refuse a term whose coefficient in the user's units would not fit in a float."""
    entries = design.to_powers({})
    sizes, own = np.abs(entries.values), entries.rows == entries.columns + (not design.intercept)
    if (beyond := ~(sizes < 1 / SMALLEST_SCALE) | (own & (sizes <= SMALLEST_SCALE))).any():
        raise InputError(
            f"{quoted([design.terms[entries.columns[beyond].min()]])} is beyond the range of "
            "floating-point numbers. Lower the degree, or express the predictor in other units."
        )
