"""An upgrade of another project, or a fault of ours around a graded call, never costs a student points."""

import ast
import importlib
import os
import re
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from pathlib import Path

import pytest
from helpers import cli, failed, grade, notebook
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bayesgrade import compat, package
from bayesgrade.grading.inline import check_namespace
from bayesgrade.grading.load import load
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.notebook.analysis import binds

QUESTIONS = """
from bayesgrade.author import Close, Points, question

@question()
def doubles(nb, rng):
    yield Close(nb.doubles([1, 2]))

@question()
def draw(nb, rng):
    yield Points(nb.draw([1, 4, 2]))
"""
RIGHT = """
import matplotlib.pyplot as plt
def doubles(xs):
    return [2 * x for x in xs]
def draw(ys):
    plt.plot(ys)
"""
TREES = {
    path.relative_to(package.CODE).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in package.CODE.rglob("*.py")
    if path.relative_to(package.CODE).parts[0] not in package.BESIDE
}
LISTED = [compat.SEEDS, compat.FIGURES, compat.KERNEL, compat.CLIENT, compat.SHIMS]
# These begin with an underscore, but Python or IPython documents them. The last is part of marimo's file format.
PUBLIC = {"_exit", "_getframe", "_replace", "_asdict", "_fields", "_make", "_repr_html_", "_dh", "_ih", "_exit_code"}
PUBLIC |= {"_unparsable_cell"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compat")
    for name, text in [("exercise.toml", "seed = 7"), ("questions.py", QUESTIONS), ("solution.py", RIGHT)]:
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def key(folder):
    return load(folder).key(7)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on the path of every Python that is started."""
    (tmp_path / "site").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return tmp_path / "site"


def test_a_missing_name_stops_the_command(folder, site, tmp_path):
    (site / "sitecustomize.py").write_text(
        "import sys\nif 'bayesgrade.kernel.inside.parent' in sys.orig_argv:\n"
        "    from ipykernel.iostream import IOPubThread\n    del IOPubThread._really_send"
    )
    (tmp_path / "s001.ipynb").write_bytes(notebook(RIGHT))
    done = cli("grade", folder, "s001.ipynb", "--out", "out", cwd=tmp_path, env=os.environ)
    assert done.returncode == 2 and f"ipykernel {version('ipykernel')}" in done.stderr and "_really_send" in done.stderr


def test_a_cold_kernel_checks_too(key, site, monkeypatch):
    monkeypatch.setattr("bayesgrade.kernel.run.RETRIES", 0)
    (site / "sitecustomize.py").write_text("import numpy.random\ndel numpy.random.bit_generator.randbits")
    with Launcher([], "none", [], fork=False) as launcher:
        result = grade(launcher, key, RIGHT)
    assert result.status == "grader-error" and f"numpy {version('numpy')}" in result.message


@pytest.mark.parametrize(
    ("name", "project"), [("numpy.random.bit_generator.randbits", "numpy"), ("matplotlib.pyplot.pause", "matplotlib")]
)
def test_a_self_check_in_the_notebook_checks_too(folder, monkeypatch, capsys, name, project):
    exec(RIGHT, namespace := {})
    check_namespace(namespace, [], str(folder))
    assert capsys.readouterr().out.count("passed") == 2
    monkeypatch.delattr(name)
    check_namespace(namespace, [], str(folder))
    said = capsys.readouterr()
    assert not said.out and f"{project} {version(project)}" in said.err


def test_a_numba_that_we_do_not_know(key, site):
    (site / "numba/core").mkdir(parents=True)
    for name in ("__init__.py", "core/caching.py"):
        (site / "numba" / name).touch()
    with Launcher([], "none", []) as launcher:
        assert not failed(grade(launcher, key, RIGHT))
        result = grade(launcher, key, "try:\n    import numba\nexcept Exception:\n    pass", RIGHT)
    assert result.status == "grader-error" and "numba" in result.message and "IPythonCacheLocator" in result.message


def test_a_pandas_without_the_function_that_we_replace(key, site):
    (site / "sitecustomize.py").write_text("import pandas\ndel pandas.io.common.check_parent_directory")
    with Launcher([], "none", []) as launcher:
        result = grade(launcher, key, RIGHT)
    assert result.status == "grader-error" and f"pandas {version('pandas')}" in result.message


# A first cell stands in for an upgrade that removes a name which the start-up check does not list.
OURS = {
    "reading a figure": ("import matplotlib.lines\ndel matplotlib.lines.Line2D.get_xydata", RIGHT, "matplotlib"),
    "reading it within the student's try": (
        "import matplotlib.lines\ndel matplotlib.lines.Line2D.get_xydata",
        RIGHT + "    try:\n        plt.show()\n    except Exception:\n        plt.close()",
        "matplotlib",
    ),
    "reading its axes": ("import matplotlib.axis\ndel matplotlib.axis.Axis.get_converter", RIGHT, "matplotlib"),
    "starting to capture": ("import matplotlib.cbook\ndel matplotlib.cbook.boxplot_stats", RIGHT, "matplotlib"),
    "encoding": ("import pandas\ndel pandas.api.extensions.ExtensionArray", RIGHT, "pandas"),
}


@pytest.mark.parametrize(("upgrade", "code", "project"), OURS.values(), ids=OURS)
def test_our_fault_around_a_call_is_no_score(launcher, key, upgrade, code, project):
    result = grade(launcher, key, upgrade, code)
    assert result.status == "grader-error" and f"{project} {version(project)}" in result.message
    assert "Error" not in result.message  # the kernel knew private inputs by then, so none of its text is shown


THEIRS = {
    "generator": ("def doubles(xs):\n    return (x.twice for x in xs)", {"doubles"}),
    "map": ("def doubles(xs):\n    return [map(str.upper, xs)]", {"doubles"}),
    "object": ("class N:\n    def __float__(self): return self.x\ndef doubles(xs):\n    return [N()]", {"doubles"}),
    "figure": ("def draw(ys):\n    plt.scatter([0, 1, 2], ys, c=ys, vmin=3, vmax=1)", {"draw"}),
    "seed assigned": ("import random, numpy as np\nnp.random.seed = random.seed = 42", set()),
    "close assigned": ("plt.close = 1", set()),
}


@pytest.mark.parametrize(("code", "lost"), THEIRS.values(), ids=THEIRS)
def test_what_the_students_own_objects_cause(launcher, key, code, lost):
    result = grade(launcher, key, f"{RIGHT}\n{code}".replace("def doubles", "def old", code.count("def doubles")))
    assert failed(result) == lost
    assert all("Your code raised" in it.message for it in result.questions if it.name in lost)


def private_names(tree, ours):
    """The names with one underscore that this code uses, and that no class of ours defines."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) if name not in ours:
                found = [name]
            case ast.Constant(str(text)) if re.fullmatch(r"[\w.:]+", text):
                found = [name for name in re.split("[.:]", text) if name not in ours]
            case ast.Import(names):
                found = [part for it in names for part in it.name.split(".")]
            case ast.ImportFrom(module, names, 0):
                found = [*module.split("."), *(it.name for it in names)]
            case _:
                continue
        yield from (name for name in found if re.fullmatch(r"_[A-Za-z]\w*(?<!_)", name) and name not in PUBLIC)


def defined(trees):
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.ClassDef(body=body):
                yield from (name for statement in body for name in binds(statement))
            case ast.Attribute(ast.Name("self"), name, ast.Store()) | ast.keyword(name):
                yield name


def test_only_compat_uses_private_names():
    listed = set(re.findall(r"\w+", str(LISTED)))
    trees = {name: tree for name, tree in TREES.items() if name != "compat.py"}
    ours = set(defined(trees.values())) - listed
    found = {(name, it) for name, tree in trees.items() for it in private_names(tree, ours)}
    assert {(name, it) for name, it in found if name != "sandbox/shims.py" or it not in listed} == set()
    sample = "import a._b\nfrom c import _d\naxes._e()\ngetattr(x, '_f')\nself._mine\nos._exit(0)"
    assert sorted(private_names(ast.parse(sample), {"_mine"})) == ["_b", "_d", "_e", "_f"]


@pytest.mark.parametrize("module", ["client", "inside.app", "inside.kernel", "inside.shell"])
def test_every_override_is_listed(module):
    module = importlib.import_module(f"bayesgrade.kernel.{module}")
    listed = {where.partition(":")[2]: names.split() for it in LISTED for where, names in it.items()}
    overrides = [
        (theirs.__name__, name)
        for ours in vars(module).values()
        if isinstance(ours, type) and ours.__module__ == module.__name__
        for theirs in ours.__bases__[-1:]
        for name, value in vars(ours).items()
        if callable(value) and hasattr(theirs, name) and not name.startswith("__")
    ]
    assert overrides
    assert [name for owner, name in overrides if name.startswith("_") or name not in listed.get(owner, [])] == []


def test_every_import_is_declared():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    lines = project["dependencies"] + [line for extra in project["optional-dependencies"].values() for line in extra]
    declared, providers = {canonicalize_name(Requirement(line).name) for line in lines}, packages_distributions()
    files = [path for name in package.BESIDE for path in package.folder(name).rglob("*.py")]
    trees = [*TREES.values(), *(ast.parse(path.read_bytes()) for path in files)]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    # An exercise's files import its solution. Numba is imported only after a notebook has done so.
    tops = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - {"bayesgrade", "solution", "numba"}
    assert {"numpy", "zmq"} <= tops
    assert [top for top in tops if not declared & set(map(canonicalize_name, providers.get(top, [top])))] == []
