"""Unions and intersections of random and real profiles, judged by the independent oracle."""

import importlib
import random
import sys

import harness
from harness import CORPUS, profile, rule

if not (CORPUS / "oracle/oracle.py").exists():
    harness.skip_suite(f"there is no corpus at {CORPUS}")
sys.path.insert(0, str(CORPUS / "oracle"))
oracle = importlib.import_module("oracle")

NAMES = ["getpriority", "socket", "lseek", "bind"]
ACTIONS = ["ALLOW", "ALLOW", "ERRNO", "ERRNO", "LOG", "KILL_PROCESS"]
SEEDS = [*range(16), 116]


def random_condition(rng, index):
    op = rng.choice(["EQ", "EQ", "EQ", "NE", "LT", "GE", "MASKED_EQ"])
    if op == "MASKED_EQ":
        mask = rng.choice([1, 6, 15])
        return index, op, mask, rng.randrange(16) & mask
    return index, op, rng.randrange(1, 6)


def random_profile(rng):
    rules = []
    for _ in range(rng.randrange(1, 6)):
        indexes = rng.sample(range(2), rng.choice([0, 1, 1, 1, 2]))
        conditions = [random_condition(rng, index) for index in indexes]
        rules.append(rule(rng.choice(NAMES), rng.choice(ACTIONS), *conditions))
    abis = ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"][: rng.choice([1, 2, 2])]
    return profile(rng.choice(["ERRNO", "ERRNO", "ALLOW"]), *rules, architectures=abis)


def policy_of(path):
    return oracle.Policy(oracle.read_profile(path)[0], "x86_64", oracle.DEFAULT_CAPS, "6.1")


class Combinations(harness.Case):
    def compare(self, policies, abi_name, best, rounded):
        """The last policy is the result. Only a call that was named as rounded may be stricter."""
        abi = oracle.ABIS[abi_name]
        policies = [each for each in policies if abi_name in each.abis]
        tables = [each.by_number(abi) for each in policies]
        for name in oracle.SYSCALLS:
            lists = [table.get(oracle.number(name, abi), []) for table in tables]
            for args in oracle.argument_probes([each for rules in lists for each in rules]):
                *inputs, got = (
                    oracle.rank(oracle.decide(rules, args, abi.bits, each.default))
                    for rules, each in zip(lists, policies, strict=True)
                )
                holds = got <= best(inputs) if name in rounded else got == best(inputs)
                self.assertTrue(holds, f"{name}{args} on {abi_name}")

    def hold(self, *paths):
        """Returns how many calls were rounded."""
        count = 0
        for how, best in ("--union", max), ("--intersect", min):
            target = ("--arch", "x86_64", "--kernel", "6.1")
            remarks = self.json("merge", how, *paths, *target, "-o", "out.json")["remarks"]
            said = {
                word: {name for r in remarks if word in r["message"] for name in r["syscalls"]}
                for word in ("rounded", "lacks", "defunct")
            }
            policies = [*map(policy_of, paths), policy_of(self.dir / "out.json")]
            for abi in policies[-1].abis:
                self.compare(policies, abi, best, said["rounded"] | said["defunct"])
            checked = self.json("check", "--for", "crun,runc", *target, "out.json")
            for each in checked["files"][0]["diagnostics"]:
                if each["severity"] != "note":
                    self.assertTrue(said["lacks"] & set(each["syscalls"]), each)
            count += len(said["rounded"] - {"socketcall"})
        return count

    def test_random_profiles(self):
        rounded = 0
        for seed in SEEDS:
            rng = random.Random(seed)
            inputs = [random_profile(rng) for _ in range(rng.choice([2, 2, 3]))]
            with self.subTest(seed=seed, inputs=inputs):
                rounded += self.hold(*(self.write(f"{i}.json", p) for i, p in enumerate(inputs)))
        self.assertLess(rounded, len(SEEDS) / 2)

    def test_real_profiles(self):
        docker = CORPUS / "profiles/moby-default-current.json"
        for other in "podman-default-current", "apptainer-deny-arg", "spo-operator":
            with self.subTest(other):
                self.assertEqual(self.hold(docker, CORPUS / f"profiles/{other}.json"), 0)


harness.main()
