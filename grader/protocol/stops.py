"""Why a statement or a call was stopped. Code decides on the `Reason`; the words are only for people."""

import signal
from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    PROCESSES = "processes"
    DISK = "disk"
    DIED = "died"  # the kernel's process ended
    GARBLED = "garbled"  # it sent something that is no reply
    BROKEN = "broken"  # it could not go on, as the notebook had damaged it


class Stop(NamedTuple):
    reason: Reason
    amount: float = 0  # the limit that was passed, or the kernel's exit code; no time, for a loop proved endless

    def __str__(self) -> str:
        """Completes a sentence that begins "The statement"."""
        if self.reason is Reason.DIED and -self.amount in signal.valid_signals():
            return f"crashed Python ({signal.strsignal(-int(self.amount))})"
        return {
            Reason.TIME: f"ran for more than {self.amount:g} s" if self.amount else "was in a loop that never ends",
            Reason.MEMORY: f"used more than {self.amount:,} MB of memory",
            Reason.PROCESSES: f"started more than {self.amount:,} processes",
            Reason.DISK: f"wrote more than {self.amount:,} MB",
            Reason.DIED: f"ended Python with exit code {self.amount}",
            Reason.GARBLED: "sent a message that cannot be read",
            Reason.BROKEN: "broke the kernel",
        }[self.reason]
