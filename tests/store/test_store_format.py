"""What each release stored in format v1 is still listed, verified and pruned.

Never remake a fixture. In tests/store, the release of its name made it with these commands:

    warm="scbpf warm template.json --arch x86_64 --kernel 6.1"
    $warm --engine checked --engine direct --system-dir fixtures/1.0.0

    $warm --engine checked --engine libseccomp --system-dir fixtures/1.1.0
    $warm --engine direct --enosys --narrow --system-dir fixtures/1.1.0
"""

import struct
import sys
from pathlib import Path

from harness import main, skip_suite
from shards import SEAL_SIZE, TEMPLATE, V1, StoreCase, contents, key_of, sealed, xxh3

FIXTURES = Path(__file__).with_name("fixtures")


class Release:
    """Has `release`, and the `targets` that it stored, as (engine, enosys, narrow)."""

    def setUp(self):
        """Git keeps neither modes nor owners, so the tests use a copy."""
        super().setUp()
        for name, data in contents(FIXTURES / self.release).items():
            self.write(f"system/{name}", data)

    def manage(self, action, **options):
        words = ["--system", "--system-dir", self.system]
        store = self.json("cache", action, *words, **options)["stores"][0]
        return store["entries"], store["stale"], store["damaged"], store["left_over"]

    def test_it_is_listed(self):
        fields = "arch", "kind", "engine", "enosys", "narrow"
        self.assertCountEqual(
            [tuple(item[field] for field in fields) for item in self.items(self.system)],
            [("x86_64", kind, *each) for kind in ("policy", "text") for each in self.targets],
        )

    def test_it_is_sound_but_fails_verification_until_it_is_warmed(self):
        old = 2 * len(self.targets)
        self.assertEqual(self.manage("verify", status=1), (old, old, 0, 0))
        added = self.warm(TEMPLATE)["added"]
        self.assertEqual(self.manage("verify"), (old + added, old, 0, 0))

    def test_pruning_removes_it_and_keeps_what_is_new(self):
        old = 2 * len(self.targets)
        self.warm(TEMPLATE, into=self.dir / "fresh")
        self.warm(TEMPLATE)
        self.assertEqual(self.manage("prune"), (old, old, 0, 0))
        self.assertTrue(contents(self.system) == contents(self.dir / "fresh"))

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


class First(Release, StoreCase):
    release = "1.0.0"
    targets = (("checked", False, False), ("direct", False, False))


class Second(Release, StoreCase):
    """Its entries of engine checked hold a note whose code is gone."""

    release = "1.1.0"
    targets = (("checked", False, False), ("libseccomp", False, False), ("direct", True, True))


if __name__ == "__main__":
    if (struct.calcsize("N"), sys.byteorder) != (8, "little"):
        skip_suite("the fixtures hold the LMDB files of a 64-bit little-endian machine")
    if V1 != "v1":
        skip_suite("the fixtures hold the files of LMDB 0.9")
    main()
