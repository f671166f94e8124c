import base64
import os
import re
import resource
import struct
import subprocess

import harness
from harness import EXAMPLE, profile, rule

STORES = ("--cache-dir", "cache")


class Compile(harness.Case):
    def program(self, *words):
        return self.scbpf("compile", EXAMPLE, "-o", "-", *words, text=False).stdout

    def test_the_second_run_comes_from_the_cache(self):
        first, second = (self.json("compile", EXAMPLE, *STORES) for _ in range(2))
        self.assertEqual((first.pop("source"), second.pop("source")), ("compiled", "cache"))
        self.assertEqual(first, second)
        self.assertRegex(first["key"], "^[0-9a-f]{32}$")
        self.assertEqual(first["instructions"] * 8, len(self.program(*STORES)))
        self.assertEqual(first["flags"], ["SECCOMP_FILTER_FLAG_SPEC_ALLOW"])
        summary = self.scbpf("compile", "-", *STORES, input=EXAMPLE.read_text()).stdout
        self.assertRegex(summary, rf"^<stdin>: from the cache, .* {first['key']}\n$")
        self.assertEqual(self.json("compile", EXAMPLE, *STORES, "--no-cache")["source"], "compiled")

    def test_formats_hold_the_same_program_in_the_targets_byte_order(self):
        for arch, order in (("amd64", "<"), ("SCMP_ARCH_S390X", ">"), ("arm64", "<")):
            raw = self.program("--arch", arch)
            instructions = list(struct.iter_unpack(order + "HBBI", raw))
            self.assertEqual(instructions[0], (0x20, 0, 0, 4))
            self.assertEqual(
                self.program("--arch", arch, "--format", "base64"), base64.b64encode(raw) + b"\n"
            )
            rows = re.findall(
                r"\{(0x.*)\},", self.program("--arch", arch, "--format", "c").decode()
            )
            self.assertEqual(
                [tuple(int(n, 0) for n in row.split(",")) for row in rows], instructions
            )

    def test_base64_pads_every_length(self):
        remainders = set()
        for names in ("read", "read kill", "read kill brk"):
            path = self.write("p.json", profile("ERRNO", rule(names, "ALLOW")))
            raw = self.scbpf("compile", path, "-o", "-", text=False).stdout
            text = self.scbpf("compile", path, "-o", "-", "--format", "base64", text=False).stdout
            self.assertEqual(text, base64.b64encode(raw) + b"\n")
            remainders.add(len(raw) % 3)
        self.assertEqual(remainders, {0, 1, 2})

    def test_an_error_leaves_no_output_and_stores_nothing(self):
        path = self.write("bad.json", '{\n  "defaultAction": oops\n}')
        kept = self.write("kept", "old")
        for output in ("new", kept):
            result = self.scbpf("compile", "bad.json", "-o", output, *STORES, status=1)
            self.assertTrue(result.stderr.startswith("bad.json:2:20: error: "), result.stderr)
        self.assertEqual(sorted(self.dir.iterdir()), [path, kept])
        self.assertEqual(kept.read_text(), "old")
        (error,) = self.json("compile", path, status=1)["diagnostics"]
        self.assertEqual((error["code"], error["line"], error["column"]), ("not-json", 2, 20))
        self.assertIn("No such file", self.scbpf("compile", "absent", status=1).stderr)
        self.assertIn("Is a directory", self.scbpf("compile", ".", status=1).stderr)

    def test_output_goes_through_links_and_keeps_its_mode(self):
        target = self.write("target", "old")
        target.chmod(0o640)
        (self.dir / "link").symlink_to(target)
        self.assertEqual(self.scbpf("compile", EXAMPLE, "-o", "link").stdout, "")
        self.assertEqual(target.read_bytes(), self.program())
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)
        piped = self.scbpf("compile", EXAMPLE, "-o", "/dev/stdout", text=False).stdout
        self.assertEqual(piped, self.program())
        self.assertIn("no/dir", self.scbpf("compile", EXAMPLE, "-o", "no/dir", status=1).stderr)

    def test_output_continues_standard_output_and_appending_descriptors(self):
        (self.dir / "link").symlink_to("/dev/stdout")
        for mode, name in [
            ("ab", "/dev/stdout"),
            ("wb", "/dev/stdout"),
            ("ab", "link"),
            ("ab", "/dev/fd/{}"),
            ("ab", "/proc/self/fd/{}"),
        ]:
            with self.subTest(mode=mode, name=name):
                log = self.write("log", "")
                with log.open(mode, buffering=0) as held:
                    held.write(b"before")
                    command = [*harness.SCBPF, "compile", EXAMPLE, "-o", name.format(held.fileno())]
                    subprocess.check_call(
                        command, stdout=held, pass_fds=[held.fileno()], cwd=self.dir
                    )
                    held.write(b"after")
                self.assertEqual(log.read_bytes(), b"before" + self.program() + b"after")

    def test_another_descriptor_reads_the_program_from_its_start(self):
        with self.write("filter", "old" * 9999).open("r+b") as held:
            name = f"/dev/fd/{held.fileno()}"
            self.scbpf("compile", EXAMPLE, "-o", name, pass_fds=[held.fileno()])
            self.assertEqual(held.read(), self.program())

    def test_output_creates_the_file_behind_a_dangling_link(self):
        (self.dir / "sub").mkdir()
        for link, target in {"first": "sub/second", "sub/second": "new", "loop": "loop"}.items():
            (self.dir / link).symlink_to(target)
        self.scbpf("compile", EXAMPLE, "-o", "first")
        self.assertEqual((self.dir / "sub/new").read_bytes(), self.program())
        self.assertIn("cannot write", self.scbpf("compile", EXAMPLE, "-o", "loop", status=1).stderr)
        for link in ("first", "sub/second", "loop"):
            self.assertTrue((self.dir / link).is_symlink())

    def test_output_takes_the_longest_name(self):
        name = "n" * os.pathconf(self.dir, "PC_NAME_MAX")
        for _create_then_replace in range(2):
            self.scbpf("compile", EXAMPLE, "-o", name)
            self.assertEqual((self.dir / name).read_bytes(), self.program())
        self.assertEqual(os.listdir(self.dir), [name])

    def test_a_file_size_limit_leaves_nothing_behind(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))

        kept = self.write("kept", "old")
        for name in ("new", "kept"):
            result = self.scbpf("compile", EXAMPLE, "-o", name, status=1, preexec_fn=limit_files)
            self.assertIn("File too large", result.stderr)
        self.assertEqual((os.listdir(self.dir), kept.read_text()), (["kept"], "old"))

    def test_target_flags_select_a_templates_rules(self):
        needs = {"caps": ["CAP_KILL"], "minKernel": "5.0"}
        template = self.write("t.json", profile("ERRNO", rule("kill", "ALLOW", includes=needs)))
        denying = self.json("compile", self.write("d.json", profile("ERRNO")))["key"]
        for words, denies in [
            (("--kernel", "5.0"), False),
            (("--kernel", "4.19"), True),
            (("--kernel", "6.1", "--caps", ""), True),
            (("--kernel", "6.1", "--caps", "CAP_BPF,CAP_KILL"), False),
        ]:
            self.assertEqual(self.json("compile", template, *words)["key"] == denying, denies)

    def test_warnings_go_to_standard_error_and_strict_stops_at_them(self):
        path = self.write("p.json", profile("ALLOW", rule("opneat", "KILL")))
        self.scbpf("compile", path, "--strict", "-o", "out", status=1)
        self.assertFalse((self.dir / "out").exists())
        result = self.scbpf("compile", path)
        self.assertIn("[unknown-syscall]", result.stderr)
        self.assertEqual(result.stdout.count("\n"), 1)

    def test_cache_trouble_is_no_failure_even_when_strict(self):
        result = self.json("compile", EXAMPLE, "--strict", "--cache-dir", self.write("file", ""))
        self.assertEqual([each["code"] for each in result["diagnostics"]], ["cache-trouble"])


harness.main()
