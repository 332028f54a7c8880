"""Text as plain pdflatex can set it, with no package and in its default fonts.

pylatexenc does not serve here: about half of its commands need a package or another font encoding.
"""

# ruff: noqa: RUF001  (The characters that look like others are the point.)

import re
import unicodedata

from costbench.study.findings.markup import atoms, is_formula

_TEXT = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, these two would be read as arguments of the \\ before.
    "*": "{*}",
    "\N{EN DASH}": "{--}",
    "\N{EM DASH}": "{---}",
    "\N{HYPHEN}": "-",
    "\N{FRACTION SLASH}": "/",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "{'}",
    "“": "{``}",
    "”": "{''}",
    "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
}


def _commands(characters: str, names: str, form: str = "\\{}") -> dict[str, str]:
    return {character: form.format(name) for character, name in zip(characters, names.split(), strict=True)}


_TEXT |= _commands(
    "ßæÆœŒøØłŁ£§¶†‡©€", "ss ae AE oe OE o O l L pounds S P dag ddag copyright texteuro", "\\{}{{}}"
)
_MATHS = {
    **_commands("αβγδεζηθικλμ", "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu"),
    **_commands("νξπρςστυφχψω", "nu xi pi rho varsigma sigma tau upsilon varphi chi psi omega"),
    **_commands(
        "ϵϑϕΓΔΘΛΞΠΣΥΦΨΩ", "epsilon vartheta phi Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
    ),
    **_commands("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "A B E Z H I K M N O P T X o", r"\mathrm{{{}}}"),
    **_commands(
        "±∓×÷·⋅•≤≥≠≈≡∼∝≪≫", "pm mp times div cdot cdot bullet leq geq neq approx equiv sim propto ll gg"
    ),
    **_commands(
        "→←↔↑↓⇒∞∂∇∆∑∏",
        "to gets leftrightarrow uparrow downarrow Rightarrow infty partial nabla Delta Sigma Pi",
    ),
    **_commands("√∈∩∪⊂∅¬∧∨ℓ⋆", "surd in cap cup subset emptyset neg wedge vee ell star"),
    "\N{MINUS SIGN}": "-",
    "\N{PRIME}": "{}'",
    "°": r"{}^\circ",
}
_ACCENTS = _commands(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
    "` ' ^ ~ = u . \" r H v d c",
)
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
# Figures know these commands, but LaTeX has them only from a package. The paper's own come first.
_FALLBACKS = {
    r"\text": r"\textrm",
    r"\mathbb": r"\mathbf",
    r"\boldsymbol": r"\mathbf",
    r"\operatorname": r"\mathrm",
    r"\dfrac": r"\frac",
}


def escape(marked: str) -> str:
    """A marked text as LaTeX. A character that it cannot set is shown by its number, as [U+4E2D]."""
    parts = atoms(unicodedata.normalize("NFC", marked))
    return "".join(_formula(atom) if is_formula(atom) else _character(atom[-1]) for atom in parts)


def fallback_commands(latex: str) -> list[str]:
    """Lines that define what this LaTeX uses and a paper without packages would lack."""
    used = set(re.findall(r"\\[a-zA-Z]+", latex))
    return [rf"\providecommand{{{name}}}{{{other}}}%" for name, other in _FALLBACKS.items() if name in used]


def printed_length(marked: str) -> float:
    """About how many characters wide a marked text is when it is set."""
    return sum(map(_atom_length, atoms(unicodedata.normalize("NFC", marked))))


def _atom_length(atom: str) -> float:
    if is_formula(atom):
        symbols = re.findall(r"\\[a-zA-Z]+|[^\s$^_{}]", atom)
        return sum(1.2 if symbol.isalnum() else 2.2 for symbol in symbols)  # A sign has space around it.
    return 10 if "U+" in _character(atom[-1]) else 1


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character in _MATHS:
        return f"${_MATHS[character]}$"
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if accents and letter.isalpha() and (letter.isascii() or letter in _MATHS):
        text = _character(letter)
        for accent in filter(_ACCENTS.__contains__, accents):  # The default fonts lack a few.
            text = f"{_ACCENTS[accent]}{{{text}}}"
        return text
    plainer = unicodedata.normalize("NFKC", character)  # As 2 is of a raised 2, and mu of the micro sign.
    if plainer != character:
        text = "".join(map(_character, plainer))
        script = _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])
        return f"{script}{{{text}}}" if script else text
    return f"{{[}}U+{ord(character):04X}]"


def _formula(formula: str) -> str:
    def replaced(found: re.Match[str]) -> str:
        character = found[0]
        return f"{_MATHS[character]} " if character in _MATHS else rf"\mbox{{{_character(character)}}}"

    return re.sub(r"[^ -~]|(?<!\\)[%#&]", replaced, formula)
