"""The drop-in's container benchmark runs and its arithmetic holds. No time is judged here."""

import json
import subprocess

import bench_drop_in
import probing
from harness import BUILD, Case
from runtime_case import main


class Bench(Case):
    def bench(self, jobs, *words):
        path = self.write("profile.json", probing.VARIED)
        command = [BUILD / "bin/scbpf-bench-drop-in", path, "--runs", "1", *words]
        command += [f"--job={job}" for job in jobs]
        return subprocess.check_output(command, text=True, timeout=300)

    def test_reports_each_job(self):
        jobs = ["runc run", "runc exec", "ctr run", "ctr exec", "crun run, 50 at once"]
        report = json.loads(self.bench(jobs, "--json"))
        self.assertEqual([each["job"] for each in report["jobs"]], jobs)
        self.assertRegex(
            self.bench(["crun run"]), r"\ncrun run +1( +[\d.]+){4}\n  launcher +[\d.]+ \("
        )

    def test_fractions(self):
        times = {"no filter": 10, "libseccomp": 30, "launcher": 15, "drop-in": 12}
        result = bench_drop_in.summarise("job", [{("job", case): times[case] for case in times}])
        whole, added = result["fraction_of_whole"], result["fraction_of_added"]
        self.assertEqual([each["value"] for each in whole.values()], [0.5, 0.4])
        self.assertEqual([each["value"] for each in added.values()], [0.25, 0.1])


if __name__ == "__main__":
    main("crun")
