"""scbpf merge, the forms in which a profile is written, and diff --fail-on."""

import json
import re

import harness
from harness import EXAMPLE, profile, rule

X86 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"]}
LOW = 0xFFFFFFFF
TEMPLATE = {
    "_about": {"owner": "platform", "tickets": [1, 2.5, None, True]},
    "syscalls": [
        {"comment": ["any", "type"], **rule("write read mkdir", "ALLOW"), "args": None},
        rule("ptrace", "ALLOW", includes={"caps": ["CAP_SYS_PTRACE"], "_why": "debuggers"}),
        rule("ptrace bpf", "ERRNO", errno="EACCES", excludes={"caps": ["CAP_SYS_PTRACE"]}),
        {"name": "mount", "action": "SCMP_ACT_ALLOW", "includes": {"arches": ["arm64"]}},
        rule("personality", "ALLOW", (0, "EQ", 8), description="not a key of any runtime"),
    ],
    "defaultAction": "SCMP_ACT_ERRNO",
    "archMap": [{"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86"]}],
}


class Case(harness.Case):
    def merge(self, *words, status=0):
        """A profile among the words goes to a file. The result is in out.json."""
        words = [
            self.write(f"{i}.json", word) if isinstance(word, dict) else word
            for i, word in enumerate(words)
        ]
        (self.dir / "out.json").unlink(missing_ok=True)
        result = self.scbpf("merge", "--arch", "x86_64", *words, "-o", "out.json", status=status)
        self.said = result.stderr
        self.assertEqual((self.dir / "out.json").exists(), status == 0)
        return None if status else (self.dir / "out.json").read_text()

    def verdict(self, *call, arch="x86_64"):
        return self.json("explain", "--arch", arch, "out.json", *call)["verdict"]

    def assert_clean(self):
        self.scbpf("check", "--strict", "--for", "crun,runc", "--arch", "x86_64", "out.json")


class Adjust(Case):
    def test_the_change_holds_on_every_target_and_nothing_else_changes(self):
        self.merge(TEMPLATE, "--allow", "ptrace", "--deny", "mount,mkdir")
        for arch in "x86_64", "arm64":
            for caps in "", "CAP_SYS_PTRACE":
                self.assertEqual(self.verdict("ptrace", "--caps", caps, arch=arch), "ALLOW")
                self.assertEqual(self.verdict("mount", "--caps", caps, arch=arch), "ERRNO(1 EPERM)")
        changes = self.json("diff", "--all-targets", "0.json", "out.json", status=1)["differences"]
        self.assertEqual({each["syscall"] for each in changes}, {"ptrace", "mount", "mkdir"})

    def test_order_and_comments_stay_and_a_second_run_changes_nothing(self):
        text = self.merge(TEMPLATE, "--allow", "getpid", "--allow", "getuid")
        added = {"names": ["getpid", "getuid"], "action": "SCMP_ACT_ALLOW"}
        expected = TEMPLATE | {"syscalls": [*TEMPLATE["syscalls"], added]}
        self.assertEqual(text, json.dumps(expected, indent=2) + "\n")
        self.assertEqual(self.merge(expected, "--allow", "getuid,getpid"), text)

    def test_a_key_cannot_turn_the_result_into_another_profile(self):
        inner = profile("ERRNO", linux={"seccomp": profile("ALLOW")})
        self.merge({"linux": {"seccomp": inner}}, "--allow", "read")
        self.assertEqual(self.verdict("write"), "ERRNO(1 EPERM)")

    def test_a_deny_list(self):
        base = profile("ALLOW", rule("bpf mount", "KILL"), rule("mount", "TRAP", (3, "EQ", 1)))
        self.merge(base, "--allow", "mount", "--deny", "clone3,chroot")
        self.assertEqual(self.verdict("mount", 0, 0, 0, 1), "ALLOW")
        self.assertEqual(self.verdict("chroot"), "ERRNO(1 EPERM)")
        self.assertEqual(self.verdict("clone3"), "ERRNO(38 ENOSYS)")
        self.assert_clean()

    def test_a_multiplexer_does_not_make_a_denied_call(self):
        rules = [rule("socketcall connect bind", "ALLOW")]
        self.merge(profile("ERRNO", *rules, **X86), "--deny", "connect")
        self.assertEqual(self.verdict("--abi", "x86", "socketcall", 3), "ERRNO(1 EPERM)")
        self.assertEqual(self.verdict("--abi", "x86", "socketcall", 2), "ALLOW")
        rules.append(rule("socket", "ALLOW", (0, "EQ", 1)))
        self.merge(profile("ERRNO", *rules, **X86), "--deny", "connect")
        self.assertEqual(self.verdict("--abi", "x86", "socketcall", 3), "ERRNO(38 ENOSYS)")
        self.assertRegex(self.said, "also denied.*: socketcall")
        self.assert_clean()

    def test_a_multiplexer_keeps_its_own_denials(self):
        rules = [rule("socketcall", "ERRNO", (0, "EQ", 1)), rule("socketcall", "LOG", (0, "EQ", 3))]
        self.merge(profile("ALLOW", *rules, **X86), "--deny", "connect")
        for call in 1, 3:
            self.assertEqual(self.verdict("--abi", "x86", "socketcall", call), "ERRNO(1 EPERM)")

    def test_a_deny_list_holds_for_each_version_of_ipc(self):
        def under_crun(call):
            return self.verdict("--for", "crun", "--abi", "x86", "ipc", 0x10000 | call)

        def merge_again(*words):
            self.merge(json.loads((self.dir / "out.json").read_text()), *words)
            return (self.dir / "out.json").read_text()

        shmget, msgget, semget = 23, 13, 2
        self.merge(profile("ALLOW", **X86), "--deny", "shmget,msgget")
        self.assert_clean()
        self.assertEqual([under_crun(shmget), under_crun(semget)], ["ERRNO(1 EPERM)", "ALLOW"])
        first = (self.dir / "out.json").read_text()
        self.assertEqual(merge_again("--deny", "shmget,msgget"), first)
        merge_again("--allow", "shmget")
        self.assertEqual([under_crun(shmget), under_crun(msgget)], ["ALLOW", "ERRNO(1 EPERM)"])

    def test_another_name_for_the_same_number_gives_way(self):
        self.merge(
            profile("ERRNO", rule("arm_sync_file_range", "ALLOW")), "--deny", "sync_file_range2"
        )
        self.assertEqual(self.verdict("arm_sync_file_range", arch="arm"), "ERRNO(1 EPERM)")

    def test_libseccomp_keeps_the_other_rules(self):
        base = profile("ALLOW", rule("socket", "ERRNO", (0, "EQ", 1)), **X86)
        self.merge(base, "--deny", "socketcall")
        self.assert_clean()

    def test_a_name_that_libseccomp_lacks_is_reported(self):
        self.merge(profile("ALLOW"), "--deny", "listns,mount")
        dropped = self.scbpf("check", "--arch", "x86_64", "--for", "crun", "out.json").stderr
        self.assertEqual(bool(re.search("lacks.*: listns\n", self.said)), "listns" in dropped)
        self.assertNotIn("mount", self.said)

    def test_misuse_and_bad_input_write_nothing(self):
        for words, status, says in [
            ((EXAMPLE,), 2, "one of"),
            ((EXAMPLE, "--union", "--allow", "read"), 2, "one of"),
            ((EXAMPLE, "--allow", "opneat"), 2, "openat"),
            ((EXAMPLE, "--allow", "read", "--deny", "read"), 2, "both"),
            ((EXAMPLE, "--allow", "read", "write"), 2, "commas"),
            ((EXAMPLE, "--union", "--format", "yaml"), 2, "kubernetes"),
            ((EXAMPLE, profile("PERHAPS"), "--union"), 1, "unknown-action"),
            ((profile("NOTIFY"), "--union"), 1, "NOTIFY as the default"),
        ]:
            with self.subTest(words):
                self.merge(*words, status=status)
                self.assertIn(says, self.said)
        before = self.write("own.json", TEMPLATE).read_text()
        self.scbpf("merge", "own.json", "--allow", "bpf", "-o", "own.json", status=2)
        self.assertEqual((self.dir / "own.json").read_text(), before)


class Combine(Case):
    def allowing(self, *conditions):
        """Each is one rule's list of conditions on getpriority."""
        rules = [rule("getpriority", "ALLOW", *each) for each in conditions]
        return profile("ERRNO", rule("read", "ALLOW"), *rules)

    def assert_means(self, expected):
        self.assertNotIn("rounded", self.said)
        self.scbpf("diff", "--arch", "x86_64", self.write("expected.json", expected), "out.json")
        self.assert_clean()

    def test_conditions_are_kept(self):
        one, two, small, other = (0, "EQ", 1), (0, "EQ", 2), (0, "LT", 9), (1, "EQ", 5)
        for a, b, union, both in [
            ([[one]], [], [[one]], []),
            ([[one]], [[]], [[]], [[one]]),
            ([[one]], [[one]], [[one]], [[one]]),
            ([[one]], [[two]], [[one], [two]], []),
            ([[one]], [[small]], [[small]], [[one]]),
            ([[one]], [[other]], [[one], [other]], [[one, other]]),
            ([[one]], [[(0, "NE", 1)]], [[]], []),
            ([[(0, "LT", 3)]], [[(0, "NE", 0)]], [[]], [[one], [two]]),
        ]:
            for how, expected in ("--union", union), ("--intersect", both):
                with self.subTest(how, a=a, b=b):
                    text = self.merge(self.allowing(*a), self.allowing(*b), how)
                    self.assert_means(self.allowing(*expected))
                    self.assertEqual(text.count("getpriority"), len(expected))

    def test_an_allow_list_and_a_deny_list(self):
        denying = profile("ALLOW", rule("getpriority", "ERRNO", (0, "EQ", 2)), rule("bpf", "KILL"))
        self.merge(self.allowing([]), denying, "--intersect")
        expected = self.allowing([(0, "NE", 2)])
        self.assert_means(expected | {"syscalls": [*expected["syscalls"], rule("bpf", "KILL")]})
        self.merge(self.allowing([]), denying, "--union")
        self.assert_means(profile("ALLOW", rule("bpf", "ERRNO")))

    def test_what_has_no_spelling_is_rounded_and_named(self):
        odd, large = self.allowing([(0, "MASKED_EQ", 1, 1)]), self.allowing([(0, "GT", 40)])
        self.merge(odd, large, "--intersect")
        self.assertRegex(self.said, "rounded toward denial.*: getpriority\n")
        for value, verdict in (39, "ERRNO"), (41, "ALLOW"), (42, "ERRNO"):
            self.assertIn(verdict, self.verdict("getpriority", value))
        self.scbpf("diff", "--arch", "x86_64", "--fail-on", "looser", "1.json", "out.json")

    def test_rules_that_cannot_be_written_apart_still_give_a_profile(self):
        rules = [
            rule("mmap", "ERRNO", (i % 6, "MASKED_EQ", LOW, i), errnoRet=i + 2) for i in range(18)
        ]
        self.merge(profile("ALLOW", *rules), profile("ERRNO", rule("mmap", "ALLOW")), "--intersect")
        self.assertRegex(self.said, "rounded toward denial.*: mmap\n")
        self.scbpf("diff", "--arch", "x86_64", "--fail-on", "looser", "0.json", "out.json")

    def test_the_result_is_sorted_whatever_the_order_of_the_inputs(self):
        a = profile("ERRNO", rule("socket", "ALLOW", (0, "EQ", 2)), rule("write read", "ALLOW"))
        b = profile("ERRNO", rule("clone3", "ERRNO", errnoRet=38), rule("close", "ALLOW"))
        c = profile("KILL", rule("socket", "ALLOW", (0, "EQ", 1)))
        text = self.merge(a, b, c, "--union")
        self.assertEqual(self.merge(c, b, a, "--union"), text)
        names = [each["names"] for each in json.loads(text)["syscalls"]]
        self.assertEqual(names, [["close", "read", "write"], ["clone3"], ["socket"], ["socket"]])

    def test_an_abi_gains_nothing_from_a_profile_that_does_not_cover_it(self):
        wide, bpf = profile("ERRNO", rule("read", "ALLOW"), **X86), rule("bpf", "ALLOW")
        self.merge(wide, profile("ERRNO", bpf), "--union")
        self.assertIn("x86 is left out", self.said)
        self.assertEqual(self.verdict("--abi", "x86", "bpf"), "KILL_THREAD")
        self.merge(wide, profile("ERRNO", bpf, **X86), "--union")
        self.assertEqual(self.verdict("--abi", "x86", "bpf"), "ALLOW")

    def test_a_multiplexer_does_not_get_round_conditions(self):
        self.merge(profile("ALLOW", rule("socket", "ERRNO", (0, "EQ", 1)), **X86), "--union")
        self.assertRegex(self.said, "rounded.*: socketcall\n")
        self.assert_clean()

    def test_flags_and_listeners(self):
        log = profile("ALLOW", flags=["SECCOMP_FILTER_FLAG_LOG"], listenerPath="/a")
        both = json.loads(self.merge(log, profile("ALLOW"), "--intersect"))
        self.assertEqual((both["flags"], both["listenerPath"]), (log["flags"], "/a"))
        self.merge(log, profile("ALLOW", listenerPath="/b"), "--union", status=1)
        self.assertIn("different listeners", self.said)


class Kubernetes(Case):
    def test_the_object_means_the_same(self):
        odd = profile("ERRNO", rule("no 12 a:b read read", "ALLOW", (0, "MASKED_EQ", LOW, 1)))
        for base in json.loads(EXAMPLE.read_text()), TEMPLATE, odd, profile("ERRNO"):
            self.write("plain.json", self.merge(base, "--allow", "bpf"))
            self.write("out.yaml", self.merge(base, "--allow", "bpf", "--format", "kubernetes"))
            self.assertEqual("holds no template" in self.said, base is TEMPLATE)
            self.scbpf("diff", "--arch", "x86_64", "--for", "kubernetes", "out.yaml", "out.yaml")
            self.scbpf("diff", "--arch", "x86_64", "plain.json", "out.yaml")

    def test_its_name(self):
        words = ("merge", "--allow", "bpf", "--format", "kubernetes", "-o")
        self.scbpf(*words, "My_App.v2.yaml", EXAMPLE)
        self.scbpf(*words, "again.yaml", "My_App.v2.yaml")
        self.assertIn("metadata:\n  name: my-app\n", (self.dir / "again.yaml").read_text())

    def test_it_is_refused_where_a_verdict_would_change(self):
        for base, says in [
            (profile("ERRNO", defaultErrnoRet=38), "ERRNO(1 EPERM), not ERRNO(38 ENOSYS)"),
            (profile("ALLOW", rule("mkdir", "ERRNO", errnoRet=0)), "mkdir would get"),
            (profile("ALLOW", flags=[]), "SPEC_ALLOW"),
        ]:
            self.merge(base, "--allow", "bpf", "--format", "kubernetes", status=1)
            self.assertIn(says, self.said)


class Gate(Case):
    def test_only_what_is_looser_fails(self):
        old = self.write("old.json", profile("ERRNO", rule("read write", "ALLOW")))
        for new, status in [
            (profile("ERRNO", rule("read", "ALLOW")), 0),
            (profile("ERRNO", rule("read write", "ALLOW"), defaultErrnoRet=38), 0),
            (profile("ERRNO", rule("read bpf", "ALLOW")), 1),
            (profile("ERRNO", rule("read", "ALLOW"), **X86), 1),
        ]:
            words = ("diff", "--arch", "x86_64", old, self.write("new.json", new), "--fail-on")
            self.scbpf(*words, "looser", status=status)
            self.scbpf(*words, "any", status=1)
        self.assertIn("looser", self.scbpf(*words, "loser", status=2).stderr)


harness.main()
