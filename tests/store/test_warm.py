"""scbpf warm."""

import ctypes
import itertools
import mmap
import os
import pty
import subprocess
import time

from harness import SCBPF, main, profile, rule
from shards import TEMPLATE, V1, XXHASH, StoreCase, contents, key_of, stamps


def endings_in_shard(start, index):
    """Runs of white space that put the key that begins with `start` into one shard."""
    begun, state = (ctypes.c_void_p(XXHASH.XXH3_createState()) for _ in range(2))
    XXHASH.XXH3_128bits_reset(begun)
    XXHASH.XXH3_128bits_update(begun, start, ctypes.c_size_t(len(start)))
    for ending in map(bytes, itertools.product(b" \t\r\n", repeat=16)):
        XXHASH.XXH3_copyState(state, begun)
        XXHASH.XXH3_128bits_update(state, ending, ctypes.c_size_t(len(ending)))
        if XXHASH.XXH3_128bits_digest(state).high >> 52 == index:
            yield ending


class Warm(StoreCase):
    def test_every_combination_of_targets_is_served(self):
        axes = {
            "--arch": ["amd64", "arm64"],
            "--caps": ["", "CAP_SYS_ADMIN"],
            "--kernel": ["4.4", "6.1"],
            "--engine": ["checked", "direct"],
        }
        choices = [[f"{option}={value}" for value in values] for option, values in axes.items()]
        result = self.warm(TEMPLATE, *itertools.chain(*choices))
        self.assertEqual((result["profiles"], result["targets"], result["failures"]), (1, 16, []))
        self.assertEqual(len({each["key"] for each in result["filters"]}), 32)
        self.assertEqual(result["added"], len(self.items(self.system)))
        for target in itertools.product(*choices):
            self.assertEqual(self.source(TEMPLATE, *target), "system", target)
        self.assertEqual(self.source(TEMPLATE, "--arch=riscv64"), "compiled")

    def test_options_choose_among_the_variants_of_a_target(self):
        both = (False, True)
        for words, engines, enosys in (
            ([], ["checked", "direct"], both),
            (["--enosys"], ["checked", "direct"], [True]),
            (["--engine=checked"], ["checked"], both),
            (["--engine=direct", "--enosys"], ["direct"], [True]),
            (["--engine=libseccomp"], ["libseccomp"], [False]),
        ):
            store = self.dir / f"store{''.join(words)}"
            result = self.warm(self.sample(0), *words, into=store)
            for listed in result["filters"], [i for i in self.items(store) if i["kind"] == "text"]:
                self.assertCountEqual(
                    [(each["engine"], each["enosys"]) for each in listed],
                    itertools.product(engines, enosys),
                )

    def test_a_directory_stands_for_its_profiles(self):
        wanted = [self.sample(0, "profiles/a.json"), self.sample(1, "profiles/deep/er/b.json")]
        self.write("profiles/README.md", "not a profile")
        self.write("profiles/.hidden/c.json", "not a profile")
        summary = self.scbpf("warm", "profiles", "--system-dir", "system")
        self.assertEqual(
            summary.stdout, "system: warmed 2 profiles for 1 target, adding 16 entries\n"
        )
        self.assertEqual(summary.stderr, "")
        self.assertEqual([self.source(path) for path in wanted], ["system"] * 2)

    def test_progress_shows_on_a_terminal(self):
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as terminal:
            command = [*SCBPF, "warm", self.sample(0), self.sample(1), "--system-dir", self.system]
            subprocess.run(command, stdout=theirs, stderr=theirs, check=True, timeout=120)
            shown = b""
            while b"entries" not in shown:
                shown += terminal.read(4096)
        os.close(theirs)
        self.assertRegex(shown, rb"\[1/2\] .*\r\033\[K\[2/2\] .*\r\033\[K.*warmed 2 profiles")

    def test_the_same_inputs_give_the_same_bytes(self):
        # Enough that some shards hold several entries.
        paths = [self.sample(index) for index in range(30)] + [TEMPLATE]
        self.warm(*paths, "--arch=amd64", "--arch=arm64", "--kernel=5.4")
        first = contents(self.system)
        self.assertLess(len(first), len(self.items(self.system)))
        time.sleep(1.1)
        # MALLOC_PERTURB_ would show memory that reaches a file uninitialised.
        environment = {**os.environ, "MALLOC_PERTURB_": "165", "TZ": "Asia/Tokyo"}
        other = self.dir / "other/place"
        for arch, part in itertools.product(("arm64", "amd64"), (paths[:10:-1], paths[15::-1])):
            self.warm(*part, "--arch", arch, "--kernel=6.12", into=other, env=environment)
        self.assertTrue(contents(other) == first)
        self.assertEqual({item["stored_at"] for item in self.items(other)}, {0})

    def test_warming_again_adds(self):
        self.assertEqual(self.warm(self.sample(0))["added"], 8)
        self.assertEqual(self.warm(self.sample(0), self.sample(1))["added"], 8)
        before = stamps(self.system)
        self.assertEqual(self.warm(self.sample(1))["added"], 0)
        self.assertEqual([self.source(self.sample(i)) for i in (0, 1)], ["system"] * 2)
        self.assertEqual(stamps(self.system), before)

    def test_warming_reads_no_cache(self):
        self.scbpf("compile", self.sample(0), "--cache-dir", self.cache)
        before = stamps(self.cache)
        environment = {**os.environ, "SCBPF_CACHE_DIR": str(self.cache)}
        self.assertEqual(self.warm(self.sample(0), self.sample(1), env=environment)["added"], 16)
        self.assertEqual(stamps(self.cache), before)

    def test_bad_profiles_are_named_and_change_nothing(self):
        self.warm(self.sample(0))
        before = stamps(self.system)
        self.write("broken.json", "{")
        self.write("unknown.json", profile("PERMIT"))
        (self.dir / "empty").mkdir()
        bad = ["broken.json", "empty", "missing.json", "unknown.json"]
        result = self.warm(self.sample(1), *bad, status=1)
        self.assertEqual(sorted(failure["file"] for failure in result["failures"]), bad)
        said = self.scbpf("warm", self.sample(1), *bad, "--system-dir", "system", status=1).stderr
        for words in [*bad, "4 inputs failed, so system is unchanged"]:
            self.assertIn(words, said)
        self.assertEqual(stamps(self.system), before)

    def test_a_warning_is_said_once_and_fails_under_strict(self):
        path = self.write("typo.json", profile("ALLOW", rule("reed", "KILL")))
        words = ["warm", path, "--arch=amd64", "--arch=arm64", "--system-dir", self.system]
        self.scbpf(*words, "--strict", status=1)
        self.assertFalse(self.system.exists())
        self.assertEqual(self.scbpf(*words).stderr.count("[unknown-syscall]"), 1)
        self.scbpf("compile", *words[1:3], "--system-dir", self.system, "--strict", status=1)

    def test_a_full_store_is_an_error_and_evicts_nothing(self):
        start = self.sample(0).read_bytes().ljust(65000)
        one = ["--engine=direct", "--enosys"]
        self.warm(self.write("first.json", start + b" " * 16), *one)
        item = next(item for item in self.items(self.system) if item["kind"] == "text")
        head, _ = key_of(self.system, item)
        endings = endings_in_shard(head + start, int(item["entry_key"][:3], 16))
        count = 512 * min(mmap.PAGESIZE, 32768 if V1 == "v1" else 65536) // len(start) + 1
        paths = [self.write(f"{i}.json", start + next(endings)) for i in range(count)]
        self.warm(*paths[: count // 2], *one)
        before = contents(self.system)
        result = self.scbpf("warm", *paths, self.sample(1), *one, "--system-dir=system", status=1)
        self.assertRegex(result.stderr, rf"{item['file']} is full.* never evicts \[store-full\]")
        self.assertTrue(contents(self.system) == before)

    def test_a_damaged_store_is_an_error_until_it_is_pruned(self):
        self.warm(self.sample(0))
        (self.system / self.items(self.system)[0]["file"]).write_bytes(b"damage")
        self.assertIn("pruning", self.warm(self.sample(0), status=1)["failures"][0]["error"])
        self.scbpf("cache", "prune", "--system", "--system-dir", self.system)
        self.assertEqual(self.warm(self.sample(0))["added"], 1)

    def test_a_store_that_runtimes_would_ignore_is_refused(self):
        self.system.mkdir()
        self.system.chmod(0o775)
        self.assertIn("writable by", self.warm(self.sample(0), status=1)["failures"][0]["error"])

    def test_a_target_with_other_lmdb_files_is_refused(self):
        for arch in ("arm", "x86", "s390x"):
            words = ["warm", self.sample(0), "--arch=amd64", "--arch", arch, "--system-dir=system"]
            said = self.scbpf(*words, status=1).stderr
            self.assertRegex(said, f"a store for {arch} cannot .* word size and byte order")
            self.assertIn("qemu-user", said)
        self.assertFalse(self.system.exists())

    def test_misuse(self):
        self.scbpf("warm", self.sample(0), status=2)
        self.scbpf("warm", "--system-dir=system", status=2)
        for wrong in ("--arch=vax", "--caps=CAP_NONE", "--kernel=new", "--engine=steam"):
            self.scbpf("warm", self.sample(0), "--system-dir=system", wrong, status=2)
        self.assertFalse(self.system.exists())


if __name__ == "__main__":
    main()
