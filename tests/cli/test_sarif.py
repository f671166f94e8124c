"""check and audit with --format sarif, and the guide's step for a pipeline."""

import json
import os
import re
import subprocess
import textwrap
from pathlib import Path
from urllib.parse import unquote_to_bytes

import harness
from harness import SCBPF, SOURCE, profile, rule

VALIDATOR = os.environ.get("SCBPF_SARIF_VALIDATOR")
TYPO = profile("ALLOW", rule("opneat", "TRAP"))
CHMOD = profile("ALLOW", rule("chmod", "ERRNO"))
BASE = """\
kind: SeccompProfile
metadata: {name: base}
spec:
  defaultAction: SCMP_ACT_ERRNO
  syscalls:
    - {action: SCMP_ACT_ALLOW, names: [réad, opneat]}
"""
CHILD = """\
kind: SeccompProfile
metadata: {name: child}
spec: {defaultAction: SCMP_ACT_ERRNO, baseProfileName: base}
"""
ODD_FILE = "a b#c%41:é\udcff.json"
ODD_KEY = "{0} [here](x)"


def place(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], *physical["region"].values()


class Sarif(harness.Case):
    def log(self, command, *words, status=0):
        return self.scbpf(command, "--format", "sarif", *words, status=status).stdout

    def run_of(self, *words, status=0):
        (run,) = json.loads(self.log(*words, status=status))["runs"]
        return run

    def test_it_has_what_json_has(self):
        self.write("typo.json", TYPO)
        self.write("broken.json", "{\n  ,")
        run = self.run_of("check", ".", status=1)
        files = self.json("check", ".", status=1)["files"]
        found = [(file["file"], each) for file in files for each in file["diagnostics"]]
        self.assertEqual([each["code"] for _, each in found], ["not-json", "unknown-syscall"])
        for result, (file, each) in zip(run["results"], found, strict=True):
            self.assertEqual((result["ruleId"], result["level"]), (each["code"], each["severity"]))
            self.assertEqual(place(result), (Path(file).name, each["line"], each["column"]))
            self.assertEqual(result["message"]["text"], f"{each['message']}\nFix: {each['remedy']}")
            self.assertEqual(
                run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], each["code"]
            )
        self.assertEqual(
            run["tool"]["driver"]["rules"][1]["shortDescription"]["text"], "No ABI has this name"
        )

    def test_statuses_and_waivers_are_those_of_text(self):
        self.write("p.json", TYPO)
        self.assertEqual(len(self.run_of("check", "p.json", "--strict", status=1)["results"]), 1)
        accepted = ("--strict", "--accept", "unknown-syscall:opneat")
        self.assertEqual(self.run_of("check", "p.json", *accepted)["results"], [])
        self.assertEqual(self.json("check", "p.json", "--format=json")["warnings"], 1)
        for misuse in ("--format=xml",), ("--format=sarif", "--json"):
            self.assertEqual(self.scbpf("check", "p.json", *misuse, status=2).stdout, "")

    def test_notes_are_for_those_who_ask(self):
        self.write("p.json", CHMOD)
        for more, levels in ((), {"warning"}), (("-v",), {"warning", "note"}):
            results = self.run_of("audit", "p.json", "--arch=amd64", *more, status=1)["results"]
            self.assertEqual({result["level"] for result in results}, levels)

    def test_a_rule_of_a_base_is_placed_there_in_characters(self):
        self.write("base.yaml", BASE)
        run = self.run_of("check", self.write("child.yaml", CHILD), "--base", "base.yaml")
        self.assertEqual(run["columnKind"], "unicodeCodePoints")
        self.assertIn(("base.yaml", 6, 46), map(place, run["results"]))
        self.assertRegex(run["results"][0]["message"]["text"], "^in child: ")

    def test_text_stays_text(self):
        path = self.write(ODD_FILE, profile("ALLOW", **{ODD_KEY: 1}))
        for operand, opening in (ODD_FILE, b""), (path, b"file://"):
            (result,) = self.run_of("check", operand)["results"]
            self.assertRegex(place(result)[0], r"^(file:)?[\w/.%-]+$")
            self.assertEqual(unquote_to_bytes(place(result)[0]), opening + os.fsencode(operand))
            self.assertIn(r"{{0}} \[here\](x)", result["message"]["text"])

    def test_what_cannot_be_read_makes_the_run_unsuccessful(self):
        self.write("p.json", TYPO)
        self.assertTrue(self.run_of("check", "p.json")["invocations"][0]["executionSuccessful"])
        (invocation,) = self.run_of("check", "p.json", "absent", status=1)["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertIn("absent", invocation["toolExecutionNotifications"][0]["message"]["text"])

    def follow_the_guide(self):
        guide = (SOURCE / "docs/writing-profiles.md").read_text()
        script = textwrap.dedent(re.search(r"^- run: \|\n((?:    .*\n)+)", guide, re.M)[1])
        command = ["bash", "-ec", f'scbpf() {{ {" ".join(SCBPF)} "$@"; }}\n{script}']
        status = subprocess.run(command, cwd=self.dir, capture_output=True).returncode
        runs = [json.loads(log.read_text())["runs"][0] for log in self.dir.glob("sarif/*.sarif")]
        self.assertEqual(len({run["automationDetails"]["id"] for run in runs}), 2)
        return status, {result["ruleId"] for run in runs for result in run["results"]}

    def test_the_guides_step_fails_closed(self):
        self.assertEqual(self.follow_the_guide(), (1, set()))
        (self.dir / "profiles").mkdir()
        self.assertEqual(self.follow_the_guide(), (1, set()))
        self.write("profiles/good.json", profile("ALLOW", rule("syslog", "ERRNO")))
        self.assertEqual(self.follow_the_guide(), (0, set()))
        for content, code in [
            (profile("ALLOW", rule("syslog opneat", "ERRNO")), "unknown-syscall"),
            (profile("ALLOW", rule("fchmodat", "ERRNO")), "sibling-call"),
            ('{"defaultAction": ', "not-json"),
        ]:
            self.write("profiles/bad.json", content)
            self.assertEqual(self.follow_the_guide(), (1, {code}))

    def objections(self, log):
        """The validator's errors and warnings. Only its notes would go to the network."""
        path = self.write("log.sarif", log)
        command = [VALIDATOR, "validate", path, "--level", "Error;Warning"]
        environment = os.environ | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        said = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
        self.assertIn("1 files scanned", said)
        return set(re.findall(r": (?:error|warning) (\w+):", said))

    def test_a_validator_accepts_it(self):
        if not VALIDATOR:
            self.skipTest("SCBPF_SARIF_VALIDATOR is not set")
        self.write(f"profiles/{ODD_FILE}", profile("ALLOW", **{ODD_KEY: 1}))
        self.write("profiles/all.yaml", f"{BASE}---\n{CHILD}")
        self.write("profiles/broken.json", '{"defaultAction": ')
        chmod = self.write("profiles/chmod.json", CHMOD)
        self.scbpf("compile", chmod, "-o", "raw.bpf")
        # The validator says nothing of a log that it cannot load, so this warning must be there.
        no_home_page = {"SARIF2005"}
        for words in [
            ("check", harness.EXAMPLE),
            ("check", "-v", "profiles", "absent"),
            ("audit", "-v", "profiles", chmod, "raw.bpf"),
        ]:
            log = self.log(*words, status=None)
            self.assertEqual(self.objections(log), no_home_page, words)
        for good, bad in ('"warning"', '"dire"'), ('"startLine": 1', '"startLine": -1'):
            self.assertNotEqual(self.objections(log.replace(good, bad)), no_home_page)


harness.main()
