"""LAPACK and BLAS without Python's lock, which `scipy.linalg` holds throughout a call.

The routines are scipy's own, from the table that it exports for compiled code. A symmetric matrix
is read from its upper triangle, which in C's order is LAPACK's lower. A *packed* one is that
triangle, row after row.
"""

import ctypes
import math
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

import numpy as np

from regress_core.base import Array

REDUCING_PANEL, BASIS_PANEL = 12, 32  # columns at a time, which LAPACK takes from the workspace


def cholesky(symmetric: Array) -> Array:
    """The lower factor, in place, in Fortran's order. What was above its diagonal stays."""
    size, factor = len(symmetric), np.asfortranarray(symmetric.T)
    if _solve("dpotrf", b"L", size, factor, size):
        raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
    return factor


def divide_by_factor(factor: Array, vector: Array) -> Array:
    """(LLᵀ)⁻¹ · vector."""
    size, solved = len(factor), np.array(vector, dtype=float)
    for transposed in (b"N", b"T"):
        _call("blas", "dtrsv", b"L", transposed, b"N", size, factor, size, solved, 1)
    return solved


def invert_factor(factor: Array) -> Array:
    """L⁻¹, with zeros above the diagonal, in place if it is in Fortran's order."""
    inverse = np.asfortranarray(factor)
    _solve("dtrtri", b"L", b"N", len(inverse), inverse, len(inverse))
    _call(
        "lapack",
        "dlaset",
        b"U",
        len(inverse) - 1,
        len(inverse) - 1,
        0.0,
        0.0,
        inverse[:, 1:],
        len(inverse),
    )
    return inverse


def invert_from_factor(factor: Array) -> Array:
    """The upper triangle of (LLᵀ)⁻¹, in place."""
    inverse = np.asfortranarray(factor)
    _solve("dpotri", b"L", len(inverse), inverse, len(inverse))
    return inverse.T


def times_factor(factor: Array, rows: Array) -> Array:
    """L times each of `rows`, in place."""
    size, product = len(factor), np.ascontiguousarray(rows)
    shape = (b"L", b"L", b"N", b"N", size, len(product))
    _call("blas", "dtrmm", *shape, 1.0, np.asfortranarray(factor), size, product, size)
    return product


def tridiagonalise(symmetric: Array) -> tuple[Array, Array, Array]:
    """T's diagonal, the one beside it and, in place, Qᵀ, where the matrix is QTQᵀ."""
    size, basis = len(symmetric), np.ascontiguousarray(symmetric)
    (diagonal, beside, scales), work = np.zeros((3, size)), np.empty(BASIS_PANEL * size)
    _solve("dsytrd", b"L", size, basis, size, diagonal, beside, scales, work, REDUCING_PANEL * size)
    _solve("dorgtr", b"L", size, basis, size, scales, work, len(work))
    return diagonal, beside, basis


def unpack(packed: Array) -> Array:
    """With zeros below the diagonal."""
    size = math.isqrt(2 * len(packed))
    matrix = np.zeros((size, size))
    _solve("dtpttr", b"L", size, packed, matrix, size)
    return matrix


def add_up(parts: Iterable[tuple[Array, float]]) -> Array:
    """Σ weight · vector, for vectors of one length."""
    rest = iter(parts)
    total: Array = np.multiply(*next(rest))
    for vector, weight in rest:
        _call("blas", "daxpy", len(total), float(weight), vector, 1, total, 1)
    return total


def times_packed(packed: Array, vector: Array) -> Array:
    product = np.zeros(len(vector))
    _call(
        "blas",
        "dspmv",
        b"L",
        len(vector),
        1.0,
        packed,
        np.ascontiguousarray(vector),
        1,
        0.0,
        product,
        1,
    )
    return product


def _solve(name: str, *arguments: bytes | float | Array) -> int:
    """A routine of LAPACK's, and the status that it gives last."""
    status = ctypes.c_int()
    _routine("lapack", name)(*map(_pointer, arguments), ctypes.byref(status))
    return status.value


def _call(library: str, name: str, *arguments: bytes | float | Array) -> None:
    _routine(library, name)(*map(_pointer, arguments))


def _pointer(value: bytes | float | Array) -> object:
    if isinstance(value, np.ndarray):
        if value.dtype != np.float64 or not value.flags.forc:
            raise TypeError("LAPACK takes contiguous arrays of float64.")
        return ctypes.c_void_p(value.ctypes.data)
    if isinstance(value, bytes):
        return value
    return ctypes.byref(ctypes.c_int(value) if isinstance(value, int) else ctypes.c_double(value))


@cache
def _routine(library: str, name: str) -> Callable[..., None]:
    capsule = import_module(f"scipy.linalg.cython_{library}").__pyx_capi__[name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    signature = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    address = address_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, signature)
    return ctypes.CFUNCTYPE(None)(address)
