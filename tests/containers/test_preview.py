"""node preview, held against the filters of real containers with and without a launcher."""

import contextlib
import csv
import json
import platform
import shutil
import subprocess
import types

import bundles
import drop_in
import harness
from harness import SCBPF, profile, rule

NATIVE = platform.machine()
DENY_VSOCK = rule("socket", "ERRNO", (0, "EQ", 40))
UNCHANGED = profile("ALLOW", rule("mount", "ERRNO"))
# libseccomp takes the second rule for a conflict with the first.
CONFLICT = profile("ALLOW", rule("socket", "KILL", (0, "EQ", 40)), DENY_VSOCK)


def allow_list():
    """The calls up to 450, with a limit on socket, and one that libseccomp 2.6 lacks."""
    lines = (harness.SOURCE / "gperf/syscalls.csv").read_text().splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    old = [row["name"] for row in rows if row[NATIVE] and int(row[NATIVE]) <= 450]
    old.remove("socket")
    return profile(
        "ERRNO",
        rule(" ".join([*old, "file_setattr"]), "ALLOW"),
        rule("socket", "ALLOW", (0, "NE", 40)),
        architectures=["SCMP_ARCH_" + NATIVE.upper()],  # runc 1.1.5 adds its ENOSYS only for these
    )


def native_calls(differences):
    keys = ("syscall", "number", "last_number", "a", "b", "terms")
    return [[each[key] for key in keys] for each in differences if each["abi"] == NATIVE]


class Preview(harness.Case):
    def preview(self, *words, status):
        return json.loads(self.scbpf("node", "preview", "--json", *words, status=status).stdout)

    @contextlib.contextmanager
    def container(self, program, name, seccomp):
        """Keeps its state where the runtime does by default. Gives its pid."""
        config = bundles.configuration(ROOT, drop_in.WAITING, seccomp)
        bundle = bundles.write_bundle(self.dir / name, config)
        runtime = types.SimpleNamespace(command=lambda *words: [program, *words])
        with drop_in.running(runtime, bundle, name):
            yield json.loads(bundles.output_of(program, "state", name))["pid"]

    def launcher(self, name):
        self.scbpf("node", "enable", name, "--dir", PLACE / "bin")
        return str(PLACE / "bin" / name)

    def test_it_names_exactly_the_calls_that_differ_in_real_containers(self):
        for name in RUNTIMES:
            with self.subTest(name), self.container(name, "today", allow_list()) as today:
                (predicted,) = self.preview(status=1)
                self.assertEqual(predicted["name"], "container today")
                self.assertRegex(predicted["runtime"], rf"^{name}-\d")
                with self.container(self.launcher(name), "after", allow_list()) as after:
                    real = self.json("diff", f"pid:{today}", f"pid:{after}", status=1)
                    switched = self.preview(status=1)[0]
                self.assertEqual(switched, predicted | {"name": "container after"})
                calls = native_calls(predicted["differences"])
                self.assertEqual(calls, native_calls(real["differences"]))
                self.assertLessEqual({"socket", "file_setattr"}, {each[0] for each in calls})

    def test_it_says_what_a_lost_enosys_means_and_its_remedy_holds(self):
        seccomp = allow_list()
        path = self.write("profile.json", seccomp)
        crun, runc = self.preview(path, status=1)
        self.assertEqual(crun["enosys_lost"], {"syscalls": [], "libc_functions": []})
        self.assertIn("fchmodat2", runc["enosys_lost"]["syscalls"])
        self.assertEqual(runc["enosys_lost"]["libc_functions"], ["lchmod()"])
        text = self.scbpf("node", "preview", path, status=1).stdout
        self.assertRegex(text, r"(?s)No longer ENOSYS.*fchmodat2.*lchmod\(\).*errnoRet 38")

        lost = runc["enosys_lost"]["syscalls"]
        seccomp["syscalls"].append(rule(" ".join(lost), "ERRNO", errnoRet=38))
        (runc,) = self.preview("--for", "runc", self.write("profile.json", seccomp), status=1)
        self.assertEqual(runc["enosys_lost"]["syscalls"], [])
        with self.container(self.launcher("runc"), "mended", seccomp) as pid:
            for call in lost:
                self.assertIn("ENOSYS", self.scbpf("explain", f"pid:{pid}", call).stdout)

    def test_it_exits_as_diff_does(self):
        same = self.write("same.json", UNCHANGED)
        other = self.write("other.json", profile("ALLOW", DENY_VSOCK))
        broken = self.write("broken.json", profile("NEVER"))
        self.assertEqual(
            {each["relation"] for each in self.preview(same, status=0)}, {"equivalent"}
        )
        self.assertEqual(len(self.preview(same, other, status=1)), 4)
        self.assertEqual(len(self.preview(broken, other, status=2)), 2)
        self.assertEqual(self.preview(self.dir / "absent.json", status=2), [])
        self.assertIn("no container", self.scbpf("node", "preview", status=2).stderr)

    def test_containers_that_share_a_profile_share_a_report(self):
        seccomp = profile("ALLOW", DENY_VSOCK)
        with (
            self.container("runc", "one", seccomp),
            self.container("runc", "two", seccomp),
            self.container("crun", "unconfined", None),
        ):
            text = self.scbpf("node", "preview", status=1).stdout
        self.assertEqual(text.count("socket("), 1)
        self.assertRegex(text, "container two under runc.*\nThe same as container one under runc")
        self.assertNotIn("unconfined", text)

    def test_a_start_that_fails_today_is_a_difference(self):
        idle_errno = profile("ALLOW", defaultErrnoRet=1)
        for seccomp, says in (CONFLICT, "no container starts"), (idle_errno, "crun refuses"):
            crun, _ = self.preview(self.write("profile.json", seccomp), status=1)
            self.assertIn(says, crun["refused_today"])
            self.assertIsNone(crun["refused_after"])
            config = bundles.configuration(ROOT, ["true"], seccomp)
            bundle = bundles.write_bundle(self.dir / "b", config)
            for program, starts in (("crun", False), (self.launcher("crun"), True)):
                result = subprocess.run([program, "run", "-b", bundle, "b"], capture_output=True)
                self.assertEqual(result.returncode == 0, starts, result.stderr)

    def test_a_bundle_that_the_launcher_leaves_alone_does_not_change(self):
        config = bundles.configuration(ROOT, ["true"], profile("ALLOW", DENY_VSOCK))
        bundle = bundles.write_bundle(self.dir / "bundle", config)
        self.preview("--for", "crun", bundle / "config.json", status=1)
        self.scbpf("annotate", "--no-cache", bundle)
        (crun,) = self.preview("--for", "crun", bundle / "config.json", status=0)
        self.assertIn("annotation", crun["unchanged_because"])
        listens = self.write("listens.json", profile("ALLOW", DENY_VSOCK, listenerPath="/agent"))
        (crun,) = self.preview("--for", "crun", listens, status=0)
        self.assertIn("listener", crun["unchanged_because"])

    def test_containers_that_cannot_be_seen_are_trouble(self):
        """Not "nothing changes"."""
        command = [shutil.copy(SCBPF[0], PLACE / "bin"), "node", "preview"]
        shutil.copytree(drop_in.LIBRARY.parent, PLACE / "lib/scbpf-seccomp")
        with self.container("runc", "hidden", UNCHANGED):
            self.preview(status=0)
            result = subprocess.run(command, user=65534, capture_output=True, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("/run/runc: Permission denied", result.stderr)


if __name__ == "__main__":
    try:
        PLACE = bundles.enter_private_mounts()
        for folder in ("/run", "/var/lib", "/var/cache"):
            bundles.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", folder)
        (PLACE / "bin").mkdir()
        ROOT = bundles.make_root(PLACE / "root")
        RUNTIMES = {name: bundles.Runtime(name, PLACE, ROOT) for name in ("crun", "runc")}
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    harness.main()
