"""BIF files, and the published networks against pgmpy."""

import gzip
import itertools
import random
import warnings
from importlib.metadata import distribution

import pytest

from bayesgrade.reference import d_separated, markov_blanket, query, read_bif

ROWS = "(hi) 0.2, 0.8; (Asy/Patch) 0.1, 0.9;"
TEXT = f"""network unknown {{ }}
variable A {{ type discrete [ 2 ] {{ Asy/Patch, hi }}; }}
variable B {{ type discrete [ 2 ] {{ <5, 5+ }}; }}
probability ( A ) {{ table 0.4, 0.6; }}
probability ( B | A ) {{ {ROWS} }}
"""
NET = {
    "A": {"states": ["Asy/Patch", "hi"], "parents": [], "cpt": {(): [0.4, 0.6]}},
    "B": {"states": ["<5", "5+"], "parents": ["A"], "cpt": {("Asy/Patch",): [0.1, 0.9], ("hi",): [0.2, 0.8]}},
}


def read(folder, content, name="net.bif"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_bif(folder / name)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace(ROWS, "table 0.1, 0.2, 0.9, 0.8;"),
        TEXT.replace(ROWS, "default 1e-1 .9; (hi) 0.2 0.8;"),
        TEXT.replace("\n", "// variable C {\n/* } \n */"),
        TEXT.replace("; }", '; property "position = (1, 2); }" ; property weight = None; }'),
        TEXT.replace("unknown { }", "Old (v2) { property software a/b; }"),
        TEXT.replace("B | A", '"B" "A"').replace("hi", '"hi"').replace("[ 2 ] ", "[2]"),
        "\n".join(reversed(TEXT.splitlines())),
    ],
)
def test_spellings_of_one_network(tmp_path, text):
    assert read(tmp_path, text) == NET
    assert read(tmp_path, gzip.compress(text.encode()), "net.bif.gz") == NET


def test_rounded_rows_are_normalised(tmp_path):
    row = read(tmp_path, TEXT.replace("0.4, 0.6", "0.333333, 0.666666"))["A"]["cpt"][()]
    assert row == pytest.approx([1 / 3, 2 / 3], rel=1e-14)


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "no variables"),
        ("<?xml version='1.0'?>", "line 1: expected 'network'"),
        (TEXT[:-4], "line 5: the file ends"),
        (TEXT.replace("0.6;", "0.6"), "line 4: expected ';'"),
        (TEXT.replace("0.6", "O.6"), "line 4: .*'O.6'"),
        (TEXT.replace("0.4, 0.6", "0,4, 0,6"), "needs 2 numbers"),
        (TEXT.replace("0.6", "0.5"), "not a distribution"),
        (TEXT.replace("<5, ", ""), "line 3: 'B' declares 2 states"),
        (TEXT.replace("(hi)", "(Asy/Patch)"), "two rows"),
        (TEXT.replace("(hi)", "(high)"), "no row for"),
        (TEXT.replace("B | A", "B | C"), "'C', which is not declared"),
        (TEXT.replace("( A ) { table", "( A | B ) { default"), "cycle"),
        (TEXT.replace("probability ( A )", "//"), "no probability block"),
        (TEXT + TEXT, "second variable block"),
        (TEXT.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"net.bif: .*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("content", [TEXT, gzip.compress(TEXT.encode(), mtime=0)[:-20]], ids=["plain", "cut"])
def test_a_broken_archive_is_refused(tmp_path, content):
    with pytest.raises(ValueError, match=r"net\.bif\.gz: "):
        read(tmp_path, content, "net.bif.gz")


@pytest.mark.parametrize("name", ["asia", "child", "alarm", "insurance", "hailfinder"])
def test_published_networks_match_pgmpy(name):
    with warnings.catch_warnings(action="ignore"):
        from pgmpy.inference import VariableElimination
        from pgmpy.readwrite import BIFReader

    path = distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{name}.bif.gz")
    net, model = read_bif(path), BIFReader(string=gzip.decompress(path.read_bytes()).decode()).get_model()
    for cpd in model.cpds:
        cpd.normalize()
    engine, rng = VariableElimination(model), random.Random(0)
    assert {node: markov_blanket(net, node) for node in net} == {n: set(model.get_markov_blanket(n)) for n in model}
    for _ in range(30):
        nodes, evidence = rng.sample(sorted(net), 8), {}
        for node in nodes[2 : rng.randint(2, 8)]:
            factor = engine.query([node], evidence, show_progress=False)
            evidence[node] = rng.choices(factor.state_names[node], factor.values)[0]
        variables = nodes[: rng.randint(1, 2)]
        factor = engine.query(variables, evidence, show_progress=False)
        keys = itertools.product(*(factor.state_names[node] for node in variables))
        expected = dict(zip(keys, factor.values.ravel(), strict=True))
        assert query(net, variables, evidence) == pytest.approx(expected, rel=1e-9, abs=0)
        connected = model.is_dconnected(nodes[0], nodes[1], list(evidence))
        assert d_separated(net, nodes[:1], nodes[1:2], list(evidence)) != connected


def test_states_in_any_script_stay_text(tmp_path):
    assert read(tmp_path, TEXT.replace("<5, 5+", 'Дождь, "très 雨"'))["B"]["states"] == ["Дождь", "très 雨"]
