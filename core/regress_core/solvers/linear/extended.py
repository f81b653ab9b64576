"""Double-double arithmetic on arrays: about 32 digits from pairs of float64, on any machine."""

from typing import TypeAlias

import numpy as np

from regress_core.base import Array

Pair: TypeAlias = tuple[Array, Array]  # (rounded value, what rounding lost)

EPSILON = float(np.finfo(np.float64).eps)
SPLITTER = 2.0**27 + 1


def exact_sum(a: Array, b: Array | float) -> Pair:
    """a + b with no error (Knuth)."""
    total = a + b
    b_share = total - a
    return total, (a - (total - b_share)) + (b - b_share)


def exact_product(a: Array, b: Array) -> Pair:
    """a × b with no error (Dekker)."""
    product = a * b
    a_top, a_rest = _halves(a)
    b_top, b_rest = _halves(b)
    lost = a_top * b_top
    lost -= product
    lost += a_top * b_rest
    lost += a_rest * b_top
    lost += a_rest * b_rest
    return product, lost


def add(a: Pair, b: Pair) -> Pair:
    total, lost = exact_sum(a[0], b[0])
    return exact_sum(total, lost + (a[1] + b[1]))


def multiply(a: Pair, b: Pair) -> Pair:
    product, lost = exact_product(a[0], b[0])
    lost += a[0] * b[1]
    lost += a[1] * b[0]
    return product, lost


def matrix_times(matrix: Pair, vector: Pair) -> Pair:
    """matrix @ vector."""
    products, lost = exact_product(matrix[0], vector[0])
    # Rounded to a grid this coarse, the products add up with no error (Rump, Ogita and Oishi).
    bound = np.abs(products).sum(axis=1, keepdims=True)
    grid = np.ldexp(4.0, np.frexp(bound)[1])
    coarse = products + grid
    coarse -= grid
    products -= coarse
    lost += products
    rest = lost.sum(axis=1) + matrix[0] @ vector[1] + matrix[1] @ vector[0]
    return exact_sum(coarse.sum(axis=1), rest)


def _halves(values: Array) -> Pair:
    """Two parts of 26 bits, whose products with other such parts are exact."""
    top = values * SPLITTER
    top -= top - values
    return top, values - top
