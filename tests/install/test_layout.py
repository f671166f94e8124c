"""Builds as a distributor does: no tests, directories of its own choice, and DESTDIR."""

from harness import EXAMPLE, SOURCE, Case, main
from product import CMAKE, FUNCTIONS, SONAME, VERSION, run, skip_if_sanitized


class Layout(Case):
    def test_distributor_s_build(self):
        build, staged = self.dir / "build", self.dir / "staged"
        settings = {
            "BUILD_TESTING": "OFF",
            "CMAKE_BUILD_TYPE": "None",
            "CMAKE_DISABLE_FIND_PACKAGE_Python3": "ON",
            "CMAKE_INSTALL_PREFIX": "/opt/scbpf",
            "CMAKE_INSTALL_BINDIR": "sbin",
            "CMAKE_INSTALL_LIBDIR": "lib64/deep",
            "CMAKE_INSTALL_INCLUDEDIR": "include/sub",
            "CMAKE_INSTALL_DATADIR": "data",
            "CMAKE_INSTALL_MANDIR": "manual",
            "SCBPF_SYSTEM_DIR": self.dir / "system",
        }
        flags = [f"-D{name}={value}" for name, value in settings.items()]
        self.assertNotIn("'check'", run(CMAKE, "-G", "Ninja", "-S", SOURCE, "-B", build, *flags))
        self.assertFalse((build / "tests").exists())
        run(CMAKE, "--build", build)
        run(CMAKE, "--install", build, DESTDIR=staged)
        build.rename(self.dir / "gone")

        prefix = staged / "opt/scbpf"
        libraries = ["libscbpf.a", "libscbpf.so", SONAME, f"libscbpf.so.{VERSION}"]
        package = ["config", "config-version", "shared", "shared-none", "static", "static-none"]
        self.assertCountEqual(
            [str(path.relative_to(prefix)) for path in staged.rglob("*") if not path.is_dir()],
            [
                "sbin/scbpf",
                "include/sub/scbpf.h",
                *(f"lib64/deep/{name}" for name in libraries),
                "lib64/deep/pkgconfig/scbpf.pc",
                *(f"lib64/deep/scbpf-seccomp/libseccomp.{end}" for end in ("a", "so", "so.2")),
                "lib64/deep/scbpf-seccomp/pkgconfig/libseccomp.pc",
                "lib64/deep/scbpf-node/launcher",
                *(f"lib64/deep/cmake/scbpf/scbpf-{name}.cmake" for name in package),
                "data/bash-completion/completions/scbpf",
                "data/zsh/site-functions/_scbpf",
                "manual/man1/scbpf.1",
                *(f"manual/man3/{name}.3" for name in ["scbpf", *FUNCTIONS]),
            ],
        )

        pc_file = prefix / "lib64/deep/pkgconfig/scbpf.pc"
        for variable, file in ("includedir", "scbpf.h"), ("libdir", SONAME):
            directory = run("pkg-config", "--variable", variable, pc_file).strip()
            self.assertTrue((prefix / directory / file).exists(), directory)

        # The command finds its built-in store.
        self.scbpf("warm", EXAMPLE, "--system-dir", "system")
        output = run("env", "-u", "SCBPF_SYSTEM_DIR", prefix / "sbin/scbpf", "compile", EXAMPLE)
        self.assertIn("from the system store", output)


if __name__ == "__main__":
    skip_if_sanitized()
    main()
