#!/usr/bin/env python3
"""Measure what a call costs under record, beside strace, and under run --denials, beside run."""

import argparse
import json
import tempfile
from pathlib import Path

from bench import Contender, measure

DENIES_ANOTHER_CALL = {
    "defaultAction": "SCMP_ACT_ALLOW",
    "syscalls": [{"names": ["getsid"], "action": "SCMP_ACT_ERRNO"}],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="CMake's directory")
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--calls", type=int, default=20000)
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()

    scbpf = options.build / "bin/scbpf"
    program = [options.build / "tests/bench/calls", options.calls]
    with tempfile.TemporaryDirectory(prefix="scbpf-") as scratch:
        profile, output = Path(scratch, "profile.json"), Path(scratch, "output")
        profile.write_text(json.dumps(DENIES_ANOTHER_CALL))
        run = [scbpf, "run", "--no-cache", profile]
        launchers = {
            "strace -f": (["strace", "-f", "-o", output], "strace -f"),
            "record": ([scbpf, "record", "-o", output], "strace -f"),
            "run": (run, "run"),
            "run --denials": ([*run, "--denials"], "run"),
        }
        quietly = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh"]
        contenders = [
            Contender("call", name, [*quietly, *words, *program], peer, "ns")
            for name, (words, peer) in launchers.items()
        ]
        rows = measure(contenders, options.runs)
    for row in rows:
        print(f"{row['name']:<14}{row['median']:9.0f} ns{row['ratio']:6.2f} of {row['peer']}")
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
