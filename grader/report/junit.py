"""JUnit XML, as GitLab, Jenkins and GitHub's reporters read it."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..result import Result
from ..text import printable
from .findings import finding, not_graded
from .wording import marks, notes


def junit_xml(result: Result, seconds: float) -> bytes:
    """A case for each question. A notebook that was not graded is one error, and no failure."""
    root = Element("testsuites")
    suite = _add(root, "testsuite", name=result.exercise or "bayesgrade", time=f"{seconds:.3f}")
    # Jenkins splits a class name at its last dot.
    group = ".".join(part.replace(".", "_") for part in (result.exercise or "bayesgrade", result.student))
    if result.status != "graded":
        case = _add(suite, "testcase", classname=group, name="notebook", time="0")
        _add(case, "error", not_graded(result), message=result.message, type=result.status)
    else:
        _properties(suite, score=result.score, max_score=result.max_score, auto_max_score=result.auto_max_score)
    for question in result.questions:
        case = _add(suite, "testcase", classname=group, name=question.name, time="0")
        _properties(case, score=question.score, max_score=question.max_score)
        if question.status in ("manual", "form-only"):
            _add(case, "skipped", message=question.message)
        elif question.status == "failed":
            text = finding(question)
            first = text.partition("\n")[0]
            _add(case, "failure", "\n\n".join([text, *notes(result)]), message=f"{marks(question)}: {first}")
    for name, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
        suite.set(name, str(len(suite.findall(f".//{tag}"))))
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    element.text = printable(text) or None
    return element


def _properties(parent: Element, **values: float | None) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        if value is not None:
            _add(properties, "property", name=name, value=str(value))
