"""Does this container run that profile? What the suites of crun and runc share."""

import json
import os
import subprocess
import time
from pathlib import Path

import bundles
import harness
import runtime_case
from harness import profile, rule

PROFILE = profile(
    "ALLOW",
    rule("mkdir mkdirat", "ERRNO", errnoRet=13),
    rule("socket", "ERRNO", (0, "EQ", 40), errnoRet=97),
)


class Drift:
    def running(self, seccomp, annotate=False):
        """The operand for a container that waits for its input to end."""
        bundle = self.bundle(seccomp, "cat")
        if annotate:
            self.scbpf("annotate", bundle)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.container = subprocess.Popen(self.runtime.run_command(bundle), **pipes)
        self.addCleanup(self.container.communicate, timeout=60)
        self.assert_answers()
        pid = json.loads(self.control("state", self.runtime.name).stdout)["pid"]
        return f"pid:{pid}"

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

    def test_foreign_architectures_are_not_drift(self):
        names = ["SCMP_ARCH_" + name for name in ("X86_64", "X86", "X32", "AARCH64", "ARM")]
        plain = profile("ALLOW", PROFILE["syscalls"][0], architectures=names)
        process = self.running({**plain, "architectures": [*names, "SCMP_ARCH_PPC64LE"]})
        self.scbpf("diff", self.write("git.json", plain), process)

    def test_an_allow_list(self):
        seccomp = json.loads(harness.EXAMPLE.read_text())
        process = self.running(bundles.resolve(harness.EXAMPLE))
        print(self.scbpf("diff", harness.EXAMPLE, process, status=None).stdout)
        print(self.scbpf("diff", "--enosys", harness.EXAMPLE, process, status=None).stdout)

    def test_docker(self):
        for n in ("moby", "podman"):
            p = harness.CORPUS / f"profiles/{n}-default-current.json"
            process = self.running(bundles.resolve(p))
            print(self.scbpf("diff", p, process, status=None).stdout)
            print(self.scbpf("diff", "--enosys", p, process, status=None).stdout)
            self.doCleanups()
            self.setUp()
