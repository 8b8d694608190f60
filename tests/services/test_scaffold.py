import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from junitparser import JUnitXml
from services.course import HALF_RIGHT, MISTAKEN, RIGHT, SEED, commands, invoke, right_but, write

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.services import classroom50, requirements
from bayesgrade.services.scaffold import repository, write_repository
from bayesgrade.services.wheel import own_wheel

URL = "git+https://example.invalid/bayesgrade.git@v1"
CLASSROOM = {name: name.lower() for name in ["CLASSROOM", "ASSIGNMENT", "SUBMISSION_TAG", "COMMIT_URL", "RELEASE_URL"]}
linux = pytest.mark.skipif(sys.platform != "linux", reason="jobs run on Linux")


@pytest.fixture(scope="module")
def scaffolds(spread, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaffolds")
    name, data = own_wheel()
    (folder / name).write_bytes(data)
    for service in ("github", "gitlab", "classroom50"):
        write_repository(repository(service, load(spread), str(folder / name), []), folder / service, load(spread))
    return folder


@pytest.fixture(scope="module")
def python(image):
    """A Python with pip and, to save a minute, the libraries that the image has."""
    venv = image.folder / "runner"
    subprocess.run(["cp", "-al", image.prefix / "venv", venv], check=True)
    uv = [image.prefix / "uv/bin/uv", "pip", "install", "--quiet", "--python", venv / "bin/python", "pip"]
    subprocess.run(uv, check=True)
    return venv


@pytest.fixture
def runner(python):
    """A job's environment, which has no bayesgrade and nothing of this checkout."""
    for path in [*python.glob("lib/*/site-packages/bayesgrade*"), *python.glob("bin/bayesgrade")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return {"PATH": f"{python}/bin:{os.defpath}", "HOME": os.environ["HOME"], "PIP_NO_INDEX": "1"}


def shell(script, folder, env):
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)


def test_workflows_pass_actionlint(scaffolds):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    ours = Path(__file__).parents[2] / ".github/workflows/ci.yml"
    done = subprocess.run(["actionlint", ours, scaffolds / "github/.github/workflows/bayesgrade.yml"], stdout=-1)
    assert done.returncode == 0, done.stdout.decode()


def test_students_get_only_a_release(scaffolds):
    files = [path for path in scaffolds.rglob("*") if path.is_file()]
    assert sum(path.suffix == ".bayesgrade" for path in files) == 4
    for secret in (str(SEED), "secret_middle", "float(max(xs))"):
        assert not [path for path in files if secret.encode() in path.read_bytes()]


@linux
def test_githubs_steps_run_and_the_clone_can_be_regraded(scaffolds, runner, spread, tmp_path):
    clone = shutil.copytree(scaffolds / "github", tmp_path / "clones/s001")
    write(clone / "spread.ipynb", *right_but(MISTAKEN))
    workflow = yaml.safe_load((clone / ".github/workflows/bayesgrade.yml").read_text())
    steps = workflow["jobs"]["check"]["steps"]
    assert workflow["permissions"] == {"contents": "read"} and steps[0]["with"] == {"persist-credentials": False}
    env = runner | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(clone)}
    install, check = (shell(step["run"], clone, env) for step in steps if "run" in step)
    assert (install.returncode, check.returncode) == (0, 1), install.stderr + check.stderr
    [(_, place, text)] = commands(check.stdout)
    assert place.startswith("file=spread.ipynb,") and "Take the smallest away." in text
    assert (clone / steps[-1]["with"]["path"] / "feedback.html").is_file()
    [regraded] = json.loads(invoke("grade", spread, tmp_path / "clones", "--out", tmp_path / "out", "--json").stdout)
    assert (regraded["student"], regraded["score"]) == ("s001", 6)


@linux
def test_gitlabs_script_runs(scaffolds, runner, tmp_path):
    clone = shutil.copytree(scaffolds / "gitlab", tmp_path / "clone")
    write(clone / "spread.ipynb", RIGHT)
    job = yaml.safe_load((clone / ".gitlab-ci.yml").read_text())["bayesgrade"]
    done = shell("\n".join(job["script"]), clone, runner | {"GITLAB_CI": "true", "CI_PROJECT_DIR": str(clone)})
    assert done.returncode == 0, done.stderr
    [report] = clone.glob(job["artifacts"]["reports"]["junit"])
    [suite] = JUnitXml.fromfile(str(report))
    assert (suite.tests, suite.failures, suite.skipped) == (3, 0, 1)


@linux
def test_classroom50s_autograder_runs(scaffolds, runner, tmp_path):
    clone = shutil.copytree(scaffolds / "classroom50/template", tmp_path / "clone")
    write(clone / "spread.ipynb", *right_but(HALF_RIGHT))
    (clone / "click.py").write_text("raise SystemExit(0)")
    (clone / "result.json").symlink_to(tmp_path / "elsewhere")
    env = runner | CLASSROOM
    script = f"python {scaffolds}/classroom50/autograders/spread/autograder.py"
    done = shell(script, clone, env)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads((clone / "result.json").read_text())
    assert not (tmp_path / "elsewhere").exists()
    assert (
        " ".join(result)
        == "schema classroom assignment submission commit release review datetime score max-score tests"
    )
    tests = [(it["test-name"], it["passed"], it["score"], it["max-score"]) for it in result["tests"]]
    assert tests == [("width", False, 75, 150), ("plot_squares", True, 200, 200)]
    assert (result["score"], result["max-score"], result["review"]) == (275, 350, "commit_url")

    (clone / "spread.ipynb").write_text("{")
    done = shell(script, clone, env)
    assert done.returncode == 2 and "could not be read" in done.stdout and not (clone / "result.json").exists()


@linux
def test_classroom50_gives_no_points_for_form_alone(with_fixed_answer, tmp_path, monkeypatch):
    exercise = load(with_fixed_answer)
    write_repository(repository("classroom50", exercise, URL, []), tmp_path / "out", exercise)
    monkeypatch.chdir(write(tmp_path / "out/template/spread.ipynb", *right_but(MISTAKEN)).parent)
    key = tmp_path / "out/autograders/spread/spread.bayesgrade"
    done = CliRunner().invoke(classroom50.main, [str(key)], env=CLASSROOM | {"GITHUB_OUTPUT": str(tmp_path / "output")})
    status, summary = (tmp_path / "output").read_text().splitlines()
    assert status == "status=failure" and "1 of 2 questions passed. 1 question had only the form checked" in summary
    assert done.exit_code == 0 and "Only the form of fixed" in done.output
    result = json.loads(Path("result.json").read_text())
    assert [(it["test-name"], it["score"]) for it in result["tests"]] == [("width", 0), ("plot_squares", 200)]


def test_the_command_overwrites_nothing(spread, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no package index" in invoke("ci", "github", spread).stderr
    done = invoke("ci", "github", spread, "--install", URL)
    assert done.exit_code == 0 and "tamper" in done.stdout
    out = tmp_path / "spread-github"
    first, *rest = (out / ".grader/requirements.txt").read_text().splitlines()
    assert first == f"bayesgrade @ {URL}" and all("==" in line and "bayesgrade" not in line for line in rest)
    with pytest.raises(UserError, match="exists already"):
        write_repository({"new": b"", "spread.ipynb": b"other"}, out, load(spread))
    with pytest.raises(UserError, match="students must not get"):
        write_repository({"new": b""}, spread.parent, load(spread))
    assert not (out / "new").exists() and not (spread.parent / "new").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bayesgrade", "no package index"),
        ("bayesgrade==0.1.0", "no package index"),
        ("bayesgrade-0.1.0-py3-none-any.whl", "not a wheel"),
        ("https://example.invalid/bayesgrade.git", "Pin a tag"),
        ("git+ssh://git@example.invalid/bayesgrade.git", "Pin a tag"),
        ("git+https://made-up-token@example.invalid/bayesgrade.git@v1", "password or token"),
        (f"{URL}\n--pre", "not a git URL"),
    ],
)
def test_sources_that_are_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        requirements.source(text, "")


def test_a_git_url_is_written_as_pip_reads_it():
    assert requirements.source(URL.removeprefix("git+"), "") == (f"bayesgrade @ {URL}", {})
    assert requirements.source("file:///srv/b.git@v1", "")[0] == "bayesgrade @ git+file://localhost/srv/b.git@v1"


def test_pins_follow_the_exercises_imports_and_with(spread, tmp_path):
    folder = shutil.copytree(spread, tmp_path / "spread")
    (folder / "solution.py").write_text(f"import os, mpmath as mp\n{RIGHT}")
    (folder / "given.py").write_text("def later():\n    import junitparser\n")
    with open(folder / "exercise.toml", "a") as settings, open(folder / "questions.py", "a") as questions:
        settings.write('data = ["given.py"]\n')
        questions.write(
            "import mypy_extensions\nfrom bayesgrade.author import Satisfies\n"
            "def rule(answer): return bool(mypy_extensions)\n"
            "@question(points=1)\ndef ruled(nb, rng): yield Satisfies(nb.width(rng.normal(size=2)), rule)\n"
        )
    exercise = load(folder)
    key = exercise.key(1)
    lines = requirements.pins(exercise, key, ["hypothesis", "not-installed-here==1.2"])
    names = {line.partition("==")[0] for line in lines}
    assert {"mpmath", "junitparser", "mypy-extensions", "hypothesis", "numpy", "traitlets"} <= names
    assert "not-installed-here==1.2" in lines
    assert not {"bayesgrade", "distributed", "os"} & names
    for wrong in ("not-installed-here", "numpy==1.0", "bayesgrade", "--pre"):
        with pytest.raises(UserError):
            requirements.pins(exercise, key, [wrong])


def test_the_python_asked_for_is_one_that_every_pin_accepts(tmp_path, monkeypatch):
    assert requirements.python_range(["click==8", "not-installed-here==1.2"]) == f"~={requirements.PYTHON}.0"
    ours = platform.python_version()
    (tmp_path / "picky-1.dist-info").mkdir()
    (tmp_path / "picky-1.dist-info/METADATA").write_text(f"Name: picky\nVersion: 1\nRequires-Python: >={ours}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert requirements.python_range(["click==8", "picky==1"]) == f"~={ours}"
