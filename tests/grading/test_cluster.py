"""A real scheduler and two worker processes on loopback, speaking TLS."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import dask
import psutil
import pytest
from distributed import Client
from helpers import CORPUS, altered, cells_of, cli_json, failed, key_of, known_mistakes, notebook, wrong_solutions
from services.course import CUBES, FILES, HALF_RIGHT, MISTAKEN, RIGHT, invoke

from bayesgrade.errors import UserError
from bayesgrade.exercise.interface import Work
from bayesgrade.grading import cluster
from bayesgrade.grading.load import load
from bayesgrade.grading.submission import grade_work
from bayesgrade.intake import collect

PAUSE = "import time; time.sleep(0.5)"  # so that a batch is still running when a test breaks something
RULE = """
from bayesgrade.author import Satisfies

def between(answer, xs): return min(xs) < answer < max(xs)

@question(points=1)
def inside(nb, rng):
    yield Satisfies(nb.middle(xs := rng.normal(size=3)), between, (xs,))
"""
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@contextmanager
def python(*args, **options):
    with subprocess.Popen([sys.executable, "-m", *map(str, args)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.workers = folder, stack, []
        self.key, cert, file = folder / "tls.key", folder / "tls.pem", folder / "scheduler.json"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        subprocess.run([*make.split(), "-keyout", self.key, "-out", cert], check=True, capture_output=True)
        roles = {role: {"key": str(self.key), "cert": str(cert)} for role in ("scheduler", "worker", "client")}
        comm = {"require-encryption": True, "tls": {"ca-file": str(cert), **roles}}
        (folder / "dask.yaml").write_text(json.dumps({"distributed": {"comm": comm}}))
        self.env = os.environ | {"DASK_CONFIG": str(folder / "dask.yaml")}
        self.scheduler = self.dask("scheduler", "--protocol", "tls", "--port", 0, "--scheduler-file", file)
        self.address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        stack.enter_context(dask.config.set({"distributed.comm.require-encryption": True}))
        stack.enter_context(
            dask.config.set({"distributed.comm.tls": dask.config.get("distributed.comm.tls") | comm["tls"]})
        )
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    def dask(self, *args):
        return self.stack.enter_context(python("dask", *args, *LOCAL, env=self.env, cwd=self.folder))

    def two_workers(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        until(lambda: len(self.client.nthreads()) == len(self.workers))
        while len(self.workers) < 2:
            scratch = ["--local-directory", self.folder]
            self.workers.append(self.dask("worker", self.address, "--nthreads", 1, "--no-nanny", *scratch))
        self.client.wait_for_workers(2, timeout=120)
        return self

    def parents(self):
        """The workers' warm parents."""
        return [child for it in self.workers if it.poll() is None for child in psutil.Process(it.pid).children()]

    def is_clean(self):
        plugins = self.client.run(lambda dask_worker: list(dask_worker.plugins))
        return not self.parents() and not any(name.startswith("Client") for it in plugins.values() for name in it)

    def options(self, exercise, folder, out):
        return ["grade", exercise, folder, "--out", out, "--cluster", self.address]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def two(bare):
    return bare.two_workers()


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """An instructor's exercise with a rule, which is quicker to start than a built-in one."""
    folder = tmp_path_factory.mktemp("spread")
    for name, text in FILES.items():
        (folder / name).write_text(text + RULE * (name == "questions.py"))
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    changes = ["", MISTAKEN, HALF_RIGHT, CUBES, "def middle(xs): return 99", f"{MISTAKEN}\n{CUBES}"]
    return hand_in(tmp_path_factory.mktemp("class"), [[RIGHT, PAUSE, change] for change in changes])


def hand_in(folder, notebooks):
    folder.mkdir(exist_ok=True)
    for number, cells in enumerate(notebooks, 1):
        (folder / f"s{number:03}.ipynb").write_bytes(notebook(*cells))
    return folder


def submissions(exercise, folder):
    return collect([folder], load(exercise).name, [], load(exercise).outline.names).submissions


def batch(two, exercise, folder, **options):
    return cluster.grade_on_cluster(two.address, key_of(exercise), submissions(exercise, folder), **options)


def refusal(*args, **settings):
    with dask.config.set(**settings):
        done = invoke(*args)
    assert done.exit_code == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def without_examples(result):
    """Workers have no solution, from which a local run gets smaller examples and further repairs."""
    kept = ("name", "status", "score", "max_score", "mistake", "hint")
    return result | {"questions": [[it.get(name) for name in kept] for it in result["questions"]]}


def test_the_results_are_those_of_a_local_run_and_nothing_stays_behind(two, tmp_path):
    right = cells_of((CORPUS / "frequency/right/loops.py").read_text("utf-8"))
    wrong = {frozenset(it.loses): it.cells for it in wrong_solutions(CORPUS / "frequency/wrong.py")}
    folder = hand_in(tmp_path / "class", [right, *list(wrong.values())[:4]])
    (folder / "s100.ipynb").write_bytes(b"")
    local = cli_json("grade", "frequency", folder, "--out", tmp_path / "local")
    remote = cli_json(*two.options("frequency", folder, tmp_path / "out"), env=two.env)
    assert [*map(without_examples, remote)] == [*map(without_examples, local)]
    assert len({result["score"] for result in local}) > 3 and local[0]["sandbox"] != "none"
    assert (tmp_path / "out" / local[0]["report"]).is_file()
    until(two.is_clean)


def test_a_notebook_reaches_neither_the_scheduler_nor_the_worker_unless_unconfined(two, own, tmp_path):
    port, pid = int(two.address.rpartition(":")[2]), two.workers[0].pid
    tries = [
        f"import socket; socket.create_connection(('127.0.0.1', {port})).close()",
        f"open({str(two.key)!r}).close()",
        f"open('/proc/{pid}/maps').close()",
    ]
    hand_in(tmp_path, [[RIGHT, *tries]])
    confined, free = (it.result for sandbox in (True, False) for _, it in batch(two, own, tmp_path, sandbox=sandbox))
    *refusals, advice = confined.notes
    assert len(refusals) == len(tries) and all("raised" in note for note in refusals) and "no network" in advice
    assert (free.notes, free.sandbox) == ([], "none")
    assert confined.score == free.score == free.auto_max_score


def test_a_library_that_only_the_worker_lacks_is_not_the_students_fault(two, own, tmp_path, monkeypatch):
    (info := tmp_path / "site/only_here-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: only_here\nVersion: 1\n")
    (info / "top_level.txt").write_text("only_here\n")
    monkeypatch.syspath_prepend(info.parent)
    uses = [f"import {module}\ndef width(xs): return {module}.ptp(xs)" for module in ("only_here", "nowhere")]
    folder = hand_in(tmp_path / "class", [altered([RIGHT], cell) for cell in uses])
    results = {submission.student: outcome.result for submission, outcome in batch(two, own, folder, jobs=1)}
    assert (results["s001"].status, results["s001"].score) == ("grader-error", None)
    assert "lacks only_here" in results["s001"].message and failed(results["s002"]) == {"width"}


def test_a_worker_with_other_code_is_refused(two, own, folder, monkeypatch):
    monkeypatch.setattr(cluster, "LOADED", "0.0.1 (code 000000000000)")
    with pytest.raises(UserError, match=r"worker at tls://127.* is refused. It has bayesgrade .* this is 0\.0\.1"):
        next(batch(two, own, folder))
    until(two.is_clean)


def test_a_killed_grade_leaves_nothing_on_the_workers(two, own, folder, tmp_path):
    until(two.is_clean)
    with python("bayesgrade", *two.options(own, folder, tmp_path), env=two.env):
        until(two.parents)
    until(two.is_clean)


def test_a_killed_worker_loses_and_doubles_nothing(two, own, folder, launcher):
    works = [Work(it.student, files=it.read()) for it in submissions(own, folder)]
    local = [grade_work(key_of(own), launcher, work, with_page=False, mistakes=known_mistakes).result for work in works]
    assert failed(local[0]) == set() and "inside" in failed(local[4])
    outcomes = batch(two, own, folder)
    first = next(outcomes)
    busy = until(lambda: [address for address, tasks in two.client.processing().items() if tasks])[0]
    victim = psutil.Process(two.client.run(os.getpid, workers=[busy])[busy])
    parents = until(victim.children)
    victim.kill()
    assert sorted((outcome.result for _, outcome in [first, *outcomes]), key=lambda it: it.student) == local
    until(lambda: all(not it.is_running() or it.status() == psutil.STATUS_ZOMBIE for it in parents))


def test_a_worker_that_joins_late_gets_the_key_and_a_lost_scheduler_ends_the_batch(own, folder, tmp_path):
    with ExitStack() as stack:
        late = Cluster(tmp_path, stack)
        env = late.env | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
        options = late.options(own, folder, tmp_path / "out")
        with python("bayesgrade", *options, env=env, stderr=subprocess.PIPE) as grade:
            assert b"no workers" in grade.stderr.readline()
            late.dask("worker", late.address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
            late.client.close()
            until(lambda: list(tmp_path.glob("out/*/feedback.html")))
            late.scheduler.kill()
            said = grade.communicate(timeout=120)[1].decode()
    assert grade.returncode == 2 and "Finished grades are kept" in said and "Traceback" not in said, said


def test_no_worker_comes(bare, own, folder, tmp_path):
    for worker in bare.workers:
        worker.kill()
        worker.wait()
    until(lambda: not bare.client.nthreads())
    said = refusal(
        *bare.options(own, folder, tmp_path), **dask.config.collect_env({"DASK_BAYESGRADE__WORKER_TIMEOUT": "1s"})
    )
    assert "Waiting up to 1 s" in said and "No worker came in 1 s" in said


def test_an_unreachable_scheduler(own, folder, tmp_path):
    with socket.socket() as closed:  # bound, so that nothing else can have the port, but not listening
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        settings = {"distributed.comm.timeouts.connect": "0.2s", "distributed.comm.require-encryption": False}
        said = refusal("grade", own, folder, "--out", tmp_path, "--cluster", address, **settings)
    assert f"Cannot reach a Dask scheduler at {address}" in said


def test_the_extra_is_named_when_dask_is_missing(own, folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "bayesgrade.grading.cluster")
    assert "bayesgrade[cluster]" in refusal("grade", own, folder, "--out", tmp_path, "--cluster", "unused")
