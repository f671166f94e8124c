"""scbpf audit: each finding, its absence, and the command around them."""

import random
import re

from harness import CORPUS, EXAMPLE, Case, main, profile, program, rule

X86 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"]}
X32 = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X32"]}
START = rule("execve exit exit_group", "ALLOW")
GLIBC = rule(
    "arch_prctl brk mmap mprotect munmap access openat newfstatat fstat read pread64 close "
    "set_tid_address set_robust_list prlimit64",
    "ALLOW",
)
LOW = 2**32 - 1
# A program has no trace of the names that its ABIs lack.
ABSENT = re.compile("has no|in place of (mkdir|mmap2)")
NO_RING = rule("io_uring_setup", "ERRNO", errnoRet=38)
MODES = "chmod fchmod fchmodat fchmodat2"
NAMESPACES = 0x7E020000
NEW_USER = 0x10000000
BLOCK_DEVICE = (1, "MASKED_EQ", 0o170000, 0o60000)


def deny(names, *args, **more):
    return profile("ALLOW", rule(names, "ERRNO", *args), NO_RING, **more)


def deny_value(names, index, value, *args, **more):
    return deny(names, (index, "MASKED_EQ", LOW, value), *args, **more)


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
    (profile("ALLOW", rule("bind", "KILL")), "x86_64", {"sibling-call": "IORING_OP_BIND"}),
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
    (deny("socket", (1, "EQ", 2)), "x86_64",
     {"ignored-bits": "SOCK_DGRAM|SOCK_CLOEXEC) gets ALLOW"}),
    (deny_value("socket", 1, 2), "mips64", {"ignored-bits": "0x80002 SOCK_STREAM|SOCK_CLOEXEC"}),
    (deny_value("socketpair", 1, 2), "parisc", {"ignored-bits": "socketpair(0, 0x200002"}),
    (deny_value("socket", 1, 0x80002), "arm",
     {"ignored-bits": "socket(0, 2 SOCK_DGRAM) gets ALLOW"}),
    (deny("socket", (1, "MASKED_EQ", 15, 2)), "x86_64", {}),
    (deny("socket", (1, "MASKED_EQ", 0x800, 0x800)), "x86_64", {}),
    (deny("socket", (1, "NE", 1)), "x86_64", {}),
    (allow(rule("socket", "ALLOW", (1, "EQ", 0x80001))), "x86_64", {}),
    (allow(rule("socket", "ALLOW", (1, "MASKED_EQ", 0x80000, 0x80000))), "x86_64", {}),
    (deny_value("mmap", 2, 7), "aarch64", {"ignored-bits": "mmap(0, 0, 15 PROT_READ|"}),
    (deny("mmap", (2, "MASKED_EQ", 6, 6)), "aarch64", {}),
    (deny("mkdirat", (2, "MASKED_EQ", 0o7777, 0o777)), "aarch64",
     {"ignored-bits": "0, 1535) gets"}),
    (allow(rule("mkdirat", "ALLOW", (2, "EQ", 0o2775))), "aarch64", {}),
    (deny_value("umask", 0, 0), "x86_64", {"ignored-bits": "umask(512) gets ALLOW"}),
    (deny_value("fcntl", 1, 4, (2, "EQ", 8)), "x86_64", {"ignored-bits": "4, 0x100000008) gets"}),
    (deny_value("fcntl", 1, 6, (2, "EQ", 8)), "x86_64", {}),
    (deny("lseek", (1, "GT", 99), **X32), "x86_64", {"truncated-argument": "0x100000000) on x32"}),
    (deny("lseek", (1, "GT", 99), **X86), "x86_64", {}),
    (deny("lseek", (2, "GT", 2), **X32), "x86_64", {}),
    (allow(rule("mprotect", "ALLOW", (2, "EQ", 1)), **X32), "x86_64", {}),
    (deny_value("ioctl", 1, 0x5412), "x86_64",
     {"sibling-call": "(0, 0x541c TIOCLINUX) gets ALLOW"}),
    (deny_value("ioctl", 1, 0x5472), "mips64",
     {"sibling-call": "(0, 0x5483 TIOCLINUX) gets ALLOW"}),
    (deny("ioctl", (1, "MASKED_EQ", 0xFFF0, 0x5410), (0, "MASKED_EQ", LOW, 0)), "x86_64", {}),
    (allow(rule("ioctl", "ALLOW", (1, "EQ", 0x5403))), "x86_64", {}),
    (deny("ioctl", (1, "NE", 0x5403)), "x86_64", {}),
    (deny("connect"), "x86_64", {"sibling-call": "sendto, sendmsg and sendmmsg can send to any"}),
    (allow(rule("sendto", "ALLOW")), "x86_64", {}),
    (deny_value("socket", 2, 6), "x86_64",
     {"sibling-call": "socket(2 AF_INET, 1 SOCK_STREAM) gets"}),
    (deny_value("socket", 0, 17), "x86_64", {"sibling-call": "(2 AF_INET, 10 SOCK_PACKET) gets"}),
    (deny_value("setns", 1, NEW_USER), "x86_64", {"sibling-call": "setns(0) gets ALLOW"}),
    (allow(rule("mkdir", "ALLOW")), "x86_64", {}),
    (allow(rule("mkdir", "ALLOW")), "aarch64", {"missing-successor": "mkdirat in place of mkdir"}),
    (allow(rule("mkdir", "ALLOW"), rule("mkdirat", "KILL")), "aarch64", {}),
    (allow(rule("getuid", "ALLOW")), "arm", {"missing-successor": "getuid32 in place of getuid"}),
    (allow(rule("mmap2 stat64", "ALLOW")), "aarch64", {"missing-successor": "and newfstatat in"}),
    (allow(rule("mmap2 _llseek", "ALLOW")), "x86_64", {"missing-successor": "mmap and lseek in"}),
    (allow(rule("mmap mmap2 _llseek", "ALLOW")), "x86_64", {}),
    (allow(rule("timer_gettime", "ALLOW"), defaultErrnoRet=38), "arm", {}),
    (allow(GLIBC, rule("pipe", "ALLOW")), "x86_64", {"missing-successor": "pipe2 (since 2.35)"}),
    (allow(rule("pipe", "ALLOW")), "x86_64", {}),
    (allow(GLIBC, rule("alarm", "ALLOW")), "x86_64", {}),
    (profile("TRAP", START, GLIBC), "x86_64", {"startup-call": "rseq (since 2.35) and getrandom"}),
    (deny("arch_prctl"), "x86_64", {"startup-call": "and one of musl with arch_prctl"}),
    (allow(rule("rt_sigaction", "ALLOW")), "arm", {"rare-call": "rt_sigreturn and sigreturn"}),
    (allow(rule("futex", "ALLOW")), "aarch64", {"rare-call": "restart_syscall(0) gets"}),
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
    (deny("socket", (1, "EQ", 0x80002)), '"value": 15, "valueTwo": 2}'),
    (deny("connect"), "deny sendto where arg4 != 0;"),
    (allow(GLIBC, rule("getpgrp fork", "ALLOW"), defaultErrnoRet=38),
     f'{NAMESPACES | 0x10000}, "valueTwo": 0'),
]

# A case of the corpus, its target, and words of one of its findings or of their remedies.
SHARED = [
    ("audit/socket-type", "x86_64", "ignored-bits", '"value": 15, "valueTwo": 2}'),
    ("audit/mmap-protection", "x86_64", "ignored-bits", '"value": 7, "valueTwo": 7}'),
    ("audit/x32-high-half", "x86_64", "truncated-argument", "lseek and prlimit64"),
    ("audit/terminal-injection", "x86_64", "sibling-call", "TIOCLINUX"),
    ("audit/connect-only", "x86_64", "sibling-call", "sendto, sendmsg"),
    ("audit/pointer-argument", "x86_64", "pointer-argument", "argument 1 of connect"),
    ("audit/kill-thread", "x86_64", "kill-thread", "ends one thread"),
    ("port/written-on-amd64", "aarch64", "missing-successor", "allow openat, newfstatat"),
    ("port/conditions-move", "aarch64", "missing-successor", "chmod to fchmodat, index 1 as 2"),
    ("port/written-for-64-bits", "arm", "missing-successor", "mmap2, _llseek, fcntl64, fstat64"),
    ("port/written-for-64-bits", "arm", "startup-call", "set_tls"),
    ("port/written-for-old-glibc", "x86_64", "startup-call", "newfstatat, rseq and getrandom"),
    ("port/no-restart", "x86_64", "rare-call", "restart_syscall"),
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
        for document, arch, _ in CASES:
            messages = [
                each["message"]
                for each in self.findings(document, "--engine", "direct", arch=arch)
                if not ABSENT.search(each["message"])
            ]
            found = self.findings(self.raw(document, "--arch", arch), arch=arch)
            self.assertEqual([each["message"] for each in found], messages)

    def test_only_libseccomp_lets_a_version_past_a_denial_that_ipc_inherits(self):
        (found,) = self.findings(deny("shmget", **X86))
        self.assertEqual(found["code"], "multiplexer-bypass")
        self.assertIn("ipc(0x10017) on x86 gets ALLOW", found["message"])
        self.assertEqual(self.findings(deny("shmget", **X86), "--engine", "direct"), [])

    def test_a_finding_is_one_though_runc_s_stub_changes_its_verdict(self):
        (found,) = self.findings(allow(rule("mmap2", "ALLOW")), arch="aarch64")
        self.assertRegex(found["message"], r"^on .*\(1 EPERM\), or under runc ERRNO\(38 ENOSYS\)$")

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
                    [each["message"] for each in found if not ABSENT.search(each["message"])],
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
        found = self.findings(document, "--engine", "direct", severity="note")
        notes = "\n".join(f"{each['code']} {each['message']}" for each in found)
        self.assertIn("unfiltered-call uretprobe", notes)
        self.assertIn("sibling-call x86_64 has no vm86", notes)
        self.assertIn("exposure process_vm_writev and pidfd_getfd are allowed", notes)
        asks = rule("personality", "ALLOW", (0, "EQ", 2**32 - 1))
        self.assertEqual(self.note_codes(allow(asks)), ["startup-call"])

    def note_codes(self, document):
        return [each["code"] for each in self.findings(document, severity="note")]

    def test_a_pointer_is_noted_unless_only_an_optional_one_s_absence_is_tested(self):
        for name, *condition, noted in (
            ("connect", 1, "EQ", 0, True),
            ("sendto", 4, "GT", 4096, True),
            ("sendto", 4, "NE", 0, False),
            ("sendto", 3, "GT", 4096, False),
        ):
            self.assertEqual("pointer-argument" in self.note_codes(deny(name, condition)), noted)

    def test_killing_a_thread_is_noted_where_there_can_be_others(self):
        for document, noted in (
            (profile("ALLOW", rule("acct", "KILL", (0, "EQ", 1))), True),
            (profile("ALLOW", rule("acct", "KILL_PROCESS")), False),
            (profile("KILL", START, rule("clone", "ALLOW")), True),
            (profile("KILL", START), False),
        ):
            self.assertEqual("kill-thread" in self.note_codes(document), noted)

    def test_the_corpus_s_cases(self):
        if not CORPUS.is_dir():
            self.skipTest("there is no corpus")
        for name, arch, code, words in SHARED:
            result = self.json("audit", CORPUS / f"cases/{name}.json", "--arch", arch, status=None)
            found = [each for each in result["files"][0]["diagnostics"] if each["code"] == code]
            self.assertIn(words, " ".join(each["message"] + each["remedy"] for each in found))

    def test_the_engines_defaults_have_only_their_known_holes(self):
        if not CORPUS.is_dir():
            self.skipTest("there is no corpus")
        for engine, name in ("docker", "moby"), ("podman", "podman"):
            text = (CORPUS / f"profiles/{name}-default-current.json").read_text()
            for arch, more in ("x86_64", ["multiplexer-bypass"]), ("aarch64", []):
                found = self.findings(text, "--for", engine, arch=arch)
                self.assertEqual([each["code"] for each in found], ["wide-argument", *more])
                self.assertTrue(all("socket(" in each["message"] for each in found))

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
        codes = [each["code"] for each in found]
        self.assertEqual(codes, ["check-incomplete", "sibling-call", "check-incomplete"])
        self.assertIn("not compared with all of the profile", found[0]["message"])
        self.assertIn("munmap", found[2]["message"])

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
