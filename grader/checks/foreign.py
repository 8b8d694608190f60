"""Runs a `Satisfies` rule in a confined process, since a key found beside a notebook may be the student's own."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import GraderError
from ..kernel.inside.system import remove
from ..kernel.launcher import environment
from ..protocol.codec import decode, encode
from .run_rule import apply

SECONDS = 60  # of CPU time, for all the rules of one run


def apply_confined(source: str, answer: Any, facts: Any) -> Any:
    process = _process(os.getpid())
    assert process.stdin and process.stdout
    try:
        print(json.dumps(encode([source, answer, facts])), file=process.stdin, flush=True)
        kind, text = json.loads(process.stdout.readline(100_000))
    except (OSError, ValueError, TypeError):
        raise GraderError("A rule in the key beside the notebook gave no verdict.") from None
    return str(kind), str(text)


@cache
def _process(owner: int) -> subprocess.Popen[str]:
    """The confined process for the judging process whose id is `owner`. It ends when its input closes."""
    folder = Path(tempfile.mkdtemp(prefix="bayesgrade-"))
    atexit.register(remove, folder)
    (folder / "own").mkdir()
    command = [sys.executable, "-P", "-m", __name__, str(folder / "own")]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=environment(folder), cwd="/", text=True, start_new_session=True, **pipes)


def _serve(folder: Path) -> None:
    from ..sandbox import Sandbox, best_mode

    if best_mode() == "landlock":  # elsewhere `check` may run the notebook itself unconfined
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        Sandbox("landlock", []).enter(folder)
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        print(json.dumps(apply(*decode(json.loads(line), refs=int))), file=replies, flush=True)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
