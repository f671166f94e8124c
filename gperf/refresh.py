#!/usr/bin/env python3
"""Rewrite syscalls.csv from today's kernel tables and libseccomp's.

    pip install --upgrade system-calls
    gperf/refresh.py --libseccomp /path/to/libseccomp.so.2

The kernel's numbers come from the system-calls package. libseccomp 2.6 or later, which knows
every ABI, adds the names that the kernel has retired and profiles still use.
"""

import argparse
import csv
import ctypes
import importlib
import itertools
import sys
from pathlib import Path

# Our columns, named as in libseccomp, and their names in system-calls.
COLUMNS = {
    "x86_64": "x86_64",
    "x86": "i386",
    "x32": "x32",
    "aarch64": "arm64",
    "arm": "arm",
    "mips": "mipso32",
    "mips64": "mips64",
    "mips64n32": "mips64n32",
    "ppc": "powerpc",
    "ppc64": "powerpc64",
    "s390": "s390",
    "s390x": "s390x",
    "parisc": "parisc",
    "parisc64": "parisc64",
    "riscv64": "riscv64",
    "loongarch64": "loongarch64",
    "m68k": "m68k",
    "sh": "sh",
}

# Ordinary and MIPS numbers, Arm's private ones, and x32's.
NUMBER_RANGES = (range(7000), range(0xF0000, 0xF0100), range(0x40000000, 0x40000400))


def kernel_numbers(architecture: str) -> dict[str, int]:
    module = importlib.import_module(f"system_calls.tables.{architecture}")
    return dict(getattr(module, f"syscalls_{architecture}"))


def libseccomp_numbers(library: ctypes.CDLL, abi: str) -> dict[str, int]:
    token = library.seccomp_arch_resolve_name(abi.encode())
    if not token:
        sys.exit(f"this libseccomp does not know {abi}: name version 2.6 or later")
    resolve = library.seccomp_syscall_resolve_num_arch
    resolve.restype = ctypes.c_char_p
    names = ((resolve(token, number), number) for number in itertools.chain(*NUMBER_RANGES))
    return {name.decode(): number for name, number in names if name}


def merged_tables(library: ctypes.CDLL) -> list[dict[str, int]]:
    """The kernel alone decides which ABIs have a name that is still in use on any."""
    tables = [kernel_numbers(architecture) for architecture in COLUMNS.values()]
    in_use = {name for table in tables for name in table}
    for abi, table in zip(COLUMNS, tables, strict=True):
        for name, number in libseccomp_numbers(library, abi).items():
            if name not in in_use:
                table[name] = number
            elif table.get(name, number) != number:
                sys.exit(f"{name} on {abi} is {table[name]}, but {number} in libseccomp")
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--libseccomp", default="libseccomp.so.2", help="the library to ask")
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("syscalls.csv"))
    options = parser.parse_args()

    tables = merged_tables(ctypes.CDLL(options.libseccomp))
    linux = importlib.import_module("system_calls.linux_version").linux_version
    with options.output.open("w", newline="") as output:
        output.write(f"# Linux {linux}. Written by refresh.py from system-calls, by Marcin\n")
        output.write("# Juszkiewicz, with retired names from libseccomp's resolver.\n")
        writer = csv.writer(output, lineterminator="\n")
        writer.writerow(["name", *COLUMNS])
        for name in sorted({name for table in tables for name in table}):
            writer.writerow([name, *(table.get(name, "") for table in tables)])


if __name__ == "__main__":
    main()
