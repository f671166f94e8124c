"""Reads from a kernel's source tree how each ABI declares each syscall's arguments.

Too wide a width lets a denied call through, and too narrow a one denies a good call. So a type or
a conditional that cannot be read is an error, and never a guess.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FULL = 64


class UnreadableError(Exception):
    pass


class Argument(NamedTuple):
    name: str
    bits: int = FULL
    signed: bool = False

    def __str__(self) -> str:
        return f"{self.name}:{'s' if self.signed else 'u'}{self.bits}"


# Stands for the rest of a list where a 64-bit value takes two registers, and maybe one of padding.
UNKNOWN_REST = Argument("...")

Signature = tuple[Argument, ...]


class Abi(NamedTuple):
    arch: str
    table: str
    rows: str  # which of the table's rows it has
    options: str = ""  # which of OPTIONS its kernels set
    registers: int = 64
    compat: bool = False  # a 64-bit kernel may run it, through the table's second entry point


class Definition(NamedTuple):
    path: Path
    guards: list[tuple[str, bool]]  # what follows each #if above it, and whether that must hold
    parameters: list[tuple[str, str]]


# The options that choose between declarations of one entry point. Other conditionals may only
# decide whether it exists.
OPTIONS = {
    "CLONE_BACKWARDS",
    "CLONE_BACKWARDS2",
    "CLONE_BACKWARDS3",
    "OLD_SIGSUSPEND",
    "OLD_SIGSUSPEND3",
    "ARCH_SPLIT_ARG64",
}

USUAL = "arch/{}/kernel/syscalls/syscall.tbl"
MIPS = "arch/mips/kernel/syscalls/syscall_{}.tbl"
X86 = "arch/x86/entry/syscalls/syscall_{}.tbl"
GENERIC = "scripts/syscall.tbl"
BACKWARDS = "CLONE_BACKWARDS"
SPLIT = f"{BACKWARDS} ARCH_SPLIT_ARG64"

# The kernel no longer has 31-bit s390.
ABIS = {
    "x86_64": Abi("x86", X86.format(64), "common 64"),
    "x86": Abi("x86", X86.format(32), "i386", f"{SPLIT} OLD_SIGSUSPEND3", 32, True),
    "x32": Abi("x86", X86.format(64), "common x32"),
    "aarch64": Abi("arm64", GENERIC, "common 64 renameat rlimit memfd_secret", BACKWARDS),
    "arm": Abi(
        "arm", "arch/arm/tools/syscall.tbl", "common eabi", f"{BACKWARDS} OLD_SIGSUSPEND3", 32
    ),
    "mips": Abi("mips", MIPS.format("o32"), "o32", BACKWARDS, 32, True),
    "mips64": Abi("mips", MIPS.format("n64"), "common n64", BACKWARDS),
    "mips64n32": Abi("mips", MIPS.format("n32"), "n32", BACKWARDS),
    "ppc": Abi("powerpc", USUAL, "common nospu 32", f"{SPLIT} OLD_SIGSUSPEND", 32, True),
    "ppc64": Abi("powerpc", USUAL, "common nospu 64", f"{BACKWARDS} OLD_SIGSUSPEND"),
    "s390x": Abi("s390", USUAL, "common", "CLONE_BACKWARDS2 OLD_SIGSUSPEND3"),
    "parisc": Abi("parisc", USUAL, "common 32", SPLIT, 32, True),
    "parisc64": Abi("parisc", USUAL, "common 64", BACKWARDS),
    "riscv64": Abi("riscv", GENERIC, "common 64 riscv rlimit memfd_secret", BACKWARDS),
    "loongarch64": Abi("loongarch", GENERIC, "common 64 memfd_secret"),
    "m68k": Abi("m68k", USUAL, "common", "OLD_SIGSUSPEND3", 32),
    "sh": Abi("sh", USUAL, "common", "OLD_SIGSUSPEND", 32),
}

# Every type but pointers. FULL stands for a whole register.
TYPES = {
    (16, False): "umode_t, old_uid_t, old_gid_t",
    (32, False): "unsigned, unsigned int, uint, u32, __u32, uint32_t, uid_t, gid_t, qid_t, "
    "compat_ulong_t, compat_size_t, compat_uptr_t, compat_aio_context_t, compat_mode_t, "
    "enum landlock_rule_type",
    (32, True): "int, s32, __s32, pid_t, clockid_t, timer_t, mqd_t, key_t, key_serial_t, rwf_t, "
    "compat_long_t, compat_pid_t, compat_off_t, compat_ssize_t",
    (FULL, False): "unsigned long, size_t, uintptr_t, u64, __u64, aio_context_t, old_sigset_t, "
    "cap_user_header_t, cap_user_data_t, __sighandler_t",
    (FULL, True): "long, off_t, loff_t",
}
WIDTHS = {name: width for width, names in TYPES.items() for name in names.split(", ")}
ALWAYS_64_BITS = {"loff_t", "u64", "__u64", "compat_loff_t"}

# Declared wider on some ABI, but the body passes on these bits alone: to a narrower type, or to
# lower_32_bits(), fdget(), fget(), find_get_task_by_vpid() or import_iovec().
TRUNCATED = {
    "clone": {"clone_flags": 32},
    "fstat64": {"fd": 32},
    "kcmp": {"idx1": 32},
    "mbind": {"mode": 32},
    "mmap": {"fd": 32},
    "mq_open": {"mode": 16},
    "personality": {"personality": 32},
    "process_madvise": {"vlen": 32},
    "process_vm_readv": {"liovcnt": 32},
    "process_vm_writev": {"liovcnt": 32},
    "ptrace": {"pid": 32},
    "vmsplice": {"nr_segs": 32},
    **{
        name: {"fd": 32, "vlen": 32}
        for name in ("readv", "writev", "preadv", "pwritev", "preadv2", "pwritev2")
    },
}

DIRECTIVE_OR_DEFINITION = re.compile(
    r"^#\s*(?P<directive>if|elif|else|endif)(?P<test>.*)"
    r"|^(?P<macro>COMPAT_SYSCALL|PPC32_SYSCALL|SYSCALL32|SYSCALL)_DEFINE\d"
    r"\((?P<list>(?:[^()]|\([^()]*\))*)\)",
    re.MULTILINE,
)
SPLIT_MACRO = re.compile(r"(?:SC_ARG64|compat_arg_u64_dual|arg_u32p)\((\w+)\)")


def definitions_in(path: Path, text: str) -> Iterator[tuple[str, Definition]]:
    # For each open #if, the test of each branch so far. The last branch is the one taken.
    branches: list[list[str]] = []
    code = re.sub(r"(?s)/\*.*?\*/|\\\n", "", text)
    for match in DIRECTIVE_OR_DEFINITION.finditer(code):
        if match["directive"] == "if":
            branches.append([match["test"].strip()])
        elif match["directive"] == "endif":
            branches.pop()
        elif match["directive"]:
            branches[-1].append(match["test"].strip())
        else:
            guards = [(test, False) for chain in branches for test in chain[:-1]]
            guards += [(chain[-1], True) for chain in branches]
            # Which half comes first depends on the byte order.
            listed = SPLIT_MACRO.sub(r"u32, \1_half, u32, \1_half", match["list"])
            name, *words = (" ".join(word.split()) for word in listed.split(","))
            definition = Definition(path, guards, list(zip(words[::2], words[1::2], strict=True)))
            if match["macro"] != "COMPAT_SYSCALL":
                yield f"sys_{name}", definition
            if match["macro"] != "SYSCALL":
                yield f"compat_sys_{name}", definition


def read_definitions(tree: Path) -> dict[str, list[Definition]]:
    definitions = defaultdict(list)
    for path in sorted(tree.rglob("*.c")):
        text = path.read_text(encoding="latin-1")
        relative = path.relative_to(tree)
        if re.search(r"SYSCALL(32)?_DEFINE", text) and not {"um", "tools"} & set(relative.parts):
            for entry, definition in definitions_in(relative, text):
                definitions[entry].append(definition)
    return definitions


def holds(test: str, options: set[str]) -> bool:
    """Reads #ifdef, #ifndef, and defined() joined by ||."""
    if match := re.fullmatch(r"(n?)def\s+CONFIG_(\w+)", test):
        return (match[2] in options) != bool(match[1])
    terms = [re.fullmatch(r"\s*defined\(CONFIG_(\w+)\)\s*", term) for term in test.split("||")]
    tested = {term[1] if term else "" for term in terms}
    if not tested <= OPTIONS | {"COMPAT"}:
        raise UnreadableError(f"cannot read the conditional '{test}'")
    return bool(tested & options)


def applies(entry: str, definition: Definition, abi: Abi) -> bool:
    top, below, *_ = definition.path.parts
    if top == "arch" and below != abi.arch:
        return False
    options = set(abi.options.split())
    # SYSCALL32_DEFINE makes compat_sys_* with this option, and sys_* without.
    if entry.startswith("compat_"):
        options.add("COMPAT")
    return all(
        holds(test, options) == wanted
        for test, wanted in definition.guards
        if OPTIONS.intersection(re.findall(r"CONFIG_(\w+)", test))
    )


def signature_of(syscall: str, definition: Definition, abi: Abi) -> Signature:
    arguments: list[Argument] = []
    for declared, name in definition.parameters:
        kind = "unsigned long" if "*" in declared else declared.removeprefix("const ")
        if abi.registers == 32 and kind in ALWAYS_64_BITS:
            return (*arguments, UNKNOWN_REST)
        if kind not in WIDTHS:
            raise UnreadableError(f"{definition.path} has the unknown type '{kind}'")
        bits, signed = WIDTHS[kind]
        arguments.append(Argument(name, TRUNCATED.get(syscall, {}).get(name, bits), signed))
    return tuple(arguments)


def declared_signatures(
    syscall: str, entry: str, definitions: list[Definition], abi: Abi
) -> list[Signature]:
    """An entry point may have several declarations, such as a stub's, if they agree."""
    found = [definition for definition in definitions if applies(entry, definition, abi)]
    signatures = [signature_of(syscall, definition, abi) for definition in found]
    if len({tuple(argument.bits for argument in each) for each in signatures}) > 1:
        places = ", ".join(sorted({str(definition.path) for definition in found}))
        raise UnreadableError(f"cannot tell which declaration of {entry} holds, in {places}")
    return signatures


def widest(signatures: list[Signature]) -> Signature:
    """What holds for all the kernels that run an ABI. One that spells out the halves knows best."""
    whole = [signature for signature in signatures if UNKNOWN_REST not in signature]
    if len({len(signature) for signature in whole}) > 1:
        raise UnreadableError("the entry points differ in their number of arguments")
    # Without a whole one, the shortest ends the list with its unknown rest.
    return tuple(
        Argument(each[0].name, max(a.bits for a in each), all(a.signed for a in each))
        for each in zip(*(whole or sorted(signatures, key=len)), strict=False)
    )


def entry_points(tree: Path, abi: Abi) -> Iterator[tuple[str, list[str]]]:
    for line in (tree / abi.table.format(abi.arch)).read_text().splitlines():
        fields = line.partition("#")[0].split()
        if len(fields) > 3 and fields[1] in abi.rows.split():
            entries = [fields[3]]
            if abi.compat:
                entries += [e for e in fields[4:5] if e not in ("-", "sys_ni_syscall")]
            # Stubs in assembly save registers, and pass the arguments on as they are.
            yield fields[2], [e.lstrip("_").removesuffix("_wrapper") for e in entries]


def abi_signatures(
    tree: Path, definitions: dict[str, list[Definition]], abi: Abi
) -> Iterator[tuple[str, Signature]]:
    """A syscall whose entry point no macro declares is left out."""
    for syscall, entries in entry_points(tree, abi):
        try:
            found = [declared_signatures(syscall, e, definitions[e], abi) for e in entries]
            if all(found):
                yield syscall, widest([signature for each in found for signature in each])
        except UnreadableError as error:
            raise UnreadableError(f"{syscall} on {abi.arch}: {error}") from None


def read_signatures(tree: Path) -> dict[str, dict[str, Signature]]:
    """By ABI and syscall."""
    definitions = read_definitions(tree)
    signatures = {name: dict(abi_signatures(tree, definitions, abi)) for name, abi in ABIS.items()}
    # Profiles test its flags, which it had where s390x has them.
    signatures["s390"] = {"clone": signatures["s390x"]["clone"]}
    return signatures


def kernel_version(tree: Path) -> str:
    makefile = (tree / "Makefile").read_text()
    return ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL) = (\d+)", makefile, re.MULTILINE))
