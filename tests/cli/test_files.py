"""Profiles as people keep them: YAML, Kubernetes objects, inspect outputs and directories."""

import base64
import gzip
import json
import random
import urllib.parse

import harness
from harness import CORPUS, EXAMPLE, profile, program, rule

TYPO = profile("ALLOW", rule("keyctl opneat", "ERRNO"))


def resource(name, *rules, base=None, default="ERRNO", **metadata):
    spec = profile(default, *rules, **({"baseProfileName": base} if base else {}))
    return {"kind": "SeccompProfile", "metadata": {"name": name, **metadata}, "spec": spec}


def documents(*objects):
    return "".join(f"---\n{json.dumps(each, indent=1)}\n" for each in objects)


def container(name, *options, **host):
    return {"Name": "/" + name, "HostConfig": {"SecurityOpt": list(options), **host}}


def with_value(value):
    return f"""defaultAction: SCMP_ACT_ALLOW
syscalls:
- names: [mmap]
  action: SCMP_ACT_ERRNO
  args: [{{index: 1, op: SCMP_CMP_EQ, value: {value} }}]
"""


class Case(harness.Case):
    def found(self, *words, status=None):
        files = self.json("check", *words, status=status)["files"]
        return [
            {"file": file["file"], **each}
            for file in files
            for each in file["diagnostics"]
            if each["severity"] != "note"
        ]

    def only(self, code, *words):
        found = self.found(*words)
        self.assertEqual([each["code"] for each in found], [code], found)
        return found[0]

    def assert_at(self, diagnostic, text):
        lines = (self.dir / diagnostic["file"]).read_bytes().decode("utf-8-sig").split("\n")
        rest = lines[diagnostic["line"] - 1][diagnostic["column"] - 1 :]
        self.assertEqual(rest[: len(text)], text, diagnostic)

    def assert_means(self, expected, *words):
        self.scbpf("diff", *words, self.write("expected.json", expected))


class Yaml(Case):
    def test_numbers_are_those_of_kubernetes(self):
        spellings = ["38", "0x26", "046", "0o46", "0b100110", "3_8", "+38", "38.0", "3.8e1", "038"]
        numbers = dict.fromkeys([*spellings, "!!int '38'"], 38)
        numbers |= {str(2**64 - 1): 2**64 - 1, "0xffff_ffff_ffff_fffe": 2**64 - 2, "-0": 0}
        numbers[str(2**53 + 1)] = 2**53 + 1
        for text, number in numbers.items():
            with self.subTest(text):
                expected = profile("ALLOW", rule("mmap", "ERRNO", (1, "EQ", number)))
                self.assert_means(expected, self.write("p.yaml", with_value(text)))

    def test_what_is_no_whole_number_is_refused(self):
        for text, said in {
            '"38"': 'the string "38"',
            "!!str 38": 'the string "38"',
            "yes": "not true",
            "Off": "not false",
            "1:30": 'the string "1:30"',
            "0x": 'the string "0x"',
            "1.5": "not 1.5",
            "9007199254740993.0": "whole number",
            str(2**64): "more than 64 bits",
            "-0x10": "not -16",
            ".inf": "infinity",
            "!!int abc": "its tag",
        }.items():
            with self.subTest(text):
                (error,) = self.found(self.write("p.yaml", with_value(text)), status=1)
                self.assertIn(said, error["message"])
                self.assertEqual(error["line"], 5)

    def test_it_reads_as_people_save_it(self):
        text = "# Größe 😀\n---\ndefaultAction: SCMP_ACT_ALLOW # ü\nsyscalls:\n"
        text += "- {_é: 1, names: [keyctl, opneat], action: SCMP_ACT_ERRNO}\n...\n---\n"
        for saved in [
            text.encode(),
            text.replace("\n", "\r\n").encode("utf-8-sig"),
            text.replace("\n", "\r\n").encode("utf-16"),
            text.replace("\n", "\r").encode(),
            ("\ufeff" + text).encode("utf-16-be"),
        ]:
            path = self.write("p.yml", saved)
            self.assert_means(TYPO, path)
            warning = self.only("unknown-syscall", path)
            self.assertEqual((warning["line"], warning["column"]), (5, 27))

    def test_anchors_and_merges(self):
        head = "defaultAction: SCMP_ACT_ALLOW\n_a: &a {action: SCMP_ACT_ERRNO, errnoRet: 1}\n"
        head += "_b: &b {errnoRet: 2, names: &n [keyctl]}\nsyscalls:\n"
        for text, errno, repeats in [
            ("- {<<: *a, names: *n}", 1, 0),
            ("- {<<: [*a, *b]}", 1, 0),
            ("- {<<: [*b, *a]}", 2, 0),
            ("- {<<: *a, names: *n, errnoRet: 3}", 3, 0),
            ("- {errnoRet: 3, names: *n, <<: *a}", 1, 1),
            ("- {<<: *a, names: *n, errnoRet: 3, errnoRet: 4}", 4, 1),
        ]:
            with self.subTest(text):
                path = self.write("p.yaml", head + text)
                self.assert_means(profile("ALLOW", rule("keyctl", "ERRNO", errnoRet=errno)), path)
                self.assertEqual(len(self.found(path)), repeats)
                self.scbpf("compile", "--strict", "--no-cache", path, status=repeats)
                if repeats:
                    self.assert_at(self.only("repeated-key", path), "errnoRet: 3")

    def test_limits(self):
        laughs = "a0: &a0 [x, x]\n" + "".join(
            f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(30)
        )
        ladder = "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(200))
        crowd = "kind: List\nx: &x {kind: SeccompProfile}\nitems: [" + "*x," * 10001 + "]"
        for text, said in [
            (laughs, "aliases"),
            (ladder, "nests deeper"),
            ("a: " + "[" * 100000, "nests deeper"),
            ("- " * 100000, "nests deeper"),
            ("#" * (16 << 20) + "\n", "longer"),
            ("".join(f"%TAG !a{i}! b\n" for i in range(200)) + "---\n", "directives"),
            (crowd, "more profiles"),
            ('{"kind": "List", "items": ' + "[" * 200, "nests deeper"),
        ]:
            with self.subTest(said):
                self.assertIn(said, self.only("limit-exceeded", self.write("p", text))["message"])

    def test_broken_text_is_located(self):
        for text, code, at in [
            ("a: 1\nb: [1, 2}\n", "not-yaml", "}"),
            ("a:\n\tb: 1\n", "not-yaml", "\tb"),
            ("a: *absent\n", "not-yaml", "*absent"),
            ("a: &a [*a]\n", "not-yaml", "*a"),
            ("a: 1\n<<: 2\n", "not-yaml", "2"),
            ('{"defaultAction": "SCMP_ACT_ALLOW",}', "not-json", "}"),
            ('{"kind": "List", "items": [{},]}', "not-json", "]"),
        ]:
            with self.subTest(text):
                self.assert_at(self.only(code, self.write("p.yaml", text)), at)


class Wrappers(Case):
    def test_a_string_is_located_in_every_style(self):
        text = json.dumps({"_é😀": "it's \\ \t", **TYPO}, indent=1, ensure_ascii=False)
        lines = text.replace("\n", "\n    ")
        head = "kind: ConfigMap\ndata:\n  README: SCMP_ACT_ALLOW allows\n  p.json: "
        for written in [
            head + "|\n    " + lines,
            head + "&a !!str >- # {\n    " + lines,
            head + "'" + lines.replace("'", "''") + "'",
            head + json.dumps(text, ensure_ascii=False).replace("\\n ", "\\n\\\n    \\ "),
            (head + "|\n    " + lines).replace("\n", "\r\n"),
            json.dumps({"kind": "ConfigMap", "data": {"p.json": text}}, indent=1),
            json.dumps([container("web", "apparmor=x", "seccomp=" + text)], indent=1),
        ]:
            with self.subTest(written):
                path = self.write("p", written)
                self.assert_means(TYPO, path)
                warning = self.only("unknown-syscall", path)
                self.assert_at(warning, '\\"opneat' if '\\"opneat' in written else '"opneat')

    def test_broken_json_in_a_string_is_located(self):
        text = 'kind: ConfigMap\ndata:\n  p.json: |\n    {"defaultAction":\n     "SCMP_ACT_LOG",}\n'
        self.assert_at(self.only("not-json", self.write("p.yaml", text)), "}")

    def test_broken_json_is_located_with_every_line_ending(self):
        for ending in "\n", "\r\n", "\r":
            text = ending.join(["{", '"defaultAction": "SCMP_ACT_LOG",', " }"])
            error = self.only("not-json", self.write("p.json", text.encode()))
            self.assertEqual((error["line"], error["column"]), (3, 2))

    def test_plain_json_is_located(self):
        rules = [{"Names": ["opneat"], "action": "SCMP_ACT_LOG", 'é."\n' + "x" * 99: 1}]
        text = json.dumps(profile("ALLOW", *rules), indent=1, ensure_ascii=False)
        found = {each["code"]: each for each in self.found(self.write("p.json", "\ufeff" + text))}
        self.assert_at(found["unknown-syscall"], '"opneat')
        self.assert_at(found["unknown-key"], '"é.')
        missing = self.write("p.json", profile("ALLOW", rule("kill", "LOG"), {"names": ["kill"]}))
        self.assertEqual(self.only("missing-key", missing)["line"], 11)

    def test_a_warmed_config_map_serves_the_nodes_file(self):
        text = EXAMPLE.read_text()
        self.write("p.yaml", documents({"kind": "ConfigMap", "data": {"p.json": text}}))
        self.scbpf("warm", "p.yaml", "--system-dir", "store")
        stores = ("--system-dir", "store", "--cache-dir", "")
        self.assertEqual(self.json("compile", EXAMPLE, *stores)["source"], "system")
        self.assertEqual(self.json("warm", EXAMPLE, "--system-dir", "store")["added"], 0)

    def test_names_select(self):
        a, b = rule("read", "ALLOW"), rule("write", "ALLOW")
        items = [
            resource("web", a, namespace="a"),
            {"kind": "Pod"},
            resource("web", b, namespace="b"),
        ]
        items.append(
            {"kind": "ConfigMap", "metadata": {"name": "m"}, "data": {"k": json.dumps(TYPO)}}
        )
        path = self.write("p.json", {"kind": "List", "items": items})
        for command in "check", "audit":
            files = self.json(command, path, status=None)["files"]
            self.assertEqual([each["profile"] for each in files], ["a/web", "b/web", "m/k"])
        self.assertEqual(self.json("warm", path, "--system-dir", "store")["profiles"], 3)
        self.assert_means(profile("ERRNO", a), path, "--name", "a/web")
        self.assert_means(profile("ERRNO", b), path, "--name", "2")
        self.assert_means(TYPO, path, "--name", "k")
        self.scbpf("diff", path, path, "--name", "a/web", "--name", "b/web", status=1)
        for name in [], ["--name", "web"], ["--name", "absent"]:
            self.assertIn("a/web, b/web, m/k", self.scbpf("compile", path, *name, status=1).stderr)

    def test_crictl_gives_the_containers_capabilities(self):
        gated = profile("ALLOW", rule("keyctl", "ERRNO", includes={"caps": ["CAP_BPF"]}))
        spec = {"process": {"capabilities": {"bounding": ["CAP_BPF"]}}, "linux": {"seccomp": gated}}
        output = {"status": {"metadata": {"name": "web"}}, "info": {"runtimeSpec": spec}}
        for text in output, documents(output):
            path = self.write("p", text)
            self.assert_means(profile("ALLOW", rule("keyctl", "ERRNO")), path, "--name", "web")
        del spec["linux"]["seccomp"]
        self.assertIn("without", self.only("no-profile", self.write("p", output))["message"])

        path = self.write("p", [container("a", "seccomp=" + json.dumps(gated), CapAdd=["BPF"])])
        self.assert_at(self.only("container-capabilities", path), '"CapAdd')
        self.assertEqual(self.found(path, "--caps", "CAP_BPF"), [])
        self.assertIn("[container-capabilities]", self.scbpf("explain", path, "bpf").stderr)

    def test_a_container_that_gains_a_capability_is_not_equivalent(self):
        gated = profile("ERRNO", rule("bpf", "ALLOW", includes={"caps": ["CAP_BPF"]}))
        option = "seccomp=" + json.dumps(gated)
        self.write("old", [container("a", option)])
        self.write("new", [container("a", option, CapAdd=["BPF"])])
        for words in ("old", "new"), ("new", "old"), ("old", "new", "--all-targets"):
            result = self.scbpf("diff", *words, status=2)
            self.assertIn("new cannot be compared without --caps", result.stderr)
            self.assertEqual(result.stdout, "")
        self.scbpf("diff", "old", "new", "--caps", "BPF")

    def test_an_output_without_the_profile_says_where_to_look(self):
        podman = container("a", "seccomp=/etc/p.json") | {"OCIConfigPath": "/run/a/config.json"}
        error = self.only("no-profile", self.write("p", [podman]))
        self.assertIn("/etc/p.json", error["message"])
        self.assertIn("/run/a/config.json", error["remedy"])
        default = container("a") | {"State": {"Pid": 42}}
        self.assertIn("pid:42", self.only("no-profile", self.write("p", [default]))["remedy"])
        unconfined = self.write("p", [container("a", "seccomp=unconfined")])
        self.assertIn("without a seccomp filter", self.only("no-profile", unconfined)["message"])

    def test_directories(self):
        self.write("d/a.json", TYPO)
        self.write("d/sub/b.YML", documents(resource("b", base="c")))
        self.write("d/c.yaml", documents({"kind": "Pod"}, resource("c")))
        self.write("d/pod.yaml", "kind: Pod\n")
        self.write("d/chart.yaml", "{{- if .Values.a }}\nkind: Pod\n")
        self.write("d/package.json", {"name": "x"})
        self.write("d/.hidden/bad.json", "{")
        for command in "check", "audit":
            files = [each["file"] for each in self.json(command, "d/", status=None)["files"]]
            self.assertEqual(files, ["d/a.json", "d/c.yaml", "d/sub/b.YML"])
        self.scbpf("check", "d")
        for name, text in ("bad.yaml", "defaultAction: [SCMP_ACT_LOG"), ("bad.json", ""):
            path = self.write("d/" + name, text)
            self.scbpf("check", "d", status=1)
            path.unlink()
        self.write("none/pod.yaml", "kind: Pod\n")
        self.assertIn("none holds no", self.scbpf("check", "none", status=1).stderr)


def encoded(data):
    return base64.b64encode(data).decode()


class Anywhere(Case):
    TEXT = json.dumps(TYPO, indent=1)
    PACKED = gzip.compress(TEXT.encode())

    def test_a_profile_is_read_wherever_it_stands(self):
        def machine_config(source):
            files = [{"path": "/var/lib/kubelet/seccomp/app.json", "contents": {"source": source}}]
            return {"kind": "MachineConfig", "metadata": {"name": "m"}, "spec": {"files": files}}

        def held(kind, key, value):
            return {"kind": kind, "metadata": {"name": "m"}, key: {"app.json": value}}

        plain = encoded(self.TEXT.encode())
        ignition = json.dumps(machine_config("data:;base64," + encoded(self.PACKED))["spec"])
        vendor = {"apiVersion": "example.org/v1", "kind": "SeccompProfile"}
        vendor["metadata"] = {"name": "m", "namespace": "n"}
        for holder, name in [
            (machine_config("data:," + urllib.parse.quote(self.TEXT)), "m/app.json"),
            (machine_config("data:text/plain;charset=utf-8;base64," + plain), "m/app.json"),
            (machine_config("data:;base64," + encoded(self.PACKED)), "m/app.json"),
            (machine_config("data:," + urllib.parse.quote(self.PACKED)), "m/app.json"),
            (held("Secret", "data", plain), "m/app.json"),
            (held("Secret", "data", base64.encodebytes(self.PACKED).decode()), "m/app.json"),
            (held("Secret", "data", encoded(encoded(self.PACKED).encode())), "m/app.json"),
            (held("Secret", "data", encoded(ignition.encode())), "m/app.json"),
            (held("Secret", "stringData", "\ufeff" + self.TEXT), "m/app.json"),
            (held("ConfigMap", "binaryData", plain.rstrip("=")), "m/app.json"),
            (held("ConfigMap", "data", TYPO), "m/app.json"),
            ({"machine": {"seccompProfiles": [{"name": "app.json", "value": TYPO}]}}, "app.json"),
            (vendor | {"spec": {"containers": [{"name": "app", "spec": TYPO}]}}, "m/app"),
            (vendor | {"spec": TYPO}, "n/m"),
            ({"ID": "a", "Spec": {"linux": {"seccomp": TYPO}}}, "Spec"),
            ({"security_opt": ["seccomp=" + self.TEXT]}, "security_opt"),
        ]:
            for text in json.dumps(holder), documents(holder):
                with self.subTest(text):
                    path = self.write("p", text)
                    self.assert_means(TYPO, path, "--name", name)
                    self.assertIn("openat", self.only("unknown-syscall", path)["message"])

    def test_an_encoded_profile_is_located_at_its_string(self):
        path = self.write("p.yaml", f"kind: Secret\ndata:\n  held: {encoded(self.PACKED)}\n")
        self.assert_at(self.only("unknown-syscall", path), "H4sI")
        broken = encoded(self.TEXT[:-1].encode())
        self.assert_at(self.only("not-json", self.write("p.yaml", f"held: {broken}\n")), broken)

    def test_a_warmed_secret_serves_the_nodes_file(self):
        self.write("p.yaml", f"data:\n  p: {encoded(self.PACKED)}\n")
        self.scbpf("warm", "p.yaml", "--system-dir", "store")
        self.write("p.json", self.TEXT)
        self.assertEqual(self.json("warm", "p.json", "--system-dir", "store")["added"], 0)

    def test_the_operators_rules_are_for_its_own_group_or_none(self):
        spec = profile("ERRNO", defaultErrnoRet=38)
        for version, errno in [
            ("security-profiles-operator.x-k8s.io/v1", 1),
            ("v1", 1),
            (None, 1),
            ("example.org/v1", 38),
        ]:
            path = self.write("p", {"apiVersion": version, "kind": "SeccompProfile", "spec": spec})
            self.assert_means(profile("ERRNO", defaultErrnoRet=errno), path)

    def test_a_slip_in_the_kind_does_not_lift_the_operators_rules(self):
        group = {"apiVersion": "security-profiles-operator.x-k8s.io/v1"}
        for kind in "SeccompProfile.", " SeccompProfile", "SeccompProfiles":
            path = self.write("p", resource("a") | group | {"kind": kind})
            self.assertIn(kind, self.only("no-profile", path)["message"])

    def test_what_a_file_is_for_keeps_its_number_and_needs_no_name(self):
        path = self.write("p.yaml", documents({"kind": "Job", "run": self.TEXT}, resource("good")))
        self.assert_means(profile("ERRNO"), path)
        self.assert_means(profile("ERRNO"), path, "--name", "1")
        self.assert_means(TYPO, path, "--name", "run")
        self.assertEqual(self.json("warm", path, "--system-dir", "store")["profiles"], 2)

    def test_profiles_that_share_an_anchor_are_each_read(self):
        rules = json.dumps(TYPO["syscalls"])
        for second in "{<<: *a, syscalls: RULES}", "{defaultAction: *d, syscalls: RULES}":
            text = "profiles:\n- {name: a, value: &a {defaultAction: &d SCMP_ACT_ALLOW}}\n"
            text += f"- {{name: b, value: {second.replace('RULES', rules)}}}\n"
            path = self.write("p.yaml", text + "- {name: c, value: *a}\n")
            self.assert_at(self.only("unknown-syscall", path), '"opneat"')
            self.assert_means(TYPO, path, "--name", "b")
            self.assert_means(profile("ALLOW"), path, "--name", "c")

    def test_a_profile_beside_linux_seccomp_is_read(self):
        path = self.write("p.yaml", documents({"linux": {"seccomp": profile("LOG")}, "app": TYPO}))
        self.only("unknown-syscall", path)
        self.assert_means(profile("LOG"), path)
        self.assert_means(TYPO, path, "--name", "app")

    def test_a_copy_takes_no_name_away(self):
        original = {"kind": "ConfigMap", "metadata": {"name": "m"}, "data": {"a": self.TEXT}}
        notes = {"example.org/original": json.dumps(original), "b": json.dumps(resource("b"))}
        original["metadata"]["annotations"] = notes
        base = resource("b", rule("read", "ALLOW"))
        path = self.write("p.yaml", documents(original, base, resource("c", base="b")))
        self.assert_means(TYPO, path, "--name", "m/a")
        self.assert_means(base["spec"], path, "--name", "c")

    def test_a_reference_to_an_object_is_no_profile(self):
        binding = {"kind": "ProfileBinding", "spec": {"ref": {"kind": "SeccompProfile"}}}
        values = {"chart": {"linux": {"seccomp": {"type": "RuntimeDefault"}}}}
        firewall = {"kind": "Secret", "stringData": {"a": '{"defaultAction": "Deny"}'}}
        path = self.write("p.yaml", documents(binding, values, firewall, resource("good")))
        self.assertEqual(len(self.json("check", "--strict", path)["files"]), 1)

    def test_what_cannot_be_unpacked_is_pointed_out(self):
        nested = self.TEXT
        for _ in range(9):
            nested = json.dumps([encoded(nested.encode())])
        bomb = gzip.compress(b" " * (33 << 20))
        for data in bomb, bomb[:-4] + b"\1\0\0\0", self.PACKED[:-20], nested.encode():
            path = self.write("p.yaml", f"held: {encoded(data)}\n" + documents(resource("good")))
            self.assertIn("not searched", self.only("check-incomplete", path)["message"])

    def test_a_compose_file_s_path_is_named(self):
        for option in "seccomp=./web.json", "seccomp:./web.json":
            text = f"services:\n  web:\n    security_opt:\n    - {option}\n"
            error = self.only("no-profile", self.write("compose.yaml", text))
            self.assertIn("./web.json", error["message"])
            self.assert_at(error, option)

    def test_joined_files(self):
        a, b = (documents(resource(name)) for name in "ab")
        for text in [
            f"\ufeff{a}\ufeff{b}",
            f"\ufeff{a[4:]}---\n\ufeff{b[4:]}",
            a[4:] + b,
            a[4:] + b[4:],
            a[4:] + "---\nkind: SeccompProfile\nmetadata: {name: b}\nspec: " + self.TEXT,
        ]:
            files = self.json("check", self.write("p.yaml", text))["files"]
            self.assertEqual([each["profile"] for each in files], ["a", "b"], text)
        self.only("not-json", self.write("p.json", self.TEXT * 2))

    def test_an_empty_number_is_pointed_out(self):
        warning = self.only("empty-value", self.write("p.yaml", with_value("")))
        self.assert_at(warning, "value:")

    def test_one_error_has_one_position(self):
        listed = json.dumps({"kind": "List", "items": [resource("a")]}, indent=1)
        held = 'kind: ConfigMap\ndata:\n  p.json: |\n    {"a": "SCMP_ACT_LOG",\n     "b": [,]}\n'
        for text, at in (listed.replace("[]", "1.2.3"), "1.2.3"), (held, ",]"):
            error = self.only("not-json", self.write("p", text))
            self.assert_at(error, at)
            self.assertNotIn("line", error["message"])

    def test_utf_16_without_a_mark_is_no_program(self):
        for encoding in "utf-16-le", "utf-16-be":
            path = self.write("p", self.TEXT.ljust(400).encode(encoding))
            self.assertIn("UTF-16", self.scbpf("explain", path, "read", status=1).stderr)

    def test_the_corpus(self):
        cases = CORPUS / "cases/files"
        if not cases.exists():
            self.skipTest(f"there is no corpus at {CORPUS}")
        for name, words, code, line, said in [
            ("yaml-in-disguise.json", ("--for", "docker"), "software-refuses", 1, "YAML"),
            ("wrong-case-spec.json", (), "no-profile", 1, "Spec"),
            ("unset-value.yaml", (), "empty-value", 11, "means 0"),
            ("list-bad-number.json", (), "not-json", 6, "1.2.3"),
            ("configmap-bad-json.yaml", (), "not-json", 6, "expected a value"),
            ("talos.yaml", (), "unknown-syscall", 7, "mkdirat"),
            ("machine-config.yaml", (), "unknown-syscall", 14, "mkdirat"),
            ("base-and-app.yaml", (), "unknown-syscall", 23, "openat"),
            ("errno-string.yaml", (), "bad-type", 9, "38"),
        ]:
            found = self.only(code, cases / name, *words)
            self.assertEqual(found["line"], line, name)
            self.assertIn(said, found["message"])
        self.assertEqual(self.found(cases / "same-errno-as-base.yaml"), [])
        answer = self.json("explain", cases / "another-api-group.yaml", "write")
        self.assertEqual(answer["verdict"], "ALLOW")


class Strays(Case):
    JSON = json.dumps(profile("LOG"))
    GOOD = documents(resource("good"))

    def test_rules_that_are_passed_over_are_pointed_out(self):
        entry = f"  a.json: |\n    {self.JSON}\n"
        config_map = "kind: ConfigMap\ndata:\n"
        spec = "spec: {defaultAction: SCMP_ACT_LOG}\n"
        rules = "  - {names: [kill], action: SCMP_ACT_LOG}\n" * 2
        in_base64 = encoded(b"defaultAction: SCMP_ACT_LOG\n")
        archive = encoded(gzip.compress(b"p.json".ljust(512, b"\0") + self.JSON.encode()))
        for text, code, word in [
            (f"kind: Secret\ndata:\n  held: {archive}\n", "check-incomplete", "held"),
            (f"kind: SeccompProfile\n{spec}kind: Pod\nspec: 1\n", "repeated-key", "spec"),
            (config_map + entry + entry, "repeated-key", "a.json"),
            (config_map + entry + config_map + entry, "repeated-key", "data"),
            (f"{config_map}  a: 'defaultAction: SCMP_ACT_LOG'\n", "check-incomplete", "a"),
            (f"kind: Job\nrun: |\n  echo '{self.JSON}' > p\n", "check-incomplete", "run"),
            (f"kind: Secret\ndata:\n  held: {in_base64}\n", "check-incomplete", "held"),
            (f"chart:\n  extra:\n{rules}", "check-incomplete", "extra"),
            (
                "kind: Job\nspec:\n  defaultActon: SCMP_ACT_LOG\n  calls:\n" + rules,
                "check-incomplete",
                "calls",
            ),
        ]:
            with self.subTest(text):
                self.write("d/good.yaml", self.GOOD)
                self.write("d/p.yaml", text)
                self.assert_at(self.only(code, "d"), f'"{word}' if f'"{word}"' in text else word)
                self.assertIn(f"[{code}]", self.scbpf("audit", "d", status=1).stderr)
                self.scbpf("check", "d")
                self.scbpf("check", "d", "--strict", status=1)
                self.scbpf("check", "d", "--strict", f"--accept=d/p.yaml:{code}:{word}")

    def test_so_are_those_that_a_script_decodes(self):
        for padding in "", " ", "  ":
            script = f"run: echo {encoded((padding + self.JSON).encode())} | base64 -d > p\n"
            path = self.write("p.yaml", script + self.GOOD)
            self.assert_at(self.only("check-incomplete", path), "run")

    def test_they_are_no_profile(self):
        stray = documents({"kind": "Job", "run": f"echo '{self.JSON}'"})
        path = self.write("p.yaml", stray + self.GOOD)
        self.assert_means(profile("ERRNO"), path)
        self.assertEqual(self.json("warm", path, "--system-dir", "store")["profiles"], 1)
        self.write("d/p.yaml", stray)
        self.assertIn("d holds no", self.scbpf("check", "d", status=1).stderr)

    def test_copies_schemas_and_bases_are_none(self):
        applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps([self.JSON])}
        config_map = {"kind": "ConfigMap", "metadata": applied, "data": {"a": self.JSON}}
        schema = {"kind": "CustomResourceDefinition", "defaultAction_": {"enum": ["SCMP_ACT_LOG"]}}
        shared = "---\nkind: List\nx: &x {defaultAction: SCMP_ACT_LOG}\nitems:\n"
        shared += "- {kind: SeccompProfile, spec: {<<: *x}}\n"
        path = self.write("p.yaml", documents(config_map, schema) + shared)
        stray = {"kind": "Job", "run": f"echo '{self.JSON}'"}
        base = self.write("base.yaml", documents(stray) + self.GOOD)
        self.assertEqual(self.found(path, "--base", base), [])
        self.assertEqual(len(self.json("check", path)["files"]), 2)


def union(base, own):
    """The operator's merge, one step at a time."""
    order = ["KILL_PROCESS", "KILL_THREAD", "TRAP", "ERRNO", "NOTIFY", "TRACE", "LOG", "ALLOW"]

    def add(table, name, right):
        left = table.setdefault(name, right)
        if left is not right:
            winner = max(left, right, key=lambda each: order.index(each["action"][9:]))
            added = [arg for arg in right["args"] if arg not in left["args"]]
            table[name] = winner | {"args": left["args"] and right["args"] and left["args"] + added}

    tables = {}, {}
    for table, rules in zip(tables, (base, own), strict=True):
        for each in rules:
            for name in each["names"]:
                add(table, name, each | {"names": [name]})
    for name, each in tables[1].items():
        add(tables[0], name, each)
    return list(tables[0].values())


class Bases(Case):
    def test_random_chains_merge_as_in_the_operator(self):
        chance = random.Random(1)

        def some_rule():
            names = " ".join(chance.sample(["read", "kill", "mmap", "dup"], chance.randint(1, 2)))
            action = chance.choice(["TRAP", "ERRNO", "ERRNO", "TRACE", "LOG", "ALLOW"])
            args = [(i, "EQ", chance.randint(1, 2)) for i in range(2) if chance.random() < 0.7]
            errno = {"errnoRet": chance.randint(2, 4)} if action == "ERRNO" else {}
            return rule(names, action, *args, **errno)

        for _ in range(25):
            a, b, c = ([some_rule() for _ in range(chance.randint(0, 3))] for _ in range(3))
            chain = resource("a", *a, base="b"), resource("b", *b, base="c"), resource("c", *c)
            path = self.write("p.yaml", documents(*chain))
            self.assert_means(profile("ERRNO", *union(c, union(b, a))), path, "--name", "a")

    def test_a_bases_mistake_is_located_in_its_file(self):
        self.write(
            "bases/base.json", resource("base", rule("opneat write", "ALLOW"), default="LOG")
        )
        self.write("app.yaml", documents(resource("app", rule("write", "TRAP"), base="base")))
        merged, typo = self.found("app.yaml", "--base", "bases")
        self.assertEqual((merged["code"], merged["file"]), ("merged-rule", "app.yaml"))
        self.assert_at(merged, '"write')
        self.assertEqual(typo["file"], "bases/base.json")
        self.assert_at(typo, '"opneat')
        said = self.scbpf("compile", "app.yaml", "--base", "bases", "--no-cache").stderr
        self.assertIn(f"\nbases/base.json:{typo['line']}:{typo['column']}: warning: in app: ", said)
        self.assert_means(profile("ERRNO", rule("write", "ALLOW")), "app.yaml", "--base", "bases")
        self.scbpf("diff", "bases/base.json", "app.yaml", status=1)

    def test_a_missing_base_hides_no_mistake_and_gives_no_filter(self):
        path = self.write(
            "p.yaml", documents(resource("app", rule("opneat", "ALLOW"), base="gone"))
        )
        error, typo = self.found(path, status=1)
        self.assertIn('"gone"', error["message"])
        self.assert_at(error, '"baseProfileName')
        self.assertEqual(typo["code"], "unknown-syscall")
        self.assertIn("opneat", self.scbpf("compile", path, "-o", "out", status=1).stderr)
        self.scbpf("warm", path, "--system-dir", "out", status=1)
        self.scbpf("audit", path, status=2)
        self.assertFalse((self.dir / "out").exists())

    def test_one_merged_rule_can_be_accepted(self):
        base = resource("base", rule("mount ptrace", "ALLOW"))
        app = resource("app", rule("mount ptrace", "TRAP"), base="base")
        path = self.write("p.yaml", documents(base, app))
        left = self.only("merged-rule", path, "--accept", "merged-rule:mount")
        self.assert_at(left, '"ptrace')
        self.assertEqual(len(self.found(path, "--accept", "merged-rule:$")), 2)

    def test_a_rule_that_loses_is_still_checked(self):
        base = resource("base", rule("write", "ALLOW"))
        for bad in rule("write", "ERRON"), rule("write", "ERRNO", errnoRet="1"):
            self.write("p.yaml", documents(base, resource("app", bad, base="base")))
            self.scbpf("compile", "p.yaml", "--name", "app", status=1)

    def test_an_errno_is_compared_by_its_meaning(self):
        base = resource("base", rule("mkdir", "ERRNO", errnoRet=1), default="ALLOW")
        app = resource("app", rule("mkdir", "ERRNO"), base="base", default="ALLOW")
        self.assertEqual(self.found(self.write("p.yaml", documents(base, app))), [])

    def test_a_key_in_another_case_names_no_base(self):
        app = resource("app")
        app["spec"]["BaseProfileName"] = "base"
        path = self.write("p.yaml", documents(resource("base", rule("read", "ALLOW")), app))
        self.assert_at(self.only("operator-drops", path), '"BaseProfileName')
        self.assert_means(profile("ERRNO"), path, "--name", "app")

    def test_the_work_of_merging_is_limited_for_a_whole_file(self):
        base = resource("b", rule("read " * 60000, "ALLOW"))
        children = [resource(f"c{i}", base="b") for i in range(200)]
        found = self.found(self.write("p.yaml", documents(base, *children)))
        refused = [each for each in found if each["code"] == "limit-exceeded"]
        self.assertEqual(len(refused), 200 - 10_000_000 // 60001)

    def test_cycles_and_long_chains(self):
        path = self.write("p.yaml", documents(resource("a", base="b"), resource("b", base="a")))
        self.assertIn("a -> b -> a", self.found(path, status=1)[0]["message"])
        chain = [resource(f"p{i}", base=f"p{i + 1}") for i in range(15)] + [resource("p15")]
        files = self.json("check", self.write("p.yaml", documents(*chain)), status=1)["files"]
        self.assertEqual([each["valid"] for each in files], [False] + [True] * 15)

    def test_bases_of_one_name(self):
        self.write("a.json", resource("base", rule("read", "ALLOW"), namespace="a"))
        self.write("b.json", resource("base", rule("write", "ALLOW"), namespace="b"))
        bases = "--base", "a.json", "--base", "b.json", "--base", "b.json"
        self.write("app.json", resource("app", base="base", namespace="b"))
        self.assert_means(profile("ERRNO", rule("write", "ALLOW")), "app.json", *bases)
        self.write("app.json", resource("app", base="base"))
        self.assertIn("is both at", self.only("base-profile", "app.json", *bases)["message"])
        self.scbpf("compile", "app.json", "--base", "a.json", "--base", "absent", status=1)


class Advice(Case):
    def test_it_fits_the_file(self):
        for content, said in [
            (b"\x7fELF\2\1\1\0", "ELF"),
            (program((6, 0, 0, 0x7FFF0000)), "raw BPF"),
            (gzip.compress(b"{}"), "gzip"),
            (json.dumps(TYPO).encode("utf-16"), "UTF-8"),
            ("", "empty"),
            ("0x7fff0000\n", "a number"),
            ('{"defaultErrnoRet": 0x26}', "write 38"),
            ('{"defaultAction": ', "cut short"),
            ("audit: type=1326 audit(1.0:7): syscall=349\n", "--record"),
            ("kind: Pod\nspec: {localhostProfile: p.json}\n", "kubelet"),
            ("kind: SeccompProfile\nspec: {{ .Values.spec }}\n", "helm template"),
            ("```yaml\nkind: Pod\n```\n", "fence"),
            ("kind:\u00a0Pod\nspec: 1\n", "no-break"),
            (
                documents(resource("a"), resource("b") | {"kind": "Seccompprofile"}),
                "Seccompprofile",
            ),
            ("Some notes.\n", "neither a profile"),
        ]:
            with self.subTest(said):
                stderr = self.scbpf("check", self.write("p", content), status=1).stderr
                self.assertIn(said, stderr)
                self.assertNotIn("trailing commas", stderr)

    def test_a_fence_is_named_in_a_file_called_json(self):
        for content in TYPO, [container("a")]:
            path = self.write("p.json", f"```json\n{json.dumps(content)}\n```\n")
            self.assertIn("fence", self.only("not-json", path)["remedy"])

    def test_json_after_a_comment_is_yaml_unless_it_is_called_json(self):
        text = "# A comment\n" + json.dumps(TYPO)
        self.assert_means(TYPO, self.write("p.yaml", text))
        self.assertIn("before it", self.only("not-json", self.write("p.json", text))["remedy"])

    def test_the_mask_for_a_negative_value_works(self):
        path = self.write("p.json", profile("ALLOW", rule("mkdirat", "ERRNO", (0, "EQ", -100))))
        remedy = self.only("out-of-range", path)["remedy"]
        mended = rule("mkdirat", "ERRNO")
        mended["args"] = [json.loads('{"index": 0,' + remedy.split(":", 1)[1] + "}")]
        self.write("p.json", profile("ALLOW", mended))
        for value, verdict in (2**64 - 100, "ERRNO"), (2**32 - 100, "ERRNO"), (100, "ALLOW"):
            answer = self.scbpf("explain", path, "mkdirat", value).stdout
            self.assertIn(verdict, answer.splitlines()[0])


harness.main()
