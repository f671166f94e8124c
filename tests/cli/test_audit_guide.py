"""Follows the author's guide, up to the sections that the suites record and sarif follow."""

import platform

from guides import GuideCase
from harness import SOURCE, main, skip_suite


class Guide(GuideCase):
    def test_its_commands_print_what_it_shows(self):
        guide = (SOURCE / "docs/writing-profiles.md").read_text()
        self.follow(guide[: guide.index("## Recording a profile")])


if platform.machine() != "x86_64":
    skip_suite("the guide shows the output on x86_64")
main()
