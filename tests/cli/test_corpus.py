"""Real profiles and known hard cases, judged by an independent oracle. See SCBPF_CORPUS."""

import csv
import random

import harness
from harness import CORPUS

oracle = harness.import_oracle()
WIDTHS = oracle.read_widths(harness.SOURCE / "gperf/arguments.csv")

DOCKER = CORPUS / "profiles/moby-default-current.json"
PODMAN = CORPUS / "profiles/podman-default-current.json"
with open(CORPUS / "profiles/SOURCES.tsv") as sources:
    REFUSED = {
        row["file"]: row["refused_because"].split()[-1]
        for row in csv.DictReader(sources, delimiter="\t")
        if row["refused_because"]
    }
REFUSED |= {"refused-trace-overflow.json": "65535", "refused-two-spellings.json": "letter case"}
FILES = sorted([*CORPUS.glob("profiles/*.json"), *CORPUS.glob("cases/*.json")])


class Corpus(harness.Case):
    def agrees(self, path, arch, enosys=False, caps=None):
        words = ["compile", path, "-o", "-", "--arch", arch, "--kernel", "6.1"]
        words += ["--enosys"] * enosys + (["--caps", ",".join(caps)] if caps is not None else [])
        checked = self.scbpf(*words, text=False).stdout
        self.assertEqual(self.scbpf(*words, "--engine", "direct", text=False).stdout, checked)
        content, bounding = oracle.read_profile(path)
        caps = next(each for each in (caps, bounding, oracle.DEFAULT_CAPS) if each is not None)
        policy = oracle.Policy(content, arch, caps, "6.1")
        self.assertEqual(list(oracle.mismatches(policy, arch, checked, enosys, WIDTHS)), [])

    def warnings(self, path):
        diagnostics = self.json("compile", path, "--arch", "x86_64")["diagnostics"]
        return [each for each in diagnostics if each["severity"] == "warning"]

    def test_every_valid_profile_agrees_with_the_oracle(self):
        valid = [path for path in FILES if path.name not in REFUSED]
        self.assertGreater(len(valid), 50)
        for path in valid:
            for arch in ("x86_64", "aarch64"):
                with self.subTest(path.name, arch=arch):
                    self.agrees(path, arch)

    def test_dockers_default_agrees_on_every_target(self):
        for arch in oracle.ABIS:
            for enosys in (False, True):
                with self.subTest(arch, enosys=enosys):
                    self.agrees(DOCKER, arch, enosys)

    def test_templates_agree_with_other_capabilities(self):
        for path in (DOCKER, PODMAN):
            for caps in ([], ["CAP_SYS_ADMIN", "CAP_SYS_PTRACE", "CAP_BPF"]):
                self.agrees(path, "x86_64", caps=caps)

    def test_random_multiplexed_rules_agree_with_and_without_enosys(self):
        rng = random.Random(0)
        names = "read write accept recv socket semop shmget socketcall ipc kill".split()
        for _ in range(40):
            rules = [
                harness.rule(
                    rng.choice(names),
                    rng.choice(["ALLOW", "LOG", "ERRNO", "TRAP"]),
                    *[(i, rng.choice(["EQ", "NE", "LT"]), 5) for i in range(rng.randrange(3))],
                    errnoRet=rng.choice([1, 38]),
                )
                for _ in range(rng.randrange(1, 5))
            ]
            path = self.write("p.json", harness.profile("ERRNO", *rules))
            self.agrees(path, rng.choice(["x86", "s390x", "mipsel", "ppc64le"]), rng.random() < 0.8)

    def test_invalid_profiles_are_refused_for_their_cause(self):
        for path in (path for path in FILES if path.name in REFUSED):
            self.assertIn(REFUSED[path.name], self.json("compile", path, status=1)["error"])

    def test_dockers_default_is_silent_and_podmans_warns_of_setns(self):
        self.assertEqual(self.scbpf("check", DOCKER, "--arch", "x86_64").stderr, "")
        (warning,) = self.warnings(PODMAN)
        self.assertIn("setns", warning["message"])

    def test_dockers_default_is_compact(self):
        self.assertLessEqual(self.json("compile", DOCKER, "--arch", "x86_64")["instructions"], 220)

    def test_large_cases_are_at_most_a_quarter_longer_than_libseccomps(self):
        for name, theirs in {
            "pairs": 139,
            "socket-pairs": 575,
            "ioctls-and-descriptors": 684,
            "ioctls-and-types": 766,
            "wide-masks": 98,
            "many-masks": 131,
        }.items():
            result = self.json("compile", CORPUS / f"cases/large/{name}.json", "--arch", "x86_64")
            self.assertLessEqual(result["instructions"], theirs * 1.25, name)

    def test_cases_give_their_warnings(self):
        for name, code in {
            "first-rule-wins": "dead-rule",
            "unconditional-wins": "dead-rule",
            "same-condition": "dead-rule",
            "equals-default": "dropped-rule",
            "repeated-index": "repeated-index",
            "overlap-deny-wins": "overlap",
            "multiplexed": "multiplexer-condition",
        }.items():
            self.assertEqual(
                [w["code"] for w in self.warnings(CORPUS / f"cases/{name}.json")], [code]
            )
        ladder = self.warnings(CORPUS / "cases/ladder.json")
        self.assertNotIn("dead-rule", [each["code"] for each in ladder])

    def test_one_cache_tells_the_errno_pair_apart(self):
        for number in (13, 28, 13, 28):
            path = CORPUS / f"cases/errno-{number}.json"
            self.scbpf("compile", path, "--cache-dir", "cache", "-o", "program")
            self.assertIn(f"ERRNO({number} ", self.scbpf("disasm", "program").stdout)

    def test_releases_of_a_default_profile_compare_on_one_screen(self):
        for current, older in ((DOCKER, "moby-default-202*"), (PODMAN, "podman-default-202[15]*")):
            for path in CORPUS.glob(f"profiles/{older}.json"):
                output = self.scbpf("diff", path, current, "--arch", "x86_64", status=1).stdout
                self.assertLessEqual(output.count("\n"), 24, output)


harness.main()
