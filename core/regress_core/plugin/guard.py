"""Calling plugin code, and holding it to its contract."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from regress_core.base import Array
from regress_core.errors import PluginError, RegressError
from regress_core.plugin.method import Method
from regress_core.plugin.model import Model


@contextmanager
def guarded(method: Method) -> Iterator[None]:
    """Turn whatever `method`'s code raises into an error that names it."""
    try:
        yield
    except RegressError:
        raise
    except Exception as error:
        raise PluginError(
            f"{method.title} ({method.id}) failed: {type(error).__name__}: {error}"
        ) from error


def checked_predict(method: Method, model: Model, x: Array, *, finite: bool = False) -> Array:
    """`model.predict(x)`, as one float for each row; with `finite`, never NaN or infinite."""
    with guarded(method), np.errstate(all="ignore"):
        predicted = np.asarray(model.predict(x), dtype=np.float64)
    if predicted.shape != (len(x),):
        raise PluginError(
            f"{method.title} ({method.id}) returned predictions of shape {predicted.shape} "
            f"for {len(x):,} rows. It must return shape ({len(x)},)."
        )
    if finite and not np.isfinite(predicted).all():
        raise PluginError(f"{method.title} ({method.id}) predicted NaN or an infinite value.")
    return predicted
