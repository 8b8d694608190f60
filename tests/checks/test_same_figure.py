"""`SameFigure` on each kind of figure: the solution's code, then right code, then wrong code."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from bayesgrade.checks.figure import SameFigure
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.replay.figures import captured

rng = np.random.default_rng(5)
df = pd.DataFrame(rng.gamma(2, size=(60, 3)), columns=list("xyz")).assign(shop=list("abc") * 20)
sums, fit = df.groupby("shop").y.sum(), np.polyfit(df.x, df.y, 1)
two, groups = df.groupby("shop")[["x", "y"]].sum(), [it for _, it in df.groupby("shop").y]
LARGE = rng.random((60, 60))
CASES = {
    "steps": ("plt.hist(df.x, 9, histtype='stepfilled')", "sns.histplot(df.x, bins=9)", "plt.hist(df.y, 9)"),
    "marked value": (
        "plt.hist(df.x); plt.axvline(df.x.mean()); plt.axhline(5)",
        "df.x.hist(); plt.vlines(df.x.mean(), 0, 9)",
        "plt.hist(df.x); plt.axvline(df.x.median())",
    ),
    "fitted line": (
        "sns.regplot(df, x='x', y='y', ci=None)",
        "plt.scatter(df.x, df.y); plt.axline((0, fit[1]), slope=fit[0])",
        "plt.scatter(df.x, df.y); plt.axline((0, 0), slope=fit[0])",
    ),
    "curve": (
        "t = np.linspace(0, 10, 101); plt.plot(t, np.exp(-t))",
        "t = np.arange(0, 10, 0.05); plt.plot(t, np.exp(-t))",
        "t = np.arange(0, 5, 0.05); plt.plot(t, np.exp(-t))",
    ),
    "filled curve": (
        "t = np.linspace(0, 10, 101); plt.plot(t, np.exp(-t))",
        "t = np.arange(0, 10, 0.05); plt.fill_between(t, np.exp(-t))",
        "t = np.arange(0, 10, 0.05); plt.fill_between(t, np.exp(-1.1 * t))",
    ),
    "power law": (
        "t = np.logspace(0, 3, 100); plt.loglog(t, t**-2)",
        "t = np.logspace(0, 3, 50); plt.loglog(t, t**-2)",
        "t = np.logspace(0, 3, 50); plt.loglog(t, t**-2 + 1e-4)",
    ),
    "a line for each group": (
        "sns.lineplot(df, x=df.index // 3, y='y', hue='shop')",
        "plt.plot(np.arange(63) % 21, np.concatenate([[*it, np.nan] for _, it in df.groupby('shop').y]))",
        "rows = df.sort_values('shop', kind='stable'); plt.plot(rows.index // 3, rows.y)",
    ),
    "markers for the lines of groups": (
        "sns.lineplot(df, x=df.index // 3, y='y', hue='shop')",
        "sns.scatterplot(df, x=df.index // 3, y='y', hue='shop')",
        "plt.scatter(df.index // 3, df.y)",
    ),
    "two lines or their outline": (
        "plt.plot(df.x); plt.plot(df.x + df.y)",
        "plt.plot([*df.index, *df.index[::-1]], [*df.x, *(df.x + df.y)[::-1]])",
        "plt.plot(df.index.repeat(2), np.column_stack([df.x, df.x + df.y]).ravel())",
    ),
    "pie": (
        "sums.plot.pie()",
        "plt.pie(sums[::-1]); plt.legend(sums.index[::-1])",
        "plt.pie(sums, labels=sums.index[::-1])",
    ),
    "pie of rounded percentages": (
        "sums.plot.pie()",
        "(100 * sums / sums.sum()).round(1).plot.pie()",
        "(100 * sums / sums.sum() + [0.2, -0.2, 0]).round(1).plot.pie()",
    ),
    "pie of whole percentages": ("plt.pie([1, 3, 3, 1])", "plt.pie([12, 38, 38, 12])", "plt.pie([12, 39, 37, 12])"),
    "pie of thirds": ("plt.pie([1, 1, 4])", "plt.pie([0.17, 0.17, 0.67])", "plt.pie([0.2, 0.2, 0.7])"),
    "heat map": (
        "sns.heatmap(df[list('xyz')].corr())",
        "sns.heatmap(df[list('zxy')].corr(), mask=np.triu(np.ones((3, 3), bool)))",
        "plt.imshow(df[list('xyz')].cov())",
    ),
    "large heat map": ("sns.heatmap(LARGE)", "plt.imshow(LARGE)", "sns.heatmap(-LARGE)"),
    "large heat map as a mesh": ("plt.imshow(LARGE)", "sns.heatmap(LARGE)", "plt.pcolormesh(LARGE[::-1])"),
    "heat map of polygons": ("sns.heatmap(two)", "plt.pcolor(two); plt.colorbar()", "plt.pcolor(two * 2)"),
    "grouped bars": ("two.plot.bar()", "two.T.plot.barh()", "two.plot.bar(stacked=True)"),
    "grouped bars by hand": (
        "sns.barplot(two.stack().reset_index(), x='shop', y=0, hue='level_1')",
        "two.plot.bar(subplots=True)",
        "plt.bar(two.index, two.x); plt.bar(two.index, two.y)",
    ),
    "stacked bars": (
        "two.plot.bar(stacked=True)",
        "plt.barh(two.index, two.y); plt.barh(two.index, two.x, left=two.y)",
        "two.plot.bar()",
    ),
    "a stack of single bars": (
        "two.plot.bar(stacked=True)",
        "for at, (x, y) in two.iterrows(): plt.bar(at, x, color='r'); plt.bar(at, y, bottom=x, color='b')",
        "for at, (x, y) in two.iterrows(): plt.bar(at, x, color='r'); plt.bar(at, y, color='b')",
    ),
    "wide bars": (
        "two.plot.bar()",
        "t = np.arange(3); plt.bar(t - 0.15, two.x); plt.bar(t + 0.15, two.y); plt.xticks(t, two.index)",
        "t = np.arange(3); plt.bar(t, two.x); plt.bar(t, two.y, bottom=two.x); plt.xticks(t, two.index)",
    ),
    "split violins": (
        "sns.violinplot(df, x='shop', y='y', hue=df.index % 2, split=True)",
        "sns.violinplot(df, x='shop', y='y', hue=df.index % 2)",
        "sns.violinplot(df, x='shop', y='y', hue=df.index < 30, split=True)",
    ),
    "overlaid histograms": (
        "plt.hist(df.x, range(12)); plt.hist(df.y, range(12))",
        "plt.hist([df.x, df.y], range(12))",
        "plt.hist([df.x, df.y], range(12), stacked=True)",
    ),
    "violins": (
        "sns.violinplot(df, x='shop', y='y')",
        "plt.violinplot(groups[::-1]); plt.xticks([1, 2, 3], list('cba'))",
        "plt.violinplot(groups[::-1]); plt.xticks([1, 2, 3], list('abc'))",
    ),
    "violins smoothed less": (
        "plt.violinplot(groups); plt.xticks([1, 2, 3], list('abc'))",
        "sns.violinplot(df, y='shop', x='y', hue='shop', inner='quart', bw_adjust=0.6, order=list('bac'))",
        "sns.violinplot(df, x='shop', y='x')",
    ),
    "one violin": (
        "sns.violinplot(y=df.y)",
        "plt.violinplot(df.y, showmedians=True)",
        "plt.violinplot(df.y[~df.y.between(1, 1.5)])",
    ),
    "unnamed violins": ("sns.violinplot(df, x='shop', y='y')", "plt.violinplot(groups)", "df.boxplot('y', by='shop')"),
    "boxes of whole numbers": (
        "plt.boxplot(range(101))",
        "sns.boxplot(x=range(100, -1, -1))",
        "plt.boxplot([*range(101), 900])",
    ),
    "boxes beside bars": (
        "_, (a, b) = plt.subplots(2); a.boxplot(df.x); b.hist(df.y)",
        "plt.hist(df.y); plt.show(); sns.boxplot(y=df.x)",
        "plt.boxplot(df.x)",
    ),
}


def drawn(code):
    with captured(read=True) as drawing:
        exec(code, {"plt": plt, "sns": sns, **globals()})
    return decode(encode(drawing))


@pytest.mark.parametrize("name", CASES)
def test_another_way_to_draw_it_passes_and_other_data_fails(name):
    (solution, right, wrong), check = map(drawn, CASES[name]), SameFigure(None)
    assert check.judge(solution, solution) is None
    assert check.judge(right, solution) is None
    assert check.judge(wrong, solution)
    assert check.show_expected(solution)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("sns.scatterplot(df, x='x', y='y')", None),
        ("plt.scatter(df.x, df.y, c=df.z); plt.colorbar(); plt.xlabel('a'); plt.gcf().supylabel('b')", None),
        ("_, (a, b) = plt.subplots(2, sharex=True); a.scatter(df.x, df.y); a.set_ylabel('y'); b.set_xlabel('x')", None),
        ("plt.scatter(df.x, df.y); plt.xlabel('x'); plt.ylabel(' ')", "its y axis has no label"),
        ("plt.scatter(df.x, df.y); plt.show(); sns.histplot(df, x='x')", "its axes have no labels"),
        ("sns.scatterplot(df, x='x', y='z')", "does not show"),
    ],
)
def test_axis_labels_can_be_required(code, reason):
    fault = SameFigure(None, axis_labels=True).judge(drawn(code), drawn("df.plot.scatter('x', 'y')"))
    assert reason in fault.reason if reason else fault is None


def test_a_heat_map_is_called_one():
    assert SameFigure(None).show(drawn("sns.heatmap(two)")) == "a heat map"


@pytest.mark.filterwarnings("error")
def test_a_box_plot_is_described_by_its_boxes():
    text = SameFigure(None).show(drawn("plt.boxplot([[1, 2, 3, 4, 5], [2, 4, 6, 8, 10]], patch_artist=True)"))
    assert text == "a box plot with 2 boxes\nbox 1: [1.0, 2.0, 3.0, 4.0, 5.0]\nbox 2: [2.0, 4.0, 6.0, 8.0, 10.0]"


def test_business_days_are_read_without_a_warning():
    days = "days = pd.bdate_range('2024-01-01', periods=60); "
    by_pandas, by_hand = drawn(days + "df.x.set_axis(days).plot()"), drawn(days + "plt.plot(days, df.x)")
    assert SameFigure(None).judge(by_pandas, by_hand) is None


ROC, DIAGONAL = "plt.plot([0, 0, 0.4, 1], [0, 0.5, 0.9, 1])", "plt.plot([0, 1], [0, 1], 'k--')"
POINTS = "plt.scatter(df.x, df.y)"


@pytest.mark.parametrize(
    ("data", "line", "is_optional"),
    [
        (ROC, DIAGONAL, True),
        (POINTS, "ends = [df.x.min(), df.x.max()]; plt.plot(ends, ends)", True),
        (POINTS, "plt.plot([0, df.x.max()], [0, 0])", True),
        (POINTS, "plt.plot([0, df.x.max()], [df.y.mean()] * 2)", False),
        (POINTS, "plt.plot([0, 10], np.polyval(fit, [0, 10]))", False),
        (POINTS, "plt.plot([1, 2], [0.5, 0.5])", False),  # one step of several
        ("plt.plot(np.arange(5) ** 2)", "plt.plot(np.arange(5))", False),  # one function among others
        ("plt.plot([0, 1], [3, 2])", DIAGONAL, False),  # an interaction plot
        (f"{ROC}; plt.figure()", DIAGONAL, False),
    ],
)
def test_a_reference_line_may_be_optional(data, line, is_optional):
    solution, check = drawn(f"{data}; {line}"), SameFigure(None, reference_lines=False)
    assert SameFigure(None).judge(drawn(data), solution)
    assert (check.judge(drawn(data), solution) is None) == is_optional
    assert check.judge(solution, solution) is None
    assert check.judge(drawn(line), solution)


def test_an_optional_line_that_is_drawn_first_leaves_the_scales_required():
    solution = drawn("plt.plot([1, 200], [1, 200]); plt.loglog([1, 20, 200], [5, 70, 90])")
    check = SameFigure(None, log_axes=True, reference_lines=False)
    assert check.judge(drawn("plt.loglog([1, 20, 200], [5, 70, 90])"), solution) is None
    assert check.judge(drawn("plt.plot([1, 20, 200], [5, 70, 90])"), solution).kind == "style"


LOG_LINE, LOG_BARS = "plt.semilogy([1, 2, 3], [5, 70, 200])", "plt.bar(['a', 'b'], [5, 700], log=True)"


@pytest.mark.parametrize(
    ("solution", "code", "is_right"),
    [
        (LOG_LINE, "pd.Series([5, 70, 200], [1, 2, 3]).plot(logy=True)", True),
        (LOG_LINE, f"plt.subplot(121); plt.plot([1, 2, 3], [5, 70, 200]); plt.subplot(122); {LOG_LINE}", True),
        (LOG_LINE, LOG_LINE.replace("semilogy", "plot"), False),
        (LOG_LINE, LOG_LINE.replace("semilogy", "semilogx"), False),
        (LOG_LINE, LOG_LINE.replace("semilogy", "loglog"), False),
        (LOG_BARS, LOG_BARS.replace("bar", "barh"), True),
        (LOG_BARS, LOG_BARS.replace("True", "False"), False),
    ],
)
def test_logarithmic_axes_can_be_required(solution, code, is_right):
    assert SameFigure(None).judge(drawn(code), drawn(solution)) is None
    assert (SameFigure(None, log_axes=True).judge(drawn(code), drawn(solution)) is None) == is_right


PROFILE, DOWN = "plt.plot([20, 18, 7], [0, 25, 200])", "; plt.gca().invert_yaxis()"


@pytest.mark.parametrize(
    ("solution", "code", "is_right"),
    [
        (PROFILE + DOWN, f"{PROFILE}; plt.ylim(210, 0)", True),
        (PROFILE + DOWN, f"{PROFILE}; plt.yticks([0, 25, 200], ['0 m', '25 m', '200 m']){DOWN}", True),
        (PROFILE + DOWN, PROFILE, False),
        (PROFILE + DOWN, PROFILE + DOWN + DOWN, False),
        (PROFILE + DOWN, f"{PROFILE}; plt.xlim(21, 0)", False),
        ("plt.scatter(df.x, df.y); plt.xlim(9, 0)", "df.plot.scatter('x', 'y').invert_xaxis()", True),
        ("plt.scatter(df.x, df.y); plt.xlim(9, 0)", "df.plot.scatter('x', 'y')", False),
        ("sums.plot.barh()" + DOWN, "sums.plot.bar()", True),
        ("plt.scatter(sums, sums.index)" + DOWN, "plt.scatter(sums, sums.index)", True),
        ("sns.heatmap(two)", "sns.heatmap(two)" + DOWN, True),
    ],
)
def test_inverted_axes_can_be_required(solution, code, is_right):
    assert SameFigure(None).judge(drawn(code), drawn(solution)) is None
    assert (SameFigure(None, inverted_axes=True).judge(drawn(code), drawn(solution)) is None) == is_right


@pytest.mark.parametrize(("points", "height", "is_right"), [(200, 1, True), (200, 1.02, False), (11, 1, False)])
def test_a_coarse_curve_may_be_drawn_on_a_finer_grid(points, height, is_right):
    wave = "x = np.linspace(0, 1, {}); plt.plot(x, {} * np.sin(6 * x))"
    assert (SameFigure(None).judge(drawn(wave.format(points, height)), drawn(wave.format(21, 1))) is None) == is_right


@pytest.mark.parametrize(
    ("grid", "height", "is_right"),
    [
        ("0, 2 * np.pi, 1000", 1, True),
        ("np.pi, -3 * np.pi, 90", 1, True),
        ("0, 2 * np.pi, 1000", 1.02, False),
        ("0, 2 * np.pi, 200", 1.001, False),
        ("0, 1.8 * np.pi, 300", 1, False),
        ("0, 2 * np.pi, 9", 1, False),
    ],
)
def test_an_orbit_may_be_drawn_through_other_points(grid, height, is_right):
    orbit = "t = np.linspace({}); plt.plot(3 * np.cos(t), {} * np.sin(t))"
    solution = drawn(orbit.format("0, 2 * np.pi, 200", 1))
    assert (SameFigure(None).judge(drawn(orbit.format(grid, height)), solution) is None) == is_right


def test_boxes_are_described_with_their_names():
    code = "plt.boxplot([[1, 2, 3, 4, 5], [2, 4, 6, 8, 10]]); plt.xticks([1, 2], ['North', 'East'])"
    assert SameFigure(None).show(drawn(code)).splitlines()[2] == "box 2 (East): [2.0, 4.0, 6.0, 8.0, 10.0]"
