"""What every Python suite shares. CTest sets the environment: see tests/CMakeLists.txt."""

import importlib
import json
import os
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SCBPF_BUILD_DIR"])
CORPUS = Path(os.environ["SCBPF_CORPUS"])
SCBPF = [*os.environ.get("SCBPF_EMULATOR", "").split(), os.environ["SCBPF"]]
EXAMPLE = SOURCE / "docs/examples/profile.json"


def rule(names, action, *args, **more):
    """Each of args is (index, operator, value) or (index, operator, value, valueTwo)."""
    keys = ("index", "op", "value", "valueTwo")
    args = [dict(zip(keys, (i, "SCMP_CMP_" + op, *rest), strict=False)) for i, op, *rest in args]
    return {"names": names.split(), "action": "SCMP_ACT_" + action, "args": args, **more}


def profile(default, *rules, **more):
    return {"defaultAction": "SCMP_ACT_" + default, "syscalls": list(rules), **more}


def program(*instructions, order="<"):
    return b"".join(struct.pack(order + "HBBI", *each) for each in instructions)


class Case(unittest.TestCase):
    """Each test has a scratch directory, self.dir."""

    maxDiff = None

    def setUp(self):
        os.umask(0o022)
        scratch = tempfile.TemporaryDirectory(prefix="scbpf-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes, text or else JSON."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content, indent=2)
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def scbpf(self, *words, status=0, text=True, **options):
        """Runs the command in self.dir and checks its exit status, unless that is None."""
        command = [*SCBPF, *map(str, words)]
        result = subprocess.run(
            command, capture_output=True, text=text, cwd=self.dir, timeout=120, **options
        )
        if status is not None:
            self.assertEqual(result.returncode, status, f"{words}: {result.stderr}")
        return result

    def json(self, command, *words, **options):
        return json.loads(self.scbpf(command, "--json", *words, **options).stdout)


def skip_suite(*reasons):
    for reason in reasons:
        print(f"skipped: {reason}")
    sys.exit(77)


def import_oracle():
    if not (CORPUS / "oracle/oracle.py").exists():
        skip_suite(f"there is no corpus at {CORPUS}")
    sys.path.insert(0, str(CORPUS / "oracle"))
    return importlib.import_module("oracle")


def main():
    """A suite passes only if all of its tests ran."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        sys.exit(1)
    if result.skipped:
        skip_suite(*sorted({reason for _, reason in result.skipped}))
