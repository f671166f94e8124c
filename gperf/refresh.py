#!/usr/bin/env python3
"""Rewrite the tables in this folder from today's kernel tables and libseccomp's.

    pip install --upgrade system-calls
    gperf/refresh.py --libseccomp /path/to/libseccomp.so.2 --header /path/to/seccomp-syscalls.h \\
        --linux /path/to/linux

The kernel's numbers come from the system-calls package. libseccomp 2.6 or later, which knows
every ABI, adds the names that the kernel has retired and profiles still use. Its header gives
the pseudo numbers, and the kernel's source tree the arguments.
"""

import argparse
import csv
import ctypes
import importlib
import itertools
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import declarations

HERE = Path(__file__).parent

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

# Pseudo numbers below this are ours. libseccomp counts down from -10001.
OWN_PSEUDO_NUMBERS = -20000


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


def pseudo_numbers(tables: list[dict[str, int]], header: Path, former: Path) -> dict[str, int]:
    """Callers keep these, so one changes only when libseccomp gives the name its own."""
    numbers = {row["name"]: int(row["pseudo"]) for row in read_csv(former)}
    last = min([OWN_PSEUDO_NUMBERS, *numbers.values()])
    defined = re.findall(r"^#define\s+__PNR_(\w+)\s+(-\d+)", header.read_text(), re.MULTILINE)
    if not defined:
        sys.exit(f"{header} defines no pseudo numbers")
    numbers |= {name: int(number) for name, number in defined}
    names = all_names(tables)
    for name in names:
        if name not in numbers and not all(name in table for table in tables):
            last -= 1
            numbers[name] = last
    return {name: numbers[name] for name in names if name in numbers}


def argument_rows(tables: list[dict[str, int]], tree: Path) -> Iterable[list[str]]:
    """A row for each way in which a syscall is declared. It goes by number, for the aliases."""
    signatures = declarations.read_signatures(tree)
    abis: dict[tuple[str, str], list[str]] = {}
    for abi, table in zip(COLUMNS, tables, strict=True):
        by_number = {table[n]: found for n, found in signatures[abi].items() if n in table}
        for name, number in table.items():
            if number in by_number:
                abis.setdefault((name, " ".join(map(str, by_number[number]))), []).append(abi)
    return sorted([*key, " ".join(columns)] for key, columns in abis.items())


def all_names(tables: list[dict[str, int]]) -> list[str]:
    return sorted({name for table in tables for name in table})


def read_csv(path: Path) -> list[dict[str, str]]:
    lines = path.read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def write_csv(path: Path, comment: str, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", newline="") as output:
        output.writelines(f"# {line}\n" for line in comment.splitlines())
        csv.writer(output, lineterminator="\n").writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--libseccomp", default="libseccomp.so.2", help="the library to ask")
    parser.add_argument("--header", type=Path, required=True, help="its seccomp-syscalls.h")
    parser.add_argument("--linux", type=Path, required=True, help="the kernel's source tree")
    parser.add_argument("--output", type=Path, default=HERE, help="the folder to write to")
    options = parser.parse_args()

    tables = merged_tables(ctypes.CDLL(options.libseccomp))
    pseudo = pseudo_numbers(tables, options.header, HERE / "pseudo.csv")
    try:
        arguments = argument_rows(tables, options.linux)
    except declarations.UnreadableError as error:
        sys.exit(f"{error}; teach it to {declarations.__file__}")
    linux = importlib.import_module("system_calls.linux_version").linux_version
    numbers = [[name, *(table.get(name, "") for table in tables)] for name in all_names(tables)]
    write_csv(
        options.output / "syscalls.csv",
        f"Linux {linux}. Written by refresh.py from system-calls, by Marcin\n"
        "Juszkiewicz, with retired names from libseccomp's resolver.",
        [["name", *COLUMNS], *numbers],
    )
    write_csv(
        options.output / "pseudo.csv",
        "What libseccomp's API calls a syscall on an ABI that lacks it. Written by refresh.py.\n"
        f"Numbers below {OWN_PSEUDO_NUMBERS} are for names that libseccomp has none for.",
        [["name", "pseudo"], *pseudo.items()],
    )
    write_csv(
        options.output / "arguments.csv",
        f"Linux {declarations.kernel_version(options.linux)}. Written by refresh.py. Each argument "
        "has its sign and the bits that are\nread, where 64 means all. ... starts an unknown rest.",
        [["name", "arguments", "abis"], *arguments],
    )


if __name__ == "__main__":
    main()
