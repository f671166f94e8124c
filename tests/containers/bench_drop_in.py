"""Times whole container starts of the system's own runtimes, before and after the switch.

Each job runs with no filter, with the profile under libseccomp, with it through a launcher of
`scbpf node`, and with the drop-in as the machine's libseccomp. All take a turn in each round, in a
shuffled order. "Added" is the median, over the rounds, of a case's time less that with no filter
and no launcher. Intervals are 95% bootstrap intervals over the rounds. Needs root.
"""

import argparse
import contextlib
import json
import os
import random
import sys
from pathlib import Path
from statistics import median

import bundles
import drop_in
from bench import added, estimate, interval, spawn

WARM_UP_ROUNDS = 2
AT_ONCE = 50
SWITCHES = ("launcher", "drop-in")
CASES = ("no filter", "libseccomp", *SWITCHES)
# For each job, by how much its rounds are fewer than --runs.
JOBS = {
    "crun run": 1,
    "runc run": 1,
    "runc exec": 1,
    "ctr run": 2,
    "ctr exec": 2,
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
        self.stock = {name: bundles.program_path(name) for name in ("crun", "runc")}
        self.launchers = {name: drop_in.make_launcher(path) for name, path in self.stock.items()}

    def bundle(self, name, command, seccomp):
        config = bundles.configuration(self.root, command, seccomp)
        return bundles.write_bundle(self.dir / name, config)

    def podman_command(self, runtime, seccomp):
        profile = self.dir / "profile.json"
        profile.write_text(json.dumps(self.seccomp))
        podman = drop_in.Podman(self.dir, self.root, runtime)
        return podman.run_command(profile if seccomp else "unconfined", "true")

    def ctr_command(self, verb, runtime, seccomp, name, cleanup):
        bundle = self.bundle(name, drop_in.WAITING if verb == "exec" else ["true"], seccomp)
        spec = str(bundle / "config.json")
        run = [self.ctr, "run", "--rm", "--runc-binary", runtime, "--config", spec, name]
        if verb == "run":
            return run
        cleanup.enter_context(drop_in.started(run))
        return [self.ctr, "tasks", "exec", "--exec-id", "timed", name, "true"]

    def commands(self, job, case, cleanup):
        """What to start side by side."""
        program, verb = job.split(",")[0].split()
        runtimes = self.launchers if case == "launcher" else self.stock
        seccomp = None if case == "no filter" else self.seccomp
        name = f"scbpf-{os.getpid()}-{CASES.index(case)}"
        if program == "podman":
            return [self.podman_command(runtimes["crun"], seccomp)]
        if program == "ctr":
            return [self.ctr_command(verb, runtimes["runc"], seccomp, name, cleanup)]
        runtime = bundles.Runtime(runtimes[program], self.dir, self.root)
        if verb == "exec":
            bundle = self.bundle(name, drop_in.WAITING, seccomp)
            cleanup.enter_context(drop_in.running(runtime, bundle, name))
            return [runtime.command("exec", name, "true")]
        bundle = self.bundle(name, ["true"], seccomp)
        return [
            runtime.command("run", "--bundle", bundle, f"{name}-{number}")
            for number in range(AT_ONCE if job.endswith("at once") else 1)
        ]

    def measure(self, job, runs):
        with contextlib.ExitStack() as cleanup:
            if job.startswith("ctr"):
                self.ctr = cleanup.enter_context(drop_in.containerd(self.dir))
            commands = {case: self.commands(job, case, cleanup) for case in CASES}

            def time_once(case):
                # Unmounting leaves work to the kernel, so every case follows one.
                with self.switch.on():
                    pass
                with self.switch.on() if case == "drop-in" else contextlib.nullcontext():
                    return spawn(*commands[case])

            shuffler = random.Random(1)
            rounds = [
                {(job, case): time_once(case) for case in shuffler.sample(CASES, len(CASES))}
                for _ in range(WARM_UP_ROUNDS + runs)
            ]
        drop_in.assert_no_fall_back()
        return rounds[WARM_UP_ROUNDS:]


def summarise(job, rounds):
    def whole(sample, case):
        return median(times[job, case] for times in sample)

    def extra(sample, case):
        return added(sample, job, case)

    def fraction(figure, case):
        return estimate(rounds, lambda each: figure(each, case) / figure(each, "libseccomp"))

    return {
        "job": job,
        "rounds": len(rounds),
        "median_ms": {case: whole(rounds, case) for case in CASES},
        "added_ms": {case: extra(rounds, case) for case in CASES[1:]},
        "fraction_of_whole": {case: fraction(whole, case) for case in SWITCHES},
        "fraction_of_added": {case: fraction(extra, case) for case in SWITCHES},
    }


def print_text(report):
    def row(*cells):
        print("{:22}{:>7}{:>11}{:>12}{:>10}{:>9}".format(*cells))

    print(f"{report['profile']}; median ms, then fractions of libseccomp's")
    row("", "rounds", *CASES)
    for each in report["jobs"]:
        row(each["job"], each["rounds"], *(f"{each['median_ms'][case]:.2f}" for case in CASES))
        for case in SWITCHES:
            whole, extra = each["fraction_of_whole"][case], each["fraction_of_added"][case]
            print(f"  {case:10}{interval(whole)} of the whole, {interval(extra)} of what is added")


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
