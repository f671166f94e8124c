"""Puts scbpf under the system's own programs, in this process's private mount namespace."""

import contextlib
import functools
import json
import os
import re
import subprocess
import time

import bundles
from harness import BUILD, SCBPF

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


def make_launcher(runtime):
    """On disk, as on a node."""
    hide_node_state()
    folder = bundles.scratch_directory()
    bundles.output_of(*SCBPF, "node", "enable", runtime, "--dir", folder)
    return str(folder / os.path.basename(runtime))


@functools.cache
def hide_node_state():
    """For engines and launchers. The cache is on disk, as on a node."""
    for place in ("/run", "/dev/shm", "/var/lib"):
        bundles.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", place)
    os.environ.update(SCBPF_CACHE_DIR=str(bundles.scratch_directory()), SCBPF_SYSTEM_DIR="")


def assert_no_fall_back():
    status = json.loads(bundles.output_of(*SCBPF, "node", "status", "--json"))
    assert not any(each["fallbacks"] for each in status["runtimes"]), status


@contextlib.contextmanager
def started(command):
    """A container that lives until the block ends. Its command must be WAITING."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        assert container.stdout.readline() == b"up\n", f"it did not start: {command}"
        yield


def running(runtime, bundle, name):
    return started(runtime.command("run", "--bundle", bundle, name))


WAITING = ("sh", "-c", "echo up; cat")


class Podman:
    """Runs a root folder, with no image, no network and none of the machine's own state."""

    def __init__(self, directory, root, runtime="crun"):
        hide_node_state()
        self.root = root
        self.words = [
            bundles.program_path("podman"),
            *("--root", directory / "podman/storage", "--runroot", "/run/podman"),
            *("--storage-driver", "vfs", "--cgroup-manager", "cgroupfs"),
            *("--events-backend", "none", "--runtime", bundles.program_path(runtime)),
        ]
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


@contextlib.contextmanager
def containerd(directory):
    """Runs the daemon, and gives the path of ctr."""
    hide_node_state()
    settings = directory / "containerd.toml"
    plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
    settings.write_text(f"version = 2\ndisabled_plugins = {json.dumps(plugins)}\n")
    ctr = bundles.program_path("ctr")
    command = [bundles.program_path("containerd"), "--config", settings]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
        try:
            while not os.path.exists("/run/containerd/containerd.sock") and daemon.poll() is None:
                time.sleep(0.02)
            bundles.output_of(ctr, "version")
            yield ctr
        finally:
            daemon.terminate()
