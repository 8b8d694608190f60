"""Judges code that runs in this process, after the reference of its exercise."""

import linecache
from dataclasses import replace

import matplotlib
from helpers import key_of, known_mistakes

from bayesgrade.grading.load import load
from bayesgrade.judge import Context, judge
from bayesgrade.kernel.run import Run
from bayesgrade.protocol.codec import decode
from bayesgrade.replay import seeds
from bayesgrade.replay.forks import trials_here
from bayesgrade.replay.runner import run_plan

matplotlib.use("agg")
START = "import math\nimport numpy as np\nimport matplotlib.pyplot as plt\nimport bayesgrade.reference as ref\n"


def results(exercise, code, *questions, with_mistakes=True):
    key = key_of(exercise).only(questions)
    if not with_mistakes:
        key = replace(key, questions=[replace(question, mistakes=[]) for question in key.questions])
    namespace = {}
    linecache.cache["<cell 1>"] = (len(code), None, code.splitlines(keepends=True), "<cell 1>")
    with seeds.seeded():
        exec(load(exercise).source.cells[0].source + START, namespace)
        exec(compile(code, "<cell 1>", "exec"), namespace)
        answers = {it.name: decode(run_plan(it.plan, namespace, "student", key.limits)) for it in key.questions}
    return {
        result.name: result
        for result in judge(key, answers, Context([code], Run(trials=trials_here(namespace))), known_mistakes)
    }


def result(exercise, question, code, **options):
    return results(exercise, code, question, **options)[question]
