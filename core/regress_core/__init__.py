"""Regress without its window: the Python interface, and everything that a plugin needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regress_core.base import Array, Frozen
from regress_core.base.errors import Cancelled, InputError, PluginError, RegressError
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.contract.estimates import Estimates
from regress_core.contract.loss import Loss, Residuals
from regress_core.contract.method import Accepts, Method, Suits, hookimpl
from regress_core.contract.model import Coefficient, Influence, Intervals, Model, Statistic, Summary
from regress_core.contract.params import Params, param
from regress_core.contract.preset import Preset
from regress_core.contract.reader import Reader
from regress_core.contract.role import Role
from regress_core.contract.tables import ResultColumn, ResultTable
from regress_core.contract.views import (
    NEUTRAL,
    Axis,
    Band,
    Bars,
    ErrorBars,
    Line,
    MovingLine,
    Plot,
    Points,
    Rule,
    Surface,
    Trail,
    View,
)
from regress_core.expressions.tree import Expression, Number, Variable, call, total

if TYPE_CHECKING:
    from regress_core.api.applying import apply
    from regress_core.api.arguments import read
    from regress_core.api.functions import compare, fit, load, stack
    from regress_core.api.regression import Regression
    from regress_core.project.validation import Validation
    from regress_core.storage.files import load_project

# Imported on first use, as neither the window's start nor a plugin needs them.
_LAZY = {
    **dict.fromkeys(("compare", "fit", "load", "stack"), "regress_core.api.functions"),
    "read": "regress_core.api.arguments",
    "apply": "regress_core.api.applying",
    "Regression": "regress_core.api.regression",
    "Validation": "regress_core.project.validation",
    "load_project": "regress_core.storage.files",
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
    "ErrorBars",
    "Estimates",
    "Expression",
    "Frozen",
    "Influence",
    "InputError",
    "Intervals",
    "Line",
    "Loss",
    "Method",
    "Model",
    "MovingLine",
    "Number",
    "Params",
    "Plot",
    "PluginError",
    "Points",
    "Preset",
    "Reader",
    "RegressError",
    "Regression",
    "Residuals",
    "ResultColumn",
    "ResultTable",
    "Role",
    "Rule",
    "Statistic",
    "Suits",
    "Summary",
    "Surface",
    "Task",
    "Trail",
    "Validation",
    "Variable",
    "View",
    "apply",
    "call",
    "compare",
    "fit",
    "hookimpl",
    "load",
    "load_project",
    "param",
    "read",
    "stack",
    "total",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # so that a type checker still catches a mistyped name

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
