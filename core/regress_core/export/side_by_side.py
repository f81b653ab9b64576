"""The layout of models side by side, and of the tests between them."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from regress_core.base.formatting import format_spread, format_statistic
from regress_core.base.term_order import in_level_order
from regress_core.contract.model import Coefficient
from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.validation.comparison import Beside, Comparison

CAPTION = "Estimate ± standard error, on the rows that all the models can use."
LONG_NAME = 40
_TEST_COLUMNS = (
    ResultColumn("model", "Nested models", "text"),
    ResultColumn("test", "Test", "text", "Wald's test uses the larger model's standard errors."),
    ResultColumn("statistic", "F or χ²", "test_statistic", "F if there is a residual df."),
    ResultColumn("df", "df", "count", "How many parameters the larger model adds."),
    ResultColumn("residual_df", "Residual df", "count", minor=True),
    ResultColumn("p_value", "p", "p_value", "A small p says that the larger model is needed."),
)


def side_by_side_tables(comparison: Comparison) -> list[ResultTable]:
    """The estimates and then the tests, or nothing unless two chosen models have been fitted."""
    if len(comparison.side_by_side) < 2:
        return []
    return [_estimate_table(comparison), _test_table(comparison)]


def _estimate_table(comparison: Comparison) -> ResultTable:
    columns = [ResultColumn("term", "", "text")]
    about: dict[str, dict[str, Any]] = {"n": {}}
    terms: dict[str, dict[str, Any]] = {}
    kinds = {model.particulars.errors for model in comparison.side_by_side} - {None}
    for place, model in enumerate(comparison.side_by_side):
        key, fit = str(place), model.particulars
        heading = _heading(comparison.side_by_side, place)
        columns.append(ResultColumn(key, heading, description=model.name))
        about["n"][key] = ResultCell(fit.n_rows, f"{fit.n_rows:,}")
        for each in fit.statistics:
            text = format_statistic(each.key, each.value)
            if each.key == "aicc" and each.value is not None:  # only its differences count
                text = f"{each.value:,.1f}".replace("-", "−")
            about.setdefault(each.title, {})[key] = ResultCell(each.value, text, each.description)
        if kinds - {"classical"}:
            about.setdefault("Standard errors", {})[key] = ResultCell(fit.errors, fit.errors or "")
        for term, coefficient in in_level_order(fit.coefficients.items(), itemgetter(0)):
            terms.setdefault(term, {})[key] = _estimate(coefficient)
    blank = {column.key: ResultCell(None, "") for column in columns}
    rows = [blank | cells | {"term": name} for name, cells in (*about.items(), *terms.items())]
    return ResultTable("side_by_side", "Side by side", columns, rows, CAPTION)


def _heading(models: Sequence[Beside], place: int) -> str:
    """A name that goes on from an earlier one is short: "(3) = (2) + tenure^2"."""
    name, headings = models[place].name, _headings_by_terms(models, place)
    for number, earlier in enumerate((each.name for each in models[:place]), 1):
        cuts = [index for index, sign in enumerate(f"{earlier},") if sign == ","]
        for start, end in ((earlier[:cut], earlier[cut:]) for cut in cuts):
            if name.startswith((f"{start} + ", f"{start}, ")) and name.endswith(end):
                added = name.removeprefix(start).removesuffix(end).removeprefix(",")
                headings += [f"({place + 1}) = ({number}){added}"] * bool(added)
    return min(headings, key=len, default=f"({place + 1}) {name}")


def _headings_by_terms(models: Sequence[Beside], place: int) -> list[str]:
    """A long name would be cut short, so it gives way to what the model adds to a nested one."""
    model, test = models[place], models[place].test
    if len(model.name) <= LONG_NAME or test is None or test.reason:
        return []
    own, smaller = model.particulars.coefficients, models[test.against].particulars.coefficients
    added = " + ".join(term for term in own if term not in smaller)
    adds_a_little = smaller.keys() < own.keys() and len(added) <= LONG_NAME
    return [f"({place + 1}) = ({test.against + 1}) + {added}"] * adds_a_little


def _estimate(row: Coefficient) -> ResultCell:
    exact = f"{row.estimate!r} ± {row.std_error!r}" if row.std_error else repr(row.estimate)
    return ResultCell(exact, format_spread(row.estimate, row.std_error), exact)


def _test_table(comparison: Comparison) -> ResultTable:
    rows = []
    for number, model in enumerate(comparison.side_by_side, 1):
        if test := model.test:
            row = vars(test) | {"model": f"({number}) against ({test.against + 1})"}
            if test.reason:
                row["test"] = ResultCell(None, test.reason, test.reason, wide=True)
            rows.append(row)
    return ResultTable("nested_tests", "Tests of nested models", _TEST_COLUMNS, rows)
