"""The system calls that a kernel may make. Any other, x32 and future ones included, fails with ENOSYS."""

import contextlib
import fcntl
import mmap
import os
import signal
import socket
import termios
from errno import EACCES, ENOSYS, ENOTTY, EOPNOTSUPP, EPERM

import seccompy
from seccompy import Action, ArgCmp, CmpOp, Filter, FilterFlag
from seccompy.notify import Listener

from . import landlock, libc

HARMLESS = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3
    pipe pipe2 sendfile splice tee copy_file_range ftruncate fsync fdatasync fadvise64 readahead flock
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir rename renameat renameat2 link linkat unlink unlinkat rmdir mknod mknodat
    brk munmap mremap mprotect madvise msync mincore mbind get_mempolicy set_mempolicy membarrier map_shadow_stack
    futex futex_waitv set_robust_list set_tid_address rseq arch_prctl restart_syscall
    fork vfork execve execveat exit exit_group wait4 waitid
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack signalfd signalfd4
    pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    timer_create timer_settime timer_gettime timer_getoverrun timer_delete timerfd_create timerfd_settime
    timerfd_gettime poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 bind listen accept accept4 shutdown sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg
    getsockname getpeername getsockopt setsockopt
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getresuid getgid getegid getresgid getgroups capget
    setuid setgid setreuid setregid setresuid setresgid getrlimit setrlimit getrusage getpriority getcpu getrandom
    uname sysinfo sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min
    sched_get_priority_max
"""
# These take a process id, so `restrict_to_own_group` adds a second filter. That needs `seccomp`, which it then refuses.
TAKE_A_PID = "kill tgkill prlimit64 setpriority sched_setaffinity seccomp"
# These succeed and do nothing. Landlock does not cover a file's mode, owner or times, and shutil.copy sets them.
# ZeroMQ aborts unless it can set its threads' scheduling.
PRETENDED = "setsid setpgid chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat sched_setscheduler"
UNSUPPORTED = """
    fallocate setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    removexattr lremovexattr fremovexattr
"""
IOCTLS = (termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
F_SETOWN_EX, CLONE_PARENT, CLONE_ANY_NAMESPACE, SOCKET_TYPE = 15, 0x8000, 0x7E020000, 0xF
SET_MODE_FILTER = 1
OURS = 0x5E7_0B  # in an argument that setpgid does not have, it tells our own call from a library's
INT = 0xFFFFFFFF  # Linux ignores the upper half of an int argument, so a rule must too


def supported() -> bool:
    try:
        return seccompy.supported()
    except OSError:
        return False


def bits(index: int, value: int, mask: int = INT) -> ArgCmp:
    return ArgCmp(index, CmpOp.MASKED_EQ, value & INT, mask)


class FilterBuilder:
    """Builds a seccomp filter. Of the rules for one call, the first that matches decides."""

    def __init__(self, default: int, flags: FilterFlag = FilterFlag.NONE) -> None:
        self.filter = Filter(default, flags=flags)

    def allow(self, names: str, *when: ArgCmp) -> None:
        for number in _numbers(names):
            self.filter.allow(number, args=when)

    def answer(self, names: str, error: int, *when: ArgCmp) -> None:
        """Skip the call, and return this error, or success for 0."""
        for number in _numbers(names):
            self.filter.errno(number, error, args=when)


def build(abi: int, for_parent: bool = False) -> Filter:
    """The filter that covers what Landlock at this ABI does not. An ABI of 0 stands for an unprivileged user."""
    calls = FilterBuilder(Action.ERRNO | ENOSYS)
    calls.allow(HARMLESS + TAKE_A_PID)
    if for_parent:  # with which its forks confine themselves further
        calls.allow("landlock_create_ruleset landlock_add_rule landlock_restrict_self")
        calls.allow("setpgid", bits(2, OURS))
    calls.answer(PRETENDED, 0)
    calls.answer(UNSUPPORTED, EOPNOTSUPP)
    _files(calls, abi)
    _sockets(calls, abi)
    _processes(calls)
    _ = calls.filter.program  # compiled here, once
    return calls.filter


def _files(calls: FilterBuilder, abi: int) -> None:
    for name, flags in (("open", 1), ("openat", 2)):
        # Landlock checks nothing when a file is opened for neither reading nor writing.
        calls.answer(name, EACCES, bits(flags, 3, 3))
        if 0 < abi < landlock.TRUNCATION:
            calls.answer(name, EACCES, bits(flags, os.O_TRUNC, os.O_TRUNC | 3))
    calls.allow("open openat creat")
    if not 0 < abi < landlock.TRUNCATION:
        calls.allow("truncate")
    # A folder that its owner cannot list would escape the disk limit and the clean-up.
    calls.allow("mkdir", bits(1, 0o700, 0o700))
    calls.allow("mkdirat", bits(2, 0o700, 0o700))
    calls.allow("umask", bits(0, 0, 0o700))
    calls.answer("umask", 0)
    # Path.touch() creates a file only after setting its times to "now" has failed.
    calls.answer("utimensat", EPERM, ArgCmp(1, CmpOp.NE, 0), ArgCmp(2, CmpOp.EQ, 0))
    calls.answer("utimensat", 0)
    if abi:  # only Landlock can keep links out of the places that the grader opens
        calls.allow("symlink symlinkat")
    calls.answer("symlink symlinkat mkdir mkdirat truncate", EACCES)
    for request in IOCTLS:
        calls.allow("ioctl", bits(1, request))
    calls.answer("ioctl", ENOTTY)


def _sockets(calls: FilterBuilder, abi: int) -> None:
    # A datagram socket, even one of a pair, can send to any address.
    calls.allow("socket socketpair", bits(0, socket.AF_UNIX), bits(1, socket.SOCK_STREAM, SOCKET_TYPE))
    calls.answer("socket", EOPNOTSUPP, bits(0, socket.AF_NETLINK))  # ZeroMQ aborts on any other error
    if abi >= landlock.NAMED_SOCKETS:
        calls.allow("connect")
    calls.answer("socket socketpair connect", EACCES)


def _processes(calls: FilterBuilder) -> None:
    calls.allow("clone", bits(0, 0, CLONE_PARENT | CLONE_ANY_NAMESPACE))
    for command in (fcntl.F_SETOWN, F_SETOWN_EX, fcntl.F_SETLEASE, fcntl.F_NOTIFY):  # they signal, stall or watch
        calls.answer("fcntl", EPERM, bits(1, command))
    # Shared anonymous pages can stay allocated while they count towards no process.
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    calls.answer("mmap", EPERM, bits(3, shared, shared))
    # A kernel stays visible to the watchdog, and dies with its parent.
    calls.allow("prctl", bits(0, libc.PR_SET_PDEATHSIG), ArgCmp(1, CmpOp.EQ, signal.SIGKILL))
    for option in (libc.PR_SET_PDEATHSIG, libc.PR_SET_DUMPABLE):
        calls.answer("prctl", EPERM, bits(0, option))
    calls.allow("fcntl mmap prctl")
    calls.answer("clone", EPERM)


def start_group() -> None:
    """Starts a process group under a filter that was built `for_parent`."""
    libc.call("syscall", seccompy.syscall_nr("setpgid"), 0, 0, OURS)


def restrict_to_own_group(ask_about_signals: bool) -> Listener | None:
    """Lets calls that take a process id name only this process. Other signals may be left to the listener to decide."""
    calls = FilterBuilder(Action.ALLOW, FilterFlag.NEW_LISTENER if ask_about_signals else FilterFlag.NONE)
    leader = os.getpid()
    for pid in (0, leader):
        calls.allow("prlimit64 sched_setaffinity", bits(0, pid))
        calls.allow("setpriority", bits(0, os.PRIO_PROCESS), bits(1, pid))
    calls.answer("prlimit64 sched_setaffinity setpriority", EPERM)
    calls.answer("seccomp", EPERM, bits(0, SET_MODE_FILTER))
    if ask_about_signals:
        for pid in (0, leader, -leader):
            calls.allow("kill tgkill", bits(0, pid))
        calls.filter.notify("kill")
        calls.filter.notify("tgkill")
    return calls.filter.load()


def _numbers(names: str) -> list[int]:
    numbers = []
    for name in names.split():
        with contextlib.suppress(ValueError):  # ARM64 lacks the older calls
            numbers.append(seccompy.syscall_nr(name))
    return numbers
