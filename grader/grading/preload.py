"""Finds the slow libraries that notebooks import, so that the warm parent can import them once."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..intake import Submission
from ..limits import MB
from .work import read_work

SAMPLE = 40  # submissions of a class that are read
# The parent is not confined, so students' text may choose only among these, which do nothing when they are imported.
_KNOWN = re.compile(
    r"""networkx | pandas | seaborn | sympy | statsmodels(\.formula)?\.api | matplotlib(\.pyplot)?
    | scipy\.(integrate|interpolate|linalg|ndimage|optimize|signal|sparse|spatial|special|stats)
    | sklearn\.(cluster|compose|datasets|decomposition|ensemble|impute|linear_model|metrics|model_selection|naive_bayes
               |neighbors|pipeline|preprocessing|svm|tree)""",
    re.VERBOSE,
)
# It reads a notebook's JSON as well as a script, without the time that parsing them takes.
_IMPORT = re.compile(rb"(?:from ([\w.]+) )?import \(?([\w., ]+)")


def imported_libraries(texts: Iterable[bytes]) -> set[str]:
    modules = (module for text in texts for module in _modules(text))
    return {known[0] for module in modules if (known := _KNOWN.match(module))}


def shared_libraries(submissions: Sequence[Submission]) -> list[str]:
    """Those that at least two in a sample of the class import, since nothing is saved on one student's."""
    sample = submissions[:: -(-len(submissions) // SAMPLE)]
    counts = Counter(name for one in sample for name in imported_libraries(_code_files(one)))
    return sorted(name for name, count in counts.items() if count >= min(2, len(sample)))


def _code_files(submission: Submission) -> list[bytes]:
    if sum(file.size for file in submission.files) > 8 * MB:
        return []
    return [data for name, data in read_work(submission).files.items() if name.endswith((".ipynb", ".py"))]


def _modules(text: bytes) -> Iterator[str]:
    for package, names in set(_IMPORT.findall(text)):
        for name in names.decode().split(","):
            yield (module := ".".join([*package.decode().split(), *name.split()[:1]]))
            if module in ("scipy", "sklearn"):  # which import each part when it is first used
                yield from map(bytes.decode, re.findall(module.encode() + rb"\.\w+", text))
