"""No command writes over an input, whatever either is called."""

import os
import subprocess

import harness
from harness import profile, rule

RESOURCE = """kind: SeccompProfile
metadata: {name: %s}
spec: {defaultAction: SCMP_ACT_LOG, %s}
"""
RECORD = "type=SECCOMP msg=audit(1.0:1): arch=c000003e syscall=0 compat=0 code=0x0\n"


class Overwrite(harness.Case):
    def setUp(self):
        super().setUp()
        self.path = self.write("in/p.json", profile("ALLOW", rule("mkdri", "ERRNO")))

    def refused(self, path, *words, status=2, **streams):
        """Each of `streams` is a mode in which the file is opened for it."""
        before = path.read_bytes()
        files = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        for name, mode in streams.items():
            files[name] = path.open(mode)
            self.addCleanup(files[name].close)
        command = [*harness.SCBPF, *map(str, words)]
        result = subprocess.run(command, cwd=self.dir, text=True, timeout=120, **files)
        self.assertEqual((result.returncode, path.read_bytes()), (status, before), words)
        if "stderr" not in streams:
            self.assertIn("is both an input and the output", result.stderr)

    def test_every_name_of_the_operand(self):
        (self.dir / "soft").symlink_to(self.path)
        os.link(self.path, self.dir / "hard")
        names = "in/p.json", "in/../in/p.json", "soft", "hard", "/dev/stdin", "/proc/self/fd/0"
        for command in "compile", "flatten":
            for name in names:
                self.refused(self.path, command, "in/p.json", "-o", name, stdin="r")
                self.refused(self.path, command, name, "-o", "in/p.json", stdin="r")
            self.refused(self.path, command, "-", "-o", "in/p.json", stdin="r")

    def test_bases(self):
        base = self.write("bases/deep/base.yaml", RESOURCE % ("base", ""))
        self.write("app.yaml", RESOURCE % ("app", "baseProfileName: base"))
        for command in "compile", "flatten":
            for bases in base, "bases":
                self.refused(base, command, "app.yaml", "--base", bases, "-o", base)
            self.scbpf(command, "app.yaml", "--base", "bases", "-o", "bases/out")

    def test_standard_streams(self):
        for words in (
            ("compile", self.path, "-o", "-"),
            ("compile", self.path, "-o", "/dev/stdout"),
            ("flatten", self.path),
            ("check", "--format", "sarif", "in"),
            ("audit", "--json", "in"),
            ("warm", "in", "--system-dir", "store"),
            ("annotate", self.path),
            ("explain", self.path, "read"),
            ("diff", harness.EXAMPLE, self.path),
            ("disasm", self.path),
        ):
            self.refused(self.path, *words, stdout="r+")
            self.refused(self.path, *words, stdout="a", stderr="a")
        self.refused(self.path, "check", self.path, stderr="r+")
        self.refused(self.path, "run", self.path, "echo", status=125, stdout="r+")

    def test_logs_and_lists(self):
        log, names = self.write("audit.log", RECORD), self.write("names", "read\n")
        self.refused(log, "explain", self.path, "--record", "-", stdin="r", stdout="r+")
        self.refused(names, "resolve", "-", stdin="r", stdout="r+")

    def test_warm_does_not_replace_a_profile_that_is_named_like_a_shard(self):
        self.scbpf("warm", self.path, "--system-dir", "store")
        shard = next(self.dir.glob("store/*/*.mdb"))
        shard.unlink()
        shard.write_bytes(self.path.read_bytes())
        self.scbpf("warm", shard, "--system-dir", "store", status=1)
        self.assertEqual(shard.read_bytes(), self.path.read_bytes())

    def test_a_new_report_may_lie_among_the_inputs(self):
        with (self.dir / "in/report.yaml").open("w") as report:
            command = [*harness.SCBPF, "check", "--json", self.dir / "in"]
            self.assertEqual(subprocess.run(command, stdout=report, timeout=120).returncode, 0)
        self.assertIn("unknown-syscall", (self.dir / "in/report.yaml").read_text())


harness.main()
