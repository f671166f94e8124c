"""The container benchmark runs and its arithmetic holds. No time is judged here."""

import json
import subprocess

import bench
import probing
from harness import BUILD, Case
from runtime_case import main


class Bench(Case):
    def bench(self, *words):
        path = self.write("profile.json", probing.VARIED)
        command = [BUILD / "bin/scbpf-bench-containers", path, "--runs", "2", *words]
        return subprocess.check_output(command, text=True, timeout=300)

    def test_reports_each_crun_and_case(self):
        report = json.loads(self.bench("--json", "--crun", "crun", "--crun", "crun"))
        self.assertEqual([list(crun["cases"]) for crun in report["cruns"]], [list(bench.CASES)] * 2)
        none, profile, same, annotated, again = (
            each["config_bytes"] for each in report["bundles"].values()
        )
        self.assertTrue(none < profile == same < annotated == again)
        self.assertEqual(
            report["instructions"], self.json("compile", "profile.json")["instructions"]
        )
        self.assertRegex(self.bench(), r"\n  annotated +[\d.]+  \S+ \(\S+ to \S+\) +\S+ \(")

    def test_drift_between_rounds_cancels(self):
        costs = {"no filter": 0, "profile": 8, "annotated": 2}
        rounds = [
            {("crun", case): drift + cost for case, cost in costs.items()} for drift in (5, 50, 9)
        ]
        result = bench.summarise_case(rounds, "crun", "annotated", first="crun")
        self.assertEqual(result["median_ms"], 11)
        self.assertEqual(result["fraction_of_profile"], {"value": 0.25, "low": 0.25, "high": 0.25})


if __name__ == "__main__":
    main("crun")
