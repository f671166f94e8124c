"""Installs this build, moves the tree, and links programs with the drop-in as its page says."""

import os
import shutil

from harness import BUILD, SOURCE, Case, main
from product import CC, CMAKE, run, skip_if_sanitized

DROP_IN_VERSION = r"^2\.6\.\d{4,}$"


class DropIn(Case):
    def setUp(self):
        super().setUp()
        run(CMAKE, "--install", BUILD, DESTDIR=self.dir / "staged")
        self.root = (self.dir / "staged").rename(self.dir / "moved")
        self.folder = next(self.root.rglob("scbpf-seccomp"))
        shutil.copy(SOURCE / "tests/install/consumer/which_libseccomp.c", self.dir / "program.c")
        self.write("bin/cc", f'#!/bin/sh\nexec {CC} "$@"\n').chmod(0o755)

    def follow(self, heading, then=""):
        script = f'. "$0"; commands=$(recipe "$1"); eval "$commands"; {then}'
        command = ["bash", "-ec", script, SOURCE / "tests/install/recipe.sh", heading]
        path = f"{self.dir}/bin:{os.environ['PATH']}"
        run(*command, cwd=self.dir, dropin=self.folder, PATH=path)

    def version_in(self, program):
        return run("env", "-i", self.dir / program)

    def test_nothing_finds_it_unasked(self):
        self.assertEqual(list(self.root.rglob("ld.so.conf*")), [])
        self.assertCountEqual(
            [str(path.relative_to(self.folder)) for path in self.root.rglob("*seccomp.*")],
            ["libseccomp.so.2", "libseccomp.so", "libseccomp.a", "pkgconfig/libseccomp.pc"],
        )

    def test_it_claims_the_version_of_the_header(self):
        theirs = run("pkg-config", "--modversion", "libseccomp")
        ours = run("pkg-config", "--modversion", self.folder / "pkgconfig/libseccomp.pc")
        self.assertEqual(ours, min(theirs, "2.6.1\n"))

    def test_in_a_static_pie(self):
        empty = self.write("empty.c", "int main(void) {}")
        run(CC, empty, "-o", self.dir / "empty", "-fPIE", "-static-pie")
        if "INTERP" in run("readelf", "--segments", self.dir / "empty"):
            self.skipTest("this compiler makes no static PIE")
        link = "cc program.c -o pie -fPIE -static-pie $(pkg-config --cflags --libs libseccomp)"
        self.follow("With pkg-config", then=link)
        self.assertRegex(self.version_in("pie"), DROP_IN_VERSION)

    def test_with_pkg_config(self):
        self.follow("With pkg-config")
        for program in ("dynamic", "static"):
            self.assertRegex(self.version_in(program), DROP_IN_VERSION, program)
        run("strip", self.dir / "static")
        self.assertIn(b"scbpf", (self.dir / "static").read_bytes())

    def test_a_static_program_may_have_stubs_for_what_an_older_header_lacks(self):
        """As libseccomp-golang has."""
        names = "precompute export_bpf_mem transaction_start transaction_commit transaction_reject"
        stubs = (f"int seccomp_{name}(void) {{ return -95; }}\n" for name in names.split())
        self.write("stubs.c", "".join(stubs))
        link = "cc program.c stubs.c -o stubbed -static $(pkg-config --cflags --libs libseccomp)"
        self.follow("With pkg-config", then=link)
        self.assertRegex(self.version_in("stubbed"), DROP_IN_VERSION)

    def test_as_crun_links(self):
        link = "cc $(pkg-config --cflags libseccomp) $LDFLAGS program.c -o crun -lseccomp"
        self.follow("crun", then=link)
        self.assertRegex(self.version_in("crun"), DROP_IN_VERSION)


if __name__ == "__main__":
    skip_if_sanitized()
    main()
