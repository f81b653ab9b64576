"""Regress from Python: `fit`, `load` and `compare`. The command line goes through these too."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from regress_core.api.arguments import (
    FilePath,
    Scheme,
    TableLike,
    detached,
    open_table,
    parse_validation,
    validated,
)
from regress_core.api.choices import check_declared, merge_roles, preset_values
from regress_core.api.ranking import Ranking
from regress_core.api.regression import Regression
from regress_core.api.stacking import Stacking, choose_sheet
from regress_core.base.errors import InputError, PluginError
from regress_core.base.task import Task
from regress_core.contract.params import parse_params
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.dataset import prepare as prepare_dataset
from regress_core.fitting.reporting import derive_from
from regress_core.fitting.run import run
from regress_core.host.guard import guarded
from regress_core.host.registry import default_registry
from regress_core.project.analysis import Analysis, Scope, default_method
from regress_core.project.gaps import GapRule
from regress_core.project.naming import named_predictors, scope_of
from regress_core.project.project import Project, Source
from regress_core.project.replicates import stack_choices
from regress_core.project.roles import Transform, WeightRule
from regress_core.project.style import FigureStyle
from regress_core.project.validation import Repeats, Validation
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack
from regress_core.sheet.table import Table
from regress_core.storage.files import load_project
from regress_core.validation.compare import analyses_for_all
from regress_core.validation.compare import compare as compare_analyses

Candidate: TypeAlias = str | tuple[str, Mapping[str, Any]]


def read(data: TableLike, *, task: Task | None = None, **read_options: Any) -> Table:
    """Read a table once, to fit it many times. `read_options` are the fields of `ReadOptions`."""
    opened = open_table(data, read_options, task or Task())
    return opened.table if opened.frame is None else _copied(opened.table)


def stack(data: TableLike, columns: Sequence[str], **read_options: Any) -> Table:
    """A table with one row for each value of these `columns`, as `fit` would stack it."""
    table = read(data, **read_options)
    return Stack.of(table, columns).apply(table)


def fit(
    data: TableLike,
    target: str | None = None,
    features: str | Sequence[str] | None = None,
    *,
    method: str | None = None,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    weights: str | None = None,
    weight_rule: WeightRule | None = None,
    sigma: str | None = None,
    sigma_x: str | None = None,
    cluster: str | None = None,
    group: str | None = None,
    roles: Mapping[str, str] | None = None,
    transforms: Mapping[str, Transform] | None = None,
    stack: Stacking = None,
    compute: Mapping[str, str] | None = None,
    where: str | None = None,
    check_labels: bool = True,
    reference: Mapping[str, str] | None = None,
    exclude: Iterable[int] = (),
    gaps: GapRule = "auto",
    derive: Mapping[str, str] | None = None,
    style: Mapping[str, Any] | None = None,
    cv: Scheme = None,
    repeats: Repeats | None = None,
    test: "TableLike | None" = None,
    task: Task | None = None,
    **read_options: Any,
) -> Regression:
    """Fit a file, a pandas frame or a mapping of columns.

    - `target`, `features`: by default the last numeric column, and the other usable ones.
    - `params`: the method's parameters, laid over those of its `preset`.
    - `weights`: a column of inverse variances; or `weight_rule`: "1/x", "1/x^2" or "1/y^2".
    - `sigma`, `sigma_x`: columns of the known standard errors of y and of x.
    - `cluster`: a column that says which rows belong together.
    - `group`: a column, for each value of which there is a fit of its own.
    - `roles`: the column for each role that the method declares.
    - `transforms`: "log", "log1p" or "sqrt", by column.
    - `stack`: columns to stack into one target. None finds replicates, and False does not.
    - `reference`: by category, the level against which its others are measured.
    - `compute`: by name, the expressions of new columns, such as "1/kelvin".
    - `where`: the condition that a row must meet, such as "dose > 0 and site == 'north'".
    - `check_labels`: False makes it only a warning if those name a label that the table lacks.
    - `exclude`: positions of rows, counted from 0, or a mask that is true for them.
    - `gaps`: "drop" or "fill" the rows with a missing predictor. By default, the method decides.
    - `derive`: by name, formulas in the coefficients, to get with errors and intervals.
    - `style`: the fields of `FigureStyle`, such as `x_axis`, which change only the picture.
    - `cv`: a number of folds, a scheme's name or the fields of a `Validation`.
    - `repeats`: whether rows with the same predictors are held out "together" or "apart".
    - `test`: a separate table to validate on.
    - `read_options`: the fields of `ReadOptions`, such as `encoding` and `sheet`.
    """
    task = task or Task()
    validation = parse_validation(cv, repeats, has_test=test is not None)
    opened = open_table(data, read_options, task.part(0, 0.2))
    test_table = None if test is None else read(test, task=task.quiet(), **read_options)
    sheet, analysis, notes = choose_sheet(
        opened.table,
        target,
        features,
        roles=merge_roles(
            roles, group=group, weights=weights, sigma=sigma, sigma_x=sigma_x, cluster=cluster
        ),
        weight_rule=weight_rule,
        transforms=transforms,
        stack=stack,
        compute=compute,
        where=where,
        check_labels=check_labels,
        reference=reference,
        exclude=exclude,
    )
    test_table = test_table and sheet.stack_alike(test_table)
    if method is None and "terms" in (params or {}):
        # A lone predictor may have several terms.
        method = default_method(sheet.table.column(analysis.roles.target), n_predictors=2)
    chosen = default_registry().method(method or analysis.method)
    check_declared(analysis.roles, [chosen])
    choices = {
        "method": chosen.id,
        "params": {**preset_values(chosen, preset), **(params or {})},
        "validation": validation or Validation(),
        "gaps": gaps,
        "derived": derive or {},
        "style": validated(FigureStyle, style or {}),
    }
    analysis = validated(Analysis, {**dict(analysis), **choices})
    notes = _without_named(notes, analysis, named_predictors(analysis, chosen, sheet.table))
    naming = chosen.naming
    if target and naming and naming.syntax == "terms" and analysis.params.get(naming.parameter):
        notes = ()  # the user named every column, so none was passed over
    fitted_by = 0.3 if validation else 1
    borrowed = opened.frame is not None
    if borrowed and (sheet.steps or analysis.where):
        sheet, borrowed = Sheet(_copied(sheet.original), sheet.steps), False
    prepare = partial(_prepare, notes=notes, borrowed=borrowed)
    result = run(analysis, sheet, task.part(0.2, fitted_by), prepare=prepare)
    for quantity in derive_from(result.fit, analysis.derived):
        if quantity.error:
            raise InputError(quantity.error)
    source = Source(opened.source, opened.options, notes=notes)
    sheet = Sheet(result.fit.dataset.table) if borrowed else sheet
    project = Project(sheet, result.analysis, source, test_table)
    regression = Regression(result, project, validation, opened.frame)
    regression.validate(task.part(fitted_by, 1))
    return regression


def load(path: FilePath, *, task: Task | None = None) -> Regression:
    """The current fit of a `.regress` project. Saving it again keeps all else in the project."""
    task = task or Task()
    project = load_project(path, task.part(0, 0.5))
    method = default_registry().method(project.analysis.method)
    with guarded(method):
        project = project.with_every_parameter({method.id: method.describe()})
    analysis, prepare = project.analysis, partial(_prepare, notes=project.source.notes)
    try:
        result = run(
            analysis, project.sheet, task.part(0.5, 1), saved=project.saved, prepare=prepare
        )
    except PluginError as error:
        raise InputError(f"The model in {Path(path).name} cannot be restored. {error}") from error
    usual = Validation(repeats=analysis.validation.repeats)
    asked_for = analysis.validation.scheme != "none" and analysis.validation != usual
    project = project.with_analysis(result.analysis)
    return Regression(
        result, replace(project, saved=None), analysis.validation if asked_for else None
    )


def compare(
    data: TableLike,
    target: str | None = None,
    features: str | Sequence[str] | None = None,
    *,
    methods: Sequence[Candidate] = (),
    weights: str | None = None,
    weight_rule: WeightRule | None = None,
    sigma: str | None = None,
    sigma_x: str | None = None,
    cluster: str | None = None,
    group: str | None = None,
    roles: Mapping[str, str] | None = None,
    transforms: Mapping[str, Transform] | None = None,
    stack: Stacking = None,
    compute: Mapping[str, str] | None = None,
    where: str | None = None,
    reference: Mapping[str, str] | None = None,
    exclude: Iterable[int] = (),
    gaps: GapRule = "auto",
    cv: Scheme = "automatic",
    repeats: Repeats | None = None,
    test: "TableLike | None" = None,
    task: Task | None = None,
    **read_options: Any,
) -> Ranking:
    """Validate `methods`, each an id or (id, params), on the same rows and folds.

    With none given, every method that suits the data is tried. The rest is as for `fit`.
    """
    task, registry = task or Task(), default_registry()
    validation = parse_validation(cv, repeats, has_test=test is not None)
    if validation is None:
        raise InputError("Methods cannot be compared without validation.")
    table = open_table(data, read_options, task.part(0, 0.05)).table
    test_table = None if test is None else read(test, task=task.quiet(), **read_options)
    sheet, shared, notes = choose_sheet(
        table,
        target,
        features,
        roles=merge_roles(
            roles, group=group, weights=weights, sigma=sigma, sigma_x=sigma_x, cluster=cluster
        ),
        weight_rule=weight_rule,
        transforms=transforms,
        stack=stack,
        compute=compute,
        where=where,
        reference=reference,
        exclude=exclude,
    )
    test_table = test_table and sheet.stack_alike(test_table)
    table = sheet.table
    notes = (*(choice.text for choice in stack_choices(sheet)), *notes)
    shared = validated(Analysis, {**dict(shared), "gaps": gaps})
    candidates = [methods] if isinstance(methods, str) else methods
    named = [("", _analysis_of(candidate, shared)) for candidate in candidates]
    beside = range(len(named))
    named = named or analyses_for_all(table, shared, registry.methods())
    check_declared(shared.roles, [registry.method(analysis.method) for _, analysis in named])
    lists = (named_predictors(each, registry.method(each.method), table) for _, each in named)
    used = list(dict.fromkeys(name for names in lists for name in names))
    scope = shared.changed(roles=shared.roles.changed(features=used)).scope()
    fills = all(scope_of(each, registry.method(each.method), table).fills for _, each in named)
    scope, notes = scope._replace(fills=fills), _without_named(notes, shared, used)
    warnings = _prepare(table, scope, task.quiet(), notes=notes).warnings
    stages = compare_analyses(
        table, named, validation, task.part(0.05, 1), test_table, beside=beside
    )
    comparison = deque(stages, maxlen=1).pop()
    if not any(entry.scores for entry in comparison.entries):
        causes = dict.fromkeys(entry.error or "" for entry in comparison.entries)
        raise InputError("\n".join(["No method could be validated.", *causes]))
    return Ranking(**vars(replace(comparison, notes=(*warnings, *comparison.notes))))


def _copied(table: Table) -> Table:
    return replace(table, columns=tuple(replace(c, values=c.values.copy()) for c in table.columns))


def _analysis_of(candidate: Candidate, shared: Analysis) -> Analysis:
    """A mistyped id or parameter is refused now, and not after the other methods have run."""
    method_id, values = (candidate, {}) if isinstance(candidate, str) else candidate
    method = default_registry().method(method_id)
    with guarded(method):
        params = parse_params(method.params, values).model_dump(mode="json", exclude_unset=True)
    return shared.changed(method=method.id, params=params)


def _without_named(
    notes: Sequence[str], analysis: Analysis, used: Sequence[str]
) -> tuple[str, ...]:
    """Less the notes on passing over a column that the terms then brought in."""
    brought = [f"“{name}”" for name in used if name not in analysis.roles.features]
    return tuple(note for note in notes if not any(name in note for name in brought))


def _prepare(
    table: Table, scope: Scope, task: Task, *, notes: Sequence[str], borrowed: bool = False
) -> Dataset:
    """With the `notes` among its warnings. A `borrowed` table shares the caller's memory."""
    dataset = prepare_dataset(table, scope, task)
    dataset = replace(dataset, warnings=(*notes, *dataset.warnings))
    return detached(dataset) if borrowed else dataset
