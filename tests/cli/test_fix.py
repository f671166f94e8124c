"""scbpf fix, and the syscalls that each finding lists."""

import json

import harness
from harness import profile, rule

X86 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"]}
BASICS = rule("execve exit_group read write brk", "ALLOW")
HIGH = 1 << 32
DENIED = "ERRNO(1 EPERM)"


class Fix(harness.Case):
    def fix(self, content, *arches):
        """Also holds that a second run changes nothing."""
        words = [word for arch in arches or ["x86_64"] for word in ("--arch", arch)]
        result = self.json("fix", *words, self.write("in.json", content), "-o", "out.json")
        again = self.scbpf("fix", *words, "out.json")
        self.assertEqual(again.stdout, (self.dir / "out.json").read_text())
        self.assertIn("the result is equivalent to out.json", again.stderr)
        self.left = {
            each["message"].partition("[")[2].partition("]")[0]: each["syscalls"]
            for each in result["remarks"]
            if each["message"].startswith("left")
        }
        self.changes = result["changes"]
        return result["profile"]

    def gets(self, *call, arch="x86_64"):
        """Under a stock runtime."""
        return self.json("explain", "--for", "crun", "--arch", arch, "out.json", *call)["verdict"]

    def test_a_denied_value_gets_a_mask_and_the_rest_stays(self):
        first, last = rule("bpf", "KILL_PROCESS", comment="kept"), rule("acct", "ERRNO", _why=[1])
        denial = rule("flock", "ERRNO", (1, "EQ", 2), comment="no exclusive locks", errno="EPERM")
        fixed = self.fix(profile("ALLOW", first, denial, last, _owner="us"))
        denial["args"] = rule("", "", (1, "MASKED_EQ", HIGH - 1, 2))["args"]
        self.assertEqual(fixed, profile("ALLOW", first, denial, last, _owner="us"))
        [change] = self.changes
        self.assertEqual(change["relation"], "stricter")
        self.assertEqual({each["syscall"] for each in change["differences"]}, {"flock"})

    def test_no_ignored_bit_gets_past(self):
        for default, name, conditions, stopped, running in [
            ("ALLOW", "socket", [(1, "EQ", 2)], (2, 0x80002), (2, 1)),
            ("ALLOW", "flock", [(0, "LT", 1000)], (HIGH | 999,), (1000,)),
            ("ALLOW", "open", [(1, "LT", 2)], (0, 5), (0, 2)),
            ("ALLOW", "mkdirat", [(0, "EQ", 2**64 - 100)], (HIGH - 100,), (3,)),
            ("ALLOW", "fcntl", [(1, "EQ", 4), (2, "EQ", 8)], (0, 4, HIGH | 8), (0, 4, 9)),
            ("ERRNO", "socket", [(0, "GT", 40)], (HIGH | 40,), (45,)),
            ("ERRNO", "socket", [(0, "NE", 40)], (HIGH | 40,), (2,)),
            ("ERRNO", "socket", [(1, "NE", 3)], (2, 0x80003), (2, 0x80001)),
            ("ERRNO", "flock", [(0, "GE", 3)], (HIGH | 2,), (2**31,)),
        ]:
            with self.subTest(name, conditions=conditions):
                action = "ERRNO" if default == "ALLOW" else "ALLOW"
                self.fix(profile(default, rule(name, action, *conditions)))
                self.assertEqual(self.gets(name, *stopped), DENIED)
                self.assertEqual(self.gets(name, *running), "ALLOW")
                self.assertFalse({"wide-argument", "ignored-bits"} & set(self.left))

    def test_a_template_is_mended_for_other_capabilities_too(self):
        gate = {"includes": {"caps": ["CAP_BPF"]}}
        fixed = self.fix(profile("ALLOW", rule("flock lseek", "ERRNO", (1, "EQ", 2), **gate)))
        self.assertEqual([each["includes"] for each in fixed["syscalls"]], [gate["includes"]] * 2)
        self.assertEqual(self.gets("--caps", "CAP_BPF", "flock", 0, HIGH | 2), DENIED)
        self.assertEqual(self.gets("flock", 0, 2), "ALLOW")
        self.assertEqual(self.changes[0]["relation"], "stricter")

    def test_what_libseccomp_reorders_or_refuses_keeps_its_meaning(self):
        for rules in [
            [rule("lseek", "LOG", (1, "GE", 10)), rule("lseek", "ERRNO", (1, "GT", 10))],
            [rule("lseek", "ERRNO", (1, "EQ", 2)), rule("lseek", "TRAP", (1, "EQ", 2))],
            [rule("lseek", "ERRNO", (1, "LT", 9)), rule("lseek", "ERRNO", (1, "LT", HIGH + 5))],
        ]:
            with self.subTest(rules):
                self.fix(profile("ALLOW", *rules))
                self.scbpf("diff", "--arch", "x86_64", "in.json", "out.json")
                found = self.json("check", "--arch", "x86_64", "--for", "crun,runc", "out.json")
                self.assertEqual(found["files"][0]["diagnostics"], [])

    def test_rules_that_never_decide_go_if_libseccomp_refuses_them(self):
        dead = (
            rule("socket", "ERRNO", (1, "EQ", 9)),
            rule("socket", "LOG", (0, "EQ", 3), (2, "EQ", 1)),
        )
        self.fix(profile("ALLOW", *dead, rule("socket", "KILL_PROCESS"), **X86))
        self.assertEqual(self.gets("socket", 3, 9, 1), "KILL_PROCESS")

    def test_rules_are_not_lost(self):
        denials = rule("socket", "ERRNO", (0, "EQ", 1)), rule("socketcall", "ERRNO")
        self.fix(profile("ALLOW", *denials, **X86))
        self.assertEqual(self.gets("socket", 1), DENIED)

    def test_a_version_does_not_get_a_denied_call_through_ipc(self):
        self.fix(profile("ALLOW", rule("shmget mount msgget", "ERRNO"), **X86))
        self.assertEqual(self.left.keys() - {"sibling-call"}, set())
        for call, verdict in (23, DENIED), (13, DENIED), (2, "ALLOW"):
            self.assertEqual(self.gets("--abi", "x86", "ipc", 0x10000 | call), verdict)

    def test_needs_are_allowed_unless_a_rule_has_decided(self):
        decided = [
            rule("chdir", "ERRNO"),
            rule("setuid", "ALLOW", includes={"caps": ["CAP_BPF"]}),
            rule("clone3", "ERRNO", errnoRet=13),
        ]
        self.fix(profile("ERRNO", BASICS, rule("clone", "ALLOW"), *decided))
        for name in "capset", "mprotect", "rt_sigreturn", "exit":
            self.assertEqual(self.gets(name), "ALLOW")
        self.assertEqual(self.gets("clone3"), "ERRNO(38 ENOSYS)")
        self.assertEqual(self.left["cannot-start"], ["chdir", "setuid"])
        self.assertEqual([self.gets("chdir"), self.gets("setuid")], [DENIED] * 2)

    def test_a_need_does_not_get_round_a_denial(self):
        self.fix(profile("ERRNO", BASICS, rule("setreuid", "KILL_PROCESS")))
        self.assertEqual(self.gets("setuid"), DENIED)
        self.assertIn("setuid", self.left["cannot-start"])

    def test_successors_keep_to_the_same_job(self):
        old = [
            rule("fork unlink", "ALLOW"),
            rule("open", "ALLOW", (1, "MASKED_EQ", 3, 0)),
            rule("chmod", "ALLOW", (1, "EQ", 0o644)),
            rule("mkdir", "ALLOW", excludes={"caps": ["CAP_BPF"]}),
        ]
        self.fix(profile("ERRNO", BASICS, *old), "amd64", "arm64")
        self.assertEqual([each["target"]["abi"] for each in self.changes], ["x86_64", "aarch64"])
        for name, running, stopped in [
            ("clone", [17], ["CLONE_NEWUSER|SIGCHLD"]),
            ("unlinkat", [0], [0, 0, 0x200]),
            ("openat", [0, 1, 0], [0, 0, 1]),
            ("fchmodat", [0, 0, 0o644], [0, 0o644, 0o777]),
            ("mkdirat", [], ["--caps", "CAP_BPF"]),
        ]:
            self.assertEqual(self.gets(name, *running, arch="arm64"), "ALLOW", name)
            self.assertEqual(self.gets(name, *stopped, arch="arm64"), DENIED, name)

    def test_clone_is_left_where_its_flags_have_two_places(self):
        forking = profile("ERRNO", BASICS, rule("fork", "ALLOW"))
        self.fix(forking, "s390x")
        self.assertEqual(self.gets("clone", 0, 17, arch="s390x"), "ALLOW")
        self.assertEqual(self.gets("clone", 0, "CLONE_NEWUSER", arch="s390x"), DENIED)
        self.fix(forking, "arm64", "s390x")
        self.assertIn("clone", self.left["missing-successor"])

    def test_bad_input_writes_nothing(self):
        self.scbpf("fix", self.write("bad.json", profile("PERHAPS")), "-o", "out.json", status=1)
        self.scbpf("fix", "bad.json", "--arch", "arm64", "--arch", "vax", status=2)
        self.assertFalse((self.dir / "out.json").exists())

    def test_standard_output_has_the_profile_alone(self):
        source = json.dumps(profile("ALLOW", rule("flock", "ERRNO", (1, "EQ", 2))))
        result = self.scbpf("fix", "--arch", "x86_64", "-", input=source)
        self.assertIn("MASKED_EQ", json.loads(result.stdout)["syscalls"][0]["args"][0]["op"])
        self.assertIn("the result is stricter", result.stderr)


class Findings(harness.Case):
    def listed(self, command, content, *words):
        result = self.json(command, *words, self.write("p.json", content), status=None)
        found = {}
        for each in result["files"][0]["diagnostics"]:
            found.setdefault(each["code"], set()).update(each["syscalls"])
        return found

    def test_check(self):
        rules = [
            rule("read", "ERRNO"),
            rule("write read opneat", "KILL"),
            rule("kill tkill", "ERRNO", (1, "EQ", 1), (1, "EQ", 2)),
        ]
        expected = {
            "dead-rule": {"read"},
            "unknown-syscall": {"opneat"},
            "repeated-index": {"kill", "tkill"},
            "unknown-key": set(),
        }
        content = profile("ALLOW", *rules, typo=1)
        for wrapped in content, {"linux": {"seccomp": content}}:
            self.assertEqual(self.listed("check", wrapped), expected)

    def test_audit_lists_more_than_its_message_has_room_for(self):
        kinds = "uid euid resuid gid egid resgid groups".split()
        names = [f"get{kind}" for kind in kinds] + "setuid setgid chown fchown lchown".split()
        content = profile("ERRNO", BASICS, rule(" ".join(names), "ALLOW"))
        found = self.listed("audit", content, "--arch", "arm", "--for", "crun")
        self.assertLessEqual({f"{name}32" for name in names}, found["missing-successor"])
        self.assertIn("capset", found["cannot-start"])

    def test_audit_lists_siblings(self):
        content = profile("ALLOW", rule("chmod", "ERRNO", (1, "EQ", 511)))
        found = self.listed("audit", content, "--arch", "x86_64")
        self.assertEqual(found["ignored-bits"], {"chmod"})
        self.assertEqual(found["sibling-call"], {"chmod", "fchmod", "fchmodat", "fchmodat2"})


harness.main()
