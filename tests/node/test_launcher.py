"""What a launcher hands to its runtime, as a stand-in for the runtime sees it."""

import base64
import contextlib
import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import nodes
from harness import profile, rule
from nodes import BIN, PROFILE, STATIC_STAND_IN, NodeCase, bundles

CONFIG = {"ociVersion": "1.0.2", "hostname": "a<b", "linux": {"seccomp": PROFILE}}
RUN = "run", "--bundle", "bundle", "web"
OWN_FACTS = "exe", "pid", "library", "copy"


def disturb():
    """Gives a process all that a careless launcher would lose."""
    os.close(0)
    os.dup2(os.open("/dev/zero", os.O_RDONLY), 9)
    os.umask(0o027)
    for number in signal.SIGCHLD, signal.SIGPIPE, signal.SIGALRM:
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    signal.raise_signal(signal.SIGUSR1)


def block_children():
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


class LauncherCase(NodeCase):
    def setUp(self):
        super().setUp()
        self.runtime = self.install(self.name, self.program)
        self.launcher = self.enable(self.runtime)
        self.config = self.write("bundle/config.json", json.dumps(CONFIG))

    def inherited(self, program, words, prepare):
        environment = {"STATUS": "42", "B": "", "A": "x=y z", "LD_LIBRARY_PATH": "/nowhere"}
        with subprocess.Popen(
            ["any name", *words],
            executable=program,
            env=environment,
            cwd=self.dir,
            close_fds=False,
            stdin=subprocess.DEVNULL,
            preexec_fn=prepare,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            output, errors = process.communicate(timeout=60)
        facts = nodes.facts_in(output)
        self.assertEqual((process.returncode, errors, facts["pid"]), (42, "", [str(process.pid)]))
        return facts

    def both(self, words, prepare=disturb):
        """What the runtime inherits directly, and through the launcher."""
        runs = [self.inherited(each, words, prepare) for each in (self.runtime, self.launcher)]
        return [{kind: run[kind] for kind in run if kind not in OWN_FACTS} for run in runs]

    def assert_stock(self, reason, words=RUN, prepare=disturb):
        """`reason` is None where nothing is amiss."""
        self.assertEqual(*self.both(words, prepare))
        self.assert_logged(reason)

    def assert_logged(self, reason):
        status = self.status(self.launcher)
        if reason:
            self.assertIn(reason, status["last_fallback"])
        else:
            self.assertEqual(status["fallbacks"], 0)


class Crun(LauncherCase):
    name, program = "crun", STATIC_STAND_IN

    def annotated(self, *words, **options):
        """The copy, less its annotation, which must be the profile's program."""
        (copy,) = self.facts(self.launcher, *words, **options)["copy"]
        config = json.loads(copy)
        source = self.write("profile.json", config["linux"]["seccomp"])
        program = self.scbpf("compile", "--no-cache", source, "-o", "-", text=False).stdout
        annotation = config["annotations"].pop(bundles.ANNOTATION)
        self.assertEqual(annotation, base64.b64encode(program).decode())
        return {key: value for key, value in config.items() if value}

    def test_a_start_gains_one_option_and_one_descriptor(self):
        for prepare in disturb, block_children, None:
            stock, ours = self.both(RUN, prepare)
            (copy,) = set(ours["fd"]) - set(stock["fd"])
            number, name = copy.split(maxsplit=1)
            self.assertEqual((int(number) > 2, name), (True, "/memfd:config.json (deleted)"))
            ours["fd"].remove(copy)
            stock["arg"][-1:-1] = ["--config", f"/proc/self/fd/{number}"]
            self.assertEqual(ours, stock)
        self.assertEqual(os.listdir(self.config.parent), ["config.json"])
        self.assertEqual(self.config.read_text(), json.dumps(CONFIG))

    def test_a_relative_store_is_not_in_the_bundle(self):
        self.annotated(*RUN, env={"SCBPF_CACHE_DIR": "cache"})
        self.assertEqual(os.listdir(self.config.parent), ["config.json"])
        self.assertTrue((self.dir / "cache").is_dir())

    def test_other_commands_pass_exactly(self):
        for words in [
            (),
            ("--version",),
            ("exec", "web", "run", ""),
            ("--root", "run", "state", "create"),
            ("restore", "--bundle", "bundle", "web"),
            ("run", "--bundle", "bundle"),
            ("run", "web", "--bundle", "bundle"),
        ]:
            with self.subTest(words):
                self.assert_stock(None, words)

    def test_it_reads_the_configuration_that_crun_would(self):
        other = CONFIG | {"hostname": "other"}
        self.write("config.json", json.dumps(CONFIG | {"hostname": "here"}))
        self.write("other.json", json.dumps(other))
        self.write("bundle/other.json", "{}")
        for words, hostname in [
            ("create web", "here"),
            ("run -dbbundle -- web", "a<b"),
            ("--root=x --log y --systemd-cgroup create --pid-file -- --bundle=bundle web", "a<b"),
            ("run -b nowhere --bun bundle --config config.json web", "a<b"),
            ("run -b bundle -f other.json web", "other"),
            (f"run --config={self.dir}/other.json -b bundle web", "other"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.annotated(*words.split()), CONFIG | {"hostname": hostname})
        self.assertEqual(
            self.facts(self.launcher, "run", "-d", "--", "web")["arg"][1:],
            ["run", "-d", "--config", "/proc/self/fd/3", "--", "web"],
        )

    def test_programs_of_every_length_and_other_annotations(self):
        for count in range(1, 5):
            rules = [rule("dup", "LOG", (0, "EQ", 7 * each)) for each in range(count)]
            config = {"annotations": {"é": '"'}, "linux": {"seccomp": profile("ALLOW", *rules)}}
            self.config.write_text(json.dumps(config))
            self.assertEqual(self.annotated(*RUN), config)

    def test_the_copy_lies_above_the_descriptors_that_crun_passes_on(self):
        words = "run", "--preserve-fds", "4", "-b", "bundle", "web"
        facts = self.facts(self.launcher, *words, env={"LISTEN_FDS": "2"})
        self.assertEqual([fd for fd in facts["fd"] if "memfd" in fd][0].split()[0], "9")
        self.assert_stock("no file in memory", ("run", "--preserve-fds=-1", "-bbundle", "web"))

    def test_nothing_to_add(self):
        for config in {"linux": {}}, CONFIG | {"annotations": {bundles.ANNOTATION: "AAAA"}}:
            self.config.write_text(json.dumps(config))
            self.assert_stock(None)

    def test_what_crun_might_read_otherwise_is_left_to_it(self):
        text = json.dumps(CONFIG)
        for reason, changed in [
            ("no regular file of JSON", text[:-1]),
            ("longer than 2 MiB", text + " " * 2**21),
            ("not standard JSON", text.replace('"hostname"', "'hostname'")),
            ("spelled otherwise", text.replace("errnoRet", "errnoret")),
            ("repeated", text.replace('"action"', '"action": "SCMP_ACT_LOG", "action"')),
            ("template key", text.replace('"action"', '"includes": {"caps": ["X"]}, "action"')),
            ("appears twice", '{"annotations": {}, "annotations": {}, ' + text[1:]),
            ("listener", '{"annotations": {"run.oci.seccomp.receiver": "/a"}, ' + text[1:]),
            ("expected an object", '{"annotations": 1, ' + text[1:]),
            ('"SCMP_ACT_NOTHING"', text.replace("SCMP_ACT_ERRNO", "SCMP_ACT_NOTHING")),
            (
                "fail_unknown",
                '{"annotations": {"run.oci.seccomp_fail_unknown_syscall": "1"}, ' + text[1:],
            ),
        ]:
            with self.subTest(reason):
                self.config.write_text(changed)
                self.assert_stock(reason)

    def test_an_unknown_option(self):
        self.assert_stock("does not know", ("run", "--new", "-b", "bundle", "web"))
        self.assert_stock("does not know", ("--new", "run", "-b", "bundle", "web"))

    def test_a_pipe_is_not_read(self):
        self.config.unlink()
        os.mkfifo(self.config)
        self.assert_stock("no regular file")

    def test_without_proc(self):
        script = 'mount -t tmpfs tmpfs /proc && exec "$@"'
        command = "unshare", "--mount", "sh", "-c", script, "sh", self.launcher, *RUN
        result = subprocess.run(command, cwd=self.dir, capture_output=True, text=True)
        self.assertEqual(nodes.facts_in(result.stdout)["arg"][1:], list(RUN))
        self.assert_logged("/proc")

    def test_a_limit_on_the_size_of_files(self):
        self.assertEqual(*self.both(RUN, limit(resource.RLIMIT_FSIZE, 16)))

    if not os.environ["SCBPF_SANITIZE"]:  # sanitizers do not start under such a limit

        def test_lack_of_memory(self):
            self.config.write_text(json.dumps(CONFIG | {"x": ["y" * 100] * 15000}))
            self.assert_stock("memory", prepare=limit(resource.RLIMIT_DATA, 2 << 20))

    @contextlib.contextmanager
    def stuck_launcher(self):
        """A lease stops whoever opens the file."""
        self.addCleanup(signal.signal, signal.SIGIO, signal.signal(signal.SIGIO, signal.SIG_IGN))
        with self.config.open() as held:
            fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            process = subprocess.Popen(
                [self.launcher, *RUN],
                cwd=self.dir,
                env={"ASAN_OPTIONS": "handle_sigbus=0"},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            while fcntl.fcntl(held, fcntl.F_GETLEASE) == fcntl.F_WRLCK:
                self.assertIsNone(process.poll())
                time.sleep(0.002)
            yield process

    @contextlib.contextmanager
    def stuck_look_up(self):
        """Gives the pid of the launcher's child."""
        with self.stuck_launcher() as process:
            yield int(bundles.output_of("pgrep", "--parent", str(process.pid)))
            output, errors = process.communicate(timeout=30)
        facts = nodes.facts_in(output)
        self.assertEqual((facts["arg"][1:], errors), (list(RUN), ""))
        self.assertIn("children 0", facts["process"][0])
        self.assertNotIn("memfd", str(facts["fd"]))

    def test_a_crash_of_the_look_up(self):
        with self.stuck_look_up() as child:
            os.kill(child, signal.SIGBUS)
        self.assert_logged(f"died of signal {signal.SIGBUS:d}")

    def test_a_look_up_ends_with_its_launcher(self):
        with self.stuck_launcher() as process:
            process.kill()
            process.communicate(timeout=30)

    def test_a_look_up_that_hangs(self):
        with self.stuck_look_up():
            pass
        self.assert_logged("took too long")


class Youki(LauncherCase):
    name, program = "youki", nodes.STAND_IN

    def library(self):
        facts = self.facts(self.launcher)
        is_copy = facts["exe"] != [str(self.runtime)]
        self.assertEqual(facts["library"], ["drop-in" if is_copy else "libseccomp"])
        return facts["library"][0]

    def test_the_copy_inherits_everything(self):
        self.assertEqual(self.library(), "drop-in")
        self.assert_stock(None, (*RUN, "", "--config"))

    def test_a_copy_does_not_outlive_its_original(self):
        def rewrite():
            """The size, the inode and the time of modification all stay."""
            before = self.runtime.stat()
            self.runtime.write_bytes(self.runtime.read_bytes())
            os.utime(self.runtime, ns=(before.st_atime_ns, before.st_mtime_ns))

        for change in lambda: nodes.upgrade(self.runtime), rewrite:
            change()
            self.assertEqual(self.library(), "libseccomp")
            self.assert_stock("not the one that was copied")
            self.assertEqual(self.status(self.launcher)["switch"], "stale")
            self.scbpf("node", "renew")
            self.assertEqual(self.library(), "drop-in")
            self.assert_logged(None)

    def test_an_upgrade_that_moves_a_link(self):
        link = self.dir / "youki"
        link.symlink_to(self.runtime)
        self.enable(link)
        newer = self.install("newer")
        link.unlink()
        link.symlink_to(newer)
        self.assertEqual(self.facts(self.launcher)["exe"], [str(newer)])

    def test_a_missing_or_damaged_file(self):
        for name, reason in ("youki", "the copy is"), ("libseccomp.so.2", "drop-in"):
            for damage in Path.unlink, lambda path: os.truncate(path, 5000):
                with self.subTest(name=name, damage=damage):
                    damage(BIN / "youki.d" / name)
                    self.assertEqual(self.library(), "libseccomp")
                    self.assert_stock(reason)
                    self.enable("youki")
                    self.assertEqual(self.library(), "drop-in")

    def test_a_copy_that_cannot_run(self):
        self.mount("--bind", "-o", "noexec", BIN / "youki.d", BIN / "youki.d")
        self.assert_stock("cannot be executed")

    def test_a_rootless_engine_with_a_run_folder_of_its_own(self):
        nodes.upgrade(self.runtime)
        environment = os.environ | {"XDG_RUNTIME_DIR": str(self.dir)}
        script = 'mount -t tmpfs tmpfs /run && exec "$0"'
        unshare = "unshare", "--map-root-user", "--mount"
        self.facts(*unshare, "sh", "-c", script, self.launcher, env=environment)
        self.assertEqual(self.status(self.launcher, env=environment)["fallbacks"], 1)

    def test_the_log_is_bounded(self):
        nodes.upgrade(self.runtime)
        log = Path("/run/scbpf-youki.log")
        log.write_text("1 long ago\n" * 30000)
        self.facts(self.launcher)
        self.assertEqual(len(log.read_text().splitlines()), 1)

    def overlay_usr_sbin(self):
        for name in "upper", "work":
            (self.dir / name).mkdir()
        layers = f"lowerdir=/usr/sbin,upperdir={self.dir}/upper,workdir={self.dir}/work"
        self.mount("-t", "overlay", "-o", layers, "overlay", "/usr/sbin")

    def test_a_runtime_that_a_package_has_moved(self):
        self.overlay_usr_sbin()
        self.runtime = shutil.move(self.runtime, "/usr/sbin/youki")
        self.assertEqual(self.library(), "libseccomp")
        self.assert_logged("no longer where")
        self.scbpf("node", "renew")
        self.assertEqual(self.library(), "drop-in")

    def test_a_launcher_does_not_take_itself_for_the_moved_runtime(self):
        self.overlay_usr_sbin()
        self.runtime.unlink()
        os.symlink(self.launcher, "/usr/sbin/youki")
        result = subprocess.run([self.launcher], capture_output=True, timeout=60)
        self.assertEqual(result.returncode, 127)

    def test_a_missing_runtime_is_named(self):
        self.runtime.unlink()
        result = subprocess.run([self.launcher], capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout), (127, ""))
        self.assertIn(f"cannot run {self.runtime}", result.stderr)
        self.assertEqual(self.status(self.launcher)["switch"], "broken")


if __name__ == "__main__":
    nodes.main()
