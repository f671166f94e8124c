"""The system's own crun and runc under the drop-in. CRUN and RUNC name other binaries to test."""

import contextlib
import errno
import json
import os

import bundles
import drop_in
import harness
import listener
import probing
from harness import profile, rule
from runtime_case import Comparisons, RuntimeCase, explain_crun, explain_runc


def mkdir_fails(number):
    return profile("ALLOW", rule("mkdir mkdirat", "ERRNO", errnoRet=number))


class UnderTheDropIn(Comparisons):
    def test_run(self):
        with switch.on():
            result = self.start(self.bundle(mkdir_fails(errno.ENOSPC), "mkdir", "/tmp/new"))
        self.assertIn("No space left", result.stderr)

    def test_it_is_the_drop_in_that_compiles(self):
        """libseccomp 2.5 and 2.6 let the second call through."""
        seccomp = profile(
            "ALLOW",
            rule("flock", "LOG", (0, "EQ", 1)),
            rule("flock", "ERRNO", (1, "EQ", 2), errnoRet=11),
            rule("fchmod", "LOG", (1, "EQ", 2)),
            rule("fchmod", "ERRNO", (0, "EQ", 1), errnoRet=11),
        )
        bundle = self.bundle(seccomp, "probe")
        calls = [probing.call("flock", 1, 2), probing.call("fchmod", 1, 2)]
        self.assertIn("pass", self.probe(bundle, calls).values())
        with switch.on():
            self.assertEqual(set(self.probe(bundle, calls).values()), {"errno 11"})

    def test_dockers_default_holds_whatever_bits_the_kernel_ignores(self):
        bundle = self.bundle(probing.real_profile(self, "moby-default-current.json"), "probe")
        with switch.on():
            self.assertEqual(set(self.probe(bundle, probing.DISGUISED).values()), {"errno 1"})

    def test_exec_whichever_library_started_the_container(self):
        name, choices = self.runtime.name, switch.choices()
        bundle = self.bundle(mkdir_fails(errno.EMLINK), *drop_in.WAITING)
        for starter in choices:
            with contextlib.ExitStack() as cleanup:
                with choices[starter]():
                    cleanup.enter_context(drop_in.running(self.runtime, bundle, name))
                for execer in choices:
                    with self.subTest(starter=starter, execer=execer), choices[execer]():
                        result = self.control("exec", name, "mkdir", "/tmp/new")
                        self.assertIn("Too many links", result.stderr)

    def test_it_starts_the_hard_cases_that_libseccomp_starts(self):
        cases = sorted((harness.CORPUS / "cases/drop-in").glob("*.json"))
        if not cases:
            self.skipTest(f"there is no corpus at {harness.CORPUS}")
        for case in cases:
            seccomp = json.loads(case.read_text())
            if seccomp["defaultAction"] != "SCMP_ACT_ALLOW":
                named = {name for each in seccomp["syscalls"] for name in each["names"]}
                others = set(probing.NAMES[probing.NATIVE].values()) - named
                seccomp["syscalls"].append(rule(" ".join(sorted(others)), "ALLOW"))
            for library, choice in switch.choices().items():
                with self.subTest(case=case.name, library=library), choice():
                    result = self.start(self.bundle(seccomp, "sh", "-c", "echo up"))
                    self.assertEqual(result.stdout, "up\n", result.stderr)

    def test_a_listener_answers_a_notification(self):
        path = self.dir / "agent"
        agent = listener.listen(self, path, errno.EMLINK)
        notify = rule("mkdir mkdirat", "NOTIFY")
        seccomp = profile("ALLOW", notify, listenerPath=str(path), listenerMetadata="hello")
        with switch.on():
            result = self.start(self.bundle(seccomp, "mkdir", "/tmp/new"))
        self.assertIn("Too many links", result.stderr)
        state, number, _ = agent.result()
        self.assertEqual((state["metadata"], state["state"]["id"]), ("hello", self.runtime.name))
        self.assertIn(probing.NAMES[probing.NATIVE][number], notify["names"])

    def compare(self, seccomp):
        listed = {f"SCMP_ARCH_{probing.NATIVE.upper()}", *seccomp["architectures"]}
        seccomp = {**seccomp, "architectures": sorted(listed)}
        bundle, calls = self.bundle(seccomp, "probe"), self.calls_for(seccomp)
        stock = self.probe(bundle, calls)
        with switch.on():
            ours = self.probe(bundle, calls)
        self.assert_explained(stock, ours, self.explainer(seccomp, self.known_numbers(seccomp)))


class Crun(UnderTheDropIn, RuntimeCase):
    explainer = staticmethod(explain_crun)


class Runc(UnderTheDropIn, RuntimeCase):
    explainer = staticmethod(explain_runc)


if __name__ == "__main__":
    try:
        directory = bundles.enter_private_mounts()
        RuntimeCase.root = root = bundles.make_root(directory / "root")
        switch = drop_in.Switch()
        Crun.runtime = bundles.Runtime(os.environ.get("CRUN", "crun"), directory, root)
        Runc.runtime = bundles.Runtime(os.environ.get("RUNC", "runc"), directory, root)
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    harness.main()
