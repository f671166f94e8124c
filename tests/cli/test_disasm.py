import harness
from harness import EXAMPLE, profile, program, rule


class Disasm(harness.Case):
    def listing(self, content, arch="x86_64"):
        output = self.scbpf("disasm", self.write("input", content), "--arch", arch).stdout
        return [" ".join(line.split()) for line in output.splitlines()]

    def test_it_names_abis_syscalls_arguments_and_actions(self):
        code = program(
            (0x20, 0, 0, 4),
            (0x15, 0, 5, 0x80000016),
            (0x20, 0, 0, 0),
            (0x15, 0, 3, 37),
            (0x20, 0, 0, 28),
            (0x15, 0, 1, 37),
            (0x06, 0, 0, 0x5000D),
            (0x06, 0, 0, 0x7FFF0000),
            order=">",
        )
        self.assertEqual(
            self.listing(code, "s390x"),
            [
                "ld arch",
                "jeq 0x80000016 ? next : L7 ; s390x",
                "ld nr",
                "jeq 37 ? next : L7 ; kill on s390x",
                "ld arg1.low",
                "jeq 37 ? next : L7",
                "ret ERRNO(13 EACCES)",
                "L7: ret ALLOW",
            ],
        )

    def test_it_lists_every_kind_of_instruction(self):
        steps = {
            (0x00, 0, 0, 5): "ld 0x5",
            (0x02, 0, 0, 3): "st M[3]",
            (0x61, 0, 0, 3): "ldx M[3]",
            (0x80, 0, 0, 0): "ld len",
            (0x20, 0, 0, 12): "ld ip.high",
            (0x74, 0, 0, 2): "rsh 0x2",
            (0xAC, 0, 0, 0): "xor x",
            (0x84, 0, 0, 0): "neg",
            (0x07, 0, 0, 0): "tax",
            (0x87, 0, 0, 0): "txa",
            (0x2D, 0, 0, 0): "jgt x ? next : next",
            (0x05, 0, 0, 0): "ja L12",
            (0x16, 0, 0, 0): "L12: ret a",
        }
        self.assertEqual(self.listing(program(*steps)), list(steps.values()))

    def test_a_profile_lists_as_its_program_does(self):
        self.scbpf("compile", EXAMPLE, "-o", "raw")
        self.assertEqual(self.json("disasm", EXAMPLE), self.json("disasm", "raw"))

    def test_code_that_x32_shares_keeps_its_names(self):
        shared = profile("ERRNO", rule("execve", "ALLOW"), architectures=["SCMP_ARCH_X32"])
        text = "\n".join(self.listing(shared))
        self.assertIn("execve on x86_64", text)
        self.assertIn("execve on x32", text)

    def test_a_malformed_program_is_a_clear_error(self):
        end = (0x06, 0, 0, 0)
        for code, says in [
            (program(end)[:7], "7 bytes"),
            (program((0x15, 1, 0, 0), end), "instruction 0 (opcode 0x15) jumps past the end"),
            (program((0x20, 0, 0, 64), end), "offset"),
            (program((0x60, 0, 0, 0), end), "may be unset"),
            (program((0x28, 0, 0, 0), end), "not allowed"),
            (program(*[end] * 4097), "4097 instructions"),
        ]:
            path = self.write("bad", code)
            self.assertIn(says, self.scbpf("disasm", path, "--arch", "x86", status=1).stderr)


harness.main()
