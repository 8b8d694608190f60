"""The one module that uses other projects' private names, and the start-up check that those names still exist.

An upgrade may rename one. Our call would then fail inside a student's code, or our override would never run, and either
could cost points. So each name that we use privately, override or replace is listed here, and `require` stops grading
if one is gone. sandbox/shims.py is copied into the sandbox and cannot import this file, so its names are only listed.
What we replace in libraries that a notebook may never import, such as Numba, is checked by `patch.after_import`.
"""

import dis
import importlib
import operator
import platform
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .errors import GraderError

# Each list has, for a module or "module:Class", the names that must be in it.
SEEDS = {"numpy.random.bit_generator": "randbits", "random": "_urandom"}
FIGURES = {
    "matplotlib.axes:Axes": "add_artist add_collection add_image add_line add_patch cla clear",
    "matplotlib.axis:Axis": "get_converter",
    "matplotlib.backend_bases:FigureCanvasBase": "print_figure",
    "matplotlib.cbook": "boxplot_stats",
    "matplotlib.figure:Figure": "tight_layout",
    "matplotlib.pyplot": "pause show",
}
KERNEL = {
    "ipykernel.iostream:IOPubThread": "_really_send send_multipart",
    "ipykernel.ipkernel:IPythonKernel": "_execute_sleep _forward_input _publish_execute_input _restore_input "
    "compiler_class do_execute shell_class",
    "ipykernel.kernelapp:IPKernelApp": "init_poller",
    "ipykernel.zmqshell:ZMQInteractiveShell": "_showtraceback ask_exit enable_matplotlib run_ast_nodes run_code "
    "set_parent showsyntaxerror showtraceback system system_piped transform_cell",
    "IPython.core.compilerop:CachingCompiler": "get_code_name",
    "IPython.core.interactiveshell": "io_open",
    "IPython.core.pylabtools": "print_figure",
    "matplotlib.font_manager": "_get_font.cache_clear",
    "matplotlib.mathtext:MathTextParser": "_parse_cached.cache_clear",
    "matplotlib.pyplot": "draw_all draw_if_interactive",
}
CLIENT = {"nbclient:NotebookClient": "output process_message"}
SHIMS = {
    "_multiprocessing": "SemLock._rebuild sem_unlink",
    "_posixshmem": "shm_open shm_unlink",
    "multiprocessing.connection": "Connection._close Connection._send_bytes SocketClient SocketListener",
    "multiprocessing.context": "_default_context._default_context",
    "multiprocessing.heap": "Arena._dir_candidates",
    "multiprocessing.process": "ORIGINAL_DIR",
}
# Modules that keep the built-in `open` under a name of their own.
SAVED_OPENS = {"IPython.core.interactiveshell": "io_open", "bz2": "_builtin_open", "tarfile": "bltn_open"}
# Modules that are only recognised by name, or imported ahead of time.
IMPORT_MODULES = ("importlib", "_frozen_importlib", "_frozen_importlib_external")
WARNING_MODULES = ("warnings", "_py_warnings")
PANDAS_PLOTTING = "pandas.plotting._matplotlib"

PACKAGES = ("IPython", "Python", "ipykernel", "matplotlib", "nbclient", "numba", "numpy", "pandas")


class Incompatible(GraderError):
    """Our own code failed in its use of some of PACKAGES. The arguments are their names, and what went wrong."""

    def __str__(self) -> str:
        packages, detail = self.args
        found = " or ".join(f"{package} {_version(package)}".strip() for package in packages)
        return (
            f"bayesgrade does not work with {found}{f' ({detail})' if detail else ''}. This is no fault "
            "of the notebook. Upgrade bayesgrade, or go back to the version that you had before."
        )


class NeedsNumpy(Incompatible):
    """A handout's stand-in for NumPy was asked for more than it has. The argument is the name that it lacks."""

    def __str__(self) -> str:
        return f"This check needs NumPy, for `{self.args[0]}`. Run `%pip install numpy` in a cell, and check again."


def _version(package: str) -> str:
    from importlib.metadata import distributions

    installed = (found.version for found in distributions(name=package))
    return platform.python_version() if package == "Python" else next(installed, "")


@contextmanager
def using(*packages: str) -> Iterator[None]:
    """For a block that runs none of a student's code, so that any error in it is ours."""
    try:
        yield
    except (GraderError, MemoryError, RecursionError):
        raise
    except Exception as error:
        raise Incompatible(packages, f"{type(error).__name__}: {error}") from error


def require(*lists: Mapping[str, str]) -> None:
    """Raises Incompatible unless every name in these lists exists."""
    for place, names in (item for listed in lists for item in listed.items()):
        module, _, inner = place.partition(":")
        package = module.partition(".")[0]
        with using("Python" if package in sys.stdlib_module_names else package):
            for name in names.split():
                operator.attrgetter(f"{inner}.{name}".lstrip("."))(importlib.import_module(module))


def require_kernel() -> None:
    require(SEEDS, FIGURES, KERNEL, {module: name for module, name in SAVED_OPENS.items() if module in sys.modules})
    with using("Python"):
        is_in_try(sys._getframe())


def entropy_sources(bits: Callable[[int], int], data: Callable[[int], bytes]) -> list[tuple[Any, str, Any]]:
    """Where NumPy's generators, SystemRandom and `secrets` get their entropy, each with its replacement."""
    present = {module: name for module, name in SEEDS.items() if module in sys.modules}  # a handout may lack NumPy
    require(present)
    return [(sys.modules[module], name, data if module == "random" else bits) for module, name in present.items()]


def is_in_try(frame: FrameType) -> bool:
    handlers = dis.Bytecode(frame.f_code).exception_entries  # type: ignore[attr-defined]
    return any(handler.start <= frame.f_lasti < handler.end for handler in handlers)


@contextmanager
def figures_set_aside() -> Iterator[None]:
    """Within, pyplot knows none of the figures that are open. Those opened within are closed at the end."""

    def open_figures() -> Any:
        with using("matplotlib"):
            return helpers.Gcf.figs if (helpers := sys.modules.get("matplotlib._pylab_helpers")) else {}

    earlier = dict(open_figures())
    open_figures().clear()
    try:
        yield
    finally:
        if open_figures():
            sys.modules["matplotlib.pyplot"].close("all")
        open_figures().update(earlier)


def close_font_files() -> None:
    sys.modules["matplotlib.mathtext"].MathTextParser._parse_cached.cache_clear()
    sys.modules["matplotlib.font_manager"]._get_font.cache_clear()


def points_in_space(artist: Any) -> Any:
    """The x, y and z of a line or a scatter in 3D. None for any other artist."""
    return artist.get_data_3d() if hasattr(artist, "get_data_3d") else getattr(artist, "_offsets3d", None)


def wrap_patch_limits(wrap: Callable[[Any], Any]) -> None:
    """Replaces the method that widens a panel's limits for a new shape. That is only for speed, so it may be gone."""
    axes = sys.modules["matplotlib.axes"].Axes
    if hasattr(axes, "_update_patch_limits"):
        axes._update_patch_limits = wrap(axes._update_patch_limits)


def kill_workers(executor: Any) -> None:
    """Those of a ProcessPoolExecutor, which has a method for this only from Python 3.14. Others have none."""
    for process in list((getattr(executor, "_processes", None) or {}).values()):
        process.kill()


@contextmanager
def inheritable_process_handle(pid: int) -> Iterator[int]:
    """On Windows, a handle on which a child can wait for this process to end."""
    with using("Python"):
        windows = importlib.import_module("_winapi")
        handle = windows.OpenProcess(windows.SYNCHRONIZE, True, pid)
    try:
        yield handle
    finally:
        windows.CloseHandle(handle)


class PublisherHooks:
    """For ipykernel's IOPubThread, whose thread then hands each message to `send_now`."""

    def _really_send(self: Any, msg: Any, *args: Any, **kwargs: Any) -> None:
        self.send_now(msg)


class KernelHooks:
    """For ipykernel's IPythonKernel."""

    _execute_sleep = 0.0  # the pause before each reply

    def _publish_execute_input(self, *args: Any, **kwargs: Any) -> None:
        """The grader knows what it sent."""

    @contextmanager
    def without_keyboard(self: Any) -> Iterator[None]:
        """Within, input() raises an error and does not wait."""
        self._forward_input(allow_stdin=False)
        yield
        self._restore_input()


class ShellHooks:
    """For ipykernel's ZMQInteractiveShell."""

    ERROR_METHODS = ("showtraceback", "showsyntaxerror", "_showtraceback")  # all by which IPython shows an error

    def show_error(self: Any, kind: type, message: str, lines: list[str]) -> None:
        self._showtraceback(kind, message, lines)

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """IPython 9 formats each traceback for its history, which is slow. Older versions have no such method."""
        return {}
