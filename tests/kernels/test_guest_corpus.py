"""Real profiles on the kernels of other architectures, judged by the oracle. See SCBPF_CORPUS."""

import csv
import random

import harness
from guest_case import (
    AARCH64,
    ABIS,
    ACTIONS,
    ARM,
    KERNEL,
    KILLED,
    NUMBERS,
    S390X,
    GuestCase,
    skip_without_guests,
)
from harness import CORPUS

skip_without_guests()
oracle = harness.import_oracle()

WIDTHS = oracle.read_widths(harness.SOURCE / "gperf/arguments.csv")
DOCKER = CORPUS / "profiles/moby-default-current.json"
AF_VSOCK = 40
# How many calls are asked for each answer, with arguments and without. A kill costs a process.
MOST_CALLS = 60
MOST_KILLS = 3


def valid_profiles():
    with open(CORPUS / "profiles/SOURCES.tsv") as sources:
        rows = csv.DictReader(sources, delimiter="\t")
        return [CORPUS / "profiles" / row["file"] for row in rows if not row["refused_because"]]


def answer_to(verdict):
    """What the probe says. Without a listener, NOTIFY fails with ENOSYS."""
    action, errno = verdict & 0xFFFF0000, verdict & 0xFFFF
    denials = {
        ACTIONS["KILL_PROCESS"]: KILLED,
        ACTIONS["KILL"]: KILLED,
        ACTIONS["TRAP"]: "trap",
        ACTIONS["ERRNO"]: f"errno {errno}",
        ACTIONS["NOTIFY"]: "errno 38",
    }
    return denials.get(action, "pass")


def sampled_answers(path, target):
    """For each covered ABI that a guest runs, a seeded choice of the oracle's probes."""
    content, bounding = oracle.read_profile(path)
    caps = oracle.DEFAULT_CAPS if bounding is None else bounding
    policy = oracle.Policy(content, target.name, caps, KERNEL)
    callers = {abi.name: abi for abi in ABIS if abi.name in policy.abis}
    groups = {}
    for name, number, args, verdict in oracle.expectations(policy, target.name, False, WIDTHS):
        # s390x passes on 16 bits of the number.
        if name in callers and (target != S390X or number < 2**16):
            key = callers[name], answer_to(verdict), any(args)
            groups.setdefault(key, []).append((number, args))
    rng = random.Random(path.name)
    answers = {abi: {} for abi in callers.values()}
    for (abi, answer, _), calls in groups.items():
        count = min(len(calls), MOST_KILLS if answer == KILLED else MOST_CALLS)
        answers[abi] |= dict.fromkeys(rng.sample(calls, count), answer)
    return answers


class Corpus(GuestCase):
    def test_every_valid_profile_agrees_with_the_oracle(self):
        profiles = valid_profiles()
        self.assertGreater(len(profiles), 30)
        for path in profiles:
            for target in ABIS:
                compiled, drop_in = self.compiled(target, path), self.drop_in(target, path)
                for abi, answers in sampled_answers(path, target).items():
                    title = f"{path.name} for {target.name}"
                    self.expect_answers(abi, f"{title}, compiled,", compiled, answers)
                    self.expect_answers(abi, f"{title}, in the drop-in,", drop_in, answers)
        self.boot_and_check()

    def test_dockers_default_with_no_option_stops_a_family_with_high_bits(self):
        scbpf = self.send_aarch64_program("bin/scbpf")
        docker = self.send(AARCH64, DOCKER)
        source = f"""{scbpf} compile --json {docker} | grep -o '"source": "[a-z]*"'"""
        for where in "compiled", "cache":
            self.expect(AARCH64, where, source, {"source": f'"source": "{where}"'})

        wide = AF_VSOCK | 1 << 32
        run = f"{scbpf} run {docker} --"
        for abi in AARCH64, ARM:
            socket = f"/{abi.name}/call {NUMBERS[abi]['socket']}"
            self.expect(abi, "AF_UNIX", f"{run} {socket} 1 1", {"socket": "pass"})
            self.expect(abi, "AF_VSOCK", f"{run} {socket} {AF_VSOCK} 1", {"socket": "errno 1"})
        self.expect(
            AARCH64,
            "scbpf run",
            f"{run} /aarch64/call {NUMBERS[AARCH64]['socket']} {wide} 1",
            {"socket": "errno 1"},
        )
        for abi in AARCH64, S390X:
            number = NUMBERS[abi]["socket"]
            confined = f"{self.drop_in(abi, DOCKER)} /{abi.name}/call {number} {wide} 1"
            self.expect(abi, "the drop-in", confined, {"socket": "errno 1"})
            call = number, (wide, 1)
            self.expect_answers(abi, "compiled", self.compiled(abi, DOCKER), {call: "errno 1"})
        theirs = self.compiled(AARCH64, DOCKER, "--engine", "libseccomp")
        passing = {(NUMBERS[AARCH64]["socket"], (wide, 1)): "pass"}
        self.expect_answers(AARCH64, "libseccomp's program", theirs, passing)
        self.boot_and_check()


if __name__ == "__main__":
    harness.main()
