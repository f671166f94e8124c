"""Shows that the ABI check fails when it should: on empty libraries built from edited headers."""

import re
import shutil

import abi
from harness import Case, main, skip_suite
from product import HEADER, prototypes, run, skip_if_sanitized


def appended(struct, members):
    """The edit that adds members at a struct's end."""
    text = re.search(rf"struct {struct} {{[^}}]*", HEADER)[0]
    return text, text + members


ADDITIONS = [
    appended("scbpf_target", "uint64_t more;"),
    appended("scbpf_prune", "uint64_t further; bool more;"),
    appended("scbpf_item", "const char *more;"),
    ("SCBPF_ROLE_LEFT_OUT = 4", "SCBPF_ROLE_LEFT_OUT = 4, SCBPF_ROLE_MORE = 5"),
    ("#define SCBPF_H\n", "#define SCBPF_H\n#define SCBPF_MORE 1\nint scbpf_more(void);\n"),
]
BREAKS = [
    ("size_t flag_count;", "size_t flag_count; uint64_t inserted;"),
    ("bool has_flags;", "bool has_flags; bool in_the_padding;"),
    ("bool strict;", "bool strict; bool in_an_older_tail_padding;"),
    appended("scbpf_target", "bool in_the_tail_padding;"),
    appended("scbpf_prune", "uint32_t in_the_tail_padding;"),
    ("bool big_endian;", "uint32_t big_endian;"),
    ("uint32_t line;", "uint16_t line;"),
    ("uint32_t column;", ""),
    ("*cache_dir;\n    const char *system_dir;", "*system_dir; const char *cache_dir;"),
    ("bool has_errno_ret;", "bool has_errno_ret; uint64_t appended;"),
    ("uint64_t instruction_pointer;", "uint64_t instruction_pointer, appended;"),
    ("uint32_t index;", "uint64_t index;"),
    ("SCBPF_ENGINE_DIRECT = 1", "SCBPF_ENGINE_DIRECT = 7"),
    ("SCBPF_LOG_TROUBLE = 1", "SCBPF_LOG_TROUBLE = 7"),
    ("size_t size, uint32_t flags", "size_t size, uint64_t flags"),
    ("const char *scbpf_version(void);", ""),
    ("SCBPF_FLAG_LOG 0x02U", "SCBPF_FLAG_LOG 0x40U"),
]


class AbiCheck(Case):
    def record(self, name, edits):
        header = HEADER
        for old, new in edits:
            self.assertIn(old, header)
            header = header.replace(old, new, 1)
        include = self.write("include/scbpf.h", header).parent
        bodies = "".join(prototype[:-1] + "{}\n" for prototype in prototypes(header))
        source = self.write("empty.c", "#include <scbpf.h>\n" + bodies)
        run("cc", "-w", "-g", "-shared", f"-I{include}", source, "-o", self.dir / "empty.so")
        abi.record(self.dir / "empty.so", include, self.dir / name)
        return self.dir / name

    def test_additions_pass(self):
        old, new = self.record("old", []), self.record("new", ADDITIONS)
        self.assertEqual(abi.breaks(old, new), "")

    def test_a_member_in_the_tail_padding_fails_though_the_size_stays(self):
        old = self.record("old", [])
        for struct in ("scbpf_target", "scbpf_prune"):
            new = self.record("new", [appended(struct, "bool in_the_tail_padding;")])
            self.assertIn("in_the_tail_padding", abi.breaks(old, new))

    def test_breaks_fail_even_beside_additions(self):
        old = self.record("old", [])
        for edit in BREAKS:
            with self.subTest(edit):
                new = self.record("new", [*ADDITIONS, edit])
                self.assertRegex(abi.breaks(old, new), "changed or gone|abidiff: (4|12)$")


if __name__ == "__main__":
    skip_if_sanitized()
    if not shutil.which("abidiff"):
        skip_suite("abidiff is not installed")
    main()
