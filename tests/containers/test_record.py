"""scbpf record, for a command and for logs."""

import errno
import fcntl
import json
import os
import pty
import re
import shutil
import signal
import socket
import subprocess
import termios
import time

from harness import EXAMPLE, SCBPF, SOURCE, main, profile, rule
from probing import NATIVE, NUMBERS
from recording import PATIENCE, SUBJECT, RecordingCase, read_line, read_until, state_of

NUMBER = NUMBERS[NATIVE]
NEWUSER, NEWUTS, NEWIPC = 0x10000000, 0x04000000, 0x08000000
DENIED, ABSENT = -errno.EPERM, -errno.ENOSYS
ONLY_X86 = "only x86_64 lets a tracer restart a call"


def numbers(text):
    return [int(word) for word in text.split()]


class RecordCase(RecordingCase):
    def record(self, *command, options=(), output="p.json", **more):
        return self.scbpf("record", "-o", output, *options, "--", *command, **more)

    def replay(self, *steps, name="p.json"):
        return numbers(self.scbpf("run", name, "--", SUBJECT, *steps).stdout)


class Command(RecordCase):
    def start(self, *command, **options):
        return self.start_scbpf("record", "-o", "p.json", "--", *command, **options)

    def test_it_follows_threads_and_children_with_no_privilege(self):
        for program in SCBPF[-1], SUBJECT:
            shutil.copy(program, self.dir)
        self.dir.chmod(0o777)
        nobody = {"user": 65534, "group": 65534} if os.getuid() == 0 else {}
        script = f"./{SUBJECT.name} thread && mkdir new"
        words = ["./scbpf", "record", "-o", "p.json", "sh", "-c", script]
        process = self.spawn(*words, **nobody)
        self.assertEqual(process.wait(PATIENCE), 0, process.stderr.read())
        self.assertIn("getsid", self.allowed())
        self.assertNotIn("getpriority", self.allowed())
        self.assert_clean()
        (self.dir / "new").rmdir()
        self.scbpf("run", "p.json", "--", "sh", "-c", script)
        self.assertEqual(self.replay(f"call={NUMBER['getpriority']}"), [DENIED])

    def test_it_follows_another_abi(self):
        if (
            NATIVE != "x86_64"
            or subprocess.run([SUBJECT, "int80=20"], capture_output=True).returncode
        ):
            self.skipTest("this kernel runs no calls of x86")
        steps = f"int80={NUMBERS['x86']['getsid']}", "socket=1"
        self.record(SUBJECT, *steps)
        self.assertEqual(self.recorded()["architectures"], ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"])
        socketcall = f"int80={NUMBERS['x86']['socketcall']}"
        self.assertEqual(self.replay(*steps, socketcall), [0, 0, ABSENT])
        self.assert_clean()

    def test_the_result_is_sorted_and_stable(self):
        self.record(SUBJECT, "socket=2", "socket=1", "thread")
        self.record(SUBJECT, "thread", "socket=1", "socket=2", output="q.json")
        self.assertEqual((self.dir / "p.json").read_text(), (self.dir / "q.json").read_text())
        for each in self.recorded()["syscalls"]:
            self.assertEqual(each["names"], sorted(each["names"]))

    def test_families_and_namespaces_are_limited_to_those_seen(self):
        seen = [f"socket={socket.AF_UNIX:d}", f"clone={NEWUSER}", f"unshare={NEWUSER | NEWUTS}"]
        result = self.record(SUBJECT, *seen)
        self.assertIn("socket is limited to AF_UNIX\n", result.stderr)
        self.assertIn("clone may make no namespace but CLONE_NEWUSER\n", result.stderr)
        self.assert_clean()
        others = [f"socket={socket.AF_INET:d}", f"clone={NEWUSER | NEWUTS}", f"unshare={NEWIPC}"]
        answers = self.replay(*others, f"call={NUMBER['clone3']}", "clone=0", *seen)
        self.assertEqual(answers, [DENIED] * 3 + [ABSENT, 0, *numbers(result.stdout)])

    def test_the_summary_says_what_was_added_and_why(self):
        result = self.record(SUBJECT, "pid", "call=9999", options=["--arch", "arm"])
        for pattern in (
            rf"seen in \d+ calls on {NATIVE}: .*execve.*getpid",
            "1 of those calls had a number without a name",
            "added, as crun or runc .*: .*capset",
            "added, as a run rarely shows them: .*restart_syscall",
            "added, as a C library for arm uses them: .*set_tls",
        ):
            self.assertRegex(result.stderr, pattern)

    def test_against_names_what_is_looser(self):
        other = profile("ALLOW", rule("getsid", "ERRNO"), rule("socket", "ERRNO", (0, "EQ", 2)))
        options = ["--against", self.write("other.json", other)]
        result = self.record(SUBJECT, "socket=1", options=options)
        self.assertIn("nothing is looser than", result.stderr)
        result = self.record(SUBJECT, "socket=1", "socket=2", "thread", options=options)
        self.assertRegex(result.stderr, r"looser than .*: getsid, socket\(arg0 == 2 AF_INET\)\n")

    def test_runs_add_up(self):
        self.record(SUBJECT, "socket=1", f"clone={NEWUSER | NEWUTS}", output="a.json")
        steps = "socket=2", f"clone={NEWUSER | NEWIPC}", "thread"
        self.record(SUBJECT, *steps, options=["--from", "a.json"])
        self.assert_clean()
        steps = *steps, "socket=1", f"clone={NEWUSER | NEWUTS}"
        alone = numbers(subprocess.check_output([SUBJECT, *steps], text=True))
        self.assertEqual(self.replay(*steps, "socket=10"), [*alone, DENIED])
        self.record(SUBJECT, *steps[:3], options=["--from", "p.json"], output="again.json")
        self.assertEqual(self.recorded("again.json"), self.recorded())

    def test_from_keeps_conditions_and_other_machines(self):
        self.record(SUBJECT, options=["--arch", "arm"], output="a.json")
        self.record(SUBJECT, "thread", options=["--from", "a.json"])
        self.assertLess(self.allowed("a.json"), self.allowed())
        self.assertIn("SCMP_ARCH_ARM", self.recorded()["architectures"])
        base = profile("ERRNO", rule("personality", "ALLOW", (0, "EQ", 0)))
        self.record(SUBJECT, options=["--from", self.write("base.json", base)])
        for value, verdict in (0, "ALLOW"), (8, "ERRNO(1 EPERM)"):
            self.assertEqual(
                self.json("explain", "p.json", "personality", value)["verdict"], verdict
            )

    def test_standard_output_holds_the_profile_alone(self):
        result = self.scbpf("record", "echo", "hello")
        self.assertEqual(json.loads(result.stdout)["defaultAction"], "SCMP_ACT_ERRNO")
        self.assertTrue(result.stderr.startswith("hello\n"))
        self.assertTrue(self.json("record", "echo", "hello")["remarks"])
        arm = ["--arch", "arm64", "--arch", "arm"]
        self.record("echo", "hello", options=arm)
        self.record("echo", "hello", options=[*arm, "--format", "kubernetes"], output="p.yaml")
        self.assertIn("kind: SeccompProfile", (self.dir / "p.yaml").read_text())
        self.scbpf("diff", "--all-targets", "p.json", "p.yaml")

    def test_it_passes_on_input_and_status(self):
        result = self.record(
            "sh", "-c", 'cat; echo "$1"; exit 42', "sh", "-o", input=">", status=42
        )
        self.assertEqual(result.stdout, ">-o\n")
        self.record("sh", "-c", "kill -TERM $$", output="killed.json", status=-signal.SIGTERM)
        self.assertLessEqual({"kill", "exit_group"}, self.allowed("killed.json"))

    def test_it_leaks_no_descriptor_or_signal_setting(self):
        def unusual():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

        for command in (["ls", "/proc/self/fd"], ["grep", "^Sig[BI]", "/proc/self/status"]):
            alone = subprocess.check_output(command, text=True, preexec_fn=unusual)
            self.assertEqual(self.record(*command, preexec_fn=unusual).stdout, alone)

    def test_signals_interrupt_no_more_calls_than_without_it(self):
        self.assertEqual(self.record(SUBJECT, "timer").stdout, "0\n")
        if NATIVE != "x86_64":
            self.skipTest(ONLY_X86)
        self.assertEqual(self.record(SUBJECT, "epoll").stdout, "0\n")

    def test_a_thread_may_execute(self):
        self.assertEqual(self.record(SUBJECT, "exec-in-thread").stdout, "")

    def test_a_signal_reaches_the_command_once(self):
        for send in os.kill, os.killpg:
            process = self.start(SUBJECT, "interrupts", start_new_session=True)
            read_until(process.stdout, "ready")
            send(process.pid, signal.SIGINT)
            self.assertEqual((read_line(process.stdout), process.wait(PATIENCE)), ("1\n", 0))

    def test_ctrl_c_ends_the_command_and_the_profile_is_written(self):
        for step, status in ("interrupts", 0), ("pause", -signal.SIGINT):
            ours, theirs = pty.openpty()
            process = self.start(
                *(SUBJECT, "thread", step),
                stdin=theirs,
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            )
            read_until(process.stdout, "0\n" if status else "ready")
            os.write(ours, b"\x03")
            self.assertEqual(process.wait(PATIENCE), status)
            self.assertEqual(process.stdout.read(), b"" if status else b"1\n")
            self.assertIn("getsid", self.allowed())
            (self.dir / "p.json").unlink()
            os.close(ours)
            os.close(theirs)

    def test_it_stops_and_goes_on_with_the_command(self):
        process = self.start("sh", "-c", "echo $$; read line; echo $line", preexec_fn=os.setpgrp)
        command = int(read_line(process.stdout))
        process.send_signal(signal.SIGTSTP)
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        self.assertEqual(state_of(command), "t")
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.communicate(b"on\n", PATIENCE)[0], b"on\n")

    def test_it_waits_for_a_daemon(self):
        self.record(SUBJECT, "daemon", "thread", status=3)
        self.assertIn("getsid", self.allowed())

    def test_it_does_not_wait_for_a_child_that_it_inherited(self):
        script = 'exec "$@" 2> >(cat >&2)'
        process = self.spawn("bash", "-c", script, "bash", *SCBPF, "record", "-o", "p.json", "true")
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_ctrl_c_reaches_a_daemon_and_a_second_kills_it(self):
        process = self.start(SUBJECT, "daemon", "interrupts", "pause", "pid", "pause")
        read_until(process.stderr, "waiting for the processes that it left")
        read_until(process.stdout, "ready")
        process.send_signal(signal.SIGINT)
        self.assertEqual(read_line(process.stdout), "1\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(PATIENCE), process.stdout.read()), (3, b""))
        self.assertIn("setsid", self.allowed())

    def test_the_command_dies_with_the_recorder(self):
        process = self.start(SUBJECT, "pid", "pause")
        command = int(read_line(process.stdout))
        process.kill()
        deadline = time.monotonic() + PATIENCE
        while state_of(command) not in ("", "Z"):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_what_can_fail_does_so_before_the_command_runs(self):
        shutil.copy(EXAMPLE, self.dir / "old.json")
        enosys = self.write("enosys.json", profile("ERRNO", defaultErrnoRet=38))
        for options, says in [
            (["-o", "missing/p.json"], "cannot write missing/p.json"),
            (["-o", "."], "Is a directory"),
            (["--format", "xml"], "xml"),
            (["--arch", "arm64", "--arch", "vax"], "vax"),
            (["--arch", "arm64", "--arch", "s390x"], "make one for each"),
            (["--from", "missing.json"], "missing.json"),
            (["--from", "old.json", "-o", "old.json"], "both an input and the output"),
            (["--against", self.write("bad.json", "{")], "not-json"),
            (["--from", enosys, "--format", "kubernetes"], "no defaultErrnoRet"),
            (["--log", "-"], "one of COMMAND"),
        ]:
            self.assertIn(says, self.scbpf("record", *options, "touch", "ran", status=125).stderr)
        self.assertFalse((self.dir / "ran").exists())

    def test_a_profile_that_cannot_be_written_is_not_lost(self):
        (self.dir / "out").mkdir()
        said = self.record("rmdir", "out", output="out/p.json", status=125).stderr
        self.assertIn("cannot write out/p.json", said)
        self.write("p.json", said.partition("its profile follows\n")[2])
        (self.dir / "out").mkdir()
        self.scbpf("run", "p.json", "--", "rmdir", "out")

    def test_a_command_that_does_not_start_gives_no_profile(self):
        self.record("./missing", status=127)
        self.record(self.write("data", "no program"), status=126)
        no_ptrace = self.write("no-ptrace.json", profile("ALLOW", rule("ptrace", "ERRNO")))
        words = "run", no_ptrace, "--", *SCBPF, "record", "-o", "p.json", "touch", "ran"
        env = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}  # that takes ptrace too
        self.assertIn("cannot trace the command", self.scbpf(*words, status=125, env=env).stderr)
        self.assertFalse((self.dir / "p.json").exists() or (self.dir / "ran").exists())


class Guide(RecordCase):
    def test_its_commands_work_and_print_what_it_shows(self):
        guide = (SOURCE / "docs/writing-profiles.md").read_text()
        section = guide.partition("## Recording a profile")[2].partition("\n### ")[0]
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", section, re.M)
        self.assertGreater(len(steps), 3)
        env = os.environ | {"PATH": f"{os.path.dirname(SCBPF[-1])}:{os.defpath}", "LC_ALL": "C"}
        for command, shown in steps:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            result = subprocess.run(command, shell=True, cwd=self.dir, env=env, text=True, **pipes)
            pattern = re.escape(shown).replace(re.escape("..."), ".*")
            self.assertRegex(result.stdout, re.compile(f"^{pattern}$", re.S), command)
            self.assertEqual(result.returncode != 0, "denied" in shown, command)


def audit_log(abi, *calls):
    arch = {"x86_64": "c000003e", "aarch64": "c00000b7"}[abi]
    return "".join(
        f"type=SECCOMP msg=audit(1.2:3): pid=4 sig=0 arch={arch} syscall={number} compat=0 ip=0x1 "
        "code=0x7ffc0000\n"
        for number in calls
    )


class Logs(RecordCase):
    def from_log(self, text, *options, **more):
        return self.scbpf("record", "-o", "p.json", "--log", "-", *options, input=text, **more)

    def test_what_strace_saw_runs_and_is_limited(self):
        steps = "thread", "socket=1", f"unshare={NEWUSER}"
        strace = ["strace", "-f", "-o", self.dir / "log", SUBJECT, *steps]
        alone = numbers(subprocess.check_output(strace, text=True))
        self.scbpf("record", "-o", "p.json", "--log", "log")
        self.assert_clean()
        answers = self.replay("socket=2", f"clone={NEWUSER}", f"unshare={NEWUTS}", *steps)
        self.assertEqual(answers, [DENIED] * 3 + alone)

    def test_the_kernels_records_name_their_machine_and_no_arguments(self):
        result = self.from_log(audit_log("aarch64", 198, 156))
        self.assertIn("socket is not limited", result.stderr)
        self.assertEqual(self.recorded()["architectures"], ["SCMP_ARCH_AARCH64"])
        self.assertLessEqual({"socket", "getsid", "execve"}, self.allowed())
        self.assert_clean("p.json", "--arch", "arm64")

    def test_each_arch_gets_its_names_for_a_job(self):
        mkdir, rmdir, fork, socket_call = 83, 84, 57, 41
        for arch in "arm64", "arm", "x86", "ppc64le", "riscv64", "s390x":
            with self.subTest(arch):
                self.from_log(audit_log("x86_64", mkdir, rmdir, fork, socket_call), "--arch", arch)
                self.assert_clean("p.json", "--arch", arch)
        self.from_log(audit_log("x86_64", mkdir, rmdir, fork), "--arch", "arm64")
        for call, allowed in [
            (["mkdirat"], True),
            (["unlinkat", 0, 0, 0x200], True),
            (["unlinkat", 0, 0, 0], False),
            (["clone", 17], True),
            (["clone", "CLONE_NEWUSER"], False),
        ]:
            verdict = self.json("explain", "--arch", "arm64", "p.json", *call)["verdict"]
            self.assertEqual(verdict == "ALLOW", allowed, call)
        self.from_log(audit_log("aarch64", 34, 73), "--arch", "x86_64")
        self.assertLessEqual({"mkdirat", "mkdir", "ppoll", "poll"}, self.allowed())

    def test_a_bad_log_is_named(self):
        self.assertIn("no call was seen", self.from_log("hello\n", status=125).stderr)
        self.assertIn("missing", self.scbpf("record", "--log", "missing", status=125).stderr)
        self.assertFalse((self.dir / "p.json").exists())
        cut = audit_log("x86_64", 83).partition(" compat")[0]
        self.from_log(audit_log("x86_64", 124) + cut, status=1)
        self.assertEqual(self.allowed() & {"getsid", "mkdir"}, {"getsid"})


if __name__ == "__main__":
    main()
