"""The pre-warming guide's recipe for a running node, word for word, on an overlay of /usr/lib."""

import mmap
import os
import re
import shlex
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import SCBPF, SOURCE, main
from shards import StoreCase, contents, enter_mount_namespace

GUIDE = (SOURCE / "docs/prewarming.md").read_text()
RECIPE = re.search(r"## Updating a running node\n.*?```sh\n(.*?)```", GUIDE, re.DOTALL)[1]
STORE = Path("/usr/lib/scbpf")


class Update(StoreCase):
    def setUp(self):
        super().setUp()
        top = self.dir / "top"
        top.mkdir()
        self.mount("tmpfs", "mode=755", top)
        for name in ("upper", "work"):
            (top / name).mkdir()
        try:
            layers = f"lowerdir={STORE.parent},upperdir={top}/upper,workdir={top}/work"
            self.mount("overlay", layers, STORE.parent)
        except subprocess.CalledProcessError:
            self.skipTest("overlayfs is not available")
        if STORE.exists():
            self.skipTest("this machine has a system store")
        self.write("bin/scbpf", f'#!/bin/sh\nexec {shlex.join(SCBPF)} "$@"\n').chmod(0o755)
        self.system = STORE
        self.incoming = self.dir / "incoming"
        self.warm(self.sample(0), self.sample(1), into=self.incoming)

    def follow(self, umask=0o022):
        environment = {**os.environ, "PATH": f"{self.dir}/bin:{os.environ['PATH']}"}
        options = {"cwd": self.dir, "env": environment, "umask": umask, "capture_output": True}
        return subprocess.run(["sh", "-c", RECIPE], timeout=120, **options).returncode

    def test_it_installs_a_store_for_every_user(self):
        for umask in (0, 0o077):
            self.assertEqual(self.follow(umask), 0)
            self.assertEqual(contents(STORE), contents(self.incoming))
            self.assertEqual(self.source(self.sample(1)), "system")
            modes = {path.stat().st_mode & 0o777 for path in [STORE, *STORE.rglob("*")]}
            self.assertEqual(modes, {0o755, 0o644})
            self.assertEqual(list(STORE.parent.glob("scbpf.*")), [])

    def test_mapped_shards_are_not_touched(self):
        self.warm(self.sample(0), self.sample(2))
        mapped = []
        for path in STORE.glob("*/*"):
            file = self.enterContext(path.open("rb"))
            pages = self.enterContext(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
            mapped.append((file, pages, pages[:], os.fstat(file.fileno()).st_mtime_ns))
        self.assertEqual(self.follow(), 0)
        for file, pages, data, written in mapped:
            self.assertEqual((pages[:], os.fstat(file.fileno()).st_mtime_ns), (data, written))
        sources = [self.source(self.sample(index)) for index in range(3)]
        self.assertEqual(sources, ["system", "system", "compiled"])

    def test_containers_start_meanwhile(self):
        words = [self.sample(0), "--system-dir", STORE, "--cache-dir="]
        right = self.program(*words)
        done = threading.Event()

        def start_containers():
            programs = {self.program(*words)}
            while not done.is_set():
                programs.add(self.program(*words))
            return programs

        with ThreadPoolExecutor(2) as pool:
            readers = [pool.submit(start_containers) for _ in range(2)]
            try:
                self.assertEqual([self.follow() for _ in range(10)], [0] * 10)
            finally:
                done.set()
            self.assertEqual([reader.result() for reader in readers], [{right}] * 2)

    def test_a_bad_copy_changes_nothing(self):
        self.warm(self.sample(2))
        before = contents(STORE)
        shards = list(self.incoming.glob("*/*"))
        faults = {
            "cut short": lambda: os.truncate(shards[0], 5000),
            "empty": lambda: [path.unlink() for path in shards],
            "missing": lambda: self.incoming.rename(self.dir / "elsewhere"),
        }
        for name, fault in faults.items():
            fault()
            self.assertNotEqual(self.follow(), 0, name)
            self.assertEqual(contents(STORE), before, name)


if __name__ == "__main__":
    enter_mount_namespace()
    main()
