"""scbpf audit: each finding, its absence, and the command around them."""

import random
import re

from harness import CORPUS, EXAMPLE, Case, main, profile, program, rule

X86 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"]}
START = rule("execve exit_group", "ALLOW")
NO_RING = rule("io_uring_setup", "ERRNO", errnoRet=38)
MODES = "chmod fchmod fchmodat fchmodat2"
NAMESPACES = 0x7E020000
NEW_USER = 0x10000000
BLOCK_DEVICE = (1, "MASKED_EQ", 0o170000, 0o60000)


def deny(names, *args, **more):
    return profile("ALLOW", rule(names, "ERRNO", *args), NO_RING, **more)


def allow(*rules, **more):
    return profile("ERRNO", START, *rules, **more)


# A profile, its target, and each warning's code with some of its words.
# fmt: off
CASES = [
    (deny("ioctl", (1, "EQ", 7)), "x86_64", {"wide-argument": "ioctl(0, 0x100000007) gets ALLOW"}),
    (deny("ioctl", (1, "EQ", 7)), "x86", {}),
    (deny("ioctl", (1, "MASKED_EQ", 2**32 - 1, 7)), "x86_64", {}),
    (deny("ioctl", (1, "GT", 7)), "x86_64", {}),
    (deny("ioctl", (2, "EQ", 7)), "x86_64", {}),
    (deny("flock", (0, "EQ", 2**64 - 100)), "s390x", {"wide-argument": "flock(0xffffff9c) gets"}),
    (deny("setfsuid setfsuid32", (0, "EQ", 5)), "x86", {"wide-argument": "reads 16 bits"}),
    (deny("socket", (0, "EQ", 40)), "x86_64", {"wide-argument": "socket(40 AF_VSOCK) gets"}),
    (deny("setns", (1, "EQ", 2**32 - 1)), "x86_64", {"wide-argument": "(0, 0xffffffff) gets"}),
    (allow(rule("socket", "ALLOW", (0, "NE", 40))), "x86_64", {"wide-argument": "0x100000028"}),
    (allow(rule("personality", "ALLOW", (0, "EQ", 2**32 - 1))), "x86_64", {}),
    (allow(rule("flock", "ALLOW", (0, "EQ", 2**64 - 100))), "x86_64", {}),
    (allow(rule("fchmod", "ALLOW", (1, "LT", 2**32))), "x86_64", {}),
    (allow(rule("socketcall", "ALLOW"), **X86), "x86_64", {"multiplexer-bypass": "socketcall(1)"}),
    (allow(rule("socket", "ALLOW", (0, "EQ", 1)), **X86), "x86_64",
     {"multiplexer-bypass": "socketcall(1) on x86 gets ALLOW"}),
    (allow(rule("ipc", "ALLOW"), **X86), "x86_64", {"multiplexer-bypass": "ipc(1) on x86"}),
    (allow(rule("socket", "ALLOW"), **X86), "x86_64", {}),
    (deny("shmget", **X86), "x86_64", {}),
    (deny("chmod"), "x86_64", {"sibling-call": "but fchmod, fchmodat and fchmodat2 can"}),
    (deny(MODES), "x86_64", {}),
    (deny("mkdir"), "aarch64", {"sibling-call": "aarch64 has no mkdir to deny, but mkdirat"}),
    (deny("mkdir mkdirat"), "aarch64", {}),
    (deny("chown fchown lchown fchownat", **X86), "x86_64", {"sibling-call": "chown32(0) on x86"}),
    (deny("rmdir"), "x86_64", {"sibling-call": "unlinkat(0, 0, 512) gets ALLOW"}),
    (deny("unshare"), "s390x", {"sibling-call": "clone(0, 0x20000 CLONE_NEWNS) gets ALLOW"}),
    (deny("mknod mknodat", BLOCK_DEVICE), "x86_64", {"sibling-call": "but mknodat can"}),
    (deny("mknod mknodat", (2, *BLOCK_DEVICE[1:])), "x86_64", {"sibling-call": "but mknod can"}),
    (deny("fchmod", (1, "GT", 0xFFFF)), "x86_64", {}),
    (deny("setrlimit"), "x86_64", {"sibling-call": "prlimit64(0) gets ALLOW"}),
    (deny("setgroups", **X86), "x86_64", {"sibling-call": "setgroups32(0) on x86"}),
    (deny("fcntl", (1, "GT", 9), **X86), "x86_64", {"sibling-call": "fcntl64(0, 10) on x86"}),
    (profile("ALLOW", rule("fdatasync", "KILL")), "x86_64", {"sibling-call": "IORING_OP_FSYNC"}),
    (profile("ALLOW", rule("connect", "KILL")), "x86_64", {"sibling-call": "IORING_OP_CONNECT"}),
    (profile("ALLOW", rule("clone3", "ERRNO", errnoRet=38)), "x86_64", {}),
    (allow(rule("fchmodat io_uring_setup", "ALLOW"), defaultErrnoRet=38), "x86_64", {}),
    (allow(rule("clone", "ALLOW", (0, "MASKED_EQ", NAMESPACES, 0)), rule("clone3", "ALLOW")),
     "x86_64", {"sibling-call": "clone3 can make a namespace"}),
    (allow(rule("clone", "ALLOW", (0, "MASKED_EQ", NAMESPACES, 0)), defaultErrnoRet=38), "s390x",
     {"wrong-argument": "s390x has the flags as argument 1"}),
    (allow(rule("clone", "ALLOW", (1, "MASKED_EQ", NAMESPACES, 0)), defaultErrnoRet=38), "s390x",
     {}),
    (allow(rule("clone", "ALLOW", (4, "EQ", 0)), defaultErrnoRet=38, **X86), "x86_64",
     {"wrong-argument": "x86 has that value as argument 3"}),
    (deny("flock", (2, "EQ", 1)), "x86_64", {"wrong-argument": "it takes 2 arguments"}),
    (profile("ERRNO", rule("exit_group", "ALLOW")), "x86_64", {"cannot-start": "execve(0)"}),
    (deny("exit_group"), "riscv64", {"cannot-start": "exit_group(0)"}),
    (allow(rule("clone", "ALLOW")), "x86_64", {"no-fallback": "clone3(0) gets ERRNO(1 EPERM)"}),
    (allow(rule("clone", "ALLOW"), defaultErrnoRet=89), "mips64", {}),
    (profile("LOG"), "x86_64", {"exposure": "denies nothing"}),
    (profile("ALLOW", rule("acct", "NOTIFY")), "x86_64", {}),
]

# A profile, and words of the remedy of its last warning.
REMEDIES = [
    (deny("flock", (1, "LT", 3)), '"SCMP_CMP_MASKED_EQ", "value": 4294967295, "valueTwo": 0}'),
    (deny("flock", (0, "LT", 1000)), '"SCMP_CMP_GT", "value": 4294967295}'),
    (deny("mknod mknodat", BLOCK_DEVICE), "conditions on argument 2 of mknodat (not 1)"),
    (deny("unshare"), "each bit of 0x7e020000 in"),
    (deny("unshare", (0, "MASKED_EQ", NEW_USER, NEW_USER)), "each bit of 0x10000000 in"),
    (deny("unshare", (0, "MASKED_EQ", 0x30000000, 0x30000000)), "each bit of 0x7e020000 in"),
    (deny("mmap", (2, "MASKED_EQ", 6, 6), **X86), "conditions on argument 2 of mmap2"),
    (allow(rule("mkdir", "KILL"), rule("mkdirat", "ALLOW")), "take mkdirat out of the rules"),
]
# fmt: on


class Audit(Case):
    def findings(self, subject, *words, severity="warning", arch="x86_64"):
        path = self.write("subject", subject)
        result = self.json("audit", path, "--arch", arch, *words, status=None)
        self.assertEqual(result["errors"], 0, result)
        return [each for each in result["files"][0]["diagnostics"] if each["severity"] == severity]

    def raw(self, document, *words):
        self.scbpf("compile", self.write("p.json", document), "-o", "p.bpf", *words)
        return (self.dir / "p.bpf").read_bytes()

    def test_findings(self):
        for document, arch, wanted in CASES:
            with self.subTest(document=document, arch=arch):
                found = self.findings(document, arch=arch)
                self.assertEqual([each["code"] for each in found], list(wanted), found)
                for each in found:
                    self.assertIn(wanted[each["code"]], each["message"])
                    self.assertTrue(each["remedy"])
                    self.assertNotEqual(each["path"], "$")

    def test_a_program_has_its_profile_s_findings(self):
        """But for wide-argument: scbpf's own program judges a call twice."""
        for document, arch, _ in CASES:
            messages = [
                each["message"]
                for each in self.findings(document, arch=arch)
                if each["code"] != "wide-argument" and "has no" not in each["message"]
            ]
            found = self.findings(self.raw(document, "--arch", arch), arch=arch)
            self.assertEqual([each["message"] for each in found], messages)

    def test_a_remedy_denies_no_more_than_it_must(self):
        for document, words in REMEDIES:
            with self.subTest(document=document):
                self.assertIn(words, self.findings(document)[-1]["remedy"])

    def test_narrow_closes_wide_arguments_and_nothing_else(self):
        for document, arch, wanted in CASES:
            with self.subTest(document=document, arch=arch):
                rest = [code for code in wanted if code != "wide-argument"]
                narrowed = self.raw(document, "--arch", arch, "--narrow")
                found = self.findings(document, "--narrow", arch=arch)
                self.assertEqual([each["code"] for each in found], rest)
                self.assertEqual(
                    [each["message"] for each in self.findings(narrowed, arch=arch)],
                    [each["message"] for each in found if "has no" not in each["message"]],
                )

    def test_narrow_does_not_excuse_a_program_that_was_compiled_without_it(self):
        stock = self.raw(deny("flock", (1, "EQ", 2)), "--arch", "x86_64", "--engine", "libseccomp")
        found = self.findings(stock, "--narrow")
        self.assertEqual([each["code"] for each in found], ["wide-argument"])

    def test_narrow_blames_the_rule_that_matches_once_narrowed(self):
        rules = [rule("fchmod", "ERRNO", (1, "EQ", mode)) for mode in (2**16, 2**64 - 1)]
        (found,) = self.findings(profile("ALLOW", *rules), "--narrow")
        self.assertIn("fchmod(0, 0xffff) is denied", found["message"])
        self.assertEqual(found["path"], "$.syscalls[1].names[0]")

    def test_the_enosys_stub_does_not_make_omissions_look_chosen(self):
        self.assertEqual(
            self.findings(self.raw(allow(rule("fchmod", "ALLOW")), "--enosys", "--arch", "x86_64")),
            [],
        )

    def test_paths(self):
        document = profile("ALLOW", NO_RING, rule("acct chmod", "ERRNO"))
        found = self.findings({"linux": {"seccomp": document}})
        self.assertEqual([each["path"] for each in found], ["$.linux.seccomp.syscalls[1].names[1]"])

    def test_a_program_that_forgets_the_other_abis(self):
        denies_ptrace = program(
            (0x20, 0, 0, 0), (0x15, 0, 1, 101), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)
        )
        messages = "\n".join(each["message"] for each in self.findings(denies_ptrace))
        for abi in "x86", "x32":
            self.assertIn(f"ptrace(0) on {abi} gets ALLOW", messages)

    def test_a_program_for_another_architecture(self):
        (found,) = self.findings(self.raw(deny(MODES), "--arch", "aarch64"))
        self.assertIn("another architecture", found["remedy"])

    def test_notes(self):
        document = profile("ALLOW", rule("uretprobe vm86 ptrace process_vm_readv", "ERRNO"))
        notes = "\n".join(
            f"{each['code']} {each['message']}" for each in self.findings(document, severity="note")
        )
        self.assertIn("unfiltered-call uretprobe", notes)
        self.assertIn("sibling-call x86_64 has no vm86", notes)
        self.assertIn("exposure process_vm_writev and pidfd_getfd are allowed", notes)
        asks = rule("personality", "ALLOW", (0, "EQ", 2**32 - 1))
        self.assertEqual(self.findings(allow(asks), severity="note"), [])

    def test_runc_s_stub_provides_the_fallback(self):
        document = allow(rule("clone", "ALLOW"))
        for runtime, objects in ("crun", True), ("runc", False):
            codes = [each["code"] for each in self.findings(document, "--for", runtime)]
            self.assertEqual("no-fallback" in codes, objects)

    def test_a_syscall_that_is_too_complex_is_passed_over(self):
        chance = random.Random(1)
        masks = [sum(1 << bit for bit in chance.sample(range(64), 4)) for _ in range(60)]
        rules = [rule("munmap", "ERRNO", (0, "MASKED_EQ", mask, mask)) for mask in masks]
        found = self.findings(profile("ALLOW", *rules, rule("chmod", "ERRNO"), **X86))
        self.assertEqual([each["code"] for each in found], ["sibling-call", "check-incomplete"])
        self.assertIn("munmap", found[1]["message"])

    def test_a_filter_that_is_too_complex_throughout_is_refused(self):
        chance = random.Random(1)
        code = []
        for _ in range(200):
            mask = sum(1 << bit for bit in chance.sample(range(32), 3))
            for skip in 4, 1:
                word = 16 + 4 * chance.randrange(12)
                code += [(0x20, 0, 0, word), (0x54, 0, 0, mask), (0x15, 0, skip, mask)]
            code.append((6, 0, 0, 0x50001))
        path = self.write("p.bpf", program(*code, (6, 0, 0, 0x7FFF0000)))
        error = self.scbpf("audit", path, "--arch", "x86_64", status=2).stderr
        self.assertIn("[too-complex]", error)

    def test_statuses_and_output(self):
        self.write("bad.json", deny("chmod"))
        self.write("broken.json", "{")
        self.write("broken.bpf", bytes(8))
        self.assertEqual(self.scbpf("audit", EXAMPLE).stderr, "")
        self.assertIn("0 errors, 1 warning", self.scbpf("audit", "bad.json", status=1).stderr)
        self.assertIn("[exposure]", self.scbpf("audit", "-v", "bad.json", status=1).stderr)
        self.scbpf("audit", "bad.json", "--ignore", "sibling-call")
        self.scbpf("audit", "bad.json", "--ignore", "nothing", status=2)
        trouble = ["broken.json", "broken.bpf", "absent", "pid:x"]
        result = self.json("audit", *trouble, "bad.json", status=2)
        self.assertEqual([each["valid"] for each in result["files"]], [False] * 4 + [True])
        self.assertEqual((result["errors"], result["warnings"]), (4, 1))

    def test_every_real_profile_s_warning_has_a_call_and_a_remedy(self):
        paths = sorted(CORPUS.glob("profiles/*.json"))
        if not paths:
            self.skipTest("there is no corpus")
        files = self.json("audit", "--arch", "x86_64", *paths, status=2)["files"]
        warnings = [
            each
            for file in files
            for each in file["diagnostics"]
            if file["valid"] and each["severity"] == "warning"
        ]
        self.assertTrue(warnings)
        for each in warnings:
            self.assertTrue(re.search(r"\w+\(.*\)( on \w+)? gets ", each["message"]), each)
            self.assertTrue(each["remedy"] and not each["remedy"].endswith("..."), each)


main()
