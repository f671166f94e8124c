"""What diff says of targets other than the one that it compares."""

import itertools
import random

import harness
from harness import profile, program, rule

CAPS = ["CAP_BPF", "CAP_SYS_ADMIN", "CAP_SYS_PTRACE"]
EVERY = "every ABI"


def allowing(*rules, **more):
    return profile("ERRNO", rule("read", "ALLOW"), *rules, **more)


def version(text):
    return tuple(map(int, text.split(".")))


def applies(when, caps, kernel):
    return any(
        set(each["with"]) <= set(caps)
        and not set(each["without"]) & set(caps)
        and version(each["kernel_from"] or "0.0")
        <= version(kernel)
        < version(each["kernel_before"] or "99.0")
        for each in when
    )


class Targets(harness.Case):
    def diff(self, a, b, *more, status=1):
        self.write("a", a)
        self.write("b", b)
        return self.scbpf("diff", "a", "b", *more, status=status)

    def changes(self, a, b):
        return self.diff(a, b, "--all-targets").stdout.splitlines()[2:-1]

    def test_one_target_is_named_and_owns_up_to_the_others(self):
        b = allowing(rule("bpf", "ALLOW", includes={"caps": ["CAP_BPF"], "minKernel": "5.8"}))
        target = ("--arch", "x86_64", "--kernel", "6.1.3")
        self.assertEqual(
            self.diff(allowing(), b, *target, status=0).stdout.splitlines(),
            [
                "Target: x86_64; kernel 6.1; of the capabilities that rules test, none",
                "b is equivalent to a for this target",
                "Not compared: other targets, whose rules differ for bpf; see --all-targets",
            ],
        )
        result = self.json("diff", "a", "b", *target)
        self.assertEqual(result["not_compared"], {"syscalls": ["bpf"], "architectures": []})
        self.assertEqual((result["target"]["abi"], result["target"]["kernel"]), ("x86_64", "6.1"))
        self.assertNotIn("Not compared", self.diff(b, b, *target, status=0).stdout)

    def test_what_differs_only_on_another_architecture_is_owned_up_to(self):
        log, allow = rule("sync_file_range2", "LOG"), rule("arm_sync_file_range", "ALLOW")
        by_name, by_number = {"errno": "ENOSYS"}, {"errnoRet": 38}
        on_arm64 = rule("bpf", "ALLOW", includes={"arches": ["arm64"]})
        for a, b, arch, more in [
            (allowing(log, allow), allowing(allow, log), "arm", ()),
            (*(allowing(rule("bpf", "ERRNO", **e)) for e in (by_name, by_number)), "mips", ()),
            (allowing(defaultErrno="ENOSYS"), allowing(defaultErrnoRet=38), "mips", ()),
            (allowing(on_arm64 | {"excludes": {"minKernel": ""}}), allowing(on_arm64), "arm64",
             ("--for", "docker")),
        ]:  # fmt: skip
            with self.subTest(a=a):
                self.diff(a, b, "--arch", arch, *more, status=1)
                said = self.diff(a, b, "--arch", "x86_64", *more, status=0).stdout
                self.assertIn("Not compared: other targets, whose rules differ for ", said)

    def test_a_change_for_every_target_hides_nothing(self):
        for b in allowing(rule("bpf", "ALLOW")), allowing(defaultErrnoRet=13):
            said = self.diff(allowing(), b, "--arch", "x86_64", status=1).stdout
            self.assertNotIn("Not compared", said)

    def test_each_change_has_its_condition(self):
        for gates, expected in [
            ({"includes": {"caps": CAPS[:2]}}, f"{EVERY} with CAP_BPF and CAP_SYS_ADMIN"),
            (
                {"includes": {"caps": CAPS[:1]}, "excludes": {"caps": CAPS[1:2]}},
                f"{EVERY} with CAP_BPF without CAP_SYS_ADMIN",
            ),
            ({"excludes": {"caps": ["CAP_CHOWN"]}}, f"{EVERY} without CAP_CHOWN"),
            (
                {"includes": {"minKernel": "4.8"}, "excludes": {"minKernel": "4.10"}},
                f"{EVERY} from kernel 4.8 and before 4.10",
            ),
            ({"includes": {"arches": ["arm64"]}}, "aarch64"),
            ({"excludes": {"arches": ["amd64"]}}, "every ABI but x86_64"),
        ]:
            with self.subTest(expected):
                b = allowing(rule("bpf", "ALLOW", **gates))
                self.assertEqual(self.changes(allowing(), b), [f"  {expected}: bpf"])
                self.assertIn("for bpf", self.diff(allowing(), b, status=None).stdout)

    def test_an_errno_is_one_change_whatever_its_number(self):
        output = self.diff(
            allowing(), allowing(rule("bpf", "ERRNO", errno="ENOSYS")), "--all-targets"
        )
        self.assertEqual(
            output.stdout.splitlines()[1:-1],
            ["ERRNO(1 EPERM) -> ERRNO(ENOSYS) (equally strict)", f"  {EVERY}: bpf"],
        )

    def test_an_abi_is_told_from_the_target_that_runs_it(self):
        more = {"architectures": ["SCMP_ARCH_X86"]}
        b = allowing(rule("stime", "ALLOW", includes={"arches": ["amd64"]}), **more)
        self.assertEqual(self.changes(allowing(**more), b), ["  x86 on x86_64: stime"])

    def test_a_multiplexer_depends_on_the_capabilities_of_its_calls(self):
        a = allowing(rule("socketcall", "ALLOW", includes={"caps": CAPS[:1]}))
        b = allowing(*a["syscalls"][1:], rule("bind", "ALLOW", includes={"caps": CAPS[1:2]}))
        output = self.diff(a, b, "--all-targets", "--arch", "x86").stdout
        self.assertIn("x86 with CAP_SYS_ADMIN without CAP_BPF: socketcall(arg0 == 2", output)

    def test_a_whole_abi_is_one_line(self):
        entry = {"architecture": "SCMP_ARCH_AARCH64", "subArchitectures": ["SCMP_ARCH_ARM"]}
        a, b = allowing(), allowing(archMap=[entry])
        for sides, line in [((a, b), "gained (looser)"), ((b, a), "lost (stricter)")]:
            output = self.diff(*sides, "--arch", "aarch64").stdout
            self.assertEqual(output.splitlines()[1:-1], [f"Whole ABI {line}: arm"])
        self.assertIn("lost (stricter): arm on aarch64\n", self.diff(b, a, "--all-targets").stdout)
        lost = self.json("diff", "a", "b", "--all-targets", status=1)["lost"]
        self.assertEqual(lost, [{"abi": "arm", "target": "aarch64"}])
        output = self.diff(a, b, "--arch", "x86_64", status=0).stdout
        self.assertIn("ABIs differ on aarch64", output)

    def test_it_refuses_what_it_cannot_cover(self):
        def refusal(a, b, *more):
            result = self.diff(a, b, "--all-targets", *more, status=2)
            self.assertEqual(result.stdout, "")
            return result.stderr

        def config(*caps):
            seccomp = allowing(rule("bpf", "ALLOW", includes={"caps": CAPS[:1]}))
            return {"linux": {"seccomp": seccomp}, "process": {"capabilities": {"bounding": caps}}}

        names = "CHOWN KILL SETUID SETGID MKNOD LEASE SYSLOG BPF PERFMON FOWNER".split()
        many = allowing(rule("bpf", "ALLOW", includes={"caps": ["CAP_" + n for n in names]}))
        self.assertIn("too many targets", refusal(allowing(), many))
        self.assertIn("needs two profiles", refusal(allowing(), program((6, 0, 0, 0))))
        self.assertIn("capabilities of their own", refusal(config(), config("CAP_BPF")))
        long = [
            rule("ioctl", "ALLOW", (1, "EQ", 3 * i * i), includes={"arches": ["s390x"]})
            for i in range(5000)
        ]
        self.assertIn("was for --arch s390x", refusal(allowing(), allowing(*long)))

    def test_random_templates_agree_with_each_target_by_itself(self):
        pick = random.Random(14)

        def gate():
            kernel = {"minKernel": "5.0"} if pick.random() < 0.2 else {}
            return {"caps": pick.sample(CAPS, pick.choice((0, 0, 1, 1, 2))), **kernel}

        def template():
            names = pick.choices(["bpf", "kill", "bind", "listen", "mseal"], k=4)
            actions = ["ALLOW", "LOG"]
            return allowing(
                *(rule(n, pick.choice(actions), includes=gate(), excludes=gate()) for n in names)
            )

        def named(differences):
            return {(d["syscall"], d["a"], d["b"], str(d["terms"])) for d in differences}

        subsets = [each for n in range(4) for each in itertools.combinations(CAPS, n)]
        seen = 0
        for more in [(), (), (), (), ("--enosys",), ("--enosys",)]:
            self.write("a", template())
            self.write("b", template())
            words = "diff", "a", "b", "--arch", "x86", *more
            everywhere = self.json(*words, "--all-targets", status=None)["differences"]
            for caps, kernel in itertools.product(subsets, ("4.19", "5.0")):
                target = "--caps", ",".join(caps), "--kernel", kernel
                here = self.json(*words, *target, status=None)["differences"]
                said = [each for each in everywhere if applies(each["when"], caps, kernel)]
                self.assertEqual(named(said), named(here), target)
                seen += len(here)
        self.assertGreater(seen, 50)


harness.main()
