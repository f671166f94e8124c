"""Holds audit against the kernel and unmodified runtimes: each warning's call does what it says,
its remedy closes that, and the runtimes start with the calls that --for asks for."""

import json
import re
import shutil
import subprocess

import bundles
import harness
import probing
from harness import profile, rule
from runtime_case import RuntimeCase

NO_RING = rule("io_uring_setup", "ERRNO", errnoRet=38)
BASICS = rule(probing.BASICS + " faccessat2 clone3 fchmodat2 clock_gettime64", "ALLOW")
X86 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"]}
CALL = r"(\w+)\(([^()]*)\)(?: on (\w+))? gets (\w+)(?:\((\d+))?"


def deny(*rules):
    return profile("ALLOW", *rules)


def allow(*rules, **more):
    return profile("ERRNO", BASICS, *rules, **more)


def listed(text):
    return re.split(", | and ", text)


def with_condition(document, remedy):
    document["syscalls"][0]["args"] = [json.loads(re.search("{.*}", remedy)[0])]


def with_added_rule(document, remedy):
    condition = json.loads(re.search("{.*}", remedy)[0])
    document["syscalls"].append({**document["syscalls"][0], "args": [condition]})


def with_own_rule(document, remedy):
    """Follows "give X one rule, with SCMP_ACT_ERRNO ... errnoRet N"."""
    names, error = re.match(r"give (.*?) one rule.*?errnoRet (\d+)", remedy).groups()
    for each in document["syscalls"]:
        each["names"] = [name for name in each["names"] if name not in listed(names)]
    document["syscalls"] = [each for each in document["syscalls"] if each["names"]]
    document["syscalls"].append(rule(" ".join(listed(names)), "ERRNO", errnoRet=int(error)))


def with_siblings(document, remedy):
    document["syscalls"][0]["names"] += listed(re.match("deny (.*?) too", remedy)[1])


def without_siblings(document, remedy):
    names = listed(re.match("take (.*?) out of the rules that allow", remedy)[1])
    for each in document["syscalls"]:
        each["names"] = [name for name in each["names"] if name not in names]


def with_same_conditions(document, remedy):
    first = document["syscalls"][0]
    moved = re.findall(r"of (\w+) \(not \d\)", remedy)
    first["names"] = [name for name in first["names"] if name not in moved]
    for index, name in re.findall(r"argument (\d) of (\w+)", remedy):
        args = [{**first["args"][0], "index": int(index)}]
        document["syscalls"].append({**first, "names": [name], "args": args})


def with_namespace_bits(document, remedy):
    mask, index, name = re.match(
        r"deny each bit of (\w+) in argument (\d) of (\w+)", remedy
    ).groups()
    for bit in (1 << shift for shift in range(32) if int(mask, 0) >> shift & 1):
        document["syscalls"].append(rule(name, "ERRNO", (int(index), "MASKED_EQ", bit, bit)))
    name, error = re.search(r"give (\w+) errnoRet (\d+)", remedy).groups()
    document["syscalls"].append(rule(name, "ERRNO", errnoRet=int(error)))


def with_listed_values(document, remedy):
    assert "SCMP_CMP_EQ, LT or LE" in remedy
    document["syscalls"][1:] = [
        rule("socket", "ALLOW", (0, "LT", 38)),
        rule("socket", "ALLOW", (0, "EQ", 39)),
    ]


def with_correct_index(document, remedy):
    assert "correct the index" in remedy
    document["syscalls"][0]["args"][0]["index"] = 1


def with_allowed(document, remedy):
    names = listed(re.match("allow (.*?), in place", remedy)[1])
    document["syscalls"].append(rule(" ".join(names), "ALLOW"))


LOW = 2**32 - 1
# fmt: off
FAULTS = [
    ("wide-argument", deny(rule("flock", "ERRNO", (1, "EQ", 2))), with_condition),
    ("wide-argument", deny(rule("flock", "ERRNO", (0, "EQ", 2**64 - 100))), with_condition),
    ("wide-argument", allow(rule("socket", "ALLOW", (0, "NE", 38))), with_listed_values),
    ("wide-argument", deny(rule("flock", "ERRNO", (0, "LT", 1000))), with_added_rule),
    ("sibling-call", deny(rule("mkdir", "ERRNO"), NO_RING), with_siblings),
    ("sibling-call", allow(rule("mkdir", "KILL"), rule("mkdirat flock", "ALLOW")),
     without_siblings),
    ("sibling-call", deny(rule("mknod mknodat", "ERRNO", (1, "MASKED_EQ", 0o170000, 0o60000))),
     with_same_conditions),
    ("sibling-call", deny(rule("unshare", "ERRNO", (0, "MASKED_EQ", 2**28, 2**28))),
     with_namespace_bits),
    ("sibling-call", deny(rule("mknod", "ERRNO", (1, "MASKED_EQ", 0o170000, 0o60000))),
     with_same_conditions),
    ("sibling-call", deny(rule("unshare", "ERRNO")), with_namespace_bits),
    ("sibling-call", deny(rule("connect", "ERRNO")), with_own_rule),
    ("multiplexer-bypass", allow(rule("socket", "ALLOW", (0, "EQ", 1)), **X86), with_own_rule),
    ("multiplexer-bypass", allow(rule("ipc", "ALLOW"), **X86), with_own_rule),
    ("wrong-argument", deny(rule("flock", "ERRNO", (2, "MASKED_EQ", LOW, 2))), with_correct_index),
    ("no-fallback", deny(rule("clone3", "ERRNO")), with_own_rule),
]
# fmt: on


def for_runtime(document):
    """Without empty lists of conditions, as engines write it."""
    rules = [{k: v for k, v in each.items() if v != []} for each in document["syscalls"]]
    return {**document, "syscalls": rules}


class Remedies:
    def warnings(self, subject, *words):
        found = self.json("audit", subject, *words, status=None)["files"][0]
        self.assertTrue(found["valid"], found)
        return [each for each in found["diagnostics"] if each["severity"] == "warning"]

    def answer(self, document, call):
        return self.probe(self.bundle(for_runtime(document), "probe"), [call])[call]

    def test_each_remedy_closes_the_call_that_its_warning_shows(self):
        abis = probing.usable_abis([bundles.PROBE])
        for code, original, apply_remedy in FAULTS:
            document = json.loads(json.dumps(original))
            with self.subTest(document=document["syscalls"][-1]):
                (warning,) = self.warnings(self.write("p.json", document))
                self.assertEqual(warning["code"], code)
                name, args, abi, action, error = re.findall(CALL, warning["message"])[-1]
                if abi and abi not in abis:
                    continue
                values = [int(each.split()[0], 0) for each in args.split(", ")]
                call = probing.call(name, *values, abi=abi or probing.NATIVE)
                before = self.answer(document, call)
                self.assertEqual(before, "pass" if action == "ALLOW" else f"errno {error}")

                apply_remedy(document, warning["remedy"])
                self.assertEqual(self.warnings(self.write("p.json", document)), [])
                after = self.answer(document, call)
                self.assertNotEqual(after, before)
                self.assertTrue(action != "ALLOW" or after.startswith("errno"), after)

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
                with_allowed(document, each["remedy"])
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


def main():
    if probing.NATIVE != "x86_64":
        harness.skip_suite("the faults are written for x86_64")
    try:
        directory = bundles.enter_private_mounts()
        RuntimeCase.root = root = bundles.make_root(directory / "root")
        shutil.copy(bundles.PROBE.with_name("container_exit"), root / "bin/exit-42")
        for case in Crun, Runc:
            case.runtime = bundles.Runtime(case.program, directory, root)
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    harness.main()


main()
