"""Carries out what imported/marking/run.py asks for between cells."""

import os
import sys
import types
from typing import Any

from ....protocol.actions import Action
from ....protocol.events import Tested, Verdict
from ....protocol.requests import CellOrder
from .cases import Data
from .nbgrader import NbgraderTests
from .otter import OtterTests


class ImportedTests:
    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def note_given(self, order: CellOrder) -> None:
        self.noise.given.add(f"<{order.id.label}>")

    async def act(self, order: CellOrder) -> None:
        match order.action:
            case Action.START_NBGRADER:
                self.nbgrader = NbgraderTests(self.shell, order.data)
                self.noise = self.nbgrader.code.noise
            case Action.START_OTTER:
                self.otter = OtterTests(self.shell, order.data)
                self.noise = self.otter.code.noise
            case Action.RUN_TEST_CELL:
                await self.nbgrader.run(order)
            case Action.RUN_CHECKS:
                self.otter.run(order.data)
            case Action.FORGET_IMPORTED:
                forget_imported(self.shell.user_ns, order.data)
            case Action.REPORT:
                self.shell.job.report(Tested(order.id, Verdict()))


def forget_imported(namespace: Data, names: list[str]) -> None:
    """Keep a library's function from standing in for an answer that was never written."""
    folder = os.path.join(os.getcwd(), "")
    for name in namespace.keys() & names:
        for module in list(sys.modules.values()):
            own = vars(module) if isinstance(module, types.ModuleType) else namespace
            is_library = own is not namespace and not str(own.get("__file__")).startswith(folder)
            if is_library and callable(namespace[name]) and own.get(name) is namespace[name]:
                del namespace[name]
                break
