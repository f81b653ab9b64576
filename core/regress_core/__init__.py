"""Regress without its window: the Python interface, and everything that a plugin needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regress_core.base import Array, Frozen
from regress_core.errors import Cancelled, InputError, PluginError, RegressError
from regress_core.expression import Expression, Number, Variable, call, total
from regress_core.plugin.data import Data
from regress_core.plugin.method import Accepts, Method, hookimpl
from regress_core.plugin.model import Coefficient, Influence, Intervals, Model, Statistic, Summary
from regress_core.plugin.params import Params, param
from regress_core.plugin.task import Task
from regress_core.plugin.views import (
    NEUTRAL,
    Axis,
    Band,
    Bars,
    Line,
    MovingLine,
    Plot,
    Points,
    Rule,
    Surface,
    Trail,
    View,
)

if TYPE_CHECKING:
    from regress_core.api import compare, fit, load, read
    from regress_core.evaluation.folds import Validation
    from regress_core.project import load_project
    from regress_core.result import FitResult

# Imported on first use, as neither the window's start nor a plugin needs them.
_LAZY = {
    **dict.fromkeys(("compare", "fit", "load", "read"), "regress_core.api"),
    "FitResult": "regress_core.result",
    "Validation": "regress_core.evaluation.folds",
    "load_project": "regress_core.project",
}

__all__ = [
    "NEUTRAL",
    "Accepts",
    "Array",
    "Axis",
    "Band",
    "Bars",
    "Cancelled",
    "Coefficient",
    "Data",
    "Expression",
    "FitResult",
    "Frozen",
    "Influence",
    "InputError",
    "Intervals",
    "Line",
    "Method",
    "Model",
    "MovingLine",
    "Number",
    "Params",
    "Plot",
    "PluginError",
    "Points",
    "RegressError",
    "Rule",
    "Statistic",
    "Summary",
    "Surface",
    "Task",
    "Trail",
    "Validation",
    "Variable",
    "View",
    "call",
    "compare",
    "fit",
    "hookimpl",
    "load",
    "load_project",
    "param",
    "read",
    "total",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # so that a type checker still catches a mistyped name

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
