"""scbpf run --denials, against the kernel."""

import errno
import signal

import listener
from harness import EXAMPLE, main, profile, rule
from probing import NATIVE, NUMBERS
from recording import PATIENCE, SUBJECT, RecordingCase, read_line, read_until, state_of

GETSID = NUMBERS[NATIVE]["getsid"]


class Denials(RecordingCase):
    def both_ways(self, seccomp, *command):
        """The command must fare as without the option. Returns the result and the list."""
        path = self.write("p.json", seccomp)
        plain = self.scbpf("run", path, "--", *command, status=None)
        result = self.scbpf("run", "--denials", path, "--", *command, status=plain.returncode)
        self.assertEqual(result.stdout, plain.stdout)
        listed = result.stderr.partition("denied these calls:\n")[2]
        return result, [line.strip() for line in listed.splitlines()]

    def test_each_denial_is_listed_once_with_arguments_count_and_rule(self):
        seccomp = profile(
            "ALLOW", rule("getsid", "ERRNO"), rule("socket", "ERRNO", (0, "NE", 1), errnoRet=97)
        )
        steps = "socket=2", "socket=1", "thread", "socket=10", "socket=2", f"call={GETSID}"
        result, listed = self.both_ways(seccomp, SUBJECT, *steps)
        self.assertEqual(result.stdout.split(), ["-97", "0", "0", "-97", "-97", "-1"])
        family = r"ERRNO\(97 EAFNOSUPPORT\) from \$.syscalls\[1\] if arg0 != 1 AF_UNIX$"
        self.assertEqual(len(listed), 3)
        self.assertRegex(listed[0], r"^2  socket\(2 AF_INET, 2.*, 0\): " + family)
        self.assertEqual(listed[1], "2  getsid(0): ERRNO(1 EPERM) from $.syscalls[0]")
        self.assertRegex(listed[2], r"^1  socket\(10 AF_INET6, 2.*, 0\): " + family)

    def test_each_action_has_its_effect(self):
        for action, step, status, output in [
            (rule("getsid", "ERRNO", errnoRet=0), f"call={GETSID}", 0, "0\n"),
            (rule("getsid", "TRACE"), f"call={GETSID}", 0, f"-{errno.ENOSYS}\n"),
            (rule("getsid", "TRAP"), f"trap={GETSID}", 0, f"{GETSID}\n"),
            (rule("getsid", "TRAP"), f"call={GETSID}", -signal.SIGSYS, ""),
            (rule("getsid", "KILL_THREAD"), "outlive-thread", 0, "0\n"),
            (rule("getsid", "KILL_PROCESS"), "thread", -signal.SIGSYS, ""),
        ]:
            with self.subTest(action):
                result, [line] = self.both_ways(profile("ALLOW", action), SUBJECT, step)
                self.assertEqual((result.returncode, result.stdout), (status, output))
                self.assertIn("getsid(0): " + action["action"].removeprefix("SCMP_ACT_"), line)

    def test_a_denied_call_does_not_run(self):
        result = self.scbpf("run", "--denials", EXAMPLE, "--", "sh", "-c", "mkdir new", status=1)
        self.assertRegex(result.stderr, r"mkdir(at)?\(.*EROFS\) from \$.syscalls\[7\]")
        self.assertFalse((self.dir / "new").exists())

    def test_the_default_and_an_abi_that_is_not_covered(self):
        self.scbpf("record", "-o", "base.json", SUBJECT, "pid")
        seccomp = self.recorded("base.json")
        _, listed = self.both_ways(seccomp, SUBJECT, f"call={GETSID}", "call=9999")
        self.assertEqual(listed[0], "1  getsid(0): ERRNO(1 EPERM) from $.defaultAction")
        self.assertEqual(listed[1], "1  syscall 9999(): ERRNO(1 EPERM) from $.defaultAction")
        if NATIVE == "x86_64":
            _, [line] = self.both_ways(seccomp, SUBJECT, f"call={NUMBERS['x32']['getsid']}")
            self.assertIn("getsid(0) on x32: KILL_THREAD", line)

    def test_allowed_calls_never_wait_for_the_tracer(self):
        path = self.write("p.json", profile("ALLOW", rule("getsid", "ERRNO")))
        script = "echo up; read line; echo $line"
        process = self.start_scbpf("run", "--denials", path, "--", "sh", "-c", script)
        read_line(process.stdout)
        process.send_signal(signal.SIGSTOP)
        process.stdin.write(b"on\n")
        self.assertEqual(read_line(process.stdout), "on\n")
        process.send_signal(signal.SIGCONT)
        self.assertIn(b"denied no call", process.communicate(timeout=PATIENCE)[1])

    def test_no_descendant_outlives_it(self):
        path = self.write("p.json", profile("ALLOW", rule("setsid", "ERRNO")))
        process = self.start_scbpf("run", "--denials", path, SUBJECT, "daemon", "pid", "pause")
        self.assertEqual(read_line(process.stdout), "-1\n")
        daemon = int(read_line(process.stdout))
        read_until(process.stderr, "waiting for the processes that it left")
        process.terminate()
        self.assertIn(b"1  setsid()", process.communicate(timeout=PATIENCE)[1])
        self.assertIn(state_of(daemon), ("", "Z"))

    def test_a_listener_still_gets_its_calls(self):
        listener.listen(self, self.dir / "agent", errno.EMLINK)
        rules = rule("getsid", "NOTIFY"), rule("socket", "ERRNO")
        path = self.write("p.json", profile("ALLOW", *rules, listenerPath=str(self.dir / "agent")))
        result = self.scbpf("run", "--denials", path, SUBJECT, f"call={GETSID}", "socket=1")
        self.assertEqual(result.stdout, f"-{errno.EMLINK}\n-1\n")
        self.assertNotIn("getsid", result.stderr)


if __name__ == "__main__":
    main()
