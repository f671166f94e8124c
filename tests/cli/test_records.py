"""Calls as logs and people write them."""

import json
import re
import subprocess
from pathlib import Path

import harness
from harness import profile, program, rule

PROFILE = profile(
    "KILL",
    rule("kcmp", "ERRNO", errnoRet=13),
    rule("socket", "ALLOW", (0, "EQ", 40)),
    rule("clone", "ALLOW", (0, "MASKED_EQ", 0x10020000, 0)),
    rule("openat", "ALLOW", (0, "EQ", 2**64 - 100)),
    rule("bpf", "LOG", includes={"arches": ["arm64"]}),
    archMap=[{"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86"]}],
)
TASK = 'auid=0 uid=0 gid=0 ses=1 pid=7 comm="app" exe="/bin/app" sig=0'


def record(arch, syscall, compat=0, code="0x50000", head="audit: type=1326 audit(1.5:9):"):
    return f"{head} {TASK} arch={arch} syscall={syscall} compat={compat} ip=0x1234 code={code}"


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("p.json", PROFILE)


class Records(Case):
    def read(self, line, *more):
        result = self.json("explain", "p.json", "--record", line, *more)
        return result["syscall"], result["abi"], result["target"], result["verdict"]

    def test_every_form_of_one_record(self):
        raw, auditd = record("40000003", 349, 1), "type=SECCOMP msg=audit(1.5:9):"
        for line in (
            raw,
            f"Jul  8 10:31:23 node kernel: [  270.853767] {raw}\r\n",
            raw.replace(" syscall", "\n  syscall"),
            record("40000003", 349, 1, head="node audit[7]: SECCOMP"),
            record("40000003", 349, 1, head=auditd) + '\x1dUID="root" ARCH=i386 SYSCALL=kcmp',
            record("i386", "kcmp", 1, "errno", auditd),
            raw.replace('"app"', "a arch=4 syscall=1"),
        ):
            self.assertEqual(self.read(line), ("kcmp", "x86", "x86_64", "ERRNO(13 EACCES)"), line)

    def test_the_record_picks_the_target(self):
        self.assertEqual(self.read(record("c00000b7", 280)), ("bpf", "aarch64", "aarch64", "LOG"))
        self.assertEqual(self.read(record("40000003", 349))[2], "x86")
        self.assertEqual(self.read(record("armeb", "read", 1))[1:3], ("arm", "aarch64"))
        self.assertEqual(self.read(record("c000003e", 2**30, 1))[:3], ("read", "x32", "x86_64"))
        self.assertIsNone(self.read(record("x86_64", "unknown-syscall(999)"))[0])
        self.assertEqual(self.read(record("c00000b7", 280), "--arch", "s390x")[3], "KILL_THREAD")

    def test_a_log_is_counted(self):
        kcmp, bpf = record("c000003e", 312), record("c00000b7", 280, code="0x7ffc0000")
        other = "type=SYSCALL msg=audit(1.5:9): arch=c000003e syscall=312 success=no a0=1"
        log = "\n".join([kcmp, "----", bpf, other, kcmp, f"message repeated 4 times: [ {bpf}]"])
        found = self.json("explain", "p.json", "--record", "-", input=log)["records"]
        self.assertEqual(
            [(each["syscall"], each["count"], each["logged"], each["verdict"]) for each in found],
            [("bpf", 5, "LOG", "LOG"), ("kcmp", 2, "ERRNO", "ERRNO(13 EACCES)")],
        )
        cut = self.scbpf("explain", "p.json", "--record", "-", input=f"{log}\n{bpf[:60]}", status=1)
        self.assertIn("line 7", cut.stderr)
        self.assertIn("Logged 2 times as ERRNO; the target is x86_64.", cut.stdout)

    def test_bad_records(self):
        for line, says in [
            ("audit.log", "lacks the arch="),
            (record("c0ffee", 1), 'no ABI "c0ffee"'),
            (record("x86_64", "nothing"), 'no syscall "nothing"'),
            ("-", "no seccomp record"),
        ]:
            result = self.scbpf("explain", "p.json", "--record", line, input="", status=1)
            self.assertIn(says, result.stderr)
        self.scbpf("explain", "p.json", "read", "--record", record("4", 1), status=2)
        self.scbpf("explain", "-", "--record", "-", status=2)

    def test_the_corpus_record(self):
        path = harness.CORPUS / "cases/files/audit.log"
        if not path.exists():
            self.skipTest("there is no corpus")
        self.assertEqual(self.read(path.read_text())[:2], ("kcmp", "x86"))

    def test_another_family_hints_at_arch(self):
        words = "explain", "p.json", "read", "--arch", "x86_64", "--abi"
        self.assertIn("--arch aarch64", self.scbpf(*words, "c00000b7").stderr)
        self.assertEqual(self.scbpf(*words, "i386").stderr, "")

    def test_resolve_takes_what_a_record_gives(self):
        for words in "--arch i386 349", "--arch 40000003 349", "arch=40000003 syscall=349":
            self.assertEqual(self.scbpf("resolve", *words.split()).stdout, "kcmp\n")
        self.scbpf("resolve", "arch=c0ffee", status=1)


class Logs(Case):
    def read(self, log, *more, status=0):
        """Each record's syscall, ABI, action and count."""
        words = "explain", "p.json", "--json", "--record", "-", *more
        result = self.scbpf(*words, input=log, status=status)
        self.complaints = result.stderr
        found = json.loads(result.stdout)["records"] if result.stdout else []
        return [(each["syscall"], each["abi"], each["logged"], each["count"]) for each in found]

    def test_whatever_stands_between_records(self):
        records = [record("c000003e", 312), record("c000003e", 41), record("40000003", 39, 1)]
        calls = [("kcmp", "x86_64"), ("socket", "x86_64"), ("mkdir", "x86")]
        expected = [(*call, "ERRNO", 1) for call in calls]
        for gap in (
            " ",
            "\r",
            "\r\n",
            "\0" * 5000,
            "\n\0",
            "\\n",
            'AUID="root"\n',
            "x" * 70000 + " ",
        ):
            self.assertEqual(self.read(gap.join(records)), expected, gap[:10])
        self.assertEqual(self.read(json.dumps([{"line": each} for each in records])), expected)
        self.assertEqual(self.read("\n".join(records).replace(" ", "\n  ")), expected)
        found = self.json("explain", "p.json", "--record", "\n".join(records))["records"]
        self.assertEqual([(each["syscall"], each["abi"]) for each in found], calls)

    def test_a_record_that_is_cut_anywhere_is_never_another(self):
        whole = record("c000003e", 312, code="0x80000000")
        before, after = record("c000003e", 41), record("c000003e", 0)
        others = {("socket", "x86_64", "ERRNO", 1), ("read", "x86_64", "ERRNO", 1)}
        for end in range(whole.index(" sig="), len(whole)):
            rest = ["", f"\n{after}", f"\0\0{after}"][end % 3]
            found = self.read(f"{before}\n{whole[:end]}{rest}", status=None)
            is_whole = "syscall=312 c" in whole[:end]
            self.assertEqual(
                set(found) - others, {("kcmp", "x86_64", None, 1)} if is_whole else set(), end
            )
            self.assertEqual(len(found), 1 + bool(rest) + is_whole)
            self.assertEqual("line 2 " in self.complaints, not is_whole, end)

    def test_the_names_of_audit_s_tables(self):
        for arch, name, syscall in [
            ("x86_64", "pwrite", "pwrite64"),
            ("x86_64", "getdents", "getdents"),
            ("aarch64", "getdents", "getdents64"),
            ("aarch64", "newfstat", "fstat"),
            ("armeb", "llseek", "_llseek"),
            ("armeb", "sync_file_range", "arm_sync_file_range"),
            ("i386", "madvise1", "madvise"),
            ("i386", "socketcall(bind)", "socketcall"),
            ("ppc", "fstatat64", "fstatat64"),
            ("ppc64le", "fstatat64", "newfstatat"),
        ]:
            self.assertEqual(self.read(record(arch, name, code="log"))[0][::2], (syscall, "log"))

    def test_the_enricher_s_number_and_name_give_the_abi(self):
        log = '"msg"="audit" "syscallID"=165 "syscallName"="mount" "type"="seccomp"\n'
        log += '"audit" type="seccomp" pid=7 syscallID=40 syscallName="mount"\n'
        expected = [("mount", "x86_64", None, 1), ("mount", "aarch64", None, 1)]
        self.assertEqual(self.read(log), expected)
        for cut in "syscallID=4", 'syscallID=19 syscallName="read':
            self.assertEqual(self.read(log + cut, status=1), expected)
            self.assertIn("line 3 ", self.complaints)

    def test_the_killed_thread_s_call_is_blamed(self):
        log = (
            f'7 write(1, "{record("c000003e", 312)}", 99) = 99\n'
            "8 getuid() = 102\n"
            "9 futex(0x1, FUTEX_WAIT, 0, NULL <unfinished ...>\n"
            "5 getpid() = 5\n"
            "9 <... futex resumed>) = ?\n"
        ) + "".join(f"{pid} +++ killed by SIGSYS +++\n" for pid in (9, 8, 7))
        self.assertEqual(self.read(log, "--arch", "x86_64"), [("getuid", "x86_64", "KILL", 1)])

    def test_memory_does_not_grow_with_the_log(self):
        def peak(megabytes):
            line = f"{record('c000003e', 312)} {'x' * 900} ".encode()
            command = [*harness.SCBPF, "explain", "p.json", "--record", "-"]
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self.dir) as child:
                for _ in range(megabytes):
                    child.stdin.write(line * 1000)
                status = Path(f"/proc/{child.pid}/status").read_text()
                self.assertIn(f"Logged {megabytes * 1000} times", child.communicate()[0].decode())
            return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

        self.assertLess(peak(17), peak(1) + 4096)

    def test_the_corpus(self):
        if not (harness.CORPUS / "cases/logs").exists():
            self.skipTest("there is no corpus")
        for name, calls, status in [
            ("enriched", ["mount", "mount"], 0),
            ("interpreted", ["pread64", "fstat", "getdents64"], 0),
            ("operator", ["mount"], 0),
            ("strace", ["getuid"], 0),
            ("one-line", ["mkdir", "socket", "mkdir"], 0),
            ("cut-off", ["socket"], 1),
        ]:
            log = (harness.CORPUS / f"cases/logs/{name}.log").read_text()
            found = self.read(log, status=status)
            self.assertEqual([each[0] for each in found for _ in range(each[3])], calls)


class Arguments(Case):
    def explain(self, *words, arch="x86_64", **options):
        return self.scbpf("explain", "p.json", "--arch", arch, *words, **options)

    def test_names_are_read_and_shown(self):
        self.assertIn("socket(40 AF_VSOCK), ", self.explain("socket", "AF_VSOCK").stdout)
        shown = self.explain("clone", "CLONE_NEWUSER|CLONE_VM|17").stdout
        self.assertIn("clone(0x10000111 CLONE_VM|CLONE_NEWUSER|0x11)", shown)
        self.assertIn("none of CLONE_NEWNS|CLONE_NEWUSER", shown)
        self.assertIn("0xffffff9c AT_FDCWD", self.explain("renameat", 3, 0, 2**32 - 100).stdout)

    def test_clone_s_flags_can_be_pasted_from_strace(self):
        for arch, signal in ("x86_64", 17), ("mipsel64", 18), ("parisc", 18):
            found = self.json("explain", "p.json", "--arch", arch, "clone", "CLONE_VM|SIGCHLD")
            self.assertEqual(int(str(found["args"][0]), 0), 0x100 | signal)

    def test_at_fdcwd_has_two_forms(self):
        result = self.explain("openat", "AT_FDCWD")
        self.assertIn("x86_64: ALLOW", result.stdout)
        self.assertIn("then gets KILL_THREAD", result.stderr)
        self.assertEqual(self.explain("linkat", "AT_FDCWD").stderr, "")

    def test_a_name_belongs_to_its_argument(self):
        self.explain("clone", 0, "CLONE_VM", arch="s390x")
        self.assertIn("arg0", self.explain("clone", "CLONE_VM", arch="s390x", status=2).stderr)
        for bad in ("AF_NOTHING", "SIGCHLD", "CLONE_VM", "AF_INET|", ""):
            self.explain("socket", bad, status=2)

    def test_a_raw_program_says_what_it_reads(self):
        for order, arch, offset in ("<", "x86_64", 24), (">", "s390x", 28):
            steps = (0x20, 0, 0, offset), (0x04, 0, 0, 0x50001), (0x16, 0, 0, 0)
            self.write("r.bpf", program(*steps, order=order))
            words = "explain", "r.bpf", "--arch", arch, "read"
            self.assertEqual(self.json(*words, 0, 12)["verdict"], "ERRNO(13 EACCES)")
            self.assertIsNone(self.json(*words)["verdict"])
            self.assertIn("reads arg1; for zeros, ERRNO(1 EPERM)", self.scbpf(*words).stdout)


harness.main()
