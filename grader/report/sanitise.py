"""Cleans all users' HTML, so that it cannot run code, fetch anything, position itself or use our styles."""

import re

import nh3
from markupsafe import Markup

from ..text import printable

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
IMAGE_DATA = rf"data:(?:{'|'.join(map(re.escape, IMAGE_TYPES))});base64,[A-Za-z0-9+/=]+"
MOST_TAGS = 20_000  # parsing nested tags takes quadratic time

# These are parsed under other names (x-a, x-b), since a parser's repair of unclosed ones can grow the text without
# bound.
_FORMATTING = "a b big code em font i nobr s small strike strong tt u"
_HTML = """blockquote br caption dd del details dl dt h4 h5 h6 hr img kbd li mark ol p pre span sub summary sup table
    tbody td tfoot th thead tr ul x-a x-b x-code x-div x-em x-i x-s x-small x-strong x-u"""
_RENAMED = {
    **{name: f"x-{name}" for name in _FORMATTING.split()},
    "div": "x-div",  # never renamed back, so that a user's </div> cannot close one of ours
    **{f"h{level}": f"h{min(6, level + 3)}" for level in range(1, 7)},  # below the page's own headings
}
_MATHML = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable
    mtd mtext mtr munder munderover"""
_KNOWN = {*_RENAMED, *_HTML.split(), *_MATHML.split(), "abbr", "center", "cite", "ins", "samp", "var"}
_ATTRIBUTES = {
    "*": "dir",
    "x-a": "href",
    "img": "src alt width",
    "ol": "start",
    "td": "colspan rowspan align",
    "th": "colspan rowspan align",
    "math": "display",
    "menclose": "notation",
    "mfrac": "linethickness",
    "mi": "mathvariant",
    "mo": "accent fence form largeop lspace rspace minsize maxsize movablelimits stretchy",
    "mover": "accent",
    "mpadded": "width",
    "mspace": "width",
    "mstyle": "displaystyle scriptlevel",
    "mtable": "displaystyle columnspacing",
    "mtd": "columnalign",
}
_LENGTH = r"0|-?\d?(\.\d+)?(em|ex|pt|px)"
_VALUES = {
    "href": r"(?is)(https?://|mailto:).*",
    "src": rf"{IMAGE_DATA}|attachment:\d+",
    "dir": "ltr|rtl|auto",
    "colspan": r"\d\d?",
    "rowspan": r"\d{1,3}",
    "scriptlevel": "[012]",
    **dict.fromkeys(["linethickness", "lspace", "rspace", "minsize", "maxsize"], _LENGTH),
}


def _keep(tag: str, attribute: str, value: str) -> str | None:
    pattern = _LENGTH if attribute == "width" and tag != "img" else _VALUES.get(attribute)
    if pattern and not re.fullmatch(pattern, value):
        return None
    return value.replace("<", "‹").replace(">", "›")  # so that a tag in the output ends at its first >


_CLEANER = nh3.Cleaner(
    tags={*_HTML.split(), *_MATHML.split()},
    clean_content_tags={"script", "style", "svg", "title", "iframe", "noscript", "template"},
    attributes={tag: set(names.split()) for tag, names in _ATTRIBUTES.items()},
    attribute_filter=_keep,
    allowed_classes={"span": {"k", "s", "n", "c", "f"}, "x-code": {"latex"}},
    url_schemes={"http", "https", "mailto", "data", "attachment"},
    set_tag_attribute_values={"x-a": {"rel": "noopener noreferrer nofollow"}},
)


def sanitise(html: str) -> Markup:
    """The HTML with only the allowed tags and attributes. Raises ValueError if it has more than MOST_TAGS tags."""
    if html.count("<") > MOST_TAGS:
        raise ValueError("too many tags")
    html = re.sub(r"<(/?)([a-zA-Z][^\s/<>]*)", lambda m: f"<{m[1]}{_RENAMED.get(m[2].lower(), m[2])}", printable(html))
    return Markup(printable(re.sub("<(/?)x-(?!div)", r"<\1", _CLEANER.clean(html))))


def is_tag(text: str) -> bool:
    """False for text that only looks like a tag, as in "if k<n then p>0", which `sanitise` would drop."""
    tag = re.fullmatch(r"""</?(\w+)(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+)|open))*\s*/?>""", text)
    return tag is not None and tag[1].lower() in _KNOWN


def image_data(kind: str, base64: object) -> str | None:
    """A data: address for an <img>, in which not even SVG can run or fetch."""
    address = f"data:{kind};base64,{''.join(base64.split())}" if isinstance(base64, str) else ""
    return address if re.fullmatch(IMAGE_DATA, address) else None
