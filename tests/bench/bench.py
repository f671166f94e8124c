#!/usr/bin/env python3
"""Measure scbpf beside libseccomp, in fresh processes. See docs/internals/benchmark.md."""

import argparse
import copy
import functools
import json
import os
import random
import re
import shutil
import statistics
import struct
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

CALLS = 50000


@dataclass
class Contender:
    section: str
    name: str
    command: list
    peer: str = ""  # the contender of the same section that it is compared with
    unit: str = "us"
    emptied: Path | None = None  # a cache to empty before each sample
    samples: list = field(default_factory=list)

    def sample(self):
        if self.emptied:
            for shard in self.emptied.glob("*/*.mdb"):
                shard.unlink()
        self.samples.append(
            float(output(*self.command)) / {"us": 1e3, "ns": 1, "KiB": 1024}[self.unit]
        )


def output(*command):
    return subprocess.run([*map(str, command)], stdout=subprocess.PIPE, check=True).stdout


def measure(contenders, runs):
    """Each round takes one sample of every contender, in another order."""
    rng = random.Random(0)
    for _ in range(runs):
        for contender in rng.sample(contenders, len(contenders)):
            contender.sample()
    medians = {(c.section, c.name): statistics.median(c.samples) for c in contenders}
    return [
        {
            "section": c.section,
            "name": c.name,
            "median": round(medians[c.section, c.name], 2),
            "unit": c.unit,
            "peer": c.peer,
            "ratio": round(medians[c.section, c.name] / medians[c.section, c.peer or c.name], 5),
        }
        for c in contenders
    ]


class Bench:
    def __init__(self, build, scratch):
        self.bin, self.probes, self.dir = build / "bin", build / "tests/bench", scratch
        self.probe = self.probes / "probe_time"
        self.drop_in_library = build / "lib/scbpf-seccomp/libseccomp.so.2"

    def cli(self, *words):
        command = [self.bin / "scbpf", *words]
        return subprocess.run([*map(str, command)], capture_output=True, check=True).stdout

    def prepare(self, profile, name):
        """Writes the profile as a runtime receives it, and the three programs."""
        base = self.dir / name
        base.mkdir()
        (base / "resolved.json").write_bytes(output(self.probe, "resolve", profile))
        self.cli("compile", profile, "-o", base / "scbpf", *self.stores(base / "cache"))
        for runtime in ("crun", "runc"):
            output(*self.libseccomp(base, runtime))
        return base

    def stores(self, cache):
        return "--cache-dir", cache, "--system-dir", ""

    def libseccomp(self, base, runtime, meter="time"):
        probe = self.probes / f"probe_{meter}"
        return [probe, "libseccomp", runtime, base / "resolved.json", base / runtime]

    def hit(self, form, profile, cache, meter="time"):
        """The system store is looked for and absent, as on a node that has none."""
        probe = self.probes / f"probe_{meter}"
        return [probe, "scbpf", form, profile, "checked", cache, self.dir / "absent", "cache"]

    def miss(self, section, name, peer, form, profile, engine, meter="time"):
        cache = Path(tempfile.mkdtemp(dir=self.dir))
        command = [self.probes / f"probe_{meter}", "scbpf", form, profile, engine, cache]
        unit = "us" if meter == "time" else "KiB"
        return Contender(
            section, name, [*command, self.dir / "absent", "compiled"], peer, unit, cache
        )

    def compiling(self, profile, base):
        resolved, cache, crun = (
            base / "resolved.json",
            base / "cache",
            "libseccomp, as crun calls it",
        )
        self.cli("warm", profile, "--system-dir", base / "system")
        system = [self.probe, "scbpf", "json", profile, "checked", cache, base / "system", "system"]
        commands = {
            crun: self.libseccomp(base, "crun"),
            "libseccomp, as runc calls it": self.libseccomp(base, "runc"),
            "hit from JSON": self.hit("json", profile, cache),
            "hit from JSON, system store": system,
            "hit from structs": self.hit("structs", resolved, cache),
            "floor: read one small file": [self.probe, "read", base / "scbpf"],
        }
        for language in ("Go", "Rust"):
            if (timer := self.bin / f"time-hit-{language.lower()}").exists():
                commands[f"hit from structs, {language}"] = [timer, resolved, cache]
        for name, command in commands.items():
            yield Contender("compile", name, command, crun)
        for engine in ("checked", "direct"):
            yield self.miss("compile", f"miss from JSON, {engine}", crun, "json", profile, engine)
            yield self.miss(
                "compile", f"miss from structs, {engine}", crun, "structs", resolved, engine
            )

    def loading(self, base):
        (base / "floor").write_bytes(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
        names = {"crun": "crun's list", "runc": "runc's tree", "scbpf": "scbpf"}
        for file, name in (names | {"floor": "floor: one instruction"}).items():
            yield Contender("load", name, [self.probe, "load", base / file, 0], names["crun"])
            call = [self.probe, "load", base / file, CALLS]
            yield Contender("personality", name, call, names["runc"], "ns")

    def starting(self):
        names = {
            "bare": "libc alone",
            "libseccomp": "with libseccomp",
            "shared": "with libscbpf.so",
            "static": "with libseccomp, the rest static",
        }
        for kind, name in names.items():
            if (program := self.probes / f"start_{kind}").exists():
                yield Contender("start", name, [self.probe, "start", program], names["bare"])

    def heap(self, profile, base):
        crun = "libseccomp, as crun calls it"
        yield Contender("heap", crun, self.libseccomp(base, "crun", "heap"), crun, "KiB")
        for form, name, path in (
            ("json", "JSON", profile),
            ("structs", "structs", base / "resolved.json"),
        ):
            hit = self.hit(form, path, base / "cache", "heap")
            yield Contender("heap", f"hit from {name}", hit, crun, "KiB")

    def finding(self, library, folder):
        """A prefix for a command that loads a copy, so that each is found by the same search."""
        (self.dir / folder).mkdir()
        shutil.copy(library, self.dir / folder / "libseccomp.so.2")
        return ["env", f"LD_LIBRARY_PATH={self.dir / folder}"]

    @functools.cached_property
    def prefixes(self):
        libraries = output("ldd", self.probes / "start_libseccomp").decode()
        return {
            "libseccomp": self.finding(re.search(r"libseccomp\S* => (\S+)", libraries)[1], "real"),
            "drop-in": self.finding(self.drop_in_library, "ours"),
        }

    def large_heaps(self, base, percent):
        """The peak heap of either library on the rule sets of tests/support/hard_shapes.c."""
        (folder := self.dir / "shapes").mkdir()
        output(self.probe, "hard-shapes", folder, percent)
        for shape in sorted(folder.iterdir()):
            for library, prefix in self.prefixes.items():
                probe = [*prefix, self.probes / "probe_heap", library]
                command = [*probe, "crun", shape, base / "exported"]
                names = f"{shape.name}, {library}", f"{shape.name}, libseccomp"
                yield Once("large heap", names[0], command, names[1], "KiB")

    def dropping_in(self, base):
        """The same programs, with either library as their libseccomp.so.2."""
        linked, prefixes = self.probes / "start_libseccomp", self.prefixes
        bare = [*prefixes["libseccomp"], self.probe, "start", self.probes / "start_bare"]
        yield Contender("drop-in", "start, libc alone", bare, "start, libseccomp")
        for library, prefix in prefixes.items():
            start = [*prefix, self.probe, "start", linked]
            yield Contender("drop-in", f"start, {library}", start, "start, libseccomp")
        for name, meter, runtime, unit in (
            ("as crun calls it", "time", "crun", "us"),
            ("bound lazily", "lazy", "crun", "us"),
            ("as runc calls it", "time", "runc", "us"),
            ("heap, as crun calls it", "heap", "crun", "KiB"),
        ):
            for library, prefix in prefixes.items():
                probe = [*prefix, self.probes / f"probe_{meter}", library]
                command = [*probe, runtime, base / "resolved.json", base / "exported"]
                yield Contender(
                    "drop-in", f"{name}, {library}", command, f"{name}, libseccomp", unit
                )

    def tenfold(self, base):
        """Ten copies of every rule, each with other values in its conditions."""
        single = json.loads((base / "resolved.json").read_text())
        large = single | {"syscalls": []}
        for shift in range(10):
            for rule in copy.deepcopy(single["syscalls"]):
                for arg in rule.get("args", []):
                    if arg["op"] == "SCMP_CMP_MASKED_EQ":
                        arg["valueTwo"] = arg["value"] & shift << 25
                    else:
                        arg["value"] = arg.get("value", 0) + shift * 1000
                large["syscalls"].append(rule)
        for size, content in (("1x", single), ("10x", large)):
            path = base / f"{size}.json"
            path.write_text(json.dumps(content, indent="\t"))
            cache = base / f"cache-{size}"
            self.cli("compile", path, *self.stores(cache))
            for meter, unit in (("time", "us"), ("heap", "KiB")):
                for engine in ("checked", "direct"):
                    name = f"miss, {engine}, {meter}, "
                    yield self.miss("scale", name + size, name + "1x", "json", path, engine, meter)
                name = f"hit from structs, {meter}, "
                hit = self.hit("structs", path, cache, meter)
                yield Contender("scale", name + size, hit, name + "1x", unit)

    def crowded(self, profile, base, entries):
        """Each variant of the profile is stored twice: by its text and by its policy."""
        template, cache = json.loads(profile.read_text()), base / "crowded"
        paths = []
        for variant in range(entries // 2):
            rule = {"names": ["swapon"], "action": "SCMP_ACT_TRACE", "errnoRet": variant}
            paths.append(base / f"variant-{variant}.json")
            paths[-1].write_text(
                json.dumps(template | {"syscalls": [rule, *template["syscalls"]]}, indent="\t")
            )
            self.cli("compile", paths[-1], *self.stores(cache))
        alone = base / "alone"
        spread = paths[:: max(1, len(paths) // 50)]
        for path in spread:
            self.cli("compile", path, *self.stores(alone))
        few = f"hit among {2 * len(spread)} entries"
        for name, store in ((few, alone), (f"hit among {entries} entries", cache)):
            yield Rotating("crowd", name, [self.hit("json", path, store) for path in spread], few)

    def corpus(self, folder):
        for profile in sorted(folder.glob("*.json")):
            if subprocess.run(
                [self.bin / "scbpf", "check", profile], capture_output=True
            ).returncode:
                continue
            base = self.prepare(profile, profile.stem)
            peer, ours = (
                f"{file}, {instructions(base / file)} instructions" for file in ("crun", "scbpf")
            )
            yield Contender(profile.name, peer, [self.probe, "load", base / "crun", 0], peer)
            yield Contender(profile.name, ours, [self.probe, "load", base / "scbpf", 0], peer)


class Once(Contender):
    """Takes long, and always gives the same."""

    def sample(self):
        if not self.samples:
            super().sample()


class Rotating(Contender):
    """Takes its commands in turn, so that the median is over many shards."""

    def __init__(self, section, name, commands, peer):
        super().__init__(section, name, [], peer)
        self.commands = commands

    def sample(self):
        self.command = self.commands[len(self.samples) % len(self.commands)]
        super().sample()


def instructions(program):
    return program.stat().st_size // 8


def print_report(report):
    print("instructions:", ", ".join(f"{k} {v}" for k, v in report["instructions"].items()))
    section = None
    for row in sorted(report["rows"], key=lambda row: row["section"]):
        if row["section"] != section:
            print(f"\n{(section := row['section'])}")
        ratio = row["ratio"]
        versus = f"1/{1 / ratio:.2f}" if ratio < 1 else f"{ratio:.2f}"
        versus = "" if row["name"] == row["peer"] else f"{versus:>9} of {row['peer']}"
        print(f"  {row['name']:<36}{row['median']:>10.1f} {row['unit']:<4}{versus}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"), help="CMake's directory")
    parser.add_argument("--runs", type=int, default=201)
    parser.add_argument("--entries", type=int, default=0, help="also time a hit among so many")
    parser.add_argument("--corpus", type=Path, help="also compare size and load over a folder")
    parser.add_argument("--large", type=int, help="also compare heaps, at this percent of size")
    parser.add_argument("--section", action="append", help="only this, such as drop-in; repeatable")
    parser.add_argument("--json", type=Path, help="also write the results here")
    options = parser.parse_args()

    os.environ["SCBPF_SYSTEM_DIR"] = ""
    with tempfile.TemporaryDirectory(prefix="scbpf-") as scratch:
        bench, profile = Bench(options.build, Path(scratch)), options.profile
        base = bench.prepare(profile, "main")
        contenders = [
            *bench.compiling(profile, base),
            *bench.loading(base),
            *bench.starting(),
            *bench.heap(profile, base),
            *bench.dropping_in(base),
            *(bench.large_heaps(base, options.large) if options.large else ()),
            *bench.tenfold(base),
            *(bench.crowded(profile, base, options.entries) if options.entries else ()),
            *(bench.corpus(options.corpus) if options.corpus else ()),
        ]
        if options.section:
            contenders = [each for each in contenders if each.section in options.section]
            if not contenders:
                parser.error("no such section")
        sizes = {file: instructions(base / file) for file in ("crun", "runc", "scbpf")}
        report = {
            "runs": options.runs,
            "instructions": sizes,
            "rows": measure(contenders, options.runs),
        }
    print_report(report)
    if options.json:
        options.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
