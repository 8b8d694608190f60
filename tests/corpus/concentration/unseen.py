# %% half_without_flips
# base: loops
# loses: posterior_mean, concentration_study, plot_moments
# cause: Returns 0.5 when there are no flips, whatever the prior.
# hints: posterior_mean=repair, concentration_study=inherited, plot_moments=inherited
def posterior_mean(alpha, beta, k, n):
    return (alpha + k) / (alpha + beta + n) if n else 0.5


# %% approximates_when_large
# base: loops
# loses: posterior_variance, concentration_study
# cause: Switches to the approximation m(1 - m)/n beyond 10,000 flips.
# hints: posterior_variance=repair, concentration_study=inherited
def posterior_variance(alpha, beta, k, n):
    m = (alpha + k) / (alpha + beta + n)
    return m * (1 - m) / (n if n > 10_000 else alpha + beta + n + 1)


# %% quantiles_transposed
# base: loops
# loses: concentration_study
# cause: Returns one row for each quantile instead of one for each n.
# hints: concentration_study=transposed
study_by_n = concentration_study


def concentration_study(flips, ns, alpha, beta):
    result = study_by_n(flips, ns, alpha, beta)
    return result | {"quantiles": list(zip(*result["quantiles"]))}


def plot_boxes(flips, ns, alpha, beta):
    keys = ["whislo", "q1", "med", "q3", "whishi"]
    rows = study_by_n(flips, ns, alpha, beta)["quantiles"]
    plt.gca().bxp([dict(zip(keys, row)) for row in rows], showfliers=False)


# %% search_gives_up
# base: loops
# loses: flips_needed
# cause: Searches only up to 100,000 flips, and returns that when more are needed.
# hints: flips_needed=none
def flips_needed(theta, std):
    for n in range(1, 100_001):
        if theta * (1 - theta) / n <= std**2:
            break
    return n


# %% median_for_mean
# base: loops
# loses: plot_moments
# cause: Draws the posterior median in place of the mean.
# hints: plot_moments=median_for_mean
def plot_moments(flips, ns, alpha, beta):
    result = concentration_study(flips, ns, alpha, beta)
    plt.plot(ns, [row[2] for row in result["quantiles"]])
    plt.plot(ns, result["std"])


# %% root_taken_twice
# base: loops
# loses: plot_moments
# cause: Takes the square root of the standard deviation, as if it were the variance.
# hints: plot_moments=std_for_variance
def plot_moments(flips, ns, alpha, beta):
    result = concentration_study(flips, ns, alpha, beta)
    plt.plot(ns, result["mean"])
    plt.plot(ns, [math.sqrt(s) for s in result["std"]])


# %% percentiles_of_quantiles
# base: loops
# loses: plot_boxes
# cause: Gives boxplot the five quantiles with whis=(5, 95), so the whiskers stop at the box.
# hints: plot_boxes=whiskers
# doubt: The hint has the symptom right, but suggests the default whiskers, which this code overrides.
def plot_boxes(flips, ns, alpha, beta):
    plt.boxplot(concentration_study(flips, ns, alpha, beta)["quantiles"], whis=(5, 95))


# %% mean_as_middle_line
# base: loops
# loses: plot_boxes
# cause: Marks the posterior mean in each box instead of the median.
# hints: plot_boxes=mean_for_median
def plot_boxes(flips, ns, alpha, beta):
    result = concentration_study(flips, ns, alpha, beta)
    boxes = [
        dict(whislo=q[0], q1=q[1], med=m, q3=q[3], whishi=q[4]) for m, q in zip(result["mean"], result["quantiles"])
    ]
    plt.gca().bxp(boxes, showfliers=False)


# %% box_and_whiskers_swapped
# base: loops
# loses: plot_boxes
# cause: Runs each box from 5% to 95%, and ends its whiskers at the quartiles.
# hints: plot_boxes=none
def plot_boxes(flips, ns, alpha, beta):
    keys = ["q1", "whislo", "med", "whishi", "q3"]
    rows = concentration_study(flips, ns, alpha, beta)["quantiles"]
    plt.gca().bxp([dict(zip(keys, row)) for row in rows], showfliers=False)
