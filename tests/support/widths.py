"""Compares the table of arguments with a kernel's own account of its syscalls, from tracefs."""

import csv
import re

import harness

# For a root shell on that kernel. compare() takes what it prints.
LIST_EVENTS = """mount -t tracefs none /sys/kernel/tracing &&
cat /sys/kernel/tracing/events/syscalls/sys_enter_*/format"""

# Written apart from the refresh script. Every other type must be a pointer or a long.
NARROW = {
    16: "umode_t",
    32: "unsigned|unsigned int|uint|u32|__u32|uint32_t|uid_t|gid_t|qid_t|enum .*|"
    "int|s32|__s32|pid_t|clockid_t|timer_t|mqd_t|key_t|key_serial_t|rwf_t",
}
CUT_INSIDE = {
    "clone_flags": "clone",
    "fd": "mmap|p?(read|write)v2?",
    "idx1": "kcmp",
    "liovcnt": "process_vm_.*",
    "mode": "mbind",
    "nr_segs": "vmsplice",
    "personality": "personality",
    "pid": "ptrace",
    "vlen": "process_madvise|p?(read|write)v2?",
}
# An event is named after the entry point.
SYSCALL_OF_EVENT = {
    "arm64_personality": "personality",
    "newfstat": "fstat",
    "newlstat": "lstat",
    "newstat": "stat",
    "newuname": "uname",
    "old_mmap": "mmap",
    "oldumount": "umount",
    "ppc64_personality": "personality",
    "s390_ipc": "ipc",
    "s390_personality": "personality",
    "sendfile64": "sendfile",
    "umount": "umount2",
}
# Retired since the oldest kernel that is tested, or given more arguments.
CHANGED = {"bpf", "uselib"}


def read_csv(name):
    lines = (harness.SOURCE / "gperf" / name).read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def table(abi):
    """By syscall, the bits that are read of each argument, as far as they are known."""
    return {
        row["name"]: [int(bits) for bits in re.findall(r"\w:[su](\d+)", row["arguments"])]
        for row in read_csv("arguments.csv")
        if abi in row["abis"].split()
    }


def numbers(abi):
    return {row["name"]: int(row[abi]) for row in read_csv("syscalls.csv") if row[abi]}


def bits_read(syscall, kind, argument):
    if re.fullmatch(CUT_INSIDE.get(argument, ""), syscall):
        return 32
    return next((bits for bits, kinds in NARROW.items() if re.fullmatch(kinds, kind)), 64)


def traced(events):
    """The same as table(), from each event's fields after the syscall's number."""
    for event in events.split("name: sys_enter_")[1:]:
        syscall = SYSCALL_OF_EVENT.get(event.split()[0], event.split()[0])
        fields = re.findall(r"field:(?:const )?(.*) (\w+);", event.partition("__syscall_nr")[2])
        yield syscall, [bits_read(syscall, *f) for f in fields if not f[0].startswith("__data_loc")]


def compare(case, abi, events):
    known = numbers(abi)
    theirs = {name: bits for name, bits in traced(events) if name in known}
    case.assertGreater(len(theirs), 250)
    ours = table(abi)
    for name, bits in theirs.items():
        with case.subTest(name=name):
            if name in CHANGED:
                case.assertEqual(ours.get(name, bits)[: len(bits)], bits)
            else:
                case.assertEqual(ours.get(name), bits)
