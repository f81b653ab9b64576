"""What the user can say about a file, and what was made of it."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from pydantic import Field, field_validator

from regress_core.base import Frozen

Kind: TypeAlias = Literal["number", "date", "category"]
DecimalMark: TypeAlias = Literal[".", ","]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
MissingCodes: TypeAlias = Literal["missing", "keep"]

NO_HEADER = 0
SPACES, WIDE_GAPS, NO_SEPARATOR = " ", "  ", "none"
SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    SPACES: "space",
    WIDE_GAPS: "aligned",
    NO_SEPARATOR: "none",
}
DECIMAL_MARKS = {".": "point", ",": "comma"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
    "gb18030": "GBK",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp932": "Shift JIS (Japanese)",
    "cp949": "EUC-KR (Korean)",
    "cp950": "Big5 (Traditional Chinese)",
}


class ReadOptions(Frozen):
    """How to read a table. Whatever is left out is guessed.

    `separator` is one character or a name in `SEPARATORS`. `decimal` also settles `1,234`: the
    other mark separates thousands. `header_row` is the line or sheet row that holds the names,
    counted from 1, or `NO_HEADER`. `types` gives columns a kind, by name. `missing_codes` says
    whether a number such as −999, far from the rest of its column, is missing or is kept.
    """

    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = Field(default=None, ge=NO_HEADER)
    sheet: str | None = None
    types: dict[str, Kind] = Field(default_factory=dict)
    date_order: DateOrder | None = None
    missing_codes: MissingCodes | None = None

    def as_labels(self, names: Iterable[str]) -> "ReadOptions":
        """The options that give these columns as they are written, and keep every number."""
        types = self.types | dict.fromkeys(names, "category")
        return self.changed(types=types, missing_codes="keep")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is not None:
            try:
                "a".encode(name)
            except (LookupError, ValueError):
                raise ValueError(f"“{name}” is not a known text encoding") from None
        return name

    @field_validator("separator")
    @classmethod
    def _known_separator(cls, text: str | None) -> str | None:
        if text is None or text in SEPARATORS:
            return text
        named = {name: separator for separator, name in SEPARATORS.items()} | {"\\t": "\t"}
        if text.lower() in named:
            return named[text.lower()]
        if len(text) != 1 or text in '"\r\n\0':
            names = ", ".join(SEPARATORS.values())
            raise ValueError(f"a separator is one character or one of {names}, not “{text}”")
        return text

    @field_validator("decimal", mode="before")
    @classmethod
    def _named_mark(cls, text: object) -> object:
        return next((mark for mark, name in DECIMAL_MARKS.items() if name == text), text)


class ExportOptions(ReadOptions):
    """Options for columns that are only passed on, and so may have any number of labels."""


class Reading(Frozen):
    """How a table was read.

    `options` are the ones that applied, guessed or given; a field that played no part is None.
    `summary` says the same in a line. `unsettled` names the options that the user has to choose
    before some column can be used. `counted_in` is what the source calls its rows.
    """

    options: ReadOptions = Field(default_factory=ReadOptions)
    summary: str = ""
    sheets: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    counted_in: Literal["line", "row"] = "row"
