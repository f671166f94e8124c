"""Runs the simulator cases of libseccomp's regression suite. Start it in that suite's tests/.

The suite's own runner starts some thirty processes for each case. This starts one, its simulator.
A case is a line of a .tests file: program, architectures, syscall, six arguments and the result.
"""

import functools
import itertools
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def tool(name, *words):
    return subprocess.check_output([f"../tools/scmp_{name}", *words], text=True).strip()


NATIVE = tool("arch_detect")
GROUPS = {
    "all_" + name.lower().removesuffix("b"): members.replace("\\", "").split()
    for name, members in re.findall(r'ARCH_(\w+)_SUPPORT="([^"]+)"', Path("regression").read_text())
}


def architectures(field):
    """A plain name counts only if it covers this machine. One with + always does."""
    chosen, avoided = [], []
    for word in field.split(","):
        name = word.lstrip("+-")
        members = [NATIVE] if name == "all" else GROUPS.get(name, [name])
        if word.startswith("-"):
            avoided += members
        elif word.startswith("+"):
            chosen += members
        elif NATIVE in members:
            chosen.append(NATIVE)
    return [each for each in chosen if each not in avoided]


def values(field):
    if re.fullmatch(r"\w+-\w+", field):
        low, high = (int(end, 0) for end in field.split("-"))
        return range(low, high + 1)
    return [0 if field == "N" else int(field, 0)]


@functools.cache
def syscalls(field, architecture):
    is_name = field[0].isalpha() or field[0] == "_"
    return values(tool("sys_resolver", "-a", architecture, "-t", field) if is_name else field)


@functools.cache
def exported(program):
    path = Path(f"{program}.bpf")
    path.write_bytes(subprocess.check_output([f"./{program}", "-b"]))
    return str(path)


def lines(batch):
    kind = None
    for line in batch.read_text().splitlines():
        if line.startswith("test type:"):
            kind = line.split()[-1]
        elif kind == "bpf-sim" and line.strip() and not line.lstrip().startswith("#"):
            yield line.split()[:10]


def cases(batch):
    """Each is the simulator's arguments, and what it must print."""
    for program, where, syscall, *args, result in lines(batch):
        for architecture in architectures(where):
            for call in itertools.product(syscalls(syscall, architecture), *map(values, args)):
                options = zip(("-s", "-0", "-1", "-2", "-3", "-4", "-5"), call, strict=True)
                words = map(str, itertools.chain(*options))
                yield ["-f", exported(program), "-a", architecture, *words], result


def passes(case):
    words, expected = case
    answer = tool("bpf_sim", *words)
    if answer != expected:
        print(f"{' '.join(words)}: {answer}, not {expected}")
    return answer == expected


def main():
    every_case = [case for batch in sorted(Path().glob("*.tests")) for case in cases(batch)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(passes, every_case))
    print(f"{passed} of {len(every_case)} simulator cases passed")
    sys.exit(not every_case or passed < len(every_case))


main()
