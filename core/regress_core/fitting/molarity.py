"""The unit of a column of concentrations, for quantities such as pEC50 that need them molar."""

import re
import unicodedata
from collections.abc import Mapping

from regress_core.fitting.coding import Coder, Coding

POWERS = {"": 0, "m": -3, "μ": -6, "u": -6, "n": -9, "p": -12, "f": -15}
_UNIT = r"(?P<prefix>[mμunpf]?)(?:M|mol ?/ ?[lL]|mol[ ·][lL]\^?[-−]1)"
# It must stand alone, so that "dose (1e-6 M)" and "dose x10 nM" are not misread.
_ENDINGS = (rf"[(\[] ?{_UNIT} ?[)\]]$", rf"(?:_|^[^0-9]*[ /,.]|^){_UNIT}$")
_AMOUNT = re.compile("dose|conc", re.I)
_MOLAR = re.compile(r"\bmolar\b")


def in_molar(quantities: Mapping[str, str], coding: Coding) -> dict[str, str]:
    """With the size of x's unit for the word `molar`, or without those that need it if unknown."""
    x = next((coder for coder in coding.predictors if coder.kind == "number"), None)
    if x is None or (power := _power_of_unit(x)) is None:
        return {name: text for name, text in quantities.items() if not _MOLAR.search(text)}
    size = f"1e{power}" if power else "1"
    return {name: _MOLAR.sub(size, text) for name, text in quantities.items()}


def _power_of_unit(coder: Coder) -> int | None:
    """Of ten, in mol/L. In lower case, nm and mm are lengths unless the column holds doses."""
    text = unicodedata.normalize("NFKC", coder.unit or coder.name).strip()
    if _AMOUNT.search(coder.name):
        text = re.sub(r"(?<=[mμunp])m(?=[)\]]?$)", "M", text)
    found = next(filter(None, (re.search(ending, text) for ending in _ENDINGS)), None)
    return POWERS[found["prefix"]] if found else None
