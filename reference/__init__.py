"""The mathematics of the course: the answer key of every exercise, and a library for instructors."""

from .ab_testing import count_buyers, lift_interval, posterior_table, probability_better, visitors_of
from .bayes_net import d_separated, joint, marginal, markov_blanket, parameter_count, query, topological_order
from .bayes_rule import bayes_update, conjugate_update, evidence, grid_posterior, most_probable, plot_grid_posterior
from .beta_posterior import BetaPosterior, bernoulli_likelihood, plot_posteriors, simulate_flips
from .bif import read_bif
from .concentration import (
    concentration_study,
    flips_needed,
    plot_boxes,
    plot_moments,
    posterior_mean,
    posterior_variance,
)
from .frequency import Frequentist, binomial_pmf, compare, indicator_variance, plot_comparison
from .intervals import coverage_interval, coverage_rate, interval_probability, plot_probability_path, probability_path
from .sampling import largest_gap, likelihood_weighting, log_posterior, metropolis, plot_draws, sample_weight

__all__ = [
    "BetaPosterior",
    "Frequentist",
    "bayes_update",
    "bernoulli_likelihood",
    "binomial_pmf",
    "compare",
    "concentration_study",
    "conjugate_update",
    "count_buyers",
    "coverage_interval",
    "coverage_rate",
    "d_separated",
    "evidence",
    "flips_needed",
    "grid_posterior",
    "indicator_variance",
    "interval_probability",
    "joint",
    "largest_gap",
    "lift_interval",
    "likelihood_weighting",
    "log_posterior",
    "marginal",
    "markov_blanket",
    "metropolis",
    "most_probable",
    "parameter_count",
    "plot_boxes",
    "plot_comparison",
    "plot_draws",
    "plot_grid_posterior",
    "plot_moments",
    "plot_posteriors",
    "plot_probability_path",
    "posterior_mean",
    "posterior_table",
    "posterior_variance",
    "probability_better",
    "probability_path",
    "query",
    "read_bif",
    "sample_weight",
    "simulate_flips",
    "topological_order",
    "visitors_of",
]
