# shellcheck shell=bash
# Sourced by the scripts that scratch.sh runs, which follow docs/install.md.
set -euo pipefail
HERE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PROFILE=$HERE/../../docs/examples/profile.json
GUIDE=install.md
# shellcheck source=tests/install/recipe.sh
. "$HERE/recipe.sh"

fail() {
    echo "failed: $*" >&2
    exit 1
}

[[ $PWD == /scratch ]] || fail "this changes the machine, so only scratch.sh may run it"

# The recipes are for a person at a terminal.
sudo() { "$@"; }
export -f sudo

# confines RUNTIME: whether it starts a container, whose root is writable, but whose mkdir gets the
# example profile's EROFS.
confines() {
    mkdir -p bundle/rootfs
    cp /bin/busybox bundle/rootfs
    cat >bundle/config.json <<END
{"ociVersion": "1.0.2", "root": {"path": "rootfs"},
 "process": {"args": ["/busybox", "mkdir", "/made"], "cwd": "/", "user": {"uid": 0, "gid": 0},
             "noNewPrivileges": true},
 "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"},
            {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"}],
 "linux": {"namespaces": [{"type": "mount"}, {"type": "pid"}], "seccomp": $(<"$PROFILE")}}
END
    local output
    output=$("$1" run --no-new-keyring --bundle bundle test 2>&1) || true
    [[ $output == *"can't create directory '/made': Read-only file system" ]] || ! echo "$output"
}

# uses_drop_in RUNC: the drop-in's micro version is 1000 or more.
uses_drop_in() {
    [[ $("$1" --version) =~ libseccomp:\ 2\.6\.[0-9]{4} ]]
}

# The launcher of crun takes its program through the cache.
check_crun_launcher() {
    rm -rf /var/cache/scbpf
    confines /var/lib/scbpf/bin/crun || fail "crun's launcher runs no confined container"
    [[ -d /var/cache/scbpf ]] || fail "crun's launcher fell back"
}

check_runc_launcher() {
    confines /var/lib/scbpf/bin/runc || fail "$1, runc's launcher runs no confined container"
    uses_drop_in /var/lib/scbpf/bin/runc || fail "$1, runc's launcher falls back"
}
