"""A fitted model, and what it can say about itself."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ConfigDict

from regress_core.base import Array, Frozen
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.loss import Loss, Residuals
from regress_core.contract.span import Span
from regress_core.contract.tables import ResultTable
from regress_core.contract.views import View
from regress_core.expressions.tree import Expression


@dataclass(frozen=True)
class Coefficient:
    """One estimate, with its test and its 95% confidence interval. None means: does not apply."""

    term: str
    estimate: float
    std_error: float | None = None
    t_value: float | None = None
    p_value: float | None = None
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True)
class Statistic:
    """A figure about the whole fit: `key` names it in JSON, and `description` is its tooltip."""

    key: str
    title: str
    value: float | None
    description: str = ""


@dataclass(frozen=True)
class Summary:
    """What a model says about itself. Everything here is optional.

    - `name`: a short name for this fit, such as "Polynomial, degree 3".
    - `warnings`: sentences on what the user should not overlook; `notes`: on what was done.
    - `chosen`: the values picked for parameters that were left automatic.
    - `through_origin`: the model has no intercept, so R² is uncentred.
    - `converged`: false if an iterative fit stopped short, so that its model is not to blame.
    - `rss`: Σ weight × residual², if known. R² then shows without a pass over the rows.
    - `tables`: the model's own tables of results.
    - `interactions`: sets of predictors whose effects depend on each other, for the effect plots.
    - `reasons`: for a `chosen` parameter that the user should know about, a sentence on why.
    - `alternatives`: for such a parameter, the choices to offer, if not all suit these data.
    - `errors`: the kind of standard error. `classical_errors` has each coefficient's, if it is
      of another kind.
    - `z_tests`: each coefficient's `t_value` is a z, as no variance was estimated.
    - `estimator` ends the report's sentence "It was fitted by …", and `interval_kind` ends
      "The coefficients' 95% confidence intervals are …".
    """

    name: str = ""
    equation: Expression | None = None
    coefficients: Sequence[Coefficient] = ()
    statistics: Sequence[Statistic] = ()
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)
    through_origin: bool = False
    rss: float | None = None
    converged: bool = True
    tables: Sequence[ResultTable] = ()
    interactions: Sequence[Sequence[str]] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    alternatives: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    errors: str | None = None
    classical_errors: Sequence[float | None] = ()
    z_tests: bool = False
    estimator: str = ""
    interval_kind: str = ""


@dataclass(frozen=True, eq=False)
class Intervals:
    """The (lower, upper) bounds of predictions, for the mean response and for a new observation."""

    confidence: tuple[Array, Array] | None = None
    prediction: tuple[Array, Array] | None = None


@dataclass(frozen=True, eq=False)
class Influence:
    """Each row's leverage, the diagonal of the hat matrix, in a model that is linear in y.

    `exact_leave_one_out` promises that residual / (1 − leverage) is what a refit without the row
    would give, which is false if the fit chose its own scaling, centres or penalty from the rows.
    """

    leverage: Array
    exact_leave_one_out: bool = False
    variance_inflation: Mapping[str, float] = field(default_factory=dict)


class Model(Frozen):
    """The result of a fit. Its fields are what is saved; only `predict` is required.

    Fields may be numbers, text, arrays, other `Frozen` records, and tuples, lists or dicts of
    them. Wherever a method takes `data`, that is the data which the model was fitted to.

    A model may also define `estimates(self) -> Estimates | None`. It is not defined here, so that
    a model is free to have a field of that name.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, protected_namespaces=())

    @abstractmethod
    def predict(self, x: Array) -> Array:
        """One prediction for each row of `x`, whose columns are those of `Data.x`."""

    def predict_intervals(self, x: Array, level: float, weights: Array | None) -> Intervals:
        """Intervals that cover `level`, for new rows with these weights (None: a typical row).

        NaN bounds withhold the interval of a row that is too far from the training rows.
        """
        return Intervals()

    def predict_guides(self, x: Array) -> Mapping[str, Array]:
        """Named curves to draw, dashed, beside the fit."""
        return {}

    def summarize(self, data: Data) -> Summary:
        """Called at every slider step, so it should make no pass over the rows."""
        return Summary()

    def flag_rows(self, data: Data) -> Mapping[str, Array]:
        """Named masks of rows to ring on the fit plot."""
        return {}

    def measure_influence(self, data: Data, task: Task) -> Influence | None:
        return None

    def predict_held_out(self, data: Data, task: Task) -> Array | None:
        """Each row's prediction by a fit without it, for plots. It spares Regress five refits."""
        return None

    def measure_loss(self, y: Array, predicted: Array) -> Loss | None:
        """What the fit minimises, if not squared error, for any rows, in the target's own units."""
        return None

    def measure_residuals(self, data: Data, predicted: Array) -> Residuals | None:
        """The residuals of `predicted`, which is `predict(data.x)`, if not y − predicted."""
        return None

    def measure_spans(self, data: Data, task: Task) -> Sequence[Span]:
        """The fits that it chose among, for tests of nested models. Regress's solvers give them."""
        return ()

    def build_views(self, data: Data, task: Task) -> Sequence[View]:
        """The method's own plots, each in a tab."""
        return ()
