"""A fit by group, seen as one ordinary fit for each group."""

from dataclasses import replace

import numpy as np

from regress_core.base import Array
from regress_core.base.errors import InputError
from regress_core.base.formatting import quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.role import SIGMA_X
from regress_core.fitting.coding import Coder, Coding
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.fit import Fit
from regress_core.fitting.groups import GroupedModel, split_groups
from regress_core.fitting.used_rows import RowCounts
from regress_core.host.guard import checked_estimates
from regress_core.sheet.rows import RowSet


def members_of(fit: Fit) -> dict[str, Fit]:
    """By label, the fit of each group that has one. It is empty for a fit without groups."""
    return fit.answer(_split, Task()) if isinstance(fit.model, GroupedModel) else {}


def own_fits(fit: Fit) -> list[Fit]:
    """The fit of each group that has one or, without groups, `fit` alone."""
    return list(members_of(fit).values()) or [fit]


def member_called(fit: Fit, label: str | None) -> Fit:
    """The fit of the group with this `label` or, without groups, `fit` itself."""
    members = members_of(fit)
    if label is None and not members:
        return fit
    if label in members:
        return members[label]
    if not members:
        raise InputError(f"There is no group “{label}”: this fit has no groups.")
    problem = "Name a group" if label is None else f"There is no fit for the group “{label}”"
    raise InputError(f"{problem}. There are fits for {quoted(list(members), limit=20)}.")


def is_least_squares(fit: Fit) -> bool:
    """Whether it minimised its sum of squares, as tests that compare such sums assume."""
    if fit.summary.rss is None or SIGMA_X.name in fit.dataset.data.roles:
        return False
    found = (checked_estimates(m.method, m.model) for m in own_fits(fit))
    return any(each and each.log_likelihood is not None for each in found)


def count_parameters(fit: Fit) -> int | None:
    """How many values were fitted, with a shared one counted once; None if that is unknown."""
    found = [checked_estimates(each.method, each.model) for each in own_fits(fit)]
    estimates = [each for each in found if each and each.covariance is not None]
    if len(estimates) < len(found) or any(each.undetermined for each in estimates):
        return None
    if isinstance(fit.model, GroupedModel) and fit.model.pooled:
        figures = (zip(e.names, e.values, e.std_errors(), strict=True) for e in estimates)
        return len({(name, value) for own in figures for name, value, error in own if error})
    return sum(int(np.count_nonzero(each.std_errors())) for each in estimates)


def _split(fit: Fit, _: Task) -> dict[str, Fit]:
    model, dataset = fit.model, fit.dataset
    assert isinstance(model, GroupedModel)
    return {
        model.labels[code]: Fit(_part(dataset, rows, data), model.method, fit.params, member)
        for code, (rows, data) in dataset.data.cached(split_groups).items()
        if (member := model.members[code])
    }


def _part(dataset: Dataset, positions: Array, data: Data) -> Dataset:
    """One group's rows. Levels and dates are coded as in all groups, so that terms compare."""
    table, rows = dataset.table, dataset.rows[positions]

    def narrowed(coder: Coder) -> Coder:
        if coder.kind != "number":
            return coder
        values = coder.filled(coder.read(table, rows))
        return coder.model_copy(update={"low": float(values.min()), "high": float(values.max())})

    coding, scope = dataset.coding, dataset.scope
    return replace(
        dataset,
        scope=scope.without_groups()._replace(excluded=RowSet(), where=""),
        coding=Coding(
            target=narrowed(coding.target), features=tuple(map(narrowed, coding.predictors))
        ),
        data=data,
        observed=dataset.observed[positions],
        selection=rows,
        counts=RowCounts(len(rows), len(rows)),
        warnings=(),
    )
