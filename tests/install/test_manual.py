"""Holds the docs, and the manual pages made of them and of the header, against the product."""

import json
import re
import shlex
import shutil

from harness import BUILD, EXAMPLE, SOURCE, Case, main, profile
from product import CC, FUNCTIONS, HEADER, commands, options, prototypes, run

CLI = (SOURCE / "docs/cli.md").read_text()
API = (SOURCE / "docs/api.md").read_text()
COMMENTED_HEADER = (SOURCE / "include/scbpf.h").read_text()
USER_PAGES = [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]
CODE = re.compile(r"^```\w*\n(.*?)^```", re.M | re.S)


def section(title):
    return re.search(rf"^#+ {title}\n(.*?)(?=^#|\Z)", CLI, re.M | re.S)[1]


def terms(text):
    """The words that prose sets as code."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall("`(.*?)`", CODE.sub("", text)))))


def listed_options(text):
    return set(re.findall(r"^- (?:`(-\w)`, )?`(--[\w-]+) ?(.*?)`", text, re.M))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def keys_of(value):
    if isinstance(value, dict):
        return set(value) | keys_of(list(value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


class Command(Case):
    def test_each_command_has_a_section(self):
        self.assertEqual(re.findall(r"^### ([a-z]+)$", CLI, re.M), commands())

    def test_options_are_those_of_help(self):
        shown = {option for command in commands() for option in options(command)}
        self.assertEqual(listed_options(CLI), shown | set(options()))

    def test_each_section_names_its_command_s_options(self):
        for command in commands():
            text = " ".join(section(command).split())
            takes = re.search(r"[Ii]t takes (.*?)[:.]( |$)", text)[1]
            kinds = ("profile", "target", "runtime", "review", "output", "store")
            groups = [section(f"{g.title()} options") for g in kinds if g in takes]
            named = {name for _, name, _ in listed_options("".join([section(command), *groups]))}
            named |= terms(takes) | set(re.findall(r"--[\w-]+", CODE.search(section(command))[1]))
            taken = {name for _, name, _ in options(command)} - {"--help", "--json"}
            self.assertEqual(named, taken, command)

    def test_environment(self):
        sources = "".join(
            f.read_text() for d in ("lib", "tools") for f in SOURCE.glob(f"{d}/**/*.c")
        )
        variables = set(re.findall(r'(?:getenv\(|locate\([\w.]+, )"(\w+)"', sources))
        self.assertEqual({t for t in terms(section("Environment")) if t.isupper()}, variables)

    def test_examples_work_and_json_fields_are_described(self):
        (self.dir / "profiles").mkdir()
        for copy in "profile.json", "profiles/a.json":
            shutil.copy(EXAMPLE, self.dir / copy)
        self.write("bundle/config.json", {"linux": {"seccomp": profile("ALLOW")}})
        self.write("broken.json", "{")
        # Between them, these print every field. Each follows its command's example.
        more = {
            "compile": ["broken.json", "profile.json --cache-dir cache -o filter.bpf"],
            "warm": ["broken.json --system-dir store"],
            "cache": ["list --cache-dir cache"],
            "check": ["broken.json"],
            "diff": ["profile.json bundle/config.json"],
        }
        shared = terms(section("Diagnostics")) | terms(section("Output options"))
        for command in commands():
            if command == "run":
                continue
            example = CODE.search(section(command))[1].splitlines()[1].replace("*", "a")
            results = [self.json(*shlex.split(example)[1:])]
            for words in more.get(command, []):
                results.append(
                    json.loads(self.scbpf(command, "--json", *words.split(), status=None).stdout)
                )
            for result in results:
                if "remarks" in result:  # these have the keys of the input, and of diff
                    result.update({key: None for key in ("profile", "changes") if key in result})
            described = terms(section(command).partition("JSON:")[2])
            self.assertEqual(keys_of(results) - described - shared, set(), command)


class Docs(Case):
    def test_the_user_pages_stay_short(self):
        self.assertLessEqual(sum(len(page.read_text().split()) for page in USER_PAGES), 20_000)

    def test_links_resolve(self):
        for page in [*USER_PAGES, SOURCE / "CHANGELOG.md", *SOURCE.glob("docs/internals/*.md")]:
            text = CODE.sub("", page.read_text())
            for file, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page}: {file}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page}: {file}")


class Architecture(Case):
    def test_the_listing_is_the_profiles_program(self):
        page = (SOURCE / "docs/internals/architecture.md").read_text()
        self.write("profile.json", re.search(r"```json\n(.*?)```", page, re.S)[1])
        command, listing = re.search(r"```console\n\$ scbpf (.*?)\n(.*?)```", page, re.S).groups()
        self.assertEqual(self.scbpf(*command.split()).stdout, listing)


class Library(Case):
    def test_each_function_has_a_comment(self):
        described = re.findall(r"\*/\n((?:\w[^;{]*\);\n)+)", COMMENTED_HEADER)
        self.assertEqual(set(re.findall(r"\b(scbpf_\w+)\(", "".join(described))), FUNCTIONS)

    def test_example_compiles(self):
        source = self.write("example.c", CODE.search(API)[1])
        run(CC, "-std=c11", "-Wall", "-Werror", "-fsyntax-only", f"-I{SOURCE}/include", source)


class Pages(Case):
    def render(self, number, name):
        if not (BUILD / "docs/man1").exists():
            self.skipTest("lowdown was not found")
        return run("man", "-M", BUILD / "docs", number, name, MANWIDTH=80, LC_ALL="C.UTF-8")

    def test_no_name_is_lost_to_markup(self):
        for number, source in (1, CLI), (3, API):
            names = set(re.findall(r"\w+_\w+", source))
            self.assertEqual(names - set(re.findall(r"\w+", self.render(number, "scbpf"))), set())

    def test_command_page(self):
        page = self.render(1, "scbpf")
        self.assertRegex(page, r"NAME\n +scbpf - ")
        for command in commands():
            self.assertIn(f"\n   {command}\n", page)
            for _, name, _ in options(command):
                self.assertIn(name, page)

    def test_library_page_and_its_links(self):
        page = self.render(3, "scbpf")
        self.assertEqual(set(re.findall(r"\b(scbpf_\w+)\(", page)), FUNCTIONS)
        for prototype in prototypes(HEADER):
            self.assertIn("".join(prototype.split()), "".join(page.split()))
        # But for the licence and what guards the header, no word of it is lost.
        text = re.sub(
            r"^(/\* SPDX|#(?!define)|#define SCBPF_H$|extern).*", "", COMMENTED_HEADER, flags=re.M
        )
        self.assertEqual(
            set(re.findall(r"\w+", text.lower())) - set(re.findall(r"\w+", page.lower())), set()
        )
        self.assertEqual(self.render(3, "scbpf_compile"), page)
        for function in FUNCTIONS:
            self.assertEqual((BUILD / f"docs/man3/{function}.3").read_text(), ".so man3/scbpf.3\n")


if __name__ == "__main__":
    main()
