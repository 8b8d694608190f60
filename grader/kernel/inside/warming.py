"""Does once, in the warm parent, what every kernel would otherwise do for the first time."""

import contextlib
import gc
import importlib
import sys

import matplotlib.pyplot as plt

from ... import compat
from ...errors import GraderError
from . import app, pictures

LARGE_CLASS = 20  # whose notebooks are not known yet, and in which some student will use these:
COMMON = ["pandas", "scipy.stats"]
DRAWING = {"matplotlib", "matplotlib.pyplot", "pandas", "seaborn"}


def warm_up(modules: list[str], libraries: list[str] | None, notebooks: int) -> None:
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise GraderError(f"The exercise needs {module}, which cannot be imported here: {error}") from error
    draws = notebooks > 1 and (libraries is None or not DRAWING.isdisjoint(libraries))
    if libraries is None:
        libraries = COMMON if notebooks >= LARGE_CLASS else []
    for module in [*libraries, *[compat.PANDAS_PLOTTING] * (draws and "pandas" in [*modules, *libraries])]:
        with contextlib.suppress(Exception):  # the notebook's own import will tell what is wrong
            importlib.import_module(module)
    app.prepare()
    if draws:
        draw()
    if notebooks > 1 and {"pandas", "sklearn"} <= sys.modules.keys():
        with contextlib.suppress(Exception):  # scikit-learn imports its readers of tables when it first meets one
            sys.modules["sklearn.utils"].check_array(sys.modules["pandas"].DataFrame({"x": [0.0]}))


def draw() -> None:
    """Matplotlib is slow to find each font, and to build its parser of the maths in labels and logarithmic axes."""
    gc.freeze()  # so that the collection below looks only at the figure
    figure, axes = plt.subplots()
    axes.plot([1, 10], label=r"$\theta_1$")
    axes.set(title="θ", xlabel="x", yscale="log", yticks=[1, 10])
    axes.legend()
    pictures.print_figure(figure, base64=True)
    plt.close("all")
    plt.draw_if_interactive.called = False  # type: ignore[attr-defined]  # or %run would draw an empty figure
    # Kernels would share the read position of any font file left open.
    del figure, axes
    compat.close_font_files()
    gc.collect()
