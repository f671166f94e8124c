"""pid:N and raw programs, against the kernel itself."""

import ast
import errno
import functools
import os
import platform
import random
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import harness
from harness import profile, program, rule

ALLOW, ERRNO = 0x7FFF0000, 0x50000
DATA = 0x8048000 + 84  # in x86_program(), after the headers


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}


def await_status(pid, key, start):
    deadline = time.monotonic() + 30
    while not status_of(pid)[key].startswith(start):
        assert time.monotonic() < deadline, status_of(pid)
        time.sleep(0.005)


def call_of(pid):
    return int(Path(f"/proc/{pid}/syscall").read_text().split()[0])


def x86_program(number, *args):
    """An executable that says it is ready, makes the call, and exits with the result.

    Descriptor 3 is an epoll of standard input, and DATA holds a pollfd of that.
    """

    def call(*words):
        moves = zip(b"\xb8\xbb\xb9\xba\xbe", words, strict=False)  # to eax, ebx, ecx, edx, esi
        return b"".join(struct.pack("<Bi", *move) for move in moves) + b"\xcd\x80"

    epoll_create, epoll_ctl, write, exit_group = 254, 255, 4, 252
    code = call(epoll_create, 1) + call(epoll_ctl, 3, 1, 0, DATA + 4) + call(write, 1, DATA, 1)
    code += call(number, *args) + b"\x89\xc3" + call(exit_group)  # mov ebx, eax
    body = struct.pack("<ii8x", 0, 1) + code
    start, ident = DATA - 84, b"\x7fELF\1\1\1"
    header = struct.pack("<16s2H5I6H", ident, 2, 3, 1, DATA + 16, 52, 0, 0, 52, 32, 1, 0, 0, 0)
    segment = struct.pack("<8I", 1, 0, start, start, 84 + len(body), 1 << 20, 7, 4096)
    return header + segment + body


class Child(subprocess.Popen):
    def __init__(self):
        command = [sys.executable, "-SB", Path(__file__).with_name("confined.py")]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.operand = f"pid:{self.pid}"

    def send(self, line):
        self.stdin.write(line.encode() + b"\n")

    def answer(self):
        return ast.literal_eval(self.stdout.readline().decode() or "'dead'")

    def ask(self, line):
        self.send(line)
        return self.answer()

    def wait_in(self, line):
        """Returns once the child sleeps in that call, and not in its read of the line."""
        self.ask(f"os.write(1, b'0\\n') and {line}")
        await_status(self.pid, "State", "S")


class Case(harness.Case):
    def child(self, *filters):
        child = Child()
        self.addCleanup(child.communicate)
        self.addCleanup(child.kill)
        child.ask("0")
        for each in filters:
            self.assertEqual(child.ask(f"load({self.code(each)!r})"), 0)
        return child

    def code(self, content):
        if isinstance(content, bytes):
            return content
        self.scbpf("compile", self.write("c.json", content), "-o", "c.bpf")
        return (self.dir / "c.bpf").read_bytes()

    def number(self, name):
        return int(self.scbpf("resolve", name).stdout)


def denying(*rules):
    return profile("ALLOW", *rules)


def getppid(number, *args):
    return rule("getppid", "ERRNO", *args, errnoRet=number)


def random_program(pick, number):
    """Computes an errno for one syscall, with every kind of instruction but division by X."""
    body = [(0x20, 0, 0, 16), (0x07, 0, 0, 0), *[(0x02, 0, 0, slot) for slot in range(4)]]
    for left in range(40, 0, -1):
        k = pick.choice([pick.randrange(1, 32), pick.randrange(1, 2**32)])
        skips = pick.randrange(min(left, 4)), pick.randrange(min(left, 4))
        arithmetic = pick.choice([0x04, 0x14, 0x24, 0x44, 0x54, 0xA4])
        jump = pick.choice([0x15, 0x25, 0x35, 0x45]) | pick.choice([0, 8])
        body.append(
            pick.choice(
                [
                    (0x20, 0, 0, 4 * pick.randrange(4, 16)),
                    (pick.choice([0x00, 0x01, 0x34]), 0, 0, k),
                    (pick.choice([0x02, 0x03, 0x60, 0x61]), 0, 0, k % 4),
                    (pick.choice([0x07, 0x87, 0x80, 0x81, 0x84, 0x6C, 0x7C]), 0, 0, 0),
                    (pick.choice([0x64, 0x74]), 0, 0, k % 32),
                    (arithmetic, 0, 0, k),
                    (arithmetic | 8, 0, 0, 0),
                    (jump, *skips, k),
                    (0x05, 0, 0, skips[0]),
                ]
            )
        )
    gate = [(0x20, 0, 0, 0), (0x15, 1, 0, number), (0x06, 0, 0, ALLOW)]
    fold = [(0xAC, 0, 0, 0), (0x24, 0, 0, 0x9E3779B1), (0x74, 0, 0, 21)]
    return program(*gate, *body, *fold, (0x44, 0, 0, ERRNO), (0x16, 0, 0, 0))


class Programs(Case):
    def test_every_instruction_computes_what_the_kernel_does(self):
        pick, number, child = random.Random(1), self.number("getppid"), self.child()
        seen = set()
        for _ in range(60):
            # The newest filter's errno wins, so one child serves them all.
            code = random_program(pick, number)
            self.assertEqual(child.ask(f"load({code!r})"), 0)
            args = [pick.getrandbits(64) for _ in range(6)]
            run = self.json("explain", self.write("r.bpf", code), number, *args)["run"]
            self.assertEqual(ERRNO - child.ask(f"call('syscall', {number}, *{args})"), run["value"])
            seen.add(run["value"])
        self.assertGreater(len(seen), 30)

    def test_division_by_zero_kills(self):
        number = self.number("getppid")
        code = program(
            *[(0x20, 0, 0, 0), (0x15, 0, 3, number), (0x20, 0, 0, 16), (0x07, 0, 0, 0)],
            *[(0x3C, 0, 0, 0), (0x06, 0, 0, ALLOW)],
        )
        child, path = self.child(code), self.write("d.bpf", code)
        self.assertEqual(self.json("explain", path, number, 5)["verdict"], "ALLOW")
        self.assertEqual(child.ask(f"call('syscall', {number}, 5)"), os.getpid())
        self.assertEqual(self.json("explain", path, number, 0)["verdict"], "KILL_THREAD")
        self.assertEqual(child.ask(f"call('syscall', {number}, 0)"), "dead")


class Refusals(Case):
    def test_what_has_no_filter_to_read(self):
        def says(operand):
            return self.scbpf("disasm", operand, status=1).stderr

        self.assertIn("no such process", says("pid:2147483647"))
        for operand in ("pid:", "pid:0", "pid:-1", "pid:1x", "pid:4294967297"):
            self.assertIn("names no process", says(operand))
        child = self.child()
        if status_of(child.pid)["Seccomp"] != "0":
            self.skipTest("the tests run under a filter")
        self.assertIn("no seccomp filter: every call", says(child.operand))
        self.scbpf("diff", harness.EXAMPLE, child.operand, status=2)
        child.send("call('prctl', PR_SET_SECCOMP, 1) or libc.read(0, b'..', 1)")
        await_status(child.pid, "Seccomp", "1")
        self.assertIn("strict mode", says(child.operand))
        child.kill()
        await_status(child.pid, "State", "Z")
        self.assertIn("has exited", says(child.operand))


class Processes(Case):
    def setUp(self):
        super().setUp()
        own = status_of("self")
        if not int(own["CapEff"], 16) >> 21 & 1 or own["Seccomp"] != "0":
            self.skipTest("reading filters takes CAP_SYS_ADMIN, and no filter on the tests")

    def test_a_stack_means_what_the_kernel_makes_of_it(self):
        filters = [
            denying(getppid(11, (0, "LT", 4))),
            denying(getppid(12, (0, "EQ", 2)), rule("getppid", "LOG", (0, "EQ", 3))),
            denying(getppid(13, (0, "GT", 8))),
        ]
        child, number = self.child(*filters), self.number("getppid")
        for arg, expected, index in (1, 11, 0), (2, 12, 1), (3, 11, 0), (9, 13, 2):
            self.assertEqual(child.ask(f"call('syscall', {number}, {arg})"), -expected)
            run = self.json("explain", child.operand, "getppid", arg)["run"]
            self.assertEqual((run["value"], run["filter"]), (ERRNO | expected, index))
        whole = denying(
            *[getppid(12 if arg == 2 else 11, (0, "EQ", arg)) for arg in range(4)],
            getppid(13, (0, "GT", 8)),
        )
        self.scbpf("diff", self.write("whole.json", whole), child.operand)
        other = self.child(*reversed(filters))
        (found,) = self.json("diff", child.operand, other.operand, status=1)["differences"]
        self.assertEqual((found["args"][0], found["b"]), (2, "ERRNO(11 EAGAIN)"))
        self.assertEqual(
            self.json("disasm", child.operand)["filters"],
            [self.json("disasm", self.write("f.json", each)) for each in filters],
        )
        self.assertIn("; filter 3 of 3", self.scbpf("disasm", child.operand).stdout)

    def test_architectures_that_cannot_run_here_are_not_drift(self):
        child = self.child(denying())
        allow_m68k = (0x20, 0, 0, 4), (0x15, 0, 1, 4), (0x06, 0, 0, ALLOW)
        foreign = self.write("f.bpf", program(*allow_m68k) + self.code(denying()))
        self.scbpf("diff", foreign, child.operand)
        self.scbpf("diff", foreign, "c.bpf", status=1)
        sibling = {"x86_64": "X86", "aarch64": "ARM"}[platform.machine()]
        near = self.write("n.json", profile("ALLOW", architectures=["SCMP_ARCH_" + sibling]))
        found = self.json("diff", near, child.operand, status=1)["differences"]
        self.assertEqual({each["abi"] for each in found}, {sibling.lower()})
        wrong = self.scbpf("diff", near, child.operand, "--arch", "m68k", status=2)
        self.assertIn("runs on this machine", wrong.stderr)

    def test_a_thread_with_other_filters_is_pointed_out(self):
        child = self.child(denying())
        child.ask(
            f"threading.Thread(target=lambda: (load({self.code(denying(getppid(7)))!r}), "
            "os.write(1, b'%d\\n' % threading.get_native_id()), signal.pause())).start()"
        )
        child.answer()
        (thread,) = set(os.listdir(f"/proc/{child.pid}/task")) - {str(child.pid)}
        self.assertIn(f"see also pid:{thread}", self.scbpf("disasm", child.operand).stderr)
        self.assertEqual(self.json("explain", child.operand, "getppid")["verdict"], "ALLOW")
        self.assertIn("ERRNO(7", self.json("explain", f"pid:{thread}", "getppid")["verdict"])

    def test_a_stopped_process_stays_so_and_keeps_its_signals(self):
        child = self.child(denying())
        child.send_signal(signal.SIGSTOP)
        await_status(child.pid, "State", "T")
        child.send_signal(signal.SIGUSR1)
        self.scbpf("disasm", child.operand)
        await_status(child.pid, "State", "T")
        self.assertEqual(status_of(child.pid)["TracerPid"], "0")
        child.send_signal(signal.SIGCONT)
        self.assertEqual(child.wait(30), -signal.SIGUSR1)

    def test_no_signal_is_lost_while_it_is_read(self):
        child = self.child(denying())
        child.ask("bool(signal.signal(signal.SIGUSR1, lambda *_: seen.append(1)))")
        child.ask("bool(seen := [])")
        # It signals itself until there is input, and stops early if a handler did not run.
        child.send(
            "next(n == len(seen) for n in range(10**9) if n != len(seen) "
            "or select.select([0], [], [], 0)[0] or signal.raise_signal(signal.SIGUSR1))"
        )
        for _ in range(40):
            self.scbpf("disasm", child.operand)
        self.assertIs(child.ask("0"), True)

    def test_a_sleep_keeps_its_deadline_whatever_restart_syscall_gets(self):
        for action in "ALLOW", "ERRNO", "KILL_PROCESS":
            child = self.child(denying(rule("restart_syscall", action), getppid(7)))
            child.ask("bool(signal.signal(signal.SIGUSR1, lambda *_: None))")
            child.wait_in("call('usleep', 100000000)")
            self.scbpf("diff", child.operand, child.operand)
            self.assertEqual(status_of(child.pid)["TracerPid"], "0")
            # Only restart_syscall knows how much of the sleep is left.
            await_status(child.pid, "State", "S")
            self.assertEqual(call_of(child.pid), self.number("restart_syscall"))
            child.send_signal(signal.SIGUSR1)
            self.assertEqual((child.answer(), child.ask("call('getppid')")), (-errno.EINTR, -7))

    def test_no_other_call_slips_past_the_filter_of_a_busy_sleeper(self):
        child = self.child(denying(rule("restart_syscall", "KILL_PROCESS"), getppid(7)))
        child.send(
            "next(r for r in iter(lambda: (call('usleep', 300), call('getppid')), 0) "
            "if r != (0, -7) or select.select([0], [], [], 0)[0])"
        )
        for _ in range(100):
            self.scbpf("disasm", child.operand)
        self.assertEqual(child.ask("0"), (0, -7))

    def test_waits_go_on(self):
        if platform.machine() != "x86_64":
            self.skipTest("only x86_64 lets a tracer restart a call")
        child = self.child(denying(rule("restart_syscall", "KILL_PROCESS")))
        child.ask("(poller := select.epoll()).register(0, select.EPOLLIN)")
        for wait in (
            "call('epoll_wait', poller.fileno(), bytes(64), 1, -1)",
            "next(r for _ in range(999) "
            "for r in [call('epoll_wait', poller.fileno(), bytes(64), 1, 200)] if r)",
        ):
            child.wait_in(wait)
            self.scbpf("disasm", child.operand)
            self.assertEqual((child.ask("0"), child.answer()), (1, 0))

    def test_a_long_timed_wait_is_refused_untouched_until_it_is_stopped(self):
        child = self.child(denying())
        child.ask("(poller := select.epoll()).register(0, select.EPOLLIN)")
        wait = "call('epoll_wait', poller.fileno(), bytes(64), 1, 100000)"
        child.wait_in(wait)
        self.assertRegex(self.refusal(child), "stays in epoll_p?wait")
        self.assertEqual((child.ask("0"), child.answer()), (1, 0))
        child.wait_in(wait)
        child.send_signal(signal.SIGSTOP)
        await_status(child.pid, "State", "T")
        self.scbpf("disasm", child.operand)

    def test_a_pipe_write_is_not_cut_short(self):
        child, size = self.child(denying()), 1 << 20

        def write_and(read):
            child.wait_in(f"call('write', 1, b'x' * {size}, {size})")
            said = read()
            self.assertEqual(child.stdout.readline().lstrip(b"x"), b"%d\n" % size)
            return said

        self.assertIn("stays in write", write_and(lambda: self.refusal(child)))
        child.ask("threading.Thread(target=signal.pause).start()")
        said = write_and(lambda: self.scbpf("disasm", child.operand).stderr)
        self.assertIn("so this is its thread pid:", said)

    def test_a_receive_of_several_datagrams_is_not_cut_short(self):
        child, wait_for_one = self.child(denying()), 0x10000
        child.ask("len(pair := socket.socketpair(type=socket.SOCK_DGRAM))")
        receive = "call('recvmmsg', pair[0].fileno(), bytes(128), 2, %d, 0)"
        child.wait_in(f"pair[1].send(b'x') and {receive % 0}")
        self.assertIn("stays in recvmmsg", self.refusal(child))
        child = self.child(denying())
        child.ask("len(pair := socket.socketpair(type=socket.SOCK_DGRAM))")
        child.wait_in(receive % wait_for_one)
        self.scbpf("disasm", child.operand)

    def test_a_writer_that_waits_for_the_processor_is_not_taken_for_busy(self):
        child, size = self.child(denying()), 1 << 24
        drain = subprocess.Popen(["cat"], stdin=child.stdout, stdout=subprocess.DEVNULL)
        self.addCleanup(drain.wait)
        self.addCleanup(drain.kill)
        spinner = self.child()
        for each in child, drain, spinner:
            os.sched_setaffinity(each.pid, [min(os.sched_getaffinity(0))])
        os.setpriority(os.PRIO_PROCESS, child.pid, 19)
        spinner.send("any(iter(int, 1))")
        child.send(f"os._exit(any(os.write(1, b) < {size} for b in [bytes({size})] * 9999))")
        time.sleep(0.3)
        self.scbpf("disasm", child.operand, status=None)
        spinner.kill()
        self.assertRaises(subprocess.TimeoutExpired, child.wait, 0.3)

    def test_a_thread_with_other_filters_does_not_stand_in(self):
        child = self.child(denying())
        child.ask("threading.Thread(target=signal.pause).start()")
        self.assertEqual(child.ask(f"load({self.code(denying(getppid(7)))!r})"), 0)
        child.wait_in("call('write', 1, bytes(1 << 20), 1 << 20)")
        self.assertIn("stays in write", self.refusal(child))

    def test_a_small_write_to_a_full_pipe_is_no_obstacle(self):
        child = self.child(denying())
        child.wait_in("{call('write', 1, b' ' * 4096, 4096) for _ in range(300)}")
        self.scbpf("disasm", child.operand)
        self.assertEqual(child.stdout.readline().strip(), b"{4096}")

    def test_32_bit_processes(self):
        if platform.machine() != "x86_64":
            self.skipTest("only x86_64 lets a tracer restart a call")
        seccomp = denying(rule("restart_syscall", "KILL_PROCESS"))
        self.write("x86.json", {**seccomp, "architectures": ["SCMP_ARCH_X86"]})
        poll, epoll_wait, write = 168, 256, 4
        for number, args, status in (
            (poll, (DATA, 1, 100000), 0),
            (epoll_wait, (3, DATA, 1, -1), 0),
            (epoll_wait, (3, DATA, 1, 100000), 1),
            (write, (1, DATA, 0x20001), 1),
        ):
            path = self.write(f"x86-{number}-{status}", x86_program(number, *args))
            path.chmod(0o755)
            command = [*harness.SCBPF, "run", self.dir / "x86.json", path]
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.addCleanup(child.kill)
            self.assertEqual(child.stdout.read(1), b"\0")
            await_status(child.pid, "State", "S")
            self.assertEqual(call_of(child.pid), number)
            for _ in range(2 - status):
                self.scbpf("disasm", f"pid:{child.pid}", status=status)
            child.communicate(b".", timeout=30)
            self.assertEqual(child.returncode, 1, (number, args))

    def test_no_sleep_is_interrupted_that_cannot_be_resumed(self):
        child = self.child(denying(rule("restart_syscall", "KILL_PROCESS")))
        child.wait_in("call('usleep', 100000000)")
        before = status_of(child.pid)["voluntary_ctxt_switches"]
        self.assertIn("nanosleep", self.refusal(child, "setarch", "--uname-2.6"))
        self.assertIn("user namespace", self.refusal(child, "unshare", "--map-root-user"))
        self.assertEqual(status_of(child.pid)["voluntary_ctxt_switches"], before)

    def refusal(self, child, *prefix):
        """What the command says when, started through `prefix`, it cannot read the child."""
        command = [*prefix, *harness.SCBPF, "disasm", child.operand]
        result = subprocess.run(command, capture_output=True, text=True, cwd=self.dir)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_obstacles_are_named(self):
        child = self.child(denying())
        says = functools.partial(self.refusal, child)
        self.assertIn("CAP_SYS_ADMIN", says("setpriv", "--bounding-set", "-sys_admin"))
        self.assertIn("CAP_SYS_PTRACE", says("setpriv", "--bounding-set", "-sys_ptrace"))
        self.assertIn("has one itself", says(*harness.SCBPF, "run", "c.json", "--"))
        self.assertEqual(child.ask("call('ptrace', 0, 0, 0, 0)"), 0)
        self.assertIn(f"process {os.getpid()} is tracing it", says())

    def test_a_kernel_that_shows_no_filters_is_named(self):
        if not shutil.which("strace"):
            self.skipTest("strace is not installed")
        child, log = self.child(denying()), self.dir / "strace.log"
        # Before Linux 4.4 the request is unknown; since then the feature may be left out.
        for fault in "ptrace:error=EIO:when=3", "prctl:error=EINVAL":
            strace = ["strace", "-f", "-o", log, "-e", f"inject={fault}"]
            # LeakSanitizer cannot run under a tracer.
            said = self.refusal(child, *strace, "-E", "ASAN_OPTIONS=detect_leaks=0")
            self.assertRegex(log.read_text(), r"(SECCOMP_GET_FILTER|MM_MAP_SIZE).*INJECTED")
            self.assertIn("CONFIG_CHECKPOINT_RESTORE", said)
            self.assertEqual(child.ask("7"), 7)


harness.main()
