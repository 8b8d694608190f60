"""What a call drew is read, however the figure was made, reused or thrown away."""

import pytest

from bayesgrade.kernel.run import run_notebook
from bayesgrade.kernel.session import Setup
from bayesgrade.notebook.model import Cell
from bayesgrade.protocol.codec import encode
from bayesgrade.protocol.plan import Step

PLAN = [Step("name", "draw"), Step("call", "draw", on=0, args=encode([[], {}]), keep="figure")]
SETUP = "import matplotlib.pyplot as plt\nfrom matplotlib.figure import Figure\nfig, ax = plt.subplots()"
WAYS = [
    "plt.plot([1, 2]); plt.plot([3, 4])",
    "plt.plot([1, 2]); plt.show(); plt.plot([3, 4]); plt.close()",
    "plt.plot([1, 2]); plt.clf(); plt.plot([3, 4]); plt.cla()",
    "ax.plot([1, 2]); display(fig); ax.clear(); ax.plot([3, 4])",
    "[line] = plt.plot([1, 2]); plt.pause(5); line.set_ydata([3, 4])",
    "own = Figure().subplots(); own.plot([1, 2]); own.twinx().plot([3, 4])",
    "plt.plot([1, 2]); plt.figure().add_subplot(projection='3d').plot([0, 1], [3, 4])",
    "plt.plot([1, 2]); plt.gca().inset_axes([0, 0, 0.5, 0.5]).plot([3, 4])",
    "plt.plot([1, 2]); plt.plot([3, 4]); plt.axhline(7); plt.savefig('missing/a.png'); plt.savefig('/a.png')",
    "plt.plot([1, 2]); plt.plot([3, 4]); plt.figure().subplots().plot([9])[0].axes.remove()",
    "plt.plot([1, 2]); plt.plot([3, 4]); plt.figure().add_subplot(projection='3d').bar([1], [1])",
]


@pytest.mark.parametrize("way", WAYS)
def test_both_lines_are_found(launcher, way):
    run = run_notebook(launcher, [Cell("code", f"{SETUP}\ndef draw(): {way}")], Setup(plans={"q": PLAN}))
    assert [(kind, points[:, 1].tolist()) for _, kind, points, _ in run.answers["q"][1]] == [
        ("line", [1, 2]),
        ("line", [3, 4]),
        *[("guide", [7, 7])] * ("axhline" in way),
    ]
