"""Does once, in the warm parent, what every kernel would otherwise do for the first time."""

import contextlib
import gc
import importlib

import matplotlib.pyplot as plt

from ... import compat
from ...errors import GraderError
from . import app, pictures

LARGE_CLASS = 20  # in which some student will use these, whatever the exercise:
COMMON = [compat.PANDAS_PLOTTING, "scipy.stats"]


def warm_up(modules: list[str], notebooks: int) -> None:
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise GraderError(f"The exercise needs {module}, which cannot be imported here: {error}") from error
    for module in COMMON if notebooks >= LARGE_CLASS else []:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    app.prepare()
    if notebooks > 1:
        draw()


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
