"""Starts profiles under unmodified runtimes, and keeps each container still for a look at its
filter.

SCBPF_RUNTIMES lists the programs, apart by colons; by default they are crun and runc. Write
PROGRAM=LIBRARY for one whose libseccomp is not the one that ldd shows."""

import contextlib
import functools
import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import bundles
import harness
import probing
from harness import profile, rule

SPIN = harness.BUILD / "tests/containers/container_spin"
# What any of the runtimes may call under its filter.
STARTING = probing.BASICS + " clone3 epoll_create1 eventfd2 openat2 pipe2 restart_syscall"
# A little over scbpf's own cap. It ends a libseccomp that hangs.
CPU_SECONDS = 6


class NoStart(Exception):
    pass


def cap_cpu():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def state_of(pid):
    """The name and the state of a process."""
    try:
        return re.match(r"\d+ \((.*)\) (.)", Path(f"/proc/{pid}/stat").read_text()).groups()
    except (FileNotFoundError, ProcessLookupError):
        return "", "Z"


def wait_for(pid, condition):
    deadline = time.monotonic() + 30
    while not condition(*state_of(pid)):
        assert time.monotonic() < deadline, state_of(pid)
        time.sleep(0.002)


class Stock(bundles.Runtime):
    def __init__(self, spelling, directory, root):
        program, _, library = spelling.partition("=")
        super().__init__(program, directory, root)
        self.root = root
        self.bundle = directory / "bundle"
        self.config = self.bundle / "config.json"
        said = bundles.output_of(self.path, "--version")
        self.software, release = re.match(r"(\w+) version (\d+(?:\.\d+){1,2})", said).groups()
        self.release = f"{self.software}-{release}"
        linked = re.search(r"libseccomp\S* => (\S+)", bundles.output_of("ldd", self.path))
        self.library = os.path.realpath(library or linked[1])
        self.options = ("--for", self.release, "--libseccomp", self.library)

    @functools.cached_property
    def has_listeners(self):
        """A runtime that was built with old kernel headers has none, as conda-forge's crun."""
        try:
            with self.running(profile("ALLOW", rule("acct", "NOTIFY"), listenerPath="/agent")):
                return True
        except NoStart as failure:
            assert "flag is not supported" in str(failure), failure
            return False

    def is_built_for(self, seccomp):
        return "SCMP_ACT_NOTIFY" not in json.dumps(seccomp) or self.has_listeners

    def prepare(self, seccomp):
        """Writes the bundle. An older crun's cache overlooks errnos, so that is emptied."""
        shutil.rmtree(self.state / ".cache", ignore_errors=True)
        bundles.write_bundle(self.bundle, bundles.configuration(self.root, ["spin"], seccomp))
        return self.config

    @contextlib.contextmanager
    def running(self, seccomp):
        """Gives the operand for the container, or raises NoStart."""
        log, pid_file, listener = (self.bundle / name for name in ("log", "pid", "listener"))
        if "listenerPath" in seccomp:
            seccomp = seccomp | {"listenerPath": str(listener)}
        self.prepare(seccomp)
        listener.unlink(missing_ok=True)
        pid_file.unlink(missing_ok=True)
        words = "run", "--detach", "--pid-file", pid_file, "--bundle", self.bundle, self.name
        with log.open("w") as output, socket.socket(socket.AF_UNIX) as agent:
            agent.bind(str(listener))
            agent.listen()
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            try:
                command = self.command(*words)
                ran = subprocess.run(command, **streams, preexec_fn=cap_cpu, timeout=60)
                # crun reports success when the part of it that detaches is killed.
                if ran.returncode or not pid_file.exists():
                    raise NoStart(log.read_text())
                pid = json.loads(pid_file.read_text())
                wait_for(pid, lambda name, state: name == "spin" or state in "ZX")
                if state_of(pid)[0] != "spin":
                    raise NoStart(log.read_text())
                os.kill(pid, signal.SIGSTOP)
                wait_for(pid, lambda _, state: state == "T")
                yield f"pid:{pid}"
                os.kill(pid, signal.SIGKILL)
            finally:
                subprocess.run(self.command("delete", "--force", self.name), **streams, timeout=60)
                self.remove_cgroup()

    def remove_cgroup(self):
        """A crun that is killed leaves it behind, and its container's process ends by itself."""
        cgroup = bundles.CGROUPS / self.name
        deadline = time.monotonic() + 30
        while cgroup.exists():
            assert time.monotonic() < deadline
            with contextlib.suppress(OSError):
                cgroup.rmdir()

    @contextlib.contextmanager
    def with_library(self, library):
        """In this process's private mount namespace."""
        bundles.output_of("mount", "--bind", library, self.library)
        try:
            yield
        finally:
            bundles.output_of("umount", "--lazy", self.library)


class StockCase(harness.Case):
    runtimes = ()

    def diagnostics(self, command, runtime, path):
        (found,) = self.json(command, path, *runtime.options, status=None)["files"]
        return found["diagnostics"]

    def verdicts(self, process, calls):
        return {call: self.json("explain", process, *call.split())["verdict"] for call in calls}


def main():
    os.environ.pop("LD_LIBRARY_PATH", None)  # runc's init would not see it
    try:
        directory = bundles.enter_private_mounts()
        root = bundles.make_root(directory / "root")
        shutil.copy(SPIN, root / "bin/spin")
        spellings = os.environ.get("SCBPF_RUNTIMES", "crun:runc").split(":")
        StockCase.runtimes = [Stock(each, directory, root) for each in spellings]
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    for runtime in StockCase.runtimes:
        print(f"{runtime.release} with {runtime.library}")
    harness.main()
