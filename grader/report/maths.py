"""LaTeX as the MathML that every current browser draws by itself (MathML Core)."""

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

MOST_CHARACTERS = 4_000

# Macros can expand without end, and would not reach from one formula to the next.
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator)(?![a-zA-Z])")
_REWRITES = [
    (r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}|\\label\{[^{}]*\}|\\(?:nonumber|notag)\b", " "),
    (
        r"\\(begin|end)\{(?:align(?:ed)?at\*?\}(?:\{\d\})?|(?:align|aligned|flalign|eqnarray|split)\*?\})",
        r"\\\1{align*}",
    ),
    (r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}", r"\\\1{matrix}"),
    (r"\\\\\[[\d.]+[a-z]{2}\]", r"\\\\"),
]
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "monospace": "MONOSPACE",
    "sans-serif": "SANS-SERIF",
    "script": "SCRIPT",
}
_WITH_LIMITS = {"∑", "∏", "⋃", "⋂", "lim", "max", "min", "sup", "inf", "arg\u2009max", "arg\u2009min"}
_LIMITS = {"msub": "munder", "msup": "mover", "msubsup": "munderover"}
_PARTS = {"mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3, "munder": 2, "mover": 2, "munderover": 3, "mroot": 2}


@lru_cache(maxsize=2048)
def mathml(latex: str, display: bool) -> str | None:
    """Unsanitised MathML, or None if the LaTeX is broken."""
    if len(latex) > MOST_CHARACTERS or _MACRO.search(latex):
        return None
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        return None
    for pattern, replacement in _REWRITES:
        latex = re.sub(pattern, replacement, latex)
    try:
        root = convert_to_element(latex.strip(), display="block" if display else "inline")
        _mend(root)
        return tostring(root, encoding="unicode", short_empty_elements=False)
    except Exception:  # the converter's errors share no base class
        return None


def _mend(element: Element) -> None:
    """Rewrites what the converter leaves to older MathML, and refuses what it did not understand."""
    for child in element:
        _mend(child)
    text = element.text = html.unescape(element.text or "")
    if (element.tag == "mi" and re.match(r"\\.", text)) or len(element) != _PARTS.get(element.tag, len(element)):
        raise ValueError(text)
    if alphabet := _ALPHABETS.get(element.get("mathvariant", "")):
        element.text = "".join(_letter(character, alphabet) for character in text)
    if element.tag in _LIMITS and element[0].text in _WITH_LIMITS:
        element.tag = _LIMITS[element.tag]
        element[0].tag = "mo"
        element[0].set("movablelimits", "true")


def _letter(character: str, alphabet: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character
