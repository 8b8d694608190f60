"""Rewrites a notebook's calls of Otter, OK and Gofer, so that a starter needs none of them."""

import re

HAND_IN = 'print("Save this notebook, and hand in the .ipynb file.")'
_TOOL = re.compile(r"otter|grader|\bok\b|okpy|client|gofer|jassign|check|\.grade|load_assignment")
_MODULES = r"(?:otter|client\.api|gofer|jassign)\b"
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
_OKS = "(?:ok|tests|autograder)"  # the names that courses give OK's object
_OK_ALL = re.compile(rf"^([ \t]*)(?:_ *= *)?\[ *{_OKS}\.grade\(.* for .*\] *;?$", re.M)
# What each statement becomes. The first group is its indentation.
_REWRITES = [
    (re.compile(rf"^([ \t]*)(?:_ *= *)?(?:{statement})(?: *;)?(?=[ \t]*(?:#.*)?$)", re.M), replacement)
    for statement, replacement in [
        (
            rf"""(?:grader\.check|{_OKS}\.grade)\( *["'](?:\w+/)?([^"'\n]+?)(?:\.py)?["'] *\)""",
            r'bayesgrade.check("\2")',
        ),
        (r"""check\( *["']\w+/([^"'\n]+)\.py["'] *\)""", r'bayesgrade.check("\2")'),
        (r"(?:display\( *)?(?:grader\.check|ok\.grade)\((\w+)\) *\)?", r"bayesgrade.check(\2)"),
        (rf"(?:grader\.check_all|ok\.grade_all|ok\.score){_ARGUMENTS}", "bayesgrade.check()"),
        (rf"(?:grader\.(?:export|to_pdf|submit)|ok\.submit){_ARGUMENTS}", HAND_IN),
        (r"(?:display\( *)?(?:check_all|grade_notebook)\(.*glob\(.*\)", "bayesgrade.check()"),  # Gofer's
        (r"grader", "bayesgrade"),
        (rf"(?:import|from) {_MODULES}[\w.]*(?: import [\w, *]+)?", ""),
        (rf"(?:ok\.auth|ok\.backup|jassign\.to_pdf\.generate_pdf){_ARGUMENTS}", ""),
        (rf"(?:grader|{_OKS}) *= *(?:(?:otter\.)?Notebook|load_assignment){_ARGUMENTS}", ""),
        (r"[%!] *pip3? install(?: +-[\w-]+)* +(?:otter-grader|okpy|gofer-grader)\S*(?: +-[\w-]+)*", ""),
    ]
]
_LEFT = re.compile(rf"^[^#\n]*(?:\b(?:import|from) {_MODULES}|(?<![\w.])(?:otter\.\w+|grader\.\w+|ok\.grade)\()", re.M)
_OK = re.compile(r"^[ \t]*(?:from|import) (?:client\.api|gofer)\b", re.M)


def rewritten_calls(source: str) -> str:
    if not _TOOL.search(source):
        return source
    text = without_ok_loop(source)
    for statement, replacement in _REWRITES:
        text = statement.sub(rf"\1{replacement}" if replacement else lambda it: it[1] and f"{it[1]}pass", text)
    return source if text == source else text.strip("\n")


def without_ok_loop(source: str) -> str:
    """OK's notebooks check all questions by a loop over the folder of tests, which is not there in grading."""
    return _OK_ALL.sub(r"\1bayesgrade.check()", source)


def checked(source: str) -> list[str]:
    """The questions that a rewritten cell checks."""
    return re.findall(r'^[ \t]*bayesgrade\.check\("([^"\n]+)"\)', source, re.M)


def exported(source: str) -> list[str] | None:
    """The files that a cell hands in with the notebook, or None if it hands in nothing."""
    if not (call := re.search(rf"(?:grader\.export|ok\.submit){_ARGUMENTS}", source)):
        return None
    return re.findall(r"""["']([^"']+)["']""", "".join(re.findall(r"files *= *\[([^]]*)", call[0])))


def call_left(source: str) -> str:
    """The first line of a rewritten cell that still needs one of the tools."""
    return source[found.start() :].partition("\n")[0].strip() if (found := _LEFT.search(source)) else ""


def uses_ok(source: str) -> bool:
    return bool(_OK.search(source))
