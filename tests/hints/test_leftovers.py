"""A collection that calls or objects share by mistake."""

import pytest

from bayesgrade.exercise.key import QuestionKey
from bayesgrade.hints import leftovers
from bayesgrade.hints.context import Context
from bayesgrade.protocol.plan import Step

ADD = "\n    def add(self, x):\n        self.items.append(x)"


def lines(code):
    question = QuestionKey("Bag", "", 1, False, [Step("name", "Bag")], [], [], ["Bag"])
    found = leftovers.diagnose(question, Context([code]))
    return [it.line for it in found.lines] if found else []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("class Bag:\n    items = []" + ADD, [2]),
        ("class Bag:\n    n: dict = {}\n    def add(self, x):\n        self.n[x] += 1", [2]),
        ("class Bag:\n    def __init__(self, start=[]):\n        self.items = start" + ADD, [2]),
        ("class Bag:\n    n, items = 0, []" + ADD, [2]),
        ("class Bag:\n    def __init__(self, start=[]):\n        self.n, self.items = 0, start" + ADD, [2]),
        ("class Bag:\n    def __init__(self, start=[]):\n        self.items: list = start" + ADD, [2]),
        ("def Bag(x, found=[]):\n    found += [x]\n    return found", [1]),
        ("class Bag:\n    items = []\n    def __init__(self):\n        self.items = []" + ADD, []),
        ("class Bag:\n    def __init__(self, start=[]):\n        self.items = list(start)" + ADD, []),
        ("class Bag:\n    every = []\n    def __init__(self):\n        self.every.append(self)", []),
        ("def Bag(x, memo={}):\n    memo[x] = x\n    return memo[x]", []),
        ("def Bag(x, found=[]):\n    found = found[:]\n    found.append(x)\n    return found", []),
        ("class Bag:\n    pass\nclass Other:\n    items = []" + ADD, []),
    ],
)
def test_only_a_collection_that_is_shared_by_mistake_is_named(code, expected):
    assert lines(code) == expected
