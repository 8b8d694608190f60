"""The code that is shown for a case repeats it."""

import pytest

from bayesgrade.author import Close, question
from bayesgrade.authoring.recorder import applied, record


def two_objects(nb):
    a, b = nb.Sum(), nb.Sum()
    a.add(1), b.add(10), b.add(20)
    return [a.total(), b.total()]


def one_of_two(nb):
    a, b = nb.Sum(), nb.Sum()
    a.add(1), b.add(10)
    return b.total()


def merged(nb):
    a, b = nb.Sum(), nb.Sum()
    b.add(10), a.merge(b)
    return a.total()


def changed_by_a_function(nb):
    a = nb.Sum()
    nb.fill(a, n=3)
    a.limit = 2
    return nb.report({"of": [a]})


def changed_through_an_attribute(nb):
    a = nb.Sum()
    a.terms.append(4)
    return a.total()


def changed_by_an_operator(nb):
    a, b = nb.Sum(1), nb.Sum(2)
    applied(a, "_operator:add", a, b).total()
    return applied(a, "builtins:abs", a)


@pytest.mark.parametrize(
    ("subject", "code"),
    [
        (lambda nb: nb.f.subs([(nb.x, 2.5)]).evalf(), "f.subs([(x, 2.5)]).evalf()"),
        (lambda nb: nb.f(by={"a": nb.g(1)}, text="\x001\x00"), r"f(by={'a': g(1)}, text='\x001\x00')"),
        (lambda nb: nb.Sum().total(), "Sum().total()"),
        (lambda nb: [nb.f(1) for _ in range(5)], "f(1)  # 5 times"),
        (
            two_objects,
            "first = Sum(); second = Sum(); first.add(1); second.add(10); second.add(20); "
            "first.total(); second.total()",
        ),
        (one_of_two, "it = Sum(); it.add(10); it.total()"),
        (merged, "first = Sum(); second = Sum(); second.add(10); first.merge(second); first.total()"),
        (changed_by_a_function, "it = Sum(); fill(it, n=3); it.limit = 2; report({'of': [it]})"),
        (changed_by_an_operator, "first = Sum(1); second = first + Sum(2); second.total(); abs(first)"),
        (changed_through_an_attribute, "it = Sum(); it.terms.append(4); it.total()"),
    ],
)
def test_the_call_that_is_shown(subject, code):
    def case(nb):
        yield Close(subject(nb))

    _, [check] = record(question()(case), None)
    assert check.call.splitlines() == code.split("; ")
