"""A store warmed here is served on aarch64.

SCBPF_AARCH64_READER is the command line of an aarch64 scbpf, such as "qemu-aarch64 bin/scbpf".
"""

import json
import os
import shlex
import subprocess

from harness import main, skip_suite
from shards import TEMPLATE, StoreCase, contents

READER = shlex.split(os.environ.get("SCBPF_AARCH64_READER", ""))
TARGETS = ["--engine=checked", "--engine=direct"]


def on_node(*words):
    return subprocess.check_output([*READER, *map(str, words)], text=True, timeout=120)


class CrossStore(StoreCase):
    def setUp(self):
        super().setUp()
        self.warm(TEMPLATE, "--arch=aarch64", "--kernel=6.12", *TARGETS)

    def assert_served(self, engine):
        for path in (TEMPLATE, self.write("respelled.json", f" {TEMPLATE.read_text()}")):
            words = ["compile", path, "--engine", engine, "--system-dir", self.system]
            result = json.loads(on_node(*words, "--json"))
            self.assertEqual((result["arch"], result["source"]), ("aarch64", "system"))
            output = ["--format=base64", "--output=-"]
            self.assertEqual(on_node(*words, *output), on_node(*words, *output, "--no-cache"))

    def need_the_same_libseccomp(self):
        on_node("compile", TEMPLATE, "--cache-dir", self.cache)
        theirs = self.items(self.cache)[0]["libseccomp"]
        if theirs not in [item["libseccomp"] for item in self.items(self.system)]:
            self.skipTest(f"the reader has another libseccomp, {theirs}")

    def test_engine_direct_is_served(self):
        self.assert_served("direct")

    def test_engine_checked_is_served(self):
        self.need_the_same_libseccomp()
        self.assert_served("checked")

    def test_both_machines_write_the_same_bytes(self):
        self.need_the_same_libseccomp()
        on_node("warm", TEMPLATE, *TARGETS, "--system-dir", self.dir / "native")
        self.assertTrue(contents(self.dir / "native") == contents(self.system))


if __name__ == "__main__":
    if not READER:
        skip_suite("SCBPF_AARCH64_READER is not set")
    main()
