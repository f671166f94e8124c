"""What --for podman says, against a real Podman."""

import subprocess

import bundles
import drop_in
import harness
from reception import DENIAL, MESSAGES, MKDIR, NATIVE

CHANGES = [
    {},
    {"includes": {"minKernel": "99.0"}},
    {"excludes": {"minKernel": "2.6.0"}},
    {"includes": {"caps": ["CAP_BPF"]}},
    {"errno": "EPERM"},
    {"errno": "EINTR"},
    {"name": "acct"},
    {"name": "acct", "includes": {"arches": ["sh"]}},
    {"comment": 1},
]


class Podman(harness.Case):
    def test_it_refuses_and_ignores_what_scbpf_says(self):
        documents = [harness.profile("ALLOW", DENIAL | change) for change in CHANGES]
        both = {"architectures": [NATIVE], "archMap": [{"architecture": NATIVE}]}
        for number, document in enumerate([*documents, documents[0] | both]):
            with self.subTest(document):
                path = self.write("p.json", document)
                said = self.json("explain", path, MKDIR, "--for", "podman", status=None)
                command = podman.run_command(path, "mkdir", f"/tmp/{number}")
                ran = subprocess.run(command, input="", capture_output=True, text=True, timeout=120)
                self.assertEqual(ran.returncode > 1, "error" in said, ran.stderr)
                if "error" not in said:
                    self.assertIn(MESSAGES[said["verdict"]], ran.stderr)
                    self.assertEqual(ran.returncode == 0, said["verdict"] == "ALLOW")


try:
    directory = bundles.enter_private_mounts()
    podman = drop_in.Podman(directory, bundles.make_root(directory / "root"))
except bundles.Unavailable as reason:
    harness.skip_suite(f"containers cannot start: {reason}")
harness.main()
