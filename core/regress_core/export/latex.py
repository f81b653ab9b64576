"""The user's text, spelled for LaTeX in ASCII."""

import re
import unicodedata


def _paired(characters: str, spellings: str) -> dict[str, str]:
    return dict(zip(characters, spellings.split(), strict=True))


ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    }
)
MATHS = {
    **_paired("αβγδεϵζη", r"\alpha \beta \gamma \delta \varepsilon \epsilon \zeta \eta"),
    **_paired("θϑικ", r"\theta \vartheta \iota \kappa"),
    **_paired("λμνξοπρσςτυ", r"\lambda \mu \nu \xi o \pi \rho \sigma \varsigma \tau \upsilon"),
    **_paired("φϕχψω", r"\varphi \phi \chi \psi \omega"),
    **_paired("ΓΔΘΛΞΠ", r"\Gamma \Delta \Theta \Lambda \Xi \Pi"),
    **_paired("ΣΥΦΨΩ", r"\Sigma \Upsilon \Phi \Psi \Omega"),
    **_paired("≥≤≠≈∼≡∝≪≫±∓", r"\geq \leq \neq \approx \sim \equiv \propto \ll \gg \pm \mp"),
    **_paired("−×÷·⋅•°′⁄∆∑", r"- \times \div \cdot \cdot \bullet {}^\circ {}' / \Delta \Sigma"),
    **_paired("∞√∂∇∫∈ℓℏ", r"\infty \surd \partial \nabla \int \in \ell \hbar"),
    **_paired("→←↑↓↔", r"\rightarrow \leftarrow \uparrow \downarrow \leftrightarrow"),
}
TEXT = {
    **_paired("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "A B E Z H I K M N O P T X"),
    **_paired("ßæÆœŒøØłŁı", r"\ss \ae \AE \oe \OE \o \O \l \L \i"),
    **_paired("‐–—‘’“”§†©", r"- -- --- ` ' `` '' \S \dag \copyright"),
    **_paired("£€¥¢‰", r"\pounds \texteuro \textyen \textcent \textperthousand"),
}
ACCENTS = _paired(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
    "` ' ^ ~ = u . \" r H v d c",
)
SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
_BETWEEN_SIGNS = re.compile(r"(?<=[-`'!?])(?=[-`'])")


class Names:
    """A speller of the user's text. That in another script, such as Chinese, becomes a symbol."""

    def __init__(self) -> None:
        self._symbols: dict[str, str] = {}

    @property
    def notes(self) -> tuple[str, ...]:
        """What the symbols stand for, in all that has been written so far."""
        return tuple(
            f"{symbol} stands for “{text}”, which pdflatex cannot set."
            for text, symbol in self._symbols.items()
        )

    def in_maths(self, name: str) -> str:
        try:
            return rf"\text{{{_spell_all(name)}}}"
        except KeyError:
            return self._symbol(name)

    def in_text(self, text: str) -> str:
        return " ".join(map(self._word, text.split(" ")))

    def _word(self, word: str) -> str:
        try:
            return _spell_all(word)
        except KeyError:
            return f"${self._symbol(word)}$"

    def _symbol(self, text: str) -> str:
        return self._symbols.setdefault(text, f"u_{{{len(self._symbols) + 1}}}")


def _spell_all(text: str) -> str:
    """With no ligature where two signs meet, such as the dash that -- would make."""
    text = unicodedata.normalize("NFC", text)
    return "{}".join("".join(map(_spell, part)) for part in _BETWEEN_SIGNS.split(text))


def _spell(character: str) -> str:
    """One character in ASCII, for text mode. Raises a KeyError if it has no spelling."""
    if character.isspace() or unicodedata.category(character) == "Cc":
        return " "
    if character.isascii():
        return character.translate(ESCAPES)
    if character in TEXT:
        return f"{{{TEXT[character]}}}"
    if character in MATHS:
        return f"${MATHS[character]}$"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if marks:
        spelled = _spell(letter)
        for mark in marks:
            spelled = f"\\{ACCENTS[mark]}{{{spelled}}}"
        return spelled
    plain = unicodedata.normalize("NFKC", character)
    if plain == character:
        raise KeyError(character)
    spelled = "".join(map(_spell, plain))
    form = unicodedata.decomposition(character).partition(" ")[0]
    return f"{SCRIPTS[form]}{{{spelled}}}" if form in SCRIPTS else spelled
