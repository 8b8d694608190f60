"""LaTeX as the MathML that every current browser draws by itself (MathML Core)."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

MOST_CHARACTERS = 4_000

# Macros are refused: they can expand without end, and would not carry over from one formula to the next.
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator)(?![a-zA-Z])")
_REWRITES = [
    (r"\\perp\s*(?:\\!\s*)+\\perp", r"\\perp "),  # few fonts have the double sign
    (r"\\arg\s*\\(max|min)(?![a-zA-Z])", r"\\arg\1"),
    (r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}"),
    (r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}|\\label\{[^{}]*\}|\\(?:nonumber|notag)\b", " "),
    (
        r"\\(begin|end)\{(?:align(?:ed)?at\*?\}(?:\{\d\})?|(?:align|aligned|flalign|eqnarray|split)\*?\})",
        r"\\\1{align*}",
    ),
    (r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}", r"\\\1{matrix}"),
    (r"(?s)\A(\s*\\tag\*?\{[^{}]*\})(.*)", r"\2\1"),  # a formula's number goes last
    (r"\\tag\*\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r"\\qquad\\text{\1}"),
    (r"\\tag\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\d))", r"\\qquad\\text{(\1\2)}"),
    (r"\\\\\[[\d.]+[a-z]{2}\]", r"\\\\"),
    (r"(?<=\d)\{,\}(?=\d)", r"\\text{,}"),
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
_RELATIONS = {"⟂", "⊥", "⟹", "⟸", "⟺", "⟶", "⫫", ":"}
_UNSPACED = {"/", "|", "!", ".", "∞", "∂", "∇", "…"}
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
        _to_mathml_core(root, display)
        return tostring(root, encoding="unicode", short_empty_elements=False)
    except Exception:  # the converter's errors share no base class
        return None


def _to_mathml_core(element: Element, display: bool) -> None:
    """Rewrites the converter's older MathML as MathML Core. Raises ValueError where it misread the LaTeX."""
    for child in element:
        _to_mathml_core(child, display)
    text = element.text = html.unescape(element.text or "")
    if (element.tag == "mi" and re.match(r"\\.", text)) or len(element) != _PARTS.get(element.tag, len(element)):
        raise ValueError(text)
    if alphabet := _ALPHABETS.get(element.get("mathvariant", "")):
        element.text = "".join(_letter(character, alphabet) for character in text)
    if element.tag in _LIMITS and element[0].text in _WITH_LIMITS:
        element.tag = _LIMITS[element.tag]
        element[0].tag = "mo"
        element[0].set("movablelimits", "true")
    if element.tag == "mo" and text in "()" and element.get("minsize") == "2.047em" and not display:
        element.attrib.update(minsize="1.2em", maxsize="1.2em")  # an inline \binom
    if element.tag == "mover" and element[1].text == "^":
        element.set("accent", "true")
        element[1].text = "ˆ"
    if element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.attrib.setdefault("mathvariant", "normal")
    if element.tag == "mtable" and display and element.get("columnspacing"):
        element.set("displaystyle", "true")
    if element.tag in ("mrow", "mtd", "mstyle"):
        _space(element)
        _negate(element)


def _negate(row: Element) -> None:
    """The converter draws \\not as a slash without width, which a browser may not show at all."""
    for slash, relation in pairwise(list(row)):
        if slash.tag == "mpadded" and "".join(slash.itertext()) == "⧸":
            if not relation.text:
                raise ValueError("nothing to negate")
            relation.text = unicodedata.normalize("NFC", relation.text + "\u0338")
            row.remove(slash)


def _space(row: Element) -> None:
    """Applies TeX's spacing where a browser's differs: none around / and |, a little between log and its argument."""
    for index, child in enumerate(row):
        text = child.text or ""
        if child.tag == "mi" and text in _RELATIONS:
            child.tag = "mo"
            child.attrib = {"lspace": "0.278em", "rspace": "0.278em"}
        elif child.tag == "mo" and text in _UNSPACED:
            child.attrib.update(lspace="0", rspace="0")
        elif text in ("−", "+") and index > 0 and _is_operator(row[index - 1], ")]}"):
            child.attrib.update(form="prefix", lspace="0", rspace="0")  # a sign
        elif child.tag in ("mi", "mo") and len(text) > 1 and text.isalpha() and not child.get("mathvariant"):
            before = index > 0 and not _is_operator(row[index - 1], ")]}")
            after = index + 1 < len(row) and not _is_operator(row[index + 1], "")
            child.tag = "mo"
            child.attrib.update(lspace="0.167em" if before else "0", rspace="0.167em" if after else "0")


def _is_operator(element: Element, but: str) -> bool:
    return element.tag == "mo" and element.text not in {*but, *_UNSPACED}


def _letter(character: str, alphabet: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character
