"""What scbpf annotate does to a config.json. No container is started."""

import base64
import json
import os
import resource
import stat

from bundles import ANNOTATION, configuration
from harness import Case, main, profile, rule

FAIL_UNKNOWN = "run.oci.seccomp_fail_unknown_syscall"
SECCOMP = profile("ALLOW", rule("mkdirat", "ERRNO", errnoRet=30))
LINUX = '"linux": ' + json.dumps({"seccomp": SECCOMP})

# json-c would change each of these in reading and writing it.
FRAGILE = r"""
    "numbers": [18446744073709551616, -9223372036854775809, -0, 1.0e+400],
    "text": "\u00e9 é 😀 \ud83d\ude00 \ud800 \/ \u0000",
    "key\u0000": 1, "key": 2, "key": 3,
    "decoy": {"annotations": {"run.oci.seccomp_bpf_data": "}\"{"}}, "annotations\u0000": true
"""


def config_with(seccomp=SECCOMP, **more):
    return configuration("rootfs", ["true"], seccomp, **more)


def exact(text):
    """JSON's values, with nothing rounded or merged."""
    return json.loads(text, object_pairs_hook=list, parse_int=str, parse_float=str)


class Annotate(Case):
    def setUp(self):
        super().setUp()
        self.config = self.put(config_with())

    def put(self, content):
        return self.write("bundle/config.json", content)

    def annotate(self, *words, **options):
        return self.scbpf("annotate", *words, "bundle", **options)

    def state(self, *words, **options):
        return self.json("annotate", *words, "bundle", **options)["annotation"]

    def annotations(self):
        return json.loads(self.config.read_bytes())["annotations"]

    def program(self, *words):
        raw = self.scbpf("compile", *words, self.config, "-o", "-", text=False).stdout
        return base64.b64encode(raw).decode()

    def untouched(self, *words, **options):
        """Annotates, and checks that the bundle is as it was."""
        before = self.config.read_bytes(), self.config.stat().st_ino
        result = self.annotate(*words, **options)
        self.assertEqual((self.config.read_bytes(), self.config.stat().st_ino), before)
        self.assertEqual(os.listdir(self.config.parent), ["config.json"])
        return result

    def test_sets_the_compiled_program_and_nothing_else(self):
        self.assertEqual(self.annotate().stdout, "bundle/config.json: annotation set\n")
        expected = config_with(annotations={ANNOTATION: self.program()})
        self.assertEqual(json.loads(self.config.read_text()), expected)

    def test_compiles_through_the_cache(self):
        for source in ("compiled", "cache"):
            self.put(config_with(hostname=source))
            result = self.json("annotate", "--cache-dir", "cache", "bundle")
            self.assertEqual((result["annotation"], result["source"]), ("set", source))
            self.assertEqual(self.annotations(), {ANNOTATION: self.program()})

    def test_a_second_run_writes_nothing(self):
        self.annotate()
        self.assertIn("annotation current", self.untouched().stdout)

    def test_keeps_every_other_value(self):
        original = f'{{{FRAGILE}, "annotations": {{"b": "é", "a": ""}}, {LINUX}}}'
        self.put(original)
        self.annotate()
        expected = exact(original)
        dict(expected)["annotations"].append((ANNOTATION, self.program()))
        self.assertEqual(exact(self.config.read_bytes()), expected)

    def test_remove_gives_back_the_same_bytes(self):
        for original in (
            json.dumps(config_with(), separators=(",", ":")),
            json.dumps(config_with(annotations={"a": "b"}), indent="\t").replace("\n", "\r\n"),
            f'\ufeff \n{{ "a" : null , "b":true, {LINUX} , "c" : 1.5 }}\n\n',
            f'{{{FRAGILE}, {LINUX}, "last": 1}}',
        ):
            with self.subTest(original[:30]):
                self.put(original)
                self.annotate()
                self.assertEqual(self.annotations()[ANNOTATION], self.program())
                self.assertEqual(self.state("--remove"), "removed")
                self.assertEqual(self.config.read_bytes(), original.encode())
                self.assertIn("annotation absent", self.untouched("--remove").stdout)

    def test_finds_the_annotation_wherever_it_stands(self):
        for annotations, others in (
            ("null", {}),
            ("{ }", {}),
            ('{"KEY": null}', {}),
            ('{"KEY": 7, "a": "b"}', {"a": "b"}),
            ('{"a": "b" , "KEY" : "old" , "c": "d"}', {"a": "b", "c": "d"}),
            (r'{"a": "b", "run.oci.seccomp\u005fbpf_data": "old"}', {"a": "b"}),
        ):
            with self.subTest(annotations):
                self.put(f'{{"annotations": {annotations.replace("KEY", ANNOTATION)}, {LINUX}}}')
                self.annotate()
                self.assertEqual(self.annotations(), {**others, ANNOTATION: self.program()})
                self.annotate("--remove")
                self.assertEqual(json.loads(self.config.read_text()).get("annotations", {}), others)

    def test_keeps_the_mode(self):
        for mode in (0o600, 0o444, 0o666):
            self.config.unlink()
            self.put(config_with()).chmod(mode)
            for words in ([], ["--remove"]):
                self.annotate(*words, umask=0o077)
                self.assertEqual(stat.S_IMODE(self.config.stat().st_mode), mode)

    def test_keeps_the_owner(self):
        try:
            os.chown(self.config, 1234, 5678)
        except OSError as error:
            self.skipTest(f"cannot give a file away: {error}")
        self.assertEqual(self.state(), "set")
        self.assertEqual((self.config.stat().st_uid, self.config.stat().st_gid), (1234, 5678))

    def test_follows_a_symbolic_link(self):
        real = self.config.rename(self.dir / "real.json")
        self.config.symlink_to(real)
        self.annotate()
        self.assertTrue(self.config.is_symlink())
        self.assertIn(ANNOTATION, real.read_text())

    def test_a_reader_keeps_the_whole_old_file(self):
        before = self.config.read_bytes()
        with self.config.open("rb") as reader:
            self.annotate()
            self.assertEqual(reader.read(), before)
        self.assertEqual(os.listdir(self.config.parent), ["config.json"])

    def test_a_write_that_fails_half_way_changes_nothing(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

        self.assertIn("File too large", self.untouched(status=1, preexec_fn=limit_files).stderr)

    def test_never_grows_a_file_past_what_remove_reads(self):
        text = json.dumps(config_with())
        self.put(text)
        self.annotate()
        room = 2**21 - self.config.stat().st_size
        self.put(text + " " * (room + 1))
        self.assertIn("would grow past the limit", self.untouched(status=1).stderr)
        self.put(text + " " * room)
        self.assertEqual([self.state(), self.state("--remove")], ["set", "removed"])

    def test_a_descriptor_open_for_appending_is_still_rewritten(self):
        with self.config.open("ab") as held:
            self.scbpf("annotate", f"/dev/fd/{held.fileno()}", pass_fds=[held.fileno()])
        self.assertEqual(self.annotations(), {ANNOTATION: self.program()})

    def test_check_tells_absent_current_and_stale(self):
        self.assertIn("absent", self.untouched("--check", status=1).stdout)
        self.annotate()
        self.assertIn("current", self.untouched("--check").stdout)
        self.put(config_with(profile("LOG"), annotations=self.annotations()))
        self.assertIn("stale", self.untouched("--check", status=1).stdout)
        self.assertEqual([self.state(), self.state("--check")], ["set", "current"])

    def test_check_needs_the_same_target(self):
        self.put(config_with(profile("ERRNO", rule("write", "ALLOW"))))
        self.annotate("--enosys")
        self.assertEqual(self.annotations(), {ANNOTATION: self.program("--enosys")})
        self.assertEqual(self.state("--check", "--enosys"), "current")
        self.assertEqual(self.state("--check", status=1), "stale")

    def stale(self, command, *words):
        (file,) = self.json(command, *words, status=None)["files"]
        return [each for each in file["diagnostics"] if each["code"] == "stale-annotation"]

    def test_readers_report_a_stale_annotation(self):
        self.annotate()
        self.assertEqual(self.scbpf("explain", self.config, "read").stderr, "")
        self.assertEqual(self.stale("check", self.config) + self.stale("audit", self.config), [])
        self.put(config_with(profile("LOG"), annotations=self.annotations()))
        before = self.config.read_text().partition(f'"{ANNOTATION}"')[0].split("\n")
        line, column = len(before), len(before[-1]) + 1
        for words in ("check", self.config), ("check", "bundle"), ("audit", self.config):
            (found,) = self.stale(*words)
            self.assertEqual((found["line"], found["column"]), (line, column))
        for words in ("explain", self.config, "read"), ("disasm", self.config):
            said = rf"config.json:{line}:{column}: %s: .*\[stale-annotation\]"
            self.assertRegex(self.scbpf(*words).stderr, said % "warning")
            self.assertRegex(self.scbpf(*words, "--strict", status=1).stderr, said % "error")
        self.scbpf("check", "--strict", self.config, status=1)
        self.scbpf("check", "--strict", "--ignore", "stale-annotation", self.config)

    def test_the_options_of_annotate_do_not_make_it_stale(self):
        self.put(config_with(profile("ERRNO", rule("socket", "ALLOW", (0, "EQ", 1)))))
        programs = set()
        for words in [], ["--enosys"], ["--narrow"], ["--enosys", "--narrow"]:
            self.annotate(*words)
            programs.add(self.annotations()[ANNOTATION])
            self.assertEqual(self.stale("check", "--for", "crun", self.config), [])
        self.assertEqual(len(programs), 4)
        self.annotate("--arch", "m68k")
        self.assertTrue(self.stale("check", self.config))
        self.assertFalse(self.stale("check", "--arch", "m68k", self.config))

    def test_a_stale_annotation_is_found_beside_any_profile(self):
        for seccomp in SECCOMP, profile("PERMIT"), None:
            self.put(config_with(seccomp, annotations={ANNOTATION: "old"}))
            self.assertTrue(self.stale("check", self.config))
        inspected = {"info": {"runtimeSpec": config_with(annotations={ANNOTATION: "old"})}}
        self.assertTrue(self.stale("check", self.write("crictl.json", inspected)))
        for annotations in None, [], {}, {ANNOTATION: None}, {"a": ANNOTATION}:
            self.assertFalse(self.stale("check", self.put(config_with(annotations=annotations))))

    def test_refuses_template_keys(self):
        for key, seccomp in {
            "archMap": {**SECCOMP, "archMap": [{"architecture": "SCMP_ARCH_X86_64"}]},
            "defaultErrno": profile("ERRNO", defaultErrno="ENOSYS"),
            "includes": profile("ERRNO", rule("bpf", "ALLOW", includes={"caps": ["CAP_BPF"]})),
            "excludes": profile("ERRNO", rule("bpf", "ALLOW", excludes={"arches": ["arm"]})),
            "errno": profile("ALLOW", rule("bpf", "ERRNO", errno="EROFS")),
            "name": profile("ALLOW", {"name": "bpf", "action": "SCMP_ACT_KILL"}),
        }.items():
            self.put(config_with(seccomp))
            for _miss_then_hit in range(2):
                result = self.untouched("--cache-dir", "cache", status=1)
                self.assertRegex(result.stderr, rf"not annotated: .*\.{key}\n")

    def test_refuses_spellings_that_crun_reads_differently(self):
        text = json.dumps(config_with(profile("ALLOW", rule("kill", "ERRNO", (1, "EQ", 9)))))
        for key, old, new in [
            ("syscalls", '"syscalls":', '"syscalls": [], "syscalls":'),
            ("seccomp", '"seccomp":', '"seccomp": null, "seccomp":'),
            ("value", '"value":', '"value": 1, "value":'),
            ("args", '"args": [{', '"Args": [{'),
            ("args", '"args": [{', '"args\\u0000": [{'),
        ]:
            self.put(text.replace(old, new))
            self.assertIn(f"the key {key} is repeated or spelled", self.untouched(status=1).stderr)
        self.put(text.replace('"names":', '"comment": {"op": 1, "op": 2}, "comment": 1, "names":'))
        self.assertEqual(self.state(), "set")

    def test_honours_fail_unknown_syscall(self):
        misspelt = profile("ALLOW", rule("mkdri", "KILL"))
        self.put(config_with(misspelt, annotations={FAIL_UNKNOWN: "1"}))
        self.assertIn(FAIL_UNKNOWN, self.untouched(status=1).stderr)
        self.put(config_with(misspelt, annotations={FAIL_UNKNOWN: "0"}))
        self.assertEqual(self.state(), "set")

    def test_errors_leave_the_file_alone(self):
        whole = json.dumps(config_with())
        twice = f'"{ANNOTATION}": "a", "{ANNOTATION}": "b"'
        for content, complaint in (
            ("", "not-json"),
            (whole[:-1], "not-json"),
            (whole + " {}", "not-json"),
            (whole + "\0", "not-json"),
            ("[]", "expected an object"),
            (whole + " " * 2**21, "limit"),
            (config_with(None), "no seccomp profile"),
            (SECCOMP, "no linux.seccomp"),
            (config_with(profile("PERMIT")), "unknown-action"),
            (config_with(annotations=[]), "$.annotations: expected an object"),
            (f'{{"annotations": {{}}, "annotations": {{}}, {LINUX}}}', "appears twice"),
            (f'{{"annotations": {{{twice}}}, {LINUX}}}', "appears twice"),
        ):
            with self.subTest(complaint):
                self.put(content)
                self.assertIn(complaint, self.untouched(status=1).stderr)

    def test_a_broken_profile_does_not_hide_the_old_annotation(self):
        self.put(config_with(profile("PERMIT"), annotations={ANNOTATION: "old"}))
        self.assertIn("still uses the old annotation", self.untouched(status=1).stderr)
        self.assertEqual(self.state("--remove"), "removed")

    def test_removing_the_only_filter_says_so(self):
        self.put(config_with(None, annotations={ANNOTATION: "old"}))
        self.assertIn("without a filter", self.annotate("--remove").stderr)

    def test_misuse_and_a_missing_bundle(self):
        self.untouched("--check", "--remove", status=2)
        self.scbpf("annotate", "-", status=2)
        self.assertIn("nowhere/config.json", self.scbpf("annotate", "nowhere", status=1).stderr)


if __name__ == "__main__":
    main()
