#!/bin/sh
# Runs after the machine-wide switch is installed, upgraded or removed. dpkg passes a word, and rpm
# a number.
set -e
case $1 in
    configure | remove | [0-9]*) ;;
    *) exit 0 ;;
esac

ldconfig
[ -d /run/systemd/system ] || exit 0

# Since systemd 255, a manager turns syscall names into numbers, and a new executor process turns
# them back for each service. With different libraries in the two, services lose allowed calls.
reexecute_systemd() {
    systemctl daemon-reexec || return
    # Users' managers too, but only such new ones: this signal kills those before 250.
    [ -e /usr/lib/systemd/systemd-executor ] || return 0
    systemctl kill --state=running --kill-whom=main --signal=SIGRTMIN+25 'user@*.service'
}

if ! reexecute_systemd; then
    echo "scbpf-seccomp-default: systemd was not re-executed, so sandboxed services may now fail" \
        "to start. Run 'systemctl daemon-reexec', or reboot." >&2
    exit 1
fi
