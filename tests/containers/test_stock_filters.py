"""The filter that --for predicts is the one that a real container has, and a start fails only
where that is predicted. SCBPF_SEEDS=FIRST:END tries other random profiles."""

import collections
import json
import os
import random

import bundles
import stock_runtimes
from harness import CORPUS, EXAMPLE, profile, rule
from stock_runtimes import STARTING, NoStart

SEEDS = range(*map(int, os.environ.get("SCBPF_SEEDS", "0:60").split(":")))
PLAIN = "getpriority flock fchmod personality acct mmap2 chown32 arm_fadvise64_64".split()
MULTIPLEXED = "socket connect accept shmget semop socketcall ipc".split()
NEW = "mseal cachestat fchmodat2 listmount file_getattr uretprobe no_such_call".split()
ARCHITECTURES = [f"SCMP_ARCH_{name}" for name in "X86_64 X86 X32 AARCH64 ARM MIPSEL".split()]
VALUES = [0, 1, 2, 10, 11, 40, 2**31, 2**32 - 1, 2**32, 2**32 + 10, 2**63, 2**64 - 1]
ACTIONS = ["ALLOW", "ERRNO", "ERRNO", "LOG", "TRAP", "TRACE", "KILL", "KILL_PROCESS"]


def random_condition(rng):
    op = rng.choice(["EQ", "EQ", "NE", "LT", "LE", "GE", "GT", "MASKED_EQ"])
    return rng.choice([0, 0, 0, 1, 2]), op, *rng.choices(VALUES, k=1 + (op == "MASKED_EQ"))


def random_rule(rng, names):
    action = rng.choice(ACTIONS)
    errno = {"errnoRet": rng.choice([1, 13, 38])} if action in ("ERRNO", "TRACE") else {}
    conditions = [random_condition(rng) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
    return rule(" ".join(rng.sample(names, rng.randint(1, 2))), action, *conditions, **errno)


def random_profile(seed):
    """Few names, so that rules meet. Some lists are long enough for runc's tree."""
    rng = random.Random(seed)
    names = [name for group in (PLAIN, MULTIPLEXED, NEW) for name in rng.sample(group, 2)]
    rules = [random_rule(rng, names) for _ in range(rng.randint(1, 6))]
    default = rng.choice(["ALLOW", "ALLOW", "LOG", "ERRNO", "ERRNO", "KILL_PROCESS"])
    if default != "ALLOW":
        rules.insert(rng.randint(0, len(rules)), rule(STARTING, "ALLOW"))
    listed = rng.sample(ARCHITECTURES, rng.randint(0, 4))
    return profile(default, *rules, architectures=listed)


class Predictions(stock_runtimes.StockCase):
    def hold(self, runtime, seccomp):
        """Returns what was predicted: the codes of check, or why the container does not start."""
        config = runtime.prepare(seccomp)
        codes = {each["code"] for each in self.diagnostics("check", runtime, config)}
        try:
            with runtime.running(seccomp) as process:
                self.assertNotIn("software-refuses", codes)
                result = self.json("diff", config, process, *runtime.options, status=None)
                self.assertEqual(result["differences"], [])
                (loaded,) = self.json("disasm", process)["filters"]
                listed = self.json("disasm", config, *runtime.options)
                self.assertEqual(len(listed["instructions"]), len(loaded["instructions"]))
                return codes | {"started"}
        except NoStart as failure:
            codes |= {each["code"] for each in self.diagnostics("audit", runtime, config)}
            self.assertTrue(codes & {"software-refuses", "older-refuses", "cannot-start"}, failure)
            return codes

    def hold_all(self, profiles):
        for runtime in self.runtimes:
            seen = collections.Counter()
            for name, seccomp in profiles.items():
                if not runtime.is_built_for(seccomp):
                    continue
                with self.subTest(name, runtime=runtime.release):
                    seen.update(self.hold(runtime, seccomp))
            print(f"\n{runtime.release}: of {len(profiles)}, {dict(seen)}")
            yield seen

    def test_random_profiles(self):
        for seen in self.hold_all({seed: random_profile(seed) for seed in SEEDS}):
            self.assertGreater(seen["started"], len(SEEDS) / 2)
            for code in "runtime-looser", "runtime-stricter", "software-refuses":
                self.assertGreater(seen[code], 0, code)

    def test_the_corpus(self):
        paths = [*CORPUS.glob("profiles/*"), *CORPUS.glob("cases/runtimes/*.json")]
        if not paths:
            self.skipTest("there is no corpus")
        flat = {
            path.name: self.scbpf("flatten", path, status=None).stdout for path in sorted(paths)
        }
        profiles = {name: json.loads(text) for name, text in flat.items() if text}
        for seen in self.hold_all(profiles):
            self.assertGreater(seen["started"], len(profiles) / 3)

    def test_the_edges_of_runc_s_stub_and_tree(self):
        starting = rule(STARTING, "ALLOW")
        idle = [f"no_such_call_{n}" for n in range(32)]
        profiles = {
            "x32 alone": profile("ERRNO", starting, architectures=["SCMP_ARCH_X32"]),
            "a skipped rule counts": profile("ERRNO", starting, rule("futex_waitv", "ERRNO")),
            "ENOSYS by default": profile("ERRNO", starting, defaultErrnoRet=38),
            "no stub for a tracer": profile("TRACE", starting),
            "32 names": profile("ALLOW", rule(" ".join(["acct", *idle[1:]]), "ERRNO")),
            "33 names": profile("ALLOW", rule(" ".join(["acct", *idle]), "ERRNO")),
            "seven conditions": profile(
                "ALLOW", rule("flock", "ERRNO", *[(n % 6, "EQ", n) for n in range(7)])
            ),
        }
        for seen in self.hold_all(profiles):
            self.assertEqual(seen["started"], len(profiles))

    def test_an_architecture_that_libseccomp_may_lack(self):
        listed = profile("ALLOW", rule("acct", "ERRNO"), architectures=["SCMP_ARCH_SH"])
        for seen in self.hold_all({"sh": listed}):
            self.assertEqual(seen["started"] + seen["software-refuses"], 1)

    def test_a_template_as_its_engine_passes_it_on(self):
        for runtime in self.runtimes:
            with runtime.running(bundles.resolve(EXAMPLE)) as process:
                words = "--for", f"docker,{runtime.release}", "--libseccomp", runtime.library
                self.scbpf("diff", EXAMPLE, process, *words)


stock_runtimes.main()
