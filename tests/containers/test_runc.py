"""A real, unmodified runc against --enosys. RUNC names another binary to test."""

import errno
import json
import os

import probing
from bundles import PROBE
from harness import SCBPF, profile, rule
from runtime_case import ENOSYS, Comparisons, RuntimeCase, explain_runc, main


class Runc(Comparisons, RuntimeCase):
    init_environment = {}  # runc starts its init afresh, without LD_LIBRARY_PATH

    def test_the_annotation_is_ignored(self):
        seccomp = profile("ALLOW", rule("mkdir mkdirat", "ERRNO", errnoRet=errno.ENOSPC))
        config = self.bundle(seccomp, "mkdir", "/tmp/new") / "config.json"
        self.scbpf("annotate", config)
        changed = json.loads(config.read_text())
        changed["linux"]["seccomp"]["syscalls"][0]["errnoRet"] = errno.EMLINK
        self.assertIn("Too many links", self.start(self.write(config, changed).parent).stderr)

    def compare(self, seccomp):
        # As Docker and Podman do. Before 1.2, runc gives ENOSYS only on the ABIs that are listed.
        listed = {f"SCMP_ARCH_{probing.NATIVE.upper()}", *seccomp["architectures"]}
        seccomp = {**seccomp, "architectures": sorted(listed)}
        calls = self.calls_for(seccomp)
        explain = explain_runc(seccomp, self.known_numbers(seccomp))
        stock = self.probe(self.bundle(seccomp, "probe"), calls)
        path = self.write("profile.json", seccomp)
        ours = probing.ask([*SCBPF, "run", "--enosys", path, "--", PROBE], calls)
        self.assertEqual(ours[probing.Call(probing.NATIVE, 1024)], ENOSYS)
        self.assert_explained(stock, ours, explain)


if __name__ == "__main__":
    main(os.environ.get("RUNC", "runc"))
