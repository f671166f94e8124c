"""Follows a guide word for word, in one shell, and compares what each command prints."""

import os
import re
import subprocess

from harness import BUILD, SOURCE, Case

MARK = "--- exit status"


def steps_of(text):
    """Each is (commands, the output shown). A block of sh is one step that prints nothing."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", text, re.M | re.S):
        if kind == "sh":
            yield block, ""
        else:
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


class GuideCase(Case):
    def follow(self, text):
        """Starts in a stand-in for the repository's root. In output, ... is any part of a line."""
        (self.dir / "docs").symlink_to(SOURCE / "docs")
        (self.dir / "build").symlink_to(BUILD)
        steps = list(steps_of(text))
        self.assertGreater(len(steps), 5)
        printed = subprocess.run(
            ["bash", "-c", "".join(f"{commands}\necho {MARK} $?\n" for commands, _ in steps)],
            cwd=self.dir,
            env=os.environ | {"LC_ALL": "C", "TMPDIR": str(self.dir)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout
        results = re.findall(rf"(.*?){MARK} (\d+)\n", printed, re.S)
        for (commands, shown), (output, status) in zip(steps, results, strict=True):
            pattern = re.escape(shown).replace(re.escape("..."), ".*")
            self.assertTrue(re.fullmatch(pattern, output), f"{commands}\n{output}")
            self.assertTrue(shown or status == "0", commands)
