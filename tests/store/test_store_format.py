"""A committed store of format v1 opens whole, however stale upgrades have made its entries.

Never remake it for a change that keeps the name v1. These commands, in tests/store, made it:

    rm -rf fixture
    scbpf warm template.json --arch x86_64 --engine checked --engine direct --kernel 6.1 \
        --system-dir fixture
"""

import struct
import sys
from pathlib import Path

from harness import main, skip_suite
from shards import SEAL_SIZE, TEMPLATE, V1, StoreCase, contents, forge, key_of, sealed, xxh3

FIXTURE = Path(__file__).with_name("fixture")


class Format(StoreCase):
    def setUp(self):
        """Git keeps neither modes nor owners, so the tests use a copy."""
        super().setUp()
        for name, data in contents(FIXTURE).items():
            self.write(f"system/{name}", data)

    def test_it_opens_whole(self):
        store = self.json("cache", "verify", "--system", "--system-dir", self.system)["stores"][0]
        self.assertEqual((store["entries"], store["damaged"], store["left_over"]), (4, 0, 0))
        self.assertEqual(
            sorted((i["engine"], i["kind"], i["arch"]) for i in self.items(self.system)),
            [(e, kind, "x86_64") for e in ("checked", "direct") for kind in ("policy", "text")],
        )

    def test_it_opens_whole_when_stale(self):
        """Listing checks each entry's key and program, whatever made it."""
        for item in self.items(self.system):
            forge(self.system, item, item["table"].encode(), b"0" * len(item["table"]))
        store = self.json("cache", "verify", "--system", "--system-dir", self.system)["stores"][0]
        self.assertEqual((store["entries"], store["stale"], store["damaged"]), (4, 4, 0))

    def test_warming_keeps_it(self):
        before = self.items(self.system)
        self.warm(TEMPLATE, "--arch=x86_64", "--engine=direct")
        after = self.items(self.system)
        self.assertEqual([item for item in before if item not in after], [])
        self.assertEqual(self.source(TEMPLATE, "--arch=x86_64", "--engine=direct"), "system")

    def test_old_and_new_files_are_as_documented(self):
        self.warm(TEMPLATE, "--arch=aarch64", into=self.cache)
        for store in (self.system, self.cache):
            items = self.items(store)
            for item in items:
                data = (store / item["file"]).read_bytes()
                self.assertEqual(item["file"], f"v1/{item['entry_key'][:3]}.mdb")
                self.assertEqual(data, sealed(data[:-SEAL_SIZE], int(item["entry_key"][:3], 16)))
                self.assertEqual(xxh3(b"".join(key_of(store, item))).hex(), item["entry_key"])


if __name__ == "__main__":
    if (struct.calcsize("N"), sys.byteorder) != (8, "little"):
        skip_suite("the fixture holds the LMDB files of a 64-bit little-endian machine")
    if V1 != "v1":
        skip_suite("the fixture holds the files of LMDB 0.9")
    main()
