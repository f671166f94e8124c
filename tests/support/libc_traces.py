"""Holds audit's table of the C libraries' calls against what tests/libc/trace.c saw of jobs.c."""

import csv
import re
from typing import NamedTuple

import audit_remedies
from harness import SOURCE, Case, profile, rule

OPTIONS = ["-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-pthread"]
LOW = 2**32 - 1
# What a library calls on the side.
INCIDENTAL = {
    "fchown": {"fcntl", "fcntl64"},
    "fork": {"rt_sigprocmask"},
    "setresuid": {"rt_sigprocmask"},
    "setregid": {"rt_sigprocmask"},
    "signal": {"rt_sigprocmask"},
}
# What none of the traced libraries calls: the time64 calls that wait are for times after 2038, and
# the others serve after ENOSYS, or in programs built without large files.
UNSEEN = {
    "clock_nanosleep_time64", "ppoll_time64", "pselect6_time64", "utimensat_time64",
    "mq_timedsend_time64", "timerfd_settime64", "stat64", "lstat64", "fstat64", "fstatat64",
    "clock_adjtime", "ugetrlimit",
}  # fmt: skip


class Job(NamedTuple):
    name: str
    conditions: tuple
    calls: list  # of (name, arguments)


def names_of(abi):
    with open(SOURCE / "gperf/syscalls.csv") as table:
        rows = csv.DictReader(line for line in table if not line.startswith("#"))
        return {int(row[abi]): row["name"] for row in reversed(list(rows)) if row[abi]}


def read_jobs(abi, trace):
    """The first is the start of the program."""
    names = names_of(abi)
    jobs = [Job("start", (), [])]
    for kind, first, *rest in map(str.split, trace.splitlines()):
        if kind == "call":
            jobs[-1].calls.append((names[int(first)], [int(each) & LOW for each in rest]))
            continue
        jobs[-1].calls.pop()
        conditions = [(i, "MASKED_EQ", LOW, int(v)) for i, v in enumerate(rest) if v != "-"]
        jobs.append(Job(first, tuple(conditions), []))
    return jobs


def allowed_names(document):
    allowing = (each for each in document["syscalls"] if each["action"] == "SCMP_ACT_ALLOW")
    return {name for each in allowing for name in each["names"]}


def admits(document, name, args):
    """Whether a rule allows the call, or gives it the ENOSYS that the library can take."""
    return any(
        name in each["names"]
        and all(audit_remedies.holds(c, args[c["index"]]) for c in each["args"])
        for each in document["syscalls"]
    )


def allow_list(*rules):
    return profile("KILL_PROCESS", rule("execve exit_group", "ALLOW"), *rules)


class TraceCase(Case):
    def findings(self, abi, documents, *codes):
        paths = [self.write(f"{index}.json", each) for index, each in enumerate(documents)]
        files = self.json("audit", "--arch", abi, *paths, status=None)["files"]
        self.assertTrue(all(file["valid"] for file in files), files)
        return [[each for each in file["diagnostics"] if each["code"] in codes] for file in files]

    def follow(self, abi, documents, *codes):
        for _ in range(4):
            findings = self.findings(abi, documents, *codes)
            for document, found in zip(documents, findings, strict=True):
                for each in found:
                    audit_remedies.apply(document, each)
        self.assertFalse(any(findings), findings)

    def check_traces(self, abi, glibc, musl, glibc_release):
        """Each trace is a list of jobs; musl's may be None."""
        traces = [each for each in (glibc, musl) if each]
        self.check_start(abi, glibc[0], musl and musl[0], glibc_release)
        self.check_successors(abi, [job for each in traces for job in each[1:]])
        self.check_rare_calls(abi, traces)

    def check_start(self, abi, glibc, musl, release):
        # runc's stub gives the newest calls ENOSYS, so its list is shorter.
        [found] = self.findings(abi, [allow_list()], "startup-call")
        [finding] = [each for each in found if not each["message"].startswith("under runc")]
        lists = re.search("starts with (.*), and one of musl with (.*?):", finding["message"])
        dated = re.findall(r"(\w+)(?: \(since 2\.(\d+)\))?(?:, | and |$)", lists[1])
        seen = {name for name, _ in glibc.calls}
        self.assertLessEqual(seen, {name for name, _ in dated})
        due = {name for name, since in dated if int(since or 0) <= release}
        # glibc 2.39 went back to fstat, and keeps newfstatat for searching folders.
        self.assertLessEqual(due - seen, {"newfstatat"} if release >= 39 else set())
        if musl:
            self.assertEqual({name for name, _ in musl.calls}, set(audit_remedies.listed(lists[2])))

    def check_successors(self, abi, jobs):
        """With the remedies, a list that has a job's call and arguments admits what was traced.
        And they add no call that was not."""
        jobs = [job for job in jobs if job.name not in ("nothing", "rare")]
        documents = [allow_list(rule(job.name, "ALLOW", *job.conditions)) for job in jobs]
        self.follow(abi, documents, "missing-successor", "no-fallback")
        added, seen = set(), set()
        for job, document in zip(jobs, documents, strict=True):
            calls = [each for each in job.calls if each[0] not in INCIDENTAL.get(job.name, ())]
            refused = [each for each in calls if not admits(document, *each)]
            with self.subTest(abi=abi, job=job.name):
                self.assertTrue(calls)
                self.assertEqual(refused, [], document["syscalls"][1:])
            added |= allowed_names(document) - {job.name, "execve", "exit_group"}
            seen |= {name for name, _ in calls}
        self.assertGreater(len(added), 10)
        self.assertEqual(added - seen - UNSEEN, set(), abi)

    def check_rare_calls(self, abi, traces):
        document = allow_list(rule("rt_sigaction poll futex clone", "ALLOW"))
        [[vital, *_]] = self.findings(abi, [document], "rare-call")
        names = re.match("allow (.*), in place", vital["remedy"])[1]
        for jobs in traces:
            seen = {name for job in jobs if job.name == "rare" for name, _ in job.calls}
            returns = {name for name in seen if name.endswith("sigreturn")}
            self.assertLessEqual(returns, set(audit_remedies.listed(names)), abi)
            self.assertLessEqual(set(audit_remedies.listed(names)), seen, abi)
