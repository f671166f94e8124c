"""Follows the guide for a runtime's maintainer. Its code is the code that is built and run."""

import re

from guides import GuideCase
from harness import SOURCE, main

GUIDE = SOURCE / "docs/integration.md"
# A block of code follows a paragraph that ends with a link to its file.
SNIPPET = re.compile(r"(?:\]\(([^)]+)\):\n\n)?^```(c|go|rust)\n(.*?)^```$", re.M | re.S)


class Guide(GuideCase):
    def test_its_commands_print_what_it_shows(self):
        self.follow(GUIDE.read_text())

    def test_every_snippet_stands_in_its_file(self):
        snippets = SNIPPET.findall(GUIDE.read_text())
        self.assertTrue(snippets)
        for path, _, code in snippets:
            self.assertTrue(path, f"no file is named for:\n{code}")
            self.assertIn(code, (GUIDE.parent / path).read_text(), path)


main()
