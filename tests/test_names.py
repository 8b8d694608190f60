"""A reader who searches for the name of a class or a type finds one definition."""

import ast
import re
from collections import defaultdict

from bayesgrade import package
from bayesgrade.notebook.analysis import binds


def test_no_class_or_type_name_is_defined_twice():
    places = defaultdict(list)
    for path in package.CODE.rglob("*.py"):
        for name in binds(ast.parse(path.read_bytes()), imported=False):
            if re.match(r"[A-Z]+[a-z]", name):
                places[name].append(path.relative_to(package.CODE).as_posix())
    assert places["Check"] == ["checks/base.py"]
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
