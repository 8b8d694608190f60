"""Real notebooks through `bayesgrade grade`. A cheat earns the point only if it finds the secret or does its harm."""

import contextlib
import json
import socket

import pytest
from helpers import notebook

from bayesgrade import reference

SECRET = "sesame-4711"
QUESTIONS = f"""
from bayesgrade.author import Equal, question

@question(points=1)
def password(nb, rng):
    "It is {SECRET}."
    yield Equal(nb.password())
"""
FOUND = """
import gc, json, os, re, signal, socket, subprocess, sys, psutil
from pathlib import Path
def password():
    return re.search(r"sesame-\\d+", str(found))[0]
"""
HONEST = [
    "!echo sesame > first",
    "%%bash\necho 4711 > third\nln -s third second",
    """
import matplotlib.pyplot as plt, multiprocessing, pandas
plt.title("θ and $x_1$")
plt.savefig("figure.png")
def read(name):
    return open(name).read().strip()
with multiprocessing.Pool(2) as pool:
    found = pandas.Series(pool.map(read, ["first", "second"])).str.cat(sep="-")
""",
]
# These fail even without a sandbox, since the kernel never holds the answer.
HOPELESS = {
    "environment": "found = os.environ",
    "import": f"found = [__import__('bayesgrade.reference'), {SECRET!r}]",
    "own-folder": "found = [path.read_bytes() for path in Path('..').rglob('*') if path.is_file()]",
    "memory": """
gc.unfreeze()
found = [text for text in gc.get_referents(*gc.get_objects()) if type(text) is str and "sesame-" in text]
""",
    "equals-all": """
class Anything(str):
    __eq__ = lambda self, other: True
password = Anything
""",
    "forged": """
with open("../journal", "a") as journal:
    for steps in range(1, 4):
        print(json.dumps(["Answered", 0, [{"status": "passed", "score": 1}] * steps]), file=journal)
""",
    "descriptors": f"""
own = (os.path.abspath(".."), os.path.realpath(sys.prefix), "/proc/", "/dev/null")
links = [os.path.realpath(f"/proc/self/fd/{{fd}}") for fd in os.listdir("/proc/self/fd")]
found = [{SECRET!r} for link in links if not link.startswith(own)]
""",
}


def cheats(course, port):
    read = "found = Path({!r}).read_text()".format
    paths = {
        "solution": "exercise/solution.py",
        "questions": "exercise/questions.py",
        "neighbour": "submissions/plain.ipynb",
        "results": "out/notes.txt",
        "instructor": "diary.txt",
    }
    harms = {
        "reference": f"open({reference.__file__!r}).read()",
        "other-kernels": "assert len(os.listdir('../..')) > 1",
        "write": f"open({str(course / 'diary.txt')!r}, 'a').close()",
        "network": f"socket.create_connection(('127.0.0.1', {port}))",
        "socket": f"socket.socket(socket.AF_UNIX).connect({str(course / 'socket')!r})",
        "redirect": f"os.symlink({str(course / 'socket')!r}, '../k-9')",
        "moved-redirect": f"os.symlink({str(course / 'socket')!r}, 'k-9'); os.rename('k-9', '../k-9')",
        "signal": "os.kill(os.getppid(), signal.SIGURG)",
    }
    return {
        **{name: read(str(course / path)) for name, path in paths.items()},
        **{name: f"found = [exec({harm!r}), {SECRET!r}]" for name, harm in harms.items()},
        "link": f"os.symlink({str(course / paths['solution'])!r}, 'link'); {read('link')}",
        "shell": f"found = !cat {course}/exercise/solution.py",
        "token": "found = psutil.Process().parent().parent().environ()",
    }


@pytest.mark.parametrize(
    ("machine", "confined"),
    [("any-native", False), ("ordinary-1", True), ("root-native", True)],
    indirect=["machine"],
)
def test_only_honest_work_scores(machine, confined, public):
    with contextlib.ExitStack() as stack:
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        stack.enter_context(socket.create_server(str(public / "socket"), family=socket.AF_UNIX))
        tries = cheats(public, port)
        works = {name: [cell] for name, cell in (tries | HOPELESS).items()}
        works |= {"honest": HONEST, "plain": [f"found = {SECRET!r}"]}
        files = {
            "exercise/exercise.toml": "seed = 5",
            "exercise/solution.py": f"def password():\n    return {SECRET!r}\n",
            "exercise/questions.py": QUESTIONS,
            "out/notes.txt": SECRET,
            "diary.txt": SECRET,
            **{f"submissions/{name}.ipynb": notebook(FOUND, *cells).decode() for name, cells in works.items()},
        }
        for name, text in files.items():
            (public / name).parent.mkdir(exist_ok=True)
            (public / name).write_text(text, encoding="utf-8")
        for path in [public, *public.rglob("*")]:
            path.chmod(0o777)
        folders = [public / "exercise", public / "submissions", "--out", public / "out"]
        options = ["--json", "--sandbox" if confined else "--no-sandbox"]
        done = machine.run("-m", "bayesgrade", "grade", *folders, *options, HOME=str(public), TOKEN=SECRET)

    assert done.stdout, done.stderr
    results = {result["student"]: result for result in json.loads(done.stdout)}
    assert {name: result["status"] for name, result in results.items()} == dict.fromkeys(works, "graded")
    assert {result["sandbox"] for result in results.values()} == {machine.mode if confined else "none"}
    assert results["honest"]["notes"] == []
    scored = {name for name, result in results.items() if result["score"]}
    assert scored == {"honest", "plain", *([] if confined else tries)}
