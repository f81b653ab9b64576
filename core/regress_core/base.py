"""The two types that the rest of core is built from."""

from typing import Any, TypeAlias

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Array: TypeAlias = NDArray[Any]


class Frozen(BaseModel):
    """An immutable, validated record that can be saved as JSON."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, arbitrary_types_allowed=True
    )
