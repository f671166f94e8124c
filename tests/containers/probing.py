"""Chooses calls for the probe, and profiles to put it under."""

import csv
import platform
import re
import signal
import struct
import subprocess
from typing import NamedTuple

from bundles import resolve
from harness import CORPUS, SOURCE, profile, rule

NATIVE = platform.machine()
FAMILY = ("x86_64", "x86", "x32") if NATIVE == "x86_64" else (NATIVE,)
KILLED = f"signal {signal.SIGSYS:d}"
X32_BIT = 0x40000000


def read_numbers():
    with open(SOURCE / "gperf/syscalls.csv") as table:
        rows = list(csv.DictReader(line for line in table if not line.startswith("#")))
    return {abi: {row["name"]: int(row[abi]) for row in rows if row.get(abi)} for abi in FAMILY}


def read_widths():
    """By ABI and syscall, how many bits the kernel reads of each argument that it declares."""
    with open(SOURCE / "gperf/arguments.csv") as table:
        rows = list(csv.DictReader(line for line in table if not line.startswith("#")))
    return {
        (abi, row["name"]): [int(bits) for bits in re.findall(r":[su](\d+)", row["arguments"])]
        for row in rows
        for abi in row["abis"].split()
    }


WIDTHS = read_widths()
NUMBERS = read_numbers()
NAMES = {abi: {number: name for name, number in NUMBERS[abi].items()} for abi in FAMILY}


class Call(NamedTuple):
    abi: str
    number: int
    args: tuple = (0,) * 6

    @property
    def name(self):
        return NAMES[self.abi].get(self.number)

    def as_read(self):
        """Without the bits that the kernel ignores."""
        widths = WIDTHS.get((self.abi, self.name), []) + [64] * 6
        args = zip(self.args, widths, strict=False)
        return self._replace(args=tuple(arg % 2**bits for arg, bits in args))

    def pack(self):
        return struct.pack("8L", self.abi == "x86", self.number, *self.args)


def call(name, *args, abi=NATIVE):
    return Call(abi, NUMBERS[abi][name], args + (0,) * (6 - len(args)))


def ask(command, calls):
    """The answer to each call, from a command that ends up running the probe."""
    packed = b"".join(each.pack() for each in calls)
    result = subprocess.run(command, input=packed, capture_output=True, timeout=300)
    assert result.returncode == 0, f"{command}: {result.stderr.decode()}"
    return dict(zip(calls, result.stdout.decode().splitlines(), strict=True))


def usable_abis(command):
    """A kernel without 32-bit emulation answers int 0x80 with SIGSEGV."""
    answers = ask(command, [call("getpid", abi=abi) for abi in FAMILY])
    return [each.abi for each, answer in answers.items() if answer != f"signal {signal.SIGSEGV:d}"]


def arguments_near(conditions):
    """Arguments that satisfy a rule's conditions or just miss, one argument at a time."""
    base = [0] * 6
    for each in conditions:
        masked = each["op"] == "SCMP_CMP_MASKED_EQ"
        base[each["index"]] = each.get("valueTwo", 0) if masked else each["value"]
    for each in conditions:
        index = each["index"]
        for value in {base[index], each["value"]}:
            for near in (value - 1, value, value + 1, *(value ^ 1 << bit for bit in range(64))):
                yield (*base[:index], near % 2**64, *base[index + 1 :])


def broad_calls(seccomp, abis):
    """Every number up to 600 and some far above, each condition's edges, and the multiplexers."""
    calls = set()
    for abi in abis:
        first = X32_BIT if abi == "x32" else 0
        for number in (*range(600), 1023, 1024, 0xFFFF, X32_BIT - 1):
            if abi == "x86_64" and NAMES[abi].get(number) in ("uretprobe", "uprobe"):
                continue
            calls |= {Call(abi, first + number, (fill,) * 6) for fill in (0, 2**64 - 1)}
        for each in seccomp["syscalls"]:
            for name in set(each["names"]) & set(NUMBERS[abi]):
                near = arguments_near(each.get("args") or [])
                calls |= {call(name, *args, abi=abi) for args in near}
        for name in {"socketcall", "ipc"} & set(NUMBERS[abi]):
            calls |= {call(name, which, abi=abi) for which in range(26)}
        calls.add(Call(abi, 2**32 - 1))
    low_words = {
        each._replace(args=tuple(arg % 2**32 for arg in each.args)) if each.abi == "x86" else each
        for each in calls
    }
    return sorted(low_words | {each.as_read() for each in low_words})


# What crun, runc, bubblewrap, busybox and the probe need.
BASICS = """
    access arch_prctl brk capget capset chdir clone close close_range dup dup2 dup3 epoll_ctl
    epoll_pwait execve exit exit_group faccessat faccessat2 fcntl fstat fstatfs futex getcwd
    getdents64 getegid geteuid getgid getpid getppid getrandom gettid getuid ioctl kill lseek
    madvise mmap mprotect munmap nanosleep newfstatat openat poll ppoll prctl prlimit64 read
    readlink readlinkat rseq rt_sigaction rt_sigprocmask rt_sigreturn sched_yield seccomp
    set_robust_list set_tid_address setgid setgroups setresgid setresuid setsid setuid sigaltstack
    readv statx tgkill uname wait4 write writev
"""

# Each action that the probe can tell apart, each operator, and a syscall of Linux 6.13.
VARIED = profile(
    "ERRNO",
    rule(BASICS, "ALLOW"),
    rule("getxattrat", "ALLOW"),
    rule("getpgid", "LOG"),
    rule("getsid", "TRACE"),
    rule("mkdir mkdirat", "ERRNO", errnoRet=30),
    rule("sync", "ERRNO", errnoRet=0),
    rule("acct", "TRAP"),
    rule("swapon", "KILL"),
    rule("swapoff", "KILL_PROCESS"),
    rule("socket", "ALLOW", (0, "EQ", 1)),
    rule("personality", "ALLOW", (0, "EQ", 8), (0, "EQ", 0xFFFFFFFF)),
    rule("setpriority", "ALLOW", (0, "NE", 1), (2, "GE", 10)),
    rule("fchmod", "ALLOW", (1, "MASKED_EQ", 0o6000, 0)),
    rule("ftruncate", "ALLOW", (1, "LT", 2**32 + 5)),
    rule("flock", "ERRNO", (1, "LE", 2), errnoRet=11),
    rule("splice", "ALLOW", (4, "GT", 7), (5, "EQ", 3)),
    architectures=[f"SCMP_ARCH_{abi.upper()}" for abi in FAMILY],
    defaultErrnoRet=13,
)
for each in VARIED["syscalls"]:
    if not each["args"]:
        del each["args"]


# Docker's default denies these families. The kernel reads only the low word.
DISGUISED = [call("socket", 2**32 + 40), call("socket", 2**63 + 38)]


def real_profile(case, name):
    path = CORPUS / "profiles" / name
    if not path.exists():
        case.skipTest(f"the corpus has no {name}")
    return resolve(path)
