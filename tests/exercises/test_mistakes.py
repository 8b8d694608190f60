"""The course's known mistakes. `bayesgrade verify` shows that each is caught and told from the others."""

import pytest
from helpers import key_of, known_mistakes
from judge.students import result

from bayesgrade.exercises import COURSE

# Written in other ways than in mistakes.py.
STUDENTS = {
    ("bayes-rule", "grid_posterior_large", "underflow"): """
def grid_posterior(grid, prior, k, n):
    w = np.exp(np.log(prior) + special.xlogy(k, grid) + special.xlogy(n - k, 1 - grid))
    return w / sum(w)""",
    ("frequency", "draw", "one_flip_too_few"): """
Frequentist.draw = lambda s: [sum(np.random.rand() < s.theta for _ in range(1, s.n)) for _ in range(s.I)]""",
    ("frequency", "fraction", "not_exactly_k"): "Frequentist.fraction = lambda s, k: sum(s.counts >= k) / s.I",
    ("frequency", "compare", "pair_swapped"): "compare = lambda settings, k: ref.compare(settings, k)[::-1]",
    ("beta-posterior", "plot_posteriors", "flips_counted_again"): """
def plot_posteriors(flips, ns, alpha, beta):
    it, x = BetaPosterior(alpha, beta), np.linspace(0.01, 0.99, 99)
    for n in ns:
        it.update(flips[:n])
        plt.fill_between(x, it.pdf(x))""",
    ("intervals", "coverage_interval", "normal_interval"): """
def coverage_interval(a, b, k, n, level):
    z = round(special.ndtri(0.5 + level / 2), 4) * np.array([-1, 1])
    return ref.posterior_mean(a, b, k, n) + z * ref.posterior_variance(a, b, k, n) ** 0.5""",
    ("intervals", "probability_path", "all_flips_as_tails"): """
def probability_path(flips, ns, a, b, low, high):
    return [np.diff(special.betainc(a + sum(flips[:n]), b + n, [low, high]))[0] for n in ns]""",
    ("intervals", "coverage_rate", "theta_from_the_prior"): """
def coverage_rate(theta, a, b, n, level, trials):
    hits = 0
    for theta in np.random.beta(a, b, trials):
        low, high = coverage_interval(a, b, np.random.binomial(n, theta), n, level)
        hits += low < theta < high
    return hits / trials""",
    ("concentration", "flips_needed", "rounded_down"): "flips_needed = lambda t, s: int(t * (1 - t) / s / s)",
    ("bayes-net", "topological_order", "children_first"): """
def topological_order(net):
    return sorted(net, key=lambda node: -len(_ancestral(net, [node])))""",
}


@pytest.mark.parametrize("name", COURSE)
def test_every_question_has_several_mistakes(name):
    for question in key_of(name).questions:
        choices = getattr(question.checks[0], "choices", None)
        wanted = len(choices) - 1 if choices else 4  # one for each wrong choice
        assert len({mistake.hint for mistake in known_mistakes(question)}) >= wanted, question.name


@pytest.mark.parametrize(("exercise", "question", "mistake"), STUDENTS)
def test_code_written_another_way_gets_the_hint(exercise, question, mistake):
    assert result(exercise, question, STUDENTS[exercise, question, mistake]).mistake == mistake
