"""Raw output, as it is, in a real bubblewrap."""

import subprocess

import bundles
import probing
from harness import EXAMPLE, SCBPF, Case, main, skip_suite


class Bubblewrap(Case):
    def sandbox(self, profile, *command):
        self.scbpf("compile", profile, "-o", "filter.bpf")
        redirect = ["sh", "-c", 'exec "$@" 3< "$0"', self.dir / "filter.bpf"]
        return [*redirect, *self.bwrap, "--seccomp", "3", *command]

    def test_the_example_profile_is_enforced(self):
        script = "echo written > /tmp/file; cat /tmp/file; mkdir /tmp/new"
        command = self.sandbox(EXAMPLE, "/bin/sh", "-c", script)
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual(result.stdout, "written\n")
        self.assertIn("Read-only file system", result.stderr)

    def test_the_probe_gets_the_answers_of_scbpf_run(self):
        path = self.write("profile.json", probing.VARIED)
        calls = probing.broad_calls(probing.VARIED, probing.usable_abis([bundles.PROBE]))
        answers = probing.ask(self.sandbox(path, "/bin/probe"), calls)
        self.assertEqual(answers[probing.call("mkdirat")], "errno 30")
        expected = probing.ask([*SCBPF, "run", path, "--", bundles.PROBE], calls)
        self.assertEqual([call for call in calls if answers[call] != expected[call]], [])


if __name__ == "__main__":
    try:
        root = bundles.make_root(bundles.scratch_directory())
        Bubblewrap.bwrap = ["bwrap", "--unshare-all", "--ro-bind", root, "/", "--tmpfs", "/tmp"]
        Bubblewrap.bwrap += ["--setenv", "PATH", "/bin"]
        bundles.output_of(*Bubblewrap.bwrap, "/bin/true")
    except bundles.Unavailable as reason:
        skip_suite(f"containers cannot start: {reason}")
    main()
