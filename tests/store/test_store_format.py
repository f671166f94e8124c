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
from shards import SEAL_SIZE, TEMPLATE, StoreCase, contents, key_of, sealed, xxh3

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

    def test_it_is_served_unless_stale(self):
        spelled = {"text": TEMPLATE, "policy": self.write("other.json", f" {TEMPLATE.read_text()}")}
        for item in self.items(self.system):
            words = [spelled[item["kind"]], "--arch=x86_64", "--engine", item["engine"]]
            self.assertEqual(self.source(*words), "system" if item["usable"] else "compiled", item)
            self.assertEqual(
                self.program(*words, "--system-dir", self.system),
                self.program(*words, "--no-cache"),
                "this input gives another program than it did: raise GENERATOR_VERSION",
            )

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
    main()
