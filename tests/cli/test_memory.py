"""Under any cap on its address space, the command gives the right filter or says why not."""

import json
import os
import resource

import harness
from harness import profile, rule

MIB = 1 << 20
RULES = [rule("kill", "ERRNO", comment={"number": number}) for number in range(9000)]


def compact(value):
    return json.dumps(value, separators=",:")


def capped(size):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))


class Memory(harness.Case):
    def starts_under(self, size):
        return self.scbpf("--version", status=None, preexec_fn=capped(size)).returncode == 0

    def sweep(self, *words):
        """Raises the cap until the command works, and returns what it printed then."""
        least = next(size for size in range(4 * MIB, 64 * MIB, MIB) if self.starts_under(size))
        for size in range(least, 256 * MIB, MIB // 2):
            result = self.scbpf(*words, "--engine=direct", status=None, preexec_fn=capped(size))
            if result.returncode == 0:
                self.assertGreater(size, least + 4 * MIB, "memory was never short")
                return result.stdout
            self.assertEqual(result.returncode, 1, f"{size}: {result.stderr}")
            self.assertIn("memory", result.stderr)
            self.assertNotIn("JSON", result.stderr)
        self.fail("it never had enough")

    def test_compile(self):
        path = self.write("p.json", compact(profile("ALLOW", *RULES)))
        expected = self.scbpf("compile", path, "--engine=direct").stdout
        self.assertEqual(self.sweep("compile", path), expected)

    def test_annotate(self):
        path = self.write("config.json", compact({"linux": {"seccomp": profile("ALLOW", *RULES)}}))
        self.assertIn("annotation set", self.sweep("annotate", path))
        self.scbpf("annotate", "--check", path)


if os.environ["SCBPF_SANITIZE"]:
    harness.skip_suite("sanitizers need more address space than the cap")
harness.main()
