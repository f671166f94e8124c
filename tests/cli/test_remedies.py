"""Following a warning's remedy gives the calls what the author meant, and ends the warning."""

import json
import re

from check_remedies import ALLOW, EPERM, FAULTS, TARGET, Flattened, socket
from harness import SOURCE, Case, main, profile


class Remedies(Case):
    def warnings(self, document, *words):
        found = self.json("compile", self.write("p.json", document), *TARGET, *words)
        return {e["code"]: e["remedy"] for e in found["diagnostics"] if e["severity"] == "warning"}

    def outcome(self, call, words):
        """Of the compiled p.json, so that no reading of the rules stands in between."""
        found = self.json("compile", "p.json", *TARGET, *words, "-o", "p.bpf")
        if call == "SPEC_ALLOW":
            return "SECCOMP_FILTER_FLAG_SPEC_ALLOW" in found["flags"]
        return self.json("explain", "p.bpf", *TARGET, *call.split())["verdict"]

    def flattened(self, document):
        path = self.write("template.json", document)
        flat = json.loads(self.scbpf("flatten", path, *TARGET).stdout)
        return {"linux": {"seccomp": flat}} if "linux" in document else flat

    def test_each_remedy_gives_the_calls_what_was_meant(self):
        for fault in FAULTS:
            with self.subTest(fault.code, remedies=list(fault.remedies)):
                remedy = self.warnings(fault.document, *fault.words)[fault.code]
                call, verdict = next(iter(fault.meant.items()))
                self.assertEqual(self.outcome(call, fault.words) != verdict, fault.misleads)
                for phrase, mended in fault.remedies.items():
                    self.assertIn(phrase, remedy)
                    if isinstance(mended, Flattened):
                        mended = self.flattened(mended.document)
                    self.assertEqual(self.warnings(mended, *fault.words), {})
                    got = {call: self.outcome(call, fault.words) for call in fault.meant}
                    self.assertEqual(got, fault.meant)

    def test_another_engine_mends_libseccomp_s_program(self):
        words = ("--engine", "libseccomp")
        document = profile("TRAP", socket("ALLOW", ("NE", 40)), socket("ERRNO", ("EQ", 38)))
        self.assertIn("libseccomp-wrong", self.warnings(document, *words))
        self.assertEqual(self.outcome("socket 38", words), ALLOW)
        for engine in "checked", "direct":
            self.assertNotIn("libseccomp-wrong", self.warnings(document, "--engine", engine))
            self.assertEqual(self.outcome("socket 38", ("--engine", engine)), EPERM)

    def test_no_part_of_a_remedy_goes_untried(self):
        """An audit's warnings have remedies of their own, and their own suite."""
        source = (SOURCE / "lib/core/base/codes.h").read_text()
        remedies = dict(re.findall(r'"([a-z-]+)", WARNING, \w+, "(.+)"', source))
        del remedies["libseccomp-wrong"]
        for fault in FAULTS:
            for phrase in fault.remedies:
                remedies[fault.code] = remedies[fault.code].replace(phrase, "")
        for code, rest in remedies.items():
            self.assertRegex(rest, r"^([ ,;]|or|and)*$", code)


main()
