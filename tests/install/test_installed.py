"""Installs this build, moves the tree, and uses it as other projects would."""

import json
import os
import re
import shlex
import tempfile
from pathlib import Path

from harness import BUILD, EXAMPLE, SOURCE, Case, main
from product import CC, CMAKE, FUNCTIONS, SONAME, VERSION, run, skip_if_sanitized

CONSUMER = SOURCE / "tests/install/consumer"
CXX = os.environ.get("CXX", "c++")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def needed(program):
    return re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", program))


def defined_symbols(*words):
    return set(
        run("nm", "--defined-only", "--extern-only", "--format=just-symbols", *words).split()
    )


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="scbpf-")
        cls.addClassCleanup(scratch.cleanup)
        staged, cls.root = Path(scratch.name, "staged"), Path(scratch.name, "moved")
        run(CMAKE, "--install", BUILD, DESTDIR=staged)
        staged.rename(cls.root)
        cls.library, cls.header = (next(cls.root.rglob(name)) for name in (SONAME, "scbpf.h"))
        cls.libdir = cls.library.parent
        cls.command = next(cls.root.rglob("bin/scbpf"))

    def pkg_config(self, *words):
        path = f"{self.libdir}/pkgconfig:{os.environ.get('PKG_CONFIG_PATH', '')}"
        return shlex.split(run("pkg-config", *words, "scbpf", PKG_CONFIG_PATH=path))

    def use(self, *command):
        path = f"{self.libdir}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
        return run(*command, LD_LIBRARY_PATH=path)

    def assert_compiles_the_example(self, program):
        key = self.json("compile", EXAMPLE)["key"]
        self.assertEqual(self.use(program, EXAMPLE.read_text()), key + "\n")

    def test_soname_and_links(self):
        self.assertIn(f"soname: [{SONAME}]", run("readelf", "-d", self.library))
        self.assertEqual(os.readlink(self.libdir / "libscbpf.so"), SONAME)
        self.assertEqual(os.readlink(self.library), f"libscbpf.so.{VERSION}")

    def test_header_and_export_list_agree(self):
        listed = re.findall(r"(scbpf_\w+);", (SOURCE / "lib/scbpf.map").read_text())
        self.assertIn("scbpf_compile", listed)
        self.assertCountEqual(listed, FUNCTIONS)

    def test_exports_are_the_header_s_functions_with_versions(self):
        symbols = defined_symbols("--dynamic", self.library)
        exported = [name for name in symbols if not re.fullmatch(r"SCBPF_[\d.]+", name)]
        self.assertCountEqual([name.partition("@")[0] for name in exported], FUNCTIONS)
        self.assertEqual([name for name in exported if "@@SCBPF_" not in name], [])

    def test_static_library_keeps_to_its_prefixes(self):
        symbols = defined_symbols(self.libdir / "libscbpf.a")
        self.assertEqual({name for name in symbols if not name.startswith("scb_")}, FUNCTIONS)

    def test_static_library_hides_its_internals(self):
        table = run("readelf", "--syms", "--wide", self.libdir / "libscbpf.a")
        self.assertEqual(set(re.findall(r"GLOBAL +DEFAULT +\d+ (\w+)", table)), FUNCTIONS)

    def test_syscall_hashes_are_read_only_without_relocations(self):
        run("ar", "x", self.libdir / "libscbpf.a", cwd=self.dir)
        hashes = sorted(self.dir.glob("hash_*.o"))
        self.assertEqual(len(hashes), len(list(BUILD.glob("gperf/*.gperf"))))
        objects = [*hashes, self.dir / "syscall_table.c.o"]
        for line in run("size", *objects).splitlines()[1:]:
            self.assertEqual(line.split()[1:3], ["0", "0"], f"data or bss: {line}")
        # What is left for the loader to do once they are linked: calls to the C library alone.
        run(CC, "-shared", "-nostartfiles", *objects, "-o", self.dir / "table.so")
        relocations = re.findall(r"\bR_\w+", run("readelf", "-rW", self.dir / "table.so"))
        self.assertEqual([r for r in relocations if not re.search("_SLOT|_GLOB_DAT", r)], [])

    def test_pkg_config_follows_the_tree(self):
        self.assertEqual(self.pkg_config("--modversion"), [VERSION])
        for name, directory in ("libdir", self.libdir), ("includedir", self.header.parent):
            [found] = self.pkg_config("--variable", name)
            self.assertEqual(Path(found).resolve(), directory.resolve())

    def test_no_installed_text_names_the_source_or_the_build(self):
        # The drop-in must name the folder of seccomp.h, wherever that was unpacked.
        theirs = run("pkg-config", "--variable=includedir", "libseccomp")
        for file in [*self.root.rglob("*.pc"), *self.root.rglob("*.cmake")]:
            text = file.read_text().replace(f"includedir={theirs}", "")
            for path in SOURCE, BUILD:
                self.assertNotIn(f"{path}/", text, file)

    def test_header_stands_alone(self):
        for compiler, language, standard in (CC, "c", "c11"), ("c++", "c++", "c++11"):
            source = self.write("alone", "#include <scbpf.h>\n#include <scbpf.h>\n")
            flags = ["-x", language, f"-std={standard}", *STRICT, "-fsyntax-only"]
            run(compiler, *flags, *self.pkg_config("--cflags"), source)

    def test_program_built_through_pkg_config(self):
        for compiler, language in (CC, "c"), (CXX, "c++"):
            program = self.dir / language
            flags = self.pkg_config("--cflags", "--libs")
            run(compiler, *STRICT, "-x", language, CONSUMER / "consumer.c", "-o", program, *flags)
            self.assertIn(SONAME, needed(program))
            self.assert_compiles_the_example(program)

    def configure_consumer(self, version, status=0):
        settings = [f"-DCMAKE_PREFIX_PATH={self.command.parents[1]}", f"-DWANTED={version}"]
        return run(CMAKE, "-G", "Ninja", "-S", CONSUMER, "-B", self.dir, *settings, status=status)

    def test_find_package(self):
        self.configure_consumer(VERSION)
        run(CMAKE, "--build", self.dir)
        self.assertIn(SONAME, needed(self.dir / "shared"))
        self.assertNotIn(SONAME, needed(self.dir / "static"))
        self.assert_compiles_the_example(self.dir / "shared")
        self.assert_compiles_the_example(self.dir / "static")

    def test_find_package_refuses_another_major_version(self):
        self.assertIn("compatible", self.configure_consumer("0.9", status=1))

    def test_installed_command(self):
        result = json.loads(self.use(self.command, "compile", "--json", EXAMPLE))
        self.assertEqual(result, self.json("compile", EXAMPLE))


if __name__ == "__main__":
    skip_if_sanitized()
    main()
