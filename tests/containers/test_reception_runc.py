import os

from harness import profile, rule
from reception import Reception
from runtime_case import RuntimeCase, main


class Runc(Reception, RuntimeCase):
    software = "runc"

    def test_a_need_holds_for_the_versions_that_the_finding_names(self):
        def between(first, last):
            return self.is_runc_before(*last) and not self.is_runc_before(*first)

        is_newer = between((1, 2, 8), (1, 3)) or not self.is_runc_before(1, 3, 3)
        caches = between((1, 2, 8), (1, 2, 9)) or between((1, 3, 3), (1, 3, 4))
        has_libpathrs = "libpathrs" in self.control("--version").stdout
        libpathrs = "(1.5 and later with libpathrs)"
        for names, error, says, fails in [
            ("statx", 1, "statx (1.2.8, 1.3.3 and later)", is_newer),
            ("statx lseek", 38, "statx (1.2.8, 1.3.3 and later)", is_newer),
            ("openat2", 38, "openat2 (1.2.8 and 1.3.3)", caches),
            ("openat2 readlinkat", 1, "openat2 (1.2.8, 1.3.3 and later)", is_newer),
            ("readlinkat", 1, f"readlinkat {libpathrs}", has_libpathrs),
            ("fcntl", 1, f"fcntl {libpathrs}", has_libpathrs),
            ("faccessat2", 38, f"faccessat2 {libpathrs}", has_libpathrs),
            (
                "faccessat2 faccessat",
                1,
                "faccessat2 (1.1.5)",
                has_libpathrs or self.is_runc_before(1, 2),
            ),
            ("fchown", 38, "fchown", True),
            ("fchown tgkill gettid readlink close_range", 1, None, False),
        ]:
            with self.subTest(names):
                seccomp = profile("ALLOW", rule(names, "ERRNO", errnoRet=error))
                bundle = self.user_s_bundle(seccomp, no_new_privs=False)
                said = " ".join(each["message"] for each in self.unmet_needs(bundle))
                self.assertTrue(f"calls {says}" in said if says else not said, said)
                ran = self.start(bundle)
                self.control("delete", "--force", self.runtime.name)
                self.assertEqual(ran.returncode != 42, fails, ran.stderr)


main(os.environ.get("RUNC", "runc"))
