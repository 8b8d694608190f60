"""What the peers' test cells import. It is copied beside each notebook, with the inputs and expected values.

Plots and random answers get lighter checks than bayesgrade's, which can only favour the peers.
"""

import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np

warnings.simplefilter("ignore")  # nbgrader gives no points for a test cell during which right work warns


def cases(question: str) -> tuple[dict[int, Any], dict[int, Any]]:
    return pickle.loads(Path(__file__).with_name(f"{question}.pickle").read_bytes())


def close(got: Any, want: Any) -> bool:
    if isinstance(want, set):
        return set(got) == want
    if isinstance(want, dict):
        return all(close(got.get(key, 0), value) for key, value in want.items())
    return np.allclose(np.asarray(list(got) if np.ndim(want) else got, float), want, rtol=1e-5, atol=1e-7)


def same_size(got: Any, want: Any) -> bool:
    return len(list(got)) == len(want) if np.ndim(want) else got is not None


def draws(function: Callable[..., Any], *args: Any) -> bool:
    """Whether the call makes a figure, which is not rendered."""
    with patch.object(plt, "show"), patch.object(plt, "figure", wraps=plt.figure) as figure:
        result = function(*args)
    plt.close("all")
    return figure.called or isinstance(result, plt.Figure)
