"""The cache on a small tmpfs, such as $XDG_RUNTIME_DIR."""

import mmap
import os
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import main
from shards import SEAL_SIZE, V1, StoreCase, contents, enter_mount_namespace, sealed, stamps

PAGE = mmap.PAGESIZE
SMALLEST_SHARD = 4 * PAGE


class Space(StoreCase):
    def make_disk(self, pages, inodes=0):
        self.disk = self.dir / "run"
        self.disk.mkdir()
        self.mount("tmpfs", f"mode=700,nr_blocks={pages},nr_inodes={inodes}", self.disk)
        self.cache = self.disk / "scbpf"
        self.share = pages * PAGE // 10

    def resize(self, pages):
        subprocess.run(["mount", "-o", f"remount,nr_blocks={pages}", self.disk], check=True)
        self.share = pages * PAGE // 10

    def used(self):
        status = os.statvfs(self.disk)
        return (status.f_blocks - status.f_bfree) * status.f_frsize

    def look_up(self, index):
        """Where the program came from, and the notes of trouble."""
        words = [self.sample(index), "--engine=direct", "--cache-dir", self.cache]
        result = self.json("compile", *words)
        notes = [d["message"] for d in result["diagnostics"] if d["code"] == "cache-trouble"]
        return result["source"], " ".join(notes)

    def fill(self, indices):
        """Returns the shards that each wrote. File times are coarse, so they are set apart."""
        written = []
        for index in indices:
            self.assertEqual(self.look_up(index), ("compiled", ""))
            shards = {path for path in self.cache.glob("*/*") if path.stat().st_mtime > 1e6}
            for path in shards:
                os.utime(path, (index, index))
            written.append(shards)
        return written

    def test_it_keeps_to_a_tenth_by_dropping_the_oldest(self):
        self.make_disk(800)
        written = []
        for index in range(30):
            written += self.fill([index])
            self.assertLessEqual(self.used(), self.share)
        self.assertGreater(self.used(), self.share * 0.9 - SMALLEST_SHARD)
        age = {path: index for index, shards in enumerate(written) for path in shards}
        kept = [index for path, index in age.items() if path.exists()]
        dropped = [index for path, index in age.items() if not path.exists()]
        self.assertLessEqual(max(dropped), min(kept))
        self.assertEqual([self.look_up(i)[0] for i in (29, 22, 0)], ["cache", "cache", "compiled"])

    def test_it_keeps_to_a_tenth_of_the_inodes(self):
        self.make_disk(0, inodes=100)
        self.fill(range(10))
        self.assertIn(len(contents(self.cache)), range(8, 11))
        self.assertEqual(self.look_up(9), ("cache", ""))

    def test_a_crowd_ends_within_the_share(self):
        self.make_disk(800)
        with ThreadPoolExecutor(12) as crowd:
            self.assertEqual({each[0] for each in crowd.map(self.look_up, range(48))}, {"compiled"})
        self.assertLessEqual(self.used(), self.share)
        self.assertGreater(self.used(), self.share / 2)
        self.scbpf("cache", "verify", "--cache-dir", self.cache)

    def test_nothing_is_stored_where_space_is_short(self):
        self.make_disk(800)
        self.fill([0])
        state = self.write("run/state", bytes(700 * PAGE))
        before = contents(self.cache)
        source, notes = self.look_up(1)
        self.assertEqual((source, contents(self.cache)), ("compiled", before))
        self.assertIn("not stored: the file system is short of space", notes)
        self.assertEqual(self.look_up(0), ("cache", ""))
        state.unlink()
        self.assertEqual([self.look_up(1), self.look_up(1)], [("compiled", ""), ("cache", "")])

    def test_nothing_is_stored_where_inodes_are_short(self):
        self.make_disk(800, inodes=100)
        for index in range(90):
            self.write(f"run/{index}", "")
        self.assertIn("short of inodes", self.look_up(0)[1])
        self.assertEqual(contents(self.cache), {})

    def test_a_shard_larger_than_the_share_is_not_stored(self):
        self.make_disk(100)
        self.fill([0])
        large = self.write("large.json", self.sample(1).read_text().ljust(60000))
        said = self.scbpf("compile", "--verbose", large, "--cache-dir", self.cache).stderr
        if PAGE == 4096:
            self.assertIn("larger than the cache's share", said)
        self.assertLessEqual(self.used(), self.share)
        self.assertTrue(contents(self.cache))

    def test_a_cache_that_filled_its_disk_shrinks_at_the_next_miss(self):
        self.make_disk(8000)
        self.fill(range(25))
        self.resize(self.used() // PAGE)
        before = stamps(self.cache)
        self.assertEqual(self.look_up(0), ("cache", ""))
        self.assertEqual(stamps(self.cache), before)
        self.look_up(100)
        self.assertLessEqual(self.used(), self.share)
        self.assertEqual(self.look_up(24), ("cache", ""))

    def test_eviction_spares_what_is_not_the_caches(self):
        self.make_disk(400)
        (shards,) = self.fill([0])
        magic = struct.pack("I", 0xBEEFC0DE)
        for path in shards:
            pages = path.read_bytes()[:-SEAL_SIZE]
            at = pages.index(magic) + len(magic)
            pages = pages[:at] + struct.pack("I", 77) + pages[at + 4 :]
            path.write_bytes(sealed(pages, int(path.stem, 16)))
        for name in (f"{V1}/notes", f"{V1}/000.mdb/notes", "v1-lmdb7.0/abc.mdb"):
            self.write(f"run/scbpf/{name}", "mine")
        others = contents(self.cache)
        for path in self.cache.glob("*/*"):
            os.utime(path, (0, 0))
        for index in range(1, 12):
            self.assertNotIn("not trimmed", self.look_up(index)[1])
        self.assertLessEqual(others.items(), contents(self.cache).items())
        self.assertLessEqual(self.used(), self.share + 2 * SMALLEST_SHARD + 3 * PAGE)

    def test_a_file_system_without_limits_sets_none(self):
        self.make_disk(0)
        self.fill(range(3))
        self.assertEqual(len(self.items(self.cache)), 6)

    def test_a_system_store_may_fill_its_disk_and_says_when_it_has(self):
        self.make_disk(9 * SMALLEST_SHARD // PAGE + 2)
        self.warm(self.sample(0), into=self.disk)
        before = contents(self.disk)
        failed = self.warm(self.sample(1), into=self.disk, status=1)
        self.assertIn("No space left", failed["failures"][0]["error"])
        self.assertEqual(contents(self.disk), before)


if __name__ == "__main__":
    enter_mount_namespace()
    main()
