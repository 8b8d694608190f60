"""exercise.toml and rubric.toml: each fault is told with its line, and what we write reads back the same."""

import tomllib

import pytest
from helpers import cli

from bayesgrade.authoring.new import create
from bayesgrade.errors import UserError
from bayesgrade.exercise.settings import read_rubric
from bayesgrade.grading.load import builtins, load

IMPORTED = 'imported = "nbgrader"\n'
FAULTS = {
    "title = 5": "line 1: title must be text in quotes, not 5.",
    "\nseed = true": "line 2: seed must be a whole number, not True.",
    "seed = 1.0": "line 1: seed must be a whole number, not 1.0.",
    "seed = -1": "line 1: seed must be 0 or more, not -1.",
    'name = ""': "line 1: give the exercise a `name`",
    'data = "a.csv"': "line 1: data must be a list, not 'a.csv'.",
    'data = ["a", 1]': "line 1: data must be a list of names in quotes.",
    'preload = [""]': "line 1: preload must be a list of names in quotes.",
    "colour = 1": "line 1: there is no setting colour here. The settings are name, title, seed, solution,",
    "limits = 5": "line 1: 5 must be a table with cell_seconds, call_seconds,",
    "[limits]\ncall_second = 5": "line 2: there is no setting call_second here. Did you mean call_seconds?",
    "[limits]\nmemory_mb = 1.5": "line 2: memory_mb must be a whole number, not 1.5.",
    "[limits]\nmemory_mb = true": "line 2: memory_mb must be a whole number, not True.",
    "[limits]\ncell_seconds = inf": "line 2: cell_seconds must be a number, not inf.",
    "[limits]\ncell_seconds = nan": "line 2: cell_seconds must be a number, not nan.",
    "[limits]\n\ncell_seconds = 0": "line 3: with cell_seconds = 0 every notebook would fail.",
    "limits.nesting = -2": "line 1: with nesting = -2 every notebook would fail.",
    'imported = "moodle"': "line 1: imported must be 'nbgrader' or 'otter', not 'moodle'.",
    IMPORTED + "[nbgrader]\ncode_stub = 1": "line 3: code_stub must be text in quotes, not 1.",
    IMPORTED + "[nbgrader]\nignore = [1]": "line 3: ignore must be a list of names in quotes.",
    IMPORTED + "[nbgrader]\nrequires = []": "line 3: there is no setting requires here. Move it above [nbgrader].",
}
RUBRIC_FAULTS = {
    "why = 2": "line 1: 2 must be a table with title, points, answer, rubric.",
    "[why]\npoints = -1": "line 2: points must be 0 or more, not -1.",
    "[why]\nrubric = [{points = 1}]": "line 2: each rubric item needs points and text.",
    "[why]\nrubric = [{points = 1, txt = 'a'}]": "line 2: there is no setting txt here. Did you mean text?",
    "[why]\nrubric = ['a']": "line 2: 'a' must be a table with points, text.",
}


@pytest.mark.parametrize(("text", "message"), FAULTS.items())
def test_a_fault_in_the_settings(tmp_path, text, message):
    (tmp_path / "exercise.toml").write_text(text)
    with pytest.raises(UserError) as error:
        load(tmp_path)
    assert message in str(error.value)


@pytest.mark.parametrize(("text", "message"), RUBRIC_FAULTS.items())
def test_a_fault_in_the_rubric(tmp_path, text, message):
    (tmp_path / "rubric.toml").write_text(text)
    with pytest.raises(UserError) as error:
        read_rubric(tmp_path / "rubric.toml", {"why": ""})
    assert message in str(error.value)


def test_a_copy_keeps_comments_and_text_that_looks_like_a_setting(tmp_path):
    create(tmp_path / "first")
    text = 'name = """\nfirst"""\nseed = 5\n# mine\ntitle = """\nseed = 3"""\n[limits]\ncall_seconds = 2\n'
    (tmp_path / "first/exercise.toml").write_text(text)
    create(tmp_path / "second", load(tmp_path / "first"))
    written = (tmp_path / "second/exercise.toml").read_text()
    settings = tomllib.loads(written)
    assert settings.pop("seed") >= 10**17 and "# mine" in written
    assert settings == {"title": "seed = 3", "follow_through": True, "limits": {"call_seconds": 2}}


def test_list_shows_what_loading_gives():
    listed = [line.split(maxsplit=1) for line in cli("list").stdout.splitlines()]
    assert listed == [[exercise.name, exercise.title] for exercise in builtins()]
