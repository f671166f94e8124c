#!/usr/bin/env python3
"""Measure what engine checked adds to a miss of engine direct, on large rule sets."""

import argparse
import json
import statistics
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import output

ENGINES = ("direct", "checked")


@dataclass
class Row:
    name: str
    direct: float  # milliseconds of CPU time
    checked: float
    outcome: str  # of checked: compiled, fallback or refused

    @property
    def added(self) -> float:
        return self.checked - self.direct


def measure(probe: Path, profile: Path, abi: str, runs: int) -> Row:
    """The engines take turns, each sample in a fresh process."""
    samples: dict[str, list[float]] = {engine: [] for engine in ENGINES}
    outcomes = {}
    for _ in range(runs):
        for engine in ENGINES:
            nanoseconds, outcomes[engine] = output(probe, "miss", profile, abi, engine).split()
            samples[engine].append(float(nanoseconds) / 1e6)
    direct, checked = (statistics.median(samples[engine]) for engine in ENGINES)
    return Row(profile.name, direct, checked, outcomes["checked"].decode())


def measure_shape(probe: Path, seed: int, runs: int) -> Row:
    with tempfile.TemporaryDirectory(prefix="scbpf-") as scratch:
        profile = Path(scratch) / f"shape {seed}"
        profile.write_bytes(output(probe, "shape", seed))
        target = json.loads(profile.read_text())["architectures"][0]
        return measure(probe, profile, target.removeprefix("SCMP_ARCH_").lower(), runs)


def print_rows(rows: list[Row]) -> None:
    print(f"  {'':<32}{'direct':>9}{'checked':>9}{'added':>9}")
    for row in rows:
        times = "".join(f"{time:>9.1f}" for time in (row.direct, row.checked, row.added))
        print(f"  {row.name:<32}{times} ms  {row.outcome}")


def print_shapes(rows: list[Row]) -> None:
    for outcome in sorted({row.outcome for row in rows}):
        alike = sorted((row for row in rows if row.outcome == outcome), key=lambda row: -row.added)
        median = statistics.median(row.added for row in alike)
        print(
            f"\n{len(alike)} shapes, {outcome}: checked adds {median:.1f} ms at the median; most:"
        )
        print_rows(alike[:5])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", type=Path, nargs="*", help="compiled for x86_64")
    parser.add_argument("--build", type=Path, default=Path("build"), help="CMake's directory")
    parser.add_argument("--shapes", type=int, default=500, help="how many seeded shapes")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()

    probe = options.build / "tests/bench/probe_cpu"
    profiles = [measure(probe, path, "x86_64", options.runs) for path in options.profiles]
    shapes = [measure_shape(probe, seed, options.runs) for seed in range(options.shapes)]
    print_rows(profiles)
    print_shapes(shapes)
    if options.json:
        rows = [asdict(row) for row in profiles + shapes]
        options.json.write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    main()
