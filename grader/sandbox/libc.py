"""The few system calls that `os` lacks."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_NO_NEW_PRIVS = 1, 4, 38
CLONE_NEWNS = 0x20000


def call(name: str, *args: object) -> int:
    result = getattr(_libc, name)(*(ctypes.c_ulong(arg) if isinstance(arg, int) else arg for arg in args))
    if result == -1:
        error = ctypes.get_errno()
        raise OSError(error, f"{name}: {os.strerror(error)}")
    return result


def drop_capabilities() -> None:
    """Give up root's powers, so that no program that we start gets them back."""
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    version_3, this_process = 0x20080522, 0
    call("capset", (ctypes.c_uint32 * 2)(version_3, this_process), (ctypes.c_uint32 * 6)())
