import json

from judge.students import result, results

from bayesgrade.exercise.key import Key
from bayesgrade.grading.load import load
from bayesgrade.judge import Context, judge

PMF = "def binomial_pmf(k, n, t):\n    return "


def test_failing_only_edge_cases_keeps_half():
    found = result("frequency", "binomial_pmf", PMF + "ref.binomial_pmf(k, n, t) if 0 < t < 1 else 0")
    assert (found.status, found.score, found.mistake) == ("failed", 1, "certain_coin_ruled_out")
    assert "edge cases" in found.credit


def test_each_part_earns_its_share():
    found = result("beta-posterior", "moments", "BetaPosterior.std = lambda self: 1.0", with_mistakes=False)
    assert (found.score, found.credit) == (1, "Partial credit: right for the mean.")


def test_a_broken_update_does_not_cost_the_density():
    found = results("beta-posterior", "BetaPosterior.update = lambda self, flips: None", "update", "pdf")
    assert [it.status for it in found.values()] == ["failed", "passed"]


def test_a_caller_is_sent_to_the_function_that_it_calls():
    code = PMF + "t**k * (1 - t) ** (n - k)\ndef indicator_variance(*a):\n    return (p := binomial_pmf(*a)) - p * p"
    first, second = results("frequency", code, "binomial_pmf", "indicator_variance").values()
    assert (first.mistake, second.mistake) == ("no_coefficient", "inherited")
    assert second.hint.endswith(first.hint)


def test_a_mistake_is_recognised_whatever_it_does_in_edge_cases():
    assert result("frequency", "binomial_pmf", PMF + "t**k * (1 - t) ** (n - k) * t / t").mistake == "no_coefficient"


def test_mistakes_are_worked_out_only_for_questions_that_fail():
    key, asked = load("bayes-rule").key(5, ["evidence", "most_probable"]), []
    right, other = key.questions
    wrong = [answer + 1 if isinstance(answer, float) else answer for answer in other.answers]
    judge(key, {"evidence": right.answers, "most_probable": wrong}, Context([]), lambda it: asked.append(it) or [])
    assert set(asked) == {other}
    complete = load("bayes-rule").complete_key(5)
    assert all(question.mistakes for question in Key.from_data(json.loads(complete.dumps())).questions)
