#!/usr/bin/env python3
"""Measure a miss of the default engine and of engine libseccomp, on large rule sets."""

import argparse
import json
import statistics
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import output

ENGINES = ("checked", "libseccomp")


@dataclass
class Row:
    name: str
    ms: dict[str, float]  # CPU time, by engine
    outcomes: dict[str, str]  # compiled or refused, by engine


def measure(probe: Path, profile: Path, abi: str, runs: int) -> Row:
    """The engines take turns, each sample in a fresh process."""
    samples: dict[str, list[float]] = {engine: [] for engine in ENGINES}
    outcomes = {}
    for _ in range(runs):
        for engine in ENGINES:
            line = output(probe, "miss", profile, abi, engine).decode()
            nanoseconds, outcomes[engine] = line.split()
            samples[engine].append(float(nanoseconds) / 1e6)
    return Row(profile.name, {e: statistics.median(samples[e]) for e in ENGINES}, outcomes)


def write_shape(probe: Path, seed: int, folder: Path) -> tuple[Path, str]:
    """Gives the profile, and the ABI to compile it for."""
    profile = folder / f"shape {seed}"
    profile.write_bytes(output(probe, "shape", seed))
    target = json.loads(profile.read_text())["architectures"][0]
    return profile, target.removeprefix("SCMP_ARCH_").lower()


def print_rows(rows: list[Row]) -> None:
    print(f"{'':<32}" + "".join(f"{engine:>22}" for engine in ENGINES))
    for row in rows:
        cells = (f"{row.ms[engine]:>10.1f} ms {row.outcomes[engine]:<8}" for engine in ENGINES)
        print(f"{row.name:<32}" + "".join(cells))


def print_shapes(rows: list[Row]) -> None:
    for engine in ENGINES:
        compiled = sum(row.outcomes[engine] == "compiled" for row in rows)
        times = [(row.ms[engine], row.name) for row in rows]
        median = statistics.median(ms for ms, _ in times)
        most, slowest = max(times)
        print(
            f"{engine} compiles {compiled} of {len(rows)} shapes: {median:.1f} ms at the median, "
            f"and {most:.0f} ms for {slowest}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", type=Path, nargs="*", help="compiled for x86_64")
    parser.add_argument("--build", type=Path, default=Path("build"), help="CMake's directory")
    parser.add_argument("--shapes", type=int, default=500, help="how many seeded shapes")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()

    probe = options.build / "tests/bench/probe_cpu"
    with tempfile.TemporaryDirectory(prefix="scbpf-") as scratch:
        inputs = [(path, "x86_64") for path in options.profiles]
        inputs += [write_shape(probe, seed, Path(scratch)) for seed in range(options.shapes)]
        rows = [measure(probe, profile, abi, options.runs) for profile, abi in inputs]
    print_rows(rows[: len(options.profiles)])
    if options.shapes:
        print_shapes(rows[len(options.profiles) :])
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")


if __name__ == "__main__":
    main()
