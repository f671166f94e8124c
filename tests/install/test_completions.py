"""Presses Tab in real shells, on a terminal."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

from harness import SCBPF, SOURCE, Case, main
from product import commands, options, skip_if_sanitized

COMPLETIONS = SOURCE / "tools/completions"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


class Completion:
    """In each shell, Ctrl-T prints the line between markers and clears it, and Ctrl-A
    inserts every match."""

    def start(self, command, setup):
        self.write("profile.json", "{}")
        self.write("profiles/other.json", "{}")
        path = f"{Path(SCBPF[-1]).parent}:/usr/bin:/bin"
        self.terminal, theirs = pty.openpty()
        shell = subprocess.Popen(
            command,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=self.dir,
            env=os.environ | {"PATH": path, "TERM": "dumb", "HOME": str(self.dir), "HISTFILE": ""},
            start_new_session=True,
        )
        os.close(theirs)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.write(".setup", setup + "\nPS1='<''<ready>>'\n")
        self.type(". ./.setup\n")

    def type(self, keys, until=rb"<<(ready)>>"):
        os.write(self.terminal, keys.encode())
        seen = b""
        while not (match := re.search(until, seen, re.S)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], seen)
            seen += os.read(self.terminal, 65536)
        return match[1].decode()

    def line_after(self, keys):
        return self.type(keys + "\x14", rb"\{\{(.*?)\}\}.*<<ready>>").strip()

    def matches(self, typed):
        words = self.line_after(typed + "\x01").split()
        return {word.rstrip("=") for word in words[len(typed.split(" ")) - 1 :]}

    def test_every_command(self):
        self.assertEqual(self.matches("scbpf "), {*commands(), "--help", "--version"})

    def test_every_option(self):
        for command in commands():
            expected = {name for _, name, _ in options(command)}
            self.assertEqual(self.matches(f"scbpf {command} --"), expected, command)

    def test_every_cache_action(self):
        actions = self.scbpf("cache", "--help").stdout.splitlines()[0].split()[-1]
        self.assertEqual(self.matches("scbpf cache "), set(actions.split("|")))

    def test_values_and_operands(self):
        # What Tab should add is in brackets.
        for case in [
            "scbpf comp[ile]",
            "scbpf compile --format b[ase64]",
            "scbpf compile --engine=d[irect]",
            "scbpf compile --arch loong[arch64]",
            "scbpf compile --cache-dir prof[iles/]",
            "scbpf compile -o profile.[json]",
            "scbpf compile --kernel prof[]",
            "scbpf compile --strict profile.[json]",
            "scbpf warm --arch arm --arch ris[cv64]",
            "scbpf cache --max-age 3d pr[une]",
            "scbpf node en[able]",
            "scbpf node enable you[ki]",
            "scbpf node enable crun --dir prof[iles/]",
            "scbpf resolve read pivot[_root]",
            "scbpf explain --abi x86 profile.json pivot[_root]",
            "scbpf run --arch x86 profile.[json]",
            "scbpf run profile.json -- sha256s[um]",
            "scbpf run profile.json sha256s[um]",
            "scbpf record --from profile.[json]",
            "scbpf record -o out.json -- sha256s[um]",
            "scbpf run --engine=direct profile.json -- scbpf disa[sm]",
        ]:
            typed, added = case.rstrip("]").split("[")
            with self.subTest(case):
                self.assertEqual(self.line_after(typed + "\t"), typed + added)


class Bash(Completion, Case):
    def setUp(self):
        super().setUp()
        if not BASH_COMPLETION.exists():
            self.skipTest("bash-completion is not installed")
        setup = f"""
            . {BASH_COMPLETION}
            . '{COMPLETIONS}/scbpf.bash'
            report() {{ printf '{{%s}}\\n' "{{$READLINE_LINE}}"; READLINE_LINE=; }}
            bind -x '"\\C-t": report'
            bind '"\\C-a": insert-completions'"""
        self.start(["bash", "--norc", "-i"], setup)


class Zsh(Completion, Case):
    def setUp(self):
        super().setUp()
        if not shutil.which("zsh"):
            self.skipTest("zsh is not installed")
        setup = f"""
            fpath=('{COMPLETIONS}' $fpath)
            autoload compinit && compinit -u -D
            report() {{ zle -I; printf '{{%s}}\\n' "{{$BUFFER}}"; BUFFER=; }}
            insert_all() {{ _main_complete; compstate[insert]=all; }}
            zstyle ':completion:*' insert-tab false
            zle -N report
            zle -C insert_all complete-word insert_all
            bindkey -e
            bindkey '^T' report '^A' insert_all"""
        self.start(["zsh", "-f", "-i"], setup)


if __name__ == "__main__":
    skip_if_sanitized()
    main()
