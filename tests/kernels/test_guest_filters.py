"""The project's own profiles and suites on the kernels of other architectures."""

import json

import harness
import widths
from guest_case import AARCH64, ABIS, ARM, KILLED, NUMBERS, S390X, GuestCase, skip_without_guests
from harness import EXAMPLE, profile, rule

HIGH = 2**32

# Each action that the probe can tell apart, each operator, and each argument.
VARIED = profile(
    "ERRNO",
    rule("getpid", "ALLOW"),
    rule("getpgid", "LOG"),
    rule("getsid", "TRACE"),
    rule("sync", "ERRNO", errnoRet=4094),
    rule("acct", "TRAP"),
    rule("swapon", "KILL"),
    rule("swapoff", "KILL_PROCESS"),
    rule("socket", "ALLOW", (0, "EQ", 1)),
    rule("setpriority", "ALLOW", (1, "NE", 1), (2, "GE", 10)),
    rule("fchmod", "ALLOW", (1, "MASKED_EQ", 0o6000, 0)),
    rule("flock", "ERRNO", (1, "LE", 2), errnoRet=11),
    rule("splice", "ALLOW", (3, "EQ", 2), (4, "GT", 7), (5, "EQ", 3)),
    rule("munmap", "ALLOW", (1, "LT", HIGH + 5)),
    defaultErrnoRet=13,
)
ANSWERS = {
    ("getpid",): "pass",
    ("getppid",): "errno 13",
    ("getpgid",): "pass",
    ("getsid",): "pass",
    ("sync",): "errno 4094",
    ("acct",): "trap",
    ("swapon",): KILLED,
    ("swapoff",): KILLED,
    ("socket", 1): "pass",
    ("socket", 2): "errno 13",
    ("setpriority", 0, 0, 10): "pass",
    ("setpriority", 0, 1, 10): "errno 13",
    ("setpriority", 0, 0, 9): "errno 13",
    ("fchmod", 0, 0o777): "pass",
    ("fchmod", 0, 0o4777): "errno 13",
    ("flock", 0, 2): "errno 11",
    ("flock", 0, 3): "errno 13",
    ("splice", 0, 0, 0, 2, 8, 3): "pass",
    ("splice", 0, 0, 0, 1, 8, 3): "errno 13",
    ("splice", 0, 0, 0, 2, 7, 3): "errno 13",
    ("splice", 0, 0, 0, 2, 8, 4): "errno 13",
    ("munmap", 0, 4): "pass",
}
# A filter that took one half of a register for the other would get these wrong.
ANSWERS_ON_64_BITS = {
    ("socket", HIGH): "errno 13",
    ("setpriority", 0, HIGH + 1, 10): "errno 13",
    ("munmap", 0, HIGH - 1): "pass",
    ("munmap", 0, HIGH + 4): "pass",
    ("munmap", 0, HIGH + 5): "errno 13",
    ("munmap", 0, 2 * HIGH): "errno 13",
}

# A call that succeeds, and the index of an argument whose higher bits the kernel ignores.
NARROW_CALLS = [
    ("socket", [1, 2, 0], 0, 32),
    ("personality", [0x40000], 0, 32),
    ("fchmod", [1, 0o777], 1, 16),
    ("kcmp", [1, 1, 0, 0, 0], 3, 32),
    ("ipc", [23, 0, 4096, 0o600], 0, 32),
]


def numbered(abi, answers):
    return {(NUMBERS[abi][name], tuple(args)): text for (name, *args), text in answers.items()}


class Filters(GuestCase):
    def expect_of_both(self, target, abi, path, answers):
        self.expect_answers(abi, f"{path.name} compiled", self.compiled(target, path), answers)
        self.expect_answers(abi, f"{path.name} in the drop-in", self.drop_in(target, path), answers)

    def test_each_action_and_operator_and_the_example(self):
        varied = self.write("varied.json", VARIED)
        both = self.write("both.json", VARIED | {"architectures": ["SCMP_ARCH_ARM"]})
        for abi in ABIS:
            answers = ANSWERS | (ANSWERS_ON_64_BITS if abi.bits == 64 else {})
            self.expect_of_both(abi, abi, varied, numbered(abi, answers))
            self.expect_of_both(abi, abi, EXAMPLE, self.answers_of_the_example(abi))
        self.expect_of_both(AARCH64, ARM, both, numbered(ARM, ANSWERS))
        self.expect_of_both(AARCH64, ARM, varied, numbered(ARM, {("getpid",): KILLED}))
        self.expect_of_both(ARM, AARCH64, varied, numbered(AARCH64, {("getpid",): KILLED}))
        self.boot_and_check()

    def answers_of_the_example(self, abi):
        """For every syscall, with no argument set."""
        answers = {(name,): "errno 1" for name in NUMBERS[abi]}
        for each in json.loads(EXAMPLE.read_text())["syscalls"]:
            text = f"errno {each['errnoRet']}" if "errnoRet" in each else "pass"
            answers |= {(n,): text for n in each["names"] if n in NUMBERS[abi] and n != "socket"}
        return numbered(abi, answers)

    def test_a_denied_call_stays_denied_with_bits_that_the_kernel_ignores(self):
        scbpf = self.send_aarch64_program("bin/scbpf")
        for abi in ABIS:
            for name, args, index, bits in NARROW_CALLS:
                if name not in NUMBERS[abi] or bits == abi.bits:
                    continue
                denying = profile(
                    "ALLOW", rule(name, "ERRNO", (index, "EQ", args[index]), errnoRet=77)
                )
                if abi.machine == "arm64":
                    denying["architectures"] = ["SCMP_ARCH_AARCH64", "SCMP_ARCH_ARM"]
                path = self.write(f"{name}.json", denying)
                wide = [*args[:index], args[index] | 1 << bits, *args[index + 1 :]]
                call = f"/{abi.name}/call {NUMBERS[abi][name]} {' '.join(map(str, wide))}"
                denied = {name: "errno 77"}
                self.expect(abi, "no filter", call, {name: "pass"})
                self.expect(abi, "the drop-in", f"{self.drop_in(abi, path)} {call}", denied)
                self.expect_of_both(abi, abi, path, numbered(abi, {(name, *wide): "errno 77"}))
                if abi.machine == "arm64":
                    run = f"{scbpf} run {self.send(abi, path)} -- {call}"
                    self.expect(abi, "scbpf run", run, denied)
        self.boot_and_check()

    def test_the_table_has_each_kernels_widths(self):
        for abi in AARCH64, S390X:
            [events] = self.guests[abi.machine].run(widths.LIST_EVENTS)
            with self.subTest(abi.name):
                widths.compare(self, abi.name, events.stdout.decode())

    def test_the_suites_of_loading_which_qemu_user_cannot_run(self):
        suites = "unit/test_loading", "dropin/test_dropin_kernel"
        self.guests["arm64"].add(EXAMPLE, EXAMPLE)
        programs = [self.send_aarch64_program(f"tests/{suite}") for suite in suites]
        for result in self.guests["arm64"].run(*map(str, programs)):
            with self.subTest(result.args):
                self.assertEqual(result.returncode, 0, (result.stdout + result.stderr).decode())


if __name__ == "__main__":
    skip_without_guests()
    harness.main()
