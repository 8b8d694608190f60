"""What the peers' test cells import. It is copied beside each notebook, with the inputs and expected values.

Plots and random answers get lighter checks than bayesgrade's, and a library is imported only where a check
needs it. Both can only favour the peers.
"""

import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

warnings.simplefilter("ignore")  # nbgrader gives no points for a test cell during which right work warns


def cases(question: str) -> tuple[dict[int, Any], dict[int, Any]]:
    return pickle.loads(Path(__file__).with_name(f"{question}.pickle").read_bytes())


def given(args: tuple[Any, ...], results: dict[str, Any]) -> list[Any]:
    """The arguments, with each earlier result in the place of its name in angle brackets, and functions built."""

    def built(arg: Any) -> Any:
        if isinstance(arg, dict) and "<code>" in arg:
            names = {name: built(value) for name, value in arg.items()}
            exec(names["<code>"], names)
            return names["RESULT"]
        return results.get(arg.strip("<>"), arg) if isinstance(arg, str) and arg[:1] == "<" else arg

    return [*map(built, args)]


def close(got: Any, want: Any) -> bool:
    if isinstance(want, int) or (isinstance(want, list | tuple) and all(type(item) is int for item in want)):
        return got == want if isinstance(want, int) else list(got) == list(want)
    if hasattr(want, "columns"):
        return got.shape == want.shape
    if isinstance(want, set):
        return set(got) == want
    if isinstance(want, dict):
        return all(close(got.get(key, 0), value) for key, value in want.items())
    import numpy as np

    return np.allclose(np.asarray(list(got) if np.ndim(want) else got, float), want, rtol=1e-5, atol=1e-7)


def same_size(got: Any, want: Any) -> bool:
    import numpy as np

    return len(list(got)) == len(want) if np.ndim(want) else got is not None


def draws(function: Callable[..., Any], *args: Any) -> bool:
    """Whether the call makes a figure, which is not rendered."""
    from unittest.mock import patch

    import matplotlib.pyplot as plt

    with patch.object(plt, "show"), patch.object(plt, "figure", wraps=plt.figure) as figure:
        result = function(*args)
    plt.close("all")
    return figure.called or isinstance(result, plt.Figure)
