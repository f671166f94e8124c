"""Holds audit against the kernel and unmodified runtimes: each warning's call does what it says,
its remedy closes that, and the runtimes start with the calls that --for asks for."""

import copy
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import audit_remedies
import bundles
import harness
import probing
from harness import profile, rule
from runtime_case import RuntimeCase

NO_RING = rule("io_uring_setup", "ERRNO", errnoRet=38)
BASICS = rule(probing.BASICS + " clone3 clock_nanosleep pread64 restart_syscall", "ALLOW")
X86 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"]}
ALL = {"architectures": [*X86["architectures"], "SCMP_ARCH_X32"]}
# An older libseccomp drops these, as the remedies say.
NEW_NAMES = {"fchmodat2"}
CALL = r"(\w+)\(([^()]*)\)(?: on (\w+))? gets (\w+)(?:\((\d+))?"


def deny(*rules, **more):
    return profile("ALLOW", *rules, **more)


def allow(*rules, **more):
    return profile("ERRNO", BASICS, *rules, **more)


def without(names, *rules, default="ERRNO"):
    kept = [name for name in BASICS["names"] if name not in names.split()]
    return profile(default, rule(" ".join(kept), "ALLOW"), *rules)


def deny_value(names, index, value, *more, **abis):
    return deny(rule(names, "ERRNO", (index, "MASKED_EQ", LOW, value), *more), NO_RING, **abis)


def deny_equal(names, index, value, *more, **abis):
    return deny(rule(names, "ERRNO", (index, "EQ", value), *more), NO_RING, **abis)


LOW = 2**32 - 1
BLOCK_DEVICE = (1, "MASKED_EQ", 0o170000, 0o60000)
TIOCSTI, TCSETS, TIOCSCTTY = 0x5412, 0x5402, 0x540E
# The code of the first finding, and a profile.
# fmt: off
FAULTS = [
    ("wide-argument", deny_equal("flock", 1, 2)),
    ("wide-argument", deny_equal("flock", 0, 2**64 - 100)),
    ("wide-argument", allow(rule("socket", "ALLOW", (0, "NE", 38)))),
    ("wide-argument", deny(rule("flock", "ERRNO", (0, "LT", 1000)))),
    ("ignored-bits", deny_equal("socket", 1, 2)),
    ("ignored-bits", deny_equal("socket", 1, 0x80002, **ALL)),
    ("ignored-bits", allow(rule("socket", "ALLOW", (1, "NE", 3)))),
    ("ignored-bits", deny_equal("mmap mprotect pkey_mprotect", 2, 7)),
    ("ignored-bits", deny_equal("fchmod", 1, 0o777)),
    ("ignored-bits", deny_equal("mkdirat", 2, 0o777)),
    ("ignored-bits", deny_equal("openat", 2, 0o101)),
    ("ignored-bits", allow(rule("unshare", "ALLOW", (0, "NE", 2**28)))),
    ("ignored-bits", deny_equal("unshare", 0, 2**28)),
    ("ignored-bits", deny_equal("clone", 0, 2**28 | 17)),
    ("ignored-bits", deny_value("fcntl", 1, 4, (2, "EQ", 0x2000))),
    ("ignored-bits", deny_value("ioctl", 1, TIOCSCTTY, (2, "EQ", 1))),
    ("truncated-argument", deny(rule("lseek", "ERRNO", (1, "GT", 2**20)), **ALL)),
    ("sibling-call", deny(rule("mkdir", "ERRNO"), NO_RING)),
    ("sibling-call", allow(rule("mkdir", "KILL"), rule("mkdirat flock", "ALLOW"))),
    ("sibling-call", deny(rule("mknod mknodat", "ERRNO", BLOCK_DEVICE))),
    ("sibling-call", deny(rule("mknod", "ERRNO", BLOCK_DEVICE))),
    ("sibling-call", deny(rule("unshare", "ERRNO", (0, "MASKED_EQ", 2**28, 2**28)))),
    ("sibling-call", deny(rule("unshare", "ERRNO"))),
    ("sibling-call", allow(rule("unshare", "KILL"))),
    ("sibling-call", deny(rule("connect bind", "ERRNO"))),
    ("sibling-call", deny(rule("connect", "ERRNO"), **ALL)),
    ("sibling-call", allow(rule("connect", "KILL"), rule("sendto sendmsg", "ALLOW"))),
    ("sibling-call", deny_value("ioctl", 1, TIOCSTI, **ALL)),
    ("sibling-call", deny_value("ioctl", 1, TCSETS)),
    ("sibling-call", deny_value("socket", 0, 17)),
    ("sibling-call", deny_value("socket", 0, 17, **ALL)),
    ("sibling-call", deny_value("socket", 2, 6)),
    ("sibling-call", deny_value("socket", 2, 17, (0, "MASKED_EQ", LOW, 2))),
    ("sibling-call", deny(rule("setns", "ERRNO", (1, "MASKED_EQ", 2**28, 2**28)))),
    ("sibling-call", allow(rule("setns", "ALLOW", (1, "MASKED_EQ", 2**28, 0)))),
    ("multiplexer-bypass", allow(rule("socket", "ALLOW", (0, "EQ", 1)), **X86)),
    ("multiplexer-bypass", allow(rule("ipc", "ALLOW"), **X86)),
    # With no plain rule beside it, the multiplexer's makes libseccomp lose this one.
    ("multiplexer-bypass", deny(rule("shmget", "ERRNO", (2, "MASKED_EQ", 2048, 2048)), **ALL)),
    ("wrong-argument", deny(rule("flock", "ERRNO", (2, "MASKED_EQ", LOW, 2)))),
    ("wrong-argument", deny_value("mmap", 2, 7, **X86)),
    ("no-fallback", deny(rule("clone3", "ERRNO"))),
    ("missing-successor", allow(rule("pipe select getrlimit", "ALLOW"))),
    ("missing-successor", allow(rule("mknod", "ALLOW", (1, "MASKED_EQ", 0o170000, 0)))),
    ("missing-successor", allow(rule("alarm adjtimex", "ALLOW"))),
    ("rare-call", without("restart_syscall")),
    ("kill-thread", deny(rule("acct", "KILL"))),
]
# fmt: on


def for_runtime(document):
    """Without empty lists of conditions, as engines write it."""
    rules = [{k: v for k, v in each.items() if v != []} for each in document["syscalls"]]
    return {**document, "syscalls": rules}


def shown_call(finding, abis):
    """The last call of the message, with the probe's word for its verdict."""
    name, args, abi, action, error = re.findall(CALL, finding["message"])[-1]
    if abi and abi not in abis:
        return {}
    values = [int(each.split()[0], 0) for each in args.split(", ")]
    answer = {"ALLOW": "pass", "ERRNO": f"errno {error}"}.get(action, probing.KILLED)
    return {probing.call(name, *values, abi=abi or probing.NATIVE): answer}


def calls_at_edges(document, abis):
    listed = document.get("architectures", ["SCMP_ARCH_X86_64"])
    covered = [abi for abi in abis if f"SCMP_ARCH_{abi.upper()}" in listed]
    calls = set()
    for each, abi in itertools.product(document["syscalls"], covered):
        width = 2**32 if abi == "x86" else 2**64
        for name in set(each["names"]) & set(probing.NUMBERS[abi]) - NEW_NAMES:
            near = probing.arguments_near(each["args"]) if each["args"] else [()]
            calls |= {probing.call(name, *(a % width for a in args), abi=abi) for args in near}
    return sorted(calls)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Remedies:
    def warnings(self, subject, *words):
        found = self.json("audit", subject, *words, status=None)["files"][0]
        self.assertTrue(found["valid"], found)
        return [each for each in found["diagnostics"] if each["severity"] == "warning"]

    def answers(self, document, calls):
        return self.probe(self.bundle(for_runtime(document), "probe"), calls)

    def first_finding(self, document, code=None):
        """The first warning, or else a note with this code."""
        found = self.json("audit", self.write("p.json", document), status=None)["files"][0]
        self.assertTrue(found["valid"], found)
        chosen = (
            d for d in found["diagnostics"] if d["severity"] == "warning" or d["code"] == code
        )
        return next(chosen, None)

    def test_each_remedy_closes_the_call_that_its_finding_shows(self):
        abis = probing.usable_abis([bundles.PROBE])
        for code, original in FAULTS:
            with self.subTest(
                rules=[each for each in original["syscalls"] if len(each["names"]) < 9]
            ):
                self.assertEqual(self.first_finding(original, code)["code"], code)
                self.follow_remedies(copy.deepcopy(original), code, abis)

    def follow_remedies(self, document, code, abis):
        """Each finding's call gets what it says, and after the remedy something else. In the end,
        the runtime's filter does what scbpf's does at the edges of every rule."""
        mended = {}
        for _ in range(10):
            finding = self.first_finding(document, code)
            shown = shown_call(finding, abis) if finding else {}
            edges = [] if finding else calls_at_edges(document, abis)
            answers = self.answers(document, sorted({*mended, *shown, *edges}))
            for call, answer in mended.items():
                self.assertNotEqual(answers[call], answer, (call, document))
            for call, answer in shown.items():
                self.assertEqual(answers[call], answer, finding)
            if not finding:
                break
            audit_remedies.apply(document, finding)
            # The probe cannot tell the death of a thread from that of a process.
            mended = {} if finding["code"] == "kill-thread" else shown
        self.assertIsNone(finding)
        self.scbpf("compile", "p.json", "-o", "p.bpf")
        meant = probing.ask([bundles.PROBE, self.dir / "p.bpf"], edges)
        wrong = [(each.name, each, answers[each]) for each in edges if answers[each] != meant[each]]
        self.assertEqual(wrong[:3], [], document)

    def test_a_program_of_glibc_starts_after_either_remedy(self):
        """The runtime's own calls fail with an errno, and only these kill."""
        document = without("rseq getrandom", rule("rseq getrandom", "KILL_PROCESS"))
        finding = self.first_finding(document)
        self.assertIn("; for rseq and getrandom, ENOSYS will do", finding["remedy"])
        allowing = copy.deepcopy(document)
        audit_remedies.apply(allowing, finding)
        failing = without("rseq getrandom", rule("rseq getrandom", "ERRNO", errnoRet=38))
        for each, starts in (document, False), (allowing, True), (failing, True):
            result = self.start(self.bundle(for_runtime(each), "dynamic-true"))
            self.assertEqual(result.returncode == 0, starts, result.stderr)
            self.assertEqual(self.first_finding(each) is None, starts)

    def test_a_shell_of_glibc_forks_after_the_remedy(self):
        document = without("clone clone3", rule("fork", "ALLOW"))
        for forks in False, True:
            result = self.start(self.bundle(for_runtime(document), "sh", "-c", "(exit 3); echo $?"))
            self.assertEqual(result.stdout == "3\n", forks, result.stderr)
            audit_remedies.apply(document, self.first_finding(document))

    def survives_a_stop(self, document):
        command = self.runtime.run_command(
            self.bundle(for_runtime(document), "busybox", "sleep", "2")
        )
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as container:
            wait_for(lambda: '"running"' in self.control("state", self.runtime.name).stdout)
            pid = json.loads(self.control("state", self.runtime.name).stdout)["pid"]
            sleeping = f"{probing.NUMBERS[probing.NATIVE]['clock_nanosleep']} "
            wait_for(lambda: Path(f"/proc/{pid}/syscall").read_text().startswith(sleeping))
            os.kill(pid, signal.SIGSTOP)
            wait_for(lambda: "State:\tT" in Path(f"/proc/{pid}/status").read_text())
            os.kill(pid, signal.SIGCONT)
        return container.returncode == 0

    def test_a_stopped_sleep_goes_on_after_the_remedy(self):
        document = without("restart_syscall", rule("restart_syscall", "KILL_PROCESS"))
        self.assertFalse(self.survives_a_stop(document))
        audit_remedies.apply(document, self.first_finding(document))
        self.assertTrue(self.survives_a_stop(document))

    def starts(self, document, no_new_privs):
        """Whether it does, and why audit thinks not. The program needs only exit_group."""
        config = bundles.configuration(self.root, ["exit-42"], for_runtime(document))
        config["process"]["noNewPrivileges"] = no_new_privs
        bundle = bundles.write_bundle(self.dir / "bundle", config)
        self.addCleanup(self.control, "delete", "--force", self.runtime.name)
        started = self.start(bundle).returncode == 42
        self.control("delete", "--force", self.runtime.name)
        objections = self.warnings(bundle / "config.json", "--for", self.program)
        return started, [each for each in objections if each["code"] == "cannot-start"]

    def test_the_calls_that_audit_asks_for_are_enough_and_it_misses_none(self):
        for no_new_privs in True, False:
            document = profile("ERRNO", rule("mseal", "ALLOW"))
            started, objections = self.starts(document, no_new_privs)
            self.assertFalse(started)
            for each in objections:
                audit_remedies.apply(document, each)
            self.assertEqual(self.starts(document, no_new_privs), (True, []))
            for name in ("execve", *self.needed[no_new_privs]):
                rest = [n for each in document["syscalls"] for n in each["names"] if n != name]
                started, objections = self.starts(
                    profile("ERRNO", rule(" ".join(rest), "ALLOW")), no_new_privs
                )
                self.assertFalse(started, name)
                self.assertIn(f"allow {name},", objections[0]["remedy"])

    def test_a_running_container(self):
        document = for_runtime(deny(rule("mkdir", "ERRNO"), NO_RING))
        bundle = self.bundle(document, "cat")
        command = self.runtime.run_command(bundle)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
            container.stdin.write(b"ready\n")
            container.stdin.flush()
            self.assertEqual(container.stdout.readline(), b"ready\n")
            pid = json.loads(self.control("state", self.runtime.name).stdout)["pid"]
            found = self.warnings(f"pid:{pid}")
        self.assertEqual([each["code"] for each in found], ["sibling-call"])
        self.assertIn("mkdirat(0) gets ALLOW", found[0]["message"])


class Crun(Remedies, RuntimeCase):
    program = "crun"
    needed = {True: [], False: ["capset", "setresuid"]}


class Runc(Remedies, RuntimeCase):
    program = "runc"
    needed = {True: ["openat", "write"], False: ["capset", "chdir"]}


def add_dynamic_program(root, path, name):
    shutil.copy(path, root / name)
    for library in re.findall(r"/(\S+) \(0x", bundles.output_of("ldd", path)):
        (root / library).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("/" + library, root / library)


def main():
    if probing.NATIVE != "x86_64":
        harness.skip_suite("the faults are written for x86_64")
    try:
        directory = bundles.enter_private_mounts()
        RuntimeCase.root = root = bundles.make_root(directory / "root")
        shutil.copy(bundles.PROBE.with_name("container_exit"), root / "bin/exit-42")
        add_dynamic_program(root, "/usr/bin/true", "bin/dynamic-true")
        for case in Crun, Runc:
            case.runtime = bundles.Runtime(case.program, directory, root)
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    harness.main()


main()
