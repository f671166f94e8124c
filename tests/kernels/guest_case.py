"""Puts filters to a guest's kernel: those of the command, and those of the drop-in."""

import json
import os
import struct
from pathlib import Path
from typing import NamedTuple

import guest
import harness
import widths

KILLED = "signal 31"
# Debian's, in the guests.
KERNEL = "6.1"
ACTIONS = {
    "KILL_PROCESS": 0x80000000,
    "KILL": 0,
    "KILL_THREAD": 0,
    "TRAP": 0x30000,
    "ERRNO": 0x50000,
    "NOTIFY": 0x7FC00000,
    "TRACE": 0x7FF00000,
    "LOG": 0x7FFC0000,
    "ALLOW": 0x7FFF0000,
}
OPERATORS = ["", "NE", "LT", "LE", "EQ", "GE", "GT", "MASKED_EQ"]


class Abi(NamedTuple):
    name: str
    machine: str
    bits: int
    record: str  # the probe's input

    def pack(self, number, args):
        words = [0, number, *args, *[0] * (6 - len(args))]
        return struct.pack(self.record, *(word % 2**self.bits for word in words))


AARCH64 = Abi("aarch64", "arm64", 64, "<8Q")
ARM = Abi("arm", "arm64", 32, "<8I")
S390X = Abi("s390x", "s390x", 64, ">8Q")
ABIS = AARCH64, ARM, S390X
NUMBERS = {abi: widths.numbers(abi.name) for abi in ABIS}


def action_value(action, errno):
    kind = action.removeprefix("SCMP_ACT_")
    return ACTIONS[kind] | ((1 if errno is None else errno) if kind in ("ERRNO", "TRACE") else 0)


def runtime_calls(profile):
    """What a runtime tells libseccomp of an OCI profile, as confine.c reads it."""
    default = action_value(profile["defaultAction"], profile.get("defaultErrnoRet"))
    yield f"default {default}"
    for name in profile.get("architectures", []):
        yield f"arch {name.removeprefix('SCMP_ARCH_').lower()}"
    for rule in profile.get("syscalls", []):
        action = action_value(rule["action"], rule.get("errnoRet"))
        args = rule.get("args", [])
        conditions = [
            f" {arg['index']} {OPERATORS.index(arg['op'].removeprefix('SCMP_CMP_'))}"
            f" {arg['value']} {arg.get('valueTwo', 0)}"
            for arg in args
        ]
        if len({arg["index"] for arg in args}) == len(args):
            conditions = ["".join(conditions)]
        if action != default:
            yield from (f"rule {n} {action}{each}" for n in rule["names"] for each in conditions)


class GuestCase(harness.Case):
    """A test says what it expects, and boots each guest once when it is done."""

    def setUp(self):
        super().setUp()
        self.guests = {name: guest.Guest(name, self.dir / name) for name in guest.EMULATORS}
        self.expected = {name: [] for name in guest.EMULATORS}
        self.files = 0
        for abi in ABIS:
            for program in Path(guest.FOLDER, "programs", abi.name).iterdir():
                self.guests[abi.machine].add(f"/{abi.name}/{program.name}", program)

    def send(self, abi, content):
        """Returns the file's path in the guest."""
        self.files += 1
        self.guests[abi.machine].add(f"/files/{self.files}", content)
        return f"/files/{self.files}"

    def send_aarch64_program(self, name):
        path = Path(os.environ["SCBPF_AARCH64_BUILD"], name)
        self.guests["arm64"].add_program(path)
        return path

    def compiled(self, target, path, *options):
        """A guest's command that prints the program, as this machine compiles it."""
        words = ["compile", path, "--arch", target.name, "--kernel", KERNEL, "-o", "-", *options]
        return f"cat {self.send(target, self.scbpf(*words, text=False).stdout)}"

    def drop_in(self, target, path):
        """The same for the drop-in in the guest. Given a program, it runs that instead."""
        flat = self.scbpf("flatten", path, "--arch", target.name, "--kernel", KERNEL).stdout
        calls = "".join(line + "\n" for line in runtime_calls(json.loads(flat)))
        return f"/{target.name}/confine <{self.send(target, calls.encode())}"

    def expect(self, abi, title, command, lines):
        """lines has, for each line that the command must print, what it answers and its text."""
        self.expected[abi.machine].append((f"{title} on {abi.name}", command, lines))

    def expect_answers(self, abi, title, print_program, answers):
        """answers maps (number, arguments) to what the probe says of it. No call really runs."""
        calls = self.send(abi, b"".join(abi.pack(*call) for call in answers))
        command = f"{print_program} >/tmp/program && /{abi.name}/probe /tmp/program <{calls}"
        self.expect(abi, title, command, answers)

    def boot_and_check(self):
        self.assertTrue(any(self.expected.values()))
        for machine, expected in self.expected.items():
            results = self.guests[machine].run(*(c for _, c, _ in expected)) if expected else []
            for (title, _, lines), result in zip(expected, results, strict=True):
                with self.subTest(title):
                    self.assertEqual(result.returncode, 0, (result.stdout + result.stderr).decode())
                    printed = dict(zip(lines, result.stdout.decode().splitlines(), strict=True))
                    wrong = [(key, printed[key], lines[key]) for key in lines]
                    self.assertEqual([each for each in wrong if each[1] != each[2]][:10], [])


def skip_without_guests():
    if not guest.FOLDER:
        harness.skip_suite("SCBPF_GUESTS is not set")
