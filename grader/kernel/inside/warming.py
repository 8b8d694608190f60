"""Does once, in the warm parent, what every kernel would otherwise do for the first time."""

import contextlib
import gc
import importlib

import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib.backends.registry import backend_registry

from bayesgrade.errors import GraderError
from bayesgrade.kernel.inside import app, pictures  # noqa: F401

# What ipykernel and IPython import only as they start. The list need not be complete.
LATE = [
    "faulthandler",
    "importlib.readers",
    "tornado.platform.asyncio",
    "matplotlib_inline.backend_inline",
    "IPython.core.completerlib",
    "IPython.core.logger",
    "IPython.core.magics.execution",
    "IPython.core.oinspect",
]


def warm_up(modules: list[str]) -> None:
    for module in LATE:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise GraderError(f"The exercise needs {module}, which cannot be imported here: {error}") from error
    backend_registry.list_all()  # reads every installed package's entry points
    plt.switch_backend("agg")
    figure, axes = plt.subplots()
    axes.plot([0, 1], label="line")
    axes.set(title="θ", xlabel="x")
    axes.legend()
    pictures.print_figure(figure, base64=True)
    plt.close("all")
    # Kernels would share the read position of any font file left open.
    del figure, axes
    font_manager._get_font.cache_clear()  # type: ignore[attr-defined]
    gc.collect()
