"""scbpf cache, and finding out why a look-up missed."""

import fcntl
import os
import time

from harness import main
from shards import TEMPLATE, V1, StoreCase, contents, forge, number, stamps, xxh3


class Cache(StoreCase):
    def fill(self, index, *words):
        result = self.json("compile", self.sample(index), "--cache-dir", self.cache, *words)
        return result["key"]

    def manage(self, *words, **options):
        return self.json("cache", *words, "--cache-dir", self.cache, **options)["stores"][0]

    def say(self, *words, **options):
        return self.scbpf("cache", *words, "--cache-dir=cache", **options).stdout

    def keys(self):
        return {item["key"] for item in self.items(self.cache)}

    def fill_forged(self, change):
        """Adds a profile's two entries, each altered by change(item), in shards of their own."""
        while True:
            self.forged = getattr(self, "forged", 100) + 1
            apart = self.dir / f"apart-{self.forged}"
            key = self.json("compile", self.sample(self.forged), "--cache-dir", apart)["key"]
            items = self.items(apart)
            if items[0]["file"] == items[1]["file"]:
                continue
            for item in items:
                forge(apart, item, *change(item))
            files = contents(apart)
            if len(files) == 2 and not files.keys() & contents(self.cache).keys():
                for name, data in files.items():
                    self.write(f"cache/{name}", data)
                return key

    def fill_aged(self, seconds):
        then = number(int(time.time()) - seconds)
        return self.fill_forged(lambda item: (number(item["stored_at"]), then))

    def fill_stale(self):
        return self.fill_forged(lambda item: (item["table"].encode(), b"0" * len(item["table"])))

    def test_list_describes_each_entry(self):
        key = self.fill(0, "--arch=arm64", "--engine=direct", "--enosys")
        checked = self.fill(1, "--arch=amd64")
        items = sorted(
            (i for i in self.items(self.cache) if i["key"] == key), key=lambda i: i["kind"]
        )
        self.assertEqual([item["kind"] for item in items], ["policy", "text"])
        self.assertEqual(items[0]["entry_key"], key)
        wanted = {"arch": "aarch64", "engine": "direct", "enosys": True, "libseccomp": None}
        for item in items:
            self.assertEqual({name: item[name] for name in wanted}, wanted)
            self.assertEqual((item["usable"], item["problem"]), (True, None))
            self.assertGreater(item["size"], 8 * item["instructions"])
            self.assertAlmostEqual(item["stored_at"], time.time(), delta=600)
        table = self.say("list")
        self.assertRegex(table, "^KEY +BY +TARGET +ENGINE +LIBSECCOMP +GEN +TABLE +BYTES +USABLE\n")
        versions = rf"{items[0]['generator']} +{items[0]['table']}"
        self.assertRegex(table, rf"{key} policy aarch64\+enosys direct +- +{versions} +\d+ yes\n")
        self.assertRegex(table, rf"{checked} text +x86_64 +checked +2\.\d+\.\d+ +{versions} ")

    def test_list_says_why_an_entry_is_of_no_use(self):
        def next_generator(item):
            return (b"g" + number(item["generator"] + step) + b"t" for step in (0, 1))

        def other_libseccomp(item):
            version = int.from_bytes(bytes(map(int, item["libseccomp"].split("."))), "big")
            return (b"l" + number(version + step) for step in (0, 1))

        reasons = {
            self.fill_stale(): "made with another syscall table",
            self.fill_forged(next_generator): "made by another version of scbpf's generator",
            self.fill_forged(other_libseccomp): "made with another version of libseccomp",
        }
        self.assertEqual({i["key"]: i["problem"] for i in self.items(self.cache)}, reasons)
        self.assertIn(" no: made with another syscall table\n", self.say("list"))
        self.assertEqual(self.manage("verify")["stale"], 6)
        words = [self.sample(self.forged), "--cache-dir", self.cache]
        self.assertEqual(self.source(*words), "compiled")

    def test_stats_covers_both_stores_and_reading_changes_nothing(self):
        self.fill(0)
        self.warm(self.sample(1), self.sample(2))
        before = stamps(self.cache), stamps(self.system)
        both = ["--cache-dir", self.cache, "--system-dir", self.system]
        for action in ("list", "stats", "verify"):
            stores = self.json("cache", action, *both)["stores"]
            self.assertEqual(
                [(store["store"], store["entries"], store["bytes"]) for store in stores],
                [
                    (path.name, entries, sum(map(len, contents(path).values())))
                    for path, entries in ((self.system, 16), (self.cache, 2))
                ],
            )
        self.assertEqual((stamps(self.cache), stamps(self.system)), before)
        self.assertRegex(
            self.say("stats"),
            r"^cache cache: 2 entries \(0 stale\), 0 damaged, 0 left over, \d+ KiB",
        )

    def test_a_missing_store_is_empty_and_stays_missing(self):
        for action in ("list", "stats", "verify", "prune", "clear"):
            self.assertEqual(self.manage(action)["entries"], 0)
        self.assertFalse(self.cache.exists())

    def test_an_ignored_store_is_an_error_that_says_why(self):
        self.fill(0)
        self.cache.chmod(0o777)
        for action in ("list", "stats", "verify", "prune", "clear"):
            self.assertIn("writable by its group", self.manage(action, status=1)["error"])
        self.assertTrue(contents(self.cache))

    def test_verify_finds_damage_and_prune_removes_it(self):
        self.fill(0)
        self.say("verify")
        name, data = contents(self.cache).popitem()
        self.write(f"cache/{name}", data[:9000] + bytes([data[9000] ^ 1]) + data[9001:])
        self.write(f"cache/{V1}.abc.new", "half")
        said = self.say("verify", status=1)
        self.assertIn(f"damaged cache/{name}: {name} fails its checksum\n", said)
        self.assertIn(f"left-over cache/{V1}.abc.new", said)
        pruned = self.manage("prune")
        self.assertEqual((pruned["entries"], pruned["damaged"], pruned["left_over"]), (0, 1, 1))
        self.assertEqual(self.manage("verify")["items"], [])

    def test_verify_checks_entries_behind_a_good_seal(self):
        allow = b"\6\0\0\0\0\0\xff\x7f"
        self.fill_forged(lambda _: (allow, b"\xff" + allow[1:]))
        self.assertEqual(self.manage("verify", status=1)["damaged"], 2)

    def assert_prunes(self, words, keys):
        """A dry run names the same entries, and removes none."""
        before = self.keys(), stamps(self.cache)
        promised = self.manage("prune", "--dry-run", *words)
        self.assertIn(f"would remove {2 * len(keys)} entries", self.say("prune", "-n", *words))
        self.assertEqual((self.keys(), stamps(self.cache)), before)
        self.assertEqual(self.manage("prune", *words), promised)
        self.assertEqual(self.keys(), before[0] - keys)

    def test_prune_by_age(self):
        fresh, hours, days = self.fill(0), self.fill_aged(7200), self.fill_aged(3 * 86400)
        self.fill_stale()
        self.assert_prunes(["--max-age=1w"], set())
        self.assert_prunes(["--max-age=2d"], {days})
        self.assert_prunes(["--max-age=90m"], {hours})
        self.assertIn(fresh, self.keys())

    def test_prune_by_size(self):
        new, middle, old = (self.fill_aged(seconds) for seconds in (10, 1000, 2000))
        total = self.manage("stats")["bytes"]
        self.assert_prunes([f"--max-size={total}"], set())
        self.assert_prunes([f"--max-size={total * 2 // 3}"], {old})
        self.assert_prunes([f"--max-size={total // 3 // 1024 + 1}K"], {middle})
        self.assert_prunes(["--max-size=0"], {new})

    def test_prune_by_staleness(self):
        self.fill(0)
        self.assert_prunes(["--stale", "--max-age=1d"], {self.fill_stale(), self.fill_aged(90000)})
        self.assert_prunes([], {self.fill_stale()})

    def test_prune_goes_on_past_a_locked_shard(self):
        self.fill_stale()
        locked = self.items(self.cache)[0]["file"]
        with self.write(f"cache/{V1}.{locked[-7:-4]}.new", "").open() as draft:
            fcntl.flock(draft, fcntl.LOCK_EX)
            self.assertIn("another writer holds", self.manage("prune", status=1)["error"])
            self.assertEqual([item["file"] for item in self.items(self.cache)], [locked])

    def test_clear_removes_only_its_own_files(self):
        names = [
            "notes",
            f"{V1}.abc.new~",
            f"{V1}.1abc.new",
            f"{V1}/ABC.mdb",
            f"{V1}/1abc.mdb",
            "v2/abc.mdb",
        ]
        foreign = {name: b"mine" for name in names}
        for name, data in foreign.items():
            self.write(f"cache/{name}", data)
        (self.cache / f"{V1}/000.mdb").symlink_to("../notes")
        self.write(f"cache/{V1}.abc.new", "half")
        self.fill(0)
        self.write(f"cache/{V1}.def.warm", "half")
        before = stamps(self.cache)
        self.assertIn("would remove 2 entries", self.say("clear", "--dry-run"))
        self.assertEqual(stamps(self.cache), before)
        self.assertIn("removed 2 entries", self.say("clear"))
        self.assertEqual(contents(self.cache), foreign)

    def test_the_system_store_changes_only_when_asked(self):
        self.warm(self.sample(1))
        self.fill(0)
        self.scbpf("cache", "clear", "--system-dir", self.system, status=2)
        self.manage("clear", "--system-dir", self.system)
        self.manage("prune", "--system", "--max-age=1s", "--system-dir", self.system)
        self.assertEqual((len(self.items(self.system)), self.keys()), (8, set()))
        self.fill(0)
        self.manage("clear", "--system", "--system-dir", self.system)
        self.assertEqual((self.items(self.system), len(self.keys())), ([], 1))

    def spellings_of_the_system_store(self):
        (self.dir / "link").symlink_to("system")
        return self.system, "system", "system/", "./link/.", f"system/{V1}/.."

    def test_a_cache_that_is_the_system_store_is_refused(self):
        self.warm(self.sample(0))
        before = stamps(self.system)
        for cache in self.spellings_of_the_system_store():
            stores = ["--cache-dir", cache, "--system-dir", self.system]
            for action in (["clear"], ["clear", "-n"], ["prune", "--max-size=0"], ["verify"]):
                said = self.scbpf("cache", *action, *stores, status=1).stderr
                self.assertIn("also the system store", said)
        both = {**os.environ, "SCBPF_CACHE_DIR": "link", "SCBPF_SYSTEM_DIR": "system"}
        self.scbpf("cache", "clear", env=both, status=1)
        self.assertEqual(stamps(self.system), before)
        self.scbpf("cache", "clear", "--system", env=both)
        self.assertEqual(contents(self.system), {})

    def test_a_compile_does_not_change_a_system_store_that_is_the_cache(self):
        """It would store, evict, remove the damaged shards and sweep the draft."""
        self.warm(self.sample(0))
        for name in contents(self.system):
            self.write(f"system/{name}", "damage")
        self.warm(self.sample(1))
        self.write(f"system/{V1}.abc.new", "half")
        before = stamps(self.system)
        for cache in self.spellings_of_the_system_store():
            stores = ["--cache-dir", cache, "--system-dir", self.system]
            for index, source in enumerate(("compiled", "system", "compiled")):
                result = self.json("compile", self.sample(index), *stores)
                notes = [d for d in result["diagnostics"] if "also the system" in d["message"]]
                self.assertEqual((result["source"], len(notes)), (source, source == "compiled"))
        self.assertEqual(stamps(self.system), before)

    def test_system_entries_have_no_age(self):
        self.warm(self.sample(0))
        before = contents(self.system)
        for age in ("0", "0d", "1", "30d"):
            said = self.scbpf("cache", "prune", "--system", "--system-dir=system", "--max-age", age)
            self.assertIn("removed 0 entries", said.stdout)
            self.assertIn("have no age", said.stderr)
            self.assertEqual(contents(self.system), before)
        self.assert_prunes(["--max-age=0"], {self.fill(0)})

    def test_a_damaged_text_entry_comes_back(self):
        self.fill(0)
        (text,) = (item for item in self.items(self.cache) if item["kind"] == "text")
        self.write(f"cache/{text['file']}", "damage")
        self.fill(0)
        self.assertEqual(
            sorted(item["kind"] for item in self.items(self.cache)), ["policy", "text"]
        )

    def test_another_machines_system_store_is_not_pruned(self):
        self.warm(TEMPLATE)
        for name, data in contents(self.system).items():
            other = data[:-24] + bytes([12 - data[-24]]) + data[-23:-16]
            self.write(f"system/{name}", other + xxh3(other))
        before = contents(self.system)
        said = self.scbpf("cache", "prune", "--system", "--system-dir=system", status=1).stderr
        self.assertIn("another word size", said)
        self.assertEqual(contents(self.system), before)

    def test_verifying_a_system_store_that_is_not_there_fails(self):
        for path in ("mistyped", ""):
            said = self.scbpf("cache", "verify", "--system", "--system-dir", path, status=1).stderr
            self.assertIn("empty, missing or turned off", said)

    def test_verifying_a_system_store_needs_one_usable_entry(self):
        self.fill_stale()
        words = ["cache", "verify", "--system", "--system-dir", self.cache]
        self.assertIn("no usable entry", self.scbpf(*words, status=1).stderr)
        self.warm(self.sample(0), into=self.cache)
        self.scbpf(*words)

    def test_misuse(self):
        self.fill(0)
        wrong = ["--max-age=soon", "--max-age=-1", "--max-size=1T", f"--max-size={2**60}G"]
        for words in [["empty"], ["clear", "--stale"], *(["prune", each] for each in wrong)]:
            self.say(*words, status=2)
        self.assertEqual(len(self.keys()), 1)

    def test_verbose_tells_why_a_look_up_missed(self):
        def said(*words):
            stores = ["--cache-dir=cache", "--system-dir=system"]
            return self.scbpf("compile", "--verbose", TEMPLATE, *stores, *words).stderr

        self.assertRegex(said(), f"(?s)system store system: it has no {V1} .*cache cache: stored ")
        self.assertIn("cache cache: hit for the text ", said())
        self.assertRegex(said("--caps="), "(?s)no entry for the text .*no entry for the policy ")
        self.assertIn("the kernel is too old for the text's entry", said("--kernel=4.4"))
        self.warm(TEMPLATE)
        for name in contents(self.system):
            self.write(f"system/{name}", "damage")
        self.assertRegex(said(), rf"system store system: missed: {V1}/\w{{3}}\.mdb has no seal")
        self.system.chmod(0o777)
        self.assertIn("system store system: ignored: the directory is writable", said())


if __name__ == "__main__":
    main()
