"""Reads and forges shards by docs/internals/store-format.md, and what the store's suites share."""

import ctypes
import os
import struct
import subprocess
import sys
from pathlib import Path

from harness import Case, profile, rule, skip_suite

TEMPLATE = Path(__file__).with_name("template.json")
SEAL_SIZE = 32
UNSHARE = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]


def loaded_lmdb():
    major, minor = ctypes.c_int(), ctypes.c_int()
    ctypes.CDLL("liblmdb.so.0").mdb_version(ctypes.byref(major), ctypes.byref(minor), None)
    return major.value, minor.value


# The directory of shards.
V1 = "v1" if loaded_lmdb()[0] == 0 else "v1-lmdb{}.{}".format(*loaded_lmdb())


class Digest(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH3_128bits.restype = XXHASH.XXH3_128bits_digest.restype = Digest
XXHASH.XXH3_createState.restype = ctypes.c_void_p


def xxh3(data):
    digest = XXHASH.XXH3_128bits(data, ctypes.c_size_t(len(data)))
    return struct.pack(">QQ", digest.high, digest.low)


def sealed(pages, index):
    order = sys.byteorder == "big"
    label = struct.pack(">8sBBHI", b"scbpf/1", struct.calcsize("N"), order, index, len(pages))
    return pages + label + xxh3(pages + label)


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def read_number(data, at):
    if data[at] < 128:
        return data[at], at + 1
    rest, end = read_number(data, at + 1)
    return rest << 7 | data[at] & 127, end


def read_bytes(data, at):
    size, at = read_number(data, at)
    return data[at : at + size], at + size


def key_of(store, item):
    """The head and the body of a listed entry that is alone in its shard."""
    data = (store / item["file"]).read_bytes()
    kind = {"policy": b"k\0g", "text": b"k\1g"}[item["kind"]]
    head, at = read_bytes(data, data.index(kind) - 1)
    return head, read_bytes(data, at)[0]


def forge(store, item, old, new):
    """Replaces bytes in such an entry, and files it under the key that it then has."""
    head, body = key_of(store, item)
    key = xxh3(head.replace(old, new) + body)
    path = store / item["file"]
    pages = path.read_bytes()[:-SEAL_SIZE]
    assert len(old) == len(new) and pages.count(old) == 1
    pages = pages.replace(old, new).replace(bytes.fromhex(item["entry_key"]), key, 1)
    path.unlink()
    index = key.hex()[:3]
    (store / f"{V1}/{index}.mdb").write_bytes(sealed(pages, int(index, 16)))


def contents(store):
    return {str(p.relative_to(store)): p.read_bytes() for p in store.rglob("*") if p.is_file()}


def stamps(store):
    """Changes with any write to the store."""
    return {p: (p.stat().st_ino, p.stat().st_ctime_ns) for p in [store, *store.rglob("*")]}


def enter_mount_namespace():
    """Starts the suite anew, where its mounts are private."""
    if os.environ.get("SCBPF_PRIVATE_MOUNTS"):
        return
    if subprocess.run([*UNSHARE, "true"]).returncode:
        skip_suite("mount namespaces are not available")
    command = [*UNSHARE, sys.executable, "-B", *sys.argv]
    os.execvpe(command[0], command, {**os.environ, "SCBPF_PRIVATE_MOUNTS": "1"})


class StoreCase(Case):
    def mount(self, kind, options, path):
        """Only after enter_mount_namespace()."""
        assert os.environ["SCBPF_PRIVATE_MOUNTS"]
        subprocess.run(["mount", "-t", kind, "-o", options, "none", path], check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", path], check=True)

    def setUp(self):
        super().setUp()
        self.cache = self.dir / "cache"
        self.system = self.dir / "system"

    def sample(self, index, name=None):
        content = profile("ALLOW", rule("mkdirat", "ERRNO", errnoRet=index + 1))
        return self.write(name or f"sample-{index}.json", content)

    def warm(self, *words, into=None, **options):
        return self.json("warm", *words, "--system-dir", into or self.system, **options)

    def source(self, *words):
        return self.json("compile", *words, "--system-dir", self.system)["source"]

    def items(self, store, **options):
        return self.json("cache", "list", "--cache-dir", store, **options)["stores"][0]["items"]

    def program(self, *words):
        return self.scbpf("compile", *words, "--format", "base64", "-o", "-").stdout
