"""Error bars, bands, colour scales, floating bars, arrows and 3D: the solution's code, right ways and wrong ways."""

import pytest
from authoring.test_class_cases import solved
from checks.test_same_figure import drawn

from bayesgrade.checks.figure import SameFigure
from bayesgrade.notebook.model import Cell

BY_SHOP = "g = df.groupby('shop').y; m = g.mean(); "
WAVE = "t = np.linspace(0, 6, {}); y = np.sin(t); plt.plot(t, y); "
DAYS = "s = df.y.set_axis(pd.date_range('2024-01-01', periods=60)); r = s.rolling(7); m, d = r.mean(), r.std(); "
GRID = "x, y = np.meshgrid(*[np.linspace(-2, 2, 9)] * 2); "
SPACE = "ax = plt.axes(projection='3d'); t = np.linspace(0, 9, 50); "
FINE = "g = np.linspace(-2, 2, {}); x, y = np.meshgrid(g, g); z = (1 - x) ** 2 + 100 * (y - x**2) ** 2; "
TIED = "s = df.y.abs().set_axis(np.arange(60) % 7); "
SHOWN = "; plt.gcf().draw_without_rendering()"
CASES = {
    "rounded bars": (
        "df.groupby('shop').y.sum().div(7).plot.bar()",
        ["df.groupby('shop').y.sum().div(7).round(2).plot.barh()"],
        ["df.groupby('shop').y.sum().div(7).round().plot.bar()", "(df.groupby('shop').y.sum() / 7 + 0.01).plot.bar()"],
    ),
    "a line at a rounded value": (
        "plt.hist(df.x); plt.axvline(1 / 3)",
        ["plt.hist(df.x); plt.axvline(0.3333)"],
        ["plt.hist(df.x); plt.axvline(0.3)", "plt.hist(df.x); plt.axvline(0.3334)"],
    ),
    "a rounded heat map": (
        "sns.heatmap(df[['x', 'y', 'z']].corr())",
        ["sns.heatmap(df[['x', 'y', 'z']].corr().round(2))"],
        [
            "sns.heatmap(df[['x', 'y', 'z']].corr('spearman').round(2))",
            "sns.heatmap(df[['x', 'y', 'z']].corr().round())",
        ],
    ),
    "a running total of tied data": (
        TIED + "plt.plot(s.sort_index().cumsum())",
        [TIED + "s.groupby(level=0).sum().cumsum().plot()", TIED + "plt.plot(s[::-1].sort_index().cumsum())"],
        [
            TIED + "s.groupby(level=0).mean().cumsum().plot()",
            TIED + "s.sort_index().cumsum().groupby(level=0).min().plot()",
        ],
    ),
    "a density whose tails are cut": (
        "df.x.plot.kde()",
        ["sns.histplot(df.x, stat='density', kde=True)"],
        ["sns.histplot(df.x, kde=True)", "sns.kdeplot(df.x, clip=(df.x.median(), 99))"],
    ),
    "error bars": (
        BY_SHOP + "plt.errorbar(m.index, m, g.std(), fmt='o')",
        [
            BY_SHOP + "m[::-1].plot(yerr=g.std(ddof=0), marker='o', capsize=3)",
            BY_SHOP + "plt.scatter(m.index, m); plt.vlines(m.index, m - g.std(), m + g.std())",
            "sns.pointplot(df, x='shop', y='y', errorbar='sd', capsize=0.1)",
        ],
        [BY_SHOP + "plt.errorbar(m.index, m, g.sem(), fmt='o')", BY_SHOP + "plt.scatter(m.index, m)"],
    ),
    "error bars of seaborn": (
        "sns.barplot(df, x='shop', y='y', errorbar='se')",
        [BY_SHOP + "plt.barh(m.index, m, xerr=g.sem())", "sns.barplot(df, y='shop', x='y', errorbar='se', capsize=.2)"],
        [BY_SHOP + "m.plot.bar(yerr=1.96 * g.sem())"],
    ),
    "a marked value is no error bar": (
        "plt.hist(df.x); plt.plot([1, 1], [0, 9]); plt.fill_between([0, 1, 2], [1, 2, 1])",
        ["plt.hist(df.x); plt.axvline(1)"],
        [],
    ),
    "band": (
        WAVE.format(100) + "plt.fill_between(t, y - 0.2, y + 0.2)",
        [
            WAVE.format(61) + "plt.fill_between(t, y + 0.2, y - 0.2)",
            WAVE.format(300) + "plt.plot(t, y - 0.2, t, y + 0.2)",
            WAVE.format(100) + "plt.errorbar(t, y, 0.2)",
        ],
        [WAVE.format(100), WAVE.format(61) + "plt.fill_between(t, y - 0.4, y + 0.4)"],
    ),
    "band over dates": (
        DAYS + "plt.plot(m); plt.fill_between(s.index, m - d, m + d)",
        [DAYS + "m.plot().fill_between(s.index, m - d, m + d)"],
        [DAYS + "m.plot().fill_between(s.index, m - d**2, m + d**2)"],
    ),
    "nothing but a band": (
        "plt.fill_between(df.index, df.x, df.x + df.y)",
        ["plt.fill_between(df.index, df.x + df.y, df.x, alpha=0.3)"],
        ["plt.fill_between(df.index, df.x, df.y)"],
    ),
    "colour scale": (
        "plt.scatter(df.x, df.y, c=df.z); plt.colorbar()",
        [
            "sns.scatterplot(df[::-1], x='x', y='y', hue='z')",
            "df.plot.scatter('x', 'y', c='z', cmap='jet', norm='log')",
            "sns.scatterplot(df, x='x', y='y', hue=pd.qcut(df.z, 4))",
        ],
        ["plt.scatter(df.x, df.y, c=df.x)", "plt.scatter(df.x, df.y)", "sns.scatterplot(df, x='x', y='y', hue='shop')"],
    ),
    "floating bars": (
        "plt.barh(list('abc'), [2, 3, 1], left=[0, 2, 3])",
        ["[plt.barh(*it[:2], left=it[2]) for it in zip('cba', [1, 3, 2], [3, 2, 0])]"],
        ["plt.barh(list('abc'), [2, 3, 1])", "plt.barh(list('abc'), [2, 3, 1], left=[0, 2, 5])"],
    ),
    "arrows": (
        GRID + "plt.quiver(x, y, y, -4 * x)",
        ["x, y = np.mgrid[-2:2:9j, -2:2:9j]; n = np.hypot(y, 4 * x) + 1e-9; plt.quiver(x, y, y / n, -4 * x / n)"],
        [GRID + "plt.quiver(x, y, y, 4 * x)", GRID + "plt.quiver(x, y, y, -x)", GRID + "plt.scatter(x, y)"],
    ),
    "contours": (
        FINE.format(100) + "plt.contour(x, y, z)",
        [
            FINE.format(25) + "plt.colorbar(plt.contourf(g, g, z, 30))",
            FINE.format(400) + "plt.clabel(plt.contour(x.T, y.T, z.T, np.logspace(-1, 3, 9)))",
            FINE.format(50) + "plt.contour(z, extent=(-2, 2, -2, 2))",
        ],
        [
            FINE.format(100) + "plt.contour(y, x, z)",
            FINE.format(100) + "plt.contour(z)",
            FINE.format(77) + "plt.contour(x, y, z + 4 * x)",
            FINE.format(100) + "plt.contour(g[50:], g, z[:, 50:])",
            FINE.format(100) + "plt.imshow(z)",
        ],
    ),
    "surface": (
        SPACE + FINE.format(30) + "ax.plot_surface(x, y, np.sin(3 * x) * y)",
        [SPACE + FINE.format(41) + "ax.plot_surface(X=x, Y=y, Z=np.sin(3 * x) * y, cmap='jet')" + SHOWN],
        [
            SPACE + FINE.format(41) + "ax.plot_surface(x, y, np.sin(2.8 * x) * y)",
            FINE.format(30) + "plt.contour(x, y, np.sin(3 * x) * y)",
        ],
    ),
    "line in space": (
        SPACE + "ax.plot(np.cos(t), np.sin(t), t)",
        [SPACE + "ax.plot(np.cos(t), np.sin(t), zs=t); ax.view_init(10, 20)" + SHOWN],
        [SPACE + "ax.plot(np.cos(t), np.sin(t), 2 * t)"],
    ),
    "scatter in space": (
        SPACE + "ax.scatter(df.x, df.y, df.z, c=df.index % 3)",
        [SPACE + "ax.scatter(df.x, df.y, df.z, c=df.index % 3, cmap='jet')" + SHOWN],
        [SPACE + "ax.scatter(df.x, df.y, -df.z, c=df.index % 3)"],
    ),
}


@pytest.mark.parametrize(("solution", "right", "wrong"), CASES.values(), ids=CASES)
def test_other_ways_to_draw_it_pass_and_slips_fail(solution, right, wrong):
    check, expected = SameFigure(None, error_bars=True, colour_scale=True), drawn(solution)
    assert [code for code in [solution, *right, *wrong] if not check.judge(drawn(code), expected)] == [solution, *right]


@pytest.mark.parametrize(
    ("task", "code", "told"),
    [
        ("Plot the means with error bars.", "plt.errorbar(x, x, 1)", "with its error bars"),
        ("Plot the means.", "plt.errorbar(x, x, 1)", "with or without its error bars"),
        ("Plot the means with error bars.", "sns.barplot(x=x % 2, y=x, errorbar='sd')", "with its error bars"),
        ("Plot the means with error bars.", "sns.barplot(x=x % 2, y=x)", "with or without its error bars"),
        ("Colour the points by their age.", "plt.scatter(x, x**2, c=x)", "coloured by the same quantity"),
        ("Plot the points.", "plt.scatter(x, x**2, c=x)", "in any colours"),
    ],
)
def test_the_task_decides_what_is_required(tmp_path, task, code, told):
    set_up = "import matplotlib.pyplot as plt, numpy as np, seaborn as sns\nx = np.arange(30)"
    [line] = solved(tmp_path, set_up, Cell("markdown", task), f"# question figure plot\n{code}").comparisons()
    assert told in line
