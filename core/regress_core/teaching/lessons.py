"""Guided lessons, read from the resources. Each step sets up an example and says what to try."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import Field

from regress_core.base import Frozen


class Claim(Frozen):
    """Something that a step `says`, in a form that the tests check against the real fit.

    `settings` and `params` are the changes that the reader is asked to make first. The `figure`
    must then lie `between` two numbers, or be so many `times` what it was before the changes, or
    be text that `contains` some words. tests/core/test_lessons.py defines the figures.
    """

    says: str
    figure: str
    between: tuple[float, float] | None = None
    times: tuple[float, float] | None = None
    contains: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    params: dict[str, Any] = Field(default_factory=dict)


class LessonStep(Frozen):
    """One page of a lesson, with the example and the fit that it sets up.

    `settings` are the example's, and `params` the method's. `tab` is the id of the tab to show:
    for one of the method's own views, "view:" and the view's id. `text` is Markdown, with the
    window's own labels in bold.
    """

    title: str
    text: str
    example: str
    method: str
    settings: dict[str, Any] = Field(default_factory=dict)
    params: dict[str, Any] = Field(default_factory=dict)
    tab: str = "fit"
    claims: tuple[Claim, ...] = ()


class Lesson(Frozen):
    """A course of steps on one subject."""

    title: str
    steps: tuple[LessonStep, ...]


@cache
def lessons() -> tuple[Lesson, ...]:
    pages = sorted(files("regress_resources").joinpath("lessons").iterdir(), key=lambda f: f.name)
    return tuple(Lesson.model_validate(tomllib.loads(p.read_text(encoding="utf-8"))) for p in pages)
