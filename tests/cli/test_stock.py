"""What the commands say of a stock runtime's filter. Real containers have their own suites."""

import os

from harness import BUILD, EXAMPLE, Case, main, profile, rule

AMD64 = ("--arch", "x86_64")
ALL = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32"]}
EPERM, ENOSYS = "ERRNO(1 EPERM)", "ERRNO(38 ENOSYS)"
DROP_IN = BUILD / "lib/scbpf-seccomp/libseccomp.so.2"
FAULTY = BUILD / "tests/cli/libfaulty_libseccomp.so"
NO_UNIX = rule("socket", "ERRNO", (0, "MASKED_EQ", 2**32 - 1, 1))
LOST = profile("ALLOW", NO_UNIX, rule("socketcall", "ERRNO"), **ALL)
OVERLAPPING = profile(
    "ALLOW", rule("flock", "LOG", (0, "GE", 10)), rule("flock", "ERRNO", (0, "GT", 10))
)
CONFLICT = profile("ALLOW", rule("acct", "ERRNO", (0, "EQ", 1)), rule("acct", "LOG", (0, "EQ", 1)))
SHORT = profile("ERRNO", rule("read execve exit_group", "ALLOW"))


class Stock(Case):
    def found(self, command, document, code, *words, **options):
        result = self.json(command, self.write("p.json", document), *words, status=None, **options)
        return [each for each in result["files"][0]["diagnostics"] if each["code"] == code]

    def explained(self, document, *words):
        return self.json("explain", self.write("p.json", document), *words)

    def test_a_lost_rule_is_a_warning_with_its_call_cause_and_place(self):
        (lost,) = self.found("check", LOST, "runtime-looser", *AMD64, "--for", "crun,runc")
        self.assertRegex(
            lost["message"],
            r"^under crun and runc: socket\(1 AF_UNIX\) gets ALLOW, not ERRNO\(1 EPERM\), because "
            r"libseccomp 2\.\d+\.\d+ makes a program that never loads the call's number",
        )
        self.assertEqual((lost["severity"], lost["path"]), ("warning", "$.syscalls[0].names[0]"))
        words = "check", "p.json", *AMD64, "--strict"
        self.scbpf(*words, "--for", "crun", status=1)
        self.scbpf(*words, "--for", "crun", "--accept", "runtime-looser:socket")
        self.assertNotIn("libseccomp", self.json(*words))
        self.assertNotIn("libseccomp", self.json(*words, "--for", "crun", "--engine", "checked"))

    def test_ignored_bits_are_left_to_audit(self):
        document = profile("ALLOW", rule("flock", "ERRNO", (1, "EQ", 2)))
        self.scbpf("check", self.write("p.json", document), *AMD64, "--strict", "--for", "crun")
        self.assertTrue(self.found("audit", document, "wide-argument", *AMD64))
        self.assertFalse(self.found("audit", document, "wide-argument", "--engine", "direct"))

    def test_audit_looks_at_both_runtimes_but_not_at_their_needs(self):
        (lost,) = self.found("audit", LOST, "runtime-looser", *AMD64)
        self.assertIn("under crun and runc: ", lost["message"])
        for words, named in ((), False), (("--for", "runc"), True):
            found = self.found("audit", SHORT, "cannot-start", *words)
            self.assertEqual(any("runc" in each["message"] for each in found), named, found)

    def test_a_refusal_stops_audit_only_for_a_named_runtime(self):
        (refusal,) = self.found("audit", CONFLICT, "software-refuses")
        self.assertEqual(refusal["severity"], "warning")
        self.assertEqual(refusal["path"], "$.syscalls[1].names[0]")
        self.scbpf("audit", "p.json", status=1)
        self.scbpf("audit", "p.json", "--for", "crun", status=2)
        self.assertIn("conflict", self.json("disasm", "p.json", "--for", "crun", status=1)["error"])

    def test_a_fleet_s_findings_are_folded_and_say_where_they_hold(self):
        document = LOST | {"syscalls": [*LOST["syscalls"], rule("acctt", "ERRNO")]}
        words = "--for", "docker,crun,runc", *AMD64, "--arch", "ppc64le", "--arch", "amd64"
        (everywhere,) = self.found("check", document, "unknown-syscall", *words)
        self.assertRegex(everywhere["message"], "^no architecture")
        (lost,) = self.found("check", document, "runtime-looser", *words)
        self.assertRegex(lost["message"], "^under crun and runc on x86_64: socket")
        for note in self.found("check", SHORT, "runtime-stricter", *words):
            self.assertRegex(note["message"], "^under runc on (x86_64|ppc64le): .* gets ERRNO.38")
        self.scbpf("check", "p.json", *AMD64, "--arch", "vax", status=2)

    def test_every_target_gets_the_filter_of_its_own_node(self):
        self.write("p.json", profile("ALLOW", rule("acct", "ERRNO", (1, "GT", 5), errnoRet=9)))
        for arch in "x86_64", "x86", "aarch64", "arm", "s390x", "ppc64le", "mips", "riscv64":
            self.scbpf("compile", "p.json", "--arch", arch, "-o", "own.bpf")
            self.scbpf("diff", "p.json", "own.bpf", "--arch", arch, "--for", "runc")
        for arch, call, verdict in ("mips", "4999", "ERRNO(89 ENOSYS)"), ("s390x", "0", ENOSYS):
            found = self.explained(SHORT, call, "--arch", arch, "--for", "runc")
            self.assertEqual(found["verdict"], verdict)

    def test_a_long_filter_for_the_other_byte_order_keeps_its_verdicts(self):
        values = [rule("flock", "ALLOW", (0, "MASKED_EQ", 2**32 - 1, n)) for n in range(300)]
        self.write("p.json", profile("ERRNO", rule("read", "LOG"), *values))
        for arch in "s390x", "x86_64":
            self.scbpf("compile", "p.json", "--arch", arch, "-o", "own.bpf")
            self.scbpf("diff", "p.json", "own.bpf", "--arch", arch, "--for", "crun")

    def test_a_target_that_this_machine_s_library_may_lack_is_no_refusal(self):
        self.write("p.json", profile("ALLOW", rule("acct", "ERRNO")))
        words = "--for", "crun", "--arch", "loongarch64"
        self.scbpf("check", "p.json", "--strict", *words)
        result = self.scbpf("explain", "p.json", "acct", *words)
        self.assertIn(EPERM, result.stdout)
        self.assertNotEqual("crun makes" in result.stdout, "stands in" in result.stderr)
        self.scbpf("diff", "p.json", "p.json", "--for", "crun", "--all-targets")

    def test_a_seventh_condition_is_lost_by_crun_and_not_by_libseccomp(self):
        conditions = [(1, "MASKED_EQ", 2**32 - 1, n) for n in range(7)]
        joined = profile("ALLOW", rule("flock", "ERRNO", *conditions))
        (lost,) = self.found("audit", joined, "runtime-looser", *AMD64)
        self.assertRegex(lost["message"], r"^under crun: flock\(0, 6\) .* first six")
        self.assertIn("a rule of its own", lost["remedy"])
        apart = profile("ALLOW", *[rule("flock", "ERRNO", each) for each in conditions])
        self.assertFalse(self.found("audit", apart, "runtime-looser", *AMD64))

    def test_runc_s_stub_by_release(self):
        for runtime, verdict in {"runc": ENOSYS, "runc-1.1.13": ENOSYS, "runc-1.1": EPERM}.items():
            found = self.explained(SHORT, "clone3", "--for", runtime)
            self.assertEqual((found["runtime"], found["verdict"]), (runtime, verdict))
        for wrong in "runc-1", "runc-", "runc-1.x", "runc1.1", "runc-1.1.5.1":
            self.scbpf("check", "p.json", "--for", wrong, status=2)

    def test_explain_answers_for_the_bytes_and_then_for_the_profile(self):
        found = self.explained(LOST, "socket", 1, *AMD64, "--for", "crun")
        self.assertEqual((found["verdict"], found["profile"]["verdict"]), ("ALLOW", EPERM))
        same = self.explained(LOST, "socket", 2, *AMD64, "--for", "crun")
        self.assertEqual((same["path"], "profile" in same), ("$.defaultAction", False))
        text = self.scbpf("explain", "p.json", "socket", *AMD64, "--for", "crun").stdout
        self.assertRegex(text, r"(?s)ALLOW\n.*crun makes with libseccomp 2\..*says otherwise:\n")
        wrong = profile(
            "TRAP", rule("flock", "ALLOW", (0, "NE", 40)), rule("flock", "ERRNO", (0, "EQ", 38))
        )
        found = self.explained(wrong, "flock", 38, *AMD64, "--engine", "libseccomp")
        self.assertEqual((found["verdict"], found["profile"]["verdict"]), ("ALLOW", EPERM))

    def test_diff_compares_what_the_runtime_makes_of_each_side(self):
        self.write("a.json", OVERLAPPING)
        self.write("b.json", OVERLAPPING | {"syscalls": OVERLAPPING["syscalls"][::-1]})
        self.scbpf("diff", "a.json", "b.json", *AMD64)
        for words in (), ("--all-targets",):
            found = self.json("diff", "a.json", "b.json", *AMD64, "--for", "crun", *words, status=1)
            self.assertEqual((found["relation"], found["runtime"]), ("stricter", "crun"))

    def test_crun_loads_an_annotation_in_place_of_the_profile(self):
        self.write("config.json", {"ociVersion": "1.0.2", "linux": {"seccomp": OVERLAPPING}})
        self.scbpf("annotate", "config.json")
        for runtime, verdict in ("crun", EPERM), ("runc", "LOG"):
            found = self.json("explain", "config.json", "flock", 11, "--for", runtime)
            self.assertEqual(found["verdict"], verdict)

    def test_another_library(self):
        words = *AMD64, "--for", "runc", "--libseccomp", DROP_IN
        self.assertFalse(self.found("check", LOST, "runtime-looser", *words))
        named = {"version": "scbpf-drop-in", "file": str(DROP_IN)}
        self.assertEqual(self.json("disasm", "p.json", *words)["libseccomp"], named)
        self.assertIn(f"scbpf-drop-in ({DROP_IN})", self.scbpf("disasm", "p.json", *words).stdout)

    def test_a_library_that_cannot_serve_is_misuse(self):
        for words, complaint in [
            (("--for", "crun", "--libseccomp", "absent.so"), "cannot load absent.so"),
            (("--for", "crun", "--libseccomp", EXAMPLE), "cannot load"),
            (("--for", "crun", "--libseccomp", BUILD / "lib/core/libscbpf_core.so"), "it lacks"),
            (("--libseccomp", DROP_IN), "needs a runtime"),
            (("--for", "crun", "--libseccomp", DROP_IN, "--narrow"), "scbpf's own"),
        ]:
            self.assertIn(complaint, self.scbpf("check", EXAMPLE, *words, status=2).stderr)

    def test_a_library_that_crashes_grows_or_hangs_is_a_refusal(self):
        faults = {"crash": "crashes at this rule for read", "hang": "hangs at this rule for read"}
        # qemu-user takes no limit on memory.
        if not os.environ.get("SCBPF_EMULATOR"):
            faults["grow"] = "needs more than 512 MiB"
        for fault, said in faults.items():
            words = "--for", "crun", "--libseccomp", FAULTY
            environment = os.environ | {"SCBPF_FAULT": fault}
            (refusal,) = self.found("check", SHORT, "software-refuses", *words, env=environment)
            self.assertIn(said, refusal["message"])
            self.assertIn("drop-in", refusal["remedy"])


main()
