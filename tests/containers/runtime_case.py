"""What the suites of crun and runc share."""

import collections
import ctypes
import errno
import re
import subprocess

import bundles
import harness
import probing

ENOSYS = f"errno {errno.ENOSYS}"


def main(program):
    try:
        directory = bundles.enter_private_mounts()
        RuntimeCase.root = bundles.make_root(directory / "root")
        RuntimeCase.runtime = bundles.Runtime(program, directory, RuntimeCase.root)
    except bundles.Unavailable as reason:
        harness.skip_suite(f"containers cannot start: {reason}")
    harness.main()


class RuntimeCase(harness.Case):
    def bundle(self, seccomp, *command, **more):
        config = bundles.configuration(self.root, command, seccomp, **more)
        self.addCleanup(self.control, "delete", "--force", self.runtime.name)
        return bundles.write_bundle(self.dir / "bundle", config)

    def control(self, *words):
        command = self.runtime.command(*words)
        return subprocess.run(command, input="", capture_output=True, text=True, timeout=120)

    def start(self, bundle):
        return self.control("run", "--bundle", bundle, self.runtime.name)

    def probe(self, bundle, calls):
        return probing.ask(self.runtime.run_command(bundle), calls)

    def calls_for(self, seccomp):
        return probing.broad_calls(seccomp, probing.usable_abis([bundles.PROBE]))

    init_environment = None  # of the process that compiles the filter; None is ours

    def known_numbers(self, seccomp):
        """For each ABI, the profile's syscalls that the runtime's own libseccomp can resolve."""
        libraries = subprocess.run(
            ["ldd", self.runtime.path], capture_output=True, text=True, env=self.init_environment
        )
        found = re.search(r"/\S*libseccomp\S*", libraries.stdout)
        if not found:
            self.skipTest(f"{self.runtime.path} does not link a shared libseccomp")
        library = ctypes.CDLL(found[0])
        resolve = library.seccomp_syscall_resolve_num_arch
        resolve.restype = ctypes.c_char_p
        return {
            abi: {
                number
                for number in numbers
                if resolve(library.seccomp_arch_resolve_name(abi.encode()), number)
            }
            for abi, numbers in named_numbers(seccomp).items()
        }

    def assert_explained(self, stock, ours, explain):
        """Every difference must have a reason, which explain() gives. Prints them."""
        self.assertGreater(len(set(ours.values())), 2)
        reasons = collections.defaultdict(set)
        for call in stock:
            if stock[call] != ours[call]:
                reason = explain(call, stock[call], ours[call])
                if stock[call] == "pass" and ours[call] == stock[call.as_read()]:
                    reason = "libseccomp compares bits that the kernel ignores"
                self.assertTrue(reason, f"{call.name} {call}: {stock[call]}, not {ours[call]}")
                reasons[reason].add(call.name or str(call.number))
        print(f"\n{len(stock)} calls, {sum(stock[call] != ours[call] for call in stock)} differ")
        for reason, names in reasons.items():
            print(f"  {reason}: {' '.join(sorted(names))}")


class Comparisons:
    """For a case that defines compare()."""

    def test_probe_under_a_varied_profile(self):
        self.compare(probing.VARIED)

    def test_probe_under_dockers_profile(self):
        self.compare(probing.real_profile(self, "moby-default-current.json"))

    def test_probe_under_podmans_profile(self):
        self.compare(probing.real_profile(self, "podman-default-current.json"))


def named_numbers(seccomp):
    names = {name for rule in seccomp["syscalls"] for name in rule["names"]}
    return {
        abi: {numbers[name] for name in names if name in numbers}
        for abi, numbers in probing.NUMBERS.items()
    }


def default_answer(seccomp):
    assert seccomp["defaultAction"] == "SCMP_ACT_ERRNO"
    return f"errno {seccomp.get('defaultErrnoRet', 1)}"


def written_answer(seccomp, name):
    """What the first rule for a syscall says, if that has no conditions."""
    rule = next(rule for rule in seccomp["syscalls"] if name in rule["names"])
    answers = {"SCMP_ACT_ALLOW": "pass", "SCMP_ACT_ERRNO": f"errno {rule.get('errnoRet', 1)}"}
    return None if rule.get("args") else answers[rule["action"]]


def explain_crun(seccomp, known):
    """For assert_explained(), given what known_numbers() found."""
    named = named_numbers(seccomp)

    def explain(call, stock, ours):
        if call.number in named[call.abi] - known[call.abi]:
            if (stock, ours) == (default_answer(seccomp), written_answer(seccomp, call.name)):
                return "libseccomp lacks the name, so crun drops its rule"
        return None

    return explain


def explain_runc(seccomp, known):
    named, default = named_numbers(seccomp), default_answer(seccomp)

    def explain(call, stock, ours):
        abi, number = call.abi, call.number
        if stock != (ENOSYS if number > max(known[abi]) else default):
            return None
        if number in named[abi] - known[abi] and ours == written_answer(seccomp, call.name):
            return "libseccomp lacks the name, so runc drops its rule"
        if number not in named[abi] and number < max(named[abi]) and ours == default:
            return "libseccomp lacks a higher name, so runc's ENOSYS starts lower"
        return None

    return explain
