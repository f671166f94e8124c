import random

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
        self.assertEqual(
            self.scbpf(*self.words(a, b)).stdout, "Target: x86_64\nb is equivalent to a\n"
        )

    def test_what_is_no_part_of_a_filter_is_mentioned(self):
        a = profile("ALLOW", rule("kill", "NOTIFY"), listenerPath="/run/a")
        self.assertEqual(self.scbpf(*self.words(a, a)).stderr, "")
        for change, said in [
            ({"listenerPath": "/run/b"}, "different listeners"),
            ({"listenerMetadata": "x"}, "different listeners"),
            ({"flags": ["SECCOMP_FILTER_FLAG_LOG"]}, "different load flags"),
        ]:
            with self.subTest(change):
                self.assertIn(said, self.scbpf(*self.words(a, a | change)).stderr)

    def test_it_finds_one_call_in_2_to_the_64(self):
        a, b = (profile("ERRNO", rule("kill", "ALLOW", (5, op, 2**63 + 7))) for op in ("LT", "LE"))
        (difference,) = self.json(*self.words(a, b), status=1)["differences"]
        self.assertEqual(difference["args"], [0, 0, 0, 0, 0, 2**63 + 7])
        self.assertEqual((difference["a"], difference["b"]), ("ERRNO(1 EPERM)", "ALLOW"))

    def test_it_groups_by_change_and_by_abi(self):
        both = {"architectures": ["SCMP_ARCH_X86"]}
        a = profile("ERRNO", rule("read write brk stime", "ALLOW"), **both)
        b = profile("ERRNO", rule("bpf", "ALLOW"), rule("brk", "ALLOW", (0, "NE", 9)), **both)
        self.assertEqual(
            self.scbpf(*self.words(a, b), status=1).stdout.splitlines(),
            [
                "Target: x86_64",
                "ERRNO(1 EPERM) -> ALLOW (looser)",
                "  x86, x86_64: bpf",
                "ALLOW -> ERRNO(1 EPERM) (stricter)",
                "  x86, x86_64: brk(arg0 == 9), read, write",
                "  x86: stime",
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
        told = self.scbpf("diff", path, "theirs", status=1).stdout
        self.assertIn("kill((arg1 & 0xffffffff) == 9)", told)

    def test_a_program_that_forgets_the_architecture_or_tests_the_address(self):
        everything = program((0x06, 0, 0, ALLOW))
        output = self.scbpf(*self.words(profile("ALLOW"), everything), status=1).stdout
        self.assertIn("other architectures", output)
        by_address = program((0x20, 0, 0, 12), (0x15, 0, 1, 7), (6, 0, 0, 0), (6, 0, 0, ALLOW))
        differences = self.json(*self.words(everything, by_address), status=1)["differences"]
        self.assertEqual(differences[0]["instruction_pointer"], 7 << 32)

    def test_many_errnos_over_six_arguments(self):
        def errnos(change=None, **more):
            rules = [
                rule("ioctl", "ERRNO", (i % 6, "EQ", 5 * i + 1000 * (i == change)), errnoRet=i + 2)
                for i in range(85)
            ]
            rules[40].update(more)
            return profile("ALLOW", *rules, architectures=["SCMP_ARCH_X86", "SCMP_ARCH_X32"])

        def differences(other):
            found = self.json(*self.words(errnos(), other), status=1)["differences"]
            return [each for each in found if each["abi"] == "x86_64"]

        self.scbpf(*self.words(errnos(), errnos()))
        (found,) = differences(errnos(errnoRet=120))
        self.assertEqual((found["args"][4], found["b"][:9]), (200, "ERRNO(120"))
        moved = differences(errnos(change=0))
        self.assertEqual({each["args"][0] for each in moved}, {0, 1000})
        self.assertEqual(len({(each["a"], each["b"]) for each in moved}), len(moved))
        # Either value uncovers or hides the default, and the 70 rules on other arguments.
        self.assertEqual(len(moved), 2 * 71)
        self.assertFalse(any(each["cut_short"] for each in moved))

    def test_equal_code_needs_no_diagram(self):
        def masks(seed, *more):
            pick = random.Random(seed)
            bits = [sum(1 << bit for bit in pick.sample(range(64), 5)) for _ in range(150)]
            rules = [rule("ioctl", "ERRNO", (1, "MASKED_EQ", mask, mask)) for mask in bits]
            return profile("ALLOW", *rules, *more)

        self.scbpf(*self.words(masks(1), masks(1)))
        words = self.words(masks(1), masks(1, rule("kill", "LOG", (1, "EQ", 9))))
        (found,) = self.json(*words, status=1)["differences"]
        self.assertEqual((found["syscall"], found["args"][1]), ("kill", 9))
        refusal = self.scbpf(*self.words(masks(1), masks(2)), status=2).stderr
        self.assertIn("work limit, at ioctl", refusal)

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
