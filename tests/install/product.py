"""What these suites share: running tools, and what the header and --help say there is."""

import functools
import os
import re
import subprocess

from harness import SCBPF, SOURCE, skip_suite

CC = os.environ["CC"]
CMAKE = os.environ["CMAKE_COMMAND"]
VERSION = os.environ["SCBPF_VERSION"]
SONAME = "libscbpf.so." + VERSION.split(".")[0]
HEADER = re.sub(r"/\*.*?\*/", "", (SOURCE / "include/scbpf.h").read_text(), flags=re.S)
FUNCTIONS = set(re.findall(r"\b(scbpf_\w+)\(", HEADER))


def run(*command, status=0, cwd=None, **variables):
    """Returns what the command printed. Other keywords are added to its environment."""
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if result.returncode != status:
        raise AssertionError(f"{command}: {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout if status == 0 else result.stderr


def prototypes(text):
    return re.findall(r"^\w[\w *]*\bscbpf_\w+\([^;{]*\);", text, re.M)


def skip_if_sanitized():
    if os.environ["SCBPF_SANITIZE"]:
        skip_suite("a build with sanitizers is not what gets installed")


@functools.cache
def help_text(*command):
    return run(*SCBPF, *command, "--help")


def commands():
    found = re.findall(r"^  ([a-z]+)  ", help_text(), re.M)
    assert "compile" in found
    return found


def options(*command):
    """Each is (short or "", long, the name of its value or "")."""
    found = re.findall(r"^  (?:(-\w), |    )(--[\w-]+) ([A-Z]\S*)?", help_text(*command), re.M)
    assert ("-h", "--help", "") in found
    return found
