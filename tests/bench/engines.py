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
    outcome = (
        outcomes["checked"].decode() if outcomes["checked"] == outcomes["direct"] else "fallback"
    )
    return Row(profile.name, direct, checked, outcome)


def write_shape(probe: Path, seed: int, folder: Path) -> tuple[Path, str]:
    """Gives the profile, and the ABI to compile it for."""
    profile = folder / f"shape {seed}"
    profile.write_bytes(output(probe, "shape", seed))
    target = json.loads(profile.read_text())["architectures"][0]
    return profile, target.removeprefix("SCMP_ARCH_").lower()


def print_estimates(program: Path, inputs: list[tuple[Path, str]]) -> None:
    lines = [output(program, *each).split() for each in inputs]
    times = [(float(line[0]) / 1e6, float(line[1]) / 1e6) for line in lines if line]
    for floor in (1, 10, 100, 1000):
        ratios = sorted(real / guess for guess, real in times if max(guess, real) >= floor)
        if ratios:
            print(
                f"libseccomp's time over its estimate, {len(ratios)} inputs from {floor} ms: "
                f"{ratios[0]:.2f} to {ratios[-1]:.2f}, median {statistics.median(ratios):.2f}"
            )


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
    parser.add_argument("--estimates", action="store_true", help="judge the estimate instead")
    options = parser.parse_args()

    probe = options.build / "tests/bench/probe_cpu"
    with tempfile.TemporaryDirectory(prefix="scbpf-") as scratch:
        inputs = [(path, "x86_64") for path in options.profiles]
        inputs += [write_shape(probe, seed, Path(scratch)) for seed in range(options.shapes)]
        if options.estimates:
            print_estimates(probe.with_name("estimate"), inputs)
            return
        rows = [measure(probe, profile, abi, options.runs) for profile, abi in inputs]
    print_rows(rows[: len(options.profiles)])
    print_shapes(rows[len(options.profiles) :])
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")


if __name__ == "__main__":
    main()
