#!/usr/bin/env bash
# Usage: switch.sh BUILD_DIR, as root, after cpack.
# Follows docs/drop-in.md to switch the drop-in on for a whole machine and off again. That machine
# is this one under overlays, in a mount namespace of its own: the real one does not change.
set -euo pipefail
build=$(realpath "$1")
if [[ ${2:-} != --inside ]]; then
    work=$(mktemp -d)
    trap 'rmdir "$work"' EXIT
    unshare --mount --propagation private "$0" "$build" --inside "$work"
    exit
fi
work=$3
# shellcheck source=tests/install/recipe.sh
. "$(dirname "$0")/recipe.sh"

fail() {
    echo "failed: $*" >&2
    exit 1
}

[[ ! /proc/self/ns/mnt -ef /proc/$PPID/ns/mnt ]] || fail "there is no private mount namespace"
mount -t tmpfs tmpfs "$work"
for tree in /etc /usr /var; do
    mkdir -p "$work$tree"/{upper,work}
    mount -t overlay -o "lowerdir=$tree,upperdir=$work$tree/upper,workdir=$work$tree/work" overlay $tree
done
cd "$work"
ln -s "$build" build
# The recipes are for a person at a terminal, and need no mirror.
echo 'APT::Get::Assume-Yes "true"; quiet "2"; APT::Sandbox::User "root";
    Dir::Etc::SourceList "/dev/null"; Dir::Etc::SourceParts "/dev/null";' >apt.conf
export APT_CONFIG=$work/apt.conf DEBIAN_FRONTEND=noninteractive
unset LD_LIBRARY_PATH
sudo() { "$@"; }
export -f sudo

loader_state() {
    ldconfig -p
    ls /etc/ld.so.conf.d
}

is_in_use() {
    [[ $(follow "Is it in use?") == */scbpf-seccomp/libseccomp.so.2* ]]
}

# breaks_libseccomp VERSION: whether apt would remove a package of scbpf's to install that release.
breaks_libseccomp() {
    local plan
    mkdir -p newer/DEBIAN
    printf '%s\n' 'Package: libseccomp2' "Version: $1" "Architecture: $(dpkg --print-architecture)" \
        'Multi-Arch: same' 'Maintainer: none' 'Description: none' >newer/DEBIAN/control
    dpkg-deb --build newer newer.deb >/dev/null
    plan=$(apt-get --simulate install ./newer.deb) || fail "apt cannot install libseccomp $1"
    grep -q '^Remv .*scbpf-seccomp' <<<"$plan"
}

ldconfig
before=$(loader_state)
apt-get install ./build/libscbpf-seccomp_*.deb >/dev/null
ldconfig
[[ $(loader_state) == "$before" ]] || fail "libscbpf-seccomp alone changes what the loader finds"
! is_in_use || fail "the drop-in is in use unasked"
! breaks_libseccomp 2.7.0-1 || fail "libscbpf-seccomp alone holds libseccomp back"
apt-get purge libscbpf-seccomp >/dev/null

follow "For a whole machine" >/dev/null
is_in_use || fail "the package does not switch the drop-in on"
crun --version >/dev/null
! breaks_libseccomp 2.6.9-1 || fail "the package breaks libseccomp 2.6"
breaks_libseccomp 2.7.0-1 || fail "the package would hide libseccomp 2.7"

follow "Going back" >/dev/null
! is_in_use || fail "the drop-in is still in use"
[[ $(loader_state) == "$before" ]] || fail "removal does not restore what the loader finds"
echo "The drop-in was switched on and off again."
