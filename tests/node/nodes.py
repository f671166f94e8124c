"""A node of the tests' own: a private mount namespace with empty /run, /var/lib and /var/cache."""

import collections
import os
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from harness import BUILD, SOURCE, profile, rule

sys.path.append(str(SOURCE / "tests/containers"))
import bundles  # noqa: E402
import probing  # noqa: E402

BIN = Path("/var/lib/scbpf/bin")
STAND_IN = BUILD / "tests/node/node_stand_in"
STATIC_STAND_IN = BUILD / "tests/node/node_static_stand_in"

# The kernel reads 32 bits of a descriptor and libseccomp compares 64, so the answers to these two
# calls tell whose filter a container has.
PROFILE = profile("ALLOW", rule("fchmod", "ERRNO", (0, "EQ", 77), errnoRet=11))
CALLS = b"".join(probing.call("fchmod", fd).pack() for fd in (77, 1 << 32 | 77))
MAKERS = {b"errno 11\nerrno 11\n": "scbpf", b"errno 11\npass\n": "libseccomp"}


def main(prepare=lambda directory: None):
    """`prepare` gets a tmpfs."""
    try:
        directory = bundles.enter_private_mounts()
        for folder in directory, bundles.CGROUPS:  # for a rootless user
            if folder.stat().st_mode & 0o777 == 0o700:
                folder.chmod(0o755)
        for place in "/run", "/var/cache":
            bundles.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", place)
        on_disk = bundles.scratch_directory()
        on_disk.chmod(0o755)
        bundles.mount("--bind", on_disk, "/var/lib")
        bundles.program_path("patchelf")
        prepare(directory)
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    for variable in "SCBPF_CACHE_DIR", "XDG_RUNTIME_DIR":
        os.environ.pop(variable, None)
    harness.main()


def maker_of_filter(command, **options):
    """For a command that runs the probe under PROFILE."""
    result = subprocess.run(command, input=CALLS, capture_output=True, timeout=120, **options)
    assert result.stdout in MAKERS, result
    return MAKERS[result.stdout]


def upgrade(runtime):
    """As a package manager does, by a rename."""
    new = runtime.with_suffix(".new")
    shutil.copy(runtime, new)
    new.rename(runtime)


def facts_in(output):
    """What the stand-in printed."""
    facts = collections.defaultdict(list)
    for line in output.splitlines():
        kind, _, value = line.partition(" ")
        facts[kind].append(value)
    return facts


class NodeCase(harness.Case):
    def setUp(self):
        super().setUp()
        self.dir.chmod(0o755)
        for place in BIN.parent, "/var/cache/scbpf":
            shutil.rmtree(place, ignore_errors=True)
        for log in Path("/run").glob("scbpf-*.log"):
            log.unlink()

    def install(self, name, program=STAND_IN):
        """A runtime that the test may change."""
        path = self.dir / "usr" / name
        path.parent.mkdir(exist_ok=True)
        shutil.copy(program, path)
        return path

    def enable(self, runtime):
        self.scbpf("node", "enable", runtime)
        return BIN / Path(runtime).name

    def status(self, launcher, **options):
        runtimes = self.json("node", "status", **options)["runtimes"]
        (found,) = [each for each in runtimes if each["launcher"] == str(launcher)]
        return found

    def facts(self, *command, **options):
        result = subprocess.run(
            command, capture_output=True, text=True, cwd=self.dir, timeout=60, **options
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return facts_in(result.stdout)

    def mount(self, *words):
        bundles.output_of("mount", *words)
        self.addCleanup(bundles.output_of, "umount", "--lazy", words[-1])
