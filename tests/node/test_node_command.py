"""node status, enable, renew and disable, on stand-ins for the runtimes."""

import os
import re
import shutil
import subprocess

import nodes
from harness import BUILD, SCBPF
from nodes import BIN, STATIC_STAND_IN, NodeCase, bundles


class Command(NodeCase):
    def setUp(self):
        super().setUp()
        self.environment = os.environ | {"PATH": f"{self.dir}/usr:{os.environ['PATH']}"}

    def node(self, *words, **options):
        return self.scbpf("node", *words, env=self.environment, **options)

    def found(self, path):
        runtimes = self.json("node", "status", env=self.environment)["runtimes"]
        (entry,) = [each for each in runtimes if each["path"] == str(path)]
        return entry

    def follow(self, advice):
        self.node(*re.search(r"'scbpf node (.*?)'", advice)[1].split())

    def refused(self, says, *words):
        self.assertIn(says, self.node("enable", *words, status=1).stderr)

    def test_misuse(self):
        for words in [
            "start",
            "enable",
            "enable docker",
            "enable crun runc",
            "enable crun --json",
            "disable /usr/bin/crun",
            "status crun",
        ]:
            with self.subTest(words):
                self.node(*words.split(), status=2)
        self.assertFalse(BIN.parent.exists())

    def test_with_nothing_enabled_the_steps_of_packages_do_nothing(self):
        for action in "renew", "disable":
            result = self.node(action)
            self.assertEqual(result.stdout + result.stderr, "")
            for words in ["runc"], ["--dir", "mistyped"]:
                self.assertIn("no such launcher", self.node(action, *words).stderr)
        self.assertFalse(BIN.parent.exists())

    def test_status_and_its_advice(self):
        youki = self.install("youki")
        entry = self.found(youki)
        self.assertEqual((entry["linking"], entry["switch"]), ("dynamic", "off"))
        self.assertRegex(entry["libseccomp"], r"^/.*/libseccomp\.so\.2")
        self.follow(entry["advice"])
        self.assertEqual(self.found(youki)["switch"], "on")

        nodes.upgrade(youki)
        for _ in range(3):
            self.facts(BIN / "youki")
        self.assertRegex(self.node("status").stdout, r"fall-backs  3, the last at .* UTC: the inst")
        self.follow(self.found(youki)["advice"])
        self.assertEqual((self.found(youki)["switch"], self.found(youki)["fallbacks"]), ("on", 0))

    def test_a_static_crun_is_reached_and_a_static_runc_is_not(self):
        crun, runc = (self.install(name, STATIC_STAND_IN) for name in ("crun", "runc"))
        for runtime, state in (crun, "off"), (runc, "unreachable"):
            entry = self.found(runtime)
            self.assertEqual(
                (entry["linking"], entry["libseccomp"], entry["switch"]), ("static", None, state)
            )
        self.assertRegex(self.found(runc)["advice"], "rebuild.*scbpf fix")
        self.refused("rebuild", "runc")
        self.assertFalse((BIN / "runc").exists())

    def test_an_upgrade_to_a_static_runtime(self):
        launcher = self.enable(self.install("youki"))
        youki = self.install("youki", STATIC_STAND_IN)
        self.assertIn("not renewed", self.node("renew", status=1).stderr)
        self.assertEqual(self.found(youki)["switch"], "unreachable")
        self.assertEqual(self.facts(launcher)["exe"], [str(youki)])

    def test_a_runtime_that_has_the_drop_in(self):
        self.enable(self.install("youki"))
        self.assertEqual(
            self.found(self.install("runc", BIN / "youki.d/youki"))["switch"], "unneeded"
        )

    def test_a_script_and_a_crun_that_ignores_the_annotation(self):
        self.write("usr/youki", "#!/bin/sh\n").chmod(0o755)
        self.assertEqual(self.found(self.dir / "usr/youki")["linking"], "unknown")
        self.refused("script", "youki")
        crun = self.install("crun")
        self.enable(crun)
        crun.write_bytes(crun.read_bytes().replace(b"version 0.18", b"version 0.17"))
        self.assertEqual(self.found(crun)["switch"], "unreachable")
        self.refused("upgrade it", "crun")

    def test_a_run_path_of_the_runtime_s_own_is_kept(self):
        youki = self.install("youki")
        shutil.copy(BUILD / "lib/scbpf-seccomp/libseccomp.so.2", self.dir / "libown.so")
        bundles.output_of("patchelf", "--set-soname", "libown.so", self.dir / "libown.so")
        old = bundles.output_of("patchelf", "--print-rpath", youki).strip()
        bundles.output_of("patchelf", "--set-rpath", f"$ORIGIN/..:{old}".strip(":"), youki)
        bundles.output_of("patchelf", "--add-needed", "libown.so", youki)
        self.enable(youki)
        self.assertEqual(self.facts(BIN / "youki")["exe"], [str(BIN / "youki.d/youki")])

    def test_every_folder_is_renewed_and_disabled(self):
        crun, youki = self.install("crun"), self.install("youki")
        for words in ("crun",), ("youki", "--dir", "a/b"), ("youki", "--dir", "a/b"):
            self.node("enable", *words, umask=0o077)
        other = self.dir / "a/b/youki"
        self.assertEqual(other.stat().st_mode & 0o777, 0o755)
        self.assertEqual(
            self.node("renew").stdout, f"{BIN}/crun is renewed.\n{other} is renewed.\n"
        )
        self.node("disable", "youki")
        self.assertEqual((other.readlink(), (BIN / "crun").is_symlink()), (youki, False))
        self.assertFalse(other.with_suffix(".d").exists())
        self.node("disable")
        self.assertEqual((BIN / "crun").readlink(), crun)
        self.assertEqual(self.node("renew").stdout, "")
        self.enable("crun")  # with another crun first on PATH
        self.assertEqual(self.facts(BIN / "crun")["exe"], [str(crun)])

    def test_a_folder_that_another_user_could_change(self):
        self.install("crun")
        for name, mode, owner, below in [
            ("open", 0o777, 0, ""),
            ("sticky", 0o1777, 0, ""),
            ("group", 0o775, 0, "/bin"),
            ("theirs", 0o755, 1234, "/bin"),
        ]:
            folder = self.dir / name
            folder.mkdir()
            folder.chmod(mode)
            os.chown(folder, owner, 0)
            self.refused(f"by writing to {folder}:", "crun", "--dir", name + below)
        self.refused("only letters", "crun", "--dir", "a:b")

    def test_a_runtime_is_never_replaced_and_no_launcher_runs_itself(self):
        crun = self.install("crun")
        self.refused("no launcher", "crun", "--dir", "usr")
        launcher = self.enable(crun)
        link = self.dir / "crun"
        link.symlink_to(launcher)
        self.refused("leads to a launcher", link, "--dir", "other")
        self.node("disable")
        for path in link, launcher:
            self.refused("leads to a launcher", path)

    def test_a_folder_that_is_full_read_only_or_noexec(self):
        youki = self.install("youki")
        folder = self.dir / "small"
        folder.mkdir()
        self.mount("-t", "tmpfs", "-o", "mode=755,size=64m", "tmpfs", folder)
        self.node("enable", "youki", "--dir", folder)
        subprocess.run(["fallocate", "--length", str(shutil.disk_usage(folder).free), folder / "x"])
        self.assertIn("No space", self.node("renew", status=1).stderr)
        self.assertEqual(list(folder.rglob(".draft")), [])
        self.assertEqual(self.facts(folder / "youki")["library"], ["drop-in"])
        self.node("disable")
        self.assertEqual(self.facts(folder / "youki")["exe"], [str(youki)])
        for option, says in ("ro", "Read-only"), ("rw,noexec", "noexec"):
            bundles.output_of("mount", "-o", f"remount,{option}", folder)
            self.refused(says, "youki", "--dir", folder)

    def test_a_launcher_in_a_folder_that_has_become_noexec(self):
        crun = self.install("crun")
        launcher = self.enable(crun)
        self.mount("--bind", "-o", "noexec", BIN, BIN)
        entry = self.found(crun)
        self.assertEqual(entry["switch"], "broken")
        self.follow(entry["advice"])
        self.assertEqual(self.facts(launcher)["exe"], [str(crun)])

    def test_without_patchelf(self):
        self.install("youki")
        self.environment["PATH"] = f"{self.dir}/usr"
        self.refused("needs patchelf", "youki")
        self.assertEqual([path.name for path in BIN.rglob("*youki")], [])

    def test_launchers_outlive_the_tree_that_made_them(self):
        tree = self.dir / "tree"
        for name in "bin/scbpf", "lib/scbpf-node/launcher", "lib/scbpf-seccomp/libseccomp.so.2":
            (tree / name).parent.mkdir(parents=True)
            shutil.copy(BUILD / name, tree / name)
        enable = [*SCBPF[:-1], tree / "bin/scbpf", "node", "enable", self.install("youki")]
        bundles.output_of(*enable)
        template = tree / "lib/scbpf-node/launcher"
        template.write_bytes(b"JUNK" + template.read_bytes()[4:])
        with self.assertRaisesRegex(bundles.Unavailable, "does not run"):
            bundles.output_of(*enable[:-1], self.install("crun"))
        self.assertFalse((BIN / "crun").exists())
        shutil.rmtree(tree / "lib")
        with self.assertRaisesRegex(bundles.Unavailable, "launcher is missing"):
            bundles.output_of(*enable)
        self.assertEqual(self.facts(BIN / "youki")["library"], ["drop-in"])

    def test_the_selinux_label_carries_over(self):
        youki = self.install("youki")
        label = b"system_u:object_r:container_runtime_exec_t:s0\0"
        os.setxattr(youki, "security.selinux", label)
        self.enable(youki)
        for path in BIN / "youki", BIN / "youki.d/youki":
            self.assertEqual(os.getxattr(path, "security.selinux"), label)

    def test_an_apparmor_profile_is_pointed_out_until_it_names_the_copy(self):
        self.install("youki")
        self.write("etc/apparmor.d/youki", "profile youki /usr/bin/youki {}")
        self.mount("-t", "overlay", "-o", f"lowerdir={self.dir}/etc:/etc", "overlay", "/etc")
        self.assertIn("AppArmor", self.node("enable", "youki").stderr)
        both = "profile youki /{usr/bin/youki,var/lib/scbpf/bin/youki.d/youki} {}"
        self.write("etc/apparmor.d/youki", both)
        self.assertEqual(self.node("enable", "youki").stderr, "")


if __name__ == "__main__":
    nodes.main()
