"""The benchmark runs and its chart draws. No time is judged here."""

import json
import subprocess
import sys
import xml.etree.ElementTree as xml

import harness
from harness import BUILD, EXAMPLE, SOURCE


def run(script, *words):
    command = [sys.executable, "-B", SOURCE / "tests/bench" / script, *words]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


class Bench(harness.Case):
    def test_every_contender_reports_and_is_drawn(self):
        results = self.dir / "results.json"
        more = ("--entries", "4", "--large", "2", "--corpus", EXAMPLE.parent, "--json", results)
        self.assertIn(
            "hit from JSON", run("bench.py", EXAMPLE, "--build", BUILD, "--runs", "1", *more)
        )
        report = json.loads(results.read_text())
        self.assertEqual(
            {row["section"] for row in report["rows"]},
            {
                *"compile load personality start heap drop-in scale crowd".split(),
                "large heap",
                EXAMPLE.name,
            },
        )
        self.assertEqual(
            report["instructions"]["scbpf"], self.json("compile", EXAMPLE)["instructions"]
        )
        self.assertIn("scbpf, hit", "".join(xml.fromstring(run("chart.py", results)).itertext()))

    def test_the_engines_are_compared(self):
        results = self.dir / "results.json"
        more = ("--shapes", "2", "--runs", "1", "--json", results)
        self.assertIn("of 2 shapes", run("engines.py", EXAMPLE, "--build", BUILD, *more))
        rows = json.loads(results.read_text())
        self.assertEqual([row["name"] for row in rows], [EXAMPLE.name, "shape 0", "shape 1"])
        self.assertEqual(rows[0]["outcomes"], {"checked": "compiled", "libseccomp": "compiled"})

    def test_the_commands_are_measured(self):
        results = self.dir / "results.json"
        run("commands.py", EXAMPLE, EXAMPLE, "--build", BUILD, "--runs", "1", "--json", results)
        rows = json.loads(results.read_text())
        self.assertEqual(list(rows), ["check", "check --for", "audit", "explain", "diff", "disasm"])
        self.assertTrue(all(row["ms"] > 0 and row["MiB"] > 0 for row in rows.values()))

    def test_tracing_is_measured(self):
        results = self.dir / "results.json"
        run("tracing.py", "--build", BUILD, "--runs", "1", "--calls", "10", "--json", results)
        peers = {row["name"]: row["peer"] for row in json.loads(results.read_text())}
        self.assertEqual((peers["record"], peers["run --denials"]), ("strace -f", "run"))

    def test_a_repository_is_measured(self):
        results = self.dir / "results.json"
        more = ("--counts", "2", "4", "--runs", "1", "--json", results)
        run("repository.py", EXAMPLE, "--build", BUILD, *more)
        rows = json.loads(results.read_text())
        self.assertEqual(list(rows["check, YAML"]), ["2", "4"])
        self.assertTrue(all(ms > 0 for row in rows.values() for ms in row.values()))


harness.main()
