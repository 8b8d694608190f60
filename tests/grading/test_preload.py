import json

from helpers import cli

from bayesgrade.grading.preload import imported_libraries


def notebook(*sources):
    cells = [{"cell_type": "code", "source": it.splitlines(True), "metadata": {}, "outputs": []} for it in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def test_slow_libraries_are_found_however_they_are_imported():
    code = "import math, pandas as pd\nfrom scipy import stats, optimize as o\nfrom sklearn.svm import (SVC)"
    text = notebook(code, "import scipy\nscipy.linalg.inv(a)").encode()
    assert imported_libraries([text]) == {"pandas", "scipy.stats", "scipy.optimize", "sklearn.svm", "scipy.linalg"}


def test_a_notebook_cannot_choose_other_code_for_the_warm_parent():
    assert imported_libraries([b"import antigravity, numpy.f2py.__main__\nfrom pandas import conftest"]) == {"pandas"}


def test_what_the_class_imports_is_there_before_each_notebook_runs(tmp_path):
    (tmp_path / "class").mkdir()
    probe = "import sys\nprint('warm', *sorted({'scipy.signal', 'scipy.cluster', 'sympy'} & set(sys.modules)), '.')"
    for name, code in [("a", "import scipy.signal"), ("b", "from scipy import signal"), ("c", "# import sympy")]:
        (tmp_path / f"class/{name}.ipynb").write_text(notebook(probe, code, "def fraction(): pass"))
    assert cli("grade", "frequency", "class", "--out", "out", cwd=tmp_path).returncode == 0
    assert "warm scipy.signal ." in (tmp_path / "out/c/feedback.html").read_text(encoding="utf-8")
