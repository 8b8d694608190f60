import copy
import json
import pickle
import subprocess
import sys

import jupytext
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgrade.errors import Unreadable
from bayesgrade.limits import Limits
from bayesgrade.notebook.read import read

CELLS = [("markdown", "# Title\n\nθ is unknown."), ("code", "%matplotlib inline\ndef f(θ):\n    return θ")]
DOCUMENT = {
    "cells": [
        {"cell_type": kind, "id": "same", "metadata": {}, "source": text.splitlines(True)} for kind, text in CELLS
    ],
    "metadata": {"kernelspec": {"name": "unknown", "language": "python", "display_name": "?"}},
    "nbformat": 4,
    "nbformat_minor": 5,
}
TEXT = json.dumps(DOCUMENT, indent=1, ensure_ascii=False)


def cells(data, name="hw.ipynb"):
    return [(cell.kind, cell.source) for cell in read(name, data if isinstance(data, bytes) else data.encode()).cells]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", ["hw.ipynb", "hw.ipynb.txt", "hw.py"])
def test_encodings_and_names(encoding, name):
    assert cells(TEXT.replace("\n", "\r\n").replace("\\n", "\\r\\n").encode(encoding), name) == CELLS


def test_a_bare_notebook():
    assert cells(json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in CELLS]})) == CELLS


def test_version_3():
    v3 = nbformat.v3
    old = [
        v3.new_heading_cell("Title", level=2),
        v3.new_code_cell("a = 1\n\nb = 2"),
        v3.new_text_cell("markdown", "Hi"),
    ]
    text = v3.writes_json(v3.new_notebook(worksheets=[v3.new_worksheet(cells=old)]))
    assert cells(text) == [("markdown", "## Title"), ("code", "a = 1\n\nb = 2"), ("markdown", "Hi")]


def test_saved_outputs_and_widgets_are_dropped():
    document = copy.deepcopy(DOCUMENT)
    document["cells"][1]["outputs"] = [{"output_type": "stream", "text": "[0.12345] " * 5_000_000}]
    document["cells"][0]["attachments"] = {"a.png": {"image/png": ["AA", "BB"]}}
    document["metadata"] = {"widgets": {"a": 1}, "colab": {}}
    notebook = read("hw.ipynb", json.dumps(document).encode())
    assert (notebook.cells[1].outputs, notebook.metadata) == ([], {"colab": {}})
    assert notebook.cells[0].attachments == {"a.png": {"image/png": "AABB"}}


@pytest.mark.parametrize("form", ["py:percent", "py:light", "md", "md:myst", "Rmd"])
def test_jupytext_files(form):
    document = nbformat.v4.new_notebook(metadata=DOCUMENT["metadata"])
    document.cells = [getattr(nbformat.v4, f"new_{kind}_cell")(text) for kind, text in CELLS]
    assert cells(jupytext.writes(document, form), "hw." + form.partition(":")[0]) == CELLS


def test_a_scripts_comments_stay_comments():
    source = "# copy the list\n# %reset -f\ndef f(a):\n    # why?\n    return a"
    assert cells(source, "hw.py") == [("code", source)]
    assert cells("# %%\n# %time f()\n# copy it\nf()", "hw.py") == [("code", "%time f()\n# copy it\nf()")]


def test_a_script_is_never_cut_inside_a_statement():
    source = "if True:\n    a = [1,\n\n2]\n\nelse:\n    a = 2\n"
    code = [text for kind, text in cells(source, "hw.py") if kind == "code"]
    assert [text.strip() for text in code] == [source.strip()]


def test_colabs_script():
    assert cells('"""**Answer (why):** $\\theta$"""\n\na = 1\n', "hw.py")[0] == (
        "markdown",
        "**Answer (why):** $\\theta$",
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\0" * 99, "empty"),
        (TEXT[:200], "truncated"),
        (TEXT.encode().partition("θ".encode())[0] + b"\xce", "truncated"),
        (TEXT.replace('"id"', "id"), "line 5"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        ("\n<!-- saved -->\n<!DOCTYPE html><html>", "HTML"),
        (b"PK\x03\x04\xff", "zip"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0", "LFS"),
        (TEXT.replace(" ],\n", " ],\n<<<<<<< HEAD\n=======\n>>>>>>> main\n"), "merge conflict"),
        ('{"cells": [], "a": "é"}'.encode("cp1252"), "UTF-8"),
        ("def f():\n    return 1", "Python source"),
        ("[]", "no list of cells"),
        ('{"cells": [1]}', "cell 1"),
        ('{"cells": [{"cell_type": "code", "source": 7}]}', "not text"),
        ("[" * 100_000, "nested too deeply"),
        ("[" + "[]," * 2_000_001, "lists and objects"),
        (json.dumps({"cells": [{}] * 10_001}), "10,000 cells"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_causes(data, cause):
    with pytest.raises(Unreadable, match=f"(?s)^hw.ipynb .*{cause}"):
        cells(data)


def test_the_size_limit():
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        read("hw.ipynb", TEXT.encode() + b" " * 2**20, Limits(file_mb=1))


def test_what_is_read_can_be_sent_on():
    deep = "[" * 600 + "]" * 600
    data = f'{{"cells": [{{"cell_type": "code", "source": "# \\ud83d"}}], "metadata": {{"a": {deep}}}}}'
    assert pickle.loads(pickle.dumps(read("hw.ipynb", data.encode()))).cells[0].source == "# \ufffd"


KEYS = st.sampled_from(["cells", "worksheets", "metadata", "source", "input", "cell_type", "attachments", "level"])
LEAVES = st.none() | st.integers() | st.floats() | st.sampled_from(["code", "heading", "\ud800"])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=6)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.dictionaries(KEYS, JSON, max_size=3), JSON, st.booleans())
def test_wrong_types_never_crash(fields, metadata, old):
    body = {"cells": [{"cell_type": "heading" if old else "code", "source": "a"} | fields]}
    try:
        found = cells(json.dumps(({"worksheets": [body]} if old else body) | {"metadata": metadata}))
    except Unreadable as cause:
        assert "damaged" in str(cause) and fields.keys() & {"source", "input", "cell_type"}
    else:
        assert found[0][1].encode().decode() == found[0][1]


def test_reading_imports_no_notebook_library():
    code = "import sys, bayesgrade.notebook.choose; sys.exit(bool({'jupytext', 'nbformat'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
