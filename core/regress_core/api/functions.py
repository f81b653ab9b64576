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
    copied,
    detached,
    read,
    validated,
)
from regress_core.api.choices import Names, start_project
from regress_core.api.method_choice import (
    check_declared,
    method_for,
    notes_for,
    predictors_of,
    preset_values,
    takes_trials,
)
from regress_core.api.ranking import Ranking
from regress_core.api.regression import Regression
from regress_core.base.errors import InputError, PluginError
from regress_core.base.task import Task
from regress_core.contract.params import parse_params
from regress_core.fitting.dataset import Dataset
from regress_core.fitting.dataset import prepare as prepare_dataset
from regress_core.fitting.reporting import derive_from
from regress_core.fitting.run import run
from regress_core.host.guard import guarded
from regress_core.host.registry import default_registry
from regress_core.project.analysis import Analysis, Scope
from regress_core.project.naming import scope_of
from regress_core.project.project import Project
from regress_core.project.replicates import stack_choices
from regress_core.project.style import FigureStyle
from regress_core.project.validation import Validation
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.stacking import Stack
from regress_core.sheet.table import Table
from regress_core.storage.files import load_project
from regress_core.validation.compare import analyses_for_all
from regress_core.validation.compare import compare as compare_analyses
from regress_core.validation.entrants import NOT_SHARED

Candidate: TypeAlias = str | tuple[str, Mapping[str, Any]]


def stack(data: TableLike, columns: Iterable[str], **read_options: Any) -> Table:
    """A table with one row for each value of these `columns`, as `fit` would stack it."""
    table = read(data, **read_options)
    return Stack.of(table, [str(name) for name in columns]).apply(table)


def fit(
    data: TableLike,
    target: str | None = None,
    features: Names | None = None,
    *,
    method: str | None = None,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    derive: Mapping[str, str] | None = None,
    style: Mapping[str, Any] | None = None,
    task: Task | None = None,
    **options: Any,
) -> Regression:
    """Fit a file, a pandas frame or a mapping of columns.

    - `target`, `features`: by default the last numeric column, and the other usable ones.
    - `params`: the method's parameters, laid over those of its `preset`.
    - `derive`: by name, formulas in the coefficients, to get with errors and intervals.
    - `style`: the fields of `FigureStyle`, such as `x_axis`, which change only the picture.

    The `options`, which `compare` takes too, are these:

    - `weights`: a column of inverse variances; or `weight_rule`, which is "1/x", "1/x^2",
      "1/y^2" or "1/observed^2".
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
    - `cv`: a number of folds, a scheme's name or the fields of a `Validation`.
    - `repeats`: whether rows with the same predictors are held out "together" or "apart".
    - `test`: a separate table to validate on.
    - The fields of `ReadOptions`, such as `encoding` and `sheet`.
    """
    task, params = task or Task(), params or {}
    reading, seeks_trials = task.part(0, 0.2), takes_trials(method, params)
    project, validation, frame = start_project(
        data, target, features, reading, seeks_trials, **options
    )
    chosen = default_registry().method(method) if method else method_for(project, params)
    check_declared(project.analysis.roles, [chosen])
    choices = {
        "method": chosen.id,
        "params": {**preset_values(chosen, preset), **params},
        "derived": derive or {},
        "style": validated(FigureStyle, style or {}),
    }
    analysis = validated(Analysis, {**dict(project.analysis), **choices})
    notes = notes_for(project, [analysis], has_target=target is not None)
    sheet, borrowed, fitted_by = project.sheet, frame is not None, 0.3 if validation else 1
    if borrowed and (sheet.steps or analysis.where):
        sheet, borrowed = Sheet(copied(sheet.original), sheet.steps), False
    prepare = partial(_prepare, notes=notes, borrowed=borrowed)
    result = run(analysis, sheet, task.part(0.2, fitted_by), prepare=prepare)
    for quantity in derive_from(result.fit, analysis.derived):
        if quantity.error:
            raise InputError(quantity.error)
    sheet = Sheet(result.fit.dataset.table) if borrowed else sheet
    source = replace(project.source, notes=notes)
    project = replace(project, sheet=sheet, analysis=result.analysis, source=source)
    regression = Regression(result, project, validation, frame)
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
    features: Names | None = None,
    *,
    methods: Sequence[Candidate] = (),
    cv: Scheme = "automatic",
    task: Task | None = None,
    **options: Any,
) -> Ranking:
    """Validate `methods`, each an id or (id, params), on the same rows and folds.

    With none given, every method that suits the data is tried. The rest is as for `fit`.
    """
    task, registry = task or Task(), default_registry()
    reading = task.part(0, 0.05)
    candidates = [methods] if isinstance(methods, str) else methods
    asked = [(each, {}) if isinstance(each, str) else each for each in candidates]
    seeks_trials = all(takes_trials(*each) for each in asked)
    project, validation, _ = start_project(
        data, target, features, reading, seeks_trials, cv=cv, **options
    )
    if validation is None:
        raise InputError("Methods cannot be compared without validation.")
    table, shared = project.table, project.analysis
    named = [("", _analysis_of(*each, shared)) for each in asked]
    beside = range(len(named))
    named = named or analyses_for_all(table, shared, registry.methods())
    analyses = [analysis for _, analysis in named]
    check_declared(shared.roles, [registry.method(each.method) for each in analyses])
    notes = [choice.text for choice in stack_choices(project.sheet)]
    notes += notes_for(project, analyses, has_target=target is not None)
    notes += _warnings_on_data(project, analyses, task.quiet())
    stages = compare_analyses(
        table, named, validation, task.part(0.05, 1), project.test_table, beside=beside
    )
    comparison = deque(stages, maxlen=1).pop()
    if not any(entry.scores for entry in comparison.entries):
        causes = dict.fromkeys(entry.error or "" for entry in comparison.entries)
        raise InputError("\n".join(["No method could be validated.", *causes]))
    notes += [note for note in comparison.notes if not note.endswith(NOT_SHARED)]  # said above
    return Ranking(**vars(replace(comparison, notes=tuple(notes))))


def _warnings_on_data(project: Project, analyses: Sequence[Analysis], task: Task) -> list[str]:
    """Gaps cost rows only in the predictors of the models that do not fill them."""
    table, shared, method = project.table, project.analysis, default_registry().method
    strict = [each for each in analyses if not scope_of(each, method(each.method), table).fills]
    roles = shared.roles.changed(features=predictors_of(project, strict or analyses))
    scope = shared.changed(roles=roles).scope()._replace(fills=not strict)
    on_columns = (w for c in predictors_of(project, analyses) for w in table.column(c).warnings)
    return list(dict.fromkeys([*prepare_dataset(table, scope, task).warnings, *on_columns]))


def _analysis_of(method_id: str, values: Mapping[str, Any], shared: Analysis) -> Analysis:
    """A mistyped id or parameter is refused now, and not after the other methods have run."""
    method = default_registry().method(method_id)
    with guarded(method):
        params = parse_params(method.params, values).model_dump(mode="json", exclude_unset=True)
    return shared.changed(method=method.id, params=params)


def _prepare(
    table: Table, scope: Scope, task: Task, *, notes: Sequence[str], borrowed: bool = False
) -> Dataset:
    """With the `notes` among its warnings. A `borrowed` table shares the caller's memory."""
    dataset = prepare_dataset(table, scope, task)
    dataset = replace(dataset, warnings=(*notes, *dataset.warnings))
    return detached(dataset) if borrowed else dataset
