"""A sheet and its analyses: what a window holds, and what a `.regress` file saves."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from regress_core.base import Unsaved
from regress_core.contract.method import MethodInfo
from regress_core.contract.stored import StoredModel
from regress_core.project.analysis import Analysis, Setup
from regress_core.sheet.options import ReadOptions
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Table


@dataclass(frozen=True, eq=False)
class Pin:
    """An analysis with a name and its stored model, which needs no plugin's code to be kept.

    With no `model`, it is fitted again when needed. `features` are the predictors that the model
    was given; if empty, those of the analysis.
    """

    name: str
    analysis: Analysis
    method_version: str
    model: StoredModel | None
    features: tuple[str, ...] = ()

    @property
    def setup(self) -> Setup:
        """That which `model` was fitted with."""
        return self.analysis.setup


@dataclass(frozen=True, eq=False)
class Source:
    """Where a table came from, so that it can be read or generated again.

    `origin` is a file's path or pasted text, and `options` are those that the user gave for it.
    `example` is the id of a generated one. `notes` say which columns were passed over.
    """

    origin: Path | str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    example: Unsaved[str | None] = None
    example_settings: Unsaved[Mapping[str, Any]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def path(self) -> Path | None:
        return self.origin if isinstance(self.origin, Path) else None


@dataclass(frozen=True)
class Project:
    """One sheet, the analysis in hand and the pinned ones, as plain data.

    `saved` is the model that came with the file, which stands in for a refit of the same setup.
    `params_by_method` keeps the settings of the methods that are not now chosen.
    """

    sheet: Sheet
    analysis: Analysis
    source: Source = field(default_factory=Source)
    test_table: Table | None = None
    saved: Pin | None = None
    pinned: tuple[Pin, ...] = ()
    params_by_method: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def table(self) -> Table:
        return self.sheet.table

    def has_data_of(self, other: "Project") -> bool:
        """Whether the two have the same tables and stored models, which are slow to send."""
        mine, theirs = ((p.sheet, p.test_table, p.saved, p.pinned) for p in (self, other))
        return mine == theirs

    def with_sheet(self, sheet: Sheet) -> "Project":
        """With other data, of which no stored model is a fit: pins will be fitted again."""
        if sheet == self.sheet:
            return self
        pinned = tuple(replace(pin, model=None) if pin.model else pin for pin in self.pinned)
        return replace(self, sheet=sheet, saved=None, pinned=pinned)

    def with_analysis(self, analysis: Analysis) -> "Project":
        others = {**self.params_by_method, self.analysis.method: self.analysis.params}
        others.pop(analysis.method, None)
        return replace(self, analysis=analysis, params_by_method=others)

    def with_choices(self, **changes: Any) -> "Project":
        """With these fields of the analysis changed."""
        return self.with_analysis(self.analysis.changed(**changes))

    def with_roles(self, **changes: Any) -> "Project":
        return self.with_choices(roles=self.analysis.roles.changed(**changes))

    def with_method(self, method: str) -> "Project":
        """With the parameters that it last had."""
        if method == self.analysis.method:
            return self
        return self.with_choices(method=method, params=self.params_by_method.get(method, {}))

    def with_model(self, current: Pin | None, installed: Collection[str] = ()) -> "Project":
        """Ready to be saved, with the `current` fit if there is one.

        A model whose plugin is missing cannot be made again, so once replaced it is kept as a pin.
        """
        saved, pinned = self.saved, self.pinned
        if saved and saved.setup == self.analysis.setup:
            current = current or saved
        elif saved and saved.analysis.method not in installed:
            pinned += (saved,)
        return replace(self, saved=current, pinned=pinned)

    def with_every_parameter(self, methods: Mapping[str, MethodInfo]) -> "Project":
        """With today's defaults written in, so that a later change of default alters nothing.

        A parameter that another version of a method saved, and this one lacks, is dropped.
        """

        def complete(analysis: Analysis, version: str | None) -> Analysis:
            method = methods.get(analysis.method)
            if method is None or method.defaults.keys() == analysis.params.keys():
                return analysis
            params = {**method.defaults, **analysis.params}
            if version not in (None, method.version):
                params = {name: params[name] for name in method.defaults}
            return analysis if params == analysis.params else analysis.changed(params=params)

        def complete_pin(pin: Pin) -> Pin:
            analysis = complete(pin.analysis, pin.method_version)
            return pin if analysis is pin.analysis else replace(pin, analysis=analysis)

        saved = self.saved
        version = saved.method_version if saved and saved.setup == self.analysis.setup else None
        return replace(
            self,
            analysis=complete(self.analysis, version),
            saved=saved and complete_pin(saved),
            pinned=tuple(map(complete_pin, self.pinned)),
        )
