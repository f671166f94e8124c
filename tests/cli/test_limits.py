"""Input past a limit is refused, and input just inside one works, under caps on memory and time."""

import json
import os
import resource

import harness
from harness import profile, rule

X86_FAMILY = {"architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32"]}


def cap():
    slow = bool(os.environ["SCBPF_SANITIZE"])
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60) if slow else (5, 5))
    if not slow:
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_STACK, (128 << 10, 128 << 10))


def values(count, step=2):
    return [rule("ioctl", "ALLOW", (1, "EQ", step * i)) for i in range(count)]


def masks(count):
    return [rule("ioctl", "ALLOW", (1, "MASKED_EQ", 0xFFFF0000 | i, i)) for i in range(1, count)]


class Limits(harness.Case):
    def compile(self, content, *words, status=0):
        text = content if isinstance(content, str) else json.dumps(content, separators=",:")
        path = self.write("profile.json", text)
        stores = ("--cache-dir", "cache", "--arch", "x86_64")
        return self.json("compile", path, *stores, *words, status=status, preexec_fn=cap)

    def refused(self, content, code, says, *words):
        result = self.compile(content, *words, status=1)
        self.assertEqual(result["diagnostics"][-1]["code"], code, result["error"])
        self.assertIn(says, result["error"])
        self.assertFalse((self.dir / "cache").exists())

    def test_size(self):
        text = json.dumps(profile("ALLOW"))
        self.refused(text.ljust((2 << 20) + 1), "limit-exceeded", "2097152 bytes")
        self.compile(text.ljust(2 << 20))

    def test_endless_input(self):
        self.assertIn("limit", self.scbpf("check", "/dev/zero", status=1, preexec_fn=cap).stderr)

    def test_nesting(self):
        self.refused("[" * 101, "limit-exceeded", "100")
        self.compile(profile("ALLOW", _deep=json.loads("[" * 99 + "]" * 99)))

    def test_values(self):
        self.refused({"kind": "List", "items": [0] * (1 << 21)}, "limit-exceeded", "2097152")
        self.compile(profile("ALLOW", _many=[{}] * 65000, _more=[0] * 900000))

    def test_the_search_takes_time_in_proportion_to_the_file(self):
        one = {"defaultAction": "SCMP_ACT_LOG"}
        crowded = {"name": "m", **{f"n{i}": 0 for i in range(200000)}}
        for content in [
            {"data": {"a": json.dumps([{"syscalls": 1}] * 100000)}, "p": one},
            {"k" * 4000000: ["a"] * 200000, "p": one},
            {"a": ["{"] * 1000000, "p": one},
            {"metadata": crowded, "p": [one] * 10000},
            {"metadata": {"name": "m" * 4000000}, "p": [one] * 10000},
        ]:
            self.compile(content, "--name", "1")
        merges = "{<<: " * 95 + json.dumps({f"n{i}": 0 for i in range(12000)}) + "}" * 95
        path = self.write("p.yaml", f"a: {merges}")
        self.assertIn("2097152", self.scbpf("check", path, status=1, preexec_fn=cap).stderr)

    def test_rules(self):
        self.refused(profile("ERRNO", *[rule("read", "LOG")] * 16385), "limit-exceeded", "16384")
        self.compile(profile("ERRNO", *[rule("read", "LOG")] * 16384))

    def test_names(self):
        self.refused(profile("ERRNO", rule("read " * 65537, "LOG")), "limit-exceeded", "65536")
        self.compile(profile("ERRNO", rule("read " * 65536, "LOG")))

    def test_conditions(self):
        conditions = [(0, "EQ", i) for i in range(257)]
        self.refused(profile("ERRNO", rule("read", "LOG", *conditions)), "limit-exceeded", "256")
        many = rule("read " * 33, "LOG", *conditions[1:])
        self.refused(profile("ERRNO", many), "limit-exceeded", "8192")
        self.compile(profile("ERRNO", rule("read " * 32, "LOG", *conditions[1:])))

    def test_warnings_are_bounded(self):
        names = " ".join(f"no_such_call_{i}" for i in range(60000))
        keys = {f"key{i}": 0 for i in range(50000)}
        diagnostics = self.compile(profile("ERRNO", rule(names, "LOG"), **keys))["diagnostics"]
        self.assertLess(len(diagnostics), 2010)
        self.assertIn("check-incomplete", [each["code"] for each in diagnostics])

    def test_program_length(self):
        self.refused(profile("ERRNO", *values(4100)), "program-too-long", "4096")
        self.refused(profile("ERRNO", *values(8192)), "program-too-long", "4096")
        self.refused(
            profile("ERRNO", *values(8000)),
            "engine-refused",
            "direct refuses",
            "--engine",
            "libseccomp",
        )
        full = self.compile(profile("ERRNO", *values(3400, 0x12345), **X86_FAMILY))
        self.assertGreater(full["instructions"], 3900)
        dense = self.compile(profile("ERRNO", *values(8192, 1), **X86_FAMILY))
        self.assertLess(dense["instructions"], 40)

    def test_rivals(self):
        errnos = [rule("ioctl", "ERRNO", (1, "GE", i), errnoRet=i % 7) for i in range(4097)]
        self.refused(profile("ALLOW", *errnos), "too-complex", "ioctl on x86_64 has more than")
        self.compile(profile("ALLOW", *errnos[:1900], **X86_FAMILY))
        errnos = [rule("ioctl", "ERRNO", (1, "EQ", 5 * i), errnoRet=i % 2) for i in range(2900)]
        self.compile(profile("ALLOW", *errnos, **X86_FAMILY))

    def test_masks_cost_only_their_length(self):
        pairs = [
            rule("ioctl", "ALLOW", (0, "MASKED_EQ", 1 << i, 0), (1, "MASKED_EQ", 1 << i, 0))
            for i in range(40)
        ]
        tangle = [
            rule("ioctl", "ALLOW", (1, "MASKED_EQ", 1 << i | 1 << i + 32, 0)) for i in range(32)
        ]
        for rules in (pairs, tangle, masks(1300)):
            result = self.compile(profile("ERRNO", *rules), "--strict")
            self.assertLess(result["instructions"], 4 * len(rules) + 20)

    def test_a_refusal_names_the_syscall_and_no_other_engine(self):
        others = rule("read write", "ALLOW", (0, "EQ", 1))
        for engine in ("checked", "direct"):
            for rules in (masks(1700), masks(8000), values(4100)):
                result = self.compile(
                    profile("ERRNO", others, *rules), "--engine", engine, status=1
                )
                self.assertIn("conditions on ioctl", result["error"])
                self.assertNotIn("engine", json.dumps(result["diagnostics"]))

    def test_checked_falls_back_where_only_libseccomp_fits(self):
        """libseccomp shares a load between some of these masks."""
        content = profile("ERRNO", *masks(1400))
        self.refused(content, "program-too-long", "ioctl", "--engine", "direct")
        checked = self.compile(content, "--strict", "-o", "checked")
        self.assertEqual([each["code"] for each in checked["diagnostics"]], ["libseccomp-fallback"])
        self.compile(content, "--strict", "--engine", "libseccomp", "-o", "theirs")
        self.assertEqual((self.dir / "checked").read_bytes(), (self.dir / "theirs").read_bytes())
        warmed = self.json("warm", "profile.json", "--arch=x86_64", "--system-dir=store")["filters"]
        self.assertEqual(
            [(each["engine"], each["enosys"]) for each in warmed], [("checked", False)]
        )
        self.scbpf(
            "warm", "profile.json", "--arch=x86_64", "--system-dir=store", "--enosys", status=1
        )


harness.main()
