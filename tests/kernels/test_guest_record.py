"""Recordings that cross from x86_64 to the arm64 kernel, and the tracer on that kernel."""

import json
import subprocess
from pathlib import Path

import harness
from guest_case import AARCH64, ARM, NUMBERS, GuestCase, skip_without_guests
from harness import profile, rule

SOURCE = Path(__file__).with_name("portable.c")
COMPILERS = {AARCH64: "aarch64-linux-gnu-gcc", ARM: "arm-linux-gnueabihf-gcc"}


class Record(GuestCase):
    def build(self, compiler, *options):
        subprocess.run([compiler, SOURCE, "-o", self.dir / compiler, *options], check=True)
        return self.dir / compiler

    def test_a_program_recorded_here_runs_there_and_the_other_way_round(self):
        here = self.build("cc")
        self.scbpf("record", "-o", "alone.json", here)
        self.scbpf("record", "-o", "all.json", "--arch", "arm64", "--arch", "arm", here)
        arm64, arm = self.build(COMPILERS[AARCH64]), self.build(COMPILERS[ARM], "-static")
        guest = self.guests["arm64"]
        guest.add_program(arm64)
        guest.add(arm, arm)
        scbpf = self.send_aarch64_program("bin/scbpf")
        alone, ported = (self.send(AARCH64, self.dir / name) for name in ("alone.json", "all.json"))
        no_socket = profile(
            "ALLOW", rule("socket", "ERRNO", errnoRet=97), architectures=["SCMP_ARCH_ARM"]
        )
        denials = f"{scbpf} run --denials {self.send(AARCH64, json.dumps(no_socket).encode())}"

        *runs, unported, back, denied, denied_on_arm = guest.run(
            f"{scbpf} run {ported} {arm64}",
            f"{scbpf} run {ported} {arm}",
            f"{self.drop_in(AARCH64, self.dir / 'all.json')} {arm64}",
            f"{scbpf} run {alone} {arm64}",
            f"cd /tmp && {scbpf} record --arch x86_64 {arm64}",
            *(f"{denials} /{abi.name}/call {NUMBERS[abi]['socket']} 1 1" for abi in COMPILERS),
        )
        for run in runs:
            self.assertEqual(run.stdout, b"done\n", run)
        self.assertNotEqual(unported.returncode, 0)
        self.assertEqual(
            self.scbpf("run", self.write("p.json", back.stdout), here).stdout, "done\n"
        )
        for run in denied, denied_on_arm:
            self.assertEqual(run.stdout, b"errno 97\n", run)
            self.assertIn(b"1  socket(1 AF_UNIX", run.stderr)


if __name__ == "__main__":
    skip_without_guests()
    harness.main()
