"""Which errors are the sandbox's doing. Every address here is a server of the test's own."""

import socket

import pytest

NETWORK, CONFINEMENT = True, False  # a refusal's `is_network`
LIBRARY = """
import socket
from pathlib import Path
from urllib.request import urlopen
def load(name="table", path={data!r}):
    return Path(path).read_text()
def wrapped():
    try:
        load()
    except OSError:
        raise RuntimeError("no data") from None
def compiled():
    raise RuntimeError('Cannot open "/etc/tiny.conf": Permission denied')
def get(url):
    try:
        urlopen(url)
    except OSError as error:
        raise ConnectionError(f"Gave up on /values.csv: {{error}}") from error
def get_compiled(url):
    raise OSError("I/O failure")
def serve():
    socket.create_server(("127.0.0.1", 0)).close()
def cache():
    Path(__file__).with_name("cache").write_text("")
def read(path):
    return open(path).read()
def call(function):
    return function()
def renice():
    import os
    os.setpriority(os.PRIO_PROCESS, os.getppid(), os.getpriority(os.PRIO_PROCESS, os.getppid()))
"""
CLASSIFY = """
from urllib.request import urlopen
import subprocess, tiny
os.mkdir("home")
os.environ["HOME"] = os.path.abspath("home")
Path("helper.py").write_text("def read(): return open({data!r})")
sys.path.append("")
result = {{}}
for name, code in {cases!r}.items():
    try:
        exec(code, dict(globals()))
        result[name] = "worked"
    except Exception as error:
        result[name] = refusal(error)
"""


@pytest.fixture
def classify(machine, public):
    machine.site, data = public / "site", str(public / "private/table.txt")
    files = {
        "private/table.txt": "1",
        "site/tiny.py": LIBRARY.format(data=data),
        "site/eager.py": "import tiny\ntiny.load()",
    }
    for name, text in files.items():
        (public / name).parent.mkdir(exist_ok=True)
        (public / name).write_text(text)

    def run(cases, mode=None):
        setup = "from bayesgrade.kernel.inside.refusals import refusal"
        return machine.confined(CLASSIFY.format(data=data, cases=cases), mode=mode, setup=setup)

    run.data = data
    return run


def test_what_a_library_needs_for_itself_is_our_fault(classify, public):
    data = classify.data
    cases = {
        "import eager": f"eager was refused {data}",
        "tiny.load('table')": f"tiny was refused {data}",
        "tiny.wrapped()": f"tiny was refused {data}",
        "tiny.call(lambda: tiny.load())": f"tiny was refused {data}",
        "tiny.cache()": f"tiny was refused {public}/site/cache",
        "tiny.serve()": "tiny was refused a system call",
        "tiny.renice()": "tiny was refused a system call",
    }
    assert classify({"": "tiny.compiled()"}) == {"": [CONFINEMENT, "tiny was refused /etc/tiny.conf"]}
    assert classify({code: code for code in cases}) == {code: [CONFINEMENT, what] for code, what in cases.items()}
    assert set(classify({code: code for code in cases}, mode="none").values()) == {"worked"}


def test_a_path_that_the_student_chose_is_the_students_error(classify, public):
    data = classify.data
    cases = [
        f"open({data!r})",
        f"Path({data!r}).read_text()",
        f"tiny.read({data!r})",
        f"folder = Path({str(public)!r})\ntiny.read(folder / 'private' / 'table.txt')",
        f"tiny.read(os.path.relpath({data!r}))",
        f"tiny.call(lambda: open({data!r}))",
        f"os.makedirs({str(public / 'new/results')!r})",
        "import helper; helper.read()",
        "tiny.read('missing.txt')",
        f"raise PermissionError(13, 'Permission denied', {data!r})",
        "tiny.call(lambda: 1 / 0)",
    ]
    assert classify({code: code for code in cases}) == dict.fromkeys(cases)


def test_a_download_is_named_by_its_host(classify):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/values.csv"
        cases = {
            "urllib": f"urlopen({url!r})",
            "through a library": f"tiny.call(lambda: urlopen({url!r}))",
            "reworded": f"tiny.get({url!r})",
            "compiled": f"url = {url!r}; tiny.get_compiled(url)",
            "command": f"subprocess.run('exit 4 # {url}', shell=True, check=True)",
        }
        assert classify(cases) == {name: [NETWORK, "127.0.0.1"] for name in cases}
        assert classify({"command": cases["command"]}, mode="none") == {"command": None}
