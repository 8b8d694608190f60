import pytest
import scipy.spatial.distance  # noqa: F401

from bayesgrade.notebook.history import history_of
from bayesgrade.protocol.plan import Ban
from bayesgrade.replay.forbidden import breach

# A forbidden word, and code whose answer is `f`. The line that breaks the rule, if any does, ends in `#!`.
CASES = [
    ("sorted", "def f(x):\n    # sorted(x)\n    'sorted'\n    sorted = x\n    return sorted"),
    ("sorted", "def f(sorted): return sorted"),
    ("sorted", "def sorted(x): return x\ndef f(x): return sorted(x)"),
    ("sorted", "def f(x): return x\nassert f([1]) == sorted([1])\ndef unused(x): return sorted(x)"),
    ("sorted", "def f(x): return sorted(x)\ndef f(x): return x"),
    ("sorted", "def f(x): return g(x)\ndef g(x): return h(x)\nh = lambda x: sorted(x) #!"),
    ("sorted", "def f(x, order=sorted): #!\n    return order(x)"),
    ("sorted", "from builtins import sorted as s\ndef f(x): return s(x) #!"),
    ("sorted", "def g(x): return sorted(x)\ndef f(g): return g(1)"),
    ("sorted", "def f(x): return [sorted for sorted in x]"),
    ("sorted", "x = sorted([1])\nf = 0\nfor x in [1]:\n    f += x"),
    ("sorted", "def f(x): return eval('sorted(x)') #!"),
    ("list", "def f(x: list) -> list: return x"),
    ("str", "def f(x): return isinstance(x, str) or issubclass(x, (int, str | bytes))"),
    ("set", "def f(x): return type(x) is set or set != type(x) or type(x) in [list, set]"),
    ("numpy", "import numpy as np\ndef f(x): return isinstance(x, np.ndarray)"),
    ("str", "def f(x):\n    match x:\n        case str(): pass"),
    ("str", "def f(x): return isinstance(str(x), str) #!"),
    ("str", "def f(x): return isinstance(x, (int, type(str(x)))) #!"),
    ("str", "def f(x): return type(x) is str and str(x) #!"),
    ("str", "def isinstance(x, g): return g(x)\ndef f(x): return isinstance(x, str) #!"),
    ("isinstance", "def f(x): return isinstance(x, str) #!"),
    ("type", "def f(x): return type(x) is str #!"),
    ("sort", "def f(x):\n    x.sort() #!"),
    ("sort", "def f(x):\n    list.sort(x) #!"),
    ("sort", "def f(x):\n    getattr(x, 'sort')() #!"),
    ("sort", "import numpy\ndef f(x): return numpy.sort(x) #!"),
    (".sort", "import numpy\ndef f(x): return numpy.sort(x)"),
    ("sort", "def sort(x): return x\ndef f(x): return sort(x)"),
    ("sort", "class f:\n    def sort(self): pass\n    def top(self): self.sort()"),
    ("sort", "class f:\n    def sort(self):\n        self.items.sort() #!"),
    ("sort", "f = [2, 1]\nf.sort() #!"),
    ("sum", "class f:\n    def add(self, other): self.sum = self.sum + other.sum"),
    ("inv", "from numpy.linalg import inv as undo\ndef f(x): return undo(x) #!"),
    ("inv", "from numpy.linalg import *\ndef f(x): return inv(x) #!"),
    ("inv", "import numpy as np\nstep = np.linalg.inv(1) #!\nf = step @ 2\nstep = 3"),
    ("inv", "import numpy as np\nf = 1\nnp.testing.assert_allclose(f, np.linalg.inv(1))"),
    ("numpy.linalg.inv", "import numpy as n\nla = n.linalg\ndef f(x): return la.inv(x) #!"),
    ("numpy.linalg.inv", "def f(x):\n    from numpy import linalg as la\n    return la.inv(x) #!"),
    ("numpy.linalg.inv", "from numpy.linalg import inv as f #!"),
    ("numpy.linalg.inv", "import scipy.linalg\ndef f(x): return scipy.linalg.inv(x)"),
    ("scipy", "from scipy.spatial.distance import *\nfrom math import *\ndef f(x): return cdist(x) #!"),
    ("scipy", "import scipy\nfrom scipy.spatial.distance import *\ndef f(x): return len(x)"),
    ("scipy", "def f(x): return __import__('scipy').stats #!"),
    ("scipy", "try:\n    from scipy import stats as s\nexcept ImportError:\n    pass\nf = s.norm #!"),
    ("loops", "def f(x):\n    while x: #!\n        pass"),
    ("loops", "def f(x): return [it for it in x]"),
    ("loops", "f = [1]\nfor it in f:\n    print(it, f)"),
    ("loops", "f = []\nfor it in [1]: #!\n    f.append(it)"),
    ("loops", "other = []\nfor it in [1]:\n    other.append(it)\nf = sum(other)"),
    ("loops", "f = sum([1])\ndef sum(x):\n    for it in x: pass"),
    ("loops", "def fill(x):\n    for it in [1]: x.append(it) #!\nf = []\nfill(f)"),
    ("loops", "def fill():\n    global f\n    for it in [1]: f += it #!\nf = 0\nfill()"),
    ("loops", "def show(x):\n    for it in x: print(it)\nf = []\nshow(f)"),
    ("inv", "def f(x):\n" + "    x = x.next\n" * 50),
    ("numpy.linalg.inv", "import numpy\nla, n = numpy.linalg, 2\nf = la.inv(n) #!"),
    ("sorted", "get_ipython().run_cell_magic('capture', '', 'f = sorted([1])')\n#!"),
    ("comprehensions", "def f(x): return sum(it for it in x) #!"),
    ("sorted", "get_ipython().run_line_magic('time', 'f = sorted([1])') #!"),
]


@pytest.mark.parametrize(("word", "code"), CASES)
def test_the_line_that_breaks_a_rule(word, code):
    failure = breach("f", Ban([word], others=["other"]), history_of([("cell 1", code)]))
    marked = [number for number, line in enumerate(code.split("\n"), 1) if line.endswith("#!")]
    assert [frame.line for frame in (failure.frames if failure else [])] == marked


def test_a_module_beside_the_notebook_is_a_helper(tmp_path, monkeypatch):
    (tmp_path / "my_ordering.py").write_text("def order(x):\n    return sorted(x)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    __import__("my_ordering")
    history = history_of([("cell 1", "import my_ordering as m\ndef f(x): return m.order(x)")])
    assert breach("f", Ban(["sorted"]), history).frames[0].where == "my_ordering.py, line 2"
    history = history_of([("cell 1", "get_ipython().run_line_magic('run', 'my_ordering.py')\nf = order([1])")])
    assert breach("f", Ban(["sorted"]), history).frames[0].where == "my_ordering.py, line 2"


def test_a_later_definition_counts_unless_python_has_that_name():
    history = history_of([("cell 1", "def f(x): return sum(g(x))\ndef sum(x): return max(x)\ng = min")]).at(1)
    assert not breach("f", Ban(["max"]), history) and breach("f", Ban(["min"]), history)


def test_given_code_is_known_in_another_layout_but_not_once_it_is_changed():
    given = "def g(x):\n    for it in x: print(f'{it:.2f}')"
    ban = Ban(["loops"], [history_of([("", given)]).statements[0].digest])
    for helper, is_broken in [(given.replace("'", '"') + "  # mine", False), (given.replace("print", "sum"), True)]:
        assert bool(breach("f", ban, history_of([("cell 1", helper + "\nf = g([])")]))) == is_broken
