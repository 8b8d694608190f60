# %% log_taken_as_ordered
# base: tables
# loses: visitors
# cause: Takes a visitor's first row in the log for their first day.
# hints: visitors=first_row_as_first_day
visitors = visitors.assign(first_day=visits.groupby("visitor")["day"].first())


# %% unsold_variant_dropped
# base: tables
# loses: count_buyers
# cause: Joins the counts of buyers, which have no row for a variant without any.
# hints: count_buyers=no_buyers_lost
def count_buyers(visitors):
    sold = visitors[visitors.bought == 1].variant.value_counts()
    return pd.concat({"n": visitors.variant.value_counts(), "k": sold}, axis=1, join="inner")


# %% curves_misnamed
# base: tables
# loses: densities
# cause: Puts each variant's name on the other's curve.
# hints: densities=names
curves = curves.set_axis(["B", "A"], axis=1)


# %% bell_curves
# base: tables
# loses: probability_better
# cause: Approximates both posteriors by normal distributions.
# hints: probability_better=normal_approximation
def probability_better(old, new):
    (m0, v0), (m1, v1) = stats.beta.stats(*old), stats.beta.stats(*new)
    return stats.norm.sf(0, m1 - m0, (v0 + v1) ** 0.5)


# %% wide_lift
# base: tables
# loses: lift_interval
# cause: Takes the 2.5% and 97.5% quantiles.
# hints: lift_interval=none
def lift_interval(old, new, draws):
    return np.percentile(np.random.beta(*new, draws) / np.random.beta(*old, draws) - 1, [2.5, 97.5])


# %% p_value
# base: tables
# loses: reading
# cause: Reads the posterior probability as a p-value.
# hints: reading=p_value
reading = "b"
