"""Limiting BLAS's threads where they would spend longer waiting for each other than working."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def blas_threads(limit: int | None) -> Iterator[None]:
    """Also a decorator. None leaves the number as it is."""
    with _controller().limit(limits=limit, user_api="blas"):
        yield


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
