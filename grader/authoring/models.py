"""The usual cases of a fitted model, a distribution or a curve, for a mark that has no cell of cases."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .recorder import Recorded

LEVELS = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]  # of a distribution's quantiles
PLACES = np.linspace(0.013, 0.981, 25)  # along a curve; they miss the knots, where all interpolants agree
MOST_ROWS = 60


class Usual(NamedTuple):
    subject: Recorded | list[Recorded]
    unordered: bool = False


def usual_cases(value: Any, root: Recorded, training: Callable[[], Any]) -> list[Usual]:
    """What settles which model the solution's `value` is. There are none if only its author can say that.

    `training` gives the data that it was fitted to, or None if that is not known.
    """
    library = type(value).__module__.partition(".")[0]
    if library == "statsmodels" and hasattr(value, "params") and hasattr(value, "bse"):
        return [Usual(root.params), Usual(root.bse)]
    if library == "sklearn":
        return _of_estimator(value, root, training)
    if library == "scipy" and hasattr(value, "dist") and hasattr(value, "ppf"):
        return [Usual(root.mean()), Usual(root.std()), Usual(root.ppf(LEVELS))]
    if library in ("scipy", "numpy") and callable(value) and (span := _span(value)):
        return [Usual(root(span[0] + (span[1] - span[0]) * PLACES))]
    return []


def rests_on_seed(value: Any) -> bool:
    """Whether it is a model of scikit-learn that is given a seed, and would come out otherwise with another."""
    if not type(value).__module__.startswith("sklearn.") or not hasattr(value, "get_params"):
        return False
    parts = [value, *value.get_params().values()]
    families = ("sklearn.tree", "sklearn.ensemble", "sklearn.cluster", "sklearn.mixture", "sklearn.neural_network")
    return any(
        getattr(it, "random_state", None) is not None
        and (type(it).__module__.startswith(families) or hasattr(it, "n_iter_no_change") or hasattr(it, "n_iter"))
        for it in parts
    )


def _of_estimator(model: Any, root: Recorded, training: Callable[[], Any]) -> list[Usual]:
    if hasattr(model, "coef_") and hasattr(model, "predict"):
        method = "decision_function" if hasattr(model, "decision_function") else "predict"
        return [Usual(getattr(root, method)(_unit_rows(model)))]
    if hasattr(model, "tree_"):  # two features often split the rows alike, and the order of columns then picks one
        return [Usual(root.tree_.n_node_samples, True), Usual(root.tree_.value, True)]
    methods = [it for it in ("predict_proba", "decision_function", "transform", "predict") if hasattr(model, it)]
    if not methods or (rows := _mixed(training())) is None:
        return []
    try:
        shape = np.shape(getattr(model, methods[0])(rows))
    except Exception:  # the rows are not what it takes after all, or it is not fitted
        return []
    result = getattr(root, methods[0])(rows)
    # The order of new features, and of clusters, means nothing.
    is_free = len(shape) == 2 and not hasattr(model, "classes_") and methods[0] != "predict"
    scores = [Usual(root.cv_results_["mean_test_score"], True)] if hasattr(model, "cv_results_") else []
    return [Usual(result.T, True) if is_free else Usual(result), *scores]


def _unit_rows(model: Any) -> Any:
    """Rows on which a linear model gives away every coefficient, in whatever order a student listed the features."""
    rows = np.eye(model.n_features_in_ + 1, model.n_features_in_, -1)
    if not hasattr(model, "feature_names_in_"):
        return rows
    import pandas as pd

    return pd.DataFrame(rows, columns=list(model.feature_names_in_))


def _mixed(data: Any) -> Any:
    """New rows from the values in each column. Many models agree on their own rows, which may be an answer too."""
    if not (hasattr(data, "iloc") or isinstance(data, np.ndarray | list)) or not len(data):
        return None
    rng = np.random.default_rng(0)

    def picks() -> np.ndarray:
        return rng.permutation(len(data))[:MOST_ROWS]

    if hasattr(data, "columns"):
        columns = {name: it.iloc[picks()].reset_index(drop=True) for name, it in data.items()}
        return type(data)(columns)
    values = np.asarray(data)
    return np.column_stack([it[picks()] for it in values.T]) if values.ndim == 2 else values[picks()].tolist()


def _span(curve: Any) -> tuple[float, float] | None:
    """Where a polynomial, an interpolant or a density of one variable is defined."""
    kinds = {it.__name__ for it in type(curve).__mro__}
    if "poly1d" in kinds:
        return -2.0, 2.0
    if "ABCPolyBase" in kinds:
        return float(curve.domain[0]), float(curve.domain[1])
    if "gaussian_kde" in kinds:
        points = curve.dataset if curve.d == 1 else None
    elif "UnivariateSpline" in kinds:
        points = curve.get_knots()
    elif "BSpline" in kinds:
        points = curve.t[curve.k : len(curve.t) - curve.k]
    else:
        points = curve.x if kinds & {"PPoly", "BPoly", "interp1d"} else None
    return None if points is None else (float(np.min(points)), float(np.max(points)))
