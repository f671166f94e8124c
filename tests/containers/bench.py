"""Times `crun run` of /bin/true with no filter, with a profile, through a launcher and annotated.

Every crun and every case takes a turn in each round, in a shuffled order. "Added" is the median,
over the rounds, of a case's time less that of "no filter" in the same crun. Intervals are 95%
bootstrap intervals over the rounds. Each crun runs the profile before timing starts, so a crun
that has a cache of its own has it warm. Needs root.
"""

import argparse
import base64
import json
import os
import random
import sys
import time
from pathlib import Path
from statistics import median

import bundles
import drop_in
from harness import SCBPF

WARM_UP_ROUNDS = 5
RESAMPLES = 400
CASES = {
    "no filter": "no linux.seccomp",
    "profile": "linux.seccomp holds the resolved profile",
    "launcher": "the same, through the launcher of scbpf node, with a cache hit",
    "annotated": "the same config.json, profile included, after scbpf annotate",
    "annotate + run": "the same, but each start first runs scbpf annotate, with a cache hit",
}


def spawn(*commands):
    """Times them side by side. Their input, output and error, where crun warns, are /dev/null."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
    environment = dict(os.environ)
    start = time.perf_counter()
    children = [os.posix_spawn(each[0], each, environment, file_actions=quiet) for each in commands]
    statuses = [os.waitpid(child, 0)[1] for child in children]
    elapsed = time.perf_counter() - start
    for command, status in zip(commands, statuses, strict=True):
        if status:
            bundles.output_of(*command)
            sys.exit(f"failed once: {' '.join(command)}")
    return elapsed * 1000


class Bench:
    def __init__(self, profile, programs):
        directory = bundles.enter_private_mounts()
        root = bundles.make_root(directory / "root")
        self.runtimes = [bundles.Runtime(program, directory, root) for program in programs]
        self.launchers = {each: drop_in.make_launcher(each.path) for each in self.runtimes}
        self.config = bundles.configuration(root, ["true"], bundles.resolve(profile))
        self.bundles = {case: bundles.write_bundle(directory / case, self.config) for case in CASES}
        bundles.write_bundle(self.bundles["no filter"], bundles.configuration(root, ["true"]))
        bundles.output_of(*SCBPF, "annotate", self.bundles["annotated"])

    def time_once(self, runtime, case):
        bundle, elapsed = self.bundles[case], 0
        if case == "annotate + run":
            bundles.write_bundle(bundle, self.config)
            elapsed = spawn([*SCBPF, "annotate", str(bundle)])
        program = self.launchers[runtime] if case == "launcher" else runtime.path
        return elapsed + spawn([program, *runtime.run_command(bundle)[1:]])

    def measure(self, runs):
        turns = [(runtime, case) for runtime in self.runtimes for case in CASES]
        shuffler = random.Random(1)
        rounds = [
            {turn: self.time_once(*turn) for turn in shuffler.sample(turns, len(turns))}
            for _ in range(WARM_UP_ROUNDS + runs)
        ]
        drop_in.assert_no_fall_back()
        return rounds[WARM_UP_ROUNDS:]

    def describe(self):
        text = {case: (path / "config.json").read_bytes() for case, path in self.bundles.items()}
        annotation = json.loads(text["annotated"])["annotations"][bundles.ANNOTATION]
        return {
            "instructions": len(base64.b64decode(annotation)) // 8,
            "bundles": {
                case: {"holds": CASES[case], "config_bytes": len(text[case])} for case in CASES
            },
        }


def added(rounds, runtime, case):
    return median(times[runtime, case] - times[runtime, "no filter"] for times in rounds)


def estimate(rounds, statistic):
    """The statistic, and the ends of its interval."""
    chooser = random.Random(1)
    values = sorted(statistic(chooser.choices(rounds, k=len(rounds))) for _ in range(RESAMPLES))
    tail = RESAMPLES // 40
    return {"value": statistic(rounds), "low": values[tail], "high": values[-1 - tail]}


def summarise_case(rounds, runtime, case, first):
    def extra(sample):
        return added(sample, runtime, case)

    def fraction(baseline):
        return estimate(rounds, lambda sample: extra(sample) / added(sample, baseline, "profile"))

    result = {"median_ms": median(times[runtime, case] for times in rounds)}
    if case != "no filter":
        result["added_ms"] = estimate(rounds, extra)
    if case not in ("no filter", "profile"):
        result["fraction_of_profile"] = fraction(runtime)
    if case == "profile" and runtime != first:
        result["fraction_of_first_crun"] = fraction(first)
    return result


def summarise(rounds, runtime, first):
    return {
        "path": runtime.path,
        "version": bundles.output_of(runtime.path, "--version").splitlines()[0],
        "own_cache": any(runtime.state.glob(".cache/seccomp/*")),
        "cases": {case: summarise_case(rounds, runtime, case, first) for case in CASES},
    }


def interval(figure):
    return "{value:.2f} ({low:.2f} to {high:.2f})".format(**figure) if figure else ""


def print_text(report):
    def row(*cells):
        print("  {:16}{:>9}  {:26}{}".format(*cells).rstrip())

    print("{profile}: {instructions} instructions from scbpf, {runs} runs".format(**report))
    for case, bundle in report["bundles"].items():
        print(f"  {case:16}{bundle['config_bytes']:9} bytes: {bundle['holds']}")
    for crun in report["cruns"]:
        cache = "its own cache is warm" if crun["own_cache"] else "no cache of its own"
        print(f"\n{crun['path']}: {crun['version']}, {cache}")
        row("", "median ms", "added ms", "fraction of what the profile adds")
        for case, result in crun["cases"].items():
            figures = map(result.get, ("added_ms", "fraction_of_profile"))
            row(case, f"{result['median_ms']:.2f}", *map(interval, figures))
        if relative := crun["cases"]["profile"].get("fraction_of_first_crun"):
            print(f"  the profile adds {interval(relative)} of what it adds to the first crun")


def main():
    parser = argparse.ArgumentParser(
        "scbpf-bench-containers",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("profile", type=Path, help="an OCI, Docker or Podman profile")
    parser.add_argument("--crun", action="append", metavar="PATH", help="repeatable; default: crun")
    parser.add_argument("--runs", type=int, default=300, help="rounds to time (default: 300)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if options.runs < 1 or not options.profile.is_file():
        parser.error("expected a profile's file, and at least one run")
    try:
        bench = Bench(options.profile, options.crun or ["crun"])
        rounds = bench.measure(options.runs)
    except bundles.Unavailable as reason:
        sys.exit(f"containers cannot start: {reason}")
    report = {"profile": str(options.profile), "runs": options.runs, **bench.describe()}
    report["cruns"] = [summarise(rounds, each, bench.runtimes[0]) for each in bench.runtimes]
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        print_text(report)


if __name__ == "__main__":
    main()
