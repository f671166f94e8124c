"""Each hard case of the corpus is compiled, served from the cache, and enforced by the kernel."""

import random

import harness
import probing
from bundles import PROBE
from harness import CORPUS
from probing import KILLED, NATIVE, Call

oracle = harness.import_oracle()
WIDTHS = oracle.read_widths(harness.SOURCE / "gperf/arguments.csv")

VALID = [
    path
    for folder in (".", "large", "audit", "drop-in")
    for path in sorted((CORPUS / "cases" / folder).glob("*.json"))
    if not path.name.startswith("refused-")
]


def answer_to(verdict):
    """What the probe says of a call that gets this verdict."""
    action = verdict & 0xFFFF0000
    if action == oracle.ACTIONS["ERRNO"]:
        return f"errno {verdict & 0xFFFF}"
    if action == oracle.ACTIONS["TRAP"]:
        return "trap"
    return KILLED if action in (oracle.KILL, oracle.ACTIONS["KILL_PROCESS"]) else "pass"


def expectations(path, abis):
    """A seeded sample of the calls at the rules' edges. Each kill costs the probe a process."""
    rng = random.Random(0)
    policy = oracle.Policy(oracle.read_profile(path)[0], NATIVE, oracle.DEFAULT_CAPS, "6.1")
    expected = {}
    for name in abis:
        abi = oracle.ABIS[name]
        rules = {oracle.number("getpid", abi): [], **policy.by_number(abi)}
        numbers = [n for n in rules if "probe" not in probing.NAMES[name][n]]
        for number in rng.sample(numbers, min(len(numbers), 12)):
            read = WIDTHS[abi.column].get(probing.NAMES[name][number], [])
            probes = list(oracle.argument_probes(rules[number]))
            for args in rng.sample(probes, min(len(probes), 300)):
                verdict = oracle.judge(rules[number], args, abi.bits, policy.default, read)
                expected[Call(name, number, args)] = (
                    answer_to(verdict) if name in policy.abis else KILLED
                )
    kills = [call for call, answer in expected.items() if answer == KILLED]
    for call in rng.sample(kills, max(len(kills) - 30, 0)):
        del expected[call]
    return expected


class Cases(harness.Case):
    def cached_program(self, path, engine):
        words = (
            "compile",
            path,
            "--engine",
            engine,
            "--cache-dir",
            self.dir / path.name,
            "-o",
            "program",
        )
        self.assertEqual([self.json(*words)["source"] for _ in range(2)], ["compiled", "cache"])
        return (self.dir / "program").read_bytes()

    def ask(self, calls):
        return probing.ask([PROBE, self.dir / "program"], list(calls))

    def test_the_kernel_answers_as_the_oracle_does(self):
        self.assertGreater(len(VALID), 30)
        abis = probing.usable_abis([PROBE])
        for path in VALID:
            with self.subTest(path.name):
                self.assertEqual(
                    self.cached_program(path, "checked"), self.cached_program(path, "direct")
                )
                expected = expectations(path, abis)
                self.assertEqual(self.ask(expected), expected)

    def test_an_errno_of_zero_in_a_kubernetes_object_is_eperm(self):
        self.cached_program(CORPUS / "cases/files/kubernetes-errno-0.json", "checked")
        self.assertEqual(list(self.ask([probing.call("mkdir")]).values()), ["errno 1"])


harness.main()
