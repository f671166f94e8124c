"""Shows that a skip is reported, and that CI's check of skips fails when it should."""

import sys
from pathlib import Path

from harness import SOURCE, Case, main
from product import CMAKE, run

SUITE = """
import harness
class Suite(harness.Case):
    def test_runs(self): self.assertTrue({passes})
    def test_cannot(self): self.skipTest({reason!r})
harness.main()
"""
CTEST = Path(CMAKE).with_name("ctest")
CHECK = SOURCE / ".ci/check-skips"


class Skips(Case):
    def log_of(self, reason):
        suite = self.write("suite.py", SUITE.format(passes=True, reason=reason))
        self.write(
            "CTestTestfile.cmake",
            f'add_test(some "{sys.executable}" -B "{suite}")\n'
            "set_tests_properties(some PROPERTIES SKIP_RETURN_CODE 77)\n",
        )
        self.assertIn("***Skipped", run(CTEST, cwd=self.dir))
        return self.dir / "Testing/Temporary/LastTest.log"

    def test_an_unexpected_skip_fails_only_a_stage(self):
        log = self.log_of("no luck")
        self.assertEqual(run(CHECK, log), "Skipped in some: no luck\n")
        self.assertIn("in some: no luck", run(CHECK, log, "test", status=1))

    def test_a_skip_is_expected_only_in_its_stage(self):
        log = self.log_of("a build with sanitizers is not what gets installed")
        run(CHECK, log, "clang")
        run(CHECK, log, "musl", status=1)

    def test_a_skip_hides_no_failure(self):
        suite = self.write("suite.py", SUITE.format(passes=False, reason="no luck"))
        run(sys.executable, "-B", suite, status=1)


if __name__ == "__main__":
    main()
