"""The target option --for."""

import json

import audit_remedies
from harness import Case, main, profile, rule

GATED = profile("ERRNO", rule("chdir", "ALLOW", includes={"caps": ["CAP_NET_RAW"]}))


class Software(Case):
    def key(self, *words, document=GATED):
        return self.json("compile", self.write("p.json", document), *words)["key"]

    def test_an_engine_brings_its_capabilities(self):
        with_it, without = self.key("--caps", "NET_RAW"), self.key("--caps", "")
        self.assertNotEqual(with_it, without)
        for names in "docker", "containerd", "kubernetes", "crun", "runc,docker":
            self.assertEqual(self.key("--for", names), with_it, names)
        for names in "podman", "podman,crun", "runc,podman":
            self.assertEqual(self.key("--for", names), without, names)

    def test_caps_and_a_bounding_set_come_first(self):
        with_it = self.key("--caps", "NET_RAW")
        self.assertEqual(self.key("--for", "podman", "--caps", "NET_RAW"), with_it)
        config = {
            "process": {"capabilities": {"bounding": ["CAP_NET_RAW"]}},
            "linux": {"seccomp": GATED},
        }
        self.assertEqual(self.key("--for", "podman", document=config), with_it)

    def test_one_engine_s_entry_does_not_serve_another(self):
        keys = [self.key("--cache-dir", "c", "--for", name) for name in ["docker", "podman"] * 2]
        self.assertNotEqual(keys[0], keys[1])
        self.assertEqual(keys[:2], keys[2:])
        self.scbpf("cache", "verify", "--cache-dir", "c")

    def test_anything_but_one_of_each_is_misuse(self):
        path = self.write("p.json", GATED)
        for names in "", "dock", "dockers", "docker,", ",runc", "docker,podman", "crun,runc":
            error = self.scbpf("disasm", path, "--for", names, status=2).stderr
            self.assertIn(f'a runtime (crun, runc) or one of each, not for "{names}"', error)


ENGINES = {"docker", "podman", "containerd", "kubernetes"}
TEMPLATES = {"docker", "podman"}
ALL = ENGINES | {"crun", "runc"}
ARCH_MAP = [{"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86"]}]
LOG, TSYNC, KILLABLE = (f"SECCOMP_FILTER_FLAG_{n}" for n in ("LOG", "TSYNC", "WAIT_KILLABLE_RECV"))
TARGET = ("--arch", "x86_64", "--kernel", "6.1")


def denying(**more):
    return profile("ALLOW", {**rule("acct", "ERRNO"), **more})


class Readings(Case):
    def compile(self, document, *words, **options):
        return self.json("compile", self.write("p.json", document), *words, **options)

    def codes(self, result):
        return [each["code"] for each in result["diagnostics"] if each["severity"] != "note"]

    def test_what_an_engine_ignores_is_left_out_and_reported(self):
        plain, nothing = denying(), profile("ALLOW")
        untemplated = ENGINES - TEMPLATES
        for document, ignorers, meant, read in [
            (denying(includes={"caps": ["CAP_BPF"]}), untemplated, nothing, plain),
            (denying(excludes={"arches": ["amd64"]}), untemplated, nothing, plain),
            (denying(includes={"minKernel": "9.0"}), ENGINES - {"docker"}, nothing, plain),
            (denying(excludes={"minKernel": "4.8"}), ENGINES - {"docker"}, nothing, plain),
            (denying(errno="EROFS"), ENGINES - {"podman"}, denying(errnoRet=30), plain),
            (denying(errno="ENOSYS", errnoRet=38), set(), denying(errnoRet=38), None),
            (denying(includes={}, excludes={}, name=""), set(), plain, None),
            (
                profile("ERRNO", defaultErrno="38", defaultErrnoRet=5),
                ENGINES - {"podman"},
                profile("ERRNO", defaultErrnoRet=38),
                profile("ERRNO", defaultErrnoRet=5),
            ),
            (
                plain | {"archMap": ARCH_MAP},
                untemplated,
                plain | {"architectures": ["SCMP_ARCH_X86"]},
                plain,
            ),
        ]:
            keys = [each and self.compile(each, *TARGET)["key"] for each in (meant, read)]
            self.assertEqual(self.compile(document, *TARGET)["key"], keys[0])
            for engine in ENGINES:
                with self.subTest(document=document, engine=engine):
                    result = self.compile(document, *TARGET, "--for", engine)
                    ignores = engine in ignorers
                    self.assertEqual(result["key"], keys[ignores])
                    self.assertEqual(self.codes(result), ["software-ignores"] * ignores)

    def test_readings_that_depend_on_the_target(self):
        ppc = [{"architecture": "SCMP_ARCH_PPC64", "subArchitectures": ["SCMP_ARCH_PPC"]}]
        mips = [{"architecture": "SCMP_ARCH_MIPSEL", "subArchitectures": ["SCMP_ARCH_MIPSEL64"]}]
        for document, arch, odd in [
            (denying() | {"archMap": mips}, "mipsel", "podman"),
            (denying() | {"archMap": ppc}, "ppc64", "podman"),
            (denying(includes={"arches": ["loong64"]}), "loongarch64", "docker"),
            (denying(includes={"arches": ["loongarch64"]}), "loongarch64", "podman"),
            (denying(excludes={"minKernel": ""}), "x86_64", "docker"),
        ]:
            key = self.compile(document, "--arch", arch)["key"]
            for engine in TEMPLATES:
                result = self.compile(document, "--arch", arch, "--for", engine)
                self.assertEqual(result["key"] != key, engine == odd, (document, engine))
                self.assertEqual(self.codes(result), ["software-ignores"] * (engine == odd))

    def test_engines_drop_empty_flags(self):
        for name in ALL:
            result = self.compile(denying() | {"flags": []}, "--for", name)
            drops = name in ENGINES
            self.assertEqual(result["flags"], ["SECCOMP_FILTER_FLAG_SPEC_ALLOW"] * drops)
            self.assertEqual(self.codes(result), ["flags-dropped"] * drops)

    def test_crun_drops_every_flag_for_one_that_needs_a_listener(self):
        document = denying() | {"flags": [LOG, KILLABLE]}
        result = self.compile(document, "--for", "crun")
        self.assertEqual((result["flags"], self.codes(result)), ([], ["flags-dropped"]))
        for mended in {"flags": [LOG]}, {"listenerPath": "/a"}:
            result = self.compile(document | mended, "--for", "crun")
            self.assertEqual((result["flags"][0], self.codes(result)), (LOG, []))

    def test_refusals(self):
        text = json.dumps(denying())
        both = denying() | {"archMap": ARCH_MAP, "architectures": ["SCMP_ARCH_X86"]}
        version = "$.syscalls[0].includes.minKernel"
        for document, refusers, path in [
            (both, TEMPLATES, "$.archMap"),
            (denying(name="kill"), TEMPLATES, "$.syscalls[0].name"),
            (denying(name="kill", includes={"arches": ["arm"]}), {"docker"}, "$.syscalls[0].name"),
            (denying(includes={"minKernel": "4.8.0"}), {"docker"}, version),
            (denying(includes={"minKernel": "4.256"}), {"docker"}, version),
            (denying(includes={"minKernel": "0.0"}), {"docker"}, version),
            (denying(errno="EINTR"), {"podman"}, "$.syscalls[0].errno"),
            (denying(errno="ENODATA", names=[]), {"podman"}, "$.syscalls[0].errno"),
            (denying(comment=["a"]), TEMPLATES, "$.syscalls[0].comment"),
            (profile("ALLOW", None), ALL, "$.syscalls[0]"),
            (denying() | {"architectures": ["amd64"]}, ALL, "$.architectures[0]"),
            (denying(action="SCMP_ACT_LOG", errnoRet=0), ALL, "$.syscalls[0].errnoRet"),
            (
                denying(action="SCMP_ACT_LOG", errnoRet=1, names=[]),
                {"crun"},
                "$.syscalls[0].errnoRet",
            ),
            (profile("LOG", defaultErrnoRet=1), ALL, "$.defaultErrnoRet"),
            (denying(errnoRet=4095), ALL, "$.syscalls[0].errnoRet"),
            (profile("ERRNO", defaultErrnoRet=4095), ALL, "$.defaultErrnoRet"),
            (denying(errnoRet=4094), set(), None),
            (profile("ALLOW", flags=[LOG, KILLABLE], listenerPath="/a"), {"runc"}, "$.flags[1]"),
            (profile("ALLOW", flags=[TSYNC], listenerPath="/a"), {"crun"}, "$.flags[0]"),
            (profile("ALLOW", flags=[TSYNC]), set(), None),
            ("\ufeff" + text, ALL, "$"),
            (text.replace('"syscalls"', "'syscalls'"), ALL - {"crun"}, "$"),
            (text.replace('"args"', '"_n": NaN, "args"'), ALL - {"crun"}, "$"),
            (text.replace('"args"', '"_n": [1.], "args"'), ALL - {"crun"}, "$"),
            (text.replace('"args"', '"_n": 00, "args"'), ALL - {"crun"}, "$"),
            (text.replace('"args"', '"_\t": 0, "args"'), ALL - {"crun"}, "$"),
            ("defaultAction: SCMP_ACT_ALLOW\n", ALL, "$"),
            (denying(comment='it\'s "No." \\', _n=[-0.5, 1e-07, 100, 0]), set(), None),
        ]:
            self.compile(document, *TARGET)
            for name in ALL:
                with self.subTest(document=document, name=name):
                    status = int(name in refusers)
                    result = self.compile(document, *TARGET, "--for", name, status=status)
                    errors = [each for each in result["diagnostics"] if each["severity"] == "error"]
                    self.assertEqual(
                        [(each["code"], each["path"]) for each in errors],
                        [("software-refuses", path)] * status,
                    )

    def test_a_repeated_key_matters_where_crun_reads_the_text(self):
        text = '{"defaultAction": "SCMP_ACT_LOG", "defaultAction": "SCMP_ACT_ALLOW"}'
        for name in *ALL, "docker,crun":
            result = self.compile(text, "--for", name)
            self.assertEqual(self.codes(result), ["repeated-key"] * (name == "crun"), name)

    def test_every_refusal_is_reported(self):
        document = denying(name="kill", includes={"minKernel": "4.8.1"}, comment=1)
        result = self.compile(document, "--for", "docker", status=1)
        self.assertEqual(self.codes(result), ["software-refuses"] * 3)

    def test_the_runtime_gets_what_the_engine_writes(self):
        cased = {"defaultAction": "SCMP_ACT_ALLOW", "Syscalls": denying()["syscalls"]}
        self.assertEqual(self.codes(self.compile(cased, "--for", "crun")), ["software-ignores"])
        self.assertEqual(self.codes(self.compile(cased, "--for", "docker,crun")), [])
        idle = denying(action="SCMP_ACT_LOG", errno="EROFS")
        self.compile(idle, "--for", "podman,crun", status=1)
        self.compile(idle, "--for", "docker,crun")
        self.compile(denying(names=[""], includes={"arches": ["sh"]}), "--for", "docker,runc")
        self.compile(
            denying(names=[""], includes={"arches": ["sh"]}), "--for", "containerd,runc", status=1
        )

    def test_only_the_runtime_reads_a_bundle(self):
        config = {"linux": {"seccomp": denying(includes={"arches": ["sh"]}) | {"flags": []}}}
        key = self.compile(denying())["key"]
        self.assertNotEqual(self.compile(config)["key"], key)
        for name in ALL:
            result = self.compile(config, "--for", name)
            self.assertEqual((result["key"], result["flags"]), (key, []))
            self.assertEqual(self.codes(result), ["template-key"])

    def test_a_text_s_entry_serves_only_its_own_reading(self):
        document = denying(errno="EROFS", includes={"minKernel": "4.8"}) | {"flags": []}
        document["syscalls"].append(rule("kill", "TRAP", *[(0, "EQ", n) for n in range(7)]))
        names = [*sorted(ALL), "docker,crun", "docker,runc"]
        choices = [(), *(("--for", name) for name in names)]
        fresh = [self.compile(document, *words, "--no-cache") for words in choices]
        for _ in range(2):
            cached = [self.compile(document, *words, "--cache-dir", "c") for words in choices]
            self.assertEqual([each | {"source": "compiled"} for each in cached], fresh)
        self.assertEqual({each["source"] for each in cached}, {"cache"})
        self.scbpf("cache", "verify", "--cache-dir", "c")


def resource(**spec):
    return {"kind": "SeccompProfile", "spec": denying() | spec}


def with_rule(*conditions, **more):
    return resource(syscalls=[rule("openat", "ERRNO", *conditions) | more])


class Operator(Case):
    def compile(self, document, *words, **options):
        return self.json("compile", self.write("p.json", document), *TARGET, *words, **options)

    def test_what_the_schema_refuses_and_what_mends_it(self):
        folder, first = "/var/run/security-profiles-operator/", "$.spec.syscalls[0]"
        seven = [(0, "EQ", n) for n in range(7)]
        apart = resource(syscalls=[rule("openat", "ERRNO", each) for each in seven])
        low_half = with_rule((0, "MASKED_EQ", 2**32 - 1, 2**32 - 100))
        x86, plain = resource(architectures=["SCMP_ARCH_X86"]), with_rule()
        for document, path, mended in [
            (with_rule((0, "EQ", 2**64 - 100)), f"{first}.args[0].value", low_half),
            (with_rule((1, "EQ", 2**63)), f"{first}.args[0].value", None),
            (with_rule((1, "MASKED_EQ", 1, 2**63)), f"{first}.args[0].valueTwo", None),
            (with_rule(args=[{"op": "SCMP_CMP_EQ"}]), f"{first}.args[0]", with_rule((0, "EQ"))),
            (with_rule(*seven), f"{first}.args", apart),
            (with_rule(names=["openat", "acct", "openat"]), f"{first}.names[2]", None),
            (with_rule(names=["openat", None]), f"{first}.names[1]", plain),
            (with_rule(names=[]), first, None),
            (with_rule(comment="why"), f"{first}.comment", plain),
            (with_rule(includes={}), f"{first}.includes", plain),
            (with_rule(ErrnoRet=1), f"{first}.ErrnoRet", plain),
            (resource(architectures=["SCMP_ARCH_X86"] * 2), "$.spec.architectures[1]", x86),
            (resource(architectures=["x86"]), "$.spec.architectures[0]", x86),
            (
                resource(architectures=["SCMP_ARCH_LOONGARCH64"]),
                "$.spec.architectures[0]",
                resource(),
            ),
            (resource(flags=[LOG, LOG]), "$.spec.flags[1]", resource(flags=[LOG])),
            (resource(listenerPath="/run/a"), "$.spec.listenerPath", None),
            (resource(listenerPath=folder + "a/b"), "$.spec.listenerPath", None),
            (resource(listenerPath=folder), "$.spec.listenerPath", None),
            (resource(state="enabled"), "$.spec.state", resource(state="Enabled")),
            (resource(defaultErrnoRet=None), "$.spec.defaultErrnoRet", resource()),
            (resource(_note=1), "$.spec._note", resource()),
            (resource() | {"labels": {}}, "$.labels", resource()),
        ]:
            with self.subTest(document):
                self.compile(document)
                found = self.compile(document, "--for", "kubernetes", status=1)["diagnostics"]
                errors = [(e["code"], e["path"]) for e in found if e["severity"] == "error"]
                self.assertEqual(errors, [("software-refuses", path)])
                if mended:
                    self.compile(mended, "--for", "kubernetes")
                    files = self.write("a.json", document), self.write("b.json", mended)
                    self.scbpf("diff", *files, *TARGET)

    def test_the_schema_s_limits_pass(self):
        six = [(n, "EQ", 2**63 - 1) for n in range(6)]
        listener = "/var/run/security-profiles-operator/A-z_0.sock"
        self.compile(with_rule(*six), "--for", "kubernetes")
        self.compile(resource(listenerPath=listener) | {"status": {}}, "--for", "kubernetes")

    def test_a_file_on_the_node_meets_no_schema(self):
        document = with_rule((1, "EQ", 2**63))
        self.compile(document["spec"], "--for", "kubernetes")
        flat = self.scbpf("flatten", self.write("a.json", document), "--for", "kubernetes").stdout
        self.compile(flat, "--for", "kubernetes")

    def test_an_unknown_key_is_not_called_harmless(self):
        for document in resource(defaultErrnoRet=38), resource(syscall=[]):
            (found,) = self.compile(document)["diagnostics"]
            self.assertIn("kubectl rejects the object", found["message"])


class Needs(Case):
    def remedies(self, document, *words):
        found = self.json("audit", self.write("p.json", document), *words, status=None)
        return [
            (e["code"], e["remedy"])
            for e in found["files"][0]["diagnostics"]
            if e["severity"] == "warning"
        ]

    def test_no_finding_offers_enosys_for_a_call_that_a_runtime_needs(self):
        for name, arch in ("faccessat2", "x86_64"), ("statx", "arm"):
            document = profile("ALLOW", rule(name, "ERRNO"))
            for words, code in [
                ((), "no-fallback"),
                (("--for", "crun"), "no-fallback"),
                (("--for", "runc"), "cannot-start"),
            ]:
                found = self.remedies(document, "--arch", arch, *words)
                about = [each for each in found if name in each[1]]
                self.assertIn(code, dict(about))
                for _, remedy in about:
                    self.assertRegex(remedy, f"^take {name} out of the rules")

    def test_a_sibling_that_a_runtime_needs_is_named(self):
        found = str(
            self.remedies(profile("ALLOW", rule("chown", "ERRNO"), rule("open", "ERRNO")), *TARGET)
        )
        self.assertIn("but keep openat and openat2 where runc needs them to start", found)

    def test_allowing_a_newer_call_leaves_clone3_its_enosys(self):
        document = profile("ERRNO", rule("execve exit_group clone", "ALLOW"))
        words = *TARGET, "--for", "runc"
        found = self.json("audit", self.write("p.json", document), *words, status=None)
        for finding in found["files"][0]["diagnostics"]:
            if finding["code"] == "cannot-start":
                audit_remedies.apply(document, finding)
        codes = dict(self.remedies(document, *words))
        self.assertNotIn("cannot-start", codes)
        self.assertNotIn("clone3", codes.get("no-fallback", ""))

    def test_a_32_bit_abi_needs_its_own_calls(self):
        document = profile("ALLOW", rule("fstatat64 setuid32 setgid", "ERRNO"))
        found = self.remedies(document, "--arch", "arm", "--for", "runc")
        self.assertIn("take fstatat64 and setuid32 out", str(found))


main()
