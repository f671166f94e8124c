"""audit's table of the C libraries' calls, against this machine's glibc and musl."""

import platform
import shutil
import subprocess
from pathlib import Path

from harness import SCBPF, main, profile, rule, skip_suite
from libc_traces import OPTIONS, TraceCase, read_jobs

HERE = Path(__file__).parent
ABI = platform.machine()
LIBC, VERSION = platform.libc_ver()


class Libc(TraceCase):
    def build(self, compiler, name):
        program = self.dir / f"{name}-{compiler}"
        # A stage of CI points these at libraries of its own.
        environment = {"PATH": "/usr/bin:/bin"}
        subprocess.run(
            [compiler, *OPTIONS, "-o", program, HERE / f"{name}.c"], check=True, env=environment
        )
        return program

    def trace(self, *command):
        command = [self.tracer, *command]
        return read_jobs(ABI, subprocess.check_output(command, text=True, timeout=60, env={}))

    def setUp(self):
        super().setUp()
        self.tracer = self.build("gcc", "trace")

    def test_the_table_has_what_the_libraries_call_and_no_more(self):
        glibc, musl = (self.trace(self.build(each, "jobs")) for each in ("gcc", "musl-gcc"))
        self.check_traces(ABI, glibc, musl, int(VERSION.split(".")[1]))

    def test_an_errno_at_the_start_is_a_finding_just_where_the_program_fails(self):
        program = self.build("gcc", "jobs")
        names = sorted({name for name, _ in self.trace(program)[0].calls})
        documents = [profile("ALLOW", rule(name, "ERRNO")) for name in names]
        findings = self.findings(ABI, documents, "startup-call")
        self.assertTrue(any(findings) and not all(findings))
        for index, name in enumerate(names):
            result = self.scbpf("run", f"{index}.json", "--", program, "start", status=None)
            self.assertEqual(result.returncode != 0, bool(findings[index]), name)


if LIBC != "glibc" or len(SCBPF) > 1 or not shutil.which("musl-gcc"):
    skip_suite("this takes glibc, musl-gcc and no emulator")
main()
