"""Two builds, with LMDB 0.9 and 1.0, share the stores of one node.

SCBPF_LMDB_1_0 is a directory with LMDB 1.0 as liblmdb.so.0. Without it, only what needs no
second library is tested. The stage lmdb-1.0 sets it.
"""

import os
import struct
import unittest

from harness import main, skip_suite
from shards import SEAL_SIZE, V1, StoreCase, contents, forge, number, sealed

LMDB_1_0 = os.environ.get("SCBPF_LMDB_1_0")
OLD = dict(os.environ)
NEW = {**OLD, "LD_LIBRARY_PATH": f"{LMDB_1_0}:{OLD.get('LD_LIBRARY_PATH', LMDB_1_0)}"}
VARIANT = ["--engine=direct", "--enosys"]
MAGIC = struct.pack("I", 0xBEEFC0DE)


class Stores(StoreCase):
    def warm(self, *words, **options):
        """One variant, so that a profile has two entries in either store."""
        return super().warm(*words, *VARIANT, **options)

    def look_up(self, build, index):
        """Where the program came from, and the notes of trouble."""
        stores = ["--cache-dir=cache", "--system-dir=system"]
        result = self.json("compile", self.sample(index), *VARIANT, *stores, env=build)
        notes = [d["message"] for d in result["diagnostics"] if d["code"] == "cache-trouble"]
        return result["source"], notes

    def count(self, build, *words):
        words = [*words, "--cache-dir=cache", "--system-dir=system"]
        store = self.json("cache", *words, env=build)["stores"][-1]
        self.assertEqual((store["damaged"], store["left_over"], store["error"]), (0, 0, None))
        return store["entries"]

    def assert_untouched_by(self, build):
        before = contents(self.cache), contents(self.system)
        for store in ([], ["--system"]):
            for action in (["list"], ["prune"], ["prune", "--max-size=0"], ["clear"]):
                self.assertEqual(self.count(build, *action, *store), 0)
        self.assertEqual((contents(self.cache), contents(self.system)), before)

    def assert_0_9_leaves_alone(self):
        """Sample 0 is in the cache and sample 1 in the system store, in foreign shards in v1."""
        self.assert_untouched_by(OLD)
        before = contents(self.cache), contents(self.system)
        source, notes = self.look_up(OLD, 0)
        self.assertEqual(source, "compiled")
        self.assertRegex(notes[-1], "not stored: .* another version of LMDB")
        said = self.warm(self.sample(1), status=1)["failures"][0]["error"]
        self.assertRegex(said, "another version of LMDB$")
        self.assertEqual((contents(self.cache), contents(self.system)), before)


class AnyVersion(Stores):
    def test_a_sealed_shard_of_an_unknown_version_is_left_alone(self):
        self.look_up(OLD, 0)
        self.warm(self.sample(1))
        for path in self.dir.glob("*/v1/*.mdb"):
            pages = path.read_bytes()[:-SEAL_SIZE]
            pages = pages.replace(MAGIC + struct.pack("I", 1), MAGIC + struct.pack("I", 77))
            path.write_bytes(sealed(pages, int(path.stem, 16)))
        self.assert_0_9_leaves_alone()


@unittest.skipUnless(LMDB_1_0, "SCBPF_LMDB_1_0 is not set")
class BothVersions(Stores):
    def test_each_keeps_its_own_cache(self):
        for source in ("compiled", "cache", "cache"):
            for build in (OLD, NEW):
                self.assertEqual(self.look_up(build, 0), (source, []))
        self.assertEqual(sorted(os.listdir(self.cache)), ["v1", "v1-lmdb1.0"])
        self.assertEqual([self.count(build, "verify") for build in (OLD, NEW)], [2, 2])

    def test_each_keeps_its_own_system_store(self):
        for build in (OLD, NEW):
            self.assertEqual(self.warm(self.sample(0), env=build)["added"], 2)
        for build in (OLD, NEW):
            self.assertEqual(self.count(build, "prune", "--system", "--stale"), 0)
        for build in (OLD, NEW):
            self.assertEqual(self.look_up(build, 0), ("system", []))

    def test_neither_removes_what_the_other_stored(self):
        for writer, other in ((OLD, NEW), (NEW, OLD)):
            self.look_up(writer, 0)
            self.warm(self.sample(1), env=writer)
            self.assert_untouched_by(other)
            words = ["cache", "verify", "--system", "--system-dir=system"]
            self.assertIn("version of LMDB", self.scbpf(*words, env=other, status=1).stderr)
            self.assertEqual(self.count(writer, "clear"), 2)
            self.assertEqual(self.count(writer, "clear", "--system"), 2)

    def test_damage_in_v1_is_left_to_0_9(self):
        self.look_up(OLD, 0)
        for name in contents(self.cache):
            self.write(f"cache/{name}", "damage")
        self.write("cache/v1.abc.new", "half")
        self.assert_untouched_by(NEW)
        self.assertEqual(self.look_up(NEW, 0), ("compiled", []))

    def test_what_1_0_once_wrote_to_v1_is_listed_and_pruned(self):
        self.look_up(NEW, 0)
        self.warm(self.sample(1), env=NEW)
        for store in (self.cache, self.system):
            (store / "v1-lmdb1.0").rename(store / "v1")
        self.assert_0_9_leaves_alone()
        for store in (self.cache, self.system):
            for item in self.items(store, env=NEW):
                forge(store, item, *(b"g" + number(each) + b"t" for each in (item["generator"], 1)))
        self.assertEqual(self.count(NEW, "verify"), 2)
        self.assertEqual(self.count(NEW, "list", "--system"), 2)
        self.assertEqual(self.count(NEW, "prune"), 2)
        self.assertEqual(self.count(NEW, "prune", "--system"), 2)
        self.assertEqual((contents(self.cache), contents(self.system)), ({}, {}))


if __name__ == "__main__":
    if V1 != "v1":
        skip_suite("the system's LMDB is not 0.9")
    main()
