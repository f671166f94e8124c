"""An annotated bundle in a real, unmodified crun. CRUN names another binary to test."""

import base64
import errno
import json
import os
import subprocess

import listener
import probing
from bundles import ANNOTATION
from harness import profile, rule
from runtime_case import Comparisons, RuntimeCase, explain_crun, main

FAIL_UNKNOWN = "run.oci.seccomp_fail_unknown_syscall"


def mkdir_fails(number, *rules, **more):
    return profile("ALLOW", rule("mkdir mkdirat", "ERRNO", errnoRet=number), *rules, **more)


class Crun(Comparisons, RuntimeCase):
    def annotated(self, seccomp, *command, **more):
        bundle = self.bundle(seccomp, *command, **more)
        self.scbpf("annotate", bundle)
        return bundle

    def change_profile(self, bundle, seccomp):
        config = json.loads((bundle / "config.json").read_text())
        config["linux"]["seccomp"] = seccomp
        self.write(bundle / "config.json", config)

    def assert_stale(self, bundle, expected):
        for command, *call in ["check"], ["audit"], ["explain", "mkdirat"]:
            said = self.scbpf(command, bundle / "config.json", *call, status=None).stderr
            self.assertEqual("[stale-annotation]" in said, expected, said)

    def test_the_annotation_wins_until_it_is_renewed_or_removed(self):
        bundle = self.annotated(mkdir_fails(errno.ENOSPC), "mkdir", "/tmp/new")
        self.assertIn("No space left", self.start(bundle).stderr)
        self.change_profile(bundle, mkdir_fails(errno.EMLINK))
        self.assertIn("No space left", self.start(bundle).stderr)
        self.scbpf("annotate", "--check", bundle, status=1)
        self.assert_stale(bundle, True)
        self.scbpf("annotate", bundle)
        self.assert_stale(bundle, False)
        self.assertIn("Too many links", self.start(bundle).stderr)
        # A new rule, because crun's own cache does not tell errnos apart.
        self.change_profile(bundle, mkdir_fails(errno.EDQUOT, rule("rename", "LOG")))
        self.assert_stale(bundle, True)
        self.scbpf("annotate", "--remove", bundle)
        self.assert_stale(bundle, False)
        self.assertIn("quota exceeded", self.start(bundle).stderr)

    def test_exec_gets_the_annotated_program(self):
        bundle = self.annotated(mkdir_fails(errno.ENOSPC), "sh", "-c", "echo up; cat")
        self.change_profile(bundle, mkdir_fails(errno.EMLINK))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(self.runtime.run_command(bundle), **pipes) as container:
            self.assertEqual(container.stdout.readline(), b"up\n")
            annotation = json.loads((bundle / "config.json").read_text())["annotations"][ANNOTATION]
            saved = (self.runtime.state / self.runtime.name / "seccomp.bpf").read_bytes()
            self.assertEqual(saved, base64.b64decode(annotation))
            self.scbpf("annotate", bundle)
            result = self.control("exec", self.runtime.name, "mkdir", "/tmp/new")
        self.assertIn("No space left", result.stderr)

    def test_cruns_own_cache_is_neither_read_nor_written(self):
        def cached():
            return set(self.runtime.state.glob(".cache/seccomp/*"))

        before = cached()
        bundle = self.annotated(mkdir_fails(errno.ENOSPC), "mkdir", "/tmp/new")
        unseen = mkdir_fails(errno.EMLINK, rule("rmdir", "LOG"))
        self.change_profile(bundle, unseen)
        self.assertIn("No space left", self.start(bundle).stderr)
        self.assertEqual(cached(), before)
        annotated = (bundle / "config.json").read_text()
        self.start(self.bundle(unseen, "true"))
        if cached() == before:
            self.skipTest("this crun has no cache")
        self.write(bundle / "config.json", annotated)
        self.assertIn("No space left", self.start(bundle).stderr)

    def test_flags_still_come_from_the_profile(self):
        flags = ["SECCOMP_FILTER_FLAG_LOG", "SECCOMP_FILTER_FLAG_TSYNC"]
        bundle = self.annotated(mkdir_fails(errno.ENOSPC), "mkdir", "/tmp/new")
        self.change_profile(bundle, mkdir_fails(errno.ENOSPC, flags=flags))
        self.scbpf("annotate", "--check", bundle)
        self.assertIn("No space left", self.start(bundle).stderr)
        self.change_profile(bundle, mkdir_fails(errno.ENOSPC, flags=["NO_SUCH_FLAG"]))
        self.assertRegex(self.start(bundle).stderr, "unknown seccomp option `?NO_SUCH_FLAG")

    def test_a_listener_answers_a_notification(self):
        path = self.dir / "agent"
        agent = listener.listen(self, path, errno.EMLINK)
        notify = rule("mkdir mkdirat", "NOTIFY")
        seccomp = profile("ALLOW", notify, listenerPath=str(path), listenerMetadata="hello")
        result = self.start(self.annotated(seccomp, "mkdir", "/tmp/new"))
        if "NEW_LISTENER" in result.stderr and "is not supported" in result.stderr:
            self.skipTest("this crun was built without listeners")
        self.assertIn("Too many links", result.stderr)
        state, number, _ = agent.result()
        self.assertEqual((state["metadata"], state["state"]["id"]), ("hello", self.runtime.name))
        self.assertIn(probing.NAMES[probing.NATIVE][number], notify["names"])

    def test_notify_without_a_listener_fails_the_call_either_way(self):
        seccomp = profile("ALLOW", rule("mkdir mkdirat", "NOTIFY"))
        for make in (self.bundle, self.annotated):
            self.assertIn("not implemented", self.start(make(seccomp, "mkdir", "/tmp/new")).stderr)

    def test_annotate_takes_over_the_check_for_unknown_syscalls(self):
        misspelt = mkdir_fails(errno.ENOSPC, rule("mkdri", "KILL"))
        bundle = self.bundle(misspelt, "true", annotations={FAIL_UNKNOWN: "1"})
        self.assertIn("invalid seccomp syscall", self.start(bundle).stderr)
        self.assertIn(FAIL_UNKNOWN, self.scbpf("annotate", bundle, status=1).stderr)
        # The reason: once there is an annotation, crun no longer looks.
        bundle = self.annotated(mkdir_fails(errno.ENOSPC), "true", annotations={FAIL_UNKNOWN: "1"})
        self.change_profile(bundle, misspelt)
        self.assertEqual(self.start(bundle).returncode, 0)

    def test_an_errno_on_allow_is_only_a_warning_once_annotated(self):
        bundle = self.bundle(profile("LOG", rule(probing.BASICS, "ALLOW", errnoRet=5)), "true")
        self.assertIn("errno value specified", self.start(bundle).stderr)
        self.scbpf("annotate", "--strict", bundle, status=1)
        self.assertIn("errno-ignored", self.scbpf("annotate", bundle).stderr)
        self.assertEqual(self.start(bundle).returncode, 0)

    def test_overlapping_rules_keep_the_denial(self):
        seccomp = profile(
            "ALLOW",
            rule("flock", "LOG", (0, "EQ", 1)),
            rule("flock", "ERRNO", (1, "EQ", 2), errnoRet=11),
            rule("fchmod", "LOG", (1, "EQ", 2)),
            rule("fchmod", "ERRNO", (0, "EQ", 1), errnoRet=11),
        )
        calls = [probing.call("flock", 1, 2), probing.call("fchmod", 1, 2)]
        # libseccomp 2.5 and 2.6 let the second through.
        answers = self.probe(self.annotated(seccomp, "probe"), calls)
        self.assertEqual(set(answers.values()), {"errno 11"})

    def compare(self, seccomp):
        calls = self.calls_for(seccomp)
        explain = explain_crun(seccomp, self.known_numbers(seccomp))
        stock = self.probe(self.bundle(seccomp, "probe"), calls)
        self.assert_explained(stock, self.probe(self.annotated(seccomp, "probe"), calls), explain)


if __name__ == "__main__":
    main(os.environ.get("CRUN", "crun"))
