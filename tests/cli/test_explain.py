import harness
from harness import profile, rule

PROFILE = profile(
    "ERRNO",
    rule("socket", "ALLOW", (0, "LT", 38)),
    rule("socket", "ERRNO", (0, "EQ", 10), errnoRet=97),
    rule("mount", "ALLOW", includes={"caps": ["CAP_SYS_ADMIN"]}),
    rule("mount", "ALLOW", includes={"minKernel": "99.0"}),
    rule("mount", "ALLOW", includes={"arches": ["s390x"]}),
    rule("mount", "ERRNO"),
    rule("kill", "LOG", (0, "EQ", 2**64 - 1)),
    rule("clone3", "ALLOW", includes={"caps": ["CAP_BPF"]}),
    architectures=["SCMP_ARCH_X86", "SCMP_ARCH_X32"],
)


class Explain(harness.Case):
    def words(self, *words):
        return "explain", self.write("p.json", PROFILE), "--arch", "x86_64", *words

    def decision(self, *words):
        result = self.json(*self.words(*words))
        return result["verdict"], result["path"], result["cases"][0]["reason"]

    def test_it_names_the_rule_that_decides(self):
        self.assertEqual(
            self.scbpf(*self.words("socket", 10)).stdout.splitlines(),
            [
                "socket(10 AF_INET6), number 41 on x86_64: ERRNO(97 EAFNOSUPPORT)",
                "  $.syscalls[1]     ERRNO(97 EAFNOSUPPORT) if arg0 == 10 AF_INET6",
                "Rules that do not decide:",
                "  $.syscalls[0]     ALLOW if arg0 < 38 AF_ALG: overruled, "
                "because $.syscalls[1] wins",
            ],
        )
        self.assertEqual(self.decision("kill", "-1"), ("LOG", "$.syscalls[6]", ""))

    def test_without_arguments_it_lists_the_cases_in_order(self):
        result = self.json(*self.words("socket"))
        self.assertIsNone(result["verdict"])
        self.assertEqual(
            [c["conditions"] for c in result["cases"]], ["arg0 == 10", "arg0 < 38", ""]
        )

    def test_it_says_when_the_second_reading_decides(self):
        told = "rule matches the bits that the kernel reads; the registers alone would give ALLOW"
        for document, path, reason in [
            (profile("ALLOW", rule("kill", "ERRNO", (1, "EQ", 9))), "$.syscalls[0]", "this"),
            (profile("ERRNO", rule("kill", "ALLOW", (1, "NE", 9))), "$.defaultAction", "no"),
        ]:
            words = "explain", self.write("p.json", document), "--arch", "x86_64", "kill", 0
            result = self.json(*words, 2**32 + 9)
            self.assertEqual(
                (result["verdict"], result["path"], result["cases"][0]["reason"]),
                ("ERRNO(1 EPERM)", path, f"{reason} {told}"),
            )
            self.assertNotIn(told, self.scbpf(*words, 9).stdout)

    def test_it_says_why_the_default_decides(self):
        default = "ERRNO(1 EPERM)", "$.defaultAction"
        self.assertEqual(self.decision("bpf"), (*default, "no rule names this syscall"))
        self.assertEqual(
            self.decision("socket", "0x28"), (*default, "no rule that applies matches")
        )
        self.assertEqual(
            [(c["role"], c["reason"]) for c in self.json(*self.words("mount"))["cases"][1:]],
            [
                ("left-out", "it needs the capability CAP_SYS_ADMIN"),
                ("left-out", "it needs kernel 99.0"),
                ("left-out", "it is not for the architecture amd64"),
                ("dropped", "its action is the default"),
            ],
        )
        self.assertEqual(self.decision("mount", "--caps", "CAP_SYS_ADMIN")[0], "ALLOW")

    def test_it_takes_what_an_audit_record_gives(self):
        self.assertEqual(self.json(*self.words(41))["syscall"], "socket")
        self.assertEqual(self.json(*self.words("--abi", "c000003e", 1073741865))["abi"], "x32")
        multiplexed = self.json(*self.words("--abi", "40000003", 102, 1))
        self.assertEqual(multiplexed["cases"][0]["conditions"], "arg0 == 1 (socket)")

    def test_verdicts_that_no_rule_gives(self):
        self.assertEqual(
            self.decision("--abi", "arm", "read")[:2], ("KILL_THREAD", "$.architectures")
        )
        self.assertEqual(self.decision("-1")[0], "ERRNO(1 EPERM)")
        for syscall in ("mseal", "clone3", 9999):
            verdict, _, reason = self.decision(syscall, "--enosys")
            self.assertEqual(verdict, "ERRNO(38 ENOSYS)")
            self.assertIn("enosys", reason)

    def test_a_misspelled_syscall_is_a_failure(self):
        self.assertIn('"socket"', self.scbpf(*self.words("sockte"), status=1).stderr)


harness.main()
