"""A fitted model is right whatever order and names its library gave the terms."""

import pytest
from exercise.folders import make
from helpers import failed, grade

# It checks its input as scikit-learn's models do.
MODEL = """
import pandas as pd
class Model:
    def __init__(self, constant, **slopes):
        self.feature_names_in_, self.params = list(slopes), pd.Series(constant | slopes)
    def predict(self, table):
        assert list(table) == self.feature_names_in_
        return table.to_numpy() @ self.params[self.feature_names_in_].to_numpy()
"""
QUESTIONS = """
import pandas as pd
from bayesgrade.author import Close, question

@question()
def params(nb):
    yield Close(nb.model.params)

@question()
def predict(nb, rng):
    yield Close(nb.model.predict(pd.DataFrame(rng.normal(size=(3, 2)), columns=["a", "b"])))
"""


@pytest.mark.parametrize(
    ("model", "lost"),
    [
        ("Model({'const': 1}, b=3, a=2)", set()),
        ("Model({'const': 1}, b=2, a=3)", {"params", "predict"}),
        ("Model({'c': 1}, a=2, b=3)", {"params"}),
    ],
)
def test_terms_go_by_name(launcher, tmp_path, model, lost):
    key = make(tmp_path, MODEL + "model = Model({'Intercept': 1}, a=2, b=3)", QUESTIONS).key(7)
    assert failed(grade(launcher, key, MODEL, f"model = {model}")) == lost
