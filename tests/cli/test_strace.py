"""explain --record on what the real strace writes."""

import shutil
import subprocess

import harness
from harness import profile, rule


class Strace(harness.Case):
    def test_the_stopped_call_is_found_under_any_options(self):
        command = [*harness.SCBPF, "run", "p.json", "--", "uname"]
        for action, logged in ("TRAP", "TRAP"), ("KILL_PROCESS", "KILL"):
            self.write("p.json", profile("ALLOW", rule("uname", action)))
            for options in [], ["-f", "-tt", "-T"], ["-f", "-Y", "-r", "-i", "-n"], ["-Xraw", "-C"]:
                log = subprocess.run(
                    ["strace", *options, *command], capture_output=True, text=True, cwd=self.dir
                ).stderr
                (found,) = self.json("explain", "p.json", "--record", "-", input=log)["records"]
                self.assertEqual(
                    [found[key] for key in ("syscall", "logged", "count", "verdict")],
                    ["uname", logged, 1, action],
                    options,
                )


if not shutil.which("strace"):
    harness.skip_suite("strace is not installed")
harness.main()
