"""A generalised linear model: a linear model of η, seen through its family's link."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.base.formatting import format_number
from regress_core.base.task import Task
from regress_core.base.term_order import in_level_order
from regress_core.contract.data import Data
from regress_core.contract.estimates import Estimates, t_quantile
from regress_core.contract.loss import Loss, Residuals
from regress_core.contract.model import Coefficient, Influence, Intervals, Model, Summary
from regress_core.contract.span import Span
from regress_core.contract.tables import ResultColumn, ResultTable
from regress_core.contract.views import View
from regress_core.solvers.glm.families import LARGEST_LOG, Family, FamilyName, family_called
from regress_core.solvers.glm.outcomes import Outcomes
from regress_core.solvers.linear.design import INTERCEPT
from regress_core.solvers.linear.effects import effects_of
from regress_core.solvers.linear.least_squares import variance_inflation
from regress_core.solvers.linear.model import LinearModel
from regress_core.solvers.linear.span import linear_spans
from regress_core.solvers.relevance import relevance_views


def pearson_residuals(family: Family, rows: Outcomes, mean: Array) -> Array:
    """(y − μ) in its own standard deviations."""
    return np.asarray((rows.y - mean) * np.sqrt(rows.weights / family.variance(mean, rows.size)))


class GlmModel(Model):
    """Predicts the mean whose link is `linear`: a probability, a rate or an amount.

    - `ends`: the target's values that count as 0 and 1, if it has only two.
    - `root`: L with LLᵀ = (ZᵀWZ)⁻¹, for leverage.
    - `unbounded`: the terms that separation sends to infinity.
    - `reason`: why the family was chosen, if automatically, and `rivals`: those that would suit.
    """

    linear: LinearModel
    family_name: FamilyName
    theta: float
    ends: tuple[float, float]
    has_size: bool
    root: Array
    unbounded: tuple[str, ...]
    log_likelihood: float | None
    reason: str
    rivals: tuple[FamilyName, ...]

    @property
    def family(self) -> Family:
        return family_called(self.family_name, self.theta)

    def predict(self, x: Array) -> Array:
        return self._respond(self.linear.predict(x))

    def predict_intervals(self, x: Array, level: float, weights: Array | None) -> Intervals:
        """The mean's is η's, through the link. A new row's needs its size, if rows have one."""
        if (known := self.linear.valid_covariance) is None:
            return Intervals()
        eta, spread = self.linear.predict(x), self.linear.squared_lengths(x, known.root)
        margin = t_quantile(known.df, level) * np.sqrt(spread)
        confidence = self._respond(eta - margin), self._respond(eta + margin)
        if self.unbounded or (self.has_size and (weights is None or self.family_name == "gamma")):
            return Intervals(confidence)
        weights = np.ones(len(x)) if weights is None else weights
        if self.family_name == "gamma":
            spread = (1 + spread) * (1 + known.noise / weights) - 1
        size, mean = weights if self.has_size else np.ones(len(x)), self.family.mean(eta)
        lower, upper = (
            self.family.quantile(p, mean, size, spread) for p in ((1 - level) / 2, (1 + level) / 2)
        )
        return Intervals(confidence, None if lower is None or upper is None else (lower, upper))

    def estimates(self) -> Estimates:
        found = self.linear.estimates()
        return replace(found, undetermined=self.unbounded, log_likelihood=self.log_likelihood)

    def summarize(self, data: Data) -> Summary:
        summary = self.linear.summarize(data)
        coefficients = [
            Coefficient(row.term, row.estimate) if row.term in self.unbounded else row
            for row in summary.coefficients
        ]
        equation, (low, high) = self.family.write_mean(self.linear.equation()), self.ends
        tests = [self._without_unbounded(table, data) for table in summary.tables]
        known = self.linear.valid_covariance
        summary = replace(
            summary,
            equation=equation if self.ends == (0, 1) else low + (high - low) * equation,
            coefficients=coefficients,
            through_origin=False,
            tables=[self._ratios(coefficients), *tests],
            notes=[*summary.notes, *self._explain(data)],
            z_tests=known is not None and math.isinf(known.df),
            estimator=self._name_estimator(),
        )
        if not self.reason:
            return summary
        return replace(
            summary,
            chosen={"family": self.family_name, **summary.chosen},
            reasons={"family": self.reason, **summary.reasons},
            alternatives={"family": self.rivals, **summary.alternatives},
        )

    def measure_influence(self, data: Data, task: Task) -> Influence:
        rows, eta = Outcomes.of(data, self.ends), self.linear.predict(data.x)
        if (information := self.family.information(eta, rows.size)) is None:
            information = self.family.slopes(rows.y, eta, rows.size)[1]
        lengths = self.linear.squared_lengths(data.x, self.root, task.part(0, 0.7))
        leverage = np.minimum(rows.weights * information * lengths, 1)
        return Influence(leverage, False, variance_inflation(data, task.part(0.7, 1)))

    def measure_loss(self, y: Array, predicted: Array) -> Loss:
        family = self.family
        return Loss(family.loss_title, family.loss(self._share(y), self._share(predicted)))

    def measure_residuals(self, data: Data, predicted: Array) -> Residuals:
        rows, mean = Outcomes.of(data, self.ends), self._share(predicted)
        return Residuals("Pearson residual", pearson_residuals(self.family, rows, mean))

    def measure_spans(self, data: Data, task: Task) -> Sequence[Span]:
        """Those of η. A Gamma fit estimates its dispersion too, and so gets Wald's test."""
        scaled = self.log_likelihood is None or math.isfinite(self.estimates().df)
        misfit = None if scaled else -2 * (self.log_likelihood or 0)
        return (
            ()
            if self.unbounded
            else linear_spans(self.linear, data, task, self.family_name, misfit)
        )

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        return relevance_views(self.predict, data, task)

    def _name_estimator(self) -> str:
        binomial = self.family_name == "binomial"
        family, link = ("Binomial", "logit") if binomial else (self.family.title, "log")
        return f"maximum likelihood, as a generalised linear model ({family} family, {link} link)"

    def _respond(self, eta: Array) -> Array:
        low, high = self.ends
        return low + (high - low) * self.family.mean(eta)

    def _share(self, values: Array) -> Array:
        low, high = self.ends
        return (values - low) / (high - low)

    def _ratios(self, coefficients: Sequence[Coefficient]) -> ResultTable:
        def grown(value: float | None) -> float | None:
            return None if value is None or abs(value) > LARGEST_LOG else math.exp(value)

        ratio = self.family.ratio
        columns = [
            ResultColumn("term", "Term", "text"),
            ResultColumn("ratio", ratio, description="e to the power of the coefficient."),
            ResultColumn("lower", "95% from"),
            ResultColumn("upper", "95% to"),
        ]
        rows = [
            {
                "term": row.term,
                "ratio": None if row.term in self.unbounded else grown(row.estimate),
                "lower": grown(row.lower),
                "upper": grown(row.upper),
            }
            for row in in_level_order(coefficients, lambda row: row.term)
            if row.term != INTERCEPT
        ]
        caption = f"What one more unit of a term multiplies the {ratio.split()[0].lower()} by."
        return ResultTable("ratios", f"{ratio}s", columns, rows, caption)

    def _without_unbounded(self, anova: ResultTable, data: Data) -> ResultTable:
        design = self.linear.design
        lost = {
            effect.name
            for effect in (effects_of(design, data) if self.unbounded else ())
            if any(design.terms[column] in self.unbounded for column in effect.columns)
        }
        blank = {"f": None, "p_value": None}
        rows = [{**row, **blank} if row["term"] in lost else row for row in anova.rows]
        return replace(anova, rows=rows, caption=f"{anova.caption} F is Wald's χ² / df.")

    def _explain(self, data: Data) -> Iterator[str]:
        if self.family_name != "binomial":
            yield f"The coefficients are for the logarithm of the mean of {data.target}."
        elif self.has_size:
            yield "The coefficients are for the log odds that a trial is an event."
        else:
            low, high = (format_number(end, 6) for end in self.ends)
            named = self.ends == (0, 1) and "=" in data.target
            event = data.target if named else f"{data.target}={high}"
            yield f"The event is “{event}”, and the coefficients are for its log odds."
            if self.ends != (0, 1):
                yield f"A prediction runs from {low} to {high} as its probability runs from 0 to 1."
