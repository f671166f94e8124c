#!/usr/bin/env python3
"""Measure the commands that answer questions about a profile: whole processes, beside check."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path


def sample(meter: Path, command: list[str]) -> tuple[float, float]:
    """CPU time in ms, and peak resident size in MiB."""
    microseconds, kibibytes = map(int, subprocess.check_output([meter, *command]).split())
    return microseconds / 1000, kibibytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile")
    parser.add_argument("other", help="the profile that diff compares it with")
    parser.add_argument("--build", type=Path, default=Path("build"), help="CMake's directory")
    parser.add_argument("--runs", type=int, default=51)
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()

    operands = {
        "check": [options.profile],
        "check --for": ["docker,runc", options.profile],
        "audit": [options.profile],
        "explain": [options.profile, "socket", "40"],
        "diff": [options.profile, options.other],
        "disasm": [options.profile],
    }
    scbpf = str(options.build / "bin/scbpf")
    commands = {name: [scbpf, *name.split(), *more] for name, more in operands.items()}
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(options.runs):
        for name, command in commands.items():
            samples[name].append(sample(options.build / "tests/bench/peak", command))
    medians = {name: statistics.median(ms for ms, _ in samples[name]) for name in commands}
    rows = {}
    for name, median in medians.items():
        ratio = median / medians["check"]
        peak = max(size for _, size in samples[name])
        rows[name] = {"ms": median, "ratio": ratio, "MiB": peak}
        print(f"{name:<12}{median:7.1f} ms{ratio:6.2f} of check{peak:7.1f} MiB")
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
