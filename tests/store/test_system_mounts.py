"""A hit in a node image: on a read-only mount, on overlayfs, and for an unprivileged user."""

import json
import os
import shutil
import subprocess
import unittest

from harness import BUILD, SCBPF, main
from shards import TEMPLATE, UNSHARE, StoreCase, stamps


class Mounts(StoreCase):
    def setUp(self):
        super().setUp()
        self.warm(TEMPLATE)
        self.before = stamps(self.system)
        (self.dir / "node").mkdir()

    def assert_quiet_hit(self, output):
        result = json.loads(output)
        self.assertEqual(result["source"], "system")
        self.assertNotIn("cache-trouble", [each["code"] for each in result["diagnostics"]])
        self.assertEqual(stamps(self.system), self.before)
        self.assertFalse(self.cache.exists())

    def hit_after(self, mounting, afterwards="true"):
        """Runs the three steps in a private mount namespace."""
        script = f'{{ {mounting}; }} || exit 77; "$@" && {afterwards}'
        command = [*SCBPF, "compile", "--json", TEMPLATE, "--system-dir=node", "--cache-dir=cache"]
        if subprocess.run([*UNSHARE, "true"]).returncode:
            self.skipTest("mount namespaces are not available")
        result = subprocess.run(
            [*UNSHARE, "sh", "-c", script, "sh", *command],
            cwd=self.dir,
            capture_output=True,
            text=True,
            timeout=120,
        )
        if result.returncode == 77:
            self.skipTest(result.stderr)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assert_quiet_hit(result.stdout)

    def test_read_only_mount(self):
        self.hit_after("mount --bind -o ro system node", "! test -w node")

    def test_overlayfs_copies_nothing_up(self):
        self.hit_after(
            "mkdir top && mount -t tmpfs none top && mkdir top/upper top/work && "
            "mount -t overlay -o lowerdir=system,upperdir=top/upper,workdir=top/work none node",
            "find top/upper > copied",
        )
        self.assertEqual((self.dir / "copied").read_text(), "top/upper\n")

    @unittest.skipUnless(os.geteuid() == 0, "changing user needs root")
    def test_unprivileged_user(self):
        # The build directory may be closed to other users.
        self.dir.chmod(0o755)
        for path in [SCBPF[-1], *BUILD.glob("lib/libscbpf.so.?")]:
            shutil.copy(path, self.dir)
        output = subprocess.check_output(
            ["./scbpf", "compile", "--json", "-", "--system-dir=system", "--cache-dir=cache"],
            input=TEMPLATE.read_bytes(),
            env={**os.environ, "LD_LIBRARY_PATH": f".:{os.environ.get('LD_LIBRARY_PATH', '.')}"},
            cwd=self.dir,
            user=4242,
            group=4242,
            extra_groups=[],
        )
        self.assert_quiet_hit(output)


if __name__ == "__main__":
    main()
