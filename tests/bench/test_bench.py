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
        more = ("--entries", "4", "--corpus", EXAMPLE.parent, "--json", results)
        self.assertIn(
            "hit from JSON", run("bench.py", EXAMPLE, "--build", BUILD, "--runs", "1", *more)
        )
        report = json.loads(results.read_text())
        self.assertEqual(
            {row["section"] for row in report["rows"]},
            {"compile", "load", "personality", "start", "heap", "scale", "crowd", EXAMPLE.name},
        )
        self.assertEqual(
            report["instructions"]["scbpf"], self.json("compile", EXAMPLE)["instructions"]
        )
        self.assertIn("scbpf, hit", "".join(xml.fromstring(run("chart.py", results)).itertext()))


harness.main()
