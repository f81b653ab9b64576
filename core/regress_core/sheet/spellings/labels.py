"""Labels that are the same but for their case, and numbers that are labels."""

import re

_WORD = re.compile(r"[^\W\d_]+")
_GENOTYPE = re.compile(r"((.)\2+)+")
_CAPITALISED = re.compile(r"([A-Z][a-z]+)+")
_SHORT_WORDS = {"no", "ja", "si", "sí", "ok", "on", "of", "de", "la", "да"}


def without_case(label: str) -> str:
    """`label` in lower case, except for short codes whose case has a meaning, as in Aa or mM."""

    def fold(match: re.Match[str]) -> str:
        word, folded = match[0], match[0].casefold()
        is_plain = word.islower() or word.isupper() or word.istitle()
        is_word = (len(word) > 2 or folded in _SHORT_WORDS) and not _GENOTYPE.fullmatch(folded)
        return folded if is_word and (is_plain or _CAPITALISED.fullmatch(word)) else word

    return _WORD.sub(fold, label)


def taken_for_labels(name: str) -> str:
    return (
        f"The numbers in “{name}” are taken for labels. If they are quantities, choose the "
        f'type number in the import settings (--type "{name}=number").'
    )
