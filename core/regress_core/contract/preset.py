"""Ready-made settings of a method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False)
class Preset(Mapping[str, Any]):
    """Values for some `params`, with what a library says of them. It reads as a dict of them.

    - `group`: its heading in the library.
    - `sketch`: the heights of a typical curve, at even steps from left to right.
    - `derived`: by name, the expression of each quantity that its results show unasked. One with
      the word `molar`, which is the unit of x in mol/L, is shown only if x has such a unit.
    - `meanings`: by name, what each quantity in its result means.
    - `size`: the number of values that it fits. With a sketch too, Suggest a curve tries it.
    - `common`: it wins when a part of a name fits several presets.
    - `raw_x`: its results are in the predictor's own units, so a transformed one is refused.
    """

    params: Mapping[str, Any]
    description: str = ""
    group: str = ""
    sketch: Sequence[float] = ()
    derived: Mapping[str, str] = field(default_factory=dict)
    meanings: Mapping[str, str] = field(default_factory=dict)
    size: int = 0
    common: bool = False
    raw_x: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.params[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.params)

    def __len__(self) -> int:
        return len(self.params)

    def holds_in(self, params: Mapping[str, Any]) -> bool:
        """Whether it is in use. Rows that it leaves empty may have been filled in since."""
        telling = {name: value for name, value in self.items() if value not in ([], ())}
        return bool(telling) and all(
            _compact(params.get(name)) == _compact(value) for name, value in telling.items()
        )


def as_presets(presets: Mapping[str, Mapping[str, Any]]) -> dict[str, Preset]:
    """A plugin may give a plain dict of values in the place of any `Preset`."""
    return {
        name: each if isinstance(each, Preset) else Preset(each) for name, each in presets.items()
    }


def preset_in_use(
    presets: Mapping[str, Mapping[str, Any]], params: Mapping[str, Any]
) -> tuple[str, Preset] | None:
    return next((pair for pair in as_presets(presets).items() if pair[1].holds_in(params)), None)


def _compact(value: object) -> object:
    """A formula is the same however it is spaced."""
    return "".join(value.split()) if isinstance(value, str) else value
