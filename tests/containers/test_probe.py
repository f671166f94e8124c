"""The probe itself: it runs nothing, and tells a filter's verdicts apart."""

import signal
import subprocess

import probing
from bundles import PROBE
from harness import SCBPF, Case, main
from probing import KILLED, NATIVE, VARIED, ask, call


class Probe(Case):
    def under(self, seccomp):
        return [*SCBPF, "run", self.write("profile.json", seccomp), "--", PROBE]

    def test_no_call_is_carried_out(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as witness:
            calls = [
                each
                for abi in probing.usable_abis([PROBE])
                for each in (
                    call("kill", witness.pid, signal.SIGKILL, abi=abi),
                    call("close", 1, abi=abi),
                    call("exit_group", 9, abi=abi),
                )
            ]
            self.assertEqual(set(ask([PROBE], calls).values()), {"pass"})
        self.assertEqual(witness.returncode, 0)

    def test_calls_that_no_filter_sees_are_refused(self):
        if NATIVE != "x86_64":
            self.skipTest("only x86_64 has such calls")
        for name in ("uretprobe", "uprobe"):
            self.assertRaisesRegex(AssertionError, "no filter can stop", ask, [PROBE], [call(name)])

    def test_each_verdict_and_argument_shows(self):
        for abi in probing.usable_abis([PROBE]):
            expected = {
                call("getpid", abi=abi): "pass",
                call("getxattrat", abi=abi): "pass",
                call("getpgid", abi=abi): "pass",
                call("getsid", abi=abi): "pass",
                call("swapon", abi=abi): KILLED,
                call("mkdirat", abi=abi): "errno 30",
                call("acct", abi=abi): "trap",
                call("acct", 1, abi=abi): "trap",
                call("sync", abi=abi): "errno 0",
                call("fsync", abi=abi): "errno 13",
                call("setpriority", 0, 0, 10, abi=abi): "pass",
                call("setpriority", 1, 0, 10, abi=abi): "errno 13",
                call("setpriority", 0, 0, 9, abi=abi): "errno 13",
                call("flock", 0, 2, abi=abi): "errno 11",
                call("flock", 0, 3, abi=abi): "errno 13",
                call("splice", 0, 0, 0, 0, 8, 3, abi=abi): "pass",
                call("splice", 0, 0, 0, 0, 7, 3, abi=abi): "errno 13",
                call("splice", 0, 0, 0, 0, 8, 2, abi=abi): "errno 13",
                call("swapoff", abi=abi): KILLED,
            }
            self.assertEqual(ask(self.under(VARIED), list(expected)), expected)

    def test_an_unlisted_abi_is_killed(self):
        abis = probing.usable_abis([PROBE])
        expected = {call("getpid", abi=abi): "pass" if abi == NATIVE else KILLED for abi in abis}
        self.assertEqual(ask(self.under({**VARIED, "architectures": []}), list(expected)), expected)


if __name__ == "__main__":
    main()
