"""Records a library's ABI, and compares two records. .ci/stages/abi runs this."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

# Callers pass these with their size. They need not clear the padding at the end, so a new member
# there would be read from whatever it holds.
SIZED = "options target profile prune".split()
# Only the library makes these.
HANDED_OUT = "diagnostic abi case difference item".split()
PORTABLE = """--no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs
    --short-locs --no-parameter-names --type-id-style hash""".split()


def record(library, include, directory):
    directory.mkdir(parents=True, exist_ok=True)
    public = ["--headers-dir", include, "--drop-private-types", "--exported-interfaces-only"]
    types = subprocess.check_output(["abidw", *public, *PORTABLE, library], text=True)
    if "<class-decl name='scbpf_target' size" not in types:
        sys.exit(f"{library} has no debugging information: build it as RelWithDebInfo")
    (directory / "libscbpf.abi").write_text(types)
    # Macros are compiled into callers too, but leave no trace in the library.
    macros = subprocess.check_output(["cc", "-dM", "-E", include / "scbpf.h"], text=True)
    numbers = re.findall(r"^#define SCBPF_\w+ \d.*\n", macros, re.M)
    (directory / "macros.txt").write_text("".join(sorted(numbers)))


def without_appended_members(old, new):
    """abidiff can be told to allow these, but then overlooks every other change to the struct
    and to the types that it reaches."""
    for name in SIZED + HANDED_OUT:
        path = f".//class-decl[@name='scbpf_{name}'][@size-in-bits]"
        before = old.find(path)
        first_free_bit = int(before.get("size-in-bits")) if name in SIZED else 0
        for struct in new.findall(path):
            for member in struct[len(before) :]:
                if int(member.get("layout-offset-in-bits")) < first_free_bit:
                    continue
                struct.remove(member)
                struct.set("size-in-bits", before.get("size-in-bits"))
    return new


def breaks(old, new):
    """Describes how programs built against `old` could break on `new`; empty if they cannot."""
    macros = [set((each / "macros.txt").read_text().splitlines()) for each in (old, new)]
    found = "".join(f"changed or gone: {line}\n" for line in sorted(macros[0] - macros[1]))
    trees = [ElementTree.parse(each / "libscbpf.abi") for each in (old, new)]
    with tempfile.NamedTemporaryFile() as trimmed:
        without_appended_members(*trees).write(trimmed.name)
        command = ["abidiff", "--no-default-suppression", "--no-added-syms"]
        result = subprocess.run(
            [*command, old / "libscbpf.abi", trimmed.name], stdout=subprocess.PIPE, text=True
        )
    return found + (f"{result.stdout}abidiff: {result.returncode}" if result.returncode else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--refresh", action="store_true", help="rewrite the baseline")
    options = parser.parse_args()
    here = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as scratch:
        current = here / "baseline" if options.refresh else Path(scratch)
        record(options.library, here.parents[1] / "include", current)
        if found := breaks(here / "baseline", current):
            sys.exit(f"{found}\nThe ABI is broken.")
    print("The ABI is compatible with the baseline.")


if __name__ == "__main__":
    main()
