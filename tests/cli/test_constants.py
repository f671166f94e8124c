"""The names that explain takes and shows, against Linux's headers for each way of numbering."""

import re
import subprocess
from pathlib import Path

from harness import Case, main, profile

HEADERS = {
    "aarch64": "aarch64-linux-gnu",
    "mips64": "mips-linux-gnu",
    "ppc64le": "powerpc64le-linux-gnu",
    "parisc64": "hppa-linux-gnu",
    "sh": "sh4-linux-gnu",
}
REQUESTS = """
    TCGETS TCSETS TCSETSW TCSETSF TCSETA TCSETAW TCSETAF TCGETS2 TCSETS2 TCSETSW2 TCSETSF2 TCFLSH
    TIOCSCTTY TIOCNOTTY TIOCGPGRP TIOCSPGRP TIOCGWINSZ TIOCSWINSZ TIOCSTI TIOCLINUX TIOCCONS
    TIOCSETD TIOCGPTN TIOCSPTLCK TIOCGPTPEER FIONREAD FIONBIO FIOASYNC FIOCLEX FIONCLEX FICLONE
    FICLONERANGE FS_IOC_GETFLAGS FS_IOC_SETFLAGS FS_IOC_FSGETXATTR FS_IOC_FSSETXATTR SIOCGIFNAME
    SIOCGIFCONF SIOCGIFFLAGS SIOCGIFINDEX
""".split()
PROTECTIONS = [
    f"PROT_{each}" for each in "READ WRITE EXEC SEM GROWSDOWN GROWSUP BTI MTE SAO".split()
]
INCLUDES = "asm/termios.h asm/ioctls.h asm/mman.h linux/fs.h linux/sockios.h".split()


class Constants(Case):
    def defined(self, arch):
        """This machine's compiler reads the headers, so a long has 64 bits."""
        lines = [*(f"#include <{each}>" for each in INCLUDES), "int printf(const char *, ...);"]
        lines.append("int main(void) {")
        for name in REQUESTS + PROTECTIONS:
            macro = (
                name.replace("FS_IOC_", "FS_IOC32_") if arch == "sh" and "FLAGS" in name else name
            )
            lines += [f"#ifdef {macro}", f'printf("{name} %u\\n", (unsigned){macro});', "#endif"]
        source = self.write("names.c", "\n".join([*lines, "}"]))
        folder = Path("/usr", HEADERS[arch], "include")
        if not folder.is_dir():
            self.skipTest(f"there are no headers in {folder}")
        options = ["-w", "-nostdinc", f"-I{folder}", "-D_MIPS_SZLONG=64", "-o", self.dir / "names"]
        subprocess.run(["gcc", *options, source], check=True, env={"PATH": "/usr/bin:/bin"})
        printed = subprocess.check_output([self.dir / "names"], text=True)
        return {name: int(value) for name, value in map(str.split, printed.splitlines())}

    def shown(self, arch, *call):
        """The last argument as explain shows it, or None if it refuses the call."""
        path = self.write("p.json", profile("ALLOW"))
        result = self.scbpf("explain", path, "--arch", arch, *call, status=None)
        match = re.search(r"(\w+) ([\w|]+)\), number", result.stdout)
        return (int(match[1], 0), match[2]) if result.returncode == 0 else None

    def test_requests_and_protections(self):
        for arch in HEADERS:
            defined = self.defined(arch)
            for name in REQUESTS + PROTECTIONS:
                call = ("ioctl", 0) if name in REQUESTS else ("mprotect", 0, 0)
                wanted = (defined[name], name) if name in defined else None
                self.assertEqual(self.shown(arch, *call, name), wanted, arch)

    def test_socket_types(self):
        for arch, text, value in (
            ("x86_64", "SOCK_DGRAM|SOCK_CLOEXEC|SOCK_NONBLOCK", 0x80802),
            ("x86_64", "SOCK_RAW", 3),
            ("x86_64", "SOCK_CLOEXEC|0x7", 0x80007),
            ("mips", "SOCK_STREAM|SOCK_NONBLOCK", 0x82),
            ("parisc", "SOCK_SEQPACKET|SOCK_CLOEXEC|SOCK_NONBLOCK", 0x40200005),
        ):
            self.assertEqual(self.shown(arch, "socket", "AF_UNIX", text), (value, text))

    def test_an_mmap_that_takes_its_arguments_in_memory_has_no_protection(self):
        self.assertIsNone(self.shown("x86", "mmap", 0, 0, "PROT_EXEC"))
        self.assertEqual(self.shown("x86", "mmap2", 0, 0, "PROT_NONE|PROT_EXEC"), (4, "PROT_EXEC"))


main()
