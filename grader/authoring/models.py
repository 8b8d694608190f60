"""The usual cases of a fitted model or a distribution, for a mark that has no cell of cases."""

from typing import Any

import numpy as np

from .recorder import Recorded

LEVELS = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]  # of a distribution's quantiles


def usual_cases(value: Any, root: Recorded) -> list[Recorded]:
    """What settles which model the solution's `value` is. There are none if only its author can say that."""
    library = type(value).__module__.partition(".")[0]
    if library == "statsmodels" and hasattr(value, "params") and hasattr(value, "bse"):
        return [root.params, root.bse]
    if library == "sklearn" and hasattr(value, "coef_") and hasattr(value, "predict"):
        method = "decision_function" if hasattr(value, "decision_function") else "predict"
        return [getattr(root, method)(_unit_rows(value))]
    if library == "scipy" and hasattr(value, "dist") and hasattr(value, "ppf"):
        return [root.mean(), root.std(), root.ppf(LEVELS)]
    return []


def _unit_rows(model: Any) -> Any:
    """Rows on which a linear model gives away every coefficient, in whatever order a student listed the features."""
    rows = np.eye(model.n_features_in_ + 1, model.n_features_in_, -1)
    if not hasattr(model, "feature_names_in_"):
        return rows
    import pandas as pd

    return pd.DataFrame(rows, columns=list(model.feature_names_in_))
