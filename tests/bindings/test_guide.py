"""The code in the integration guide is the code that is built and run."""

import re

from harness import SOURCE, Case, main

GUIDE = SOURCE / "docs/integration.md"
# A block of code follows a paragraph that ends with a link to its file.
SNIPPET = re.compile(r"(?:\]\(([^)]+)\):\n\n)?^```(c|go|rust)\n(.*?)^```$", re.M | re.S)


class Guide(Case):
    def test_every_snippet_stands_in_its_file(self):
        snippets = SNIPPET.findall(GUIDE.read_text())
        self.assertEqual({language for _, language, _ in snippets}, {"c", "go", "rust"})
        for path, _, code in snippets:
            self.assertTrue(path, f"no file is named for:\n{code}")
            self.assertIn(code, (GUIDE.parent / path).read_text(), path)


main()
