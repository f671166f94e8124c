"""scbpf run, against the kernel."""

import errno
import signal
import socket
import subprocess

import listener
import probing
from bundles import PROBE
from harness import EXAMPLE, SCBPF, Case, main, profile, rule
from probing import NAMES, NATIVE

OPEN = profile("ALLOW")


class Run(Case):
    def run_under(self, seccomp, *command, options=(), **more):
        path = self.write("profile.json", seccomp)
        return self.scbpf("run", *options, path, "--", *command, **more)

    def assert_refused(self, seccomp, complaint, status=125, **more):
        result = self.run_under(seccomp, "touch", "ran", status=status, **more)
        self.assertIn(complaint, result.stderr)
        self.assertFalse((self.dir / "ran").exists())

    def test_the_example_profile_holds_for_children_too(self):
        result = self.scbpf("run", EXAMPLE, "--", "sh", "-c", "mkdir new; echo $? > status")
        self.assertIn("Read-only file system", result.stderr)
        self.assertEqual((self.dir / "status").read_text(), "1\n")

    def test_dockers_default_holds_whatever_bits_the_kernel_ignores(self):
        path = self.write("docker.json", probing.real_profile(self, "moby-default-current.json"))
        store = ("--cache-dir", self.dir / "cache")
        calls = [probing.call("socket", 1), *probing.DISGUISED]
        for _ in range(2):
            answers = probing.ask([*SCBPF, "run", *store, path, "--", PROBE], calls)
            self.assertEqual(list(answers.values()), ["pass", "errno 1", "errno 1"])
            self.assertEqual(self.json("compile", *store, path)["source"], "cache")

    def test_sets_no_new_privs(self):
        status = self.run_under(OPEN, "cat", "/proc/self/status").stdout
        self.assertIn("NoNewPrivs:\t1\n", status)
        self.assertIn("Seccomp:\t2\n", status)

    def test_passes_on_arguments_input_and_exit_status(self):
        script = 'cat; echo "$@"; exit 42'
        result = self.run_under(
            OPEN, "sh", "-c", script, "sh", "--help", "--", input=">", status=42
        )
        self.assertEqual(result.stdout, ">--help --\n")
        self.run_under(OPEN, "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)

    def test_a_killed_command_dies_of_sigsys(self):
        seccomp = profile("ALLOW", rule("mkdir mkdirat", "KILL_PROCESS"))
        self.run_under(seccomp, "mkdir", "new", status=-signal.SIGSYS)

    def test_leaks_no_descriptor_or_signal_setting(self):
        for command in (["ls", "/proc/self/fd"], ["grep", "^Sig[BI]", "/proc/self/status"]):
            result = self.run_under(OPEN, *command, options=["--cache-dir", "cache"])
            self.assertEqual(result.stdout, subprocess.check_output(command, text=True))

    def test_own_failures_exit_125(self):
        self.assert_refused("{", "not-json")
        self.assert_refused(OPEN, "cannot run on", options=["--arch", "s390x"])
        self.assert_refused(OPEN, "--frobnicate", options=["--frobnicate"])
        self.assert_refused(profile("ALLOW", rule("mkdri", "KILL")), "mkdri", options=["--strict"])
        self.scbpf("run", "missing.json", "--", "true", status=125)
        self.scbpf("run", EXAMPLE, status=125)

    def test_a_filter_that_cannot_load_exits_125(self):
        inner = [*SCBPF, "run", EXAMPLE, "--", "true"]
        result = self.run_under(profile("ALLOW", rule("seccomp", "ERRNO")), *inner, status=125)
        self.assertIn("an earlier filter forbids loading another", result.stderr)

    def test_a_command_that_cannot_run_exits_126(self):
        self.run_under(OPEN, self.write("data", "not a program"), status=126)
        self.assert_refused(profile("KILL"), "denies execve", status=126)
        self.assert_refused(profile("ALLOW", rule("execve", "TRACE")), "cannot run", status=126)

    def test_a_missing_command_exits_127(self):
        self.assertIn("./missing", self.run_under(OPEN, "./missing", status=127).stderr)

    def notifying(self, *rules, **more):
        more.setdefault("listenerPath", str(self.dir / "agent"))
        return profile("ALLOW", rule("mkdir mkdirat", "NOTIFY"), *rules, **more)

    def test_notify_without_a_listener_is_refused(self):
        self.assert_refused(self.notifying(listenerPath=None), "no listenerPath")
        self.assert_refused(self.notifying(listenerPath=""), "no listenerPath")
        self.assert_refused(self.notifying(), "cannot reach the listener")
        self.assert_refused(self.notifying(listenerPath=str(self.dir / ("x" * 120))), "too long")

    def test_a_listener_path_without_notify_is_not_used(self):
        self.run_under(profile("ALLOW", listenerPath=str(self.dir / "agent")), "true")

    def test_a_listener_gets_the_state_and_answers(self):
        agent = listener.listen(self, self.dir / "agent", errno.EMLINK)
        script = "echo $$; exec mkdir -m 751 new"
        seccomp = self.notifying(listenerMetadata='say "é"')
        result = self.run_under(seccomp, "sh", "-c", script, status=1)
        self.assertIn("Too many links", result.stderr)

        message, number, args = agent.result()
        pid = int(result.stdout)
        state = {"id": f"scbpf-{pid}", "status": "creating", "bundle": str(self.dir.resolve())}
        both = {"ociVersion": "1.1.0", "pid": pid}
        self.assertEqual(
            message, {**both, "fds": ["seccompFd"], "metadata": 'say "é"', "state": both | state}
        )
        self.assertEqual(args[{"mkdir": 1, "mkdirat": 2}[NAMES[NATIVE][number]]], 0o751)

    def test_the_hand_over_needs_nothing_from_the_filter(self):
        agent = listener.listen(self, self.dir / "agent", errno.EMLINK)
        flags = ["SECCOMP_FILTER_FLAG_TSYNC", "SECCOMP_FILTER_FLAG_LOG"]
        seccomp = self.notifying(
            rule("sendmsg connect clock_nanosleep", "KILL_PROCESS"), flags=flags
        )
        self.assertIn("Too many links", self.run_under(seccomp, "mkdir", "new", status=1).stderr)
        self.assertNotIn("metadata", agent.result()[0])

    def test_calls_fail_once_the_listener_is_gone(self):
        listener.listen(self, self.dir / "agent", errno.EMLINK)
        result = self.run_under(self.notifying(), "mkdir", "first", "second", status=1)
        self.assertRegex(result.stderr, "first.*Too many links\n.*second.*not implemented")

    def test_a_listener_that_hangs_up_stops_the_command(self):
        # More than a socket holds, so the hand-over cannot finish first.
        path = self.write("profile.json", self.notifying(listenerMetadata="x" * 2**20))
        with socket.socket(socket.AF_UNIX) as server:
            server.settimeout(listener.PATIENCE)
            server.bind(str(self.dir / "agent"))
            server.listen()
            command = [*SCBPF, "run", path, "--", "touch", self.dir / "ran"]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                with server.accept()[0] as connection:
                    connection.recv(1)
                self.assertRegex(process.stderr.read(), "cannot send the listener .*: Broken pipe")
        self.assertEqual(process.returncode, 125)
        self.assertFalse((self.dir / "ran").exists())


if __name__ == "__main__":
    main()
