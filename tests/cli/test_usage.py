"""What all commands share: help, misuse, colour, and keeping text as text."""

import json
import os
import pty
import re
import subprocess

import harness
from harness import EXAMPLE, SCBPF, profile, rule

COMMANDS = """compile warm cache annotate run check audit flatten
    record merge fix explain diff disasm resolve node""".split()
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


class Usage(harness.Case):
    def on_terminal(self, *words, **environment):
        ours, theirs = pty.openpty()
        env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
        subprocess.run(
            [*SCBPF, *map(str, words)], stdout=theirs, stderr=theirs, env=env, timeout=60
        )
        text = os.read(ours, 65536).decode()
        os.close(ours)
        os.close(theirs)
        return text

    def test_help_and_version(self):
        self.assertRegex(self.scbpf("--version").stdout, r"^scbpf \d+\.\d+\.\d+\n$")
        listed = re.findall(r"^  (\w+)  +[A-Z]", self.scbpf("--help").stdout, re.M)
        self.assertEqual(listed, COMMANDS)
        for command in COMMANDS:
            self.assertIn(f"Example:\n  scbpf {command} ", self.scbpf(command, "--help").stdout)

    def test_misuse_exits_2_and_names_the_cause(self):
        for words, says in [
            ((), "Usage"),
            (("compyle",), "compyle"),
            (("compile",), "PROFILE"),
            (("compile", EXAMPLE, EXAMPLE), "PROFILE"),
            (("compile", EXAMPLE, "--frob"), "--frob"),
            (("compile", EXAMPLE, "-n"), "-n"),
            (("compile", EXAMPLE, "--arch"), "needs a value"),
            (("compile", EXAMPLE, "--arch", "vax"), "vax"),
            (("compile", EXAMPLE, "--engine", "fast"), "fast"),
            (("compile", EXAMPLE, "--kernel", "six"), "six"),
            (("compile", EXAMPLE, "--caps", "CAP_SYS_ADMN"), "CAP_SYS_ADMIN"),
            (("compile", EXAMPLE, "--caps", "bpf", "--caps", "kill"), "only once"),
            (("compile", EXAMPLE, "--format", "hex", "-o", "-"), "hex"),
            (("compile", EXAMPLE, "--json", "-o", "-"), "standard output"),
            (("check", EXAMPLE, "--ignore", "dead"), "dead"),
            (("explain", EXAMPLE, "socket", "AF_NOTHING"), "AF_NOTHING"),
            (("diff", "-", "-"), "standard input"),
        ]:
            with self.subTest(words):
                result = self.scbpf(*words, status=2)
                self.assertIn(says, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_full_standard_output_is_a_failure(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run(
                [*SCBPF, "disasm", EXAMPLE], stdout=full, stderr=subprocess.PIPE
            )
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"No space", result.stderr)

    def test_colour_only_on_a_terminal_that_wants_it(self):
        path = self.write("typo.json", profile("ALLOW", rule("opneat", "KILL")))
        self.assertIn("\x1b[", self.on_terminal("check", path))
        self.assertNotIn("\x1b", self.on_terminal("check", path, NO_COLOR="1"))
        self.assertNotIn("\x1b", self.scbpf("check", path).stderr)
        self.assertIn("not for a terminal", self.on_terminal("compile", EXAMPLE, "-o", "-"))

    def test_text_stays_text(self):
        odd = 'é\x1b[2J\x9b\u202e\x7f\n*/%n\\"😀'
        content = profile("ALLOW", rule("read", "LOG"), listenerMetadata=odd, **{odd: 1})
        content["syscalls"][0]["names"].append(odd)
        path = self.write(odd.replace("/", "") + "\udcff", content)
        for words in [
            ("compile", path),
            ("compile", path, "--format", "c", "-o", "-"),
            ("check", path),
            ("flatten", path),
            ("diff", path, EXAMPLE),
            ("explain", path, odd),
            ("resolve", odd),
            ("warm", path, "--system-dir", "store"),
        ]:
            for more in ((), ("--json",)):
                result = self.scbpf(*words, *more, status=None)
                self.assertNotRegex(result.stdout + result.stderr, CONTROLS)
                if more and result.stdout:
                    json.loads(result.stdout)
        self.assertEqual(self.json("compile", path)["listener_metadata"], odd)
        self.assertIn("é", self.scbpf("compile", path).stdout)

    def test_every_command_reads_a_kubernetes_object_from_standard_input(self):
        spec = json.loads(EXAMPLE.read_text())
        wrapped = {"apiVersion": "v1beta1", "kind": "SeccompProfile", "spec": spec}
        based = wrapped | {"spec": spec | {"baseProfileName": "runc-v1"}}
        for command, *rest in [
            ("compile",),
            ("check",),
            ("disasm",),
            ("explain", "read"),
            ("diff", EXAMPLE),
            ("warm", "--system-dir", "store"),
        ]:
            self.scbpf(command, "-", *rest, input=json.dumps(wrapped))
            status = 2 if command == "diff" else 1
            result = self.scbpf(command, "-", *rest, input=json.dumps(based), status=status)
            self.assertIn('depends on the base profile "runc-v1"', result.stderr)

    def test_resolve(self):
        on = ("resolve", "--arch", "x86_64")
        self.assertEqual(
            self.scbpf(*on, "socket", "0x29", "1073741865").stdout, "41\nsocket\nsocket\n"
        )
        self.assertEqual(self.scbpf(*on, "-", input="read\r\n1 ").stdout, "0\nwrite\n")
        self.assertIn('did you mean "socket"', self.scbpf(*on, "sokcet", status=1).stderr)
        self.assertIn("has no syscall set_tls", self.scbpf(*on, "set_tls", status=1).stderr)
        self.assertIn("4294967296", self.scbpf(*on, "4294967296", status=1).stderr)
        matches = self.json("resolve", "--all", "read")["matches"]
        self.assertEqual(len(matches), 23)
        self.assertIn({"abi": "mips64n32", "syscall": "read", "number": 6000}, matches)
        self.assertRegex(self.scbpf("resolve", "--all", "63").stdout, r"aarch64 +read +63")


harness.main()
