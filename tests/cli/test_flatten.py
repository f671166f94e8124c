"""scbpf flatten."""

import json

from harness import CORPUS, Case, main, profile, rule

TARGET = ("--arch", "x86_64", "--kernel", "6.1")
SOFTWARE = "docker", "podman", "containerd", "kubernetes", "crun", "runc"
TEMPLATE = profile(
    "ERRNO",
    {"name": "read", "action": "SCMP_ACT_ALLOW", "comment": "gone"},
    rule("bpf", "ALLOW", includes={"caps": ["CAP_BPF"]}),
    rule("ptrace", "KILL_THREAD", includes={"minKernel": "4.8"}, excludes={"arches": ["arm64"]}),
    rule("clone", "ERRNO", (1, "EQ", 2**64 - 1), (0, "MASKED_EQ", 6, 2), errno="EROFS"),
    defaultErrno="ENOSYS",
    archMap=[{"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86"]}],
)
FLAT = {
    "defaultAction": "SCMP_ACT_ERRNO",
    "defaultErrnoRet": 38,
    "architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86"],
    "syscalls": [
        {"names": ["read"], "action": "SCMP_ACT_ALLOW"},
        {"names": ["ptrace"], "action": "SCMP_ACT_KILL"},
        {
            "names": ["clone"],
            "action": "SCMP_ACT_ERRNO",
            "errnoRet": 30,
            "args": [
                {"index": 0, "value": 6, "valueTwo": 2, "op": "SCMP_CMP_MASKED_EQ"},
                {"index": 1, "value": 2**64 - 1, "op": "SCMP_CMP_EQ"},
            ],
        },
    ],
}


class Flatten(Case):
    def flatten(self, document, *words, **options):
        return self.scbpf("flatten", self.write("p.json", document), *words, **options).stdout

    def test_the_bytes_are_fixed_and_flat(self):
        expected = json.dumps(FLAT, indent=2) + "\n"
        self.assertEqual(self.flatten(TEMPLATE, *TARGET), expected)
        self.assertEqual(self.flatten(json.dumps(TEMPLATE, sort_keys=True), *TARGET), expected)
        self.assertEqual(self.flatten(expected, *TARGET), expected)
        self.assertEqual(self.flatten({"linux": {"seccomp": TEMPLATE}}, *TARGET), expected)
        self.assertEqual(self.json("flatten", "p.json", *TARGET)["profile"], FLAT)

    def test_the_target_selects_the_rules(self):
        flat = json.loads(self.flatten(TEMPLATE, "--arch", "arm64", "--caps", "bpf"))
        self.assertEqual([each["names"][0] for each in flat["syscalls"]], ["read", "bpf", "clone"])
        self.assertEqual(flat["architectures"], ["SCMP_ARCH_AARCH64"])

    def test_a_template_is_resolved_for_software_that_resolves_none(self):
        for name in SOFTWARE[2:]:
            flat = self.flatten(TEMPLATE, *TARGET, "--for", name, "--strict")
            self.assertEqual(json.loads(flat), FLAT)

    def test_an_engine_that_resolves_templates_gets_its_own_reading(self):
        for name in SOFTWARE[:2]:
            words = ("--arch", "x86_64", "--kernel", "4.4", "--for", name)
            self.flatten(TEMPLATE, *words, "-o", "flat.json")
            self.scbpf("diff", "p.json", "flat.json", *words)
            self.scbpf("diff", "p.json", "flat.json", *words[:4], status=1)
            self.scbpf("check", "--strict", "flat.json", *words)

    def test_spellings_that_software_refuses_are_mended(self):
        odd = TEMPLATE | {"architectures": ["amd64", "SCMP_ARCH_S390X"], "FLAGS": [None]}
        odd["syscalls"] = [
            None,
            {"action": "SCMP_ACT_LOG"},
            rule("acct", "LOG", errnoRet=1, name="swapon", includes={"minKernel": "4.8.0"}),
            {"Names": ["", None, "kill"], "action": "SCMP_ACT_TRAP"},
            rule("tkill", "TRAP", *[(0, "EQ", n) for n in range(8)]),
        ]
        odd["FLAGS"].append("SECCOMP_FILTER_FLAG_LOG")
        del odd["defaultErrno"]
        for name in SOFTWARE:
            words = (*TARGET, "--for", name)
            self.flatten("\ufeff" + json.dumps(odd), *words, "-o", "flat.json")
            self.scbpf("check", "p.json", *words, status=1)
            self.scbpf("check", "--strict", "flat.json", *words)
            self.scbpf("diff", "p.json", "flat.json", *TARGET)

    def test_flags_and_the_listener_survive(self):
        listener = {"listenerPath": "/run/agent", "listenerMetadata": 'é "\\\n\x7f\x9b\u202e'}
        every = [f"SECCOMP_FILTER_FLAG_{name}" for name in ("WAIT_KILLABLE_RECV", "SPEC_ALLOW")]
        for flags in None, [], ["SECCOMP_FILTER_FLAG_TSYNC"], every:
            document = profile("ALLOW", rule("acct", "NOTIFY"), flags=flags, **listener)
            self.flatten(document, "--for", "runc", "-o", "flat.json")
            self.assertEqual(self.json("compile", "flat.json"), self.json("compile", "p.json"))

    def test_an_engine_s_loss_of_empty_flags_is_reported(self):
        self.write("p.json", profile("ALLOW", flags=[]))
        result = self.scbpf("flatten", "p.json", "--for", "containerd")
        self.assertIn("[flags-dropped]", result.stderr)
        self.scbpf("flatten", "p.json", "--for", "containerd", "--strict", status=1)

    def test_a_failure_leaves_the_output_alone(self):
        out = self.write("out.json", "old")
        long = [rule("kill", "TRAP", (0, "EQ", n * n << 33 | n * 7)) for n in range(2500)]
        for document, words in [
            ("{", ()),
            (profile("ALLOW", rule("opneat", "LOG")), ("--strict",)),
            (profile("ALLOW", rule("acct", "NOTIFY")), ("--for", "runc")),
            (profile("ALLOW"), ("--for", "runc", "--arch", "m68k")),
            (profile("ALLOW", *long), TARGET),
        ]:
            self.assertEqual(self.flatten(document, *words, "-o", out, status=1), "")
            self.assertEqual(out.read_text(), "old")

    def test_the_input_is_not_replaced(self):
        (self.dir / "link").symlink_to("p.json")
        self.flatten(TEMPLATE, "-o", "link", status=2)
        self.assertEqual(json.loads((self.dir / "p.json").read_text()), TEMPLATE)

    def test_a_base_is_merged_in(self):
        head = "kind: SeccompProfile\nmetadata: {name: %s}\nspec:\n"
        rules = "  defaultAction: SCMP_ACT_ERRNO\n"
        rules += "  syscalls: [{names: [%s], action: SCMP_ACT_ALLOW}]\n"
        self.write("base.yaml", (head + rules) % ("base", "write"))
        self.write("app.yaml", (head + "  baseProfileName: base\n" + rules) % ("app", "read"))
        words = ("flatten", "app.yaml", "--for", "kubernetes", "-o")
        self.assertIn('"base"', self.scbpf(*words, "flat.json", status=1).stderr)
        self.scbpf(*words, "base.yaml", "--base", "base.yaml", status=2)
        self.scbpf(*words, "flat.json", "--base", "base.yaml")
        self.write("both.json", profile("ERRNO", rule("read write", "ALLOW")))
        self.scbpf("diff", "both.json", "flat.json")
        self.scbpf("check", "--strict", "--for", "kubernetes", "flat.json")

    def test_real_profiles(self):
        paths = sorted(CORPUS.glob("profiles/*.json"))
        if not paths:
            self.skipTest(f"there is no corpus at {CORPUS}")
        for number, path in enumerate(paths):
            if self.scbpf("check", path, *TARGET, status=None).returncode:
                continue
            with self.subTest(path.name):
                words = (*TARGET, "--for", ("containerd", "crun")[number % 2])
                self.scbpf("flatten", path, *words, "-o", "flat.json")
                self.assertNotIn("[software-", self.scbpf("check", "flat.json", *words).stderr)
                self.scbpf("diff", path, "flat.json", *TARGET)


main()
