"""After a hit, run parses nothing: it works in a build whose parsers only exit."""

import base64
import gzip
import os
import subprocess

import harness
from harness import profile, rule

PARSED = 99


class Hit(harness.Case):
    def run_without_parsers(self, *store):
        command = [os.environ["SCBPF_NO_PARSERS"], "run", *store, "p.json", "true"]
        return subprocess.run(command, capture_output=True, text=True, cwd=self.dir, timeout=120)

    def test_run_parses_only_on_a_miss(self):
        self.write("p.json", profile("ALLOW", rule("opneat", "ERRNO")))
        self.assertEqual(self.run_without_parsers("--cache-dir", "cache").returncode, PARSED)
        miss = self.scbpf("run", "--cache-dir", "cache", "p.json", "true")
        self.assertIn("p.json:6:9: warning", miss.stderr)
        hit = self.run_without_parsers("--cache-dir", "cache")
        self.assertEqual((hit.returncode, hit.stderr), (0, miss.stderr))

    def test_a_warmed_secret_gives_positions_in_the_nodes_file(self):
        text = self.write("p.json", profile("ALLOW", rule("opneat", "ERRNO"))).read_bytes()
        self.write("p.yaml", b"data:\n  p: " + base64.b64encode(gzip.compress(text)))
        self.scbpf("warm", "p.yaml", "--system-dir", "store")
        hit = self.run_without_parsers("--system-dir", "store")
        self.assertEqual(hit.returncode, 0)
        self.assertRegex(hit.stderr, r"p\.json:6:9: warning: .*opneat")


harness.main()
