"""The folders of lib/ include each other one way only, and the core needs only the C library."""

import re
import subprocess

import harness
from harness import BUILD, SOURCE

# From the bottom up. A folder may include only those before it.
CORE = ["base", "names", "bpf", "profile", "policy", "proof", "graph", "emit", "compiler"]
FRONT = ["text", "document", "software", "resolve"]
QUESTIONS = ["stack", "explain", "lint", "diff", "audit"]
LAYERS = [*CORE, "dropin", *FRONT, *QUESTIONS, "engine", "store", "api"]
# Each of the two checks the other, so they share nothing. The stores only keep what others make.
APART = {"graph": {"proof"}, "emit": {"proof"}, "store": {*QUESTIONS, "engine", "text", "resolve"}}
LIBRARIES = {"seccomp.h": "engine", "lmdb.h": "store", "xxhash.h": "store", "json-c/": "text"}
FILES = sorted((SOURCE / "lib").rglob("*.[ch]"))


def matches(pattern):
    found = [(path, each) for path in FILES for each in re.findall(pattern, path.read_text(), re.M)]
    assert found, pattern
    return found


class Layers(harness.Case):
    def test_every_file_lies_in_a_layer(self):
        folders = {str(path.parent.relative_to(SOURCE / "lib")) for path in FILES}
        self.assertEqual(folders, {"core/" * (name in CORE) + name for name in LAYERS})

    def test_includes_point_down(self):
        for path, included in matches(r'^#include "(.+)/[^/]+"'):
            own = path.parent.name
            allowed = set(LAYERS[: LAYERS.index(own) + 1]) - APART.get(own, set())
            self.assertIn(included, allowed - ({"dropin"} - {own}), path)

    def test_each_library_is_used_in_one_folder(self):
        for header, folder in LIBRARIES.items():
            users = {path.parent.name for path, _ in matches(f"^#include <{re.escape(header)}")}
            self.assertEqual(users, {folder}, header)

    def test_only_api_has_public_functions(self):
        self.assertEqual({path.parent.name for path, _ in matches(r"^\w.*\bscbpf_\w+\(")}, {"api"})

    def test_only_one_folder_names_the_runtimes_annotations_and_quirks(self):
        users = {path.parent.name for path, _ in matches(r"run\.oci\.|\.quirks =")}
        self.assertEqual(users, {"software"})

    def test_the_core_links_with_the_c_library_alone(self):
        dynamic = subprocess.check_output(["readelf", "-d", BUILD / "lib/core/libscbpf_core.so"])
        needed = set(re.findall(r"NEEDED.*\[(\w+)", dynamic.decode()))
        self.assertEqual(needed - {"ld", "libasan", "libubsan", "libtsan"}, {"libc"})


harness.main()
