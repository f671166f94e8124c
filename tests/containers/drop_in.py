"""Puts the drop-in under the system's own programs, in this process's private mount namespace."""

import contextlib
import os
import re
import subprocess

import bundles
from harness import BUILD

LIBRARY = BUILD / "lib/scbpf-seccomp/libseccomp.so.2"


def system_library():
    """With no environment, as runc's init looks for it."""
    libraries = bundles.output_of("ldd", bundles.program_path("crun"), env={"PATH": os.defpath})
    return os.path.realpath(re.search(r"libseccomp\S* => (\S+)", libraries)[1])


class Switch:
    """Call bundles.enter_private_mounts() first."""

    def __init__(self):
        assert not os.path.samefile("/proc/self/ns/mnt", f"/proc/{os.getppid()}/ns/mnt")
        os.environ.pop("LD_LIBRARY_PATH", None)
        self.target = system_library()
        if "scbpf-seccomp" in self.target:
            raise bundles.Unavailable("the drop-in is this machine's libseccomp already")

    @contextlib.contextmanager
    def on(self):
        bundles.output_of("mount", "--bind", LIBRARY, self.target)
        try:
            yield
        finally:
            bundles.output_of("umount", "--lazy", self.target)

    def choices(self):
        return {"libseccomp": contextlib.nullcontext, "drop-in": self.on}


@contextlib.contextmanager
def running(runtime, bundle, name):
    """A container that lives until the block ends. Its command must be WAITING."""
    command = runtime.command("run", "--bundle", bundle, name)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        assert container.stdout.readline() == b"up\n", f"{name} did not start"
        yield


WAITING = ("sh", "-c", "echo up; cat")


class Podman:
    """Runs a root folder, with no image, no network and none of the machine's own state."""

    def __init__(self, directory, root):
        self.root = root
        self.words = [
            bundles.program_path("podman"),
            *("--root", directory / "podman/storage", "--runroot", "/run/podman"),
            *("--storage-driver", "vfs", "--cgroup-manager", "cgroupfs"),
            *("--events-backend", "none", "--runtime", bundles.program_path("crun")),
        ]
        for place in ("/run", "/dev/shm", "/var/lib"):
            bundles.mount("-t", "tmpfs", "tmpfs", place)
        bundles.output_of(*self.run_command("unconfined", "true"), stdin=subprocess.DEVNULL)

    def run_command(self, profile, *command):
        """Without a profile, Podman uses its own."""
        words = [
            *self.words,
            *("run", "--rm", "--interactive", "--network", "none", "--cgroups", "disabled"),
            *("--ulimit", "nofile=1024", "--ulimit", "nproc=1024", "--log-driver", "none"),
            *(("--security-opt", f"seccomp={profile}") if profile else ()),
            *("--rootfs", self.root, *command),
        ]
        return list(map(str, words))
