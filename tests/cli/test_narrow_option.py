"""--narrow in the commands and the stores."""

import harness
from harness import CORPUS, EXAMPLE, profile, rule

MODE = profile("ALLOW", rule("fchmod", "ERRNO", (1, "EQ", 0o777)))
DOCKER = CORPUS / "profiles/moby-default-current.json"
ONLY_MODE = profile("ERRNO", rule("fchmod", "ALLOW", (1, "EQ", 0o644)))


class Narrow(harness.Case):
    def compiled(self, path, *words):
        self.scbpf("compile", path, "-o", "out.bpf", *words)
        return (self.dir / "out.bpf").read_bytes()

    def test_stores_keep_both_programs_apart(self):
        path = self.write("mode.json", ONLY_MODE)
        store = ("--cache-dir", self.dir / "cache")
        wide, narrow = self.compiled(path), self.compiled(path, "--narrow")
        self.assertNotEqual(wide, narrow)
        for _ in range(2):
            self.assertEqual(self.compiled(path, *store), wide)
            self.assertEqual(self.compiled(path, *store, "--narrow"), narrow)
        listed = self.scbpf("cache", "list", *store).stdout
        rows = [line for line in listed.splitlines() if line.endswith("yes")]
        self.assertEqual(sorted("+narrow" in row for row in rows), [False, False, True, True])

    def test_explain_follows_it(self):
        call = (self.write("mode.json", ONLY_MODE), "fchmod", 3, 0x10000 | 0o644)
        self.assertNotIn("(u16)", self.scbpf("explain", *call, status=None).stdout)
        told = self.scbpf("explain", "--narrow", *call, status=None).stdout
        self.assertIn("ALLOW", told.splitlines()[0])
        self.assertIn("(u16)arg1 == ", told)

    def test_check_follows_it(self):
        rules = [
            rule("openat", action, (0, "EQ", value))
            for action, value in (("ERRNO", 2**64 - 100), ("LOG", 2**32 - 100))
        ]
        beyond = rule("fchmod", "ERRNO", (1, "EQ", 2**16))
        path = self.write("p.json", profile("ALLOW", *rules, beyond))
        self.scbpf("check", "--strict", "--arch", "x86_64", path)
        result = self.scbpf("check", "--narrow", "--arch", "x86_64", path)
        self.assertIn("dead-rule", result.stdout + result.stderr)
        self.assertIn("never-matches", result.stdout + result.stderr)

    def test_libseccomp_refuses_the_option(self):
        path = self.write("mode.json", MODE)
        refused = self.scbpf("compile", "--narrow", "--engine", "libseccomp", path, status=1)
        self.assertIn("no narrow option", refused.stderr)

    def no_longer(self, path):
        for arch in ("x86_64", "aarch64", "s390x", "ppc64le", "riscv64", "x86", "arm", "mips64"):
            wide, narrow = (self.compiled(path, "--arch", arch, *o) for o in ((), ("--narrow",)))
            self.assertLessEqual(len(narrow), len(wide), arch)

    def test_the_example_gets_no_longer(self):
        self.no_longer(EXAMPLE)

    def test_dockers_program_gets_no_longer(self):
        if not DOCKER.exists():
            self.skipTest("there is no corpus")
        self.no_longer(DOCKER)


if __name__ == "__main__":
    harness.main()
