"""For each warning of check: a profile that gets it, what its author meant, and the profile after
each phrase of the remedy."""

import json
from typing import NamedTuple

from harness import profile, rule

TARGET = ("--arch", "x86_64", "--kernel", "6.1")
X86 = {"architectures": ["SCMP_ARCH_X86"]}
X86_AND_X32 = {"architectures": ["SCMP_ARCH_X86", "SCMP_ARCH_X32"]}
ALLOW, EPERM, EROFS = "ALLOW", "ERRNO(1 EPERM)", "ERRNO(30 EROFS)"


class Fault(NamedTuple):
    code: str
    document: dict
    meant: dict  # the verdicts of calls, as explain takes them; the first is the one at stake
    remedies: dict  # for each phrase of the remedy, the document after it, or what to flatten
    words: tuple = ()
    misleads: bool = True  # False where the filter is right, and only says so obscurely


class Flattened(NamedTuple):
    document: dict


def allowing(*rules, **more):
    return profile("ALLOW", *rules, **more)


def denying(*rules, **more):
    return profile("ERRNO", *rules, **more)


def socket(action, *conditions, **more):
    return rule("socket", action, *[(0, *each) for each in conditions], **more)


def operated(spec):
    return {"kind": "SeccompProfile", "spec": spec}


ONLY_UNIX = {"socket 2": EPERM, "socket 1": ALLOW}
UNIX = denying(socket("ALLOW", ("EQ", 1)))
NO_ACCT = allowing(rule("acct", "ERRNO"))
GATED = denying(rule("bpf", "ALLOW", includes={"caps": ["CAP_BPF"]}))
LOGGED = allowing(flags=["SECCOMP_FILTER_FLAG_LOG"])
BETWEEN = denying(socket("ALLOW", ("EQ", 2)), socket("ALLOW", ("EQ", 3)))
SEVEN = allowing(socket("ERRNO", *[("EQ", n) for n in range(7)]))

NO_SOCKETCALL = rule("socketcall nfsservctl", "ERRNO", errnoRet=30)

NO_MULTIPLEXER = (
    "deny the multiplexer and the defunct nfsservctl in an unconditional rule whose action or "
    "errno is not the default's"
)
FITTING = "use a value that fits the argument: an int is negative from 2147483648 up"

FAULTS = [
    Fault(
        "unknown-key",
        denying(rule("socket", "ALLOW", arg=UNIX["syscalls"][0]["args"])),
        ONLY_UNIX,
        {"correct the key": UNIX},
    ),
    Fault(
        "unknown-key",
        UNIX | {"owner": "us"},
        ONLY_UNIX,
        {"if it is only a comment, start it with _": UNIX | {"_owner": "us"}},
        misleads=False,
    ),
    Fault(
        "repeated-key",
        json.dumps(NO_ACCT)[:-1] + ', "syscalls": []}',
        {"acct": EPERM},
        {"keep one of the two": NO_ACCT},
        ("--for", "crun"),
    ),
    Fault(
        "empty-value",
        denying(socket("ALLOW", ("EQ", None))),
        {"socket 1": ALLOW, "socket 0": EPERM},
        {"write the number that is meant": UNIX},
    ),
    Fault(
        "unknown-syscall",
        allowing(rule("acctt", "ERRNO")),
        {"acct": EPERM},
        {"correct the name": NO_ACCT},
    ),
    Fault(
        "unknown-syscall",
        allowing(rule("sleep", "ERRNO")),
        {"clock_nanosleep": EPERM},
        {
            "for a C library function, name the syscall that it makes": allowing(
                rule("clock_nanosleep", "ERRNO")
            )
        },
    ),
    Fault(
        "unknown-selector",
        allowing(rule("acct", "ERRNO", includes={"arches": ["x86_64"]})),
        {"acct": EPERM},
        {
            "use Docker's spelling, such as amd64, arm64 or CAP_SYS_ADMIN": allowing(
                rule("acct", "ERRNO", includes={"arches": ["amd64"]})
            )
        },
    ),
    Fault(
        "template-key",
        {"linux": {"seccomp": GATED}},
        {"bpf": EPERM},
        {
            "put what scbpf flatten writes in place of the profile": Flattened(
                {"linux": {"seccomp": GATED}}
            )
        },
        ("--for", "runc"),
    ),
    Fault(
        "operator-drops",
        operated(denying({k.replace("args", "Args"): v for k, v in UNIX["syscalls"][0].items()})),
        ONLY_UNIX,
        {"correct the key's letter case": operated(UNIX)},
    ),
    Fault(
        "operator-drops",
        operated(allowing(flags=[])),
        {"SPEC_ALLOW": False},
        {"list a flag": operated(LOGGED)},
    ),
    Fault(
        "operator-drops",
        operated(GATED),
        {"bpf": EPERM},
        {
            "for the rest, flatten the spec by itself and put that file on the node": Flattened(
                GATED
            )
        },
    ),
    *[
        Fault(
            "software-ignores",
            document,
            meant,
            {
                "give it what scbpf flatten writes without --for, "
                "and with the container's --caps": Flattened(document)
            },
            ("--for", name),
        )
        for name, document, meant in [
            ("containerd", GATED, {"bpf": EPERM}),
            ("docker", allowing(rule("acct", "ERRNO", errno="EROFS")), {"acct": EROFS}),
            (
                "podman",
                denying(rule("bpf", "ALLOW", includes={"minKernel": "9.0"})),
                {"bpf": EPERM},
            ),
            ("crun", SEVEN, {"socket 6": EPERM, "socket 7": ALLOW}),
        ]
    ],
    Fault(
        "flags-dropped",
        allowing(flags=[]),
        {"SPEC_ALLOW": False},
        {"list a flag, such as SECCOMP_FILTER_FLAG_LOG, so that SPEC_ALLOW is not implied": LOGGED},
        ("--for", "docker"),
    ),
    Fault(
        "errno-ignored",
        allowing(rule("acct", "LOG", errnoRet=30)),
        {"acct": EROFS},
        {
            "use SCMP_ACT_ERRNO if the call should fail with it": allowing(
                rule("acct", "ERRNO", errnoRet=30)
            )
        },
    ),
    Fault(
        "errno-ignored",
        allowing(rule("acct", "LOG", errnoRet=30)),
        {"acct": "LOG"},
        {"if the action is right, remove the errno": allowing(rule("acct", "LOG"))},
        misleads=False,
    ),
    Fault(
        "value-ignored",
        allowing(socket("ERRNO", ("EQ", 3, 2))),
        {"socket 6": EPERM, "socket 3": ALLOW},
        {
            "to test bits, use SCMP_CMP_MASKED_EQ with the mask in value and the expected bits in "
            "valueTwo": allowing(socket("ERRNO", ("MASKED_EQ", 3, 2)))
        },
    ),
    Fault(
        "value-ignored",
        denying(socket("ALLOW", ("EQ", 1, 1))),
        ONLY_UNIX,
        {"to compare with value alone, remove valueTwo": UNIX},
        misleads=False,
    ),
    Fault(
        "value-truncated",
        denying(rule("kill", "ALLOW", (0, "LT", 2**32)), **X86),
        {"kill 5 --abi x86": ALLOW, "kill 5": ALLOW},
        {
            "use a value that fits 32 bits": denying(
                rule("kill", "ALLOW", (0, "LE", 2**32 - 1)), **X86
            )
        },
    ),
    Fault(
        "value-truncated",
        denying(rule("brk", "ALLOW", (0, "LT", 2**32)), **X86),
        {"brk 5 --abi x86": "KILL_THREAD", "brk 5": ALLOW},
        {"leave the 32-bit architectures out": denying(rule("brk", "ALLOW", (0, "LT", 2**32)))},
    ),
    Fault(
        "value-too-wide",
        denying(rule("kill", "ALLOW", (0, "GE", 2**63))),
        {"kill -5": ALLOW, "kill 0xfffffffb": ALLOW, "kill 5": EPERM},
        {FITTING: denying(rule("kill", "ALLOW", (0, "GE", 2**31)))},
    ),
    Fault(
        "value-too-wide",
        allowing(rule("kill", "ERRNO", (0, "LT", 2**63))),
        {"kill -5": ALLOW, "kill 0xfffffffb": ALLOW, "kill 5": EPERM},
        {FITTING: allowing(rule("kill", "ERRNO", (0, "LT", 2**31)))},
    ),
    Fault(
        "repeated-index",
        denying(socket("ALLOW", ("GE", 2), ("LE", 3))),
        {"socket 40": EPERM, "socket 1": EPERM, "socket 2": ALLOW, "socket 3": ALLOW},
        {
            "if all must hold, use one SCMP_CMP_MASKED_EQ": denying(
                socket("ALLOW", ("MASKED_EQ", 2**64 - 2, 2))
            ),
            "list the values that pass": BETWEEN,
        },
    ),
    Fault(
        "repeated-index",
        denying(socket("ALLOW", ("EQ", 2), ("EQ", 3))),
        {"socket 2": ALLOW, "socket 3": ALLOW, "socket 4": EPERM},
        {"if any one may hold, write a rule for each": BETWEEN},
        misleads=False,
    ),
    Fault(
        "dead-rule",
        allowing(rule("acct swapon", "LOG"), rule("acct", "ERRNO")),
        {"acct": EPERM, "swapon": "LOG"},
        {
            "remove the syscall from the rule that should not apply": allowing(
                rule("swapon", "LOG"), rule("acct", "ERRNO")
            )
        },
    ),
    Fault(
        "overlap",
        denying(socket("ALLOW", ("LE", 2)), socket("TRAP", ("GE", 2))),
        {"socket 2": ALLOW, "socket 3": "TRAP"},
        {
            "narrow the conditions until no call matches both rules": denying(
                socket("ALLOW", ("LE", 2)), socket("TRAP", ("GT", 2))
            )
        },
    ),
    Fault(
        "dropped-rule",
        denying(socket("ERRNO", ("EQ", 40)), socket("ALLOW")),
        {"socket 40": EPERM, "socket 2": ALLOW},
        {
            "take these calls out of the other rule: give it conditions that they do not "
            "meet": denying(socket("ERRNO", ("EQ", 40)), socket("ALLOW", ("NE", 40)))
        },
    ),
    Fault(
        "dropped-rule",
        denying(socket("ERRNO"), rule("socket read", "ALLOW")),
        {"socket 40": EPERM, "read": ALLOW},
        {"remove the syscall from it": denying(socket("ERRNO"), rule("read", "ALLOW"))},
    ),
    Fault(
        "never-matches", allowing(rule("", "ERRNO")), {"acct": EPERM}, {"name the syscall": NO_ACCT}
    ),
    Fault(
        "never-matches",
        allowing(socket("ERRNO", ("LT", 0))),
        {"socket -1": EPERM, "socket 2": ALLOW},
        {"write conditions that the intended calls meet": allowing(socket("ERRNO", ("GE", 2**63)))},
    ),
    Fault(
        "always-matches",
        denying(socket("ALLOW", ("NE", 38)), socket("ALLOW", ("NE", 40))),
        {"socket 38": EPERM, "socket 40": EPERM, "socket 39": ALLOW},
        {
            "separate rules are alternatives: write conditions that only the intended calls "
            "meet": denying(
                *[socket("ALLOW", each) for each in (("LT", 38), ("EQ", 39), ("GT", 40))]
            )
        },
    ),
    Fault(
        "multiplexer-condition",
        UNIX | X86,
        {"socketcall 1 --abi x86": EROFS, "socket 1 --abi x86": ALLOW},
        {NO_MULTIPLEXER: denying(*UNIX["syscalls"], NO_SOCKETCALL, **X86)},
    ),
    Fault(
        "multiplexer-condition",
        allowing(socket("ERRNO", ("EQ", 1)), **X86_AND_X32),
        {"socketcall 1 --abi x86": EROFS, "socket 1": EPERM, "socket 2": ALLOW},
        {NO_MULTIPLEXER: allowing(socket("ERRNO", ("EQ", 1)), NO_SOCKETCALL, **X86_AND_X32)},
    ),
    Fault(
        "multiplexer-condition",
        UNIX | X86,
        {"socketcall 1 --abi x86": "KILL_THREAD", "socket 1": ALLOW},
        {"leave that architecture out": UNIX},
    ),
    Fault(
        "notify-deadlock",
        profile("NOTIFY"),
        {"write": ALLOW, "acct": "NOTIFY"},
        {"name the syscalls to notify, and leave write out": allowing(rule("acct", "NOTIFY"))},
    ),
    Fault(
        "check-incomplete",
        allowing(rule("acctt " * 2000, "ERRNO")),
        {"acct": EPERM},
        {"fix the other warnings, or simplify the rules, and check again": NO_ACCT},
    ),
]
