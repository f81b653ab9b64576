"""Placing one predictor's functions on the training rows: its range, nodes and scales."""

import math
from typing import cast

import numpy as np

from regress_core.base import Array
from regress_core.base.task import Task
from regress_core.contract.data import Data
from regress_core.solvers.linear.blocks import Powers
from regress_core.solvers.linear.chunks import row_chunks, sample_of

CONSTANT_ULPS = 2  # 0.1 + 0.2 and 0.3 are the same reading


def varying_columns(data: Data, need_spread: bool) -> tuple[int, ...]:
    """The columns that vary or, without `need_spread`, that are not all zero."""

    def vary(values: Array) -> Array:
        low, high = values.min(axis=0), values.max(axis=0)
        size = np.maximum(np.abs(low), np.abs(high))
        with np.errstate(over="ignore"):
            return np.asarray(
                high - low > CONSTANT_ULPS * np.spacing(size) if need_spread else size > 0
            )

    in_sample = vary(sample_of(data.x)).tolist()
    return tuple(c for c, varies in enumerate(in_sample) if varies or vary(data.x[:, c]))


def column_range(data: Data, column: int) -> tuple[float, float]:
    return float(data.x[:, column].min()), float(data.x[:, column].max())


def typical_values(values: Array) -> Array:
    """One value of each column, near its mean: subtracting it centres, and leaves ties at zero."""
    sample = np.ascontiguousarray(sample_of(values).T)  # so that a mean rounds alike in any order
    nearest = np.abs(sample - sample.mean(axis=-1, keepdims=True)).argmin(axis=-1, keepdims=True)
    return np.take_along_axis(sample, nearest, axis=-1)[..., 0]


def level_block(column: int) -> Powers:
    """The 0/1 column of a category's level, as it stands."""
    return Powers(column=column, nodes=(0.0,), scales=(1.0,), low=0.0, high=1.0)


def learn_powers(data: Data, column: int, degree: int, intercept: bool, task: Task) -> Powers:
    """Each node is the x at which the polynomial so far is largest (Leja's order).

    That is Gaussian elimination with pivoting on the matrix of powers, so the columns are well
    conditioned however the x are spread. A first node at zero forces them through the origin.
    """
    values = data.x[:, column]
    low, high, typical = data.cached(_survey)[column]
    if degree > 1 or low == high:
        low, high = data.cached(column_range, column)
    nodes = [typical if intercept else 0.0]
    scales = [scale_for(max(high - nodes[0], nodes[0] - low))]
    if degree > 1:
        product = np.ones(len(values))
        node, _ = _extend(product, values, nodes[0], scales[0])
        for power in range(1, degree):
            task.progress(power / degree)
            nodes.append(node)
            node, peak = _extend(product, values, node, scales[-1] if power > 1 else 1.0)
            scales.append(scale_for(peak) if peak else scales[0])
    return Powers(column=column, nodes=tuple(nodes), scales=tuple(scales), low=low, high=high)


def _survey(data: Data) -> list[list[float]]:
    """For all columns at once, the least, the greatest and a typical value of a sample."""
    sample = sample_of(data.x)
    with np.errstate(over="ignore", invalid="ignore"):
        figures = sample.min(axis=0), sample.max(axis=0), typical_values(data.x)
    return cast(list[list[float]], np.column_stack(figures).tolist())


def _extend(product: Array, values: Array, node: float, scale: float) -> tuple[float, float]:
    """Multiply `product` by |values − node| · scale. Returns the x of its peak, and the peak."""
    best, peak = node, 0.0
    for rows in row_chunks(len(values), 4):
        factor = values[rows] - node
        part = product[rows]
        if scale != 1:
            part *= scale
        part *= np.abs(factor, out=factor)
        if part[top := part.argmax()] > peak:
            best, peak = float(values[rows][top]), float(part[top])
    return best, peak


def scale_for(size: float) -> float:
    """A power of two that keeps squares in range; 1, which costs nothing, where that will do."""
    exponent = math.frexp(size)[1]
    return 1.0 if abs(exponent) < 30 else math.ldexp(1.0, min(-exponent, 1023))
