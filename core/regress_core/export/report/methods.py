"""The methods paragraph, written from the analysis and from what its model says of itself."""

from collections.abc import Callable, Iterator
from importlib.metadata import version

from regress_core.base.formatting import count, listing, quoted
from regress_core.contract.method import MethodInfo
from regress_core.contract.model import Summary
from regress_core.contract.role import CLUSTER, GROUP, SIGMA, SIGMA_X, WEIGHTS
from regress_core.fitting.report import Report
from regress_core.project.roles import TRANSFORM_LABELS, Roles
from regress_core.validation.validate import Validated

MOST_NAMED = 12
MOST_KINDS = 4

_ERRORS = {
    "classical": "classical (model-based)",
    "hc3": "robust to uneven scatter (HC3)",
    "serial": "corrected for AR(1) serial correlation",
    "cluster": "robust to clustering (CR1)",
    "known": "from the known σ, not rescaled by the scatter",
}
_RULES = {
    "1/x": "1/x, where x is “{x}”",
    "1/x^2": "1/x², where x is “{x}”",
    "1/y^2": "1/y² of the fitted y, found by iteration",
    "1/observed^2": "1/y² of the observed y",
}


def regress_version() -> str:
    return version("regress-gui")


def write_methods(report: Report, method: MethodInfo, validated: Validated | None) -> str:
    """It claims nothing for a model that does not say how it was fitted."""
    software = (
        f"The software was Regress {regress_version()}, with version {method.version} of its "
        f"method “{method.title}”."
    )
    return " ".join([describe_fit(report, method), _validation(report, validated), software])


def describe_fit(report: Report, method: MethodInfo) -> str:
    """The part of the paragraph that is about the model alone."""
    estimator = _of_groups(report, lambda own: own.estimator or f"the method “{method.title}”")
    sentences = [
        _model(report),
        *_terms(report, method),
        f"It was fitted by {estimator}.",
        *_filling(report),
        _weights(report.roles),
        *_other_roles(report.roles),
        *_uncertainty(report),
    ]
    if not report.summary.converged:
        sentences.append("The fit did not converge.")
    return " ".join(sentences)


def _model(report: Report) -> str:
    roles, counts = report.roles, report.counts

    def name(column: str) -> str:
        transform = roles.transforms.get(column)
        return (TRANSFORM_LABELS[transform] if transform else "{}").format(f"“{column}”")

    predictors = listing([name(coder.name) for coder in report.coding.predictors], MOST_NAMED)
    parts = [f"The model of {name(roles.target)} on {predictors}"]
    if report.summary.name and "…" not in report.summary.name:
        parts.append(f"({report.summary.name})")
    parts.append(f"rests on {str(counts).replace(' used', '')}")
    text = " ".join(parts)
    if where := report.analysis.where:
        text += f", after the filter {where}"
    if group := report.coding.group:
        fitted = sum(each.report is not None for each in report.groups)
        text += f", with a fit for each of {count(fitted, 'level')} of “{group.name}”"
    return f"{text}."


def _terms(report: Report, method: MethodInfo) -> Iterator[str]:
    """In full, where the model's name has no room for them."""
    if method.naming and method.naming.syntax == "terms":
        terms = " ".join(report.analysis.params.get(method.naming.parameter, "").split())
        if terms not in report.summary.name:
            yield f"Its terms were {terms}."


def _other_roles(roles: Roles) -> Iterator[str]:
    for role, column in roles.others.items():
        if role not in (GROUP.name, WEIGHTS.name, SIGMA.name):
            title = SIGMA_X.title if role == SIGMA_X.name else role.replace("_", " ")
            yield f"Each row's {title} was given by “{column}”."


def _filling(report: Report) -> Iterator[str]:
    if filled := [coder.name for coder in report.coding.predictors if coder.has_gaps]:
        yield (
            f"Gaps in {quoted(filled, MOST_NAMED)} were marked by an indicator and, in a "
            "numeric column, filled with its median."
        )


def _weights(roles: Roles) -> str:
    if roles.weights:
        return f"Rows were weighted by “{roles.weights}”."
    if roles.weight_rule:
        return f"Rows were weighted by {_RULES[roles.weight_rule].format(x=roles.features[0])}."
    if roles.sigma:
        return f"Rows were weighted by 1/σ², with σ from “{roles.sigma}”."
    return "No weights were given."


def _uncertainty(report: Report) -> Iterator[str]:
    unsaid = "of a kind that the method does not state"

    def errors(own: Summary) -> str:
        if all(row.std_error is None for row in own.coefficients):
            return ""
        kind = _ERRORS.get(own.errors or "", own.errors) or unsaid
        return kind + ", as chosen automatically" * ("errors" in own.reasons)

    def intervals(own: Summary) -> str:
        has_any = any((row.lower, row.upper) != (None, None) for row in own.coefficients)
        return (own.interval_kind or unsaid) if has_any else ""

    kind_of_error, kind_of_interval = _of_groups(report, errors), _of_groups(report, intervals)
    if kind_of_error:
        yield f"Standard errors are {kind_of_error}."
    if kind_of_interval:
        yield f"The coefficients' 95% confidence intervals are {kind_of_interval}."
    if not (kind_of_error or kind_of_interval) and any(
        own.summary.coefficients for own in report.own_reports.values()
    ):
        yield "The coefficients have no standard errors or confidence intervals."
    derived = (each.figures for own in report.own_reports.values() for each in own.derived)
    if any(figures and figures.std_error for figures in derived):
        yield (
            "A derived quantity's error is by the delta method, and so is its interval unless "
            "that follows from a single coefficient's."
        )


def _of_groups(report: Report, describe: Callable[[Summary], str]) -> str:
    """What is said of the fit or, where its groups differ, of which."""
    fits, labels = report.own_reports, dict[str, list[str]]()
    for label, own in fits.items():
        if text := describe(own.summary):
            labels.setdefault(text, []).append(label)
    if [len(each) for each in labels.values()] == [len(fits)]:
        return next(iter(labels))
    parts = [f"{text}, for {quoted(each)}" for text, each in labels.items()]
    if len(parts) > MOST_KINDS:
        return f"{parts[0]}, and by other settings for other groups"
    return "; and ".join(parts)


def _validation(report: Report, validated: Validated | None) -> str:
    if validated is None:
        return "The model was not validated on held-out rows."
    seed, rows = f"seed {report.analysis.validation.seed}", count(validated.n_rows, "row")
    match validated.scheme:
        case "test-table":
            return f"The error on new rows was measured on {rows} of a separate test file."
        case "holdout":
            how = f"a {validated.label} ({seed})"
        case "k-fold":
            how = f"{validated.label} cross-validation ({seed})"
        case _:
            how = f"{validated.label.lower()} cross-validation"
    if cluster := report.roles.others.get(CLUSTER.name):
        parted = any(choice.id == CLUSTER.name for choice in validated.choices)
        how += f", within each “{cluster}”" if parted else f", with each “{cluster}” held out whole"
    how += "".join(f", with replicates {c.value}" for c in validated.choices if c.id == "repeats")
    return f"The error on new rows was estimated by {how}."
