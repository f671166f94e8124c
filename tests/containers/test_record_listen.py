"""scbpf record --listen, with real runtimes and Podman."""

import array
import shutil
import signal
import socket
import stat
import subprocess

import bundles
import drop_in
import harness
from probing import NATIVE, NUMBERS
from recording import PATIENCE, SUBJECT, RecordingCase, read_line, read_until

UNSEEN = f"call={NUMBERS[NATIVE]['getpriority']}"


class Listen(RecordingCase):
    def listen(self):
        self.recorder = self.start_scbpf("record", "--listen", "agent", "-o", "p.json")
        said = read_until(self.recorder.stderr, "unconfined")
        self.assertIn(f"the profile {self.dir.resolve()}/agent.json", said)
        self.assertIn("ENOSYS", said)
        return self.recorded("agent.json")

    def finish(self):
        self.recorder.send_signal(signal.SIGINT)
        self.assertEqual(self.recorder.wait(PATIENCE), 0, self.recorder.stderr.read())
        self.assertEqual(list(self.dir.glob("agent*")), [])
        self.assert_clean()

    def output(self, command):
        result = subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def run_command(self, runtime, seccomp, *command):
        config = bundles.configuration(root, command, seccomp)
        delete = runtime.command("delete", "--force", runtime.name)
        self.addCleanup(subprocess.run, delete, capture_output=True)
        return runtime.run_command(bundles.write_bundle(self.dir / "bundle", config))

    def record_and_replay(self, program):
        runtime = bundles.Runtime(program, directory, root)
        start = self.listen()
        self.assertEqual(
            self.output(self.run_command(runtime, start, "subject", "socket=1")), "0\n"
        )

        script = "echo up; read line; subject socket=2"
        container = self.spawn(*self.run_command(runtime, start, "sh", "-c", script))
        self.assertEqual(read_line(container.stdout), "up\n")
        self.recorder.send_signal(signal.SIGINT)
        read_until(self.recorder.stderr, "still running")
        in_exec = runtime.command("exec", runtime.name, "subject", "thread")
        self.assertEqual(self.output(in_exec), "0\n")
        self.assertEqual(container.communicate(b"\n", PATIENCE)[0], b"0\n")
        self.recorder.wait(PATIENCE)
        self.finish()

        self.assertIn("getsid", self.allowed())
        steps = "socket=1", "socket=2", "thread", "socket=10", UNSEEN
        replay = self.run_command(runtime, self.recorded(), "subject", *steps)
        self.assertEqual(self.output(replay).split(), ["0", "0", "0", "-1", "-1"])

    def test_crun(self):
        self.record_and_replay("crun")

    def test_runc(self):
        self.record_and_replay("runc")

    def test_podman(self):
        self.listen()
        steps = "subject", "socket=1", "thread"
        self.assertEqual(self.output(podman.run_command(self.dir / "agent.json", *steps)), "0\n0\n")
        self.finish()
        replay = podman.run_command(self.dir / "p.json", *steps, "socket=2", UNSEEN)
        self.assertEqual(self.output(replay).split(), ["0", "0", "-1", "-1"])

    def test_the_socket_is_its_owners_and_bears_other_clients(self):
        self.listen()
        self.assertEqual(stat.S_IMODE((self.dir / "agent").stat().st_mode), 0o600)
        with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as confused:
            for client in silent, confused:
                client.connect(str(self.dir / "agent"))
            descriptors = array.array("i", [silent.fileno()] * 3)
            confused.sendmsg([b"{"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, descriptors)])
            self.scbpf("run", "agent.json", "--", SUBJECT, "thread")
            self.finish()
        self.assertIn("getsid", self.allowed())

    def test_it_replaces_only_what_a_killed_recorder_left(self):
        self.listen()
        self.assertIn("in use", self.scbpf("record", "--listen", "agent", status=125).stderr)
        self.recorder.kill()
        self.recorder.wait()
        self.listen()
        self.recorder.terminate()
        self.assertIn(b"no call was seen", self.recorder.communicate(timeout=PATIENCE)[1])
        self.assertEqual((self.recorder.returncode, list(self.dir.iterdir())), (125, []))
        for name in "file", "other.json":
            path = self.write(name, "mine")
            self.scbpf("record", "--listen", path.stem, status=125)
            self.assertEqual(path.read_text(), "mine")
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(self.dir / "other"))
        self.assertIn("in the way", self.scbpf("record", "--listen", "other", status=125).stderr)
        self.assertEqual(path.read_text(), "mine")
        self.assertIn("too long", self.scbpf("record", "--listen", "x" * 120, status=125).stderr)


try:
    directory = bundles.enter_private_mounts()
    root = bundles.make_root(directory / "root")
    shutil.copy(SUBJECT, root / "bin/subject")
    podman = drop_in.Podman(directory, root)
except bundles.Unavailable as reason:
    harness.skip_suite(f"containers cannot start: {reason}")
harness.main()
