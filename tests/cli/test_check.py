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
