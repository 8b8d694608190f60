import ast

import pytest

from bayesgrade.notebook import analysis


@pytest.mark.parametrize(
    ("source", "binds", "changes", "may_change", "uses"),
    [
        ("a, (b, *c) = d = e", "a b c d", "", "", "e"),
        ("a += b", "a", "", "", "a b"),
        ("a: b", "", "", "", "b"),
        ("for a in b:\n    with c as d:\n        e = (f := a)", "a d e f", "", "", "a b c"),
        ("a = [(f := b) for b in c if d]", "a f", "", "", "c d"),
        ("import a.b, c as d\nfrom e import f\nfrom g import *", "a d f", "", "", ""),
        ("async def a(b, c=d):\n    import e\n    f = b\n    g[0] = e, f", "a", "", "", "d g"),
        ("def a():\n    global b\n    b += 1", "a", "", "", "b"),
        ("a = lambda b: b + c", "a", "", "", "c"),
        ("class A(B):\n    c = 1", "A", "", "", "B"),
        ("match a:\n    case [b, *c]:\n        pass", "b c", "", "", "a"),
        ("a.loc[i].b = c\ndel d[0]", "", "a d", "a d", "a c d i"),
        ("np.fill_diagonal(a[0], b + 1, out=c)", "", "", "a c np", "a b c np"),
        ("for i in a:\n    b.anything(f(c))", "i", "", "b", "a b c f"),
        ("a = b.copy()\nc.mean().plot()", "a", "", "", "b c"),
    ],
)
def test_what_code_does_to_names(source, binds, changes, may_change, uses):
    readers = analysis.binds, analysis.changes, analysis.may_change, analysis.uses
    assert [" ".join(sorted(read(ast.parse(source)))) for read in readers] == [binds, changes, may_change, uses]


def test_imports():
    tree = ast.parse("import a.b as c\ndef f():\n    from d.e import g")
    assert (analysis.imports(tree), analysis.binds(tree, imported=False)) == ({"a", "d"}, {"f"})


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = ...", True),
        ("a['b'] = None", True),
        ("def f():\n    'Doc.'\n    raise NotImplementedError()", True),
        ("class A:\n    def __init__(self): self.n = 0\n    def f(self): pass", True),
        ("a = 0", False),
        ("def f():\n    g()\n    raise NotImplementedError", False),
    ],
)
def test_is_stub(source, expected):
    assert analysis.is_stub(ast.parse(source).body[0]) == expected


def test_what_a_name_rests_on():
    body = ast.parse("a = b + 1\nb = f(c)\ndef f(x): return x * a * k\nother = a + unused").body
    statements = [(analysis.binds(node), analysis.uses(node)) for node in body]
    assert analysis.rests_on(["a"], statements) == {"a", "b", "c", "f", "k"}
    assert analysis.rests_on(["c"], statements) == {"c"}
