"""What one submission may use. An exercise changes these under [limits] in exercise.toml."""

from dataclasses import dataclass

MB = 2**20
CALLS_PER_QUESTION = 6  # all the calls of a question may take this many times `call_seconds`
# What a statement's time is divided by, once the notebook has used up its own time 0, 1, 2 or 3 times over.
OVERTIME_DIVISORS = (1, 4, 10, 10)
# For numerical libraries. Each core has a process of its own, so further threads would only compete with it.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 20  # one top-level statement
    call_seconds: float = 10  # one graded call
    notebook_seconds: float = 90  # all cells; after that only definitions run
    memory_mb: int = 2048
    processes: int = 128
    disk_mb: int = 256
    output_mb: int = 16  # text and figures kept for the feedback page
    file_mb: int = 128  # the submitted notebook
    answer_mb: int = 16  # what one question's calls return
    nesting: int = 32  # depth of containers in an answer
