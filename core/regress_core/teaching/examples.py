"""The built-in examples: a generated table, and the analysis that it opens with."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from regress_core.contract.params import Params, param, parse_params
from regress_core.contract.role import GROUP
from regress_core.project.analysis import Analysis
from regress_core.project.project import Project, Source
from regress_core.project.roles import Roles
from regress_core.project.validation import Validation
from regress_core.sheet.sheet import Sheet
from regress_core.sheet.table import Table
from regress_core.teaching.generators import GENERATORS


class ExampleSettings(Params):
    """What the user can change about an example."""

    size: int = param(
        20,
        ge=4,
        le=1_000_000,
        log=True,
        slider=(5, 100_000),
        title="Size",
        description="How many rows to generate. A grid takes the nearest square number.",
    )
    noise: float = param(
        1.0,
        ge=0,
        le=1e6,
        log=True,
        slider=(0.001, 100),
        title="Noise",
        description="How much random scatter is added to the target.",
    )
    seed: int = param(
        0,
        ge=0,
        slider=(0, 50),
        title="Seed",
        description="Each seed draws different scatter; the same seed always draws the same.",
    )


@dataclass(frozen=True)
class Example:
    """A generated table, and the method to show on it.

    With a `test_size` it has a test table too. One that is not `listed` is for the lessons.
    """

    id: str
    title: str
    description: str
    size: int
    noise: float
    method: str
    params: Mapping[str, Any] = field(default_factory=dict)
    test_size: int = 0
    test_title: str = ""
    listed: bool = True
    group: str = ""

    def settings(self, changes: Mapping[str, Any] | None = None) -> ExampleSettings:
        return parse_params(
            ExampleSettings, {"size": self.size, "noise": self.noise, **(changes or {})}
        )

    def generate(self, settings: ExampleSettings) -> tuple[Table, Table | None]:
        """The table, whose last column is the target, and a test table if the example has one."""
        rng = np.random.default_rng(settings.seed)
        columns = GENERATORS[self.id]
        table = Table(f"{self.title} (synthetic)", columns(settings.size, settings.noise, rng))
        if not self.test_size:
            return table, None
        return table, Table(self.test_title, columns(self.test_size, settings.noise, rng))

    def open(self, changes: Mapping[str, Any] | None = None) -> Project:
        """With these `changes` to its settings."""
        settings = self.settings(changes)
        table, test_table = self.generate(settings)
        roles = Roles(target=table.names[-1], features=table.names[:-1])
        analysis = Analysis(
            roles=roles.assign(GROUP.name, self.group),
            method=self.method,
            params=dict(self.params),
            validation=Validation(scheme="test-table") if test_table else Validation(),
        )
        source = Source(example=self.id, example_settings=dict(settings))
        return Project(Sheet(table), analysis, source, test_table)


@cache
def examples() -> Mapping[str, Example]:
    text = files("regress_resources").joinpath("examples.toml").read_text(encoding="utf-8")
    return {key: Example(key, **fields) for key, fields in tomllib.loads(text).items()}


def listed_examples() -> list[Example]:
    return [example for example in examples().values() if example.listed]
