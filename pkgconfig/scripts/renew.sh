#!/bin/sh
# Runs after scbpf or a runtime is installed or upgraded. A launcher that cannot be renewed runs the
# installed runtime, so that is no reason to fail.
scbpf node renew || true
