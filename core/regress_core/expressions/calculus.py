"""The value and the exact derivatives of an expression tree."""

import functools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from regress_core.base import Array
from regress_core.expressions.tree import Call, Expression, Number, Variable

Value: TypeAlias = Array | float


def _erf(value: Value) -> Any:
    from scipy.special import erf  # the window imports this module, and never scipy

    return erf(value)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: functools.reduce(np.add, terms),
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "neg": np.negative,
    "max": np.maximum,
    "min": np.minimum,
    "erf": _erf,
    "expm1": np.expm1,
    **{name: getattr(np, name) for name in ("exp", "log", "log10", "sqrt", "abs")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    **{name: getattr(np, name) for name in ("sinh", "cosh", "tanh")},
}

# For each argument of f(u) or f(u, v), the partial derivative in terms of f, u and v.
PARTIALS: dict[str, tuple[Callable[..., Any], ...]] = {
    "-": (lambda f, u, v: 1.0, lambda f, u, v: -1.0),
    "*": (lambda f, u, v: v, lambda f, u, v: u),
    "/": (lambda f, u, v: 1 / v, lambda f, u, v: -f / v),
    "^": (lambda f, u, v: v * u ** (v - 1), lambda f, u, v: f * np.log(u)),
    "max": (lambda f, u, v: u >= v, lambda f, u, v: u < v),
    "min": (lambda f, u, v: u <= v, lambda f, u, v: u > v),
    "neg": (lambda f, u: -1.0,),
    "exp": (lambda f, u: f,),
    "expm1": (lambda f, u: np.exp(u),),
    "log": (lambda f, u: 1 / u,),
    "log10": (lambda f, u: 1 / (u * math.log(10)),),
    "sqrt": (lambda f, u: 0.5 / f,),
    "abs": (lambda f, u: np.sign(u),),
    "erf": (lambda f, u: 2 / math.sqrt(math.pi) * np.exp(-u * u),),
    "sin": (lambda f, u: np.cos(u),),
    "cos": (lambda f, u: -np.sin(u),),
    "tan": (lambda f, u: 1 + f * f,),
    "asin": (lambda f, u: 1 / np.sqrt(1 - u * u),),
    "acos": (lambda f, u: -1 / np.sqrt(1 - u * u),),
    "atan": (lambda f, u: 1 / (1 + u * u),),
    "sinh": (lambda f, u: np.cosh(u),),
    "cosh": (lambda f, u: np.sinh(u),),
    "tanh": (lambda f, u: 1 - f * f,),
}


@dataclass(slots=True)
class _Trace:
    """A node with its value, and whether a wanted derivative passes through it."""

    node: Expression
    value: Any
    wanted: bool = False
    arguments: Sequence["_Trace"] = ()


def differentiate(
    tree: Expression, variables: Sequence[Value], wanted: Sequence[int]
) -> tuple[Any, list[Any]]:
    """The value of `tree` and its derivative by each `wanted` variable, in reverse mode.

    Variables broadcast against each other. A derivative that is not finite counts as zero: it
    comes from 0 × ∞ where the curve is flat, as xᵇ is at 0 and a logistic is far out.
    """
    derivatives: dict[int, Any] = dict.fromkeys(wanted, 0.0)

    def forward(node: Expression) -> _Trace:
        if isinstance(node, Variable):
            value = np.asarray(variables[node.index], dtype=np.float64)
            return _Trace(node, value, node.index in derivatives)
        if isinstance(node, Number):
            return _Trace(node, np.float64(node.value))
        assert isinstance(node, Call)
        if node.function == "-":
            node = _without_cancellation(node)
        arguments = [forward(argument) for argument in node.arguments]
        value = OPERATIONS[node.function](*[argument.value for argument in arguments])
        for argument in arguments:
            if argument.wanted:
                return _Trace(node, value, True, arguments)
        return _Trace(node, value)

    def backward(trace: _Trace, slope: Any) -> None:
        node = trace.node
        if isinstance(node, Variable):
            derivatives[node.index] = derivatives[node.index] + np.where(
                np.isfinite(slope), slope, 0.0
            )
        elif isinstance(node, Call):
            values = [trace.value, *[argument.value for argument in trace.arguments]]
            for position, argument in enumerate(trace.arguments):
                if argument.wanted and node.function == "+":
                    backward(argument, slope)
                elif argument.wanted:
                    backward(argument, slope * PARTIALS[node.function][position](*values))

    with np.errstate(all="ignore"):
        root = forward(tree)
        if root.wanted:
            backward(root, 1.0)
    return root.value, list(derivatives.values())


def _without_cancellation(difference: Call) -> Call:
    """As written, 1 − exp(u) and exp(u) − 1 would lose the digits of a small u."""
    match difference.arguments:
        case Call("exp", exponent), Number(1):
            return Call("expm1", exponent)
        case Number(1), Call("exp", exponent):
            return Call("neg", (Call("expm1", exponent),))
    return difference


def evaluate(tree: Expression, variables: Sequence[Value]) -> Any:
    return differentiate(tree, variables, ())[0]


def walk(tree: Expression) -> Iterator[Expression]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call):
            waiting += reversed(node.arguments)


def variables_in(tree: Expression) -> set[int]:
    return {node.index for node in walk(tree) if isinstance(node, Variable)}


def substitute(tree: Expression, numbers: Mapping[int, float]) -> Expression:
    """`tree` with these numbers in the place of some variables."""
    match tree:
        case Variable(index) if index in numbers:
            return Number(float(numbers[index]))
        case Call(function, arguments):
            return Call(function, tuple(substitute(argument, numbers) for argument in arguments))
    return tree


def degree(tree: Expression, variables: Collection[int]) -> float:
    """The degree of `tree` as a polynomial in `variables` together; infinite if it is none."""
    if not isinstance(tree, Call):
        return int(isinstance(tree, Variable) and tree.index in variables)
    degrees = [degree(argument, variables) for argument in tree.arguments]
    if tree.function in ("+", "-", "neg"):
        return max(degrees)
    if tree.function == "*" or (tree.function == "/" and degrees[1] == 0):
        return sum(degrees)
    return math.inf if any(degrees) else 0
