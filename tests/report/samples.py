"""Results and notebooks that use every part of the page."""

import math

from bayesgrade.result import Chart, CodeLine, Graph, QuestionResult, Result, ShownLine, Trace

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def question(name="draw", status="failed", score=0, max_score=3, **fields):
    return QuestionResult(name=name, status=status, score=score, max_score=max_score, **fields)


def result(*questions, **fields):
    totals = {
        "score": sum(q.score or 0 for q in questions),
        "max_score": sum(q.max_score for q in questions),
        "auto_max_score": sum(q.max_score for q in questions if q.status != "manual"),
    }
    defaults = {"student": "s001", "exercise": "frequency", "title": "Probability as frequency", "status": "graded"}
    return Result(questions=list(questions), **defaults | totals | fields)


def binomial(role, style, n):
    return Trace(
        role=role, style=style, x=range(n + 1), y=[math.comb(n, k) * 0.7**k * 0.3 ** (n - k) for k in range(n + 1)]
    )


def full_result():
    chart = Chart(
        caption="Share of sequences with k heads",
        x_label="k",
        traces=[binomial("yours", "bars", 9), binomial("expected", "bars", 10)],
    )
    graph = Graph(
        caption="The blanket of Rain",
        parents={"Cloudy": [], "Rain": ["Cloudy"], "Sprinkler": ["Cloudy"], "Wet": ["Rain", "Sprinkler"]},
        marks={"Sprinkler": "missing from yours"},
    )
    return result(
        question("binomial_pmf", "passed", 2, 2, title="The probability of k heads in n flips."),
        question(
            title="Head counts follow the binomial distribution.",
            reason="The counts are too low to come from Binomial(10, 0.7).",
            hint="Each of your sequences has `n - 1` flips. Where does your `range` start?",
            call="Frequentist(0.7, 10, 5000).draw()",
            got="5,000 counts with mean 6.31",
            expected="counts with mean near 7",
            picture=chart,
        ),
        question(
            "markov_blanket",
            score=1.5,
            reason="One node is missing.",
            credit="Partial credit: right for the parents.",
            error="cell 2, line 2, in markov_blanket\n    return net[node]\nKeyError: 'Sprinkler'",
            picture=graph,
            lines=[CodeLine(cell=2, line=2)],
            excerpt=[
                ShownLine(cell=2, line=1, text="def markov_blanket(net, node):"),
                ShownLine(cell=2, line=2, text="    return net[node]  # <b>", marked=True),
            ],
        ),
        question("large_numbers", "manual", None, 4, answer=r"It **settles**: $f_k^I \to p(k \mid \theta)$."),
        question("meaning", "manual", 1, 2, answer="Where it lies.", comment="Given what?"),
        name="Student One",
        notes=["cell 2, line 5 raised NameError: name `thetta` is not defined"],
        files=["frequency.ipynb"],
    )
