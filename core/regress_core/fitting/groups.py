"""Fitting each group by itself, as one method with one model.

The last column of a grouped `Data.x` holds each row's group, as a position in its labels. The
method never sees that column, and whatever asks a model about rows works on groups unchanged.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from pydantic import Field, InstanceOf, SerializeAsAny

from regress_core.base import Array
from regress_core.base.errors import InputError, PluginError
from regress_core.base.formatting import count, quoted
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.loss import Loss, Residuals
from regress_core.contract.method import Method
from regress_core.contract.model import Influence, Intervals, Model, Summary
from regress_core.contract.params import Params
from regress_core.contract.stored import StoredModel, restore_model
from regress_core.contract.tables import ResultColumn, ResultTable
from regress_core.fitting.coding import Coder
from regress_core.host import guard
from regress_core.sheet.names import unique_names
from regress_core.solvers.jobs import fits_at_once, run_jobs

T = TypeVar("T")

FEWEST_ROWS = 2
MAX_REMARKS = 8


def rows_by_group(codes: Array) -> dict[int, Array]:
    """The positions, ascending, of each code that occurs."""
    order = np.argsort(codes, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return {int(codes[run[0]]): run for run in runs if len(run)}


def ungrouped(data: Data, extent: Array | None = None) -> Data:
    """All the rows as one group, without the column that tells them apart."""
    return Data(
        np.asfortranarray(data.x[:, :-1]),
        data.y,
        data.given_weights,
        names=data.names[:-1],
        target=data.target,
        categories=data.categories[:-1],
        roles=data.roles,
        calendar=data.calendar,
        predictors=data.predictors[:-1],
        extent=extent,
    )


def split_groups(data: Data) -> dict[int, tuple[Array, Data]]:
    """Each group's positions and data. Ask through `data.cached`, which keeps their caches."""
    groups = rows_by_group(data.x[:, -1].astype(np.intp))
    extent = np.array([data.x.min(axis=0), data.x.max(axis=0)])[:, :-1]
    return {code: (rows, ungrouped(data.take(rows), extent)) for code, rows in groups.items()}


class GroupedModel(Model):
    """A model of `method` for each of the `labels`, or None and one of `errors` to say why not.

    The models are `pooled` if they share a parameter, and with it their scatter.
    """

    method: InstanceOf[Method] = Field(exclude=True)
    labels: tuple[str, ...]
    members: tuple[SerializeAsAny[InstanceOf[Model]] | None, ...]
    errors: tuple[str, ...]
    pooled: bool

    def predict(self, x: Array) -> Array:
        predicted = np.full(len(x), np.nan)
        for rows, model in self._route(x):
            predicted[rows] = guard.checked_predict(self.method, model, x[rows, :-1])
        return predicted

    def predict_intervals(self, x: Array, level: float, weights: Array | None) -> Intervals:
        """A group that has no interval gets an endless one, if another group has any."""
        bounds: dict[str, Array] = {}
        for rows, model in self._route(x):
            own_weights = None if weights is None else weights[rows]
            for name, pair in vars(
                model.predict_intervals(x[rows, :-1], level, own_weights)
            ).items():
                if pair is not None:
                    if name not in bounds:
                        bounds[name] = np.repeat([[-np.inf], [np.inf]], len(x), axis=1)
                    bounds[name][:, rows] = pair
        return Intervals(**{name: (pair[0], pair[1]) for name, pair in bounds.items()})

    def summarize(self, data: Data) -> Summary:
        """What holds for all the groups together. Their estimates are in their own summaries."""
        own = {
            self.labels[code]: guard.checked_summary(self.method, model, part)
            for code, (_, part) in data.cached(split_groups).items()
            if (model := self.members[code])
        }
        summaries, names = list(own.values()), {summary.name for summary in own.values()}
        sums = [summary.rss for summary in summaries if summary.rss is not None]
        failed = {
            label: [f"Not fitted. {error}"]
            for label, error in zip(self.labels, self.errors, strict=True)
            if error
        }
        reasons = {k: v for k, v in _agreed([each.reasons for each in summaries]).items() if v}
        notes = {
            label: [*each.notes, *(why for k, why in each.reasons.items() if k not in reasons)]
            for label, each in own.items()
        }
        return Summary(
            name=names.pop() if len(names) == 1 else "",
            statistics=summaries[0].statistics if self.pooled else (),
            tables=_joined_tables(own),
            warnings=[
                *by_groups(failed, len(self.labels)),
                *by_groups({label: each.warnings for label, each in own.items()}, len(own)),
            ],
            notes=by_groups(notes, len(own)),
            chosen=_agreed([summary.chosen for summary in summaries]),
            reasons=reasons,
            alternatives=summaries[0].alternatives,
            errors=_agreed([summary.errors for summary in summaries]),
            through_origin=all(summary.through_origin for summary in summaries),
            rss=sum(sums) if len(sums) == len(summaries) else None,
            converged=all(summary.converged for summary in summaries),
        )

    def flag_rows(self, data: Data) -> Mapping[str, Array]:
        flags: dict[str, Array] = {}
        for rows, found in self._ask(data, lambda m, d: guard.checked_flags(self.method, m, d)):
            for name, mask in found.items():
                flags.setdefault(name, np.zeros(len(data.y), dtype=bool))[rows] = mask
        return flags

    def measure_influence(self, data: Data, task: Task) -> Influence | None:
        def measure(model: Model, part: Data) -> Influence | None:
            return guard.checked_influence(self.method, model, part, task.quiet())

        leverage, exact = np.zeros(len(data.y)), not self.pooled
        for rows, found in self._ask(data, measure):
            if found is None:
                return None
            leverage[rows], exact = found.leverage, exact and found.exact_leave_one_out
        return Influence(leverage, exact)

    def measure_loss(self, y: Array, predicted: Array) -> Loss | None:
        """The first group's, so that one yardstick serves for all."""
        return next(filter(None, self.members)).measure_loss(y, predicted)

    def measure_residuals(self, data: Data, predicted: Array) -> Residuals | None:
        values, found = np.zeros(len(data.y)), None
        for code, (rows, part) in data.cached(split_groups).items():
            if model := self.members[code]:
                found = guard.checked_residuals(self.method, model, part, predicted[rows])
                if found is None:
                    return None
                values[rows] = found.values
        return found and replace(found, values=values)

    def _route(self, x: Array) -> Iterator[tuple[Array, Model]]:
        codes = np.nan_to_num(x[:, -1], nan=-1).astype(np.intp)
        for code, rows in rows_by_group(codes).items():
            if code >= 0 and (model := self.members[code]):
                yield rows, model

    def _ask(self, data: Data, question: Callable[[Model, Data], T]) -> Iterator[tuple[Array, T]]:
        for code, (rows, part) in data.cached(split_groups).items():
            if model := self.members[code]:
                yield rows, question(model, part)


@dataclass(frozen=True)
class _EachGroup:
    """The calls of a grouped method: those of `method`, for each of the `labels`."""

    method: Method
    labels: tuple[str, ...]

    def __call__(self, data: Data, params: Params, task: Task) -> GroupedModel:
        parts = {code: part for code, (_, part) in data.cached(split_groups).items()}
        found = self._fit_apart(parts, params, task, fits_at_once(self.method, data, len(parts)))
        alone = [each if isinstance(each, Model) else None for each in found.values()]
        together = any(alone) and guard.checked_shared(
            self.method, list(parts.values()), params, alone, (), task.quiet()
        )
        if together:
            found = {c: model or found[c] for c, model in zip(parts, together, strict=True)}
        outcomes = [
            found.get(code, InputError("It has no rows.")) for code in range(len(self.labels))
        ]
        refusals = [each for each in outcomes if isinstance(each, InputError)]
        if len(refusals) == len(outcomes):
            first = refusals[0]
            if first.parameter != "formula":  # which has nothing to do with the rows
                first.args = (f"No group can be fitted. In “{self.labels[0]}”: {first}",)
            raise first
        return GroupedModel(
            method=self.method,
            labels=self.labels,
            members=tuple(each if isinstance(each, Model) else None for each in outcomes),
            errors=tuple("" if isinstance(each, Model) else str(each) for each in outcomes),
            pooled=bool(together),
        )

    def _fit_apart(
        self, parts: Mapping[int, Data], params: Params, task: Task, at_once: int
    ) -> dict[int, Model | InputError]:
        """By the method's shortcut as far as that goes, and else one by one."""
        ready = {code: part for code, part in parts.items() if len(part.y) >= FEWEST_ROWS}
        found: dict[int, Model | InputError] = {}
        with suppress(InputError, PluginError):  # one by one, the group at fault will show
            models = guard.checked_each(self.method, list(ready.values()), params, task)
            found = {code: model for code, model in zip(ready, models, strict=True) if model}
        left = [code for code in parts if code not in found]
        jobs = [partial(self._fit_one, parts[code], params) for code in left]
        rest = task.part(len(found) / len(parts), 1)
        found.update(zip(left, run_jobs(jobs, rest, at_once=at_once), strict=True))
        return {code: found[code] for code in parts}

    def _fit_one(self, part: Data, params: Params, task: Task) -> Model | InputError:
        task.progress(0)
        if len(part.y) < FEWEST_ROWS:
            return InputError(
                f"A fit needs at least {FEWEST_ROWS} rows, and it has {count(len(part.y), 'row')}."
            )
        try:
            return guard.checked_fit(self.method, part, params, task)
        except InputError as error:
            return error
        except PluginError as error:
            return InputError(str(error))

    def predict_folds(
        self, data: Data, params: Params, fold_of_row: Array, task: Task
    ) -> Array | None:
        predicted = np.empty(len(data.y))
        for rows, part in data.cached(split_groups).values():
            folds = np.unique(fold_of_row[rows], return_inverse=True)[1]
            found = guard.checked_folds(self.method, part, params, folds, task.quiet())
            if found is None:
                return None
            predicted[rows] = found
        return predicted


def by_group(method: Method, group: Coder | None) -> Method:
    """`method` as it is or, with a `group`, one that fits each of its levels in that way."""
    if isinstance(method.fit, _EachGroup):
        method = method.fit.method
    if group is None:
        return method
    each = _EachGroup(method, group.levels)
    shortcut = each.predict_folds if method.predict_folds and not method.fit_shared else None
    rows = method.threads_from and method.threads_from * len(group.levels)
    return replace(method, model=GroupedModel, fit=each, predict_folds=shortcut, threads_from=rows)


def restore_groups(method: Method, stored: StoredModel) -> GroupedModel:
    """`method` is that of each group."""
    members = [
        None if fields is None else restore_model(method.model, replace(stored, fields=fields))
        for fields in stored.fields.get("members", ())
    ]
    return GroupedModel.model_validate({**stored.fields, "method": method, "members": members})


def by_groups(sentences: Mapping[str, Sequence[str]], n_groups: int) -> list[str]:
    """Each sentence once, after the groups of which it is said, unless that is all of them."""
    said: dict[str, list[str]] = {}
    for label, own in sentences.items():
        for sentence in own:
            said.setdefault(sentence, []).append(label)
    lines = [
        sentence if len(labels) == n_groups else f"{quoted(labels)}: {sentence}"
        for sentence, labels in said.items()
    ]
    if len(lines) > MAX_REMARKS:
        lines[MAX_REMARKS:] = [f"And {len(lines) - MAX_REMARKS:,} more of the kind."]
    return lines


def _joined_tables(summaries: Mapping[str, Summary]) -> list[ResultTable]:
    """The groups' tables of each id as one, whose rows are named by their group too."""
    by_id: dict[str, dict[str, ResultTable]] = {}
    for label, summary in summaries.items():
        for table in summary.tables:
            by_id.setdefault(table.id, {})[label] = table
    joined = []
    for tables in by_id.values():
        columns = {c.key: c for table in tables.values() for c in table.columns}
        key = unique_names([*columns, "group"])[-1]
        joined.append(
            replace(
                next(iter(tables.values())),
                columns=(ResultColumn(key, "Group", "text"), *columns.values()),
                rows=[{**row, key: label} for label, table in tables.items() for row in table.rows],
                caption=_agreed([table.caption for table in tables.values()]) or "",
            )
        )
    return joined


def _agreed(values: Sequence[Any]) -> Any:
    """What all of `values` have in common, in their own shape, with None where they differ."""
    first = values[0]
    if all(isinstance(value, Mapping) for value in values):
        return {key: _agreed([value.get(key) for value in values]) for key in first}
    if all(isinstance(value, list | tuple) and len(value) == len(first) for value in values):
        return [_agreed(each) for each in zip(*values, strict=True)]
    return first if all(value == first for value in values) else None
