#!/bin/sh
# Runs before scbpf is removed or upgraded, which dpkg tells by a word, and rpm by the number of
# versions that will be left. Each launcher becomes a link to its runtime, and stays for good:
# an engine or a container may still point there.
case $1 in
    remove | 0) scbpf node disable || true ;;
esac
