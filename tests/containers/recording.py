"""What the suites of record and of run --denials share."""

import contextlib
import json
import select
import subprocess
from pathlib import Path

import harness
from harness import BUILD, SCBPF

SUBJECT = BUILD / "tests/containers/container_subject"
PATIENCE = 60


def read_line(stream):
    """From an unbuffered pipe."""
    assert select.select([stream], [], [], PATIENCE)[0], "no line came"
    return stream.readline().decode()


def read_until(stream, text):
    lines = ""
    while text not in lines:
        line = read_line(stream)
        assert line, f"{text!r} never came after {lines!r}"
        lines += line
    return lines


def state_of(pid):
    """As in ps, or "" for a process that is gone."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    return ""


class RecordingCase(harness.Case):
    def spawn(self, *command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        words = list(map(str, command))
        process = subprocess.Popen(words, bufsize=0, cwd=self.dir, **pipes | options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_scbpf(self, *words, **options):
        return self.spawn(*SCBPF, *words, **options)

    def recorded(self, name="p.json"):
        return json.loads((self.dir / name).read_text())

    def allowed(self, name="p.json"):
        rules = self.recorded(name)["syscalls"]
        return {n for rule in rules if rule["action"] == "SCMP_ACT_ALLOW" for n in rule["names"]}

    def assert_clean(self, name="p.json", *more):
        result = self.scbpf("check", "--strict", "--for", "crun,runc", name, *more)
        self.assertEqual(result.stderr, "")
