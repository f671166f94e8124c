"""The system's crun and runc through their launchers. CRUN and RUNC name other binaries to test."""

import errno
import json
import os
import shutil
import subprocess
from pathlib import Path

import nodes
from harness import profile, rule
from nodes import PROFILE, NodeCase, bundles, maker_of_filter

import drop_in  # isort: skip
import listener  # isort: skip

CACHE = Path("/var/cache/scbpf")
USER = 4321


class ThroughTheLauncher:
    def setUp(self):
        super().setUp()
        # In a folder beside the real one's libraries, for a runtime with a relative run path.
        self.installed = self.install(self.name, self.stock.path)
        (self.dir / "lib").symlink_to(Path(self.stock.path).parents[1] / "lib")
        self.launcher = self.enable(self.installed)
        self.id = self.stock.name
        self.probe = self.bundle("probe", PROFILE, "probe")

    def bundle(self, name, seccomp, *command):
        return bundles.write_bundle(self.dir / name, bundles.configuration(root, command, seccomp))

    def command(self, *words):
        return [self.launcher, *self.stock.command(*words)[1:]]

    def run_probe(self, name=None):
        return self.command("run", "--bundle", self.probe, name or self.id)

    def control(self, *words, **options):
        command = self.command(*words)
        return subprocess.run(command, input="", capture_output=True, text=True, **options)

    def test_the_filter_is_scbpf_s(self):
        self.assertEqual(maker_of_filter(self.stock.run_command(self.probe)), "libseccomp")
        self.assertEqual(maker_of_filter(self.run_probe()), "scbpf")
        self.assertEqual(self.status(self.launcher)["fallbacks"], 0)

    def test_the_kernel_holds_the_profile_and_a_container_outlasts_disabling(self):
        bundle = self.bundle("waiting", PROFILE, *drop_in.WAITING)
        with drop_in.running(self, bundle, self.id):
            pid = json.loads(self.control("state", self.id).stdout)["pid"]
            enosys = ["--enosys"] if self.name == "runc" else []
            self.scbpf("diff", *enosys, bundle / "config.json", f"pid:{pid}")
            execute = self.command("exec", self.id, "probe")
            self.assertEqual(maker_of_filter(execute), "scbpf")
            self.scbpf("node", "disable")
            self.assertEqual(maker_of_filter(execute), self.maker_for_exec_after_disabling)
            self.assertEqual(self.control("kill", self.id, "KILL").returncode, 0)
        self.assertEqual(maker_of_filter(self.run_probe()), "libseccomp")

    def test_descriptors_and_the_exit_status(self):
        bundle = self.bundle("fds", PROFILE, "sh", "-c", "cat <&3; echo /proc/1/fd/*; exit 7")
        words = "run", "--preserve-fds", "1", "--bundle", bundle, self.id
        shell = "sh", "-c", f'exec "$@" 3< {self.write("passed", "hello ")}', "sh"
        stock, ours = (
            subprocess.run([*shell, *command], input="", capture_output=True, text=True)
            for command in (self.stock.command(*words), self.command(*words))
        )
        self.assertRegex(ours.stdout, "^hello /proc/1/fd/0 ")
        self.assertEqual((ours.returncode, ours.stdout), (7, stock.stdout))

    def test_a_listener(self):
        path = self.dir / "agent"
        agent = listener.listen(self, path, errno.EMLINK)
        seccomp = profile("ALLOW", rule("mkdir mkdirat", "NOTIFY"), listenerPath=str(path))
        bundle = self.bundle("notified", seccomp, "mkdir", "/tmp/new")
        self.assertIn("Too many links", self.control("run", "--bundle", bundle, self.id).stderr)
        state = agent.result()[0]["state"]
        self.assertEqual((state["bundle"], state.get("annotations", {})), (str(bundle), {}))
        self.assertEqual(self.status(self.launcher)["fallbacks"], self.name == "crun")

    def test_a_full_disk(self):
        for place in "/var/cache", "/run":
            self.mount("-t", "tmpfs", "-o", "mode=755,size=4k", "tmpfs", place)
            Path(place, "filler").write_bytes(bytes(4096))
        self.assertEqual(maker_of_filter(self.run_probe()), "scbpf")
        self.cause_a_fallback()
        self.assertEqual(maker_of_filter(self.run_probe()), "libseccomp")

    def test_a_read_only_root(self):
        remounts = [
            f"mount -o remount,bind,ro {each}" for each in "/ /var/lib /var/cache /run".split()
        ]
        script = " && ".join([*remounts, 'exec "$@"'])
        command = ["unshare", "--mount", "sh", "-c", script, "sh", *self.run_probe()]
        self.assertEqual(maker_of_filter(command), "scbpf")
        self.cause_a_fallback()
        self.assertEqual(maker_of_filter(command), "libseccomp")
        self.assertFalse(CACHE.exists())

    def test_a_rootless_user(self):
        config = bundles.configuration(root, ["probe"], PROFILE)
        mapping = [{"containerID": 0, "hostID": USER, "size": 1}]
        config["linux"] |= {"uidMappings": mapping, "gidMappings": mapping}
        config["linux"]["namespaces"].append({"type": "user"})
        bundles.write_bundle(self.probe, config)
        home = self.dir / "home"
        home.mkdir(0o700)
        os.chown(home, USER, USER)
        environment = os.environ | {"XDG_RUNTIME_DIR": str(home), "HOME": str(home)}
        as_user = {"user": USER, "group": USER, "extra_groups": [], "env": environment}
        command = self.launcher, "run", "--bundle", self.probe, self.id
        self.assertEqual(maker_of_filter(command, **as_user), "scbpf")
        self.assertEqual((home / "scbpf").exists(), self.name == "crun")
        self.cause_a_fallback()
        self.assertEqual(maker_of_filter(command, **as_user), "libseccomp")
        self.assertEqual(self.status(self.launcher, env=environment)["fallbacks"], 1)

    def test_200_starts_at_once_and_an_upgrade_among_them(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        starts = []
        for number in range(200):
            if number == 80:
                nodes.upgrade(self.installed)
            if number == 120:
                self.scbpf("node", "renew")
            starts.append(subprocess.Popen(self.run_probe(f"{self.id}-{number}"), **pipes))
        outputs = [each.communicate(nodes.CALLS, timeout=120)[0] for each in starts]
        makers = [nodes.MAKERS.get(output, output) for output in outputs]
        self.assertEqual({each.returncode for each in starts}, {0}, set(makers))
        self.assertEqual(set(makers) - {"libseccomp"}, {"scbpf"})
        if self.name == "runc":
            self.assertIn("libseccomp", makers[80:120])
            self.assertEqual(set(makers[120:]), {"scbpf"})


class Crun(ThroughTheLauncher, NodeCase):
    name = "crun"
    maker_for_exec_after_disabling = "scbpf"  # crun saved the program

    def cause_a_fallback(self):
        config = json.loads((self.probe / "config.json").read_text())
        config["annotations"] = {"run.oci.seccomp_fail_unknown_syscall": "1"}
        bundles.write_bundle(self.probe, config)

    def warm(self):
        """Gives the environment of a node with that system store."""
        self.scbpf("warm", self.write("profile.json", PROFILE), "--system-dir", "store")
        return os.environ | {"SCBPF_SYSTEM_DIR": str(self.dir / "store")}

    def test_the_first_container_hits_the_pre_warmed_store(self):
        """A miss would fill the cache."""
        self.assertEqual(maker_of_filter(self.run_probe(), env=self.warm()), "scbpf")
        self.assertFalse(CACHE.exists())
        self.assertEqual(maker_of_filter(self.run_probe()), "scbpf")
        self.assertEqual(len(list(CACHE.rglob("*.mdb"))), 1)

    def test_a_damaged_or_untrusted_store(self):
        for damage in [
            lambda shard: os.truncate(shard, 5000),
            lambda shard: shard.write_bytes(
                shard.read_bytes().replace(b"\x0b\0\5\0", b"\0\0\xff\x7f")
            ),
            lambda shard: shard.chmod(0o666),
        ]:
            shutil.rmtree(self.dir / "store", ignore_errors=True)
            environment = self.warm()
            maker_of_filter(self.run_probe())
            for shard in [*CACHE.rglob("*.mdb"), *self.dir.glob("store/*/*.mdb")]:
                damage(shard)
            self.scbpf("cache", "verify", status=1)
            self.assertEqual(maker_of_filter(self.run_probe(), env=environment), "scbpf")
            self.scbpf("cache", "verify")


class Runc(ThroughTheLauncher, NodeCase):
    name = "runc"
    maker_for_exec_after_disabling = "libseccomp"

    def cause_a_fallback(self):
        nodes.upgrade(self.installed)


def prepare(directory):
    global root
    root = bundles.make_root(directory / "root")
    for case in Crun, Runc:
        case.stock = bundles.Runtime(os.environ.get(case.name.upper(), case.name), directory, root)


if __name__ == "__main__":
    nodes.main(prepare)
