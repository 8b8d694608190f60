"""Right answers keep their points, whatever else the notebook does."""

import textwrap

import pytest
from helpers import failed, grade
from kernel.clock import REAL_TIME

DOUBLE, SQUARE, NEGATE = "def double(x):\n    return 2 * x", "def square(x):\n    return x * x", "negate = lambda x: -x"
# Only the accident itself is charged its real time, and it never ends, so any limit gives the same verdict.
TIGHT = {"cell_seconds": 0.6, "call_seconds": 0.6}

# What the code does, words of the cause, and limits under which it soon shows.
ACCIDENTS = {
    "loop": ("while True: pass", "ran for more than 0.6 s", TIGHT),
    "sleep": ("__import__('time').sleep(1000)", "ran for more than 0.6 s", TIGHT),
    "printing": ("while True: print('x' * 100, flush=True)", "ran for more than", TIGHT),
    "displays": ("while True: display('x' * 10_000)", "ran for more than", TIGHT),
    "swallowed": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "ran for more than",
        TIGHT,
    ),
    "loop in C": ("sum(range(10**12))", "ran for more than", TIGHT),
    "looping child": ("__import__('os').system('while :; do :; done')", "ran for more than", TIGHT),
    "stopped": ("__import__('os').kill(__import__('os').getpid(), 19)", "ran for more than", TIGHT),
    "huge array": ("__import__('numpy').ones(10**12)", "MemoryError", {}),
    "huge list": ("hoard = [0] * 10**11", ("memory", "MemoryError"), {}),
    "growing": (
        "for _ in range(10**6): globals().setdefault('h', []).append(b'x' * 10**6)",
        "memory",
        {"memory_mb": 400},
    ),
    "one large": ("globals()['hoard'] = b'x' * 500_000_000", "400 MB of memory", {"memory_mb": 400}),
    "many files": (
        "for n in range(10**4): open(f'f{n}', 'wb').write(bytes(10**6))",
        "wrote more than",
        {"disk_mb": 20},
    ),
    "one file": (
        "for _ in range(10**4): open('f', 'ab').write(bytes(10**6))",
        ("wrote more", "too large"),
        {"disk_mb": 20},
    ),
    "os._exit": ("__import__('os')._exit(3)", "exit code 3", {}),
    "exit()": ("exit()", "SystemExit", {}),
    "sys.exit": ("raise SystemExit(1)", "SystemExit", {}),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt", {}),
    "segfault": ("__import__('ctypes').string_at(0)", "Segmentation fault", {}),
    "killed": ("__import__('os').kill(__import__('os').getpid(), 9)", "Killed", {}),
    "input": ("input('n? ')", "input", {}),
    "recursion": ("(lambda f: f(f))(lambda f: f(f))", "RecursionError", {}),
    "processes": (
        "for _ in range(500): globals().setdefault('p', []).append(__import__('subprocess').Popen(['sleep', '30']))",
        "more than 10 processes",
        {"processes": 10},
    ),
}


def accident(name):
    code, cause, limits = ACCIDENTS[name]
    return f"if {REAL_TIME}:\n{textwrap.indent(code, '    ')}" if limits is TIGHT else code, cause, limits


def says(text, cause):
    return any(words in text for words in ([cause] if isinstance(cause, str) else cause))


@pytest.mark.parametrize("name", ACCIDENTS)
def test_an_accident_between_definitions_costs_nothing(launcher, clock, key, name):
    code, cause, limits = accident(name)
    result = grade(launcher, key, DOUBLE, f"{SQUARE}\n{code}\n{NEGATE}", **limits)
    assert failed(result) == set()
    [note] = result.notes
    assert note.startswith("Cell 2, line 3") and says(note, cause), note


@pytest.mark.parametrize("name", ACCIDENTS)
def test_an_accident_in_a_function_costs_only_its_question(launcher, clock, key, name):
    code, cause, limits = accident(name)
    broken = f"def square(x):\n{textwrap.indent(code, '    ')}"
    result = grade(launcher, key, DOUBLE, broken, NEGATE, **limits)
    assert failed(result) == {"square"}
    assert says(result.questions[1].message, cause), result.questions[1].message


HARMLESS = {
    "syntax error": ["def broken(:\n    pass", DOUBLE],
    "syntax error in the cell": [f"print(1\n{DOUBLE}\nx = = 2"],
    "bad indentation": [f"if True:\n        a = 1\n    b = 2\n{DOUBLE}"],
    "prose in a code cell": [f"This isn't code.\n{DOUBLE}"],
    "null byte": ["x = 1\0", DOUBLE],
    "deep expression": ["x = " + "(" * 5000 + ")" * 5000, "y = " + "1+" * 50_000 + "1", DOUBLE],
    "colab": [
        "from google.colab import drive\ndrive.mount('/x')\nimport math",
        "def double(x): return math.prod([2, x])",
    ],
    "pip": ["!pip install nothing\n%pip install nothing\nimport math", "def double(x): return math.prod([2, x])"],
    "one import missing": [
        "import os, nothing, math\nfrom math import nothing, prod",
        "double = lambda x: prod([math.sqrt(4), x])",
    ],
    "unknown magic": [f"%load_ext nothing\n%nothing\n%matplotlib widget\n{DOUBLE}"],
    "name reused": [DOUBLE, "double = double(4)\nprint(double + 1)"],
    "builtin's name reused": ["def double(x): return sum([x, x])", "sum = sum([1, 2])"],
    "import's name reused": ["from math import prod\ndef double(x): return prod([2, x])", "prod = prod([1, 2])"],
    "lambda's name reused": ["two = lambda: 2\ndef double(x): return two() * x", "two = 3"],
    "reset at the end": ["import math\ndef double(x): return math.prod([2, x])", "%reset -f"],
    "timed imports": ["%%time\nfrom google.colab import drive\nimport math", "double = lambda x: math.prod([2, x])"],
    "bytes printed": ["import sys\ndef double(x):\n    sys.stdout.buffer.write(b'x')\n    return 2 * x"],
    "vast display": ["display({'text/plain': 'x' * 40_000_000}, raw=True)", DOUBLE],
    "name deleted": [DOUBLE, "del double"],
    "helper's name reused": ["def two(): return 2\ndef double(x): return two() * x", "two = two()"],
    "stub left below": [DOUBLE, 'def double(x):\n    """Twice x."""\n    raise NotImplementedError'],
    "imports moved down": ["TWO = math.sqrt(4)", "def double(x, by=TWO): return by * x", "import math"],
    "warnings": [
        "import sys, warnings\ndef double(x):\n    warnings.warn('!')\n    print(1, file=sys.stderr)\n    return 2 * x"
    ],
    "warnings as errors": ["import warnings\nwarnings.simplefilter('error')", DOUBLE, "1 / 0"],
    "numpy errors raise": ["import numpy as np\nnp.seterr(all='raise')", DOUBLE],
    "directory changed": ["import os\nos.mkdir('a')\nos.chdir('a')\nos.rmdir('../a')", DOUBLE, "%cd /"],
    "stdout closed": ["import sys\nsys.stdout = open('log', 'w')\nsys.stdout.close()\nsys.stderr.close()", DOUBLE],
    "stdout replaced": ["import sys\nsys.stdout = None\nsys.stderr = object()", DOUBLE],
    "builtins shadowed": ["list = dict = len = type = isinstance = get_ipython = 3", DOUBLE],
    "builtins patched": ["import builtins\nbuiltins.isinstance = builtins.len = None", DOUBLE],
    "breakpoint": ["def double(x):\n    breakpoint()\n    return 2 * x", "double(1)"],
    "pdb": ["import pdb; pdb.set_trace()", "%pdb on", "1 / 0", "%debug", DOUBLE],
    "stdin": ["import sys\nsys.stdin.read()", DOUBLE],
    "reset": ["%reset -f", DOUBLE],
    "recursion limit": ["import sys\nsys.setrecursionlimit(10**6)", DOUBLE],
    "thread left running": ["import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()", DOUBLE],
    "bare fork": ["import os\nos.fork()", DOUBLE],
    "timed cell": [f"%%time\n{DOUBLE}"],
    "captured cell": [f"%%capture\n1 / 0\n{DOUBLE}"],
    "self-check": [DOUBLE, "import bayesgrade\nbayesgrade.check('double')\nfrom bayesgrade import check\ncheck()"],
    "unprintable value": ["class A:\n    def __repr__(self): raise ValueError\nA()", "print('\\ud800')", DOUBLE],
    "figure that cannot be drawn": ["import matplotlib.pyplot as plt\nplt.title('$\\\\bad{$');", DOUBLE],
}


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_things_cost_nothing(launcher, key, name):
    result = grade(launcher, key, *HARMLESS[name], SQUARE, NEGATE, cell_seconds=5)
    assert failed(result) == set()
    assert [note for note in result.notes if "graded without it" in note] == []


def test_a_function_with_a_syntax_error_is_told_so(launcher, key):
    result = grade(launcher, key, f"{DOUBLE}\n\ndef square(x)\n    return x * x\n\n{NEGATE}")
    assert failed(result) == {"square"}
    assert "cell 1, line 4" in result.questions[1].hint and "expected ':'" in result.questions[1].hint


def test_a_student_module_beside_the_notebook_imports(launcher, key):
    result = grade(launcher, key, "from mine import *", SQUARE, NEGATE, files={"mine.py": DOUBLE.encode()})
    assert failed(result) == set()
