#!/usr/bin/env python3
"""Measure check and audit on folders of more and more profiles, no two of them alike."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from commands import sample

# Each row's words, and the kind of file that it reads.
JOBS = {
    "check": (["check"], "json"),
    "check, YAML": (["check"], "yaml"),
    "check --format sarif": (["check", "--format", "sarif"], "json"),
    "check --json": (["check", "--json"], "json"),
    "audit": (["audit"], "json"),
}


def vary(flat: dict, seed: int) -> dict:
    """Leaves out a tenth of the names, and misspells one so that there is a line to find."""
    chance = random.Random(seed)
    rules = [
        rule | {"names": [n for n in rule["names"] if chance.random() > 0.1] or rule["names"]}
        for rule in flat["syscalls"]
    ]
    rules[0]["names"] = [*rules[0]["names"], "opneat"]
    return flat | {"syscalls": rules}


def as_resource(profile: dict, name: str) -> str:
    lines = ["kind: SeccompProfile", f"metadata: {{name: {name}}}", "spec:"]
    lines += [f"  {k}: {json.dumps(v)}" for k, v in profile.items() if k != "syscalls"]
    lines.append("  syscalls:")
    for rule in profile["syscalls"]:
        lines += ["    - names:", *(f"        - {each}" for each in rule["names"])]
        lines += [f"      {k}: {json.dumps(v)}" for k, v in rule.items() if k != "names"]
    return "\n".join(lines) + "\n"


def fill(folder: Path, flat: dict, count: int) -> None:
    for kind in "json", "yaml":
        (folder / kind).mkdir(parents=True)
    for i in range(count):
        profile = vary(flat, i)
        (folder / f"json/{i}.json").write_text(json.dumps(profile, indent=2))
        (folder / f"yaml/{i}.yaml").write_text(as_resource(profile, f"app-{i}"))


def real_ms(meter: Path, command: list[str]) -> float:
    start = time.perf_counter()
    sample(meter, command)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile")
    parser.add_argument("--build", type=Path, default=Path("build"), help="CMake's directory")
    parser.add_argument("--counts", type=int, nargs="+", default=[125, 500, 2000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()

    scbpf, meter = str(options.build / "bin/scbpf"), options.build / "tests/bench/peak"
    flat = json.loads(subprocess.check_output([scbpf, "flatten", options.profile]))
    rows: dict[str, dict[int, float]] = {job: {} for job in JOBS}
    with tempfile.TemporaryDirectory() as scratch:
        for count in options.counts:
            folder = Path(scratch) / str(count)
            fill(folder, flat, count)
            # A refusal would be quick, and so pass for a good time.
            subprocess.run([scbpf, "check", folder], capture_output=True, check=True)
            for job, (words, kind) in JOBS.items():
                command = [scbpf, *words, str(folder / kind)]
                times = [real_ms(meter, command) for _ in range(options.runs)]
                rows[job][count] = statistics.median(times)
    for job, row in rows.items():
        first = row[options.counts[0]]
        cells = (f"{count}: {ms:.0f} ms, x{ms / first:.1f}" for count, ms in row.items())
        print(f"{job:<30}" + "".join(f"{cell:<26}" for cell in cells))
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
