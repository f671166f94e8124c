"""audit's table of the C libraries' calls, against glibc and musl on the arm64 kernel."""

import re
import subprocess
from pathlib import Path

import guest
from harness import SOURCE, main, skip_suite
from libc_traces import OPTIONS, TraceCase, read_jobs

TRIPLES = {"aarch64": "aarch64-linux-gnu", "arm": "arm-linux-gnueabihf"}


class Libc(TraceCase):
    def add_built(self, path, abi, source, *options):
        built = self.dir / "built"
        source = SOURCE / "tests/libc" / source
        subprocess.run([f"{TRIPLES[abi]}-gcc", *OPTIONS, *options, "-o", built, source], check=True)
        self.guest.add(path, built)

    def add_glibc_program(self, abi):
        """Returns the library's minor release."""
        root = Path("/usr", TRIPLES[abi])
        [loader] = root.glob("lib/ld-linux*")
        self.guest.add(f"/lib/{loader.name}", loader)
        self.guest.add(f"/lib/{TRIPLES[abi]}/libc.so.6", root / "lib/libc.so.6")
        self.guest.add("/etc/ld.so.cache", bytes(100))
        self.add_built(f"/{abi}/glibc", abi, "jobs.c")
        return int(
            re.search(r"__GLIBC_MINOR__\s+(\d+)", (root / "include/features.h").read_text())[1]
        )

    def add_musl_program(self, abi):
        root = Path(guest.FOLDER, "musl", abi)
        [loader] = root.glob("lib/ld-musl*")
        [specs] = root.glob("usr/lib/*/musl-gcc.specs")
        self.guest.add(f"/lib/{loader.name}", loader)
        moved = self.write("specs", specs.read_text().replace("/usr/", f"{root}/usr/"))
        self.add_built(
            f"/{abi}/musl", abi, "jobs.c", f"-specs={moved}", f"-L{loader.resolve().parent}"
        )

    def test_the_table_has_what_the_libraries_call_and_no_more(self):
        self.guest = guest.Guest("arm64", self.dir / "guest")
        self.add_built("/trace", "aarch64", "trace.c", "-static")
        releases = {abi: self.add_glibc_program(abi) for abi in TRIPLES}
        for abi in TRIPLES:
            self.add_musl_program(abi)
        commands = [f"/trace /{abi}/{libc}" for abi in TRIPLES for libc in ("glibc", "musl")]
        results = iter(self.guest.run(*commands))
        for abi in TRIPLES:
            traces = []
            for result in next(results), next(results):
                self.assertEqual(result.returncode, 0, result)
                traces.append(read_jobs(abi, result.stdout.decode()))
            with self.subTest(abi):
                self.check_traces(abi, *traces, releases[abi])


if not guest.FOLDER:
    skip_suite("SCBPF_GUESTS is not set")
main()
