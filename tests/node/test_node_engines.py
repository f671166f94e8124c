"""Points containerd and Podman at the launchers, with the lines that `node enable` prints."""

import atexit
import ctypes
import hashlib
import io
import json
import os
import re
import subprocess
import tarfile
import tempfile
import textwrap
import time
from pathlib import Path
from unittest import mock

import nodes
from guides import GuideCase
from harness import BUILD, SOURCE
from nodes import BIN, PROFILE, NodeCase, bundles, maker_of_filter

CLONE_NEWNET = 0x40000000
NAME = f"scbpf-{os.getpid()}"
SOCKET = "/run/containerd/containerd.sock"
# The tests have no registry, no delegated controllers and nothing to install.
CONTAINERD_SETTINGS = """
[plugins."io.containerd.internal.v1.opt"]
path = "/run/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:latest"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "native"
"""
PODMAN_SETTINGS = """
[containers]
cgroups = "{cgroups}"
pids_limit = 0
netns = "none"
log_driver = "none"
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
"""
STORAGE_SETTINGS = """
[storage]
driver = "vfs"
graphroot = "/var/lib/containers/storage"
runroot = "/run/containers/storage"
"""


def lines_for(engine, printed):
    """The file that an engine's heading names, or None, and the lines below it."""
    heading, lines = re.search(rf"^({engine},.*)\n((?:  .*\n)+)", printed, re.M).groups()
    file = re.search(r"/etc/[\w./]+", heading)
    return file and Path(file[0]), textwrap.dedent(lines)


def field(number, content):
    """Of a protocol buffer: a small number, text or a message."""
    if isinstance(content, int):
        return bytes([number << 3, content])
    content = content.encode() if isinstance(content, str) else content
    size = len(content)
    length = [size] if size < 128 else [size & 127 | 128, size >> 7]
    return bytes([number << 3 | 2, *length]) + content


def call_cri(method, request):
    """As the kubelet does. Gives the reply's message."""
    result = subprocess.run(
        [
            *("curl", "--silent", "--http2-prior-knowledge", "--unix-socket", SOCKET),
            *("--noproxy", "*", "--dump-header", "/dev/stderr", "--data-binary", "@-"),
            *("--header", "content-type: application/grpc", "--header", "te: trailers"),
            f"http://localhost/runtime.v1.RuntimeService/{method}",
        ],
        input=b"\0" + len(request).to_bytes(4, "big") + request,
        capture_output=True,
        timeout=60,
    )
    if b"grpc-status: 0" not in result.stderr:
        raise ConnectionError(result.stderr.decode())
    return result.stdout[5:]


def write_pause_image(path):
    """As `docker save` would."""
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as archive:
        archive.add(root / "bin/busybox", "busybox")
    config = {
        "os": "linux",
        "architecture": bundles.output_of("dpkg", "--print-architecture").strip(),
        "config": {"Entrypoint": ["/busybox", "sleep", "600"]},
        "rootfs": {
            "type": "layers",
            "diff_ids": ["sha256:" + hashlib.sha256(layer.getvalue()).hexdigest()],
        },
    }
    manifest = [{"Config": "config", "RepoTags": ["localhost/pause:latest"], "Layers": ["layer"]}]
    files = {"config": json.dumps(config).encode(), "manifest.json": json.dumps(manifest).encode()}
    with tarfile.open(path, "w") as archive:
        for name, content in (files | {"layer": layer.getvalue()}).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path


def eventually(action):
    deadline = time.monotonic() + 60
    while True:
        try:
            return action()
        except (ConnectionError, bundles.Unavailable):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


class EngineCase(NodeCase):
    # crun 1.8 needs CAP_SYS_RESOURCE to deny devices in a cgroup, as it would for a pod too.
    cgroups = "disabled"

    def setUp(self):
        super().setUp()
        self.profile = self.write("profile.json", PROFILE)
        self.overlay("/etc")

    def overlay(self, folder):
        upper, work = (tempfile.mkdtemp(dir=self.dir) for _ in range(2))
        os.chmod(upper, 0o755)
        layers = f"lowerdir={folder},upperdir={upper},workdir={work}"
        self.mount("-t", "overlay", "-o", layers, "overlay", folder)

    def configure_podman(self):
        self.write("/etc/containers/storage.conf", STORAGE_SETTINGS)
        settings = PODMAN_SETTINGS.format(cgroups=self.cgroups)
        self.write("/etc/containers/containers.conf.d/test.conf", settings)

    def point(self, engine, printed, more=""):
        file, lines = lines_for(engine, printed)
        file.parent.mkdir(exist_ok=True)
        file.write_text(lines + more)

    def start_containerd(self):
        self.point("containerd 1", self.printed, CONTAINERD_SETTINGS)
        with (self.dir / "containerd.log").open("w") as log:
            daemon = subprocess.Popen(["containerd"], stdout=log, stderr=log)
        self.addCleanup(daemon.wait, 60)
        self.addCleanup(daemon.terminate)
        eventually(lambda: call_cri("Version", b""))


class Engines:
    def setUp(self):
        super().setUp()
        self.printed = self.scbpf("node", "enable", self.name).stdout

    def test_ctr(self):
        self.start_containerd()
        (root / "calls").write_bytes(nodes.CALLS)  # ctr can lose an early end of its input
        command = "sh", "-c", "probe < /calls"
        spec = self.write("spec.json", bundles.configuration(root, command, PROFILE))
        run = "ctr", "run", "--rm", "--config", spec
        option = lines_for("ctr", self.printed)[1].split()
        self.assertEqual(maker_of_filter([*run, f"{NAME}-stock"]), "libseccomp")
        self.assertEqual(maker_of_filter([*run, *option, f"{NAME}-ours"]), "scbpf")
        self.scbpf("node", "disable")
        self.assertEqual(maker_of_filter([*run, *option, f"{NAME}-later"]), "libseccomp")

    def test_podman(self):
        self.configure_podman()
        start = "podman", "run", "--interactive"
        run = [*start, "--rm", "--security-opt", f"seccomp={self.profile}"]
        probe = "--rootfs", root, "probe"
        self.assertEqual(maker_of_filter([*run, "--runtime", self.name, *probe]), "libseccomp")
        self.point("Podman", self.printed)
        self.assertEqual(maker_of_filter([*run, *probe]), "scbpf")

        # With Podman's own profile.
        bundles.output_of(*start, "--detach", "--name", "web", "--rootfs", root, "cat")
        self.addCleanup(bundles.output_of, "podman", "rm", "--force", "--time", "0", "web")
        self.assertEqual(self.status(BIN / self.name)["fallbacks"], 0)
        self.scbpf("node", "disable")
        self.assertEqual(bundles.output_of("podman", "exec", "web", "sh", "-c", "echo up"), "up\n")
        self.assertEqual(maker_of_filter([*run, *probe]), "libseccomp")

    def test_the_lines_for_docker_are_json(self):
        settings = json.loads(lines_for("Docker", self.printed)[1])
        path = settings["runtimes"][settings["default-runtime"]]["path"]
        self.assertEqual(path, str(BIN / self.name))


class Crun(Engines, EngineCase):
    name = "crun"


class Runc(Engines, EngineCase):
    name = "runc"
    cgroups = "no-conmon"

    def start_pod(self):
        """On the node's network, under the profile. Gives its ID."""
        metadata = field(1, "pod") + field(2, "1") + field(3, "default")
        seccomp = field(1, 2) + field(2, str(self.profile))
        security = field(1, field(1, 2)) + field(9, seccomp)
        request = field(1, field(1, metadata) + field(8, field(2, security)))
        pod = call_cri("RunPodSandbox", request)
        self.addCleanup(call_cri, "RemovePodSandbox", pod)
        return pod[2:].decode()

    def test_a_pod_under_containerd(self):
        self.start_containerd()
        ctr = "ctr", "--namespace", "k8s.io"
        image = write_pause_image(self.dir / "pause.tar")
        bundles.output_of(*ctr, "images", "import", "--snapshotter", "native", image)
        pod = self.start_pod()
        pid = re.search(rf"{pod} +(\d+)", bundles.output_of(*ctr, "tasks", "list"))[1]
        self.scbpf("diff", "--enosys", self.profile, f"pid:{pid}")

        # The engine still points at the launcher, and its pod is running.
        self.scbpf("node", "disable")
        bundles.output_of(*ctr, "tasks", "exec", "--exec-id", "x", pod, "/busybox", "true")
        call_cri("StopPodSandbox", field(1, pod))


class Guide(EngineCase, GuideCase):
    def test_its_commands_print_what_it_shows(self):
        if not Path("/usr/lib/x86_64-linux-gnu/libseccomp.so.2.5.4").exists():
            self.skipTest("the guide shows the output of Debian 12 on x86_64")
        self.overlay("/usr/lib")
        self.configure_podman()
        bundles.output_of("tar", "--create", "--file", self.dir / "image.tar", "-C", root, ".")
        bundles.output_of("podman", "import", self.dir / "image.tar", "busybox")
        self.addCleanup(bundles.output_of, "podman", "rm", "--all", "--force", "--time", "0")
        with mock.patch.dict(os.environ, PATH=f"{BUILD}/bin:/usr/sbin:/usr/bin"):
            del os.environ["SCBPF_SYSTEM_DIR"]
            self.follow((SOURCE / "docs/operators.md").read_text())


def prepare(directory):
    global root
    for program in "containerd", "ctr", "curl", "podman":
        bundles.program_path(program)
    if ctypes.CDLL(None).unshare(CLONE_NEWNET):
        raise bundles.Unavailable("no network namespace")
    bundles.output_of("busybox", "ip", "link", "set", "lo", "up")
    bundles.mount("-t", "tmpfs", "tmpfs", "/dev/shm")
    # Engines leave empty cgroups behind, so they see only one of their own.
    subtree = Path(tempfile.mkdtemp(prefix="scbpf-", dir=bundles.CGROUPS))
    atexit.register(bundles.output_of, "find", subtree, "-type", "d", "-delete")
    bundles.mount("--bind", subtree, bundles.CGROUPS)
    root = bundles.make_root(directory / "root")
    for name in "echo", "sleep":
        (root / "bin" / name).symlink_to("busybox")
    bundles.Runtime("runc", directory, root)


if __name__ == "__main__":
    nodes.main(prepare)
