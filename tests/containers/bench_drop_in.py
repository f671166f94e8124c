"""Times whole container starts of the system's own runtimes, with libseccomp and with the drop-in.

Each job runs with no filter, with the profile, and with the profile under the drop-in. All take a
turn in each round, in a shuffled order. "Added" is the median, over the rounds, of a case's time
less that with no filter. Intervals are 95% bootstrap intervals over the rounds. Needs root.
"""

import argparse
import contextlib
import json
import random
import sys
from pathlib import Path
from statistics import median

import bundles
import drop_in
from bench import added, estimate, spawn

WARM_UP_ROUNDS = 2
AT_ONCE = 50
CASES = ("no filter", "libseccomp", "drop-in")
# For each job, by how much its rounds are fewer than --runs.
JOBS = {
    "crun run": 1,
    "runc run": 1,
    "runc exec": 1,
    "podman run": 4,
    f"crun run, {AT_ONCE} at once": 10,
    f"runc run, {AT_ONCE} at once": 10,
}


class Bench:
    def __init__(self, profile):
        self.dir = bundles.enter_private_mounts()
        self.root = bundles.make_root(self.dir / "root")
        self.seccomp = bundles.resolve(profile)
        self.switch = drop_in.Switch()

    def bundle(self, name, command, seccomp):
        config = bundles.configuration(self.root, command, seccomp)
        return bundles.write_bundle(self.dir / name, config)

    def commands(self, job, seccomp, cleanup):
        """What to start side by side."""
        program, verb = job.split(",")[0].split()
        name = f"{program}-{'filtered' if seccomp else 'plain'}"
        if program == "podman":
            profile = self.dir / "profile.json"
            profile.write_text(json.dumps(self.seccomp))
            podman = drop_in.Podman(self.dir, self.root)
            return [podman.run_command(profile if seccomp else "unconfined", "true")]
        runtime = bundles.Runtime(program, self.dir, self.root)
        container = f"{runtime.name}-{name}"
        if verb == "exec":
            bundle = self.bundle(name, drop_in.WAITING, seccomp)
            cleanup.enter_context(drop_in.running(runtime, bundle, container))
            return [runtime.command("exec", container, "true")]
        bundle = self.bundle(name, ["true"], seccomp)
        return [
            runtime.command("run", "--bundle", bundle, f"{container}-{number}")
            for number in range(AT_ONCE if job.endswith("at once") else 1)
        ]

    def measure(self, job, runs):
        with contextlib.ExitStack() as cleanup:
            plain, filtered = (self.commands(job, each, cleanup) for each in (None, self.seccomp))

            def time_once(case):
                # Unmounting leaves work to the kernel, so every case follows one.
                with self.switch.on():
                    pass
                with self.switch.on() if case == "drop-in" else contextlib.nullcontext():
                    return spawn(*(plain if case == "no filter" else filtered))

            shuffler = random.Random(1)
            rounds = [
                {(job, case): time_once(case) for case in shuffler.sample(CASES, len(CASES))}
                for _ in range(WARM_UP_ROUNDS + runs)
            ]
        return rounds[WARM_UP_ROUNDS:]


def summarise(job, rounds):
    def whole(sample, case):
        return median(times[job, case] for times in sample)

    def fraction(figure):
        return estimate(rounds, lambda each: figure(each, "drop-in") / figure(each, "libseccomp"))

    return {
        "job": job,
        "rounds": len(rounds),
        "median_ms": {case: whole(rounds, case) for case in CASES},
        "added_ms": {case: added(rounds, job, case) for case in CASES[1:]},
        "fraction_of_whole": fraction(whole),
        "fraction_of_added": fraction(lambda sample, case: added(sample, job, case)),
    }


def print_text(report):
    def interval(figure):
        return "{value:.2f} ({low:.2f} to {high:.2f})".format(**figure)

    def row(*cells):
        print("{:22}{:>7}{:>11}{:>12}{:>9}  {:24}{}".format(*cells).rstrip())

    print(f"{report['profile']}; median ms, and the drop-in's as fractions of libseccomp's")
    row("", "rounds", *CASES, "whole", "added")
    for each in report["jobs"]:
        medians = (f"{each['median_ms'][case]:.2f}" for case in CASES)
        fractions = interval(each["fraction_of_whole"]), interval(each["fraction_of_added"])
        row(each["job"], each["rounds"], *medians, *fractions)


def main():
    parser = argparse.ArgumentParser(
        "scbpf-bench-drop-in",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("profile", type=Path, help="an OCI, Docker or Podman profile")
    parser.add_argument("--job", action="append", choices=JOBS, help="repeatable; default: all")
    parser.add_argument(
        "--runs", type=int, default=200, help="rounds to time, fewer of slow jobs (default: 200)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if options.runs < 1 or not options.profile.is_file():
        parser.error("expected a profile's file, and at least one run")
    try:
        bench = Bench(options.profile)
        jobs = [
            summarise(job, bench.measure(job, max(1, options.runs // JOBS[job])))
            for job in options.job or JOBS
        ]
    except bundles.Unavailable as reason:
        sys.exit(f"containers cannot start: {reason}")
    report = {"profile": str(options.profile), "jobs": jobs}
    if options.json:
        print(json.dumps(report, indent=2))
    else:
        print_text(report)


if __name__ == "__main__":
    main()
