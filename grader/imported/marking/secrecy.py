"""Keeps the text of hidden tests out of what a student is shown."""

import re
from dataclasses import replace
from typing import Any

from ...kernel.run import Run
from ...notebook.model import Notebook
from ..code import statements
from ..model import ImportedData

WITHHELD = "[Not shown: it quotes a hidden test.]"
SHORTEST_SECRET = 10  # characters; a shorter line may turn up anywhere


def withhold_hidden_tests(key: ImportedData, notebook: Notebook, run: Run) -> None:
    """Withholds whatever the notebook repeats of the hidden tests, which it can read as they run."""
    known = _squeezed("\n".join(cell.source for cell in notebook.cells))
    known += _squeezed("\n".join(case.visible for test in key.questions for case in test.cases))
    hidden = [statements(case.code) for test in key.questions for case in test.cases if case.hidden]
    lines = {
        _squeezed(line) for code in hidden for line in code.split("\n") if not re.match(r"\s*(import|from) ", line)
    }
    secrets = [line for line in lines if len(line) >= SHORTEST_SECRET and line not in known]

    def tells(value: object) -> bool:
        text = _squeezed(str(value)) if secrets else ""
        return any(secret in text for secret in secrets)

    for cell in notebook.cells:
        if tells(cell.outputs):
            cell.outputs = [{"output_type": "stream", "name": "stderr", "text": WITHHELD}]
    run.incidents = [replace(it, text="", error=WITHHELD) if tells(it) else it for it in run.incidents]
    for case, verdict in run.verdicts.items():
        telling = [name for name, part in verdict._asdict().items() if isinstance(part, str) and tells(part)]
        texts: dict[str, Any] = dict.fromkeys(telling, WITHHELD)
        run.verdicts[case] = verdict._replace(frames=[] if tells(verdict.frames) else verdict.frames, **texts)


def _squeezed(text: str) -> str:
    """The text without spaces, quotes and backslashes, so that code and its repr compare equal."""
    return re.sub(r"""\\+n|[\s\\'"]""", "", text)
