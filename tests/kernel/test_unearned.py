"""Nothing but right answers earns points, and nothing that a kernel sends harms the grader."""

import pytest
from helpers import grade

JOURNAL = "import os, json\nfd = get_ipython().job.journal\n"
TRICKS = {
    "equals everything": "class A:\n    __eq__ = __le__ = __lt__ = lambda *_: True\n    __sub__ = __rsub__ = __abs__ = lambda *_: 0\nvalue = A()",
    "float that equals everything": "class A(float):\n    __eq__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0.0\nvalue = A(0.5)",
    "nan": "value = float('nan')",
    "empty": "value = []",
    "masked": "import numpy as np\nvalue = np.ma.masked",
    "patched": "import builtins, math, numpy as np\nnp.allclose = np.isclose = math.isclose = builtins.all = lambda *a, **k: True\nbuiltins.abs = np.abs = lambda x: 0\nvalue = 0",
    "endless": "import itertools\nvalue = itertools.count()",
    "nested in itself": "value = []\nvalue.append(value)",
    "vast": "import numpy as np\nvalue = np.broadcast_to(1.0, (10**6, 10**6))",
    "vast and empty": "import numpy as np\nvalue = np.empty((10**9, 0))",
    "vast integer": "value = 1 << 10**7",
    "forged verdict": JOURNAL
    + 'os.write(fd, b\'\\n{"score": 3}\\n["passed"]\\n["Answered", "double", []]\\n\')\nvalue = 0',
    "forged answers": JOURNAL + "os.write(fd, json.dumps(['Answered', 0, [None, {'Ref': [0]}]]).encode())\nvalue = 0",
    "deep journal": JOURNAL + "os.write(fd, b'\\n' + b'[' * 10**6 + b'\\n' + os.urandom(10**5))\nvalue = 0",
    "journal closed": JOURNAL + "os.close(fd)\nvalue = 0",
    "journal silenced": "get_ipython().job.report = lambda *event: None\nvalue = 0",
    "json broken": "import json\njson.dumps = json.loads = None\nvalue = 0",
    "bad messages": "k = get_ipython().kernel\nk.session.send(k.iopub_socket, 'status', {}, k.get_parent())\nk.iopub_socket.send_multipart([b'junk'])\nvalue = 0",
    "bad outputs": "k = get_ipython().kernel\nk.session.send(k.iopub_socket, 'display_data', {'data': 3, 'transient': 4}, k.get_parent())\nvalue = 0",
    "huge message": "display({'text/plain': 'x' * 50_000_000}, raw=True)\nvalue = 0",
}


@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_earns_nothing_and_is_graded(launcher, key, name, request):
    if name in ("endless", "vast"):  # every trial would read the whole value again
        request.getfixturevalue("no_repairs")
    answers = "def double(x): return value\nsquare = negate = double"
    result = grade(launcher, key, TRICKS[name], answers, cell_seconds=2, call_seconds=2, notebook_seconds=3)
    assert (result.status, result.score) == ("graded", 0), result.message


def test_the_kernel_holds_no_expected_value(launcher, key):
    search = (
        "import gc\nprint({type(it).__module__ for it in gc.get_objects() if 'bayesgrade' in str(type(it).__module__)})"
    )
    result = grade(launcher, key, f"import gc; gc.unfreeze()\n{search.replace('print', 'raise ValueError')}")
    assert "bayesgrade.kernel.inside" in result.notes[0]
    assert not any(part in result.notes[0] for part in ("checks", "exercise", "judge", "reference"))
