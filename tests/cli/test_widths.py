"""The table of arguments against the running kernel's own account of its syscalls."""

import csv
import platform
import re
import subprocess

import harness

# Written apart from the refresh script. Every other type must be a pointer or a long.
NARROW = {
    "u16": "umode_t",
    "u32": "unsigned|unsigned int|u32|__u32|uint32_t|uid_t|gid_t|qid_t|enum .*",
    "s32": "int|s32|__s32|pid_t|clockid_t|timer_t|mqd_t|key_t|key_serial_t|rwf_t",
}
CUT_INSIDE = {
    "clone_flags": "clone",
    "fd": "mmap|p?(read|write)v2?",
    "liovcnt": "process_vm_.*",
    "mode": "mbind",
    "nr_segs": "vmsplice",
    "pid": "ptrace",
    "vlen": "process_madvise|p?(read|write)v2?",
}
LIST = """mount -t tracefs none /sys/kernel/tracing &&
cat /sys/kernel/tracing/events/syscalls/sys_enter_*/format"""


def traced():
    """Each event's fields after the syscall's number, as (type, name)."""
    result = subprocess.run(
        ["unshare", "--mount", "sh", "-c", LIST], capture_output=True, text=True
    )
    if result.returncode:
        harness.skip_suite("tracefs cannot be mounted, or has no syscall events")
    events = {}
    for event in result.stdout.split("name: sys_enter_")[1:]:
        fields = re.findall(r"field:(?:const )?(.*) (\w+);", event.partition("__syscall_nr")[2])
        events[event.split()[0]] = [f for f in fields if not f[0].startswith("__data_loc")]
    return events


def table():
    lines = (harness.SOURCE / "gperf/arguments.csv").read_text().splitlines()
    return {
        row["name"]: [argument.split(":")[1] for argument in row["arguments"].split()]
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
        if platform.machine() in row["abis"].split()
    }


class Widths(harness.Case):
    def test_match_the_kernels_types(self):
        ours = table()
        names = sorted(ours.keys() & EVENTS.keys())
        self.assertGreater(len(names), 250)
        for name in names:
            # A syscall may gain an argument in a later kernel.
            for width, (kind, argument) in zip(ours[name], EVENTS[name], strict=False):
                with self.subTest(name=name, argument=argument, kind=kind):
                    theirs = [w for w, kinds in NARROW.items() if re.fullmatch(kinds, kind)]
                    if theirs:
                        self.assertEqual(width[1:], theirs[0][1:])
                    elif re.fullmatch(CUT_INSIDE.get(argument, ""), name):
                        self.assertEqual(width[1:], "32")
                    else:
                        self.assertEqual(width[1:], "64")
        differing = [name for name in names if len(ours[name]) != len(EVENTS[name])]
        self.assertLessEqual(set(differing), {"bpf"})


if __name__ == "__main__":
    EVENTS = traced()
    harness.main()
