"""Boots Debian's kernel for another architecture in qemu: files go in, and output comes back.

    guest = Guest("arm64", scratch)
    guest.add("/input", b"text")
    [result] = guest.run("wc -c /input")

The guest has busybox, a root shell and no network. .ci/stages/kernels fetches what it needs.
"""

import base64
import io
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

FOLDER = os.environ.get("SCBPF_GUESTS")

# By Debian's name. A Cortex-A57 runs 32-bit programs too.
EMULATORS = {
    "arm64": "qemu-system-aarch64 -machine virt -cpu cortex-a57",
    "s390x": "qemu-system-s390x -machine s390-ccw-virtio",
}
OPTIONS = "-nodefaults -nic none -display none -serial stdio -no-reboot -m 1G"
KERNEL_OPTIONS = "loglevel=1 panic=-1 audit=0 cryptomgr.notests"

# The console is slow and takes only text. stty waits until it has taken all.
INIT = """#!/bin/busybox sh
/bin/busybox mkdir -p /dev /proc /sys /tmp /var/cache /results
/bin/busybox --install -s /bin
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
for name in $(ls /commands); do
    echo "command $name"
    sh /commands/$name </dev/null >/results/$name.out 2>/results/$name.err
    echo $? >/results/$name.status
done
echo "[results $(tar -cz -C /results . | base64) end]"
stty sane
poweroff -f
"""


class Guest:
    def __init__(self, machine, scratch):
        self.machine = machine
        self.root = scratch / "root"
        self.image = scratch / "initramfs"
        self.add("/bin/busybox", Path(FOLDER, machine, "busybox"))
        self.add("/init", INIT.encode())

    def add(self, path, content):
        """Makes an executable file of bytes, or of a file on this machine."""
        target = self.root / Path(os.path.normpath(path)).relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.read_bytes())
        target.chmod(0o755)

    def add_program(self, path):
        """A dynamic program and its libraries, at the paths that they have here."""
        user_mode = EMULATORS[self.machine].split()[0].replace("-system", "")
        listing = [user_mode, "-E", "LD_TRACE_LOADED_OBJECTS=1", path]
        libraries = re.findall(r"(/\S+) \(0x", subprocess.check_output(listing, text=True))
        for each in (path, *libraries):
            self.add(each, Path(each))

    def run(self, *commands, timeout=500):
        """Boots, and gives a CompletedProcess for each shell command. They run in this order."""
        shutil.rmtree(self.root / "commands", ignore_errors=True)
        names = [f"{index:06}" for index in range(len(commands))]
        for name, command in zip(names, commands, strict=True):
            self.add(f"/commands/{name}", command.encode())
        files = self.boot(timeout)
        return [
            subprocess.CompletedProcess(
                command, int(files[f"{name}.status"]), files[f"{name}.out"], files[f"{name}.err"]
            )
            for name, command in zip(names, commands, strict=True)
        ]

    def boot(self, timeout):
        with self.image.open("wb") as image:
            pack = "find . | cpio --quiet --create --format newc --owner 0:0"
            subprocess.run(pack, shell=True, cwd=self.root, stdout=image, check=True)
        command = [*EMULATORS[self.machine].split(), *OPTIONS.split(), "-append", KERNEL_OPTIONS]
        command += ["-kernel", Path(FOLDER, self.machine, "vmlinuz"), "-initrd", self.image]
        command = ["timeout", "--foreground", str(timeout), *command]
        qemu = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        results = re.search(rb"\[results (.*) end\]", qemu.stdout, re.DOTALL)
        if not results:
            console = (qemu.stdout + qemu.stderr).decode(errors="replace")
            raise RuntimeError(f"the {self.machine} guest gave no results:\n{console[-2000:]}")
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(results[1]))) as archive:
            files = (each for each in archive if each.isfile())
            return {Path(each.name).name: archive.extractfile(each).read() for each in files}
