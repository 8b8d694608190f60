"""The rules that Landlock enforces: on files and, where its version allows, on signals and Unix sockets."""

import contextlib
import os
from pathlib import Path

from landlockpy import AccessFS, Ruleset, fs_for_abi, net_for_abi, scope_for_abi

from .paths import View

# The first version (ABI) of Landlock that covers each of these. Below it, the system-call filter does.
MOVING, TRUNCATION, SIGNALS, NAMED_SOCKETS = 2, 3, 6, 9

READ = AccessFS.READ_FILE | AccessFS.EXECUTE
MACHINE_FACTS = "cpuinfo meminfo stat vmstat loadavg uptime version filesystems sys/vm/overcommit_memory"
# The rest of /proc/self stays closed: net/unix, for example, names every socket on the machine.
OWN_FACTS = "stat statm status cmdline environ maps smaps smaps_rollup cgroup limits io"


def costs(abi: int) -> list[str]:
    """What a notebook must do without at this ABI, or with no Landlock for 0."""
    lost = {
        "os.rename between folders": 0 < abi < MOVING,
        "os.truncate by name": 0 < abi < TRUNCATION,
        "multiprocessing's fork server": abi < NAMED_SOCKETS,
        "symbolic links": not abi,
    }
    return [what for what, is_lost in lost.items() if is_lost]


class LandlockRules:
    def __init__(self, abi: int, view: View) -> None:
        self.abi = abi
        self.writing = fs_for_abi(abi) & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK)
        self.grants = [(str(path), READ | AccessFS.READ_DIR if path.is_dir() else READ) for path in view.readable]
        self.grants += [(str(path), AccessFS.READ_DIR) for path in view.listable if path.is_dir()]
        self.grants.append((os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE))
        self.in_proc = [(f"/proc/{name}", AccessFS.READ_FILE) for name in MACHINE_FACTS.split()]
        self.in_proc += [(f"/proc/self/{name}", AccessFS.READ_FILE) for name in OWN_FACTS.split()]
        self.in_proc += [(f"/proc/self/{name}", AccessFS.READ_DIR) for name in ("fd", "task")]

    def enter(self, folder: Path) -> None:
        for path, _ in self.in_proc:
            with contextlib.suppress(OSError):
                os.open(path, os.O_PATH)  # kept open: /proc forgets an unused file, and its rule with it
        # No symbolic links at the top: the grader would follow one that replaced the kernel's socket or log.
        links = [(inner, AccessFS.MAKE_SYM) for inner in filter(Path.is_dir, folder.iterdir())]
        self._restrict(self.in_proc, [(folder, self.writing & ~AccessFS.MAKE_SYM), *links])

    def enter_as_parent(self, folder: Path) -> None:
        """Landlock can only narrow, so this allows all that a fork will need: its folder, and its part of /proc."""
        self._restrict([("/proc", AccessFS.READ_FILE | AccessFS.READ_DIR)], [(folder, self.writing)])

    def _restrict(self, in_proc: list[tuple[str, AccessFS]], folders: list[tuple[Path, AccessFS]]) -> None:
        handled = fs_for_abi(self.abi)
        with Ruleset(handled_fs=handled, handled_net=net_for_abi(self.abi), scoped=scope_for_abi(self.abi)) as rules:
            for path, access in self.grants + in_proc:
                with contextlib.suppress(FileNotFoundError, PermissionError):
                    rules.allow_path(path, access)
            for folder, access in folders:
                rules.allow_path(folder, access)
            rules.restrict()
