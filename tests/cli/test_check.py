import json
import re

import harness
from harness import EXAMPLE, profile, rule


class Check(harness.Case):
    def setUp(self):
        super().setUp()
        rules = rule("kill opneat", "ALLOW"), rule("kill", "TRAP", (1, "EQ", 9))
        self.write("p.json", profile("ERRNO", *rules))

    def test_a_clean_profile_is_silent(self):
        result = self.scbpf("check", "--strict", EXAMPLE)
        self.assertEqual(result.stdout + result.stderr, "")

    def test_it_reports_as_a_compiler_does(self):
        self.assertEqual(
            self.scbpf("check", "p.json").stderr.splitlines()[2:],
            [
                "p.json:14:9: warning: $.syscalls[1].names[0]: this rule never decides kill, "
                "because the first rule without conditions beats every other: kill(0, 9) gets "
                "ALLOW from $.syscalls[0], not TRAP [dead-rule]",
                "  fix: remove the syscall from the rule that should not apply",
                "0 errors, 2 warnings",
            ],
        )

    def test_strict_fails_unless_every_warning_is_silenced(self):
        strict = ("check", "--strict", "p.json")
        self.assertNotIn("dead-rule", self.scbpf(*strict, "--ignore", "dead-rule", status=1).stderr)
        self.assertEqual(self.scbpf(*strict, "--ignore", "dead-rule,unknown-syscall").stderr, "")
        self.scbpf(*strict, "--ignore", "dead-rule", "--ignore", "unknown-syscall")

    def test_a_code_that_is_no_longer_given_may_still_be_ignored(self):
        retired = "libseccomp-corrected,libseccomp-unknown,libseccomp-withheld"
        self.scbpf("check", "p.json", "--ignore", retired)

    def test_one_finding_can_be_accepted(self):
        rules = rule("kill setns", "ALLOW"), rule("setns kill", "TRAP")
        self.write("q.json", profile("ERRNO", *rules))
        for accepted, left in [
            ("dead-rule:setns", ["kill"]),
            ("dead-rule:$.syscalls[1].names[1]", ["setns"]),
            ("q.json:dead-rule:kill", ["setns"]),
            ("p.json:dead-rule:kill", ["kill", "setns"]),
            ("overlap:kill", ["kill", "setns"]),
            ("dead-rule:$.syscalls[1]", ["kill", "setns"]),
        ]:
            with self.subTest(accepted):
                said = self.scbpf("check", "--strict", "q.json", "--accept", accepted, status=1)
                self.assertCountEqual(re.findall(r"never decides (\w+)", said.stderr), left)
                self.assertEqual(f"matches --accept {accepted}\n" in said.stderr, len(left) == 2)
        both = ("--accept", "dead-rule:kill", "--accept", "dead-rule:setns")
        self.assertEqual(self.scbpf("check", "--strict", "q.json", *both).stderr, "")
        self.assertEqual(self.json("check", "q.json", *both)["files"][0]["diagnostics"], [])
        self.assertIn(
            "a place", self.scbpf("check", "q.json", "--accept=dead-rule", status=2).stderr
        )

    def test_a_finding_can_be_accepted_in_one_profile_of_a_file(self):
        text = json.dumps(profile("ALLOW", rule("opneat", "TRAP")))
        self.write("map.json", {"kind": "ConfigMap", "data": {"a": text, "b": text}})
        result = self.json("check", "map.json", "--accept", "map.json#a:unknown-syscall:opneat")
        self.assertEqual([len(each["diagnostics"]) for each in result["files"]], [0, 1])

    def test_accepting_several_findings_at_once_is_pointed_out(self):
        self.write("q.json", profile("ALLOW", rule("opneat", "TRAP"), rule("opneat", "LOG")))
        said = self.scbpf("check", "--strict", "q.json", "--accept=unknown-syscall:opneat").stderr
        self.assertEqual(said, "scbpf: --accept unknown-syscall:opneat silences 2 findings\n")

    def test_an_error_cannot_be_accepted(self):
        self.write("bad.json", profile("ALOW"))
        said = self.scbpf("check", "bad.json", "--accept=unknown-action:defaultAction", status=1)
        self.assertIn("[unknown-action]", said.stderr)

    def test_repeats_are_folded_in_text_alone(self):
        rules = [rule("read", "TRAP", priority=1) for _ in range(308)] + [rule("kill", "TRAP", x=1)]
        self.write("p.json", profile("ALLOW", *rules))
        for command in ("check",), ("compile",), ("warm", "--system-dir", "store"):
            lines = self.scbpf(*command, "p.json").stderr.splitlines()
            self.assertRegex(lines[0], r"^p.json:10:7: warning: .*priority.*\[unknown-key\]$")
            self.assertEqual(lines[1], "  and 307 more times: lines 18, 26, 34, ...")
            self.assertIn("$.syscalls[308].x", lines[3])
            self.assertEqual(sum("unknown-key" in line for line in lines), 2)
        self.assertIn("0 errors, 309 warnings", self.scbpf("check", "p.json").stderr)
        self.assertEqual(len(self.json("check", "p.json")["files"][0]["diagnostics"]), 309)

    def test_repeats_on_one_line_are_counted(self):
        self.write("p.json", json.dumps(profile("ALLOW", rule("opneat opneat", "LOG"))))
        self.assertIn("\n  and 1 more time\n", self.scbpf("check", "p.json").stderr)

    def test_errors_cannot_be_silenced_and_stop_no_other_file(self):
        self.write("bad.json", "{")
        result = self.json(
            "check", "bad.json", "absent", "p.json", "--ignore", "not-json", status=1
        )
        self.assertEqual([each["valid"] for each in result["files"]], [False, False, True])
        self.assertEqual((result["errors"], result["warnings"]), (2, 2))

    def test_notes_are_for_those_who_ask(self):
        content = profile("ERRNO", rule("socketcall", "ALLOW"), rule("bind", "LOG"))
        check = ("check", self.write("note.json", content), "--arch", "x86", "--strict")
        self.assertEqual(self.scbpf(*check).stderr, "")
        self.assertIn("[multiplexer-open]", self.scbpf(*check, "--verbose").stderr)
        self.assertEqual(self.json(*check)["files"][0]["diagnostics"][0]["severity"], "note")


harness.main()
