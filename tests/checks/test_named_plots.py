"""Figures of a table, drawn in many ways. Each right way must pass against each other, and no wrong way against any."""

import functools
import json
import warnings

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from exercise.folders import make
from helpers import failed, grade
from scipy import stats

from bayesgrade.author import Boxes, Curves, Points
from bayesgrade.checks.names import pair
from bayesgrade.checks.series import NOTHING
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.replay.figures import captured

pytestmark = pytest.mark.usefixtures("no_repairs")

matplotlib.use("agg")
rng = np.random.default_rng(4)
T = pd.DataFrame(
    {
        "site": np.resize(["west", "east", "north"], 60),
        "sex": np.resize(["m", "m", "f", "f"], 60),
        "passed": np.resize([1, 1, 0, 1, 1], 60),
        "year": np.resize([2021, 2019, 2020, 2024], 60),
        "age": rng.integers(20, 45, 60),
        "cost": rng.gamma(9, 10, 60).round(2),
    }
)
MEAN, BOTH = T.groupby("site").cost.mean(), T.pivot_table("cost", "site", "sex")
NAMES = {
    "T": T,
    "mean": MEAN,
    "both": BOTH,
    "gappy": T[(T.site != "east") | (T.sex != "f")],
    "swapped": T.replace({"m": "f", "f": "m"}),
    "yearly": T.groupby("year").cost.mean(),
    "monthly": pd.Series([5.0, 3, 8, 6, 7], pd.date_range("2024-01-01", periods=5, freq="MS")),
    "daily": pd.Series(rng.random(40), pd.date_range("2024-01-01", periods=40)),
    "costs": {site: rows.cost for site, rows in T.groupby("site")},
    "x": np.arange(3),
    "plt": plt,
    "np": np,
    "pd": pd,
    "sns": sns,
}

# The check, the right ways, and the wrong ways.
FIGURES = {
    "bars": (
        Points,
        [
            "plt.bar(mean.index, mean)",
            "mean.sort_values().plot.barh()",
            "sns.barplot(T, x='site', y='cost')",
            "sns.barplot(T, y='site', x='cost', hue='site', capsize=0.2)",
            "sns.catplot(T, x='site', y='cost', kind='bar', order=['north', 'west', 'east'])",
            "plt.bar(2 * x, mean[::-1], yerr=3, capsize=4); plt.xticks(2 * x, mean.index[::-1].str.title())",
            "plt.bar(x + 1, mean, tick_label=[f'Site: {name} (n = 20)' for name in mean.index])",
            "[plt.bar(name, value) for name, value in mean.items()]",
            "[plt.bar(n, mean[name], label=name) for n, name in enumerate(T.site[:3])]; plt.legend(); plt.xticks([])",
            "mean.to_frame().T.plot.bar()",
            "sns.pointplot(T, x='site', y='cost')",
            "mean[::-1].plot()",
            "plt.stem(mean.index, mean)",
            "plt.bar(x, mean); plt.savefig(__import__('io').BytesIO(), dpi=5); plt.xticks(x, mean.index)",
        ],
        [
            "plt.bar(T.site.unique(), mean)",
            "plt.barh(mean.index, T.groupby('site', sort=False).cost.mean())",
            "sns.barplot(T, x='site', y='cost').set_xticklabels(mean.index)",
            "plt.bar(['p', 'q', 'r'], mean)",
            "plt.bar(['east', 'north', 'south'], mean)",
            "sns.barplot(T, x='site', y='cost', estimator='median')",
            "mean[:2].plot.bar()",
            "plt.bar([*mean.index, 'all'], [*mean, 90])",
            "plt.plot(T.site.unique(), mean)",
        ],
    ),
    "bars of 0 and 1": (
        Points,
        [
            "T.passed.value_counts().plot.bar()",
            "sns.countplot(T, x='passed')",
            "plt.bar([0, 1], [12, 48])",
            "T.passed.astype(bool).value_counts().plot.barh()",
            "plt.bar(['No', 'Yes'], [12, 48])",
        ],
        ["plt.bar([0, 1], [48, 12])", "plt.bar(['1', '0'], [12, 48])", "plt.bar(['Yes', 'No'], [12, 48])"],
    ),
    "years": (
        Points,
        [
            "plt.bar(yearly.index, yearly)",
            "yearly.sort_values().plot.bar()",
            "sns.barplot(T, x='year', y='cost')",
            "sns.lineplot(T, x='year', y='cost')",
            "plt.plot(pd.to_datetime(yearly.index.astype(str)), yearly)",
        ],
        ["plt.bar(range(4), yearly)", "plt.bar(T.year.unique().astype(str), yearly)", "plt.plot(yearly, yearly.index)"],
    ),
    "grouped bars": (
        Points,
        [
            "both.plot.bar()",
            "both[['m', 'f']][::-1].plot.barh(stacked=True)",
            "sns.barplot(T, x='site', y='cost', hue='sex')",
            "sns.catplot(T, x='site', y='cost', col='sex', kind='bar', errorbar=None)",
            "plt.bar(x, both.f, 0.4); plt.bar(x + 0.4, both.m, 0.4); plt.xticks(x + 0.2, both.index)\n"
            "plt.legend(['Female', 'Male'])",
            "both.T.plot.bar()",
            "both.stack().plot.barh()",
        ],
        [
            "both.plot.bar().legend(['m', 'f'])",
            "both.set_axis(['m', 'f'], axis=1).plot.bar(stacked=True)",
            "both.set_axis(T.site.unique()).plot.bar()",
            "sns.barplot(swapped, x='sex', y='cost', hue='site')",
            "swapped.groupby(['site', 'sex']).cost.mean().plot.bar()",
            "mean.plot.bar()",
        ],
    ),
    "grouped bars with a gap": (
        Points,
        ["sns.countplot(gappy, x='site', hue='sex')", "pd.crosstab(gappy.site, gappy.sex).plot.bar()"],
        ["sns.countplot(T, x='site', hue='sex')"],
    ),
    "coloured scatter": (
        Points,
        [
            "sns.scatterplot(T, x='age', y='cost', hue='site')",
            "sns.relplot(T.sort_values('site'), x='age', y='cost', hue='site', style='site')",
            "[plt.scatter(g.age, g.cost, label=site, alpha=0.5) for site, g in T.groupby('site')]; plt.legend()",
            "[plt.plot(g.age, g.cost, 'o') for _, g in T.groupby('site')]",
            "plt.scatter(T.age, T.cost, c=T.site.astype('category').cat.codes)",
            "T.plot.scatter('age', 'cost', c=T.site.map({'west': 'r', 'east': 'g', 'north': 'b'}))",
            "[plt.scatter(r.age, r.cost, color=f'C{r.Index % 3}') for r in T.itertuples()]",
        ],
        [
            "plt.scatter(T.age, T.cost)",
            "sns.scatterplot(T, x='age', y='cost', hue='sex')",
            "sns.scatterplot(T, y='age', x='cost', hue='site')",
            "[plt.plot(g.age, g.cost) for _, g in T.sort_values('age').groupby('site')]",
            "sns.scatterplot(T[1:], x='age', y='cost', hue='site')",
        ],
    ),
    "named groups": (
        Points,
        [
            "sns.scatterplot(T, x='age', y='cost', hue='site')",
            "sns.relplot(T, x='age', y='cost', col='site')",
            "sns.lmplot(T, x='age', y='cost', hue='site', fit_reg=False)",
        ],
        ["[plt.scatter(g.age, g.cost) for _, g in T.groupby('site')]; plt.legend(T.site.unique())"],
    ),
    "filtered scatter": (
        Points,
        ["T[T.age > 25].plot.scatter('age', 'cost')", "plt.plot('age', 'cost', '.', data=T[T.age > 25][::-1])"],
        ["T.plot.scatter('age', 'cost')", "T[T.age > 25].plot('age', 'cost')"],
    ),
    "strips": (
        Points,
        [
            "sns.stripplot(T, x='site', y='cost')",
            "sns.swarmplot(T, x='site', y='cost', hue='site', order=mean.index)",
            "plt.scatter(T.site[::-1], T.cost[::-1])",
        ],
        ["sns.stripplot(T, x='site', y='cost').set_xticklabels(mean.index)", "plt.scatter(T.cost, T.site)"],
    ),
    "dots": (
        Points,
        ["plt.scatter(mean, mean.index)", "sns.pointplot(T, y='site', x='cost')", "mean.plot.barh()"],
        ["plt.scatter(mean, T.site.unique())"],
    ),
    "months": (
        Points,
        [
            "monthly.plot()",
            "monthly.to_period().plot()",
            "monthly.plot.bar()",
            "monthly.to_period().plot.bar()",
            "plt.plot(monthly)",
            "plt.bar(monthly.index.date, monthly, 20)",
            "sns.lineplot(monthly.resample('ME').sum())",
            "plt.plot(monthly.index.strftime('%Y-%m'), monthly)",
            "plt.bar(monthly.index.strftime('%b %Y'), monthly)",
        ],
        [
            "monthly.shift(1, freq='MS').plot()",
            "monthly.shift(12, freq='MS').plot.bar()",
            "plt.plot(monthly.values)",
            "plt.bar(monthly.index.strftime('%b')[::-1], monthly)",
        ],
    ),
    "days": (
        Points,
        [
            "daily.plot()",
            "plt.plot(daily); plt.fill_between(daily.index, daily - 1, daily + 1)",
            "plt.plot(daily.index.astype(str), daily); plt.xticks(range(0, 40, 7))",
        ],
        [
            "daily.shift(1, freq='D').plot()",
            "plt.plot(daily.sort_values())",
            "pd.concat([daily, daily.shift(40, freq='D')]).plot()",
        ],
    ),
    "lines": (
        Points,
        [
            "T.pivot_table('cost', 'age', 'sex').apply(lambda s: plt.plot(s.dropna(), label=s.name)); plt.legend()",
            "sns.lineplot(T, x='age', y='cost', hue='sex', errorbar='sd', err_style='bars')",
            "sns.lineplot(T, x='age', y='cost', hue='sex', errorbar=None)",
        ],
        ["sns.lineplot(T, x='age', y='cost', hue='sex', errorbar=None).legend(['f', 'm'])"],
    ),
    "histogram": (
        Points,
        ["plt.hist(T.cost, 8)", "sns.histplot(T, y='cost', bins=8)", "T.cost.plot.hist(bins=8)"],
        ["plt.hist(T.cost, 9)"],
    ),
    "boxes": (
        Boxes,
        [
            "sns.boxplot(T, x='site', y='cost')",
            "sns.boxplot(T, y='site', x='cost', hue='site', order=['north', 'west', 'east'])",
            "T.boxplot('cost', by='site')",
            "plt.boxplot(costs.values(), tick_labels=[name.upper() for name in costs], showmeans=True)",
            "pd.DataFrame(costs).plot.box(vert=False)",
            "pd.DataFrame(costs).plot.box(subplots=True)",
            "sns.boxplot(T, y='cost', hue='site')",
        ],
        [
            "plt.boxplot(costs.values(), tick_labels=T.site.unique())",
            "sns.boxplot(T, x='site', y='cost').set_xticklabels(list(costs))",
            "plt.boxplot(costs.values(), tick_labels=list('pqr'))",
            "sns.boxplot(T, x='site', y='age')",
            "sns.boxplot(T[1:], x='site', y='cost')",
        ],
    ),
    "boxes of 0 and 1": (
        Boxes,
        ["sns.boxplot(T, x='passed', y='cost', order=[1, 0])", "T.boxplot('cost', by='passed')"],
        ["sns.boxplot(T, x='passed', y='cost').set_xticklabels([1, 0])"],
    ),
    "grouped boxes": (
        Boxes,
        [
            "sns.boxplot(T, x='site', y='cost', hue='sex')",
            "sns.boxplot(T[::-1], y='site', x='cost', hue='sex')",
            "sns.boxplot(T, x='sex', y='cost', hue='site')",
            "T.boxplot('cost', by=['site', 'sex'])",
            "T.boxplot('cost', by=['sex', 'site'])",
            "sns.catplot(T, x='site', y='cost', col='sex', kind='box')",
            "sns.catplot(T, y='cost', col='site', row='sex', kind='box')",
            "sns.boxplot(T, x=T.site.str.title() + ' ' + T.sex.map({'f': 'Female', 'm': 'Male'}), y='cost')",
        ],
        [
            "sns.boxplot(swapped, x='site', y='cost', hue='sex')",
            "sns.boxplot(swapped, x='sex', y='cost', hue='site')",
            "swapped.boxplot('cost', by=['site', 'sex'])",
            "sns.catplot(swapped, x='site', y='cost', col='sex', kind='box')",
            "T.boxplot('age', by=['site', 'sex'])",
            "sns.boxplot(T, x='site', y='cost')",
            "gappy.boxplot('cost', by=['site', 'sex'])",
        ],
    ),
    "boxes grouped by 0 and 1": (
        Boxes,
        ["sns.boxplot(T, x='site', y='cost', hue='passed')", "sns.boxplot(T, x=T.passed > 0, y='cost', hue='site')"],
        ["sns.boxplot(T, x=T.passed == 0, y='cost', hue='site')"],
    ),
    "boxes in panels": (
        Boxes,
        ["sns.catplot(T, x='site', y='cost', col='sex', kind='box')"],
        ["sns.boxplot(T[T.sex == 'm'], x='site', y='cost')"],
    ),
    "ordinals": (
        Points,
        ["plt.bar(x + 1, mean)", "plt.bar(['3rd', '2nd', '1st'], mean[::-1])", "plt.bar(['C1', 'C2', 'C3'], mean)"],
        ["plt.bar(['3rd', '1st', '2nd'], mean)"],
    ),
    "scatter with no x repeated": (
        Points,
        ["plt.scatter(T.cost, T.age)", "plt.errorbar(T.cost, T.age, 1, fmt='o', capsize=2)"],
        ["T.sort_values('cost').plot('cost', 'age')", "plt.bar(T.cost, T.age)"],
    ),
    "straight line": (
        Points,
        ["plt.plot(T.age, 3 * T.age + 1)", "a = T.age.agg(['min', 'max']); plt.plot(a, 3 * a + 1)"],
        ["plt.plot(T.age, 3 * T.age)", "plt.plot([25, 30], [76, 91])"],
    ),
    "series named in other ways": (
        Points,
        ["both.plot(secondary_y='m')", "both.plot.bar(subplots=True)", "both.plot(color='k', style=['-', '--'])"],
        [
            "both.set_axis(['m', 'f'], axis=1).plot(secondary_y='m')",
            "plt.plot(both.f, 'k-', both.m, 'k--'); plt.legend(['m', 'f'])",
        ],
    ),
    "boxes with ties": (
        Boxes,
        ["sns.boxplot(T, x='site', y=T.age // 12)", "T.assign(n=T.age // 12).boxplot('n', by='site')"],
        ["sns.boxplot(T, x='site', y=T.age // 8)"],
    ),
}


@functools.cache
def drawn(code):
    with warnings.catch_warnings(action="ignore"), captured(read=True) as drawing:
        exec(code, dict(NAMES))
    return decode(json.loads(json.dumps(encode(drawing))))


def fault(mine, solution, check=Points, **options):
    return check(None, **options).judge(drawn(mine), drawn(solution))


@pytest.mark.parametrize("figure", FIGURES)
def test_right_ways_pass_and_wrong_ways_fail(figure):
    check, right, wrong = FIGURES[figure]
    misjudged = [
        (mine, solution)
        for solution in right
        for mine in right + wrong
        if (fault(mine, solution, check) is None) != (mine in right)
    ]
    assert misjudged == []
    for mine in wrong:
        assert check(None).chart(drawn(mine), drawn(right[0])).traces
        assert check(None).show_expected(drawn(right[0]))


@pytest.mark.parametrize(
    ("figure", "wrong", "kind"),
    [
        ("bars", 0, "names"),
        ("bars", 5, "series"),
        ("grouped bars", 0, "names"),
        ("boxes", 0, "names"),
        ("coloured scatter", 0, "groups"),
        ("filtered scatter", 0, "extra"),
        ("filtered scatter", 1, "style"),
    ],
)
def test_the_cause_is_named(figure, wrong, kind):
    check, rights, wrongs = FIGURES[figure]
    assert fault(wrongs[wrong], rights[0], check).kind == kind


def test_boxes_made_by_hand_go_by_their_names():
    boxes = (
        "q = pd.DataFrame(costs).quantile([0, 0.25, 0.5, 0.75, 1]).to_numpy()[:, ::-1]\n"
        "plt.vlines(x, q[0], q[4]); plt.bar(x, q[3] - q[1], 0.5, q[1]); plt.plot(x, q[2], '_'); plt.xticks(x, {})"
    )
    solution = "sns.boxplot(T, x='site', y='cost', whis=(0, 100))"
    assert fault(boxes.format("list(costs)[::-1]"), solution, Boxes) is None
    assert fault(boxes.format("list(costs)"), solution, Boxes)


def test_boxes_of_two_random_samples_are_the_same():
    boxes = "plt.boxplot(np.random.default_rng({}).normal([0, 3], size=(4000, 2)), whis=(5, 95))"
    assert fault(boxes.format(1), boxes.format(2), Boxes) is None


def test_a_line_for_each_group_is_no_scatter():
    solution = "plt.scatter([0, 1, 1, 0], [1, 2, 3, 4], c=list('rrbb'))"
    assert fault("plt.plot([0, 1], [1, 2], [0, 1], [4, 3])", solution).kind == "style"


@pytest.mark.parametrize(
    "other",
    [
        "a = plt.axes(projection='3d'); a.scatter(x, x, x, c=x, label='a'); a.bar3d(x, x, x, 1, 1, 1); a.legend()",
        "plt.axes(projection='3d').plot_surface(*np.meshgrid(x, x), np.eye(3), cmap='gray', label='a')",
        "plt.pcolor(np.eye(40)); plt.colorbar(); plt.contour(np.eye(4)); plt.quiver(x, x); plt.hexbin(x, x)",
        "sns.heatmap(both, annot=True)",
        "plt.pie(mean, labels=mean.index); plt.legend()",
        "plt.polar(x, x, 'o', mfc='none', mec='none'); plt.xticks(x, mean.index); plt.legend([None], ['a'])",
        "plt.legend([(plt.scatter([], []), plt.bar([], [])), plt.errorbar(x, x, 1), plt.stem(x)], 'abc')",
        "plt.bar(x, x); plt.xticks(x); plt.gca().xaxis.set_major_formatter(lambda *_: 1 / 0)",
        "plt.scatter([np.nan, 1], [1, np.inf], c=[np.nan, 1]); plt.plot(['a', 'b'], [np.nan] * 2)",
        "plt.gcf().subfigures(2)[0].subplots().bar(['', '1e999'], [1, 2]); plt.figlegend(['a'])",
        "pd.Series([1, 2], pd.to_timedelta([1, 2], 'D')).plot(); plt.figure(); monthly.plot.area()",
    ],
)
def test_other_figures_do_no_harm(other):
    for figure in ("bars", "boxes"):
        check, right, _ = FIGURES[figure]
        assert fault(f"{other}; plt.figure(); {right[0]}", right[0], check) is None
    assert fault(other, "mean.plot.bar()")
    assert fault(other, other) in (None, NOTHING)
    assert fault(other, "sns.boxplot(T, x='site', y='cost')", Boxes)


def test_a_plain_scatter_may_be_coloured():
    for mine in FIGURES["coloured scatter"][1]:
        assert fault(mine, "plt.scatter(T.age, T.cost)") is None


def test_names_that_cannot_be_compared_go_by_order():
    assert fault("plt.bar(['Failed', 'Passed'], [12, 48])", "sns.countplot(T, x='passed')") is None
    assert fault("plt.bar(['Failed', 'Passed'], [48, 12])", "sns.countplot(T, x='passed')")
    assert fault("sns.countplot(T, x='passed')", "plt.bar(['Failed', 'Passed'], [12, 48])") is None


@pytest.mark.parametrize(
    ("start", "step", "right", "wrong"),
    [
        (
            "2024-01",
            "MS",
            ["Jan Feb Mar", "Jan-24 Feb-24 Mar-24", "1 2 3", "01/24 02/24 03/24"],
            ["Feb Mar Apr"],
        ),
        ("2024-03", "ME", ["March April May", "3 4 5", "M1 M2 M3", "a b c"], ["Sep Oct Nov", "Jan Feb Mar", "4 5 6"]),
        ("2024-12", "MS", ["Dec Jan Feb", "Dec'24 Jan'25 Feb'25"], ["Jan Feb Dec", "Dec'23 Jan'24 Feb'24"]),
        ("2024-04", "QS", ["Q2 Q3 Q4", "Apr-Jun Jul-Sep Oct-Dec"], ["Q1 Q2 Q3", "Jan-Mar Apr-Jun Jul-Sep"]),
        ("2024-03-04", "D", ["Mon Tue Wed", "4th 5th 6th", "4Mar 5Mar 6Mar"], ["Tue Wed Thu", "5Mar 6Mar 7Mar"]),
        ("2024-03-03", "W", ["26Feb 4Mar 11Mar", "W9 W10 W11", "W1 W2 W3"], ["W20 W21 W22", "7Apr 14Apr 21Apr"]),
    ],
)
def test_labels_may_not_deny_the_dates(start, step, right, wrong):
    dates = f"pd.Series([5, 3, 8], pd.date_range('{start}', periods=3, freq='{step}')).plot.bar()"
    for labels in right + wrong:
        named = f"plt.bar({labels.split()}, [5, 3, 8])"
        assert [fault(named, dates) is None, fault(dates, named) is None] == [labels in right] * 2, labels


def test_a_month_may_be_its_number_or_carry_a_remark():
    for labels in ("monthly.index.month", "monthly.index.strftime('%Y%m')", "monthly.index.strftime('%b - 57 visits')"):
        assert not fault(f"plt.bar({labels}, monthly)", "monthly.to_period().plot.bar()")


def test_labels_may_not_put_a_number_in_the_place_of_another():
    solution = "pd.Series([5, 3, 8], {}).plot.bar()"
    assert fault("plt.bar(['2nd', '3rd', '4th'], [5, 3, 8])", solution.format([1, 2, 3]))
    assert fault("plt.bar(['Feb (n=9)', 'Mar (n=9)', 'Apr (n=9)'], [5, 3, 8])", solution.format([1, 2, 3]))
    assert not fault("plt.bar(['Jan (n=9)', 'Feb (n=9)', 'Mar (n=9)'], [5, 3, 8])", solution.format([1, 2, 3]))
    assert not fault("plt.bar(['Group 1', 'Group 2', 'Group 3'], [5, 3, 8])", "plt.bar(x, [5, 3, 8])")


def test_feedback_gives_dates_as_dates():
    solution, mine = drawn("plt.plot(daily)"), drawn("plt.plot(daily.shift(2, freq='D'))")
    assert "x = ['2024-01-01', '2024-01-02', " in Points(None).show_expected(solution)
    chart = Points(None).chart(mine, solution)
    assert (chart.x_label, [trace.x[0] for trace in chart.traces]) == ("days from 2024-01-01", [0, 2])


def test_by_position_allows_other_names_but_not_swapped_ones():
    solution = "mean.plot.bar()"
    assert fault("plt.bar(['p', 'q', 'r'], mean)", solution, by_position=True) is None
    assert fault("plt.bar(T.site.unique(), mean)", solution, by_position=True)
    assert fault("mean[::-1].plot.bar()", solution, by_position=True) is None


@pytest.mark.parametrize("figure", ["bars", "grouped bars", "months", "coloured scatter", "boxes"])
def test_a_released_drawing_without_notes_accepts_the_same_figure(figure):
    check, right, _ = FIGURES[figure]
    old = [entry[:3] for entry in drawn(right[0])]
    assert check(None).judge(drawn(right[0]), old) is None
    assert check(None).judge(drawn(FIGURES["histogram"][1][0]), old)


def test_curves_with_labels_for_x_or_on_a_raised_base():
    NAMES.update(grid=np.linspace(0, 1, 51), fine=np.linspace(0, 1, 500), pdf=stats.beta.pdf)
    solution = "plt.plot(fine, pdf(fine, 3, 5))"
    for way in ["pd.Series(pdf(grid, {}, 5), grid).plot.bar()", "plt.fill_between(fine, 4, 4 + pdf(fine, {}, 5))"]:
        assert fault(way.format(3), solution, Curves) is None
        assert fault(way.format(4), solution, Curves)
    assert fault("plt.plot(fine, 4 + pdf(fine, 3, 5))", solution, Curves)


@pytest.mark.parametrize(
    ("mine", "wanted"),
    [
        (["Non-smoker (n = 4)", "Smoker (n = 9)"], ["non-smoker", "smoker"]),
        (["Group 10", "Group 1"], ["10", "1.0"]),
        (["A-", "A", "A+"], ["A-", "A", "A+"]),
        (["Tue", "Thu"], ["Tuesday", "Thursday"]),
        (["0-18", "18-65"], ["(0, 18]", "(18, 65]"]),
        (["x = -1", "x = 1"], ["-1", "1"]),
    ],
)
def test_names_are_paired(mine, wanted):
    assert pair(tuple(mine), tuple(sorted(wanted))) == dict(zip(mine, wanted, strict=True))


@pytest.mark.parametrize(
    "notes",
    [
        7,
        {"colours": "red", "names": [1]},
        {"colours": np.zeros((2, 2), int), "names": {0: 3}},
        {"axes": {"x": {"ticks": [[np.nan, "a"], 3, [0.0, 1]], "days": np.ones(3)}, "y": 1, "title": ""}},
        {"axes": {"x": {"dates": True, "days": np.full((2, 2), np.nan)}, "y": {}, "title": ""}},
    ],
)
def test_malformed_notes_are_ignored(notes):
    assert Points(None).judge([[0, "bars", np.array([[0.0, 1], [1, 2]]), notes]], drawn("mean.plot.bar()"))


def test_names_and_groups_reach_the_judge_from_a_kernel(launcher, tmp_path):
    def work(bars, dots):
        table = "t = pd.DataFrame({'g': list('cabbac'), 'x': [1, 0, 1, 1, 0, 0], 'y': [7, 2, 4, 6, 3, 9]})"
        top = "import matplotlib.pyplot as plt, pandas as pd, seaborn as sns"
        return f"{top}\n{table}\ndef bars(): {bars}\ndef dots(): {dots}"

    solution = work("sns.barplot(t, x='g', y='y')", "sns.scatterplot(t, x='x', y='y', hue='g')")
    right = work("t.groupby('g').y.mean().plot.bar()", "[plt.scatter(g.x, g.y) for _, g in t.groupby('g')]")
    wrong = work("plt.bar(list('abc'), t.groupby('g', sort=False).y.mean())", "plt.plot(t.x, t.y)")
    questions = "".join(f"@question(points=1)\ndef {it}(nb):\n    yield Points(nb.{it}())\n" for it in ("bars", "dots"))
    exercise = make(tmp_path, solution, questions)
    key = exercise.key(exercise.private_seed)
    assert [failed(grade(launcher, key, code)) for code in (right, wrong)] == [set(), {"bars", "dots"}]
