"""Makes a starter from a solution notebook. Whatever might be a step or a test of the solution is left out."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence

from bayesgrade.exercise import leaks, lesson, stubs
from bayesgrade.notebook.model import Cell

_LOADERS = re.compile(r"read_\w+|load\w*|genfromtxt|default_rng")


def starter_cells(
    cells: Sequence[Cell], trees: Mapping[int, ast.Module], names: Sequence[str], modules: Collection[str]
) -> tuple[list[Cell], list[int]]:
    """The starter, and the numbers of the cells that it lacks code of though they neither set `names` nor are marked.

    `trees` has each code cell's syntax by its index, and `modules` are those that students do not get.
    A private cell keeps only its imports, the data that it loads, and a stub for each graded name that it sets.
    """
    given = {index for index in trees if lesson.is_marked(cells[index], "given")}
    marked = {index for index in trees if lesson.is_marked(cells[index], "solution")}
    solving = {index for index in trees.keys() - given if stubs.binds(trees[index]) & set(names)}
    private = _spread(trees, marked | solving | _tests(trees, names, given), given, set(names), modules)
    result, pending = [], [name for name in names if not any(name in stubs.binds(trees[index]) for index in given)]
    for index, cell in enumerate(cells):
        if index in private:
            tree, source = trees[index], stubs.plain_python(cell.source)
            here = [name for name in pending if name in stubs.binds(tree)]
            pending = [name for name in pending if name not in here]
            loads = [node for node in tree.body if _loads(node) and stubs.binds(node).isdisjoint(names)]
            kept = [*stubs.imports(tree, modules), *(stubs.text(node, source) for node in loads)]
            parts = ["\n".join(kept * (index not in marked)), *(stubs.stub(tree, name, source) for name in here)]
            result.append(Cell("code", "\n\n".join(filter(None, parts))))
        elif not lesson.is_marked(cell, "solution"):
            result.append(cell)
        else:
            result += [Cell("markdown", f"**Answer ({name}):**") for name in lesson.answers([cell])]
    return result, [index + 1 for index in sorted(private - solving - marked)]


def _tests(trees: Mapping[int, ast.Module], names: Collection[str], given: set[int]) -> set[int]:
    """The cells that test the solution, and those with a constant that nothing else uses: it may be the answer."""
    tests = leaks.tests(trees, names) - given
    expected = {name for index in tests for name in stubs.uses(trees[index])}
    expected -= {name for index in trees.keys() - tests for name in stubs.uses(trees[index])}
    return tests | {index for index in trees.keys() - given if _constants(trees[index]) & expected}


def _spread(
    trees: Mapping[int, ast.Module], private: set[int], given: set[int], graded: set[str], modules: Collection[str]
) -> set[int]:
    """Add the cells that compute something for private cells, and those that cannot run without one."""
    made = {
        index: {name for it in tree.body if not _sets_up(it) for name in _binds(it)} for index, tree in trees.items()
    }
    private = private | {index for index in trees.keys() - given if not stubs.modules(trees[index]).isdisjoint(modules)}
    while True:
        needed = {name for index in private for name in stubs.uses(trees[index])}
        lost = {name for index in private for name in made[index] | _constants(trees[index])} - graded
        more = {
            index
            for index in trees.keys() - private - given
            if made[index] & needed or (stubs.uses(trees[index]) - stubs.binds(trees[index])) & lost
        }
        if not more:
            return private
        private |= more


def _binds(node: ast.stmt) -> set[str]:
    """Not the settings of a library, as in `plt.rcParams[...] = ...`."""
    return set() if re.match(r"\w+\.(rcParams|options)\b", ast.unparse(node)) else stubs.binds(node)


def _sets_up(node: ast.stmt) -> bool:
    return _loads(node) or _is_constant(node)


def _constants(tree: ast.Module) -> set[str]:
    return {name for node in tree.body if _is_constant(node) for name in stubs.binds(node)}


def _is_constant(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(
            [ast.Name()], ast.Call(ast.Attribute(ast.Name(), "array" | "Series" | "DataFrame"), [value], [])
        ):
            return not stubs.uses(value)
        case ast.Assign([ast.Name()], value):
            return not stubs.uses(value) and not isinstance(value, ast.Lambda)
    return False


def _loads(node: ast.stmt) -> bool:
    """Whether the statement only reads a file or makes a generator, as `cars = pd.read_csv("cars.csv")` does."""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(owner, name), args, keywords)) if _LOADERS.fullmatch(name):
            return all(map(stubs.is_literal, [*args, *keywords])) and not isinstance(owner, ast.Call)
    return False
