"""scbpf fix over the real profiles, whose results then start under unmodified crun and runc."""

import concurrent.futures
import json
import subprocess

import bundles
import harness
from harness import CORPUS

MENDED = {
    *"wide-argument ignored-bits runtime-looser overlap cannot-start startup-call".split(),
    *"rare-call missing-successor no-fallback".split(),
}
NATIVE = ("--for", "crun,runc")


class Corpus(harness.Case):
    def findings(self, path):
        results = [self.json(each, *NATIVE, path, status=None) for each in ("check", "audit")]
        return {
            (each["code"], name)
            for result in results
            for each in result["files"][0]["diagnostics"]
            for name in each["syscalls"]
            if each["severity"] != "note"
        }

    def flat(self, path):
        return self.json("flatten", path)["profile"]

    def starts(self, runtime, path, no_new_privs):
        config = bundles.configuration(ROOT, ["true"], self.flat(path))
        config["process"]["noNewPrivileges"] = no_new_privs
        bundle = bundles.write_bundle(self.dir / "bundle", config)
        try:
            result = subprocess.run(
                runtime.run_command(bundle), input=b"", capture_output=True, timeout=10
            )
            return result.returncode == 0
        except subprocess.TimeoutExpired:
            return False
        finally:
            command = runtime.command("delete", "--force", runtime.name)
            subprocess.run(command, capture_output=True, timeout=120)

    def fix(self, source):
        """The result, unless the source is not valid or needed nothing."""
        fixed = self.dir / source.name
        result = self.scbpf("fix", "--json", source, "-o", fixed, status=None)
        if result.returncode:
            self.scbpf("check", source, status=1)
            return None
        remarks = json.loads(result.stdout)["remarks"]
        lacking = {name for r in remarks if "lacks" in r["message"] for name in r["syscalls"]}
        rules = self.flat(source)["syscalls"]
        denied = {name for r in rules if "ALLOW" not in r["action"] for name in r["names"]}
        if any("open" in r["names"] and r.get("args") for r in rules):
            denied.add("openat2")  # which would get round those conditions
        left = self.findings(fixed)
        for code, name in left:
            self.assertTrue(code not in MENDED or name in denied | lacking, (source, code, name))
        if all(each["message"].startswith(("left", "this machine")) for each in remarks):
            return None
        self.assertEqual(left - self.findings(source), set(), source)
        self.assertEqual(self.scbpf("fix", fixed).stdout, fixed.read_text(), source)
        for each in self.json("diff", source, fixed, status=None)["differences"]:
            self.assertFalse(each["syscall"] in denied and each["b"] == "ALLOW", (source, each))
        return fixed

    def test_each_result_is_clean_and_starts_where_its_source_did(self):
        sources = sorted([*CORPUS.glob("profiles/*.json"), *CORPUS.glob("cases/port/*.json")])
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            results = dict(zip(sources, pool.map(self.fix, sources), strict=True))
        changed = {source: fixed for source, fixed in results.items() if fixed}
        self.assertGreater(len(changed), 20)
        for source, fixed in changed.items():
            # Without no_new_privs a runtime makes more calls under the filter.
            for runtime in RUNTIMES:
                for no_new_privs in False, True:
                    if self.starts(runtime, fixed, no_new_privs):
                        break
                    started = self.starts(runtime, source, no_new_privs)
                    print(f"{source.name} does not start under {runtime.path}, {no_new_privs=}")
                    self.assertFalse(started, source)


if not (CORPUS / "profiles").exists():
    harness.skip_suite(f"there is no corpus at {CORPUS}")
try:
    directory = bundles.enter_private_mounts()
    ROOT = bundles.make_root(directory / "root")
    RUNTIMES = [bundles.Runtime(program, directory, ROOT) for program in ("crun", "runc")]
except bundles.Unavailable as reason:
    harness.skip_suite(f"containers cannot start: {reason}")
harness.main()
