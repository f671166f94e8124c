"""Follows the guide's audit section word for word."""

import os
import platform
import re
import subprocess
from pathlib import Path

from harness import SCBPF, SOURCE, Case, main, skip_suite

GUIDE = (SOURCE / "docs/writing-profiles.md").read_text()
SECTION = GUIDE.partition("## From an audit finding to a checked fix")[2].partition("\n## ")[0]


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

    def test_every_command_prints_what_the_guide_shows(self):
        blocks = re.findall(r"^```(sh|console)\n(.*?)^```", SECTION, re.M | re.S)
        self.assertGreater(len(blocks), 3)
        for kind, text in blocks:
            steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
            for command, output in steps if kind == "console" else [(text, "")]:
                result = self.shell(command)
                self.assertEqual(result.stdout, output, command)
                self.assertTrue(output or result.returncode == 0, command)


if platform.machine() != "x86_64":
    skip_suite("the guide shows the output on x86_64")
main()
