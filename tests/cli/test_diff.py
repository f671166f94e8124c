import harness
from harness import EXAMPLE, profile, program, rule

ALLOW = 0x7FFF0000


class Diff(harness.Case):
    def words(self, a, b):
        self.write("a", a)
        self.write("b", b)
        return "diff", "a", "b", "--arch", "x86_64"

    def relation(self, a, b):
        return self.json(*self.words(a, b), status=1)["relation"]

    def test_other_conditions_with_the_same_meaning_are_equivalent(self):
        a = profile("ERRNO", rule("kill", "ALLOW", (1, "LT", 8)))
        b = profile("ERRNO", rule("kill", "ALLOW", (1, "MASKED_EQ", 2**64 - 8, 0)))
        self.assertEqual(self.scbpf(*self.words(a, b)).stdout, "b is equivalent to a\n")

    def test_it_finds_one_call_in_2_to_the_64(self):
        a, b = (profile("ERRNO", rule("kill", "ALLOW", (5, op, 2**63 + 7))) for op in ("LT", "LE"))
        (difference,) = self.json(*self.words(a, b), status=1)["differences"]
        self.assertEqual(difference["args"], [0, 0, 0, 0, 0, 2**63 + 7])
        self.assertEqual((difference["a"], difference["b"]), ("ERRNO(1 EPERM)", "ALLOW"))

    def test_it_groups_by_change_and_by_abi(self):
        both = {"architectures": ["SCMP_ARCH_X86"]}
        a = profile("ERRNO", rule("read write kill stime", "ALLOW"), **both)
        b = profile("ERRNO", rule("bpf", "ALLOW"), rule("kill", "ALLOW", (1, "NE", 9)), **both)
        self.assertEqual(
            self.scbpf(*self.words(a, b), status=1).stdout.splitlines(),
            [
                "ALLOW -> ERRNO(1 EPERM) (stricter)",
                "  x86, x86_64: kill(0, 9), read, write",
                "  x86: stime",
                "ERRNO(1 EPERM) -> ALLOW (looser)",
                "  x86, x86_64: bpf",
                "b is both stricter and looser than a",
            ],
        )

    def test_relations(self):
        self.assertEqual(self.relation(profile("ERRNO"), profile("KILL_PROCESS")), "stricter")
        self.assertEqual(self.relation(profile("LOG"), profile("ALLOW")), "looser")
        self.assertEqual(
            self.relation(profile("ERRNO"), profile("ERRNO", defaultErrnoRet=38)), "different"
        )
        wider = profile("ALLOW", architectures=["SCMP_ARCH_X32"])
        self.assertEqual(self.relation(profile("ALLOW"), wider), "looser")

    def test_another_tools_program_is_checked_against_its_profile(self):
        theirs = ("--engine", "libseccomp", "-o", "theirs")
        self.scbpf("compile", EXAMPLE, *theirs)
        self.scbpf("diff", EXAMPLE, "theirs")
        rules = rule("kill", "ERRNO", (1, "EQ", 9)), rule("kill", "ALLOW", (1, "NE", 15))
        path = self.write("p.json", profile("TRAP", *rules))
        self.scbpf("compile", path, *theirs)
        self.assertIn("kill(0, 9)", self.scbpf("diff", path, "theirs", status=1).stdout)

    def test_a_program_that_forgets_the_architecture_or_tests_the_address(self):
        everything = program((0x06, 0, 0, ALLOW))
        output = self.scbpf(*self.words(profile("ALLOW"), everything), status=1).stdout
        self.assertIn("other architectures", output)
        by_address = program((0x20, 0, 0, 12), (0x15, 0, 1, 7), (6, 0, 0, 0), (6, 0, 0, ALLOW))
        differences = self.json(*self.words(everything, by_address), status=1)["differences"]
        self.assertEqual(differences[0]["instruction_pointer"], 7 << 32)

    def test_trouble_exits_2(self):
        for bad, says in [
            ("{", "not-json"),
            (program((0x20, 0, 0, 0)), "does not return"),
            (program((0x04, 0, 0, 1), (0x16, 0, 0, 0)), "instruction 0 (opcode 0x04)"),
            (program((0x20, 0, 0, 0), (0x45, 0, 0, 1), (6, 0, 0, 0)), "too complex"),
        ]:
            self.assertIn(says, self.scbpf(*self.words(profile("ALLOW"), bad), status=2).stderr)
        self.scbpf("diff", EXAMPLE, "absent", status=2)


harness.main()
