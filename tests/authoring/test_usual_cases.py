"""A fitted model or a distribution that has no cell of cases."""

import pytest
from authoring.test_class_cases import passes, solved

from bayesgrade.errors import UserError

DATA = """import numpy as np, pandas as pd, statsmodels.formula.api as smf
from scipy import stats
from sklearn import linear_model, tree
data = pd.DataFrame({"a": np.sin(range(30)), "b": np.cos(range(30)), "y": np.arange(30) % 7})"""
LINEAR, LOGISTIC = "linear_model.LinearRegression", "linear_model.LogisticRegression"
MODELS = {
    "statsmodels": (
        "smf.ols('y ~ a + b', data).fit()",
        ["smf.ols('y ~ b + a', data[::-1]).fit()"],
        ["smf.ols('y ~ a', data).fit()", "smf.ols('y ~ a + b', data).fit(cov_type='HC1')"],
    ),
    "regression": (
        f"{LINEAR}().fit(data[['a', 'b']], data.y)",
        [f"{LINEAR}().fit(data[['b', 'a']], data[['y']])", "smf.ols('y ~ b + a', data).fit()"],
        [f"{LINEAR}(fit_intercept=False).fit(data[['a', 'b']], data.y)", f"{LINEAR}().fit(data[['a']], data.y)"],
    ),
    "classifier": (
        f"{LOGISTIC}().fit(data[['a', 'b']].values, data.y > 3)",
        [f"{LOGISTIC}().fit(data[['a', 'b']].values.tolist(), (data.y > 3).astype(int))"],
        [f"{LOGISTIC}(C=5).fit(data[['a', 'b']].values, data.y > 3)"],
    ),
    "distribution": ("stats.gamma(1, scale=2)", ["stats.expon(scale=2)"], ["stats.norm(2, 2)", "stats.expon(2)"]),
}


@pytest.mark.parametrize(("solution", "right", "wrong"), MODELS.values(), ids=MODELS)
def test_the_same_model_passes_and_another_fails(tmp_path, solution, right, wrong):
    key = solved(tmp_path, DATA, f"# question model\nmodel = {solution}", "model = 0").key(1)
    assert [it for it in [*right, *wrong] if passes(key, DATA, f"model = {it}")] == right


def test_any_other_model_needs_cases(tmp_path):
    cell = "# question model\nmodel = tree.DecisionTreeRegressor().fit(data[['a']], data.y)"
    with pytest.raises(UserError, match="# cases model"):
        solved(tmp_path, DATA, cell).key(1)
