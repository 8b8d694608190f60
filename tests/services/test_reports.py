import json
import os

import pytest
from click.testing import CliRunner
from helpers import cli
from hypothesis import given, settings
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from report.samples import question, result
from services.course import ANSWER, HALF_RIGHT, NOISE, NOISY, RIGHT, commands, invoke, job, reader, right_but, write

from bayesgrade.cli.check import _exit_status, command
from bayesgrade.errors import UserError
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.report.findings import summary
from bayesgrade.report.junit import junit_xml
from bayesgrade.services import github
from bayesgrade.text import printable

texts = st.lists(st.sampled_from([*NOISE.split(" "), "\n", "````", "|", "</pre>", "\ufffe"]) | st.text()).map("".join)


def test_check_on_github(spread, tmp_path):
    checkout = tmp_path / "checkout"
    (checkout / ".git").mkdir(parents=True)
    (checkout / ".git/config").write_text("made-up-token")
    probe = reader(os.devnull, checkout / ".git/config", f"/proc/{os.getpid()}/environ")
    path = write(
        checkout / "a,b.ipynb", *right_but(NOISY), ANSWER, probe, "import os; raise KeyError(os.getenv('TOKEN'))"
    )
    options = ["--exercise", spread, "--junit", tmp_path / "new/junit.xml"]
    done = cli("check", path, *options, env=job(checkout, TOKEN="made-up-token"))
    assert done.returncode == 1 and "::error::forged" in done.stdout
    assert "opened [0]" in done.stdout and "KeyError: None" in done.stdout
    [(name, place, text)] = commands(done.stdout + done.stderr)
    assert (name, place) == ("error", "file=a%2Cb.ipynb,title=width (0 / 1.5)")
    assert "%250A ```%0A# h%0A::error::forged" in text
    assert "| width | 0 / 1.5 | ✗ Failed |" in (tmp_path / "summary.md").read_text("utf-8")

    [suite] = JUnitXml.fromfile(str(tmp_path / "new/junit.xml"))
    kinds = {case.name: [type(it) for it in case.result] for case in suite}
    assert kinds == {"width": [Failure], "plot_squares": [], "secret_middle": [], "why": [Skipped]}
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (4, 1, 0, 1)

    done = invoke("check", path, "--exercise", spread, "--json", env=job(checkout))
    assert "##[error]z" in json.loads(done.stdout)["questions"][0]["message"]
    assert commands(done.stdout) == [] and len(commands(done.stderr)) == 1


def test_a_job_never_runs_a_notebook_unconfined(spread, tmp_path, monkeypatch):
    path = write(tmp_path / "work.ipynb", f"open({str(tmp_path / 'ran')!r}, 'w')", RIGHT)
    monkeypatch.setattr("bayesgrade.sandbox.best_mode", lambda: "none")
    monkeypatch.setattr("bayesgrade.grading.selfcheck.best_mode", lambda: "none")
    for work in (tmp_path, path):
        arguments = [str(work), "--exercise", str(spread)]
        done = CliRunner().invoke(command, arguments, env={"GITLAB_CI": "true"})
        assert "job's tokens" in str(done.exception) and not (tmp_path / "ran").exists()
    done = CliRunner().invoke(command, arguments, env={"GITLAB_CI": "true", "BAYESGRADE_ALLOW_UNCONFINED": "1"})
    assert done.exit_code == 0 and (tmp_path / "ran").exists()


def test_a_folder_is_not_run_unconfined_when_the_sandbox_fails_to_start(spread, tmp_path, monkeypatch):
    write(tmp_path / "work.ipynb", f"open({str(tmp_path / 'ran')!r}, 'w')", RIGHT)
    wait = Launcher.wait_until_ready

    def refuse(launcher):
        if launcher.mode != "none":
            raise UserError("no sandbox")
        wait(launcher)

    monkeypatch.setattr(Launcher, "wait_until_ready", refuse)
    arguments = [str(tmp_path), "--exercise", str(spread)]
    done = CliRunner().invoke(command, arguments)
    assert "no sandbox" in str(done.exception) and not (tmp_path / "ran").exists()
    done = CliRunner().invoke(command, arguments, env={"BAYESGRADE_ALLOW_UNCONFINED": "1"})
    assert done.exit_code == 0 and (tmp_path / "ran").exists()


def test_min_score(spread, tmp_path):
    path = write(tmp_path / "work.ipynb", *right_but(HALF_RIGHT))
    assert invoke("check", path, "--exercise", spread, "--min-score", "6.75").exit_code == 0
    graded = result(question(score=2.1), question("why", "manual", None))
    statuses = [_exit_status(graded, least) for least in (None, "0", "2.1", "2.11", "70%", "71%")]
    assert statuses == [1, 0, 0, 1, 0, 1]
    assert _exit_status(result(status="grader-error", score=None), "0") == 2
    with pytest.raises(UserError, match="3 automatic points"):
        _exit_status(graded, "4")


@pytest.mark.parametrize(
    "options",
    [["--junit", "work.ipynb"], ["--html", "other.ipynb"], ["--junit", "a", "--html", "./a"], ["--min-score", "nan"]],
)
def test_wrong_calls(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = write(tmp_path / "work.ipynb", RIGHT).read_bytes()
    done = CliRunner().invoke(command, ["work.ipynb", *options])
    assert done.exit_code == 2 and "Usage" in done.output
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("status", ["unreadable", "grader-error"])
def test_what_was_not_graded_is_an_error_without_a_score(status):
    text = junit_xml(result(status=status, score=None, message="Why"), 1)
    [[case]] = JUnitXml.fromstring(text)
    assert [(type(it), it.type, it.message) for it in case.result] == [(Error, status, "Why")]
    assert b"score=" not in text and b'"score"' not in text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(texts)
def test_any_text_stays_text(text):
    graded = result(question(f"q{text}", message=f"<{text}>"), notes=[text], student=text)
    [[case]] = JUnitXml.fromstring(junit_xml(graded, 1))
    assert case.result[0].text.startswith(printable(f"<{text}>"))
    tokens = MarkdownIt("commonmark").enable("table").parse(summary(graded))
    assert [token.type for token in tokens].count("heading_open") == 3
    assert [token.type for token in tokens].count("td_open") == 3
    assert {child.type for token in tokens for child in token.children or []} == {"text"}
    assert next(token for token in tokens if token.type == "fence").content == printable(f"<{text}>") + "\n"


def test_many_long_failures_keep_to_githubs_limits(tmp_path, monkeypatch, capsys):
    for name, value in job(tmp_path / "checkout").items():
        monkeypatch.setenv(name, value)
    github.publish(result(*(question(f"q{n}", message="`" * 200_000) for n in range(30))), tmp_path / "work.ipynb")
    shown = commands(capsys.readouterr().out)
    assert len(shown) == 10 and "q9, q10" in shown[-1][2] and "q29" in shown[-1][2]
    assert (tmp_path / "summary.md").stat().st_size < 125_000
