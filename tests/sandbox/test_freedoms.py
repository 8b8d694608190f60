"""What must go on working in a confined process."""

import pytest

EVERYDAY = """
import asyncio, getpass, mimetypes, shutil, subprocess, zoneinfo, psutil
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
result = "worked"
"""


@pytest.mark.parametrize("machine", ["root-native", "ordinary-4", "ordinary-1", "root-0", "container-0"], indirect=True)
def test_everyday_python(machine):
    assert machine.confined(EVERYDAY) == "worked"


@pytest.mark.parametrize("machine", ["any-9"], indirect=True)
def test_a_manager_works_once_landlock_covers_sockets(machine):
    body = """
        import multiprocessing
        with multiprocessing.Manager() as manager:
            result = manager.dict(a=1).copy()
    """
    assert machine.confined(body) == {"a": 1}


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
