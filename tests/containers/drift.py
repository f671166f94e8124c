"""Does this container run that profile? What the suites of crun and runc share."""

import json
import subprocess
import time

import bundles
import harness
from harness import profile, rule

PROFILE = profile(
    "ALLOW",
    rule("mkdir mkdirat", "ERRNO", errnoRet=13),
    rule("socket", "ERRNO", (0, "MASKED_EQ", 2**32 - 1, 40), errnoRet=97),
)


class Drift:
    def running(self, seccomp):
        """The operand for a container that waits for its input to end."""
        bundle = self.bundle(seccomp, "cat")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.container = subprocess.Popen(self.runtime.run_command(bundle), **pipes)
        self.addCleanup(self.container.communicate, timeout=60)
        self.assert_answers()
        # crun may record the container only after it has started it.
        deadline = time.monotonic() + 30
        while (state := self.control("state", self.runtime.name)).returncode:
            self.assertLess(time.monotonic(), deadline, state.stderr)
        return f"pid:{json.loads(state.stdout)['pid']}"

    def assert_answers(self):
        self.container.stdin.write(b"there\n")
        self.assertEqual(self.container.stdout.readline(), b"there\n")

    def test_the_profile_that_it_runs_and_one_that_it_does_not(self):
        process = self.running(PROFILE)
        self.scbpf("diff", self.write("git.json", PROFILE), process)
        self.scbpf("diff", "bundle/config.json", process)
        newer = {**PROFILE, "syscalls": [*PROFILE["syscalls"], rule("keyctl", "ERRNO")]}
        result = self.json("diff", self.write("git.json", newer), process, status=1)
        self.assertEqual(result["relation"], "looser")
        self.assertEqual([each["syscall"] for each in result["differences"]], ["keyctl"])
        verdict = self.json("explain", process, "socket", "AF_VSOCK")["verdict"]
        self.assertEqual(verdict, "ERRNO(97 EAFNOSUPPORT)")
        self.assert_answers()

    def test_a_runtime_that_judges_the_registers_alone_is_looser(self):
        seccomp = profile("ALLOW", rule("socket", "ERRNO", (0, "EQ", 40)))
        words = "diff", self.write("git.json", seccomp), self.running(seccomp)
        result = self.scbpf(*words, status=1)
        self.assertIn("socket((arg0 & 0xffffffff) == 0x28", result.stdout)
        self.assertIn("does run this profile", result.stderr)
        self.scbpf(*words, "--engine", "libseccomp")

    def test_foreign_architectures_are_not_drift(self):
        names = ["SCMP_ARCH_" + name for name in ("X86_64", "X86", "X32", "AARCH64", "ARM")]
        plain = profile("ALLOW", PROFILE["syscalls"][0], architectures=names)
        process = self.running({**plain, "architectures": [*names, "SCMP_ARCH_PPC64LE"]})
        self.scbpf("diff", self.write("git.json", plain), process)

    def test_an_allow_list(self):
        self.scbpf("diff", harness.EXAMPLE, self.running(bundles.resolve(harness.EXAMPLE)))

    def test_what_the_runtime_changes_is_told_from_drift(self):
        def allowing(name):
            return profile("ERRNO", rule(" ".join(names - {name}), "ALLOW"))

        # The newest of these are unknown to libseccomp, and runc answers ENOSYS for them.
        names = set(self.scbpf("resolve", *range(500), status=None).stdout.split())
        process = self.running(allowing("kcmp"))
        same = self.scbpf("diff", self.write("git.json", allowing("kcmp")), process, status=None)
        self.assertRegex(same.stdout + same.stderr, "is equivalent|runs? this profile")
        other = self.scbpf("diff", self.write("git.json", allowing("bpf")), process, status=1)
        self.assertRegex(other.stdout, r"\(looser\)\n.*: bpf\n")
        self.assertEqual(other.stderr, "")

    def test_dockers_profile(self):
        path = harness.CORPUS / "profiles/moby-default-current.json"
        if not path.exists():
            self.skipTest("there is no corpus")
        result = self.scbpf("diff", "--json", path, self.running(bundles.resolve(path)), status=1)
        self.assertRegex(result.stderr, "runs? this profile")
        differences = json.loads(result.stdout)["differences"]
        looser = [each for each in differences if each["change"] == "looser"]
        self.assertEqual(
            [(e["syscall"], e["args"][0] >= 2**32) for e in looser], [("socket", True)]
        )
