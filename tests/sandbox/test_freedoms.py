"""What must go on working in a confined process."""

import pytest

EVERYDAY = """
import asyncio, getpass, mimetypes, mmap, shutil, subprocess, zoneinfo, psutil
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.shared_memory import SharedMemory

def shell(line, **options):
    return subprocess.run(line, shell=True, check=True, capture_output=True, text=True, **options).stdout.strip()

async def echo():
    process = await asyncio.create_subprocess_exec("echo", "hi", stdout=subprocess.PIPE)
    return (await process.communicate())[0]

def count(total, queue):
    for _ in range(2000):
        with total.get_lock():
            total.value += 1
    queue.put("done")

assert list(ThreadPoolExecutor(2).map(abs, [-1, -2])) == [1, 2]
assert asyncio.run(echo()) == b"hi\\n"
Path("a").touch()
Path("a").write_text("text")
Path("a").touch()
os.mkdir("sub")
os.chmod("sub", 0o700)
assert os.stat("sub").st_mode & 0o777 == 0o700
shutil.copy("a", "sub/b")
shutil.copy2("a", "c")
shutil.move("c", "sub/c")
shutil.copytree("sub", "copy")
assert shell("touch copy/d && cp -p a copy/e && ls copy 2>/dev/null", start_new_session=True).split() == list("bcde")
shutil.rmtree("sub")
with tempfile.TemporaryFile() as file:
    assert file.truncate(10) == 10
assert psutil.Process().memory_info().rss and psutil.virtual_memory().total and psutil.cpu_count()
assert mimetypes.guess_type("a.png")[0] == "image/png" and getpass.getuser() and zoneinfo.ZoneInfo("Europe/Paris")

sleeper = subprocess.Popen(["sleep", "50"])
sleeper.terminate()
assert sleeper.wait() == -signal.SIGTERM
assert shell("sleep 50 & kill $!; wait $!; echo $?") == "143"
with mp.Pool(2) as pool:
    assert pool.map(abs, [-1, -2]) == [1, 2]
    pool.apply_async(signal.pause)  # only a signal ends this worker
Path("own.py").write_text("def three(): return 3")
sys.path.append("")
import own
with ProcessPoolExecutor(1, mp.get_context("spawn")) as executor:
    assert executor.submit(own.three).result() == 3
total, queue = mp.Value("i"), mp.Queue()
for _ in range(2):
    mp.Process(target=count, args=(total, queue)).start()
assert [queue.get(), queue.get(), total.value] == ["done", "done", 4000]
first, second = SharedMemory("block", create=True, size=8), SharedMemory("block")
first.buf[0] = 7
assert second.buf[0] == 7
memory = mmap.mmap(-1, 8)
writer = mp.Process(target=memory.write, args=[b"hi"])
writer.start()
writer.join()
assert memory[:2] == b"hi"
result = "worked"
"""


@pytest.mark.parametrize("machine", ["root-native", "ordinary-4", "ordinary-1", "root-0", "container-0"], indirect=True)
def test_everyday_python(machine):
    assert machine.confined(EVERYDAY) == "worked"


@pytest.mark.parametrize("machine", ["any-9", "any-4", "root-0"], indirect=True)
def test_a_manager_works(machine):
    body = """
        import multiprocessing, operator
        result = []
        for context in map(multiprocessing.get_context, ["fork", "spawn"]):
            with context.Manager() as manager, context.Pool(2) as pool:
                shared = manager.dict()
                pool.starmap(operator.setitem, [(shared, n, "x" * 100_000 * n) for n in range(6)])
                result.append(sum(map(len, shared.values())))
    """
    assert machine.confined(body) == [1_500_000] * 2


@pytest.mark.parametrize("machine", ["any-native", "root-0"], indirect=True)
def test_a_program_that_was_written_or_compiled_runs(machine):
    body = """
        import shutil, subprocess
        for name in ("one", "two words", "three"):
            Path(name).write_text("#!/bin/sh\\necho ran")
        Path("three").chmod(0o755)
        line = "chmod +x one && ./one && chmod 755 'two words' && './two words' && ./three"
        Path("four.c").write_text('#include <stdio.h>\\nint main() { puts("ran"); }')
        line += " && cc four.c -o four && ./four" if shutil.which("cc") else " && echo ran"
        result = subprocess.getoutput(line).split()
    """
    assert machine.confined(body) == ["ran"] * 4


@pytest.mark.parametrize("machine", ["any-1", "root-0"], indirect=True)
def test_joblib_runs_and_stops_its_workers(machine):
    pytest.importorskip("joblib")
    body = """
        import threading, joblib, numpy
        result = []
        threading.excepthook = lambda failure: result.append(repr(failure.exc_value))
        large = numpy.ones(300_000)  # shared through a file
        result += joblib.Parallel(2)(joblib.delayed(len)(large) for _ in range(4))
        result += joblib.Parallel(2)([joblib.delayed(os.getppid)()]) == [os.getpid()],
        try:
            joblib.Parallel(2)([joblib.delayed(int)("x")])
        except ValueError:
            result.append("raised")
    """
    assert machine.confined(body) == [300_000] * 4 + [True, "raised"]
