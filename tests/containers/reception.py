"""What --for says of a runtime, against that runtime; and a flattened template under it."""

import itertools
import json
import re
import shutil
import socket
import subprocess

import audit_remedies
import bundles
import probing
from harness import profile, rule

DENIAL = rule("mkdir mkdirat", "ERRNO", errnoRet=28)
NATIVE = f"SCMP_ARCH_{probing.NATIVE.upper()}"
MKDIR = "mkdir" if "mkdir" in probing.NUMBERS[probing.NATIVE] else "mkdirat"
MESSAGES = {"ERRNO(28 ENOSPC)": "No space left", "ERRNO(1 EPERM)": "not permitted", "ALLOW": ""}
SEVEN = [*[(5, "EQ", 77770 + n) for n in range(6)], (4, "NE", 77777)]
KILLABLE, TSYNC = "SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV", "SECCOMP_FILTER_FLAG_TSYNC"

PROFILES = [
    profile("ALLOW", DENIAL),
    profile("ALLOW", DENIAL | {"includes": {"caps": ["CAP_BPF"]}}),
    profile("ALLOW", DENIAL | {"excludes": {"minKernel": "2.6"}, "errno": "EROFS"}),
    profile("ALLOW", DENIAL | {"names": ["acct"], "name": "mkdir"}),
    profile("ALLOW", rule("mkdir mkdirat", "ERRNO", *SEVEN, errnoRet=28)),
    profile("ALLOW", rule("mkdir mkdirat", "ERRNO", ErrnoRet=28)),
    {"defaultAction": "SCMP_ACT_ALLOW", "Syscalls": [DENIAL]},
    {"DefaultAction": "SCMP_ACT_ALLOW", "syscalls": [DENIAL]},
    profile("ALLOW", DENIAL, None),
    profile("ALLOW", DENIAL, {"action": "SCMP_ACT_LOG"}),
    profile("ALLOW", DENIAL, rule("", "LOG")),
    profile("ALLOW", DENIAL, {"names": [""], "action": "SCMP_ACT_LOG"}),
    profile("ALLOW", DENIAL, {"names": [None], "action": "SCMP_ACT_LOG"}),
    profile("ALLOW", DENIAL, rule("acct", "LOG") | {"args": None}),
    profile("ALLOW", DENIAL, architectures=[None]),
    profile("ALLOW", DENIAL, rule("acct", "LOG", errnoRet=1)),
    profile("ALLOW", DENIAL, rule("acct", "NOTIFY")),
    profile("ALLOW", DENIAL, defaultErrnoRet=1),
    profile("ALLOW", DENIAL, rule("", "LOG", errnoRet=1)),
    profile("ALLOW", DENIAL, rule("acct", "ERRNO", errnoRet=4094)),
    profile("ALLOW", DENIAL, rule("acct", "ERRNO", errnoRet=4095)),
    profile("ALLOW", DENIAL, rule("acct", "TRACE", errnoRet=4095)),
    profile("ERRNO", DENIAL, defaultErrnoRet=4095),
    profile("ALLOW", DENIAL, flags=[KILLABLE]),
    profile("ALLOW", DENIAL, flags=[TSYNC]),
    profile("ALLOW", DENIAL, flags=[None]),
    profile("ALLOW", DENIAL, flags=[]),
    profile("ALLOW", DENIAL, flags=["SECCOMP_FILTER_FLAG_LOG"]),
    *[
        profile("ALLOW", DENIAL, architectures=[name])
        for name in (NATIVE, "SCMP_ARCH_X86", "x86", "SCMP_ARCH_x86", "scmp_arch_x86", "amd64")
    ],
    profile("ALLOW", DENIAL, architectures=["SCMP_ARCH_NATIVE"]),
    profile("ALLOW", DENIAL, architectures=["SCMP_ARCH_S390X"]),
]


class Reception:
    """For a RuntimeCase that names its `software`."""

    def text_of(self, seccomp):
        return json.dumps(bundles.configuration(self.root, ["mkdir", "/tmp/new"], seccomp))

    def is_runc_before(self, *version):
        found = re.match(r"runc version (\d+)\.(\d+)\.(\d+)", self.control("--version").stdout)
        return bool(found) and tuple(map(int, found.groups())) < version

    def profiles_with_a_listener(self):
        """The agent never answers, and no call is put to it."""
        agent = socket.socket(socket.AF_UNIX)
        self.addCleanup(agent.close)
        agent.bind(str(self.dir / "agent"))
        agent.listen(16)
        return [
            profile("ALLOW", DENIAL, *rules, flags=flags, listenerPath=agent.getsockname())
            for rules in ([], [rule("acct", "NOTIFY")])
            for flags in ([], [TSYNC], [KILLABLE])
        ]

    def test_it_loads_with_the_flags_that_scbpf_says(self):
        log = "SECCOMP_FILTER_FLAG_LOG"
        for flags in [log], [log, KILLABLE]:
            bundle = self.bundle(profile("ALLOW", DENIAL, flags=flags), "true")
            words = bundle / "config.json", "--for", self.software
            said = self.json("compile", *words, status=None)
            tracer = ["strace", "-f", "-z", "-e", "trace=seccomp", "-o", self.dir / "trace"]
            ran = subprocess.run([*tracer, *self.runtime.run_command(bundle)], capture_output=True)
            if ran.returncode:
                self.assertTrue("error" in said or self.is_runc_before(1, 2), ran.stderr)
                continue
            loaded = re.findall(r"MODE_FILTER, ([^,]*), \{", (self.dir / "trace").read_text())
            self.assertEqual(loaded[-1], "|".join(said["flags"]) or "0")

    def test_it_refuses_and_ignores_what_scbpf_says(self):
        plain = self.text_of(PROFILES[0])
        texts = [*map(self.text_of, PROFILES + self.profiles_with_a_listener()), "\ufeff" + plain]
        for odd in "'_a': 1", '"_a": NaN', '"_a": 1.', '"_a": "\t"':
            texts.append(plain.replace('"syscalls"', odd + ', "syscalls"'))
        bundle = self.bundle(None, "true")
        for text in texts:
            with self.subTest(text[text.index('"seccomp"') :], first=text[0]):
                config = self.write(bundle / "config.json", text)
                said = self.json("compile", config, "--for", self.software, status=None)
                # The key of crun's own cache leaves out a rule's errno.
                shutil.rmtree(self.runtime.state / ".cache", ignore_errors=True)
                ran = self.start(bundle)
                if ran.returncode < 0:  # a runtime that crashed has left its state
                    self.control("delete", "--force", self.runtime.name)
                started = not ran.returncode or ran.stderr.startswith("mkdir:")
                codes = {each["code"] for each in said["diagnostics"]}
                if "older-refuses" in codes and not started:
                    continue
                if "not-json" in codes and started:  # its json-c is laxer than ours
                    continue
                if "NEW_LISTENER` flag is not supported" in ran.stderr:  # built with old headers
                    continue
                if "1.28 starts with no filter" in said.get("error", "") and started:
                    self.assertEqual(ran.returncode, 0)
                    continue
                if "(runc since 1.6)" in said.get("error", ""):
                    self.assertEqual(started, self.is_runc_before(1, 6), ran.stderr)
                    continue
                self.assertEqual(started, "error" not in said, ran.stderr)
                if started:
                    verdict = self.json("explain", config, MKDIR, 1, "--for", self.software)
                    self.assertIn(MESSAGES[verdict["verdict"]], ran.stderr)
                    self.assertEqual(ran.returncode == 0, verdict["verdict"] == "ALLOW")

    def user_s_bundle(self, seccomp, no_new_privs):
        """Its program needs only exit_group, and its user makes the runtime do the most."""
        shutil.copy(bundles.PROBE.with_name("container_exit"), self.root / "bin/exit-42")
        bundle = self.bundle(seccomp, "exit-42")
        config = json.loads((bundle / "config.json").read_text())
        user = {"uid": 5, "gid": 5, "additionalGids": [7]}
        config["process"] |= {"noNewPrivileges": no_new_privs, "user": user, "cwd": "/tmp"}
        self.write("process.json", config["process"])
        shutil.rmtree(self.runtime.state / ".cache", ignore_errors=True)
        return bundles.write_bundle(bundle, config)

    def unmet_needs(self, bundle):
        found = self.json("audit", bundle / "config.json", "--for", self.software, status=None)
        return [each for each in found["files"][0]["diagnostics"] if each["code"] == "cannot-start"]

    def test_what_audit_asks_for_is_enough_to_create_start_and_exec(self):
        name = self.runtime.name
        for error, no_new_privs in itertools.product((1, 38), (True, False)):
            with self.subTest(error=error, no_new_privs=no_new_privs):
                seccomp = profile("ERRNO", rule("mseal", "ALLOW"), defaultErrnoRet=error)
                for finding in self.unmet_needs(self.user_s_bundle(seccomp, no_new_privs)):
                    audit_remedies.apply(seccomp, finding)
                bundle = self.user_s_bundle(seccomp, no_new_privs)
                self.assertEqual(self.unmet_needs(bundle), [])
                ran = self.start(bundle)
                self.assertEqual(ran.returncode, 42, ran.stderr)
                quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
                create = self.runtime.command("create", "--bundle", bundle, name)
                subprocess.run(create, check=True, timeout=120, **quiet)
                ran = self.control("exec", "--process", self.dir / "process.json", name)
                started = self.control("start", name)
                self.control("delete", "--force", name)
                self.assertEqual((ran.returncode, started.returncode), (42, 0), ran.stderr)

    def test_a_flattened_template_runs_as_it_was_meant(self):
        template = profile(
            "ALLOW",
            {"name": "getppid", "action": "SCMP_ACT_ERRNO", "errno": "EROFS"},
            rule("getpgid", "ERRNO", includes={"caps": ["CAP_BPF"]}),
            rule("getsid", "ERRNO", errnoRet=5, includes={"caps": ["CAP_CHOWN"]}),
            rule("getpriority", "ERRNO", excludes={"minKernel": "2.6"}),
            rule("umask", "ERRNO", *[(0, "EQ", n) for n in range(1, 8)], errnoRet=6),
            archMap=[{"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86"]}],
        )
        path = self.write("template.json", template)
        flat = json.loads(self.scbpf("flatten", path, "--for", self.software).stdout)
        abis = [abi for abi in probing.usable_abis([bundles.PROBE]) if abi != "x32"]
        expected = {
            probing.call(name, argument, abi=abi): answer
            for abi in abis
            for name, argument, answer in [
                ("getppid", 0, "errno 30"),
                ("getpgid", 0, "pass"),
                ("getsid", 0, "errno 5"),
                ("getpriority", 0, "pass"),
                ("umask", 7, "errno 6"),
                ("umask", 8, "pass"),
            ]
        }
        self.assertEqual(self.probe(self.bundle(flat, "probe"), list(expected)), expected)
