# %% only_moves
# base: loops
# loses: metropolis
# cause: Records a state only when a proposal is accepted.
# hints: metropolis=rejections_dropped
def metropolis(f, x, sd, length):
    out = []
    while len(out) < length:
        y = random.gauss(x, sd)
        if math.log(random.random()) < f(y) - f(x):
            out.append(x := y)
    return out


# %% uniform_proposal
# base: loops
# loses: metropolis
# cause: Proposes uniformly within a step, and not from the normal distribution.
# hints: metropolis=none
def metropolis(f, x, sd, length):
    out = []
    for _ in range(length):
        y = x + random.uniform(-sd, sd)
        out.append(x := y if math.log(random.random()) < f(y) - f(x) else x)
    return out


# %% counts_drawn
# base: scipy_stats
# loses: plot_draws
# cause: Draws counts, which are on another scale than the density.
# hints: plot_draws=counts_drawn
def plot_draws(draws, a, b):
    plt.hist(draws, 20, (0, 1))
    plt.plot(x := np.linspace(0, 1, 100), stats.beta.pdf(x, a, b))


# %% unweighted
# base: loops
# loses: likelihood_weighting
# cause: Sets the observed nodes, but counts every sample once.
# hints: likelihood_weighting=weights_ignored
def likelihood_weighting(net, variable, evidence, n):
    seen = []
    for _ in range(n):
        sample = {}
        for node in net:
            sample[node] = evidence.get(node) or random.choices(net[node]["states"], row_of(net, node, sample))[0]
        seen.append(sample[variable])
    return {state: seen.count(state) / n for state in net[variable]["states"]}


# %% rejection
# base: loops
# loses: likelihood_weighting
# cause: Throws away the samples that disagree with the evidence, and so has none if that is rare.
# hints: likelihood_weighting=none
def likelihood_weighting(net, variable, evidence, n):
    kept = []
    for _ in range(n):
        sample = {}
        for node in net:
            [sample[node]] = random.choices(net[node]["states"], row_of(net, node, sample))
        kept += [sample[variable]] * (evidence.items() <= sample.items())
    return {state: kept.count(state) / max(1, len(kept)) for state in net[variable]["states"]}


# %% exact_inference
# base: loops
# loses: likelihood_weighting
# cause: Works the posterior out exactly, and draws no samples.
# hints: likelihood_weighting=not_from_n_samples
def likelihood_weighting(net, variable, evidence, n):
    table, order = {(): 1.0}, list(net)
    for at, node in enumerate(order):  # exact: sums each node out once it has no children left
        needed, sums = {variable}.union(*(net[it]["parents"] for it in order[at + 1 :])), {}
        for key, chance in table.items():
            row = net[node]["cpt"][tuple(dict(key)[it] for it in net[node]["parents"])]
            for state, p in zip(net[node]["states"], row):
                kept = tuple(it for it in (*key, (node, state)) if it[0] in needed)
                sums[kept] = sums.get(kept, 0) + chance * p * (evidence.get(node, state) == state)
        table = sums
    return {key[0][1]: chance / sum(table.values()) for key, chance in table.items()}
