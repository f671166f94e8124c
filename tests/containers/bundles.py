"""Bundles on a busybox root, and a place where a runtime can start them."""

import atexit
import ctypes
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD

ANNOTATION = "run.oci.seccomp_bpf_data"
PROBE = BUILD / "tests/containers/container_probe"
CLONE_NEWNS = 0x20000
CGROUPS = Path("/sys/fs/cgroup")


class Unavailable(Exception):
    """This machine cannot start containers."""


def output_of(*command, **options):
    """Raises Unavailable if the command fails."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    except OSError as error:
        raise Unavailable(error) from error
    if result.returncode:
        raise Unavailable(f"{command[0]}: {result.stderr.strip()}")
    return result.stdout


def program_path(program):
    if path := shutil.which(program):
        return path
    raise Unavailable(f"{program} is not installed")


def resolve(template):
    """The OCI profile that a runtime gets for a Docker or Podman file."""
    return json.loads(
        subprocess.check_output([BUILD / "tests/containers/container_resolve", template])
    )


def scratch_directory():
    directory = tempfile.mkdtemp(prefix="scbpf-")
    atexit.register(shutil.rmtree, directory)
    return Path(directory)


def make_root(root):
    busybox = program_path("busybox")
    for name in ("bin", "dev", "proc", "tmp"):
        (root / name).mkdir(parents=True)
    shutil.copy(busybox, root / "bin/busybox")
    shutil.copy(PROBE, root / "bin/probe")
    for name in ("cat", "grep", "mkdir", "sh", "true"):
        (root / "bin" / name).symlink_to("busybox")
    return root


def enter_private_mounts():
    """Moves this process to a mount namespace of its own. Returns a tmpfs there, as /run is."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS):
        raise Unavailable(f"no mount namespace: {os.strerror(ctypes.get_errno())}")
    output_of("mount", "--make-rprivate", "/")
    # crun refuses hybrid cgroups. Show it cgroup2 alone, and only a subtree, because runtimes turn
    # on controllers in the root that they see.
    if (CGROUPS / "unified/cgroup.procs").exists():
        try:
            subtree = tempfile.mkdtemp(prefix="scbpf-", dir=CGROUPS / "unified")
        except OSError as error:
            raise Unavailable(f"no cgroup: {error}") from error
        atexit.register(os.rmdir, subtree)
        mount("--bind", subtree, CGROUPS)
    directory = scratch_directory()
    mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", directory)
    return directory


def mount(*words):
    output_of("mount", *words)
    atexit.register(output_of, "umount", "--lazy", words[-1])


def configuration(root, command, seccomp=None, **more):
    namespaces = [{"type": name} for name in ("pid", "network", "ipc", "uts", "mount")]
    return {
        "ociVersion": "1.0.2",
        "process": {
            "user": {"uid": 0, "gid": 0},
            "args": list(command),
            "env": ["PATH=/bin"],
            "cwd": "/",
            "capabilities": {"bounding": []},
            "noNewPrivileges": True,
        },
        "root": {"path": str(root), "readonly": True},
        "mounts": [
            {"destination": "/" + place, "type": kind, "source": kind}
            for place, kind in (("proc", "proc"), ("dev", "tmpfs"), ("tmp", "tmpfs"))
        ],
        "linux": {"namespaces": namespaces, **({"seccomp": seccomp} if seccomp else {})},
        **more,
    }


def write_bundle(bundle, config):
    """Without white space, as Docker, containerd and Podman write it."""
    bundle.mkdir(exist_ok=True)
    (bundle / "config.json").write_text(json.dumps(config, separators=(",", ":")))
    return bundle


class Runtime:
    """An OCI runtime with a state directory of its own. It is known to start a plain container."""

    def __init__(self, program, directory, root):
        self.path = program_path(program)
        self.state = Path(tempfile.mkdtemp(prefix="state-", dir=directory))
        self.name = f"scbpf-{os.getpid()}"
        plain = write_bundle(directory / "plain", configuration(root, ["true"]))
        output_of(*self.run_command(plain), stdin=subprocess.DEVNULL)

    def command(self, *words):
        return [self.path, "--root", str(self.state), *map(str, words)]

    def run_command(self, bundle):
        return self.command("run", "--bundle", bundle, self.name)
