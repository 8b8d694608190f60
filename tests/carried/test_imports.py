"""What a handout's code may import. A student has only IPython, and the libraries that the lesson uses."""

import ast
import sys

from bayesgrade.carried import libraries, pack

# Each of these is imported only once the notebook has used it, or the key holds its objects.
OF_THE_LESSON = {"matplotlib", "pandas", "sympy", "mpmath"}
ONLY_FOR_THEM = (
    "replay/figures",
    "replay/cell_figures",
    "replay/extras",
    "replay/labels",
    "replay/surfaces",
    "checks/evaluate",
)
NEVER_CALLED = {("bayesgrade/report/__init__.py", "jinja2"), ("bayesgrade/carried/libraries.py", "numpy")}


def at_top(text):
    tree = ast.parse(text)
    return ast.unparse(ast.Module([it for it in tree.body if isinstance(it, ast.Import | ast.ImportFrom)], []))


def test_carried_code_imports_only_the_standard_library():
    found = set()
    for path, text in pack.modules().items():
        early = set() if any(it in path for it in ONLY_FOR_THEM) else set(pack.imports(at_top(text), path))
        for name in pack.imports(text, path):
            library = name.partition(".")[0]
            is_late = library in OF_THE_LESSON and name not in early
            if library not in {*sys.stdlib_module_names, "bayesgrade", "IPython"} and not is_late:
                found.add((path, library))
    assert found == NEVER_CALLED


def test_what_stands_in_for_a_library_has_each_name_that_is_imported():
    names = {name for path, text in pack.modules().items() for name in pack.imports(text, path)}
    start = f"{libraries.__name__}."
    assert {name.removeprefix(start) for name in names if name.startswith(start)} <= set(libraries.__all__)


def test_no_carried_module_needs_one_that_is_left_out():
    for path, text in pack.modules().items():
        assert pack.LEFT_OUT.isdisjoint(pack.imports(at_top(text), path)), path


def test_nothing_of_an_author_or_the_course_is_carried():
    folders = {path.split("/")[1] for path in pack.modules()}
    assert folders.isdisjoint({"authoring", "exercises", "reference", "sandbox", "gradebook"})
    assert len(pack.pack(b"")) < 500_000
