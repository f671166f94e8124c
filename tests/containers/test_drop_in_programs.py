"""Other programs that link libseccomp, under the drop-in."""

import gzip
import shutil
import subprocess

import bundles
import drop_in
import harness
import probing
from runtime_case import ENOSYS, RuntimeCase, explain_crun

# systemd-nspawn divides its cgroup and asks for that of process 1, so it gets its own as the root.
# Unless it is told to use cgroup2, it also leaves groups in the machine's older hierarchy.
IN_NEW_CGROUP = """
    export SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1
    group=$(mktemp -d /sys/fs/cgroup/scbpf-XXXXXX)
    trap 'find "$group" -depth -type d -delete' EXIT
    sh -ec 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$group" \\
        unshare --cgroup --pid --fork --mount-proc \\
        sh -ec 'mount --bind "$0" /sys/fs/cgroup; exec "$@"' "$group" "$0" "$@"
"""


class Programs(RuntimeCase):
    def need(self, program):
        if not shutil.which(program):
            self.skipTest(f"{program} is not installed")

    def answers(self, command, calls):
        stock = probing.ask(command, calls)
        with switch.on():
            return stock, probing.ask(command, calls)

    def traced(self, *command):
        """Its output under the drop-in, where it must load a filter and succeed."""
        self.need("strace")
        log = self.dir / "trace"
        strace = ["strace", "-f", "-qq", "-o", log, "-e", "trace=seccomp,prctl"]
        with switch.on():
            output = bundles.output_of(*strace, *command, cwd=self.dir, stdin=subprocess.DEVNULL)
        self.assertRegex(log.read_text(), r"MODE_FILTER, .*\{len=\d\d+, ")
        return output

    def test_podman(self):
        self.need("podman")
        podman = drop_in.Podman(directory, self.root)
        # Its own default, less what depends on capabilities: enough to tell why answers differ.
        own = bundles.resolve("/usr/share/containers/seccomp.json")
        # crun waits under the filter to be started.
        rules = [*probing.VARIED["syscalls"], harness.rule("select pselect6", "ALLOW")]
        varied = probing.VARIED | {"syscalls": rules}
        for seccomp, path in (own, None), (varied, self.write("varied", varied)):
            with self.subTest(path):
                answers = self.answers(podman.run_command(path, "probe"), self.calls_for(seccomp))
                self.assert_explained(*answers, explain_crun(seccomp, self.known_numbers(seccomp)))

    def test_systemd_nspawn(self):
        self.need("systemd-nspawn")
        root = bundles.make_root(directory / "machine")
        for name in ("etc", "usr"):
            (root / name).mkdir()
        bundles.mount("-t", "tmpfs", "tmpfs", "/run")
        command = ["sh", "-ec", IN_NEW_CGROUP, "systemd-nspawn"]
        command += ["--quiet", "--register=no", "--keep-unit", "--console=pipe"]
        command += ["--private-network", "--link-journal=no", "--directory", root, "/bin/probe"]
        stock, ours = self.answers(command, self.calls_for({"syscalls": []}))
        names = {"syscalls": [{"names": list(probing.NUMBERS[abi])} for abi in probing.FAMILY]}
        known = self.known_numbers(names)

        def explain(call, stock, ours):
            is_new = call.name and call.number not in known[call.abi]
            if is_new and stock == ENOSYS and ours in ("pass", "errno 1"):
                return "libseccomp lacks the name, so systemd drops its rule"
            return None

        self.assert_explained(stock, ours, explain)

    def test_man(self):
        self.need("man")
        page = self.write("page.1.gz", gzip.compress(b".TH PAGE 1\n.SH NAME\npage \\- sandboxed\n"))
        self.assertIn("sandboxed", self.traced("man", "--local-file", page))

    def test_apt(self):
        helper = "/usr/lib/apt/apt-helper"
        self.need(helper)
        source, copy = self.write("source", "sandboxed"), self.dir / "copy"
        sandbox = ("-o", "APT::Sandbox::Seccomp=true", "-o", "APT::Sandbox::User=root")
        self.traced(helper, *sandbox, "download-file", f"copy:{source}", copy)
        self.assertEqual(copy.read_text(), "sandboxed")


if __name__ == "__main__":
    try:
        directory = bundles.enter_private_mounts()
        RuntimeCase.root = bundles.make_root(directory / "root")
        switch = drop_in.Switch()
        RuntimeCase.runtime = bundles.Runtime("crun", directory, RuntimeCase.root)
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    harness.main()
