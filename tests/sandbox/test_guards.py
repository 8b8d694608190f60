import pytest

LANDLOCK = [f"{who}-{abi}" for who in ("root", "ordinary") for abi in ("native", 4, 1)]
SURVEY = """
import json, sys
from bayesgrade.doctor.survey import survey
print(json.dumps({name: verdict for guard in survey(sys.argv[1]).values() for name, verdict in guard.items()}))
"""
# These fail even unconfined on some machines: for want of a kernel feature, or by a container's own filter.
OPTIONAL = {"x32 call", "32-bit call", "io_uring", "keyring", "namespace", "trace", "set an attribute", "root's powers"}


def named(verdicts, wanted):
    return {name for name, verdict in verdicts.items() if verdict == wanted}


@pytest.mark.parametrize("machine", [*LANDLOCK, "root-0"], indirect=True)
def test_each_probe_succeeds_free_and_fails_confined(machine):
    verdicts = machine.json(SURVEY, machine.mode)
    assert named(verdicts, "open") == set()
    assert named(verdicts, "untried") <= OPTIONAL | {"chown"}
    assert len(named(verdicts, "holds")) > 40


@pytest.mark.parametrize("machine", ["container-0"], indirect=True)
def test_permissions_alone_leave_open_only_what_every_user_may_do(machine):
    assert named(machine.json(SURVEY, "user"), "open") == {
        "read a file that all users can",
        "list a folder that all users can",
        "create in the temporary folder",
        "read shared memory",
        "list shared memory",
        "leave shared memory",
        "command line",
    }


def test_the_survey_sees_a_missing_sandbox(machine):
    verdicts = machine.json(SURVEY, "none")
    assert named(verdicts, "holds") == set()
    assert len(named(verdicts, "open")) > 40


@pytest.mark.parametrize("machine", ["any-native", "any-1", "root-0", "container-0"], indirect=True)
def test_kernels_cannot_reach_each_other(machine):
    code = """if True:
        import json, os, signal, socket, sys, tempfile
        from pathlib import Path
        from bayesgrade.sandbox import Sandbox
        from bayesgrade.sandbox.confinement import in_child

        def enter(sandbox, folder):
            os.setsid()
            sandbox.enter(folder)

        def reached(sandbox, root):
            first = Path(tempfile.mkdtemp(dir=root))
            ready, done = os.pipe()
            if not (pid := os.fork()):
                enter(sandbox, first)
                (first / "work").write_text("mine")
                server = socket.create_server(str(first / "k"), family=socket.AF_UNIX)
                os.close(done)
                signal.pause()
            os.close(done)
            os.read(ready, 1)
            attempts = [
                lambda: (first / "work").read_text(),
                lambda: os.listdir(first),
                lambda: socket.socket(socket.AF_UNIX).connect(str(first / "k")),
                lambda: os.kill(pid, 0),
                lambda: Path(f"/proc/{pid}/environ").read_bytes(),
            ]
            faults = [in_child(lambda: (enter(sandbox, Path(tempfile.mkdtemp(dir=root))), one())) for one in attempts]
            os.kill(pid, signal.SIGKILL)
            return [not fault for fault in faults]

        with tempfile.TemporaryDirectory() as root:
            print(json.dumps([reached(Sandbox(mode, []), root) for mode in ("none", sys.argv[1])]))
    """
    assert machine.json(code, machine.mode) == [[True] * 5, [False] * 5]
