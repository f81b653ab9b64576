"""The types that the rest of core is built from."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias, TypeVar

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

Array: TypeAlias = NDArray[Any]
# In a project's JSON it is a number. The context of the dump or the validation swaps the two.
SavedArray: TypeAlias = Annotated[
    Array,
    PlainValidator(lambda number, info: info.context(number)),
    PlainSerializer(lambda array, info: info.context(array), return_type=int),
]
T = TypeVar("T")
Unsaved: TypeAlias = Annotated[T, Field(exclude=True)]  # a field that a project's JSON leaves out


class Frozen(BaseModel):
    """An immutable, validated record that can be saved as JSON."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        arbitrary_types_allowed=True,
        serialize_by_alias=True,
    )

    def changed(self, **changes: Any) -> Self:
        """A copy with these fields replaced, and validated."""
        return self.model_validate({**dict(self), **changes}, by_name=True)


def reason_for(fault: Mapping[str, Any]) -> str:
    """Why a `Frozen` refused a value, as the end of a sentence. `fault` is pydantic's account."""
    return str(fault["msg"]).removeprefix("Value error, ").replace("Input should", "it should")
