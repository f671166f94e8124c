"""Follows the guide's sections on audit, merge and fix word for word."""

import os
import platform
import re
import subprocess
from pathlib import Path

from harness import EXAMPLE, SCBPF, SOURCE, Case, main, skip_suite

GUIDE = (SOURCE / "docs/writing-profiles.md").read_text()


class Guide(Case):
    def shell(self, script):
        path = f"{Path(SCBPF[-1]).parent}:{os.environ['PATH']}"
        return subprocess.run(
            ["sh", "-ec", script],
            cwd=self.dir,
            env={**os.environ, "PATH": path, "LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def test_audit(self):
        self.follow("From an audit finding to a checked fix", 4)

    def test_merge_and_fix(self):
        self.write("old.json", EXAMPLE.read_text())
        self.follow("Let scbpf make the edit", 2)

    def follow(self, heading, least_blocks):
        section = GUIDE.partition(f"## {heading}")[2].partition("\n## ")[0]
        blocks = re.findall(r"^```(sh|console)\n(.*?)^```", section, re.M | re.S)
        self.assertGreaterEqual(len(blocks), least_blocks)
        for kind, text in blocks:
            steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
            for command, output in steps if kind == "console" else [(text, "")]:
                result = self.shell(command)
                self.assertEqual(result.stdout, output, command)
                self.assertTrue(output or result.returncode == 0, command)


if platform.machine() != "x86_64":
    skip_suite("the guide shows the output on x86_64")
main()
