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
from helpers import CORPUS, cells_of, cli, cli_json, key_of, notebook, wrong_solutions

from bayesgrade import cluster
from bayesgrade.errors import UserError
from bayesgrade.exercise import load
from bayesgrade.intake import collect

NAME = "frequency"
RIGHT = cells_of((CORPUS / NAME / "right" / "loops.py").read_text("utf-8"))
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

    def options(self, folder, out):
        return ["grade", NAME, folder, "--out", out, "--cluster", self.address]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def two(bare):
    return bare.two_workers()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for number, cells in enumerate([RIGHT, *[it.cells for it in wrong_solutions(CORPUS / NAME / "wrong.py")][:8]]):
        (folder / f"s{number:03}.ipynb").write_bytes(notebook(*cells))
    (folder / "s100.ipynb").write_bytes(b"")
    return folder


@pytest.fixture(scope="module")
def local(folder, tmp_path_factory):
    return cli_json("grade", NAME, folder, "--out", tmp_path_factory.mktemp("local"))


def batch(two, folder, **options):
    submissions = collect([folder], NAME, [], load(NAME).outline.names).submissions
    return cluster.grade_on_cluster(two.address, key_of(NAME), submissions, **options)


def refusal(done):
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def test_the_results_are_those_of_a_local_run_and_nothing_stays_behind(two, folder, local, tmp_path):
    assert cli_json(*two.options(folder, tmp_path), env=two.env) == local
    assert len({result["score"] for result in local}) > 3 and local[0]["sandbox"] != "none"
    assert (tmp_path / local[0]["report"]).is_file()
    until(two.is_clean)


def test_a_notebook_reaches_neither_the_scheduler_nor_the_worker_unless_unconfined(two, tmp_path):
    port, pid = int(two.address.rpartition(":")[2]), two.workers[0].pid
    tries = [
        f"import socket; socket.create_connection(('127.0.0.1', {port})).close()",
        f"open({str(two.key)!r}).close()",
        f"open('/proc/{pid}/maps').close()",
    ]
    (tmp_path / "s001.ipynb").write_bytes(notebook(*RIGHT, *tries))
    confined, free = (it.result for sandbox in (True, False) for _, it in batch(two, tmp_path, sandbox=sandbox))
    assert len(confined.notes) == len(tries) and all("raised" in note for note in confined.notes)
    assert (free.notes, free.sandbox) == ([], "none")
    assert confined.score == free.score == free.auto_max_score


def test_a_worker_with_other_code_is_refused(two, folder, monkeypatch):
    monkeypatch.setattr(cluster, "LOADED", "0.0.1 (code 000000000000)")
    with pytest.raises(UserError, match=r"worker at tls://127.* is refused. It has bayesgrade .* this is 0\.0\.1"):
        next(batch(two, folder))
    until(two.is_clean)


def test_a_killed_grade_leaves_nothing_on_the_workers(two, folder, tmp_path):
    until(two.is_clean)
    with python("bayesgrade", *two.options(folder, tmp_path), env=two.env):
        until(two.parents)
    until(two.is_clean)


def test_a_killed_worker_loses_and_doubles_nothing(two, folder, local):
    outcomes = batch(two, folder)
    first = next(outcomes)
    busy = until(lambda: [address for address, tasks in two.client.processing().items() if tasks])[0]
    victim = psutil.Process(two.client.run(os.getpid, workers=[busy])[busy])
    parents = until(victim.children)
    victim.kill()
    results = [outcome.result.model_dump(mode="json", exclude={"report"}) for _, outcome in [first, *outcomes]]
    assert len(results) == len(local)
    for result, expected in zip(sorted(results, key=lambda it: it["student"]), local, strict=True):
        assert [result[it] for it in ("student", "status", "score", "questions")] == [
            expected[it] for it in ("student", "status", "score", "questions")
        ]
    until(lambda: all(not it.is_running() or it.status() == psutil.STATUS_ZOMBIE for it in parents))


def test_a_worker_that_joins_late_gets_the_key_and_a_lost_scheduler_ends_the_batch(folder, tmp_path):
    with ExitStack() as stack:
        late = Cluster(tmp_path, stack)
        env = late.env | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
        with python("bayesgrade", *late.options(folder, tmp_path / "out"), env=env, stderr=subprocess.PIPE) as grade:
            assert b"no workers" in grade.stderr.readline()
            late.dask("worker", late.address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
            late.client.close()
            until(lambda: list(tmp_path.glob("out/*/feedback.html")))
            late.scheduler.kill()
            said = grade.communicate(timeout=120)[1].decode()
    assert grade.returncode == 2 and "Finished grades are kept" in said and "Traceback" not in said, said


def test_no_worker_comes(bare, folder, tmp_path):
    for worker in bare.workers:
        worker.kill()
        worker.wait()
    until(lambda: not bare.client.nthreads())
    said = refusal(cli(*bare.options(folder, tmp_path), env=bare.env | {"DASK_BAYESGRADE__WORKER_TIMEOUT": "1s"}))
    assert "Waiting up to 1 s" in said and "No worker came in 1 s" in said


def test_an_unreachable_scheduler(folder, tmp_path):
    with socket.socket() as closed:  # bound, so that nothing else can have the port, but not listening
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        env = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        said = refusal(cli("grade", NAME, folder, "--out", tmp_path, "--cluster", address, env=env))
    assert f"Cannot reach a Dask scheduler at {address}" in said


def test_the_extra_is_named_when_dask_is_missing(folder, tmp_path):
    code = "import sys; sys.modules['distributed'] = None; from bayesgrade.cli import main; main()"
    command = [sys.executable, "-c", code, "grade", NAME, folder, "--out", tmp_path, "--cluster", "unused"]
    assert "bayesgrade[cluster]" in refusal(subprocess.run(command, capture_output=True, text=True))
