"""Every remedy of check holds in a real container: its filter gives the calls what was meant."""

import json
import random

import drop_in
import probing
import stock_runtimes
from check_remedies import (
    ALLOW,
    EPERM,
    EROFS,
    FAULTS,
    NO_MULTIPLEXER,
    TARGET,
    X86_AND_X32,
    Fault,
    Flattened,
    allowing,
    denying,
    socket,
)
from harness import profile, rule
from stock_runtimes import STARTING, NoStart

DROP_IN = object()  # in place of a mended profile: the same one, on the drop-in
USE_DROP_IN = "give the runtime scbpf's drop-in libseccomp"
NO_UNIX = socket("ERRNO", ("EQ", 1))
NO_SHMGET = rule("shmget", "ERRNO", (2, "EQ", 1))
OVERLAPPING = [rule("flock", "LOG", (0, "GE", 10)), rule("flock", "ERRNO", (0, "GT", 10))]
X86 = {"architectures": ["SCMP_ARCH_X86"]}
NO_IPC = rule("ipc nfsservctl", "ERRNO", errnoRet=30)
MANY = [
    rule(" ".join(sorted(set(probing.NUMBERS["x86_64"]) - {"flock"})), "ALLOW"),
    *[rule("flock", "ALLOW", (0, "MASKED_EQ", 2**32 - 1 - (n << 12), n)) for n in range(700)],
]
ELSEWHERE = [f"SCMP_ARCH_{name}" for name in "X86 X32 ARM AARCH64 MIPSEL MIPSEL64 PPC64LE".split()]

# Where libseccomp departs from the profile. The calls are as explain takes them.
STOCK_FAULTS = [
    Fault(
        "runtime-looser",
        allowing(rule("listns", "ERRNO", errnoRet=38)),
        {"listns": "ERRNO(38 ENOSYS)", "read": ALLOW},
        {
            "give the runtime a libseccomp that knows the name, such as scbpf's drop-in": DROP_IN,
            "make that action the default, and list what is allowed": denying(
                rule("read", "ALLOW"), defaultErrnoRet=38
            ),
        },
    ),
    Fault(
        "runtime-looser",
        allowing(NO_UNIX, rule("socketcall", "ERRNO"), **X86_AND_X32),
        {"socket 1": EPERM, "socket 2": ALLOW},
        {
            "add the defunct nfsservctl to the first rule without conditions whose action is not "
            "the default's": allowing(
                NO_UNIX, rule("socketcall nfsservctl", "ERRNO"), **X86_AND_X32
            )
        },
    ),
    Fault(
        "runtime-looser",
        allowing(NO_SHMGET, **X86_AND_X32),
        {"ipc 0x10017 0 1 --abi x86": EROFS, "shmget 0 0 1": EPERM},
        {NO_MULTIPLEXER: allowing(NO_SHMGET, NO_IPC, **X86_AND_X32)},
    ),
    Fault(
        "runtime-looser",
        allowing(NO_SHMGET, **X86),
        {"ipc 0x10017 0 1 --abi x86": "KILL_THREAD", "shmget 0 0 1": EPERM},
        {"leave that architecture out": allowing(NO_SHMGET)},
    ),
    Fault(
        "runtime-looser",
        allowing(*OVERLAPPING),
        {"flock 11": EPERM, "flock 10": "LOG"},
        {
            "narrow the conditions until no call matches both rules": allowing(
                rule("flock", "LOG", (0, "EQ", 10)), OVERLAPPING[1]
            ),
            USE_DROP_IN: DROP_IN,
        },
    ),
    Fault(
        "runtime-looser",
        denying(rule("flock", "ALLOW", (0, "GT", 2**32)), rule("flock", "ALLOW", (0, "LT", 2))),
        {"flock 2": EPERM, "flock 1": ALLOW},
        {
            "compare with SCMP_CMP_EQ alone, on one argument": denying(
                *[rule("flock", "ALLOW", (0, "EQ", n)) for n in (0, 1)]
            ),
            USE_DROP_IN: DROP_IN,
        },
    ),
    Fault(
        "software-refuses",
        allowing(NO_UNIX, socket("LOG", ("EQ", 1))),
        {"socket 1": EPERM},
        {"take the syscall out of this rule": allowing(NO_UNIX)},
    ),
    Fault(
        "software-refuses",
        denying(*MANY, architectures=ELSEWHERE),
        {"flock 700": EPERM, "flock 8": ALLOW},
        {"list fewer architectures or conditions": denying(*MANY), USE_DROP_IN: DROP_IN},
    ),
]
ENDLESS = [rule("flock", "ALLOW", (0, "NE", 9), second) for second in ((1, "LE", 9), (1, "NE", 0))]
HANG = Fault(
    "software-refuses",
    denying(*ENDLESS),
    {"flock 9": EPERM, "flock 1 5": ALLOW},
    {"take the syscall out of this rule": denying(ENDLESS[0]), USE_DROP_IN: DROP_IN},
)


def startable(seccomp):
    """An allow-list also gets what a runtime needs, unless it has rules for that."""
    if seccomp["defaultAction"] != "SCMP_ACT_ERRNO":
        return seccomp
    named = {name for each in seccomp["syscalls"] for name in each["names"]}
    needed = " ".join(name for name in STARTING.split() if name not in named)
    return seccomp | {"syscalls": [*seccomp["syscalls"], rule(needed, "ALLOW")]}


class Remedies(stock_runtimes.StockCase):
    def as_received(self, document, words):
        """What the engine of the fault's options passes on."""
        if isinstance(document, Flattened):
            document, words = document.document, ()
        path = self.write("p.json", document)
        flat = json.loads(self.scbpf("flatten", path, *TARGET, *words).stdout)
        notifies = any(each["action"] == "SCMP_ACT_NOTIFY" for each in flat["syscalls"])
        return startable(flat) | ({"listenerPath": "/agent"} if notifies else {})

    def faults_of(self, runtime, seccomp):
        found = self.diagnostics("check", runtime, runtime.prepare(seccomp))
        return {each["code"]: each["remedy"] for each in found if each["severity"] != "note"}

    def assert_holds(self, runtime, seccomp, meant):
        with runtime.running(seccomp) as process:
            self.assertEqual(self.verdicts(process, meant), meant)

    def test_the_remedies_for_mistakes_in_a_profile(self):
        # The two remedies for a load flag leave the filter as it is.
        for fault in (each for each in FAULTS if "SPEC_ALLOW" not in each.meant):
            for phrase, mended in fault.remedies.items():
                seccomp = self.as_received(mended, fault.words)
                for runtime in (each for each in self.runtimes if each.is_built_for(seccomp)):
                    with self.subTest(fault.code, remedy=phrase, runtime=runtime.release):
                        self.assert_holds(runtime, seccomp, fault.meant)
                        self.assertEqual(self.faults_of(runtime, seccomp), {})

    def assert_shows(self, runtime, seccomp, fault):
        call, verdict = next(iter(fault.meant.items()))
        try:
            with runtime.running(seccomp) as process:
                self.assertNotEqual(self.verdicts(process, [call]), {call: verdict})
                self.assertEqual(fault.code, "runtime-looser")
        except NoStart:
            self.assertEqual(fault.code, "software-refuses")

    def test_the_remedies_for_libseccomp(self):
        for number, fault in enumerate(STOCK_FAULTS):
            for runtime in self.runtimes:
                with self.subTest(number, runtime=runtime.release):
                    self.try_remedies(runtime, fault)

    def test_the_remedies_for_a_hang(self):
        """One runtime will do, since this takes its cap on time twice."""
        self.try_remedies(self.runtimes[0], HANG)

    def try_remedies(self, runtime, fault):
        seccomp = startable(fault.document)
        remedy = self.faults_of(runtime, seccomp)[fault.code]
        self.assert_shows(runtime, seccomp, fault)
        for phrase, mended in fault.remedies.items():
            self.assertIn(phrase, remedy)
            self.follow(runtime, fault, mended)

    def follow(self, runtime, fault, mended):
        if mended is DROP_IN:
            with runtime.with_library(drop_in.LIBRARY):
                return self.follow(runtime, fault, fault.document)
        self.assert_holds(runtime, startable(mended), fault.meant)
        return self.assertNotIn(fault.code, self.faults_of(runtime, startable(mended)))

    def test_lists_of_values_are_never_mistranslated(self):
        """One remedy says so."""
        rng = random.Random(1)
        values = [low + high for low in (0, 1, 9, 2**31) for high in (0, 2**32, 2**63)]
        for number in range(40):
            chosen = rng.sample(values, rng.randint(2, 8))
            actions = rng.choices(["ALLOW", "LOG", "ERRNO", "TRAP"], k=len(chosen))
            rules = [rule("brk", a, (0, "EQ", v)) for a, v in zip(actions, chosen, strict=True)]
            self.write(f"lists/{number}.json", profile(rng.choice(["ALLOW", "ERRNO"]), *rules))
        for runtime in self.runtimes:
            found = self.scbpf("check", "lists", *runtime.options)
            self.assertNotIn("runtime-looser", found.stderr)


stock_runtimes.main()
