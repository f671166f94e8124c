"""Servers that were recorded once, outside any container, serve under each runtime at first try.

SCBPF_SERVERS names a folder with the programs nginx and go-server, which ci.sh fills.
SCBPF_RUNTIMES lists the runtimes, apart by colons; by default they are crun and runc.
"""

import ctypes
import fcntl
import http.client
import os
import shutil
import socket
import struct
import subprocess
import time
from pathlib import Path

import bundles
import harness
from recording import PATIENCE, RecordingCase, read_until

CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
PAGE = b"served\n"
SHARED = "usr", "etc", "srv", "lib", "lib64"
NGINX = "/srv/nginx", "-e", "stderr", "-c", "/srv/nginx.conf"


def enter_private_network():
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
        raise bundles.Unavailable(f"no network namespace: {os.strerror(ctypes.get_errno())}")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def configuration(command, seccomp, no_new_privs):
    """It has this machine's programs, read-only, and this process's network."""
    config = bundles.configuration(root, command, seccomp)
    config["linux"]["namespaces"].remove({"type": "network"})
    config["mounts"] += [
        {
            "destination": f"/{name}",
            "source": f"/{name}",
            "options": ["rbind", "ro"],
            "type": "bind",
        }
        for name in SHARED
        if Path("/", name).exists()
    ]
    capabilities = ["CAP_CHOWN", "CAP_SETUID", "CAP_SETGID", "CAP_KILL"]
    config["process"] |= {
        "noNewPrivileges": no_new_privs,
        "capabilities": dict.fromkeys(("bounding", "effective", "permitted"), capabilities),
    }
    return config


class Servers(RecordingCase):
    def fetch_page(self, process):
        deadline = time.monotonic() + PATIENCE
        while True:
            connection = http.client.HTTPConnection("127.0.0.1", 8080, timeout=PATIENCE)
            try:
                connection.request("GET", "/")
                return self.assertEqual(connection.getresponse().read(), PAGE)
            except ConnectionRefusedError:
                if process.poll() is not None:
                    self.fail(process.stderr.read().decode())
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.01)
            finally:
                connection.close()

    def record(self, *command, daemon=False):
        """It gets an empty /tmp and the environment of a container."""
        private = 'mount -t tmpfs tmpfs /tmp && exec env -i PATH=/bin "$@"'
        words = "/srv/scbpf", "record", "--", *command
        recorder = self.spawn("unshare", "--mount", "sh", "-c", private, "sh", *words)
        if daemon:
            read_until(recorder.stderr, "the command has ended")
        self.fetch_page(recorder)
        recorder.terminate()
        output, errors = recorder.communicate(timeout=PATIENCE)
        self.assertEqual(recorder.returncode, 0, errors)
        self.write("p.json", output)
        self.assert_clean()

    def serve(self, runtime, config):
        bundle = bundles.write_bundle(self.dir / "bundle", config)
        container = self.spawn(*runtime.run_command(bundle))
        try:
            for _ in range(3):
                self.fetch_page(container)
            container.terminate()
            errors = container.communicate(timeout=PATIENCE)[1].decode()
            self.assertEqual(container.returncode, 0, errors)
            self.assertNotIn("not permitted", errors)
        finally:
            subprocess.run(runtime.command("delete", "--force", runtime.name), capture_output=True)

    def serve_everywhere(self, *command):
        for runtime in runtimes:
            for no_new_privs in True, False:
                with self.subTest(runtime.path, no_new_privs=no_new_privs):
                    self.serve(runtime, configuration(command, self.recorded(), no_new_privs))

    def test_nginx(self):
        self.record(*NGINX, daemon=True)
        self.serve_everywhere(*NGINX, "-g", "daemon off;")

    def test_python(self):
        self.record("/usr/bin/python3", "/srv/server.py")
        self.serve_everywhere("/usr/bin/python3", "/srv/server.py")

    def test_go(self):
        self.record("/srv/go-server")
        self.serve_everywhere("/srv/go-server")


if "SCBPF_SERVERS" not in os.environ:
    harness.skip_suite("SCBPF_SERVERS is not set")
try:
    directory = bundles.enter_private_mounts()
    enter_private_network()
    files = directory / "srv"
    for folder in os.environ["SCBPF_SERVERS"], Path(__file__).parent / "servers":
        shutil.copytree(folder, files, dirs_exist_ok=True)
    shutil.copy(harness.SCBPF[-1], files)
    (files / "index.html").write_bytes(PAGE)
    bundles.mount("--bind", files, "/srv")
    root = bundles.make_root(directory / "root")
    programs = os.environ.get("SCBPF_RUNTIMES", "crun:runc").split(":")
    runtimes = [bundles.Runtime(program, directory, root) for program in programs]
except bundles.Unavailable as reason:
    harness.skip_suite(f"containers cannot start: {reason}")
harness.main()
