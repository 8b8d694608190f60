"""A model, or another library's object, that has no cell of cases."""

import pytest
from authoring.test_class_cases import passes, solved

from bayesgrade.errors import UserError
from bayesgrade.notebook.model import Cell

DATA = """import numpy as np, pandas as pd, statsmodels.formula.api as smf
import networkx as nx, pathlib, sympy as sp
from scipy import integrate, interpolate, optimize, stats
from sklearn import cluster, decomposition, linear_model, model_selection, neighbors, pipeline, preprocessing, tree
data = pd.DataFrame({"a": np.sin(range(30)), "b": np.cos(range(30)), "y": np.arange(30) % 7})
X, M = data[["a", "b"]], np.array([[4, 1, 2], [1, 3, 0], [2, 0, 5]])
p, q, r, t, C1, C2 = sp.symbols("p q r t C1 C2")
f = sp.Function("f")(t)"""
SCALED = "pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsClassifier({}))"
GROWTH = "integrate.solve_ivp(lambda t, y: {} * y * (1 - y), (0, 30), [0.1], rtol=1e-9, atol=1e-9, {})"
FOLDS = "model_selection.cross_validate(linear_model.Ridge(), X, data.y, cv={})"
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
    "pipeline": (
        f"{SCALED.format(1)}.fit(X, data.y)",
        [f"{SCALED.format(1)}.fit(data[['b', 'a']], data.y)"],
        [f"{SCALED.format(2)}.fit(X, data.y)", "tree.DecisionTreeClassifier().fit(X, data.y)"],
    ),
    "tree": (
        "tree.DecisionTreeRegressor(max_depth=1).fit(X, data.y)",
        ["tree.DecisionTreeRegressor(max_depth=1).fit(X.values[:, ::-1], data.y)"],
        ["tree.DecisionTreeRegressor(max_depth=2).fit(X, data.y)"],
    ),
    "transformer": (
        "preprocessing.StandardScaler().fit(X)",
        ["preprocessing.StandardScaler().fit(data[['b', 'a']])"],
        ["preprocessing.StandardScaler().fit(X[:20])", "preprocessing.MinMaxScaler().fit(X)"],
    ),
    "folds": (FOLDS.format(3), [FOLDS.format("3, return_train_score=True")], [FOLDS.format(4)]),
    "spline": (
        "interpolate.CubicSpline(range(30), data.y)",
        ["interpolate.make_interp_spline(range(30), data.y)"],
        ["interpolate.CubicSpline(range(30), data.y, bc_type='natural')"],
    ),
    "graph": (
        "nx.Graph([(1, 2, {'weight': 3}), (2, 5)])",
        ["nx.Graph([(5.0, 2, {'colour': 'red'}), (2, np.int64(1), {'weight': 3.0})])"],
        ["nx.Graph([(1, 2), (2, 5)])", "nx.DiGraph([(1, 2, {'weight': 3}), (2, 5)])", "nx.path_graph(3)", "None"],
    ),
    "minimum": (
        "optimize.minimize_scalar(lambda x: (x - 2) ** 2)",
        ["optimize.minimize_scalar(lambda x: (x - 2) ** 2, method='golden')"],
        [f"optimize.minimize_scalar(lambda x: {it})" for it in ("(x - 2.1) ** 2", "(x - 2) ** 2 + 1")],
    ),
    "solver's own times": (
        GROWTH.format(1, ""),
        [GROWTH.format(1, it) for it in ("method='Radau', dense_output=True", "t_eval=np.linspace(0, 30, 500)")],
        [GROWTH.format(1.2, ""), GROWTH.format(1, "t_eval=[0, 1, 2]")],
    ),
    "path": ("pathlib.Path('a') / 'b'", ["pathlib.Path('a/b')"], ["pathlib.Path('b')"]),
    "types": ("data.dtypes", ["data.dtypes.astype(str)"], ["data.astype(float).dtypes"]),
    "eigenvectors": (
        "np.linalg.eigh(M)[1]",
        ["np.linalg.eigh(M)[1] * [1, -1, 1]"],
        ["np.linalg.eigh(M)[1] * [[1], [-1], [1]]", "np.linalg.eigh(M)[1].T"],
    ),
    "eigenvalues": ("np.linalg.eigh(M)[0]", [], ["-np.linalg.eigh(M)[0]"]),
    "components": (
        "decomposition.PCA().fit(M).components_[:2]",
        ["decomposition.PCA().fit(M).components_[:2] * [[-1], [1]]"],
        ["decomposition.PCA().fit(M).components_[:2] * [-1, 1, 1]"],
    ),
    "clusters": (
        "cluster.DBSCAN(1, min_samples=2).fit_predict([[0], [1], [5], [6], [9]])",
        ["[2, 2, 1, 1, -1]"],
        ["[0, 0, 1, 1, 2]", "[0, 0, 0, 0, -1]", "[0, 1, 0, 1, -1]"],
    ),
    "basis": (
        "sp.Matrix([[1, 1, 1]]).nullspace()",
        ["[[1, -1, 0], [0, 2, -2]]"],
        ["[[1, -1, 0], [2, -2, 0]]", "[[1, -1, 0], [0, 1, 1]]", "[[1, -1, 0], [0, 0, 0]]"],
    ),
    "edges": (
        "list(nx.Graph([(0, 1), (1, 2)]).edges)",
        ["[(2, 1), (0, 1)]"],
        ["[(0, 1), (0, 2)]", "[(0, 1), (1, 0), (1, 2)]"],
    ),
    "arcs": ("list(nx.DiGraph([(0, 1), (1, 2)]).edges)", ["[(1, 2), (0, 1)]"], ["[(0, 1), (2, 1)]"]),
    "constants": (
        "sp.dsolve(f.diff(t, 2) + f)",
        ["C1 * sp.cos(t) + C2 * sp.sin(t)", "C2 * sp.cos(t) + C1 * sp.sin(t)"],
        ["C1 * sp.cos(t) + C1 * sp.sin(t)"],
    ),
    "anova": ("{'C(a):b': 1.5, 'Residual': 2.5}", ["{'b:a': 1.5, 'Residual': 2.5}"], ["{'a': 1.5, 'Residual': 2.5}"]),
    "logic": ("p >> (q & r)", ["~p | (q & r)"], ["~p | q", "p & q & r", "p"]),
}


@pytest.mark.parametrize(("solution", "right", "wrong"), MODELS.values(), ids=MODELS)
def test_the_same_model_passes_and_another_fails(tmp_path, solution, right, wrong):
    key = solved(tmp_path, DATA, f"# question model\nmodel = {solution}", "model = 0").key(1)
    assert [it for it in [*right, *wrong] if passes(key, DATA, f"model = {it}")] == right


def test_any_other_model_needs_cases(tmp_path):
    cell = "# question model\nmodel = tree.DecisionTreeRegressor()"
    with pytest.raises(UserError, match="# cases model"):
        solved(tmp_path, DATA, cell).key(1)


def test_a_model_whose_seed_students_cannot_know_is_refused(tmp_path):
    cell = "# question model\nmodel = cluster.KMeans(3, random_state=4).fit(X)"
    with pytest.raises(UserError, match="depends on its random_state"):
        solved(tmp_path, DATA, cell).key(1)


def test_a_task_may_fix_the_signs(tmp_path):
    task = Cell("markdown", "Make the first entry positive.")
    key = solved(tmp_path, DATA, task, "# question v\nw, vectors = np.linalg.eigh(M)\nv = vectors[:, 0]").key(1)
    assert not passes(key, DATA, "v = -np.linalg.eigh(M)[1][:, 0]")


def test_objects_of_a_given_class_are_compared_by_their_attributes(tmp_path):
    node = "class Node:\n    def __init__(self, value, rest=None):\n        self.value, self.rest = value, rest"
    key = solved(tmp_path, f"# given\n{node}", "# question chains\nchains = [Node(1, Node(2))]").key(1)
    answers = ["(Node(1.0, Node(2)),)", "[Node(1)]", "[Node(1, Node(2, Node(3)))]", "[Node(1, Node(2)), Node(3)]"]
    assert [it for it in answers if passes(key, node, f"chains = {it}")] == answers[:1]


def test_a_network_with_tables_is_not_taken_for_its_graph(tmp_path):
    cell = "# question model\nmodel = type('Network', (nx.DiGraph,), {'__module__': 'other'})([(1, 2)])"
    with pytest.raises(UserError, match="# cases model"):
        solved(tmp_path, DATA, cell).key(1)
