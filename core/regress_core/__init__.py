"""Regress without its window: the Python interface, and everything that a plugin needs."""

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
    "Variable",
    "View",
    "call",
    "hookimpl",
    "param",
    "total",
]
