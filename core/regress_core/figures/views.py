"""The ways to look at a fit, which depend on its predictors."""

from dataclasses import dataclass
from typing import Literal

from regress_core.fitting.coding import Coder, Coding

MAX_LEVEL_CURVES = 8  # one for each colour of the palette


@dataclass(frozen=True)
class FitView:
    """One way to draw a fit.

    `along` is the predictor on the x axis. `across` is a surface's y axis, or the category
    that has a curve for each level. An "agreement" has neither: it is actual against predicted.
    """

    key: str
    title: str
    kind: Literal["curve", "effect", "levels", "surface", "agreement"]
    along: Coder | None = None
    across: Coder | None = None

    @property
    def points_follow_fit(self) -> bool:
        """Whether the rows are drawn where the fit puts them, rather than as they were measured."""
        return self.kind in ("effect", "agreement")

    @property
    def points_label(self) -> str:
        return "Partial residuals" if self.kind == "effect" else ""


def list_views(coding: Coding) -> list[FitView]:
    """The views that suit these predictors, the default first."""
    features = coding.features
    agreement = FitView("agreement", "Actual against predicted", "agreement")
    if group := coding.group:
        curves = FitView("levels", f"A curve for each {group.name}", "levels", features[0], group)
        return [curves, agreement] if len(coding.predictors) == 1 else [agreement]
    if len(features) == 1:
        return [FitView("curve", "Fitted curve", "curve", features[0]), agreement]
    effects = [FitView(f"effect:{c.name}", f"Effect of {c.name}", "effect", c) for c in features]
    return [*_views_of_a_pair(coding), agreement, *effects]


def choose_view(coding: Coding, key: str | None) -> FitView:
    """The view with this key or, if these predictors have none, the default."""
    views = list_views(coding)
    return next((view for view in views if view.key == key), views[0])


def _views_of_a_pair(coding: Coding) -> list[FitView]:
    numbers = [coder for coder in coding.features if coder.kind != "category"]
    categories = [coder for coder in coding.features if coder.kind == "category"]
    match numbers, categories:
        case [first, second], [] if first.low < first.high and second.low < second.high:
            return [FitView("surface", "Fitted surface", "surface", first, second)]
        case [number], [category] if len(category.levels) <= MAX_LEVEL_CURVES:
            title = f"A curve for each {category.name}"
            return [FitView("levels", title, "levels", number, category)]
    return []
