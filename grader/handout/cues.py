"""Reads a lesson's text for signs that the code below is given or asked for.

The words are English, but task numbers and question marks count in any language.
"""

import re

_VERBS = (
    "add|apply|assign|build|calculate|change|check|choose|clean|combine|compare|complete|compute|construct|convert|"
    "count|create|define|delete|derive|describe|determine|display|draw|drop|estimate|evaluate|explain|explore|extract|"
    "fill|filter|find|fit|generate|get|give|group|implement|list|load|make|merge|plot|predict|print|read|remove|rename|"
    "repeat|replace|report|return|sample|save|scale|select|set(?! ?up)|show|simulate|solve|sort|split|store|test|train|"
    "transform|try|verify|visuali[sz]e|write|"
    r"use(?! [^.\n]*\b(?:from (?:now|here) on|in (?:what follows|the rest)))"  # which asks for nothing in the next cell
)
_REQUEST = re.compile(
    rf"(?:^|[.:!)] |\b(?:now|then|next|first|finally|please|you (?:should|must|need to|will)),? )"
    rf"[\W\d]{{0,20}}(?:{_VERBS}) "
    r"|\?(?!\w)|？|\byour (?:task|turn)\b|\bTODO\b",
    re.I | re.M,
)
# "Q1", "## Aufgabe 2", "**3.**", "(b)", "Part a"
_NUMBERED = re.compile(
    r"(?:\A|^#+|^\*\*)[\s#*_]*(?:(?:[^\W\d]+\.? ?)?\d+\w?(?:[.:)*]|[ \t]*$|\s+[-–—(])|\(?[a-h]\)|part [a-h]\b"
    r"|(?:exercise|question|problem|task)\b)",
    re.I | re.M,
)
_OFFER = re.compile(
    r"\b(?:run|execute) (?:th\w+ )?(?:\w+ )?(?:cell|code|this)|\bprovided?\b|\b(?:given|done|written) (?:to|for) you"
    r"|\b(?:is|are) given|\b(?:not|don't) (?:change|edit|modify) th|\bhere(?: is| are|'s)\b|\bfor example[:,]?\s*\Z"
    r"|\b(?:(?:cell|code|function)s? below|(?:this|next|following) (?:cell|code|function)) \w+s\b"
    r"|\b(?:I|we)(?:['’]ve| have) (?:already |also )?(?:written|defined|implemented|included|prepared|supplied)\b"
    r"|\b(?:we|let's|let us) (?:will |now |first |also )*(?:give|load|read|import|generate|simulate|define|look|use)\b"
    r"|^[\W\d]{0,20}(?:set[- ]?up|preliminaries|imports|(?:helper|utility) functions|helpers)\W*$",
    re.I | re.M,
)


def requests(text: str) -> bool:
    """Whether the text asks a question or tells the reader to do something."""
    return bool(_REQUEST.search(text))


def asks_to_load(text: str) -> bool:
    """Whether the text tells the reader to read a file, and does not say that the code for it is given."""
    found = re.search(r"\b(?:re-?)?(?:read|load|import)(?:ing)? (?!th\w+ (?:question|text))|\bread_\w+", text, re.I)
    return bool(found) and requests(text) and not offers(text)


def is_numbered(text: str) -> bool:
    return bool(_NUMBERED.search(text))


def offers(text: str) -> bool:
    """Whether the text says that code is given, as "Run the next cell" does."""
    return bool(_OFFER.search(text))


def asks(text: str) -> bool:
    """Whether the text sets a task."""
    return requests(text) or (is_numbered(text) and not offers(text))


def is_labelled(text: str) -> bool:
    """Whether the text has a heading such as "Exercise" or "Q1"."""
    return bool(re.search(r"^[\s#*_]*(q ?\d|(exercise|question|problem|task)\b)", text, re.I | re.M))


def works_on(text: str, name: str) -> bool:
    """Whether the text takes the name's value as known, as in "the mean of `xs`" or "the following data"."""
    before = r"(?i:of|from|on|using|with|against|between|over|given)"
    return bool(re.search(rf"\b{before} (the )?([\w`]+ (and )?)?[`*]*{name}\b|following (\w+ )?data\b", text))


def mentions(text: str, name: str) -> bool:
    """Whether the text refers to this name of the code, and does not just contain the same word."""
    before = "" if "_" in name else r"(?i:variable|function|helper|called|named|use|using|set|to|in|into|of) \**"
    code = " ".join(re.findall(r"`+[^`]+`+|\w+\(", text))
    return bool(re.search(rf"\b{name}\b", code) or re.search(rf"\b{before}{name}\b", text))
