"""The table of arguments against the running kernel, and the script that writes it."""

import platform
import subprocess
import sys

import harness
import widths

sys.path.append(str(harness.SOURCE / "gperf"))
import declarations

# As the kernel declares fanotify_mark.
SPLIT_OR_WHOLE = """
#ifndef CONFIG_ARCH_SPLIT_ARG64
SYSCALL_DEFINE2(call, int, fd, __u64, mask)
#endif
#if defined(CONFIG_ARCH_SPLIT_ARG64) || \\
    defined(CONFIG_COMPAT)
SYSCALL32_DEFINE3(call, int, fd, SC_ARG64(mask))
#endif
"""
EITHER = """
#if {test}
SYSCALL_DEFINE1(call, int, value)
#else
SYSCALL_DEFINE1(call, {kind}, value)
#endif
"""


class Table(harness.Case):
    def test_matches_the_kernels_types(self):
        command = ["unshare", "--mount", "sh", "-c", widths.LIST_EVENTS]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            self.skipTest("tracefs cannot be mounted, or has no syscall events")
        widths.compare(self, platform.machine(), result.stdout)

    def test_no_abi_is_wider_than_the_function_that_all_of_them_call(self):
        for name, index, bits in ("personality", 0, 32), ("ipc", 0, 32), ("mq_open", 2, 16):
            for abi in declarations.ABIS.keys() - {"parisc"}:
                if name in widths.numbers(abi):
                    self.assertEqual(widths.table(abi)[name][index], bits, f"{name} on {abi}")

    def test_every_abi_has_fanotify_mark(self):
        for abi in declarations.ABIS:
            self.assertEqual(widths.table(abi)["fanotify_mark"][:2], [32, 32], abi)


class Generator(harness.Case):
    def arguments(self, source, name="x86_64"):
        abi = declarations.ABIS[name]
        self.write("fs/call.c", source)
        self.write(abi.table, f"1 {abi.rows.split()[0]} call sys_call compat_sys_call\n")
        definitions = declarations.read_definitions(self.dir)
        signatures = dict(declarations.abi_signatures(self.dir, definitions, abi))
        return " ".join(map(str, signatures["call"]))

    def assert_refuses(self, source, message):
        with self.assertRaisesRegex(declarations.UnreadableError, f"call on x86: .*{message}"):
            self.arguments(source)

    def test_follows_the_options_of_each_abi(self):
        self.assertEqual(self.arguments(SPLIT_OR_WHOLE), "fd:s32 mask:u64")
        self.assertEqual(
            self.arguments(SPLIT_OR_WHOLE, "x86"), "fd:s32 mask_half:u32 mask_half:u32"
        )

    def test_refuses_an_unknown_type(self):
        self.assert_refuses("SYSCALL_DEFINE1(call, novel_t, value)", "fs/call.c .* 'novel_t'")

    def test_refuses_an_option_in_a_conditional_that_it_cannot_read(self):
        source = EITHER.format(test="IS_ENABLED(CONFIG_CLONE_BACKWARDS)", kind="int")
        self.assert_refuses(source, "cannot read the conditional 'IS_ENABLED")

    def test_refuses_an_unknown_option_that_decides_a_width(self):
        test = "defined(CONFIG_NOVEL)"
        self.assertEqual(self.arguments(EITHER.format(test=test, kind="pid_t")), "value:s32")
        self.assert_refuses(EITHER.format(test=test, kind="long"), "which declaration of sys_call")


if __name__ == "__main__":
    harness.main()
