"""The target option --for."""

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
            error = self.scbpf("check", path, "--for", names, status=2).stderr
            self.assertIn(f'a runtime (crun, runc) or one of each, not for "{names}"', error)


main()
